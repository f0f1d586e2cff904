//! `gfxobj completions`.

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::messages::{blame_io, conclude};

pub const TOOL: Tool = Tool { name: "completions", links: &[], command: Flags::command, run };

/// Print the script that completes gfxobj's commands and flags in a shell
#[derive(Parser)]
#[command(after_help = "Example:\n  gfxobj completions bash > gfxobj.bash   # source it from ~/.bashrc")]
struct Flags {
    /// The shell to write for
    shell: Shell,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut super::command(), "gfxobj", &mut script);
    let written = context.stdout.write_all(&script).map_err(|error| blame_io(Path::new("-"), &error));
    conclude(args, context, written)
}
