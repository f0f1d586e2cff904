//! An ELF file as the things that it is made of, so that its tables and addresses can be made again.

mod layout;
mod lift;
mod place;
mod segments;
mod tables;
mod write;

use std::borrow::Cow;

use foldhash::HashMap;
use gfxobj_code_object::ELFOSABI_AMDGPU_HSA;
pub use layout::*;
pub use lift::lift;
use object::elf;
pub use place::Placement;
pub use segments::default_segments;
pub use tables::Tables;

use super::row::Id;

/// The unit of loading. It is part of the source format.
const PAGE: u64 = 0x1000;
const HEADER_SIZE: u64 = 64;
const SEGMENT_HEADER_SIZE: u64 = 56;
const SECTION_HEADER_SIZE: u64 = 64;

pub const R_AMDGPU_RELATIVE64: u32 = gfxobj_assembler::RelocationKind::RELATIVE64.0;

/// All of a file but its addresses and what follows from them.
#[derive(Default)]
pub struct Image<'a> {
    pub header: HeaderRow,
    pub abi_version: u8,
    pub flags: u32,
    /// By index, starting with the null section.
    pub sections: Vec<Section<'a>>,
    pub segments: Vec<SegmentRow>,
    pub dynamic: Vec<DynamicRow>,
    /// In the order in which string tables take their names.
    pub symbols: Vec<Symbol>,
    /// Those that the file lists, in the order of their places.
    pub relocations: Vec<Relocation>,
    pub fillers: Vec<FillerRow>,
}

#[derive(Default)]
pub struct Section<'a> {
    pub row: SectionRow,
    /// Empty for `SHT_NOBITS` and for tables that are made anew.
    pub bytes: Cow<'a, [u8]>,
    pub size: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub row: SymbolRow,
    pub home: Home,
    /// In a section, an offset.
    pub value: u64,
    pub size: u64,
    pub kind: elf::SymbolType,
    pub binding: elf::SymbolBind,
    pub other: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Home {
    #[default]
    Undefined,
    Section(usize),
    /// A reserved index, such as `SHN_ABS`.
    Special(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub section: usize,
    pub offset: u64,
    pub kind: u32,
    pub target: Target,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    None,
    Symbol(usize),
    /// No symbol: the section's address joins the addend.
    Section(usize),
}

impl Symbol {
    pub fn name(&self) -> &[u8] {
        self.row.name.as_ref().map_or(self.row.id.0.as_bytes(), |name| &name.0)
    }

    pub fn section(&self) -> Option<usize> {
        if let Home::Section(section) = self.home { Some(section) } else { None }
    }

    pub fn is_local(&self) -> bool {
        self.binding == elf::STB_LOCAL
    }

    pub fn is_hidden(&self) -> bool {
        [elf::STV_HIDDEN.0, elf::STV_INTERNAL.0].contains(&(self.other & 3))
    }

    /// Whether the loader decides what it stands for.
    pub fn is_preemptible(&self) -> bool {
        self.is_in(Table::Dynamic) && (self.home == Home::Undefined || self.other & 3 == elf::STV_DEFAULT.0)
    }

    fn usual_tables(&self) -> Table {
        if self.is_local() || self.is_hidden() { Table::Static } else { Table::Both }
    }

    pub fn is_in(&self, table: Table) -> bool {
        [table, Table::Both].contains(&self.row.table.unwrap_or_else(|| self.usual_tables()))
    }
}

impl Image<'_> {
    pub fn is_relocatable(&self) -> bool {
        self.header.kind.0 == u64::from(elf::ET_REL.0)
    }

    /// Whether relocations have no addends of their own.
    pub fn keeps_addends_in_fields(&self) -> bool {
        self.is_relocatable()
            && self.header.os_abi != Some(ELFOSABI_AMDGPU_HSA.0.into())
            && self.section_of_kind(elf::SHT_RELA).is_none()
    }

    /// The symbol that stands for each section, where one does.
    pub fn section_symbols(&self) -> HashMap<Home, usize> {
        let symbols = self.symbols.iter().enumerate().rev();
        symbols
            .filter(|(_, symbol)| symbol.kind == elf::STT_SECTION && symbol.value == 0)
            .map(|(index, symbol)| (symbol.home, index))
            .collect()
    }

    pub fn section_numbers(&self) -> HashMap<&Id, usize> {
        self.sections.iter().map(|section| &section.row.id).zip(0..).skip(1).collect()
    }

    pub fn section_of_kind(&self, kind: elf::SectionType) -> Option<usize> {
        self.sections.iter().position(|section| section.row.kind() == kind)
    }
}
