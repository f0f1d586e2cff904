//! Lines of code, with their labels and relocations.
//!
//! A first pass finds the instructions' sizes and the branch targets, and cuts the code into chunks. These
//! are then formatted on all cores.

use std::io::{self, Write};
use std::ops::Range;

use gfxobj_gpu::{Device, Subtarget, WaveSize};
use gfxobj_isa::InstructionSet;
use gfxobj_syntax::clrx::{self, Outline, Printer, Style};
use gfxobj_syntax::llvm::{self, Surroundings};
use gfxobj_syntax::{Line, hex_digits};
use gfxobj_tool::parallel;

use super::page::{dump_bytes, name};
use crate::line_cache::{Branch, Key, LineCache, SHORT_TEXT};

/// Bytes of code. Their text stays within a core's own cache.
const CHUNK_SIZE: usize = 16 << 10;
/// The line cache is sized for this much code at most. A larger one costs more in page faults than it saves.
const CACHED_CODE: usize = 64 << 10;

/// What stands before each instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Prefix {
    /// Only spaces.
    Indent,
    /// The instruction's offset.
    #[default]
    Offset,
    /// Its offset and its encoding.
    OffsetAndWords,
}

/// A name for a place in the code.
#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    /// In the code.
    pub offset: u64,
    /// Without a colon.
    pub name: &'a [u8],
}

/// A literal that holds an address, or half of one.
#[derive(Clone, Copy, Debug)]
pub struct Relocation<'a> {
    /// Of the literal, in the code.
    pub offset: u64,
    /// How much of the address the literal holds.
    pub part: Part,
    /// Whose address it is.
    pub symbol: &'a [u8],
    /// Added to that address.
    pub addend: i64,
}

/// A part of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Bits 0 to 31.
    Low,
    /// Bits 32 to 63.
    High,
    /// All of it.
    Whole,
}

impl From<crate::container::driver::Half> for Part {
    fn from(half: crate::container::driver::Half) -> Self {
        if half == crate::container::driver::Half::Low { Self::Low } else { Self::High }
    }
}

/// Code to list. Labels and relocations may be in any order.
pub struct Code<'a> {
    /// Decides the instructions and their spellings.
    pub device: Device,
    /// The code.
    pub bytes: &'a [u8],
    /// What starts each line.
    pub prefix: Prefix,
    /// How literals are written.
    pub style: Style,
    /// Decides how lane masks are written.
    pub wave_size: WaveSize,
    /// The number that ends numbered labels, which tells the blocks of one listing apart.
    pub block: usize,
    /// Names that the file gives; other branch targets get numbers.
    pub labels: Vec<Label<'a>>,
    /// Literals to write as symbols.
    pub relocations: Vec<Relocation<'a>>,
}

/// How a stretch of a section is shown.
#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Instructions(WaveSize),
    Hidden,
    Skipped,
    Bytes,
    /// Bytes, after a `.global` for this name.
    Global(&'a [u8]),
}

#[derive(Clone)]
pub(super) struct Stretch<'a> {
    pub range: Range<usize>,
    pub body: Body<'a>,
}

/// A stretch, or a part of one that starts at an instruction.
struct Piece<'a> {
    stretch: Stretch<'a>,
    /// The warnings that start it.
    is_ragged: bool,
    is_unfinished: bool,
}

impl<'a> Code<'a> {
    /// Code without labels or relocations, in the default style.
    pub fn new(device: Device, bytes: &'a [u8]) -> Self {
        let (prefix, style, wave_size) = (Prefix::default(), Style::default(), WaveSize::Wave64);
        Self {
            device,
            bytes,
            prefix,
            style,
            wave_size,
            block: 0,
            labels: Vec::new(),
            relocations: Vec::new(),
        }
    }

    /// Lists all of the bytes as instructions.
    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let whole = Stretch { range: 0..self.bytes.len(), body: Body::Instructions(self.wave_size) };
        self.write_stretches(&[whole], out)
    }

    /// The stretches follow each other, and cover the bytes.
    pub(super) fn write_stretches(
        mut self,
        stretches: &[Stretch<'_>],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (mut pieces, mut targets) = (Vec::new(), Vec::new());
        for stretch in stretches {
            self.survey(stretch, &mut pieces, &mut targets);
        }
        targets.sort_unstable();
        targets.dedup();
        self.labels.sort_by_key(|label| label.offset);
        self.relocations.sort_by_key(|relocation| relocation.offset);
        let named = self.labels.iter().map(|label| (label.offset, Some(label.name)));
        let mut marks: Vec<Mark<'_>> =
            targets.into_iter().map(|target| (target, None)).chain(named).collect();
        marks.sort_by_key(|mark| mark.0);

        let chunk_of = |piece: &Piece<'_>| piece.stretch.range.start / CHUNK_SIZE;
        parallel::map_in_order_with(
            pieces.chunk_by(|first, second| chunk_of(first) == chunk_of(second)),
            || Writer::new(&self),
            |writer, pieces| writer.chunk(pieces, &marks),
            |text| out.write_all(&text),
        )?;

        let (mut text, mut position) = (Vec::new(), self.bytes.len() as u64);
        for mark in &marks[marks.partition_point(|mark| mark.0 < position)..] {
            if mark.0 != position {
                position = mark.0;
                writeln!(text, ".org {position:#x}")?;
            }
            self.put_name(*mark, &mut text);
            text.extend(b":\n");
        }
        out.write_all(&text)
    }

    fn survey<'s>(&self, stretch: &Stretch<'s>, pieces: &mut Vec<Piece<'s>>, targets: &mut Vec<u64>) {
        let Stretch { range, body } = stretch.clone();
        let piece =
            |range| Piece { stretch: Stretch { range, body }, is_ragged: false, is_unfinished: false };
        let Body::Instructions(wave_size) = body else { return pieces.push(piece(range)) };
        let (dialect, first_piece) = (Dialect::new(self.device, wave_size), pieces.len());
        let code = &self.bytes[..range.end - range.len() % 4];
        let (mut at, mut start) = (range.start, range.start);
        while at < code.len() {
            if at - start >= CHUNK_SIZE {
                pieces.push(piece(start..at));
                start = at;
            }
            let pair = pair_at(code, at);
            if pair as u32 == 0 {
                at += 4 * zero_words(&code[at..]);
                continue;
            }
            let Outline { size, branch } = dialect.outline(&code[at..], pair);
            if let Some(distance) = branch {
                targets.push(target(at, distance));
            }
            at += size;
        }
        pieces.push(piece(start..range.end));
        pieces[first_piece].is_ragged = code.len() != range.end;
        pieces[first_piece].is_unfinished = at > code.len();
    }

    fn put_name(&self, (offset, label): Mark<'_>, text: &mut Vec<u8>) {
        if let Some(label) = label {
            let _ = write!(text, "{}", name(label));
            return;
        }
        let mut digits = itoa::Buffer::new();
        text.extend(b".L");
        text.extend(digits.format(offset).as_bytes());
        text.push(b'_');
        text.extend(digits.format(self.block).as_bytes());
    }

    fn put_target(&self, offset: u64, text: &mut Vec<u8>) {
        let label = self.labels.get(self.labels.partition_point(|label| label.offset < offset));
        self.put_name((offset, label.filter(|label| label.offset == offset).map(|label| label.name)), text);
    }
}

/// A label's offset, and its name unless it is numbered.
type Mark<'a> = (u64, Option<&'a [u8]>);

fn target(branch: usize, distance: i16) -> u64 {
    (branch as u64 + 4).wrapping_add_signed(4 * i64::from(distance))
}

/// Two words, with zeroes past the end.
#[inline]
fn pair_at(code: &[u8], at: usize) -> u64 {
    let rest = code.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&pair) => u64::from_le_bytes(pair),
        None => rest.first_chunk().map_or(0, |&word| u32::from_le_bytes(word).into()),
    }
}

fn zero_words(code: &[u8]) -> usize {
    code.as_chunks::<4>().0.iter().take_while(|&&word| word == [0; 4]).count()
}

/// Whose spellings a device's instructions get.
#[derive(Clone, Copy)]
enum Dialect {
    Clrx(gfxobj_gpu::Architecture),
    Llvm(InstructionSet),
}

impl Dialect {
    fn new(device: Device, wave_size: WaveSize) -> Self {
        device.architecture.map(Self::Clrx).unwrap_or_else(|| {
            let mut subtarget = Subtarget::for_disassembly(device.processor());
            if subtarget.processor.has_wave_choice() {
                subtarget.wave_size = wave_size;
            }
            Self::Llvm(InstructionSet::new(subtarget))
        })
    }

    #[inline(always)]
    fn outline(&self, code: &[u8], pair: u64) -> Outline {
        match self {
            Self::Clrx(architecture) => clrx::outline(*architecture, pair),
            Self::Llvm(set) => {
                set.decode(code).map_or(Outline { size: 4, branch: None }, |instruction| Outline {
                    size: instruction.size(),
                    branch: instruction.branch_distance().map(|_| pair as i16),
                })
            }
        }
    }
}

/// What a thread keeps from one chunk to the next.
struct Writer<'a> {
    code: &'a Code<'a>,
    printer: Option<Printer>,
    cache: LineCache,
    line: Line,
}

impl<'a> Writer<'a> {
    fn new(code: &'a Code<'a>) -> Self {
        Self {
            code,
            printer: None,
            cache: LineCache::for_code(code.bytes.len().min(CACHED_CODE)),
            line: Line::default(),
        }
    }

    fn chunk(&mut self, pieces: &[Piece<'_>], marks: &[Mark<'_>]) -> Vec<u8> {
        let size: usize = pieces.iter().map(|piece| piece.stretch.range.len()).sum();
        let mut text = Vec::with_capacity(16 * size.min(2 * CHUNK_SIZE));
        for Piece { stretch: Stretch { range, body }, is_ragged, is_unfinished } in pieces {
            let first_from = |offset: usize| marks.partition_point(|mark| mark.0 < offset as u64);
            let mut marks = &marks[first_from(range.start)..first_from(range.end)];
            let warn = |text: &mut Vec<u8>| {
                if *is_ragged {
                    text.extend(b"        /* WARNING: Code size is not aligned to 4-byte word! */\n");
                }
                if *is_unfinished {
                    text.extend(b"        /* WARNING: Unfinished instruction at end! */\n");
                }
            };
            warn(&mut text);
            self.define(&mut marks, range.start, &mut text);
            let bytes = &self.code.bytes[range.clone()];
            match *body {
                Body::Instructions(wave_size) => {
                    self.instructions(range.clone(), wave_size, &mut marks, &mut text);
                    // What is left are the labels of the bytes that make no word.
                    for &mark in std::mem::take(&mut marks) {
                        let _ = writeln!(text, ".org {:#x}", mark.0);
                        self.code.put_name(mark, &mut text);
                        text.extend(b":\n");
                    }
                }
                Body::Hidden => {}
                Body::Skipped => _ = writeln!(text, ".skip {}", bytes.len()),
                Body::Bytes => dump_bytes(&mut text, 8, bytes),
                Body::Global(symbol) => {
                    let _ = writeln!(text, ".global {}", name(symbol));
                    dump_bytes(&mut text, 8, bytes);
                }
            }
            self.define(&mut marks, range.end, &mut text);
        }
        text
    }

    /// Defines the labels up to `position`, which is where the listing stands.
    fn define(&self, marks: &mut &[Mark<'_>], position: usize, text: &mut Vec<u8>) {
        while let Some((&mark, rest)) = marks.split_first().filter(|(mark, _)| mark.0 <= position as u64) {
            self.code.put_name(mark, text);
            match position as u64 - mark.0 {
                0 => text.extend(b":\n"),
                distance => _ = writeln!(text, "=.-{distance}"),
            }
            *marks = rest;
        }
    }

    fn instructions(
        &mut self,
        range: Range<usize>,
        wave_size: WaveSize,
        marks: &mut &[Mark<'_>],
        text: &mut Vec<u8>,
    ) {
        let code = &self.code.bytes[..range.end - range.len() % 4];
        let dialect = Dialect::new(self.code.device, wave_size);
        let setting = wave_size.lanes() as u16;
        let mut relocations = self.code.relocations.as_slice();
        relocations =
            &relocations[relocations.partition_point(|relocation| relocation.offset < range.start as u64)..];
        let mut at = range.start;
        while at < code.len() {
            let pair = pair_at(code, at);
            let key = Key::new([pair as u32, (pair >> 32) as u32, pair_at(code, at + 8) as u32], setting);
            let plain_end =
                relocations.first().map_or(code.len() as u64, |next| next.offset.min(code.len() as u64));
            let branch =
                if let Some(hit) = self.cache.get(key).filter(|hit| (at + hit.size) as u64 <= plain_end) {
                    put_prefix(self.code.prefix, at, pair, hit.size, text);
                    match hit.padded.first_chunk::<SHORT_TEXT>().filter(|_| hit.length <= SHORT_TEXT) {
                        Some(padded) => put_padded(padded, hit.length, text),
                        None => text.extend_from_slice(&hit.padded[..hit.length]),
                    }
                    at += hit.size;
                    hit.branch.is_some()
                } else if pair as u32 == 0 {
                    let count = zero_words(&code[at..]);
                    let _ = write!(text, ".fill {count}, 4, 0");
                    at += 4 * count;
                    false
                } else {
                    let Outline { size, branch } = dialect.outline(&code[at..], pair);
                    let (inside, later) = relocations
                        .split_at(relocations.partition_point(|next| next.offset < (at + size) as u64));
                    let relocation =
                        inside.iter().find(|inside| size > 4 && inside.offset == (at + size - 4) as u64);
                    relocations = later;
                    put_prefix(self.code.prefix, at, pair, size, text);
                    let start = text.len();
                    self.spell(&dialect, &code[at..], wave_size, relocation, text);
                    if (at + size) as u64 <= plain_end {
                        let branch = branch
                            .map(|words| Branch { distance: 4 + 4 * i32::from(words), names_target: true });
                        self.cache.insert(key, size, branch, &text[start..]);
                    }
                    at += size;
                    branch.is_some()
                };
            if branch {
                self.code.put_target(target(at - 4, pair as i16), text);
            }
            text.push(b'\n');
            if marks.first().is_some_and(|mark| mark.0 <= at as u64) {
                self.define(marks, at, text);
            }
        }
    }

    fn spell(
        &mut self,
        dialect: &Dialect,
        code: &[u8],
        wave_size: WaveSize,
        relocation: Option<&Relocation<'_>>,
        text: &mut Vec<u8>,
    ) {
        const NAME_COLUMNS: usize = 15;
        // Clearing leaves the place of the last literal.
        if relocation.is_some() {
            self.line = Line::default();
        }
        self.line.clear();
        let mut name_length = 0;
        match dialect {
            &Dialect::Clrx(architecture) => {
                let printer = self.printer.get_or_insert_with(|| Printer::new(architecture, self.code.style));
                printer.print(code, wave_size, &mut self.line);
            }
            Dialect::Llvm(set) => {
                let Some(instruction) = set.decode(code) else {
                    let _ = write!(text, ".int {:#x}", pair_at(code, 0) as u32);
                    return;
                };
                let around = Surroundings { omit_branch_distance: true, ..Surroundings::default() };
                llvm::print(set, &instruction, around, &mut self.line);
                name_length = self.line.as_bytes().iter().position(|&byte| byte == b' ').unwrap_or(0);
                if name_length != 0 {
                    text.extend_from_slice(&self.line.as_bytes()[..name_length]);
                    text.resize(text.len() + NAME_COLUMNS.saturating_sub(name_length), b' ');
                }
            }
        }
        let (line, literal) = (self.line.as_bytes(), self.line.literal_span());
        match relocation.filter(|_| !literal.is_empty()) {
            None => text.extend_from_slice(&line[name_length..]),
            Some(relocation) => {
                text.extend_from_slice(&line[name_length..literal.start]);
                relocation.put(text);
                text.extend_from_slice(&line[literal.end..]);
            }
        }
    }
}

impl Relocation<'_> {
    fn put(&self, text: &mut Vec<u8>) {
        let (symbol, addend) = (name(self.symbol), self.addend);
        let _ = match self.part {
            _ if addend == 0 => write!(text, "{symbol}"),
            Part::Whole => write!(text, "{symbol}{addend:+}"),
            _ => write!(text, "({symbol}{addend:+})"),
        };
        text.extend(
            match self.part {
                Part::Low => "&0xffffffff",
                Part::High => ">>32",
                Part::Whole => "",
            }
            .as_bytes(),
        );
    }
}

/// Copies a fixed size, which is quicker, and keeps `length` bytes.
#[inline]
fn put_padded<const N: usize>(padded: &[u8; N], length: usize, text: &mut Vec<u8>) {
    let end = text.len() + length;
    text.extend_from_slice(padded);
    text.truncate(end);
}

/// Writes the digits into their place: a line that is put together first would stall when it is copied.
#[inline(always)]
fn put_prefix(prefix: Prefix, offset: usize, pair: u64, size: usize, text: &mut Vec<u8>) {
    let start = text.len();
    match prefix {
        Prefix::Indent => return text.extend_from_slice(b"        "),
        Prefix::Offset => text.extend_from_slice(b"/*000000000000*/ "),
        Prefix::OffsetAndWords => {
            text.extend_from_slice(b"/*000000000000:                  */ ");
            text[start + 16..][..8].copy_from_slice(&hex_digits(pair as u32));
            let second =
                std::hint::select_unpredictable(size == 8, hex_digits((pair >> 32) as u32), [b' '; 8]);
            text[start + 25..][..8].copy_from_slice(&second);
        }
    }
    text[start + 6..][..8].copy_from_slice(&hex_digits(offset as u32));
    if offset > u32::MAX as usize {
        text[start + 2..][..4].copy_from_slice(&hex_digits((offset as u64 >> 32) as u32)[4..]);
    }
}
