//! AMD GPU processors, target IDs and ELF flags.

mod device;
mod elf_flags;
mod features;
mod processor;
mod subtarget;
mod target_id;

pub use device::{Architecture, Device};
pub use elf_flags::{CodeObjectVersion, ElfFlags, IsaVersion};
pub use features::Features;
pub use processor::{Family, Generation, PROCESSORS, Processor};
pub use subtarget::{Subtarget, WaveSize};
pub use target_id::{Setting, TargetId, TargetIdError};
