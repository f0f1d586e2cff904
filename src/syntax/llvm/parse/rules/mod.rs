//! What the hardware forbids although the encoding can say it. The checks run in llvm-mc's order, so
//! that an instruction with several faults gets the same message.

mod dual;
mod image;
mod matrix;
mod memory;
mod vector;

use gfxobj_isa::{
    Encoding, Instruction, InstructionSet, Kind, ModifierName, Operand, Role, Special, Traits, Value,
};

use super::Parse;
use super::argument::{Argument, Item, Statement};
use super::fit::{Fit, Flaw};
use crate::{Position, SyntaxError};

pub(super) const SAME_DESTINATION: &str = "dst registers must be distinct";
pub(super) const SECOND_LITERAL: &str = "only one unique literal operand is allowed";

/// An encoded instruction, with the text that it came from.
pub(super) struct Review<'a> {
    pub set: &'a InstructionSet,
    pub statement: &'a Statement,
    pub fit: &'a Fit<'a>,
    pub instruction: Instruction,
}

#[inline]
fn forbid(is_broken: bool, position: Position, message: &'static str) -> Parse<()> {
    if is_broken { Err(SyntaxError::new(position, message)) } else { Ok(()) }
}

impl Review<'_> {
    #[inline]
    pub fn check(&self) -> Parse<()> {
        use Encoding::*;
        match self.instruction.form().encoding() {
            Sop1 => self.barrier_source()?,
            Sop2 | Sopc | Sopp => self.one_literal()?,
            Sopk => self.wait_source()?,
            E32 | E64 | Sdwa | Dpp | Dpp8 | E64Dpp | E64Dpp8 | Vop3p | Mfma | Vinterp | Vopd | Vopd3 => {
                self.vector()?
            }
            Smrd | Smem | Ds | Mubuf | Mtbuf | Flat => self.memory()?,
            Mimg => self.image().and_then(|()| self.memory())?,
            Ldsdir | Exp => {}
        }
        let position = match self.fit.flaw {
            None => return Ok(()),
            Some(Flaw::FixedBits) => self.start(),
            Some(Flaw::SecondLiteral(index) | Flaw::Modifier(index) | Flaw::Operand(index)) => {
                self.statement.arguments[index].position
            }
        };
        Err(SyntaxError::new(position, "invalid operand for instruction"))
    }

    /// Each operand that is written, with its argument.
    #[inline]
    pub fn written_operands(&self) -> impl Iterator<Item = (&'static Operand, &Argument)> {
        let argument = |index: Option<u8>| self.statement.arguments.get(usize::from(index?));
        self.instruction
            .operands()
            .iter()
            .zip(self.fit.arguments)
            .filter_map(move |(operand, index)| Some((operand, argument(index)?)))
    }

    pub fn is_literal(&self, operand: &Operand) -> bool {
        matches!(self.instruction.value(operand), Value::Literal(_) | Value::Literal64(_))
    }

    fn written(&self, role: Role) -> Option<(&'static Operand, &Argument)> {
        self.written_operands().find(|(operand, _)| operand.role == role)
    }

    /// The registers that are written for an operand, which for some differ from what its bits say.
    fn written_registers(&self, role: Role) -> Option<(gfxobj_isa::Registers, Position)> {
        match self.written(role)?.1 {
            &Argument { item: Item::Register(Value::Registers(registers), _), position } => {
                Some((registers, position))
            }
            _ => None,
        }
    }

    /// Where the mnemonic stands.
    fn start(&self) -> Position {
        self.statement.request.position
    }

    fn has(&self, traits: Traits) -> bool {
        self.instruction.traits().has(traits)
    }

    /// The modifier that the form could not hold, if that is its flaw.
    fn unheld_modifier(&self) -> Option<(ModifierName, Position)> {
        let Some(Flaw::Modifier(index)) = self.fit.flaw else { return None };
        let Argument { item: Item::Modifier(name, _), position } = self.statement.arguments[index] else {
            return None;
        };
        Some((name, position))
    }

    fn forbid_unheld(&self, name: ModifierName, message: &'static str) -> Parse<()> {
        self.unheld_modifier().map_or(Ok(()), |(unheld, position)| forbid(unheld == name, position, message))
    }

    /// The operand that the form could not hold, if that is its flaw.
    fn unheld_operand(&self) -> Option<&Argument> {
        let Some(Flaw::Operand(index)) = self.fit.flaw else { return None };
        self.statement.arguments.get(index)
    }

    #[inline]
    fn one_literal(&self) -> Parse<()> {
        let Some(Flaw::SecondLiteral(index)) = self.fit.flaw else { return Ok(()) };
        let flawed = &self.statement.arguments[index];
        // A constant counts after the sources, wherever it is written.
        let is_constant = self.written_operands().any(|(operand, argument)| {
            operand.kind == Kind::Constant && argument.position == flawed.position
        });
        let is_same_source = |(operand, argument): &(&Operand, &Argument)| {
            is_constant && operand.kind != Kind::Constant && argument.item == flawed.item
        };
        let blamed = self.written_operands().find(is_same_source).map_or(flawed, |(_, argument)| argument);
        Err(SyntaxError::new(blamed.position, SECOND_LITERAL))
    }

    fn barrier_source(&self) -> Parse<()> {
        let Some((operand, argument)) = self.written(Role::Src0).filter(|_| self.has(Traits::M0_SOURCE))
        else {
            return Ok(());
        };
        let is_right = matches!(
            self.instruction.value(operand),
            Value::Special(Special::M0, _) | Value::Integer(_) | Value::Float(_)
        );
        forbid(!is_right, argument.position, "invalid operand for instruction")
    }

    fn wait_source(&self) -> Parse<()> {
        let Some((operand, argument)) = self.written(Role::Src0).filter(|_| self.has(Traits::NULL_SOURCE))
        else {
            return Ok(());
        };
        forbid(
            !matches!(self.instruction.value(operand), Value::Special(Special::Null, _)),
            argument.position,
            "src0 must be null",
        )
    }
}
