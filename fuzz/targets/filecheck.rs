//! Check files and their input, which a zero byte parts. Without one, a file is checked against itself.

#![no_main]

use gfxobj_fuzz::{Scratch, choose, split_choice};

const FLAGS: [&str; 8] = [
    "--dump-input=fail",
    "--dump-input=never",
    "--dump-input=always -vv --color",
    "--match-full-lines",
    "--strict-whitespace --match-full-lines",
    "--ignore-case --enable-var-scope -DVAR=text -D#NUM=7",
    "--implicit-check-not={{a.c}} --allow-deprecated-dag-overlap",
    "--check-prefixes=CHECK,A,B --allow-unused-prefixes --allow-empty",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (text, choice) = split_choice(data);
    let (checks, input) = memchr::memchr(0, text).map_or((text, text), |at| (&text[..at], &text[at + 1..]));
    let scratch = Scratch::with(&[("checks", checks), ("input", input)]);
    let line = format!("filecheck checks --input-file input {}", choose(&FLAGS, choice));
    let passes = scratch.run(&line);
    // Showing each discarded match leaves out a short cut.
    if memchr::memmem::find(checks, b"-DAG").is_some() {
        assert_eq!(passes, scratch.run(&format!("{line} -vv")));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::text(data, size, most, seed)
});
