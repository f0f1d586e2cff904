//! Disassembly: planned once, formatted on all cores, written in order.

use std::sync::Mutex;

use gfxobj_code_object::constants as elf;
use gfxobj_code_object::{CodeObject, Place, Section};
use gfxobj_descriptor::ListingOptions;
use gfxobj_gpu::{Processor, Subtarget};
use gfxobj_isa::InstructionSet;
use gfxobj_tool::parallel;

use super::blocks::{self, Block, CHUNK_SIZE, Chunk, Content, Listed, Style};
use super::labels::Labels;
use super::lines::{CodeWriter, Cursor};
use super::source::SourceLines;
use super::symbols::RelocationReader;
use super::{Error, Options, Output, Result, address_width};
use crate::analysis::wave_sizes::WaveSizes;

/// How far before its start a chunk begins to decode, to fall into step with the instructions.
const RUN_UP: usize = 128;
/// More than most chunks make. Growing to it by steps would copy, and touch more memory.
const CHUNK_TEXT_SIZE: usize = 32 * CHUNK_SIZE;
/// Less code is listed in the time that a thread takes to start.
const LEAST_FOR_THREADS: usize = 8 * CHUNK_SIZE;

pub fn disassemble(object: &CodeObject<'_>, options: &Options, out: &mut dyn Output) -> Result {
    let processor = match options.code.processor {
        Some(processor) => processor,
        None => {
            object.target().map_err(|error| Error::Input(format!("{error}; name one with --mcpu")))?.processor
        }
    };
    let subtarget = Subtarget::for_disassembly(processor).with(&options.code.features);
    let symbols = object.symbols()?;
    let has_choice = options.code.features.wave_size().is_none();
    let wave_sizes =
        if has_choice { WaveSizes::of(object, &symbols, processor) } else { WaveSizes::default() };

    let sections = listed_sections(object, options)?;
    let mut labels = Labels::new(object, &symbols);
    let (labels, blocks) = plan(&sections, &mut labels, subtarget, &wave_sizes, options);
    for name in &options.code.symbols {
        let mut labels = sections.iter().flat_map(|listed| labels.of(&listed.section));
        if !labels.any(|label| label.spelling(options) == name.as_bytes()) {
            out.warn(&format!("failed to disassemble missing symbol {name}"));
        }
    }
    let descriptors = ListingOptions { version: object.version(), xnack: options.code.features.xnack() };
    let style = Style { address_width: address_width(object), descriptors };
    let listing = Listing { options, labels, blocks: &blocks, style };
    if options.code.line_numbers || options.code.source {
        SourceLines::with(object, options, out, |source, out| listing.write_with_source(source, out))
    } else {
        listing.write(out)
    }
}

/// Lists bytes that are only code, as a section that starts at address 0.
pub fn disassemble_raw(
    bytes: &[u8],
    processor: &'static Processor,
    options: &Options,
    out: &mut dyn Output,
) -> Result {
    let section = Section {
        name: b".text",
        kind: elf::SHT_PROGBITS,
        flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        size: bytes.len() as u64,
        ..Section::default()
    };
    let sections = [Listed { section, bytes, relocations: Vec::new() }];
    let subtarget = Subtarget::for_disassembly(processor).with(&options.code.features);
    let mut labels = Labels::none();
    let (labels, blocks) = plan(&sections, &mut labels, subtarget, &WaveSizes::default(), options);
    let style = Style { address_width: 16, descriptors: ListingOptions::default() };
    Listing { options, labels, blocks: &blocks, style }.write(out)
}

fn listed_sections<'data>(object: &CodeObject<'data>, options: &Options) -> Result<Vec<Listed<'data>>> {
    let mut reader = RelocationReader::new(object);
    let mut tables = reader.by_target(|_| options.parts.relocations)?;
    tables.sort_unstable_by_key(|group| group.0);
    let mut sections = Vec::new();
    for &section in object.sections.iter().filter(|section| options.takes(section) && section.size > 0) {
        let is_code = section.is_code() && section.kind != elf::SHT_NOBITS;
        if !is_code && !options.code.everything && options.sections.is_empty() {
            continue;
        }
        let own_tables = tables.binary_search_by_key(&section.index, |group| group.0);
        let mut relocations = reader.read(own_tables.map_or(&[], |position| &tables[position].1))?;
        if !object.is_relocatable() {
            relocations.iter_mut().for_each(|line| line.offset = line.offset.wrapping_sub(section.address));
        }
        relocations.sort_by_key(|line| line.offset);
        sections.push(Listed { section, bytes: object.contents(&section)?, relocations });
    }
    Ok(sections)
}

/// Completes the labels, and cuts the sections at them.
fn plan<'a, 'data>(
    sections: &'a [Listed<'data>],
    labels: &'a mut Labels<'data>,
    subtarget: Subtarget,
    wave_sizes: &WaveSizes,
    options: &Options,
) -> (&'a Labels<'data>, Vec<Block<'a>>) {
    let subtarget_at = |section: &Section<'_>, offset| {
        let wave_size = wave_sizes.at(Place { section: section.index, offset: offset as u64 });
        Subtarget { wave_size: wave_size.unwrap_or(subtarget.wave_size), ..subtarget }
    };
    for Listed { section, bytes, .. } in sections {
        if options.code.label_branches {
            labels.add_branch_targets(section, bytes, &InstructionSet::new(subtarget_at(section, 0)));
        }
        labels.add_start(section);
    }
    let mut blocks = Vec::new();
    for listed in sections {
        let subtarget_at = |offset| subtarget_at(&listed.section, offset);
        blocks::plan(listed, labels.of(&listed.section), options, subtarget_at, &mut blocks);
    }
    (labels, blocks)
}

struct Listing<'a> {
    options: &'a Options,
    labels: &'a Labels<'a>,
    blocks: &'a [Block<'a>],
    style: Style,
}

impl<'a> Listing<'a> {
    fn write(&self, out: &mut dyn Output) -> Result {
        let code_size: usize = self.blocks.iter().map(|block| block.body.len()).sum();
        let chunks = blocks::chunks(self.blocks);
        let mut cursor = Cursor::default();
        if code_size < LEAST_FOR_THREADS || parallel::cores() == 1 {
            let mut text = Vec::with_capacity(CHUNK_TEXT_SIZE.min(32 * code_size));
            let mut writer = self.writer(code_size);
            for chunk in chunks {
                cursor = self.format(&mut writer, chunk, cursor, None, &mut text);
                out.write_all(&text)?;
            }
            return Ok(());
        }

        // Nothing marks where instructions start, so a chunk that starts within a block guesses where the
        // one before it will end. The rare chunk that guessed wrong is formatted again.
        let spare_texts = Mutex::new(Vec::new());
        let mut corrector = None;
        let format = |writer: &mut CodeWriter<'a>, chunk| {
            let spare = spare_texts.lock().ok().and_then(|mut spare| spare.pop());
            let mut text = spare.unwrap_or_else(|| Vec::with_capacity(CHUNK_TEXT_SIZE));
            let guess = Self::guess_start(writer, chunk, &mut text);
            let end = self.format(writer, chunk, guess, None, &mut text);
            (chunk, guess, end, text)
        };
        parallel::map_in_order_with(
            chunks,
            || self.writer(code_size),
            format,
            |(chunk, guess, end, mut text)| {
                cursor = if chunk.from.is_some() && guess != cursor {
                    let writer = corrector.get_or_insert_with(|| self.writer(CHUNK_SIZE));
                    self.format(writer, chunk, cursor, None, &mut text)
                } else {
                    end
                };
                let written = out.write_all(&text);
                spare_texts.lock().into_iter().for_each(|mut spare| spare.push(std::mem::take(&mut text)));
                written
            },
        )?;
        Ok(())
    }

    /// Each line of source depends on those before it, so this takes one thread.
    fn write_with_source(&self, source: &mut SourceLines<'_>, out: &mut dyn Output) -> Result {
        let mut writer = self.writer(0);
        let (mut text, mut cursor) = (Vec::new(), Cursor::default());
        for chunk in blocks::chunks(self.blocks) {
            cursor = self.format(&mut writer, chunk, cursor, Some(source), &mut text);
            out.write_all(&text)?;
            source.take_warnings().iter().for_each(|warning| out.warn(warning));
        }
        Ok(())
    }

    fn writer(&self, code_size: usize) -> CodeWriter<'a> {
        CodeWriter::new(self.options, self.labels, self.style.address_width, code_size)
    }

    fn guess_start(writer: &mut CodeWriter<'_>, chunk: Chunk<'_>, scratch: &mut Vec<u8>) -> Cursor {
        let (Some(from), Some(block)) = (chunk.from, chunk.blocks.first()) else { return Cursor::default() };
        if block.content != Content::Code {
            return Cursor { offset: from, ..Cursor::default() };
        }
        let start = Cursor { offset: from.saturating_sub(RUN_UP).max(block.body.start), ..Cursor::default() };
        // The limit keeps each chunk within a long run of zeroes from searching for its end.
        let zero_limit = block.body.end.min(from + 2 * CHUNK_SIZE);
        writer.write(block, start, (from, zero_limit), None, scratch)
    }

    /// Replaces `text` with the chunk's. If it starts within a block, it does so at `cursor`.
    fn format(
        &self,
        writer: &mut CodeWriter<'_>,
        chunk: Chunk<'_>,
        mut cursor: Cursor,
        mut source: Option<&mut SourceLines<'_>>,
        text: &mut Vec<u8>,
    ) -> Cursor {
        text.clear();
        for (index, block) in chunk.blocks.iter().enumerate() {
            if index > 0 || chunk.from.is_none() {
                block.write_opening(self.options, self.style, text);
                cursor = Cursor { offset: block.body.start, ..Cursor::default() };
            }
            let stop = if index + 1 == chunk.blocks.len() { chunk.to } else { block.body.end };
            let limits = (stop, block.body.end);
            match (block.content, &mut source) {
                (Content::Code, None) => cursor = writer.write(block, cursor, limits, None, text),
                (Content::Code, Some(source)) => {
                    let labels = self.labels.of(&block.listed.section);
                    let mut annotate = |offset, text: &mut _| source.write(block, labels, offset, text);
                    cursor = writer.write(block, cursor, limits, Some(&mut annotate), text);
                }
                (Content::Data, _) => {
                    block.write_data(std::mem::replace(&mut cursor.offset, stop)..stop, self.options, text)
                }
                (Content::Absent, _) => {}
            }
        }
        cursor
    }
}
