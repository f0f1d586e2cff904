//! Symbol tables.

use std::borrow::Cow;

use gfxobj_code_object::{Result, Section, Symbol, SymbolTable, constants as elf};
use gfxobj_elf_names as names;

use super::file::UNREADABLE;
use super::pen::{by_name, row, say};
use super::symbol_names::SymbolNames;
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
            out.block(opening, |out| {
                if let Some(table) = table(kind, out) {
                    out.rows(table.symbols.len(), |home, index, out| table.llvm(home, index, out));
                }
            });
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
    section: Section<'a>,
    pub symbols: Vec<Symbol<'a>>,
    names: SymbolNames<'f, 'a>,
}

/// For those who need few of a table's symbols.
pub struct Lookup<'f, 'a> {
    symbols: Option<SymbolTable<'a>>,
    names: SymbolNames<'f, 'a>,
}

impl<'f, 'a> Lookup<'f, 'a> {
    pub fn new(file: &'f File<'a>, section: &Section<'a>, out: &mut Pen<'_>) -> Self {
        let symbols = readable(file, section, file.symbol_table(section), out);
        Self { symbols, names: SymbolNames::read(file, section, out) }
    }

    #[inline]
    pub fn get(&self, index: usize, out: &mut Pen<'_>) -> Option<Named<'a>> {
        let symbol = self.symbols.as_ref()?.unnamed(index)?;
        Some(Named { value: symbol.value, name: self.names.of(index, &symbol, out) })
    }
}

pub struct Named<'a> {
    pub name: Cow<'a, str>,
    pub value: u64,
}

/// What was read of a symbol table, or else a warning.
fn readable<T>(file: &File<'_>, section: &Section<'_>, symbols: Result<T>, out: &mut Pen<'_>) -> Option<T> {
    out.check(format_args!("unable to read symbols from the {}", file.describe(section)), symbols)
}

impl<'f, 'a> Table<'f, 'a> {
    pub fn read(file: &'f File<'a>, section: &'f Section<'a>, out: &mut Pen<'_>) -> Self {
        let symbols = readable(file, section, file.unnamed_symbols_in(section), out).unwrap_or_default();
        let names = SymbolNames::read(file, section, out).bounded(section, &symbols, out);
        Self { file, section: *section, symbols, names }
    }

    /// The dynamic symbols of a file without section headers. The hash table tells how many there are.
    fn of_image(file: &'f File<'a>, out: &mut Pen<'_>) -> Option<Self> {
        let hash_header =
            Section { offset: file.dynamic_offset(elf::DT_HASH)?, size: 8, ..Section::default() };
        let count = *file.words(&hash_header).ok()?.get(1)?;
        let size = u64::from(count) * if file.header.is_64_bit { 24 } else { 16 };
        let section = Section { offset: file.dynamic_offset(elf::DT_SYMTAB)?, size, ..Section::default() };
        let symbols = out.check("unable to read the dynamic symbols", file.unnamed_symbols_in(&section))?;
        let names = SymbolNames::of_image(file)?.bounded(&section, &symbols, out);
        Some(Self { file, section, symbols, names })
    }

    #[inline(always)]
    pub fn name(&self, index: usize, out: &mut Pen<'_>) -> Cow<'a, str> {
        self.symbols.get(index).map_or(UNREADABLE.into(), |symbol| self.names.of(index, symbol, out))
    }

    pub fn list_within(&self, section: &Section<'_>, out: &mut Pen<'_>) {
        let mut home = None;
        for (index, _) in
            self.symbols.iter().enumerate().filter(|(_, symbol)| symbol.section == Some(section.index))
        {
            self.llvm(&mut home, index, out);
        }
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
        out.rows(self.symbols.len(), |(), index, out| self.gnu_row(index, extra, out));
    }

    /// The column of visibilities is wider by `extra`.
    fn gnu_row(&self, index: usize, extra: usize, out: &mut Pen<'_>) {
        let (file, width, symbol) = (self.file, self.file.address_width(), &self.symbols[index]);
        let label = |names: names::Names, value: u8| -> Cow<'_, str> {
            match (names.find(value.into()), value) {
                (Some(known), _) => known.label().into(),
                (None, 10..=12) => format!("<OS specific>: {value}").into(),
                (None, 13..) => format!("<processor specific>: {value}").into(),
                (None, _) => format!("<unknown>: {value}").into(),
            }
        };
        let kind = label(names::symbol_types(file.machine()), symbol.kind.0);
        let binding = label(names::SYMBOL_BINDINGS, symbol.binding.0);
        let mut visibility = label(names::SYMBOL_VISIBILITIES, symbol.other.0 & VISIBILITY);
        if symbol.other.0 & !VISIBILITY != 0 {
            let known = names::symbol_other_flags(file.machine()).find((symbol.other.0 & !VISIBILITY).into());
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

    /// Neighbours are mostly in one section, so `latest_home` keeps its title.
    fn llvm(&self, latest_home: &mut Option<(Option<usize>, Cow<'a, str>)>, index: usize, out: &mut Pen<'_>) {
        let (symbol, name) = (&self.symbols[index], self.name(index, out));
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
                    out.flags("Other", other, set.clone().filter(|flag| !is_hidden(flag.value)).map(by_name));
                }
            }
            latest_home.take_if(|(section, _)| section.is_none() || *section != symbol.section);
            let (_, home) =
                latest_home.get_or_insert_with(|| (symbol.section, self.home_title(index, symbol, out)));
            let number = symbol.section.unwrap_or(symbol.raw_section.0.into());
            out.named("Section", Some(home), number as u64);
        });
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
