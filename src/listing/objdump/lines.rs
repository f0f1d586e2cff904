//! The lines of instructions, with their labels and relocations.

use std::io::Write;

use gfxobj_isa::{InstructionSet, VgprBanks};
use gfxobj_syntax::Line;
use gfxobj_syntax::llvm::{self, Stencils, Surroundings};

use super::blocks::Block;
use super::comment::write_comment;
use super::labels::{Label, Labels, plain_label_at};
use super::quick_lines::{QuickLines, Stretch};
use super::{Dialect, Options};
use crate::listing::text::Text;

/// A shorter run of zeroes is listed like other code.
const SHORTEST_SKIPPED: usize = 8;

pub static LOWER_HEX: [[u8; 2]; 256] = hex_pairs(b"0123456789abcdef");
pub static UPPER_HEX: [[u8; 2]; 256] = hex_pairs(b"0123456789ABCDEF");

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
    lister: Lister<'a>,
    /// `None` if there is too little code for it.
    quick: Option<QuickLines>,
    line: Line,
}

struct Lister<'a> {
    options: &'a Options,
    labels: &'a Labels<'a>,
    address_width: usize,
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
        let quick = (code_size >= Stencils::LEAST_CODE).then(QuickLines::default);
        Self { lister: Lister { options, labels, address_width }, quick, line: Line::default() }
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
        let Self { lister, quick, line } = self;
        let section = &block.listed.section;
        let shown_start = section.address.wrapping_add(lister.options.shift_of(section));
        let [first, last] = [block.body.start, block.body.end.saturating_sub(1)]
            .map(|offset| lister.labels.before(section, block.address(offset)));
        let own_label = first.filter(|&first| last.is_some_and(|last| std::ptr::eq(first, last)));
        let run = Run {
            block,
            set: InstructionSet::new(block.subtarget),
            shown_start,
            labels: lister.labels.of(section),
            own_label,
        };
        let relocations = &block.listed.relocations;
        let earlier = relocations.partition_point(|line| line.offset < cursor.offset as u64);
        let mut relocations = relocations[earlier..].iter().peekable();

        while cursor.offset < stop {
            let next_relocation = relocations.peek().map_or(usize::MAX, |line| line.offset as usize);
            let start = cursor.offset;
            if let Some(quick) =
                quick.as_mut().filter(|_| before.is_none() && cursor.banks == VgprBanks::default())
            {
                let finish_branch = |offset, distance, line_start, out: &mut Vec<u8>| {
                    if !lister.finish_branch(&run, offset, distance, out) {
                        out.truncate(line_start);
                        lister.write_one(&run, Cursor { offset, ..cursor }, line, out);
                    }
                };
                let stretch = Stretch {
                    set: &run.set,
                    bytes: block.listed.bytes,
                    shown_start,
                    range: start..stop.min(next_relocation),
                    spaced: lister.is_comgr(),
                };
                cursor.offset = quick.write(stretch, finish_branch, out);
            }
            if cursor.offset == start {
                let zeroes = lister.skipped_zeroes(block, start, zero_limit.min(next_relocation));
                if zeroes > 0 {
                    out.extend(b"\t\t...\n");
                    cursor.offset += zeroes;
                    continue;
                }
                if let Some(before) = &mut before {
                    before(start, out);
                }
                cursor = lister.write_one(&run, cursor, line, out);
            }
            while let Some(line) = relocations.next_if(|line| line.offset < cursor.offset as u64) {
                out.extend(b"\t\t");
                if !lister.options.code.hide_label_addresses {
                    let _ = write!(
                        out,
                        "{:01$x}:  ",
                        shown_start.wrapping_add(line.offset),
                        lister.address_width
                    );
                }
                (line.kind, "\t", line.value(lister.options), "\n").write(out);
            }
        }
        cursor
    }
}

impl Lister<'_> {
    fn is_comgr(&self) -> bool {
        self.options.code.dialect == Dialect::Comgr
    }

    fn skipped_zeroes(&self, block: &Block<'_>, start: usize, limit: usize) -> usize {
        let bytes =
            block.listed.bytes.get(start..limit).filter(|_| !self.options.code.zeroes).unwrap_or_default();
        let count = 4 * bytes.as_chunks().0.iter().take_while(|&&word| word == [0; 4]).count();
        if count >= SHORTEST_SKIPPED { count } else { 0 }
    }

    /// Names the target of the branch at `offset`; false if the line needs a label as its operand.
    #[inline(never)]
    fn finish_branch(&self, run: &Run<'_>, offset: usize, distance: i64, out: &mut Vec<u8>) -> bool {
        let target = run.block.address(offset).wrapping_add_signed(distance);
        let label = self.label_before(run, target);
        let may_be_operand = self.options.address_shift != 0
            || label.is_none_or(|label| label.address == target)
            || !run.block.contains(target);
        if may_be_operand && run.operand_label(target).is_some() {
            return false;
        }
        if let Some(label) = label {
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

    /// Decodes and lists one instruction.
    fn write_one(&self, run: &Run<'_>, cursor: Cursor, line: &mut Line, out: &mut Vec<u8>) -> Cursor {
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

        line.clear();
        let around = Surroundings { vgpr_banks: cursor.banks, omit_branch_distance: label.is_some() };
        llvm::print(&run.set, instruction, around, line);
        out.push(b'\t');
        out.extend_from_slice(line.as_bytes());
        if let Some(label) = label {
            gfxobj_syntax::expression::print_name(&label.name, out);
        }
        write_comment(start, address, &rest[..instruction.size()], self.is_comgr(), out);
        out.pop();
        if let Some(remark) = llvm::remark(&run.set, instruction) {
            out.extend([if self.is_comgr() { "" } else { " ; " }, &remark].concat().bytes());
        }
        // llvm-objdump names the target only of a branch that has no other operand.
        if let Some(target) = target.filter(|_| label.is_none() && instruction.operands().len() == 1)
            && let Some(label) = self.label_before(run, target)
        {
            self.write_target(label, target, out);
        }
        out.push(b'\n');
        let banks = instruction.sets_vgpr_banks().unwrap_or(cursor.banks);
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

/// Lists the word, or the section's last bytes, at the start of `rest`.
fn write_undecoded(rest: &[u8], address: u64, out: &mut Vec<u8>) {
    let start = out.len();
    if let Some(&bytes) = rest.first_chunk() {
        let word = u32::from_le_bytes(bytes);
        out.extend_from_slice(b"\t.long 0x");
        out.extend_from_slice(word.to_be_bytes().map(|byte| LOWER_HEX[usize::from(byte)]).as_flattened());
        return write_comment(start, address, &bytes, false, out);
    }
    let bytes = Vec::from_iter(rest.iter().map(|byte| format!("{byte:#04x}")));
    let _ = write!(out, "\t.byte {}", bytes.join(", "));
    write_comment(start, address, &[], false, out);
    out.pop();
    let _ = writeln!(out, "{}", String::from_iter(rest.iter().map(|byte| format!(" {byte:02X}"))));
}
