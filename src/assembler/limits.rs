//! Where runaway input stops.

pub use gfxobj_limits::assembler::*;
