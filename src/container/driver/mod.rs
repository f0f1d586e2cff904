//! The binaries of the OpenCL drivers that came before ROCm: AMD Catalyst, AMD OpenCL 2.0 and GalliumCompute.
//!
//! Each reader gives the parts of a file as [`Span`]s, which know their offset.

pub(crate) mod catalyst;
mod code_object;
pub(crate) mod gallium;
pub(crate) mod opencl2;
mod put_back;
mod splice;

use std::fmt;
use std::ops::{Deref, Range};

pub use code_object::{to_code_object, to_editable_object};
use gfxobj_code_object::constants::SHT_NOTE;
use gfxobj_code_object::{Elf, Error, Result, Section, Symbol};
use gfxobj_elf_names::NT_AMD_HSA_ISA_VERSION;
pub use put_back::{Unstorable, put_back};

use crate::bytes::{number, read};

/// The formats of the OpenCL drivers before ROCm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Catalyst's OpenCL 1.2.
    Catalyst,
    /// Catalyst's OpenCL 2.0.
    OpenCl2,
    /// Mesa's Clover.
    Gallium,
}

impl Format {
    /// Recognises a file by its headers.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if !bytes.starts_with(b"\x7fELF") {
            return gallium::resembles(bytes).then_some(Self::Gallium);
        }
        let header = Elf::parse_header(bytes).ok()?.header;
        match (header.machine.0, header.flags) {
            (0x3f1..=0x4ff, 0) => Some(Self::Catalyst),
            (0xaf5a | 0xaf5b, 1..) => Some(Self::OpenCl2),
            _ => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Catalyst => "Catalyst OpenCL 1.2",
            Self::OpenCl2 => "AMD OpenCL 2.0",
            Self::Gallium => "GalliumCompute",
        })
    }
}

/// Bytes, and where in the file they start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span<'a> {
    /// The bytes themselves.
    pub bytes: &'a [u8],
    /// Where they start in the file.
    pub offset: usize,
}

impl<'a> Span<'a> {
    /// A whole file.
    pub fn of_file(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    /// Its place in the file.
    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.bytes.len()
    }

    /// Blames the byte at `at` of this span.
    pub fn damage(self, at: u64, cause: impl fmt::Display) -> Error {
        Error::Damaged { offset: self.offset as u64 + at.min(self.len() as u64), cause: cause.to_string() }
    }

    /// The `size` bytes at `at`, which `what` names in the error if they do not fit.
    pub fn part(self, at: u64, size: u64, what: impl fmt::Display) -> Result<Self> {
        let part = super::scanner::subrange(&(0..self.len()), at, size).ok_or_else(|| {
            let end = self.range().end;
            self.damage(at, format!("{what} needs {size} bytes, but its place ends at {end:#x}"))
        })?;
        Ok(Self { offset: self.offset + part.start, bytes: &self.bytes[part] })
    }

    /// The bytes from `at` on. An error calls them `what`.
    pub fn from(self, at: u64, what: impl fmt::Display) -> Result<Self> {
        self.part(at, (self.len() as u64).saturating_sub(at).max((at > self.len() as u64).into()), what)
    }

    /// The little-endian number of `size` bytes at `at`.
    pub fn number(self, at: u64, size: u64, what: impl fmt::Display) -> Result<u64> {
        Ok(number(&self.part(at, size, what)?))
    }

    /// The little-endian word at `at`. An error calls it `what`.
    pub fn word(self, at: u64, what: impl fmt::Display) -> Result<u32> {
        self.number(at, 4, what).map(|word| word as u32)
    }
}

impl Deref for Span<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.bytes
    }
}

/// The whole words of `bytes`.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// An ELF file that may lie inside another file, whose offsets its spans and errors use.
pub struct Nested<'a> {
    /// Where it is in the outer file.
    pub span: Span<'a>,
    /// Its headers.
    pub elf: Elf<'a>,
    /// Its symbol table.
    pub symbols: Vec<Symbol<'a>>,
    /// The first symbol of each name.
    by_name: foldhash::HashMap<&'a [u8], usize>,
}

impl<'a> Nested<'a> {
    /// Reads the headers and the symbols.
    pub fn parse(span: Span<'a>) -> Result<Self> {
        let mut nested = Self::without_symbols(span)?;
        nested.symbols = nested.checked(nested.elf.symbols())?;
        nested.by_name =
            nested.symbols.iter().enumerate().rev().map(|(index, symbol)| (symbol.name, index)).collect();
        Ok(nested)
    }

    fn without_symbols(span: Span<'a>) -> Result<Self> {
        Ok(Self {
            span,
            elf: Elf::parse(span.bytes).map_err(|error| moved(span, error))?,
            symbols: Vec::new(),
            by_name: Default::default(),
        })
    }

    fn checked<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| moved(self.span, error))
    }

    /// A section's bytes, with their place in the outer file.
    pub fn contents(&self, section: &Section<'_>) -> Result<Span<'a>> {
        let bytes = self.checked(self.elf.contents(section))?;
        Ok(Span { bytes, offset: self.span.offset + section.offset.min(self.span.len() as u64) as usize })
    }

    /// Empty if there is no such section.
    pub fn section(&self, name: &str) -> Result<Span<'a>> {
        self.elf
            .section_by_name(name.as_bytes())
            .map_or(Ok(Span::default()), |section| self.contents(section))
    }

    /// The bytes of a symbol whose value is an offset in its section.
    fn covered_by(&self, symbol: &Symbol<'_>) -> Result<Span<'a>> {
        let name = format_args!("the symbol '{}'", symbol.name.escape_ascii());
        let Some(section) = symbol.section.and_then(|index| self.elf.sections.get(index)) else {
            let table = self.elf.section_by_name(b".symtab").map_or(0, |table| table.offset);
            return Err(self.span.damage(table, format!("{name} is in no section")));
        };
        self.contents(section)?.part(symbol.value, symbol.size, name)
    }

    /// Empty if there is no such symbol.
    fn symbol(&self, name: &[&[u8]]) -> Result<Span<'a>> {
        self.named(&name.concat()).map_or(Ok(Span::default()), |symbol| self.covered_by(symbol))
    }

    fn named(&self, name: &[u8]) -> Option<&Symbol<'a>> {
        self.symbols.get(*self.by_name.get(name)?)
    }

    /// The symbols that are named so, each with the middle of its name.
    fn symbols_between(&self, start: &str, end: &str) -> impl Iterator<Item = (&'a [u8], &Symbol<'a>)> {
        self.symbols.iter().filter_map(move |symbol| {
            Some((symbol.name.strip_prefix(start.as_bytes())?.strip_suffix(end.as_bytes())?, symbol))
        })
    }

    /// The entries of a relocation section, each with its symbol.
    fn relocations(&self, name: &str) -> Result<Vec<(gfxobj_code_object::Relocation, &Symbol<'a>)>> {
        let Some(table) = self.elf.section_by_name(name.as_bytes()) else { return Ok(Vec::new()) };
        let with_symbol = |relocation: gfxobj_code_object::Relocation| {
            let missing = || format!("'{name}' refers to symbol {}, which does not exist", relocation.symbol);
            let symbol = self.symbols.get(relocation.symbol);
            Ok((relocation, symbol.ok_or_else(|| self.span.damage(table.offset, missing()))?))
        };
        self.checked(self.elf.relocations_in(table))?.into_iter().map(with_symbol).collect()
    }
}

fn moved(span: Span<'_>, error: Error) -> Error {
    match error {
        Error::Damaged { offset, cause } => span.damage(offset, cause),
        other => span.damage(0, other),
    }
}

/// Which part of an address a literal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// Bits 0 to 31.
    Low,
    /// Bits 32 to 63.
    High,
}

/// The version in an `AMD` note of type 3.
pub fn isa_version(elf: &Elf<'_>) -> Option<[u32; 3]> {
    // The drivers pack notes at four bytes, whatever their section's alignment.
    let section = elf.sections.iter().rfind(|section| section.kind == SHT_NOTE)?;
    let notes = elf.notes_in(elf.contents(section), section.offset, 4).into_iter().map_while(Result::ok);
    let note = notes
        .filter(|note| note.name == b"AMD" && note.kind == NT_AMD_HSA_ISA_VERSION && note.data.len() >= 26)
        .last()?;
    Some([4, 8, 12].map(|at| read(note.data, at, 4).unwrap_or(0) as u32))
}

/// One binary of each format, from the suite's inputs.
#[cfg(test)]
pub(crate) fn samples() -> [Vec<u8>; 3] {
    let document = |text: &str, document| {
        let options = gfxobj_yaml2obj::Options { document, ..Default::default() };
        gfxobj_yaml2obj::convert(text.replace("[[SIZE=752]]", "752").as_bytes(), &options)
            .expect("a valid description")
    };
    let both = |text| [document(text, 1), document(text, 2)].concat();
    let file = document(include_str!("../../../test/clrx/Inputs/gallium.yaml"), 1);
    let size = file.len() as u32;
    let table = [0, 0, 0, 1, 0, 0, size, size + 4, size].map(u32::to_le_bytes).concat();
    [
        both(include_str!("../../../test/clrx/Inputs/catalyst.yaml")),
        both(include_str!("../../../test/clrx/Inputs/opencl2.yaml")),
        [b"\x01\0\0\0\x01\0\0\0k", &table[..], &file].concat(),
    ]
}
