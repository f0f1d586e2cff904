//! The bytes of a file whose sections have their places.

use std::borrow::Cow;

use foldhash::HashMap;
use gfxobj_assembler::{leb, put};
use object::elf;

use super::*;

/// Bytes, after their offset in the file.
type Part<'a> = (usize, Cow<'a, [u8]>);

pub(super) struct Writer<'a> {
    image: &'a Image<'a>,
    tables: &'a Tables,
    placement: &'a Placement,
    numbers: HashMap<&'a Id, usize>,
    /// Only where a section refers to symbols.
    symbols: HashMap<&'a Id, usize>,
}

impl Image<'_> {
    pub(super) fn writer<'a>(&'a self, tables: &'a Tables, placement: &'a Placement) -> Writer<'a> {
        let names_symbols =
            self.sections.iter().any(|section| matches!(section.row.role(), Role::Group | Role::Significant));
        let symbols = self.symbols.iter().map(|symbol| &symbol.row.id).zip(0..).take_while(|_| names_symbols);
        Writer { image: self, tables, placement, numbers: self.section_numbers(), symbols: symbols.collect() }
    }

    pub fn write(&self, tables: &Tables, placement: &Placement) -> Result<Vec<u8>, String> {
        let mut file = vec![0; placement.file_size as usize];
        for filler in &self.fillers {
            // The parts of the file are written over it, so it stays only where there is still a gap.
            if filler.offset == file.len() as u64 {
                file.extend_from_slice(&filler.bytes.0);
            } else if let Some(gap) =
                file.get_mut(filler.offset as usize..).and_then(|rest| rest.get_mut(..filler.bytes.0.len()))
            {
                gap.copy_from_slice(&filler.bytes.0);
            }
        }
        for (offset, bytes) in self.writer(tables, placement).parts()? {
            file[offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        Ok(file)
    }

    /// Whether [`write`](Self::write) would give `file` without fillers. It copies nothing.
    pub(super) fn gives(&self, file: &[u8], tables: &Tables, placement: &Placement) -> Result<bool, String> {
        let mut parts = self.writer(tables, placement).parts()?;
        parts.sort_by_key(|part| part.0);
        let mut end = 0;
        let all_agree = parts.iter().all(|(offset, bytes)| {
            let gap = file.get(std::mem::replace(&mut end, offset + bytes.len())..*offset);
            gap.is_some_and(|gap| gap.iter().all(|&byte| byte == 0))
                && file
                    .get(*offset..end)
                    .is_some_and(|there| std::ptr::eq(there, &**bytes) || *there == **bytes)
        });
        Ok(all_agree && end == file.len() && placement.file_size == end as u64)
    }

    /// The value in a symbol table.
    pub fn address_of(&self, symbol: &Symbol, placement: &Placement) -> u64 {
        let section = symbol.section().filter(|_| !self.is_relocatable());
        symbol.value.wrapping_add(section.map_or(0, |section| placement.sections[section].address))
    }

    /// The relocations that a section lists, in the order of their places.
    pub(super) fn relocations_of(&self, row: &SectionRow, target: usize) -> &[Relocation] {
        let all = &self.relocations[..];
        if !self.is_relocatable() {
            let first = self.sections.iter().find(|section| section.row.role() == Role::Relocations);
            return if first.is_some_and(|first| first.row.id == row.id) { all } else { &[] };
        }
        let before = |section| all.partition_point(|relocation| relocation.section < section);
        &all[before(target)..before(target + 1)]
    }

    /// The order that a table has unless its row says otherwise. A loader wants those of one symbol together.
    pub(super) fn usual_order(&self, relocations: &[Relocation], tables: &Tables) -> Vec<u64> {
        let mut order = Vec::from_iter(0..relocations.len() as u64);
        if !self.is_relocatable() {
            order.sort_by_key(|&index| {
                let Relocation { kind, target, .. } = relocations[index as usize];
                let symbol =
                    if let Target::Symbol(symbol) = target { tables.dynamics.numbers[symbol] } else { 0 };
                (kind != R_AMDGPU_RELATIVE64, symbol)
            });
        }
        order
    }
}

impl<'a> Writer<'a> {
    fn number(&self, id: Option<&Id>) -> usize {
        id.and_then(|id| self.numbers.get(id)).copied().unwrap_or(0)
    }

    fn symbol_number(&self, id: &Id) -> Option<u32> {
        self.symbols.get(id).map(|&symbol| self.tables.statics.numbers[symbol])
    }

    /// `None` for a section that takes no room in the file.
    pub fn contents(&self, index: usize) -> Result<Option<Cow<'a, [u8]>>, String> {
        let Section { row, bytes, .. } = &self.image.sections[index];
        let mut out = Vec::new();
        match row.role() {
            _ if !row.takes_room() => return Ok(None),
            Role::Padding => return Err(format!("section '{}' pads, so it must be SHT_NOBITS", row.id)),
            Role::Given => return Ok(Some(Cow::Borrowed(bytes))),
            Role::Strings | Role::Hash | Role::GnuHash => {
                return Ok(self.tables.bytes.get(&index).map(Cow::from));
            }
            Role::Symbols(table) => self.symbol_table(table, &mut out),
            Role::Dynamic => self.dynamic_table(&mut out),
            Role::Relocations => self.relocation_table(row, &mut out)?,
            Role::Group => {
                put!(out, row.group_flags as u32);
                for &member in row.members.iter().filter_map(|id| self.numbers.get(id)) {
                    put!(out, member as u32);
                }
            }
            Role::Significant => {
                for number in row.symbols.iter().filter_map(|id| self.symbol_number(id)) {
                    leb(number.into(), false, &mut out);
                }
            }
        }
        Ok(Some(out.into()))
    }

    /// All that is not empty, with its offset.
    fn parts(&self) -> Result<Vec<Part<'a>>, String> {
        let mut parts = vec![
            (0, self.headers().into()),
            (self.placement.headers.offset as usize, self.section_headers().into()),
        ];
        for (index, place) in self.placement.sections.iter().enumerate() {
            parts.extend(
                self.contents(index)?
                    .filter(|bytes| !bytes.is_empty())
                    .map(|bytes| (place.offset as usize, bytes)),
            );
        }
        Ok(parts)
    }

    fn symbol_table(&self, table: Table, out: &mut Vec<u8>) {
        let table = self.tables.symbols(table);
        out.resize(24, 0);
        for &index in &table.order {
            let symbol = &self.image.symbols[index];
            let section = match symbol.home {
                Home::Undefined => 0,
                Home::Section(section) => section as u16,
                Home::Special(index) => index,
            };
            let (info, value) =
                (symbol.binding.0 << 4 | symbol.kind.0, self.image.address_of(symbol, self.placement));
            put!(out, table.names[index], info, symbol.other, section, value, symbol.size);
        }
    }

    fn dynamic_table(&self, out: &mut Vec<u8>) {
        for (row, &string) in self.image.dynamic.iter().zip(&self.tables.dynamic_strings) {
            let place = |id| self.placement.sections[self.number(id)];
            let mut value = row.value.wrapping_add(place(row.address.as_ref()).address);
            value = value.wrapping_add(place(row.size.as_ref()).size).wrapping_add(string.into());
            if row.tag.0 == elf::DT_RELACOUNT.0 as u64 {
                let relative =
                    self.image.relocations.iter().filter(|relocation| relocation.kind == R_AMDGPU_RELATIVE64);
                value = value.wrapping_add(relative.count() as u64);
            }
            put!(out, row.tag.0, value);
        }
    }

    fn relocation_table(&self, row: &SectionRow, out: &mut Vec<u8>) -> Result<(), String> {
        let image = self.image;
        let relocations = image.relocations_of(row, self.number(row.target.as_ref()));
        let mut sorted = row.order.clone();
        sorted.sort_unstable();
        let is_permutation = sorted.into_iter().eq(0..relocations.len() as u64);
        let order =
            if is_permutation { row.order.clone() } else { image.usual_order(relocations, self.tables) };
        let table = self.tables.symbols(if image.is_relocatable() { Table::Static } else { Table::Dynamic });
        let address = |section: usize| {
            if image.is_relocatable() { 0 } else { self.placement.sections[section].address }
        };
        for index in order {
            let Relocation { section, offset, kind, target, addend } = relocations[index as usize];
            let (symbol, addend) = match target {
                Target::None => (0, addend),
                Target::Section(section) => (0, addend.wrapping_add_unsigned(address(section))),
                Target::Symbol(symbol) if table.numbers[symbol] == 0 => {
                    return Err(format!(
                        "'{}' needs the symbol '{}', which its table lacks",
                        row.id, image.symbols[symbol].row.id
                    ));
                }
                Target::Symbol(symbol) => (table.numbers[symbol], addend),
            };
            put!(out, offset.wrapping_add(address(section)), kind, symbol);
            if row.kind() == elf::SHT_RELA {
                put!(out, addend);
            }
        }
        Ok(())
    }

    /// `sh_info`, unless the row gives it.
    pub fn usual_info(&self, row: &SectionRow) -> u64 {
        match row.role() {
            Role::Symbols(table) => {
                let order = self.tables.symbols(table).order.iter();
                1 + order.take_while(|&&symbol| self.image.symbols[symbol].is_local()).count() as u64
            }
            Role::Group => row.signature.as_ref().and_then(|id| self.symbol_number(id)).unwrap_or(0).into(),
            _ => self.number(row.target.as_ref()) as u64,
        }
    }

    fn headers(&self) -> Vec<u8> {
        let Image { header, abi_version, flags, sections, segments, .. } = self.image;
        let mut out =
            [&b"\x7fELF\x02\x01\x01"[..], &[header.os_abi.unwrap_or(0) as u8, *abi_version], &[0; 7]]
                .concat();
        let entry = self.placement.sections[self.number(header.entry_section.as_ref())]
            .address
            .wrapping_add(header.entry);
        let (segments_offset, segment_size) = if segments.is_empty() {
            (header.segments_offset, header.segment_size)
        } else {
            (HEADER_SIZE, SEGMENT_HEADER_SIZE)
        };
        put!(
            out,
            header.kind.0 as u16,
            elf::EM_AMDGPU.0,
            1u32,
            entry,
            segments_offset,
            self.placement.headers.offset,
            flags
        );
        put!(out, HEADER_SIZE as u16, segment_size as u16, segments.len() as u16);
        put!(out, SECTION_HEADER_SIZE as u16, sections.len() as u16, self.number(Some(&header.names)) as u16);
        for segment in segments {
            let [offset, address, physical, file_size, memory_size] =
                segment.extent(self.image, self.placement, &self.numbers);
            put!(
                out,
                segment.kind.0 as u32,
                segment.flags as u32,
                offset,
                address,
                physical,
                file_size,
                memory_size,
                segment.align
            );
        }
        out
    }

    fn section_headers(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let names = &self.tables.section_names;
        for ((Section { row, .. }, place), name) in
            self.image.sections.iter().zip(&self.placement.sections).zip(names)
        {
            let (link, info) =
                (self.number(row.link.as_ref()), row.info.unwrap_or_else(|| self.usual_info(row)));
            put!(out, name, row.kind().0, row.flags, place.address, place.offset, place.size);
            put!(out, link as u32, info as u32, row.align, row.entry_size);
        }
        out
    }
}
