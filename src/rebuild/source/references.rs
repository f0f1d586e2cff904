//! The addresses in code: branches, sums with the program counter, and relocated literals.

use std::ops::Range;

use foldhash::HashMap;
use gfxobj_assembler::RelocationKind;
use gfxobj_code_object::Place;

use super::Subject;
use super::addresses::{Addresses, Mark, Remark, plus};
use crate::analysis::Reference;
use crate::rebuild::build::{ReachRow, Side};
use crate::rebuild::elf::Target;
use crate::rebuild::row::Id;
use crate::rebuild::survey::{Function, instruction_set};

/// How an operand asks for a relocation.
fn specifier(kind: u32) -> Option<&'static str> {
    Some(match RelocationKind(kind) {
        RelocationKind::ABS32_LO => "@abs32@lo",
        RelocationKind::ABS32_HI => "@abs32@hi",
        RelocationKind::ABS64 => "@abs64",
        RelocationKind::REL32 => "",
        RelocationKind::REL64 => "@rel64",
        RelocationKind::GOTPCREL => "@gotpcrel",
        RelocationKind::GOTPCREL32_LO => "@gotpcrel32@lo",
        RelocationKind::GOTPCREL32_HI => "@gotpcrel32@hi",
        RelocationKind::REL32_LO => "@rel32@lo",
        RelocationKind::REL32_HI => "@rel32@hi",
        _ => return None,
    })
}

impl Addresses {
    fn remark(&mut self, section: usize, offset: u64) -> &mut Remark {
        self.remarks.entry(Place { section, offset }).or_default()
    }

    pub(super) fn follow_code(&mut self, subject: &Subject<'_, '_>, function: &Function) {
        let section = function.section;
        for place in function.branches.iter().map(|&offset| Place { section, offset }) {
            if subject.can_label(place) && self.symbol_at(subject, place).is_none() {
                self.mark(place, Mark::Label);
            }
        }
        let anchor_of = |end: u64| {
            function
                .anchors
                .binary_search_by_key(&end, |anchor| anchor.end)
                .ok()
                .map(|index| function.anchors[index].clone())
        };
        for anchor in function.unresolved.iter().filter_map(|&end| anchor_of(end)) {
            self.remark(section, anchor.start).is_unresolved = true;
        }
        let mut uses: HashMap<u64, usize> = HashMap::default();
        for term in
            function.references.iter().flat_map(|reference| [Some(reference.low), reference.high]).flatten()
        {
            *uses.entry(term.offset).or_default() += 1;
        }
        for reference in &function.references {
            let Some(anchor) = anchor_of(reference.anchor) else { continue };
            let site = Site { subject, function, reference, anchor: anchor.clone(), uses: &uses };
            let is_followed = self.follow_reference(&site).is_some();
            let remark = self.remark(section, anchor.start);
            (remark.is_anchor, remark.is_unresolved) = (true, remark.is_unresolved || !is_followed);
        }
        if subject.image.is_relocatable() {
            self.follow_relocations(subject, function);
        }
    }

    fn follow_reference(&mut self, site: &Site<'_, '_>) -> Option<()> {
        let Site { subject, function, reference, .. } = *site;
        let anchor = subject.anchor_label(Place { section: function.section, offset: site.anchor.start });
        let terms = [Some(reference.low), reference.high].map(|term| site.literal(term?.offset));
        let is_relocated =
            |term: &Literal| !subject.relocations_in(function.section, term.field..term.field + 1).is_empty();
        if terms.iter().flatten().any(is_relocated) {
            return terms
                .iter()
                .flatten()
                .filter(|term| is_relocated(term))
                .try_for_each(|term| self.relocate(subject, function, term, Some((&anchor, &site.anchor))));
        }

        let place = subject.place_from(function.section, reference.target_offset())?;
        // Code does not mean the inside of a descriptor, but some data beside it, with an index folded in.
        let before = self.kernels[..self.kernels.partition_point(|kernel| kernel.place < place)].last();
        if before.is_some_and(|kernel| {
            kernel.place.section == place.section && place.offset - kernel.place.offset < kernel.size as u64
        }) {
            return None;
        }
        let slot = self
            .got_symbol(subject, place)
            .filter(|_| !reference.is_negated && terms.iter().all(Option::is_some));
        let target = slot.map_or_else(|| self.name(subject, place), |id| id.0.clone());
        // That is how a compiler reaches `table[n - 1]`, so the table must stay as far away.
        let is_indexed = function.indexed.binary_search(&reference.completed_at).is_ok();
        if let Some((next, distance)) = self.symbol_just_after(subject, place, is_indexed && slot.is_none()) {
            let (from, to) = (Id(target.clone()), Id(self.name(subject, next)));
            let distance = Some(distance.cast_signed());
            self.remark(function.section, site.anchor.start).reaches.push(ReachRow {
                from,
                to,
                distance,
                side: None,
            });
        }
        let after = plus(&anchor, (site.anchor.end - site.anchor.start) as i64);
        let sum = if reference.is_negated { reference.distance.wrapping_neg() } else { reference.distance };
        let expression = |term: &Literal, is_high: bool| {
            let whole = term.size == 8;
            // Hand-written code adds a constant of its own to a label's distance.
            let own = if whole {
                term.value.cast_signed().wrapping_sub(sum)
            } else {
                i64::from((term.value as u32).wrapping_sub((sum >> (32 * u32::from(is_high))) as u32) as i32)
            };
            let text = if place.section == function.section && slot.is_none() {
                let distance = plus(
                    &if reference.is_negated {
                        format!("{after}-{target}")
                    } else {
                        format!("{target}-({after})")
                    },
                    own,
                );
                if whole {
                    distance
                } else {
                    format!("({distance}){}", if is_high { ">>32" } else { "&0xffffffff" })
                }
            } else {
                let kind = if whole {
                    "@rel64"
                } else if is_high {
                    "@rel32@hi"
                } else {
                    "@rel32@lo"
                };
                let kind = if slot.is_some() { kind.replace("@rel", "@gotpcrel") } else { kind.to_owned() };
                let lead = (term.field - term.offset) as i64 - (site.anchor.end - site.anchor.start) as i64;
                (!reference.is_negated).then(|| plus(&format!("{target}{kind}+(.-{anchor})"), lead + own))?
            };
            let is_sound = site.uses.get(&term.offset) == Some(&1) && !(is_high && own != 0);
            is_sound.then(|| site.spelled(term, text)).flatten()
        };
        let low = terms[0].as_ref().and_then(|term| Some((term.offset, expression(term, false)?)));
        let high = terms[1]
            .as_ref()
            .filter(|_| low.is_some())
            .and_then(|term| Some((term.offset, expression(term, true)?)));

        // What no literal can follow, `build` has to check.
        let is_whole =
            high.is_some() || low.is_some() && terms[0].as_ref().is_some_and(|term| term.size == 8);
        if !is_whole {
            let to = Id(if slot.is_some() { self.new_label(subject, place) } else { target.clone() });
            let mut row = ReachRow { from: Id(anchor.clone()), to, ..ReachRow::default() };
            let distance = reference.distance.wrapping_add((site.anchor.end - site.anchor.start) as i64);
            match low {
                Some(_) => row.side = Some(if distance > 0 { Side::Ahead } else { Side::Behind }),
                None => row.distance = Some(distance),
            }
            self.remark(function.section, site.anchor.start).reaches.push(row);
        }
        for (offset, text) in [low, high].into_iter().flatten() {
            self.remark(function.section, offset).literal = Some(text);
        }
        Some(())
    }

    /// The symbol whose one entry in the global offset table is at a place.
    fn got_symbol<'a>(&self, subject: &Subject<'a, '_>, place: Place) -> Option<&'a Id> {
        let image = subject.image;
        let index = subject.relocations_in(place.section, place.offset..place.offset + 1).last()?;
        let slot = &image.relocations[index];
        let Target::Symbol(symbol) = slot.target else { return None };
        let is_plain = slot.addend == 0 && subject.data_field(slot).is_some();
        (is_plain && self.got_slots.get(&(place.section, symbol)) == Some(&index))
            .then(|| &image.symbols[symbol].row.id)
    }

    /// Makes an operand of a literal's relocation.
    fn relocate(
        &mut self,
        subject: &Subject<'_, '_>,
        function: &Function,
        term: &Literal,
        anchor: Option<(&str, &Range<u64>)>,
    ) -> Option<()> {
        let indices = subject.relocations_in(function.section, term.offset..term.field + term.size as u64);
        let [relocation] = &subject.image.relocations[indices.clone()] else { return None };
        let is_wide =
            matches!(RelocationKind(relocation.kind), RelocationKind::REL64 | RelocationKind::ABS64);
        if !subject.image.is_relocatable()
            || relocation.offset != term.field
            || is_wide != (term.size == 8) && relocation.kind != RelocationKind::GOTPCREL.0
            || !subject.survives(relocation)
        {
            return None;
        }
        let (specifier, addend) = (specifier(relocation.kind)?, subject.addend(relocation, term.size)?);
        let anchor = anchor.filter(|_| !specifier.starts_with("@abs"));
        let bias = anchor.map_or(0, |(_, anchor)| term.field.wrapping_sub(anchor.end).cast_signed());
        let (name, addend) = self.target(subject, relocation, addend, bias)?;
        let text = match anchor {
            Some((label, anchor)) => plus(
                &format!("{name}{specifier}+(.-{label})"),
                addend.wrapping_sub(term.offset.wrapping_sub(anchor.start).cast_signed()),
            ),
            None => plus(&format!("{name}{specifier}"), addend),
        };
        let text = super::spelling::fitting_operand(
            &instruction_set(subject.subtarget, function.wave_size),
            &term.instruction,
            &text,
        )?;
        self.remark(function.section, term.offset).literal = Some(text);
        self.expressed.insert(indices.start);
        Some(())
    }

    /// The relocations of literals that are no part of an address sum.
    fn follow_relocations(&mut self, subject: &Subject<'_, '_>, function: &Function) {
        if subject
            .relocations_in(function.section, function.range.clone())
            .all(|index| self.expressed.contains(&index))
        {
            return;
        }
        let set = instruction_set(subject.subtarget, function.wave_size);
        let bytes = &subject.bytes(function.section)[..function.range.end as usize];
        let mut offset = function.range.start;
        while offset < function.range.end {
            let instruction = set.decode(&bytes[offset as usize..]);
            if let Some(term) = instruction.and_then(|instruction| Literal::of(instruction, offset))
                && self
                    .remarks
                    .get(&Place { section: function.section, offset })
                    .is_none_or(|remark| remark.literal.is_none())
            {
                self.relocate(subject, function, &term, None);
            }
            offset += instruction.map_or(4, |instruction| instruction.size() as u64);
        }
    }
}

/// One address that code computes from its own.
struct Site<'a, 'data> {
    subject: &'a Subject<'a, 'data>,
    function: &'a Function,
    reference: &'a Reference,
    anchor: Range<u64>,
    /// How many references each constant is a term of.
    uses: &'a HashMap<u64, usize>,
}

struct Literal {
    instruction: gfxobj_isa::Instruction,
    /// Of the instruction, and of the literal.
    offset: u64,
    field: u64,
    size: usize,
    value: u64,
}

impl Literal {
    fn of(instruction: gfxobj_isa::Instruction, offset: u64) -> Option<Self> {
        let (own, literal) = instruction.words().split_at(instruction.form().words());
        let value = literal.iter().rev().fold(0, |value, &word| value << 32 | u64::from(word));
        (!literal.is_empty()).then(|| Self {
            instruction,
            offset,
            field: offset + 4 * own.len() as u64,
            size: 4 * literal.len(),
            value,
        })
    }
}

impl Site<'_, '_> {
    fn set(&self) -> gfxobj_isa::InstructionSet {
        instruction_set(self.subject.subtarget, self.function.wave_size)
    }

    fn literal(&self, offset: u64) -> Option<Literal> {
        Literal::of(
            self.set().decode(self.subject.bytes(self.function.section).get(offset as usize..)?)?,
            offset,
        )
    }

    fn spelled(&self, term: &Literal, expression: String) -> Option<String> {
        super::spelling::fitting_operand(&self.set(), &term.instruction, &expression)
    }
}
