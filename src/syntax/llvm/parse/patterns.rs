//! Instructions by their text, whatever vector registers it names. Most lines then need no parsing.
//!
//! A *pattern* is a statement with only what [`Instruction::shape`] keeps of each VGPR's number. An instruction
//! that has no shape is kept under its whole text.

use std::hash::{BuildHasher, Hasher};

use arrayvec::ArrayVec;
use foldhash::fast::FixedState;
use gfxobj_isa::{File, Instruction, InstructionSet, Registers, Value};

use super::register::short_registers;
use super::{Parse, Parsed};
use crate::expression::{Expression, RegisterCounts, Specifier, SymbolId, Symbols};
use crate::{Lexer, Position, SyntaxError};

/// Past this many, all are forgotten.
const MOST_KEPT: usize = u16::MAX as usize;
const SLOTS: usize = 1 << 16;
/// A source with fewer instructions gains less than the table costs.
const WARM_UP: usize = 500;
const LONGEST_TEXT: usize = 120;
/// What the scan may touch, after a start that a byte can count.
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

/// Parses as [`instruction`](super::instruction) does, for one processor, but leaves [`Parsed::spelling`] out.
#[derive(Default)]
pub struct Patterns {
    table: Table,
    scanned: Scanned,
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
    /// Reads the instruction whose mnemonic `tokens` stands on.
    #[inline]
    pub fn instruction(
        &mut self,
        set: &InstructionSet,
        tokens: &mut Lexer<'_>,
        symbols: &mut (impl Symbols + ?Sized),
    ) -> Parse<Parsed> {
        let Self { table, scanned, seen } = self;
        *seen += 1;
        let rest = tokens.rest();
        let length = match rest.first_chunk() {
            _ if *seen <= WARM_UP => None,
            Some(source) => scanned.scan(source),
            None => {
                let mut padded = [b'\n'; ROOM];
                padded[..rest.len()].copy_from_slice(rest);
                scanned.scan(&padded)
            }
        };
        let text = length.and_then(|length| rest.get(..length));
        if let Some(text) = text
            && let Some((known, vgprs)) =
                (table.find(set, scanned.pattern()).map(|known| (known, &scanned.vgprs[..])))
                    .or_else(|| Some((table.find(set, text)?, &[][..])))
        {
            let (mut instruction, mut registers) = (known.instruction, known.registers);
            for (vgpr, &position) in vgprs.iter().zip(&known.positions) {
                instruction.fill_shape(position, vgpr.first);
                registers.vgprs = registers.vgprs.max(vgpr.numbers().end);
            }
            symbols.note_registers(registers);
            tokens.skip_bytes(text.len());
            return Ok(Parsed { instruction, fixup: None, spelling: Default::default(), warning: None });
        }

        let start = tokens.position();
        let mut watched = Watched { symbols, is_symbolic: false, registers: RegisterCounts::default() };
        let parsed = super::instruction(set, tokens, &mut watched)?;
        if let Some(text) = text.filter(|_| !watched.is_symbolic && parsed.warning.is_none())
            && tokens.text_since(start).trim_ascii_end().len() == text.len()
        {
            table.keep(set, scanned, text, parsed.instruction, watched.registers);
        }
        Ok(parsed)
    }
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
    /// Gives the statement's length up to any comment; `None` if it is too long, or its end is not plain to see.
    fn scan(&mut self, source: &[u8; ROOM]) -> Option<usize> {
        self.vgprs.clear();
        // The mnemonic's own `v` needs no look.
        let (mut read, mut written) = (1, 1);
        self.pattern[0] = source[0];
        while read <= LONGEST_TEXT {
            let chunk: [u8; 8] = *source[read..].first_chunk()?;
            self.pattern[written % 256..][..8].copy_from_slice(&chunk);
            let plain = plain_bytes(u64::from_le_bytes(chunk));
            (read, written) = (read + plain, written + plain);
            match &source[read..] {
                _ if plain == 8 => {}
                [b'v', rest @ ..] => {
                    (read, written) = (read + 1, written + 1);
                    if let Some((first, last @ ..256, after)) = short_registers(rest) {
                        let count = last.checked_sub(first)? as u8;
                        self.vgprs.try_push(Registers::new(File::Vgpr, first, count.checked_add(1)?)).ok()?;
                        // No statement has a line's end within it. The last byte tells `v[1:1]` from `v1`.
                        let mark = [
                            b'\n',
                            (first & !Instruction::SHAPELESS_BITS) as u8,
                            count,
                            u8::from(rest[0] == b'['),
                        ];
                        self.pattern[written % 256..][..4].copy_from_slice(&mark);
                        (read, written) = (ROOM - after.len(), written + 4);
                    }
                }
                [b'\n' | b';', ..] | [b'/', b'/', ..] => {
                    let text = source[..read].trim_ascii_end();
                    self.pattern_length = written - (read - text.len());
                    return Some(text.len());
                }
                _ => return None,
            }
        }
        None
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

/// How many of eight bytes come before a `v`, a comment or the line's end.
#[inline]
fn plain_bytes(chunk: u64) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let zeroes = |bytes: u64| bytes.wrapping_sub(ONES) & !bytes;
    let found = b"v\n;/".iter().fold(0, |found, &byte| found | zeroes(chunk ^ (ONES * u64::from(byte))));
    (found & ONES << 7).trailing_zeros() as usize / 8
}

/// Passes everything on, and notes whether an instruction depends on any symbol.
struct Watched<'a, S: ?Sized> {
    symbols: &'a mut S,
    is_symbolic: bool,
    registers: RegisterCounts,
}

impl<S: Symbols + ?Sized> Symbols for Watched<'_, S> {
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
