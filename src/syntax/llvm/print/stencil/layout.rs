//! From an instruction's words to the key of its stencil.

use super::{Code, first_bits};

pub const HASH_BITS: u32 = 14;

/// An instruction's kept bits, and its layout.
pub type Key = [u64; 2];

/// A layout's index, and in the two lowest bits its size in words. In all lists, 0 stands for none.
pub type LayoutId = u16;

#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// The bits that are in no hole.
    pub kept: [u32; 3],
    /// In a list that starts with the one that was used last.
    pub next: LayoutId,
}

impl Layout {
    #[inline(always)]
    pub fn key(&self, id: LayoutId, code: &Code) -> Key {
        let pair = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        let ([first, second, third], word) = (self.kept, u32::from_le_bytes(code.as_chunks().0[2]));
        [first_bits(code) & pair(first, second), pair(word & third, id.into())]
    }
}

#[inline(always)]
pub fn hash([low, high]: Key) -> usize {
    ((low ^ high.rotate_left(13)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - HASH_BITS)) as usize
}

/// Runs of bits in the first two words, each of which holds an [escape](gfxobj_isa::Choice::escape) if it is
/// all ones but for its `zeroes`. That only steers the guess of a layout.
#[derive(Clone, Copy, Default)]
pub struct Escapes {
    mask: u64,
    zeroes: u64,
    /// The first bit of each run.
    lowest: u64,
}

impl Escapes {
    pub fn new(mask: u64, zeroes: u64) -> Self {
        Self { mask, zeroes, lowest: mask & !(mask << 1) }
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.mask | other.mask, self.zeroes | other.zeroes)
    }

    /// Adding one to a run of ones carries out of it.
    #[inline(always)]
    pub fn are_in(&self, bits: u64) -> bool {
        ((bits ^ self.zeroes) & self.mask).wrapping_add(self.lowest) | self.mask != self.mask
    }
}
