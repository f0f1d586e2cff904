//! The lines of instructions: the loop that a disassembly spends its time in.

use std::io::Write;

use gfxobj_gpu::WaveSize;
use gfxobj_isa::{Instruction, InstructionSet, VgprBanks};
use gfxobj_syntax::Line;
use gfxobj_syntax::llvm::{self, Surroundings};

use super::Options;
use super::blocks::Block;
use super::labels::{Label, Labels, plain_label_at};
use super::line_cache::{Effect, Key, LINE_CAPACITY, LineCache, Slot};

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
}

impl<'a> CodeWriter<'a> {
    pub fn new(options: &'a Options, labels: &'a Labels<'a>, address_width: usize, code_size: usize) -> Self {
        Self { options, labels, address_width, cache: LineCache::for_code(code_size), line: Line::default() }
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
        let run = Run {
            block,
            set: InstructionSet::new(block.subtarget),
            shown_start,
            labels: self.labels.of(section),
        };
        let relocations = &block.listed.relocations;
        let earlier = relocations.partition_point(|line| line.offset < cursor.offset as u64);
        let mut relocations = relocations[earlier..].iter().peekable();
        let fits_cache =
            shown_start.saturating_add(section.size) >> (4 * ADDRESS_DIGITS) == 0 && before.is_none();

        while cursor.offset < stop {
            let next_relocation = relocations.peek().map_or(usize::MAX, |line| line.offset as usize);
            let start = cursor.offset;
            if fits_cache {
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
    fn write_plain(&mut self, run: &Run<'_>, mut cursor: Cursor, stop: usize, out: &mut Vec<u8>) -> Cursor {
        let bytes = run.block.listed.bytes;
        let wave_bit = if run.block.subtarget.wave_size == WaveSize::Wave32 { 0x100 } else { 0x200 };
        let mut address_digits = AddressDigits::default();
        while cursor.offset < stop
            && let Some(&window) = bytes.get(cursor.offset..).and_then(<[u8]>::first_chunk::<16>)
        {
            let window = u128::from_le_bytes(window);
            if window as u64 == 0 {
                break;
            }
            let (key, key_size) = Key::of(window as u64);
            let setting = wave_bit | u16::from(cursor.banks.0);
            let slot = self.cache.slot(key, cursor.banks);
            let mut size = key_size;
            if slot.key != key || slot.setting != setting || usize::from(slot.size) != size {
                let extra_word = (window >> (8 * key_size)) as u32;
                if slot.key != key || slot.setting != setting || slot.extra_word != extra_word {
                    cursor = self.write_one(
                        run,
                        cursor,
                        Some(Vacancy { key, key_size, setting, extra_word }),
                        out,
                    );
                    continue;
                }
                size += 4;
            }
            let (start, length) = (out.len(), usize::from(slot.length));
            out.extend_from_slice(&slot.text);
            out.truncate(start + length);
            let address = run.shown_start + cursor.offset as u64;
            address_digits.write(address, &mut out[start + address_column(length, size)..][..ADDRESS_DIGITS]);
            let effect = slot.effect;
            if effect != Effect::None && !self.finish_cached_branch(run, cursor.offset + size, effect, out) {
                out.truncate(start);
                cursor = self.write_one(run, cursor, None, out);
                continue;
            }
            cursor.offset += size;
        }
        cursor
    }

    /// Names the target of the branch that ends at `end`; false if the line needs a label as its operand.
    #[inline(never)]
    fn finish_cached_branch(&self, run: &Run<'_>, end: usize, effect: Effect, out: &mut Vec<u8>) -> bool {
        let (Effect::Branch(words) | Effect::Call(words)) = effect else { return true };
        let target = run.block.address(end).wrapping_add_signed(4 * i64::from(words));
        let label = self.labels.before(&run.block.listed.section, target);
        let may_be_operand =
            self.options.address_shift != 0 || label.is_none_or(|label| label.address == target);
        if may_be_operand && run.operand_label(target).is_some() {
            return false;
        }
        if let (Effect::Branch(_), Some(label)) = (effect, label) {
            out.pop();
            self.write_target(label, target, out);
            out.push(b'\n');
        }
        true
    }

    /// Decodes and lists one instruction, and keeps its line if a `vacancy` is given and suits it.
    #[inline(never)]
    fn write_one(
        &mut self,
        run: &Run<'_>,
        cursor: Cursor,
        vacancy: Option<Vacancy>,
        out: &mut Vec<u8>,
    ) -> Cursor {
        let rest = run.block.listed.bytes.get(cursor.offset..).unwrap_or_default();
        let address = run.shown_start.wrapping_add(cursor.offset as u64);
        let start = out.len();
        let Some(instruction) = run.set.decode(rest) else {
            write_undecoded(rest, address, out);
            return Cursor { offset: cursor.offset + rest.len().clamp(1, 4), banks: VgprBanks::default() };
        };
        let distance = instruction.branch_distance();
        let target = distance.map(|distance| run.block.address(cursor.offset).wrapping_add_signed(distance));
        let label = target.and_then(|target| run.operand_label(target));

        self.line.clear();
        let around = Surroundings { vgpr_banks: cursor.banks, omit_branch_distance: label.is_some() };
        llvm::print(&run.set, &instruction, around, &mut self.line);
        out.push(b'\t');
        out.extend_from_slice(self.line.as_bytes());
        if let Some(label) = label {
            gfxobj_syntax::expression::print_name(&label.name, out);
        }
        write_comment(start, address, out);
        instruction.words().iter().for_each(|&word| write_word(word, out));
        out.push(b'\n');

        let remark = llvm::remark(&run.set, &instruction);
        let banks = instruction.sets_vgpr_banks().unwrap_or(cursor.banks);
        // llvm-objdump names the target only of a branch that has no other operand.
        let names_target = target.is_some() && label.is_none() && instruction.operands().len() == 1;
        if let Some(vacancy) = vacancy
            && label.is_none()
            && remark.is_none()
            && banks == cursor.banks
            && !run.set.may_be_prefix(&instruction)
        {
            vacancy.fill(self.cache.slot(vacancy.key, banks), &instruction, names_target, &out[start..]);
        }
        if remark.is_some() || names_target {
            out.pop();
            if let Some(remark) = remark {
                out.extend([" ; ", &remark].concat().bytes());
            }
            if let Some(target) = target.filter(|_| names_target)
                && let Some(label) = self.labels.before(&run.block.listed.section, target)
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
            let digits = distance.to_be_bytes().map(|byte| LOWER_HEX[usize::from(byte)]);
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

/// A look-up that found nothing.
#[derive(Clone, Copy)]
struct Vacancy {
    key: Key,
    key_size: usize,
    setting: u16,
    extra_word: u32,
}

impl Vacancy {
    fn fill(self, slot: &mut Slot, instruction: &Instruction, names_target: bool, line: &[u8]) {
        let size = instruction.size();
        let effect =
            match instruction.branch_distance().map(|distance| i16::try_from((distance - size as i64) / 4)) {
                None => Effect::None,
                Some(Ok(words)) if names_target => Effect::Branch(words),
                Some(Ok(words)) => Effect::Call(words),
                Some(Err(_)) => return,
            };
        if line.len() <= LINE_CAPACITY && (size == self.key_size || size == self.key_size + 4) {
            let Self { key, setting, extra_word, .. } = self;
            (slot.key, slot.setting, slot.extra_word, slot.effect) = (key, setting, extra_word, effect);
            (slot.size, slot.length) = (size as u8, line.len() as u8);
            slot.text[..line.len()].copy_from_slice(line);
        }
    }
}

/// Where the address starts in a line of `length` bytes: after it come a colon, the words and a line end.
fn address_column(length: usize, size: usize) -> usize {
    length - 1 - 9 * (size / 4) - 1 - ADDRESS_DIGITS
}

/// Writes rising addresses, of which only the last four digits change often.
struct AddressDigits {
    high: u64,
    high_digits: [u8; 8],
}

impl Default for AddressDigits {
    fn default() -> Self {
        Self { high: 0, high_digits: [b'0'; 8] }
    }
}

impl AddressDigits {
    #[inline]
    fn write(&mut self, address: u64, digits: &mut [u8]) {
        if address >> 16 != self.high {
            (self.high, self.high_digits) = (address >> 16, word_digits((address >> 16) as u32));
        }
        digits[..8].copy_from_slice(&self.high_digits);
        digits[8..10].copy_from_slice(&UPPER_HEX[usize::from((address >> 8) as u8)]);
        digits[10..12].copy_from_slice(&UPPER_HEX[usize::from(address as u8)]);
    }
}

#[inline]
fn word_digits(word: u32) -> [u8; 8] {
    let mut digits = [0; 8];
    digits.copy_from_slice(word.to_be_bytes().map(|byte| UPPER_HEX[usize::from(byte)]).as_flattened());
    digits
}

#[inline]
fn write_word(word: u32, out: &mut Vec<u8>) {
    let mut text = [b' '; 9];
    text[1..].copy_from_slice(&word_digits(word));
    out.extend_from_slice(&text);
}

/// Pads the line that began at `start`, and opens its comment with the address.
#[inline]
fn write_comment(start: usize, address: u64, out: &mut Vec<u8>) {
    let column = out.len().max(start + COMMENT_COLUMN);
    out.extend_from_slice(&[b' '; 64]);
    out.truncate(column);
    if address >> (4 * ADDRESS_DIGITS) != 0 {
        let _ = write!(out, "// {address:X}:");
        return;
    }
    let mut text = *b"// 000000000000:";
    text[3..11].copy_from_slice(&word_digits((address >> 16) as u32));
    text[7..15].copy_from_slice(&word_digits(address as u32));
    out.extend_from_slice(&text);
}

/// Lists the word, or the section's last bytes, at the start of `rest`.
fn write_undecoded(rest: &[u8], address: u64, out: &mut Vec<u8>) {
    let start = out.len();
    if let Some(&bytes) = rest.first_chunk() {
        let word = u32::from_le_bytes(bytes);
        out.extend_from_slice(b"\t.long 0x");
        out.extend_from_slice(word.to_be_bytes().map(|byte| LOWER_HEX[usize::from(byte)]).as_flattened());
        write_comment(start, address, out);
        write_word(word, out);
    } else {
        let bytes = Vec::from_iter(rest.iter().map(|byte| format!("{byte:#04x}")));
        let _ = write!(out, "\t.byte {}", bytes.join(", "));
        write_comment(start, address, out);
        rest.iter().for_each(|&byte| out.extend([&b" "[..], &UPPER_HEX[usize::from(byte)]].concat()));
    }
    out.push(b'\n');
}
