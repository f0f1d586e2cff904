//! What the functions that a kernel may call add to its own code, worked out once for all kernels.

use std::collections::{HashMap, HashSet};

use gfxobj_code_object::Place;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::Finding;
use super::code::{Highest, Summary};

/// A group without findings is skipped if it leads to no more groups than this.
const FEW: usize = 16;

/// The functions met so far, for one wave size.
#[derive(Default)]
pub(super) struct Calls {
    group_of: HashMap<Place, usize>,
    groups: Vec<Group>,
}

/// Functions that can all reach each other: one, unless they recurse.
#[derive(Default)]
struct Group {
    /// Each with the start of its function.
    findings: Vec<(Place, Finding)>,
    /// With all that they call.
    highest: Highest,
    fetches: bool,
    /// The groups by way of which all the findings in their callees are reached.
    leads: Vec<usize>,
}

impl Calls {
    /// Adds to a kernel's summary all that it may call.
    pub fn complete(&mut self, start: Place, kernel: &mut Summary, summarise: impl Fn(Place) -> Summary) {
        self.explore(&kernel.callees, summarise);
        let mut called = Group::default();
        self.add_callees(&mut called, &kernel.callees);
        kernel.highest.absorb(called.highest);
        let mut seen = HashSet::new();
        while let Some(lead) = called.leads.pop() {
            if seen.insert(lead) {
                let Group { findings, leads, .. } = &self.groups[lead];
                let others = findings.iter().filter(|(function, _)| *function != start);
                kernel.findings.extend(others.map(|(_, finding)| finding.clone()));
                called.leads.extend(leads);
            }
        }
    }

    /// Whether anything that `callees` reach calls an address that it has fetched.
    pub fn any_fetches(&mut self, callees: &[Place], summarise: impl Fn(Place) -> Summary) -> bool {
        self.explore(callees, summarise);
        callees.iter().filter_map(|callee| self.group_of.get(callee)).any(|&index| self.groups[index].fetches)
    }

    /// Gives a group to each function that `roots` reach.
    fn explore(&mut self, roots: &[Place], summarise: impl Fn(Place) -> Summary) {
        let is_new = |function: &Place| !self.group_of.contains_key(function);
        let (mut summaries, mut graph) = (HashMap::new(), DiGraphMap::<Place, ()>::new());
        let mut pending: Vec<_> = roots.iter().copied().filter(is_new).collect();
        while let Some(function) = pending.pop() {
            summaries.entry(function).or_insert_with(|| {
                let summary = summarise(function);
                graph.add_node(function);
                for callee in summary.callees.iter().copied().filter(is_new) {
                    graph.add_edge(function, callee, ());
                    pending.push(callee);
                }
                summary
            });
        }
        // Callees come before their callers.
        for members in kosaraju_scc(&graph) {
            let (mut group, mut callees) = (Group::default(), Vec::new());
            for (function, summary) in members.iter().filter_map(|member| summaries.remove_entry(member)) {
                group.findings.extend(summary.findings.into_iter().map(|finding| (function, finding)));
                group.highest.absorb(summary.highest);
                group.fetches |= summary.fetches;
                callees.extend(summary.callees);
            }
            self.add_callees(&mut group, &callees);
            self.group_of.extend(members.into_iter().map(|member| (member, self.groups.len())));
            self.groups.push(group);
        }
    }

    /// The callees that have no group yet are the caller's own members.
    fn add_callees(&self, caller: &mut Group, callees: &[Place]) {
        for &index in callees.iter().filter_map(|callee| self.group_of.get(callee)) {
            let callee = &self.groups[index];
            caller.highest.absorb(callee.highest);
            caller.fetches |= callee.fetches;
            match callee.findings.is_empty() && callee.leads.len() <= FEW {
                true => caller.leads.extend(&callee.leads),
                false => caller.leads.push(index),
            }
        }
        caller.leads.sort_unstable();
        caller.leads.dedup();
    }
}
