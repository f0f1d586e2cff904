//! Filling a stencil in.

use super::layout::Key;
use super::menus::{Hole, ITEM, Items, REFUSED};
use super::{Code, first_bits};

pub const HEAD: usize = 32;
pub const HOLES: usize = 4;
pub const TAIL: usize = 16;
pub const MOST_PARTS: usize = 4;

/// A stencil, or as much of it as one run of copies writes. Its texts are padded with spaces.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Part {
    pub key: Key,
    pub tail: [u8; TAIL],
    pub holes: [Hole; HOLES],
    /// The stencil before it with the same hash.
    pub next: u16,
    pub head_length: u8,
    /// How much of the last item the tail covers.
    pub overlap: u8,
    pub tail_length: u8,
    pub sequel: Sequel,
    pub head: [u8; HEAD],
}

/// What follows a part's text.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sequel {
    #[default]
    Nothing,
    NextPart,
    /// A branch's distance, which is no part of its stencil.
    Distance,
}

impl Part {
    /// Gives the length of the text; `None` if an item is refused. Each copy has a fixed size, and the next
    /// overwrites its excess.
    #[inline(always)]
    pub fn fill(&self, items: Items<'_>, code: &Code, out: &mut [u8]) -> Option<usize> {
        let chosen: [u16; HOLES] = std::array::from_fn(|index| self.holes[index].choose(code));
        out[..HEAD].copy_from_slice(&self.head);
        let mut length = usize::from(self.head_length);
        for item in chosen {
            out[length..][..ITEM].copy_from_slice(items.padded(item));
            length += items.length(item);
        }
        length =
            Some(length.wrapping_sub(self.overlap.into())).filter(|&length| length <= HEAD + HOLES * ITEM)?;
        out[length..][..TAIL].copy_from_slice(&self.tail);
        Some(length + usize::from(self.tail_length))
    }
}

/// Whether no item is refused in the stencil that `parts` start with.
pub fn accepts(parts: &[Part], items: Items<'_>, code: &Code) -> bool {
    let count = 1 + parts.iter().take_while(|part| part.sequel == Sequel::NextPart).count();
    let mut holes = parts.iter().take(count).flat_map(|part| &part.holes);
    holes.all(|hole| items.length(hole.choose(code)) != REFUSED.into())
}

/// Writes what follows the first of `parts`, whose text has `length`, and gives the whole length.
#[inline(never)]
pub fn finish(
    parts: &[Part],
    items: Items<'_>,
    code: &Code,
    mut length: usize,
    out: &mut [u8],
) -> Option<u8> {
    let (mut part, mut later) = parts.split_first()?;
    while part.sequel == Sequel::NextPart {
        (part, later) = later.split_first()?;
        length += part.fill(items, code, out.get_mut(length..)?)?;
    }
    if part.sequel == Sequel::Distance {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(branch_operand(code)).as_bytes();
        out[length..][..digits.len()].copy_from_slice(digits);
        length += digits.len();
    }
    length.try_into().ok()
}

#[inline(always)]
pub fn branch_operand(code: &Code) -> u16 {
    first_bits(code) as u16
}
