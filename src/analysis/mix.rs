//! How many instructions of each class a function has.

use gfxobj_isa::{Encoding, Traits};

use super::{Code, Step};

/// The unit that an instruction keeps busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Vector arithmetic.
    Vector,
    /// Matrix multiplication.
    Matrix,
    /// Scalar arithmetic.
    Scalar,
    /// Buffer, image, flat, global and scratch accesses.
    VectorMemory,
    /// Scalar loads and stores.
    ScalarMemory,
    /// Accesses to the local data share.
    Lds,
    /// Changes of the control flow.
    Branch,
    /// Waits, barriers and hints.
    Control,
    /// Exports, and words that do not decode.
    Other,
}

impl Class {
    /// Every class.
    pub const ALL: [Self; 9] = {
        use Class::*;
        [Vector, Matrix, Scalar, VectorMemory, ScalarMemory, Lds, Branch, Control, Other]
    };

    /// As tables show it.
    pub fn name(self) -> &'static str {
        ["valu", "matrix", "salu", "vmem", "smem", "lds", "branch", "control", "other"][self as usize]
    }

    /// The class of one step.
    pub fn of(step: &Step<'_>) -> Self {
        use Encoding::*;
        match step.instruction.map(|instruction| instruction.form().encoding()) {
            _ if step.leaves() => Self::Branch,
            _ if step.has(Traits::MATRIX) => Self::Matrix,
            Some(Sopp) => Self::Control,
            Some(Sop1 | Sop2 | Sopc | Sopk) => Self::Scalar,
            Some(Smem | Smrd) => Self::ScalarMemory,
            Some(Mubuf | Mtbuf | Flat | Mimg) => Self::VectorMemory,
            Some(Ds | Ldsdir) => Self::Lds,
            Some(Exp) | None => Self::Other,
            Some(_) => Self::Vector,
        }
    }
}

/// How many instructions there are of each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mix([u32; Class::ALL.len()]);

impl Mix {
    /// Counts the instructions of some code.
    pub fn of(code: &Code<'_>) -> Self {
        let mut mix = Self::default();
        code.steps
            .iter()
            .filter(|step| !step.is_padding)
            .for_each(|step| mix.0[Class::of(step) as usize] += 1);
        mix
    }

    /// Of one class.
    pub fn count(&self, class: Class) -> u32 {
        self.0[class as usize]
    }

    /// Of all classes.
    pub fn total(&self) -> u32 {
        self.0.iter().sum()
    }
}
