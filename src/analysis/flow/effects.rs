//! What each step does to one lane's registers, and what must be assumed of it.

use std::ops::Range;

use gfxobj_isa::{Action, File, Registers, Storage, Traits};

use super::register_set::Piece;
use super::{Flow, Leap, RegisterSet};

/// The registers through which compiled functions pass arguments, results and their context.
const CALL_REGISTERS: [Registers; 2] = [Registers::new(File::Sgpr, 0, 34), Registers::new(File::Vgpr, 0, 32)];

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

pub(super) struct Effects {
    steps: Vec<StepEffect>,
    uses: Vec<(Action, Piece)>,
    /// Whole registers.
    pub named: RegisterSet,
    pub caveats: Vec<(usize, Caveat)>,
}

#[derive(Default)]
struct StepEffect {
    /// The uses of the registers that it names.
    named: Range<usize>,
    /// What it may read and write beyond that.
    assumed: Range<usize>,
    reads_all_lanes: bool,
    writes_all_lanes: bool,
}

/// A step's effect on an enabled or a disabled lane.
#[derive(Clone, Copy)]
pub(super) struct Effect<'a> {
    step: &'a StepEffect,
    uses: &'a [(Action, Piece)],
    is_enabled: bool,
}

impl Effect<'_> {
    /// Of the registers that it names.
    pub fn certain_reads(self) -> impl Iterator<Item = Piece> {
        self.pieces(&self.step.named, |action| action == Action::Read, false)
    }

    pub fn reads(self) -> impl Iterator<Item = Piece> {
        let StepEffect { named, assumed, reads_all_lanes, .. } = self.step;
        let named = self.pieces(named, |action| action == Action::Read, *reads_all_lanes);
        named.chain(self.pieces(assumed, |_| true, *reads_all_lanes))
    }

    pub fn replaces(self) -> impl Iterator<Item = Piece> {
        self.pieces(&self.step.named, |action| action == Action::Write, false)
    }

    /// Wholly, partly or perhaps.
    pub fn writes(self) -> impl Iterator<Item = Piece> {
        let StepEffect { named, assumed, writes_all_lanes, .. } = self.step;
        let named = self.pieces(named, |action| action != Action::Read, *writes_all_lanes);
        named.chain(self.pieces(assumed, |_| true, *writes_all_lanes))
    }

    fn pieces(
        self,
        uses: &Range<usize>,
        is_wanted: impl Fn(Action) -> bool,
        reaches_all_lanes: bool,
    ) -> impl Iterator<Item = Piece> {
        let has_vectors = self.is_enabled || reaches_all_lanes;
        let uses = self.uses[uses.clone()].iter();
        uses.filter(move |(action, piece)| is_wanted(*action) && (has_vectors || piece.is_scalar()))
            .map(|&(_, piece)| piece)
    }
}

impl Effects {
    pub fn of(flow: &Flow<'_>) -> Self {
        let count = flow.code.steps.len();
        let (steps, uses) = (Vec::with_capacity(count), Vec::with_capacity(4 * count));
        let mut effects = Self { steps, uses, named: RegisterSet::default(), caveats: Vec::new() };
        effects.add_steps(flow);
        effects.named.add(effects.uses.iter().map(|(_, piece)| piece.whole()));
        effects.caveats.extend(flow.blocks.iter().filter(|block| block.is_reachable).filter_map(|block| {
            let caveat = match block.leap {
                _ if flow.last_step(block).instruction.is_none() => Caveat::Undecodable,
                None | Some(Leap::Block(_)) => return None,
                _ if block.is_call => Caveat::Call,
                _ => Caveat::UnknownJump,
            };
            Some((block.steps.end - 1, caveat))
        }));
        effects.add_assumptions(flow);
        effects
    }

    pub fn at(&self, step: usize, is_enabled: bool) -> Effect<'_> {
        Effect { step: &self.steps[step], uses: &self.uses, is_enabled }
    }

    fn add_steps(&mut self, flow: &Flow<'_>) {
        let mut is_indexing = false;
        for (step, banks) in flow.code.steps.iter().zip(flow.vgpr_banks()) {
            let Some(instruction) = step.instruction.as_ref().filter(|_| !step.is_padding) else {
                self.steps.push(StepEffect::default());
                continue;
            };
            match instruction.mnemonic().name() {
                "s_set_gpr_idx_on" => is_indexing = true,
                "s_set_gpr_idx_off" => is_indexing = false,
                _ => {}
            }
            let is_indirect =
                instruction.traits().has(Traits::RELATIVE) || is_indexing && !instruction.is_scalar();
            self.caveats.extend(is_indirect.then_some((self.steps.len(), Caveat::IndirectRegisters)));
            let start = self.uses.len();
            instruction.for_each_access(banks, |access| {
                let may_miss = is_indirect && access.action == Action::Write;
                let action = if may_miss { Action::PartialWrite } else { access.action };
                Piece::all_of(access.storage).for_each(|piece| self.uses.push((action, piece)));
            });
            self.steps.push(StepEffect {
                named: start..self.uses.len(),
                assumed: 0..0,
                reads_all_lanes: instruction.reads_inactive_lanes(),
                writes_all_lanes: !instruction.obeys_exec(),
            });
        }
    }

    /// Assumptions reach no further than the registers that the code names.
    fn add_assumptions(&mut self, flow: &Flow<'_>) {
        let (named, mut by_convention) = (self.named, RegisterSet::default());
        CALL_REGISTERS.into_iter().for_each(|registers| by_convention.insert(Storage::Registers(registers)));
        let [of_call, scalar, vector, all] =
            [named & by_convention, named.scalar(), named - named.scalar(), named].map(|set| {
                let start = self.uses.len();
                self.uses.extend(set.pieces().map(|piece| (Action::PartialWrite, piece)));
                start..self.uses.len()
            });
        for &(index, caveat) in &self.caveats {
            let is_scalar = flow.code.steps[index].instruction.is_some_and(|it| it.is_scalar());
            let step = &mut self.steps[index];
            step.assumed.clone_from(match caveat {
                Caveat::Call => &of_call,
                Caveat::IndirectRegisters if is_scalar => &scalar,
                Caveat::IndirectRegisters => &vector,
                _ => &all,
            });
            step.writes_all_lanes = false;
            step.reads_all_lanes |= matches!(caveat, Caveat::UnknownJump | Caveat::Undecodable);
        }
    }
}
