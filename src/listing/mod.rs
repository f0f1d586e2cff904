//! Views of a file as text, in the formats of the tools that they stand in for.

pub mod clrx;
pub mod objdump;
pub mod readelf;
mod rows;
mod text;
