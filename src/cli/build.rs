//! `gfxobj build`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use clap::{CommandFactory, Parser};
use gfxobj::gpu::{Features, TargetId};
use gfxobj::rebuild::{BuildOptions, build};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::editing::spare_source;
use super::messages::{Failure, blame_io, conclude};
use super::processors::parse_target_id;

pub const TOOL: Tool = Tool { name: "build", links: &[], command: Flags::command, run };

/// Make a loadable code object from source, with no linker
#[derive(Parser)]
#[command(after_help = "The source comes from `gfxobj source`, from a compiler, or is written by hand.

Example:
  gfxobj build kernel.s -o kernel.co")]
struct Flags {
    /// The source; - is standard input. Side files and includes must be in its folder or below
    file: PathBuf,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The target of source without .amdgcn_target, as in gfx90a:xnack-
    #[arg(long, visible_alias = "target", value_name = "TARGET", value_parser = parse_target_id)]
    mcpu: Option<TargetId>,
    /// Features to turn on or off, such as +wavefrontsize64,+real-true16
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, value_delimiter = ',', value_parser = feature)]
    mattr: Vec<String>,
    /// Replace an output file that holds text
    #[arg(long)]
    force: bool,
}

/// A misspelt feature would give other code than was asked for.
fn feature(switch: &str) -> Result<String, String> {
    match Features::parse([switch]).except(Features::OF_ASSEMBLY).next() {
        Some(_) => Err(format!("the features are {}", Features::OF_ASSEMBLY.join(", "))),
        None => Ok(switch.to_owned()),
    }
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => {
            let outcome = build_file(&flags, context);
            conclude(args, context, outcome)
        }
        Err(status) => status,
    }
}

fn build_file(flags: &Flags, context: &mut Context<'_>) -> Result<(), Failure> {
    spare_source(context, &flags.output, flags.force)?;
    let source = context.read_input(&flags.file).map_err(|error| blame_io(&flags.file, &error))?;
    let shown_folder = flags.file.parent().unwrap_or(Path::new(""));
    let folder = context.resolve(shown_folder).join(".");
    let included = RefCell::new(BTreeSet::new());
    let read = |name: &str| {
        included.borrow_mut().insert(shown_folder.join(name));
        Ok((shown_folder.join(name).display().to_string(), read_inside(&folder, Path::new(name))?))
    };
    let options =
        BuildOptions { target: flags.mcpu, features: Features::parse(&flags.mattr), files: Some(&read) };
    let built = build(&flags.file.display().to_string(), &source, &options);
    let messages = String::from_iter(built.messages.iter().map(|message| format!("{message}\n")));
    let _ = context.stderr.write_all(messages.as_bytes());
    let bytes = built.bytes.ok_or(Failure(1, String::new()))?;
    let spared = if flags.force { Ok(()) } else { context.spare_inputs(&*included.borrow(), &flags.output) };
    spared
        .and_then(|()| context.write_output(&flags.output, &bytes))
        .map_err(|error| blame_io(&flags.output, &error))
}

/// Source may come from anyone, so it reads no file but those beside it, not even through a link.
fn read_inside(folder: &Path, name: &Path) -> io::Result<Vec<u8>> {
    let outside = || io::Error::new(ErrorKind::PermissionDenied, "it is outside the source's folder");
    if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(outside());
    }
    let path = folder.join(name).canonicalize()?;
    match path.starts_with(folder.canonicalize()?) {
        true if path.is_file() => std::fs::read(path),
        true => Err(io::Error::other("it is not a regular file")),
        false => Err(outside()),
    }
}
