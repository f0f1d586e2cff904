//! How commands report errors, warnings and notes.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use gfxobj::view::printable;
use gfxobj_tool::{Context, Status, describe_io_error};

/// What a tool was called as, from its arguments: `gfxobj list`, or a link's name.
pub fn program_name(args: &[OsString]) -> String {
    args.first().and_then(|name| Path::new(name).file_stem()).unwrap_or_default().display().to_string()
}

/// Writes one line, whatever the message quotes from a file.
pub fn say(stderr: &mut dyn Write, program: &str, severity: &str, message: impl Display) {
    let line = format!("{program}: {severity}: {}\n", printable(&message.to_string()));
    let _ = stderr.write_all(line.as_bytes());
}

/// Why a command gives up; empty if that was said already, or needs no saying.
pub struct Failure(pub Status, pub String);

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(1, message)
    }
}

pub fn blame(path: &Path, cause: impl Display) -> Failure {
    format!("'{}': {cause}", path.display()).into()
}

/// A closed pipe ends a command, but is no fault.
pub fn blame_io(path: &Path, error: &io::Error) -> Failure {
    if error.kind() == ErrorKind::BrokenPipe {
        Failure(0, String::new())
    } else {
        blame(path, describe_io_error(error))
    }
}

/// Reports how a command ended, and gives its exit status.
pub fn conclude(args: &[OsString], context: &mut Context<'_>, outcome: Result<(), Failure>) -> Status {
    let Err(Failure(status, message)) = outcome else { return 0 };
    if !message.is_empty() {
        say(context.stderr, &program_name(args), "error", message);
    }
    status
}
