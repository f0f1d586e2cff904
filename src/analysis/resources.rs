//! What a kernel takes of the GPU.

use gfxobj_descriptor::{Key, SGPR_GRANULE};
use gfxobj_gpu::{Generation, Subtarget, WaveSize};

use super::{Demand, Kernel, Occupancy, Program};

const LARGEST_WORKGROUP: u32 = 1024;

/// Each figure is the metadata's, or else the descriptor's, whose register counts are rounded up.
/// `None` is what neither says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    /// 32 or 64.
    pub wave_size: Option<u32>,
    /// Includes the AGPRs on gfx90a, gfx942 and gfx950, where both share one file.
    pub vgprs: Option<u32>,
    /// The accumulation registers of a work-item.
    pub agprs: Option<u32>,
    /// The scalar registers of a wave.
    pub sgprs: Option<u32>,
    /// As the metadata counts them.
    pub vgpr_spills: Option<u32>,
    /// As the metadata counts them.
    pub sgpr_spills: Option<u32>,
    /// For each work-item.
    pub scratch_bytes: Option<u32>,
    /// Whether the kernel may need more scratch than that, for recursion or `alloca`.
    pub dynamic_stack: bool,
    /// For each workgroup, without what a launch adds.
    pub lds_bytes: Option<u32>,
    /// The size of the arguments.
    pub kernarg_bytes: Option<u32>,
    /// In work-items.
    pub max_workgroup_size: Option<u32>,
    /// Without padding.
    pub code_bytes: Option<u64>,
    /// What follows from the other figures.
    pub occupancy: Option<Occupancy>,
}

impl Resources {
    /// Of both kinds of register.
    pub fn spills(&self) -> Option<u64> {
        [self.vgpr_spills, self.sgpr_spills]
            .into_iter()
            .flatten()
            .map(u64::from)
            .reduce(|sum, count| sum + count)
    }

    /// Whether it keeps anything in scratch memory, or spills.
    pub fn spills_or_uses_scratch(&self) -> bool {
        self.spills() > Some(0) || self.scratch_bytes > Some(0) || self.dynamic_stack
    }
}

impl Program<'_> {
    /// The processor and wave size to decode a kernel for.
    pub fn subtarget(&self, kernel: &Kernel<'_>) -> Option<Subtarget> {
        let target = self.target?;
        let default = Subtarget::for_disassembly(target.processor);
        let wave_size =
            match (self.descriptor(kernel), kernel.metadata.and_then(|metadata| metadata.wavefront_size)) {
                (Some(descriptor), _) if target.processor.has_wave_choice() => descriptor.wave_size(),
                (None, Some(64)) => WaveSize::Wave64,
                _ => default.wave_size,
            };
        Some(Subtarget { wave_size, xnack: target.xnack, sramecc: target.sramecc, ..default })
    }

    /// What a kernel needs, from its metadata and its descriptor.
    pub fn resources(&self, kernel: &Kernel<'_>) -> Resources {
        let (metadata, descriptor) = (kernel.metadata.unwrap_or_default(), self.descriptor(kernel));
        let subtarget = self.subtarget(kernel);
        let field = |key| descriptor.map(|descriptor| descriptor.get(key) as u32);
        let allocated_vgprs = descriptor.map(|descriptor| descriptor.vgprs());
        let vgprs = metadata.vgpr_count.or(allocated_vgprs);
        let sgprs = metadata.sgpr_count.or_else(|| descriptor?.sgprs());
        let agprs = metadata.agpr_count.or_else(|| match descriptor?.accum_offset() {
            Some(offset) => Some(vgprs?.saturating_sub(offset)),
            None => (descriptor?.processor.family != gfxobj_gpu::Family::Gfx908).then_some(0),
        });
        let lds_bytes = field(Key::GroupSegmentSize);
        let required_size =
            metadata.reqd_workgroup_size.map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
        let max_workgroup_size = required_size.or(metadata.max_flat_workgroup_size.filter(|size| *size != 0));
        // Compilers leave a count out when it is zero.
        let spills = |count: Option<u32>| count.or(kernel.metadata.and(kernel.header).map(|_| 0));

        let occupancy = subtarget.zip(vgprs).map(|(subtarget, vgprs)| {
            let wgp_mode = field(Key::WgpMode).map(|mode| mode == 1).or(metadata.workgroup_processor_mode);
            let demand = Demand {
                processor: subtarget.processor,
                wave_size: subtarget.wave_size,
                vgprs,
                allocated_vgprs: allocated_vgprs.unwrap_or(vgprs),
                sgprs: sgprs.unwrap_or(0),
                lds_bytes: lds_bytes.max(metadata.group_segment_fixed_size).unwrap_or(0),
                workgroup_sizes: required_size.unwrap_or(1)..=max_workgroup_size.unwrap_or(LARGEST_WORKGROUP),
                wgp_mode: subtarget.generation() >= Generation::Gfx10 && wgp_mode != Some(false),
            };
            // The descriptor counts in steps, and this is the least that it can stand for.
            let allocated = descriptor.and_then(|it| it.sgprs()).map_or(0, |sgprs| sgprs + 1 - SGPR_GRANULE);
            let by_count = Occupancy::of(&demand);
            if allocated <= demand.sgprs {
                return by_count;
            }
            let by_allocation = Occupancy::of(&Demand { sgprs: allocated, ..demand });
            std::cmp::min_by_key(by_count, by_allocation, |occupancy| occupancy.waves)
        });
        Resources {
            wave_size: descriptor
                .and(subtarget)
                .map(|subtarget| subtarget.wave_size.lanes())
                .or(metadata.wavefront_size),
            vgprs,
            agprs,
            sgprs,
            vgpr_spills: spills(metadata.vgpr_spill_count),
            sgpr_spills: spills(metadata.sgpr_spill_count),
            scratch_bytes: metadata.private_segment_fixed_size.or_else(|| field(Key::PrivateSegmentSize)),
            dynamic_stack: metadata.uses_dynamic_stack || field(Key::UsesDynamicStack) == Some(1),
            lds_bytes: metadata.group_segment_fixed_size.or(lds_bytes),
            kernarg_bytes: metadata.kernarg_segment_size.or_else(|| field(Key::KernargSize)),
            max_workgroup_size,
            code_bytes: kernel.entry.and_then(|entry| self.extent(entry)).map(|code| code.bytes.len() as u64),
            occupancy,
        }
    }
}
