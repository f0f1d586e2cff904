//! `gfxobj source`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use gfxobj::analysis::{Program, Target};
use gfxobj::container::driver::to_editable_object;
use gfxobj::container::{Entry, Input};
use gfxobj::rebuild::{Selector, Source, SourceOptions, write_source};
use gfxobj::selection::Selection;
use gfxobj::view::counted;
use gfxobj_tool::{Contents, Context, OutputFile, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::messages::{Failure, blame, blame_io, conclude, program_name, say};
use super::survey::SelectionFlags;

pub const TOOL: Tool = Tool { name: "source", links: &[], command: Flags::command, run };

/// Write a code object as source that `build` turns back into the same bytes
#[derive(Parser)]
#[command(after_help = "Large sections, such as debug information, go into files beside the output.

Examples:
  gfxobj source kernel.co -o edited.s
  gfxobj source libkernels.so --target gfx1201 --kernel scale -o scale.s")]
struct Flags {
    /// A code object, or a file that holds some; - is standard input
    file: PathBuf,
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Which code object of a library: a target, a bundle's number, or both as in 3-gfx90a
    #[arg(long, value_name = "SELECTOR")]
    entry: Option<Selector>,
    #[command(flatten)]
    selection: SelectionFlags,
    /// Write source for plain llvm-mc and lld, and say what that loses
    #[arg(long)]
    portable: bool,
    /// Replace files that hold something else
    #[arg(long)]
    force: bool,
    /// Count instructions, annotations and addresses on standard error
    #[arg(long)]
    stats: bool,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => {
            let outcome = source(&flags, args, context);
            conclude(args, context, outcome)
        }
        Err(status) => status,
    }
}

fn choose(flags: &Flags, context: &mut Context<'_>) -> Result<Entry, Failure> {
    let input = [match flags.file.to_str() {
        Some("-") => Input::from_contents(
            &flags.file,
            context.cwd,
            context.read_input(&flags.file).map_err(|error| blame_io(&flags.file, &error))?,
        ),
        _ => Input::open(&flags.file, context.cwd),
    }];
    let selection = Selection::new(&input, flags.selection.targets.clone(), &flags.selection.kernels);
    let mut damage = None;
    let has_kernel = |entry: &Entry| {
        Program::parse(entry.bytes()).is_ok_and(|program| !selection.kernels_of(&program).is_empty())
    };
    let is_taken = |entry: &Entry| match Target::of(entry) {
        Ok(target) => {
            Ok(selection.takes_target(&target) && (!selection.names_kernels() || has_kernel(entry)))
        }
        Err(found) => Err(found),
    };
    let entries = input[0].entries().filter_map(|entry| {
        let taken = entry.and_then(|entry| Ok(is_taken(&entry)?.then_some(entry)));
        taken.map_err(|found| damage = damage.take().or(Some(found))).ok()?
    });
    flags.entry.clone().unwrap_or_default().choose(entries, None).map_err(|cause| {
        match (damage, selection.complaints(&input).pop()) {
            (Some(damage), _) => damage.to_string().into(),
            (None, Some(complaint)) => blame(&flags.file, complaint),
            (None, None) => blame(&flags.file, cause.replace("; name one", "; with --entry, name one")),
        }
    })
}

fn source(flags: &Flags, args: &[OsString], context: &mut Context<'_>) -> Result<(), Failure> {
    let entry = choose(flags, context)?;
    let explain = |error: io::Error| match error.kind() {
        ErrorKind::InvalidData => entry.damage(error).to_string().into(),
        _ => blame_io(&flags.output, &error),
    };
    let object = match entry.driver_format() {
        Some(format) if !flags.portable => to_editable_object(format, entry.stored_bytes())
            .map_err(|error| entry.damage(error).to_string())?
            .into(),
        _ => Cow::from(entry.bytes()),
    };
    let mut options = SourceOptions { portable: flags.portable, side_stem: None };
    let path = context.resolve(&flags.output);
    let source = if flags.output == Path::new("-") {
        write_source(&object, &options, context.stdout).map_err(explain)?
    } else {
        let has_folder = !path.exists() || path.is_file();
        options.side_stem =
            flags.output.file_stem().filter(|_| has_folder).map(|stem| stem.to_string_lossy().into_owned());
        let mut text = Guarded::create(&path, flags.force).map_err(explain)?;
        let source = write_source(&object, &options, &mut text).map_err(explain)?;
        let mut files = vec![(flags.output.clone(), text)];
        for side in &source.side_files {
            let shown = flags.output.with_file_name(&side.name);
            let file = Guarded::create(&context.resolve(&shown), flags.force)
                .and_then(|mut file| file.write_all(side.bytes).map(|()| file));
            files.push((shown.clone(), file.map_err(|error| blame_io(&shown, &error))?));
        }
        if let Some((shown, _)) = files.iter().find(|(_, file)| file.would_destroy()) {
            return Err(blame(shown, "exists and holds something else; --force replaces it"));
        }
        // The source comes last, so that it never names a file that is not there.
        files
            .into_iter()
            .rev()
            .try_for_each(|(shown, file)| file.file.commit().map_err(|error| blame_io(&shown, &error)))?;
        source
    };
    report(&source, flags, args, context);
    Ok(())
}

fn report(source: &Source<'_>, flags: &Flags, args: &[OsString], context: &mut Context<'_>) {
    let counts = source.statistics;
    let mut note = |message: String| say(context.stderr, &program_name(args), "note", message);
    for loss in &source.losses {
        note(format!("portable source loses {loss}"));
    }
    if counts.unresolved != 0 && !flags.portable {
        let uses = counted(counts.unresolved, "use");
        let advice = "see .gfxobj_unresolved before moving code or data";
        note(format!("{uses} of the program counter could not be followed; {advice}"));
    }
    if flags.stats {
        let _ = writeln!(
            context.stderr,
            "instructions: {}\nraw: {}\nwith ignored bits: {}\nunchecked: {}\naddresses: {}\nunresolved: {}",
            counts.instructions,
            counts.raw,
            counts.with_ignored_bits,
            counts.unchecked,
            counts.addresses,
            counts.unresolved
        );
    }
}

/// An output that is compared, as it is written, with the file that it would replace.
struct Guarded {
    file: OutputFile,
    older: Option<Contents>,
    /// How much is written, until it differs.
    same: Option<usize>,
}

impl Guarded {
    fn create(path: &Path, force: bool) -> io::Result<Self> {
        let older = (!force && path.is_file())
            .then(|| Contents::open(path))
            .transpose()?
            .filter(|older| !older.is_empty());
        Ok(Self { file: OutputFile::create(path)?, older, same: Some(0) })
    }

    fn would_destroy(&self) -> bool {
        self.older.as_ref().is_some_and(|older| self.same != Some(older.len()))
    }
}

impl Write for Guarded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_all(bytes)?;
        let goes_on =
            |&same: &usize| self.older.as_ref().is_some_and(|older| older[same..].starts_with(bytes));
        self.same = self.same.filter(goes_on).map(|same| same + bytes.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
