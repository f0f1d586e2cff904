//! Timing one command.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::Result;

const FEWEST_RUNS: usize = 3;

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

/// The least time and the most memory of several runs.
pub struct Cost {
    pub wall: Duration,
    /// User and system time, which other load on the machine changes less.
    pub cpu: Duration,
    pub peak_bytes: u64,
}

/// Repeats `command` for about `duration`.
pub fn measure(command: &mut Command, cores: Cores, duration: Duration) -> Result<Cost> {
    // A child inherits the cores of the thread that starts it.
    let measured = std::thread::scope(|scope| {
        scope
            .spawn(|| repeat(command, cores, duration).map_err(|error| format!("{command:?}: {error}")))
            .join()
    });
    Ok(measured.map_err(|_| "measuring panicked")??)
}

fn repeat(command: &mut Command, cores: Cores, duration: Duration) -> Result<Cost> {
    if cores == Cores::One {
        keep_to_one_core()?;
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut cost = Cost { wall: Duration::MAX, cpu: Duration::MAX, peak_bytes: 0 };
    let first_start = Instant::now();
    for _ in (0..).take_while(|&runs| runs < FEWEST_RUNS || first_start.elapsed() < duration) {
        let start = Instant::now();
        let run = command.spawn()?.wait4()?;
        cost.wall = cost.wall.min(start.elapsed());
        cost.cpu = cost.cpu.min(run.rusage.utime + run.rusage.stime);
        cost.peak_bytes = cost.peak_bytes.max(run.rusage.maxrss);
        if !run.status.success() {
            return Err(run.status.to_string().into());
        }
    }
    Ok(cost)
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
