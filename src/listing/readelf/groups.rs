//! Section groups.

use gfxobj_code_object::constants as elf;

use super::file::UNREADABLE;
use super::pen::say;
use super::symbols::Lookup;
use super::{File, Pen};
use crate::listing::text::{Right, numbered};

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    if file.is_gnu() { groups(file, out) } else { out.block("Groups {", |out| groups(file, out)) }
}

fn groups(file: &File<'_>, out: &mut Pen<'_>) {
    let Some(first) = file.section_by_kind(elf::SHT_GROUP) else {
        return match file.is_gnu() {
            true => say!(out, "There are no section groups in this file."),
            false => say!(out, "There are no group sections in the file."),
        };
    };
    // A relocatable file has only one symbol table.
    let table = file.sections.get(first.link as usize).map(|table| Lookup::new(file, table, out));
    for section in file.sections_of(elf::SHT_GROUP) {
        let context = format_args!("unable to get the content of the {}", file.describe(section));
        let words = out.check(context, file.words(section)).unwrap_or_default();
        let (&flags, members) = words.split_first().unwrap_or((&0, &[]));
        let kind = if flags & elf::GRP_COMDAT.0 != 0 { "COMDAT" } else { "(unknown)" };
        let name = file.section_name(section, out);
        let signature = table.as_ref().and_then(|table| table.get(section.info as usize, out));
        let signature = signature.map_or(UNREADABLE.into(), |symbol| symbol.name);
        let members: Vec<_> =
            members.iter().map(|&index| (index, file.section_name_at(index as usize, out))).collect();
        if file.is_gnu() {
            let (index, count) = (section.index, members.len());
            out.put(("\n", kind, " group section [", Right(5, index), "] `", name));
            out.line(("' [", signature, "] contains ", count, " sections:\n   [Index]    Name"));
            members.iter().for_each(|(index, name)| out.line(("   [", Right(5, index), "]   ", name)));
            continue;
        }
        out.block("Group {", |out| {
            out.field("Name", numbered(name, section.name_offset));
            out.field("Index", section.index);
            out.field("Link", section.link);
            out.field("Info", section.info);
            out.named("Type", Some(kind), flags);
            out.field("Signature", signature);
            out.block("Section(s) in group [", |out| {
                members.iter().for_each(|(index, name)| out.line(numbered(name, index)));
            });
        });
    }
}
