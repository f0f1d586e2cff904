//! Whether each kernel's code, descriptor and metadata agree.

use gfxobj_code_object::{KernelHeader, Place};
use gfxobj_descriptor::{Descriptor, Key, vgpr_granule};
use gfxobj_gpu::Subtarget;
use gfxobj_isa::File;

use super::calls::Calls;
use super::lossy;
use super::row::{Text, row, words};
use super::survey::Function;
use crate::analysis::agreement::{Disagreement, Size, disagreements};
use crate::analysis::preload::PRELOAD_ENTRY;
use crate::analysis::usage::Usage;
use crate::analysis::{Allocation, ENTRY_ALIGNMENT, Kernel, Program};

words! {
    Rule {
        #[default]
        Vgprs = "vgprs",
        Agprs = "agprs",
        AccumOffset = "accum_offset",
        Sgprs = "sgprs",
        VgprCount = "vgpr_count",
        SgprCount = "sgpr_count",
        GroupSegment = "group_segment",
        Lds = "lds",
        PrivateSegment = "private_segment",
        Kernarg = "kernarg",
        WaveSize = "wave_size",
        DynamicStack = "dynamic_stack",
        Descriptor = "descriptor",
        Metadata = "metadata",
        Entry = "entry",
        PreloadEntry = "preload_entry",
    }
}

row! {
    /// A rule that a kernel breaks. In source, one that it broke before any edit.
    Finding = ".gfxobj_allow" {
        kernel: Text,
        rule: Option<Rule>,
        /// What the code or the metadata asks for, and what the descriptor gives.
        needs: u64,
        has: u64,
    }
}

impl Finding {
    /// Whether `later` is this, or no worse.
    pub fn covers(&self, later: &Self) -> bool {
        let is_shortage = matches!(
            self.rule,
            Some(Rule::Vgprs | Rule::Agprs | Rule::AccumOffset | Rule::Sgprs | Rule::SgprCount)
        );
        self == later
            || is_shortage
                && (&self.kernel, self.rule) == (&later.kernel, later.rule)
                && later.needs <= self.needs
                && later.has >= self.has
    }

    /// The line to change in an `.amdhsa_kernel` block, and in an `.amd_kernel_code_t` one.
    pub fn directives(&self) -> Option<[&'static str; 2]> {
        Some(match self.rule? {
            Rule::Vgprs | Rule::Agprs | Rule::VgprCount => {
                [".amdhsa_next_free_vgpr", "granulated_workitem_vgpr_count"]
            }
            Rule::AccumOffset => [".amdhsa_accum_offset"; 2],
            Rule::Sgprs | Rule::SgprCount => [".amdhsa_next_free_sgpr", "granulated_wavefront_sgpr_count"],
            Rule::GroupSegment | Rule::Lds => {
                [".amdhsa_group_segment_fixed_size", "workgroup_group_segment_byte_size"]
            }
            Rule::PrivateSegment => {
                [".amdhsa_private_segment_fixed_size", "workitem_private_segment_byte_size"]
            }
            Rule::Kernarg => [".amdhsa_kernarg_size", "kernarg_segment_byte_size"],
            Rule::WaveSize => [".amdhsa_wavefront_size32", "enable_wavefront_size32"],
            Rule::DynamicStack => [".amdhsa_uses_dynamic_stack", "is_dynamic_callstack"],
            Rule::Descriptor | Rule::Metadata | Rule::Entry | Rule::PreloadEntry => return None,
        })
    }

    pub fn message(&self, directive: &str) -> String {
        let Self { needs, has, .. } = self;
        let disagrees = |key: &str| {
            format!(
                "has {key}: {needs} in its metadata, but {has} in its descriptor; change {directive} or {key}"
            )
        };
        let problem = match self.rule.unwrap_or_default() {
            Rule::Vgprs => format!("uses {needs} VGPRs, but its descriptor allocates {has}; raise {directive}"),
            Rule::Agprs => format!("uses {needs} AGPRs, but its descriptor leaves room for {has}; raise {directive}"),
            Rule::AccumOffset => format!("uses {needs} VGPRs, but its AGPRs start at {has}; raise {directive} and .amdhsa_next_free_vgpr"),
            Rule::Sgprs => format!("uses {needs} SGPRs with the special ones, but its descriptor allocates {has}; raise {directive}"),
            Rule::VgprCount => disagrees(".vgpr_count"),
            Rule::SgprCount => disagrees(".sgpr_count"),
            Rule::GroupSegment => disagrees(".group_segment_fixed_size"),
            Rule::Lds => format!("needs {needs} bytes of LDS, but the processor has {has}; lower {directive}"),
            Rule::PrivateSegment => disagrees(".private_segment_fixed_size"),
            Rule::Kernarg => disagrees(".kernarg_segment_size"),
            Rule::WaveSize => disagrees(".wavefront_size"),
            Rule::DynamicStack => disagrees(".uses_dynamic_stack"),
            Rule::Descriptor => "is in the metadata, but its .symbol is no descriptor; add an .amdhsa_kernel block or remove the entry".to_owned(),
            Rule::Metadata => "has no entry in the metadata; add one to .amdgpu_metadata".to_owned(),
            Rule::Entry => format!("does not start at a multiple of {ENTRY_ALIGNMENT} in code; put .p2align 8 before it"),
            Rule::PreloadEntry => format!("preloads arguments, so its body must start {PRELOAD_ENTRY} bytes in; put .p2align 8 between its prologue and its body"),
        };
        format!("kernel '{}' {problem}", lossy(&self.kernel.0))
    }
}

pub fn audit(program: &Program<'_>, functions: &[Function], subtarget: Subtarget) -> Vec<Finding> {
    let calls = Calls::new(program, functions, subtarget);
    let has_xnack = program.target.is_some_and(|target| target.xnack.may_be_on());
    let mut findings = Vec::new();
    for kernel in program.kernels() {
        let name = kernel.header.map_or(kernel.name, |header| header.name);
        let mut report = |rule, needs: u64, has: u64| {
            findings.push(Finding { kernel: Text(name.to_vec()), rule: Some(rule), needs, has })
        };
        let Some(descriptor) = program.descriptor(&kernel) else {
            if kernel.entry.is_none() {
                report(Rule::Descriptor, 0, 0);
            }
            continue;
        };
        let address = |place: Place| {
            Some(
                program
                    .object
                    .sections
                    .get(place.section)
                    .filter(|section| section.is_code())?
                    .address
                    .wrapping_add(place.offset),
            )
        };
        if kernel.entry.and_then(address).is_none_or(|address| address % ENTRY_ALIGNMENT != 0) {
            report(Rule::Entry, 0, 0);
        }
        if program.misses_preload_entry(&kernel) {
            report(Rule::PreloadEntry, 0, 0);
        }
        check_registers(
            &descriptor,
            kernel.entry.map(|entry| calls.usage_from(entry)).unwrap_or_default(),
            has_xnack,
            &mut report,
        );
        let (lds, most) = (descriptor.get(Key::GroupSegmentSize), descriptor.processor.lds_bytes().into());
        if lds > most {
            report(Rule::Lds, lds, most);
        }
        if kernel.metadata.is_none() && !program.metadata.is_empty() {
            report(Rule::Metadata, 0, 0);
        }
        check_metadata(&descriptor, &kernel, &mut report);
    }
    findings
}

fn check_registers(
    descriptor: &Descriptor,
    usage: Usage,
    has_xnack: bool,
    report: &mut impl FnMut(Rule, u64, u64),
) {
    let mut limit = |rule, needs: u16, has: u32| {
        if u32::from(needs) > has {
            report(rule, needs.into(), has.into());
        }
    };
    let Allocation { sgprs, vgprs, agprs, first_agpr } = Allocation::of(descriptor);
    let used_vgprs = usage.end(File::Vgpr);
    match first_agpr {
        Some(offset) if u32::from(used_vgprs) > offset => limit(Rule::AccumOffset, used_vgprs, offset),
        _ => limit(Rule::Vgprs, used_vgprs, vgprs.unwrap_or(u32::MAX)),
    }
    limit(Rule::Agprs, usage.end(File::Agpr), agprs);
    if let Some(sgprs) = sgprs {
        let special = usage.special_sgprs(descriptor.processor, has_xnack);
        limit(Rule::Sgprs, usage.end(File::Sgpr) + special, sgprs);
    }
}

fn check_metadata(descriptor: &Descriptor, kernel: &Kernel<'_>, report: &mut impl FnMut(Rule, u64, u64)) {
    let Some(metadata) = &kernel.metadata else { return };
    for Disagreement { size, in_descriptor, in_metadata } in disagreements(descriptor, kernel) {
        let rule = match size {
            Size::Lds => Rule::GroupSegment,
            Size::Scratch => Rule::PrivateSegment,
            Size::Kernarg => Rule::Kernarg,
            Size::Wave => Rule::WaveSize,
        };
        report(rule, in_metadata, in_descriptor);
    }
    let mut compare = |rule, said: Option<u32>, has: u64| {
        if let Some(said) = said.filter(|&said| u64::from(said) != has) {
            report(rule, said.into(), has);
        }
    };
    if kernel.header.is_some_and(|header| matches!(header.header, KernelHeader::Descriptor(_))) {
        compare(
            Rule::DynamicStack,
            Some(metadata.uses_dynamic_stack.into()),
            descriptor.get(Key::UsesDynamicStack),
        );
    }
    let (vgprs, granule) = (descriptor.vgprs(), vgpr_granule(descriptor.processor, descriptor.wave_size()));
    let is_in_other_block = |count: &u32| count.max(&1).div_ceil(granule) != vgprs / granule;
    compare(Rule::VgprCount, metadata.vgpr_count.filter(is_in_other_block), vgprs.into());
    if let Some(sgprs) = descriptor.allocated_sgprs() {
        compare(Rule::SgprCount, metadata.sgpr_count.filter(|&count| count > sgprs), sgprs.into());
    }
}
