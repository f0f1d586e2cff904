//! The names that LLVM's syntax gives to numbers. Printing and parsing share them.

mod immediates;
mod modifiers;
mod registers;

use std::ops::RangeInclusive;

use gfxobj_gpu::Family;
pub(crate) use immediates::*;
pub(crate) use modifiers::*;
pub(crate) use registers::*;

/// Families are in order of age.
pub(crate) type Families = RangeInclusive<Family>;

const NEWEST: Family = Family::Gfx1251;
const EVERY_FAMILY: Families = Family::Gfx6..=NEWEST;

const fn since(first: Family) -> Families {
    first..=NEWEST
}

const fn until(last: Family) -> Families {
    Family::Gfx6..=last
}

/// Runs of names for consecutive numbers: the first number, the names, and who has them.
/// Where two names fit, the first is printed.
#[derive(Clone, Copy)]
pub(crate) struct Names(&'static [(u32, &'static [&'static str], Families)]);

impl Names {
    pub fn name(self, number: u32, family: Family) -> Option<&'static str> {
        let mut runs = self.0.iter().filter(|(.., families)| families.contains(&family));
        runs.find_map(|(first, names, _)| names.get(number.checked_sub(*first)? as usize).copied())
    }
}

/// A named field of a 16-bit immediate. Its bits need not be in a row.
pub(crate) struct Counter {
    pub name: &'static str,
    pub bits: u32,
}

impl Counter {
    const fn new(name: &'static str, bits: u32) -> Self {
        Self { name, bits }
    }

    pub fn all_bits(counters: &[Self]) -> u32 {
        counters.iter().fold(0, |bits, counter| bits | counter.bits)
    }

    /// The lowest run of bits, and the rest: each as its position and its mask from there.
    fn runs(&self) -> [(u32, u32); 2] {
        let low = self.bits & !(self.bits + (1 << self.bits.trailing_zeros()));
        [low, self.bits & !low].map(|run| (run.trailing_zeros() % 32, run >> (run.trailing_zeros() % 32)))
    }

    pub fn get(&self, immediate: u32) -> u32 {
        let [(low_at, low), (high_at, high)] = self.runs();
        immediate >> low_at & low | (immediate >> high_at & high) << low.count_ones()
    }
}
