//! A set of registers, with a bit for each half of a vector register.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

use gfxobj_isa::{File, Half, Registers, Special, Storage};

const VGPRS: Range<usize> = 0..2048;
const AGPRS: Range<usize> = 2048..2560;
const SGPRS: Range<usize> = 2560..2688;
const TTMPS: Range<usize> = 2688..2704;
/// The high register of a named pair follows the low one in [`Special`].
const SPECIALS: usize = 2704;
const WORDS: usize = 43;
const VECTOR_WORDS: usize = AGPRS.end / 64;

/// Any choice of registers and halves of them, as bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RegisterSet([u64; WORDS]);

/// How many numbered registers of each file. Half a register counts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    /// Scalar registers.
    pub sgprs: u32,
    /// Vector registers.
    pub vgprs: u32,
    /// Accumulation registers.
    pub agprs: u32,
}

impl Pressure {
    /// The count for one file.
    pub fn of_file(self, file: File) -> u32 {
        match file {
            File::Sgpr => self.sgprs,
            File::Vgpr => self.vgprs,
            File::Agpr => self.agprs,
            File::Ttmp => 0,
        }
    }
}

impl Default for RegisterSet {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

/// A file's bits, and how many each register has.
fn layout(file: File) -> (Range<usize>, usize) {
    match file {
        File::Vgpr => (VGPRS, 2),
        File::Agpr => (AGPRS, 2),
        File::Sgpr => (SGPRS, 1),
        File::Ttmp => (TTMPS, 1),
    }
}

fn bits(storage: Storage) -> Range<usize> {
    match storage {
        Storage::Special(special, count) => {
            SPECIALS + special as usize..SPECIALS + special as usize + usize::from(count)
        }
        Storage::Registers(Registers { file, first, count, half }) => {
            let (all, each) = layout(file);
            let start = all.start + each * usize::from(first);
            let end = (start + each * usize::from(count)).min(all.end);
            match half {
                None => start..end,
                Some(Half::Low) => start..end - 1,
                Some(Half::High) => start + 1..end,
            }
        }
    }
}

/// One word of a set. What an instruction uses is a few of these.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    word: usize,
    bits: u64,
}

impl Piece {
    #[inline]
    pub fn all_of(storage: Storage) -> impl Iterator<Item = Self> {
        let Range { start, end } = bits(storage);
        let from = |bit: usize, word: usize| u64::MAX.unbounded_shl(bit.saturating_sub(64 * word) as u32);
        (start / 64..end.div_ceil(64))
            .map(move |word| Self { word, bits: from(start, word) & !from(end, word) })
    }

    pub fn is_scalar(self) -> bool {
        self.word >= VECTOR_WORDS
    }

    /// With both halves of each register that has one.
    pub fn whole(self) -> Self {
        if self.is_scalar() { self } else { Self { bits: low_halves(self.bits) * 3, ..self } }
    }

    /// What `set` lacks of it.
    pub fn without(self, set: &RegisterSet) -> Self {
        Self { bits: self.bits & !set.0[self.word], ..self }
    }

    pub fn is_empty(self) -> bool {
        self.bits == 0
    }
}

/// The low bit of each vector register of which either half is there.
fn low_halves(word: u64) -> u64 {
    (word | word >> 1) & (u64::MAX / 3)
}

impl RegisterSet {
    /// Adds registers, or half of one.
    pub fn insert(&mut self, storage: Storage) {
        self.add(Piece::all_of(storage));
    }

    pub(super) fn add(&mut self, pieces: impl Iterator<Item = Piece>) {
        pieces.for_each(|piece| self.0[piece.word] |= piece.bits);
    }

    pub(super) fn remove(&mut self, pieces: impl Iterator<Item = Piece>) {
        pieces.for_each(|piece| self.0[piece.word] &= !piece.bits);
    }

    /// Adds what both of the others have.
    pub(super) fn add_common(&mut self, a: &Self, b: &Self) {
        self.0.iter_mut().zip(&a.0).zip(&b.0).for_each(|((word, a), b)| *word |= a & b);
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.0.iter().enumerate().map(|(word, &bits)| Piece { word, bits }).filter(|piece| !piece.is_empty())
    }

    /// Whether any part of `storage` is in the set.
    pub fn touches(&self, storage: Storage) -> bool {
        Piece::all_of(storage).any(|piece| self.0[piece.word] & piece.bits != 0)
    }

    /// Whether it has any part of this register.
    #[inline]
    pub fn has(&self, file: File, number: u16) -> bool {
        let (all, each) = layout(file);
        let bit = all.start + each * usize::from(number);
        bit < all.end && self.0[bit / 64] >> (bit % 64) & ((1 << each) - 1) != 0
    }

    /// Whether it has no register.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The registers of a file that are in the set, wholly or by half.
    pub fn numbers(&self, file: File) -> impl Iterator<Item = u16> {
        let (all, each) = layout(file);
        (0..(all.len() / each) as u16).filter(move |&number| self.has(file, number))
    }

    /// Calls `visit` for each SGPR, VGPR or AGPR in which the sets differ, with whether this one has it.
    pub fn for_each_change(&self, earlier: &Self, mut visit: impl FnMut(File, u16, bool)) {
        for file in [File::Sgpr, File::Vgpr, File::Agpr] {
            let (all, each) = layout(file);
            for word in all.start / 64..all.end / 64 {
                let mut changed = self.0[word] ^ earlier.0[word];
                while changed != 0 {
                    let number = ((64 * word + changed.trailing_zeros() as usize - all.start) / each) as u16;
                    visit(file, number, self.has(file, number));
                    changed &= changed - 1;
                }
            }
        }
    }

    /// How many registers it has of each file.
    pub fn pressure(&self) -> Pressure {
        let words =
            |bits: Range<usize>| self.0[bits.start / 64..bits.end / 64].iter().filter(|&&word| word != 0);
        let vector = |bits| words(bits).map(|word| low_halves(*word).count_ones()).sum();
        Pressure {
            sgprs: words(SGPRS).map(|word| word.count_ones()).sum(),
            vgprs: vector(VGPRS),
            agprs: vector(AGPRS),
        }
    }

    /// With both halves of each register that has one.
    pub fn whole(mut self) -> Self {
        self.0[..VECTOR_WORDS].iter_mut().for_each(|word| *word = low_halves(*word) * 3);
        self
    }

    /// Without the vector registers.
    pub fn scalar(mut self) -> Self {
        self.0[..VECTOR_WORDS].fill(0);
        self
    }

    fn combine(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word = operation(*word, other));
        self
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl BitOrAssign<&Self> for RegisterSet {
    fn bitor_assign(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

/// As in `s[4:5] v0 vcc`. Of the named registers, those that hold a program's own values are listed.
impl fmt::Display for RegisterSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        for (file, prefix) in [(File::Sgpr, "s"), (File::Ttmp, "ttmp"), (File::Vgpr, "v"), (File::Agpr, "a")]
        {
            let numbers: Vec<_> = self.numbers(file).collect();
            words.extend(numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
                [first, .., last] => format!("{prefix}[{first}:{last}]"),
                _ => format!("{prefix}{}", run[0]),
            }));
        }
        let named = [
            (Special::VccLo, 2, "vcc"),
            (Special::ExecLo, 2, "exec"),
            (Special::FlatScratchLo, 2, "flat_scratch"),
            (Special::M0, 1, "m0"),
            (Special::Scc, 1, "scc"),
        ];
        let present =
            named.into_iter().filter(|&(special, count, _)| self.touches(Storage::Special(special, count)));
        words.extend(present.map(|(.., name)| name.to_owned()));
        formatter.pad(&words.join(" "))
    }
}

impl fmt::Debug for RegisterSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{{{self}}}")
    }
}
