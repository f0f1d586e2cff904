//! What an address in code stands for, by the symbols and relocations of its object.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::Range;
use std::sync::OnceLock;

use gfxobj_assembler::RelocationKind;
use gfxobj_code_object::constants::{STT_FILE, STT_SECTION};
use gfxobj_code_object::{Place, Symbol};

use super::{Code, Program, Reference};

/// Of an address in data.
pub const POINTER_BYTES: usize = 8;

/// What an address in the code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination<'data> {
    /// A place in this object.
    Place(Place),
    /// A symbol that the object does not define, and a distance from it.
    Import(&'data [u8], i64),
    /// An address outside every section.
    Nowhere(u64),
}

impl Destination<'_> {
    /// `None` outside this object.
    pub fn place(self) -> Option<Place> {
        if let Self::Place(place) = self { Some(place) } else { None }
    }
}

#[derive(Clone, Copy)]
struct Patch<'data> {
    kind: u32,
    symbol: Option<Symbol<'data>>,
    addend: i64,
}

/// An object's symbols and relocations, by place.
pub struct Destinations<'a, 'data> {
    program: &'a Program<'data>,
    symbols: BTreeMap<Place, &'a Symbol<'data>>,
    patches: BTreeMap<Place, Patch<'data>>,
    /// The variables, and the rows of pointers outside them.
    tables: OnceLock<[Vec<Range<Place>>; 2]>,
}

impl<'a, 'data> Destinations<'a, 'data> {
    /// Reads the program's relocations.
    pub fn new(program: &'a Program<'data>) -> Self {
        let object = &program.object;
        let named = program
            .symbols
            .iter()
            .filter(|symbol| !symbol.name.is_empty() && ![STT_SECTION, STT_FILE].contains(&symbol.kind));
        let mut named: Vec<_> = named.collect();
        // Of the symbols at one place, the largest stays.
        named.sort_by_key(|symbol| symbol.size);
        let mut symbols = BTreeMap::new();
        symbols.extend(named.into_iter().filter_map(|symbol| Some((object.place_of(symbol)?, symbol))));

        let mut patches = BTreeMap::new();
        let dynamic_symbols = object
            .section_by_kind(gfxobj_code_object::constants::SHT_DYNSYM)
            .and_then(|table| object.symbols_in(table).ok());
        let table_symbols = dynamic_symbols.as_ref().unwrap_or(&program.symbols);
        for table in
            object.relocation_sections().filter(|table| object.is_relocatable() || table.is_allocated())
        {
            for relocation in object.relocations_in(table).unwrap_or_default() {
                let in_section = Place { section: table.info as usize, offset: relocation.offset };
                let place = if object.is_relocatable() {
                    Some(in_section)
                } else {
                    object.place_at(relocation.offset)
                };
                let symbol = table_symbols.get(relocation.symbol).filter(|_| relocation.symbol != 0).copied();
                patches.extend(place.map(|place| {
                    (place, Patch { kind: relocation.kind, symbol, addend: relocation.addend })
                }));
            }
        }
        Self { program, symbols, patches, tables: OnceLock::new() }
    }

    /// Each place that has a symbol, in order.
    pub fn symbols(&self) -> impl Iterator<Item = (Place, &'a Symbol<'data>)> {
        self.symbols.iter().map(|(&place, &symbol)| (place, symbol))
    }

    /// The last symbol at or before a place in its section, and how far past it the place is.
    pub fn symbol_before(&self, place: Place) -> Option<(&'a Symbol<'data>, u64)> {
        let (start, symbol) = self.symbols.range(Place { offset: 0, ..place }..=place).next_back()?;
        Some((symbol, place.offset - start.offset))
    }

    /// The first symbol after a place in its section.
    pub fn symbol_after(&self, place: Place) -> Option<(Place, &'a Symbol<'data>)> {
        let (&start, symbol) = self.symbols.range((Excluded(place), Unbounded)).next()?;
        (start.section == place.section).then_some((start, symbol))
    }

    /// The symbols after the start of some code and before its end.
    pub fn symbols_inside(&self, code: &Code<'_>) -> impl Iterator<Item = (Place, &'a Symbol<'data>)> {
        let start = code.start;
        self.symbols
            .range(code.places())
            .filter(move |(place, _)| **place != start)
            .map(|(&place, &it)| (place, it))
    }

    /// Where the branch at a place leads, given what its own bits say.
    pub fn of_branch(&self, branch: Place, target_offset: u64) -> Destination<'data> {
        match self.patches.get(&branch) {
            Some(patch) => self.of_patch(patch, 0),
            None => self.at_offset(branch.section, target_offset),
        }
    }

    /// What a reference in a section reaches, and whether that is by loading it from the GOT.
    pub fn of_reference(&self, section: usize, reference: &Reference) -> (Destination<'data>, bool) {
        let literal = Place { section, offset: reference.low.offset + 4 };
        if let Some(patch) = self.patches.get(&literal) {
            // The relocation counts from the literal, and the code from its anchor.
            let bias = reference.anchor.wrapping_sub(literal.offset).cast_signed();
            return (self.of_patch(patch, bias), RelocationKind(patch.kind).uses_got());
        }
        let destination = self.at_offset(section, reference.target_offset());
        let is_got = |place: &Place| {
            self.program.object.sections.get(place.section).is_some_and(|section| section.name == b".got")
        };
        match destination {
            Destination::Place(slot) if is_got(&slot) => {
                self.patches.get(&slot).map_or((destination, false), |patch| (self.of_patch(patch, 0), true))
            }
            _ => (destination, false),
        }
    }

    /// What the relocated literals of some code stand for, by the offsets of their instructions.
    pub fn of_literals(&self, code: &Code<'_>) -> impl Iterator<Item = (u64, Destination<'data>)> {
        self.patches.range(code.places()).filter_map(|(place, patch)| {
            let step = code.steps[..code.steps.partition_point(|step| step.offset <= place.offset)].last()?;
            (step.offset < place.offset).then(|| (step.offset, self.of_patch(patch, 0)))
        })
    }

    /// The places of the variable that a place is in. One without a size runs on to the next symbol.
    pub fn variable_around(&self, place: Place) -> Option<Range<Place>> {
        let section = self.program.object.sections.get(place.section).filter(|it| !it.is_code())?;
        let (symbol, distance) =
            self.symbol_before(place).filter(|(it, distance)| *distance < it.size.max(1))?;
        let start = Place { offset: place.offset - distance, ..place };
        let end = match symbol.size {
            0 => self.symbol_after(start).map_or(section.size, |(next, _)| next.offset),
            size => start.offset.saturating_add(size),
        };
        Some(start..Place { offset: end.max(start.offset), ..place })
    }

    /// The relocated pointers in some data, by their distances from its start.
    pub fn pointers_in(&self, data: Range<Place>) -> impl Iterator<Item = (u64, Destination<'data>)> {
        let start = data.start.offset;
        self.patches.range(data).map(move |(place, patch)| (place.offset - start, self.of_patch(patch, 0)))
    }

    /// What the table at a place points to: all of its variable or, without one, the pointers in a row.
    pub fn listed_at(&self, place: Place) -> Vec<Place> {
        let pointers = self.table_around(place).into_iter().flat_map(|table| self.pointers_in(table));
        pointers.filter_map(|(_, pointer)| pointer.place()).collect()
    }

    /// Variables that overlap are one table, so that no pointer is in two.
    pub(crate) fn table_around(&self, place: Place) -> Option<Range<Place>> {
        let around = |tables: &[Range<Place>], place: Place| {
            tables[..tables.partition_point(|table| table.start <= place)]
                .last()
                .filter(|table| place < table.end)
                .cloned()
        };
        let tables = self.tables.get_or_init(|| {
            let mut variables =
                Vec::from_iter(self.symbols.keys().filter_map(|&start| self.variable_around(start)));
            merge(&mut variables, |end, start| start < end);
            let is_data = |place: &Place| {
                self.program.object.sections.get(place.section).is_some_and(|it| !it.is_code())
            };
            let loose = self
                .patches
                .keys()
                .copied()
                .filter(|&slot| is_data(&slot) && around(&variables, slot).is_none());
            let mut rows = Vec::from_iter(loose.map(|slot| {
                slot..Place { offset: slot.offset.saturating_add(POINTER_BYTES as u64), ..slot }
            }));
            merge(&mut rows, |end, start| start <= end);
            [variables, rows]
        });
        tables.iter().find_map(|tables| around(tables, place))
    }

    fn of_patch(&self, patch: &Patch<'data>, bias: i64) -> Destination<'data> {
        let distance = patch.addend.wrapping_add(bias);
        let Some(symbol) = patch.symbol else { return self.at_address(distance.cast_unsigned()) };
        match self.program.object.place_of(&symbol) {
            Some(place) => {
                Destination::Place(Place { offset: place.offset.wrapping_add_signed(distance), ..place })
            }
            None => Destination::Import(symbol.name, distance),
        }
    }

    fn at_offset(&self, section: usize, offset: u64) -> Destination<'data> {
        match self.program.object.sections.get(section) {
            Some(own) if offset < own.size => Destination::Place(Place { section, offset }),
            own => self.at_address(own.map_or(0, |own| own.address).wrapping_add(offset)),
        }
    }

    fn at_address(&self, address: u64) -> Destination<'data> {
        let object = &self.program.object;
        object
            .place_at(address)
            .filter(|_| !object.is_relocatable())
            .map_or(Destination::Nowhere(address), Destination::Place)
    }
}

/// Of ranges in order, makes one of those where `joins` holds for an end and the next start.
fn merge(ranges: &mut Vec<Range<Place>>, joins: impl Fn(Place, Place) -> bool) {
    ranges.dedup_by(|next, last| {
        joins(last.end, next.start).then(|| last.end = last.end.max(next.end)).is_some()
    });
}
