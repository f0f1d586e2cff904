//! From an instruction to its text.

mod immediate;
mod modifier;
mod operand;
mod stencil;

use std::ops::Range;

use gfxobj_isa::{
    Encoding, File, Instruction, InstructionSet, Mnemonic, ModifierName, Operand, Suffix, Tags, Value,
    VgprBanks,
};

use self::operand::Printer;
pub(crate) use self::operand::{is_packed_sdwa, registers};
pub use self::stencil::{Batch, Filler, Found, Stencils};
use crate::Line;

/// What an instruction's text depends on besides its own bits.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    /// What `s_set_vgpr_msb` last set, on gfx1250.
    pub vgpr_banks: VgprBanks,
    /// Leaves a branch's distance out, so that the caller can append a label: it is the last operand.
    pub omit_branch_distance: bool,
}

/// How an instruction was written, where that shows in llvm-mc's echo of it but not in its bits.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    /// The size of an image address in one range.
    pub(crate) address_registers: Option<u8>,
    /// Whether a source's literal, and the constant, stood in `lit(...)` or `lit64(...)`.
    pub(crate) marks_literal: [bool; 2],
    /// Its immediate was a negative number.
    pub(crate) is_negative: bool,
    pub(crate) has_op_sel: bool,
    /// It has a `clamp` that the encoding has no bit for.
    pub(crate) has_lost_clamp: bool,
    /// Which of the two sources had a `sext` that the encoding has no bit for.
    pub(crate) lost_sext: [bool; 2],
    /// Where either wave size is taken: the lane mask that is written, and the one that is read.
    pub(crate) masks: [Option<Value>; 2],
}

/// Appends the mnemonic, operands and modifiers.
pub fn print(_set: &InstructionSet, instruction: &Instruction, around: Surroundings, line: &mut Line) {
    print_all(&Printer { instruction, around, spelling: None }, line, |_| {});
}

/// As llvm-mc echoes what it assembled.
pub(super) fn print_spelt(
    instruction: &Instruction,
    around: Surroundings,
    spelling: Spelling,
    line: &mut Line,
) {
    print_all(&Printer { instruction, around, spelling: Some(spelling) }, line, |_| {});
}

/// Tells `note_span` where in the line each operand is, with what separates it from the last.
#[inline(always)]
fn print_all(printer: &Printer<'_>, line: &mut Line, mut note_span: impl FnMut(Range<usize>)) {
    let instruction = printer.instruction;
    let form = instruction.form();
    mnemonic(form.mnemonic(), line);
    let (suffix, length) = suffix(form.suffix());
    line.put_padded(suffix, length);
    let mut operands = |operands: &[Operand], line: &mut Line| {
        let mut needs_comma = false;
        for operand in operands {
            let start = line.as_bytes().len();
            needs_comma = printer.print(operand, needs_comma, line);
            note_span(start..line.as_bytes().len());
        }
    };
    match form.partner() {
        None => operands(instruction.operands(), line),
        Some(partner) => {
            for half in instruction
                .operands()
                .chunk_by(|one, next| one.tags.has(Tags::SECOND) == next.tags.has(Tags::SECOND))
            {
                if half[0].tags.has(Tags::SECOND) {
                    line.put(b" :: ");
                    mnemonic(partner, line);
                }
                operands(half, line);
            }
        }
    }
    if let Some(spelling) = printer.spelling {
        return spelt_modifiers(instruction, spelling, line);
    }
    for (modifier, value) in instruction.shown_modifiers() {
        modifier::print(instruction, modifier, value, line);
    }
}

fn spelt_modifiers(instruction: &Instruction, spelling: Spelling, line: &mut Line) {
    line.put_if(spelling.has_lost_clamp, b" clamp");
    for (modifier, mut value) in instruction.shown_modifiers() {
        match (modifier.name, instruction.operands()) {
            (ModifierName::OpSel, _)
                if instruction.form().encoding() == Encoding::Vinterp && !spelling.has_op_sel =>
            {
                continue;
            }
            // An accumulator is also the third source.
            (ModifierName::OpSel, [result, _, _]) if modifier.bits() == 4 && result.names_half() => {
                value |= value >> 1 & 4
            }
            _ => {}
        }
        modifier::print(instruction, modifier, value, line);
    }
}

#[inline]
fn mnemonic(mnemonic: Mnemonic, line: &mut Line) {
    let (length, padded) = mnemonic.padded();
    if let Some(padded) = padded.first_chunk::<48>() {
        line.put_padded(padded, length);
    }
}

#[inline]
fn suffix(suffix: Suffix) -> (&'static [u8; 8], usize) {
    const TEXTS: [([u8; 8], usize); 7] = [
        (*b"        ", 0),
        (*b"_e32    ", 4),
        (*b"_e64    ", 4),
        (*b"_sdwa   ", 5),
        (*b"_dpp    ", 4),
        (*b"_e64_dpp", 8),
        (*b"        ", 1),
    ];
    let (text, length) = &TEXTS[suffix as usize];
    (text, *length)
}

/// What LLVM's disassembler says of the instruction in a trailing comment, if anything.
#[inline]
pub fn remark(_set: &InstructionSet, instruction: &Instruction) -> Option<String> {
    instruction.may_be_misaligned().then(|| misalignments(instruction))?
}

fn misalignments(instruction: &Instruction) -> Option<String> {
    let mut remark: Option<String> = None;
    for operand in instruction.operands() {
        if let Some(code) = instruction.misaligned_code(operand)
            && let Value::Registers(registers) = instruction.value(operand)
        {
            let file = if registers.file == File::Ttmp { "TTMP" } else { "SGPR" };
            let alignment = gfxobj_isa::Registers::scalar_alignment(registers.count);
            let (bits, number) = (32 * u32::from(registers.count), registers.first + code as u16 % alignment);
            *remark.get_or_insert_default() +=
                &format!("Warning: {file}_{bits}: scalar reg isn't aligned {number}");
        }
    }
    remark
}
