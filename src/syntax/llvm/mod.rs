//! LLVM's syntax.

mod names;
pub mod parse;
mod print;

pub use print::{Surroundings, print, remark};
