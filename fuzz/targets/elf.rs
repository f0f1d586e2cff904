//! Code objects with their notes, descriptors and debug information, through each command that reads them.

#![no_main]

use gfxobj_fuzz::{Scratch, choose, names_other_files, split_choice};

const COMMANDS: [&str; 16] = [
    "objdump -D -r -t -T -h -p -f -R -C in",
    "objdump -d -l --symbolize-operands in",
    "readelf -a -C -x .text -p .comment in",
    "readobj -a --expand-relocs in",
    "readelf --notes in",
    "clrxdisasm -a in",
    "clrxdisasm -aC in",
    "kernels in --json",
    "show in --all --live",
    "check in --all",
    "cfg in --format svg",
    "diff in other --code",
    "report in --no-source -o -",
    "source in --portable",
    "source in -o out.s",
    "source in -o out.s",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (file, choice) = split_choice(data);
    if names_other_files(file) {
        return;
    }
    let other = include_bytes!("../../test/rebuild/Inputs/format-1.co");
    let scratch = Scratch::with(&[("in", file), ("other", other)]);
    if scratch.run(choose(&COMMANDS, choice)) && scratch.path().join("out.s").exists() {
        scratch.run("build out.s -o built");
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::fields(data, size, most, seed)
});
