//! LLVM's syntax.

mod names;
pub mod parse;
mod print;
mod reassemble;
#[cfg(test)]
mod tests;

pub use print::{Batch, Filler, Found, Spelling, Stencils, Surroundings, print, remark};
pub use reassemble::{is_doubtful, reassembled};
