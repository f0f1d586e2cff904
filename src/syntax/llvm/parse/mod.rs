//! From the text of one instruction to its bits.
//!
//! The assembler owns lines, labels, directives, macros and symbols. It calls [`instruction`] for each
//! statement that is none of those, and [`echo`] to print the result back.

mod argument;
mod constant;
mod fit;
mod immediate;
mod index;
mod mnemonic;
mod modifier;
mod numbered;
mod patterns;
mod register;
mod rules;
mod select;
mod source;

use gfxobj_isa::{Instruction, InstructionSet};

use self::argument::Statement;
use self::mnemonic::Request;
pub use self::patterns::Patterns;
use super::{Spelling, Surroundings};
use crate::expression::{Expression, Symbols};
use crate::{Lexer, Line, Position, SyntaxError};

/// An encoded instruction.
pub struct Parsed {
    /// The field that a fixup will fill is zero.
    pub instruction: Instruction,
    /// The field whose value is not known yet.
    pub fixup: Option<Fixup>,
    /// What the text said that the bits do not.
    pub spelling: Spelling,
    /// To be shown at the mnemonic.
    pub warning: Option<&'static str>,
}

/// Whether an instruction must keep the rules that llvm-mc enforces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Refuses what llvm-mc refuses.
    Enforced,
    /// Takes whatever the bits can hold, as shipped code that breaks a rule needs.
    Waived,
}

type Parse<T> = Result<T, SyntaxError>;

/// A field whose value is not known yet.
pub struct Fixup {
    /// What the field will hold.
    pub expression: Expression,
    /// Which field it is.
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
    /// A literal of one word.
    Literal32,
    /// A literal of two words.
    Literal64,
}

/// Parses, checks and encodes the instruction whose mnemonic `tokens` stands on.
///
/// - On success `tokens` stands on the statement's [`End`](crate::Token::End). On failure it stands
///   anywhere up to there, and the caller skips the rest. It never moves past it.
/// - It calls [`Symbols::note_registers`] once, with the numbered registers that the text names.
pub fn instruction(set: &InstructionSet, tokens: &mut Lexer<'_>, symbols: &mut dyn Symbols) -> Parse<Parsed> {
    instruction_with(set, tokens, symbols, Rules::Enforced)
}

/// As [`instruction`], with a choice about the rules.
pub fn instruction_with(
    set: &InstructionSet,
    tokens: &mut Lexer<'_>,
    symbols: &mut dyn Symbols,
    rules: Rules,
) -> Parse<Parsed> {
    let request = Request::parse(set, tokens)?;
    let mut statement = Statement::new(request);
    let parsed =
        statement.parse(set, tokens, symbols).map_err(|error| request.unsupported(set).unwrap_or(error));
    symbols.note_registers(statement.register_counts);
    parsed?;
    select::instruction(set, &statement, rules)
}

/// Appends the instruction as `llvm-mc` echoes it, with `expression` as the text of its fixup's operand.
pub fn echo(_set: &InstructionSet, parsed: &Parsed, expression: &[u8], line: &mut Line, out: &mut Vec<u8>) {
    let kind = parsed.fixup.as_ref().map(|fixup| fixup.kind);
    line.clear();
    let around =
        Surroundings { omit_branch_distance: kind == Some(FixupKind::Branch), ..Surroundings::default() };
    super::print::print_spelt(&parsed.instruction, around, parsed.spelling, line);
    let text = line.as_bytes();
    let replaced = match kind {
        Some(FixupKind::Literal32 | FixupKind::Literal64) => line.literal_span(),
        Some(FixupKind::Branch) | None => text.len()..text.len(),
    };
    out.extend_from_slice(&text[..replaced.start]);
    out.extend_from_slice(if kind.is_some() { expression } else { &[] });
    out.extend_from_slice(&text[replaced.end..]);
}
