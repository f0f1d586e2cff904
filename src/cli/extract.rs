//! `gfxobj extract`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use gfxobj::container::{Content, Entry, Input};
use gfxobj::view::{byte_size, counted, printable};
use gfxobj_tool::{Contents, Context, StagedFile, Status, Tool, describe_io_error, parallel, parse_args};

use super::USAGE_STATUS;
use super::survey::{InputFlags, Picked, Survey};

pub const TOOL: Tool = Tool { name: "extract", links: &[], command: Flags::command, run };

/// Of a file's, member's or target's name in a new file's name.
const LONGEST_PART: usize = 72;
/// A file that waits for its name stays open. With more cores, too many could, so one thread writes them all.
const MOST_WRITING_CORES: usize = 32;

/// Write each code object to a file of its own
#[derive(Parser)]
#[command(after_help = "Files are named BUNDLE-TARGET.co, as in 007-gfx90a_xnack-.co.

Example:
  gfxobj extract libkernels.so --target gfx90a -o objects")]
struct Flags {
    #[command(flatten)]
    input: InputFlags,
    /// The folder to write to; it is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also write entries that are not code objects, such as bitcode and SPIR-V
    #[arg(long)]
    all: bool,
    /// Replace files of the same name that hold something else
    #[arg(long)]
    force: bool,
}

/// An entry whose file does not have its name yet.
struct Staged {
    entry: Entry,
    stem: String,
    /// `None` until it is written.
    file: Option<io::Result<StagedFile>>,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut survey = Survey::new(args, flags.input, context);
    survey.inputs = survey.inputs.into_iter().map(Input::verify_hashes).collect();
    let names_files = survey.inputs.len() > 1 || survey.inputs.iter().any(Input::is_many_files);
    let folder = context.resolve(&flags.output);
    let blame =
        |path: &Path, error| io::Error::other(format!("'{}': {}", path.display(), describe_io_error(&error)));

    let stage = |picked: &mut Picked<'_>| {
        if picked.selection.names_kernels() && picked.selection.kernels_of(&picked.program()?).is_empty() {
            return None;
        }
        let entry = picked.entry;
        Some((flags.all || entry.slot.content == Content::CodeObject).then(|| Staged {
            entry: entry.clone(),
            stem: stem(entry, &picked.target.to_string(), names_files),
            file: (parallel::cores() <= MOST_WRITING_CORES).then(|| write_unnamed(&folder, entry.bytes())),
        }))
    };
    let (mut names, mut bytes, mut skipped, mut kept) = (UniqueNames::default(), 0, 0, Vec::new());
    survey.run(context, stage, |staged, _| {
        let Some(Staged { entry, stem, file }) = staged else {
            skipped += 1;
            return Ok(());
        };
        let file = file.unwrap_or_else(|| write_unnamed(&folder, entry.bytes()));
        let file = file.map_err(|error| blame(&flags.output, error))?;
        let name = names.take(&stem, extension(entry.slot.content));
        let shown = flags.output.join(&name);
        let placed = put_in_place(file, entry.bytes(), &folder.join(name), flags.force);
        match placed.map_err(|error| blame(&shown, error))? {
            true => bytes += entry.bytes().len() as u64,
            false => kept.push(shown),
        }
        Ok(())
    });

    for path in &kept {
        survey.error(
            context,
            format!("'{}': exists and holds something else; --force replaces it", path.display()),
        );
    }
    if skipped != 0 {
        survey.note(
            context,
            format!(
                "left out {} of other kinds, such as bitcode; --all writes them",
                counted(skipped, "item")
            ),
        );
    }
    let count = names.0.len() - kept.len();
    if count != 0 {
        let line =
            format!("wrote {} ({}) to {}", counted(count, "file"), byte_size(bytes), flags.output.display());
        let written = writeln!(context.stdout, "{}", printable(&line));
        survey.check(written, context);
    } else {
        survey.lacks(context, "code objects");
    }
    survey.status
}

fn write_unnamed(folder: &Path, bytes: &[u8]) -> io::Result<StagedFile> {
    let create = || StagedFile::create_in(folder);
    let mut staged = create().or_else(|_| fs::create_dir_all(folder).and_then(|()| create()))?;
    staged.reserve(bytes.len());
    staged.file().write_all(bytes)?;
    Ok(staged)
}

/// False if something else has the name. Naming a file never writes through a link that is there.
fn put_in_place(staged: StagedFile, bytes: &[u8], path: &Path, force: bool) -> io::Result<bool> {
    match if force { staged.replace(path) } else { staged.add_as(path) } {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Ok(path.is_file() && *Contents::open(path)? == *bytes)
        }
        placed => placed.map(|()| true),
    }
}

fn stem(entry: &Entry, target: &str, names_files: bool) -> String {
    let without_extension = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let file = (names_files || entry.is_whole_file()).then(|| without_extension(&entry.path));
    let member = entry.slot.member().map(|member| without_extension(Path::new(member)));
    let place = (!entry.is_whole_file()).then(|| {
        [format!("{:03}", entry.slot.group), entry.slot.claimed_target().unwrap_or(target).to_owned()]
    });
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "+-_.".contains(character);
    let clean =
        |part: String| part.chars().take(LONGEST_PART).map(|c| if is_safe(c) { c } else { '_' }).collect();
    let parts: Vec<String> =
        file.into_iter().chain(member).chain(place.into_iter().flatten()).map(clean).collect();
    let stem = parts.join("-");
    // Neither hidden, nor like a flag.
    if stem.is_empty() || stem.starts_with(['.', '-']) { format!("_{stem}") } else { stem }
}

fn extension(content: Content) -> &'static str {
    match content {
        Content::CodeObject => "co",
        Content::Bitcode => "bc",
        Content::SpirV => "spv",
        Content::Archive => "a",
        Content::Text => "txt",
        _ => "bin",
    }
}

/// Each name given out, in lower case for file systems that ignore case, with how often it was asked for.
#[derive(Default)]
struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    fn take(&mut self, stem: &str, extension: &str) -> String {
        let name = format!("{stem}.{extension}");
        let uses = self.0.entry(name.to_lowercase()).or_default();
        *uses += 1;
        match *uses {
            1 => name,
            // No stem has a tilde of its own.
            uses => self.take(&format!("{stem}~{uses}"), extension),
        }
    }
}
