//! What a document says. Names are not yet resolved, and `None` leaves a field to the writer.

use std::borrow::Cow;

use object::elf::{FileType, Machine, SectionType};

use crate::encoder::Encoding;

pub struct Description<'a> {
    pub header: FileHeader<'a>,
    pub segments: Vec<Segment<'a>>,
    /// The file's parts in order, with those that the document leaves unsaid.
    pub parts: Vec<Part<'a>>,
    pub symbols: Option<Vec<Symbol<'a>>>,
    pub dynamic_symbols: Option<Vec<Symbol<'a>>>,
    /// The names and contents that the `DWARF` key gives.
    pub debug_sections: Vec<(&'static str, Vec<u8>)>,
}

pub struct FileHeader<'a> {
    pub encoding: Encoding,
    pub data: u64,
    pub os_abi: u8,
    pub abi_version: u8,
    pub kind: FileType,
    pub machine: Machine,
    pub flags: u64,
    pub entry: u64,
    /// The section that holds the names of sections.
    pub names_section: &'a str,
    pub e_phoff: Option<u64>,
    pub e_phentsize: Option<u64>,
    pub e_phnum: Option<u64>,
    pub e_shoff: Option<u64>,
    pub e_shentsize: Option<u64>,
    pub e_shnum: Option<u64>,
    pub e_shstrndx: Option<u64>,
}

pub struct Segment<'a> {
    pub kind: u64,
    pub flags: u64,
    /// The names of the first and last parts in it.
    pub span: Option<[&'a str; 2]>,
    pub virtual_address: u64,
    pub physical_address: u64,
    pub alignment: Option<u64>,
    pub file_size: Option<u64>,
    pub memory_size: Option<u64>,
    pub offset: Option<u64>,
}

/// A stretch of the file.
pub struct Part<'a> {
    /// Unique in the document: a suffix such as ` (1)` is not written.
    pub name: Cow<'a, str>,
    pub offset: Option<u64>,
    pub kind: PartKind<'a>,
}

pub enum PartKind<'a> {
    Section(Box<Section<'a>>),
    Fill { pattern: Vec<u8>, size: u64 },
    HeaderTable(Listing<'a>),
}

/// Which sections have a header.
pub enum Listing<'a> {
    All,
    Nothing,
    Chosen { listed: Vec<&'a str>, excluded: Vec<&'a str> },
}

#[derive(Default)]
pub struct Section<'a> {
    pub kind: SectionType,
    pub flags: Option<u64>,
    pub address: Option<u64>,
    pub link: Option<&'a str>,
    pub info: Option<Info<'a>>,
    pub alignment: u64,
    pub entry_size: Option<u64>,
    pub content: Option<Vec<u8>>,
    pub size: Option<u64>,
    /// Excludes `content` and `size`.
    pub body: Option<Body<'a>>,
    /// Whether the type gives the section no structure of its own.
    pub unstructured: bool,
    pub overrides: Overrides,
}

/// Header fields that are replaced after layout, to make broken files.
#[derive(Default)]
pub struct Overrides {
    pub sh_name: Option<u64>,
    pub sh_type: Option<u64>,
    pub sh_flags: Option<u64>,
    pub sh_offset: Option<u64>,
    pub sh_size: Option<u64>,
    pub sh_addralign: Option<u64>,
}

pub enum Info<'a> {
    Number(u64),
    Section(&'a str),
    Symbol(&'a str),
}

/// The entries of a structured section.
pub enum Body<'a> {
    /// Entries that refer to nothing else, and so are encoded as they are read.
    Encoded(Vec<u8>),
    Relr(Vec<u64>),
    Notes(Vec<Note<'a>>),
    Relocations(Vec<Relocation<'a>>),
    GroupMembers(Vec<&'a str>),
    SignificantSymbols(Vec<&'a str>),
    VersionDefinitions(Vec<VersionDefinition<'a>>),
    VersionNeeds(Vec<VersionNeed<'a>>),
}

pub struct Note<'a> {
    pub owner: &'a str,
    pub descriptor: Vec<u8>,
    pub kind: u64,
}

pub struct Relocation<'a> {
    pub offset: u64,
    pub symbol: Option<&'a str>,
    pub kind: u32,
    pub addend: i64,
}

pub struct VersionDefinition<'a> {
    pub version: u64,
    pub flags: u64,
    pub index: u64,
    pub hash: u64,
    pub names_offset: Option<u64>,
    pub names: Vec<&'a str>,
}

pub struct VersionNeed<'a> {
    pub version: u64,
    pub file: &'a str,
    pub versions: Vec<NeededVersion<'a>>,
}

pub struct NeededVersion<'a> {
    pub name: &'a str,
    pub hash: u64,
    pub flags: u64,
    pub index: u64,
}

pub struct Symbol<'a> {
    pub name: &'a str,
    pub st_name: Option<u32>,
    pub kind: u8,
    pub binding: u8,
    pub other: u8,
    pub home: Home<'a>,
    pub value: u64,
    pub size: u64,
}

/// Where a symbol is defined.
pub enum Home<'a> {
    Section(&'a str),
    Index(u16),
}

impl<'a> Part<'a> {
    pub fn section(&self) -> Option<&Section<'a>> {
        match &self.kind {
            PartKind::Section(section) => Some(section),
            _ => None,
        }
    }
}

/// A name as it goes into the file: without the ` (suffix)` that tells equal names apart.
pub fn written_name(name: &str) -> &str {
    match name.strip_suffix(')').and_then(|open| open.rsplit_once('(')) {
        Some(("", _)) => "",
        Some((stem, _)) => stem.strip_suffix(' ').unwrap_or(name),
        None => name,
    }
}
