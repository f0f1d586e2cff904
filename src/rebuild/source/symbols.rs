//! Symbols and labels: the usual directives at their places, and rows for what those cannot say.

use std::ops::Range;

use gfxobj_code_object::{Place, STT_AMDGPU_HSA_KERNEL};
use gfxobj_elf_names::{AMDGPU_RELOCATIONS, SHN_AMDGPU_LDS};
use object::elf;

use super::Subject;
use super::addresses::{Addresses, Mark, Marks, plus};
use crate::rebuild::elf::{Home, Symbol, SymbolRow};
use crate::rebuild::row::Named;

/// What the usual directives make of a symbol.
#[derive(Clone, Copy, PartialEq)]
pub struct Declared {
    kind: elf::SymbolType,
    binding: elf::SymbolBind,
    pub visibility: u8,
}

impl Declared {
    pub fn of(symbol: &Symbol) -> Self {
        let kind = if [elf::STT_FUNC, elf::STT_OBJECT, STT_AMDGPU_HSA_KERNEL].contains(&symbol.kind) {
            symbol.kind
        } else {
            elf::STT_NOTYPE
        };
        let binding = if [elf::STB_LOCAL, elf::STB_WEAK].contains(&symbol.binding) {
            symbol.binding
        } else {
            elf::STB_GLOBAL
        };
        Self { kind, binding, visibility: symbol.other & 3 }
    }

    fn write(self, symbol: &Symbol, out: &mut Vec<u8>) {
        let id = &symbol.row.id;
        let binding = (self.binding != elf::STB_LOCAL).then_some(if self.binding == elf::STB_WEAK {
            "weak"
        } else {
            "globl"
        });
        let visibility =
            [None, Some("internal"), Some("hidden"), Some("protected")][usize::from(self.visibility)];
        for directive in [binding, visibility].into_iter().flatten() {
            put!(out, "\t.{directive} {id}\n");
        }
        match self.kind {
            elf::STT_FUNC => put!(out, "\t.type {id},@function\n"),
            elf::STT_OBJECT => put!(out, "\t.type {id},@object\n"),
            STT_AMDGPU_HSA_KERNEL => put!(out, "\t.amdgpu_hsa_kernel {id}\n"),
            _ => {}
        }
    }
}

impl Subject<'_, '_> {
    /// Where a symbol stands, if it is written as a label.
    pub(super) fn label_place(&self, symbol: &Symbol) -> Option<Place> {
        let place = Place { section: symbol.section()?, offset: symbol.value };
        (symbol.kind != elf::STT_SECTION && self.can_label(place)).then_some(place)
    }

    /// An `.amdhsa_kernel` block gives its descriptor the visibility of the code, and then protects the code.
    fn declared(&self, addresses: &Addresses, index: usize) -> Declared {
        let symbols = &self.image.symbols;
        let mut declared = Declared::of(&symbols[index]);
        if let Some(&descriptor) = addresses.entries.get(&index)
            && (declared.visibility, symbols[descriptor].other) == (elf::STV_PROTECTED.0, elf::STV_DEFAULT.0)
        {
            declared.visibility = elf::STV_DEFAULT.0;
        }
        declared
    }

    /// Writes the marks before the end of `range`, with the location counter at its start.
    pub(super) fn write_marks(
        &self,
        addresses: &Addresses,
        section: usize,
        marks: &mut Marks<'_>,
        range: Range<u64>,
        out: &mut Vec<u8>,
    ) {
        while let Some(&(offset, mark)) = marks.first().filter(|mark| mark.0 < range.end) {
            self.write_mark(
                addresses,
                Place { section, offset },
                mark,
                offset.saturating_sub(range.start),
                out,
            );
            *marks = &marks[1..];
        }
    }

    /// Writes a mark that is `ahead` bytes after the location counter.
    pub(super) fn write_mark(
        &self,
        addresses: &Addresses,
        place: Place,
        mark: Mark,
        ahead: u64,
        out: &mut Vec<u8>,
    ) {
        let define = |name: &str, out: &mut Vec<u8>| {
            if ahead == 0 { put!(out, "{name}:\n") } else { put!(out, "\t.set {name}, .+{ahead}\n") }
        };
        match mark {
            Mark::End(index) => {
                let id = &self.image.symbols[index].row.id;
                put!(out, "\t.size {id}, {}-{id}\n", plus(".", ahead as i64));
            }
            Mark::Start(index) => {
                let symbol = &self.image.symbols[index];
                self.declared(addresses, index).write(symbol, out);
                define(&symbol.row.id.0, out);
                if !self.can_label(Place { offset: place.offset.saturating_add(symbol.size), ..place }) {
                    put!(out, "\t.size {}, {}\n", symbol.row.id, symbol.size);
                }
            }
            Mark::Label => define(&self.label(place), out),
            Mark::Entry(kernel) => define(&addresses.kernels[kernel].name, out),
            Mark::Relocation(index) => self.explicit_relocation(addresses, index, ".", ahead, out),
        }
    }

    pub(super) fn explicit_relocation(
        &self,
        addresses: &Addresses,
        index: usize,
        label: &str,
        ahead: u64,
        out: &mut Vec<u8>,
    ) {
        let kind = self.image.relocations[index].kind;
        put!(
            out,
            "\t.reloc {}, {}",
            plus(label, ahead as i64),
            AMDGPU_RELOCATIONS.name(kind.into()).unwrap_or_default()
        );
        addresses.targets[index].iter().for_each(|target| put!(out, ", {target}"));
        out.push(b'\n');
    }

    pub(super) fn symbol_row(&self, addresses: &Addresses, index: usize) -> SymbolRow {
        let symbol = &self.image.symbols[index];
        let mut row = symbol.row.clone();
        let made = if let Some(&code) = addresses.descriptors.get(&index) {
            Declared { kind: elf::STT_OBJECT, ..self.declared(addresses, code) }
        } else if self.label_place(symbol).is_some() {
            let declared = self.declared(addresses, index);
            let is_protected =
                addresses.entries.contains_key(&index) && declared.visibility == elf::STV_DEFAULT.0;
            Declared {
                visibility: if is_protected { elf::STV_PROTECTED.0 } else { declared.visibility },
                ..declared
            }
        } else {
            (row.value, row.size) = (symbol.value, symbol.size);
            match symbol.home {
                Home::Undefined => row.import = true,
                Home::Section(section) => row.section = Some(self.image.sections[section].row.id.clone()),
                Home::Special(index) => row.index = Some(index.into()),
            }
            Declared {
                kind: elf::STT_NOTYPE,
                binding: if row.import { elf::STB_GLOBAL } else { elf::STB_LOCAL },
                visibility: 0,
            }
        };
        row.kind = (symbol.kind != made.kind).then(|| Named::new(symbol.kind.0));
        row.binding = (symbol.binding != made.binding).then(|| Named::new(symbol.binding.0));
        row.other = (symbol.other != made.visibility).then_some(symbol.other.into());
        row
    }

    /// Declares for llvm-mc the symbols that otherwise only rows would.
    pub(super) fn portable_symbols(&self, out: &mut Vec<u8>) {
        for symbol in self
            .image
            .symbols
            .iter()
            .filter(|symbol| symbol.row.name.is_none() && symbol.kind != elf::STT_FILE)
        {
            let Symbol { row: SymbolRow { id, .. }, value, size, .. } = symbol;
            match symbol.home {
                Home::Section(_) => continue,
                Home::Undefined => {}
                Home::Special(SHN_AMDGPU_LDS) => put!(out, "\t.amdgpu_lds {id}, {size}, {value}\n"),
                Home::Special(index) if index == elf::SHN_COMMON.0 => {
                    put!(out, "\t.comm {id}, {size}, {value}\n")
                }
                Home::Special(_) => put!(out, "\t.set {id}, {value}\n"),
            }
            Declared::of(symbol).write(symbol, out);
        }
    }
}
