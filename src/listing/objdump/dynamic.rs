//! The dynamic table and symbol versions.

use gfxobj_code_object::constants as elf;
use gfxobj_code_object::{DynamicEntry, Elf, string_at};
use gfxobj_elf_names as names;

use super::{Output, Result, address_width};

const STRING_TAGS: [elf::DynamicTag; 6] =
    [elf::DT_NEEDED, elf::DT_RPATH, elf::DT_RUNPATH, elf::DT_SONAME, elf::DT_AUXILIARY, elf::DT_FILTER];

pub fn table(elf: &Elf<'_>, out: &mut dyn Output) -> Result {
    let entries = match elf.dynamic_entries() {
        Ok(entries) => entries,
        Err(error) => {
            out.warn(&error.cause());
            return Ok(());
        }
    };
    let tag_name = |entry: &DynamicEntry| {
        let tag = entry.tag.0.cast_unsigned();
        let known = names::dynamic_tags(elf.header.machine.0).find(tag);
        known.map_or_else(|| format!("<unknown:>{tag:#x}"), |known| known.short_name().to_owned())
    };
    let name_width = entries.iter().map(|entry| tag_name(entry).len()).max().unwrap_or(0);
    let strings = elf.dynamic_strings(&entries);
    writeln!(out, "\nDynamic Section:")?;
    for entry in &entries {
        let text =
            STRING_TAGS.contains(&entry.tag).then(|| strings.and_then(|table| string_at(table, entry.value)));
        if text == Some(None) {
            out.warn(if strings.is_some() {
                "invalid string table offset"
            } else {
                "dynamic string table not found"
            });
        }
        write!(out, "  {:name_width$} ", tag_name(entry))?;
        match text.flatten() {
            Some(text) => out.write_all(&[text, b"\n"].concat())?,
            None => writeln!(out, "0x{:01$x}", entry.value, address_width(elf))?,
        }
    }
    Ok(())
}

pub fn versions(elf: &Elf<'_>, out: &mut dyn Output) -> Result {
    for section in &elf.sections {
        let versions = elf.versions_in(section)?;
        if section.kind == elf::SHT_GNU_VERDEF {
            writeln!(out, "\nVersion definitions:")?;
            let width = section.info.to_string().len();
            for (number, version) in (1..).zip(versions) {
                write!(out, "{number:width$} {:#04x} {:#010x} ", version.flags, version.hash)?;
                out.write_all(&[version.name, b"\n"].concat())?;
                for parent in version.parents {
                    out.write_all(&[&b" ".repeat(width + 17), parent, b"\n"].concat())?;
                }
            }
        } else if section.kind == elf::SHT_GNU_VERNEED {
            writeln!(out, "\nVersion References:")?;
            for group in versions.chunk_by(|one, other| one.file == other.file) {
                out.write_all(&[b"  required from ", group[0].file.unwrap_or_default(), b":\n"].concat())?;
                for version in group {
                    write!(out, "    {:#010x} {:#04x} {:02} ", version.hash, version.flags, version.index)?;
                    out.write_all(&[version.name, b"\n"].concat())?;
                }
            }
        }
    }
    Ok(())
}
