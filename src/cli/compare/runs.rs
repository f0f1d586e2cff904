//! Running the two programs. Their listings go to files, as they can be larger than memory.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use gfxobj::container::Entry;
use gfxobj_tool::{Contents, Context, Environment, Terminals, describe_io_error};
use tempfile::NamedTempFile;

const REFERENCE_NAMES: [&str; 2] = ["llvm-objdump-22", "llvm-objdump"];

pub struct Runner<'a> {
    reference: PathBuf,
    flags: &'a [OsString],
    cwd: &'a Path,
    env: &'a Environment,
    pub our_time: Duration,
    pub reference_time: Duration,
}

pub struct Run {
    pub listing: Contents,
    /// How it failed, if it did, to follow the program's name.
    pub failure: Option<String>,
}

/// A code object as a file that both programs can be given.
pub enum Subject<'a> {
    Whole(&'a Path),
    Extracted(NamedTempFile),
}

impl<'a> Subject<'a> {
    pub fn of(entry: &'a Entry) -> io::Result<Self> {
        if entry.is_whole_file() {
            return Ok(Self::Whole(&entry.path));
        }
        let mut file = NamedTempFile::new()?;
        file.write_all(entry.bytes())?;
        Ok(Self::Extracted(file))
    }

    fn argument(&self) -> OsString {
        match self {
            // Neither program may take the name for a flag or a response file.
            Self::Whole(path) if path.to_string_lossy().starts_with(['-', '@']) => {
                Path::new(".").join(path).into()
            }
            Self::Whole(path) => path.into(),
            Self::Extracted(file) => file.path().into(),
        }
    }
}

impl<'a> Runner<'a> {
    pub fn new(
        given: Option<&Path>,
        flags: &'a [OsString],
        cwd: &'a Path,
        env: &'a Environment,
    ) -> io::Result<Self> {
        let folders = Vec::from_iter(std::env::split_paths(&env.get("PATH").unwrap_or_default()));
        let find = |name: &Path| {
            let folders = if name.components().count() > 1 { &[PathBuf::new()] } else { &folders[..] };
            let mut paths =
                folders.iter().filter_map(|folder| std::path::absolute(cwd.join(folder).join(name)).ok());
            paths.find(|path| path.is_file() && (given.is_some() || !is_this_program(path)))
        };
        let reference = match given {
            Some(name) => find(name).ok_or_else(|| format!("'{}': no such program", name.display())),
            None => REFERENCE_NAMES
                .into_iter()
                .find_map(|name| find(&Path::new(name).with_extension(std::env::consts::EXE_EXTENSION)))
                .ok_or_else(|| "llvm-objdump is not on PATH; name it with --objdump".to_owned()),
        };
        let reference = reference.map_err(io::Error::other)?;
        Ok(Self { reference, flags, cwd, env, our_time: Duration::ZERO, reference_time: Duration::ZERO })
    }

    /// Runs both programs, the reference first.
    pub fn both(&mut self, subject: &Subject<'_>) -> io::Result<(Run, Run)> {
        let start = Instant::now();
        let reference = self.reference(subject, None)?;
        let middle = Instant::now();
        let ours = self.ours(subject)?;
        self.reference_time += middle - start;
        self.our_time += middle.elapsed();
        Ok((reference, ours))
    }

    pub fn reference(&self, subject: &Subject<'_>, first_flag: Option<&str>) -> io::Result<Run> {
        let listing = NamedTempFile::new()?;
        let mut command = Command::new(&self.reference);
        command.args(first_flag).args(self.flags).arg(subject.argument()).current_dir(self.cwd.join("."));
        // Without this, LLVM spends seconds on the stack trace of each crash.
        command.env_clear().envs(self.env.to_map()).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let output = command.stdin(Stdio::null()).stdout(listing.reopen()?).output().map_err(|error| {
            io::Error::other(format!("'{}': {}", self.reference.display(), describe_io_error(&error)))
        })?;
        let failure = match output.status.code() {
            Some(0) => None,
            // A shell that wraps the program reports a signal as 128 and more.
            Some(1..128) => Some(format!("failed{}", first_error(&output.stderr))),
            _ => Some(format!("crashed ({}){}", output.status, first_error(&output.stderr))),
        };
        Ok(Run { listing: Contents::open(listing.path())?, failure })
    }

    fn ours(&self, subject: &Subject<'_>) -> io::Result<Run> {
        let (mut listing, mut errors) = (NamedTempFile::new()?, Vec::new());
        let args = [&["gfxobj objdump".into()], self.flags, &[subject.argument()]].concat();
        let mut context = Context {
            stdin: &mut io::empty(),
            stdout: &mut listing,
            stderr: &mut errors,
            cwd: self.cwd,
            env: self.env,
            terminals: Terminals::default(),
        };
        let status = (crate::cli::objdump::TOOL.run)(&args, &mut context);
        let failure = (status != 0).then(|| format!("failed{}", first_error(&errors)));
        Ok(Run { listing: Contents::open(listing.path())?, failure })
    }
}

/// `gfxobj links` puts us on PATH under the reference's name.
fn is_this_program(path: &Path) -> bool {
    path.canonicalize().ok() == std::env::current_exe().and_then(|own| own.canonicalize()).ok()
}

fn first_error(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let mut messages =
        text.lines().filter_map(|line| line.split_once("error: ").or(line.split_once("ERROR: ")));
    messages.next().map_or_else(String::new, |(_, message)| format!(": {message}"))
}
