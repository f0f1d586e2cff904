//! From an instruction to its text.

mod immediate;
mod modifier;
mod operand;

use gfxobj_isa::{
    Encoding, File, Instruction, InstructionSet, Kind, Mnemonic, ModifierName, Suffix, Tags, Value, VgprBanks,
};

pub(crate) use self::operand::registers;
use crate::Line;

/// What an instruction's text depends on besides its own bits.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub vgpr_banks: VgprBanks,
    /// Leaves a branch's distance out, so that the caller can append a label: it is the last operand.
    pub omit_branch_distance: bool,
}

/// How an instruction was written, where that shows in llvm-mc's echo of it but not in its bits.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    /// The size of an image address in one range.
    pub(crate) address_registers: Option<u8>,
    /// Its literal stood in `lit(...)` or `lit64(...)`.
    pub(crate) marks_literal: bool,
    pub(crate) has_op_sel: bool,
    /// It has a `clamp` that the encoding has no bit for.
    pub(crate) has_lost_clamp: bool,
    /// Where either wave size is taken: the lane mask that is written, and the one that is read.
    pub(crate) masks: [Option<Value>; 2],
}

/// Appends the mnemonic, operands and modifiers.
pub fn print(_set: &InstructionSet, instruction: &Instruction, around: Surroundings, line: &mut Line) {
    print_spelt(instruction, around, None, line);
}

/// With a spelling, as llvm-mc echoes what it assembled.
#[inline(always)]
pub(super) fn print_spelt(
    instruction: &Instruction,
    around: Surroundings,
    spelling: Option<Spelling>,
    line: &mut Line,
) {
    let operands = operand::Printer { instruction, banks: around.vgpr_banks, spelling };
    let form = instruction.form();
    mnemonic(form.mnemonic(), line);
    let (suffix, length) = suffix(form.suffix());
    line.put_padded(suffix, length);
    let mut needs_comma = false;
    let mut partner = form.partner();
    for operand in instruction.operands() {
        if operand.tags.has(Tags::SECOND)
            && let Some(partner) = partner.take()
        {
            line.put(b" :: ");
            mnemonic(partner, line);
            needs_comma = false;
        }
        line.put_if(needs_comma, b",");
        needs_comma = operand.kind != Kind::Target;
        match instruction.value(operand) {
            Value::Number(0) if operand.kind == Kind::Endpgm => {}
            Value::Number(_) if operand.kind == Kind::Branch && around.omit_branch_distance => line.put(b" "),
            value => {
                line.put(b" ");
                operands.print(operand, value, line);
            }
        }
    }
    line.put_if(spelling.is_some_and(|spelling| spelling.has_lost_clamp), b" clamp");
    for (modifier, value) in instruction.shown_modifiers() {
        let value = match spelling {
            Some(spelling) if modifier.name == ModifierName::OpSel => match instruction.form().encoding() {
                Encoding::Vinterp if !spelling.has_op_sel => continue,
                // An accumulator is also the third source.
                _ if modifier.bits() == 4
                    && instruction.operands().len() == 3
                    && instruction.operands()[0].names_half() =>
                {
                    value | value >> 1 & 4
                }
                _ => value,
            },
            _ => value,
        };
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
