//! Registers, and the operand codes that stand for the scalar ones.

use std::ops::Range;

use gfxobj_gpu::{Family, Generation};

use crate::value::Value;

/// A set of numbered registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// Vector registers.
    Vgpr,
    /// Accumulation registers.
    Agpr,
    /// Scalar registers.
    Sgpr,
    /// The trap handler's scalar registers.
    Ttmp,
}

/// Sixteen bits of a vector register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// Bits 0 to 15.
    Low,
    /// Bits 16 to 31.
    High,
}

/// Registers in a row, or half of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Registers {
    /// Which kind they are.
    pub file: File,
    /// The number of the first.
    pub first: u16,
    /// How many, at 32 bits each.
    pub count: u8,
    /// `None` for whole registers.
    pub half: Option<Half>,
}

impl Registers {
    /// Whole registers.
    #[inline]
    pub const fn new(file: File, first: u16, count: u8) -> Self {
        Self { file, first, count, half: None }
    }

    /// The number of each.
    pub fn numbers(self) -> Range<u16> {
        self.first..self.first + u16::from(self.count)
    }

    /// What the first number of a scalar range must be a multiple of.
    #[inline]
    pub const fn scalar_alignment(count: u8) -> u16 {
        match count {
            0..=1 => 1,
            2 => 2,
            _ => 4,
        }
    }
}

/// A scalar register that has a name. A pair goes by its low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The vector condition code.
    VccLo,
    /// Its high half.
    VccHi,
    /// The mask of active lanes.
    ExecLo,
    /// Its high half.
    ExecHi,
    /// Holds limits, indices and message data.
    M0,
    /// Reads as 0, and drops what is written.
    Null,
    /// The base of scratch memory.
    FlatScratchLo,
    /// Its high half.
    FlatScratchHi,
    /// The lanes whose memory accesses failed.
    XnackMaskLo,
    /// Its high half.
    XnackMaskHi,
    /// The trap handler's address.
    TbaLo,
    /// Its high half.
    TbaHi,
    /// The address of the trap handler's memory.
    TmaLo,
    /// Its high half.
    TmaHi,
    /// The base of scratch memory, for reading only.
    FlatScratchBaseLo,
    /// Its high half.
    FlatScratchBaseHi,
    /// Where the LDS starts among flat addresses.
    SharedBase,
    /// Where it ends.
    SharedLimit,
    /// Where scratch memory starts among flat addresses.
    PrivateBase,
    /// Where it ends.
    PrivateLimit,
    /// For primitive-ordered pixel shading.
    PopsExitingWaveId,
    /// Whether VCC is zero.
    Vccz,
    /// Whether EXEC is zero.
    Execz,
    /// The scalar condition code.
    Scc,
    /// The LDS value that M0 points at.
    LdsDirect,
}

impl Special {
    /// The common ones first.
    #[rustfmt::skip]
    pub const ALL: [Self; 25] = {
        use Special::*;
        [
            VccLo, VccHi, ExecLo, ExecHi, M0, Null, FlatScratchLo, FlatScratchHi, XnackMaskLo, XnackMaskHi,
            TbaLo, TbaHi, TmaLo, TmaHi, FlatScratchBaseLo, FlatScratchBaseHi, SharedBase, SharedLimit,
            PrivateBase, PrivateLimit, PopsExitingWaveId, Vccz, Execz, Scc, LdsDirect,
        ]
    };

    /// Its operand code. From gfx8 on, a code that has no other meaning is read as the register that
    /// another generation gives it, as LLVM does.
    pub(crate) const fn code(self, generation: Generation) -> Option<u8> {
        use Generation::*;
        Some(match (self, generation) {
            (Self::VccLo, _) => 106,
            (Self::VccHi, _) => 107,
            (Self::ExecLo, _) => 126,
            (Self::ExecHi, _) => 127,
            (Self::M0, Gfx11 | Gfx12) => 125,
            (Self::M0, _) => 124,
            (Self::Vccz, _) => 251,
            (Self::Execz, _) => 252,
            (Self::Scc, _) => 253,
            (Self::LdsDirect, _) => 254,
            (Self::FlatScratchLo, Gfx7) | (Self::XnackMaskLo, Gfx8 | Gfx9) => 104,
            (Self::FlatScratchHi, Gfx7) | (Self::XnackMaskHi, Gfx8 | Gfx9) => 105,
            (Self::FlatScratchLo, Gfx8 | Gfx9) => 102,
            (Self::FlatScratchHi, Gfx8 | Gfx9) => 103,
            (Self::TbaLo, Gfx6 | Gfx7 | Gfx8) => 108,
            (Self::TbaHi, Gfx6 | Gfx7 | Gfx8) => 109,
            (Self::TmaLo, Gfx6 | Gfx7 | Gfx8) => 110,
            (Self::TmaHi, Gfx6 | Gfx7 | Gfx8) => 111,
            (_, Gfx6 | Gfx7) => return None,
            (Self::Null, Gfx11 | Gfx12) => 124,
            (Self::Null, _) => 125,
            (Self::FlatScratchBaseLo, _) => 230,
            (Self::FlatScratchBaseHi, _) => 231,
            (Self::SharedBase, _) => 235,
            (Self::SharedLimit, _) => 236,
            (Self::PrivateBase, _) => 237,
            (Self::PrivateLimit, _) => 238,
            (Self::PopsExitingWaveId, _) => 239,
            _ => return None,
        })
    }

    /// The register that makes a pair with this one.
    pub fn high_half(self) -> Option<Self> {
        use Special::*;
        let pairs = [
            (VccLo, VccHi),
            (ExecLo, ExecHi),
            (FlatScratchLo, FlatScratchHi),
            (XnackMaskLo, XnackMaskHi),
            (TbaLo, TbaHi),
            (TmaLo, TmaHi),
        ];
        pairs.into_iter().find_map(|(low, high)| (low == self).then_some(high))
    }

    /// Whether reading it gives a value that no instruction can write, so that it counts as a constant.
    pub const fn is_constant(self) -> bool {
        use Special::*;
        matches!(
            self,
            Null | FlatScratchBaseLo
                | FlatScratchBaseHi
                | SharedBase
                | SharedLimit
                | PrivateBase
                | PrivateLimit
                | PopsExitingWaveId
                | Vccz
                | Execz
                | Scc
        )
    }

    /// Whether an operand of `count` registers can be this one.
    pub const fn spans(self, count: u8) -> bool {
        use Special::*;
        match self {
            Null => true,
            VccHi | ExecHi | FlatScratchHi | XnackMaskHi | TbaHi | TmaHi | FlatScratchBaseHi | M0
            | LdsDirect => count == 1,
            _ => count <= 2,
        }
    }

    #[inline]
    fn by_code(code: u8, generation: Generation) -> Option<Self> {
        static BY_CODE: [[Option<Special>; 256]; 7] = {
            use Generation::*;
            let generations = [Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12];
            let mut table = [[None; 256]; 7];
            let mut index = 0;
            while index < generations.len() * Special::ALL.len() {
                let (generation, special) = (generations[index % 7], Special::ALL[index / 7]);
                if let Some(code) = special.code(generation) {
                    table[generation as usize][code as usize] = Some(special);
                }
                index += 1;
            }
            table
        };
        BY_CODE[generation as usize][usize::from(code)]
    }
}

impl File {
    /// How many of them an instruction can name.
    #[inline]
    pub const fn size(self, family: Family) -> u16 {
        use Generation::*;
        match (self, family.generation()) {
            (Self::Vgpr | Self::Agpr, _) => 256,
            (Self::Sgpr, Gfx6 | Gfx7) => 104,
            (Self::Sgpr, Gfx8 | Gfx9) => 102,
            (Self::Sgpr, _) => 106,
            (Self::Ttmp, Gfx6 | Gfx7 | Gfx8) => 12,
            (Self::Ttmp, _) => 16,
        }
    }

    /// The operand code of register 0.
    #[inline]
    pub(crate) const fn first_code(self, family: Family) -> u16 {
        match self {
            Self::Vgpr | Self::Agpr => 256,
            Self::Sgpr => 0,
            Self::Ttmp => 124 - self.size(family),
        }
    }
}

/// The `count` scalar registers that `code` stands for. The low bits of a misaligned range are dropped.
#[inline]
pub(crate) fn scalar_registers(code: u8, count: u8, family: Family) -> Option<Value> {
    let range = |file: File, largest_end: u16| {
        let number = u16::from(code)
            .checked_sub(file.first_code(family))
            .filter(|&number| number < file.size(family))?;
        let first = number & !(Registers::scalar_alignment(count) - 1);
        (first + u16::from(count) <= largest_end)
            .then_some(Value::Registers(Registers::new(file, first, count)))
    };
    range(File::Sgpr, 106).or_else(|| range(File::Ttmp, 16)).or_else(|| {
        let special = Special::by_code(code, family.generation())?;
        special.spans(count).then_some(Value::Special(special, count))
    })
}
