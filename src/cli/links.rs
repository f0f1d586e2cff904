//! `gfxobj links`.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::messages::{blame_io, conclude};

pub const TOOL: Tool = Tool { name: "links", links: &[], command: Flags::command, run };

/// Make links to this program under the names of the tools that it stands in for
#[derive(Parser)]
#[command(after_help = "Example:\n  gfxobj links tools && tools/llvm-objdump -d kernel.co")]
struct Flags {
    /// Where to put the links; made if it is missing
    folder: PathBuf,
    /// Replace files, and links to other programs, that have those names
    #[arg(short, long)]
    force: bool,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, super::USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let made = make_links(&context.resolve(&flags.folder), flags.force);
    conclude(args, context, made.map_err(|error| blame_io(&flags.folder, &error)))
}

fn make_links(folder: &Path, force: bool) -> io::Result<()> {
    let program = std::env::current_exe()?.canonicalize()?;
    let mut names: Vec<_> = super::programs().iter().flat_map(|tool| tool.links).copied().collect();
    names.retain(|name| !folder.join(name).canonicalize().is_ok_and(|file| file == program));

    // A link to another copy of gfxobj is ours to renew. Anything else may be LLVM's own tool.
    let is_foreign = |path: &Path| {
        path.symlink_metadata().is_ok()
            && !path.read_link().is_ok_and(|to| to.file_name() == program.file_name())
    };
    if let Some(name) = names.iter().find(|name| !force && is_foreign(&folder.join(name))) {
        return Err(io::Error::other(format!("another '{name}' is there; --force replaces it")));
    }
    fs::create_dir_all(folder)?;
    for path in names.iter().map(|name| folder.join(name)) {
        match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => std::os::unix::fs::symlink(&program, path)?,
        }
    }
    Ok(())
}
