//! The lines of instructions: the loop that a disassembly spends its time in.

use std::io::Write;

use gfxobj_gpu::WaveSize;
use gfxobj_isa::{InstructionSet, VgprBanks};
use gfxobj_syntax::Line;
use gfxobj_syntax::llvm::{self, Surroundings};

use super::blocks::Block;
use super::labels::{Label, Labels, plain_label_at};
use super::line_cache::{Branch, Key, LineCache, SHORT_TEXT};
use super::{Dialect, Options};

const COMMENT_COLUMN: usize = 60;
const ADDRESS_DIGITS: usize = 12;
/// A shorter run of zeroes is listed like other code.
const SHORTEST_SKIPPED: usize = 8;

pub static LOWER_HEX: [[u8; 2]; 256] = hex_pairs(b"0123456789abcdef");
static UPPER_HEX: [[u8; 2]; 256] = hex_pairs(b"0123456789ABCDEF");

const fn hex_pairs(digits: &[u8; 16]) -> [[u8; 2]; 256] {
    let mut pairs = [[0; 2]; 256];
    let mut byte = 0;
    while byte < 256 {
        pairs[byte] = [digits[byte >> 4], digits[byte & 15]];
        byte += 1;
    }
    pairs
}

/// All that the next line depends on, within a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    /// Into the section.
    pub offset: usize,
    pub banks: VgprBanks,
}

/// Appends lines before that of the instruction at an offset.
type Annotate<'a> = &'a mut dyn FnMut(usize, &mut Vec<u8>);

/// One thread's means of listing code.
pub struct CodeWriter<'a> {
    options: &'a Options,
    labels: &'a Labels<'a>,
    address_width: usize,
    cache: LineCache,
    line: Line,
}

/// What stays the same through a block.
struct Run<'a> {
    block: &'a Block<'a>,
    set: InstructionSet,
    /// What is shown as the address of the section's start.
    shown_start: u64,
    /// Those of the section.
    labels: &'a [Label<'a>],
    /// The label that all targets within the block are counted from.
    own_label: Option<&'a Label<'a>>,
}

impl<'a> CodeWriter<'a> {
    pub fn new(options: &'a Options, labels: &'a Labels<'a>, address_width: usize, code_size: usize) -> Self {
        Self { options, labels, address_width, cache: LineCache::for_code(code_size), line: Line::default() }
    }

    fn is_comgr(&self) -> bool {
        self.options.code.dialect == Dialect::Comgr
    }

    /// Lists `block` from `cursor` to the first line that starts at `stop` or later, skipping zeroes as far
    /// as `zero_limit` at most.
    pub fn write(
        &mut self,
        block: &Block<'_>,
        mut cursor: Cursor,
        (stop, zero_limit): (usize, usize),
        mut before: Option<Annotate<'_>>,
        out: &mut Vec<u8>,
    ) -> Cursor {
        let section = &block.listed.section;
        let shown_start = section.address.wrapping_add(self.options.shift_of(section));
        let [first, last] = [block.body.start, block.body.end.saturating_sub(1)]
            .map(|offset| self.labels.before(section, block.address(offset)));
        let own_label = first.filter(|&first| last.is_some_and(|last| std::ptr::eq(first, last)));
        let run = Run {
            block,
            set: InstructionSet::new(block.subtarget),
            shown_start,
            labels: self.labels.of(section),
            own_label,
        };
        let relocations = &block.listed.relocations;
        let earlier = relocations.partition_point(|line| line.offset < cursor.offset as u64);
        let mut relocations = relocations[earlier..].iter().peekable();

        while cursor.offset < stop {
            let next_relocation = relocations.peek().map_or(usize::MAX, |line| line.offset as usize);
            let start = cursor.offset;
            if before.is_none() {
                cursor = self.write_plain(&run, cursor, stop.min(next_relocation), out);
            }
            if cursor.offset == start {
                let zeroes = self.skipped_zeroes(block, start, zero_limit.min(next_relocation));
                if zeroes > 0 {
                    out.extend(b"\t\t...\n");
                    cursor.offset += zeroes;
                    continue;
                }
                if let Some(before) = &mut before {
                    before(start, out);
                }
                cursor = self.write_one(&run, cursor, None, out);
            }
            while let Some(line) = relocations.next_if(|line| line.offset < cursor.offset as u64) {
                out.extend(b"\t\t");
                if !self.options.code.hide_label_addresses {
                    let _ =
                        write!(out, "{:01$x}:  ", shown_start.wrapping_add(line.offset), self.address_width);
                }
                out.extend([line.kind.as_bytes(), b"\t", &line.value, b"\n"].concat());
            }
        }
        cursor
    }

    fn skipped_zeroes(&self, block: &Block<'_>, start: usize, limit: usize) -> usize {
        let bytes =
            block.listed.bytes.get(start..limit).filter(|_| !self.options.code.zeroes).unwrap_or_default();
        let count = 4 * bytes.as_chunks().0.iter().take_while(|&&word| word == [0; 4]).count();
        if count >= SHORTEST_SKIPPED { count } else { 0 }
    }

    /// Lists through the cache, up to `stop`, a run of zeroes or the section's last words.
    #[inline(never)]
    fn write_plain(&mut self, run: &Run<'_>, mut cursor: Cursor, stop: usize, out: &mut Vec<u8>) -> Cursor {
        let bytes = run.block.listed.bytes;
        let spaced = self.is_comgr();
        let wave_bit = if run.block.subtarget.wave_size == WaveSize::Wave32 { 0x100 } else { 0x200 };
        while cursor.offset < stop
            && let Some(window) = bytes.get(cursor.offset..).and_then(<[u8]>::first_chunk::<12>)
        {
            let words: [u32; 3] =
                std::array::from_fn(|index| u32::from_le_bytes(window.as_chunks().0[index]));
            if words[0] | words[1] == 0 {
                break;
            }
            let key = Key::new(words, wave_bit | u16::from(cursor.banks.0));
            let Some(hit) = self.cache.get(key) else {
                cursor = self.write_one(run, cursor, Some(key), out);
                continue;
            };
            let start = out.len();
            match hit.padded.first_chunk::<SHORT_TEXT>().filter(|_| hit.length <= SHORT_TEXT) {
                Some(padded) => out.extend_from_slice(padded),
                None => out.extend_from_slice(&hit.padded[..hit.length]),
            }
            out.truncate(start + hit.length);
            let size = hit.size;
            let address = run.shown_start.wrapping_add(cursor.offset as u64);
            write_comment(start, address, &words, size / 4, spaced, out);
            if let Some(branch) = hit.branch
                && !self.finish_cached_branch(run, cursor.offset, branch, out)
            {
                out.truncate(start);
                cursor = self.write_one(run, cursor, None, out);
                continue;
            }
            cursor.offset += size;
        }
        cursor
    }

    /// Names the target of the branch at `offset`; false if the line needs a label as its operand.
    #[inline(never)]
    fn finish_cached_branch(&self, run: &Run<'_>, offset: usize, branch: Branch, out: &mut Vec<u8>) -> bool {
        let target = run.block.address(offset).wrapping_add_signed(branch.distance.into());
        let label = self.label_before(run, target);
        let may_be_operand = self.options.address_shift != 0
            || label.is_none_or(|label| label.address == target)
            || !run.block.contains(target);
        if may_be_operand && run.operand_label(target).is_some() {
            return false;
        }
        if let Some(label) = label.filter(|_| branch.names_target) {
            out.pop();
            self.write_target(label, target, out);
            out.push(b'\n');
        }
        true
    }

    fn label_before<'run>(&'run self, run: &Run<'run>, target: u64) -> Option<&'run Label<'run>> {
        let own_label = run.own_label.filter(|_| run.block.contains(target));
        own_label.or_else(|| self.labels.before(&run.block.listed.section, target))
    }

    /// Decodes and lists one instruction, and offers its text to the cache under `key`.
    #[inline(never)]
    fn write_one(&mut self, run: &Run<'_>, cursor: Cursor, key: Option<Key>, out: &mut Vec<u8>) -> Cursor {
        let rest = run.block.listed.bytes.get(cursor.offset..).unwrap_or_default();
        let address = run.shown_start.wrapping_add(cursor.offset as u64);
        let start = out.len();
        let decoded = run.set.decode(rest);
        let Some(instruction) = &decoded else {
            match self.options.code.dialect {
                Dialect::Objdump => write_undecoded(rest, address, out),
                Dialect::Comgr => out.extend_from_slice(b" <unknown>\n"),
            }
            return Cursor { offset: cursor.offset + rest.len().clamp(1, 4), banks: VgprBanks::default() };
        };
        let distance = instruction.branch_distance();
        let target = distance.map(|distance| run.block.address(cursor.offset).wrapping_add_signed(distance));
        let label = target.and_then(|target| run.operand_label(target));

        self.line.clear();
        let around = Surroundings { vgpr_banks: cursor.banks, omit_branch_distance: label.is_some() };
        llvm::print(&run.set, instruction, around, &mut self.line);
        let remark = llvm::remark(&run.set, instruction);
        let banks = instruction.sets_vgpr_banks().unwrap_or(cursor.banks);
        // llvm-objdump names the target only of a branch that has no other operand.
        let names_target = target.is_some() && label.is_none() && instruction.operands().len() == 1;
        let key = key.filter(|_| {
            label.is_none()
                && remark.is_none()
                && banks == cursor.banks
                && !run.set.may_be_prefix(instruction)
        });

        out.push(b'\t');
        out.extend_from_slice(self.line.as_bytes());
        if let Some(label) = label {
            gfxobj_syntax::expression::print_name(&label.name, out);
        }
        let text = start..out.len();
        write_comment(start, address, instruction.words(), instruction.words().len(), self.is_comgr(), out);
        if let Some(key) = key {
            let branch = distance.map(|distance| Branch { distance: distance as i32, names_target });
            self.cache.insert(key, instruction.size(), branch, &out[text]);
        }
        if remark.is_some() || names_target {
            out.pop();
            if let Some(remark) = remark {
                out.extend([if self.is_comgr() { "" } else { " ; " }, &remark].concat().bytes());
            }
            if let Some(target) = target.filter(|_| names_target)
                && let Some(label) = self.label_before(run, target)
            {
                self.write_target(label, target, out);
            }
            out.push(b'\n');
        }
        Cursor { offset: cursor.offset + instruction.size(), banks }
    }

    fn write_target(&self, label: &Label<'_>, target: u64, out: &mut Vec<u8>) {
        out.extend_from_slice(b" <");
        out.extend_from_slice(label.spelling(self.options));
        if let distance @ 1.. = target - label.address {
            let pairs = if self.is_comgr() { &UPPER_HEX } else { &LOWER_HEX };
            let digits = distance.to_be_bytes().map(|byte| pairs[usize::from(byte)]);
            out.extend_from_slice(b"+0x");
            out.extend_from_slice(&digits.as_flattened()[distance.leading_zeros() as usize / 4..]);
        }
        out.push(b'>');
    }
}

impl Run<'_> {
    fn operand_label(&self, target: u64) -> Option<&Label<'_>> {
        // llvm-objdump looks for the label at the address that it shows.
        let shift = self.shown_start.wrapping_sub(self.block.listed.section.address);
        plain_label_at(self.labels, target.wrapping_add(shift))
    }
}

#[inline(always)]
fn put_hex<const N: usize>(bytes: [u8; N], digits: &mut [u8]) {
    for (byte, pair) in bytes.into_iter().zip(digits[..2 * N].as_chunks_mut().0) {
        *pair = UPPER_HEX[usize::from(byte)];
    }
}

/// Pads the line that began at `start`, and ends it with the address and the first `count` of `words`,
/// and a space after them if `spaced`.
#[inline(always)]
fn write_comment(start: usize, address: u64, words: &[u32], count: usize, spaced: bool, out: &mut Vec<u8>) {
    const WORDS_COLUMN: usize = 3 + ADDRESS_DIGITS + 1;
    const WORD_WIDTH: usize = 9;
    const ROOM: usize = 128;

    let text_end = out.len();
    let padding = COMMENT_COLUMN - (text_end - start).min(COMMENT_COLUMN);
    out.extend_from_slice(&[b' '; ROOM]);
    let comment = &mut out[text_end..][..ROOM][padding..][..ROOM - COMMENT_COLUMN];
    comment[..WORDS_COLUMN].copy_from_slice(b"// 000000000000:");
    put_hex((address as u32).to_be_bytes(), &mut comment[WORDS_COLUMN - 9..]);
    // Writing a second word that may not be needed is quicker than guessing whether it is.
    let fields = comment[WORDS_COLUMN..].as_chunks_mut::<WORD_WIDTH>().0;
    for (field, word) in fields.iter_mut().zip(words).take(2) {
        put_hex(word.to_be_bytes(), &mut field[1..]);
    }
    if count > 2 {
        fields
            .iter_mut()
            .zip(words)
            .skip(2)
            .for_each(|(field, word)| put_hex(word.to_be_bytes(), &mut field[1..]));
    }
    let length = WORDS_COLUMN + WORD_WIDTH * count + usize::from(spaced);
    comment[length] = b'\n';
    out.truncate(text_end + padding + length + 1);
    if address >> 32 != 0 {
        widen_address(text_end + padding + 3, address, out);
    }
}

#[cold]
fn widen_address(position: usize, address: u64, out: &mut Vec<u8>) {
    out.splice(position..position + ADDRESS_DIGITS, format!("{address:0ADDRESS_DIGITS$X}").into_bytes());
}

/// Lists the word, or the section's last bytes, at the start of `rest`.
fn write_undecoded(rest: &[u8], address: u64, out: &mut Vec<u8>) {
    let start = out.len();
    if let Some(&bytes) = rest.first_chunk() {
        let word = u32::from_le_bytes(bytes);
        out.extend_from_slice(b"\t.long 0x");
        out.extend_from_slice(word.to_be_bytes().map(|byte| LOWER_HEX[usize::from(byte)]).as_flattened());
        return write_comment(start, address, &[word], 1, false, out);
    }
    let bytes = Vec::from_iter(rest.iter().map(|byte| format!("{byte:#04x}")));
    let _ = write!(out, "\t.byte {}", bytes.join(", "));
    write_comment(start, address, &[], 0, false, out);
    out.pop();
    let _ = writeln!(out, "{}", String::from_iter(rest.iter().map(|byte| format!(" {byte:02X}"))));
}
