//! The internal shell.

mod builtins;
mod diff;
mod log;
mod parse;
mod pipeline;
mod resolve;
mod streams;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use diff::unified as unified_diff;
use gfxobj_tool::{Environment, Tool};
pub(crate) use log::Log;
use parse::When;
pub(crate) use parse::{Pipeline, Redirect, Stream, Word, parse, quote};
pub(crate) use pipeline::record_panics;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    Status(i32),
    Signal(i32),
}

impl Exit {
    pub const SUCCESS: Self = Self::Status(0);
    const FAILURE: Self = Self::Status(1);
    /// The shell itself could not go on.
    const NOT_RUN: Self = Self::Status(127);

    pub fn succeeded(self) -> bool {
        self == Self::SUCCESS
    }

    /// Negative for a signal, as LLVM's lit has it.
    pub fn code(self) -> i32 {
        match self {
            Self::Status(status) => status,
            Self::Signal(signal) => -signal,
        }
    }
}

/// The tools that need no process.
pub(crate) struct Toolbox<'a> {
    pub tools: &'a [Tool],
    /// The file that they are in.
    pub executable: PathBuf,
}

/// The state of one run of one test.
pub(crate) struct Shell<'a> {
    toolbox: &'a Toolbox<'a>,
    log: &'a Log,
    pipefail: bool,
    cwd: PathBuf,
    pushed_folders: Vec<PathBuf>,
    environment: Arc<Environment>,
    /// Earlier searches for programs, forgotten whenever a command may have changed their answers.
    found: HashMap<String, resolve::Program>,
}

impl<'a> Shell<'a> {
    pub fn new(
        toolbox: &'a Toolbox<'a>,
        log: &'a Log,
        pipefail: bool,
        cwd: PathBuf,
        environment: Environment,
    ) -> Self {
        let environment = Arc::new(environment);
        Self { toolbox, log, pipefail, cwd, pushed_folders: Vec::new(), environment, found: HashMap::new() }
    }

    /// Runs one RUN line. An unknown program or a bad redirection ends it, whatever `||` or `not` say.
    pub fn run(&mut self, pipelines: &[Pipeline]) -> Exit {
        let mut exit = Exit::SUCCESS;
        for pipeline in pipelines {
            if pipeline.when == When::Always || (pipeline.when == When::Succeeded) == exit.succeeded() {
                exit = match self.run_pipeline(&pipeline.commands) {
                    Ok(exit) => exit,
                    Err(message) => {
                        self.log.output("stderr", message.as_bytes(), Exit::NOT_RUN);
                        self.log.add(&["# error: command failed with exit status: 127\n"]);
                        return Exit::NOT_RUN;
                    }
                };
            }
        }
        exit
    }
}
