//! The faults of one function's reachable code.

use gfxobj_code_object::Place;
use gfxobj_code_object::constants::STT_FUNC;
use gfxobj_gpu::Processor;
use gfxobj_isa::{File, Traits};

use super::{Checker, Finding, Rule};
use crate::analysis::usage::Usage;
use crate::analysis::{Allocation, Block, Destination, Flow, Indirection, Leap, Step};

const FILES: [(File, &str, char); 3] =
    [(File::Vgpr, "VGPRs", 'v'), (File::Agpr, "AGPRs", 'a'), (File::Sgpr, "SGPRs", 's')];

#[derive(Default)]
pub(super) struct Summary {
    pub findings: Vec<Finding>,
    pub callees: Vec<Place>,
    /// The functions and tables whose addresses it takes.
    pub addresses: Vec<Place>,
    /// Whether it has an [`Indirection::Fetched`].
    pub fetches: bool,
    pub highest: Highest,
}

impl Summary {
    /// As if it called all that it takes the address of.
    pub fn widened(mut self) -> Self {
        self.callees.append(&mut self.addresses);
        self
    }
}

/// With the address where each is named.
pub(super) type Highest = Usage<u64>;

impl Highest {
    pub(super) fn overlap(&self, allocation: &Allocation) -> Option<Finding> {
        let (end, address) = (self.end(File::Vgpr), self.site(File::Vgpr));
        let vgpr = u32::from(end).checked_sub(1).filter(|&vgpr| Some(vgpr) < allocation.vgprs)?;
        let reason =
            format!("v{vgpr} is the same register as a{}", vgpr.checked_sub(allocation.first_agpr?)?);
        Some(Finding { rule: Rule::VgprOverlapsAgprs, address: Some(address), reason })
    }

    pub(super) fn beyond(
        &self,
        allocation: &Allocation,
        processor: &Processor,
    ) -> impl Iterator<Item = Finding> {
        let special = self.special_sgprs(processor, false);
        FILES.into_iter().filter_map(move |(file, name, letter)| {
            let (end, address) = (self.end(file), self.site(file));
            let taken = if file == File::Sgpr { special } else { 0 };
            let allocated =
                allocation.of_file(file).filter(|&allocated| allocated < u32::from(end + taken))?;
            let mut reason = format!(
                "{letter}{} is used, but the descriptor allocates {allocated} {name}",
                end.checked_sub(1)?
            );
            if allocated >= end.into() {
                reason += &format!(", of which the special ones take the last {taken}");
            }
            Some(Finding { rule: Rule::RegisterBeyondAllocation, address: Some(address), reason })
        })
    }
}

impl<'data> Checker<'_, 'data> {
    pub(super) fn summarise(&self, flow: &Flow<'data>, is_kernel: bool) -> Summary {
        let mut summary = Summary::default();
        let (steps, banks) = (&flow.code.steps, flow.vgpr_banks());
        let base = self.address(Place { offset: 0, ..flow.code.start });
        let address = |step: &Step<'_>| base.wrapping_add(step.offset);
        let reachable = || flow.blocks.iter().filter(|block| block.is_reachable);
        let has_unreached = flow.blocks.iter().any(|block| !block.is_reachable);
        for block in reachable() {
            for index in block.steps.clone() {
                let Some(instruction) = &steps[index].instruction else { continue };
                summary.highest.add(instruction, banks[index], address(&steps[index]));
            }
            let leap = self.leap_fault(flow, block, is_kernel && has_unreached, &mut summary.callees);
            for (rule, reason) in leap.into_iter().chain(end_fault(flow, block)) {
                summary.findings.push(Finding {
                    rule,
                    address: Some(address(flow.last_step(block))),
                    reason,
                });
            }
        }

        // A kernel's own jumps stay inside it.
        let indirection = flow.indirection(reachable().filter(|block| block.is_call || !is_kernel));
        summary.fetches = indirection == Indirection::Fetched;
        for reference in &flow.code.references {
            let after = flow
                .blocks
                .partition_point(|block| steps[block.steps.start].offset <= reference.completed_at);
            if !flow.blocks[..after].last().is_some_and(|block| block.is_reachable) {
                continue;
            }
            match self.destinations.of_reference(flow.code.start.section, reference).0 {
                // Compilers fold the constant part of an index into a table's address.
                Destination::Nowhere(to)
                    if !self.segments.iter().any(|segment| segment.contains(&to))
                        && !flow.code.is_summand(reference) =>
                {
                    summary.findings.push(Finding {
                        rule: Rule::AddressOutsideSegments,
                        address: Some(base.wrapping_add(reference.completed_at)),
                        reason: format!("the PC-relative address {to:#x} is outside every segment"),
                    });
                }
                Destination::Place(place) => summary.addresses.extend(self.callable_at(place)),
                _ => {}
            }
        }
        if indirection == Indirection::Local {
            summary.callees.extend(summary.addresses.iter().filter(|&&place| self.is_code(place)));
        }
        summary
    }

    /// The start of the function or table that an address stands for.
    pub(super) fn callable_at(&self, place: Place) -> Option<Place> {
        if !self.is_code(place) {
            return self.destinations.table_around(place).map(|table| table.start);
        }
        matches!(self.destinations.symbol_before(place), Some((it, 0)) if it.kind == STT_FUNC)
            .then_some(place)
    }

    fn leap_fault(
        &self,
        flow: &Flow<'_>,
        block: &Block<'_>,
        may_hide_code: bool,
        callees: &mut Vec<Place>,
    ) -> Option<(Rule, String)> {
        let base = self.address(Place { offset: 0, ..flow.code.start });
        let verb = if block.is_call { "call" } else { "branch" };
        let (to, fault) = match block.leap? {
            Leap::Unknown if may_hide_code && !block.is_call => {
                return Some((
                    Rule::UnfollowedJump,
                    "this jump cannot be followed, and some code is reached no other way".to_owned(),
                ));
            }
            Leap::Block(_) | Leap::Unknown | Leap::Outside(Destination::Import(..)) => return None,
            Leap::Astray(offset) => {
                let reason =
                    format!("the {verb} to {:#x} lands inside an instruction", base.wrapping_add(offset));
                return Some((Rule::BranchIntoInstruction, reason));
            }
            Leap::Outside(Destination::Nowhere(address)) => (address, "is outside every section"),
            Leap::Outside(Destination::Place(place)) => {
                let has_code =
                    self.is_code(place) && self.program.extent(place).is_some_and(|it| !it.bytes.is_empty());
                // Stripping takes away the symbols of the functions that are called.
                let starts_function = match self.destinations.symbol_before(place) {
                    Some((_, 0)) => true,
                    around => {
                        (block.is_call || flow.last_step(block).has(Traits::JUMP))
                            && around.is_none_or(|(symbol, distance)| distance >= symbol.size)
                    }
                };
                if has_code && starts_function {
                    callees.push(place);
                    return None;
                }
                (
                    self.address(place),
                    if has_code { "is in other code, where no function starts" } else { "has no code" },
                )
            }
        };
        Some((Rule::BranchOutOfCode, format!("the target of the {verb}, {to:#x}, {fault}")))
    }
}

fn end_fault(flow: &Flow<'_>, block: &Block<'_>) -> Option<(Rule, String)> {
    let last = flow.last_step(block);
    let Some(instruction) = &last.instruction else {
        let bytes: Vec<_> = last.bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let processor = flow.set.subtarget().processor;
        return Some((
            Rule::Undecodable,
            format!("the bytes {} are no instruction of {processor}", bytes.join(" ")),
        ));
    };
    // A compiler puts nothing after a trap or a call that does not return.
    let may_not_return = last.has(Traits::CALL) || instruction.mnemonic().name() == "s_trap";
    let reason =
        || format!("execution goes on past the end of the code, after {}", instruction.mnemonic().name());
    (block.next.is_none() && last.falls_through() && !may_not_return).then(|| (Rule::RunsOffEnd, reason()))
}
