//! Which registers hold a value that may still be read.

use std::collections::BTreeSet;

use super::effects::{Effect, Effects};
use super::lanes::{Lanes, Node};
use super::register_set::Piece;
use super::{Caveat, Flow, Pressure, RegisterSet};

/// A register is live where, for some lane, something has written it and something may read that value.
pub struct Liveness {
    /// Before each step of the code. Empty for a step that cannot be reached.
    pub before: Vec<RegisterSet>,
    /// What some path reads before it writes any part of it.
    pub at_entry: RegisterSet,
    /// All that the code reads or writes by name.
    pub named: RegisterSet,
    /// The steps that read registers which no path has written or set up, in order, with those registers.
    pub unwritten_reads: Vec<(usize, RegisterSet)>,
    /// Where the analysis had to assume something, by step.
    pub caveats: Vec<(usize, Caveat)>,
}

/// What a stretch does to one lane's registers.
#[derive(Clone, Default)]
struct Summary {
    reads: RegisterSet,
    replaces: RegisterSet,
    /// Wholly, partly or perhaps.
    writes: RegisterSet,
}

impl Summary {
    fn prepend(&mut self, earlier: Effect<'_>) {
        self.reads.remove(earlier.replaces());
        self.reads.add(earlier.reads());
        self.replaces.add(earlier.replaces());
        self.writes.add(earlier.writes());
    }

    /// For finding inputs: nothing is assumed to be read, and a write of any part counts.
    fn prepend_for_inputs(&mut self, earlier: Effect<'_>) {
        self.reads.remove(earlier.writes().map(Piece::whole));
        self.reads.add(earlier.certain_reads());
        self.replaces.add(earlier.writes().map(Piece::whole));
    }
}

impl Liveness {
    /// `initial` is what holds a value at the entry. Without it, whatever is read first is taken to.
    pub fn of(flow: &Flow<'_>, initial: Option<RegisterSet>) -> Self {
        let (effects, lanes) = (Effects::of(flow), Lanes::of(flow));
        let at_entry = {
            let inputs = needed_before(&lanes, &summarise(&lanes, &effects, Summary::prepend_for_inputs));
            union(lanes.entries.iter().map(|&node| &inputs[node]))
        };
        let ends = ends(&lanes, &effects, initial.unwrap_or(at_entry).whole());
        let mut before = vec![RegisterSet::default(); flow.code.steps.len()];
        let (mut unwritten_reads, mut first_writes) = (Vec::new(), Vec::new());
        for (stretch, ends) in lanes.stretches.iter().zip(ends) {
            for (ends, is_enabled) in ends.into_iter().zip([false, true]) {
                let Some(Ends { mut written, mut needed }) = ends else { continue };
                for step in stretch.steps.clone() {
                    let effect = effects.at(step, is_enabled);
                    if is_enabled && stretch.is_reachable {
                        unwritten_reads.extend(unwritten(effect, &written).map(|set| (step, set)));
                    }
                    for piece in effect.writes() {
                        let new = Some(piece.without(&written)).filter(|new| !new.is_empty());
                        written.add(new.into_iter());
                        first_writes.extend(new.map(|new| (step, new)));
                    }
                }
                for step in stretch.steps.clone().rev() {
                    let effect = effects.at(step, is_enabled);
                    let undone = std::iter::from_fn(|| first_writes.pop_if(|(at, _)| *at == step));
                    written.remove(undone.map(|(_, piece)| piece));
                    needed.remove(effect.replaces());
                    needed.add(effect.reads());
                    before[step].add_common(&needed, &written);
                }
            }
        }
        let mut caveats = effects.caveats;
        caveats.extend(lanes.is_coarse.then_some((0, Caveat::TangledMasks)));
        caveats.sort_unstable();
        Self { before, at_entry, named: effects.named, unwritten_reads, caveats }
    }

    /// The most that are live in each file, each at its own worst step.
    pub fn peak(&self) -> Pressure {
        self.before.iter().map(RegisterSet::pressure).fold(Pressure::default(), |peak, now| Pressure {
            sgprs: peak.sgprs.max(now.sgprs),
            vgprs: peak.vgprs.max(now.vgprs),
            agprs: peak.agprs.max(now.agprs),
        })
    }
}

/// The registers that a step reads and of which no part has been written.
fn unwritten(effect: Effect<'_>, written: &RegisterSet) -> Option<RegisterSet> {
    effect.certain_reads().find(|piece| !piece.without(written).is_empty())?;
    let mut reads = RegisterSet::default();
    reads.add(effect.certain_reads());
    Some(reads - written.whole()).filter(|set| !set.is_empty())
}

fn union<'a>(sets: impl Iterator<Item = &'a RegisterSet>) -> RegisterSet {
    let mut all = RegisterSet::default();
    sets.for_each(|set| all |= set);
    all
}

#[derive(Clone, Default)]
struct Ends {
    /// At a stretch's start.
    written: RegisterSet,
    /// At its end.
    needed: RegisterSet,
}

/// For each stretch, those of its disabled and of its enabled lanes, if it has any.
fn ends(lanes: &Lanes, effects: &Effects, initial: RegisterSet) -> Vec<[Option<Ends>; 2]> {
    let summaries = summarise(lanes, effects, Summary::prepend);
    let (needed, written) = (needed_before(lanes, &summaries), written_before(lanes, &summaries, initial));
    drop(summaries);
    let mut all = vec![[None, None]; lanes.stretches.len()];
    for (node, written) in lanes.nodes.iter().zip(&written) {
        let ends: &mut Ends =
            all[node.stretch][usize::from(node.disabled_by.is_none())].get_or_insert_default();
        ends.written |= written;
        node.successors.iter().for_each(|&next| ends.needed |= &needed[next]);
    }
    all
}

/// What each stretch does to its disabled and to its enabled lanes.
fn summarise(
    lanes: &Lanes,
    effects: &Effects,
    prepend: impl Fn(&mut Summary, Effect<'_>),
) -> Vec<[Summary; 2]> {
    let mut all = vec![<[Summary; 2]>::default(); lanes.stretches.len()];
    for (stretch, summaries) in lanes.stretches.iter().zip(&mut all) {
        for (summary, is_enabled) in summaries.iter_mut().zip([false, true]) {
            stretch.steps.clone().rev().for_each(|step| prepend(summary, effects.at(step, is_enabled)));
        }
    }
    all
}

fn effect_at<'a>(summaries: &'a [[Summary; 2]], node: &Node) -> &'a Summary {
    &summaries[node.stretch][usize::from(node.disabled_by.is_none())]
}

/// For each node, what may be read from its start on.
fn needed_before(lanes: &Lanes, summaries: &[[Summary; 2]]) -> Vec<RegisterSet> {
    let mut predecessors = vec![Vec::new(); lanes.nodes.len()];
    for (index, node) in lanes.nodes.iter().enumerate() {
        node.successors.iter().for_each(|&next| predecessors[next].push((node.stretch, index)));
    }
    let mut needed = vec![RegisterSet::default(); lanes.nodes.len()];
    let mut pending: BTreeSet<_> = lanes.nodes.iter().map(|node| node.stretch).zip(0..).collect();
    while let Some((_, index)) = pending.pop_last() {
        let node: &Node = &lanes.nodes[index];
        let effect = effect_at(summaries, node);
        let now = effect.reads | (union(node.successors.iter().map(|&next| &needed[next])) - effect.replaces);
        if std::mem::replace(&mut needed[index], now) != now {
            pending.extend(&predecessors[index]);
        }
    }
    needed
}

/// For each node, what may have been written before it.
fn written_before(lanes: &Lanes, summaries: &[[Summary; 2]], initial: RegisterSet) -> Vec<RegisterSet> {
    // Only a jump that was not followed leads to unreachable code, and anything may come before that.
    let anything = initial | union(summaries.iter().map(|[_, enabled]| &enabled.writes));
    let start = |node: &Node| if lanes.stretches[node.stretch].is_reachable { initial } else { anything };
    let mut written: Vec<_> = lanes.nodes.iter().map(start).collect();
    let mut pending: BTreeSet<_> = lanes.nodes.iter().map(|node| node.stretch).zip(0..).collect();
    while let Some((_, index)) = pending.pop_first() {
        let node: &Node = &lanes.nodes[index];
        let after = written[index] | effect_at(summaries, node).writes;
        for &next in &node.successors {
            if !(after - written[next]).is_empty() {
                written[next] = written[next] | after;
                pending.insert((lanes.nodes[next].stretch, next));
            }
        }
    }
    written
}
