//! A function's instructions as text, with labels and named targets.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;
use gfxobj_code_object::Place;
use gfxobj_demangle::Demangled;
use gfxobj_syntax::llvm::{self, Surroundings};

use super::printable;
use crate::analysis::{Code, Destination, Destinations, Flow, Program};

/// One step of the code. Its texts are printable.
pub struct Line {
    pub address: u64,
    pub label: Option<String>,
    /// Without a branch's target, which follows it.
    pub text: String,
    pub target: Option<String>,
    /// What the address that this instruction completes, or its relocated literal, stands for.
    pub pointee: Option<String>,
    /// What `pointee`, or else `target`, stands for.
    pub(super) referent: Option<Referent>,
    pub loses_program_counter: bool,
}

#[derive(Clone)]
pub(super) struct Referent {
    /// Whether it goes by a symbol's name that lasts from one build to the next.
    pub is_named: bool,
    /// `None` outside the object.
    pub place: Option<Place>,
}

impl Line {
    pub fn instruction(&self) -> String {
        [&self.text, self.target.as_deref().unwrap_or_default()].concat()
    }
}

pub(super) type Spelling = fn(&Demangled) -> &str;

struct Namer<'a> {
    program: &'a Program<'a>,
    destinations: &'a Destinations<'a, 'a>,
    /// What to show of a demangled name.
    spelling: Spelling,
    /// The places in the kernel that are branched to or have a symbol.
    labels: BTreeMap<Place, String>,
}

/// A line for each of the code's steps, padding included.
pub fn lines(program: &Program<'_>, destinations: &Destinations<'_, '_>, flow: &Flow<'_>) -> Vec<Line> {
    spelt_lines(program, destinations, flow, Demangled::name)
}

/// The same, with more or less of each function's name.
pub(super) fn spelt_lines(
    program: &Program<'_>,
    destinations: &Destinations<'_, '_>,
    flow: &Flow<'_>,
    spelling: Spelling,
) -> Vec<Line> {
    let (code, section) = (&flow.code, flow.code.start.section);
    let namer = Namer::new(program, destinations, code, spelling);
    let base = program.object.sections.get(section).map_or(0, |section| section.address);
    let name = |destination, prefix: &str| {
        let (name, is_named) = namer.name(destination);
        let name = format!("{prefix}{}", printable(&name));
        (name, Referent { is_named, place: destination.place() })
    };
    let mut pointees = HashMap::default();
    for reference in &code.references {
        let (destination, through_got) = destinations.of_reference(section, reference);
        let prefix = if through_got { "GOT entry of " } else { "" };
        pointees.insert(reference.completed_at, name(destination, prefix));
    }
    let terms = code.references.iter().flat_map(|reference| [Some(reference.low), reference.high]);
    let terms = HashSet::<_>::from_iter(terms.flatten().map(|term| term.offset));
    for (offset, destination) in destinations.of_literals(code).filter(|(offset, _)| !terms.contains(offset))
    {
        pointees.entry(offset).or_insert_with(|| name(destination, ""));
    }
    let mut buffer = gfxobj_syntax::Line::default();
    let mut lines = Vec::with_capacity(code.steps.len());
    let mut labels = namer.labels.iter().peekable();
    for (step, vgpr_banks) in code.steps.iter().zip(flow.vgpr_banks()) {
        let place = flow.place(step);
        let text = match &step.instruction {
            Some(instruction) => {
                buffer.clear();
                llvm::print(
                    &flow.set,
                    instruction,
                    Surroundings { vgpr_banks, omit_branch_distance: true },
                    &mut buffer,
                );
                String::from_utf8_lossy(buffer.as_bytes()).into_owned()
            }
            None => data(step.bytes),
        };
        let (target, branched_to) =
            step.branch_target().map(|target| name(destinations.of_branch(place, target), "")).unzip();
        let (pointee, pointed_at) = pointees.remove(&step.offset).unzip();
        lines.push(Line {
            address: base.wrapping_add(step.offset),
            label: labels.next_if(|(at, _)| **at == place).map(|(_, label)| printable(label).into_owned()),
            text,
            target,
            pointee,
            referent: pointed_at.or(branched_to),
            loses_program_counter: false,
        });
    }
    for index in code.unresolved.iter().filter_map(|unresolved| code.index_at(unresolved.lost_at)) {
        lines[index].loses_program_counter = true;
    }
    lines
}

fn data(bytes: &[u8]) -> String {
    match bytes.try_into() {
        Ok(word) => format!(".long {:#010x}", u32::from_le_bytes(word)),
        Err(_) => {
            format!(".byte {}", Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#04x}"))).join(", "))
        }
    }
}

pub(super) fn symbol_name(symbol: &[u8], spelling: Spelling) -> String {
    gfxobj_demangle::parse(symbol)
        .map_or_else(|| String::from_utf8_lossy(symbol).into_owned(), |name| spelling(&name).to_owned())
}

impl<'a> Namer<'a> {
    fn new(
        program: &'a Program<'a>,
        destinations: &'a Destinations<'a, 'a>,
        code: &Code<'_>,
        spelling: Spelling,
    ) -> Self {
        let section = code.start.section;
        // By way of the relocations, since in a relocatable file the bits may point anywhere.
        let branches = code.steps.iter().filter_map(|step| {
            Some(destinations.of_branch(Place { section, offset: step.offset }, step.branch_target()?))
        });
        let references =
            code.references.iter().map(|reference| destinations.of_reference(section, reference).0);
        let targets = branches.chain(references).filter_map(Destination::place);
        let targets = targets.filter(|place| place.section == section).map(|place| (place, None));
        let symbols = destinations.symbols_inside(code).map(|(place, symbol)| (place, Some(symbol)));
        let mut places = BTreeMap::from_iter(targets);
        places.extend(symbols);
        let mut numbers = 0..;
        let starts = places.into_iter().filter(|(place, _)| code.index_at(place.offset).is_some());
        let labels = BTreeMap::from_iter(starts.map(|(place, symbol)| match symbol {
            Some(symbol) => (place, symbol_name(symbol.name, spelling)),
            None => (place, format!(".L{}", numbers.next().unwrap_or_default())),
        }));
        Self { program, destinations, spelling, labels }
    }

    /// With whether the name is a symbol's that lasts from one build to the next.
    fn name(&self, destination: Destination<'_>) -> (String, bool) {
        let lasting = |name: String| {
            let lasts = !name.starts_with(".L");
            (name, lasts)
        };
        let past = |name: String, distance: i64| match distance {
            0 => name,
            ..0 => format!("{name}-{:#x}", distance.unsigned_abs()),
            _ => format!("{name}+{distance:#x}"),
        };
        let place = match destination {
            Destination::Place(place) => place,
            Destination::Import(name, distance) => {
                return lasting(past(symbol_name(name, self.spelling), distance));
            }
            Destination::Nowhere(address) => return (format!("{address:#x}, outside every section"), false),
        };
        if let Some(label) = self.labels.get(&place) {
            return lasting(label.clone());
        }
        match self
            .destinations
            .symbol_before(place)
            .filter(|(symbol, distance)| symbol.size == 0 || *distance < symbol.size)
        {
            Some((symbol, distance)) => {
                lasting(past(symbol_name(symbol.name, self.spelling), distance.cast_signed()))
            }
            None => {
                let section =
                    self.program.object.sections.get(place.section).map_or(&[][..], |section| section.name);
                (past(String::from_utf8_lossy(section).into_owned(), place.offset.cast_signed()), false)
            }
        }
    }
}
