//! Command-line tools as plain functions.
//!
//! A [`Tool`] takes its arguments and a [`Context`] and returns an exit status. It never exits the
//! process or reads a global, so a test runner can run whole pipelines without forking. It also has
//! what tools share: whole-or-nothing files, and [`parallel`] work.

#[cfg(feature = "cli")]
mod args;
mod context;
mod files;
pub mod parallel;

#[cfg(feature = "cli")]
pub use args::{parse_args, print_answer};
pub use context::{Context, Environment, Terminals};
pub use files::{Contents, OutputFile, StagedFile, describe_io_error};

/// A process exit status.
pub type Status = u8;

/// One subcommand.
#[cfg(feature = "cli")]
#[derive(Clone, Copy)]
pub struct Tool {
    /// The subcommand's name.
    pub name: &'static str,
    /// Other programs' names that select this tool when the binary is called through a link.
    pub links: &'static [&'static str],
    /// The tool's flags and help.
    pub command: fn() -> clap::Command,
    /// Runs the tool. The first argument is the name that it was called by.
    pub run: fn(&[std::ffi::OsString], &mut Context<'_>) -> Status,
}

#[cfg(feature = "cli")]
impl Tool {
    /// Runs the tool on this process's streams, working directory and environment.
    pub fn run_as_process(&self, args: &[std::ffi::OsString]) -> Status {
        Context::of_process(|context| (self.run)(args, context))
    }
}
