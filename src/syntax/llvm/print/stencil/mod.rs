//! Printing much code quickly, without decoding it.
//!
//! A million instructions differ in little but their registers. A *stencil* is the text of one with holes where
//! its registers and inline constants were, and serves all that agree with it outside those fields. Stencils
//! are cut from what [`print`](super::print()) writes, so they hold no syntax of their own.
//!
//! An opcode has a *layout* for each way that its holes lie, which masks an instruction's words into the key of
//! its stencil. [`Stencils::find`] guesses the stencils of a batch, and [`Filler::fill`] notices a wrong guess.
//! They are two loops because a processor overlaps the turns only of a short one.

mod batch;
mod cut;
mod layout;
mod menus;
mod part;
#[cfg(test)]
mod tests;

use gfxobj_isa::{InstructionSet, MAX_WORDS, Window};

use self::batch::MOST_IN_BATCH;
pub use self::batch::{Batch, Filler, Found};
use self::cut::{Cut, cut};
use self::layout::{Escapes, HASH_BITS, Layout, LayoutId, hash};
use self::menus::Menus;
use self::part::Part;
use crate::Line;

/// Several times the parts that a large library needs. Past it, all are forgotten.
const MOST_KEPT: usize = 1 << 13;
/// Stencils are cut freely up to this many, and then only as they are used: random bytes would not repay them.
const CUT_FREELY: usize = 1500;
const USES_PER_CUT: usize = 16;
/// The size of the longest instruction that has a stencil.
const LONGEST: usize = 12;

/// An instruction and what follows it: enough that a byte's value is a valid place to read a word.
type Code = [u8; 256 + 4];

/// What follows from the top bits of an instruction's first word.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Prefix {
    window: Window,
    escapes: Escapes,
}

/// Prints a tab and what [`print`](super::print()) does without surroundings, several times as fast once it
/// has seen some thousands of instructions.
pub struct Stencils {
    set: InstructionSet,
    menus: Menus,
    prefixes: Box<[Prefix; 1 << Window::PREFIX_BITS]>,
    /// For each bucket of the decoder, the lists for instructions without an escape and with one.
    first_layouts: Box<[[LayoutId; 2]; Window::BUCKETS]>,
    layouts: Vec<Layout>,
    /// For each hash, the newest stencil.
    newest: Box<[u16; 1 << HASH_BITS]>,
    parts: Vec<Part>,
    uses: usize,
    line: Line,
}

impl Stencils {
    /// The room that filling asks for.
    pub const ROOM: usize = 2048;
    /// A shorter text is followed by spaces up to this length.
    pub const PADDED: usize = 64;
    /// Less code is printed sooner without stencils.
    pub const LEAST_CODE: usize = if cfg!(fuzzing) { 64 } else { 16 << 10 };

    /// It starts with none.
    pub fn new(set: InstructionSet) -> Self {
        let mut parts = Vec::with_capacity(MOST_KEPT / 2);
        parts.push(Part { key: [u64::MAX; 2], ..Part::default() });
        Self {
            set,
            menus: Menus::new(set.family()),
            prefixes: Box::new(std::array::from_fn(|prefix| Prefix {
                window: set.window((prefix as u32) << (u32::BITS - Window::PREFIX_BITS)),
                escapes: Escapes::default(),
            })),
            first_layouts: zeroed(),
            layouts: vec![Layout::default()],
            newest: zeroed(),
            parts,
            uses: 0,
            line: Line::default(),
        }
    }

    /// Replaces `batch` with the instructions that start in the first `length` bytes of `code`, and gives
    /// their size. What was found earlier is then no longer valid.
    ///
    /// It may stop at any instruction. It does stop at two zero words, and at one that is invalid, is longer than
    /// three words, has a [`remark`](super::remark), sets the VGPR banks, or branches with other operands.
    #[inline(never)]
    pub fn find(&mut self, code: &[u8], length: usize, batch: &mut Batch) -> usize {
        if self.parts.len() > MOST_KEPT || self.menus.is_nearly_full() {
            *self = Self::new(self.set);
        }
        let length = length.min(Batch::MOST_CODE).min(code.len().saturating_sub(LONGEST));
        let known = code.len().min(length + size_of::<[u32; MAX_WORDS]>());
        batch.code[..known].copy_from_slice(&code[..known]);
        let (end, mut start, mut count) = (length.div_ceil(4) as u8, 0, 0);
        // Guessing for each word, though some start no instruction, spares each guess the wait for the last.
        let mut layouts = [0; 1 << u8::BITS];
        for word in 0..end {
            let (bucket, has_escape) = self.list_for(batch.code(word));
            layouts[usize::from(word)] = self.first_layouts[bucket][has_escape];
        }
        while start < end
            && let code = batch.code(start)
            && first_bits(code) != 0
        {
            let mut layout = layouts[usize::from(start)];
            let part = match self.stencil(layout, code) {
                Some(part) => part,
                None => {
                    let Some(sure) = self.find_surely(code) else { break };
                    layout = sure.0;
                    sure.1
                }
            };
            let words = (layout % 4) as u8;
            batch.found[count % MOST_IN_BATCH] = Found { part, start, words };
            (start, count) = (start + words, count + 1);
        }
        batch.count = count;
        self.uses += count;
        4 * usize::from(start)
    }

    /// Corrects a wrong guess in the batch; false if that takes more than another stencil of the same size.
    pub fn correct(&mut self, batch: &mut Batch, index: usize) -> bool {
        let guess = batch.found[index];
        let sure = self.find_surely(batch.code(guess.start));
        let sure = sure.filter(|&(layout, part)| part != guess.part && layout % 4 == guess.words.into());
        sure.map(|(_, part)| batch.found[index].part = part).is_some()
    }

    /// The layout and stencil of an instruction, which are made if there are none yet.
    #[inline(never)]
    fn find_surely(&mut self, code: &Code) -> Option<(LayoutId, u16)> {
        let (bucket, has_escape) = self.list_for(code);
        let first = self.first_layouts[bucket][has_escape];
        let (mut before, mut layout) = (0, first);
        while layout != 0 {
            let accepts = |&part: &u16| part::accepts(&self.parts[part.into()..], self.menus.items(), code);
            if let Some(part) = self.stencil(layout, code).filter(accepts) {
                if before != 0 {
                    self.layout(before).next = std::mem::replace(&mut self.layout(layout).next, first);
                    self.first_layouts[bucket][has_escape] = layout;
                }
                return Some((layout, part));
            }
            (before, layout) = (layout, self.layout(layout).next);
        }
        (self.parts.len() < CUT_FREELY + self.uses / USES_PER_CUT).then(|| self.learn(code))?
    }

    #[cold]
    fn learn(&mut self, code: &Code) -> Option<(LayoutId, u16)> {
        let Cut { kept, size, escapes, mut parts } = cut(&self.set, code, &mut self.menus, &mut self.line)?;
        let known = &mut self.prefixes[prefix(code)].escapes;
        *known = known.join(escapes);
        let (bucket, has_escape) = self.list_for(code);
        let first = self.first_layouts[bucket][has_escape];
        let (words, mut layout) = (u16::from(size / 4), first);
        while layout != 0 && (self.layout(layout).kept, layout % 4) != (kept, words) {
            layout = self.layout(layout).next;
        }
        if layout == 0 {
            layout = u16::try_from(4 * self.layouts.len()).ok()? + words;
            self.layouts.push(Layout { kept, next: first });
            self.first_layouts[bucket][has_escape] = layout;
        }
        let (stencil, part) = (parts.first_mut()?, u16::try_from(self.parts.len()).ok()?);
        stencil.key = self.layout(layout).key(layout, code);
        stencil.next = std::mem::replace(&mut self.newest[hash(stencil.key)], part);
        self.parts.extend(parts);
        Some((layout, part))
    }

    #[inline(always)]
    fn list_for(&self, code: &Code) -> (usize, usize) {
        let Prefix { window, escapes } = &self.prefixes[prefix(code)];
        (window.bucket(first_bits(code) as u32), escapes.are_in(first_bits(code)).into())
    }

    fn layout(&mut self, id: LayoutId) -> &mut Layout {
        &mut self.layouts[usize::from(id / 4)]
    }

    #[inline(always)]
    fn stencil(&self, layout: LayoutId, code: &Code) -> Option<u16> {
        let key = self.layouts.get(usize::from(layout / 4))?.key(layout, code);
        let mut index = self.newest[hash(key)];
        while let part = self.parts.get(usize::from(index))?
            && part.key != key
        {
            index = Some(part.next).filter(|&next| next != 0)?;
        }
        Some(index)
    }

    /// What fills in the stencils that were found.
    #[inline(always)]
    pub fn filler(&self) -> Filler<'_> {
        Filler { parts: &self.parts, items: self.menus.items() }
    }
}

#[inline(always)]
fn prefix(code: &Code) -> usize {
    (first_bits(code) as u32 >> (u32::BITS - Window::PREFIX_BITS)) as usize
}

#[inline(always)]
fn first_bits(code: &Code) -> u64 {
    u64::from_le_bytes(code.as_chunks().0[0])
}

/// An array whose pages cost nothing until they are used.
fn zeroed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().unwrap_or_else(|_| unreachable!("the vector has N elements"))
}
