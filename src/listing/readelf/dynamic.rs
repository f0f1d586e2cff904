//! The dynamic table.

use std::borrow::Cow;

use gfxobj_code_object::{DynamicEntry, constants as elf, string_at};
use gfxobj_elf_names as names;

use super::file::UNREADABLE;
use super::pen::say;
use super::{File, Page, Pen};

#[derive(Default)]
struct Dynamic<'a> {
    offset: u64,
    /// With the `DT_NULL` that ends them.
    entries: Vec<DynamicEntry>,
    strings: Option<&'a [u8]>,
}

impl<'a> Dynamic<'a> {
    fn read(file: &File<'a>, out: &mut Pen<'_>) -> Self {
        let table = out.check("unable to read the dynamic table", file.dynamic_table());
        let (offset, mut entries) = table.unwrap_or_default();
        if let Some(end) = entries.iter().position(|entry| entry.tag == elf::DT_NULL) {
            entries.truncate(end + 1);
        }
        Self { offset, strings: file.dynamic_strings(&entries), entries }
    }

    fn string(&self, offset: u64, out: &mut Pen<'_>) -> Cow<'a, str> {
        match self.strings.map(|strings| string_at(strings, offset)) {
            Some(Some(text)) => return String::from_utf8_lossy(text),
            Some(None) => {
                out.warn(format_args!("the dynamic string table has no string at offset {offset:#x}"))
            }
            None => out.warn("string table was not found"),
        }
        UNREADABLE.into()
    }

    fn strings_of(&self, tag: elf::DynamicTag, out: &mut Pen<'_>) -> Vec<Cow<'a, str>> {
        self.entries
            .iter()
            .filter(|entry| entry.tag == tag)
            .map(|entry| self.string(entry.value, out))
            .collect()
    }

    fn value(&self, entry: &DynamicEntry, is_gnu: bool, out: &mut Pen<'_>) -> String {
        let value = entry.value;
        let mut string = |label| format!("{label}: [{}]", self.string(value, out));
        let words = |flags: names::Names| {
            flags
                .set_in(value)
                .map(|flag| format!("{} ", flag.short_name().trim_start_matches("1_")))
                .collect()
        };
        let name = names::dynamic_tags(0).name(entry.tag.0.cast_unsigned()).unwrap_or_default();
        match entry.tag {
            elf::DT_NEEDED => string("Shared library"),
            elf::DT_SONAME => string("Library soname"),
            elf::DT_AUXILIARY => string("Auxiliary library"),
            elf::DT_FILTER => string("Filter library"),
            elf::DT_RPATH => string("Library rpath"),
            elf::DT_RUNPATH => string("Library runpath"),
            _ if name == "DT_USED" => string("Not needed object"),
            elf::DT_FLAGS => words(names::DYNAMIC_FLAGS),
            elf::DT_FLAGS_1 => words(names::DYNAMIC_FLAGS_1),
            elf::DT_PLTREL if value == elf::DT_REL.0.cast_unsigned() => "REL".to_owned(),
            elf::DT_PLTREL if value == elf::DT_RELA.0.cast_unsigned() => "RELA".to_owned(),
            _ if name.ends_with("SZ") || name.ends_with("ENT") => format!("{value} (bytes)"),
            _ if name.ends_with("COUNT") || name.ends_with("NUM") => value.to_string(),
            _ if is_gnu => format!("{value:#x}"),
            _ => format!("{value:#X}"),
        }
    }
}

pub fn load_name<'a>(file: &File<'a>) -> Option<Cow<'a, str>> {
    let mut name = None;
    Pen::with(&mut Page::default(), |unheard| {
        name = Dynamic::read(file, unheard).strings_of(elf::DT_SONAME, unheard).pop();
    });
    name
}

pub fn needed_libraries(file: &File<'_>, out: &mut Pen<'_>) {
    let mut libraries = Dynamic::read(file, out).strings_of(elf::DT_NEEDED, out);
    libraries.sort();
    out.block("NeededLibraries [", |out| libraries.iter().for_each(|library| say!(out, "{library}")));
}

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    let (table, digits) = (Dynamic::read(file, out), file.address_width());
    let tag_of = |entry: &DynamicEntry| entry.tag.0.cast_unsigned() & u64::MAX >> (64 - 4 * digits);
    let type_of = |entry: &DynamicEntry| {
        let known = names::dynamic_tags(file.machine()).find(tag_of(entry));
        let name =
            known.map_or(format!("<unknown:>{:#x}", tag_of(entry)), |known| known.short_name().to_owned());
        if file.is_gnu() { format!("({name})") } else { name }
    };
    let Some(width) = table.entries.iter().map(|entry| type_of(entry).len()).max() else { return };
    if file.is_gnu() {
        say!(out, "Dynamic section at offset {:#x} contains {} entries:", table.offset, table.entries.len());
    } else {
        say!(out, "DynamicSection [ ({} entries)", table.entries.len());
    }
    say!(out, "  Tag{:digits$}{:width$} Name/Value", "", "Type");
    for entry in &table.entries {
        let (tag, value) = (format!("{:0digits$x}", tag_of(entry)), table.value(entry, file.is_gnu(), out));
        let tag = if file.is_gnu() { tag } else { tag.to_uppercase() };
        say!(out, "  0x{tag} {:width$} {value}", type_of(entry));
    }
    if !file.is_gnu() {
        say!(out, "]");
    }
}
