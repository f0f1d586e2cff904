//! `gfxobj man`.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap::builder::Resettable;
use clap::{Command, CommandFactory, Parser};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::messages::{Failure, blame_io, conclude};

pub const TOOL: Tool = Tool { name: "man", links: &[], command: Flags::command, run };

/// Write a man page for gfxobj, and one for each command
#[derive(Parser)]
#[command(after_help = "Example:\n  gfxobj man share/man/man1   # then: man -M share/man gfxobj-objdump")]
struct Flags {
    /// Where to put the pages; made if it is missing
    folder: PathBuf,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let written = write_pages(&flags.folder, context);
    conclude(args, context, written)
}

fn write_pages(folder: &Path, context: &mut Context<'_>) -> Result<(), Failure> {
    std::fs::create_dir_all(context.resolve(folder)).map_err(|error| blame_io(folder, &error))?;
    let mut root = super::command().disable_help_subcommand(true);
    root.build();
    for command in root.get_subcommands().chain([&root]) {
        // clap_mangen would run the examples together into one paragraph.
        let man = Man::new(command.clone().after_help(Resettable::Reset).version(Resettable::Reset))
            .source(format!("gfxobj {}", env!("CARGO_PKG_VERSION")));
        let (path, mut page) = (folder.join(man.get_filename()), Vec::new());
        man.render(&mut page)
            .and_then(|()| write_examples(command, &mut page))
            .and_then(|()| context.write_output(&path, &page))
            .map_err(|error| blame_io(&path, &error))?;
    }
    Ok(())
}

/// The end of `--help`: notes, and examples, which are indented and keep their lines.
fn write_examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("SH", ["USAGE"]);
    for line in command.get_after_help().map(ToString::to_string).unwrap_or_default().lines() {
        roff.control(if line.starts_with(' ') { "nf" } else { "fi" }, []).text([roman(line)]);
    }
    roff.to_writer(page)
}
