//! Symbol tables and relocations.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use gfxobj_code_object::constants as elf;
use gfxobj_code_object::{Elf, Relocation, Section, Symbol, SymbolTable};
use gfxobj_elf_names as names;

use super::{Error, Options, Output, Result, address_width};
use crate::listing::rows::write_rows;
use crate::listing::text::{Hex, Left, PIECE_SIZE, Text};

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    Static,
    Dynamic,
}

/// The section that defines a symbol, and the symbol's address.
pub fn locate<'elf, 'data>(
    elf: &'elf Elf<'data>,
    symbol: &Symbol<'_>,
) -> (Option<&'elf Section<'data>>, u64) {
    let section = symbol.section.and_then(|index| elf.sections.get(index));
    let start = section.filter(|_| elf.is_relocatable()).map_or(0, |section| section.address);
    (section, symbol.value.wrapping_add(start))
}

/// A section's symbol goes by the section's name.
fn name_of<'data>(elf: &Elf<'data>, symbol: &Symbol<'data>) -> &'data [u8] {
    match locate(elf, symbol).0 {
        Some(section) if symbol.kind == elf::STT_SECTION => section.name,
        _ => symbol.name,
    }
}

pub fn table(elf: &Elf<'_>, table: Table, options: &Options, out: &mut dyn Output) -> Result {
    let (title, kind, versions) = match table {
        Table::Static => ("", elf::SHT_SYMTAB, Vec::new()),
        Table::Dynamic => ("DYNAMIC ", elf::SHT_DYNSYM, version_column(elf)?),
    };
    writeln!(out, "\n{title}SYMBOL TABLE:")?;
    let Some(section) = elf.section_by_kind(kind) else { return Ok(()) };
    let (width, symbols) = (address_width(elf), elf.symbols_in(section)?);
    let write_row = |index: usize, line: &mut Vec<u8>| {
        let symbol = &symbols[index];
        let (section, address) = locate(elf, symbol);
        let is_common = symbol.raw_section == elf::SHN_COMMON;
        let (address, size) = if is_common { (symbol.size, symbol.value) } else { (address, symbol.size) };
        let address = address.wrapping_add(section.map_or(0, |section| options.shift_of(section)));
        if !(options.start()..=options.stop()).contains(&address) {
            return;
        }
        let home = match symbol.raw_section {
            elf::SHN_ABS => b"*ABS*",
            _ if is_common || symbol.kind == elf::STT_COMMON => b"*COM*",
            _ => section.map_or(&b"*UND*"[..], |section| section.name),
        };
        let version = versions.get(index).map(|version| (" ", Left(12, &version[..])));
        (Hex(address, width), " ", &flag_letters(symbol, table)[..], home, "\t", Hex(size, width), version)
            .write(line);
        match symbol.other.0 {
            0 => {}
            1 => " .internal".write(line),
            2 => " .hidden".write(line),
            3 => " .protected".write(line),
            other => (" 0x", Hex(other.into(), 2)).write(line),
        }
        (" ", options.spelling(name_of(elf, symbol)), "\n").write(line);
    };
    Ok(write_rows(symbols.len().saturating_sub(1), |row, line| write_row(row + 1, line), out)?)
}

fn flag_letters(symbol: &Symbol<'_>, table: Table) -> [u8; 8] {
    let is_defined = symbol.section.is_some() || symbol.raw_section == elf::SHN_ABS;
    let scope = match symbol.binding {
        elf::STB_GNU_UNIQUE => b'u',
        elf::STB_WEAK => b' ',
        _ if !is_defined => b' ',
        elf::STB_LOCAL => b'l',
        _ => b'g',
    };
    let weak = if symbol.binding == elf::STB_WEAK { b'w' } else { b' ' };
    let indirect = if symbol.kind == elf::STT_GNU_IFUNC { b'i' } else { b' ' };
    let debug = match symbol.kind {
        _ if table == Table::Dynamic => b'D',
        elf::STT_SECTION | elf::STT_FILE => b'd',
        _ => b' ',
    };
    let kind = match symbol.kind {
        elf::STT_FILE => b'f',
        elf::STT_FUNC => b'F',
        elf::STT_OBJECT | elf::STT_COMMON => b'O',
        _ => b' ',
    };
    [scope, weak, b' ', b' ', indirect, debug, kind, b' ']
}

/// For each dynamic symbol, its version: in brackets unless it is the default one of a definition.
fn version_column(elf: &Elf<'_>) -> Result<Vec<Vec<u8>>> {
    const HIDDEN: u16 = 0x8000;
    let mut versions = HashMap::default();
    for section in &elf.sections {
        versions.extend(elf.versions_in(section)?.into_iter().map(|version| (version.index, version)));
    }
    let text = |index: u16| match versions.get(&(index & !HIDDEN)).filter(|version| version.index > 1) {
        Some(version) if version.file.is_none() && index & HIDDEN == 0 => [b" ", version.name].concat(),
        Some(version) => [b"(", version.name, b")"].concat(),
        None => Vec::new(),
    };
    Ok(elf.symbol_versions()?.into_iter().map(text).collect())
}

/// A relocation with the names that it is printed with.
pub struct RelocationLine<'data> {
    pub offset: u64,
    pub kind: &'static str,
    symbol: &'data [u8],
    addend: i64,
}

impl RelocationLine<'_> {
    pub fn value(&self, options: &Options) -> impl Text {
        let sign = if self.addend < 0 { "-0x" } else { "+0x" };
        (
            options.spelling(self.symbol),
            (self.addend != 0).then_some((sign, Hex(self.addend.unsigned_abs(), 1))),
        )
    }
}

/// Reads relocation sections, and finds each symbol table that they refer to only once.
pub struct RelocationReader<'a, 'data> {
    elf: &'a Elf<'data>,
    /// With their names, by their sections' indices.
    symbols: HashMap<u32, Option<(&'data [u8], SymbolTable<'data>)>>,
}

impl<'a, 'data> RelocationReader<'a, 'data> {
    pub fn new(elf: &'a Elf<'data>) -> Self {
        Self { elf, symbols: HashMap::default() }
    }

    /// The relocation sections among `tables` by the index of the section that they patch, in file order.
    pub fn by_target(
        &self,
        tables: impl Fn(&Section<'_>) -> bool,
    ) -> Result<Vec<(usize, Vec<&'a Section<'data>>)>> {
        let mut groups: Vec<(usize, Vec<_>)> = Vec::new();
        let mut positions = HashMap::default();
        for table in self.elf.relocation_sections().filter(|table| table.size > 0 && tables(table)) {
            let target = table.info as usize;
            if target >= self.elf.sections.len() {
                let index = table.index;
                return Err(Error::Input(format!(
                    "section ({index}): unable to get a relocation target: invalid section index: {target}"
                )));
            }
            let position = *positions.entry(target).or_insert_with(|| {
                groups.push((target, Vec::new()));
                groups.len() - 1
            });
            groups[position].1.push(table);
        }
        Ok(groups)
    }

    pub fn read(&mut self, tables: &[&Section<'_>]) -> Result<Vec<RelocationLine<'data>>> {
        let (elf, mut lines) = (self.elf, Vec::new());
        for table in tables {
            let symbols = match self.symbols.entry(table.link) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(place) => *place.insert(match elf.symbol_section_for(table)? {
                    Some(section) => Some((elf.symbol_names(section)?, elf.symbol_table(section)?)),
                    None => None,
                }),
            };
            let name = |index| {
                let symbol = symbols.map_or(Ok(None), |(names, symbols)| symbols.named(index, names))?;
                symbol.map(|symbol| name_of(elf, &symbol)).ok_or_else(|| {
                    Error::Input(format!(
                        "{} refers to symbol {index}, which does not exist",
                        table.describe()
                    ))
                })
            };
            let relocations = elf.relocations_in(table)?;
            lines.reserve(relocations.len());
            for Relocation { offset, kind, symbol, addend } in relocations {
                let kind = names::relocation_name(elf.header.machine.0, kind).unwrap_or("Unknown");
                let symbol = if symbol == 0 { b"*ABS*" } else { name(symbol)? };
                lines.push(RelocationLine { offset, kind, symbol, addend });
            }
        }
        Ok(lines)
    }
}

pub fn relocations(elf: &Elf<'_>, options: &Options, out: &mut dyn Output) -> Result {
    let mut reader = RelocationReader::new(elf);
    for (target, tables) in reader.by_target(|table| !table.is_allocated() && options.takes(table))? {
        let name = elf.sections.get(target).map_or(&[][..], |section| section.name);
        out.write_all(&[b"\nRELOCATION RECORDS FOR [", name, b"]:\n"].concat())?;
        let mut lines = reader.read(&tables)?;
        lines.retain(|line| (options.start()..=options.stop()).contains(&line.offset));
        relocation_table(elf, &lines, options, out)?;
    }
    Ok(())
}

pub fn dynamic_relocations(elf: &Elf<'_>, options: &Options, out: &mut dyn Output) -> Result {
    if elf.section_by_kind(elf::SHT_DYNAMIC).is_none() {
        return Err(Error::Input("not a dynamic object".to_owned()));
    }
    let mut entries = elf.dynamic_entries()?;
    entries.retain(|entry| [elf::DT_REL, elf::DT_RELA, elf::DT_JMPREL].contains(&entry.tag));
    let is_named = |table: &&Section<'_>| entries.iter().any(|entry| entry.value == table.address);
    let tables = Vec::from_iter(elf.relocation_sections().filter(is_named));
    if tables.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nDYNAMIC RELOCATION RECORDS")?;
    relocation_table(elf, &RelocationReader::new(elf).read(&tables)?, options, out)
}

fn relocation_table(
    elf: &Elf<'_>,
    lines: &[RelocationLine<'_>],
    options: &Options,
    out: &mut dyn Output,
) -> Result {
    let width = address_width(elf);
    let mut text = Vec::with_capacity(1024);
    (Left(width, "OFFSET"), " ", Left(24, "TYPE"), " VALUE\n").write(&mut text);
    for line in lines {
        (Hex(line.offset, width), " ", Left(24, line.kind), " ", line.value(options), "\n").write(&mut text);
        if text.len() >= PIECE_SIZE {
            out.write_all(&text)?;
            text.clear();
        }
    }
    Ok(out.write_all(&text)?)
}
