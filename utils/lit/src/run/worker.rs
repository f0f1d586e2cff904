//! The process that tests run in, and its parent, the keeper.
//!
//! A watchdog thread ends the worker when a test runs out of time or the runner is gone, however that
//! came about. The keeper runs no test, so it outlives any crash, and then kills whatever is left.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gfxobj_tool::{Status, Tool};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::test::Runner;
use super::{Job, Outcome, Verdict, ourselves, receive, send};
use crate::config::Config;
use crate::shell::{Log, Toolbox, record_panics};
use crate::{lock, system};

pub(crate) const KEEPER_FLAG: &str = "--keep-a-worker";
pub(crate) const WORKER_FLAG: &str = "--serve-as-worker";

const TICK: Duration = Duration::from_millis(50);

/// When the running test began, and its limit.
type Running = Mutex<Option<(Instant, Option<Duration>)>>;

pub(crate) fn keep() -> Status {
    // Out of the terminal's reach: an interrupt must not stop the keeper before its work.
    let _ = rustix::process::setsid();
    system::adopt_orphans();
    let end = ourselves(WORKER_FLAG).and_then(|mut worker| worker.status());
    system::kill_descendants();
    let _ =
        writeln!(io::stderr(), "{}", end.map_or_else(|error| error.to_string(), |status| status.to_string()));
    system::kill_group(rustix::process::getpid());
    1
}

pub(crate) fn serve(tools: &[Tool]) -> Status {
    system::adopt_orphans();
    record_panics();
    let Err(error) = serve_jobs(tools);
    let _ = writeln!(io::stderr(), "{error}");
    1
}

fn serve_jobs(tools: &[Tool]) -> io::Result<std::convert::Infallible> {
    // The socket moves to a descriptor that no test can reach or inherit.
    let socket = Arc::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    let (running, log) = (Arc::new(Running::default()), Log::default());
    let shared = (socket.clone(), running.clone(), log.clone());
    std::thread::Builder::new().spawn(move || watch(&shared.0, &shared.1, &shared.2))?;

    let toolbox = Toolbox { tools, executable: std::env::current_exe()? };
    let mut runner = Runner::new(&toolbox, &log);
    let (mut requests, mut config) = (BufReader::new(&*socket), Arc::default());
    loop {
        let (mut job, new_config): (Job, Option<Config>) = receive(&mut requests)?;
        config = new_config.map_or(config, Arc::new);
        job.config = config.clone();
        *lock(&running) = Some((Instant::now(), job.settings.timeout));
        let outcome = runner.run(&job);
        *lock(&running) = None;
        system::kill_descendants();
        send(&*socket, &outcome)?;
    }
}

fn watch(socket: &File, running: &Running, log: &Log) {
    loop {
        std::thread::sleep(TICK);
        // Held to the end, so that the test cannot also answer.
        let running = lock(running);
        let Some((start, limit)) = *running else { continue };
        // While a test runs, all that can arrive is the end of the conversation.
        let abandoned = poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&Timespec::default()))
            .is_ok_and(|ready| ready > 0);
        let overdue = limit.filter(|limit| start.elapsed() >= *limit);
        if abandoned || overdue.is_some() {
            if let Some(limit) = overdue {
                let log = format!(
                    "Timeout: Reached timeout of {} seconds\n\n{}",
                    limit.as_secs(),
                    super::test::framed(&log.take())
                );
                let _ = send(socket, &Outcome::new(Verdict::Timeout, log));
            }
            std::process::exit(1);
        }
    }
}
