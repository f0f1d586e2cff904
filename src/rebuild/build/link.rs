//! From what the assembler made, and the layout, to an image: the symbols.

use foldhash::HashMap;
use gfxobj_assembler as assembler;
use gfxobj_elf_names::SHN_AMDGPU_LDS;
use object::elf;

use super::Problem;
use super::guard::Job;
use super::outline::outline;
use crate::rebuild::elf::{Home, Image, Placement, Symbol, SymbolRow, Tables};
use crate::rebuild::lossy;
use crate::rebuild::row::{Id, Text};

pub struct Linked<'a> {
    pub image: Image<'a>,
    pub placement: Placement,
    pub(super) tables: Tables,
    /// For each of the assembler's sections and symbols, the image's.
    pub(super) sections: Vec<Option<usize>>,
    pub(super) symbols: Vec<Option<usize>>,
}

/// `keeps_tied` keeps the sections that hold addresses of code.
pub fn link<'a>(job: &Job<'a>, keeps_tied: bool) -> Result<Linked<'a>, Problem> {
    let (image, sections) = outline(job, keeps_tied)?;
    let symbols = vec![None; job.object.symbols.len()];
    let mut linked =
        Linked { image, placement: Placement::default(), tables: Tables::default(), sections, symbols };
    linked.list_symbols(job)?;
    let fields = linked.sort_relocations(job)?;
    linked.tables = Tables::new(&linked.image);
    linked.placement = linked.image.place(&linked.tables)?;
    fields.iter().try_for_each(|field| linked.fill(field))?;
    Ok(linked)
}

impl Linked<'_> {
    pub fn write(&self) -> Result<Vec<u8>, String> {
        self.image.write(&self.tables, &self.placement)
    }

    pub fn address_of(&self, symbol: &assembler::Symbol) -> Option<u64> {
        let assembler::Home::Section(section) = symbol.home else { return None };
        Some(self.placement.sections[self.sections[section]?].address.wrapping_add(symbol.value))
    }

    /// The symbol as the source defines it; `None` if its section is gone.
    pub(super) fn converted(&self, symbol: &assembler::Symbol, row: SymbolRow) -> Option<Symbol> {
        let home = match symbol.home {
            assembler::Home::Undefined => Home::Undefined,
            assembler::Home::Section(section) => Home::Section(self.sections[section]?),
            assembler::Home::Absolute => Home::Special(elf::SHN_ABS.0),
            assembler::Home::Common => Home::Special(elf::SHN_COMMON.0),
            assembler::Home::Lds => Home::Special(SHN_AMDGPU_LDS),
        };
        let assembler::Symbol { value, size, kind, binding, visibility, .. } = *symbol;
        Some(Symbol { row, home, value, size, kind, binding, other: visibility.0 })
    }

    /// Adds a symbol that has no row.
    pub(super) fn add_symbol(&mut self, job: &Job<'_>, index: usize) -> Option<usize> {
        let assembled = &job.object.symbols[index];
        let name = match assembled.kind {
            elf::STT_SECTION => Some(Text::default()),
            _ => str::from_utf8(&assembled.name).is_err().then(|| Text(assembled.name.clone())),
        };
        let mut symbol = self.converted(
            assembled,
            SymbolRow { id: Id(lossy(&assembled.name).into_owned()), name, ..SymbolRow::default() },
        )?;
        // What nobody outside can see is local once it is linked.
        if !self.image.is_relocatable() && symbol.home != Home::Undefined && symbol.is_hidden() {
            symbol.binding = elf::STB_LOCAL;
        }
        self.symbols[index] = Some(self.image.symbols.len());
        self.image.symbols.push(symbol);
        self.symbols[index]
    }

    fn list_symbols(&mut self, job: &Job<'_>) -> Result<(), Problem> {
        let assembled = &job.object.symbols;
        let is_named = |symbol: &assembler::Symbol| !symbol.temporary && symbol.kind != elf::STT_SECTION;
        let mut unlisted: HashMap<&[u8], usize> = assembled
            .iter()
            .zip(0..)
            .filter(|(symbol, _)| is_named(symbol))
            .map(|(symbol, index)| (&symbol.name[..], index))
            .collect();
        let numbers = self.image.section_numbers();
        let mut symbols = Vec::with_capacity(job.directives.symbols.len());
        for row in &job.directives.symbols {
            let index = unlisted.remove(row.id.0.as_bytes());
            let defined = index
                .map(|index| &assembled[index])
                .filter(|symbol| symbol.home != assembler::Home::Undefined);
            let by_row = |home, binding| Symbol {
                row: row.clone(),
                home,
                value: row.value,
                size: row.size,
                binding,
                ..Symbol::default()
            };
            let symbol = match (defined, &row.section, row.index) {
                (Some(defined), ..) => self.converted(defined, row.clone()),
                (_, Some(section), _) => {
                    numbers.get(section).map(|&section| by_row(Home::Section(section), elf::STB_LOCAL))
                }
                (_, _, Some(index)) => Some(by_row(Home::Special(index as u16), elf::STB_LOCAL)),
                _ => row.import.then(|| by_row(Home::Undefined, elf::STB_GLOBAL)),
            };
            let Some(mut symbol) = symbol else { continue };
            symbol.kind = row.kind.map_or(symbol.kind, |kind| elf::SymbolType(kind.0 as u8));
            symbol.binding = row.binding.map_or(symbol.binding, |binding| elf::SymbolBind(binding.0 as u8));
            symbol.other = row.other.map_or(symbol.other, |other| other as u8);
            index.into_iter().for_each(|index| self.symbols[index] = Some(symbols.len()));
            symbols.push(symbol);
        }
        self.image.symbols = symbols;

        for (index, symbol) in assembled
            .iter()
            .enumerate()
            .filter(|(_, symbol)| is_named(symbol) && unlisted.contains_key(&symbol.name[..]))
        {
            match symbol.home {
                assembler::Home::Undefined => {}
                assembler::Home::Common | assembler::Home::Lds if !self.image.is_relocatable() => {
                    return Err(format!(
                        "'{}' has no place: define it in .bss, or give it a fixed LDS offset",
                        lossy(&symbol.name)
                    )
                    .into());
                }
                _ => drop(self.add_symbol(job, index)),
            }
        }
        Ok(())
    }
}
