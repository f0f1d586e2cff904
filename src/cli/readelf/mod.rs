//! `gfxobj readelf` and `gfxobj readobj`, in place of llvm-readelf and llvm-readobj.

mod flags;
mod reader;

use std::ffi::OsString;
use std::io::{self, BufWriter, ErrorKind, Write};

use clap::CommandFactory;
use gfxobj::listing::readelf::{Output, Parts, Severity, Style};
use gfxobj::selection::Selection;
use gfxobj_tool::{Contents, Context, Status, Tool, describe_io_error, parallel, parse_args};

use super::messages::{program_name, say};
use flags::Flags;
use reader::{Reader, Task, batches};

pub const READELF: Tool = Tool {
    name: "readelf",
    links: &["llvm-readelf"],
    command: Flags::command,
    run: |args, context| run(args, context, Style::Gnu),
};

pub const READOBJ: Tool = Tool {
    name: "readobj",
    links: &["llvm-readobj"],
    command: || Flags::command().about("As readelf, in nested fields instead of tables"),
    run: |args, context| run(args, context, Style::Llvm),
};

fn run(args: &[OsString], context: &mut Context<'_>, style: Style) -> Status {
    let flags: Flags = match parse_args(&ungroup(args), context, 1) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut printer = Printer {
        program: program_name(args),
        stdout: BufWriter::with_capacity(64 << 10, context.stdout),
        stderr: context.stderr,
        is_terminal: context.terminals.stdout,
        subject: None,
        written: Ok(()),
        has_failed: false,
    };
    let options = flags.options(style);
    if options.style == Style::Gnu && options.parts == Parts::default() && !flags.offloading {
        printer.say(Severity::Error, "nothing to show: give an option such as --notes or --all");
        return 1;
    }
    let mut stdin = flags.inputs.iter().any(|path| path == "-").then(|| Contents::read(context.stdin));
    let selection = Selection::new(&[], flags.targets.clone(), &[]);
    let reader = Reader { selection, flags: &flags, options: &options, cwd: context.cwd };
    let tasks = flags.inputs.iter().flat_map(|path| reader.tasks(path, stdin.take_if(|_| path == "-")));
    let mut tasks = tasks.peekable();
    let written = match (tasks.next(), tasks.peek()) {
        // Alone, a listing need not be kept until its turn.
        (Some(Task::List(only)), None) => printer.print(only.name(), |out| reader.list(&only, out)),
        (first, _) => parallel::map_in_order(
            batches(first.into_iter().chain(tasks)),
            |batch| reader.pages(batch),
            |pages| {
                pages.into_iter().try_for_each(|(name, page)| printer.print(name, |out| page.replay(out)))
            },
        ),
    };
    let written = written.and_then(|()| printer.stdout.flush());
    if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        printer.say(Severity::Error, &format!("cannot write the listing: {}", describe_io_error(&error)));
    }
    reader.selection.complaints(&[]).iter().for_each(|complaint| printer.say(Severity::Error, complaint));
    printer.has_failed.into()
}

/// Here `-sr` is two short flags, although `--sr` is a long one.
fn ungroup(args: &[OsString]) -> Vec<OsString> {
    let split = |arg: &OsString| match arg.to_str() {
        Some("-sr") => vec!["-s".into(), "-r".into()],
        Some("-sd") => vec!["-s".into(), "-d".into()],
        _ => vec![arg.clone()],
    };
    args.iter().flat_map(split).collect()
}

struct Printer<'a> {
    program: String,
    stdout: BufWriter<&'a mut (dyn Write + Send)>,
    stderr: &'a mut (dyn Write + Send),
    is_terminal: bool,
    /// The file that messages are about.
    subject: Option<String>,
    written: io::Result<()>,
    has_failed: bool,
}

impl Output for Printer<'_> {
    fn text(&mut self, text: &mut Vec<u8>) {
        if self.is_terminal {
            let is_harmful = |byte: &&mut u8| byte.is_ascii_control() && !b"\n\t".contains(byte);
            text.iter_mut().filter(is_harmful).for_each(|byte| *byte = b'?');
        }
        if self.written.is_ok() {
            self.written = self.stdout.write_all(text);
        }
    }

    fn message(&mut self, severity: Severity, text: String) {
        let subject = self.subject.as_ref().map(|name| format!("'{name}': ")).unwrap_or_default();
        if self.written.is_ok() {
            self.say(severity, &(subject + &text));
        }
    }
}

impl Printer<'_> {
    fn print(&mut self, subject: Option<String>, list: impl FnOnce(&mut dyn Output)) -> io::Result<()> {
        self.subject = subject;
        list(self);
        std::mem::replace(&mut self.written, Ok(()))
    }

    fn say(&mut self, severity: Severity, message: &str) {
        self.has_failed |= severity == Severity::Error;
        let severity = if severity == Severity::Error { "error" } else { "warning" };
        // Should this fail, so does the next write.
        let _ = self.stdout.flush();
        say(self.stderr, &self.program, severity, message);
    }
}
