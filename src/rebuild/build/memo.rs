//! Instructions by their lines. Compiled code repeats itself, and a look-up is far quicker than a parse.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use gfxobj_isa::{Instruction, InstructionSet};
use gfxobj_syntax::expression::{Expression, RegisterCounts, Specifier, SymbolId, Symbols};
use gfxobj_syntax::{Position, SyntaxError};

const MOST_SLOTS: usize = 1 << 17;
/// Bytes of source for each slot.
const SOURCE_PER_SLOT: usize = 128;
const TAG_BITS: u32 = 12;

#[derive(Clone, Copy)]
pub struct Known {
    pub instruction: Instruction,
    pub registers: RegisterCounts,
    /// The bytes before the line's comment or end.
    pub length: u16,
}

struct Record {
    known: Known,
    /// Where its line is in `text`.
    start: u32,
    length: u16,
}

pub struct Memo {
    /// For each hash, one more than the number of a record, above part of the hash.
    slots: Vec<u32>,
    records: Vec<Record>,
    text: Vec<u8>,
}

impl Memo {
    pub fn for_source(size: usize) -> Self {
        let count = (size / SOURCE_PER_SLOT).next_power_of_two().min(MOST_SLOTS);
        Self { slots: vec![0; count], records: Vec::new(), text: Vec::new() }
    }

    /// The slot and the tag of a line that is read for `set`.
    #[inline]
    pub fn key(&self, line: &[u8], set: &InstructionSet) -> (usize, u32) {
        let hash = FixedState::default().hash_one(line);
        // The wave size has a bit of the tag to itself, so it is compared exactly.
        let tag =
            (hash >> 40) as u32 & ((1 << TAG_BITS) - 2) | u32::from(set.subtarget().wave_size.lanes() == 64);
        (hash as usize & (self.slots.len() - 1), tag)
    }

    #[inline]
    pub fn get(&self, (slot, tag): (usize, u32), line: &[u8]) -> Option<&Known> {
        let entry = Some(self.slots[slot]).filter(|entry| entry % (1 << TAG_BITS) == tag)?;
        let record = self.records.get(((entry >> TAG_BITS) as usize).checked_sub(1)?)?;
        (self.text[record.start as usize..][..record.length.into()] == *line).then_some(&record.known)
    }

    pub fn insert(&mut self, (slot, tag): (usize, u32), line: &[u8], known: Known) {
        let Ok(length) = u16::try_from(line.len()) else { return };
        if self.records.len() >= self.slots.len().min(MOST_SLOTS / 2) {
            self.slots.fill(0);
            self.records.clear();
            self.text.clear();
        }
        self.records.push(Record { known, start: self.text.len() as u32, length });
        self.text.extend_from_slice(line);
        self.slots[slot] = (self.records.len() as u32) << TAG_BITS | tag;
    }
}

/// Passes the parser's questions on, and notes whether its answer depends on any.
pub struct Watched<'a> {
    pub symbols: &'a mut dyn Symbols,
    pub was_asked: bool,
    pub registers: RegisterCounts,
}

impl Symbols for Watched<'_> {
    fn refer(&mut self, name: &[u8], specifier: Option<Specifier>) -> Expression {
        self.was_asked = true;
        self.symbols.refer(name, specifier)
    }

    fn here(&mut self, position: Position) -> SymbolId {
        self.was_asked = true;
        self.symbols.here(position)
    }

    fn local_label(
        &mut self,
        number: u64,
        forward: bool,
        position: Position,
    ) -> Result<SymbolId, SyntaxError> {
        self.was_asked = true;
        self.symbols.local_label(number, forward, position)
    }

    fn evaluate(&self, expression: &Expression) -> Option<i64> {
        self.symbols.evaluate(expression)
    }

    fn note_registers(&mut self, counts: RegisterCounts) {
        self.registers = counts;
        self.symbols.note_registers(counts);
    }
}
