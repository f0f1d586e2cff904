//! Symbol versions, which host libraries have.

use std::borrow::Cow;
use std::collections::HashMap;

use gfxobj_code_object::{Section, Version, constants as elf};
use gfxobj_elf_names::VERSION_FLAGS;

use super::pen::say;
use super::symbols::Table;
use super::{File, Pen};

const HIDDEN: u16 = 0x8000;

/// The version of each dynamic symbol.
#[derive(Default)]
pub struct SymbolVersions<'a> {
    indices: Vec<u16>,
    by_index: HashMap<u16, Version<'a>>,
}

impl<'a> SymbolVersions<'a> {
    pub fn read(file: &File<'a>, out: &mut Pen<'_>) -> Self {
        let indices =
            out.check("unable to read the symbol versions", file.symbol_versions()).unwrap_or_default();
        let sections = [elf::SHT_GNU_VERDEF, elf::SHT_GNU_VERNEED].map(|kind| file.section_by_kind(kind));
        let all = sections.into_iter().flatten().flat_map(|section| versions_in(file, section, out));
        Self { indices, by_index: all.map(|version| (version.index & !HIDDEN, version)).collect() }
    }

    /// The name, and whether it is the default one. Local and global symbols have none.
    pub fn of(&self, symbol: usize) -> Option<(Cow<'a, str>, bool)> {
        let index = self.indices.get(symbol).filter(|&index| index & !HIDDEN > 1)?;
        Some(match self.by_index.get(&(index & !HIDDEN)) {
            Some(version) => (text(version.name), version.file.is_none() && index & HIDDEN == 0),
            None => ("<corrupt>".into(), false),
        })
    }
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn versions_in<'a>(file: &File<'a>, section: &Section<'_>, out: &mut Pen<'_>) -> Vec<Version<'a>> {
    let context = format!("unable to dump {}", file.describe(section));
    let versions = out.check(&context, file.versions_in(section)).unwrap_or_default();
    if let Some(strange) = versions.iter().find(|version| version.revision != 1) {
        out.warn(format_args!("{context}: version {} is not yet supported", strange.revision));
        return Vec::new();
    }
    versions
}

type Body = fn(&File<'_>, &Section<'_>, &mut Pen<'_>);

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    let parts: [(_, _, _, Body); _] = [
        (elf::SHT_GNU_VERSYM, "symbols", "VersionSymbols [", symbols),
        (elf::SHT_GNU_VERDEF, "definition", "VersionDefinitions [", definitions),
        (elf::SHT_GNU_VERNEED, "needs", "VersionRequirements [", needs),
    ];
    for (kind, title, opening, list) in parts {
        let section = file.section_by_kind(kind);
        if !file.is_gnu() {
            out.block(opening, |out| section.into_iter().for_each(|section| list(file, section, out)));
        } else if let Some(section) = section {
            let count = if kind == elf::SHT_GNU_VERSYM { section.size / 2 } else { section.info.into() };
            let (name, linked) =
                (file.section_name(section, out), file.section_name_at(section.link as usize, out));
            let Section { address, offset, link, .. } = section;
            say!(out, "Version {title} section '{name}' contains {count} entries:");
            say!(out, " Addr: {address:016x}  Offset: {offset:#08x}  Link: {link} ({linked})");
            list(file, section, out);
            out.put("\n");
        }
    }
}

fn symbols(file: &File<'_>, section: &Section<'_>, out: &mut Pen<'_>) {
    let versions = SymbolVersions::read(file, out);
    if !file.is_gnu() {
        let Some(table) = file.sections.get(section.link as usize) else { return };
        let table = Table::read(file, table, out);
        for (symbol, index) in versions.indices.iter().enumerate().take(table.symbols.len()) {
            let name = table.name(symbol, out);
            out.block("Symbol {", |out| {
                out.field("Version", index & !HIDDEN);
                out.field("Name", name);
            });
        }
        return;
    }
    for (first, indices) in (0..).step_by(4).zip(versions.indices.chunks(4)) {
        out.put(format_args!("  {first:03x}:"));
        for (symbol, &index) in (first..).zip(indices) {
            let unversioned = if index & !HIDDEN == 0 { "*local*" } else { "*global*" };
            let name = format!("({})", versions.of(symbol).map_or(unversioned.into(), |(name, _)| name));
            let mark = if index & HIDDEN == 0 { ' ' } else { 'h' };
            out.put(format_args!("{:4x}{mark}{name:13}", index & !HIDDEN));
        }
        out.put("\n");
    }
}

fn flag_words(flags: u16) -> String {
    let mut words: Vec<_> =
        VERSION_FLAGS.set_in(flags.into()).map(|flag| flag.label().to_uppercase()).collect();
    words.extend((flags > 7).then(|| "<unknown>".to_owned()));
    if words.is_empty() { "none".to_owned() } else { words.join(" | ") }
}

fn flag_block(flags: u16, out: &mut Pen<'_>) {
    out.flags(
        "Flags",
        flags.into(),
        VERSION_FLAGS.set_in(flags.into()).map(|flag| (flag.label(), flag.value)),
    );
}

fn definitions(file: &File<'_>, section: &Section<'_>, out: &mut Pen<'_>) {
    for Version { index, name, flags, hash, parents, revision, offsets, .. } in
        versions_in(file, section, out)
    {
        let (name, parents) = (text(name), parents.into_iter().map(text).collect::<Vec<_>>());
        if file.is_gnu() {
            let (offset, flags, count) = (offsets[0], flag_words(flags), offsets.len() - 1);
            say!(
                out,
                "  {offset:#06x}: Rev: {revision}  Flags: {flags}  Index: {index}  Cnt: {count}  Name: {name}"
            );
            for ((number, parent), offset) in (1..).zip(parents).zip(offsets.iter().skip(2)) {
                say!(out, "  {offset:#06x}: Parent {number}: {parent}");
            }
            continue;
        }
        out.block("Definition {", |out| {
            out.field("Version", revision);
            flag_block(flags, out);
            out.field("Index", index);
            out.field("Hash", hash);
            out.field("Name", name);
            out.field("Predecessors", format_args!("[{}]", parents.join(", ")));
        });
    }
}

fn needs(file: &File<'_>, section: &Section<'_>, out: &mut Pen<'_>) {
    for needed in versions_in(file, section, out).chunk_by(|one, other| one.offsets[0] == other.offsets[0]) {
        let (first, count) = (&needed[0], needed.len());
        let library = text(first.file.unwrap_or_default());
        if file.is_gnu() {
            say!(
                out,
                "  {:#06x}: Version: {}  File: {library}  Cnt: {count}",
                first.offsets[0],
                first.revision
            );
            for Version { offsets, name, flags, index, .. } in needed {
                let (name, flags) = (text(name), flag_words(*flags));
                say!(out, "  {:#06x}:   Name: {name}  Flags: {flags}  Version: {index}", offsets[1]);
            }
            continue;
        }
        out.block("Dependency {", |out| {
            out.field("Version", first.revision);
            out.field("Count", count);
            out.field("FileName", library);
            out.block("Entries [", |out| needed.iter().for_each(|version| needed_entry(version, out)));
        });
    }
}

fn needed_entry(version: &Version<'_>, out: &mut Pen<'_>) {
    out.block("Entry {", |out| {
        out.field("Hash", version.hash);
        flag_block(version.flags, out);
        out.field("Index", version.index);
        out.field("Name", text(version.name));
    });
}
