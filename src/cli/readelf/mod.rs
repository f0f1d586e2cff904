//! `gfxobj readelf` and `gfxobj readobj`, in place of llvm-readelf and llvm-readobj.

mod flags;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;

use clap::CommandFactory;
use gfxobj::analysis::Target;
use gfxobj::container::{Content, Entry, Input, Slot};
use gfxobj::listing::objdump::archive;
use gfxobj::listing::readelf::{self, Options, Output, Page, Parts, Severity, Style};
use gfxobj::parallel;
use gfxobj::selection::Selection;
use gfxobj_tool::{Contents, Context, Status, Tool, describe_io_error, parse_args};

use super::messages::{program_name, say};
use flags::Flags;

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
    let mut printer =
        Printer { program: program_name(args), context, subject: None, written: Ok(()), has_failed: false };
    let options = flags.options(style);
    if options.style == Style::Gnu && options.parts == Parts::default() && !flags.offloading {
        printer.say(Severity::Error, "nothing to show: give an option such as --notes or --all");
        return 1;
    }
    let mut stdin =
        flags.inputs.iter().any(|path| path == "-").then(|| Contents::read(printer.context.stdin));
    let selection = Selection::new(&[], flags.targets.clone(), &[]);
    let reader = Reader { selection, flags: &flags, options: &options, cwd: printer.context.cwd };
    let items = flags.inputs.iter().flat_map(|path| reader.items(path, stdin.take_if(|_| path == "-")));
    let mut items = items.peekable();
    let written = match (items.next(), items.peek()) {
        // Alone, a listing need not be kept until its turn.
        (Some(only), None) => printer.print(only.name(), |out| reader.list(&only, out)),
        (first, _) => parallel::map_in_order(
            first.into_iter().chain(items),
            |item| {
                let mut page = Page::default();
                reader.list(&item, &mut page);
                (item.name(), page)
            },
            |(name, page)| printer.print(name, |out| page.replay(out)),
        ),
    };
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

/// What one thread lists at a time.
enum Item<'a> {
    Elf { name: String, contents: Contents, titled: bool },
    Entry(Entry),
    Offloading(&'a Path, Contents),
    Failure(String),
}

impl Item<'_> {
    /// A failure's message already has it.
    fn name(&self) -> Option<String> {
        match self {
            Self::Elf { name, .. } => Some(name.clone()),
            Self::Entry(entry) => Some(super::objdump::entry_name(entry)),
            Self::Offloading(path, _) => Some(path.display().to_string()),
            Self::Failure(_) => None,
        }
    }
}

struct Reader<'a> {
    flags: &'a Flags,
    options: &'a Options,
    selection: Selection,
    cwd: &'a Path,
}

type Items<'a> = Box<dyn Iterator<Item = Item<'a>> + Send + 'a>;

impl<'a> Reader<'a> {
    /// ELF files and archives are listed as themselves; of other containers, the code objects are.
    fn items(&'a self, path: &'a Path, stdin: Option<io::Result<Contents>>) -> Items<'a> {
        let path = if stdin.is_some() { Path::new("<stdin>") } else { path };
        let contents = match stdin.unwrap_or_else(|| Contents::open(&self.cwd.join(path))) {
            Ok(contents) => contents,
            // It may be a folder or a URI.
            Err(_) => return self.entries(path, Input::open(path, self.cwd)),
        };
        if self.flags.offloading {
            return Box::new([Item::Offloading(path, contents)].into_iter());
        }
        match Content::of(&contents) {
            _ if self.flags.gpu || !self.flags.targets.is_empty() => {
                self.entries(path, Input::from_contents(path, self.cwd, contents))
            }
            Content::CodeObject | Content::OtherElf | Content::Cuda => {
                let (name, titled) = (path.display().to_string(), self.flags.inputs.len() > 1);
                Box::new([Item::Elf { name, contents, titled }].into_iter())
            }
            Content::Archive => Box::new(self.members(path, &contents).into_iter()),
            _ => self.entries(path, Input::from_contents(path, self.cwd, contents)),
        }
    }

    fn members(&self, path: &Path, bytes: &[u8]) -> Vec<Item<'a>> {
        let folder = self.cwd.join(path).with_file_name("");
        let members = archive::members(bytes, &folder).filter_map(|member| match member {
            Ok(member) => member.bytes.starts_with(&object::elf::ELFMAG).then(|| Item::Elf {
                name: format!("{}({})", path.display(), member.name),
                contents: Contents::Read(member.bytes.into_owned()),
                titled: true,
            }),
            Err(error) => Some(Item::Failure(format!("'{}': {error}", path.display()))),
        });
        members.collect()
    }

    fn entries(&'a self, path: &Path, input: Input) -> Items<'a> {
        let mut found = input.code_objects().peekable();
        let absence =
            found.peek().is_none().then(|| format!("'{}': it holds no AMD GPU code", path.display()));
        let items = found.filter_map(|entry| match entry {
            Ok(entry) if self.flags.targets.is_empty() => Some(Item::Entry(entry)),
            Ok(entry) => match Target::of(&entry) {
                Ok(target) => self.selection.takes_target(&target).then_some(Item::Entry(entry)),
                Err(damage) => Some(Item::Failure(damage.to_string())),
            },
            Err(damage) => Some(Item::Failure(damage.to_string())),
        });
        Box::new(items.chain(absence.map(Item::Failure)))
    }

    fn list(&self, item: &Item<'_>, out: &mut dyn Output) {
        let (bytes, titled) = match item {
            Item::Elf { contents, titled, .. } => (&contents[..], *titled),
            Item::Entry(entry) => (entry.bytes(), true),
            Item::Offloading(path, contents) => {
                let wanted = |slot: &Slot| {
                    let target = slot.claimed_target().map(Target::named);
                    self.flags.targets.is_empty()
                        || target.is_some_and(|target| self.selection.takes_target(&target))
                };
                readelf::offloading(path, contents, wanted, out);
                if !contents.starts_with(&object::elf::ELFMAG) {
                    return;
                }
                (&contents[..], self.flags.inputs.len() > 1)
            }
            Item::Failure(message) => return out.message(Severity::Error, message.clone()),
        };
        readelf::list(&item.name().unwrap_or_default(), bytes, self.options, titled, out);
    }
}

struct Printer<'a, 'streams> {
    program: String,
    context: &'a mut Context<'streams>,
    /// The file that messages are about.
    subject: Option<String>,
    written: io::Result<()>,
    has_failed: bool,
}

impl Output for Printer<'_, '_> {
    fn text(&mut self, text: &mut Vec<u8>) {
        if self.context.terminals.stdout {
            let is_harmful = |byte: &&mut u8| byte.is_ascii_control() && !b"\n\t".contains(byte);
            text.iter_mut().filter(is_harmful).for_each(|byte| *byte = b'?');
        }
        if self.written.is_ok() {
            self.written = self.context.stdout.write_all(text);
        }
    }

    fn message(&mut self, severity: Severity, text: String) {
        let subject = self.subject.as_ref().map(|name| format!("'{name}': ")).unwrap_or_default();
        if self.written.is_ok() {
            self.say(severity, &(subject + &text));
        }
    }
}

impl Printer<'_, '_> {
    fn print(&mut self, subject: Option<String>, list: impl FnOnce(&mut dyn Output)) -> io::Result<()> {
        self.subject = subject;
        list(self);
        std::mem::replace(&mut self.written, Ok(()))
    }

    fn say(&mut self, severity: Severity, message: &str) {
        self.has_failed |= severity == Severity::Error;
        let severity = if severity == Severity::Error { "error" } else { "warning" };
        say(self.context.stderr, &self.program, severity, message);
    }
}
