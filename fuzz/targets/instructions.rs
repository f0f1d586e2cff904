//! Machine code for any processor: decoded, printed in both syntaxes, and assembled again.

#![no_main]

use gfxobj::isa::InstructionSet;
use gfxobj::syntax::Line;
use gfxobj::syntax::llvm::{Batch, Stencils, Surroundings, print};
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
    compare_stencils(InstructionSet::new(subtarget), code);
});

/// Whatever a stencil prints, at any word, the general printer prints too.
fn compare_stencils(set: InstructionSet, code: &[u8]) {
    let (mut stencils, mut batch, mut line) = (Stencils::new(set), Batch::default(), Line::default());
    let mut text = [0; Stencils::ROOM];
    for rest in (0..code.len()).step_by(4).map(|offset| &code[offset..]) {
        let size = stencils.find(rest, 1, &mut batch);
        let Some(&found) = batch.instructions().first() else { continue };
        let Some((length, _)) = stencils.filler().fill(&batch, found, &mut text) else { continue };
        let instruction = set.decode(rest).unwrap();
        line.clear();
        print(&set, &instruction, Surroundings::default(), &mut line);
        assert_eq!((&text[1..length.into()], size), (line.as_bytes(), instruction.size()));
    }
}
