//! What the commands that read any container share: their flags, the walk, progress and messages.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use gfxobj::analysis::{Program, Target};
use gfxobj::code_object::CodeObject;
use gfxobj::container::{Content, Damage, Entry, Input};
use gfxobj::selection::Selection;
use gfxobj::view::kernel_table::Source;
use gfxobj::view::{Format, counted};
use gfxobj_tool::{Context, Status, describe_io_error, parallel};

use super::editing::Held;
use super::messages::{program_name, say};

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);
const USUAL_WIDTH: usize = 80;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct InputFlags {
    /// Libraries, executables, archives, bundles, code objects, folders or file:// URIs; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub selection: SelectionFlags,
}

#[derive(Args, Default)]
pub struct SelectionFlags {
    /// Only this target: gfx90a takes all its variants, gfx90a:xnack- takes one [repeatable]
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',', value_parser = parse_target)]
    pub targets: Vec<Target>,
    /// Only this kernel: a short, demangled or mangled name, or else a regular expression [repeatable]
    #[arg(long = "kernel", value_name = "NAME")]
    pub kernels: Vec<String>,
}

/// Unknown processors pass, since a file may be newer than gfxobj; a mistaken setting does not.
pub fn parse_target(text: &str) -> Result<Target, String> {
    let text = text.trim().to_lowercase();
    match gfxobj::gpu::TargetId::after_triple(&text) {
        Ok(_) | Err(gfxobj::gpu::TargetIdError::UnknownProcessor(_)) => Ok(Target::named(&text)),
        Err(error) => Err(error.to_string()),
    }
}

#[derive(Args)]
pub struct FormatFlags {
    /// Write one array of flat objects
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Write comma-separated values
    #[arg(long)]
    csv: bool,
    /// Fit the table to this many columns; 0 cuts nothing [default: the terminal's]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
}

impl FormatFlags {
    pub fn format(&self, context: &Context<'_>) -> Format {
        let of_terminal = || {
            let given = context.env.get("COLUMNS").and_then(|columns| columns.to_str()?.parse().ok());
            given
                .or_else(|| terminal_size::terminal_size().map(|(width, _)| width.0.into()))
                .or(Some(USUAL_WIDTH))
        };
        let width =
            self.width.or_else(|| context.terminals.stdout.then(of_terminal)?).filter(|width| *width != 0);
        if self.json {
            Format::Json
        } else if self.csv {
            Format::Csv
        } else {
            Format::Table { width }
        }
    }
}

/// An entry of a chosen target.
pub struct Picked<'a> {
    pub entry: &'a Entry,
    pub target: Target,
    /// Which of the command's inputs it is from.
    pub input: usize,
    pub selection: &'a Selection,
    damage: &'a mut Vec<Damage>,
}

impl<'a> Picked<'a> {
    /// Reports something wrong with the entry, which makes the exit status 1.
    pub fn blame(&mut self, cause: impl Display) {
        self.damage.push(self.entry.damage(cause));
    }

    /// Where its kernels are from, for their rows.
    pub fn source(&self) -> Arc<Source> {
        Arc::new(Source { target: self.target.to_string(), object: self.entry.to_string() })
    }

    /// The code object, unless the entry is none or cannot hold a chosen kernel.
    pub fn object(&self) -> Option<CodeObject<'a>> {
        CodeObject::parse(self.entry.bytes()).ok().filter(|object| self.selection.may_take_from(object))
    }

    /// As [`object`](Self::object), with symbols and metadata read and their damage reported.
    pub fn program(&mut self) -> Option<Program<'a>> {
        let program = Program::new(self.object()?).inspect_err(|error| self.blame(error)).ok()?;
        program.problems.iter().for_each(|problem| self.blame(problem));
        Some(program)
    }
}

/// One command's walk over its inputs.
pub struct Survey {
    program: String,
    pub inputs: Vec<Input>,
    pub selection: Selection,
    /// The files that entries came from, also by way of a folder, a URI or a thin archive.
    read: HashSet<Arc<Path>>,
    /// Whether an input with only other things, such as bitcode, is an error, so that a gate does not pass it.
    pub needs_code_objects: bool,
    /// 1 once an error was reported.
    pub status: Status,
}

impl Survey {
    /// `args` are the tool's own, for its name.
    pub fn new(args: &[OsString], flags: InputFlags, context: &mut Context<'_>) -> Self {
        let program = program_name(args);
        let mut survey = Self {
            program,
            inputs: Vec::new(),
            selection: Selection::default(),
            read: HashSet::new(),
            needs_code_objects: false,
            status: 0,
        };
        for name in &flags.files {
            match (name == Path::new("-")).then(|| context.read_input(name)) {
                None => survey.inputs.push(Input::open(name, context.cwd)),
                Some(Ok(contents)) => {
                    survey.inputs.push(Input::from_contents(Path::new("<stdin>"), context.cwd, contents))
                }
                Some(Err(error)) => {
                    survey.error(context, format!("'<stdin>': {}", describe_io_error(&error)))
                }
            }
        }
        survey.selection = Selection::new(&survey.inputs, flags.selection.targets, &flags.selection.kernels);
        survey
    }

    /// Maps the entries of the chosen targets on all cores, and consumes the results in file order.
    ///
    /// Reports damage as it comes, and at the end inputs without GPU code and choices that matched nothing.
    pub fn run<T: Send>(
        &mut self,
        context: &mut Context<'_>,
        map: impl Fn(&mut Picked<'_>) -> Option<T> + Sync,
        mut consume: impl FnMut(T, &mut Context<'_>) -> io::Result<()>,
    ) {
        let entries = self.inputs.iter().enumerate().flat_map(|(index, input)| {
            let mut entries = input.entries();
            std::iter::from_fn(move || entries.next().map(|item| (index, entries.pending(), item)))
        });
        // For each input: the first of the kinds that it holds, where code objects and damage come first.
        let mut holds = vec![None::<Content>; self.inputs.len()];
        let entries = entries.inspect(|(input, _, item)| {
            let content = item.as_ref().map_or(Content::CodeObject, |entry| entry.slot.content);
            holds[*input] = Some(holds[*input].map_or(content, |known| known.min(content)));
            self.read.insert(item.as_ref().map_or_else(|damage| &damage.path, |entry| &entry.path).clone());
        });
        let selection = &self.selection;
        let examine = |(input, pending, item): (usize, usize, Result<Entry, Damage>)| {
            let mut damage = Vec::new();
            let result = match item.and_then(|entry| Ok((Target::of(&entry)?, entry))) {
                Ok((target, entry)) if selection.takes_target(&target) => {
                    let may_be_wanted =
                        entry.slot.content == Content::CodeObject || !selection.names_kernels();
                    let mut picked = Picked { entry: &entry, target, input, selection, damage: &mut damage };
                    may_be_wanted.then(|| map(&mut picked)).flatten()
                }
                Ok(_) => None,
                Err(error) => {
                    damage.push(error);
                    None
                }
            };
            (pending, damage, result)
        };

        let mut progress = Progress::new(context);
        let mut is_damaged = false;
        let outcome = parallel::map_in_order(entries, examine, |(pending, damage, result)| {
            for damage in damage {
                is_damaged = true;
                progress.clear(context.stderr);
                say(context.stderr, &self.program, "error", damage);
            }
            progress.advance(pending, context.stderr);
            result.map_or(Ok(()), |result| consume(result, context))
        });
        progress.clear(context.stderr);

        self.status |= Status::from(is_damaged);
        if outcome.is_err() {
            return self.check(outcome, context);
        }
        let lacks = self.inputs.iter().zip(holds).filter_map(|(input, holds)| {
            let lack = match holds {
                None => "no GPU code found".to_owned(),
                Some(other) if other != Content::CodeObject && self.needs_code_objects => {
                    format!("it holds {other}, but no code object")
                }
                Some(_) => return None,
            };
            Some(format!("'{}': {lack}", input.name.display()))
        });
        let mut errors = Vec::from_iter(lacks);
        errors.extend(self.selection.complaints(&self.inputs));
        errors.into_iter().for_each(|message| self.error(context, message));
    }

    pub fn error(&mut self, context: &mut Context<'_>, message: impl Display) {
        self.status = 1;
        say(context.stderr, &self.program, "error", message);
    }

    pub fn note(&self, context: &mut Context<'_>, message: impl Display) {
        say(context.stderr, &self.program, "note", message);
    }

    /// Reports that the inputs have none of `what`, unless an error has said why.
    pub fn lacks(&mut self, context: &mut Context<'_>, what: &str) {
        if self.status != 0 {
            return;
        }
        let inputs = match &self.inputs[..] {
            [only] => format!("'{}'", only.name.display()),
            all => format!("the {} inputs", all.len()),
        };
        self.error(context, format!("there are no {what} in {inputs}"));
    }

    /// Writes a whole file, or standard output for `-`, unless that would replace an input or another binary file.
    pub fn write(&mut self, context: &mut Context<'_>, path: &Path, bytes: &[u8]) {
        let named = self.inputs.iter().map(|input| input.name.as_path());
        let spared = context.spare_inputs(named.chain(self.read.iter().map(AsRef::as_ref)), path);
        let spared = spared.and_then(|()| match Held::at(context, path) {
            Held::Binary => {
                Err(io::Error::other("exists and holds binary data; remove it, or name another file"))
            }
            Held::Text | Held::Nothing => Ok(()),
        });
        if let Err(error) = spared.and_then(|()| context.write_output(path, bytes))
            && error.kind() != ErrorKind::BrokenPipe
        {
            self.error(context, format!("'{}': {}", path.display(), describe_io_error(&error)));
        }
    }

    /// Reports a failure to write. A closed pipe is none.
    pub fn check(&mut self, written: io::Result<()>, context: &mut Context<'_>) {
        if let Err(error) = written
            && error.kind() != ErrorKind::BrokenPipe
        {
            self.error(context, describe_io_error(&error));
        }
    }
}

/// One line on a terminal's standard error.
struct Progress {
    /// `None` if nobody is watching.
    next_draw: Option<Instant>,
    done: usize,
    is_drawn: bool,
}

impl Progress {
    fn new(context: &Context<'_>) -> Self {
        Self {
            next_draw: context.can_steer(context.terminals.stderr).then(|| Instant::now() + PATIENCE),
            done: 0,
            is_drawn: false,
        }
    }

    fn advance(&mut self, pending: usize, stderr: &mut dyn Write) {
        self.done += 1;
        if self.next_draw.is_some_and(|time| time <= Instant::now()) {
            let percent = 100 * self.done / (self.done + pending);
            let _ = stderr.write_all(
                format!("\r\x1b[Kread {} ({percent}%)\r", counted(self.done, "object")).as_bytes(),
            );
            (self.next_draw, self.is_drawn) = (Some(Instant::now() + REDRAW_INTERVAL), true);
        }
    }

    fn clear(&mut self, stderr: &mut dyn Write) {
        if std::mem::take(&mut self.is_drawn) {
            let _ = stderr.write_all(b"\r\x1b[K");
        }
    }
}
