//! What an instruction has in common with those that differ only in their vector registers.

use crate::form::Traits;
use crate::instruction::{Instruction, MAX_WORDS};
use crate::operand::{Kind, Operand};

impl Instruction {
    /// The bits of a vector register's number that a [`shape`](Self::shape) leaves out.
    pub const SHAPELESS_BITS: u16 = 0x7e;

    /// The words without the numbers of their vector registers, but for the lowest and the highest bit of each.
    ///
    /// Instructions of one shape keep and break the same rules. One whose rules compare registers, or that
    /// has a range past the last register, has no shape.
    pub fn shape(&self) -> Option<[u32; MAX_WORDS]> {
        if self.form.partner().is_some() || self.traits().has(Traits::MATRIX) {
            return None;
        }
        let mut words = self.words;
        for operand in self.operands() {
            let field = operand.field.get(&self.words);
            match operand.kind {
                Kind::ImageData | Kind::ImageAddress | Kind::RayAddress => return None,
                Kind::Source if field < 256 => {}
                Kind::Vgpr | Kind::Source if field % 256 + u32::from(self.register_count(operand)) > 256 => {
                    return None;
                }
                Kind::Vgpr | Kind::Source => {
                    operand.field.put(&mut words, field & !u32::from(Self::SHAPELESS_BITS))
                }
                _ => {}
            }
        }
        Some(std::array::from_fn(|index| if index < self.length.into() { words[index] } else { 0 }))
    }

    /// Clears those bits of an operand that is a VGPR, and gives the position of its field, if it is a plain one.
    pub fn hollow_out(&mut self, operand: &Operand) -> Option<u8> {
        matches!(operand.kind, Kind::Vgpr | Kind::Source).then(|| {
            let number = operand.field.get(&self.words);
            operand.field.put(&mut self.words, number & !u32::from(Self::SHAPELESS_BITS));
            operand.field.position() as u8
        })
    }

    /// Puts the bits of `number` where [`hollow_out`](Self::hollow_out) cleared them.
    #[inline]
    pub fn fill_shape(&mut self, position: u8, number: u16) {
        self.words[usize::from(position / 32)] |= u32::from(number & Self::SHAPELESS_BITS) << (position % 32);
    }
}
