//! The program headers, and which sections each segment holds.

use gfxobj_code_object::{Section, Segment, constants as elf, string_at};
use gfxobj_elf_names as names;

use super::pen::{by_name, row, say};
use super::{File, Pen};
use crate::listing::text::Hex;

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    if file.is_gnu() {
        return gnu(file, out);
    }
    out.block("ProgramHeaders [", |out| {
        for segment in file.segments_or_warn("dump program headers", out) {
            let kind = names::segment_types(file.machine()).name(segment.kind.0.into());
            let flags = segment.flags.0.into();
            out.block("ProgramHeader {", |out| {
                out.named("Type", kind.or(Some("Unknown")), segment.kind.0);
                out.hex("Offset", segment.offset);
                out.hex("VirtualAddress", segment.address);
                out.hex("PhysicalAddress", segment.physical_address);
                out.field("FileSize", segment.file_size);
                out.field("MemSize", segment.memory_size);
                out.flags("Flags", flags, names::SEGMENT_FLAGS.set_in(flags).map(by_name));
                out.field("Alignment", segment.alignment);
            });
        }
    });
}

fn gnu(file: &File<'_>, out: &mut Pen<'_>) {
    let (header, table) = (&file.header, file.header.segment_table);
    if table.count == 0 {
        return say!(out, "\nThere are no program headers in this file.");
    }
    let kind = names::FILE_TYPES.find(header.kind.0.into());
    let kind = kind.map_or(format!("{:x}", header.kind.0), |known| known.label().to_owned());
    say!(out, "\nElf file type is {kind}\nEntry point {:#x}", header.entry);
    say!(
        out,
        "There are {} program headers, starting at offset {}\n\nProgram Headers:",
        table.count,
        table.offset
    );
    let (address, size) = (file.address_width() + 2, if header.is_64_bit { 8 } else { 7 });
    say!(
        out,
        "  Type           Offset   {:address$} {:address$} {:size$} {:size$} Flg Align",
        "VirtAddr",
        "PhysAddr",
        "FileSiz",
        "MemSiz"
    );
    for segment in file.segments_or_warn("dump program headers", out) {
        let kind = names::segment_types(file.machine()).find(segment.kind.0.into());
        let kind = kind.map_or(format!("<unknown>: {:#x}", segment.kind.0), |known| known.label().to_owned());
        let letter = |flag: &names::Constant| {
            if u64::from(segment.flags.0) & flag.value == 0 { " " } else { flag.label() }
        };
        let flags: String = names::SEGMENT_FLAGS.iter().map(letter).collect();
        row!(out,
            2 => kind, 17 => ("0x", Hex(segment.offset, 6)),
            26 => format_args!("{:#0address$x} {:#0address$x}", segment.address, segment.physical_address),
            1 => format_args!("{:#0size$x} {:#0size$x}", segment.file_size, segment.memory_size),
            1 => format_args!("{flags} {:#x}", segment.alignment),
        );
        if segment.kind == elf::PT_INTERP {
            match string_at(file.data, segment.offset) {
                Some(path) => _ = out.put("      [Requesting program interpreter: ").put(path).put("]\n"),
                None => out.warn(format_args!(
                    "unable to read program interpreter name at offset {:#x}",
                    segment.offset
                )),
            }
        }
    }
}

pub fn mapping(file: &File<'_>, out: &mut Pen<'_>) {
    if !file.is_gnu() {
        return;
    }
    say!(out, "\n Section to Segment mapping:\n  Segment Sections...");
    let segments = file.segments_or_warn("read program headers to build section to segment mapping", out);
    let names_of = |wanted: &dyn Fn(&Section<'_>) -> bool, out: &mut Pen<'_>| -> String {
        let sections =
            file.sections.iter().filter(|section| section.kind != elf::SHT_NULL && wanted(section));
        sections.map(|section| file.section_name(section, out) + " ").collect()
    };
    for (index, segment) in segments.iter().enumerate() {
        let names = names_of(&|section| holds(segment, section), out);
        say!(out, "   {index:02}     {names}");
    }
    let rest = names_of(&|section| !segments.iter().any(|segment| holds(segment, section)), out);
    if !rest.is_empty() {
        say!(out, "   None   {rest}");
    }
}

fn holds(segment: &Segment, section: &Section<'_>) -> bool {
    let (is_tls, in_file) = (section.flags.0 & elf::SHF_TLS.0 != 0, section.kind != elf::SHT_NOBITS);
    let suits = match segment.kind {
        elf::PT_TLS => is_tls,
        elf::PT_LOAD | elf::PT_GNU_RELRO => !is_tls || in_file,
        _ => !is_tls,
    };
    // An empty section belongs to what follows it, except that it does not start a dynamic table.
    let margin = u64::from(section.size == 0 && segment.kind == elf::PT_DYNAMIC);
    let fits = |place: u64, start: u64, size: u64| {
        place
            .checked_sub(start)
            .is_some_and(|inside| inside >= margin && inside.saturating_add(section.size.max(1)) <= size)
    };
    suits
        && (!in_file || fits(section.offset, segment.offset, segment.file_size))
        && (!section.is_allocated() || fits(section.address, segment.address, segment.memory_size))
}
