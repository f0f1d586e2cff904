//! From the inputs to the ELF files in them, and their listings.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use gfxobj::analysis::Target;
use gfxobj::container::{Content, Entry, Input, Slot};
use gfxobj::listing::objdump::archive;
use gfxobj::listing::readelf::{self, Options, Output, Page, Severity};
use gfxobj::selection::Selection;
use gfxobj_tool::{Contents, parallel};

use super::flags::Flags;

/// In bytes of input.
const BATCH_SIZE: usize = 1 << 20;

/// What one thread lists at a time: handing over a small item takes longer than listing it.
pub fn batches<'a>(tasks: impl Iterator<Item = Task<'a>>) -> impl Iterator<Item = Vec<Task<'a>>> {
    parallel::batches(tasks, BATCH_SIZE as u64, |task| match task {
        Task::Open(_, size) => *size as u64,
        Task::List(item) => item.size() as u64,
    })
}

pub enum Task<'a> {
    /// A small file among several, with its size.
    Open(&'a Path, usize),
    List(Item<'a>),
}

pub enum Item<'a> {
    Elf { name: String, contents: Arc<Contents>, range: Range<usize>, titled: bool },
    Entry(Entry),
    Offloading(&'a Path, Contents),
    Failure(String),
}

impl Item<'_> {
    /// A failure's message already has it.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Elf { name, .. } => Some(name.clone()),
            Self::Entry(entry) => Some(super::super::objdump::entry_name(entry)),
            Self::Offloading(path, _) => Some(path.display().to_string()),
            Self::Failure(_) => None,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Elf { range, .. } => range.len(),
            Self::Entry(entry) => entry.bytes().len(),
            Self::Offloading(..) | Self::Failure(_) => BATCH_SIZE,
        }
    }
}

pub struct Reader<'a> {
    pub flags: &'a Flags,
    pub options: &'a Options,
    pub selection: Selection,
    pub cwd: &'a Path,
}

type Items<'a> = Box<dyn Iterator<Item = Item<'a>> + Send + 'a>;

impl<'a> Reader<'a> {
    pub fn tasks(
        &'a self,
        path: &'a Path,
        stdin: Option<io::Result<Contents>>,
    ) -> Box<dyn Iterator<Item = Task<'a>> + Send + 'a> {
        if self.flags.inputs.len() > 1
            && stdin.is_none()
            && let Ok(file) = self.cwd.join(path).metadata()
            && file.is_file()
            && file.len() < BATCH_SIZE as u64
        {
            return Box::new([Task::Open(path, file.len() as usize)].into_iter());
        }
        Box::new(self.items(path, stdin).map(Task::List))
    }

    /// Each listing, with the name of its subject.
    pub fn pages(&'a self, batch: Vec<Task<'a>>) -> Vec<(Option<String>, Page)> {
        let mut pages = Vec::with_capacity(batch.len());
        let mut list = |item: Item<'_>| {
            let mut page = Page::default();
            self.list(&item, &mut page);
            pages.push((item.name(), page));
        };
        for task in batch {
            match task {
                Task::Open(path, _) => self.items(path, None).for_each(&mut list),
                Task::List(item) => list(item),
            }
        }
        pages
    }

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
                Box::new(
                    [Item::Elf { name, range: 0..contents.len(), contents: contents.into(), titled }]
                        .into_iter(),
                )
            }
            Content::Archive => Box::new(self.members(path, &contents.into()).into_iter()),
            _ => self.entries(path, Input::from_contents(path, self.cwd, contents)),
        }
    }

    fn members(&self, path: &Path, whole: &Arc<Contents>) -> Vec<Item<'a>> {
        let folder = self.cwd.join(path).with_file_name("");
        let members = archive::members(whole, &folder).filter_map(|member| match member {
            Ok(member) => member.bytes.starts_with(&object::elf::ELFMAG).then(|| {
                let size = member.bytes.len();
                let (contents, start) = match member.bytes {
                    Cow::Borrowed(bytes) => (whole.clone(), bytes.as_ptr().addr() - whole.as_ptr().addr()),
                    Cow::Owned(bytes) => (Contents::Read(bytes).into(), 0),
                };
                let name = format!("{}({})", path.display(), member.name);
                Item::Elf { name, contents, range: start..start + size, titled: true }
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

    pub fn list(&self, item: &Item<'_>, out: &mut dyn Output) {
        let (bytes, titled) = match item {
            Item::Elf { contents, range, titled, .. } => (&contents[range.clone()], *titled),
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
