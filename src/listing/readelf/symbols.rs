//! Symbol tables.

use std::borrow::Cow;

use gfxobj_code_object::{Section, Symbol, constants as elf, string_at};
use gfxobj_elf_names as names;

use super::file::{UNREADABLE, lossy};
use super::pen::{by_name, row, say};
use super::versions::SymbolVersions;
use super::{File, Pen};
use crate::listing::text::{Hex, Right, numbered};

const VISIBILITY: u8 = 3;

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    let parts = &file.options.parts;
    let table = |kind, out: &mut Pen<'_>| match file.section_by_kind(kind) {
        Some(section) => Some(Table::read(file, section, out)),
        None if kind == elf::SHT_DYNSYM => Table::of_image(file, out),
        None => None,
    };
    if file.is_gnu() {
        for kind in [elf::SHT_DYNSYM].into_iter().chain(parts.symbols.then_some(elf::SHT_SYMTAB)) {
            table(kind, out).iter().for_each(|table| table.gnu(out));
        }
        return;
    }
    for (wanted, opening, kind) in [
        (parts.symbols, "Symbols [", elf::SHT_SYMTAB),
        (parts.dynamic_symbols, "DynamicSymbols [", elf::SHT_DYNSYM),
    ] {
        if wanted {
            out.block(opening, |out| table(kind, out).iter().for_each(|table| table.llvm(|_| true, out)));
        }
    }
}

/// Warns of tables of large section indices whose entries claim another size than they are read with.
pub fn check_index_tables(file: &File<'_>, out: &mut Pen<'_>) {
    for Section { index, entry_size, .. } in file.sections_of(elf::SHT_SYMTAB_SHNDX) {
        if *entry_size != 4 {
            out.warn(format_args!(
                "section [index {index}] has invalid sh_entsize: expected 4, but got {entry_size}"
            ));
        }
    }
}

pub struct Table<'f, 'a> {
    file: &'f File<'a>,
    pub section: Section<'a>,
    pub symbols: Vec<Symbol<'a>>,
    strings: Option<&'a [u8]>,
    versions: SymbolVersions<'a>,
}

impl<'f, 'a> Table<'f, 'a> {
    pub fn read(file: &'f File<'a>, section: &'f Section<'a>, out: &mut Pen<'_>) -> Self {
        let what = file.describe(section);
        let symbols = out
            .check(format_args!("unable to read symbols from the {what}"), file.unnamed_symbols_in(section));
        let strings =
            file.sections.get(section.link as usize).filter(|strings| strings.kind == elf::SHT_STRTAB);
        let strings = strings.and_then(|strings| file.contents(strings).ok());
        if strings.is_none() {
            let link = section.link;
            out.warn(format_args!(
                "unable to get the string table for the {what}: section {link} is not a readable SHT_STRTAB"
            ));
        }
        let versions = if section.kind == elf::SHT_DYNSYM {
            SymbolVersions::read(file, out)
        } else {
            Default::default()
        };
        Self { file, section: *section, symbols: symbols.unwrap_or_default(), strings, versions }
            .with_bounded_names(out)
    }

    fn with_bounded_names(mut self, out: &mut Pen<'_>) -> Self {
        self.strings = self.strings.filter(|strings| {
            let sizes = gfxobj_code_object::Elf::check_name_sizes(&self.section, &self.symbols, strings);
            out.check("unable to read the symbols' names", sizes).is_some()
        });
        self
    }

    /// The dynamic symbols of a file without section headers. The hash table tells how many there are.
    fn of_image(file: &'f File<'a>, out: &mut Pen<'_>) -> Option<Self> {
        let hash_header =
            Section { offset: file.dynamic_offset(elf::DT_HASH)?, size: 8, ..Section::default() };
        let count = *file.words(&hash_header).ok()?.get(1)?;
        let size = u64::from(count) * if file.header.is_64_bit { 24 } else { 16 };
        let section = Section { offset: file.dynamic_offset(elf::DT_SYMTAB)?, size, ..Section::default() };
        let symbols = out.check("unable to read the dynamic symbols", file.unnamed_symbols_in(&section))?;
        let strings = file.dynamic_strings(&file.dynamic_entries().ok()?);
        Some(Self { file, section, symbols, strings, versions: Default::default() }.with_bounded_names(out))
    }

    /// With its version; a section's symbol that has no name takes the section's.
    #[inline(always)]
    pub fn name(&self, index: usize, out: &mut Pen<'_>) -> Cow<'a, str> {
        let (Some(symbol), Some(strings)) = (self.symbols.get(index), self.strings) else {
            return UNREADABLE.into();
        };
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
        let name = match self.file.options.demangle {
            true => lossy(&gfxobj_demangle::demangle(name)).into_owned().into(),
            false => lossy(name),
        };
        match self.versions.of(index) {
            Some((version, is_default)) => {
                let is_default = is_default && symbol.raw_section != elf::SHN_UNDEF;
                format!("{name}{}{version}", if is_default { "@@" } else { "@" }).into()
            }
            None => name,
        }
    }

    pub fn list_within(&self, section: &Section<'_>, out: &mut Pen<'_>) {
        self.llvm(|symbol| symbol.section == Some(section.index), out);
    }

    fn gnu(&self, out: &mut Pen<'_>) {
        if self.symbols.is_empty() {
            return;
        }
        let (file, width) = (self.file, self.file.address_width());
        let extra = if self.symbols.iter().any(|symbol| symbol.other.0 & !VISIBILITY != 0) { 13 } else { 0 };
        let title = match self.section.kind {
            elf::SHT_NULL => "for image".to_owned(),
            _ => format!("'{}'", file.section_name(&self.section, out)),
        };
        say!(out, "\nSymbol table {title} contains {} entries:", self.symbols.len());
        say!(out, "   Num: {:width$}  Size Type    Bind   Vis{:extra$}       Ndx Name", "   Value", "");
        let label = |names: names::Names, value: u8| -> Cow<'_, str> {
            match (names.find(value.into()), value) {
                (Some(known), _) => known.label().into(),
                (None, 10..=12) => format!("<OS specific>: {value}").into(),
                (None, 13..) => format!("<processor specific>: {value}").into(),
                (None, _) => format!("<unknown>: {value}").into(),
            }
        };
        for (index, symbol) in self.symbols.iter().enumerate() {
            let kind = label(names::symbol_types(file.machine()), symbol.kind.0);
            let binding = label(names::SYMBOL_BINDINGS, symbol.binding.0);
            let mut visibility = label(names::SYMBOL_VISIBILITIES, symbol.other.0 & VISIBILITY);
            if symbol.other.0 & !VISIBILITY != 0 {
                let known =
                    names::symbol_other_flags(file.machine()).find((symbol.other.0 & !VISIBILITY).into());
                visibility = match known.filter(|_| file.header.machine != elf::EM_MIPS) {
                    Some(known) => format!("{visibility} [{}]", known.label()).into(),
                    None => format!("{visibility} [<other: {:#x}>]", symbol.other.0).into(),
                };
            }
            let (home, name) = (self.home_number(index, symbol, out), self.name(index, out));
            row!(out,
                0 => (Right(6, index), ":"), 8 => Hex(symbol.value, width), 9 + width => Right(5, symbol.size.cast_signed()),
                15 + width => kind, 23 + width => binding, 30 + width => visibility,
                40 + width + extra => Right(3, home), 43 + width => name,
            );
        }
    }

    fn home_number(&self, index: usize, symbol: &Symbol<'_>, out: &mut Pen<'_>) -> Cow<'static, str> {
        match (symbol.section, symbol.raw_section) {
            (Some(section), _) => section.to_string().into(),
            (_, elf::SHN_UNDEF) => "UND".into(),
            (_, elf::SHN_ABS) => "ABS".into(),
            (_, elf::SHN_COMMON) => "COM".into(),
            (_, elf::SymbolSection(raw @ ..0xff20)) => format!("PRC[{raw:#x}]").into(),
            (_, elf::SymbolSection(raw @ ..0xff40)) => format!("OS[{raw:#x}]").into(),
            (_, raw) => {
                if raw == elf::SHN_XINDEX {
                    warn_of_missing_index(index, out);
                }
                format!("RSV[{:#x}]", raw.0).into()
            }
        }
    }

    fn llvm(&self, wanted: impl Fn(&Symbol<'_>) -> bool, out: &mut Pen<'_>) {
        // Neighbours are mostly in one section.
        let (mut section, mut home) = (None, Cow::default());
        for (index, symbol) in self.symbols.iter().enumerate().filter(|(_, symbol)| wanted(symbol)) {
            let name = self.name(index, out);
            out.block("Symbol {", |out| {
                out.field("Name", numbered(&*name, symbol.name_offset));
                out.hex("Value", symbol.value);
                out.field("Size", symbol.size);
                out.named("Binding", binding_title(symbol), symbol.binding.0);
                out.named("Type", self.type_title(symbol), symbol.kind.0);
                match u64::from(symbol.other.0) {
                    0 => out.field("Other", 0),
                    other => {
                        let set = names::symbol_other_flags(self.file.machine()).set_in(other);
                        // A value of several bits hides the flags that it overlaps.
                        let is_hidden =
                            |bits| set.clone().any(|wider| wider.value > bits && wider.value & bits != 0);
                        out.flags(
                            "Other",
                            other,
                            set.clone().filter(|flag| !is_hidden(flag.value)).map(by_name),
                        );
                    }
                }
                if section.is_none() || section != symbol.section {
                    (section, home) = (symbol.section, self.home_title(index, symbol, out));
                }
                let number = symbol.section.unwrap_or(symbol.raw_section.0.into());
                out.named("Section", Some(&home), number as u64);
            });
        }
    }

    fn type_title(&self, symbol: &Symbol<'_>) -> Option<&'static str> {
        match symbol.kind {
            elf::STT_GNU_IFUNC => {
                Some(if self.file.is_amd_gpu() { "AMDGPU_HSA_KERNEL" } else { "GNU_IFunc" })
            }
            kind => ["None", "Object", "Function", "Section", "File", "Common", "TLS"]
                .get(usize::from(kind.0))
                .copied(),
        }
    }

    fn home_title(&self, index: usize, symbol: &Symbol<'_>, out: &mut Pen<'_>) -> Cow<'a, str> {
        Cow::from(match (symbol.section, symbol.raw_section) {
            (Some(section), _) => return self.file.section_name_at(section, out),
            (_, elf::SHN_UNDEF) => "Undefined",
            (_, elf::SHN_ABS) => "Absolute",
            (_, elf::SHN_COMMON) => "Common",
            (_, elf::SymbolSection(..0xff20)) => "Processor Specific",
            (_, elf::SymbolSection(..0xff40)) => "Operating System Specific",
            (_, raw) => {
                if raw == elf::SHN_XINDEX {
                    warn_of_missing_index(index, out);
                }
                "Reserved"
            }
        })
    }
}

fn binding_title(symbol: &Symbol<'_>) -> Option<&'static str> {
    match symbol.binding {
        elf::STB_GNU_UNIQUE => Some("Unique"),
        binding => ["Local", "Global", "Weak"].get(usize::from(binding.0)).copied(),
    }
}

fn warn_of_missing_index(index: usize, out: &mut Pen<'_>) {
    out.warn(format_args!(
        "found an extended symbol index ({index}), but unable to locate the extended symbol index table"
    ));
}
