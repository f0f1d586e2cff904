//! The result of assembling, before it is laid out as a file.

use gfxobj_gpu::{CodeObjectVersion, ElfFlags};
use gfxobj_syntax::Position;
use object::elf::{SectionFlags, SectionType, SymbolBind, SymbolType, SymbolVisibility};

use crate::Runtime;

/// Sections and symbols refer to each other by their index here.
#[derive(Clone, Debug)]
pub struct Object {
    pub runtime: Runtime,
    pub version: CodeObjectVersion,
    pub flags: ElfFlags,
    /// In the order of their first use, so `.text` is first.
    pub sections: Vec<Section>,
    /// In the order of their first use. Temporary ones are here only if something refers to them.
    pub symbols: Vec<Symbol>,
    /// From `.addrsig`: the symbols whose address matters.
    pub significant_symbols: Option<Vec<usize>>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub name: Vec<u8>,
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub entry_size: u64,
    pub alignment: u64,
    pub size: u64,
    /// Empty for `SHT_NOBITS`. A relocation's field holds no part of its addend.
    pub data: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// The symbol of type `STT_SECTION`.
    pub symbol: usize,
    pub group: Option<Group>,
    /// The section that `SHF_LINK_ORDER` refers to.
    pub link: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// The symbol that names the group.
    pub signature: usize,
    pub comdat: bool,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Vec<u8>,
    pub home: Home,
    /// An offset in the section, a number, or else the alignment.
    pub value: u64,
    pub size: u64,
    pub binding: SymbolBind,
    pub kind: SymbolType,
    pub visibility: SymbolVisibility,
    /// Whether it is a `.L` label or the like, which a symbol table lists only if it must.
    pub temporary: bool,
}

/// Where a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Undefined,
    Absolute,
    Section(usize),
    Common,
    /// In the local data share, at a place that the linker picks.
    Lds,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocationKind,
    /// The symbol that the source names, even if it is local.
    pub symbol: Option<usize>,
    pub addend: i64,
    /// The size of the field in bytes; 0 for a `.reloc`, which has none.
    pub size: usize,
    pub position: Position,
}

/// An `R_AMDGPU_` number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelocationKind(pub u32);

impl RelocationKind {
    pub const NONE: Self = Self(0);
    pub const ABS32_LO: Self = Self(1);
    pub const ABS32_HI: Self = Self(2);
    pub const ABS64: Self = Self(3);
    pub const REL32: Self = Self(4);
    pub const REL64: Self = Self(5);
    pub const ABS32: Self = Self(6);
    pub const GOTPCREL: Self = Self(7);
    pub const GOTPCREL32_LO: Self = Self(8);
    pub const GOTPCREL32_HI: Self = Self(9);
    pub const REL32_LO: Self = Self(10);
    pub const REL32_HI: Self = Self(11);
    pub const REL16: Self = Self(14);

    /// Whether it leads to the symbol's entry in the global offset table.
    pub fn uses_got(self) -> bool {
        matches!(self, Self::GOTPCREL | Self::GOTPCREL32_LO | Self::GOTPCREL32_HI)
    }
}
