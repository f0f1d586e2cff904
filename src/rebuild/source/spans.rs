//! Cuts sections into what is written in one way, and orders that for reading.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashSet;
use gfxobj_code_object::Place;
use gfxobj_descriptor::Descriptor;
use gfxobj_isa::is_padding;
use object::elf;

use super::Subject;
use super::addresses::{Addresses, Mark};

/// A larger section that is not loaded goes into a side file.
const LARGEST_INLINE: u64 = 1024;
const KERNEL_ALIGNMENT: u64 = 256;

pub struct Span {
    pub section: usize,
    pub range: Range<u64>,
    pub kind: Kind,
    pub enters_section: bool,
}

pub enum Kind {
    /// Without a filler, there is no padding yet.
    Align {
        log2: u32,
        filler: Option<u32>,
    },
    Code {
        function: usize,
        switches_wave: bool,
    },
    Kernel(usize),
    Notes,
    Data,
    SideFile(String),
}

impl Span {
    /// About how many bytes of code would take as long to write.
    pub fn effort(&self) -> u64 {
        match self.kind {
            Kind::Code { .. } | Kind::Notes => self.range.end - self.range.start,
            Kind::Kernel(_) => 256,
            Kind::Data => (self.range.end - self.range.start).min(4096),
            Kind::Align { .. } | Kind::SideFile(_) => 1,
        }
    }
}

/// Code comes first, with each descriptor as soon after its kernel as the order of its own section allows.
pub fn in_writing_order(subject: &Subject<'_, '_>, addresses: &Addresses) -> Vec<Span> {
    let sections = &subject.image.sections;
    let mut pending = Vec::from_iter((0..sections.len()).map(|section| cut(subject, addresses, section)));
    let mut turns = Vec::from_iter(1..sections.len());
    turns.sort_by_key(|&index| {
        let row = &sections[index].row;
        (
            !row.has(elf::SHF_EXECINSTR),
            row.kind() == elf::SHT_NOTE || !row.has(elf::SHF_ALLOC),
            !row.has(elf::SHF_ALLOC),
        )
    });
    let mut descriptors = addresses
        .kernels
        .iter()
        .enumerate()
        .filter(|(_, kernel)| !sections[kernel.place.section].row.has(elf::SHF_EXECINSTR))
        .peekable();
    let mut written = HashSet::default();
    let mut spans = Vec::new();
    for section in turns {
        while let Some(span) = pending[section].pop_front() {
            let is_code = matches!(span.kind, Kind::Code { .. });
            written.extend(is_code.then_some(Place { section, offset: span.range.start }));
            spans.push(span);
            while let Some((index, kernel)) = descriptors
                .next_if(|(_, kernel)| is_code && kernel.entry.is_some_and(|entry| written.contains(&entry)))
            {
                let queue = &mut pending[kernel.place.section];
                let count = queue
                    .iter()
                    .position(|span| matches!(span.kind, Kind::Kernel(own) if own == index))
                    .map_or(0, |at| at + 1);
                spans.extend(queue.drain(..count));
            }
        }
    }
    let (mut section, mut wave_size) = (0, subject.subtarget.wave_size);
    for span in &mut spans {
        span.enters_section = std::mem::replace(&mut section, span.section) != span.section;
        if let (Kind::Code { function, switches_wave }, false) = (&mut span.kind, subject.options.portable) {
            let own = subject.functions[*function].wave_size;
            *switches_wave = std::mem::replace(&mut wave_size, own) != own;
        }
    }
    spans
}

fn cut(subject: &Subject<'_, '_>, addresses: &Addresses, section: usize) -> VecDeque<Span> {
    let crate::rebuild::elf::Section { row, size, .. } = &subject.image.sections[section];
    let mut cutter = Cutter { subject, addresses, section, spans: VecDeque::new(), done: 0, known_end: 0 };
    if section == 0
        || !row.is_given()
        || subject.options.portable && (row.tied || row.role() != crate::rebuild::elf::Role::Given)
    {
        return cutter.spans;
    }
    let marks = addresses.all_marks(section);
    let side_stem = subject.options.side_stem.as_ref().filter(|_| {
        *size > LARGEST_INLINE && row.takes_room() && !row.has(elf::SHF_ALLOC | elf::SHF_EXECINSTR)
    });
    if row.align > 1 && row.align.is_power_of_two() && row.align <= 1 << 30 {
        cutter.push(0..0, Kind::Align { log2: row.align.ilog2(), filler: None });
    }
    if row.kind() == elf::SHT_NOTE && marks.is_empty() {
        cutter.push(0..*size, Kind::Notes);
    } else if let Some(stem) = side_stem.filter(|_| row.tied || marks.is_empty()) {
        // The number tells `.name` from `name` and `.Name`, also where file names have no case.
        let name = row.id.0.trim_start_matches('.').replace('$', "-");
        let is_usual = name.len() + 1 == row.id.0.len() && name == name.to_lowercase();
        let number = if is_usual { String::new() } else { format!("~{section}") };
        cutter.push(0..*size, Kind::SideFile(format!("{stem}.{name}{number}.bin")));
    } else {
        cutter.cut_contents();
    }
    // The last span takes the labels at the section's end.
    cutter.push(cutter.done..size.saturating_add(1), Kind::Data);
    cutter.spans
}

struct Cutter<'a, 'data> {
    subject: &'a Subject<'a, 'data>,
    addresses: &'a Addresses,
    section: usize,
    spans: VecDeque<Span>,
    done: u64,
    /// Up to here, bytes belong to a symbol, to code or to a descriptor.
    known_end: u64,
}

impl Cutter<'_, '_> {
    fn push(&mut self, range: Range<u64>, kind: Kind) {
        if self.done < range.start {
            self.spans.push_back(Span {
                section: self.section,
                range: self.done..range.start,
                kind: Kind::Data,
                enters_section: false,
            });
        }
        self.done = range.end;
        self.spans.push_back(Span { section: self.section, range, kind, enters_section: false });
    }

    fn cut_contents(&mut self) {
        let (subject, addresses, section) = (self.subject, self.addresses, self.section);
        let is_code = subject.image.sections[section].row.has(elf::SHF_EXECINSTR);
        // Each thing with its start, its end and the most alignment that it is taken to need.
        let mut things: Vec<(u64, u64, u64, Option<Kind>)> = Vec::new();
        let functions = &subject.functions;
        let first = functions.partition_point(|function| function.section < section);
        for (function, index) in
            functions[first..].iter().take_while(|function| function.section == section).zip(first..)
        {
            things.push((
                function.range.start,
                function.range.end,
                4,
                Some(Kind::Code { function: index, switches_wave: false }),
            ));
        }
        let first = addresses.kernels.partition_point(|kernel| kernel.place.section < section);
        for (kernel, index) in addresses.kernels[first..]
            .iter()
            .take_while(|kernel| kernel.place.section == section)
            .zip(first..)
        {
            let alignment = if kernel.entry.is_some() { Descriptor::ALIGNMENT } else { KERNEL_ALIGNMENT };
            things.push((
                kernel.place.offset,
                kernel.place.offset + kernel.size as u64,
                alignment,
                Some(Kind::Kernel(index)),
            ));
        }
        for &(offset, mark) in addresses.all_marks(section) {
            let (size, alignment) = match mark {
                Mark::Entry(_) => (0, KERNEL_ALIGNMENT),
                Mark::Start(index) => {
                    let symbol = &subject.image.symbols[index];
                    let may_be_started = addresses.entries.contains_key(&index)
                        || symbol.kind == elf::STT_FUNC && !symbol.is_local();
                    let is_padded = self
                        .subject
                        .bytes(section)
                        .get(..offset as usize)
                        .and_then(<[u8]>::last_chunk)
                        .is_some_and(|word| is_padding(*word));
                    (
                        symbol.size,
                        if !is_code || symbol.kind == elf::STT_OBJECT {
                            u64::MAX
                        } else if may_be_started || is_padded {
                            KERNEL_ALIGNMENT
                        } else {
                            4
                        },
                    )
                }
                _ => continue,
            };
            things.push((offset, offset.saturating_add(size), alignment, None));
        }
        things.sort_by_key(|thing| thing.0);

        let mut things = things.into_iter().peekable();
        while let Some(&(start, ..)) = things.peek() {
            let here = Vec::from_iter(std::iter::from_fn(|| things.next_if(|thing| thing.0 == start)));
            if start >= self.known_end && start != 0 && !self.splits_field(start) {
                self.align(start, here.iter().map(|thing| thing.2).max().unwrap_or(1), is_code);
            }
            for (_, end, _, kind) in here {
                self.known_end = self.known_end.max(end);
                kind.into_iter().for_each(|kind| self.push(start..end, kind));
            }
        }
    }

    fn splits_field(&self, offset: u64) -> bool {
        let before = &self.subject.image.relocations
            [self.subject.relocations_in(self.section, offset.saturating_sub(7)..offset)];
        before.iter().any(|relocation| {
            self.subject
                .data_field(relocation)
                .is_some_and(|(size, _)| relocation.offset + size as u64 > offset)
        })
    }

    /// Says how `start` is aligned, in place of the padding before it.
    fn align(&mut self, start: u64, most: u64, is_code: bool) {
        let section = &self.subject.image.sections[self.section];
        let log2 = most.min(section.row.align).clamp(1, 1 << 30).ilog2().min(start.trailing_zeros());
        let gap =
            self.subject.bytes(self.section).get(self.known_end as usize..start as usize).unwrap_or_default();
        // Zeros that follow a label may be the end of its data.
        let is_free = self.addresses.marks_in(self.section, &(self.known_end..start)).is_empty();
        let (length, filler) = match gap.last_chunk() {
            _ if !is_free => (0, 0),
            Some(&word) if is_code && is_padding(word) => (
                4 * gap.as_rchunks().1.iter().rev().take_while(|&&other| other == word).count() as u64,
                u32::from_le_bytes(word),
            ),
            _ if gap.iter().all(|&byte| byte == 0) => (start - self.known_end, 0),
            _ => (0, 0),
        };
        let length = length % (1 << log2);
        if length != 0 || log2 > if is_code { 2 } else { 0 } {
            self.push(start - length..start, Kind::Align { log2, filler: (length != 0).then_some(filler) });
        }
    }
}
