//! Instructions by their text, whatever vector registers it names. Most lines then need no parsing.
//!
//! A *pattern* is a statement with only what [`Instruction::shape`] keeps of each VGPR's number. An instruction
//! that has no shape is kept under its whole text. Registers that are given by named constants count as their numbers.

use std::hash::{BuildHasher, Hasher};

use arrayvec::ArrayVec;
use foldhash::fast::FixedState;
use gfxobj_isa::{File, Instruction, InstructionSet, Registers, Value};

use super::numbered::Numbered;
use super::register::short_registers;
use super::{Parse, Parsed};
use crate::expression::{Expression, RegisterCounts, Specifier, SymbolId, Symbols};
use crate::{Lexer, Position, SyntaxError};

/// Past this many, all are forgotten.
const MOST_KEPT: usize = u16::MAX as usize;
const SLOTS: usize = 1 << 16;
/// A source with fewer instructions gains less than the table costs.
const WARM_UP: usize = if cfg!(fuzzing) { 2 } else { 500 };
const LONGEST_TEXT: usize = 120;
/// What a pattern may touch, after a start that a byte can count.
const ROOM: usize = 256 + 8;
const MOST_REGISTERS: usize = 5;

struct Known {
    /// Without the bits that a pattern leaves out.
    instruction: Instruction,
    /// Where those are, for each of the pattern's registers.
    positions: [u8; MOST_REGISTERS],
    registers: RegisterCounts,
    /// The [`InstructionSet::kind`] that it was read for.
    kind: u8,
    /// Where its text is in [`Table::texts`].
    start: u32,
    length: u8,
    /// One more than the index of the one before it in its slot.
    older: u16,
}

/// The instructions that were parsed so far, for one processor.
#[derive(Default)]
pub struct Patterns {
    table: Table,
    scanned: Scanned,
    numbered: Numbered,
    /// Whether the source gives names to numbers. Until then, no statement is searched for them.
    has_names: bool,
    /// The length of the statement that was last scanned in vain.
    missed: Option<usize>,
    seen: usize,
}

#[derive(Default)]
struct Table {
    /// For each hash, one more than an index into `known`.
    slots: Vec<u16>,
    known: Vec<Known>,
    texts: Vec<u8>,
}

/// A statement, cut into its pattern and its vector registers.
struct Scanned {
    pattern: [u8; ROOM],
    pattern_length: usize,
    vgprs: ArrayVec<Registers, MOST_REGISTERS>,
}

impl Patterns {
    /// The instruction whose mnemonic `tokens` stands on, and the registers that it names, if it is like an
    /// earlier one. Then `tokens` is moved to the statement's end. `constant` answers as [`Symbols::constant`].
    #[inline(always)]
    pub fn recall(
        &mut self,
        set: &InstructionSet,
        tokens: &mut Lexer<'_>,
        constant: impl FnMut(&[u8]) -> Option<i64>,
    ) -> Option<(Instruction, RegisterCounts)> {
        let Self { table, scanned, numbered, has_names, missed, seen } = self;
        *missed = None;
        let written = (*seen >= WARM_UP).then(|| statement(tokens.rest()))??;
        let (text, source) = match has_names {
            true => numbered.rewrite(written, constant).map(|()| (&numbered.text[..], &numbered.text[..]))?,
            false => (written, tokens.rest()),
        };
        scanned.scan(text, source)?;
        let (known, vgprs) = match table.find(set, scanned.pattern()) {
            Some(known) => (known, &scanned.vgprs[..]),
            None => {
                let known = table.find(set, text);
                *missed = known.is_none().then_some(written.len());
                (known?, &[][..])
            }
        };
        tokens.skip_bytes(written.len());
        let (mut instruction, mut registers) = (known.instruction, known.registers);
        for (vgpr, &position) in vgprs.iter().zip(&known.positions) {
            instruction.fill_shape(position, vgpr.first);
            registers.vgprs = registers.vgprs.max(vgpr.numbers().end);
        }
        Some((instruction, registers))
    }

    /// Parses what [`recall`](Self::recall) has just declined, as [`instruction`](super::instruction) does,
    /// and remembers what always means the same.
    pub fn parse(
        &mut self,
        set: &InstructionSet,
        tokens: &mut Lexer<'_>,
        symbols: &mut dyn Symbols,
    ) -> Parse<Parsed> {
        let Self { table, scanned, numbered, has_names, missed, seen } = self;
        let (start, missed) = (tokens.position(), missed.take());
        let mut watched =
            Watched { symbols, names: 0, is_symbolic: false, registers: RegisterCounts::default() };
        let parsed = super::instruction(set, tokens, &mut watched)?;
        *seen += 1;
        let written = tokens.text_since(start).trim_ascii_end();
        if !watched.is_symbolic
            && watched.names == numbered.names
            && parsed.warning.is_none()
            && missed == Some(written.len())
        {
            let text = if *has_names { &numbered.text } else { written };
            table.keep(set, scanned, text, parsed.instruction, watched.registers);
        }
        *has_names |= watched.names != 0;
        Ok(parsed)
    }
}

/// The statement up to any comment; `None` if its end is not plain to see.
#[inline]
fn statement(source: &[u8]) -> Option<&[u8]> {
    let (text, after) = source.split_at(memchr::memchr3(b'\n', b';', b'/', source)?);
    (!matches!(after, [b'/', rest @ ..] if !rest.starts_with(b"/"))).then(|| text.trim_ascii_end())
}

impl Table {
    #[inline]
    fn find(&self, set: &InstructionSet, text: &[u8]) -> Option<&Known> {
        let mut number = *self.slots.get(slot(text))?;
        while let Some(known) = self.known.get(usize::from(number).wrapping_sub(1)) {
            let own = self.texts.get(known.start as usize..)?.get(..known.length.into())?;
            if own == text && usize::from(known.kind) == set.kind() {
                return Some(known);
            }
            number = known.older;
        }
        None
    }

    #[inline(never)]
    fn keep(
        &mut self,
        set: &InstructionSet,
        scanned: &Scanned,
        whole: &[u8],
        instruction: Instruction,
        registers: RegisterCounts,
    ) {
        if self.slots.is_empty() || self.known.len() == MOST_KEPT {
            self.slots = vec![0; SLOTS];
            self.known.clear();
            self.texts.clear();
        }
        let (text, instruction, positions, registers) = match scanned.hollow(&instruction) {
            Some((hollow, positions)) => {
                (scanned.pattern(), hollow, positions, RegisterCounts { vgprs: 0, ..registers })
            }
            None => (whole, instruction, [0; _], registers),
        };
        let older = std::mem::replace(&mut self.slots[slot(text)], self.known.len() as u16 + 1);
        let (kind, start, length) = (set.kind() as u8, self.texts.len() as u32, text.len() as u8);
        self.known.push(Known { instruction, positions, registers, kind, start, length, older });
        self.texts.extend_from_slice(text);
    }
}

#[inline]
fn slot(text: &[u8]) -> usize {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(text);
    hasher.finish() as usize % SLOTS
}

impl Default for Scanned {
    fn default() -> Self {
        Self { pattern: [0; ROOM], pattern_length: 0, vgprs: ArrayVec::new() }
    }
}

impl Scanned {
    /// `source` starts with `text`, and is quicker to read if it goes on. `None` if the text is too long.
    #[inline]
    fn scan(&mut self, text: &[u8], source: &[u8]) -> Option<()> {
        if text.len() > LONGEST_TEXT {
            return None;
        }
        self.vgprs.clear();
        // The mnemonic's own `v` needs no look.
        self.pattern[0] = *text.first()?;
        let (mut read, mut written) = (1, 1);
        while read < text.len() {
            let chunk = source[read..].first_chunk().copied().unwrap_or_else(|| {
                std::array::from_fn(|index| source.get(read + index).copied().unwrap_or(0))
            });
            self.pattern[written % 256..][..8].copy_from_slice(&chunk);
            let plain = bytes_before_v(chunk);
            let taken = (plain + 1).min(8).min(text.len() - read);
            (read, written) = (read + taken, written + taken);
            if plain < taken
                && let Some((first, last @ ..256, after)) = short_registers(&text[read..])
            {
                let more = last.checked_sub(first)? as u8;
                self.vgprs.try_push(Registers::new(File::Vgpr, first, more.checked_add(1)?)).ok()?;
                // No statement has a line's end within it. The last byte tells `v[1:1]` from `v1`.
                let mark =
                    [b'\n', (first & !Instruction::SHAPELESS_BITS) as u8, more, u8::from(text[read] == b'[')];
                self.pattern[written % 256..][..4].copy_from_slice(&mark);
                (read, written) = (text.len() - after.len(), written + mark.len());
            }
        }
        self.pattern_length = written;
        Some(())
    }

    #[inline]
    fn pattern(&self) -> &[u8] {
        &self.pattern[..self.pattern_length % 256]
    }

    /// The instruction's shape, and where each register goes in it, if those are just its vector registers.
    fn hollow(&self, instruction: &Instruction) -> Option<(Instruction, [u8; MOST_REGISTERS])> {
        let (mut hollow, mut positions, mut written) = (*instruction, [0; _], self.vgprs.iter());
        instruction.shape()?;
        let mut places = positions.iter_mut();
        for operand in instruction.operands() {
            if let Value::Registers(registers @ Registers { file: File::Vgpr, .. }) =
                instruction.value(operand)
            {
                written.next().filter(|&&written| written == Registers { half: None, ..registers })?;
                *places.next()? = hollow.hollow_out(operand)?;
            }
        }
        written.next().is_none().then_some((hollow, positions))
    }
}

#[inline]
fn bytes_before_v(chunk: [u8; 8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let differences = u64::from_le_bytes(chunk) ^ (ONES * u64::from(b'v'));
    (differences.wrapping_sub(ONES) & !differences & ONES << 7).trailing_zeros() as usize / 8
}

/// Passes everything on, and notes whether an instruction depends on any symbol.
struct Watched<'a> {
    symbols: &'a mut dyn Symbols,
    /// How many times it asked for a constant.
    names: usize,
    is_symbolic: bool,
    registers: RegisterCounts,
}

impl Symbols for Watched<'_> {
    fn refer(&mut self, name: &[u8], specifier: Option<Specifier>) -> Expression {
        self.is_symbolic = true;
        self.symbols.refer(name, specifier)
    }

    fn constant(&mut self, name: &[u8]) -> Option<i64> {
        self.symbols.constant(name).inspect(|_| self.names += 1)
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
