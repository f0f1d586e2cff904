//! Symbol tables.

use object::read::elf::Sym;
use object::{Endianness, U32, elf};

use crate::elf::Room;
use crate::{Elf, Error, Result, Section, string_at};

/// An entry of a symbol table.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'data> {
    /// As stored, so perhaps mangled.
    pub name: &'data [u8],
    /// `st_name`.
    pub name_offset: u32,
    /// An address; in a relocatable file, an offset into the section.
    pub value: u64,
    /// In bytes; 0 if it is not known.
    pub size: u64,
    /// Function, object and so on.
    pub kind: elf::SymbolType,
    /// Local, global or weak.
    pub binding: elf::SymbolBind,
    /// `st_other`, which holds the visibility.
    pub other: elf::SymbolOther,
    /// `st_shndx` as stored, which tells undefined, absolute and common symbols apart.
    pub raw_section: elf::SymbolSection,
    /// The index of the section that defines the symbol. A damaged file may not have that many.
    pub section: Option<usize>,
}

/// A symbol table whose entries are read as they are asked for. Relocations often need few of them.
#[derive(Clone, Copy, Debug)]
pub struct SymbolTable<'data> {
    entries: Entries<'data>,
    large_indexes: &'data [U32<Endianness>],
    endianness: Endianness,
    offset: u64,
}

#[derive(Clone, Copy, Debug)]
enum Entries<'data> {
    Narrow(&'data [elf::Sym32<Endianness>]),
    Wide(&'data [elf::Sym64<Endianness>]),
}

impl<'data> Elf<'data> {
    /// The symbols of `.symtab`, or of `.dynsym` in a stripped file; by index, starting with the null one.
    pub fn symbols(&self) -> Result<Vec<Symbol<'data>>> {
        let table = self.section_by_kind(elf::SHT_SYMTAB).filter(|table| table.size > table.entry_size);
        let table = table.or_else(|| self.section_by_kind(elf::SHT_DYNSYM));
        table.map_or(Ok(Vec::new()), |table| self.symbols_in(table))
    }

    /// The symbols of one table, by index.
    pub fn symbols_in(&self, table: &Section<'_>) -> Result<Vec<Symbol<'data>>> {
        let (names, entries) = (self.symbol_names(table)?, self.symbol_table(table)?);
        let (mut symbols, mut room) = (Vec::with_capacity(entries.count()), Room::for_names(names));
        while let Some(symbol) = entries.named(symbols.len(), names)? {
            room.take(symbol.name, table.offset)?;
            symbols.push(symbol);
        }
        Ok(symbols)
    }

    /// The same with empty names, which a damaged string table cannot stop.
    pub fn unnamed_symbols_in(&self, table: &Section<'_>) -> Result<Vec<Symbol<'data>>> {
        let entries = self.symbol_table(table)?;
        let mut symbols = Vec::with_capacity(entries.count());
        symbols.extend((0..).map_while(|index| entries.unnamed(index)));
        Ok(symbols)
    }

    /// Refuses, as [`symbols_in`](Self::symbols_in) does, `names` that overlap so that they add up to too much.
    pub fn check_name_sizes(table: &Section<'_>, symbols: &[Symbol<'_>], names: &[u8]) -> Result<()> {
        let mut room = Room::for_names(names);
        let mut all = symbols.iter().filter_map(|symbol| string_at(names, symbol.name_offset.into()));
        all.try_for_each(|name| room.take(name, table.offset))
    }

    /// The symbols that a relocation section's entries refer to.
    pub fn symbols_for(&self, relocations: &Section<'_>) -> Result<Vec<Symbol<'data>>> {
        self.symbol_section_for(relocations)?.map_or(Ok(Vec::new()), |table| self.symbols_in(table))
    }

    /// The section that holds them, if there is one.
    pub fn symbol_section_for(&self, relocations: &Section<'_>) -> Result<Option<&Section<'data>>> {
        let table = self.linked(relocations, relocations.link)?;
        Ok([elf::SHT_SYMTAB, elf::SHT_DYNSYM].contains(&table.kind).then_some(table))
    }

    /// The string table of a symbol table.
    pub fn symbol_names(&self, table: &Section<'_>) -> Result<&'data [u8]> {
        self.contents(self.linked(table, table.link)?)
    }

    /// One table, with no entry read yet.
    pub fn symbol_table(&self, table: &Section<'_>) -> Result<SymbolTable<'data>> {
        let extends =
            |other: &&Section<'_>| other.kind == elf::SHT_SYMTAB_SHNDX && other.link as usize == table.index;
        let large_indexes =
            self.sections.iter().find(extends).map_or(Ok(&[][..]), |section| self.entries(section))?;
        let entries = match self.header.is_64_bit {
            true => Entries::Wide(self.entries(table)?),
            false => Entries::Narrow(self.entries(table)?),
        };
        Ok(SymbolTable { entries, large_indexes, endianness: self.header.endianness, offset: table.offset })
    }
}

impl<'data> SymbolTable<'data> {
    /// The symbol at `index`, with an empty name.
    #[inline]
    pub fn unnamed(&self, index: usize) -> Option<Symbol<'data>> {
        Some(match self.entries {
            Entries::Narrow(entries) => self.read(index, entries.get(index)?),
            Entries::Wide(entries) => self.read(index, entries.get(index)?),
        })
    }

    /// The symbol at `index`, with its name from the [string table](Elf::symbol_names).
    #[inline]
    pub fn named(&self, index: usize, names: &'data [u8]) -> Result<Option<Symbol<'data>>> {
        let Some(symbol) = self.unnamed(index) else { return Ok(None) };
        let name = string_at(names, symbol.name_offset.into()).ok_or_else(|| {
            let offset = self.offset + (index * self.entry_size()) as u64;
            Error::at(offset, format!("the name of symbol {index} lies outside the string table"))
        })?;
        Ok(Some(Symbol { name, ..symbol }))
    }

    fn count(&self) -> usize {
        match self.entries {
            Entries::Narrow(entries) => entries.len(),
            Entries::Wide(entries) => entries.len(),
        }
    }

    fn entry_size(&self) -> usize {
        match self.entries {
            Entries::Narrow(_) => size_of::<elf::Sym32<Endianness>>(),
            Entries::Wide(_) => size_of::<elf::Sym64<Endianness>>(),
        }
    }

    #[inline]
    fn read(&self, index: usize, raw: &impl Sym<Endian = Endianness>) -> Symbol<'data> {
        let raw_section = raw.st_shndx(self.endianness);
        let section = match raw_section {
            elf::SHN_XINDEX => self.large_indexes.get(index).map(|large| large.get(self.endianness) as usize),
            elf::SymbolSection(0 | 0xff00..) => None,
            elf::SymbolSection(index) => Some(index.into()),
        };
        Symbol {
            name: &[],
            name_offset: raw.st_name(self.endianness),
            value: raw.st_value(self.endianness).into(),
            size: raw.st_size(self.endianness).into(),
            kind: raw.st_type(),
            binding: raw.st_bind(),
            other: raw.st_other(),
            raw_section,
            section,
        }
    }
}
