//! Function names, line numbers and source lines among the instructions, from DWARF.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Read, Write};

use addr2line::gimli::{Dwarf, DwarfSections, EndianSlice, LittleEndian};
use gfxobj_assembler::RelocationKind;
use gfxobj_code_object::constants as elf;
use gfxobj_code_object::{Elf, Section};
use gfxobj_limits::object::DEBUG_SECTION_SIZE;

use super::blocks::Block;
use super::labels::{Label, last_before};
use super::{Error, Options, Output, Result, SourceFiles};
use crate::bytes;

pub struct SourceLines<'a> {
    options: &'a Options,
    is_relocatable: bool,
    context: Option<addr2line::Context<EndianSlice<'a, LittleEndian>>>,
    last_function: Vec<u8>,
    last_path: String,
    last_line: Option<u32>,
    /// The lines of each file that was asked for; `None` if it cannot be read.
    files: HashMap<String, Option<Vec<Vec<u8>>>>,
    warnings: Vec<String>,
}

impl SourceLines<'_> {
    /// Calls `body` with the debug information of `elf`. Without any, only functions are named.
    pub fn with(
        elf: &Elf<'_>,
        options: &Options,
        out: &mut dyn Output,
        body: impl FnOnce(&mut SourceLines<'_>, &mut dyn Output) -> Result,
    ) -> Result {
        let sections = debug_sections(elf);
        let context = sections.as_ref().map_err(Error::to_string).and_then(line_context);
        if let Err(error) = &context {
            out.warn(&format!("failed to parse debug information: {error}"));
        }
        let mut source = SourceLines {
            options,
            is_relocatable: elf.is_relocatable(),
            context: context.ok(),
            last_function: Vec::new(),
            last_path: String::new(),
            last_line: None,
            files: HashMap::new(),
            warnings: Vec::new(),
        };
        body(&mut source, out)
    }

    /// Appends what has changed since the last instruction, for the one at `offset`.
    pub fn write(&mut self, block: &Block<'_>, labels: &[Label<'_>], offset: usize, out: &mut Vec<u8>) {
        let section = &block.listed.section;
        let function = function_at(labels, block.address(offset));
        let function = function.map_or(&[][..], |label| label.spelling(self.options));
        let is_new_function = function != self.last_function;
        if is_new_function {
            function.clone_into(&mut self.last_function);
        }
        let names_function = is_new_function && !function.is_empty() && self.options.code.line_numbers;
        if names_function {
            let brackets: &[u8] = if function.ends_with(b"()") { b"" } else { b"()" };
            out.extend([b"; ", function, brackets, b":\n"].concat());
        }

        let address = if self.is_relocatable {
            stand_in_address(section.index) + offset as u64
        } else {
            block.address(offset)
        };
        let location = self.context.as_ref().and_then(|context| context.find_location(address).ok()?);
        let Some((path, line)) = location.and_then(|location| location.file.zip(location.line)) else {
            self.last_line = None;
            return;
        };
        let is_new_line = self.last_line != Some(line) || self.last_path != path;
        if !is_new_line && !names_function {
            return;
        }
        self.last_line = Some(line);
        path.clone_into(&mut self.last_path);
        let files = &self.options.code.source_files;
        let path = files.relocate(path);
        if self.options.code.line_numbers {
            let _ = writeln!(out, "; {path}:{line}");
        }
        if self.options.code.source && is_new_line {
            self.write_source(files, path, line, out);
        }
    }

    fn write_source(&mut self, files: &SourceFiles, path: String, line: u32, out: &mut Vec<u8>) {
        let lines = self.files.entry(path.clone()).or_insert_with(|| {
            let lines = files.read_lines(&path);
            self.warnings.extend(lines.is_none().then(|| format!("failed to find source {path}")));
            lines
        });
        match lines.as_ref().map(|lines| lines.get((line as usize).wrapping_sub(1))) {
            Some(Some(text)) => out.extend([b"; ", &text[..], b"\n"].concat()),
            Some(None) => {
                self.warnings
                    .push(format!("debug info line number {line} exceeds the number of lines in {path}"));
            }
            None => {}
        }
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}

fn debug_sections<'data>(elf: &Elf<'data>) -> Result<DwarfSections<Cow<'data, [u8]>>> {
    DwarfSections::load(|id| match elf.section_by_name(id.name().as_bytes()) {
        Some(section) => debug_section(elf, section),
        None => Ok(Cow::Borrowed(&[][..])),
    })
}

fn line_context<'a>(
    sections: &'a DwarfSections<Cow<'_, [u8]>>,
) -> std::result::Result<addr2line::Context<EndianSlice<'a, LittleEndian>>, String> {
    let dwarf: Dwarf<_> = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
    addr2line::Context::from_dwarf(dwarf).map_err(|error| error.to_string())
}

/// The source file and line of each place, where the debug information gives one.
pub fn source_locations(
    elf: &Elf<'_>,
    places: impl Iterator<Item = gfxobj_code_object::Place>,
) -> Vec<Option<(String, u32)>> {
    with_source_locations(elf, |locate| places.map(locate).collect())
}

/// What gives the source file and line of a place.
pub(crate) type Locate<'a> = &'a dyn Fn(gfxobj_code_object::Place) -> Option<(String, u32)>;

/// Reads the debug information once, for any number of questions.
pub(crate) fn with_source_locations<T>(elf: &Elf<'_>, body: impl FnOnce(Locate<'_>) -> T) -> T {
    let sections = debug_sections(elf).ok();
    let context = sections.as_ref().and_then(|sections| line_context(sections).ok());
    let locate = |place: gfxobj_code_object::Place| {
        let section = elf.sections.get(place.section)?;
        let start = if elf.is_relocatable() { stand_in_address(section.index) } else { section.address };
        let location = context.as_ref()?.find_location(start.wrapping_add(place.offset)).ok()??;
        location.file.map(str::to_owned).zip(location.line)
    };
    body(&locate)
}

/// The largest symbol among the last ones before `address`, unless it has a size and ends earlier.
fn function_at<'a>(labels: &'a [Label<'a>], address: u64) -> Option<&'a Label<'a>> {
    let start = last_before(labels, address)?.address;
    let there = labels[labels.partition_point(|label| label.address < start)..].iter();
    let symbols = there.take_while(|label| label.address == start).filter(|label| label.is_symbol);
    symbols.max_by_key(|label| label.size).filter(|label| label.size == 0 || address - start < label.size)
}

impl SourceFiles {
    fn relocate(&self, path: &str) -> String {
        let Some(prefix) = self.prefix.as_deref().filter(|_| path.starts_with('/')) else {
            return path.into();
        };
        let cut =
            path.match_indices('/').take(self.strip.saturating_add(1)).last().map_or(0, |slash| slash.0);
        [prefix.trim_end_matches('/'), &path[cut..]].concat()
    }

    /// `None` if the path is not a file that can be read.
    pub fn read_lines(&self, path: &str) -> Option<Vec<Vec<u8>>> {
        // The object chose the path, and a device or a pipe might never end.
        let text = std::fs::read(Some(self.folder.join(path)).filter(|path| path.is_file())?).ok()?;
        let lines =
            text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).split_inclusive(|&byte| byte == b'\n');
        let bare =
            |line: &[u8]| line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line).to_vec();
        Some(lines.map(bare).collect())
    }
}

/// All sections of a relocatable file start at 0, so each gets an address of its own.
pub fn stand_in_address(section: usize) -> u64 {
    (section as u64) << 32
}

/// A debug section's bytes, decompressed and relocated.
pub fn debug_section<'data>(elf: &Elf<'data>, section: &Section<'_>) -> Result<Cow<'data, [u8]>> {
    let mut bytes = Cow::Borrowed(elf.contents(section)?);
    if section.flags.0 & elf::SHF_COMPRESSED.0 != 0 {
        let unreadable = || Error::Input(format!("{} cannot be decompressed", section.describe()));
        bytes = decompress(&bytes).ok_or_else(unreadable)?.into();
    }
    let patches_it = |table: &&Section<'_>| elf.is_relocatable() && table.info as usize == section.index;
    for table in elf.relocation_sections().filter(patches_it) {
        let symbols = elf.symbols_for(table)?;
        for relocation in elf.relocations_in(table)? {
            let Some(symbol) = symbols.get(relocation.symbol) else { continue };
            let (width, start) = match RelocationKind(relocation.kind) {
                RelocationKind::ABS32 => (4, 0),
                RelocationKind::ABS64 => {
                    let is_code = |&index: &usize| elf.sections.get(index).is_some_and(Section::is_code);
                    (8, symbol.section.filter(is_code).map_or(0, stand_in_address))
                }
                _ => continue,
            };
            let value = start.wrapping_add(symbol.value).wrapping_add_signed(relocation.addend);
            bytes::write(bytes.to_mut(), relocation.offset as usize, width, value);
        }
    }
    Ok(bytes)
}

fn decompress(bytes: &[u8]) -> Option<Vec<u8>> {
    let (header, packed) =
        object::pod::from_bytes::<elf::CompressionHeader64<object::LittleEndian>>(bytes).ok()?;
    let reader: Box<dyn Read> = match header.ch_type.get(object::LittleEndian) {
        elf::ELFCOMPRESS_ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        elf::ELFCOMPRESS_ZSTD => Box::new(zstd::Decoder::with_buffer(packed).ok()?),
        _ => return None,
    };
    let size = Some(header.ch_size.get(object::LittleEndian)).filter(|&size| size <= DEBUG_SECTION_SIZE)?;
    let mut plain = Vec::new();
    reader.take(size).read_to_end(&mut plain).ok().map(|_| plain)
}
