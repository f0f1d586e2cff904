//! Code objects with their notes, descriptors and debug information, through each command that reads them.

#![no_main]

use gfxobj_fuzz::{Scratch, choose, split_choice};

const COMMANDS: [&str; 18] = [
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
    "diff in near --code",
    "diff near in",
    "report in --no-source -o -",
    "source in --portable",
    "source in -o out.s",
    "source in -o out.s",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (file, choice) = split_choice(data);
    let Some(scratch) = Scratch::for_binary(file) else { return };
    // Only kernels that are alike get their callees and data compared.
    let mut near = file.to_vec();
    let hash = file.iter().fold(0usize, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let filled = Vec::from_iter(near.iter_mut().filter(|byte| **byte != 0));
    let place = hash % filled.len().max(1);
    filled.into_iter().nth(place).into_iter().for_each(|byte| *byte ^= 1 << (hash >> 16 & 7));
    std::fs::write(scratch.path().join("near"), near).unwrap();
    if scratch.run(choose(&COMMANDS, choice)) && scratch.path().join("out.s").exists() {
        scratch.run("build out.s -o built");
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::fields(data, size, most, seed)
});
