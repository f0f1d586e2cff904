//! A listing with its warnings and errors.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use gfxobj::listing::objdump::{Error, Output, Result};

use crate::cli::messages::say;

/// The two streams, kept in step.
pub struct Report<'a> {
    stdout: BufWriter<&'a mut (dyn Write + Send)>,
    stderr: &'a mut (dyn Write + Send),
    program: String,
    /// What is being listed.
    file: String,
    pub has_failed: bool,
}

impl<'a> Report<'a> {
    pub fn new(
        program: String,
        stdout: &'a mut (dyn Write + Send),
        stderr: &'a mut (dyn Write + Send),
    ) -> Self {
        let stdout = BufWriter::with_capacity(64 << 10, stdout);
        Self { stdout, stderr, program, file: String::new(), has_failed: false }
    }

    pub fn say(&mut self, severity: &str, message: impl Display) {
        let _ = self.stdout.flush();
        say(self.stderr, &self.program, severity, message);
    }

    pub fn fail(&mut self, message: impl Display) {
        self.has_failed = true;
        self.say("error", message);
    }

    /// Runs `list` on the file called `name`. Only a failure to write ends the run.
    pub fn on_file(&mut self, name: &str, list: impl FnOnce(&mut Self) -> Result) -> io::Result<()> {
        name.clone_into(&mut self.file);
        match list(self) {
            Ok(()) => {}
            Err(Error::Write(error)) => return Err(error),
            Err(error) => self.fail(format!("'{name}': {error}")),
        }
        Ok(())
    }
}

impl Write for Report<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

impl Output for Report<'_> {
    fn warn(&mut self, message: &str) {
        self.say("warning", format!("'{}': {message}", self.file));
    }
}
