//! Bundles, offload binaries, archives, host files and driver binaries, through each command that opens them.

#![no_main]

use gfxobj_fuzz::{Scratch, choose, split_choice};

const COMMANDS: [&str; 9] = [
    "list in --objects",
    "list in --runs-on gfx90a",
    "kernels in",
    "extract in --all -o out",
    "objdump -a -d in",
    "readelf --offloading -h in",
    "clrxdisasm -a in",
    "clrxdisasm -aC in",
    "source in -o out.s",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (file, choice) = split_choice(data);
    let Some(scratch) = Scratch::for_binary(file) else { return };
    scratch.run(choose(&COMMANDS, choice));
    if scratch.path().join("out.s").exists() {
        let object = if scratch.run("build out.s -o built") { "built" } else { "other" };
        scratch.run(&format!("repack in --replace 0={object} -o out"));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::fields(data, size, most, seed)
});
