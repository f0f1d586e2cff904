//! Instructions by their text. Compiled code and expanded macros repeat themselves, so most need no parsing.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use gfxobj_gpu::Subtarget;
use gfxobj_isa::MAX_WORDS;
use gfxobj_syntax::expression::{Expression, RegisterCounts, Specifier, SymbolId, Symbols};
use gfxobj_syntax::{Position, SyntaxError};

const SLOTS: usize = 1 << 15;
const LONGEST_TEXT: usize = 68;
/// A source with fewer instructions gains less than the table costs.
const WARM_UP: usize = 2000;

/// An instruction whose text names no symbol, and so always means the same.
#[derive(Clone, Copy)]
pub(crate) struct Repeat {
    text: [u8; LONGEST_TEXT],
    text_length: u8,
    word_count: u8,
    pub registers: RegisterCounts,
    words: [u32; MAX_WORDS],
}

impl Repeat {
    pub fn words(&self) -> &[u32] {
        &self.words[..self.word_count.into()]
    }
}

/// Holds the newest instruction for each hash.
#[derive(Default)]
pub(crate) struct Repeats {
    /// For each hash, one more than an index into `kept`.
    slots: Vec<u16>,
    kept: Vec<Repeat>,
    offered: usize,
    /// What they were assembled for.
    subtarget: Option<Subtarget>,
}

/// A statement's text up to any comment, with its hash.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub text: &'a [u8],
    slot: usize,
}

impl Repeats {
    /// `None` for a statement that is too long, or whose end is not plain to see.
    #[inline]
    pub fn key(source: &[u8]) -> Option<Key<'_>> {
        let end = memchr::memchr3(b'\n', b';', b'/', source)?;
        let text = source[..end].trim_ascii_end();
        let is_whole = source[end] != b'/' || source.get(end + 1) == Some(&b'/');
        (is_whole && text.len() <= LONGEST_TEXT && memchr::memchr3(b'\'', b'"', b'\r', text).is_none())
            .then(|| Key { text, slot: FixedState::default().hash_one(text) as usize % SLOTS })
    }

    #[inline]
    pub fn get(&self, key: Key<'_>, subtarget: Subtarget) -> Option<&Repeat> {
        let repeat = self.kept.get(usize::from(*self.slots.get(key.slot)?).wrapping_sub(1))?;
        (repeat.text.get(..repeat.text_length.into()) == Some(key.text) && self.is_for(subtarget))
            .then_some(repeat)
    }

    /// Within one source, only the wave size and the use of halves can change.
    #[inline]
    fn is_for(&self, other: Subtarget) -> bool {
        self.subtarget.is_some_and(|own| {
            std::ptr::eq(own.processor, other.processor)
                && (own.wave_size, own.true16) == (other.wave_size, other.true16)
        })
    }

    #[inline]
    pub fn keep(&mut self, key: Key<'_>, subtarget: Subtarget, words: &[u32], registers: RegisterCounts) {
        if !self.is_for(subtarget) {
            *self = Self { subtarget: Some(subtarget), ..Self::default() };
        }
        self.offered += 1;
        if self.offered < WARM_UP {
            return;
        }
        self.slots.resize(SLOTS, 0);
        let slot = &mut self.slots[key.slot];
        if *slot == 0 {
            self.kept.push(Repeat { text: [0; _], text_length: 0, word_count: 0, registers, words: [0; _] });
            *slot = self.kept.len() as u16;
        }
        let repeat = &mut self.kept[usize::from(*slot) - 1];
        repeat.text[..key.text.len()].copy_from_slice(key.text);
        repeat.words[..words.len()].copy_from_slice(words);
        (repeat.text_length, repeat.word_count, repeat.registers) =
            (key.text.len() as u8, words.len() as u8, registers);
    }
}

/// Passes everything on, and notes whether an instruction depends on any symbol.
pub(crate) struct Watched<'a, S> {
    symbols: &'a mut S,
    is_symbolic: bool,
    registers: RegisterCounts,
}

impl<'a, S> Watched<'a, S> {
    pub fn new(symbols: &'a mut S) -> Self {
        Self { symbols, is_symbolic: false, registers: RegisterCounts::default() }
    }

    pub fn registers_if_constant(&self) -> Option<RegisterCounts> {
        (!self.is_symbolic).then_some(self.registers)
    }
}

impl<S: Symbols> Symbols for Watched<'_, S> {
    fn refer(&mut self, name: &[u8], specifier: Option<Specifier>) -> Expression {
        self.is_symbolic = true;
        self.symbols.refer(name, specifier)
    }

    fn here(&mut self, position: Position) -> SymbolId {
        self.is_symbolic = true;
        self.symbols.here(position)
    }

    fn local_label(
        &mut self,
        number: u64,
        forward: bool,
        position: Position,
    ) -> Result<SymbolId, SyntaxError> {
        self.is_symbolic = true;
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
