//! What each function uses, with all that it branches to, runs into, or may call.

use std::cell::LazyCell;

use foldhash::HashMap;
use gfxobj_code_object::Place;
use gfxobj_gpu::Subtarget;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::survey::{Function, instruction_set};
use crate::analysis::usage::Usage;
use crate::analysis::{Destinations, Extent, Flow, Program};

pub struct Calls<'a> {
    functions: &'a [Function],
    /// Of those that have an edge.
    usages: HashMap<Node, Usage>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Function(usize),
    Table(Place),
}

impl<'a> Calls<'a> {
    pub fn new(program: &Program<'_>, functions: &'a [Function], subtarget: Subtarget) -> Self {
        let mut calls = Self { functions, usages: HashMap::default() };
        let edges = calls.edges(program, subtarget);
        // Callees come before their callers.
        for members in kosaraju_scc(&edges) {
            let reached = members.iter().flat_map(|&member| edges.neighbors(member).chain([member]));
            let mut usage = Usage::default();
            reached.for_each(|next| usage.absorb(calls.usage_of(next)));
            calls.usages.extend(members.into_iter().map(|member| (member, usage)));
        }
        calls
    }

    pub fn usage_from(&self, entry: Place) -> Usage {
        self.function_at(entry).map(|function| self.usage_of(function)).unwrap_or_default()
    }

    fn usage_of(&self, node: Node) -> Usage {
        match (self.usages.get(&node), node) {
            (Some(usage), _) => *usage,
            (None, Node::Function(index)) => self.functions[index].usage,
            (None, Node::Table(_)) => Usage::default(),
        }
    }

    fn edges(&self, program: &Program<'_>, subtarget: Subtarget) -> DiGraphMap<Node, ()> {
        let destinations = LazyCell::new(|| Destinations::new(program));
        let node_at =
            |place| self.function_at(place).unwrap_or_else(|| Node::Table(destinations.table_start(place)));
        let (mut edges, mut unread) = (DiGraphMap::new(), Vec::new());
        for (index, function) in self.functions.iter().enumerate() {
            let (section, caller) = (function.section, Node::Function(index));
            let offsets =
                function.branches.iter().copied().chain(function.falls_through.then_some(function.range.end));
            let outside = offsets.filter(|offset| !function.range.contains(offset));
            edges.extend(
                outside.filter_map(|offset| Some((caller, self.function_at(Place { section, offset })?))),
            );

            // An address of code may be for a callee to call. A table is often only stored, as by a constructor.
            let leaps_blindly = LazyCell::new(|| {
                let bytes = program.object.bytes_from(function.start()).unwrap_or_default();
                let bytes =
                    bytes.get(..(function.range.end - function.range.start) as usize).unwrap_or(bytes);
                let set = instruction_set(subtarget, function.wave_size);
                let flow = Flow::new(Extent { start: function.start(), bytes }, set, &destinations, &[0]);
                flow.blocks.iter().any(|block| flow.leaps_blindly(block))
            });
            let references = function.references.iter().filter(|_| function.leaps);
            for place in
                references.filter_map(|reference| destinations.of_reference(section, reference).0.place())
            {
                let callee = node_at(place);
                if matches!(callee, Node::Function(_)) || *leaps_blindly {
                    unread.push((caller, callee));
                }
            }
        }
        while let Some((from, to)) = unread.pop() {
            if let (Node::Table(table), false) = (to, edges.contains_node(to)) {
                unread.extend(destinations.listed_at(table).into_iter().map(|place| (to, node_at(place))));
            }
            edges.add_edge(from, to, ());
        }
        edges
    }

    fn function_at(&self, place: Place) -> Option<Node> {
        let index = self.functions.partition_point(|function| function.start() <= place).checked_sub(1)?;
        let function = &self.functions[index];
        (function.section == place.section && function.range.contains(&place.offset))
            .then_some(Node::Function(index))
    }
}
