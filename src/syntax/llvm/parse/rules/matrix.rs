//! Rules of matrix instructions and their registers.

use gfxobj_gpu::Family;
use gfxobj_isa::{Encoding, File, ModifierName, Registers, Role, Tags, Value};

use super::{Review, forbid};
use crate::SyntaxError;
use crate::llvm::names;
use crate::llvm::parse::Parse;

impl Review<'_> {
    pub(super) fn matrix(&self) -> Parse<()> {
        self.accumulator_write()?;
        self.forbid_unheld(ModifierName::IndexKey, "out of range index_key")?;
        self.formats()?;
        if self.instruction.form().encoding() != Encoding::Mfma {
            return Ok(());
        }
        if let Some((operand, argument)) = self.written(Role::Src2) {
            let is_constant = matches!(self.instruction.value(operand), Value::Integer(_) | Value::Float(_));
            forbid(
                is_constant && self.set.family() == Family::Gfx908,
                argument.position,
                "inline constants are not allowed for this operand",
            )?;
        }
        if let (Some((result, _)), Some((addend, position))) =
            (self.written_registers(Role::Vdst), self.written_registers(Role::Src2))
            && result.count > 4
            && result.count == addend.count
        {
            let overlaps = result.file == addend.file
                && result.first != addend.first
                && result.first.abs_diff(addend.first) < result.count.into();
            forbid(overlaps, position, "source 2 operand must not partially overlap with dst")?;
        }
        self.forbid_unheld(ModifierName::Blgp, "invalid modifier: blgp is not supported")?;
        self.forbid_unheld(ModifierName::Neg, "invalid modifier: neg is not supported")
    }

    fn accumulator_write(&self) -> Parse<()> {
        let writes_agpr =
            self.instruction.operand(Role::Vdst).is_some_and(|operand| operand.tags.has(Tags::AGPR));
        let is_limited = writes_agpr
            && self.set.family() == Family::Gfx908
            && self.instruction.form().encoding() == Encoding::Vop3p;
        let Some((operand, argument)) = self.written(Role::Src0).filter(|_| is_limited) else {
            return Ok(());
        };
        let is_scalar = matches!(
            self.instruction.value(operand),
            Value::Special(..) | Value::Registers(Registers { file: File::Sgpr | File::Ttmp, .. })
        );
        forbid(is_scalar, argument.position, "source operand must be either a VGPR or an inline constant")
    }

    /// A matrix takes as many registers as its format needs.
    fn formats(&self) -> Parse<()> {
        use ModifierName::{Blgp, Cbsz, MatrixAFmt, MatrixBFmt};
        for (role, numeric, symbolic) in [(Role::Src0, Cbsz, MatrixAFmt), (Role::Src1, Blgp, MatrixBFmt)] {
            let Some(operand) =
                self.instruction.operand(role).filter(|operand| operand.tags.has(Tags::BY_FORMAT))
            else {
                continue;
            };
            let Some((registers, position)) = self.written_registers(role) else { continue };
            if registers.count != self.instruction.register_count(operand) {
                let format = match self.instruction.modifier(symbolic) {
                    Some(format) => names::modifier_values(symbolic)
                        .name(format, self.set.family())
                        .unwrap_or_default()
                        .into(),
                    None => format!(
                        "{} value {}",
                        numeric.name(),
                        self.instruction.modifier(numeric).unwrap_or(0)
                    ),
                };
                return Err(SyntaxError::new(position, format!("wrong register tuple size for {format}")));
            }
        }
        Ok(())
    }
}
