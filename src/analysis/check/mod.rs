//! What is wrong with a kernel, what is odd about it, and whether it keeps to a budget.

mod calls;
mod code;
mod rule;

use std::collections::HashMap;

use gfxobj_code_object::constants::{PT_LOAD, STT_FUNC};
use gfxobj_code_object::{KernelHeader, Place};
use gfxobj_descriptor::{Descriptor, Key};
use gfxobj_gpu::WaveSize;

use calls::Calls;
use code::Summary;
pub use rule::{Rule, Severity};

use super::agreement::{Disagreement, Size, disagreements};
use super::{Allocation, Capacity, Destinations, ENTRY_ALIGNMENT, Flow, Kernel, Program, enabled_user_sgprs};

/// Something that is wrong with a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Which kind of finding it is.
    pub rule: Rule,
    /// Of the instruction or the descriptor, as `objdump` shows it.
    pub address: Option<u64>,
    /// What was found, in words.
    pub reason: String,
}

/// Limits that a team sets for its kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// The most VGPRs.
    pub max_vgprs: Option<u32>,
    /// The most scratch memory for a work-item.
    pub max_scratch_bytes: Option<u32>,
    /// Whether any spill is a finding.
    pub no_spills: bool,
    /// The fewest waves on a SIMD.
    pub min_occupancy: Option<u32>,
}

/// A segment is mapped from the start of its first page, which is where `table[n - 1]` may point.
const PAGE: u64 = 4096;

/// Checks the kernels of one code object, and each function that they call once.
pub struct Checker<'a, 'data> {
    program: &'a Program<'data>,
    destinations: &'a Destinations<'a, 'data>,
    segments: Vec<std::ops::RangeInclusive<u64>>,
    /// By direct calls, and by all addresses.
    calls: HashMap<WaveSize, [Calls; 2]>,
}

impl<'a, 'data> Checker<'a, 'data> {
    /// A checker for the kernels of one program.
    pub fn new(program: &'a Program<'data>, destinations: &'a Destinations<'a, 'data>) -> Self {
        let loaded =
            program.object.segments().unwrap_or_default().into_iter().filter(|it| it.kind == PT_LOAD);
        let segments =
            loaded.map(|it| it.address & !(PAGE - 1)..=it.address.saturating_add(it.memory_size)).collect();
        Self { program, destinations, segments, calls: HashMap::new() }
    }

    /// Applies every rule, and the budget, to one kernel.
    pub fn check(&mut self, kernel: &Kernel<'_>, budget: &Budget) -> Vec<Finding> {
        let mut findings = Vec::new();
        let address = kernel.header.map(|header| header.symbol.value);
        let mut report = |rule, reason| findings.push(Finding { rule, address, reason });
        let descriptor = self.program.descriptor(kernel);
        if let Some(descriptor) = &descriptor {
            check_descriptor(descriptor, kernel, &mut report);
        }
        if self.program.misses_preload_entry(kernel) {
            report(Rule::MissesPreloadEntry, Rule::MissesPreloadEntry.meaning().to_owned());
        }
        if *budget != Budget::default() {
            check_budget(budget, &self.program.resources(kernel), &mut report);
        }
        if self.program.target.is_none() {
            report(Rule::UnknownProcessor, Rule::UnknownProcessor.meaning().to_owned());
        } else if let Some(reason) = self.entry_fault(kernel) {
            report(Rule::BadEntryPoint, reason);
        } else if let Some(flow) = Flow::of_kernel(self.program, self.destinations, kernel) {
            self.check_code(&flow, descriptor.as_ref().map(Allocation::of), &mut findings);
            if self.program.is_graphics_stage(kernel) {
                findings.retain(|finding| finding.rule != Rule::RunsOffEnd);
            }
        }
        findings.sort_by_key(|finding| (finding.rule.severity(), finding.address));
        findings
    }

    fn address(&self, place: Place) -> u64 {
        let section = self.program.object.sections.get(place.section);
        section.map_or(0, |section| section.address).wrapping_add(place.offset)
    }

    fn is_code(&self, place: Place) -> bool {
        self.program.object.sections.get(place.section).is_some_and(|section| section.is_code())
    }

    fn entry_fault(&self, kernel: &Kernel<'_>) -> Option<String> {
        let Some(entry) = kernel.entry else {
            return Some(match kernel.header {
                Some(_) => "the descriptor points outside every section".to_owned(),
                None => "the metadata names a descriptor that the object does not define".to_owned(),
            });
        };
        let address = self.address(entry);
        let around = self.destinations.symbol_before(entry);
        let fault = match around
            .filter(|(it, distance)| it.kind == STT_FUNC && (1..it.size).contains(distance))
        {
            _ if !self.is_code(entry) => "is not in a code section".to_owned(),
            Some((symbol, distance)) => format!("is {distance} bytes into '{}'", symbol.name.escape_ascii()),
            None if kernel.header.is_some() && !address.is_multiple_of(ENTRY_ALIGNMENT) => {
                format!("is not a multiple of {ENTRY_ALIGNMENT}")
            }
            None if self.program.extent(entry).is_none_or(|code| code.bytes.is_empty()) => {
                "has no code".to_owned()
            }
            None => return None,
        };
        Some(format!("the entry point {address:#x} {fault}"))
    }

    /// The kernel's own code, and then all that it may call.
    fn check_code(
        &mut self,
        flow: &Flow<'data>,
        allocation: Option<Allocation>,
        findings: &mut Vec<Finding>,
    ) {
        let (mut total, wave_size) = (self.summarise(flow, true), flow.set.subtarget().wave_size);
        let [mut direct, mut wide] = self.calls.remove(&wave_size).unwrap_or_default();
        let of_function = |start| {
            let flow_of = |extent| Flow::new(extent, flow.set, self.destinations, &[0]);
            self.program.extent(start).map(|it| self.summarise(&flow_of(it), false)).unwrap_or_default()
        };
        let of_table = |start| {
            let listed =
                self.destinations.listed_at(start).into_iter().filter_map(|place| self.callable_at(place));
            Summary { callees: listed.collect(), ..Summary::default() }
        };
        if total.fetches || direct.any_fetches(&total.callees, of_function) {
            total = total.widened();
            wide.complete(flow.code.start, &mut total, |start| {
                if self.is_code(start) { of_function(start).widened() } else { of_table(start) }
            });
        } else {
            direct.complete(flow.code.start, &mut total, of_function);
        }
        self.calls.insert(wave_size, [direct, wide]);
        findings.append(&mut total.findings);
        findings.extend(
            allocation
                .iter()
                .flat_map(|allocation| total.highest.beyond(allocation, flow.set.subtarget().processor)),
        );
        findings.extend(allocation.and_then(|allocation| total.highest.overlap(&allocation)));
    }
}

fn check_descriptor(descriptor: &Descriptor, kernel: &Kernel<'_>, report: &mut impl FnMut(Rule, String)) {
    let metadata = kernel.metadata.unwrap_or_default();
    let (given, enabled) = (descriptor.get(Key::UserSgprCount), enabled_user_sgprs(descriptor));
    if given < enabled {
        report(
            Rule::TooFewUserSgprs,
            format!("the user SGPR count is {given}, but what is enabled takes {enabled}"),
        );
    }
    let lds =
        descriptor.get(Key::GroupSegmentSize).max(metadata.group_segment_fixed_size.unwrap_or(0).into());
    let (processor, most) = (descriptor.processor, Capacity::of(descriptor.processor).lds_bytes);
    if lds > most.into() {
        report(Rule::LdsBeyondHardware, format!("it needs {lds} bytes of LDS, and {processor} has {most}"));
    }
    // The older header has a use for bits that a descriptor reserves.
    if matches!(kernel.header.map(|header| header.header), Some(KernelHeader::Descriptor(_))) {
        let broken: Vec<_> = descriptor.broken_rules().map(|field| field.complaint()).collect();
        if !broken.is_empty() {
            report(Rule::ReservedBits, broken.join("; "));
        }
    }
    for Disagreement { size, in_descriptor, in_metadata } in disagreements(descriptor, kernel) {
        let (rule, what) = match size {
            Size::Lds => (Rule::LdsSizeDiffers, "LDS"),
            Size::Scratch => (Rule::ScratchSizeDiffers, "scratch"),
            Size::Kernarg => (Rule::KernargSizeDiffers, "kernarg"),
            Size::Wave => (Rule::WaveSizeDiffers, "wave"),
        };
        report(
            rule,
            format!("the {what} size is {in_descriptor} in the descriptor and {in_metadata} in the metadata"),
        );
    }
    let vgprs = Allocation::of(descriptor).vgprs.map(|vgprs| vgprs.max(descriptor.vgprs()));
    for (what, allocated, counted) in
        [("VGPRs", vgprs, metadata.vgpr_count), ("SGPRs", descriptor.allocated_sgprs(), metadata.sgpr_count)]
    {
        if let Some((allocated, counted)) =
            allocated.zip(counted).filter(|(allocated, counted)| counted > allocated)
        {
            let reason =
                format!("the descriptor allocates {allocated} {what} and the metadata counts {counted}");
            report(Rule::RegisterCountDiffers, reason);
        }
    }
}

fn check_budget(budget: &Budget, resources: &super::Resources, report: &mut impl FnMut(Rule, String)) {
    // A budget that cannot be tested is not kept.
    for (rule, is_unknown, figure) in [
        (Rule::MaxVgprs, budget.max_vgprs.is_some() && resources.vgprs.is_none(), "VGPR count"),
        (
            Rule::MaxScratch,
            budget.max_scratch_bytes.is_some() && resources.scratch_bytes.is_none(),
            "scratch size",
        ),
        (Rule::NoSpills, budget.no_spills && resources.spills().is_none(), "spill count"),
        (Rule::MinOccupancy, budget.min_occupancy.is_some() && resources.occupancy.is_none(), "occupancy"),
    ] {
        if is_unknown {
            report(rule, format!("its {figure} is unknown"));
        }
    }
    if let Some((vgprs, most)) = resources.vgprs.zip(budget.max_vgprs).filter(|(vgprs, most)| vgprs > most) {
        report(Rule::MaxVgprs, format!("it uses {vgprs} VGPRs, and the budget is {most}"));
    }
    match (resources.scratch_bytes.unwrap_or(0), budget.max_scratch_bytes) {
        (bytes, Some(most)) if bytes > most => {
            report(Rule::MaxScratch, format!("it uses {bytes} bytes of scratch, and the budget is {most}"));
        }
        (_, Some(most)) if resources.dynamic_stack => {
            report(
                Rule::MaxScratch,
                format!("its stack has no bound, and the budget is {most} bytes of scratch"),
            );
        }
        _ => {}
    }
    if budget.no_spills && resources.spills() > Some(0) {
        let [vgprs, sgprs] = [resources.vgpr_spills, resources.sgpr_spills].map(Option::unwrap_or_default);
        report(Rule::NoSpills, format!("it spills {vgprs} VGPRs and {sgprs} SGPRs"));
    }
    if let Some((occupancy, least)) =
        resources.occupancy.zip(budget.min_occupancy).filter(|(it, least)| it.waves < *least)
    {
        let (waves, limit) = (occupancy.waves, occupancy.limit.name());
        report(
            Rule::MinOccupancy,
            format!("its occupancy is {waves} (limit: {limit}), and the budget is {least}"),
        );
    }
}
