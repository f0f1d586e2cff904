//! The items of `Sections`.

use gfxobj_elf_names as names;
use object::elf::{SHT_NOBITS, SectionType};

use super::bodies::Structure;
use super::values::{Fields, Result, boolean, bytes, constant, flags, hex, list, records, text};
use crate::description::{FileHeader, Listing, Overrides, Part, PartKind, Section};

pub fn part<'a>(fields: &mut Fields<'a>, header: &FileHeader<'_>) -> Result<Part<'a>> {
    let (name, kind) = match fields.required("Type", text)? {
        "SectionHeaderTable" => ("", PartKind::HeaderTable(listing(fields)?)),
        "Fill" => (fields.name()?, fill(fields)?),
        _ => {
            let name = fields.name()?;
            (name, PartKind::Section(Box::new(section(fields, name, header)?)))
        }
    };
    Ok(Part { name: name.into(), offset: fields.optional("Offset", hex::<64>)?, kind })
}

fn listing<'a>(fields: &mut Fields<'a>) -> Result<Listing<'a>> {
    let mut names = |key| fields.optional(key, records(|fields| fields.required("Name", text)));
    let (listed, excluded) = (names("Sections")?, names("Excluded")?);
    let chosen = listed.is_some() || excluded.is_some();
    match fields.optional("NoHeaders", boolean)? {
        Some(_) if chosen || fields.has("Offset") => {
            Err(fields.fault("NoHeaders can't be used together with Offset/Sections/Excluded"))
        }
        Some(true) => Ok(Listing::Nothing),
        _ if chosen => {
            Ok(Listing::Chosen { listed: listed.unwrap_or_default(), excluded: excluded.unwrap_or_default() })
        }
        _ => Ok(Listing::All),
    }
}

fn fill<'a>(fields: &mut Fields<'a>) -> Result<PartKind<'a>> {
    let (pattern, size) = (fields.or_default("Pattern", bytes)?, fields.required("Size", hex::<64>)?);
    if size == 0 && !pattern.is_empty() {
        return Err(fields.fault("\"Size\" can't be 0 when \"Pattern\" is not empty"));
    }
    Ok(PartKind::Fill { pattern, size })
}

fn section<'a>(fields: &mut Fields<'a>, name: &str, header: &FileHeader<'_>) -> Result<Section<'a>> {
    let section_type = constant::<32>(names::section_types(header.machine.0));
    let known_flags = names::section_flags(header.machine.0, header.os_abi);
    let section_flags =
        flags(|name| known_flags.clone().find(|flag| flag.name == name).map(|flag| flag.value));

    let kind = SectionType(fields.required("Type", &section_type)? as u32);
    let structure = Structure::of(kind, name, header.machine);
    let unstructured = structure == Structure::None;
    let mut content = None;
    if unstructured {
        fields.exclusive(["Content", "ContentArray"], "Content and ContentArray can't be used together")?;
        fields.exclusive(["Flags", "ShFlags"], "ShFlags and Flags cannot be used together")?;
        content = fields.optional("ContentArray", list(|node| hex::<8>(node).map(|byte| byte as u8)))?;
    }
    let content = content.or(fields.optional("Content", bytes)?);
    let size = fields.optional("Size", hex::<64>)?;
    if size.zip(content.as_ref()).is_some_and(|(size, content)| size < content.len() as u64) {
        return Err(fields.fault("Section size must be greater than or equal to the content size"));
    }
    if kind == SHT_NOBITS && content.is_some() {
        return Err(fields.fault("SHT_NOBITS section cannot have \"Content\""));
    }
    let body = structure.body(fields, header)?;
    Ok(Section {
        kind,
        flags: fields.optional("Flags", section_flags)?,
        address: fields.optional("Address", hex::<64>)?,
        link: fields.optional("Link", text)?,
        info: structure.info(fields, body.as_ref())?,
        alignment: fields.or_default("AddressAlign", hex::<64>)?,
        entry_size: fields.optional("EntSize", hex::<64>)?,
        content,
        size,
        body,
        unstructured,
        overrides: Overrides {
            sh_name: fields.optional("ShName", hex::<64>)?,
            sh_type: fields.optional("ShType", &section_type)?,
            sh_flags: fields.optional("ShFlags", hex::<64>)?,
            sh_offset: fields.optional("ShOffset", hex::<64>)?,
            sh_size: fields.optional("ShSize", hex::<64>)?,
            sh_addralign: fields.optional("ShAddrAlign", hex::<64>)?,
        },
    })
}
