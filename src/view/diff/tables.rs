//! Which variables an address may stand for once a compiler has folded in the constant of `table[n - 1]`.

use gfxobj_code_object::Place;
use gfxobj_code_object::constants::{SHT_NOBITS, SHT_PROGBITS};
use gfxobj_demangle::Demangled;

use super::build::Build;
use crate::analysis::{Destination, FOLDED_INDEX};
use crate::view::{listing, printable};

/// Distances are known within a loadable object, but only within each section of a relocatable one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    space: usize,
    offset: i64,
}

impl Position {
    fn of(build: &Build<'_>, place: Place) -> Option<Self> {
        let object = &build.program.object;
        let (space, base) = if object.is_relocatable() {
            (place.section, 0)
        } else {
            (0, object.sections.get(place.section)?.address)
        };
        Some(Self { space, offset: base.wrapping_add(place.offset).cast_signed() })
    }

    fn distance_to(self, other: Self) -> Option<i64> {
        (self.space == other.space).then(|| other.offset.wrapping_sub(self.offset))
    }
}

pub(super) struct Variable<'a> {
    position: Position,
    start: Place,
    name: &'a [u8],
}

/// By their positions.
pub(super) fn variables<'a>(build: &Build<'a>) -> Vec<Variable<'a>> {
    let named = build.destinations.symbols().filter(|(start, symbol)| {
        !symbol.is_kernel_header() && build.destinations.variable_around(*start).is_some()
    });
    let mut variables = Vec::from_iter(named.filter_map(|(start, symbol)| {
        Some(Variable { position: Position::of(build, start)?, start, name: symbol.name })
    }));
    variables.sort_by_key(|variable| variable.position);
    variables
}

/// An address that an index may be added to, and that is not simply a symbol's.
#[derive(Clone, Copy)]
pub(super) struct Base {
    position: Position,
    /// It is in none of the program's code or data, so its constant may be of any size.
    is_astray: bool,
}

impl Base {
    pub fn new(build: &Build<'_>, destination: Destination<'_>) -> Option<Self> {
        let place = match destination {
            Destination::Place(place) => place,
            Destination::Nowhere(address) => {
                return Some(Self {
                    position: Position { space: 0, offset: address.cast_signed() },
                    is_astray: true,
                });
            }
            Destination::Import(..) => return None,
        };
        let section = build.program.object.sections.get(place.section)?;
        let around = build.destinations.symbol_before(place);
        let is_astray = place.offset > section.size
            || ![SHT_PROGBITS, SHT_NOBITS].contains(&section.kind)
            || around.is_some_and(|(symbol, distance)| symbol.is_kernel_header() && distance < symbol.size);
        let position = Position::of(build, place)?;
        (!matches!(around, Some((_, 0)))).then_some(Self { position, is_astray })
    }

    /// The first variable at or after `distance` from here, with its own distance.
    fn variable_from<'a, 'b>(self, build: &'b Build<'a>, distance: i64) -> Option<(&'b Variable<'a>, i64)> {
        let from = Position { offset: self.position.offset.wrapping_add(distance), ..self.position };
        let variables = build.variables();
        let variable = variables.get(variables.partition_point(|variable| variable.position < from))?;
        Some((variable, self.position.distance_to(variable.position)?))
    }
}

/// The variables that two addresses may both stand for, with their new names; `None` if they stand for different things.
pub(super) fn meant(builds: [&Build<'_>; 2], [old, new]: [Base; 2]) -> Option<Vec<([Place; 2], String)>> {
    let pair = |old: &Variable<'_>, new: &Variable<'_>| {
        ([old.start, new.start], printable(&listing::symbol_name(new.name, Demangled::name)).into_owned())
    };
    if !old.is_astray && !new.is_astray {
        let near = |base: Base, build| {
            base.variable_from(build, 1).filter(|(_, distance)| distance.cast_unsigned() <= FOLDED_INDEX)
        };
        let both = near(old, builds[0]).zip(near(new, builds[1]));
        return Some(Vec::from_iter(both.map(|((old, _), (new, _))| pair(old, new))));
    }
    // The table is as far away in both.
    let is_stripped = builds.iter().any(|build| build.variables().is_empty());
    let pairs = Vec::from_iter(builds[0].variables().iter().filter_map(|variable| {
        let distance = old.position.distance_to(variable.position)?;
        let (partner, found) = new.variable_from(builds[1], distance)?;
        (found == distance && partner.name == variable.name).then(|| pair(variable, partner))
    }));
    (is_stripped || !pairs.is_empty()).then_some(pairs)
}
