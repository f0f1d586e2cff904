//! AMD GPU processors, target IDs and ELF flags.

mod processor;
mod subtarget;

pub use processor::{Family, Generation, PROCESSORS, Processor};
pub use subtarget::{Subtarget, WaveSize};
