//! From a YAML tree to a [`Description`].

mod bodies;
mod dwarf;
mod implicit;
mod sections;
pub mod values;

use gfxobj_elf_names as names;
use gfxobj_yaml::{Node, parse_unsigned};
use object::elf::{ELFCLASS64, ELFDATA2LSB, FileType, Machine};

use crate::Error;
use crate::description::{Description, FileHeader, Home, Segment, Symbol};
use crate::encoder::Encoding;
use values::{Fields, Result, choice, constant, flags, hex, list, named, number, record, records, text};

pub fn read(root: Node<'_>) -> Result<Description<'_>> {
    implicit::complete(record(description)(root)?)
}

fn description<'a>(fields: &mut Fields<'a>) -> Result<Description<'a>> {
    let header = fields.required("FileHeader", record(file_header))?;
    let machine = header.machine.0;
    Ok(Description {
        segments: fields.or_default("ProgramHeaders", records(|fields| segment(fields, machine)))?,
        parts: fields.or_default("Sections", records(|fields| sections::part(fields, &header)))?,
        symbols: fields.optional("Symbols", records(|fields| symbol(fields, machine)))?,
        dynamic_symbols: fields.optional("DynamicSymbols", records(|fields| symbol(fields, machine)))?,
        debug_sections: fields
            .or_default("DWARF", record(|fields| dwarf::sections(fields, header.encoding)))?,
        header,
    })
}

fn file_header<'a>(fields: &mut Fields<'a>) -> Result<FileHeader<'a>> {
    let class = fields.required("Class", choice(names::CLASSES))?;
    let data = fields.required("Data", choice(names::BYTE_ORDERS))?;
    let os_abi = fields.or_default("OSABI", named::<8>(names::os_abi))? as u8;
    let abi_version = fields.or_default("ABIVersion", hex::<8>)? as u8;
    let kind = FileType(fields.required("Type", constant::<16>(names::FILE_TYPES))? as u16);
    let machine =
        fields.or_default("Machine", named::<16>(|name| names::machine_value(name).map(u64::from)))? as u16;
    Ok(FileHeader {
        encoding: Encoding {
            is_64: class == ELFCLASS64.0.into(),
            little_endian: data == ELFDATA2LSB.0.into(),
        },
        data,
        os_abi,
        abi_version,
        kind,
        machine: Machine(machine),
        flags: {
            let named =
                fields.or_default("Flags", flags(|name| names::header_flag(machine, abi_version, name)))?;
            fields.optional("EFlags", hex::<32>)?.map_or(named, |bits| bits as _)
        },
        entry: fields.or_default("Entry", hex::<64>)?,
        names_section: fields.optional("SectionHeaderStringTable", text)?.unwrap_or(".shstrtab"),
        e_phoff: fields.optional("EPhOff", hex::<64>)?,
        e_phentsize: fields.optional("EPhEntSize", hex::<16>)?,
        e_phnum: fields.optional("EPhNum", hex::<16>)?,
        e_shentsize: fields.optional("EShEntSize", hex::<16>)?,
        e_shoff: fields.optional("EShOff", hex::<64>)?,
        e_shnum: fields.optional("EShNum", hex::<16>)?,
        e_shstrndx: fields.optional("EShStrNdx", hex::<16>)?,
    })
}

fn segment<'a>(fields: &mut Fields<'a>, machine: u16) -> Result<Segment<'a>> {
    let kind = fields.required("Type", constant::<32>(names::segment_types(machine)))?;
    let alone = |given, missing| format!("the \"{given}\" key can't be used without the \"{missing}\" key");
    let span = match (fields.optional("FirstSec", text)?, fields.optional("LastSec", text)?) {
        (Some(first), Some(last)) => Some([first, last]),
        (None, None) => None,
        (Some(_), None) => return Err(fields.fault(alone("FirstSec", "LastSec"))),
        (None, Some(_)) => return Err(fields.fault(alone("LastSec", "FirstSec"))),
    };
    let virtual_address = fields.or_default("VAddr", hex::<64>)?;
    Ok(Segment {
        kind,
        flags: fields.or_default("Flags", flags(|name| names::SEGMENT_FLAGS.value(name)))?,
        span,
        virtual_address,
        physical_address: fields.optional("PAddr", hex::<64>)?.unwrap_or(virtual_address),
        alignment: fields.optional("Align", hex::<64>)?,
        file_size: fields.optional("FileSize", hex::<64>)?,
        memory_size: fields.optional("MemSize", hex::<64>)?,
        offset: fields.optional("Offset", hex::<64>)?,
    })
}

fn symbol<'a>(fields: &mut Fields<'a>, machine: u16) -> Result<Symbol<'a>> {
    let section = fields.optional("Section", text)?;
    let index = fields.optional("Index", constant::<16>(names::special_sections(machine)))?;
    let home = match (section, index) {
        (Some(_), Some(_)) => {
            return Err(fields.fault("Index and Section cannot both be specified for Symbol"));
        }
        (Some(name), None) => Home::Section(name),
        (None, index) => Home::Index(index.unwrap_or(0) as u16),
    };
    let other_bits = |node: Node<'_>| {
        let word = text(node)?;
        let bits = names::symbol_other_flags(machine).value(word).or_else(|| parse_unsigned(word));
        bits.and_then(|bits| u8::try_from(bits).ok()).ok_or_else(|| {
            Error::at(node, format!("an unknown value is used for symbol's 'Other' field: {word}"))
        })
    };
    Ok(Symbol {
        name: fields.name()?,
        st_name: fields.optional("StName", number::<32>)?.map(|offset| offset as u32),
        kind: fields.or_default("Type", constant::<8>(names::symbol_types(machine)))? as u8,
        binding: fields.or_default("Binding", constant::<8>(names::SYMBOL_BINDINGS))? as u8,
        other: fields.or_default("Other", list(other_bits))?.iter().fold(0, |all, bits| all | bits),
        home,
        value: fields.or_default("Value", hex::<64>)?,
        size: fields.or_default("Size", hex::<64>)?,
    })
}
