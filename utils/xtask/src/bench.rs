//! The frame of the benchmark: finds the programs, and prints a row for each case.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use walkdir::WalkDir;

use crate::measure::{Cores, Cost, Prepare, measure};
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
    /// The binary to time, with the library and examples beside it [default: a fresh build]
    #[arg(long, value_name = "PATH")]
    gfxobj: Option<PathBuf>,
    /// The profile of the fresh build
    #[arg(long, default_value = "release", conflicts_with = "gfxobj")]
    profile: String,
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
    let llvm = flags.llvm.clone().or_else(installed_llvm).ok_or("llvm-config was not found: give --llvm")?;
    // This program is in the target folder's `debug`.
    let target = std::env::current_exe()?.with_file_name("..").canonicalize()?;
    let is_asked = |name: &str| flags.areas.is_empty() || flags.areas.iter().any(|area| area == name);
    let gfxobj = match &flags.gfxobj {
        Some(path) => path.canonicalize()?,
        None => {
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(["build", "--profile", &flags.profile, "--workspace", "--bin", "gfxobj"]);
            if is_asked("comgr") {
                cargo.args(["--lib", "--example", "rust_client"]);
            }
            succeed(cargo.current_dir(&root))?;
            target.join(&flags.profile).join("gfxobj")
        }
    };
    let corpus = flags.corpus.as_ref().map(fs::canonicalize).transpose()?;
    let (scratch, duration) = (target.join("bench"), Duration::try_from_secs_f32(flags.seconds)?);
    fs::create_dir_all(&scratch)?;
    let bench = Bench { root, corpus, scratch, llvm, gfxobj, duration };

    println!("The best of the runs, as whole processes with their output discarded.\n");
    print_row(["Case", "Cores", "gfxobj", "Peer", "Ratio", "CPU ratio", "gfxobj peak", "Peer peak"]);
    print_row(std::array::from_fn(|column| if column == 0 { "---" } else { "--:" }));
    // One area's failure leaves the others their rows.
    let failed = cases::AREAS
        .iter()
        .filter(|area| is_asked(area.0))
        .filter(|(name, run)| run(&bench).inspect_err(|error| eprintln!("{name}: {error}")).is_err());
    let failed = Vec::from_iter(failed.map(|area| area.0));
    if failed.is_empty() { Ok(()) } else { Err(format!("unfinished: {}", failed.join(", ")).into()) }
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

pub fn remove_folder(folder: &Path) -> Result {
    if folder.exists() { Ok(fs::remove_dir_all(folder)?) } else { Ok(()) }
}

impl Bench {
    /// Another product of the build that made the binary.
    pub fn built(&self, name: &str) -> Result<PathBuf> {
        let path = self.gfxobj.with_file_name("").join(name);
        if path.exists() { Ok(path) } else { Err(format!("{} was not built", path.display()).into()) }
    }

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
        self.compare_prepared(name, cores, ours, peer, &|_| Ok(()))
    }

    /// As [`compare`](Self::compare), for commands that need something done before each run.
    pub fn compare_prepared(
        &self,
        name: &str,
        cores: Cores,
        ours: &mut Command,
        peer: &mut Command,
        prepare: Prepare<'_>,
    ) -> Result {
        let [ours, peer] = [ours, peer].map(|command| measure(command, cores, self.duration, prepare));
        print_comparison(name, cores, ours?, peer?);
        Ok(())
    }

    /// Times a peer's command once, on all cores, and gives a function that prints a row against it.
    pub fn shared_peer(&self, peer: &mut Command) -> Result<impl Fn(&str, &mut Command) -> Result + use<'_>> {
        let cost = |command: &Command| measure(command, Cores::All, self.duration, &|_| Ok(()));
        let peer = cost(peer)?;
        Ok(move |name: &str, ours: &mut Command| {
            cost(ours).map(|ours| print_comparison(name, Cores::All, ours, peer))
        })
    }

    /// Times a command that has no peer.
    pub fn time_alone(&self, name: &str, ours: &mut Command, prepare: Prepare<'_>) -> Result {
        let ours = measure(ours, Cores::One, self.duration, prepare)?;
        print_row([name, "1", &time(ours), "", "", "", &peak(ours), ""]);
        Ok(())
    }
}

fn print_comparison(name: &str, cores: Cores, ours: Cost, peer: Cost) {
    let ratio = |time: fn(Cost) -> Duration| format!("{:.1}", time(peer).div_duration_f64(time(ours)));
    let [ratio, cpu_ratio] = [ratio(|cost| cost.wall), ratio(|cost| cost.cpu)];
    print_row([
        name,
        &cores.count().to_string(),
        &time(ours),
        &time(peer),
        &ratio,
        &cpu_ratio,
        &peak(ours),
        &peak(peer),
    ]);
}

fn time(cost: Cost) -> String {
    format!("{:.2} ms", cost.wall.as_secs_f64() * 1e3)
}

fn peak(cost: Cost) -> String {
    format!("{:.1} MB", cost.peak_bytes as f64 / 1e6)
}

fn print_row([name, figures @ ..]: [&str; 8]) {
    println!("| {name:56} |{}", String::from_iter(figures.map(|figure| format!(" {figure:>11} |"))));
}
