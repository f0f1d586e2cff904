//! The comment that ends an instruction's line: its address and its words.

use gfxobj_syntax::llvm::{Batch, Found};

use super::lines::UPPER_HEX;

/// Where it starts after a short text, counted from the line's tab.
pub const COLUMN: usize = 60;
const ADDRESS_DIGITS: usize = 12;
const OPENING: usize = "// :".len() + ADDRESS_DIGITS;
const WORD_WIDTH: usize = 9;
/// A batch's last instruction may start at its last word.
const MOST_WORDS: usize = Batch::MOST_CODE / 4 + 2;
/// The comments of one batch differ only in the last three digits of their addresses.
const PAGE: usize = 1 << 12;
const DIGITS: &[u8; 16] = b"0123456789ABCDEF";

/// For each word of a page, those digits and the colon. A batch can reach past the end.
static ENDINGS: [[u8; 4]; PAGE / 4 + 256] = {
    let (mut endings, mut word) = ([[0; 4]; _], 0);
    while word < PAGE / 4 {
        endings[word] = [DIGITS[word >> 6], DIGITS[word >> 2 & 15], DIGITS[4 * word % 16], b':'];
        word += 1;
    }
    endings
};

/// Pads the line that began at `start`, and ends it with the address, the words of `code` and a space if `spaced`.
pub fn write_comment(start: usize, address: u64, code: &[u8], spaced: bool, out: &mut Vec<u8>) {
    out.resize(out.len().max(start + COLUMN), b' ');
    let skipped = (address.leading_zeros() as usize / 4).min(16 - ADDRESS_DIGITS);
    out.extend_from_slice(b"// ");
    out.extend_from_slice(&digits(address.to_be_bytes()).as_flattened()[skipped..]);
    out.push(b':');
    for &word in code.as_chunks().0 {
        out.push(b' ');
        out.extend_from_slice(digits(u32::from_le_bytes(word).to_be_bytes()).as_flattened());
    }
    out.extend_from_slice(if spaced { b" \n" } else { b"\n" });
}

#[inline]
fn digits<const N: usize>(bytes: [u8; N]) -> [[u8; 2]; N] {
    bytes.map(|byte| UPPER_HEX[usize::from(byte)])
}

/// The same comments for a batch of instructions, in pieces that are ready to copy.
pub struct Comments {
    opening: [u8; OPENING],
    endings: &'static [[u8; 4]; 256],
    /// A space and the digits of each word, with room to read past any of them.
    words: [[u8; WORD_WIDTH]; 256 + 4],
    spaced: bool,
}

impl Default for Comments {
    fn default() -> Self {
        Self { opening: *b"// 000000000000:", endings: &[[0; 4]; _], words: [[b' '; _]; _], spaced: false }
    }
}

impl Comments {
    /// How many bytes from `address` on the instructions of one batch may start in.
    pub fn reach(address: u64) -> usize {
        let is_usual = address >> (4 * ADDRESS_DIGITS) == 0 && address.is_multiple_of(4);
        if is_usual { PAGE - address as usize % PAGE } else { 0 }
    }

    pub fn prepare(&mut self, address: u64, code: &[u8], spaced: bool) {
        self.opening[3..][..ADDRESS_DIGITS]
            .copy_from_slice(&digits(address.to_be_bytes()).as_flattened()[4..]);
        self.endings = ENDINGS[address as usize % PAGE / 4..].first_chunk().unwrap_or(self.endings);
        self.spaced = spaced;
        // With the digits in reverse and no table, this loop compiles to vector instructions.
        let mut reversed = [[0; 2]; 4 * MOST_WORDS];
        for (pair, &byte) in reversed.iter_mut().zip(code) {
            let nibbles = (u16::from(byte) << 4 | u16::from(byte)) & 0x0f0f;
            let letters = (nibbles + 0x0606) >> 4 & 0x0101;
            *pair = (nibbles + 0x3030 + 7 * letters).to_le_bytes();
        }
        for (field, &digits) in
            self.words.iter_mut().zip(reversed.as_flattened().as_chunks().0).take(code.len() / 4)
        {
            field[1..].copy_from_slice(&u64::from_le_bytes(digits).to_be_bytes());
        }
    }

    /// Writes the comment of one of the batch's instructions, and gives its length.
    #[inline(always)]
    pub fn put(&self, found: Found, out: &mut [u8]) -> usize {
        let start = usize::from(found.start);
        out[..OPENING].copy_from_slice(&self.opening);
        out[OPENING - 4..OPENING].copy_from_slice(&self.endings[start]);
        out[OPENING..][..32].copy_from_slice(&self.words[start..].as_flattened()[..32]);
        let end = OPENING + usize::from(found.words % 4) * WORD_WIDTH + usize::from(self.spaced);
        out[end] = b'\n';
        end + 1
    }
}
