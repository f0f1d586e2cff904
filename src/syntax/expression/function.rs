//! The functions with which compilers sum up a kernel's resources across its calls.

use gfxobj_gpu::{Family, Generation, Processor};

/// A function that expressions may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// The largest of its arguments.
    Max,
    /// The bitwise or of its arguments.
    Or,
    /// `alignto(value, alignment)`
    AlignTo,
    /// `extrasgprs(vcc, flat_scratch, xnack_mask)`: how many SGPRs those reserve.
    ExtraSgprs,
    /// `totalnumvgprs(agprs, vgprs)`
    TotalVgprs,
    /// `occupancy(most_waves, vgpr_granule, vgprs_per_lane, generation, initial, sgprs, vgprs)`
    Occupancy,
}

impl Function {
    const NAMES: [(Self, &'static str); 6] = [
        (Self::Max, "max"),
        (Self::Or, "or"),
        (Self::AlignTo, "alignto"),
        (Self::ExtraSgprs, "extrasgprs"),
        (Self::TotalVgprs, "totalnumvgprs"),
        (Self::Occupancy, "occupancy"),
    ];

    /// As source spells it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(super) fn by_name(name: &[u8]) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| name == known.as_bytes()).map(|entry| entry.0)
    }

    /// How many arguments it takes, if that is fixed.
    pub(super) fn arity(self) -> Option<usize> {
        match self {
            Self::Max | Self::Or => None,
            Self::AlignTo | Self::TotalVgprs => Some(2),
            Self::ExtraSgprs => Some(3),
            Self::Occupancy => Some(7),
        }
    }

    /// `None` where the arguments give no value.
    pub fn apply(self, arguments: &[i64], processor: &Processor) -> Option<i64> {
        match (self, arguments) {
            (Self::Max, _) => arguments.iter().copied().max(),
            (Self::Or, _) => arguments.iter().copied().reduce(|all, next| all | next),
            (Self::AlignTo, &[value, alignment]) => align(value, alignment),
            (Self::ExtraSgprs, &[vcc, flat_scratch, xnack_mask]) => {
                Some(extra_sgprs(processor, vcc != 0, flat_scratch != 0, xnack_mask != 0))
            }
            (Self::TotalVgprs, &[agprs, vgprs]) => total_vgprs(processor, agprs, vgprs),
            (Self::Occupancy, &[most_waves, granule, vgprs_per_lane, generation, initial, sgprs, vgprs]) => {
                let mut waves = initial;
                if sgprs != 0 {
                    waves = waves.min(waves_by_sgprs(generation, sgprs).unwrap_or(most_waves));
                }
                if vgprs != 0 && vgprs < granule {
                    waves = waves.min(most_waves);
                } else if vgprs != 0 {
                    waves =
                        waves.min(vgprs_per_lane.checked_div(align(vgprs, granule)?)?.max(1).min(most_waves));
                }
                Some(waves)
            }
            _ => None,
        }
    }
}

fn align(value: i64, alignment: i64) -> Option<i64> {
    (value as u64).checked_next_multiple_of(alignment as u64).map(|aligned| aligned as i64)
}

/// How many SGPRs, after those that the code names, hold the special registers in use.
fn extra_sgprs(processor: &Processor, vcc: bool, flat_scratch: bool, xnack_mask: bool) -> i64 {
    let always_flat_scratch =
        matches!(processor.family, Family::Gfx94Generic | Family::Gfx942 | Family::Gfx950);
    match processor.generation() {
        Generation::Gfx6 | Generation::Gfx7 if flat_scratch => 4,
        Generation::Gfx8 | Generation::Gfx9 if flat_scratch || always_flat_scratch => 6,
        Generation::Gfx8 | Generation::Gfx9 if xnack_mask => 4,
        _ => 2 * i64::from(vcc),
    }
}

/// The VGPRs to allocate. From gfx90a on, AGPRs follow the VGPRs in one file.
fn total_vgprs(processor: &Processor, agprs: i64, vgprs: i64) -> Option<i64> {
    if agprs != 0 && processor.family.has_unified_registers() {
        align(vgprs, 4)?.checked_add(agprs)
    } else {
        Some(agprs.max(vgprs))
    }
}

/// `None` where SGPRs set no limit. `generation` is as compilers number it: 7 is gfx8 and 9 is gfx10.
fn waves_by_sgprs(generation: i64, sgprs: i64) -> Option<i64> {
    let generation = match generation {
        9.. => Generation::Gfx10,
        7.. => Generation::Gfx8,
        _ => Generation::Gfx6,
    };
    generation.waves_by_sgprs(sgprs).map(i64::from)
}
