use std::io::Write;
use std::sync::Mutex;

use gfxobj_tool::Context;

use crate::lock;
use crate::options::Options;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, clap::ValueEnum)]
pub(crate) enum Level {
    Note,
    Warning,
    Error,
}

/// The output streams, with a status line that stays below all else.
pub(crate) struct Console<'a> {
    state: Mutex<State<'a>>,
    least_level: Level,
    pub is_terminal: bool,
}

struct State<'a> {
    stdout: &'a mut (dyn Write + Send),
    stderr: &'a mut (dyn Write + Send),
    status: String,
    warnings: usize,
    errors: usize,
}

const ERASE_LINE: &str = "\r\x1b[K";

impl<'a> Console<'a> {
    pub fn new(context: &'a mut Context<'_>, options: &Options) -> Self {
        let is_terminal = context.can_steer(context.terminals.stdout);
        let state = State {
            stdout: context.stdout,
            stderr: context.stderr,
            status: String::new(),
            warnings: 0,
            errors: 0,
        };
        let least_level =
            options.diagnostic_level.unwrap_or(if options.quiet { Level::Error } else { Level::Note });
        Self { state: Mutex::new(state), least_level, is_terminal }
    }

    /// Calls `write` with the status line out of the way. The verdicts stand even if nobody reads them.
    fn above_status(&self, write: impl FnOnce(&mut State<'_>) -> std::io::Result<()>) {
        let state = &mut *lock(&self.state);
        if !state.status.is_empty() {
            let _ = state.stdout.write_all(ERASE_LINE.as_bytes());
        }
        let _ = write(state);
        let _ = state.stdout.write_all(state.status.as_bytes());
    }

    pub fn set_status(&self, status: String) {
        self.above_status(|state| {
            state.status = status;
            Ok(())
        });
    }

    pub fn print_error(&self, text: &str) {
        self.above_status(|state| state.stderr.write_all(text.as_bytes()));
    }

    pub fn had_errors(&self) -> bool {
        lock(&self.state).errors > 0
    }

    pub fn print_counts(&self) {
        self.above_status(|state| match (state.errors, state.warnings) {
            (0, 0) => Ok(()),
            (0, warnings) => writeln!(state.stderr, "\n{warnings} warning(s) in tests"),
            (errors, _) => writeln!(state.stderr, "\n{errors} error(s) in tests"),
        });
    }
}

/// What the console offers to configs.
pub(crate) trait Messages {
    fn print(&self, text: &str);

    fn diagnose_at(&self, level: Level, place: &str, message: &str);

    fn diagnose(&self, level: Level, message: &str) {
        self.diagnose_at(level, "", message);
    }
}

impl Messages for Console<'_> {
    fn print(&self, text: &str) {
        self.above_status(|state| state.stdout.write_all(text.as_bytes()));
    }

    fn diagnose_at(&self, level: Level, place: &str, message: &str) {
        let word = match level {
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Error => "error",
        };
        if level >= self.least_level {
            self.print_error(&format!(
                "lit: {place}{}{word}: {message}\n",
                if place.is_empty() { "" } else { ": " }
            ));
        }
        let mut state = lock(&self.state);
        state.warnings += usize::from(level == Level::Warning);
        state.errors += usize::from(level == Level::Error);
    }
}
