//! The directives that describe a file's layout.

use gfxobj_elf_names::{self as names, EM_AMDGPU, Names};
use object::elf;

use crate::rebuild::row::{Id, Named, Text, Vocabulary, row, words};

macro_rules! vocabularies {
    ($($name:ident($most:expr) = $names:expr;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        impl Vocabulary for $name {
            const MOST: u64 = $most as u64;

            fn names() -> Names {
                $names
            }
        }
    )*};
}

vocabularies! {
    FileTypes(u16::MAX) = names::FILE_TYPES;
    SectionTypes(u32::MAX) = names::section_types(EM_AMDGPU);
    SegmentTypes(u32::MAX) = names::segment_types(EM_AMDGPU);
    DynamicTags(u64::MAX) = names::dynamic_tags(EM_AMDGPU);
    SymbolTypes(15) = names::symbol_types(EM_AMDGPU);
    Bindings(15) = names::SYMBOL_BINDINGS;
}

row! {
    HeaderRow = ".gfxobj_file" {
        kind: Named<FileTypes>,
        /// Unless `.amdgcn_target` implies it.
        os_abi: Option<u64>,
        /// Unless `.amdhsa_code_object_version` implies it.
        abi_version: Option<u64>,
        /// The bits of `e_flags` that differ from those of the target.
        flipped_flags: u64,
        /// `e_entry`, as an offset into `entry_section` if there is one.
        entry: u64,
        entry_section: Option<Id>,
        /// The string table that names the sections.
        names: Id,
        /// The sections by their offsets, unless that is their own order.
        order: Vec<Id>,
        /// How many sections precede the section headers in the file, unless all do.
        headers_after: Option<u64>,
        /// The least offset of the section headers.
        headers_offset: Option<u64>,
        /// It has none, though it is not relocatable.
        no_segments: bool,
        /// `e_phoff` and `e_phentsize` of a file without segments.
        segments_offset: u64,
        segment_size: u64,
    }
}

words! {
    /// How a string table is made.
    Strings {
        /// Each name in turn.
        #[default]
        Appended = "appended",
        /// Sorted, with names sharing their ends.
        Merged = "merged",
        /// The source gives the bytes, and missing names are appended.
        Given = "given",
    }
}

row! {
    SectionRow = ".gfxobj_section" {
        id: Id,
        name: Option<Text>,
        name_at: Option<u64>,
        kind: Named<SectionTypes>,
        flags: u64,
        align: u64,
        entry_size: u64,
        link: Option<Id>,
        /// The section that `sh_info` names.
        target: Option<Id>,
        info: Option<u64>,
        /// Where the section is unless what precedes it has grown that far.
        address: Option<u64>,
        offset: Option<u64>,
        /// Its bytes hold addresses of code, so it is dropped when code moves.
        tied: bool,
        /// It takes up the rest of its page.
        pads: bool,
        strings: Strings,
        /// A table's symbols, if not in the usual order; those of an address-significance table.
        symbols: Vec<Id>,
        /// Local symbols need not come first.
        unsorted: bool,
        buckets: Option<u64>,
        /// While a hash table made anew has this checksum, the bytes in the source stand in its place.
        stands_for: Option<u64>,
        /// For each relocation, its number among them by place, if they are not in the usual order.
        order: Vec<u64>,
        signature: Option<Id>,
        group_flags: u64,
        members: Vec<Id>,
    }
}

row! {
    SegmentRow = ".gfxobj_segment" {
        kind: Named<SegmentTypes>,
        flags: u64,
        align: u64,
        /// It starts with the file.
        headers: bool,
        sections: Vec<Id>,
        /// It ends with a page in memory.
        pads: bool,
        /// What to add to the offset, address, physical address, file size and memory size.
        adjust: Vec<i64>,
    }
}

row! {
    DynamicRow = ".gfxobj_dynamic" {
        tag: Named<DynamicTags>,
        value: u64,
        address: Option<Id>,
        size: Option<Id>,
        string: Option<Text>,
        string_at: Option<u64>,
    }
}

words! {
    Table {
        #[default]
        Both = "both",
        Static = "static",
        Dynamic = "dynamic",
    }
}

row! {
    /// A symbol's turn in the tables, and whatever the usual directives cannot say of it.
    SymbolRow = ".gfxobj_symbol" {
        id: Id,
        name: Option<Text>,
        name_at: Option<u64>,
        dynamic_name_at: Option<u64>,
        /// It may be undefined.
        import: bool,
        /// These define a symbol that no label does.
        section: Option<Id>,
        index: Option<u64>,
        value: u64,
        size: u64,
        kind: Option<Named<SymbolTypes>>,
        binding: Option<Named<Bindings>>,
        other: Option<u64>,
        table: Option<Table>,
    }
}

row! {
    /// Bytes between or after the parts of the file.
    FillerRow = ".gfxobj_filler" {
        offset: u64,
        bytes: Text,
    }
}

/// Where a section's bytes come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Given,
    Strings,
    Symbols(Table),
    Hash,
    GnuHash,
    Dynamic,
    Relocations,
    Group,
    Significant,
    Padding,
}

impl SectionRow {
    pub fn new(
        id: &str,
        kind: elf::SectionType,
        flags: elf::SectionFlags,
        align: u64,
        entry_size: u64,
    ) -> Self {
        Self { id: id.into(), kind: Named::new(kind.0), flags: flags.0, align, entry_size, ..Self::default() }
    }

    pub fn name(&self) -> &[u8] {
        self.name.as_ref().map_or(self.id.0.as_bytes(), |name| &name.0)
    }

    pub fn kind(&self) -> elf::SectionType {
        elf::SectionType(self.kind.0 as u32)
    }

    pub fn has(&self, flags: elf::SectionFlags) -> bool {
        self.flags & flags.0 != 0
    }

    pub fn takes_room(&self) -> bool {
        self.kind() != elf::SHT_NOBITS
    }

    pub fn role(&self) -> Role {
        match self.kind() {
            _ if self.tied => Role::Given,
            _ if self.pads => Role::Padding,
            elf::SHT_STRTAB => Role::Strings,
            elf::SHT_SYMTAB => Role::Symbols(Table::Static),
            elf::SHT_DYNSYM => Role::Symbols(Table::Dynamic),
            elf::SHT_HASH => Role::Hash,
            elf::SHT_GNU_HASH => Role::GnuHash,
            elf::SHT_DYNAMIC => Role::Dynamic,
            elf::SHT_REL | elf::SHT_RELA => Role::Relocations,
            elf::SHT_GROUP => Role::Group,
            names::SHT_LLVM_ADDRSIG if self.link.is_some() => Role::Significant,
            _ => Role::Given,
        }
    }

    /// Whether the source holds bytes for it.
    pub fn is_given(&self) -> bool {
        self.role() == Role::Given || self.strings == Strings::Given || self.stands_for.is_some()
    }

    /// Whether it is code or data that code can reach.
    pub fn holds_program(&self) -> bool {
        self.role() == Role::Given && self.has(elf::SHF_ALLOC) && !self.tied && self.kind() != elf::SHT_NOTE
    }
}
