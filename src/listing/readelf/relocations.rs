//! Relocations.

use gfxobj_code_object::{Relocation, Section, constants as elf};
use gfxobj_elf_names as names;

use super::pen::{row, say};
use super::symbols::{Lookup, Named, Table};
use super::{File, Pen};
use crate::listing::text::{Hex, llvm_hex, numbered};

const KINDS: [elf::SectionType; 4] = [elf::SHT_REL, elf::SHT_RELA, elf::SHT_CREL, elf::SHT_RELR];

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    let mut lister = Lister::new(file);
    let mut sections = file.sections.iter().filter(|section| KINDS.contains(&section.kind)).peekable();
    if !file.is_gnu() {
        out.block("Relocations [", |out| {
            for section in sections {
                let name = file.section_name(section, out);
                out.block(("Section (", section.index, ") ", name, " {"), |out| lister.entries(section, out));
            }
        });
    } else if sections.peek().is_none() {
        say!(out, "\nThere are no relocations in this file.");
    } else {
        sections.for_each(|section| lister.entries(section, out));
    }
}

/// Keeps the symbol table, which most sections share.
pub struct Lister<'f, 'a> {
    file: &'f File<'a>,
    linked: Option<(u32, Lookup<'f, 'a>)>,
}

impl<'f, 'a> Lister<'f, 'a> {
    pub fn new(file: &'f File<'a>) -> Self {
        Self { file, linked: None }
    }

    /// Lists one section; nothing if it is of another type.
    pub fn entries(&mut self, section: &Section<'_>, out: &mut Pen<'_>) {
        let file = self.file;
        if !KINDS.contains(&section.kind) {
            return;
        }
        let context = format_args!("unable to read relocations from {}", file.describe(section));
        if section.kind == elf::SHT_RELR {
            let entries = packed(file, out.check(context, file.contents(section)).unwrap_or_default());
            return self.packed_entries(section, &entries, out);
        }
        let relocations = out.check(context, file.relocations_in(section)).unwrap_or_default();
        let is_explicit = |header: &u8| section.kind == elf::SHT_CREL && header & 4 != 0;
        let has_addends = section.kind == elf::SHT_RELA
            || file.contents(section).is_ok_and(|bytes| bytes.first().is_some_and(is_explicit));
        if file.is_gnu() {
            self.title(section, relocations.len(), out);
            let columns = match file.header.is_64_bit {
                true => {
                    "    Offset             Info             Type               Symbol's Value  Symbol's Name"
                }
                false => " Offset     Info    Type                Sym. Value  Symbol's Name",
            };
            say!(out, "{columns}{}", if has_addends { " + Addend" } else { "" });
        }
        for (index, relocation) in relocations.iter().enumerate() {
            let target = self.target(section.link, relocation.symbol, out);
            if target.is_none() && relocation.symbol != 0 {
                let (what, symbol) = (file.describe(section), relocation.symbol);
                out.warn(format_args!(
                    "unable to print relocation {index} in {what}: there is no symbol {symbol}"
                ));
            } else if file.is_gnu() {
                gnu(file, relocation, has_addends, target, out);
            } else {
                llvm(file, relocation, has_addends, target, out);
            }
        }
    }

    fn title(&self, section: &Section<'_>, count: usize, out: &mut Pen<'_>) {
        let name = self.file.section_name(section, out);
        say!(out, "\nRelocation section '{name}' at offset {:#x} contains {count} entries:", section.offset);
    }

    fn target(&mut self, link: u32, index: usize, out: &mut Pen<'_>) -> Option<Named<'a>> {
        let section = self.file.sections.get(link as usize).filter(|_| link != 0 && index != 0)?;
        self.linked.take_if(|linked| linked.0 != link);
        self.linked.get_or_insert_with(|| (link, Lookup::new(self.file, section, out))).1.get(index, out)
    }

    fn packed_entries(&self, section: &Section<'_>, entries: &[(u64, Vec<u64>)], out: &mut Pen<'_>) {
        let (file, width) = (self.file, self.file.address_width());
        if !file.is_gnu() {
            let kind = match file.header.machine {
                elf::EM_X86_64 => elf::R_X86_64_RELATIVE.0,
                elf::EM_386 => elf::R_386_RELATIVE.0,
                elf::EM_AARCH64 => elf::R_AARCH64_RELATIVE.0,
                _ => 0,
            };
            for &offset in entries.iter().flat_map(|(_, addresses)| addresses) {
                llvm(file, &Relocation { offset, kind, symbol: 0, addend: 0 }, false, None, out);
            }
            return;
        }
        self.title(section, entries.iter().map(|(_, addresses)| addresses.len()).sum(), out);
        say!(out, "Index: {:width$} {:width$}  Symbolic Address", "Entry", "Address");
        let table = file.section_by_kind(elf::SHT_SYMTAB).map(|table| Table::read(file, table, out));
        let mut symbols = Vec::new();
        if let Some(table) = &table {
            let defined =
                table.symbols.iter().enumerate().filter(|(_, symbol)| symbol.raw_section != elf::SHN_UNDEF);
            symbols.extend(defined.map(|(index, symbol)| (symbol.value, table.name(index, out))));
        }
        symbols.sort();
        for (index, (entry, addresses)) in entries.iter().enumerate() {
            let mut start = format!("{index:04}:  {entry:0width$x} ");
            for &address in addresses {
                let place = match symbols[..symbols.partition_point(|(value, _)| *value <= address)].last() {
                    Some((value, name)) if *value == address => format!("  {name}"),
                    Some((value, name)) => format!("  {name} + {:#x}", address - value),
                    None => String::new(),
                };
                say!(out, "{:1$}{address:0width$x}{place}", std::mem::take(&mut start), width + 8);
            }
        }
    }
}

/// The entries of an `SHT_RELR` section, each with the addresses that it stands for.
fn packed(file: &File<'_>, bytes: &[u8]) -> Vec<(u64, Vec<u64>)> {
    let size = file.address_width() as u64 / 2;
    let mut next = 0u64;
    let decode = |bytes: &[u8]| {
        let join = |entry: u64, byte: &u8| entry << 8 | u64::from(*byte);
        let is_little = file.header.endianness == object::Endianness::Little;
        let entry = if is_little { bytes.iter().rfold(0, join) } else { bytes.iter().fold(0, join) };
        // An even entry is an address; an odd one is a map of the words that follow.
        let (start, map, span) =
            if entry & 1 == 0 { (entry, 1, 1) } else { (next, entry >> 1, 8 * size - 1) };
        next = start.wrapping_add(span * size);
        (
            entry,
            (0..span).filter(|bit| map >> bit & 1 != 0).map(|bit| start.wrapping_add(bit * size)).collect(),
        )
    };
    bytes.chunks_exact(size as usize).map(decode).collect()
}

fn type_name(file: &File<'_>, relocation: &Relocation) -> &'static str {
    names::relocation_name(file.machine(), relocation.kind).unwrap_or("Unknown")
}

fn addend_bits(file: &File<'_>, relocation: &Relocation) -> u64 {
    relocation.addend.cast_unsigned() & u64::MAX >> (64 - 4 * file.address_width())
}

fn gnu(
    file: &File<'_>,
    relocation: &Relocation,
    has_addend: bool,
    target: Option<Named<'_>>,
    out: &mut Pen<'_>,
) {
    let width = file.address_width();
    let info =
        (relocation.symbol as u64) << if file.header.is_64_bit { 32 } else { 8 } | u64::from(relocation.kind);
    let addend = has_addend.then(|| match (&target, relocation.addend) {
        (None, addend) => ("", Hex(addend.cast_unsigned(), 1)),
        (_, addend) => (if addend < 0 { " - " } else { " + " }, Hex(addend.unsigned_abs(), 1)),
    });
    let value = target.as_ref().map(|target| Hex(target.value, width));
    let name =
        target.as_ref().map_or("", |target| if target.name.is_empty() { "<null>" } else { &target.name });
    row!(out,
        0 => Hex(relocation.offset, width), 2 + width => Hex(info, width),
        3 + 2 * width => type_name(file, relocation), 26 + 2 * width => value, 37 + 2 * width => (name, addend),
    );
}

fn llvm(
    file: &File<'_>,
    relocation: &Relocation,
    has_addend: bool,
    target: Option<Named<'_>>,
    out: &mut Pen<'_>,
) {
    let name =
        target.as_ref().map_or("-", |target| if target.name.is_empty() { "<null>" } else { &target.name });
    let (kind, addend) = (type_name(file, relocation), addend_bits(file, relocation));
    if file.options.expand_relocations {
        out.block("Relocation {", |out| {
            out.hex("Offset", relocation.offset);
            out.field("Type", numbered(kind, relocation.kind));
            out.field("Symbol", numbered(name, relocation.symbol));
            if has_addend {
                out.hex("Addend", addend);
            }
        });
    } else {
        out.line((
            llvm_hex(relocation.offset),
            " ",
            kind,
            " ",
            name,
            has_addend.then(|| (" ", llvm_hex(addend))),
        ));
    }
}
