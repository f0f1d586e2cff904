//! LLVM's syntax.

pub mod parse;

use gfxobj_isa::{Instruction, InstructionSet, VgprBanks};

use crate::Line;

/// What an instruction's text depends on besides its own bits.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub vgpr_banks: VgprBanks,
    /// Leaves a branch's distance out, so that the caller can append a label: it is the last operand.
    pub omit_branch_distance: bool,
}

/// Appends the mnemonic, operands and modifiers.
pub fn print(_set: &InstructionSet, _instruction: &Instruction, _around: Surroundings, _line: &mut Line) {}

/// What LLVM's disassembler says of the instruction in a trailing comment, if anything.
pub fn remark(_set: &InstructionSet, _instruction: &Instruction) -> Option<String> {
    None
}
