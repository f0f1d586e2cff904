//! How many registers an image instruction's data and address take. The encoding does not say.

use std::ops::RangeInclusive;

use gfxobj_gpu::{Family, Generation};

use crate::form::Traits;
use crate::instruction::Instruction;
use crate::operand::{Kind, Operand};
use crate::register::{File, Registers};
use crate::tables::{ModifierName, Role};

/// For each `dim`: its coordinates, and its gradients in one direction.
const DIMENSIONS: [(u8, u8); 8] = [(1, 1), (2, 2), (3, 3), (3, 2), (2, 1), (3, 2), (3, 2), (4, 2)];

/// The most separate addresses that any form holds.
const MOST_ADDRESSES: usize = 13;

#[derive(Clone, Copy)]
pub(crate) struct ImageSizes {
    pub data: u8,
    pub address: u8,
}

/// The registers of a scattered image address. The last may be a range.
#[derive(Clone, Copy, Debug)]
pub struct Addresses {
    list: [Registers; MOST_ADDRESSES],
    length: usize,
}

impl Default for Addresses {
    fn default() -> Self {
        Self { list: [Registers::new(File::Vgpr, 0, 1); MOST_ADDRESSES], length: 0 }
    }
}

impl Addresses {
    /// `None` if the list is full.
    pub fn push(&mut self, registers: Registers) -> Option<()> {
        *self.list.get_mut(self.length)? = registers;
        self.length += 1;
        Some(())
    }
}

impl std::ops::Deref for Addresses {
    type Target = [Registers];

    fn deref(&self) -> &[Registers] {
        &self.list[..self.length]
    }
}

impl Operand {
    /// How many separate registers an image address has room for.
    pub fn address_slots(&self) -> usize {
        1 + self.switch.bytes().len()
    }
}

impl Instruction {
    /// The registers of an operand whose value is [`Scattered`](crate::Value::Scattered).
    pub fn addresses(&self, operand: &Operand) -> Addresses {
        let slots = operand.address_slots() as u8;
        let size = self
            .image_sizes()
            .filter(|_| operand.kind == Kind::ImageAddress)
            .map_or(slots, |sizes| sizes.address);
        let mut addresses = Addresses::default();
        for (slot, field) in (1..=size).zip(std::iter::once(operand.field).chain(operand.switch.bytes())) {
            let count = if slot == slots { size - slot + 1 } else { 1 };
            addresses.push(Registers::new(File::Vgpr, field.get(&self.words) as u16, count));
        }
        addresses
    }

    /// The data registers that `dmask`, `d16` and `tfe` ask for.
    pub fn wanted_image_data(&self) -> u8 {
        let dmask = self.modifier(ModifierName::Dmask).unwrap_or(0);
        let channels = if self.traits().has(Traits::GATHER | Traits::MULTISAMPLE) {
            4
        } else {
            dmask.count_ones().max(1) as u8
        };
        let is_packed = self.is_set(ModifierName::D16) && self.family >= Family::Gfx810;
        channels.div_ceil(1 + u8::from(is_packed)) + u8::from(self.is_set(ModifierName::Tfe))
    }

    /// The address registers that `dim` and `a16` ask for. Before gfx10 the resource decides.
    pub fn wanted_image_address(&self) -> Option<u8> {
        let (coordinates, gradients) =
            DIMENSIONS[self.modifier(ModifierName::Dim)? as usize % DIMENSIONS.len()];
        let has = |flag| u8::from(self.traits().has(flag));
        let parts = coordinates * (1 - has(Traits::NO_COORDINATES)) + has(Traits::LEVEL);
        let parts = parts.div_ceil(1 + u8::from(self.is_set(ModifierName::A16)));
        Some(
            self.extra_addresses()
                + has(Traits::GRADIENTS) * 2 * gradients.div_ceil(1 + has(Traits::G16))
                + parts,
        )
    }

    /// The sizes that the data operand comes in.
    pub fn image_data_sizes(&self) -> &'static [u8] {
        match self.traits() {
            traits if traits.has(Traits::GATHER) => &[2, 4, 5],
            traits if traits.has(Traits::SWAP | Traits::MULTISAMPLE) => &[2, 3, 4, 5],
            traits if traits.has(Traits::ATOMIC) => &[1, 2, 3],
            _ => &[1, 2, 3, 4, 5],
        }
    }

    /// The sizes that the address comes in, before any rounding up.
    pub fn image_address_sizes(&self) -> RangeInclusive<u8> {
        if self.operand(Role::Sampler).is_none() {
            return 1..=4;
        }
        let has = |flag| u8::from(self.traits().has(flag));
        let gradients = has(Traits::GRADIENTS) * if self.traits().has(Traits::G16) { 4 } else { 6 };
        let extra = self.extra_addresses();
        1 + extra + has(Traits::GRADIENTS)..=3 + extra + gradients + has(Traits::LEVEL)
    }

    /// Whether the address comes as one range of `count` registers.
    pub fn has_image_range_of(&self, count: u8) -> bool {
        let (fewest, most) = self.image_address_sizes().into_inner();
        (fewest..=most.max(4)).contains(&count) || count == 8 && most > 4 || count == 16 && most > 8
    }

    fn extra_addresses(&self) -> u8 {
        [Traits::BIAS, Traits::COMPARE, Traits::TEXEL_OFFSET]
            .into_iter()
            .filter(|&flag| self.traits().has(flag))
            .count() as u8
    }

    /// The sizes that the modifiers ask for. If the form has no such operands, the sizes that LLVM
    /// falls back on; `None` if it has more address words than the instruction can ever use.
    pub(crate) fn image_sizes(&self) -> Option<ImageSizes> {
        let addresses = self.operand(Role::Addr)?;
        let slots = addresses.address_slots() as u8;
        let sizes = self.image_address_sizes();
        let (fewest, most) = (*sizes.start(), *sizes.end());
        let is_gfx10 = self.family.generation() == Generation::Gfx10;
        if is_gfx10 && slots > most + 3 {
            return None;
        }
        let fallback = ImageSizes {
            data: self.image_data_sizes()[0],
            address: if slots == 1 { fewest } else { slots.min(most) },
        };
        let address = self.wanted_image_address().unwrap_or(fallback.address);
        let last = addresses.switch.bytes().last().unwrap_or(addresses.field).get(&self.words);
        let address_fits = match slots {
            _ if address != fallback.address && last + u32::from(address.saturating_sub(slots)) > 255 => {
                false
            }
            1 => self.has_image_range_of(address),
            _ if is_gfx10 && address > slots => false,
            _ => sizes.contains(&address) && (address > 1 || self.family.generation() >= Generation::Gfx12),
        };
        let data = self.wanted_image_data();
        let first = self.operands().first()?.field.get(&self.words);
        let data_fits = self.image_data_sizes().contains(&data) && first + u32::from(data) <= 256;
        Some(if address_fits && data_fits { ImageSizes { data, address } } else { fallback })
    }
}
