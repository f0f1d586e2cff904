//! Finding entries in bytes, by their headers alone.

use std::ops::Range;

use gfxobj_limits::container::ARCHIVE_DEPTH;
use memchr::memmem;
use object::FileKind;

use super::{CompressedBundle, Content, Layer, LayerKind, Slot, bundle, compressed, driver, offload_binary};

const SERIES_MAGICS: [&[u8]; 3] = [bundle::MAGIC, compressed::MAGIC, offload_binary::MAGIC];

/// One result of [`scan`].
#[derive(Clone, Debug)]
pub enum Found {
    /// A code object or another payload.
    Entry(Slot),
    /// An entry that is empty or the host's, and so holds no GPU code.
    Placeholder(Slot),
    /// Entries that [`CompressedBundle::unpack`] reveals.
    Compressed(CompressedBundle),
    /// A member of a thin archive: a path from the archive's folder.
    OutsideMember(String),
    /// A part that cannot be read.
    Damage {
        /// In the bytes that were scanned.
        offset: usize,
        /// What is wrong there.
        cause: String,
    },
}

/// Everything in the file that fills `range` of `bytes`, in order; `None` if its format is unknown.
pub fn scan(bytes: &[u8], range: Range<usize>) -> Option<Vec<Found>> {
    let mut scanner = Scanner::new(bytes, Vec::new(), 0);
    scanner.file(range).then_some(scanner.found)
}

pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    pub layers: Vec<Layer>,
    pub group: usize,
    pub found: Vec<Found>,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8], layers: Vec<Layer>, group: usize) -> Self {
        Self { bytes, layers, group, found: Vec::new() }
    }

    pub fn bytes(&self, range: &Range<usize>) -> &'a [u8] {
        self.bytes.get(range.clone()).unwrap_or_default()
    }

    /// Scans a whole file or archive member, and tells whether its format is known.
    pub fn file(&mut self, range: Range<usize>) -> bool {
        let bytes = self.bytes(&range);
        match (Content::of(bytes), FileKind::parse(bytes)) {
            _ if self.layers.len() >= ARCHIVE_DEPTH => {
                self.damage(range.start, format!("archives are nested more than {ARCHIVE_DEPTH} deep"));
            }
            (Content::CodeObject | Content::Bitcode | Content::SpirV, _) => {
                self.entry(range, None);
                self.group += 1;
            }
            _ if SERIES_MAGICS.iter().any(|magic| bytes.starts_with(magic)) => self.series(range),
            _ if driver::Format::of(bytes).is_some() => {
                self.entry(range, None);
                self.group += 1;
            }
            (Content::Archive, _) | (_, Ok(FileKind::Archive)) => self.archive(range),
            (Content::OtherElf, _)
            | (_, Ok(FileKind::Pe32 | FileKind::Pe64 | FileKind::Coff | FileKind::CoffBig)) => {
                self.host(range)
            }
            _ => return false,
        }
        true
    }

    /// Walks bundles and offload binaries that follow each other, by the sizes in their headers.
    pub fn series(&mut self, range: Range<usize>) {
        let mut magics = MagicFinder::new(self.bytes.get(..range.end).unwrap_or_default());
        let mut at = range.start;
        while let Some(padding) = first_nonzero(self.bytes(&(at..range.end))) {
            let rest = at + padding..range.end;
            let (start, bytes, found_before) = (rest.start, self.bytes(&rest), self.found.len());
            let end = if bytes.starts_with(bundle::MAGIC) {
                self.bundle(rest)
            } else if bytes.starts_with(compressed::MAGIC) {
                self.compressed_bundle(rest)
            } else if bytes.starts_with(offload_binary::MAGIC) {
                self.offload_binary(rest)
            } else {
                Err("expected an offload bundle, found other bytes".to_owned())
            };
            self.group += 1;
            at = end.unwrap_or_else(|cause| {
                self.damage(start, cause);
                start + 1
            });
            // Only when the sizes cannot be trusted is the next header searched for.
            if self.found.iter().skip(found_before).any(|found| matches!(found, Found::Damage { .. })) {
                at = magics.next_from(at);
            }
        }
    }

    pub fn within(&mut self, kind: LayerKind, range: Range<usize>, scan: impl FnOnce(&mut Self)) {
        self.layers.push(Layer { kind, range });
        scan(self);
        self.layers.pop();
    }

    pub fn entry(&mut self, range: Range<usize>, id: Option<String>) {
        let is_placeholder = range.is_empty() || id.as_ref().is_some_and(|id| id.starts_with("host-"));
        let content = Content::of(self.bytes(&range));
        match id {
            Some(id)
                if !is_placeholder
                    && id.contains("-amdgcn-")
                    && matches!(content, Content::Unknown | Content::OtherElf) =>
            {
                self.damage(range.start, format!("entry '{id}' does not start as a code object does"));
            }
            id => {
                let slot = Slot { layers: self.layers.clone(), range, group: self.group, id, content };
                self.found.push(if is_placeholder { Found::Placeholder(slot) } else { Found::Entry(slot) });
            }
        }
    }

    pub fn damage(&mut self, offset: usize, cause: String) {
        self.found.push(Found::Damage { offset, cause });
    }
}

/// Remembers where each magic string is next, so that many damaged bundles cost one pass in all.
pub(super) struct MagicFinder<'a> {
    bytes: &'a [u8],
    next: [usize; SERIES_MAGICS.len()],
}

impl<'a> MagicFinder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, next: [0; SERIES_MAGICS.len()] }
    }

    pub fn next_from(&mut self, start: usize) -> usize {
        let rest = self.bytes.get(start..).unwrap_or_default();
        for (next, magic) in self.next.iter_mut().zip(SERIES_MAGICS) {
            if *next < start || *next == 0 {
                // Four bytes turn up in code by chance: ask for a small version number after them.
                let is_header =
                    |at: &usize| magic.len() > 4 || matches!(rest.get(at + 4..), Some([1..=3, 0, ..]));
                *next = start + memmem::find_iter(rest, magic).find(is_header).unwrap_or(rest.len());
            }
        }
        self.next.into_iter().min().unwrap_or(self.bytes.len())
    }
}

fn first_nonzero(bytes: &[u8]) -> Option<usize> {
    let blank = 32 * bytes.as_chunks::<32>().0.iter().take_while(|chunk| **chunk == [0; 32]).count();
    bytes.get(blank..)?.iter().position(|&byte| byte != 0).map(|at| blank + at)
}

/// The `size` bytes at `offset` in `outer`, if they lie inside it.
pub(super) fn subrange(outer: &Range<usize>, offset: u64, size: u64) -> Option<Range<usize>> {
    let start = outer.start.checked_add(offset.try_into().ok()?)?;
    let end = start.checked_add(size.try_into().ok()?)?;
    (end <= outer.end).then_some(start..end)
}
