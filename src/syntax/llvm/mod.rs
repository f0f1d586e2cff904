//! LLVM's syntax.

mod names;
pub mod parse;
mod print;
mod reassemble;
#[cfg(test)]
mod tests;

pub use print::{Spelling, Surroundings, print, remark};
pub use reassemble::{is_doubtful, reassembled};
