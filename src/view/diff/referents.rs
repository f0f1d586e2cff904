//! Whether the functions and data that two kernels refer to differ, or anything that those refer to.

use std::ops::Range;

use foldhash::HashMap;
use gfxobj_code_object::Place;
use gfxobj_isa::InstructionSet;

use super::Options;
use super::build::Build;
use super::code::{self, Outcome, Side};
use crate::analysis::{Destination, Extent, Flow, POINTER_BYTES};

/// A place in the old object and its counterpart in the new.
type Pair = [Place; 2];

pub(super) struct Referents<'a> {
    builds: [&'a Build<'a>; 2],
    options: Options,
    differing: HashMap<Pair, bool>,
}

impl<'a> Referents<'a> {
    pub fn new(builds: [&'a Build<'a>; 2], options: Options) -> Self {
        Self { builds, options: Options { shows_code: false, ..options }, differing: HashMap::default() }
    }

    pub fn differ(&mut self, pair: Pair, set: InstructionSet) -> bool {
        let root = self.starts(pair);
        let (mut pending, mut changed, mut users) = (vec![root], Vec::new(), HashMap::<_, Vec<_>>::default());
        while let Some(pair) = pending.pop() {
            if let Some(&differs) = self.differing.get(&pair) {
                changed.extend(differs.then_some(pair));
                continue;
            }
            self.differing.insert(pair, false);
            let Some(onward) = self.onward_if_alike(pair, set) else {
                changed.push(pair);
                continue;
            };
            for next in onward.into_iter().map(|next| self.starts(next)) {
                users.entry(next).or_default().push(pair);
                pending.push(next);
            }
        }
        while let Some(pair) = changed.pop() {
            self.differing.insert(pair, true);
            changed.extend(users.remove(&pair).into_iter().flatten());
        }
        self.differing.get(&root) == Some(&true)
    }

    fn each<T>(&self, pair: Pair, of: impl Fn(&'a Build<'a>, Place) -> Option<T>) -> Option<[T; 2]> {
        Some([of(self.builds[0], pair[0])?, of(self.builds[1], pair[1])?])
    }

    /// A variable is compared whole, whichever part of it is meant.
    fn starts(&self, pair: Pair) -> Pair {
        self.each(pair, |build, place| Some(build.destinations.variable_around(place)?.start)).unwrap_or(pair)
    }

    /// What the two refer to in turn; `None` if they differ themselves.
    fn onward_if_alike(&self, pair: Pair, set: InstructionSet) -> Option<Vec<Pair>> {
        // A kernel is reported by itself.
        if self.each(pair, |build, place| build.entries.get(&place)).is_some() {
            return Some(Vec::new());
        }
        let extent = |build: &Build<'a>, place: Place| {
            build.program.object.sections.get(place.section).filter(|section| section.is_code())?;
            build.program.extent(place)
        };
        if let Some(extents) = self.each(pair, extent) {
            return self.functions(extents, set);
        }
        if let Some([old, new]) = self.each(pair, Data::of_variable) {
            return self.data(old, new);
        }
        let Some(places) = self.each(pair, |build, place| build.unnamed_data(place, &set)) else {
            return Some(Vec::new());
        };
        // What follows the shorter one is padding, or something else.
        let length = places.iter().map(|places| places.end.offset - places.start.offset).min()?;
        // A linker lets one string be the end of another.
        let strings = self.each(pair, |build, place| string(build.program.object.bytes_from(place)?));
        if strings.is_some_and(|[old, new]| old != new) {
            return None;
        }
        let data = |build, start: Place| {
            Some(Data::new(build, start..Place { offset: start.offset + length, ..start }, length))
        };
        self.each(pair, data).and_then(|[old, new]| self.data(old, new))
    }

    fn functions(&self, extents: [Extent<'a>; 2], set: InstructionSet) -> Option<Vec<Pair>> {
        let [old, new] = [0, 1].map(|side| {
            let build = self.builds[side];
            let mut flow = Flow::new(extents[side], set, &build.destinations, &[0]);
            // Once its symbol is stripped, a function seems to run on through the next ones.
            let end = flow.blocks.iter().rfind(|block| block.is_reachable).map_or(0, |block| block.steps.end);
            flow.code.steps.truncate(end);
            flow.blocks.retain(|block| block.steps.end <= end);
            let kept = flow.blocks.len();
            flow.blocks
                .iter_mut()
                .filter(|block| block.taken() >= Some(kept))
                .for_each(|block| block.leap = None);
            Side { build, flow }
        });
        match code::compare([&old, &new], self.options) {
            Outcome::Alike(referents) => Some(referents.into_iter().map(|(pair, _)| pair).collect()),
            Outcome::Differs(_) => None,
        }
    }

    fn data(&self, old: Data<'a>, new: Data<'a>) -> Option<Vec<Pair>> {
        if (old.size, &old.bytes, old.pointers.len()) != (new.size, &new.bytes, new.pointers.len()) {
            return None;
        }
        let name = |build: &Build<'a>, place| {
            let (symbol, distance) = build.destinations.symbol_before(place)?;
            (distance < symbol.size && !symbol.name.starts_with(b".L")).then_some((symbol.name, distance))
        };
        let mut onward = Vec::new();
        for pointers in old.pointers.into_iter().zip(new.pointers) {
            match pointers {
                ((at, Destination::Place(old)), (new_at, Destination::Place(new)))
                    if at == new_at && self.each([old, new], name).is_none_or(|[old, new]| old == new) =>
                {
                    onward.push([old, new]);
                }
                (old, new) if old == new && old.1.place().is_none() => {}
                _ => return None,
            }
        }
        Some(onward)
    }
}

#[derive(Default)]
struct Data<'a> {
    size: u64,
    /// Without addresses, and without the zeros at its end.
    bytes: Vec<u8>,
    pointers: Vec<(u64, Destination<'a>)>,
}

impl<'a> Data<'a> {
    fn of_variable(build: &'a Build<'a>, start: Place) -> Option<Self> {
        let places = build.destinations.variable_around(start)?;
        let (symbol, _) = build.destinations.symbol_before(start)?;
        // A descriptor holds the distance to its code, and counts with its own kernel.
        Some(if symbol.is_kernel_header() { Self::default() } else { Self::new(build, places, symbol.size) })
    }

    fn new(build: &'a Build<'a>, places: Range<Place>, size: u64) -> Self {
        let object = &build.program.object;
        let rest = object.bytes_from(places.start).unwrap_or_default();
        let mut bytes =
            rest.get(..(places.end.offset - places.start.offset) as usize).unwrap_or(rest).to_vec();
        let pointers = Vec::from_iter(build.destinations.pointers_in(places));
        for &(at, _) in pointers.iter().filter(|_| !object.is_relocatable()) {
            bytes.iter_mut().skip(at as usize).take(POINTER_BYTES).for_each(|byte| *byte = 0);
        }
        while bytes.pop_if(|byte| *byte == 0).is_some() {}
        Self { size, bytes, pointers }
    }
}

fn string(bytes: &[u8]) -> Option<&str> {
    let text = std::ffi::CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?;
    let is_text = text.chars().all(|letter| !letter.is_control() || letter.is_ascii_whitespace());
    (is_text && !text.is_empty()).then_some(text)
}
