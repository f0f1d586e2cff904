//! From a file to the [`Image`] that gives it back, with as few explicit numbers as will do.

mod fit;
mod names;
mod symbols;

use gfxobj_code_object::{CodeObject, Section as FileSection, string_at};
use gfxobj_limits::rebuild::SECTION_SIZE;
use object::{Endianness, elf};

use super::*;
use crate::bytes::number;
use crate::rebuild::row::{Named, Text};
use names::Ids;

const SHT_LLVM_BB_ADDR_MAP: elf::SectionType = elf::SectionType(0x6fff_4c0a);

struct Lifter<'a, 'data> {
    object: &'a CodeObject<'data>,
    image: Image<'data>,
    ids: Ids,
    /// For the static and the dynamic table: the image's symbol of each entry after the null one.
    entries: [Vec<usize>; 2],
    /// For each relocation table: the image's relocation of each entry.
    relocation_entries: Vec<(usize, Vec<usize>)>,
}

/// The image and its layout. `is_usable` tells whether source can refer to a symbol by a name.
///
/// It is an error if they would not give back every byte.
pub fn lift<'data>(
    object: &CodeObject<'data>,
    is_usable: &dyn Fn(&str) -> bool,
) -> Result<(Image<'data>, Placement), String> {
    if !object.header.is_64_bit || object.header.endianness != Endianness::Little {
        return Err("only 64-bit little-endian objects can be rebuilt".to_owned());
    }
    if object.sections.is_empty() {
        return Err("it has no section headers, so code cannot be told from data".to_owned());
    }
    let image =
        Image { abi_version: object.header.abi_version, flags: object.header.flags, ..Image::default() };
    let mut lifter = Lifter {
        object,
        image,
        ids: Ids::default(),
        entries: Default::default(),
        relocation_entries: Vec::new(),
    };
    lifter.sections()?;
    lifter.header();
    lifter.symbols(is_usable)?;
    lifter.relocations()?;
    lifter.dynamic_table()?;
    let placement = lifter.fit()?;
    Ok((lifter.image, placement))
}

/// Where a string that was read from a table starts in it.
fn offset_in(table: &[u8], string: &[u8]) -> u64 {
    string
        .as_ptr()
        .addr()
        .checked_sub(table.as_ptr().addr())
        .filter(|&offset| offset < table.len())
        .unwrap_or(0) as u64
}

impl<'data> Lifter<'_, 'data> {
    fn bytes(&self, index: usize) -> &'data [u8] {
        self.object
            .sections
            .get(index)
            .and_then(|section| self.object.contents(section).ok())
            .unwrap_or_default()
    }

    fn id(&self, index: usize) -> Option<Id> {
        self.image.sections.get(index).filter(|_| index != 0).map(|section| section.row.id.clone())
    }

    /// Whether a section holds addresses of code, or numbers of symbols, in a form that is not rewritten.
    fn is_tied(&self, section: &FileSection<'_>) -> bool {
        // Relocations count in its decompressed bytes.
        let is_compressed = |patched: &FileSection<'_>| patched.flags.0 & elf::SHF_COMPRESSED.0 != 0;
        let prefixes = [".debug", ".zdebug", ".eh_frame", ".stack_sizes", ".gdb_index", ".gnu_debug"];
        prefixes.iter().any(|prefix| section.name.starts_with(prefix.as_bytes()))
            || section.kind == SHT_LLVM_BB_ADDR_MAP
            || [elf::SHT_REL, elf::SHT_RELA].contains(&section.kind)
                && !section.is_allocated()
                && (!self.object.is_relocatable()
                    || self.object.sections.get(section.info as usize).is_some_and(is_compressed))
    }

    fn sections(&mut self) -> Result<(), String> {
        let object = self.object;
        self.image.sections.push(Section::default());
        for section in &object.sections[1..] {
            let versioned = [elf::SHT_GNU_VERSYM, elf::SHT_GNU_VERDEF, elf::SHT_GNU_VERNEED];
            if [elf::SHT_CREL, elf::SHT_RELR, elf::SHT_SYMTAB_SHNDX].contains(&section.kind)
                || versioned.contains(&section.kind)
            {
                return Err(format!(
                    "{} is of type {:#x}, which cannot be rebuilt",
                    section.describe(),
                    section.kind.0
                ));
            }
            if section.size > SECTION_SIZE {
                return Err(format!(
                    "{} claims {} bytes; the limit is 1 TiB",
                    section.describe(),
                    section.size
                ));
            }
            let (id, name) = self.ids.claim(section.name, ".section", &|_| true);
            let end = section.address.wrapping_add(section.size);
            let row = SectionRow {
                id,
                name,
                tied: self.is_tied(section),
                pads: section.name == b".relro_padding"
                    && section.kind == elf::SHT_NOBITS
                    && section.is_allocated()
                    && !object.is_relocatable()
                    && section.size < PAGE
                    && end % PAGE == 0,
                ..SectionRow::new("", section.kind, section.flags, section.alignment, section.entry_size)
            };
            let bytes = object.contents(section).map_err(|error| error.to_string())?.into();
            self.image.sections.push(Section { row, bytes, size: section.size });
        }
        for section in &object.sections[1..] {
            let names_section = section.flags.contains(elf::SHF_INFO_LINK)
                || [elf::SHT_REL, elf::SHT_RELA].contains(&section.kind);
            let (link, target) =
                (self.id(section.link as usize), self.id(section.info as usize).filter(|_| names_section));
            let mut words = self
                .bytes(section.index)
                .chunks_exact(4)
                .map(number)
                .take_while(|_| section.kind == elf::SHT_GROUP);
            let (group_flags, members) =
                (words.next().unwrap_or(0), words.filter_map(|index| self.id(index as usize)).collect());
            let row = &mut self.image.sections[section.index].row;
            (row.link, row.target, row.group_flags, row.members) = (link, target, group_flags, members);
        }
        Ok(())
    }

    fn header(&mut self) {
        let header = &self.object.header;
        let entry =
            self.object.place_at(header.entry).filter(|_| header.entry != 0 && !self.object.is_relocatable());
        let has_segments = header.segment_table.count != 0;
        self.image.header = HeaderRow {
            kind: Named::new(header.kind.0),
            os_abi: Some(header.os_abi.0.into()),
            entry: entry.map_or(header.entry, |place| place.offset),
            entry_section: entry.and_then(|place| self.id(place.section)),
            names: self.id(header.names_index.into()).unwrap_or_default(),
            segments_offset: if has_segments { 0 } else { header.segment_table.offset },
            segment_size: if has_segments { 0 } else { header.segment_table.entry_size.into() },
            ..HeaderRow::default()
        };
    }

    fn dynamic_table(&mut self) -> Result<(), String> {
        use elf::*;
        let Some(table) = self.object.section_by_kind(SHT_DYNAMIC) else { return Ok(()) };
        let entries = self
            .bytes(table.index)
            .chunks_exact(16)
            .map(|entry| (DynamicTag(number(&entry[..8]) as i64), number(&entry[8..])));
        let strings = self.bytes(table.link as usize);
        let section_at = |address| {
            let starting = self
                .object
                .sections
                .iter()
                .filter(|section| section.is_allocated() && section.address == address);
            starting.min_by_key(|section| section.size == 0)
        };
        let sizes = [
            (DT_STRSZ, DT_STRTAB),
            (DT_RELASZ, DT_RELA),
            (DT_RELSZ, DT_REL),
            (DT_INIT_ARRAYSZ, DT_INIT_ARRAY),
            (DT_FINI_ARRAYSZ, DT_FINI_ARRAY),
        ];
        let mut rows = Vec::new();
        for (tag, value) in entries.clone() {
            let mut row = DynamicRow { tag: Named::new(tag.0 as u64), value, ..DynamicRow::default() };
            if let Some(&(_, start)) = sizes.iter().find(|pair| pair.0 == tag) {
                if let Some(section) =
                    entries.clone().find(|entry| entry.0 == start).and_then(|entry| section_at(entry.1))
                {
                    (row.size, row.value) = (self.id(section.index), value.wrapping_sub(section.size));
                }
            } else if [DT_SYMTAB, DT_HASH, DT_GNU_HASH, DT_PLTGOT].contains(&tag)
                || sizes.iter().any(|pair| pair.1 == tag)
            {
                if let Some(section) = section_at(value) {
                    (row.address, row.value) = (self.id(section.index), 0);
                }
            } else if [DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH].contains(&tag) {
                let string = string_at(strings, value)
                    .ok_or("a string of the dynamic table lies outside its table")?;
                (row.string, row.string_at, row.value) = (Some(Text(string.to_vec())), Some(value), 0);
            } else if tag == DT_RELACOUNT {
                let relative =
                    self.image.relocations.iter().filter(|relocation| relocation.kind == R_AMDGPU_RELATIVE64);
                row.value = value.wrapping_sub(relative.count() as u64);
            }
            rows.push(row);
        }
        self.image.dynamic = rows;
        Ok(())
    }
}
