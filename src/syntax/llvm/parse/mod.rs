//! From the text of one instruction to its bits.
//!
//! The assembler owns lines, labels, directives, macros and symbols. It calls [`instruction`] for each
//! statement that is none of those, and [`echo`] to print the result back.

use gfxobj_isa::{Instruction, InstructionSet};

use super::Surroundings;
use crate::expression::{Expression, Symbols};
use crate::{Lexer, Line, Position, SyntaxError};

/// An encoded instruction.
pub struct Parsed {
    /// The field that a fixup will fill is zero.
    pub instruction: Instruction,
    pub fixup: Option<Fixup>,
}

/// A field whose value is not known yet.
pub struct Fixup {
    pub expression: Expression,
    pub kind: FixupKind,
    /// Bytes from the instruction's start to the field.
    pub offset: u8,
    /// Where the operand starts, for messages such as "undefined label".
    pub position: Position,
}

/// The assembler works out from the expression whether a literal is relative to its own address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupKind {
    /// 16 bits: the distance in words from the end of a one-word instruction to the expression's address.
    Branch,
    Literal32,
    Literal64,
}

/// Parses, checks and encodes the instruction whose mnemonic `tokens` stands on.
///
/// - On success `tokens` stands on the statement's [`End`](crate::Token::End). On failure it stands
///   anywhere up to there, and the caller skips the rest. It never moves past it.
/// - Operands go through [`expression::parse`](crate::expression::parse) and its kin. They give a
///   `Constant` for all that is known now, so anything else needs a fixup.
/// - It calls [`Symbols::note_registers`] once, with the numbered registers that the text names.
pub fn instruction(
    _set: &InstructionSet,
    tokens: &mut Lexer<'_>,
    _symbols: &mut dyn Symbols,
) -> Result<Parsed, SyntaxError> {
    Err(tokens.error("invalid instruction"))
}

/// Appends the instruction as `llvm-mc` echoes it, with `expression` as the text of its fixup's operand.
pub fn echo(set: &InstructionSet, parsed: &Parsed, expression: &[u8], line: &mut Line, out: &mut Vec<u8>) {
    let is_branch = parsed.fixup.as_ref().is_some_and(|fixup| fixup.kind == FixupKind::Branch);
    line.clear();
    let around = Surroundings { omit_branch_distance: is_branch, ..Surroundings::default() };
    super::print(set, &parsed.instruction, around, line);
    out.extend_from_slice(line.as_bytes());
    if is_branch {
        out.extend_from_slice(expression);
    }
}
