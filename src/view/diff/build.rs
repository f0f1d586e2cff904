//! One of the two objects that are compared.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::Range;

use foldhash::HashSet;
use gfxobj_code_object::Place;
use gfxobj_isa::InstructionSet;

use super::tables::{self, Variable};
use crate::analysis::{Code, Destinations, Extent, Kernel, Program};

pub(super) struct Build<'a> {
    pub program: &'a Program<'a>,
    pub destinations: Destinations<'a, 'a>,
    pub kernels: Vec<Kernel<'a>>,
    pub entries: HashSet<Place>,
    /// The places that any code or data refers to. Finding them takes decoding all code.
    addressed: OnceCell<BTreeSet<Place>>,
    variables: OnceCell<Vec<Variable<'a>>>,
}

impl<'a> Build<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let kernels = program.kernels();
        let entries = kernels.iter().filter_map(|kernel| kernel.entry).collect();
        Self {
            program,
            destinations: Destinations::new(program),
            kernels,
            entries,
            addressed: OnceCell::new(),
            variables: OnceCell::new(),
        }
    }

    pub fn variables(&self) -> &[Variable<'a>] {
        self.variables.get_or_init(|| tables::variables(self))
    }

    /// Data without a symbol runs on to the next symbol, or the next place that anything refers to.
    pub fn unnamed_data(&self, start: Place, set: &InstructionSet) -> Option<Range<Place>> {
        let addressed = self.addressed.get_or_init(|| self.find_addressed(set));
        let end = Place { offset: self.program.object.sections.get(start.section)?.size, ..start };
        let symbol = self.destinations.symbol_after(start).map(|(place, _)| place);
        let next = addressed.range((Excluded(start), Unbounded)).next().copied();
        Some(start..symbol.into_iter().chain(next).fold(end, Place::min).max(start))
    }

    fn find_addressed(&self, set: &InstructionSet) -> BTreeSet<Place> {
        let (object, destinations) = (&self.program.object, &self.destinations);
        let mut addressed = BTreeSet::new();
        for section in object.sections.iter().filter(|section| section.is_allocated()) {
            let at = |offset| Place { section: section.index, offset };
            if !section.is_code() {
                addressed
                    .extend(destinations.pointers_in(at(0)..at(u64::MAX)).filter_map(|(_, it)| it.place()));
                continue;
            }
            // From symbol to symbol, which bounds the memory.
            let mut start = at(0);
            while let Some(rest @ [_, ..]) = object.bytes_from(start) {
                let length =
                    destinations.symbol_after(start).map(|(next, _)| (next.offset - start.offset) as usize);
                let bytes = length.and_then(|length| rest.get(..length)).unwrap_or(rest);
                let code = Code::decode(Extent { start, bytes }, set);
                let references = code.references.iter();
                addressed.extend(
                    references.filter_map(|it| destinations.of_reference(section.index, it).0.place()),
                );
                start.offset += bytes.len() as u64;
            }
        }
        addressed
    }
}
