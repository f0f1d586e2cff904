use gfxobj_gpu::{PROCESSORS, Subtarget, WaveSize};
use gfxobj_isa::{InstructionSet, Mnemonic};

use super::{Batch, Stencils};
use crate::Line;
use crate::llvm::{Surroundings, print, remark};

/// What stencils make of the instruction at the start of `code`: its padded text, size and distance.
fn by_stencil(
    stencils: &mut Stencils,
    batch: &mut Batch,
    code: &[u8],
) -> Option<(Vec<u8>, usize, Option<i64>)> {
    let size = Some(stencils.find(code, 1, batch)).filter(|&size| size > 0)?;
    let mut text = [b'?'; Stencils::ROOM];
    let mut fill = |stencils: &Stencils, batch: &Batch| {
        stencils.filler().fill(batch, batch.instructions()[0], &mut text)
    };
    let (length, distance) =
        fill(stencils, batch).or_else(|| stencils.correct(batch, 0).then(|| fill(stencils, batch))?)?;
    Some((text[..usize::from(length).max(Stencils::PADDED)].to_vec(), size, distance))
}

#[test]
fn a_stencil_serves_only_instructions_that_print_the_same() {
    let mut families = std::collections::HashSet::new();
    let (mut random, mut served, mut valid) = (fastrand::Rng::with_seed(1), 0, 0);
    let (mut batch, mut line) = (Batch::default(), Line::default());
    for processor in PROCESSORS.iter().filter(|processor| families.insert(processor.family)) {
        let usual = Subtarget::for_disassembly(processor);
        let set = InstructionSet::new(if random.bool() {
            usual
        } else {
            Subtarget { wave_size: WaveSize::Wave64, ..usual }
        });
        let mut stencils = Stencils { uses: usize::MAX / 2, ..Stencils::new(set) };
        let forms = Vec::from_iter(Mnemonic::all().flat_map(Mnemonic::forms).filter(|form| set.has(form)));
        for _ in 0..600 {
            let usual = *set.build(forms[random.usize(..forms.len())]).peek();
            let mut bits = usual.bits() ^ (0..4).fold(u128::MAX, |bits, _| bits & random.u128(..));
            for _ in 0..12 {
                // Most changes fall in one operand, and many give it one of the special codes.
                let operand = random.choice(usual.operands()).and_then(|operand| usual.choice(operand));
                let number = if random.bool() { random.u128(..512) } else { random.u128(0xe8..0x100) };
                bits = match operand.filter(|_| random.u8(..6) > 0) {
                    Some(choice) => bits & !choice.mask() | number << choice.position & choice.mask(),
                    None => bits ^ 1 << random.u8(..96),
                };
                let code = [bits.to_le_bytes(), [0; 16]].concat();
                let instruction = set.decode(&code);
                valid += usize::from(instruction.is_some());
                let Some((text, size, distance)) = by_stencil(&mut stencils, &mut batch, &code) else {
                    continue;
                };
                let instruction = instruction.unwrap_or_else(|| panic!("{processor} {bits:x} is invalid"));
                line.clear();
                print(&set, &instruction, Surroundings::default(), &mut line);
                let expected =
                    format!("\t{:1$}", String::from_utf8_lossy(line.as_bytes()), Stencils::PADDED - 1);
                assert_eq!(String::from_utf8_lossy(&text), expected, "{processor} {instruction:?}");
                assert_eq!((size, distance), (instruction.size(), instruction.branch_distance()));
                assert_eq!(remark(&set, &instruction), None);
                served += 1;
            }
        }
    }
    assert!(served > valid * 3 / 4, "{served} of {valid}");
}
