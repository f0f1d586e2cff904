//! The file header, segments, section headers and sections' contents.

use gfxobj_code_object::constants as elf;
use gfxobj_code_object::{Elf, Section, Segment};
use gfxobj_elf_names as names;
use object::Endianness;

use super::{Error, Options, Output, Result, address_width};
use crate::listing::rows::write_rows;
use crate::listing::text::{Hex, HexRow, Left, Printable, Right, Text};

/// The name of the file's format, as in `elf64-amdgpu`.
pub fn format_name(elf: &Elf<'_>) -> String {
    format!("elf{}-{}", address_width(elf) * 4, machine_names(elf).0)
}

/// What the format's name and the `architecture:` line call the machine: AMD's GPUs and their hosts.
pub fn machine_names(elf: &Elf<'_>) -> (&'static str, &'static str) {
    let header = &elf.header;
    match (header.machine, header.endianness == Endianness::Little) {
        (elf::EM_AMDGPU, _) => match header.flags as u8 {
            0x01..=0x1f => ("amdgpu", "r600"),
            0x20..=0x5f => ("amdgpu", "amdgcn"),
            _ => ("amdgpu", "unknown"),
        },
        (elf::EM_X86_64, _) => ("x86-64", "x86_64"),
        (elf::EM_386, _) => ("i386", "i386"),
        (elf::EM_AARCH64, true) => ("littleaarch64", "aarch64"),
        (elf::EM_ARM, true) => ("littlearm", "arm"),
        (elf::EM_PPC64, true) => ("powerpcle", "powerpc64le"),
        (elf::EM_PPC64, false) => ("powerpc", "powerpc64"),
        (elf::EM_RISCV, true) if header.is_64_bit => ("littleriscv", "riscv64"),
        (elf::EM_LOONGARCH, true) if header.is_64_bit => ("loongarch", "loongarch64"),
        (elf::EM_MIPS, true) if !header.is_64_bit => ("mips", "mipsel"),
        (elf::EM_MIPS, false) if !header.is_64_bit => ("mips", "mips"),
        (elf::EM_SPARC | elf::EM_SPARC32PLUS, is_little) => {
            ("sparc", if is_little { "sparcel" } else { "sparc" })
        }
        _ => ("unknown", "unknown"),
    }
}

pub fn file_header(elf: &Elf<'_>, out: &mut dyn Output) -> Result {
    let (architecture, entry, width) = (machine_names(elf).1, elf.header.entry, address_width(elf));
    Ok(writeln!(out, "architecture: {architecture}\nstart address: 0x{entry:0width$x}")?)
}

/// Warns if the addresses that were asked for leave nothing of a linked file.
pub fn check_address_range(elf: &Elf<'_>, options: &Options, out: &mut dyn Output) {
    let overlaps = |section: &Section<'_>| {
        section.is_allocated()
            && options.start() < section.address.saturating_add(section.size)
            && options.stop() > section.address
    };
    if elf.is_relocatable() || elf.sections.iter().any(overlaps) {
        return;
    }
    out.warn(&match (options.start_address, options.stop_address) {
        (None, None) => return,
        (None, Some(stop)) => {
            format!("no section has address less than {stop:#x} specified by --stop-address")
        }
        (Some(start), None) => {
            format!("no section has address greater than or equal to {start:#x} specified by --start-address")
        }
        (Some(start), Some(stop)) => format!(
            "no section overlaps the range [{start:#x},{stop:#x}) specified by --start-address/--stop-address"
        ),
    });
}

pub fn segments(elf: &Elf<'_>, out: &mut dyn Output) -> Result {
    writeln!(out, "\nProgram Header:")?;
    let segments = elf.segments().unwrap_or_else(|error| {
        out.warn(&format!("unable to read program headers: {}", error.cause()));
        Vec::new()
    });
    let width = address_width(elf);
    for Segment { kind, flags, offset, address, physical_address, file_size, memory_size, alignment } in
        segments
    {
        let name =
            match names::segment_types(names::EM_AMDGPU).find(kind.0.into()).map(|kind| kind.short_name()) {
                None | Some("NULL" | "SHLIB" | "SUNW_UNWIND") => "UNKNOWN",
                Some(name) => name.trim_start_matches("GNU_"),
            };
        let name_width = if kind == elf::PT_TLS { 7 } else { 8 };
        let power = alignment.trailing_zeros();
        let hex = |value| ("0x", Hex(value, width));
        let letter = |flag: elf::ProgramFlags, letter| if flags.0 & flag.0 != 0 { letter } else { "-" };
        let flags = (letter(elf::PF_R, "r"), letter(elf::PF_W, "w"), letter(elf::PF_X, "x"));
        let mut lines = Vec::with_capacity(192);
        (Right(name_width, name), " off    ", hex(offset), " vaddr ", hex(address)).write(&mut lines);
        (" paddr ", hex(physical_address), " align 2**", power, "\n").write(&mut lines);
        ("         filesz ", hex(file_size), " memsz ", hex(memory_size), " flags ", flags, "\n")
            .write(&mut lines);
        out.write_all(&lines)?;
    }
    Ok(())
}

pub fn sections(elf: &Elf<'_>, options: &Options, out: &mut dyn Output) -> Result {
    let segments = elf.segments().unwrap_or_default();
    let load_address = |section: &Section<'_>| {
        let holds = |segment: &&Segment| segment.kind == elf::PT_LOAD && is_in_segment(section, segment);
        segments.iter().find(holds).map_or(section.address, |segment| {
            section.address.wrapping_sub(segment.address).wrapping_add(segment.physical_address)
        })
    };
    let listed = || elf.sections.iter().filter(|section| options.takes(section));
    let with_load_addresses =
        options.show_load_addresses || listed().any(|section| load_address(section) != section.address);
    let name_width = listed().map(|section| section.name.len()).fold(13, usize::max);
    let width = address_width(elf);

    let mut line = Vec::new();
    ("\nSections:\nIdx ", Left(name_width, "Name"), " Size     ", Left(width + 1, "VMA")).write(&mut line);
    (with_load_addresses.then_some(Left(width + 1, "LMA")), "Type\n").write(&mut line);
    out.write_all(&line)?;
    for section in listed() {
        let address = section.address.wrapping_add(options.shift_of(section));
        let load_address = with_load_addresses.then(|| (Hex(load_address(section), width), " "));
        line.clear();
        (Right(3, section.index), " ", Left(name_width, section.name), " ").write(&mut line);
        (Hex(section.size, 8), " ", Hex(address, width), " ", load_address).write(&mut line);
        let is_debug =
            [&b".debug"[..], b".zdebug", b".gdb_index"].iter().any(|name| section.name.starts_with(name));
        let kinds = [
            (section.is_code(), "TEXT"),
            (section.is_allocated() && !section.is_code() && section.kind != elf::SHT_NOBITS, "DATA"),
            (is_bss(section), "BSS"),
            (is_debug, "DEBUG"),
        ];
        for (index, (_, kind)) in kinds.iter().filter(|kind| kind.0).enumerate() {
            ((index > 0).then_some(", "), kind).write(&mut line);
        }
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}

fn is_in_segment(section: &Section<'_>, segment: &Segment) -> bool {
    let within = |start: u64, outer_start: u64, outer_size: u64| {
        start
            .checked_sub(outer_start)
            .is_some_and(|gap| gap.saturating_add(section.size.max(1)) <= outer_size)
    };
    (section.kind == elf::SHT_NOBITS || within(section.offset, segment.offset, segment.file_size))
        && (!section.is_allocated() || within(section.address, segment.address, segment.memory_size))
}

fn is_bss(section: &Section<'_>) -> bool {
    section.kind == elf::SHT_NOBITS && section.flags.0 & (elf::SHF_ALLOC.0 | elf::SHF_WRITE.0) != 0
}

pub fn contents(elf: &Elf<'_>, options: &Options, out: &mut dyn Output) -> Result {
    for section in elf.sections.iter().filter(|section| options.takes(section) && section.size > 0) {
        out.write_all(&[b"Contents of section ", section.name, b":\n"].concat())?;
        if is_bss(section) {
            let (start, end) = (section.address, section.address.wrapping_add(section.size));
            writeln!(out, "<skipping contents of bss section at [{start:04x}, {end:04x})>")?;
            continue;
        }
        let contents = elf.contents(section)?;
        let write_row = |row: usize, text: &mut Vec<u8>| {
            let bytes = &contents[16 * row..contents.len().min(16 * row + 16)];
            let (address, digits) =
                (section.address.wrapping_add(16 * row as u64), HexRow { bytes, capitals: false });
            (" ", Hex(address, 4), " ", digits, " ", Printable(bytes), "\n").write(text);
        };
        write_rows(contents.len().div_ceil(16), write_row, out)?;
    }
    Ok(())
}

/// A host file's table of the instructions that may fault, and their handlers.
pub fn fault_map(bytes: Option<&[u8]>, out: &mut dyn Output) -> Result {
    writeln!(out, "FaultMap table:")?;
    let Some(bytes) = bytes else { return Ok(writeln!(out, "<not found>")?) };
    let mut words = bytes.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
    let mut next = || words.next().ok_or_else(|| Error::Input("the fault map is cut off".to_owned()));
    let (version, functions) = (next()? as u8, next()?);
    writeln!(out, "Version: {version:#x}\nNumFunctions: {functions}")?;
    for _ in 0..functions {
        let (address, faults, _reserved) = (next()? | next()? << 32, next()?, next()?);
        writeln!(out, "FunctionAddress: {address:#08x}, NumFaultingPCs: {faults}")?;
        for _ in 0..faults {
            let kind = match next()? {
                1 => "FaultingLoad",
                2 => "FaultingLoadStore",
                3 => "FaultingStore",
                _ => "unknown",
            };
            let (fault, handler) = (next()?, next()?);
            writeln!(out, "Fault kind: {kind}, faulting PC offset: {fault}, handling PC offset: {handler}")?;
        }
    }
    Ok(())
}
