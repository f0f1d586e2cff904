//! A processor with the features that change how its instructions read.

use crate::{Family, Generation, Processor};

/// The number of lanes in a wavefront.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    Wave32,
    Wave64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subtarget {
    pub processor: &'static Processor,
    pub wave_size: WaveSize,
    /// Whether 16-bit operands name a register's half, as `v1.l` and `v1.h`.
    pub true16: bool,
}

impl Subtarget {
    /// The processor with llvm-mc's default features.
    pub fn new(processor: &'static Processor) -> Self {
        let wave_size =
            if processor.generation() >= Generation::Gfx10 { WaveSize::Wave32 } else { WaveSize::Wave64 };
        Self { processor, wave_size, true16: processor.generation() == Generation::Gfx11 }
    }

    pub fn family(&self) -> Family {
        self.processor.family
    }

    pub fn generation(&self) -> Generation {
        self.processor.generation()
    }
}
