//! The one table of processors.

use std::fmt;

use Family::*;

/// The major version of the architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// GCN 1.
    Gfx6,
    /// GCN 2.
    Gfx7,
    /// GCN 3 and 4.
    Gfx8,
    /// GCN 5 and CDNA.
    Gfx9,
    /// RDNA 1 and 2.
    Gfx10,
    /// RDNA 3 and 3.5.
    Gfx11,
    /// RDNA 4, and gfx1250 and gfx1251.
    Gfx12,
}

/// Processors that share an instruction set, named for the first of them and ordered by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    /// gfx600 to gfx602.
    Gfx6,
    /// gfx700 to gfx705.
    Gfx7,
    /// gfx801 to gfx805.
    Gfx8,
    /// gfx810 alone.
    Gfx810,
    /// What `gfx9-generic` may use.
    Gfx9Generic,
    /// gfx900, gfx902, gfx909 and gfx90c.
    Gfx900,
    /// gfx904 alone.
    Gfx904,
    /// gfx906 alone.
    Gfx906,
    /// CDNA 1.
    Gfx908,
    /// CDNA 2.
    Gfx90a,
    /// What `gfx9-4-generic` may use.
    Gfx94Generic,
    /// CDNA 3.
    Gfx942,
    /// CDNA 4.
    Gfx950,
    /// gfx1010 and `gfx10-1-generic`.
    Gfx1010,
    /// gfx1011 and gfx1012.
    Gfx1011,
    /// gfx1013 alone.
    Gfx1013,
    /// RDNA 2.
    Gfx1030,
    /// RDNA 3.
    Gfx1100,
    /// RDNA 3.5.
    Gfx1150,
    /// RDNA 4.
    Gfx1200,
    /// gfx1250 alone.
    Gfx1250,
    /// gfx1251 alone.
    Gfx1251,
}

impl Family {
    /// The generation that it belongs to.
    pub const fn generation(self) -> Generation {
        match self {
            Gfx6 => Generation::Gfx6,
            Gfx7 => Generation::Gfx7,
            Gfx8 | Gfx810 => Generation::Gfx8,
            Gfx9Generic | Gfx900 | Gfx904 | Gfx906 | Gfx908 | Gfx90a | Gfx94Generic | Gfx942 | Gfx950 => {
                Generation::Gfx9
            }
            Gfx1010 | Gfx1011 | Gfx1013 | Gfx1030 => Generation::Gfx10,
            Gfx1100 | Gfx1150 => Generation::Gfx11,
            Gfx1200 | Gfx1250 | Gfx1251 => Generation::Gfx12,
        }
    }

    /// Whether it is CDNA 2 or later, where VGPRs and AGPRs share one file.
    pub fn has_unified_registers(self) -> bool {
        (Gfx90a..=Gfx950).contains(&self)
    }
}

impl Generation {
    /// The most waves on a SIMD that use this many SGPRs each; `None` where SGPRs set no limit.
    pub fn waves_by_sgprs(self, sgprs: i64) -> Option<u32> {
        // The most SGPRs that allow 10 waves, 9 waves, and so on.
        let steps: &[i64] = match self {
            Self::Gfx6 | Self::Gfx7 => &[48, 56, 64, 72, 80],
            Self::Gfx8 | Self::Gfx9 => &[80, 88, 100],
            _ => return None,
        };
        Some(10 - steps.iter().filter(|&&step| sgprs > step).count() as u32)
    }
}

/// A GPU, or a generic target that stands for several.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    /// As in `gfx90a`.
    pub name: &'static str,
    /// Marketing names.
    pub aliases: &'static [&'static str],
    /// The `EF_AMDGPU_MACH` bits of the ELF flags.
    pub elf_mach: u8,
    /// Decides its instructions.
    pub family: Family,
    /// Whether it can replay a memory access after a page fault.
    pub supports_xnack: bool,
    /// Whether its SRAM can have error correction.
    pub supports_sramecc: bool,
    /// Whether a SIMD has half as many VGPRs again as others of its generation.
    pub has_more_vgprs: bool,
    /// For a generic target, its current version.
    pub generic_version: Option<u8>,
    /// The name of the generic target whose code this GPU runs.
    pub generic_target: Option<&'static str>,
}

/// Every processor by age, then the generic targets.
#[rustfmt::skip]
pub static PROCESSORS: [Processor; 53] = [
    Processor::new("gfx600", 0x20, Gfx6).alias(&["tahiti"]),
    Processor::new("gfx601", 0x21, Gfx6).alias(&["pitcairn", "verde"]),
    Processor::new("gfx602", 0x3a, Gfx6).alias(&["hainan", "oland"]),
    Processor::new("gfx700", 0x22, Gfx7).alias(&["kaveri"]),
    Processor::new("gfx701", 0x23, Gfx7).alias(&["hawaii"]),
    Processor::new("gfx702", 0x24, Gfx7),
    Processor::new("gfx703", 0x25, Gfx7).alias(&["kabini", "mullins"]),
    Processor::new("gfx704", 0x26, Gfx7).alias(&["bonaire"]),
    Processor::new("gfx705", 0x3b, Gfx7),
    Processor::new("gfx801", 0x28, Gfx8).xnack().alias(&["carrizo"]),
    Processor::new("gfx802", 0x29, Gfx8).alias(&["iceland", "tonga"]),
    Processor::new("gfx803", 0x2a, Gfx8).alias(&["fiji", "polaris10", "polaris11"]),
    Processor::new("gfx805", 0x3c, Gfx8).alias(&["tongapro"]),
    Processor::new("gfx810", 0x2b, Gfx810).xnack().alias(&["stoney"]),
    Processor::new("gfx900", 0x2c, Gfx900).xnack().under("gfx9-generic"),
    Processor::new("gfx902", 0x2d, Gfx900).xnack().under("gfx9-generic"),
    Processor::new("gfx904", 0x2e, Gfx904).xnack().under("gfx9-generic"),
    Processor::new("gfx906", 0x2f, Gfx906).xnack().sramecc().under("gfx9-generic"),
    Processor::new("gfx908", 0x30, Gfx908).xnack().sramecc(),
    Processor::new("gfx909", 0x31, Gfx900).xnack().under("gfx9-generic"),
    Processor::new("gfx90a", 0x3f, Gfx90a).xnack().sramecc(),
    Processor::new("gfx90c", 0x32, Gfx900).xnack().under("gfx9-generic"),
    Processor::new("gfx942", 0x4c, Gfx942).xnack().sramecc().under("gfx9-4-generic"),
    Processor::new("gfx950", 0x4f, Gfx950).xnack().sramecc().under("gfx9-4-generic"),
    Processor::new("gfx1010", 0x33, Gfx1010).xnack().under("gfx10-1-generic"),
    Processor::new("gfx1011", 0x34, Gfx1011).xnack().under("gfx10-1-generic"),
    Processor::new("gfx1012", 0x35, Gfx1011).xnack().under("gfx10-1-generic"),
    Processor::new("gfx1013", 0x42, Gfx1013).xnack().under("gfx10-1-generic"),
    Processor::new("gfx1030", 0x36, Gfx1030).under("gfx10-3-generic"),
    Processor::new("gfx1031", 0x37, Gfx1030).under("gfx10-3-generic"),
    Processor::new("gfx1032", 0x38, Gfx1030).under("gfx10-3-generic"),
    Processor::new("gfx1033", 0x39, Gfx1030).under("gfx10-3-generic"),
    Processor::new("gfx1034", 0x3e, Gfx1030).under("gfx10-3-generic"),
    Processor::new("gfx1035", 0x3d, Gfx1030).under("gfx10-3-generic"),
    Processor::new("gfx1036", 0x45, Gfx1030).under("gfx10-3-generic"),
    Processor::new("gfx1100", 0x41, Gfx1100).more_vgprs().under("gfx11-generic"),
    Processor::new("gfx1101", 0x46, Gfx1100).more_vgprs().under("gfx11-generic"),
    Processor::new("gfx1102", 0x47, Gfx1100).under("gfx11-generic"),
    Processor::new("gfx1103", 0x44, Gfx1100).under("gfx11-generic"),
    Processor::new("gfx1150", 0x43, Gfx1150).under("gfx11-generic"),
    Processor::new("gfx1151", 0x4a, Gfx1150).more_vgprs().under("gfx11-generic"),
    Processor::new("gfx1152", 0x55, Gfx1150).under("gfx11-generic"),
    Processor::new("gfx1153", 0x58, Gfx1150).under("gfx11-generic"),
    Processor::new("gfx1200", 0x48, Gfx1200).more_vgprs().under("gfx12-generic"),
    Processor::new("gfx1201", 0x4e, Gfx1200).more_vgprs().under("gfx12-generic"),
    Processor::new("gfx1250", 0x49, Gfx1250).xnack().sramecc(),
    Processor::new("gfx1251", 0x5a, Gfx1251).xnack().sramecc(),
    Processor::new("gfx9-generic", 0x51, Gfx9Generic).xnack().generic(1),
    Processor::new("gfx9-4-generic", 0x5f, Gfx94Generic).xnack().sramecc().generic(1),
    Processor::new("gfx10-1-generic", 0x52, Gfx1010).xnack().generic(1),
    Processor::new("gfx10-3-generic", 0x53, Gfx1030).generic(1),
    Processor::new("gfx11-generic", 0x54, Gfx1100).generic(1),
    Processor::new("gfx12-generic", 0x59, Gfx1200).more_vgprs().generic(1),
];

impl Processor {
    /// Finds a processor by its gfx name or a marketing name.
    pub fn by_name(name: &str) -> Option<&'static Self> {
        PROCESSORS.iter().find(|processor| processor.name == name || processor.aliases.contains(&name))
    }

    /// Finds a processor by the `EF_AMDGPU_MACH` bits of the ELF flags.
    pub fn by_elf_mach(mach: u8) -> Option<&'static Self> {
        PROCESSORS.iter().find(|processor| processor.elf_mach == mach)
    }

    /// That of its family.
    pub const fn generation(&self) -> Generation {
        self.family.generation()
    }

    /// Whether its code may be wave32 or wave64. Before gfx10 there is only wave64, and on gfx1250 only wave32.
    pub fn has_wave_choice(&self) -> bool {
        (Gfx1010..Gfx1250).contains(&self.family)
    }

    /// The local data share of one compute unit.
    pub const fn lds_bytes(&self) -> u32 {
        match self.family {
            Gfx6 => 32 << 10,
            Gfx950 => 160 << 10,
            Gfx1250 | Gfx1251 => 320 << 10,
            _ => 64 << 10,
        }
    }

    /// The unit in which hardware registers count LDS.
    pub const fn lds_block_bytes(&self) -> u32 {
        match self.family {
            Gfx6 => 256,
            Gfx950 => 1280,
            Gfx1250 | Gfx1251 => 2048,
            _ => 512,
        }
    }

    /// The SGPRs that every kernel gets, where a fault in setting them up leaves no choice.
    pub fn fixed_sgprs(&self) -> Option<u8> {
        ["gfx802", "gfx805"].contains(&self.name).then_some(96)
    }

    /// The distance from a branch to its target, in bytes, that gfx10.1 gets wrong.
    pub fn faulty_branch_distance(&self) -> Option<i64> {
        (Gfx1010..Gfx1030).contains(&self.family).then_some(256)
    }

    const fn new(name: &'static str, elf_mach: u8, family: Family) -> Self {
        Self {
            name,
            aliases: &[],
            elf_mach,
            family,
            supports_xnack: false,
            supports_sramecc: false,
            has_more_vgprs: false,
            generic_version: None,
            generic_target: None,
        }
    }

    const fn alias(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn xnack(self) -> Self {
        Self { supports_xnack: true, ..self }
    }

    const fn sramecc(self) -> Self {
        Self { supports_sramecc: true, ..self }
    }

    const fn more_vgprs(self) -> Self {
        Self { has_more_vgprs: true, ..self }
    }

    const fn generic(self, version: u8) -> Self {
        Self { generic_version: Some(version), ..self }
    }

    const fn under(self, generic_target: &'static str) -> Self {
        Self { generic_target: Some(generic_target), ..self }
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

#[cfg(test)]
#[test]
fn a_generic_target_has_the_registers_that_all_its_processors_have() {
    for generic in PROCESSORS.iter().filter(|processor| processor.generic_version.is_some()) {
        let mut members = PROCESSORS.iter().filter(|member| member.generic_target == Some(generic.name));
        assert_eq!(generic.has_more_vgprs, members.all(|member| member.has_more_vgprs), "{generic}");
    }
}
