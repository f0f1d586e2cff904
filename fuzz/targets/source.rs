//! Source for `build`.

#![no_main]

use gfxobj::gpu::TargetId;
use gfxobj::rebuild::{BuildOptions, build};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let any_file = |name: &str| Ok((name.to_owned(), b"side file\0".to_vec()));
    let names_target = memchr::memmem::find(source, b".amdgcn_target").is_some();
    let target = TargetId::after_triple("gfx90a").ok().filter(|_| !names_target);
    let built = build("in", source, &BuildOptions { target, files: Some(&any_file), ..Default::default() });
    built.messages.iter().for_each(|message| drop(message.to_string()));
    assert!(built.bytes.is_some() || !built.messages.is_empty(), "a refusal needs a message");
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::text(data, size, most, seed)
});
