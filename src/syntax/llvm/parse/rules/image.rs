//! An image instruction's registers must be as many as its modifiers ask for.

use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{Kind, ModifierName, Role, Traits, Value};

use super::{Review, forbid};
use crate::llvm::parse::Parse;
use crate::llvm::parse::argument::Item;

impl Review<'_> {
    pub(super) fn image(&self) -> Parse<()> {
        self.forbid_unheld(ModifierName::D16, "d16 modifier is not supported on this GPU")?;
        let Some(data) =
            self.instruction.operands().first().filter(|operand| operand.kind == Kind::ImageData)
        else {
            let is_tensor = self.instruction.operand(Role::Vdst).is_none();
            forbid(
                self.fit.flaw.is_some() && !is_tensor,
                self.start(),
                "image address size does not match a16",
            )?;
            let has_r128 = self.instruction.is_set(ModifierName::R128);
            return forbid(
                is_tensor && has_r128,
                self.statement.place_of(ModifierName::R128),
                "instruction must set modifier r128=0",
            );
        };
        let family = self.set.family();
        let has_dim = family.generation() >= Generation::Gfx10;
        forbid(
            has_dim && self.statement.modifier(ModifierName::Dim).is_none(),
            self.start(),
            "missing dim operand",
        )?;

        let written = self.written_registers(data.role).map_or(0, |(registers, _)| registers.count);
        forbid(
            written != self.instruction.wanted_image_data(),
            self.start(),
            match family {
                Family::Gfx6 | Family::Gfx7 | Family::Gfx8 => "image data size does not match dmask and tfe",
                _ if family.has_unified_registers() => "image data size does not match dmask and d16",
                _ => "image data size does not match dmask, d16 and tfe",
            },
        )?;
        self.address_size()?;

        let dmask = self.instruction.modifier(ModifierName::Dmask).unwrap_or(0);
        let place = self.statement.place_of(ModifierName::Dmask);
        forbid(
            self.has(Traits::ATOMIC) && !matches!(dmask, 1 | 3 | 15),
            place,
            "invalid atomic image dmask",
        )?;
        let gathers = self.has(Traits::GATHER | Traits::MULTISAMPLE);
        forbid(
            gathers && !dmask.is_power_of_two(),
            place,
            "invalid image_gather dmask: only one bit must be set",
        )?;
        let is_multisampled = matches!(self.instruction.modifier(ModifierName::Dim), Some(6 | 7));
        forbid(
            self.has(Traits::NEEDS_SAMPLES) && !is_multisampled,
            self.statement.place_of(ModifierName::Dim),
            "invalid dim; must be MSAA type",
        )
    }

    fn address_size(&self) -> Parse<()> {
        let Some(wanted) = self.instruction.wanted_image_address() else { return Ok(()) };
        let size = |item| match item {
            Item::Register(Value::Registers(registers), _) => registers.count,
            _ => 0,
        };
        let items = self.statement.arguments.iter().map(|argument| argument.item);
        let is_right = match self.written_registers(Role::Addr) {
            // Ranges once came only in some sizes, and those still do.
            Some((range, _)) => {
                range.count == wanted
                    || range.count == 8 && (5..8).contains(&wanted)
                    || range.count == 16 && wanted > 12
            }
            None => items.skip(2).take_while(|&item| item != Item::Close).map(size).sum::<u8>() == wanted,
        };
        forbid(!is_right, self.start(), "image address size does not match dim and a16")
    }
}
