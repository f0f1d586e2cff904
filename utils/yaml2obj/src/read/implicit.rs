//! The parts that every file has, whether or not its document names them.

use foldhash::{HashSet, HashSetExt};
use object::elf::{SHT_DYNSYM, SHT_NULL, SHT_PROGBITS, SHT_STRTAB, SHT_SYMTAB, SectionType};

use crate::Error;
use crate::description::{Description, Listing, Part, PartKind, Section};

/// Adds the null section, the tables that the content calls for, and the section header table.
pub fn complete(mut file: Description<'_>) -> Result<Description<'_>, Error> {
    let mut faults = Vec::new();
    if file.parts.iter().find_map(Part::section).is_none_or(|first| first.kind != SHT_NULL) {
        file.parts.insert(0, implicit_section("", SHT_NULL, 0));
    }
    let mut names = name_every_part(&mut file.parts, &mut faults);

    let mut added = Vec::new();
    for (name, kind, alignment) in needed_sections(&file, &mut faults) {
        if names.insert(name.to_owned()) {
            added.push(implicit_section(name, kind, alignment));
        }
    }
    // A header table that the document puts last stays last.
    let end = file.parts.len() - usize::from(file.parts.last().and_then(listing).is_some());
    file.parts.splice(end..end, added);
    match file.parts.iter().filter_map(listing).count() {
        0 => {
            file.parts.push(Part { name: "".into(), offset: None, kind: PartKind::HeaderTable(Listing::All) })
        }
        1 => {}
        _ => faults.push("multiple section header tables are not allowed".to_owned()),
    }
    if faults.is_empty() { Ok(file) } else { Err(Error::Whole(faults)) }
}

fn listing<'p, 'a>(part: &'p Part<'a>) -> Option<&'p Listing<'a>> {
    match &part.kind {
        PartKind::HeaderTable(listing) => Some(listing),
        _ => None,
    }
}

fn implicit_section(name: &str, kind: SectionType, alignment: u64) -> Part<'_> {
    let section = Section { unstructured: true, kind, alignment, ..Section::default() };
    Part { name: name.into(), offset: None, kind: PartKind::Section(Box::new(section)) }
}

fn name_every_part(parts: &mut [Part<'_>], faults: &mut Vec<String>) -> HashSet<String> {
    let mut names = HashSet::new();
    for (index, part) in parts.iter_mut().enumerate().filter(|(_, part)| listing(part).is_none()) {
        if part.name.is_empty() {
            part.name = format!("(index {index})").into();
        }
        if !names.insert(part.name.to_string()) {
            faults.push(format!(
                "repeated section/fill name: '{}' at YAML section/fill number {index}",
                part.name
            ));
        }
    }
    names
}

/// Names, types and alignments, in file order. A name may come twice.
fn needed_sections<'a>(file: &Description<'a>, faults: &mut Vec<String>) -> Vec<(&'a str, SectionType, u64)> {
    let mut needed = Vec::new();
    let mut claim = |name, reason| {
        if name == file.header.names_section {
            faults.push(format!("cannot use '{name}' as the section header name table when {reason}"));
        }
        name
    };
    let symbol_alignment = 8;
    if file.dynamic_symbols.is_some() {
        needed.push((claim(".dynsym", "there are dynamic symbols"), SHT_DYNSYM, symbol_alignment));
        needed.push((".dynstr", SHT_STRTAB, 1));
    }
    if file.symbols.is_some() {
        needed.push((claim(".symtab", "there are symbols"), SHT_SYMTAB, symbol_alignment));
    }
    for &(name, _) in &file.debug_sections {
        needed.push((claim(name, "it is needed for DWARF output"), SHT_PROGBITS, 1));
    }
    needed.push((".strtab", SHT_STRTAB, 1));
    if !matches!(file.parts.iter().find_map(listing), Some(Listing::Nothing)) {
        needed.push((file.header.names_section, SHT_STRTAB, 1));
    }
    needed
}
