//! The result of assembling, before it is laid out as a file.

use gfxobj_elf_names::{ELFOSABI_AMDGPU_HSA, ELFOSABI_AMDGPU_MESA3D, ELFOSABI_AMDGPU_PAL};
use gfxobj_gpu::{CodeObjectVersion, ElfFlags};
use gfxobj_syntax::Position;
use object::elf::{SectionFlags, SectionType, SymbolBind, SymbolType, SymbolVisibility};

use crate::Runtime;

/// Sections and symbols refer to each other by their index here.
#[derive(Clone, Debug)]
pub struct Object {
    /// Decides the ELF header's OS ABI.
    pub runtime: Runtime,
    /// Decides the ELF header's ABI version.
    pub version: CodeObjectVersion,
    /// The target, as the ELF header states it.
    pub flags: ElfFlags,
    /// In the order of their first use, so `.text` is first.
    pub sections: Vec<Section>,
    /// In the order of their first use. Temporary ones are here only if something refers to them.
    pub symbols: Vec<Symbol>,
    /// From `.addrsig`: the symbols whose address matters.
    pub significant_symbols: Option<Vec<usize>>,
}

impl Object {
    /// `EI_OSABI` and `EI_ABIVERSION`.
    pub fn abi(&self) -> [u8; 2] {
        match self.runtime {
            Runtime::Hsa => [ELFOSABI_AMDGPU_HSA.0, self.version.abi_version()],
            Runtime::Pal => [ELFOSABI_AMDGPU_PAL.0, 0],
            Runtime::Mesa => [ELFOSABI_AMDGPU_MESA3D.0, 0],
            Runtime::Unknown => [0, 0],
        }
    }
}

/// A section with its contents. Its other fields are those of an ELF section header.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// As in `.text`.
    pub name: Vec<u8>,
    /// `sh_type`.
    pub kind: SectionType,
    /// `sh_flags`.
    pub flags: SectionFlags,
    /// `sh_entsize`.
    pub entry_size: u64,
    /// In bytes.
    pub alignment: u64,
    /// In bytes, also for a section without data.
    pub size: u64,
    /// Empty for `SHT_NOBITS`. A relocation's field holds no part of its addend.
    pub data: Vec<u8>,
    /// The fields of `data` that a linker must fill.
    pub relocations: Vec<Relocation>,
    /// The symbol of type `STT_SECTION`.
    pub symbol: usize,
    /// The section group that it is in.
    pub group: Option<Group>,
    /// The section that `SHF_LINK_ORDER` refers to.
    pub link: Option<usize>,
}

/// Sections that a linker keeps or drops together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// The symbol that names the group.
    pub signature: usize,
    /// Whether a linker keeps only one group with this signature.
    pub comdat: bool,
}

/// A label, a variable, or a name that the source only refers to.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// As the source spells it, without quotes.
    pub name: Vec<u8>,
    /// What `value` means.
    pub home: Home,
    /// An offset in the section, a number, or else the alignment.
    pub value: u64,
    /// From `.size`, or 0.
    pub size: u64,
    /// Local, global or weak.
    pub binding: SymbolBind,
    /// From `.type`.
    pub kind: SymbolType,
    /// From `.hidden`, `.protected` and their kin.
    pub visibility: SymbolVisibility,
    /// Whether it is a `.L` label or the like, which a symbol table lists only if it must.
    pub temporary: bool,
}

/// Where a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In another object.
    Undefined,
    /// Nowhere: it is a number.
    Absolute,
    /// In the section with this index in [`Object::sections`].
    Section(usize),
    /// In memory that a linker allocates.
    Common,
    /// In the local data share, at a place that the linker picks.
    Lds,
}

/// A field that a linker must fill.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// Of the field, in its section.
    pub offset: u64,
    /// How the field's value is computed.
    pub kind: RelocationKind,
    /// The symbol that the source names, even if it is local.
    pub symbol: Option<usize>,
    /// Added to the symbol's address.
    pub addend: i64,
    /// The size of the field in bytes; 0 for a `.reloc`, which has none.
    pub size: usize,
    /// Where the source asks for it.
    pub position: Position,
}

/// An `R_AMDGPU_` number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelocationKind(pub u32);

impl RelocationKind {
    /// Changes nothing.
    pub const NONE: Self = Self(0);
    /// The low half of the address.
    pub const ABS32_LO: Self = Self(1);
    /// The high half of the address.
    pub const ABS32_HI: Self = Self(2);
    /// The address, in 64 bits.
    pub const ABS64: Self = Self(3);
    /// The distance from the field, in 32 bits.
    pub const REL32: Self = Self(4);
    /// The distance from the field, in 64 bits.
    pub const REL64: Self = Self(5);
    /// The address, in 32 bits.
    pub const ABS32: Self = Self(6);
    /// The distance to the symbol's GOT entry, in 32 bits.
    pub const GOTPCREL: Self = Self(7);
    /// The low half of the distance to the symbol's GOT entry.
    pub const GOTPCREL32_LO: Self = Self(8);
    /// The high half of the distance to the symbol's GOT entry.
    pub const GOTPCREL32_HI: Self = Self(9);
    /// The low half of the distance from the field.
    pub const REL32_LO: Self = Self(10);
    /// The high half of the distance from the field.
    pub const REL32_HI: Self = Self(11);
    /// An address in the same object, which the loader adds its base to.
    pub const RELATIVE64: Self = Self(13);
    /// A branch's distance in words.
    pub const REL16: Self = Self(14);

    /// Whether it leads to the symbol's entry in the global offset table.
    pub fn uses_got(self) -> bool {
        matches!(self, Self::GOTPCREL | Self::GOTPCREL32_LO | Self::GOTPCREL32_HI)
    }
}
