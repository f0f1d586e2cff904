//! Decoder and encoder for AMD GPU instructions.

use gfxobj_gpu::Subtarget;

/// The longest instruction, in 32-bit words.
pub const MAX_WORDS: usize = 5;

/// The instructions of one subtarget. Cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct InstructionSet {
    subtarget: Subtarget,
}

impl InstructionSet {
    pub fn new(subtarget: Subtarget) -> Self {
        Self { subtarget }
    }

    pub fn subtarget(&self) -> Subtarget {
        self.subtarget
    }

    /// The instruction at the start of `code`; `None` if there is none, or it is cut off.
    pub fn decode(&self, _code: &[u8]) -> Option<Instruction> {
        None
    }
}

/// One instruction, with every bit that it was decoded from.
#[derive(Clone, Copy)]
pub struct Instruction {
    words: [u32; MAX_WORDS],
    length: u8,
}

impl Instruction {
    pub fn words(&self) -> &[u32] {
        &self.words[..usize::from(self.length)]
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        4 * usize::from(self.length)
    }

    /// For a direct branch, the distance in bytes from this instruction's start to its target.
    pub fn branch_distance(&self) -> Option<i64> {
        None
    }

    /// The setting that this instruction leaves for the following ones, if it changes it.
    pub fn sets_vgpr_banks(&self) -> Option<VgprBanks> {
        None
    }
}

/// Which 256 registers each VGPR operand selects from on gfx1250, as `s_set_vgpr_msb` sets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VgprBanks(pub u8);
