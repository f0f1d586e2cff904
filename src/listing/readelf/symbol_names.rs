//! The names of one table's symbols, as they are printed.

use std::borrow::Cow;

use gfxobj_code_object::{Elf, Section, Symbol, constants as elf, string_at};

use super::file::{UNREADABLE, lossy};
use super::versions::SymbolVersions;
use super::{File, Pen};

pub struct SymbolNames<'f, 'a> {
    file: &'f File<'a>,
    strings: Option<&'a [u8]>,
    versions: SymbolVersions<'a>,
}

impl<'f, 'a> SymbolNames<'f, 'a> {
    pub fn read(file: &'f File<'a>, table: &Section<'a>, out: &mut Pen<'_>) -> Self {
        let strings =
            file.sections.get(table.link as usize).filter(|strings| strings.kind == elf::SHT_STRTAB);
        let strings = strings.and_then(|strings| file.contents(strings).ok());
        if strings.is_none() {
            let (what, link) = (file.describe(table), table.link);
            out.warn(format_args!(
                "unable to get the string table for the {what}: section {link} is not a readable SHT_STRTAB"
            ));
        }
        let is_dynamic = table.kind == elf::SHT_DYNSYM;
        let versions = if is_dynamic { SymbolVersions::read(file, out) } else { Default::default() };
        Self { file, strings, versions }
    }

    /// For the dynamic symbols of a file without section headers.
    pub fn of_image(file: &'f File<'a>) -> Option<Self> {
        let strings = file.dynamic_strings(&file.dynamic_entries().ok()?);
        Some(Self { file, strings, versions: Default::default() })
    }

    /// Makes them all unreadable if they add up to too much.
    pub fn bounded(mut self, table: &Section<'_>, symbols: &[Symbol<'_>], out: &mut Pen<'_>) -> Self {
        self.strings = self.strings.filter(|strings| {
            out.check("unable to read the symbols' names", Elf::check_name_sizes(table, symbols, strings))
                .is_some()
        });
        self
    }

    /// With its version; a section's symbol that has no name takes the section's.
    #[inline(always)]
    pub fn of(&self, index: usize, symbol: &Symbol<'_>, out: &mut Pen<'_>) -> Cow<'a, str> {
        let Some(strings) = self.strings else { return UNREADABLE.into() };
        let Some(name) = string_at(strings, symbol.name_offset.into()) else {
            let (offset, size) = (symbol.name_offset, strings.len());
            out.warn(format_args!(
                "st_name ({offset:#x}) is past the end of the string table of size {size:#x}"
            ));
            return UNREADABLE.into();
        };
        if name.is_empty() && symbol.kind == elf::STT_SECTION {
            let Some(section) = symbol.section else { return UNREADABLE.into() };
            let name = self.file.section_name_at(section, out);
            return if name == UNREADABLE { format!("<section {section}>").into() } else { name };
        }
        let demangled = self.file.options.demangle.then(|| gfxobj_demangle::text(name)).flatten();
        let name = demangled.map_or_else(|| lossy(name), Cow::from);
        match self.versions.of(index) {
            Some((version, is_default)) => {
                let is_default = is_default && symbol.raw_section != elf::SHN_UNDEF;
                [&*name, if is_default { "@@" } else { "@" }, &version].concat().into()
            }
            None => name,
        }
    }
}
