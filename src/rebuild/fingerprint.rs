//! Checksums that tell `build` what an edit has changed. Their arithmetic is part of the source format.

use gfxobj_isa::{Instruction, Traits};
use object::elf;

use super::elf::{Image, Placement};
use super::row::row;

const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

row! {
    /// What the object was like before any edit.
    Original = ".gfxobj_original" {
        /// Of the whole file.
        checksum: u64,
        /// See [`arrangement`].
        arrangement: u64,
        /// The address that the arrangement counts from.
        base: u64,
    }
}

fn mix(state: u64, value: u64) -> u64 {
    (state ^ value).wrapping_mul(FACTOR).rotate_left(29)
}

pub fn checksum(bytes: &[u8]) -> u64 {
    // Four sums run side by side, since each step waits for the one before it.
    let (blocks, rest) = bytes.as_chunks::<32>();
    let mut lanes = [0; 4];
    for block in blocks {
        for (lane, word) in lanes.iter_mut().zip(block.as_chunks().0) {
            *lane = mix(*lane, u64::from_le_bytes(*word));
        }
    }
    lanes.into_iter().chain(rest.iter().map(|&byte| byte.into())).fold(bytes.len() as u64, mix)
}

/// The sizes of instructions in the order of their lines, and which read the program counter.
/// Parts can be summed apart and joined.
#[derive(Clone, Copy, Default)]
pub struct Rhythm {
    sum: u64,
    count: u32,
}

impl Rhythm {
    #[inline]
    pub fn push(&mut self, instruction: &Instruction) {
        self.push_size(instruction.size() + usize::from(instruction.traits().has(Traits::READS_PC)));
    }

    /// For an instruction that does not read the program counter.
    #[inline]
    pub fn push_size(&mut self, size: usize) {
        self.sum = self.sum.wrapping_mul(FACTOR).wrapping_add(size as u64);
        self.count = self.count.wrapping_add(1);
    }

    pub fn append(&mut self, later: Self) {
        self.sum = self.sum.wrapping_mul(FACTOR.wrapping_pow(later.count)).wrapping_add(later.sum);
        self.count = self.count.wrapping_add(later.count);
    }
}

/// Where instructions, sections and symbols lie relative to each other, and the address of the first section.
pub fn arrangement(image: &Image<'_>, placement: &Placement, rhythm: Rhythm) -> (u64, u64) {
    let mut offsets = vec![Vec::new(); image.sections.len()];
    for symbol in image.symbols.iter().filter(|symbol| symbol.kind != elf::STT_NOTYPE) {
        if let Some(offsets) = symbol.section().and_then(|section| offsets.get_mut(section)) {
            offsets.push(symbol.value);
        }
    }
    let (mut state, mut base) = (rhythm.sum, None);
    for ((section, place), mut offsets) in image.sections.iter().zip(&placement.sections).zip(offsets) {
        if section.row.holds_program() {
            offsets.sort_unstable();
            offsets.dedup();
            let distance = place.address.wrapping_sub(*base.get_or_insert(place.address));
            state = [distance, place.size].into_iter().chain(offsets).fold(state, mix);
        }
    }
    (state, base.unwrap_or(0))
}
