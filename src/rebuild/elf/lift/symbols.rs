//! Symbols from both tables as one list, and relocations in terms of it.

use foldhash::HashMap;
use gfxobj_code_object::{Section as FileSection, Symbol as FileSymbol};
use object::elf;

use super::{Lifter, offset_in};
use crate::rebuild::elf::*;

/// A symbol, and the offset of its name for the static and the dynamic table.
type Found<'data> = (FileSymbol<'data>, [Option<u64>; 2]);

fn identity<'data>(symbol: &FileSymbol<'data>) -> (&'data [u8], u64, u64, [u8; 3], u16) {
    (
        symbol.name,
        symbol.value,
        symbol.size,
        [symbol.kind.0, symbol.binding.0, symbol.other.0],
        symbol.raw_section.0,
    )
}

impl<'data> Lifter<'_, 'data> {
    pub(super) fn symbols(&mut self, is_usable: &dyn Fn(&str) -> bool) -> Result<(), String> {
        let mut found: Vec<Found<'data>> = Vec::new();
        let mut unpaired = HashMap::default();
        let tables = [elf::SHT_SYMTAB, elf::SHT_DYNSYM].map(|kind| self.object.section_by_kind(kind));
        for (which, table) in tables.iter().enumerate() {
            let Some(table) = table else { continue };
            let strings = self.bytes(table.link as usize);
            for symbol in
                self.object.symbols_in(table).map_err(|error| error.to_string())?.into_iter().skip(1)
            {
                let twin = if which == 1 { unpaired.remove(&identity(&symbol)) } else { None };
                let index = twin.unwrap_or_else(|| {
                    found.push((symbol, [None; 2]));
                    found.len() - 1
                });
                if which == 0 && tables[1].is_some() {
                    unpaired.insert(identity(&symbol), index);
                }
                found[index].1[which] = Some(offset_in(strings, symbol.name));
                self.entries[which].push(index);
            }
        }

        // A linker appends names before it sorts the symbols. A table with the sections' names is sorted itself.
        let mut order = Vec::from_iter(0..found.len());
        if !self.object.is_relocatable() {
            order.sort_by_key(|&index| (found[index].1[0].is_none(), found[index].1));
        }
        let mut ranks = vec![0; found.len()];
        order.iter().zip(0..).for_each(|(&index, rank)| ranks[index] = rank);
        self.entries.iter_mut().flatten().for_each(|entry| *entry = ranks[*entry]);

        // Where names clash, the symbols that others can see keep theirs.
        self.image.symbols = vec![Symbol::default(); found.len()];
        order.sort_by_key(|&index| found[index].0.binding == elf::STB_LOCAL);
        for index in order {
            self.image.symbols[ranks[index]] = self.symbol(&found[index], tables, is_usable)?;
        }
        self.symbols_of_sections();
        Ok(())
    }

    fn symbol(
        &mut self,
        &(symbol, [name_at, dynamic_name_at]): &Found<'_>,
        tables: [Option<&FileSection<'_>>; 2],
        is_usable: &dyn Fn(&str) -> bool,
    ) -> Result<Symbol, String> {
        let (home, value) = match symbol.section.map(|index| self.object.sections.get(index)) {
            Some(Some(section)) if self.object.is_relocatable() => {
                (Home::Section(section.index), symbol.value)
            }
            Some(Some(section)) => (Home::Section(section.index), symbol.value.wrapping_sub(section.address)),
            Some(None) => {
                return Err(format!(
                    "the symbol '{}' is in a section that does not exist",
                    symbol.name.escape_ascii()
                ));
            }
            None if symbol.raw_section.0 == 0 => (Home::Undefined, symbol.value),
            None => (Home::Special(symbol.raw_section.0), symbol.value),
        };
        let prefix = if symbol.kind == elf::STT_SECTION { "section" } else { "symbol" };
        let (id, name) = self.ids.claim(symbol.name, prefix, is_usable);
        let row = SymbolRow { id, name, name_at, dynamic_name_at, ..SymbolRow::default() };
        let FileSymbol { size, kind, binding, other, .. } = symbol;
        let mut lifted = Symbol { row, home, value, size, kind, binding, other: other.0 };
        let is_usual = |(table, exists, is_in): (Table, Option<_>, Option<u64>)| {
            exists.is_none() || lifted.is_in(table) == is_in.is_some()
        };
        if ![(Table::Static, tables[0], name_at), (Table::Dynamic, tables[1], dynamic_name_at)]
            .into_iter()
            .all(is_usual)
        {
            lifted.row.table = Some(match (name_at, dynamic_name_at) {
                (Some(_), Some(_)) => Table::Both,
                (Some(_), None) => Table::Static,
                (None, _) => Table::Dynamic,
            });
        }
        Ok(lifted)
    }

    /// Names the symbols that groups and address-significance tables give by number.
    fn symbols_of_sections(&mut self) {
        for section in &self.object.sections {
            let id = |number: u64| {
                let symbol = self.entries[0].get(usize::try_from(number).ok()?.checked_sub(1)?)?;
                Some(self.image.symbols[*symbol].row.id.clone())
            };
            match self.image.sections[section.index].row.role() {
                Role::Group => self.image.sections[section.index].row.signature = id(section.info.into()),
                Role::Significant => {
                    let mut rest = gimli::EndianSlice::new(self.bytes(section.index), gimli::LittleEndian);
                    let numbers = std::iter::from_fn(|| gimli::leb128::read::unsigned(&mut rest).ok());
                    self.image.sections[section.index].row.symbols = numbers.filter_map(id).collect();
                }
                _ => {}
            }
        }
    }

    pub(super) fn relocations(&mut self) -> Result<(), String> {
        let object = self.object;
        let mut all = Vec::new();
        for table in object.relocation_sections().filter(|table| !self.image.sections[table.index].row.tied) {
            let first = all.len();
            for entry in object.relocations_in(table).map_err(|error| error.to_string())? {
                if gfxobj_elf_names::AMDGPU_RELOCATIONS.name(entry.kind.into()).is_none() {
                    return Err(format!(
                        "{} has a relocation of the unknown type {}",
                        table.describe(),
                        entry.kind
                    ));
                }
                let relocation = self.relocation(table, &entry);
                all.push(relocation.ok_or_else(|| {
                    format!(
                        "the relocation of {:#x} in {} refers to nothing that exists",
                        entry.offset,
                        table.describe()
                    )
                })?);
            }
            self.relocation_entries.push((table.index, Vec::from_iter(first..all.len())));
        }
        let mut order = Vec::from_iter(0..all.len());
        order.sort_by_key(|&index| (all[index].section, all[index].offset));
        let mut ranks = vec![0; all.len()];
        order.iter().zip(0..).for_each(|(&index, rank)| ranks[index] = rank);
        self.relocation_entries
            .iter_mut()
            .flat_map(|(_, entries)| entries)
            .for_each(|entry| *entry = ranks[*entry]);
        self.image.relocations = order.into_iter().map(|index| all[index]).collect();
        Ok(())
    }

    fn relocation(
        &self,
        table: &FileSection<'_>,
        entry: &gfxobj_code_object::Relocation,
    ) -> Option<Relocation> {
        let object = self.object;
        let (section, offset) = if object.is_relocatable() {
            (table.info as usize, entry.offset)
        } else {
            object.place_at(entry.offset).map(|place| (place.section, place.offset))?
        };
        self.image
            .sections
            .get(section)
            .filter(|patched| patched.row.role() == Role::Given && offset <= patched.size)?;
        let ends_section = || {
            let mut loaded = object.sections.iter().filter(|section| section.is_allocated());
            loaded.find(|section| section.address.wrapping_add(section.size) == entry.addend as u64)
        };
        let (target, addend) = match entry.symbol.checked_sub(1) {
            Some(number) => (
                Target::Symbol(*self.entries[usize::from(!object.is_relocatable())].get(number)?),
                entry.addend,
            ),
            None if entry.kind == R_AMDGPU_RELATIVE64 && !object.is_relocatable() => {
                let home = object
                    .section_at(entry.addend as u64)
                    .filter(|home| self.image.sections[home.index].row.holds_program());
                let home = home
                    .or_else(ends_section)
                    .filter(|home| self.image.sections[home.index].row.role() == Role::Given)?;
                (Target::Section(home.index), entry.addend.wrapping_sub_unsigned(home.address))
            }
            None => (Target::None, entry.addend),
        };
        Some(Relocation { section, offset, kind: entry.kind, target, addend })
    }
}
