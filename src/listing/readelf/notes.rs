//! Notes.

use std::borrow::Cow;

use gfxobj_code_object::{Note, Result, constants as elf};
use gfxobj_elf_names as names;

use super::note_contents::{Contents, decode};
use super::pen::say;
use super::{File, Pen};
use crate::listing::text::Hex;

/// A section or segment of notes.
struct Region<'a> {
    /// A segment has none.
    name: Option<Cow<'a, str>>,
    description: String,
    offset: u64,
    size: u64,
    alignment: u64,
    notes: Vec<Result<Note<'a>>>,
}

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    let regions = regions(file, out);
    if file.is_gnu() {
        for (index, region) in regions.into_iter().enumerate() {
            let Region { offset, size, .. } = region;
            out.put(if index == 0 { "" } else { "\n" });
            match &region.name {
                Some(name) => say!(out, "Displaying notes found in: {name}"),
                None => say!(
                    out,
                    "Displaying notes found at file offset {offset:#010x} with length {size:#010x}:"
                ),
            }
            say!(out, "  Owner                Data size \tDescription");
            each_note(file, region, out, gnu);
        }
        return;
    }
    out.block("NoteSections [", |out| {
        for region in regions {
            out.block("NoteSection {", |out| {
                out.field("Name", region.name.as_deref().unwrap_or(super::file::UNREADABLE));
                out.hex("Offset", region.offset);
                out.hex("Size", region.size);
                out.block("Notes [", |out| each_note(file, region, out, llvm));
            });
        }
    });
}

fn regions<'a>(file: &File<'a>, out: &mut Pen<'_>) -> Vec<Region<'a>> {
    if file.header.kind != elf::ET_CORE && !file.sections.is_empty() {
        let sections = file.sections_of(elf::SHT_NOTE).map(|section| Region {
            name: Some(file.section_name(section, out)),
            description: file.describe(section).to_string(),
            offset: section.offset,
            size: section.size,
            alignment: section.alignment,
            notes: file.notes_in(file.contents(section), section.offset, section.alignment),
        });
        return sections.collect();
    }
    let segments = file.segments_or_warn("read program headers to locate the PT_NOTE segment", out);
    let segments = segments.iter().enumerate().filter(|(_, segment)| segment.kind == elf::PT_NOTE);
    let regions = segments.map(|(index, segment)| Region {
        name: None,
        description: format!("PT_NOTE segment with index {index}"),
        offset: segment.offset,
        size: segment.file_size,
        alignment: segment.alignment,
        notes: file.notes_in(file.segment_contents(segment), segment.offset, segment.alignment),
    });
    regions.collect()
}

fn each_note(
    file: &File<'_>,
    region: Region<'_>,
    out: &mut Pen<'_>,
    print: fn(&File<'_>, &Note<'_>, &mut Pen<'_>),
) {
    let context = format!("unable to read notes from the {}", region.description);
    if !matches!(region.alignment, 0 | 1 | 4 | 8) {
        return out.warn(format_args!("{context}: alignment ({}) is not 4 or 8", region.alignment));
    }
    for note in region.notes {
        if let Some(note) = out.check(&context, note) {
            print(file, &note, out);
        }
    }
}

fn type_name(file: &File<'_>, note: &Note<'_>) -> Option<String> {
    let names = match note.name {
        b"GNU" => names::GNU_NOTES,
        b"AMD" => names::AMD_NOTES,
        b"AMDGPU" => names::AMDGPU_NOTES,
        b"LLVMOMPOFFLOAD" => names::OFFLOAD_NOTES,
        _ if file.header.kind == elf::ET_CORE => names::CORE_NOTES,
        _ => names::GENERIC_NOTES,
    };
    names.find(note.kind.into()).map(|known| format!("{} ({})", known.name, known.label()))
}

fn gnu(file: &File<'_>, note: &Note<'_>, out: &mut Pen<'_>) {
    let kind = type_name(file, note).unwrap_or_else(|| format!("Unknown note type: ({:#010x})", note.kind));
    say!(out, "  {:20} {:#010x}\t{kind}", String::from_utf8_lossy(note.name), note.data.len());
    match decode(file, note) {
        Some(Contents::Amd(title, value)) => {
            say!(out, "    {title}:");
            value.write(out.put("        "));
        }
        Some(Contents::Line(title, text)) => say!(out, "    {title}: {text}"),
        Some(Contents::AbiTag { system, version }) => say!(out, "    OS: {system}, ABI: {version}"),
        Some(Contents::Properties(properties)) => {
            out.put("    Properties:");
            properties.iter().for_each(|property| say!(out, "    {property}"));
        }
        None if note.data.is_empty() => {}
        None => {
            out.put("   description data:");
            note.data.iter().for_each(|&byte| _ = out.put((" ", Hex(byte.into(), 2))));
            out.put("\n");
        }
    }
}

fn llvm(file: &File<'_>, note: &Note<'_>, out: &mut Pen<'_>) {
    out.block("{", |out| {
        out.field("Owner", String::from_utf8_lossy(note.name));
        out.hex("Data size", note.data.len() as u64);
        out.field("Type", type_name(file, note).unwrap_or_else(|| format!("Unknown ({:#010x})", note.kind)));
        match decode(file, note) {
            Some(Contents::Amd(title, value)) => value.write(out.indent().put(title).put(": ")),
            Some(Contents::Line(title, text)) => out.field(title, text),
            Some(Contents::AbiTag { system, version }) => {
                out.field("OS", system);
                out.field("ABI", version);
            }
            Some(Contents::Properties(properties)) => {
                out.block("Property [", |out| properties.iter().for_each(|property| say!(out, "{property}")));
            }
            None if note.data.is_empty() => {}
            None => out.binary("Description data", note.data),
        }
    });
}
