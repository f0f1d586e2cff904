//! Instructions as lines.

use foldhash::HashMap;
use gfxobj_assembler::RelocationKind;
use gfxobj_code_object::Place;
use gfxobj_gpu::WaveSize;
use gfxobj_isa::{Instruction, InstructionSet, MAX_WORDS};
use gfxobj_syntax::Line;
use gfxobj_syntax::llvm::{Surroundings, print};

use super::addresses::{Addresses, Mark, Marks, Remark};
use super::spelling::{annotation_for, respelled, with_literal};
use super::{Page, Statistics, Subject};
use crate::line_cache::{Key, LineCache};
use crate::rebuild::annotation::Annotation;
use crate::rebuild::elf::Target;
use crate::rebuild::survey::{Function, instruction_set, is_ordinary};

const MOST_SHAPES: usize = 1 << 16;

/// How an instruction was written.
#[derive(Clone, Copy, Default)]
struct Written {
    is_raw: bool,
    has_bits: bool,
    is_unchecked: bool,
}

/// Finished lines by their words, each with a last byte that says how it was written.
pub struct Lines {
    known: LineCache,
    /// What parsing has shown, which holds for any vector registers.
    shapes: HashMap<([u32; MAX_WORDS], WaveSize), Option<Annotation>>,
    scratch: Line,
}

impl Lines {
    pub fn for_code(size: u64) -> Self {
        Self {
            known: LineCache::for_code(size as usize),
            shapes: HashMap::default(),
            scratch: Line::default(),
        }
    }
}

impl Written {
    fn to_byte(self) -> u8 {
        u8::from(self.has_bits) | u8::from(self.is_unchecked) << 1
    }
}

impl Statistics {
    #[inline]
    fn count(&mut self, written: Written, instruction: Option<&Instruction>) {
        self.raw += usize::from(written.is_raw);
        self.with_ignored_bits += usize::from(written.has_bits);
        self.unchecked += usize::from(written.is_unchecked);
        if let (false, Some(instruction)) = (written.is_raw, instruction) {
            self.instructions += 1;
            self.rhythm.push(instruction);
        }
    }
}

/// What stays the same through a function.
struct Scribe<'a, 'data> {
    subject: &'a Subject<'a, 'data>,
    addresses: &'a Addresses,
    set: InstructionSet,
    section: usize,
}

impl Subject<'_, '_> {
    pub(super) fn code(
        &self,
        function: &Function,
        addresses: &Addresses,
        marks: &mut Marks<'_>,
        lines: &mut Lines,
        page: &mut Page,
    ) {
        let wave_size = if self.options.portable { self.subtarget.wave_size } else { function.wave_size };
        let section = function.section;
        let scribe =
            Scribe { subject: self, addresses, set: instruction_set(self.subtarget, wave_size), section };
        let bytes = &self.bytes(section)[..function.range.end as usize];
        let mut remarks = addresses
            .remarks
            .range(function.start()..Place { section, offset: function.range.end })
            .peekable();
        let Page { text: out, statistics } = page;
        let mut offset = function.range.start;
        while offset < function.range.end {
            let next_remark = remarks.peek().map_or(u64::MAX, |(place, _)| place.offset);
            offset = scribe.known_run(
                bytes,
                offset,
                marks.first().map_or(next_remark, |mark| mark.0.min(next_remark)),
                lines,
                statistics,
                out,
            );
            let Some(rest) = bytes.get(offset as usize..).filter(|rest| !rest.is_empty()) else { break };
            let instruction = scribe.set.decode(rest);
            let size = instruction.map_or(rest.len().min(4), |instruction| instruction.size());
            let range = offset..offset + size as u64;
            let mut relocated = None;
            if marks.first().is_some_and(|mark| mark.0 < range.end) {
                relocated = scribe.marks(marks, range.clone(), instruction.as_ref(), out);
            }
            let remark = remarks.next_if(|(place, _)| place.offset < range.end).map(|(_, remark)| remark);
            if let Some(remark) = remark {
                scribe.remark(remark, offset, statistics, out);
            }
            let written = match (&instruction, remark.and_then(|remark| remark.literal.as_deref())) {
                (None, _) => {
                    super::data::plain(&rest[..size], false, out);
                    Written { is_raw: true, ..Written::default() }
                }
                (Some(instruction), Some(operand)) => {
                    let text = with_literal(&scribe.set, instruction, operand).unwrap_or_default();
                    scribe.line(
                        instruction,
                        &text,
                        annotation_for(&scribe.set, instruction, &text, true),
                        out,
                    )
                }
                (Some(instruction), None) => match instruction.branch_distance() {
                    Some(distance) => {
                        scribe.branch(instruction, (offset, distance), relocated, lines, statistics, out)
                    }
                    None => scribe.remembered(instruction, rest, lines, out),
                },
            };
            statistics.count(written, instruction.as_ref());
            offset = range.end;
        }
    }
}

impl<'a> Scribe<'a, '_> {
    /// Writes the marks within an instruction, and gives the symbol that a relocation makes it branch to.
    fn marks(
        &self,
        marks: &mut Marks<'_>,
        range: std::ops::Range<u64>,
        instruction: Option<&Instruction>,
        out: &mut Vec<u8>,
    ) -> Option<&'a str> {
        let (subject, mut target, mut needs_label) = (self.subject, None, false);
        let label = format_args!(".Lr{}_{:x}", self.section, range.start);
        while let Some(&(offset, mark)) = marks.first().filter(|mark| mark.0 < range.end) {
            if let Mark::Relocation(index) = mark {
                let relocation = &subject.image.relocations[index];
                let is_branch =
                    instruction.is_some_and(|instruction| instruction.branch_distance() == Some(4));
                if let (RelocationKind::REL16, Target::Symbol(symbol)) =
                    (RelocationKind(relocation.kind), relocation.target)
                    && (is_branch
                        && offset == range.start
                        && relocation.addend == 0
                        && subject.survives(relocation))
                    && !subject.image.keeps_addends_in_fields()
                    && !subject.image.symbols[symbol].is_local()
                {
                    target = Some(&*subject.image.symbols[symbol].row.id.0);
                } else {
                    subject.explicit_relocation(
                        self.addresses,
                        index,
                        &label.to_string(),
                        offset - range.start,
                        out,
                    );
                    needs_label = true;
                }
            } else {
                subject.write_mark(
                    self.addresses,
                    Place { section: self.section, offset },
                    mark,
                    offset - range.start,
                    out,
                );
            }
            *marks = &marks[1..];
        }
        if needs_label {
            put!(out, "{label}:");
        }
        target
    }

    /// The anchor's label shares its line, so that nothing is inserted between the two.
    fn remark(&self, remark: &Remark, offset: u64, statistics: &mut Statistics, out: &mut Vec<u8>) {
        if !self.subject.options.portable {
            remark.reaches.iter().for_each(|row| row.write(out));
        }
        if remark.is_unresolved || self.subject.options.portable && !remark.reaches.is_empty() {
            self.unresolved(statistics, out);
        }
        if remark.is_anchor {
            put!(out, "{}:", self.subject.anchor_label(Place { section: self.section, offset }));
        }
    }

    fn unresolved(&self, statistics: &mut Statistics, out: &mut Vec<u8>) {
        statistics.unresolved += 1;
        let directive = if self.subject.options.portable { "" } else { ".gfxobj_unresolved " };
        put!(out, "\t{directive}; the next line's address is used in a way that labels cannot follow\n");
    }

    fn branch(
        &self,
        instruction: &Instruction,
        (offset, distance): (u64, i64),
        relocated: Option<&str>,
        lines: &mut Lines,
        statistics: &mut Statistics,
        out: &mut Vec<u8>,
    ) -> Written {
        let place = Place { section: self.section, offset: offset.wrapping_add_signed(distance) };
        // Only a register operand can keep a branch from being read back.
        let is_sound = instruction.operands().len() == 1 || {
            self.print(instruction, Surroundings::default(), &mut lines.scratch);
            annotation_for(&self.set, instruction, lines.scratch.as_bytes(), false)
                == Some(Annotation::default())
        };
        if !is_sound || !self.subject.can_label(place) {
            self.unresolved(statistics, out);
            return self.checked(instruction, lines, out);
        }
        self.print(
            instruction,
            Surroundings { omit_branch_distance: true, ..Surroundings::default() },
            &mut lines.scratch,
        );
        out.push(b'\t');
        out.extend_from_slice(lines.scratch.as_bytes());
        match relocated.or_else(|| self.addresses.symbol_at(self.subject, place).map(|id| &*id.0)) {
            Some(name) => out.extend_from_slice(name.as_bytes()),
            None => out.extend_from_slice(self.subject.label(place).as_bytes()),
        }
        // The assembler would add an `s_nop` after it.
        let unchecked = Some(distance) == self.set.subtarget().processor.faulty_branch_distance()
            && !self.subject.options.portable;
        Annotation { unchecked, ..Annotation::default() }.write(out);
        out.push(b'\n');
        Written { is_unchecked: unchecked, ..Written::default() }
    }

    fn print(&self, instruction: &Instruction, around: Surroundings, line: &mut Line) {
        line.clear();
        print(&self.set, instruction, around, line);
    }

    #[inline]
    fn key(&self, code: &[u8]) -> Option<Key> {
        Key::at(code, self.set.subtarget().wave_size.lanes() as u16)
    }

    /// Writes instructions that were seen before, as far as `stop`, and gives the offset after them.
    #[inline]
    fn known_run(
        &self,
        bytes: &[u8],
        mut offset: u64,
        stop: u64,
        lines: &Lines,
        statistics: &mut Statistics,
        out: &mut Vec<u8>,
    ) -> u64 {
        while let Some(hit) = self.key(&bytes[offset as usize..]).and_then(|key| lines.known.get(key))
            && offset + hit.size as u64 <= stop
            && let Some((&how, text)) = hit.padded[..hit.length].split_last()
        {
            out.extend_from_slice(text);
            statistics.instructions += 1;
            statistics.with_ignored_bits += usize::from(how & 1);
            statistics.unchecked += usize::from(how >> 1);
            statistics.rhythm.push_size(hit.size);
            offset += hit.size as u64;
        }
        offset
    }

    /// Writes the instruction at the start of `code`, and keeps its line.
    fn remembered(
        &self,
        instruction: &Instruction,
        code: &[u8],
        lines: &mut Lines,
        out: &mut Vec<u8>,
    ) -> Written {
        let start = out.len();
        let written = self.checked(instruction, lines, out);
        if let Some(key) = self.key(code).filter(|_| is_ordinary(instruction) && !written.is_raw) {
            out.push(written.to_byte());
            lines.known.insert(key, instruction.size(), None, &out[start..]);
            out.pop();
        }
        written
    }

    fn checked(&self, instruction: &Instruction, lines: &mut Lines, out: &mut Vec<u8>) -> Written {
        let Lines { shapes, scratch: line, .. } = lines;
        self.print(instruction, Surroundings::default(), line);
        let parse = || annotation_for(&self.set, instruction, line.as_bytes(), false);
        if shapes.len() >= MOST_SHAPES {
            shapes.clear();
        }
        let annotation = match instruction.shape() {
            Some(shape) => *shapes.entry((shape, self.set.subtarget().wave_size)).or_insert_with(parse),
            None => parse(),
        };
        if annotation.is_none()
            && let Some((text, annotation)) = respelled(&self.set, instruction)
        {
            return self.line(instruction, &text, Some(annotation), out);
        }
        self.line(instruction, line.as_bytes(), annotation, out)
    }

    fn line(
        &self,
        instruction: &Instruction,
        text: &[u8],
        annotation: Option<Annotation>,
        out: &mut Vec<u8>,
    ) -> Written {
        let portable = self.subject.options.portable;
        let annotation = annotation.filter(|annotation| !(portable && annotation.unchecked));
        out.push(b'\t');
        if annotation.is_none() {
            let words = Vec::from_iter(instruction.words().iter().map(|word| format!("{word:#010x}")));
            put!(out, ".long {} ; ", words.join(", "));
        }
        out.extend_from_slice(text.trim_ascii_end());
        if let Some(annotation) = annotation.filter(|_| !portable) {
            annotation.write(out);
        }
        out.push(b'\n');
        Written {
            is_raw: annotation.is_none(),
            has_bits: annotation.is_some_and(|annotation| annotation.has_bits()),
            is_unchecked: annotation.is_some_and(|annotation| annotation.unchecked),
        }
    }
}
