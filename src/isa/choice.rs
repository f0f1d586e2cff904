//! Operands whose bits can change while all else about an instruction stays the same.

use gfxobj_gpu::Family;

use crate::instruction::Instruction;
use crate::operand::{Kind, Operand, Tags};
use crate::register::{File, Registers};
use crate::value::Value;

/// The bits that choose an operand's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// That of the lowest bit in the instruction.
    pub position: u32,
    /// What the bits stand for.
    pub menu: Menu,
}

/// The values that the numbers in a field stand for. Many operands share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Menu {
    width: u32,
    first_code: u16,
    step: u16,
    count: u8,
    has_agprs: bool,
}

impl Menu {
    /// The largest number that the field holds.
    pub fn largest(self) -> u16 {
        (1 << self.width) - 1
    }

    /// The value for `number`, without its half. `None` if it is a literal, misaligned, or invalid.
    pub fn value(self, number: u16, family: Family) -> Option<Value> {
        let code = self.first_code + number * self.step;
        match Value::from_code(code, self.count, family)? {
            Value::Registers(registers) if self.has_agprs => (registers.numbers().end
                <= File::Agpr.size(family))
            .then_some(Value::Registers(Registers { file: File::Agpr, ..registers })),
            value => (value.code(family) == Some(code.into())).then_some(value),
        }
    }
}

impl Choice {
    /// Its bits in the instruction.
    pub fn mask(self) -> u128 {
        u128::from(self.menu.largest()) << self.position
    }

    /// A mask, and the bits under it, of the highest scalar codes. They stand for a literal, an extension word
    /// or no register, and so change an instruction more than other numbers do.
    pub fn escape(self) -> Option<(u128, u128)> {
        let (mask, bits) = match self.menu {
            Menu { first_code: 0, step: 1, width: 9, .. } => (0x1f8, 0xf8),
            Menu { first_code: 0, step: 1, width: 8, .. } => (0xf8, 0xf8),
            Menu { first_code: 0, step: 1, width: 7, .. } => (0x7c, 0x7c),
            _ => return None,
        };
        Some((mask << self.position, bits << self.position))
    }

    /// The number in an instruction's `bits`.
    pub fn number(self, bits: u128) -> u16 {
        (bits >> self.position) as u16 & self.menu.largest()
    }
}

impl Instruction {
    /// The bits that say which register or inline constant `operand` is, and say nothing else.
    ///
    /// With a half, a source modifier or an AGPR, they only choose among vector registers.
    pub fn choice(&self, operand: &Operand) -> Option<Choice> {
        const VGPRS: u16 = 256;
        let (field, switch) = (operand.field.get(&self.words), operand.switch.get(&self.words));
        let is_agpr = operand.tags.has(Tags::AGPR) || switch != 0;
        let is_altered = is_agpr || operand.names_half() || self.source_modifiers(operand) != <_>::default();
        let menu = Menu {
            width: if operand.names_half() && operand.tags.has(Tags::LOW128) { 7 } else { 8 },
            first_code: VGPRS,
            step: 1,
            count: self.register_count(operand),
            has_agprs: is_agpr,
        };
        let (mut position, width) = (operand.field.position(), operand.field.width());
        let mut menu = match operand.kind {
            Kind::Source if !is_altered => Menu { width, first_code: 0, step: operand.scale.into(), ..menu },
            Kind::Source if field >= VGPRS.into() => menu,
            Kind::Vgpr if width == 8 => menu,
            Kind::SdwaSource if switch == 0 => menu,
            Kind::DualDestination => {
                Menu { width, first_code: VGPRS + (switch ^ 1) as u16, step: 2, has_agprs: false, ..menu }
            }
            _ => return None,
        };
        // The lowest bit of a dual instruction's first result also belongs to the second.
        if self.operands().iter().any(|other| other.switch.exists() && other.switch.position() == position) {
            menu = Menu { width: menu.width - 1, first_code: VGPRS + (field & 1) as u16, step: 2, ..menu };
            position += 1;
        }
        let others = self.plan.mask | self.plan.modifier_bits | self.plan.side_bits;
        Some(Choice { position, menu }).filter(|choice| menu.width > 0 && choice.mask() & others == 0)
    }
}
