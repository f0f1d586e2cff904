//! From an instruction to its text.

mod immediate;
mod modifier;
mod operand;

use gfxobj_isa::{File, Instruction, InstructionSet, Kind, Mnemonic, Suffix, Tags, Value, VgprBanks};

use crate::Line;

/// What an instruction's text depends on besides its own bits.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub vgpr_banks: VgprBanks,
    /// Leaves a branch's distance out, so that the caller can append a label: it is the last operand.
    pub omit_branch_distance: bool,
}

/// Appends the mnemonic, operands and modifiers.
pub fn print(_set: &InstructionSet, instruction: &Instruction, around: Surroundings, line: &mut Line) {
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
                operand::print(instruction, operand, value, around.vgpr_banks, line);
            }
        }
    }
    for (modifier, value) in instruction.shown_modifiers() {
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
