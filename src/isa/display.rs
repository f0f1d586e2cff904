//! How registers and errors read in messages.

use std::fmt;

use crate::{File, Half, Mnemonic, Registers, Special, Storage, Unencodable};

impl Special {
    /// The name of an operand that takes `count` registers from this one on.
    pub fn name(self, count: u8) -> &'static str {
        let (single, pair) = match self {
            Self::VccLo => ("vcc_lo", "vcc"),
            Self::ExecLo => ("exec_lo", "exec"),
            Self::FlatScratchLo => ("flat_scratch_lo", "flat_scratch"),
            Self::XnackMaskLo => ("xnack_mask_lo", "xnack_mask"),
            Self::TbaLo => ("tba_lo", "tba"),
            Self::TmaLo => ("tma_lo", "tma"),
            Self::VccHi => return "vcc_hi",
            Self::ExecHi => return "exec_hi",
            Self::M0 => return "m0",
            Self::Null => return "null",
            Self::FlatScratchHi => return "flat_scratch_hi",
            Self::XnackMaskHi => return "xnack_mask_hi",
            Self::TbaHi => return "tba_hi",
            Self::TmaHi => return "tma_hi",
            Self::FlatScratchBaseLo => return "src_flat_scratch_base_lo",
            Self::FlatScratchBaseHi => return "src_flat_scratch_base_hi",
            Self::SharedBase => return "src_shared_base",
            Self::SharedLimit => return "src_shared_limit",
            Self::PrivateBase => return "src_private_base",
            Self::PrivateLimit => return "src_private_limit",
            Self::PopsExitingWaveId => return "src_pops_exiting_wave_id",
            Self::Vccz => return "src_vccz",
            Self::Execz => return "src_execz",
            Self::Scc => return "src_scc",
            Self::LdsDirect => return "src_lds_direct",
        };
        if count == 1 { single } else { pair }
    }
}

/// As in `v1`, `v1.h` and `s[4:5]`.
impl fmt::Display for Registers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = match self.file {
            File::Vgpr => "v",
            File::Agpr => "a",
            File::Sgpr => "s",
            File::Ttmp => "ttmp",
        };
        let half = self.half.map_or("", |half| if half == Half::Low { ".l" } else { ".h" });
        formatter.pad(&match (u32::from(self.first), u32::from(self.count)) {
            (first, ..=1) => format!("{file}{first}{half}"),
            (first, count) => format!("{file}[{first}:{}]", first + count - 1),
        })
    }
}

impl fmt::Display for Storage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Registers(registers) => registers.fmt(formatter),
            Self::Special(Special::Scc, _) => formatter.pad("scc"),
            Self::Special(special, count) => formatter.pad(special.name(count)),
        }
    }
}

impl fmt::Display for Mnemonic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Display for Unencodable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Value => "an operand or modifier has no bits for its value",
            Self::SecondLiteral => "the instruction has room for only one literal",
            Self::Parity => "the destinations of a dual instruction are both even or both odd",
            Self::Form => "the values make it another instruction",
        })
    }
}

impl std::error::Error for Unencodable {}
