//! Every address in the object as a label: which places need one, and what names them.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use gfxobj_assembler::RelocationKind;
use gfxobj_code_object::Place;
use object::elf;

use super::Subject;
use super::kernel::Kernel;
use crate::analysis::FOLDED_INDEX;
use crate::rebuild::ANCHOR_PREFIX;
use crate::rebuild::build::ReachRow;
use crate::rebuild::elf::{R_AMDGPU_RELATIVE64, Relocation, Role, Target};
use crate::rebuild::row::Id;

/// Something to write at a place. They sort in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// The end and the start of a symbol.
    End(usize),
    Start(usize),
    Label,
    /// The name that a kernel's block goes by, where its entry has no fitting symbol.
    Entry(usize),
    Relocation(usize),
}

pub type Marks<'a> = &'a [(u64, Mark)];

/// What the source says of one instruction besides its text.
#[derive(Default)]
pub struct Remark {
    /// It reads the program counter, and other lines name it.
    pub is_anchor: bool,
    pub is_unresolved: bool,
    /// What stands for its literal.
    pub literal: Option<String>,
    pub reaches: Vec<ReachRow>,
}

#[derive(Default)]
pub struct Addresses {
    /// By section, in order.
    marks: Vec<Vec<(u64, Mark)>>,
    /// The symbol that best names a place, with whether only this object can define it.
    named: HashMap<Place, (usize, bool)>,
    /// Where the symbols that start at each place end.
    ends: BTreeMap<Place, u64>,
    /// In a relocatable file, the symbols that labels give way to.
    pub section_symbols: HashSet<usize>,
    pub remarks: BTreeMap<Place, Remark>,
    pub kernels: Vec<Kernel>,
    /// What each relocation refers to, if anything.
    pub targets: Vec<Option<String>>,
    /// The relocations that an operand or a descriptor expresses.
    pub expressed: HashSet<usize>,
    /// Whether a kernel's block declares the symbol, and whether it is the code of one.
    pub descriptors: HashMap<usize, usize>,
    pub entries: HashMap<usize, usize>,
    /// The first relocation of a global offset table, by its section and symbol.
    pub got_slots: HashMap<(usize, usize), usize>,
}

/// `name`, `name+4` or `name-4`.
pub fn plus(name: &str, addend: i64) -> String {
    match addend {
        0 => name.to_owned(),
        ..0 => format!("{name}-{}", addend.unsigned_abs()),
        _ => format!("{name}+{addend}"),
    }
}

impl Subject<'_, '_> {
    fn named_after(&self, prefix: &str, place: Place) -> String {
        let section = &self.placement.sections[place.section];
        let is_unique = section.address != 0 && place.offset < section.size && !self.image.is_relocatable();
        if is_unique {
            format!("{prefix}_{:x}", section.address.wrapping_add(place.offset))
        } else {
            format!("{prefix}{}_{:x}", place.section, place.offset)
        }
    }

    pub(super) fn label(&self, place: Place) -> String {
        self.named_after(".L", place)
    }

    pub(super) fn anchor_label(&self, place: Place) -> String {
        self.named_after(ANCHOR_PREFIX, place)
    }

    /// Whether a label can stand at a place.
    pub(super) fn can_label(&self, place: Place) -> bool {
        self.image.sections.get(place.section).is_some_and(|section| {
            place.section != 0
                && section.row.role() == Role::Given
                && place.offset <= section.size
                && !(self.options.portable && section.row.tied)
        })
    }

    /// The place that is `offset` bytes from the start of a code section, perhaps in another section.
    pub(super) fn place_from(&self, section: usize, offset: u64) -> Option<Place> {
        let own = Some(Place { section, offset }).filter(|&place| self.can_label(place));
        if own.is_some() && offset < self.image.sections[section].size || self.image.is_relocatable() {
            return own;
        }
        let address = self.placement.sections[section].address.wrapping_add(offset);
        let sections = self.image.sections.iter().zip(&self.placement.sections).enumerate();
        let places = sections
            .filter(|(_, (section, _))| section.row.holds_program())
            .map(|(section, (_, place))| Place { section, offset: address.wrapping_sub(place.address) });
        // The end of one section may be the start of another.
        places.filter(|&place| self.can_label(place)).min_by_key(|place| place.offset).or(own)
    }

    /// How far `to` lies after `from`. Between the sections of a relocatable file, that is not settled.
    pub(super) fn distance(&self, from: Place, to: Place) -> Option<u64> {
        let address =
            |place: Place| self.placement.sections[place.section].address.wrapping_add(place.offset);
        address(to)
            .checked_sub(address(from))
            .filter(|_| from.section == to.section || !self.image.is_relocatable())
    }

    pub(super) fn relocations_in(&self, section: usize, range: Range<u64>) -> Range<usize> {
        let before = |offset| {
            self.image
                .relocations
                .partition_point(|relocation| (relocation.section, relocation.offset) < (section, offset))
        };
        before(range.start)..before(range.end)
    }

    /// A relocation's addend, if its field of `size` bytes holds what the assembler would leave there.
    pub(super) fn addend(&self, relocation: &Relocation, size: usize) -> Option<i64> {
        let value =
            crate::bytes::read(self.bytes(relocation.section), relocation.offset as usize, size)? as i64;
        if self.image.keeps_addends_in_fields() {
            return Some(if size == 4 { i64::from(value as i32) } else { value });
        }
        (value == 0).then_some(relocation.addend)
    }

    /// Whether the assembler would make this relocation of an expression, and not some other or none.
    pub(super) fn survives(&self, relocation: &Relocation) -> bool {
        let Target::Symbol(symbol) = relocation.target else {
            return matches!(relocation.target, Target::Section(_));
        };
        let symbol = &self.image.symbols[symbol];
        let is_relative =
            matches!(RelocationKind(relocation.kind), RelocationKind::REL32 | RelocationKind::REL16)
                || relocation.kind == RelocationKind::REL64.0
                    && !self.image.sections[relocation.section].row.has(elf::SHF_EXECINSTR);
        let is_special =
            symbol.name().starts_with(b"SCRATCH_RSRC_DWORD") && relocation.kind != RelocationKind::ABS32_LO.0;
        let is_resolved = is_relative && symbol.is_local() && symbol.section() == Some(relocation.section);
        !is_special && !is_resolved
    }
}

impl Addresses {
    pub fn new(subject: &Subject<'_, '_>) -> Self {
        let image = subject.image;
        let mut addresses = Self { marks: vec![Vec::new(); image.sections.len()], ..Self::default() };
        let labelled = image.section_symbols().into_values().filter(|&symbol| {
            image.symbols[symbol]
                .section()
                .is_some_and(|section| subject.can_label(Place { section, offset: 0 }))
        });
        addresses.section_symbols.extend(labelled.filter(|_| image.is_relocatable()));
        for (index, relocation) in image.relocations.iter().enumerate() {
            let is_in_got =
                image.sections.get(relocation.section).is_some_and(|home| home.row.id.0 == ".got");
            if let (true, Target::Symbol(symbol)) = (is_in_got, relocation.target) {
                addresses.got_slots.entry((relocation.section, symbol)).or_insert(index);
            }
        }
        addresses.find_kernels(subject);
        for (index, symbol) in image.symbols.iter().enumerate() {
            let Some(place) = subject.label_place(symbol) else { continue };
            let end = addresses.ends.entry(place).or_default();
            *end = place.offset.saturating_add(symbol.size).max(*end);
            if !addresses.descriptors.contains_key(&index) {
                addresses.mark(place, Mark::Start(index));
                let end = Place { offset: place.offset.saturating_add(symbol.size), ..place };
                if symbol.size != 0 && subject.can_label(end) {
                    addresses.mark(end, Mark::End(index));
                }
            }
            let is_bound = if image.is_relocatable() { symbol.is_local() } else { !symbol.is_preemptible() };
            let best = addresses.named.entry(place).or_insert((index, is_bound));
            if is_bound && !best.1 {
                *best = (index, true);
            }
        }
        for function in subject.functions {
            addresses.follow_code(subject, function);
        }
        for (index, relocation) in image.relocations.iter().enumerate() {
            let is_written = !addresses.expressed.contains(&index);
            if is_written {
                addresses.mark(
                    Place { section: relocation.section, offset: relocation.offset },
                    Mark::Relocation(index),
                );
            }
            let addend = subject.data_field(relocation).map_or(relocation.addend, |(_, addend)| addend);
            let target = is_written.then(|| addresses.target(subject, relocation, addend, 0)).flatten();
            addresses.targets.push(target.map(|(name, addend)| plus(&name, addend)));
        }
        for marks in &mut addresses.marks {
            marks.sort_unstable();
            marks.dedup();
        }
        addresses
    }

    pub fn mark(&mut self, place: Place, mark: Mark) {
        self.marks[place.section].push((place.offset, mark));
    }

    pub fn all_marks(&self, section: usize) -> Marks<'_> {
        &self.marks[section]
    }

    /// The end of a symbol belongs to what precedes it, and any other mark to what follows.
    pub fn marks_in(&self, section: usize, range: &Range<u64>) -> Marks<'_> {
        let marks = self.all_marks(section);
        let before = |offset| marks.partition_point(|&mark| mark < (offset, Mark::Start(0)));
        &marks[before(range.start)..before(range.end)]
    }

    /// The symbol to branch to, if the place has one.
    pub fn symbol_at<'a>(&self, subject: &Subject<'a, '_>, place: Place) -> Option<&'a Id> {
        self.named
            .get(&place)
            .filter(|(_, is_bound)| *is_bound)
            .map(|&(symbol, _)| &subject.image.symbols[symbol].row.id)
    }

    pub(super) fn name(&mut self, subject: &Subject<'_, '_>, place: Place) -> String {
        self.symbol_at(subject, place).map_or_else(|| self.new_label(subject, place), |id| id.0.clone())
    }

    /// The start of the next symbol, if a place in data lies in the padding before it or, where an index may be
    /// added to it, in the last bytes of the variable or section before it.
    pub(super) fn symbol_just_after(
        &self,
        subject: &Subject<'_, '_>,
        place: Place,
        is_indexed: bool,
    ) -> Option<(Place, u64)> {
        let row = |place: Place| &subject.image.sections[place.section].row;
        let before = self.ends.range(Place { offset: 0, ..place }..=place).next_back();
        let (&next, _) = self.ends.range(place..).next()?;
        let distance = subject.distance(place, next)?;
        let is_in_data = before.is_some_and(|(_, &end)| end > place.offset) || next.section != place.section;
        let gap = subject.bytes(place.section).get(place.offset as usize..next.offset as usize);
        let is_folded = match is_in_data {
            true => is_indexed && (1..=FOLDED_INDEX).contains(&distance),
            false => {
                (1..row(place).align).contains(&distance)
                    && gap.unwrap_or_default().iter().all(|&byte| byte == 0)
            }
        };
        (is_folded && !row(place).has(elf::SHF_EXECINSTR)).then_some((next, distance))
    }

    pub(super) fn new_label(&mut self, subject: &Subject<'_, '_>, place: Place) -> String {
        self.mark(place, Mark::Label);
        subject.label(place)
    }

    /// The name and addend to write. `bias` is the part of the addend that is no offset into the target.
    pub(super) fn target(
        &mut self,
        subject: &Subject<'_, '_>,
        relocation: &Relocation,
        addend: i64,
        bias: i64,
    ) -> Option<(String, i64)> {
        let image = subject.image;
        let section = match relocation.target {
            Target::None => return (addend != 0).then(|| ("0".to_owned(), addend)),
            Target::Section(section) => section,
            Target::Symbol(symbol) => match &image.symbols[symbol] {
                own if self.section_symbols.contains(&symbol) => own.section()?,
                symbol => return Some((symbol.row.id.0.clone(), addend)),
            },
        };
        let place = Place { section, offset: addend.wrapping_sub(bias).cast_unsigned() };
        Some(match relocation.target {
            _ if !subject.can_label(place) || image.sections[relocation.section].row.tied => {
                (image.sections[section].row.id.0.clone(), addend)
            }
            Target::Section(_) => (self.name(subject, place), bias),
            // A symbol of the table would take the place of the section's.
            _ => (self.new_label(subject, place), bias),
        })
    }
}

impl Subject<'_, '_> {
    /// For a relocation that `.long` or `.quad` makes, the field's size and the addend.
    pub(super) fn data_field(&self, relocation: &Relocation) -> Option<(usize, i64)> {
        let image = self.image;
        let size = match (RelocationKind(relocation.kind), relocation.target) {
            (RelocationKind::ABS32 | RelocationKind::REL32, _) if image.is_relocatable() => 4,
            (RelocationKind::ABS64 | RelocationKind::REL64, _) if image.is_relocatable() => 8,
            (RelocationKind::ABS64, Target::Symbol(symbol)) if image.symbols[symbol].is_preemptible() => 8,
            (RelocationKind(R_AMDGPU_RELATIVE64), Target::Section(_)) => 8,
            _ => return None,
        };
        let row = &image.sections[relocation.section].row;
        let is_alone = self
            .relocations_in(
                relocation.section,
                relocation.offset.saturating_sub(size - 1)..relocation.offset + size,
            )
            .len()
            == 1;
        let is_data = !row.tied && !row.has(elf::SHF_EXECINSTR);
        (is_data && is_alone && self.survives(relocation))
            .then(|| Some((size as usize, self.addend(relocation, size as usize)?)))?
    }
}
