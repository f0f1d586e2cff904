//! The resources that two builds of a kernel are compared by, and which changes are regressions.

use std::str::FromStr;

use gfxobj_descriptor::Key;

use crate::analysis::Resources;

/// How much a register count may grow without being a regression.
#[derive(Clone, Copy, Debug)]
pub enum Threshold {
    Registers(u32),
    Percent(u32),
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = match text.strip_suffix('%') {
            Some(percent) => percent.parse().map(Self::Percent),
            None => text.parse().map(Self::Registers),
        };
        parsed.map_err(|_| "expected a whole number of registers or percent, such as 8 or 10%")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Regressed,
    Improved,
    Neutral,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Occupancy,
    /// Any more is worse.
    Cost,
    Registers,
    Setting,
}

pub(super) struct Measure {
    /// As in `kernels --json`.
    pub key: &'static str,
    pub label: &'static str,
    kind: Kind,
    /// The descriptor fields that say the same.
    fields: &'static [Key],
    pub of: fn(&Resources) -> Option<u32>,
}

const fn measure(
    key: &'static str,
    label: &'static str,
    kind: Kind,
    fields: &'static [Key],
    of: fn(&Resources) -> Option<u32>,
) -> Measure {
    Measure { key, label, kind, fields, of }
}

#[rustfmt::skip]
pub(super) const MEASURES: &[Measure] = &[
    measure("occupancy", "occupancy", Kind::Occupancy, &[], |it| it.occupancy.map(|occupancy| occupancy.waves)),
    measure("vgprs", "VGPRs", Kind::Registers, &[Key::VgprBlocks, Key::AccumOffset], |it| it.vgprs),
    measure("agprs", "AGPRs", Kind::Registers, &[Key::VgprBlocks, Key::AccumOffset], |it| it.agprs),
    measure("sgprs", "SGPRs", Kind::Registers, &[Key::SgprBlocks], |it| it.sgprs),
    measure("vgpr_spills", "VGPR spills", Kind::Cost, &[], |it| it.vgpr_spills),
    measure("sgpr_spills", "SGPR spills", Kind::Cost, &[], |it| it.sgpr_spills),
    measure("scratch_bytes", "scratch", Kind::Cost, &[Key::PrivateSegmentSize], |it| it.scratch_bytes),
    measure("dynamic_stack", "dynamic stack", Kind::Cost, &[Key::UsesDynamicStack], |it| Some(it.dynamic_stack.into())),
    measure("lds_bytes", "LDS", Kind::Setting, &[Key::GroupSegmentSize], |it| it.lds_bytes),
    measure("kernarg_bytes", "kernarg size", Kind::Setting, &[Key::KernargSize], |it| it.kernarg_bytes),
    measure("wave_size", "wave size", Kind::Setting, &[Key::Wave32], |it| it.wave_size),
    measure("max_workgroup_size", "workgroup", Kind::Setting, &[], |it| it.max_workgroup_size),
];

pub(super) struct Figure {
    pub measure: &'static Measure,
    pub old: Option<u32>,
    pub new: Option<u32>,
    pub verdict: Verdict,
}

impl Figure {
    pub fn explains(&self, field: Key) -> bool {
        self.measure.fields.contains(&field)
    }

    /// The relative change. Occupancy counts most, and then spills.
    pub fn weight(&self) -> f64 {
        let [old, new] = [self.old, self.new].map(|figure| f64::from(figure.unwrap_or(0)));
        let change = (new - old).abs();
        match self.measure.kind {
            Kind::Occupancy => 10.0 * change / old.max(new),
            Kind::Cost => 2.0 * change / (old.max(new) + 32.0),
            Kind::Registers | Kind::Setting => change / (old.max(new) + 32.0),
        }
    }
}

pub(super) fn differing(old: &Resources, new: &Resources, threshold: Threshold) -> Vec<Figure> {
    let figure = |measure: &'static Measure| {
        let (old, new) = ((measure.of)(old), (measure.of)(new));
        let is_worse = |old: u32, new: u32| match (measure.kind, threshold) {
            (Kind::Occupancy, _) => new < old,
            (Kind::Cost, _) => new > old,
            (Kind::Registers, Threshold::Registers(most)) => new.saturating_sub(old) > most,
            (Kind::Registers, Threshold::Percent(most)) => {
                100 * u64::from(new.saturating_sub(old)) > u64::from(most) * u64::from(old)
            }
            (Kind::Setting, _) => false,
        };
        let verdict = match old.zip(new) {
            Some((old, new)) if is_worse(old, new) => Verdict::Regressed,
            Some((old, new)) if is_worse(new, old) => Verdict::Improved,
            _ => Verdict::Neutral,
        };
        (old != new).then_some(Figure { measure, old, new, verdict })
    };
    MEASURES.iter().filter_map(figure).collect()
}
