//! The names that LLVM's syntax gives to numbers. Printing and parsing share them.

mod immediates;
mod modifiers;
mod registers;
mod table;

use std::ops::RangeInclusive;

use gfxobj_gpu::Family;
pub(crate) use immediates::*;
pub(crate) use modifiers::*;
pub(crate) use registers::*;
pub(crate) use table::NameTable;

/// Families are in order of age.
pub(crate) type Families = RangeInclusive<Family>;

pub(crate) const NEWEST: Family = Family::Gfx1251;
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lookup {
    Found(u32),
    /// Only other processors have the name.
    Elsewhere,
    Unknown,
}

impl Names {
    pub fn number(self, name: &[u8], family: Family) -> Lookup {
        let mut lookup = Lookup::Unknown;
        for (first, names, families) in self.0 {
            match names.iter().position(|known| known.as_bytes() == name) {
                Some(index) if families.contains(&family) => return Lookup::Found(first + index as u32),
                Some(_) => lookup = Lookup::Elsewhere,
                None => {}
            }
        }
        lookup
    }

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

    /// `immediate` with this field set, if `value` fits.
    pub fn with(&self, immediate: u32, value: i64) -> Option<u32> {
        let [(low_at, low), (high_at, _)] = self.runs();
        let value = u32::try_from(value).ok().filter(|value| value >> self.bits.count_ones() == 0)?;
        Some(immediate & !self.bits | (value & low) << low_at | value >> low.count_ones() << high_at)
    }

    pub fn get(&self, immediate: u32) -> u32 {
        let [(low_at, low), (high_at, high)] = self.runs();
        immediate >> low_at & low | (immediate >> high_at & high) << low.count_ones()
    }
}
