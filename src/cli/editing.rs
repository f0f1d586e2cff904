//! What `source`, `build` and `repack` share: how they report, and which files they may replace.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use gfxobj::view::printable;
use gfxobj_tool::{Context, Status, describe_io_error};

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

pub fn blame_io(path: &Path, error: &io::Error) -> Failure {
    if error.kind() == ErrorKind::BrokenPipe {
        Failure(0, String::new())
    } else {
        blame(path, describe_io_error(error))
    }
}

pub fn say(args: &[OsString], context: &mut Context<'_>, severity: &str, message: &str) {
    let name = args.first().map(|name| name.to_string_lossy()).unwrap_or_default();
    let _ = writeln!(context.stderr, "{name}: {severity}: {}", printable(message));
}

pub fn conclude(args: &[OsString], context: &mut Context<'_>, outcome: Result<(), Failure>) -> Status {
    let Err(Failure(status, message)) = outcome else { return 0 };
    if !message.is_empty() {
        say(args, context, "error", &message);
    }
    status
}

/// Refuses to write a binary over text, which may be source that someone has edited.
pub fn spare_source(context: &Context<'_>, output: &Path, force: bool) -> Result<(), Failure> {
    let path = context.resolve(output);
    let is_text = || {
        gfxobj_tool::Contents::open(&path).is_ok_and(|old| {
            !old.is_empty() && !old.starts_with(b"!<") && !old[..old.len().min(4096)].contains(&0)
        })
    };
    if !force && output != Path::new("-") && path.is_file() && is_text() {
        return Err(blame(output, "exists and holds text, perhaps edited source; --force replaces it"));
    }
    Ok(())
}
