//! Handing jobs to workers, and replacing those that die.

use std::io::{self, BufReader, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::{Job, KEEPER_FLAG, Outcome, Verdict, ourselves, receive, send};
use crate::config::Config;
use crate::{lock, system};

/// How often a wait for a worker looks at the clock and for a request to stop.
const TICK: Duration = Duration::from_millis(200);
const SLOW: Duration = Duration::from_secs(60);
/// A worker times its own tests. One that is this late is stuck or stopped.
const GRACE: Duration = Duration::from_secs(5);

/// News of the job at a position.
pub(crate) enum Event {
    Slow(usize, Duration),
    Finished(usize, Outcome),
}

/// Runs the jobs until `listen` returns false, which abandons those that are running.
pub(crate) fn run_all(jobs: &[Job], workers: usize, listen: &mut (dyn FnMut(Event) -> bool + Send)) {
    let (next, stopped, listen) = (AtomicUsize::new(0), AtomicBool::new(false), Mutex::new(listen));
    let tell = |event| {
        let mut listen = lock(&listen);
        if !stopped.load(Relaxed) && !listen(event) {
            stopped.store(true, Relaxed);
        }
    };
    let supervise = || {
        let mut worker = None;
        while let position = next.fetch_add(1, Relaxed)
            && let Some(job) = jobs.get(position).filter(|_| !stopped.load(Relaxed))
        {
            let (start, mut slow) = (Instant::now(), SLOW);
            let mut outcome = run_on(&mut worker, job, &mut || {
                if start.elapsed() >= slow {
                    tell(Event::Slow(position, slow));
                    slow *= 2;
                }
                !stopped.load(Relaxed)
                    && job.settings.timeout.is_none_or(|limit| start.elapsed() < limit.saturating_add(GRACE))
            });
            outcome.seconds = start.elapsed().as_secs_f64();
            tell(Event::Finished(position, outcome));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..workers {
            let _ = std::thread::Builder::new().spawn_scoped(scope, supervise);
        }
        supervise();
    });
}

/// Runs a job on the worker in `slot`, starting one if there is none, and leaves it there if it is sound.
fn run_on(slot: &mut Option<Worker>, job: &Job, keep_waiting: &mut dyn FnMut() -> bool) -> Outcome {
    let mut worker = match slot.take().map_or_else(Worker::start, Ok) {
        Ok(worker) => worker,
        Err(error) => {
            return Outcome::new(Verdict::Unresolved, format!("Cannot start a worker process: {error}"));
        }
    };
    match worker.ask(job, keep_waiting) {
        Ok(outcome) => {
            *slot = (outcome.verdict != Verdict::Timeout).then_some(worker);
            outcome
        }
        Err(error) if error.kind() == ErrorKind::TimedOut => {
            Outcome::new(Verdict::Timeout, "The test's process stopped answering")
        }
        Err(_) => Outcome::new(Verdict::Fail, worker.last_words()),
    }
}

struct Worker {
    keeper: Child,
    socket: UnixStream,
    /// The config that it was last sent.
    config: Option<Arc<Config>>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        let mut command = ourselves(KEEPER_FLAG)?;
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::piped());
        Ok(Self { keeper: command.spawn()?, socket, config: None })
    }

    fn ask(&mut self, job: &Job, keep_waiting: &mut dyn FnMut() -> bool) -> io::Result<Outcome> {
        let is_new =
            !self.config.replace(job.config.clone()).is_some_and(|older| Arc::ptr_eq(&older, &job.config));
        send(&self.socket, &(job, is_new.then_some(&*job.config)))?;
        receive(&mut BufReader::new(Patient { socket: &self.socket, keep_waiting }))
    }

    /// Why the worker died, as it and its keeper tell.
    fn last_words(&mut self) -> String {
        let mut words = Vec::new();
        if let Some(stderr) = &mut self.keeper.stderr
            && rustix::io::ioctl_fionbio(&*stderr, true).is_ok()
        {
            let _ = stderr.read_to_end(&mut words);
        }
        format!("The test's process died:\n{}", String::from_utf8_lossy(words.trim_ascii()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // The worker ends on hearing this, and the socket closes when the keeper has cleared up after it.
        let _ = self.socket.shutdown(std::net::Shutdown::Write);
        let _ = self
            .socket
            .set_read_timeout(Some(GRACE))
            .and_then(|()| io::copy(&mut self.socket, &mut io::sink()));
        system::kill_group(Pid::from_child(&self.keeper));
        let _ = self.keeper.kill().and_then(|()| self.keeper.wait());
    }
}

/// Reads through a socket's timeouts for as long as it is told to.
struct Patient<'a> {
    socket: &'a UnixStream,
    keep_waiting: &'a mut dyn FnMut() -> bool,
}

impl Read for Patient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.socket.read(buffer) {
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                Err(_) if !(self.keep_waiting)() => return Err(ErrorKind::TimedOut.into()),
                Err(_) => {}
                result => return result,
            }
        }
    }
}
