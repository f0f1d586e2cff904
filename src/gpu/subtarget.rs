//! A processor with the features that change how its instructions read.

use std::str::FromStr;

use crate::{Family, Features, Generation, Processor, Setting, TargetId, TargetIdError};

/// The number of lanes in a wavefront.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    /// From gfx10 on.
    Wave32,
    /// On all but gfx1250 and gfx1251.
    Wave64,
}

impl WaveSize {
    /// 32 or 64.
    pub const fn lanes(self) -> u32 {
        match self {
            Self::Wave32 => 32,
            Self::Wave64 => 64,
        }
    }
}

/// All that decoding, printing and assembling need to know of a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subtarget {
    /// The GPU or generic target.
    pub processor: &'static Processor,
    /// Decides whether a lane mask takes one register or two.
    pub wave_size: WaveSize,
    /// Whether the assembler also takes what is written for the other wave size.
    pub either_wave_size: bool,
    /// Whether 16-bit operands name a register's half, as `v1.l` and `v1.h`.
    pub true16: bool,
    /// As in the target ID.
    pub xnack: Setting,
    /// As in the target ID.
    pub sramecc: Setting,
}

impl Subtarget {
    /// The processor with llvm-mc's default features.
    pub fn new(processor: &'static Processor) -> Self {
        let wave_size =
            if processor.generation() >= Generation::Gfx10 { WaveSize::Wave32 } else { WaveSize::Wave64 };
        let TargetId { xnack, sramecc, .. } = TargetId::new(processor);
        Self {
            processor,
            wave_size,
            either_wave_size: false,
            true16: processor.generation() == Generation::Gfx11,
            xnack,
            sramecc,
        }
    }

    /// The features that read compiled code best: from gfx11 on, 16-bit operands name their half.
    pub fn for_disassembly(processor: &'static Processor) -> Self {
        Self { true16: processor.generation() >= Generation::Gfx11, ..Self::new(processor) }
    }

    /// Applies those of `features` that the processor has.
    #[must_use]
    pub fn with(mut self, features: &Features) -> Self {
        TargetId { xnack: self.xnack, sramecc: self.sramecc, .. } = self.target_id().with(features);
        if self.generation() >= Generation::Gfx10 {
            // Wave32 is built into gfx1250, so it stays unless it is switched off.
            let [wave32, wave64] = [WaveSize::Wave32, WaveSize::Wave64].map(|size| features.switches(size));
            self.either_wave_size =
                wave64 == Some(true) && wave32.unwrap_or(self.family() >= Family::Gfx1250);
            self.wave_size = if self.either_wave_size {
                WaveSize::Wave32
            } else {
                features.wave_size().unwrap_or(self.wave_size)
            };
        }
        if self.generation() >= Generation::Gfx11 {
            self.true16 = features.true16().unwrap_or(self.true16);
        }
        self
    }

    /// The processor with its settings.
    pub fn target_id(&self) -> TargetId {
        TargetId { processor: self.processor, sramecc: self.sramecc, xnack: self.xnack }
    }

    /// That of the processor.
    pub fn family(&self) -> Family {
        self.processor.family
    }

    /// That of the processor.
    pub fn generation(&self) -> Generation {
        self.processor.generation()
    }
}

/// With the features of [`Subtarget::for_disassembly`].
impl From<TargetId> for Subtarget {
    fn from(TargetId { processor, sramecc, xnack }: TargetId) -> Self {
        Self { sramecc, xnack, ..Self::for_disassembly(processor) }
    }
}

/// Takes a target ID, such as `gfx90a:xnack-`.
impl FromStr for Subtarget {
    type Err = TargetIdError;

    fn from_str(text: &str) -> Result<Self, TargetIdError> {
        text.parse::<TargetId>().map(Self::from)
    }
}
