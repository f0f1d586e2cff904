//! A line of text that is written without checks or allocation.

use std::ops::Range;

/// No instruction's text is this long. A power of two, so that a mask proves each index in range.
const CAPACITY: usize = 1024;
/// The most that one write may touch.
const LONGEST_PIECE: usize = 64;

/// The digits of each number below 1024, with their count in the top byte.
static DECIMALS: [u64; 1024] = {
    let mut table = [0; 1024];
    let mut number = 0;
    while number < table.len() {
        let (mut rest, mut digits, mut count) = (number as u64, 0, 0);
        while count == 0 || rest != 0 {
            (digits, rest, count) = (digits << 8 | (b'0' as u64 + rest % 10), rest / 10, count + 1);
        }
        table[number] = count << 56 | digits;
        number += 1;
    }
    table
};

/// The text of one instruction. Reuse it: making one clears a kilobyte.
pub struct Line {
    bytes: [u8; CAPACITY + LONGEST_PIECE],
    length: usize,
    literal: Range<usize>,
}

impl Default for Line {
    fn default() -> Self {
        Self { bytes: [0; CAPACITY + LONGEST_PIECE], length: 0, literal: 0..0 }
    }
}

impl Line {
    /// Empties it for the next instruction.
    #[inline]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// The text, which is ASCII.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length % CAPACITY]
    }

    /// Where the last literal stands in the text, for a caller that has a better name for it.
    pub fn literal_span(&self) -> Range<usize> {
        self.literal.start.min(self.as_bytes().len())..self.literal.end.min(self.as_bytes().len())
    }

    #[inline]
    pub(crate) fn put_literal(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.length;
        write(self);
        self.literal = start..self.length;
    }

    /// Writes all of `piece`, and keeps its first `length` bytes.
    #[inline]
    pub(crate) fn put_padded<const N: usize>(&mut self, piece: &[u8; N], length: usize) {
        self.bytes[self.length % CAPACITY..][..N].copy_from_slice(piece);
        self.length += length;
    }

    #[inline]
    pub(crate) fn put<const N: usize>(&mut self, text: &[u8; N]) {
        self.put_padded(text, N);
    }

    /// Writes `text` if `wanted`, without a branch.
    #[inline]
    pub(crate) fn put_if<const N: usize>(&mut self, wanted: bool, text: &[u8; N]) {
        self.put_padded(text, if wanted { N } else { 0 });
    }

    #[inline]
    pub(crate) fn put_str(&mut self, text: &str) {
        if let Some(room) = self.bytes[self.length % CAPACITY..].get_mut(..text.len()) {
            room.copy_from_slice(text.as_bytes());
            self.length += text.len();
        }
    }

    #[inline(always)]
    pub(crate) fn decimal(&mut self, number: u32) {
        match DECIMALS.get(number as usize) {
            Some(digits) => self.put_padded(&digits.to_le_bytes(), (digits >> 56) as usize),
            None => self.long_decimal(number),
        }
    }

    #[inline(never)]
    fn long_decimal(&mut self, number: u32) {
        self.decimal(number / 1000);
        self.put(&[100, 10, 1].map(|place| b'0' + (number / place % 10) as u8));
    }

    #[inline]
    pub(crate) fn signed(&mut self, number: i32) {
        self.put_if(number < 0, b"-");
        self.decimal(number.unsigned_abs());
    }

    /// `0x` and lower-case digits.
    #[inline]
    pub(crate) fn hex(&mut self, number: u64) {
        self.put(b"0x");
        let count = (number | 1).ilog2() as usize / 4 + 1;
        let aligned = number << (64 - 4 * count);
        self.put_padded(&hex_digits((aligned >> 32) as u32), count.min(8));
        if count > 8 {
            self.put_padded(&hex_digits(aligned as u32), count - 8);
        }
    }
}

/// All eight digits at once: spreads the nibbles over bytes, then turns each into its character.
#[inline]
pub fn hex_digits(word: u32) -> [u8; 8] {
    const ONES: u64 = u64::MAX / 255;
    let spread = u64::from(word);
    let spread = (spread | spread << 16) & 0x0000_ffff_0000_ffff;
    let spread = (spread | spread << 8) & 0x00ff_00ff_00ff_00ff;
    let nibbles = (spread | spread << 4) & (0x0f * ONES);
    let letters = (nibbles + 6 * ONES) >> 4 & ONES;
    (nibbles + u64::from(b'0') * ONES + letters * u64::from(b'a' - b'0' - 10)).to_be_bytes()
}
