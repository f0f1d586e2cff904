//! Timing one command.
//!
//! Linux counts the memory of the process that starts a program towards that program's peak, so each run is
//! started by a fresh copy of this one: `xtask time`.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::Result;

const FEWEST_RUNS: usize = 3;
/// After this long, fewer runs will do: chance matters little to so slow a command.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub enum Cores {
    One,
    All,
}

impl Cores {
    pub fn count(self) -> usize {
        if self == Self::One { 1 } else { std::thread::available_parallelism().map_or(1, usize::from) }
    }
}

/// Called before each run, and not timed: opens its standard input, or clears away its last output.
pub type Prepare<'a> = &'a dyn Fn(&mut Command) -> Result;

/// The least time and the most memory of several runs.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    /// User and system time, which other load on the machine changes less.
    pub cpu: Duration,
    pub peak_bytes: u64,
}

/// Repeats `command` for about `duration`.
pub fn measure(command: &Command, cores: Cores, duration: Duration, prepare: Prepare<'_>) -> Result<Cost> {
    let mut timer = Command::new(std::env::current_exe()?);
    timer.arg("time").args((cores == Cores::One).then_some("--one-core"));
    timer.arg("--").arg(command.get_program()).args(command.get_args());
    // cargo sets this, and a program that starts would search its folders for each library.
    timer.env_remove("LD_LIBRARY_PATH");
    timer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timer.current_dir(command.get_current_dir().unwrap_or(".".as_ref())).stdin(Stdio::null());

    let mut cost = Cost { wall: Duration::MAX, cpu: Duration::MAX, peak_bytes: 0 };
    let first_start = Instant::now();
    let time_for = |runs| if runs < FEWEST_RUNS { duration.max(PATIENCE) } else { duration };
    for _ in (0..).take_while(|&runs| first_start.elapsed() < time_for(runs)) {
        prepare(&mut timer)?;
        let said = timer.output()?;
        let figures = str::from_utf8(&said.stdout)?.split_whitespace().flat_map(str::parse);
        let [wall, cpu, peak_bytes] = Vec::from_iter(figures)[..] else {
            return Err(format!("{command:?}: {}", String::from_utf8_lossy(&said.stderr).trim()).into());
        };
        cost.wall = cost.wall.min(Duration::from_nanos(wall));
        cost.cpu = cost.cpu.min(Duration::from_nanos(cpu));
        cost.peak_bytes = cost.peak_bytes.max(peak_bytes);
    }
    Ok(cost)
}

#[derive(clap::Args)]
pub struct Flags {
    #[arg(long)]
    one_core: bool,
    program: OsString,
    args: Vec<OsString>,
}

/// Prints the nanoseconds of wall and CPU time that one run takes, and its peak in bytes.
pub fn time(flags: Flags) -> Result {
    if flags.one_core {
        keep_to_one_core()?;
    }
    let mut command = Command::new(flags.program);
    command.args(flags.args).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let run = command.spawn()?.wait4()?;
    let (wall, cpu) = (start.elapsed(), run.rusage.utime + run.rusage.stime);
    if !run.status.success() {
        return Err(run.status.to_string().into());
    }
    println!("{} {} {}", wall.as_nanos(), cpu.as_nanos(), run.rusage.maxrss);
    Ok(())
}

#[cfg(target_os = "linux")]
fn keep_to_one_core() -> Result {
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    Ok(sched_setaffinity(None, &one)?)
}

#[cfg(not(target_os = "linux"))]
fn keep_to_one_core() -> Result {
    Err("one-core cases need Linux".into())
}
