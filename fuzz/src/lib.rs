//! What the targets share: the program's commands as functions, and a scratch folder for them.

#[path = "../../src/cli/mod.rs"]
mod cli;
pub mod mutate;

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use gfxobj::gpu::{PROCESSORS, Processor};
use gfxobj_tool::{Context, Environment, Terminals};
use tempfile::TempDir;

/// A folder that lasts for one input.
pub struct Scratch(TempDir);

impl Scratch {
    /// A folder that holds these files.
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    /// A folder with `file` as `in`, and a sound code object as `other`; `None` if it would reach outside.
    pub fn for_binary(file: &[u8]) -> Option<Self> {
        let other = include_bytes!("../../test/rebuild/Inputs/format-1.co");
        (!names_other_files(file)).then(|| Self::with(&[("in", file), ("other", other)]))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Runs `gfxobj` here with the words of `line`, and says whether it succeeded.
    pub fn run(&self, line: &str) -> bool {
        let args = Vec::from_iter(["gfxobj"].into_iter().chain(line.split(' ')).map(OsString::from));
        let mut context = Context {
            stdin: &mut io::empty(),
            stdout: &mut io::sink(),
            stderr: &mut io::sink(),
            cwd: self.path(),
            env: &Environment::Given([].into()),
            terminals: Terminals::default(),
        };
        cli::run(&args, &mut context) == 0
    }
}

/// Splits off the last byte, which chooses among ways to read the rest. Any file is then a seed.
pub fn split_choice(data: &[u8]) -> (&[u8], usize) {
    data.split_last().map_or((data, 0), |(&choice, rest)| (rest, choice.into()))
}

pub fn choose<T: Copy>(options: &[T], choice: usize) -> T {
    options[choice % options.len()]
}

pub fn processor(choice: usize) -> &'static Processor {
    &PROCESSORS[choice % PROCESSORS.len()]
}

/// The members of a thin archive are other files, which may lie anywhere.
fn names_other_files(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"!<thin>").is_some()
}
