//! An ELF file's headers, the same for both classes and byte orders.

use gfxobj_limits::object::{OVERLAPPING_RATIO, OVERLAPPING_SIZE};
use object::Endianness;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};

use crate::{Error, Result};

/// Any ELF file. Parsing reads its headers; each table is read and checked when it is asked for.
#[derive(Clone, Debug)]
pub struct Elf<'data> {
    /// The whole file.
    pub data: &'data [u8],
    /// The file header.
    pub header: Header,
    /// By index, starting with the null section.
    pub sections: Vec<Section<'data>>,
}

/// The file header, whatever its class and byte order.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// From `EI_CLASS`.
    pub is_64_bit: bool,
    /// From `EI_DATA`.
    pub endianness: Endianness,
    /// `EI_OSABI`.
    pub os_abi: elf::OsAbi,
    /// `EI_ABIVERSION`.
    pub abi_version: u8,
    /// `e_type`.
    pub kind: elf::FileType,
    /// `e_machine`.
    pub machine: elf::Machine,
    /// `e_entry`.
    pub entry: u64,
    /// `e_flags`.
    pub flags: u32,
    /// `e_version`.
    pub version: u32,
    /// `e_ehsize`.
    pub size: u16,
    /// The program headers.
    pub segment_table: Table,
    /// The section headers.
    pub section_table: Table,
    /// `e_shstrndx` as stored.
    pub names_index: u16,
}

/// Where the header says that a table is. The count is as stored: a large one is kept in section 0.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    /// In the file.
    pub offset: u64,
    /// In bytes.
    pub entry_size: u16,
    /// Of entries.
    pub count: u16,
}

/// A section header. [`Elf::contents`] gives the bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Section<'data> {
    /// Its place in the table.
    pub index: usize,
    /// Without its closing zero.
    pub name: &'data [u8],
    /// `sh_name`.
    pub name_offset: u32,
    /// `sh_type`.
    pub kind: elf::SectionType,
    /// `sh_flags`.
    pub flags: elf::SectionFlags,
    /// `sh_addr`.
    pub address: u64,
    /// `sh_offset`.
    pub offset: u64,
    /// `sh_size`.
    pub size: u64,
    /// `sh_link`.
    pub link: u32,
    /// `sh_info`.
    pub info: u32,
    /// `sh_addralign`.
    pub alignment: u64,
    /// `sh_entsize`.
    pub entry_size: u64,
}

/// A program header.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// `p_type`.
    pub kind: elf::ProgramType,
    /// `p_flags`.
    pub flags: elf::ProgramFlags,
    /// `p_offset`.
    pub offset: u64,
    /// `p_vaddr`.
    pub address: u64,
    /// `p_paddr`.
    pub physical_address: u64,
    /// `p_filesz`.
    pub file_size: u64,
    /// `p_memsz`.
    pub memory_size: u64,
    /// `p_align`.
    pub alignment: u64,
}

/// Calls a function that is generic over the file's class.
macro_rules! by_class {
    ($elf:expr, $function:ident($($argument:expr),*)) => {
        if $elf.header.is_64_bit {
            $function::<object::elf::FileHeader64<object::Endianness>>($elf, $($argument),*)
        } else {
            $function::<object::elf::FileHeader32<object::Endianness>>($elf, $($argument),*)
        }
    };
}
pub(crate) use by_class;

/// Either class of ELF file.
pub(crate) trait Class: FileHeader<Endian = Endianness> {}
impl<T: FileHeader<Endian = Endianness>> Class for T {}

impl<'data> Elf<'data> {
    /// Reads the file header, and the section headers with their names.
    pub fn parse(data: &'data [u8]) -> Result<Self> {
        let mut elf = Self::parse_header(data)?;
        elf.sections = elf.unnamed_sections()?;
        let Some(names) = elf.section_names()? else { return Ok(elf) };
        let table = elf.header.section_table;
        let mut room = Room::for_names(names);
        for section in &mut elf.sections {
            section.name = string_at(names, section.name_offset.into()).ok_or_else(|| {
                let offset = table.offset + section.index as u64 * u64::from(table.entry_size);
                Error::at(
                    offset,
                    format!("the name of section {} lies outside the string table", section.index),
                )
            })?;
            room.take(section.name, table.offset)?;
        }
        Ok(elf)
    }

    /// The first step of [`parse`](Self::parse), for a reader that shows what it can of a damaged file.
    pub fn parse_header(data: &'data [u8]) -> Result<Self> {
        match data {
            [0x7f, b'E', b'L', b'F', 1, ..] => parse::<FileHeader32<Endianness>>(data),
            [0x7f, b'E', b'L', b'F', ..] => parse::<FileHeader64<Endianness>>(data),
            _ => Err(Error::NotElf),
        }
    }

    /// The second step: the section headers, with empty names.
    pub fn unnamed_sections(&self) -> Result<Vec<Section<'data>>> {
        let sections = by_class!(self, unnamed_sections())?;
        let mut room = Room::new(self.data, "sections", "the file");
        for section in sections.iter().filter(|section| section.kind != elf::SHT_NOBITS) {
            let bytes = self.bytes(section.offset, section.size).unwrap_or_default();
            room.take(bytes, self.header.section_table.offset)?;
        }
        Ok(sections)
    }

    /// The third step: the table of section names, if the file has one.
    pub fn section_names(&self) -> Result<Option<&'data [u8]>> {
        let index = match (self.sections.first(), elf::SymbolSection(self.header.names_index)) {
            (None, _) | (_, elf::SHN_UNDEF) => return Ok(None),
            (Some(first), elf::SHN_XINDEX) => first.link,
            (_, index) => index.0.into(),
        };
        let names = self.sections.get(index as usize).ok_or_else(|| {
            Error::at(0, format!("the section names are said to be in section {index}, which does not exist"))
        })?;
        self.contents(names).map(Some)
    }

    /// Whether its machine is `EM_AMDGPU`.
    pub fn is_amd_gpu(&self) -> bool {
        self.header.machine == elf::EM_AMDGPU
    }

    /// Whether it is yet to be linked.
    pub fn is_relocatable(&self) -> bool {
        self.header.kind == elf::ET_REL
    }

    /// The first section of this name.
    pub fn section_by_name(&self, name: &[u8]) -> Option<&Section<'data>> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// The first section of this type.
    pub fn section_by_kind(&self, kind: elf::SectionType) -> Option<&Section<'data>> {
        self.sections.iter().find(|section| section.kind == kind)
    }

    /// The loaded section that holds an address, in a linked file.
    pub fn section_at(&self, address: u64) -> Option<&Section<'data>> {
        self.sections.iter().find(|section| section.is_allocated() && section.contains(address))
    }

    /// A section's bytes; none for `SHT_NOBITS`.
    pub fn contents(&self, section: &Section<'_>) -> Result<&'data [u8]> {
        if section.kind == elf::SHT_NOBITS {
            return Ok(&[]);
        }
        self.bytes(section.offset, section.size)
            .ok_or_else(|| self.cut_off(&section.describe(), section.offset, section.size))
    }

    /// Reads the program headers.
    pub fn segments(&self) -> Result<Vec<Segment>> {
        by_class!(self, segments())
    }

    /// The bytes that a segment has in the file.
    pub fn segment_contents(&self, segment: &Segment) -> Result<&'data [u8]> {
        self.bytes(segment.offset, segment.file_size)
            .ok_or_else(|| self.cut_off("a segment", segment.offset, segment.file_size))
    }

    /// The section that another names by `index`, as its link or info.
    pub(crate) fn linked(&self, from: &Section<'_>, index: u32) -> Result<&Section<'data>> {
        self.sections.get(index as usize).ok_or_else(|| {
            Error::at(
                from.offset,
                format!("{} refers to section {index}, which does not exist", from.describe()),
            )
        })
    }

    fn bytes(&self, offset: u64, size: u64) -> Option<&'data [u8]> {
        self.data.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?)
    }

    fn cut_off(&self, what: &str, offset: u64, size: u64) -> Error {
        Error::at(offset, format!("{what} takes {size} bytes, but the file ends at {:#x}", self.data.len()))
    }
}

impl Section<'_> {
    /// Whether it is loaded into memory.
    pub fn is_allocated(&self) -> bool {
        self.flags.0 & elf::SHF_ALLOC.0 != 0
    }

    /// Whether it is executable.
    pub fn is_code(&self) -> bool {
        self.flags.0 & elf::SHF_EXECINSTR.0 != 0
    }

    /// Whether an address lies in it.
    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.size
    }

    /// The section, for a message.
    pub fn describe(&self) -> String {
        match self.name {
            [] => format!("section {}", self.index),
            name => format!("section '{}'", name.escape_ascii()),
        }
    }
}

/// The string that starts at `offset` of a string table.
pub fn string_at(table: &[u8], offset: u64) -> Option<&[u8]> {
    let rest = table.get(usize::try_from(offset).ok()?..)?;
    memchr::memchr(0, rest).map(|end| &rest[..end]).or((offset == 0 && table.is_empty()).then_some(&[]))
}

/// Names may overlap in their table, and sections in their file, so a small file could claim gigabytes.
pub(crate) struct Room {
    left: usize,
    parts: &'static str,
    whole: &'static str,
}

impl Room {
    fn new(bytes: &[u8], parts: &'static str, whole: &'static str) -> Self {
        Self { left: OVERLAPPING_SIZE.max(bytes.len().saturating_mul(OVERLAPPING_RATIO)), parts, whole }
    }

    pub fn for_names(table: &[u8]) -> Self {
        Self::new(table, "names", "their string table")
    }

    /// `offset` is that of the entries that claim the parts.
    pub fn take(&mut self, part: &[u8], offset: u64) -> Result<()> {
        let Self { left, parts, whole } = self;
        *left = left.checked_sub(part.len()).ok_or_else(|| {
            Error::at(offset, format!("the {parts} add up to more than {OVERLAPPING_RATIO} times {whole}"))
        })?;
        Ok(())
    }
}

fn parse<C: Class>(data: &[u8]) -> Result<Elf<'_>> {
    if data.len() < size_of::<C>() {
        return Err(Error::at(data.len() as u64, "the file ends within its ELF header"));
    }
    let raw = C::parse(data).map_err(|error| Error::at(0, error))?;
    let endianness = raw.endian().map_err(|error| Error::at(0, error))?;
    let header = Header {
        is_64_bit: raw.is_type_64(),
        endianness,
        os_abi: raw.e_ident().os_abi,
        abi_version: raw.e_ident().abi_version,
        kind: raw.e_type(endianness),
        machine: raw.e_machine(endianness),
        entry: raw.e_entry(endianness).into(),
        flags: raw.e_flags(endianness).0,
        version: raw.e_version(endianness),
        size: raw.e_ehsize(endianness),
        segment_table: Table {
            offset: raw.e_phoff(endianness).into(),
            entry_size: raw.e_phentsize(endianness),
            count: raw.e_phnum(endianness),
        },
        section_table: Table {
            offset: raw.e_shoff(endianness).into(),
            entry_size: raw.e_shentsize(endianness),
            count: raw.e_shnum(endianness),
        },
        names_index: raw.e_shstrndx(endianness).0,
    };
    Ok(Elf { data, header, sections: Vec::new() })
}

fn unnamed_sections<'data, C: Class>(elf: &Elf<'data>) -> Result<Vec<Section<'data>>> {
    let (data, endianness) = (elf.data, elf.header.endianness);
    let raw = C::parse(data).map_err(|error| Error::at(0, error))?;
    let table_offset = raw.e_shoff(endianness).into();
    let headers = raw.section_headers(endianness, data).map_err(|error| {
        let size = u64::from(raw.e_shnum(endianness)) * size_of::<C::SectionHeader>() as u64;
        match elf.bytes(table_offset, size) {
            Some(_) => Error::at(table_offset, error),
            None => elf.cut_off("the section header table", table_offset, size),
        }
    })?;
    let read = |(index, raw): (usize, &C::SectionHeader)| Section {
        index,
        name: &[],
        name_offset: raw.sh_name(endianness),
        kind: raw.sh_type(endianness),
        flags: raw.sh_flags(endianness),
        address: raw.sh_addr(endianness).into(),
        offset: raw.sh_offset(endianness).into(),
        size: raw.sh_size(endianness).into(),
        link: raw.sh_link(endianness),
        info: raw.sh_info(endianness),
        alignment: raw.sh_addralign(endianness).into(),
        entry_size: raw.sh_entsize(endianness).into(),
    };
    Ok(headers.iter().enumerate().map(read).collect())
}

fn segments<C: Class>(elf: &Elf<'_>) -> Result<Vec<Segment>> {
    let endianness = elf.header.endianness;
    let raw = C::parse(elf.data).map_err(|error| Error::at(0, error))?;
    let headers = raw.program_headers(endianness, elf.data).map_err(|_| {
        let offset: u64 = raw.e_phoff(endianness).into();
        let (count, entry_size) = (raw.e_phnum(endianness), raw.e_phentsize(endianness));
        if usize::from(entry_size) != size_of::<C::ProgramHeader>() {
            return Error::at(0, format!("invalid e_phentsize: {entry_size}"));
        }
        let fields = format!("e_phoff = {offset:#x}, e_phnum = {count}, e_phentsize = {entry_size}");
        Error::at(
            offset,
            format!("program headers are longer than binary of size {}: {fields}", elf.data.len()),
        )
    })?;
    let read = |raw: &C::ProgramHeader| Segment {
        kind: raw.p_type(endianness),
        flags: raw.p_flags(endianness),
        offset: raw.p_offset(endianness).into(),
        address: raw.p_vaddr(endianness).into(),
        physical_address: raw.p_paddr(endianness).into(),
        file_size: raw.p_filesz(endianness).into(),
        memory_size: raw.p_memsz(endianness).into(),
        alignment: raw.p_align(endianness).into(),
    };
    Ok(headers.iter().map(read).collect())
}
