//! Rules of offsets, cache policies and data registers.

use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{Encoding, File, ModifierName, Role, Style, Tags, Traits, Value};

use super::{Review, forbid};
use crate::llvm::names::{Access, Hint};
use crate::llvm::parse::Parse;
use crate::llvm::parse::argument::{Argument, Item, Number, Written};
use crate::llvm::parse::fit::in_range;
use crate::llvm::parse::modifier::is_cache_policy;
use crate::{Position, SyntaxError};

const SYSTEM_SCOPE: u32 = 3;

impl Review<'_> {
    pub(super) fn memory(&self) -> Parse<()> {
        self.offset()?;
        self.cache_policy()?;
        self.data_registers()?;
        self.forbid_unheld(ModifierName::Gds, "gds modifier is not supported on this GPU")?;
        let has_tfe = self.instruction.form().encoding() == Encoding::Mubuf
            && self.instruction.is_set(ModifierName::Tfe);
        forbid(
            has_tfe && self.has(Traits::STORE),
            self.statement.place_of(ModifierName::Tfe),
            "TFE modifier has no meaning for store instructions",
        )
    }

    fn offset(&self) -> Parse<()> {
        let as_operand = match self.written(Role::Offset) {
            Some((
                _,
                &Argument {
                    item: Item::Number(Number { written: Written::Integer(value), .. }, _),
                    position,
                },
            )) => Some((value, position)),
            _ => None,
        };
        let Some((offset, position)) = as_operand.or_else(|| self.statement.modifier(ModifierName::Offset))
        else {
            return Ok(());
        };
        let generation = self.set.family().generation();
        let is_gfx12 = generation >= Generation::Gfx12;
        let modifier =
            self.instruction.form().modifiers().iter().find(|modifier| modifier.name == ModifierName::Offset);
        let has_resource =
            self.instruction.operand(Role::Sbase).is_some_and(|base| base.tags.has(Tags::NO_NULL));
        let (bits, is_signed, note) = match (self.instruction.form().encoding(), modifier) {
            (Encoding::Flat, _) if generation < Generation::Gfx9 => {
                return forbid(offset != 0, position, "flat offset modifier is not supported on this GPU");
            }
            (Encoding::Flat, Some(modifier)) if modifier.style == Style::Number => {
                (modifier.bits() - 1, false, "")
            }
            (Encoding::Smem, _) if is_gfx12 && has_resource => (23, false, " for buffer ops"),
            (Encoding::Smem, _) if is_gfx12 => (24, true, ""),
            (Encoding::Smem, _) if has_resource || generation == Generation::Gfx8 => (20, false, ""),
            (Encoding::Smem, _) => (21, true, ""),
            (Encoding::Mubuf | Encoding::Mtbuf, _) if is_gfx12 => (23, false, " for buffer ops"),
            (Encoding::Mubuf | Encoding::Mtbuf, _) if !in_range(offset, 16, false) => (16, false, ""),
            (_, Some(modifier)) => (modifier.bits(), modifier.style == Style::Signed, ""),
            (_, None) => return Ok(()),
        };
        if in_range(offset, bits, is_signed) {
            return Ok(());
        }
        Err(SyntaxError::new(
            position,
            format!("expected a {bits}-bit {}signed offset{note}", if is_signed { "" } else { "un" }),
        ))
    }

    fn cache_policy(&self) -> Parse<()> {
        use ModifierName::*;
        let is_policy =
            |argument: &&Argument| matches!(argument.item, Item::Modifier(name, _) if is_cache_policy(name));
        let first = self.statement.arguments.iter().find(is_policy).map(|argument| argument.position);
        if first.is_none() && self.fit.flaw.is_none() {
            return Ok(());
        }
        let (start, family) = (first.unwrap_or(self.start()), self.set.family());
        let is_on = |name| self.statement.modifier(name).is_some_and(|(value, _)| value != 0);
        let encoding = self.instruction.form().encoding();
        if family.generation() >= Generation::Gfx12 {
            if let Some(name) =
                [ScaleOffset, Nv].into_iter().find(|&name| is_on(name) && family < Family::Gfx1250)
            {
                return Err(SyntaxError::new(
                    self.statement.place_of(name),
                    format!("{} is not supported on this GPU", name.name()),
                ));
            }
            forbid(
                is_on(ScaleOffset) && !self.scales_offset(),
                self.statement.place_of(ScaleOffset),
                "scale_offset is not supported for this instruction",
            )?;
            return self.hint(start);
        }
        let has_foreign = self.unheld_modifier().is_some_and(|(name, _)| is_cache_policy(name));
        forbid(
            encoding == Encoding::Smrd && has_foreign,
            start,
            "cache policy is not supported for SMRD instructions",
        )?;
        forbid(
            encoding == Encoding::Smem && has_foreign,
            self.start(),
            "invalid cache policy for SMEM instruction",
        )?;
        let returning = if self.instruction.modifier(Sc0).is_some() { Sc0 } else { Glc };
        let Some(modifier) =
            self.instruction.form().modifiers().iter().find(|modifier| modifier.name == returning)
        else {
            return Ok(());
        };
        match (self.instruction.form().fixed_value(modifier), is_on(returning)) {
            (Some(1), false) => {
                Err(SyntaxError::new(self.start(), format!("instruction must use {}", returning.name())))
            }
            (Some(0), true) => Err(SyntaxError::new(
                self.statement.place_of(returning),
                format!("instruction must not use {}", returning.name()),
            )),
            _ => Ok(()),
        }
    }

    /// An index is scaled only where a scalar base and a vector or scalar offset are added.
    fn scales_offset(&self) -> bool {
        let is_register = |role| {
            self.instruction
                .operand(role)
                .is_some_and(|operand| self.instruction.value(operand) != Value::Off)
        };
        match self.instruction.form().encoding() {
            Encoding::Smem => {
                self.instruction.operand(Role::Sbase).is_some_and(|base| !base.tags.has(Tags::NO_NULL))
            }
            Encoding::Flat
                if self.instruction.operand(Role::Saddr).is_some_and(|base| !base.tags.has(Tags::WIDE)) =>
            {
                is_register(Role::Addr)
            }
            Encoding::Flat => is_register(Role::Addr) && is_register(Role::Saddr),
            _ => false,
        }
    }

    fn hint(&self, position: Position) -> Parse<()> {
        let hint = self
            .statement
            .modifier(ModifierName::Th)
            .map(|(packed, _)| Hint::unpacked(packed))
            .unwrap_or_default();
        let access = Access::of(self.instruction.traits());
        let returns = self.instruction.operand(Role::Vdst).is_some()
            || self.instruction.form().modifiers().iter().any(|modifier| {
                modifier.name == ModifierName::Th && self.instruction.form().fixed_value(modifier) == Some(1)
            });
        forbid(
            access == Access::Atomic && returns && hint.value & 1 == 0,
            position,
            "instruction must use th:TH_ATOMIC_RETURN",
        )?;
        if hint.value == 0 {
            return Ok(());
        }
        forbid(
            self.instruction.form().encoding() == Encoding::Smem && hint.value > 3,
            position,
            "invalid th value for SMEM instruction",
        )?;
        let is_system = self.instruction.modifier(ModifierName::Scope) == Some(SYSTEM_SCOPE);
        forbid(
            hint.value == 3 && hint.access != Access::Atomic && hint.bypasses != is_system,
            position,
            "scope and th combination is not valid",
        )?;
        forbid(
            hint.access != access,
            position,
            match access {
                Access::Atomic => "invalid th value for atomic instructions",
                Access::Store => "invalid th value for store instructions",
                Access::Load => "invalid th value for load instructions",
            },
        )
    }

    fn data_registers(&self) -> Parse<()> {
        for (operand, argument) in self.written_operands() {
            let Item::Register(Value::Registers(registers), _) = argument.item else { continue };
            forbid(
                registers.file == File::Agpr && operand.tags.has(Tags::NO_AGPR),
                self.start(),
                "invalid register class: agpr loads and stores not supported on this GPU",
            )?;
            let is_odd_data =
                operand.role == Role::Data0 && operand.tags.has(Tags::ALIGNED) && registers.first % 2 == 1;
            forbid(
                is_odd_data && self.instruction.is_set(ModifierName::Gds),
                argument.position,
                "vgpr must be even aligned",
            )?;
        }
        Ok(())
    }
}
