//! Code objects as editable source, and back. `docs/editing.md` specifies the source format.
//!
//! [`write_source`] turns an object into text, [`build`] turns text into an object, and [`repack`] puts
//! an object back into its library. The first two meet in an `elf::Image`: what one lifts from a file,
//! the other makes from assembled sections, and one writer lays out both.

mod annotation;
mod audit;
mod build;
mod calls;
mod elf;
mod fingerprint;
mod repack;
mod row;
mod source;
mod survey;
#[cfg(test)]
mod tests;

pub use build::{BuildOptions, Built, Message, build};
pub use repack::{Selector, loses_all_kernels, repack};
pub use source::{SideFile, Source, SourceOptions, Statistics, write_source};

/// The number in `.gfxobj_format`. Every later release must read all earlier formats.
const FORMAT: u64 = 1;

/// Labels that start so stand on the instruction that reads the program counter.
const ANCHOR_PREFIX: &str = ".Lpc";

fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
