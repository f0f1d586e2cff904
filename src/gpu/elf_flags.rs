//! How an ELF header records the target and the code object version.

use std::fmt;

use crate::{Processor, Setting, TargetId};

/// The version of the HSA code object format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CodeObjectVersion {
    /// `amd_kernel_code_t` headers, and metadata in YAML.
    V2 = 2,
    /// Kernel descriptors, and metadata in MessagePack.
    V3,
    /// Adds target IDs, with settings that may be left open.
    V4,
    /// Lays out the hidden arguments anew.
    V5,
    /// Adds generic targets.
    V6,
}

impl CodeObjectVersion {
    /// From 2 to 6.
    pub fn from_number(number: u64) -> Option<Self> {
        [Self::V2, Self::V3, Self::V4, Self::V5, Self::V6]
            .into_iter()
            .find(|&version| version as u64 == number)
    }

    /// From `EI_ABIVERSION`, where `EI_OSABI` is `ELFOSABI_AMDGPU_HSA`.
    pub fn from_abi_version(abi_version: u8) -> Option<Self> {
        Self::from_number(u64::from(abi_version) + 2)
    }

    /// From 2 to 6.
    pub const fn number(self) -> u8 {
        self as u8
    }

    /// What the ELF header's `EI_ABIVERSION` holds for it.
    pub const fn abi_version(self) -> u8 {
        self.number() - 2
    }
}

impl fmt::Display for CodeObjectVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(formatter)
    }
}

/// An ELF header's `e_flags`. PAL and Mesa objects lay them out as version 3 does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ElfFlags(pub u32);

const XNACK_V2: u32 = 0x01;
const XNACK_V3: u32 = 0x100;
const SRAMECC_V3: u32 = 0x200;
const XNACK_V4_SHIFT: u32 = 8;
const SRAMECC_V4_SHIFT: u32 = 10;
const GENERIC_VERSION_SHIFT: u32 = 24;

impl ElfFlags {
    /// Version 2 names no processor here: its ISA note does. Before version 4, "any" is written as "on".
    pub fn new(target: TargetId, version: CodeObjectVersion) -> Self {
        let mach = u32::from(target.processor.elf_mach);
        let bit = |setting: Setting, bit| if setting.may_be_on() { bit } else { 0 };
        let settings = (target.xnack as u32) << XNACK_V4_SHIFT | (target.sramecc as u32) << SRAMECC_V4_SHIFT;
        let generic_version = u32::from(target.processor.generic_version.unwrap_or(0));
        Self(match version {
            CodeObjectVersion::V2 => bit(target.xnack, XNACK_V2),
            CodeObjectVersion::V3 => mach | bit(target.xnack, XNACK_V3) | bit(target.sramecc, SRAMECC_V3),
            CodeObjectVersion::V4 | CodeObjectVersion::V5 => mach | settings,
            CodeObjectVersion::V6 => mach | settings | generic_version << GENERIC_VERSION_SHIFT,
        })
    }

    /// The `EF_AMDGPU_MACH` bits.
    pub const fn mach(self) -> u8 {
        self.0 as u8
    }

    /// For a generic target, the version that the code was built for; otherwise 0.
    pub const fn generic_version(self) -> u8 {
        (self.0 >> GENERIC_VERSION_SHIFT) as u8
    }

    /// Sets the version of a generic target.
    #[must_use]
    pub const fn with_generic_version(self, version: u8) -> Self {
        Self(self.0 & !(0xff << GENERIC_VERSION_SHIFT) | (version as u32) << GENERIC_VERSION_SHIFT)
    }

    /// The target, if the flags name a known processor.
    pub fn target(self, version: CodeObjectVersion) -> Option<TargetId> {
        let processor = Processor::by_elf_mach(self.mach())?;
        // LLVM wrote version 2 objects with the flags of version 3.
        let switch = |v3_bit: u32, v4_shift: u32| match self.0 >> v4_shift & 3 {
            _ if version < CodeObjectVersion::V4 => Some(self.0 & v3_bit != 0),
            code if code == Setting::Off as u32 => Some(false),
            code if code == Setting::On as u32 => Some(true),
            _ => None,
        };
        let sramecc = switch(SRAMECC_V3, SRAMECC_V4_SHIFT);
        Some(TargetId::switched(processor, sramecc, switch(XNACK_V3, XNACK_V4_SHIFT)))
    }

    /// The target of a version 2 object with these flags, from the numbers in its ISA note.
    pub fn target_of_isa_version(self, isa: IsaVersion) -> Option<TargetId> {
        let (stepping, xnack) = match (isa.major, isa.minor, isa.stepping) {
            (8, 0, 0) => (2, false),
            (8, 0, 4) => (3, false),
            (8, 0, 1) | (8, 1, 0) => (isa.stepping, true),
            (9, 0, stepping @ 0..=7) => (stepping & !1, stepping & 1 == 1),
            _ => (isa.stepping, false),
        };
        let processor = Processor::by_name(&format!("gfx{}{}{stepping:x}", isa.major, isa.minor))?;
        Some(TargetId::switched(processor, Some(false), Some(xnack || self.0 & XNACK_V2 != 0)))
    }
}

/// The three numbers in a processor's name: gfx90a is 9, 0, 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IsaVersion {
    /// The 9 of gfx90a.
    pub major: u32,
    /// The 0 of gfx90a.
    pub minor: u32,
    /// The 10 of gfx90a.
    pub stepping: u32,
}

impl IsaVersion {
    /// A generic target has the numbers in its name, and zero for the rest.
    pub fn of(processor: &Processor) -> Self {
        let name = processor.name.trim_start_matches("gfx");
        if let Some(numbers) = name.strip_suffix("-generic") {
            let (major, minor) = numbers.split_once('-').unwrap_or((numbers, "0"));
            return Self {
                major: major.parse().unwrap_or(0),
                minor: minor.parse().unwrap_or(0),
                stepping: 0,
            };
        }
        let digits = u32::from_str_radix(name, 16).unwrap_or(0);
        let major = (digits >> 12) * 10 + (digits >> 8 & 0xf);
        Self { major, minor: digits >> 4 & 0xf, stepping: digits & 0xf }
    }
}

#[cfg(test)]
mod tests {
    use super::CodeObjectVersion::*;
    use super::*;

    #[test]
    fn flags_go_both_ways() {
        for (target, version, flags) in [
            ("gfx906:sramecc+:xnack-", V3, 0x22f),
            ("gfx90a", V4, 0x53f),
            ("gfx90a:sramecc-:xnack+", V5, 0xb3f),
            ("gfx1030", V5, 0x036),
            ("gfx9-generic", V6, 0x0100_0151),
        ] {
            let target = target.parse().unwrap();
            assert_eq!(ElfFlags::new(target, version), ElfFlags(flags));
            assert_eq!(ElfFlags(flags).target(version), Some(target));
        }
    }

    #[test]
    fn isa_notes_name_targets() {
        let named = |flags, major, minor, stepping| {
            ElfFlags(flags).target_of_isa_version(IsaVersion { major, minor, stepping }).unwrap().to_string()
        };
        assert_eq!(named(0, 8, 0, 4), "gfx803");
        assert_eq!(named(0, 9, 0, 7), "gfx906:sramecc-:xnack+");
        assert_eq!(named(1, 9, 0, 12), "gfx90c:xnack+");
        let gfx1036 = IsaVersion::of(Processor::by_name("gfx1036").unwrap());
        assert_eq!(gfx1036, IsaVersion { major: 10, minor: 3, stepping: 6 });
    }
}
