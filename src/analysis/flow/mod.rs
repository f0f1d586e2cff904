//! Control flow, and which registers are live along it.

mod effects;
mod indirection;
mod lanes;
mod liveness;
mod loops;
mod register_set;

use std::ops::Range;

use gfxobj_code_object::Place;
use gfxobj_isa::{InstructionSet, Traits, VgprBanks};

pub use effects::Caveat;
use indirection::address_maker;
pub(crate) use indirection::{Indirection, is_return};
pub use liveness::Liveness;
pub use loops::Loop;
pub use register_set::{Pressure, RegisterSet};

use super::preload::PRELOAD_ENTRY;
use super::{Code, Destination, Destinations, Extent, Kernel, Program, Step};

/// A function's code, cut into basic blocks.
pub struct Flow<'data> {
    /// What the blocks are made of.
    pub code: Code<'data>,
    /// What it was decoded with.
    pub set: InstructionSet,
    /// In the order of their addresses. Padding is in none.
    pub blocks: Vec<Block<'data>>,
    /// The blocks where execution starts.
    pub entries: Vec<usize>,
}

/// Steps that always run together, from the first to the last.
#[derive(Clone, Debug)]
pub struct Block<'data> {
    /// Indices into the code's steps; never empty.
    pub steps: Range<usize>,
    /// Where the last instruction branches, jumps or calls to.
    pub leap: Option<Leap<'data>>,
    /// Whether the leap comes back.
    pub is_call: bool,
    /// The block that follows when there is no leap, or after a call.
    pub next: Option<usize>,
    /// By known edges from an entry.
    pub is_reachable: bool,
}

/// Where a branch, jump or call leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leap<'data> {
    /// To the block with this index.
    Block(usize),
    /// To this offset in the section, which is inside an instruction.
    Astray(u64),
    /// Out of this function.
    Outside(Destination<'data>),
    /// To an address that is not known: a return, or an indirect jump or call.
    Unknown,
}

impl Block<'_> {
    /// The block that the leap leads to.
    pub fn taken(&self) -> Option<usize> {
        if let Some(Leap::Block(block)) = self.leap { Some(block) } else { None }
    }

    /// The blocks that can run next.
    pub fn successors(&self) -> impl Iterator<Item = usize> + use<> {
        let next = self.next;
        next.into_iter().chain(self.taken().filter(|&taken| Some(taken) != next))
    }
}

impl<'data> Flow<'data> {
    /// `None` if the kernel has no entry point or its processor is unknown.
    pub fn of_kernel(
        program: &Program<'data>,
        destinations: &Destinations<'_, 'data>,
        kernel: &Kernel<'_>,
    ) -> Option<Self> {
        let set = InstructionSet::new(program.subtarget(kernel)?);
        let entries: &[u64] = if program.has_preload_entry(kernel) { &[0, PRELOAD_ENTRY] } else { &[0] };
        Some(Self::new(program.extent(kernel.entry?)?, set, destinations, entries))
    }

    /// `entries` are distances from the extent's start.
    pub fn new(
        extent: Extent<'data>,
        set: InstructionSet,
        destinations: &Destinations<'_, 'data>,
        entries: &[u64],
    ) -> Self {
        let mut code = Code::decode(extent, &set);
        let entries: Vec<_> =
            entries.iter().filter_map(|distance| code.index_at(code.start.offset + distance)).collect();
        let mut starts = entries.clone();
        let mut leaps = Vec::new();
        for (index, step) in code.steps.iter().enumerate() {
            if step.is_padding || step.instruction.is_none() || step.leaves() {
                starts.push(index + 1);
                let leap = leap_of(&code, index, destinations);
                starts.extend(leap.and_then(|leap| if let Leap::Block(to) = leap { Some(to) } else { None }));
                leaps.extend(leap.map(|leap| (index, leap)));
            }
        }
        // What is started or reached through a relocation is code, however much it looks like padding.
        let reached =
            leaps.iter().filter_map(|(_, leap)| if let Leap::Block(to) = leap { Some(to) } else { None });
        for &index in reached.chain(&entries) {
            let padding = code.steps[index..].iter_mut().take_while(|step| step.is_padding);
            padding.for_each(|step| step.is_padding = false);
        }
        starts.push(code.steps.len());
        starts.sort_unstable();
        starts.dedup();

        let ranges = starts.windows(2).map(|pair| pair[0]..pair[1]);
        let ranges: Vec<_> = ranges.filter(|range| !code.steps[range.start].is_padding).collect();
        let block_at = |step| ranges.binary_search_by_key(&step, |range| range.start).ok();
        let mut leaps = leaps.into_iter().peekable();
        let block = |steps: &Range<usize>| {
            let last = &code.steps[steps.end - 1];
            let leap = leaps.next_if(|(index, _)| *index < steps.end).map(|(_, leap)| match leap {
                Leap::Block(step) => block_at(step).map_or(Leap::Unknown, Leap::Block),
                other => other,
            });
            let next = block_at(steps.end).filter(|_| last.instruction.is_some() && last.falls_through());
            Block { steps: steps.clone(), leap, is_call: last.has(Traits::CALL), next, is_reachable: false }
        };
        let mut blocks: Vec<_> = ranges.iter().map(block).collect();
        let entries: Vec<_> = entries.into_iter().filter_map(block_at).collect();
        let mut pending = entries.clone();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut blocks[index].is_reachable, true) {
                pending.extend(blocks[index].successors());
            }
        }
        Self { code, set, blocks, entries }
    }

    /// The step that ends a block.
    pub fn last_step(&self, block: &Block<'_>) -> &Step<'data> {
        &self.code.steps[block.steps.end - 1]
    }

    /// Where a step is in the object.
    pub fn place(&self, step: &Step<'_>) -> Place {
        Place { offset: step.offset, ..self.code.start }
    }

    /// The VGPR banks that are in force at each step.
    pub fn vgpr_banks(&self) -> Vec<VgprBanks> {
        let mut banks = VgprBanks::default();
        let advance = |step: &Step<'_>| {
            let after = step.instruction.as_ref().and_then(|it| it.sets_vgpr_banks()).unwrap_or(banks);
            std::mem::replace(&mut banks, after)
        };
        self.code.steps.iter().map(advance).collect()
    }
}

/// Here a [`Leap::Block`] holds the index of a step.
fn leap_of<'data>(
    code: &Code<'data>,
    index: usize,
    destinations: &Destinations<'_, 'data>,
) -> Option<Leap<'data>> {
    let (step, section) = (&code.steps[index], code.start.section);
    let destination = match step.branch_target() {
        Some(target) => destinations.of_branch(Place { section, offset: step.offset }, target),
        None if !step.has(Traits::JUMP) => return None,
        None => {
            let is_in_block =
                |before: &Step<'_>, next: &Step<'_>| !before.leaves() && !code.targets.contains(&next.offset);
            let completed_at = address_maker(code, index, is_in_block).unwrap_or(step.offset);
            let found = code.references.binary_search_by_key(&completed_at, |it| it.completed_at);
            match found.map(|found| destinations.of_reference(section, &code.references[found])) {
                Ok((destination, false)) => destination,
                _ => return Some(Leap::Unknown),
            }
        }
    };
    let inside = code.start.offset..code.steps.last().map_or(0, Step::end);
    Some(match destination {
        Destination::Place(place) if place.section == section && inside.contains(&place.offset) => {
            code.index_at(place.offset).map_or(Leap::Astray(place.offset), Leap::Block)
        }
        outside => Leap::Outside(outside),
    })
}
