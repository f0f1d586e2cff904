//! FileCheck: verifies text against the `CHECK` lines of a file, as LLVM's tool of that name does.
//!
//! [`TOOL`] is the whole program. [`directive`] finds check lines for tools that read tests.
//!
//! A run parses the check file into a `Script` of patterns, which the `Checker` matches against the
//! input, telling the `Report` of each result.

mod canonical;
mod checker;
mod cli;
pub mod directive;
mod expression;
mod flags;
mod index;
mod matcher;
mod number;
mod pattern;
mod regex;
mod report;
mod script;
mod source;
mod variables;

pub use cli::TOOL;
