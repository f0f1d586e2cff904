//! Which registers hold a value that may still be read.

use std::collections::BTreeSet;

use gfxobj_isa::{Action, File, Registers, Storage, Traits};

use super::lanes::{Lanes, Node};
use super::{Flow, Leap, Pressure, RegisterSet};

/// The registers through which compiled functions pass arguments, results and their context.
const CALL_REGISTERS: [Registers; 2] = [Registers::new(File::Sgpr, 0, 34), Registers::new(File::Vgpr, 0, 32)];

/// A register is live where, for some lane, something has written it and something may read that value.
pub struct Liveness {
    /// Before each step of the code. Empty for a step that cannot be reached.
    pub before: Vec<RegisterSet>,
    /// What some path reads before it writes any part of it.
    pub at_entry: RegisterSet,
    /// The steps that read registers which no path has written or set up, with those registers.
    pub unwritten_reads: Vec<(usize, RegisterSet)>,
    /// Where the analysis had to assume something, by step.
    pub caveats: Vec<(usize, Caveat)>,
}

/// What makes liveness a safe guess rather than exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    /// Registers are chosen at run time.
    IndirectRegisters,
    /// A jump cannot be followed.
    UnknownJump,
    /// A function is called.
    Call,
    /// Some bytes do not decode.
    Undecodable,
    /// There are too many EXEC masks to tell apart.
    TangledMasks,
}

impl Caveat {
    /// What happened, and what is assumed.
    pub fn describe(self) -> &'static str {
        match self {
            Self::IndirectRegisters => "indirect addressing: any register may be read or written",
            Self::UnknownJump => "a jump that cannot be followed: any register may be read",
            Self::Call => "a call: s[0:33] and v[0:31] may be read or written",
            Self::Undecodable => "bytes that do not decode: any register may be read",
            Self::TangledMasks => {
                "too many EXEC masks to tell apart: vector registers may be counted too long"
            }
        }
    }
}

/// What a step, or several in a row, do to one lane's registers.
#[derive(Clone, Copy, Default)]
struct Effect {
    reads: RegisterSet,
    replaces: RegisterSet,
    /// Wholly, partly or perhaps.
    writes: RegisterSet,
}

impl Effect {
    #[inline(always)]
    fn append(&mut self, later: &Self) {
        self.reads = self.reads | (later.reads - self.replaces);
        self.replaces = self.replaces | later.replaces;
        self.writes = self.writes | later.writes;
    }
}

/// A step's effect on an enabled lane.
#[derive(Default)]
struct StepEffect {
    named: Effect,
    /// What it may read and write beyond that.
    assumed: RegisterSet,
    reads_all_lanes: bool,
    writes_all_lanes: bool,
}

impl StepEffect {
    // Inlined, it works out only the sets that its caller takes.
    #[inline(always)]
    fn on(&self, is_enabled: bool) -> Effect {
        let reach = |set: RegisterSet, all_lanes| if is_enabled || all_lanes { set } else { set.scalar() };
        Effect {
            reads: reach(self.named.reads | self.assumed, self.reads_all_lanes),
            replaces: reach(self.named.replaces, false),
            writes: reach(self.named.writes | self.assumed, self.writes_all_lanes),
        }
    }

    /// For finding inputs: nothing is assumed, and a write of any part counts.
    #[inline(always)]
    fn for_inputs(&self, is_enabled: bool) -> Effect {
        let reads = if is_enabled { self.named.reads } else { self.named.reads.scalar() };
        Effect { reads, replaces: self.on(is_enabled).writes.whole(), ..Effect::default() }
    }
}

impl Liveness {
    /// `initial` is what holds a value at the entry. Without it, whatever is read first is taken to.
    pub fn of(flow: &Flow<'_>, initial: Option<RegisterSet>) -> Self {
        let (effects, mut caveats) = effects(flow);
        let lanes = Lanes::of(flow);
        caveats.extend(lanes.is_coarse.then_some((0, Caveat::TangledMasks)));
        caveats.sort_unstable();
        let inputs = needed_before(&lanes, &summarise(&lanes, &effects, StepEffect::for_inputs));
        let at_entry = union(lanes.entries.iter().map(|&node| inputs[node]));
        let summaries = summarise(&lanes, &effects, StepEffect::on);
        let needed = needed_before(&lanes, &summaries);
        let written = written_before(&lanes, &summaries, initial.unwrap_or(at_entry).whole());

        // For each stretch, and its disabled and enabled lanes: written at its start, needed at its end.
        let mut ends = vec![[None::<(RegisterSet, RegisterSet)>; 2]; lanes.stretches.len()];
        for (node, written) in lanes.nodes.iter().zip(written) {
            let sets = ends[node.stretch][usize::from(node.disabled_by.is_none())].get_or_insert_default();
            *sets = (sets.0 | written, sets.1 | union(node.successors.iter().map(|&next| needed[next])));
        }
        let mut before = vec![RegisterSet::default(); effects.len()];
        let (mut unwritten_reads, mut history) = (Vec::new(), Vec::new());
        for (stretch, ends) in lanes.stretches.iter().zip(ends) {
            for (ends, is_enabled) in ends.into_iter().zip([false, true]) {
                let Some((mut written, mut needed)) = ends else { continue };
                for step in stretch.steps.clone() {
                    if is_enabled
                        && stretch.is_reachable
                        && let unwritten = effects[step].named.reads - written.whole()
                        && !unwritten.is_empty()
                    {
                        unwritten_reads.push((step, unwritten));
                    }
                    history.push(written);
                    written = written | effects[step].on(is_enabled).writes;
                }
                for (step, written) in stretch.steps.clone().zip(history.drain(..)).rev() {
                    let effect = effects[step].on(is_enabled);
                    needed = effect.reads | (needed - effect.replaces);
                    before[step] = before[step] | needed & written;
                }
            }
        }
        Self { before, at_entry, unwritten_reads, caveats }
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

fn union(sets: impl Iterator<Item = RegisterSet>) -> RegisterSet {
    sets.fold(RegisterSet::default(), |all, set| all | set)
}

/// What each stretch does to its disabled and to its enabled lanes.
fn summarise(
    lanes: &Lanes,
    effects: &[StepEffect],
    view: impl Fn(&StepEffect, bool) -> Effect,
) -> Vec<[Effect; 2]> {
    let sum = |steps: &[StepEffect], is_enabled| {
        let mut sum = Effect::default();
        steps.iter().for_each(|step| sum.append(&view(step, is_enabled)));
        sum
    };
    lanes.stretches.iter().map(|it| [false, true].map(|on| sum(&effects[it.steps.clone()], on))).collect()
}

fn effect_at<'a>(summaries: &'a [[Effect; 2]], node: &Node) -> &'a Effect {
    &summaries[node.stretch][usize::from(node.disabled_by.is_none())]
}

/// For each node, what may be read from its start on.
fn needed_before(lanes: &Lanes, summaries: &[[Effect; 2]]) -> Vec<RegisterSet> {
    let mut predecessors = vec![Vec::new(); lanes.nodes.len()];
    for (index, node) in lanes.nodes.iter().enumerate() {
        node.successors.iter().for_each(|&next| predecessors[next].push((node.stretch, index)));
    }
    let mut needed = vec![RegisterSet::default(); lanes.nodes.len()];
    let mut pending: BTreeSet<_> = lanes.nodes.iter().map(|node| node.stretch).zip(0..).collect();
    while let Some((_, index)) = pending.pop_last() {
        let node: &Node = &lanes.nodes[index];
        let effect = effect_at(summaries, node);
        let now = effect.reads | (union(node.successors.iter().map(|&next| needed[next])) - effect.replaces);
        if std::mem::replace(&mut needed[index], now) != now {
            pending.extend(&predecessors[index]);
        }
    }
    needed
}

/// For each node, what may have been written before it.
fn written_before(lanes: &Lanes, summaries: &[[Effect; 2]], initial: RegisterSet) -> Vec<RegisterSet> {
    // Only a jump that was not followed leads to unreachable code, and anything may come before that.
    let anything = initial | union(summaries.iter().map(|[_, enabled]| enabled.writes));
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

fn effects(flow: &Flow<'_>) -> (Vec<StepEffect>, Vec<(usize, Caveat)>) {
    let (mut effects, mut caveats) = (Vec::with_capacity(flow.code.steps.len()), Vec::new());
    let mut is_indexing = false;
    for (step, banks) in flow.code.steps.iter().zip(flow.vgpr_banks()) {
        let mut effect = StepEffect::default();
        if let Some(instruction) = step.instruction.as_ref().filter(|_| !step.is_padding) {
            instruction.for_each_access(banks, |access| match access.action {
                Action::Read => effect.named.reads.insert(access.storage),
                Action::PartialWrite => effect.named.writes.insert(access.storage),
                Action::Write => effect.named.replaces.insert(access.storage),
            });
            effect.named.writes = effect.named.writes | effect.named.replaces;
            effect.reads_all_lanes = instruction.reads_inactive_lanes();
            effect.writes_all_lanes = !instruction.obeys_exec();
            match instruction.mnemonic().name() {
                "s_set_gpr_idx_on" => is_indexing = true,
                "s_set_gpr_idx_off" => is_indexing = false,
                _ if instruction.traits().has(Traits::RELATIVE)
                    || is_indexing && !instruction.is_scalar() =>
                {
                    effect.named.replaces = RegisterSet::default();
                    caveats.push((effects.len(), Caveat::IndirectRegisters));
                }
                _ => {}
            }
        }
        effects.push(effect);
    }
    for block in flow.blocks.iter().filter(|block| block.is_reachable) {
        let caveat = match block.leap {
            _ if flow.last_step(block).instruction.is_none() => Caveat::Undecodable,
            None | Some(Leap::Block(_)) => continue,
            _ if block.is_call => Caveat::Call,
            _ => Caveat::UnknownJump,
        };
        caveats.push((block.steps.end - 1, caveat));
    }

    // Assumptions reach no further than the registers that the code names.
    let named = union(effects.iter().map(|effect| effect.named.reads | effect.named.writes)).whole();
    let mut by_convention = RegisterSet::default();
    CALL_REGISTERS.into_iter().for_each(|registers| by_convention.insert(Storage::Registers(registers)));
    for &(step, caveat) in &caveats {
        let is_scalar = flow.code.steps[step].instruction.is_some_and(|it| it.is_scalar());
        effects[step].assumed = match caveat {
            Caveat::Call => named & by_convention,
            Caveat::IndirectRegisters if is_scalar => named.scalar(),
            Caveat::IndirectRegisters => named - named.scalar(),
            _ => named,
        };
        effects[step].writes_all_lanes = false;
        effects[step].reads_all_lanes |= matches!(caveat, Caveat::UnknownJump | Caveat::Undecodable);
    }
    (effects, caveats)
}
