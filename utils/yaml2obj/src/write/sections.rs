//! Placing a section, and filling in what its description leaves out.

use std::borrow::Cow;

use gfxobj_elf_names::{SHT_LLVM_ADDRSIG, SHT_LLVM_CALL_GRAPH_PROFILE};
use object::elf::{self, SectionType};

use super::Writer;
use super::headers::SectionHeader;
use super::indices::Referrer;
use crate::description::{Home, Info, Part, Section, Symbol};
use crate::encoder::Encoding;

/// What a section's name alone gives it, whatever its type.
#[derive(Default)]
struct ByName<'a> {
    content: Option<Cow<'a, [u8]>>,
    flags: u64,
    info: u64,
}

impl<'a> Writer<'a> {
    pub(super) fn section(&mut self, index: usize, part: &Part<'_>, section: &Section<'_>) -> SectionHeader {
        let (name, encoding) = (&*part.name, self.file.header.encoding);
        let is_null = self.file.parts[..index].iter().all(|earlier| earlier.section().is_none());
        let link = match section.link {
            Some(link) => self.resolved(self.indices.section(link, Referrer::Section(name))),
            None => usual_link(section.kind).and_then(|link| self.indices.listed_section(link)).unwrap_or(0),
        };
        let by_name = self.by_name(name, section);
        let has_place = !is_null || part.offset.is_some() || by_name.content.is_some();
        let offset = if has_place { self.seek(part.offset, section.alignment) } else { 0 };
        let flags = section.flags.unwrap_or(by_name.flags);
        let address = self.assign_address(section, flags);
        let info = match section.info {
            None => by_name.info,
            Some(Info::Number(number)) => number,
            Some(Info::Section(target)) => {
                self.resolved(self.indices.section(target, Referrer::Section(name)))
            }
            Some(Info::Symbol(target)) => self.resolved(self.indices.symbol(target, false, name)),
        };
        let size = match (by_name.content, &section.body) {
            (Some(content), _) if !(section.unstructured && has_raw_content(section)) => {
                self.append(&content)
            }
            (None, _) if is_null => section.size.unwrap_or(0),
            (_, Some(body)) => {
                let encoded = self.body(name, section, body);
                counted_size(section, self.append(&encoded), encoding)
            }
            // LLVM writes such content twice, and counts it once.
            _ if section.kind == elf::SHT_SYMTAB_SHNDX => {
                self.raw_content(index, section);
                self.raw_content(index, section)
            }
            _ => self.raw_content(index, section),
        };
        self.address = self.address.wrapping_add(size);
        SectionHeader {
            name: self.strings.section_name(name),
            kind: section.kind,
            flags,
            address,
            offset,
            size,
            link,
            info,
            alignment: section.alignment,
            entry_size: section.entry_size.unwrap_or_else(|| usual_entry_size(section.kind, name, encoding)),
        }
    }

    fn append(&mut self, content: &[u8]) -> u64 {
        self.image.append(content);
        content.len() as u64
    }

    fn raw_content(&mut self, index: usize, section: &Section<'_>) -> u64 {
        let given = self.append(section.content.as_deref().unwrap_or_default());
        let size = section.size.unwrap_or(given);
        if section.kind != elf::SHT_NOBITS || self.precedes_data_in_a_segment(index) {
            self.image.zeros(size - given);
        }
        size
    }

    /// A segment is loaded in one piece, so only at its end can a section do without room in the file.
    fn precedes_data_in_a_segment(&self, index: usize) -> bool {
        let has_data = |part: &Part<'_>| part.section().is_none_or(|section| section.kind != elf::SHT_NOBITS);
        let mut around = self.spans.iter().flatten().filter(|span| span.contains(&index));
        around.any(|span| self.file.parts[index..=*span.end()].iter().any(has_data))
    }

    fn assign_address(&mut self, section: &Section<'_>, flags: u64) -> u64 {
        let is_loaded = self.file.header.kind != elf::ET_REL && flags & elf::SHF_ALLOC.0 != 0;
        self.address = match section.address {
            Some(address) => address,
            None if is_loaded => self.address.checked_next_multiple_of(section.alignment.max(1)).unwrap_or(0),
            None => return 0,
        };
        self.address
    }

    fn by_name(&mut self, name: &str, section: &Section<'_>) -> ByName<'a> {
        let table = |bytes: &'a [u8], flags| ByName { content: Some(bytes.into()), flags, info: 0 };
        match name {
            ".strtab" => table(&self.strings.of_symbols.bytes, 0),
            ".dynstr" => table(&self.strings.dynamic.bytes, elf::SHF_ALLOC.0),
            _ if name == self.file.header.names_section => table(&self.strings.of_sections.bytes, 0),
            ".symtab" => self.symbol_table(name, section, false),
            ".dynsym" => ByName { flags: elf::SHF_ALLOC.0, ..self.symbol_table(name, section, true) },
            _ if name.starts_with(".debug_") && section.unstructured => {
                let given = self.file.debug_sections.iter().find(|(given, _)| *given == name);
                let content = given.map(|(_, bytes)| Cow::from(bytes));
                if content.is_some() && has_raw_content(section) {
                    self.faults.push(format!(
                        "cannot specify section '{name}' contents in the 'DWARF' entry and the 'Content' or 'Size' \
                         in the 'Sections' entry at the same time"
                    ));
                }
                let flags = if name == ".debug_str" { elf::SHF_MERGE.0 | elf::SHF_STRINGS.0 } else { 0 };
                ByName { content, flags, info: 0 }
            }
            _ => ByName::default(),
        }
    }

    fn symbol_table(&mut self, name: &str, section: &Section<'_>, dynamic: bool) -> ByName<'a> {
        let (key, symbols) = if dynamic {
            ("DynamicSymbols", &self.file.dynamic_symbols)
        } else {
            ("Symbols", &self.file.symbols)
        };
        for (raw_key, given) in [("Content", section.content.is_some()), ("Size", section.size.is_some())] {
            if given && section.unstructured && symbols.is_some() {
                self.faults.push(format!(
                    "cannot specify both `{raw_key}` and `{key}` for symbol table section '{name}'"
                ));
            }
        }
        let symbols = symbols.as_deref().unwrap_or_default();
        let locals = symbols.iter().take_while(|symbol| symbol.binding == elf::STB_LOCAL.0).count();
        ByName { content: Some(self.symbols(symbols, dynamic).into()), flags: 0, info: 1 + locals as u64 }
    }

    fn symbols(&mut self, symbols: &[Symbol<'_>], dynamic: bool) -> Vec<u8> {
        let encoding = self.file.header.encoding;
        let mut out = encoding.encoder();
        out.bytes.resize(symbol_size(encoding) as usize, 0);
        for (symbol, &name) in symbols.iter().zip(self.strings.symbol_names(dynamic)) {
            let home = match symbol.home {
                Home::Section(home) => {
                    self.resolved(self.indices.section(home, Referrer::Symbol(symbol.name)))
                }
                Home::Index(index) => index.into(),
            };
            let attributes = [symbol.binding << 4 | symbol.kind & 0xf, symbol.other];
            out.u32(symbol.st_name.map_or(name, u64::from));
            if encoding.is_64 {
                out.raw(&attributes).u16(home).u64(symbol.value).u64(symbol.size);
            } else {
                out.u32(symbol.value).u32(symbol.size).raw(&attributes).u16(home);
            }
        }
        out.bytes
    }
}

fn has_raw_content(section: &Section<'_>) -> bool {
    section.content.is_some() || section.size.is_some()
}

/// For some types, `EntSize` changes the size in the header but not what is written.
fn counted_size(section: &Section<'_>, written: u64, encoding: Encoding) -> u64 {
    match (section.kind, section.entry_size) {
        (elf::SHT_SYMTAB_SHNDX | elf::SHT_GNU_VERSYM | elf::SHT_GROUP, Some(size)) => {
            (written / usual_entry_size(section.kind, "", encoding)).wrapping_mul(size)
        }
        _ => written,
    }
}

fn symbol_size(encoding: Encoding) -> u64 {
    encoding.by_class(16, 24)
}

fn usual_link(kind: SectionType) -> Option<&'static str> {
    Some(match kind {
        elf::SHT_REL | elf::SHT_RELA | elf::SHT_CREL | elf::SHT_GROUP => ".symtab",
        SHT_LLVM_ADDRSIG | SHT_LLVM_CALL_GRAPH_PROFILE => ".symtab",
        elf::SHT_HASH | elf::SHT_GNU_HASH | elf::SHT_GNU_VERSYM => ".dynsym",
        elf::SHT_DYNSYM | elf::SHT_GNU_VERDEF | elf::SHT_GNU_VERNEED => ".dynstr",
        elf::SHT_SYMTAB => ".strtab",
        _ => return None,
    })
}

fn usual_entry_size(kind: SectionType, name: &str, encoding: Encoding) -> u64 {
    match kind {
        elf::SHT_SYMTAB | elf::SHT_DYNSYM => symbol_size(encoding),
        elf::SHT_RELR => encoding.word_size(),
        elf::SHT_REL | elf::SHT_DYNAMIC => 2 * encoding.word_size(),
        elf::SHT_RELA => 3 * encoding.word_size(),
        elf::SHT_GNU_VERSYM => 2,
        elf::SHT_GROUP | elf::SHT_HASH | elf::SHT_SYMTAB_SHNDX => 4,
        SHT_LLVM_CALL_GRAPH_PROFILE => 8,
        _ => u64::from(name == ".debug_str"),
    }
}
