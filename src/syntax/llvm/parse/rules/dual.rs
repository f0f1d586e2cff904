//! The two halves of a dual instruction share the ports of the register file.

use gfxobj_gpu::Family;
use gfxobj_isa::{Encoding, File, Operand, Registers, Role, Tags, Value};

use super::{Review, SAME_DESTINATION, forbid};
use crate::llvm::parse::Parse;
use crate::llvm::parse::argument::Item;
use crate::{Position, SyntaxError};

struct Port {
    registers: Registers,
    position: Position,
    /// Its place among the operands of its half.
    rank: usize,
}

impl Review<'_> {
    pub(super) fn dual(&self) -> Parse<()> {
        let Some(partner) = self.instruction.form().partner() else { return Ok(()) };
        let is_long = self.instruction.form().encoding() == Encoding::Vopd3;
        if let Some(argument) = self.unheld_operand().filter(|_| is_long) {
            return Err(SyntaxError::new(argument.position, "ABS not allowed in VOPD3 instructions"));
        }
        let is_newest = self.set.family() >= Family::Gfx1250;
        // From gfx12 on, the second of two moves reads through the cache of the third source.
        let moves_twice = self.set.family() >= Family::Gfx1200
            && partner == self.instruction.mnemonic()
            && self.instruction.operands().len() == 4;
        for (role, banks) in
            [(Role::Vdst, 2), (Role::Src0, 4), (Role::Src1, 4), (Role::Src2, if is_long { 4 } else { 2 })]
        {
            let (Some(one), Some(other)) = (self.port(role, false), self.port(role, true)) else { continue };
            let (first, second) = (one.registers, other.registers);
            let position = if one.rank > other.rank { one.position } else { other.position };
            let overlap = first.numbers().any(|number| second.numbers().contains(&number));
            let shares_bank =
                first.numbers().any(|one| second.numbers().any(|other| one % banks == other % banks));
            match role {
                Role::Vdst if is_long => forbid(overlap, position, SAME_DESTINATION)?,
                Role::Vdst => {
                    forbid(shares_bank, position, "one dst register must be even and the other odd")?
                }
                _ if !shares_bank || moves_twice || is_newest && first == second => {}
                _ => {
                    return Err(SyntaxError::new(
                        position,
                        format!("{} operands must use different VGPR banks", role.name()),
                    ));
                }
            }
        }
        Ok(())
    }

    /// The vector register that one half moves through a port. An accumulator is also its third source.
    fn port(&self, role: Role, is_second: bool) -> Option<Port> {
        let mut operands = self
            .written_operands()
            .filter(|(operand, _)| operand.tags.has(Tags::SECOND) == is_second)
            .enumerate();
        let is_accumulator = |operand: &Operand| operand.role == Role::Vdst && operand.tags.has(Tags::READ);
        let (rank, (_, argument)) = operands.find(|(_, (operand, _))| {
            operand.role == role || role == Role::Src2 && is_accumulator(operand)
        })?;
        match argument.item {
            Item::Register(Value::Registers(registers @ Registers { file: File::Vgpr, .. }), _) => {
                Some(Port { registers, position: argument.position, rank })
            }
            _ => None,
        }
    }
}
