//! The file header.

use gfxobj_code_object::constants as elf;
use gfxobj_elf_names::{self as names, Constant};
use gfxobj_gpu::Processor;

use super::pen::{row, say};
use super::{File, Pen, dynamic};
use crate::listing::objdump;

/// The lines that start every listing in the LLVM style.
pub fn summary(file: &File<'_>, out: &mut Pen<'_>) {
    out.field("Format", objdump::format_name(file));
    out.field("Arch", objdump::machine_names(file).1);
    out.field("AddressSize", format_args!("{}bit", 4 * file.address_width()));
    out.field("LoadName", dynamic::load_name(file).as_deref().unwrap_or("<Not found>"));
}

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    let Some(ident) = file.data.first_chunk() else { return };
    if file.is_gnu() { gnu(file, ident, out) } else { out.block("ElfHeader {", |out| llvm(file, ident, out)) }
}

fn gnu(file: &File<'_>, ident: &[u8; 16], out: &mut Pen<'_>) {
    let header = &file.header;
    let label = |known: Option<&Constant>, value: u64| {
        known.map_or(format!("{value:x}"), |known| known.label().into())
    };
    let label_in = |names: names::Names, value: u8| label(names.find(value.into()), value.into());
    let kind = match (names::FILE_TYPES.find(header.kind.0.into()), header.kind.0) {
        (Some(known), _) => known.label().to_owned(),
        (None, kind @ 0xff00..) => format!("Processor Specific: ({kind:x})"),
        (None, kind @ 0xfe00..) => format!("OS Specific: ({kind:x})"),
        (None, kind) => format!("<unknown>: {kind:x}"),
    };
    let flags: String = set_flags(file).iter().map(|flag| format!(", {}", flag.label)).collect();
    let (segments, sections) = (header.segment_table, header.section_table);
    let [segment_count, section_count, names_index] = counts(file);

    say!(out, "ELF Header:\n  Magic:   {}", spaced(ident).to_lowercase());
    for (name, value) in [
        ("Class", label_in(names::CLASSES, ident[4])),
        ("Data", label_in(names::BYTE_ORDERS, ident[5])),
        ("Version", format!("{:x}{}", ident[6], if ident[6] == 1 { " (current)" } else { "" })),
        ("OS/ABI", label_in(names::os_abis(file.machine()), header.os_abi.0)),
        ("ABI Version", header.abi_version.to_string()),
        ("Type", kind),
        ("Machine", label(names::machine(file.machine()).as_ref(), file.machine().into())),
        ("Version", format!("{:#x}", header.version)),
        ("Entry point address", format!("{:#x}", header.entry)),
        ("Start of program headers", format!("{} (bytes into file)", segments.offset)),
        ("Start of section headers", format!("{} (bytes into file)", sections.offset)),
        ("Flags", format!("{:#x}{flags}", header.flags)),
        ("Size of this header", format!("{} (bytes)", header.size)),
        ("Size of program headers", format!("{} (bytes)", segments.entry_size)),
        ("Number of program headers", segment_count),
        ("Size of section headers", format!("{} (bytes)", sections.entry_size)),
        ("Number of section headers", section_count),
        ("Section header string table index", names_index),
    ] {
        row!(out, 2 => (name, ":"), 37 => value);
    }
}

fn llvm(file: &File<'_>, ident: &[u8; 16], out: &mut Pen<'_>) {
    let header = &file.header;
    out.block("Ident {", |out| {
        out.field("Magic", format_args!("({})", spaced(&ident[..4])));
        out.named("Class", ["None", "32-bit", "64-bit"].get(usize::from(ident[4])).copied(), ident[4]);
        out.named(
            "DataEncoding",
            ["None", "LittleEndian", "BigEndian"].get(usize::from(ident[5])).copied(),
            ident[5],
        );
        out.field("FileVersion", ident[6]);
        out.named("OS/ABI", os_abi_title(file), header.os_abi.0);
        out.field("ABIVersion", header.abi_version);
        out.field("Unused", format_args!("({})", spaced(&ident[9..])));
    });
    let kind = match header.kind.0 {
        known @ 0..=4 => ["None", "Relocatable", "Executable", "SharedObject", "Core"][usize::from(known)],
        0xff00.. => "Processor Specific",
        0xfe00.. => "OS Specific",
        _ => "Unknown",
    };
    let [segment_count, section_count, names_index] = counts(file);
    out.named("Type", Some(kind), header.kind.0);
    out.named("Machine", names::machine(file.machine()).map(|known| known.name), file.machine());
    out.field("Version", header.version);
    out.hex("Entry", header.entry);
    out.hex("ProgramHeaderOffset", header.segment_table.offset);
    out.hex("SectionHeaderOffset", header.section_table.offset);
    if file.is_amd_gpu() && header.abi_version > NEWEST_AMDGPU_ABI {
        out.hex("Flags", header.flags);
    } else {
        out.flags("Flags", header.flags.into(), set_flags(file).iter().map(|flag| (&*flag.name, flag.bits)));
    }
    out.field("HeaderSize", header.size);
    out.field("ProgramHeaderEntrySize", header.segment_table.entry_size);
    out.field("ProgramHeaderCount", segment_count);
    out.field("SectionHeaderEntrySize", header.section_table.entry_size);
    out.field("SectionHeaderCount", section_count);
    out.field("StringTableSectionIndex", names_index);
}

fn spaced(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

fn os_abi_title(file: &File<'_>) -> Option<&'static str> {
    let known = names::os_abis(file.machine()).find(file.header.os_abi.0.into())?;
    Some(match file.header.os_abi {
        elf::ELFOSABI_NONE => "SystemV",
        elf::ELFOSABI_GNU => "GNU/Linux",
        elf::ELFOSABI_STANDALONE => "Standalone",
        elf::ELFOSABI_OPENVMS => "OpenVMS",
        elf::ELFOSABI_MODESTO => "Modesto",
        elf::ELFOSABI_HPUX => "HPUX",
        _ if known.label().starts_with("UNIX") || !known.label().contains(' ') => {
            known.label().trim_start_matches("UNIX - ")
        }
        _ => known.short_name(),
    })
}

/// The numbers of segments and sections, and the index of the names, each with what section 0 holds for it.
fn counts(file: &File<'_>) -> [String; 3] {
    let header = &file.header;
    let first = file.sections.first();
    [
        (header.segment_table.count, u16::MAX, first.map(|first| first.info.into())),
        (header.section_table.count, 0, first.map(|first| first.size)),
        (header.names_index, u16::MAX, first.map(|first| first.link.into())),
    ]
    .map(|(stored, escape, large)| match large.filter(|_| stored == escape) {
        Some(large) => format!("{stored} ({large})"),
        None => stored.to_string(),
    })
}

/// `EI_ABIVERSION` of code object version 6.
const NEWEST_AMDGPU_ABI: u8 = 4;

struct Flag {
    name: String,
    label: String,
    bits: u64,
}

impl From<&Constant> for Flag {
    fn from(known: &Constant) -> Self {
        Self { name: known.name.into(), label: known.label().into(), bits: known.value }
    }
}

fn set_flags(file: &File<'_>) -> Vec<Flag> {
    let flags = u64::from(file.header.flags);
    let matching = |(known, fields): (names::Names, &'static [u64])| {
        let mask = |bits: u64| fields.iter().copied().find(|field| field & bits != 0).unwrap_or(bits);
        known.set_in(flags).filter(|flag| flags & mask(flag.value) == flag.value).map(Flag::from).collect()
    };
    if !file.is_amd_gpu() {
        return matching(names::host_header_flags(file.machine()));
    }
    let features: Vec<_> = match file.header.abi_version {
        0 | 1 => matching((names::AMDGPU_FEATURES_V3, &[])),
        2..=NEWEST_AMDGPU_ABI => matching((names::AMDGPU_FEATURES_V4, &[0x300, 0xc00])),
        _ => return Vec::new(),
    };
    let mach = flags & 0xff;
    let processor = Processor::by_elf_mach(mach as u8)
        .map(|processor| Flag {
            name: names::amdgpu_mach_name(processor),
            label: processor.name.into(),
            bits: mach,
        })
        .or_else(|| names::AMDGPU_OTHER_MACHS.find(mach).filter(|_| mach != 0).map(Flag::from));
    let version = flags >> names::AMDGPU_GENERIC_VERSION_SHIFT;
    let generic = (file.header.abi_version == NEWEST_AMDGPU_ABI && version != 0).then(|| Flag {
        name: format!("{}{version}", names::AMDGPU_GENERIC_VERSION),
        label: format!("generic_v{version}"),
        bits: version << names::AMDGPU_GENERIC_VERSION_SHIFT,
    });
    processor.into_iter().chain(features).chain(generic).collect()
}
