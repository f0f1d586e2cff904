use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use gfxobj_tool::{Context, Status, Tool, describe_io_error, parse_args};

pub const TOOL: Tool = Tool { name: "links", links: &[], command: Options::command, run };

/// Make links to this program under the names of the tools that it stands in for
#[derive(Parser)]
#[command(after_help = "Example:\n  gfxobj links build/bin && PATH=$PWD/build/bin:$PATH FileCheck --help")]
struct Options {
    /// Where to put the links; made if it is missing
    folder: PathBuf,
    /// Replace files, and links to other programs, that have those names
    #[arg(short, long)]
    force: bool,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let options: Options = match parse_args(args, context, super::USAGE_STATUS) {
        Ok(options) => options,
        Err(status) => return status,
    };
    let Err(error) = make_links(&context.resolve(&options.folder), options.force) else { return 0 };
    let (folder, cause) = (options.folder.display(), describe_io_error(&error));
    let _ = writeln!(context.stderr, "gfxobj links: error: '{folder}': {cause}");
    1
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
