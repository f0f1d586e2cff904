//! Where runaway input stops.

/// Bytes in the main source file.
pub const SOURCE_SIZE: usize = 2 << 30;
/// Bytes that macros, repetitions and includes may add in all.
pub const EXPANDED_SIZE: usize = 1 << 30;
/// Each expansion counts as at least this many bytes, so that tiny ones also end soon.
pub const SMALLEST_EXPANSION: usize = 64;
/// Macros and repetitions inside each other, unless [`Options`](crate::Options) says otherwise.
pub const MACRO_DEPTH: usize = 20;
/// Includes, macros and repetitions inside each other.
pub const SOURCE_DEPTH: usize = 256;
/// Bytes in all sections, other than those such as `.bss` that take no room in the file.
pub const OBJECT_SIZE: u64 = 1 << 30;
/// The most sections in one object.
pub const SECTIONS: usize = 20_000;
/// The highest number in `.file`.
pub const FILE_NUMBER: u64 = 1 << 20;
/// Levels of operations, followed through the symbols that are not constants.
pub const EVALUATION_DEPTH: u32 = 1000;
/// Passes over sizes that depend on each other.
pub const LAYOUT_PASSES: usize = 200;
/// The most messages from one assembly.
pub const DIAGNOSTICS: usize = 200_000;
