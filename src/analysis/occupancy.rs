//! How many waves of a kernel fit on a SIMD at once: the figure in clang's `; Occupancy:` comment.

use std::ops::RangeInclusive;

use gfxobj_descriptor::Scope;
use gfxobj_gpu::{Family, Processor, WaveSize};

/// What occupancy depends on.
#[derive(Clone, Debug)]
pub struct Demand {
    /// Where the kernel runs.
    pub processor: &'static Processor,
    /// The size of its waves.
    pub wave_size: WaveSize,
    /// What a work-item uses.
    pub vgprs: u32,
    /// What the descriptor asks for. Compilers ask for more than they use to hold occupancy down.
    pub allocated_vgprs: u32,
    /// What a wave uses.
    pub sgprs: u32,
    /// What a workgroup uses.
    pub lds_bytes: u32,
    /// The sizes that the kernel may be launched with. The better end counts.
    pub workgroup_sizes: RangeInclusive<u32>,
    /// Whether a workgroup has both compute units of a workgroup processor.
    pub wgp_mode: bool,
}

/// How many waves of a kernel a SIMD holds at once, and why no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// Of this kernel.
    pub waves: u32,
    /// The most that the hardware holds of any kernel.
    pub most_waves: u32,
    /// What keeps `waves` below `most_waves`.
    pub limit: Limit,
}

/// What keeps occupancy from being higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    /// Nothing: the SIMD is full.
    Hardware,
    /// The vector registers.
    Vgprs,
    /// The local data share.
    Lds,
    /// The scalar registers.
    Sgprs,
    /// Only whole workgroups fit, and each needs one of few barriers.
    WorkgroupSize,
}

impl Limit {
    /// As tables show it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hardware => "none",
            Self::Vgprs => "vgprs",
            Self::Lds => "lds",
            Self::Sgprs => "sgprs",
            Self::WorkgroupSize => "workgroup",
        }
    }
}

/// What a processor has to share out among waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// How many waves a SIMD holds.
    pub waves: u32,
    /// The registers of a SIMD, counted for 64 lanes.
    pub vgprs: u32,
    /// How many of those are handed out at a time.
    pub vgpr_granule: u32,
    /// The LDS of one compute unit. Like clang, this counts bytes; the hardware hands out blocks.
    pub lds_bytes: u32,
}

impl Capacity {
    /// The figures of one processor.
    pub fn of(processor: &Processor) -> Self {
        let (waves, vgprs, vgpr_granule) = match processor.family {
            _ if Scope::UNIFIED_AGPRS.has(processor) => (8, 512, 8),
            _ if processor.has_more_vgprs => (16, 768, 12),
            family if family < Family::Gfx1010 => (10, 256, 4),
            family if family < Family::Gfx1030 => (20, 512, 4),
            _ => (16, 512, 8),
        };
        Self { waves, vgprs, vgpr_granule, lds_bytes: processor.lds_bytes() }
    }
}

impl Occupancy {
    /// Finds the tightest limit.
    pub fn of(demand: &Demand) -> Self {
        let most_waves = demand.most_waves();
        if demand.lds_bytes > demand.processor.lds_bytes() {
            return Self { waves: 0, most_waves, limit: Limit::Lds };
        }
        let (smallest, largest) = (*demand.workgroup_sizes.start(), *demand.workgroup_sizes.end());
        let by_workgroups = |sizes: &[u32]| {
            let best = |lds_bytes| {
                sizes.iter().fold(1, |best, &size| best.max(demand.waves_by_workgroups(size, lds_bytes)))
            };
            let waves = best(demand.lds_bytes);
            (waves, if waves < best(0) { Limit::Lds } else { Limit::WorkgroupSize })
        };
        // Compilers pad the allocation to match another limit, perhaps knowing a size that we do not.
        let allocated = demand.waves_by_vgprs(demand.allocated_vgprs);
        let by_allocation = Some(by_workgroups(&[largest])).filter(|(waves, _)| *waves == allocated);
        // Of equal limits the first is named.
        let limits = [
            (most_waves, Limit::Hardware),
            (demand.waves_by_vgprs(demand.vgprs.min(demand.allocated_vgprs)), Limit::Vgprs),
            by_workgroups(&[smallest, largest]),
            (
                demand.processor.generation().waves_by_sgprs(demand.sgprs.into()).unwrap_or(u32::MAX),
                Limit::Sgprs,
            ),
            by_allocation.unwrap_or((allocated, Limit::Vgprs)),
        ];
        let (waves, limit) = limits.into_iter().min_by_key(|(waves, _)| *waves).unwrap_or(limits[0]);
        Self { waves, most_waves, limit }
    }
}

impl Demand {
    fn most_waves(&self) -> u32 {
        Capacity::of(self.processor).waves
    }

    fn waves_by_vgprs(&self, vgprs: u32) -> u32 {
        let Capacity { vgprs: total, vgpr_granule: granule, .. } = Capacity::of(self.processor);
        let scale = 64 / self.wave_size.lanes();
        (total / granule / vgprs.div_ceil(granule * scale).max(1)).max(1)
    }

    fn waves_by_workgroups(&self, size: u32, lds_bytes: u32) -> u32 {
        let has_pairs = self.processor.has_wave_choice();
        let units = if has_pairs && self.wgp_mode { 2 } else { 1 };
        let simds = if has_pairs { 2 * units } else { 4 };
        let by_lds = (units * self.processor.lds_bytes()).checked_div(lds_bytes).unwrap_or(u32::MAX);
        let waves = size.div_ceil(self.wave_size.lanes()).max(1);
        let barriers = if waves == 1 { u32::MAX } else { 16 * units };
        (waves * (self.most_waves() * simds / waves).min(barriers).min(by_lds)).div_ceil(simds).max(1)
    }
}

#[cfg(test)]
mod tests {
    use gfxobj_gpu::WaveSize::{Wave32, Wave64};

    use super::*;

    #[test]
    fn agrees_with_clang() {
        // The processor, wave size, WGP mode, VGPRs, SGPRs, LDS and workgroup size, and clang 22's figure.
        for (name, wave_size, wgp_mode, vgprs, sgprs, lds_bytes, size, waves) in [
            ("gfx1010", Wave32, true, 149, 9, 2524, 128, 6),
            ("gfx1010", Wave32, true, 23, 9, 5436, 32, 6),
            ("gfx1010", Wave32, true, 4, 73, 0, 64, 16),
            ("gfx1030", Wave32, false, 183, 9, 0, 256, 5),
            ("gfx1030", Wave32, false, 45, 9, 20888, 128, 6),
            ("gfx1030", Wave32, false, 59, 26, 8248, 320, 15),
            ("gfx1100", Wave32, true, 113, 9, 3016, 256, 12),
            ("gfx1100", Wave32, true, 16, 9, 42832, 64, 2),
            ("gfx1100", Wave32, true, 7, 91, 11368, 768, 12),
            ("gfx1102", Wave32, true, 107, 44, 5640, 64, 9),
            ("gfx1102", Wave32, true, 23, 9, 13692, 768, 12),
            ("gfx1102", Wave32, true, 45, 9, 5112, 32, 7),
            ("gfx1201", Wave64, true, 16, 89, 10548, 320, 15),
            ("gfx1201", Wave64, true, 59, 9, 0, 64, 12),
            ("gfx1201", Wave64, true, 82, 21, 23476, 64, 2),
            ("gfx1250", Wave32, true, 23, 9, 6716, 32, 12),
            ("gfx1250", Wave32, true, 4, 44, 6256, 768, 12),
            ("gfx1250", Wave32, true, 92, 9, 3972, 32, 10),
            ("gfx700", Wave64, true, 200, 14, 6584, 256, 1),
            ("gfx700", Wave64, true, 96, 9, 54352, 192, 1),
            ("gfx803", Wave64, true, 11, 28, 1008, 128, 8),
            ("gfx803", Wave64, true, 126, 42, 61124, 128, 1),
            ("gfx803", Wave64, true, 19, 95, 7472, 320, 8),
            ("gfx803", Wave64, true, 241, 9, 0, 256, 1),
            ("gfx90a", Wave64, true, 114, 13, 12824, 128, 3),
            ("gfx90a", Wave64, true, 128, 13, 0, 256, 4),
            ("gfx90a", Wave64, true, 17, 41, 7780, 768, 6),
            ("gfx950", Wave64, true, 287, 15, 0, 64, 1),
            ("gfx950", Wave64, true, 30, 98, 3592, 768, 6),
            ("gfx950", Wave64, true, 98, 86, 41504, 96, 2),
        ] {
            let processor = Processor::by_name(name).unwrap();
            let demand = Demand {
                processor,
                wave_size,
                vgprs,
                allocated_vgprs: vgprs,
                sgprs,
                lds_bytes,
                workgroup_sizes: size..=size,
                wgp_mode,
            };
            assert_eq!(Occupancy::of(&demand).waves, waves, "{demand:?}");
        }
    }
}
