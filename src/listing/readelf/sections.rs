//! The section headers.

use gfxobj_code_object::{Section, constants as elf};
use gfxobj_elf_names::{self as names, Constant};

use super::pen::{by_name, row, say};
use super::symbols::Table;
use super::{File, Pen, relocations};
use crate::listing::text::{Hex, Right, numbered};

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    if file.is_gnu() {
        return gnu(file, out);
    }
    let symbols = file.section_by_kind(elf::SHT_SYMTAB).filter(|_| file.options.section_symbols);
    let symbols = symbols.map(|table| Table::read(file, table, out));
    let mut relocations = relocations::Lister::new(file);
    out.block("Sections [", |out| {
        for section in &file.sections {
            out.block("Section {", |out| {
                fields(file, section, out);
                if file.options.section_relocations {
                    out.block("Relocations [", |out| relocations.entries(section, out));
                }
                if file.options.section_symbols {
                    out.block("Symbols [", |out| {
                        symbols.iter().for_each(|table| table.list_within(section, out))
                    });
                }
                if file.options.section_data && section.kind != elf::SHT_NOBITS {
                    match file.contents(section) {
                        Ok(bytes) => out.binary("SectionData", bytes),
                        Err(error) => out.fail(error),
                    }
                }
            });
        }
    });
}

fn set_flags(file: &File<'_>, section: &Section<'_>) -> impl Iterator<Item = &'static Constant> {
    names::section_flags(file.machine(), file.header.os_abi.0)
        .filter(|flag| section.flags.0 & flag.value != 0)
}

fn fields(file: &File<'_>, section: &Section<'_>, out: &mut Pen<'_>) {
    let name = file.section_name(section, out);
    out.field("Index", section.index);
    out.field("Name", numbered(name, section.name_offset));
    out.named("Type", Some(file.section_type(section)), section.kind.0);
    out.flags("Flags", section.flags.0, set_flags(file, section).map(by_name));
    out.hex("Address", section.address);
    out.hex("Offset", section.offset);
    out.field("Size", section.size);
    out.field("Link", section.link);
    out.field("Info", section.info);
    out.field("AddressAlignment", section.alignment);
    out.field("EntrySize", section.entry_size);
}

fn gnu(file: &File<'_>, out: &mut Pen<'_>) {
    if file.sections.is_empty() {
        return say!(out, "\nThere are no sections in this file.");
    }
    let (count, offset, width) =
        (file.sections.len(), file.header.section_table.offset, file.address_width());
    say!(out, "There are {count} section headers, starting at offset {offset:#x}:\n\nSection Headers:");
    say!(out, "  [Nr] Name              Type            {:width$} Off    Size   ES Flg Lk Inf Al", "Address");
    for section in &file.sections {
        let name =
            if file.has_section_names() { file.section_name(section, out) } else { "<no-strings>".into() };
        let (kind, flags) = (type_label(file, section), flag_letters(file, section));
        row!(out,
            2 => ("[", Right(2, section.index), "]"), 7 => name, 25 => kind, 41 => Hex(section.address, width),
            42 + width => Hex(section.offset, 6), 49 + width => Hex(section.size, 6),
            56 + width => Hex(section.entry_size, 2), 59 + width => Right(3, flags),
            63 + width => Right(2, section.link), 66 + width => Right(3, section.info),
            70 + width => Right(2, section.alignment),
        );
    }
    let of_machine = match file.header.machine {
        elf::EM_X86_64 => "l (large), ",
        elf::EM_ARM | elf::EM_AARCH64 => "y (purecode), ",
        _ => "",
    };
    say!(out, "Key to Flags:");
    say!(out, "  W (write), A (alloc), X (execute), M (merge), S (strings), I (info),");
    say!(out, "  L (link order), O (extra OS processing required), G (group), T (TLS),");
    say!(out, "  C (compressed), x (unknown), o (OS specific), E (exclude),");
    say!(out, "  R (retain), {of_machine}p (processor specific)");
}

fn type_label(file: &File<'_>, section: &Section<'_>) -> String {
    match (names::section_types(file.machine()).find(section.kind.0.into()), section.kind.0) {
        (Some(known), _) => known.label().to_owned(),
        (None, kind @ 0x8000_0000..) => format!("LOUSER+{:#X}", kind - 0x8000_0000),
        (None, kind @ 0x7000_0000..) => format!("LOPROC+{:#X}", kind - 0x7000_0000),
        (None, kind @ 0x6000_0000..) => format!("LOOS+{:#X}", kind - 0x6000_0000),
        (None, kind) => format!("{kind:#X}: <unknown>"),
    }
}

/// A letter for each known bit, from the lowest, then one for each range that has others set.
fn flag_letters(file: &File<'_>, section: &Section<'_>) -> String {
    const OF_SYSTEM: u64 = 0x0ff0_0000;
    const OF_PROCESSOR: u64 = 0xf000_0000;
    let mut known: Vec<_> = set_flags(file, section).filter(|flag| flag.label() != "-").collect();
    known.sort_by_key(|flag| flag.value);
    let rest = known.iter().fold(section.flags.0, |rest, flag| rest & !flag.value);
    let ranges = [(OF_SYSTEM, "o"), (OF_PROCESSOR, "p"), (!(OF_SYSTEM | OF_PROCESSOR), "x")];
    let others = ranges.into_iter().filter(|(mask, _)| rest & mask != 0).map(|(_, letter)| letter);
    known.iter().map(|flag| flag.label()).chain(others).collect()
}
