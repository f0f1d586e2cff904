//! Running a pipeline.
//!
//! If no command needs a process, they run one after another on this thread, through memory.
//! Otherwise all run at once, through pipes, each built-in one on a thread.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Cursor, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use gfxobj_tool::{Context, Terminals};

use super::parse::{Command, Redirect, Stream, Word, quote};
use super::resolve::{Invocation, Program};
use super::streams::{Buffer, Sink, Source};
use super::{Exit, Shell, builtins};
use crate::{file_error, lock};

/// As much as a tool has in a process of its own.
const TOOL_STACK: usize = 8 << 20;
/// How long to wait for the end of output that a process left in the background may hold open.
const LONGEST_DRAIN: Duration = Duration::from_millis(250);
/// A panic counts as the crash that `abort` is.
const PANICKED: Exit = Exit::Signal(rustix::process::Signal::ABORT.as_raw());

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Keeps the messages of panics for the log of the test that caused them.
pub(crate) fn record_panics() {
    panic::set_hook(Box::new(|panic| *lock(&LAST_PANIC) = format!("{panic}\n")));
}

struct Stage<'a> {
    words: &'a [String],
    redirects: &'a [Redirect],
    invocation: Invocation,
    stdout: Buffer,
    stderr: Buffer,
}

struct Streams {
    stdin: Source,
    stdout: Sink,
    stderr: Sink,
}

impl Shell<'_> {
    pub(super) fn run_pipeline(&mut self, commands: &[Command]) -> Result<Exit, String> {
        let expand = |command: &Command| {
            command.words.iter().map(|word| self.expand(word)).collect::<Result<Vec<_>, _>>()
        };
        let lines = commands
            .iter()
            .map(|command| Ok(expand(command)?.concat()))
            .collect::<Result<Vec<_>, String>>()?;
        if let [words] = &lines[..]
            && self.change_state(words).inspect_err(|_| self.log_command(words))?
        {
            self.log_command(words);
            return Ok(Exit::SUCCESS);
        }
        let mut stages = Vec::new();
        for (words, command) in lines.iter().zip(commands) {
            let invocation = self.resolve(words).inspect_err(|_| self.log_command(words))?;
            let (stdout, stderr) = Default::default();
            stages.push(Stage { words, redirects: &command.redirects, invocation, stdout, stderr });
        }
        let any_process = stages.iter().any(|stage| stage.invocation.program.needs_process());
        let exits = if any_process { self.run_at_once(&stages)? } else { self.run_in_turn(&stages)? };
        let mut result = Exit::SUCCESS;
        for (stage, exit) in stages.iter().zip(exits) {
            let exit =
                stage.invocation.negations.iter().rev().fold(exit, |exit, negation| negation.apply(exit));
            self.log_stage(stage, exit);
            if !self.pipefail || !exit.succeeded() {
                result = exit;
            }
        }
        Ok(result)
    }

    fn run_in_turn(&self, stages: &[Stage<'_>]) -> Result<Vec<Exit>, String> {
        let piped = Buffer::default();
        let run = |(position, stage): (usize, &Stage<'_>)| {
            let stdin = Source::Bytes(Cursor::new(piped.take()));
            let stdout = (position + 1 < stages.len()).then(|| Sink::Piped(piped.clone()));
            Ok(call(&stage.invocation, self.connect(stage, stdin, stdout)?, &self.cwd))
        };
        stages.iter().enumerate().map(run).collect()
    }

    fn run_at_once(&self, stages: &[Stage<'_>]) -> Result<Vec<Exit>, String> {
        // Whatever can be refused comes first, so that nothing is left running.
        let (mut connected, mut stdin) = (Vec::new(), Source::empty());
        for (position, stage) in stages.iter().enumerate() {
            let pipe = (position + 1 < stages.len())
                .then(Sink::pipe)
                .transpose()
                .map_err(|error| error.to_string())?;
            let (next, stdout) = pipe.unzip();
            connected.push(self.connect(
                stage,
                std::mem::replace(&mut stdin, next.unwrap_or_else(Source::empty)),
                stdout,
            )?);
        }
        let (draining, drained) = mpsc::channel();
        let cwd = &self.cwd;
        let exits = thread::scope(|scope| {
            type Wait<'a> = Box<dyn FnOnce() -> io::Result<Exit> + 'a>;
            let mut running: Vec<io::Result<Wait<'_>>> = Vec::new();
            for (Stage { invocation, .. }, streams) in stages.iter().zip(connected) {
                running.push(match &invocation.program {
                    Program::External(file) | Program::Ourselves(file) => {
                        spawn(file, invocation, streams, cwd, &draining)
                            .map(|mut child| Box::new(move || child.wait().map(Exit::from)) as Wait<'_>)
                    }
                    _ => (thread::Builder::new().stack_size(TOOL_STACK))
                        .spawn_scoped(scope, move || call(invocation, streams, cwd))
                        .map(|thread| Box::new(move || Ok(thread.join().unwrap_or(PANICKED))) as Wait<'_>),
                });
            }
            running.into_iter().map(|wait| wait?()).collect::<Vec<_>>()
        });
        drop(draining);
        let _ = drained.recv_timeout(LONGEST_DRAIN);
        let name = |(exit, stage): (io::Result<Exit>, &Stage<'_>)| {
            exit.map_err(file_error(&stage.invocation.args[0]))
        };
        exits.into_iter().zip(stages).map(name).collect()
    }

    /// Applies the redirections. Without `stdout` or one of them, output goes to the log.
    fn connect(&self, stage: &Stage<'_>, mut stdin: Source, stdout: Option<Sink>) -> Result<Streams, String> {
        let open = |word: &Word, options: &std::fs::OpenOptions| match &self.expand(word)?[..] {
            [name] => options.open(self.cwd.join(name)).map_err(file_error(name)),
            _ => Err(format!("'{}': a redirection matches several files", word.text)),
        };
        let mut stdout = stdout.unwrap_or_else(|| Sink::Captured(stage.stdout.clone()));
        let mut stderr = Sink::Captured(stage.stderr.clone());
        for redirect in stage.redirects {
            match redirect {
                Redirect::Read(file) => stdin = Source::File(open(file, File::options().read(true))?),
                Redirect::Join(Stream::Stdout) => stdout = stderr.clone(),
                Redirect::Join(Stream::Stderr) => stderr = stdout.clone(),
                Redirect::Write { stream, file, append } => {
                    let file = open(
                        file,
                        File::options().create(true).write(true).append(*append).truncate(!append),
                    )?;
                    *if *stream == Stream::Stdout { &mut stdout } else { &mut stderr } =
                        Sink::File(file.into());
                }
            }
        }
        Ok(Streams { stdin, stdout, stderr })
    }

    fn log_command(&self, words: &[String]) {
        self.log.add(&["# executed command:"]);
        words.iter().for_each(|word| self.log.add(&[" ", &quote(word)]));
        self.log.add(&["\n"]);
    }

    fn log_stage(&self, stage: &Stage<'_>, exit: Exit) {
        self.log_command(stage.words);
        match &stage.invocation.program {
            Program::Builtin(_) => {}
            Program::Tool(_) | Program::Ourselves(_) => {
                self.log.add(&["# ran: built-in ", &stage.invocation.args[0], "\n"])
            }
            Program::External(file) => self.log.add(&["# ran: ", &file.to_string_lossy(), "\n"]),
        }
        let (stdout, stderr) = (stage.stdout.take(), stage.stderr.take());
        self.log.output("stdout", &stdout, exit);
        self.log.output("stderr", &stderr, exit);
        if !exit.succeeded() {
            if stdout.is_empty() && stderr.is_empty() {
                self.log.add(&["# note: command had no output on stdout or stderr\n"]);
            }
            self.log.add(&["# error: command failed with exit status: ", &exit.code().to_string(), "\n"]);
        }
    }
}

impl From<process::ExitStatus> for Exit {
    fn from(status: process::ExitStatus) -> Self {
        status.signal().map_or_else(|| Self::Status(status.code().unwrap_or(1)), Self::Signal)
    }
}

fn call(invocation: &Invocation, streams: Streams, cwd: &Path) -> Exit {
    let Streams { mut stdin, mut stdout, mut stderr } = streams;
    let mut context = Context {
        stdin: stdin.reader(),
        stdout: &mut stdout,
        stderr: &mut stderr,
        cwd,
        env: &invocation.environment,
        terminals: Terminals::default(),
    };
    let status = panic::catch_unwind(AssertUnwindSafe(|| match &invocation.program {
        Program::Tool(tool) => {
            (tool.run)(&Vec::from_iter(invocation.args.iter().map(OsString::from)), &mut context)
        }
        Program::Builtin(builtin) => builtins::run(*builtin, &invocation.args, &mut context),
        Program::Ourselves(_) | Program::External(_) => unreachable!("a process is spawned, not called"),
    }));
    status.map(|status| Exit::Status(status.into())).unwrap_or_else(|_| {
        let _ = write!(stderr, "{}: {}", invocation.args[0], lock(&LAST_PANIC));
        PANICKED
    })
}

fn spawn(
    file: &Path,
    invocation: &Invocation,
    streams: Streams,
    cwd: &Path,
    draining: &mpsc::Sender<()>,
) -> io::Result<process::Child> {
    let joined = streams.stdout.is(&streams.stderr);
    let stdout = streams.stdout.into_file(draining)?;
    let stderr = if joined { stdout.try_clone()? } else { streams.stderr.into_file(draining)? };
    let mut command = process::Command::new(file);
    if let Program::Ourselves(_) = invocation.program {
        command.arg0(&invocation.args[0]);
    }
    command.args(&invocation.args[1..]).current_dir(cwd).env_clear().envs(invocation.environment.to_map());
    command.stdin(streams.stdin.into_stdio()).stdout(stdout).stderr(stderr).spawn()
}
