//! What llvm-objdump prints.
//!
//! [`dump`] writes the parts of an ELF file that [`Options`] asks for. The tables work on any ELF file;
//! disassembly needs an AMD GPU's.

pub mod archive;
mod blocks;
mod comment;
mod disassembly;
mod dynamic;
mod headers;
mod labels;
mod lines;
mod offloading;
mod quick_lines;
pub(crate) mod source;
mod symbolizer;
mod symbols;
#[cfg(test)]
mod tests;

pub use source::source_locations;

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use gfxobj_code_object::{self as code_object, CodeObject, Elf, Place, Section};
use gfxobj_descriptor::Descriptor;
use gfxobj_gpu::{Features, Processor};

use crate::analysis::{Kernel, Program};

pub use crate::analysis::wave_sizes::WaveSizes;
pub use disassembly::disassemble_raw;
pub use headers::{format_name, machine_names};
pub use offloading::Offloading;
pub use symbolizer::{Frame, Named, Symbolizer};

/// Which parts to print, in the order in which they appear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// The architecture and the start address.
    pub file_header: bool,
    /// Segments, the dynamic table and symbol versions.
    pub private_headers: bool,
    /// The table of sections.
    pub section_headers: bool,
    /// `.symtab`.
    pub symbols: bool,
    /// `.dynsym`.
    pub dynamic_symbols: bool,
    /// Among the instructions, if there is a disassembly.
    pub relocations: bool,
    /// The loader's relocations.
    pub dynamic_relocations: bool,
    /// The sections' bytes.
    pub contents: bool,
    /// The code.
    pub disassembly: bool,
    /// The raw bytes of `__clangast`.
    pub clang_ast: bool,
    /// LLVM's fault map.
    pub fault_map: bool,
}

/// What to print of a file, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which parts.
    pub parts: Parts,
    /// Only the sections with these names; all if empty.
    pub sections: Vec<String>,
    /// Only from this address on.
    pub start_address: Option<u64>,
    /// Only up to this address.
    pub stop_address: Option<u64>,
    /// Added to the addresses that are shown.
    pub address_shift: u64,
    /// Among the section headers.
    pub show_load_addresses: bool,
    /// Demangles C++ names.
    pub demangle: bool,
    /// For the disassembly.
    pub code: CodeOptions,
}

/// How to disassemble.
#[derive(Clone, Debug, Default)]
pub struct CodeOptions {
    /// Whose layout to follow.
    pub dialect: Dialect,
    /// In place of the processor that the file names.
    pub processor: Option<&'static Processor>,
    /// In place of those that the file suggests.
    pub features: Features,
    /// Takes every section and symbol for code.
    pub everything: bool,
    /// Only the code from these symbols to the next ones; all if empty.
    pub symbols: Vec<String>,
    /// Only these bytes, as [`kernel_extents`] gives them.
    pub extents: Option<Vec<Range<Place>>>,
    /// Lists runs of zeroes too.
    pub zeroes: bool,
    /// Of labels and relocations.
    pub hide_label_addresses: bool,
    /// Gives each branch target a label.
    pub label_branches: bool,
    /// Shows every symbol at an address, not only one.
    pub all_labels: bool,
    /// Names the source's file and line among the instructions.
    pub line_numbers: bool,
    /// Quotes the source among the instructions.
    pub source: bool,
    /// Where that source is.
    pub source_files: SourceFiles,
}

/// The layout of a disassembly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// That of llvm-objdump.
    #[default]
    Objdump,
    /// That of comgr's disassembly actions: bare labels, no kernel headers, and `<unknown>` for bad words.
    Comgr,
}

/// Where the files that debug information names are.
#[derive(Clone, Debug, Default)]
pub struct SourceFiles {
    /// What relative paths start from.
    pub folder: PathBuf,
    /// Put before absolute paths, in place of their first `strip` folders.
    pub prefix: Option<String>,
    /// See `prefix`.
    pub strip: usize,
}

/// Where a listing goes.
pub trait Output: Write {
    /// Reports something about the current file that does not end its listing.
    fn warn(&mut self, message: &str);
}

/// For a caller that wants only the text.
impl Output for Vec<u8> {
    fn warn(&mut self, _: &str) {}
}

/// Why a listing ended.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The listing could not be written.
    #[error(transparent)]
    Write(#[from] io::Error),
    /// The file is damaged.
    #[error(transparent)]
    Read(#[from] code_object::Error),
    /// The file does not allow what was asked.
    #[error("{0}")]
    Input(String),
}

/// The result of listing something.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// The code and descriptors of some kernels, in order and without overlaps.
pub fn kernel_extents(program: &Program<'_>, kernels: &[Kernel<'_>]) -> Vec<Range<Place>> {
    let sized = |start: Place, size: usize| {
        start..Place { offset: start.offset.saturating_add(size as u64), ..start }
    };
    let code = kernels.iter().filter_map(|kernel| program.extent(kernel.entry?));
    let headers = kernels.iter().filter_map(|kernel| program.object.place_of(&kernel.header?.symbol));
    let mut extents = Vec::from_iter(code.map(|extent| sized(extent.start, extent.bytes.len())));
    extents.extend(headers.map(|start| sized(start, Descriptor::SIZE)));
    extents.sort_by_key(|extent| extent.start);
    extents.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    extents
}

/// Writes the line that opens a file's listing.
pub fn heading(name: &str, format: &str, out: &mut dyn Output) -> Result {
    Ok(writeln!(out, "\n{name}:\tfile format {format}")?)
}

/// Writes what follows the [`heading`].
pub fn dump(elf: &Elf<'_>, options: &Options, out: &mut dyn Output) -> Result {
    let parts = options.parts;
    headers::check_address_range(elf, options, out);
    if parts.file_header {
        headers::file_header(elf, out)?;
    }
    if parts.private_headers {
        headers::segments(elf, out)?;
        dynamic::table(elf, out)?;
        dynamic::versions(elf, out)?;
    }
    if parts.section_headers {
        headers::sections(elf, options, out)?;
    }
    if parts.symbols {
        symbols::table(elf, symbols::Table::Static, options, out)?;
    }
    if parts.dynamic_symbols {
        symbols::table(elf, symbols::Table::Dynamic, options, out)?;
    }
    if parts.relocations && !parts.disassembly {
        symbols::relocations(elf, options, out)?;
    }
    if parts.dynamic_relocations {
        symbols::dynamic_relocations(elf, options, out)?;
    }
    if parts.contents {
        headers::contents(elf, options, out)?;
    }
    if parts.disassembly {
        disassembly::disassemble(&CodeObject::new(elf.clone())?, options, out)?;
    }
    if parts.clang_ast {
        out.write_all(options.contents_of(elf, b"__clangast")?.unwrap_or_default())?;
    }
    if parts.fault_map {
        headers::fault_map(options.contents_of(elf, b".llvm_faultmaps")?, out)?;
    }
    Ok(())
}

impl Options {
    fn takes(&self, section: &Section<'_>) -> bool {
        self.sections.is_empty() || self.sections.iter().any(|name| name.as_bytes() == section.name)
    }

    fn contents_of<'data>(&self, elf: &Elf<'data>, name: &[u8]) -> Result<Option<&'data [u8]>> {
        let section = elf.section_by_name(name).filter(|section| self.takes(section));
        Ok(section.map(|section| elf.contents(section)).transpose()?)
    }

    fn start(&self) -> u64 {
        self.start_address.unwrap_or(0)
    }

    fn stop(&self) -> u64 {
        self.stop_address.unwrap_or(u64::MAX)
    }

    fn shift_of(&self, section: &Section<'_>) -> u64 {
        if section.is_allocated() { self.address_shift } else { 0 }
    }

    fn spelling<'name>(&self, name: &'name [u8]) -> Cow<'name, [u8]> {
        if self.demangle { gfxobj_demangle::demangle(name) } else { Cow::Borrowed(name) }
    }
}

/// The digits of an address in this file.
fn address_width(elf: &Elf<'_>) -> usize {
    if elf.header.is_64_bit { 16 } else { 8 }
}
