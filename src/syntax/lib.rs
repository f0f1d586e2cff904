//! Assembly syntax of AMD GPU instructions.

pub mod llvm;
mod text;

pub use text::Line;
