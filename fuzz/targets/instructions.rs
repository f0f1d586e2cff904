//! Machine code for any processor: decoded, printed in both syntaxes, and assembled again.

#![no_main]

use gfxobj::{Decoder, Subtarget};
use gfxobj_fuzz::{processor, split_choice};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (code, choice) = split_choice(data);
    let subtarget = Subtarget::for_disassembly(processor(choice));
    for decoded in Decoder::new(subtarget, code).flatten() {
        std::hint::black_box((decoded.accesses(), decoded.branch_target(), decoded.to_clrx()));
        decoded.values().for_each(drop);
        if let Ok(bytes) = gfxobj::encode(subtarget, &decoded.to_string()) {
            assert!(Decoder::new(subtarget, &bytes).all(|again| again.is_ok()), "{decoded}");
        }
    }
});
