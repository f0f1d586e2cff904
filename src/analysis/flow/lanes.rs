//! The paths that one lane can take through a function, enabled and disabled.
//!
//! A vector write ends a value's life only for the lanes that EXEC enables. So we follow one lane's bit of
//! each mask (0, 1 or unknown) to learn where the lanes that an instruction disables are enabled again.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use gfxobj_isa::{
    Action, File, Instruction, Registers, Role, Special, Storage, Tags, Traits, Type, Value, VgprBanks,
};

use super::{Flow, Leap};

/// The bit of a register that does not exist, for a value between two operations.
const TEMPORARY: u128 = 1 << 127;
const EXEC: u128 = 1 << 126;
const VCC: u32 = 106;
/// How many operations before a write of EXEC are tried with both values of each unknown bit.
const TRIED_OPERATIONS: usize = 6;
const MOST_CASES: usize = 32;
/// With more nodes than this for each stretch, all disabled lanes are taken as one group.
const NODES_PER_STRETCH: usize = 48;

/// Steps that run under one EXEC: a block, cut after each write of it.
pub(super) struct Stretch {
    pub steps: Range<usize>,
    pub is_reachable: bool,
    next: Option<usize>,
    taken: Option<usize>,
    /// For a branch on EXEC: whether it is taken while a lane is enabled.
    taken_if_enabled: Option<bool>,
    writes_exec: bool,
    operations: Vec<Operation>,
}

/// A stretch, for the enabled lanes or for those that one instruction disabled.
pub(super) struct Node {
    pub stretch: usize,
    /// The stretch at whose end the lanes were disabled.
    pub disabled_by: Option<usize>,
    pub successors: Vec<usize>,
    lane: Lane,
}

pub(super) struct Lanes {
    pub stretches: Vec<Stretch>,
    pub nodes: Vec<Node>,
    pub entries: Vec<usize>,
    /// Whether the disabled lanes were taken as one group.
    pub is_coarse: bool,
}

/// The scalar registers, one bit each, in which the lane's bit is known. A pair goes by its first.
#[derive(Clone, Copy, Default, PartialEq)]
struct Lane {
    ones: u128,
    zeros: u128,
}

#[derive(Clone, Copy)]
enum Source {
    Register(u128),
    Bit(bool),
    Unknown,
}

type Logic = fn(bool, bool) -> bool;

#[derive(Clone, Copy)]
enum Operation {
    Forget(u128),
    Set(u128, Logic, Source, Source),
    /// One or the other, by something that is not followed.
    Choose(u128, Source, Source),
}

impl Lane {
    fn values(self, source: Source) -> &'static [bool] {
        match source {
            Source::Register(bit) if self.ones & bit != 0 => &[true],
            Source::Register(bit) if self.zeros & bit != 0 => &[false],
            Source::Bit(true) => &[true],
            Source::Bit(false) => &[false],
            _ => &[false, true],
        }
    }

    fn with(self, bits: u128, value: Option<bool>) -> Self {
        let set = |old: u128, wanted| old & !bits | if value == Some(wanted) { bits } else { 0 };
        Self { ones: set(self.ones, true), zeros: set(self.zeros, false) }
    }

    fn join(self, other: Self) -> Self {
        Self { ones: self.ones & other.ones, zeros: self.zeros & other.zeros }
    }

    fn apply(self, operation: Operation) -> Self {
        match operation {
            Operation::Forget(bits) => self.with(bits, None),
            Operation::Set(bit, logic, a, b) => {
                let results =
                    self.values(a).iter().flat_map(|&a| self.values(b).iter().map(move |&b| logic(a, b)));
                self.with(bit, unanimous(results))
            }
            Operation::Choose(bit, a, b) => {
                self.with(bit, unanimous(self.values(a).iter().chain(self.values(b)).copied()))
            }
        }
    }

    /// The lane with each value that a register's bit may have.
    fn cases(self, bit: u128) -> impl Iterator<Item = Self> {
        self.values(Source::Register(bit)).iter().map(move |&value| self.with(bit, Some(value)))
    }
}

fn unanimous(mut values: impl Iterator<Item = bool>) -> Option<bool> {
    values.next().filter(|&first| values.all(|value| value == first))
}

impl Stretch {
    /// What is known afterwards if the lane is then disabled, and if it is then enabled.
    fn run(&self, lane: Lane) -> [Option<Lane>; 2] {
        let tried = if self.writes_exec { TRIED_OPERATIONS } else { 0 };
        let (early, late) = self.operations.split_at(self.operations.len().saturating_sub(tried));
        let mut cases = vec![early.iter().copied().fold(lane, Lane::apply)];
        for &operation in late {
            if let Operation::Set(_, _, a, b) = operation {
                for source in [a, b] {
                    if let (Source::Register(bit), ..MOST_CASES) = (source, cases.len()) {
                        cases = cases.iter().flat_map(|lane| lane.cases(bit)).collect();
                    }
                }
            }
            cases.iter_mut().for_each(|lane| *lane = lane.apply(operation));
        }
        let outcomes = || cases.iter().flat_map(|lane| lane.cases(EXEC));
        [0, EXEC].map(|exec| outcomes().filter(|lane| lane.ones & EXEC == exec).reduce(Lane::join))
    }
}

impl Lanes {
    pub fn of(flow: &Flow<'_>) -> Self {
        let (stretches, first_of) = stretches(flow);
        let mut lanes = Self { stretches, nodes: Vec::new(), entries: Vec::new(), is_coarse: false };
        let entries: Vec<_> = flow.entries.iter().map(|&block| first_of[block]).collect();
        let is_lost =
            flow.blocks.iter().any(|it| it.is_reachable && !it.is_call && it.leap == Some(Leap::Unknown));
        while lanes.follow(&entries, is_lost).is_none() {
            lanes.is_coarse = true;
        }
        lanes
    }

    /// `None` if there are too many nodes. With `is_lost`, a jump may lead to any code.
    fn follow(&mut self, entries: &[usize], is_lost: bool) -> Option<()> {
        let mut walk = Walk { is_visited: vec![false; self.stretches.len()], ..Walk::default() };
        let enabled = Lane { ones: EXEC, zeros: 0 };
        self.entries = entries.iter().map(|&stretch| walk.reach(stretch, None, enabled)).collect();
        let mut unvisited = self.stretches.iter().enumerate().filter(|(_, it)| it.is_reachable || is_lost);
        loop {
            while let Some((at, node)) = walk.pending.pop_first() {
                let (stretch, Node { disabled_by, lane, .. }) = (&self.stretches[at], &walk.nodes[node]);
                let group = disabled_by.unwrap_or(if self.is_coarse { 0 } else { at });
                let mut successors = Vec::new();
                for (lane, disabled_by) in stretch.run(*lane).into_iter().zip([Some(group), None]) {
                    let Some(lane) = lane else { continue };
                    let forced = stretch.taken_if_enabled.filter(|_| disabled_by.is_none());
                    let next = stretch.next.filter(|_| forced != Some(true));
                    let ways = next.into_iter().chain(stretch.taken.filter(|_| forced != Some(false)));
                    successors.extend(ways.map(|to| walk.reach(to, disabled_by, lane)));
                }
                walk.nodes[node].successors = successors;
                if walk.nodes.len() > NODES_PER_STRETCH * self.stretches.len() {
                    return None;
                }
            }
            let Some((stretch, _)) = unvisited.find(|(stretch, _)| !walk.is_visited[*stretch]) else {
                break;
            };
            walk.reach(stretch, None, enabled);
        }
        self.nodes = walk.nodes;
        Some(())
    }
}

#[derive(Default)]
struct Walk {
    nodes: Vec<Node>,
    known: HashMap<(usize, Option<usize>), usize>,
    /// For each stretch.
    is_visited: Vec<bool>,
    /// Stretches and their nodes, so that the earliest code comes first.
    pending: BTreeSet<(usize, usize)>,
}

impl Walk {
    fn reach(&mut self, stretch: usize, disabled_by: Option<usize>, lane: Lane) -> usize {
        let index = *self.known.entry((stretch, disabled_by)).or_insert(self.nodes.len());
        match self.nodes.get_mut(index) {
            Some(node) if node.lane.join(lane) == node.lane => return index,
            Some(node) => node.lane = node.lane.join(lane),
            None => self.nodes.push(Node { stretch, disabled_by, successors: Vec::new(), lane }),
        }
        self.is_visited[stretch] = true;
        self.pending.insert((stretch, index));
        index
    }
}

/// All stretches, and the first of each block.
fn stretches(flow: &Flow<'_>) -> (Vec<Stretch>, Vec<usize>) {
    let width = (flow.set.subtarget().wave_size.lanes() / 32) as u8;
    let (mut stretches, mut first_of, mut last_of) = (Vec::<Stretch>::new(), Vec::new(), Vec::new());
    for block in &flow.blocks {
        first_of.push(stretches.len());
        let (mut start, mut operations) = (block.steps.start, Vec::new());
        for index in block.steps.clone() {
            let instruction = flow.code.steps[index].instruction.as_ref();
            let writes_exec = instruction.is_some_and(|it| translate(it, width, &mut operations));
            if writes_exec || index + 1 == block.steps.end {
                let taken_if_enabled = match instruction.map(|it| it.mnemonic().name()) {
                    Some("s_cbranch_execz") => Some(false),
                    Some("s_cbranch_execnz") => Some(true),
                    _ => None,
                };
                stretches.push(Stretch {
                    steps: std::mem::replace(&mut start, index + 1)..index + 1,
                    is_reachable: block.is_reachable,
                    next: Some(stretches.len() + 1),
                    taken: None,
                    taken_if_enabled,
                    writes_exec,
                    operations: std::mem::take(&mut operations),
                });
            }
        }
        last_of.push(stretches.len() - 1);
    }
    for (block, last) in flow.blocks.iter().zip(last_of) {
        stretches[last].next = block.next.map(|block| first_of[block]);
        stretches[last].taken = block.taken().map(|block| first_of[block]);
    }
    (stretches, first_of)
}

/// The first register's bit and the number of registers, for those that can hold a mask.
fn position(storage: Storage) -> Option<(u32, u8)> {
    Some(match storage {
        Storage::Registers(Registers { file: File::Sgpr, first, count, .. }) => (first.into(), count),
        Storage::Special(Special::VccLo, count) => (VCC, count),
        Storage::Special(Special::VccHi, count) => (VCC + 1, count),
        Storage::Special(Special::ExecLo, count) => (EXEC.ilog2(), count),
        Storage::Special(Special::ExecHi, count) => (EXEC.ilog2() + 1, count),
        _ => return None,
    })
}

/// Appends what an instruction does to masks of `width` registers, and says whether it writes EXEC.
fn translate(instruction: &Instruction, width: u8, operations: &mut Vec<Operation>) -> bool {
    let mut written = 0;
    instruction.for_each_access(VgprBanks::default(), |access| {
        if let (Some((first, count)), Action::Write) = (position(access.storage), access.action) {
            written |= ((1 << count) - 1) << first | 1 << (first - first % u32::from(width));
        }
    });
    if instruction.traits().has(Traits::RELATIVE) && instruction.is_scalar() {
        written |= !EXEC;
    }
    if written == 0 {
        return false;
    }
    let source = |role| {
        let Some(operand) = instruction.operand(role) else { return Source::Unknown };
        let storage = match instruction.value(operand) {
            Value::Integer(value @ (0 | -1)) => return Source::Bit(value != 0),
            Value::Registers(registers) => Storage::Registers(registers),
            Value::Special(special, count) => Storage::Special(special, count),
            _ => return Source::Unknown,
        };
        let mask = position(storage).filter(|(_, count)| *count == width);
        mask.map_or(Source::Unknown, |(first, _)| Source::Register(1 << first))
    };
    let (exec, result) = (Source::Register(EXEC), Source::Register(TEMPORARY));
    let (a, b) = (source(Role::Src0), source(Role::Src1));
    let name =
        instruction.mnemonic().name().strip_suffix(if width == 1 { "_b32" } else { "_b64" }).unwrap_or("");
    let saving = name.strip_suffix("_saveexec");
    let on_exec = saving.or(name.strip_suffix("_wrexec"));
    let makes_mask = instruction.operands().iter().any(|it| it.ty == Type::Mask && it.tags.has(Tags::WRITE));
    let sets_exec = instruction.traits().has(Traits::WRITES_EXEC);
    operations.push(match logic(on_exec.unwrap_or(name)) {
        Some(logic) => Operation::Set(TEMPORARY, logic, a, if on_exec.is_some() { exec } else { b }),
        None if name == "s_cselect" => Operation::Choose(TEMPORARY, a, b),
        None if name == "s_wqm" => Operation::Choose(TEMPORARY, a, Source::Bit(true)),
        // A comparison or a carry is 0 for a disabled lane.
        None if !instruction.is_scalar() && (makes_mask || sets_exec) => {
            Operation::Choose(TEMPORARY, exec, Source::Bit(false))
        }
        None => {
            operations.push(Operation::Forget(written));
            return written & EXEC != 0;
        }
    });
    let copy = |to, from| Operation::Set(to, |a, _| a, from, Source::Bit(false));
    let destination = if let Source::Register(bit) = source(Role::Sdst) { bit } else { 0 };
    let assigned = destination | if sets_exec { EXEC } else { 0 };
    let forgotten = written & !assigned & !TEMPORARY;
    // The second register of a pair matters only as the start of another, which alignment rules out.
    operations.extend((forgotten & !(assigned << (width - 1)) != 0).then_some(Operation::Forget(forgotten)));
    match saving {
        Some(_) => operations.extend([copy(destination, exec), copy(EXEC, result)]),
        None => operations.push(copy(assigned, result)),
    }
    written & EXEC != 0
}

fn logic(name: &str) -> Option<Logic> {
    Some(match name {
        "s_mov" => |a, _| a,
        "s_not" => |a, _| !a,
        "s_and" => |a, b| a & b,
        "s_or" => |a, b| a | b,
        "s_xor" => |a, b| a ^ b,
        "s_nand" => |a, b| !(a & b),
        "s_nor" => |a, b| !(a | b),
        "s_xnor" => |a, b| a == b,
        "s_andn1" | "s_and_not0" => |a, b| !a & b,
        "s_andn2" | "s_and_not1" => |a, b| a & !b,
        "s_orn1" | "s_or_not0" => |a, b| !a | b,
        "s_orn2" | "s_or_not1" => |a, b| a | !b,
        _ => return None,
    })
}
