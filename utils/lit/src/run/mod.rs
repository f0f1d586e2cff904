//! Running tests, each in a worker process.

mod pool;
mod test;
mod update;
mod worker;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use pool::{Event, run_all};
use serde::{Deserialize, Serialize};
pub(crate) use worker::{KEEPER_FLAG, WORKER_FLAG, keep, serve};

use crate::config::Config;

/// In the order of the summary.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) enum Verdict {
    Excluded,
    Skipped,
    Unsupported,
    Pass,
    FlakyPass,
    Fixed,
    ExpectedFailure,
    Unresolved,
    Timeout,
    Fail,
    UnexpectedPass,
}

impl Verdict {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Excluded => ("EXCLUDED", "Excluded"),
            Self::Skipped => ("SKIPPED", "Skipped"),
            Self::Unsupported => ("UNSUPPORTED", "Unsupported"),
            Self::Pass => ("PASS", "Passed"),
            Self::FlakyPass => ("FLAKYPASS", "Passed With Retry"),
            Self::Fixed => ("FIXED", "Passed After Update"),
            Self::ExpectedFailure => ("XFAIL", "Expectedly Failed"),
            Self::Unresolved => ("UNRESOLVED", "Unresolved"),
            Self::Timeout => ("TIMEOUT", "Timed Out"),
            Self::Fail => ("FAIL", "Failed"),
            Self::UnexpectedPass => ("XPASS", "Unexpectedly Passed"),
        }
    }

    pub fn code(self) -> &'static str {
        self.words().0
    }

    pub fn label(self) -> &'static str {
        self.words().1
    }

    pub fn is_failure(self) -> bool {
        self >= Self::Unresolved
    }
}

/// What the command line says of a test's `XFAIL`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) enum Expectation {
    AsWritten,
    Pass,
    Failure,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Settings {
    pub timeout: Option<Duration>,
    pub retries: Option<usize>,
    pub strict: bool,
    pub update: bool,
    pub no_execute: bool,
    pub exclude_expected_failures: bool,
    /// Whether anybody reads the log of a test that did not fail.
    pub log_passes: bool,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Job {
    pub name: String,
    pub source: String,
    /// The test's counterpart in the build tree, whose folder it runs in.
    pub exec_path: String,
    /// Sent apart, since most jobs have that of the one before.
    #[serde(skip)]
    pub config: Arc<Config>,
    pub expectation: Expectation,
    pub settings: Settings,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    pub log: String,
    pub seconds: f64,
    /// Those made and those allowed, if more than one was made.
    pub attempts: Option<(usize, usize)>,
    /// Places and messages.
    pub warnings: Vec<(String, String)>,
    /// What `--update-tests` did, or why it did nothing.
    pub update: Option<String>,
}

impl Outcome {
    pub fn new(verdict: Verdict, log: impl Into<String>) -> Self {
        Self { verdict, log: log.into(), seconds: 0.0, attempts: None, warnings: Vec::new(), update: None }
    }
}

/// This executable, as lit with a flag that gives it another role.
fn ourselves(flag: &str) -> std::io::Result<std::process::Command> {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    std::os::unix::process::CommandExt::arg0(&mut command, "lit").arg(flag);
    Ok(command)
}

/// Writes one line of the conversation with a worker.
fn send(mut pipe: impl std::io::Write, message: &impl Serialize) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)
}

fn receive<T: serde::de::DeserializeOwned>(pipe: &mut impl std::io::BufRead) -> std::io::Result<T> {
    let mut line = Vec::new();
    pipe.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
