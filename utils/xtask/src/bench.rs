//! The frame of the benchmark: finds the programs, and prints a row for each case.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use walkdir::WalkDir;

use crate::measure::{Cores, measure};
use crate::{Result, cases};

#[derive(clap::Args)]
pub struct Flags {
    /// Only these areas, such as objdump
    #[arg(value_parser = cases::AREAS.iter().map(|area| area.0).collect::<Vec<_>>())]
    areas: Vec<String>,
    /// A folder of shipped libraries and code objects, for the cases that use them
    #[arg(long, value_name = "FOLDER")]
    corpus: Option<PathBuf>,
    /// The folder of LLVM's programs [default: what llvm-config says]
    #[arg(long, value_name = "FOLDER")]
    llvm: Option<PathBuf>,
    /// The binary to time [default: a fresh release build]
    #[arg(long, value_name = "PATH")]
    gfxobj: Option<PathBuf>,
    /// How long to keep repeating each command
    #[arg(long, default_value_t = 1.0)]
    seconds: f32,
}

/// What an area's cases are made with.
pub struct Bench {
    /// The repository.
    pub root: PathBuf,
    pub corpus: Option<PathBuf>,
    scratch: PathBuf,
    llvm: PathBuf,
    gfxobj: PathBuf,
    duration: Duration,
}

pub fn run(flags: Flags) -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let llvm = flags.llvm.or_else(installed_llvm).ok_or("llvm-config was not found: give --llvm")?;
    let gfxobj = match flags.gfxobj {
        Some(path) => path.canonicalize()?,
        None => {
            succeed(Command::new(env!("CARGO")).args(["build", "--release"]).current_dir(&root))?;
            root.join("target/release/gfxobj")
        }
    };
    let corpus = flags.corpus.map(fs::canonicalize).transpose()?;
    let (scratch, duration) = (root.join("target/bench"), Duration::try_from_secs_f32(flags.seconds)?);
    fs::create_dir_all(&scratch)?;
    let bench = Bench { root, corpus, scratch, llvm, gfxobj, duration };

    println!("The best of the runs, as whole processes with their output discarded.\n");
    println!(
        "| {:56} | Cores |     gfxobj |        Peer |  Ratio | CPU ratio | gfxobj peak | Peer peak |",
        "Case"
    );
    println!(
        "|{:-<58}|-------|-----------:|------------:|-------:|----------:|------------:|----------:|",
        ""
    );
    let is_asked = |name: &str| flags.areas.is_empty() || flags.areas.iter().any(|area| area == name);
    cases::AREAS.iter().filter(|area| is_asked(area.0)).try_for_each(|area| area.1(&bench))
}

fn installed_llvm() -> Option<PathBuf> {
    let ask = |program| Command::new(program).arg("--bindir").output().ok();
    let answer = ["llvm-config-22", "llvm-config"].into_iter().find_map(ask)?;
    Some(String::from_utf8(answer.stdout).ok()?.trim().into())
}

/// Runs a command that prepares an input.
pub fn succeed(command: &mut Command) -> Result {
    let status = command.status().map_err(|error| format!("{command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?}: {status}").into()) }
}

impl Bench {
    /// `gfxobj TOOL`, ready for its arguments.
    pub fn gfxobj(&self, tool: &str) -> Command {
        let mut command = Command::new(&self.gfxobj);
        command.arg(tool).current_dir(&self.scratch);
        command
    }

    /// One of LLVM's programs, by its plain name.
    pub fn llvm(&self, program: &str) -> Command {
        let mut command = Command::new(self.llvm.join(program));
        command.current_dir(&self.scratch);
        command
    }

    /// A path in the folder that commands run in, which is kept between runs.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.join(name)
    }

    /// The file `name` in that folder; `make` writes it to the path that it is given, if it is not there.
    pub fn input(&self, name: &str, make: impl FnOnce(&Path) -> Result) -> Result<PathBuf> {
        let (path, unfinished) = (self.scratch(name), self.scratch(&format!("unfinished-{name}")));
        if !path.exists() {
            make(&unfinished)?;
            fs::rename(unfinished, &path)?;
        }
        Ok(path)
    }

    /// The files of the corpus, the largest first; none without `--corpus`.
    pub fn corpus_files(&self) -> Vec<PathBuf> {
        let files =
            self.corpus.iter().flat_map(WalkDir::new).flatten().filter(|item| item.file_type().is_file());
        let mut sized = Vec::from_iter(
            files.map(|item| (item.metadata().map_or(0, |file| file.len()), item.into_path())),
        );
        sized.sort_unstable();
        sized.into_iter().rev().map(|(_, path)| path).collect()
    }

    /// Times `gfxobj TOOL` and LLVM's `program` with the same arguments.
    pub fn compare_alike(
        &self,
        name: &str,
        cores: Cores,
        (tool, program): (&str, &str),
        args: &[&dyn AsRef<OsStr>],
    ) -> Result {
        self.compare(name, cores, self.gfxobj(tool).args(args), self.llvm(program).args(args))
    }

    /// Times two commands that do the same job, and prints their row. Both must succeed.
    pub fn compare(&self, name: &str, cores: Cores, ours: &mut Command, peer: &mut Command) -> Result {
        let (ours, peer) = (measure(ours, cores, self.duration)?, measure(peer, cores, self.duration)?);
        let [our_time, peer_time] = [ours.wall, peer.wall].map(|time| time.as_secs_f64() * 1e3);
        let (ratio, cpu_ratio) = (peer.wall.div_duration_f64(ours.wall), peer.cpu.div_duration_f64(ours.cpu));
        let [our_peak, peer_peak] = [ours.peak_bytes, peer.peak_bytes].map(|bytes| bytes as f64 / 1e6);
        println!(
            "| {name:56} | {:5} | {our_time:7.2} ms | {peer_time:8.1} ms | {ratio:6.1} | {cpu_ratio:9.1} \
             | {our_peak:8.1} MB | {peer_peak:6.1} MB |",
            cores.count()
        );
        Ok(())
    }
}
