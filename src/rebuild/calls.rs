//! What each function uses, with all that it branches to, runs into, or may call.

use std::cell::LazyCell;

use foldhash::HashMap;
use gfxobj_code_object::Place;
use gfxobj_gpu::Subtarget;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::survey::{Function, instruction_set};
use crate::analysis::usage::Usage;
use crate::analysis::{Destination, Destinations, Extent, Flow, Indirection, Leap, Program};

pub struct Calls<'a> {
    functions: &'a [Function],
    /// Whether each has an [`Indirection::Fetched`].
    fetches: Vec<bool>,
    /// By direct calls, and by all addresses. Only nodes with an edge are listed.
    direct: HashMap<Node, Reached>,
    wide: HashMap<Node, Reached>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Function(usize),
    Table(Place),
}

type Graph = DiGraphMap<Node, ()>;

#[derive(Clone, Copy, Default)]
struct Reached {
    usage: Usage,
    fetches: bool,
}

impl<'a> Calls<'a> {
    pub fn new(program: &Program<'_>, functions: &'a [Function], subtarget: Subtarget) -> Self {
        let mut calls =
            Self { functions, fetches: Vec::new(), direct: HashMap::default(), wide: HashMap::default() };
        let (destinations, mut graph) = (LazyCell::new(|| Destinations::new(program)), Graph::new());
        for (index, function) in functions.iter().enumerate() {
            let offsets =
                function.branches.iter().copied().chain(function.falls_through.then_some(function.range.end));
            let outside = offsets.filter(|offset| !function.range.contains(offset));
            let mut callees =
                Vec::from_iter(outside.map(|offset| Place { section: function.section, offset }));
            let indirection = match function.leaps {
                true => add_callees(function, program, &destinations, subtarget, &mut callees),
                false => Indirection::None,
            };
            calls.fetches.push(indirection == Indirection::Fetched);
            graph.extend(
                callees
                    .into_iter()
                    .filter_map(|place| Some((Node::Function(index), calls.function_at(place)?))),
            );
        }
        calls.direct = calls.reached(&graph);
        if calls.fetches.contains(&true) {
            calls.add_addresses(&destinations, &mut graph);
            calls.wide = calls.reached(&graph);
        }
        calls
    }

    pub fn usage_from(&self, entry: Place) -> Usage {
        let Some(function) = self.function_at(entry) else { return Usage::default() };
        let direct = self.at(function, &self.direct);
        if direct.fetches { self.at(function, &self.wide) } else { direct }.usage
    }

    fn at(&self, node: Node, known: &HashMap<Node, Reached>) -> Reached {
        known.get(&node).copied().unwrap_or_else(|| match node {
            Node::Function(index) => {
                Reached { usage: self.functions[index].usage, fetches: self.fetches[index] }
            }
            Node::Table(_) => Reached::default(),
        })
    }

    fn reached(&self, graph: &Graph) -> HashMap<Node, Reached> {
        let mut known = HashMap::default();
        // Callees come before their callers.
        for members in kosaraju_scc(graph) {
            let mut all = Reached::default();
            for next in members.iter().flat_map(|&member| graph.neighbors(member).chain([member])) {
                let Reached { usage, fetches } = self.at(next, &known);
                all.usage.absorb(usage);
                all.fetches |= fetches;
            }
            known.extend(members.into_iter().map(|member| (member, all)));
        }
        known
    }

    fn add_addresses(&self, destinations: &Destinations<'_, '_>, graph: &mut Graph) {
        let mut unread = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            unread.extend(addresses(function, destinations).map(|place| (Node::Function(index), place)));
        }
        while let Some((from, place)) = unread.pop() {
            let table = || destinations.table_around(place).map(|table| Node::Table(table.start));
            let Some(to) = self.function_at(place).or_else(table) else { continue };
            if matches!(to, Node::Table(_)) && !graph.contains_node(to) {
                unread.extend(destinations.listed_at(place).into_iter().map(|listed| (to, listed)));
            }
            graph.add_edge(from, to, ());
        }
    }

    fn function_at(&self, place: Place) -> Option<Node> {
        let index = self.functions.partition_point(|function| function.start() <= place).checked_sub(1)?;
        let function = &self.functions[index];
        (function.section == place.section && function.range.contains(&place.offset))
            .then_some(Node::Function(index))
    }
}

fn addresses(function: &Function, destinations: &Destinations<'_, '_>) -> impl Iterator<Item = Place> {
    function
        .references
        .iter()
        .filter_map(|reference| destinations.of_reference(function.section, reference).0.place())
}

/// Adds where a function's calls and jumps lead, and says how much else they may reach.
fn add_callees(
    function: &Function,
    program: &Program<'_>,
    destinations: &Destinations<'_, '_>,
    subtarget: Subtarget,
    callees: &mut Vec<Place>,
) -> Indirection {
    let bytes = program.object.bytes_from(function.start()).unwrap_or_default();
    let bytes = bytes.get(..(function.range.end - function.range.start) as usize).unwrap_or(bytes);
    let set = instruction_set(subtarget, function.wave_size);
    let flow = Flow::new(Extent { start: function.start(), bytes }, set, destinations, &[0]);
    callees.extend(flow.blocks.iter().filter_map(|block| match block.leap? {
        Leap::Outside(Destination::Place(place)) => Some(place),
        _ => None,
    }));
    let indirection = flow.indirection(&flow.blocks);
    if indirection == Indirection::Local {
        callees.extend(addresses(function, destinations));
    }
    indirection
}
