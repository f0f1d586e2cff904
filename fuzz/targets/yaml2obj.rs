//! yaml2obj documents.

#![no_main]

use gfxobj_yaml2obj::{Macros, Options, convert};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let text = Macros::new(["A=1", "BITS=64"]).unwrap().expand(text);
    for document in [1, 2] {
        let _ =
            convert(&text, &Options { document, ..Options::default() }).map_err(|error| error.to_string());
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::text(data, size, most, seed)
});
