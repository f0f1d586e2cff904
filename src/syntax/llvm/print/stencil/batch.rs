//! Instructions whose stencils were found, and printing them.

use gfxobj_isa::Instruction;

use super::menus::Items;
use super::part::{self, HEAD, Part, Sequel, branch_operand};
use super::{Code, Stencils};

pub(super) const MOST_IN_BATCH: usize = Batch::MOST_CODE / 4;

/// An instruction of a batch, and its likely stencil.
#[derive(Clone, Copy, Default)]
pub struct Found {
    pub(super) part: u16,
    /// The index of its first word in the batch.
    pub start: u8,
    /// How many it has.
    pub words: u8,
}

/// Instructions in a row.
pub struct Batch {
    /// A copy, with room to read past any instruction.
    pub(super) code: [u8; 4 * 256 + size_of::<Code>()],
    pub(super) found: [Found; MOST_IN_BATCH],
    pub(super) count: usize,
}

impl Batch {
    /// The most bytes of code that its instructions start in.
    pub const MOST_CODE: usize = 512;

    /// In the order of the code.
    #[inline]
    pub fn instructions(&self) -> &[Found] {
        &self.found[..self.count]
    }

    #[inline(always)]
    pub(super) fn code(&self, word: u8) -> &Code {
        self.code[4 * usize::from(word)..].first_chunk().unwrap_or(&[0; _])
    }
}

impl Default for Batch {
    fn default() -> Self {
        Self { code: [0; _], found: [Found::default(); _], count: 0 }
    }
}

/// Fills in stencils.
#[derive(Clone, Copy)]
pub struct Filler<'a> {
    pub(super) parts: &'a [Part],
    pub(super) items: Items<'a>,
}

impl Filler<'_> {
    /// Writes the text of an instruction of the batch, and gives its length and, for a branch, the distance
    /// in bytes to its target. `None` if the guess was wrong.
    #[inline(always)]
    pub fn fill(
        self,
        batch: &Batch,
        found: Found,
        out: &mut [u8; Stencils::ROOM],
    ) -> Option<(u8, Option<i64>)> {
        let (code, part) = (batch.code(found.start), self.parts.get(usize::from(found.part))?);
        out[HEAD..Stencils::PADDED].fill(b' ');
        let length = part.fill(self.items, code, out)?;
        if part.sequel == Sequel::Nothing {
            return Some((length as u8, None));
        }
        let distance =
            (part.sequel == Sequel::Distance).then(|| Instruction::distance_for(branch_operand(code)));
        Some((part::finish(&self.parts[found.part.into()..], self.items, code, length, out)?, distance))
    }
}
