//! A disassembly's plan: blocks, each from one label to the next, and chunks of them for the threads.

use std::io::Write;
use std::ops::Range;

use gfxobj_code_object::constants as elf;
use gfxobj_code_object::{Place, STT_AMDGPU_HSA_KERNEL, Section};
use gfxobj_descriptor::{Descriptor, KernelCode, ListingOptions};
use gfxobj_gpu::Subtarget;

use super::labels::Label;
use super::lines::LOWER_HEX;
use super::symbols::RelocationLine;
use super::{Dialect, Options};
use crate::listing::text::{Printable, Text};

/// The code in one chunk. Its text, about seventeen times as long, fits a core's cache.
pub const CHUNK_SIZE: usize = 8 << 10;
const DATA_PER_LINE: usize = 8;
/// comgr takes up to this many zero bytes at the end of a kernel for padding.
const LONGEST_PADDING: usize = 256;

/// A section that is disassembled.
pub struct Listed<'data> {
    pub section: Section<'data>,
    pub bytes: &'data [u8],
    /// By their offsets into the section.
    pub relocations: Vec<RelocationLine<'data>>,
}

pub struct Block<'a> {
    pub listed: &'a Listed<'a>,
    pub opens_section: bool,
    /// Those at the block's start, of which `shown` are printed.
    labels: &'a [Label<'a>],
    shown: Shown,
    /// From the labels to the next ones.
    extent: Range<usize>,
    /// The part that is listed as `content`.
    pub body: Range<usize>,
    pub content: Content,
    pub subtarget: Subtarget,
}

#[derive(Clone, Copy)]
enum Shown {
    One(usize),
    Named,
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Code,
    Data,
    /// The section has no bytes in the file.
    Absent,
}

/// What a label says is at its address.
enum Header<'a> {
    Descriptor { kernel: &'a [u8] },
    KernelCode(&'a [u8; KernelCode::SIZE]),
}

/// Appends the blocks of one section that `options` asks for.
pub fn plan<'a>(
    listed: &'a Listed<'a>,
    labels: &'a [Label<'a>],
    options: &Options,
    subtarget_at: impl Fn(usize) -> Subtarget,
    blocks: &mut Vec<Block<'a>>,
) {
    let section = &listed.section;
    let offset_of = |address: u64| address.saturating_sub(section.address).min(section.size) as usize;
    let wanted = offset_of(options.start())..offset_of(options.stop());
    let labels = &labels[labels.partition_point(|label| label.address < section.address)..];
    let mut groups = labels.chunk_by(|one, other| one.address == other.address).peekable();
    let first_block = blocks.len();
    while let Some(labels) = groups.next() {
        let start = offset_of(labels[0].address);
        let end = groups.peek().map_or(wanted.end, |next| offset_of(next[0].address).min(wanted.end));
        let Some((first, end)) = chosen_part(options, section.index, start..end) else { continue };
        let is_filtered = !options.code.symbols.is_empty();
        if start >= end
            || end <= wanted.start
            || is_filtered && !labels.iter().any(|label| is_named(label, options))
        {
            continue;
        }
        let tells_data = section.is_code() && !options.code.everything;
        let last_code = labels.iter().rposition(|label| !(tells_data && label.is_data()));
        let shown = match last_code {
            _ if options.code.all_labels => Shown::All,
            _ if is_filtered => Shown::Named,
            last_code => Shown::One(last_code.unwrap_or(labels.len() - 1)),
        };
        let content = match last_code {
            _ if section.kind == elf::SHT_NOBITS => Content::Absent,
            Some(_) => Content::Code,
            None => Content::Data,
        };
        let (opens_section, subtarget) = (blocks.len() == first_block, subtarget_at(start));
        let mut block = Block {
            listed,
            opens_section,
            labels,
            shown,
            extent: start..end,
            body: end..end,
            content,
            subtarget,
        };
        if content != Content::Absent {
            let header_size = block.header().map_or(0, |header| match header {
                Header::Descriptor { .. } => Descriptor::SIZE,
                Header::KernelCode(_) => KernelCode::SIZE,
            });
            block.body.start = (start + header_size).max(wanted.start).max(first).min(end);
        }
        if options.code.dialect == Dialect::Comgr && content == Content::Code {
            let is_kernel = |label: &Label<'_>| label.kind == STT_AMDGPU_HSA_KERNEL;
            block.trim(groups.peek().is_none_or(|next| next.iter().any(is_kernel)));
        }
        blocks.push(block);
    }
}

/// Where the chosen kernels' bytes start and end within `range` of a section.
fn chosen_part(options: &Options, section: usize, range: Range<usize>) -> Option<(usize, usize)> {
    let Some(extents) = &options.code.extents else { return Some((range.start, range.end)) };
    let [start, end] = [range.start, range.end].map(|offset| Place { section, offset: offset as u64 });
    let later = &extents[extents.partition_point(|extent| extent.end <= start)..];
    let within = &later[..later.partition_point(|extent| extent.start < end)];
    Some((within.first()?.start.offset as usize, within.last()?.end.min(end).offset as usize))
}

fn is_named(label: &Label<'_>, options: &Options) -> bool {
    options.code.symbols.iter().any(|name| name.as_bytes() == label.spelling(options))
}

impl Block<'_> {
    pub fn address(&self, offset: usize) -> u64 {
        self.listed.section.address.wrapping_add(offset as u64)
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address(self.body.start)) < self.body.len() as u64
    }

    fn header(&self) -> Option<Header<'_>> {
        self.labels.iter().find_map(|label| match label.kind {
            elf::STT_OBJECT => label.name.strip_suffix(b".kd").map(|kernel| Header::Descriptor { kernel }),
            STT_AMDGPU_HSA_KERNEL => {
                self.listed.bytes.get(self.extent.start..)?.first_chunk().map(Header::KernelCode)
            }
            _ => None,
        })
    }

    /// Leaves out the bytes after the last whole word, and the padding if the block may have some.
    fn trim(&mut self, may_be_padded: bool) {
        let words = self.listed.bytes.get(self.body.clone()).unwrap_or_default().as_chunks::<4>().0;
        let most = if may_be_padded { LONGEST_PADDING / 4 } else { 0 };
        let padding = words.iter().rev().take(most).take_while(|&&word| word == [0; 4]).count();
        self.body.end = self.body.start + 4 * (words.len() - padding);
    }

    /// Appends all that comes before the body.
    pub fn write_opening(&self, options: &Options, style: Style, out: &mut Vec<u8>) {
        let section = &self.listed.section;
        if options.code.dialect == Dialect::Comgr {
            if self.opens_section {
                out.extend([b"Disassembly of section ", section.name, b":"].concat());
            }
            let name = self.labels.last().map_or(section.name, |label| label.spelling(options));
            return out.extend([b"\n", name, b":\n"].concat());
        }
        if self.opens_section {
            out.extend([b"\nDisassembly of section ", section.name, b":\n"].concat());
        }
        out.push(b'\n');
        for (index, label) in self.labels.iter().enumerate() {
            let is_shown = match self.shown {
                Shown::One(shown) => index == shown,
                Shown::Named => is_named(label, options),
                Shown::All => true,
            };
            if is_shown {
                if !options.code.hide_label_addresses {
                    let address = label.address.wrapping_add(options.shift_of(section));
                    let _ = write!(out, "{address:00$x} ", style.address_width);
                }
                [b"<", label.spelling(options), b">:\n"].iter().for_each(|part| out.extend_from_slice(part));
            }
        }
        match self.header() {
            _ if self.content == Content::Absent => out.extend(b"...\n"),
            Some(Header::Descriptor { kernel }) => self.write_descriptor(kernel, style.descriptors, out),
            Some(Header::KernelCode(&bytes)) => KernelCode { bytes }.list(out),
            None => {}
        }
    }

    fn write_descriptor(&self, kernel: &[u8], options: ListingOptions, out: &mut Vec<u8>) {
        let is_alone = self.extent.len() == Descriptor::SIZE
            && self.address(self.extent.start).is_multiple_of(Descriptor::ALIGNMENT);
        let bytes = self.listed.bytes.get(self.extent.clone()).filter(|_| is_alone).unwrap_or_default();
        let complaint = match Descriptor::read(self.subtarget.processor, bytes) {
            None => "kernel descriptor must be 64-byte aligned".to_owned(),
            Some(descriptor) => match descriptor.list(kernel, options, out) {
                Ok(()) => return,
                Err(refusal) => refusal.0.complaint(),
            },
        };
        out.extend([b"; error decoding ", kernel, b".kd: ", complaint.as_bytes()].concat());
        out.extend(b"\n; decoding failed region as bytes\n");
        // As in llvm-objdump, these are the section's first bytes wherever the descriptor is.
        for byte in self.listed.bytes.iter().take(Descriptor::SIZE) {
            let _ = writeln!(out, "\t.byte\t {byte:#X}");
        }
    }

    /// Appends the part of a [`Content::Data`] body that lies in `range`.
    pub fn write_data(&self, range: Range<usize>, options: &Options, out: &mut Vec<u8>) {
        let gap = if options.code.dialect == Dialect::Comgr { "\t" } else { "" };
        let lines = self.listed.bytes.get(range.clone()).unwrap_or_default().chunks(DATA_PER_LINE);
        for (offset, bytes) in range.step_by(DATA_PER_LINE).zip(lines) {
            let _ = write!(out, "{:8x}:{gap}", self.address(offset));
            for &byte in bytes {
                out.push(b' ');
                out.extend(LOWER_HEX[usize::from(byte)]);
            }
            out.resize(out.len() + 3 * (DATA_PER_LINE - bytes.len()) + 9, b' ');
            (Printable(bytes), "\n").write(out);
        }
    }
}

/// What a listing takes from its file's header.
#[derive(Clone, Copy)]
pub struct Style {
    pub address_width: usize,
    pub descriptors: ListingOptions,
}

/// Blocks that one thread formats in one go. The first and the last may be in other chunks too.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub blocks: &'a [Block<'a>],
    /// Where in the first block's body the chunk starts, if not at its opening.
    pub from: Option<usize>,
    /// Where in the last block's body the chunk ends.
    pub to: usize,
}

/// Cuts `blocks` into chunks of about the same amount of text.
pub fn chunks<'a>(mut blocks: &'a [Block<'a>]) -> impl Iterator<Item = Chunk<'a>> {
    let mut resume = None;
    std::iter::from_fn(move || {
        let from = resume.take();
        let mut room = CHUNK_SIZE;
        for (index, block) in blocks.iter().enumerate() {
            let start = from.filter(|_| index == 0).unwrap_or(block.body.start);
            let size = block.body.end - start;
            let is_cut = size > room + CHUNK_SIZE / 4;
            // A label or a header is as much text as this much code.
            let opening = 16 + (block.body.start - block.extent.start).min(KernelCode::SIZE);
            if size + opening >= room || index + 1 == blocks.len() {
                let to = if is_cut { start + room.next_multiple_of(DATA_PER_LINE) } else { block.body.end };
                let chunk = Chunk { blocks: &blocks[..=index], from, to };
                (blocks, resume) =
                    if is_cut { (&blocks[index..], Some(to)) } else { (&blocks[index + 1..], None) };
                return Some(chunk);
            }
            room -= size + opening;
        }
        None
    })
}
