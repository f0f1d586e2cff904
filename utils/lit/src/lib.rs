//! A runner for LLVM-style RUN-line tests that needs no Python.
//!
//! Configs are evaluated and tests found in the calling process. The tests run in worker processes,
//! which call the host's [`Tool`]s as functions: a pipeline costs no fork, and a crash or a hang
//! costs one worker.

#![cfg(unix)]

mod checks;
mod config;
mod discovery;
#[cfg(fuzzing)]
pub mod fuzzing;
mod options;
mod pattern;
mod python;
mod report;
mod run;
mod script;
mod selection;
mod session;
mod shell;
mod system;

use std::ffi::OsString;

use gfxobj_tool::{Context, Status, Tool};

/// The flags and help.
pub fn command() -> clap::Command {
    <options::Options as clap::CommandFactory>::command()
}

/// Runs lit, with each of `tools` answering in RUN lines to the names in its `links`.
///
/// This executable is started again for each worker, under the name `lit`, and for a tool that
/// needs a process of its own, under the tool's name. Its `main` must choose by that name.
pub fn run(args: &[OsString], context: &mut Context<'_>, tools: &[Tool]) -> Status {
    match args.get(1).and_then(|flag| flag.to_str()) {
        Some(run::KEEPER_FLAG) => run::keep(),
        Some(run::WORKER_FLAG) => run::serve(tools),
        _ => session::run(args, context, tools),
    }
}

/// The text of a config or test. Other bytes than UTF-8 can only matter to the tools that read them.
fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

/// Locks a mutex whose holder may have been a tool that panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Words an I/O error with its file.
fn file_error(path: impl AsRef<std::path::Path>) -> impl Fn(std::io::Error) -> String {
    move |error| format!("'{}': {}", path.as_ref().display(), gfxobj_tool::describe_io_error(&error))
}
