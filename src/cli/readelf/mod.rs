//! `gfxobj readelf` and `gfxobj readobj`, in place of llvm-readelf and llvm-readobj.

mod flags;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;

use clap::CommandFactory;
use gfxobj::analysis::Target;
use gfxobj::container::{Content, Entry, Input, Slot};
use gfxobj::listing::objdump::archive;
use gfxobj::listing::readelf::{self, Options, Page, Parts, Severity, Style};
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
    let mut printer = Printer { program: program_name(args), context, has_failed: false };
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
    let written = parallel::map_in_order(items, |item| reader.list(item), |listed| printer.print(listed));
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

/// A page and the name of its file, or a message that already names it.
type Listed = Result<(String, Page), String>;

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
        let is_code = |entry: &Entry| entry.slot.content == Content::CodeObject;
        let mut found = input.entries().filter(move |entry| entry.as_ref().map_or(true, is_code)).peekable();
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

    fn list(&self, item: Item<'_>) -> Listed {
        let mut page = Page::default();
        let (name, bytes, titled) = match &item {
            Item::Elf { name, contents, titled } => (name.clone(), &contents[..], *titled),
            Item::Entry(entry) => (super::objdump::entry_name(entry), entry.bytes(), true),
            Item::Offloading(path, contents) => {
                let wanted = |slot: &Slot| {
                    let target = slot.claimed_target().map(Target::named);
                    self.flags.targets.is_empty()
                        || target.is_some_and(|target| self.selection.takes_target(&target))
                };
                readelf::offloading(path, contents, wanted, &mut page);
                if !contents.starts_with(&object::elf::ELFMAG) {
                    return Ok((path.display().to_string(), page));
                }
                (path.display().to_string(), &contents[..], self.flags.inputs.len() > 1)
            }
            Item::Failure(message) => return Err(message.clone()),
        };
        readelf::list(&name, bytes, self.options, titled, &mut page);
        Ok((name, page))
    }
}

struct Printer<'a, 'streams> {
    program: String,
    context: &'a mut Context<'streams>,
    has_failed: bool,
}

impl Printer<'_, '_> {
    fn print(&mut self, listed: Listed) -> io::Result<()> {
        let (name, mut page) = match listed {
            Ok(listed) => listed,
            Err(message) => {
                self.say(Severity::Error, &message);
                return Ok(());
            }
        };
        if self.context.terminals.stdout {
            let is_harmful = |byte: &&mut u8| byte.is_ascii_control() && !b"\n\t".contains(byte);
            page.text.iter_mut().filter(is_harmful).for_each(|byte| *byte = b'?');
        }
        let mut written = 0;
        for message in &page.messages {
            self.context.stdout.write_all(&page.text[written..message.position])?;
            written = message.position;
            self.say(message.severity, &format!("'{name}': {}", message.text));
        }
        self.context.stdout.write_all(&page.text[written..])
    }

    fn say(&mut self, severity: Severity, message: &str) {
        self.has_failed |= severity == Severity::Error;
        let severity = if severity == Severity::Error { "error" } else { "warning" };
        say(self.context.stderr, &self.program, severity, message);
    }
}
