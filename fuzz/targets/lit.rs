//! A config and a test, which a zero byte parts. Nothing is executed.

#![no_main]

use gfxobj_fuzz::Scratch;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (config, test) = memchr::memchr(0, data).map_or((&[][..], data), |at| (&data[..at], &data[at + 1..]));
    let scratch = Scratch::with(&[("lit.cfg", config)]);
    gfxobj_lit::fuzzing::evaluate(scratch.path(), test);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::text(data, size, most, seed)
});
