//! Files, folders and URIs as one stream of entries.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use gfxobj_tool::{Contents, describe_io_error, parallel};
use walkdir::WalkDir;

use super::hash::{Hash, Hasher};
use super::scanner::subrange;
use super::uri::{self, Slice};
use super::{CompressedBundle, Damage, Entry, Found, bundle, scan};

/// How many pieces are searched for further bundles to decompress alongside one.
const LOOK_AHEAD: usize = 64;
const MOST_UNPACKED_AHEAD: u64 = 128 << 20;
const MOST_REMEMBERED: usize = 64 << 20;
const SMALLEST_KEPT_OPEN: u64 = 1 << 20;
const SMALLEST_HASHED_ASIDE: u64 = 1 << 20;

/// Something that a user names as holding GPU code. Its [`entries`](Self::entries) can be walked many times.
pub struct Input {
    /// As the user gave it.
    pub name: PathBuf,
    files: Vec<Result<File, Damage>>,
    verify_hashes: bool,
    memory: OnceLock<Arc<Memory>>,
}

/// Decompressed bundles by file and offset, after their size in all.
type Memory = Mutex<(usize, HashMap<(Arc<Path>, usize), (Arc<Contents>, Vec<Found>)>)>;

#[derive(Clone)]
struct File {
    /// As the user would write it.
    name: Arc<Path>,
    source: Source,
    slice: Slice,
    origin: Origin,
}

#[derive(Clone)]
struct Source {
    path: PathBuf,
    /// A pipe can be read only once, and a mapping is quicker the second time.
    opened: Option<Arc<Contents>>,
}

impl Source {
    fn at(path: PathBuf) -> Self {
        Self { path, opened: None }
    }

    fn named(path: PathBuf) -> Self {
        let is_kept = path.metadata().is_ok_and(|file| !file.is_file() || file.len() >= SMALLEST_KEPT_OPEN);
        let opened = is_kept.then(|| Contents::open(&path).ok()).flatten().map(Arc::new);
        Self { path, opened }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Named,
    Folder,
    ThinArchive,
}

impl Input {
    /// A file, a folder (with all below it) or a `file://` URI. A relative `name` starts from `cwd`.
    pub fn open(name: &Path, cwd: &Path) -> Self {
        let named = |name: &Path, slice| File {
            name: name.into(),
            source: Source::named(cwd.join(name)),
            slice,
            origin: Origin::Named,
        };
        let files = match name.to_str().and_then(uri::parse) {
            Some(Ok((path, slice))) => vec![Ok(named(&path, slice))],
            Some(Err(cause)) => vec![Err(Damage { path: name.into(), offset: None, cause })],
            None if cwd.join(name).is_dir() => files_below(name, &cwd.join(name)),
            None => vec![Ok(named(name, Slice::default()))],
        };
        Self { name: name.to_owned(), files, verify_hashes: false, memory: OnceLock::new() }
    }

    /// Bytes that are already at hand; `name` stands for them in messages.
    pub fn from_contents(name: &Path, cwd: &Path, contents: impl Into<Arc<Contents>>) -> Self {
        let source = Source { path: cwd.join(name), opened: Some(contents.into()) };
        let file = File { name: name.into(), source, slice: Slice::default(), origin: Origin::Named };
        Self { name: name.to_owned(), files: vec![Ok(file)], verify_hashes: false, memory: OnceLock::new() }
    }

    /// Whether it is a folder with other than exactly one file.
    pub fn is_many_files(&self) -> bool {
        self.files.len() != 1
    }

    /// Also checks compressed bundles against their MD5 hashes. A mismatch follows the bundle's entries.
    pub fn verify_hashes(self) -> Self {
        Self { verify_hashes: true, ..self }
    }

    /// From now on, keeps the first 64 MiB of decompressed bundles for the next walk.
    pub fn remember_bundles(&self) {
        self.memory.get_or_init(Arc::default);
    }

    /// The [`entries`](Self::entries) that are AMD GPU code objects, and the damage among them.
    pub fn code_objects(&self) -> impl Iterator<Item = Result<Entry, Damage>> + use<> {
        self.entries()
            .filter(|entry| !matches!(entry, Ok(entry) if entry.slot.content != super::Content::CodeObject))
    }

    /// Walks everything that it holds, from the start.
    pub fn entries(&self) -> Entries {
        Entries {
            files: self.files.clone().into(),
            pieces: VecDeque::new(),
            verify_hashes: self.verify_hashes,
            memory: self.memory.clone(),
        }
    }
}

/// Links to files are followed, but a file with several names, as libraries have, counts once.
fn files_below(name: &Path, folder: &Path) -> Vec<Result<File, Damage>> {
    let shown = |path: &Path| Arc::from(name.join(path.strip_prefix(folder).unwrap_or(path)));
    let real_folder = folder.canonicalize().unwrap_or_default();
    let mut linked = std::collections::HashSet::new();
    let mut is_wanted = |item: &walkdir::DirEntry| {
        item.file_type().is_file()
            || item.path_is_symlink()
                && item.path().canonicalize().is_ok_and(|target| {
                    target.is_file() && !target.starts_with(&real_folder) && linked.insert(target)
                })
    };
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    walk.filter_map(|item| match item {
        Ok(item) => is_wanted(&item).then(|| {
            let name = shown(item.path());
            Ok(File {
                name,
                source: Source::at(item.into_path()),
                slice: Slice::default(),
                origin: Origin::Folder,
            })
        }),
        Err(error) => {
            let path = shown(error.path().unwrap_or(folder));
            Some(Err(Damage { path, offset: None, cause: describe_io_error(&io::Error::from(error)) }))
        }
    })
    .collect()
}

/// The entries of an [`Input`] in file order, with its damaged parts among them.
///
/// Bundles that follow each other are decompressed on all cores, up to 128 MiB ahead of the reader.
pub struct Entries {
    files: VecDeque<Result<File, Damage>>,
    pieces: VecDeque<Piece>,
    verify_hashes: bool,
    memory: OnceLock<Arc<Memory>>,
}

enum Piece {
    Ready(Result<Entry, Damage>),
    Packed(Arc<Path>, Arc<Contents>, CompressedBundle),
    Unopened(File),
    /// After a bundle's entries, so that it is hashed while they are used.
    Hashing(Arc<Path>, CompressedBundle, Hash),
}

impl Iterator for Entries {
    type Item = Result<Entry, Damage>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.pieces.pop_front() {
                Some(Piece::Ready(item)) => return Some(item),
                Some(Piece::Unopened(file)) => self.put_first(open(file)),
                Some(Piece::Hashing(path, bundle, hash)) => {
                    if let Err(cause) = bundle.verify(hash.value()) {
                        self.pieces.push_front(damaged(&path, Some(bundle.offset()), cause));
                    }
                }
                Some(packed @ Piece::Packed(..)) => {
                    self.pieces.push_front(packed);
                    self.unpack_ahead();
                }
                None => self.open_next_file()?,
            }
        }
    }
}

impl Entries {
    /// How many entries, unopened files and undecompressed bundles are left: a measure of progress.
    pub fn pending(&self) -> usize {
        self.files.len() + self.pieces.len()
    }

    fn open_next_file(&mut self) -> Option<()> {
        match self.files.pop_front()? {
            Ok(file) => self.pieces.extend(open(file)),
            Err(damage) => self.pieces.push_back(Piece::Ready(Err(damage))),
        }
        Some(())
    }

    fn put_first(&mut self, pieces: Vec<Piece>) {
        pieces.into_iter().rev().for_each(|piece| self.pieces.push_front(piece));
    }

    fn unpack_ahead(&mut self) {
        let mut batch = Vec::new();
        let mut size = 0;
        while batch.len() < LOOK_AHEAD {
            match self.pieces.front() {
                Some(Piece::Packed(.., bundle))
                    if size + bundle.unpacked_size <= MOST_UNPACKED_AHEAD || size == 0 =>
                {
                    size += bundle.unpacked_size;
                    batch.extend(self.pieces.pop_front());
                }
                Some(_) => break,
                None => {
                    if self.open_next_file().is_none() {
                        break;
                    }
                }
            }
        }
        let mut unpacked = Vec::new();
        // More than a core's share would leave the others waiting.
        let most_hashed_later =
            self.verify_hashes.then(|| SMALLEST_HASHED_ASIDE.max(size / parallel::cores() as u64));
        let Ok(()) = parallel::map_in_order(
            batch,
            |piece| unpack(piece, most_hashed_later, self.memory.get().map(Arc::as_ref)),
            |pieces| {
                unpacked.extend(pieces);
                Ok::<(), Infallible>(())
            },
        );
        Hash::settle(unpacked.iter_mut().filter_map(|piece| match piece {
            Piece::Hashing(.., hash) => Some(hash),
            _ => None,
        }));
        self.put_first(unpacked);
    }
}

fn damaged(path: &Arc<Path>, offset: Option<usize>, cause: String) -> Piece {
    Piece::Ready(Err(Damage { path: path.clone(), offset, cause }))
}

fn open(file: File) -> Vec<Piece> {
    let File { name, source, slice, origin } = file;
    let contents = match source.opened.map_or_else(|| Contents::open(&source.path).map(Arc::new), Ok) {
        Ok(contents) => contents,
        Err(error) => return vec![damaged(&name, None, describe_io_error(&error))],
    };
    let size = slice.size.unwrap_or((contents.len() as u64).saturating_sub(slice.offset));
    let Some(range) = subrange(&(0..contents.len()), slice.offset, size) else {
        let cause =
            format!("{size} bytes at offset {} lie outside its {} bytes", slice.offset, contents.len());
        return vec![damaged(&name, None, cause)];
    };
    let Some(found) = scan(&contents, range.clone()) else {
        let cause = match &contents[range.clone()] {
            [] => "the file is empty",
            bytes if bundle::is_text(bytes) => bundle::TEXT,
            _ => "the file format is not recognised",
        };
        let offset = (range.start != 0).then_some(range.start);
        return Vec::from_iter((origin == Origin::Named).then(|| damaged(&name, offset, cause.to_owned())));
    };
    let beside = |archive: &Path, member: &str| archive.parent().unwrap_or(archive).join(member);
    let piece = |found| match found {
        // In a folder the members are met anyway, and thin archives may name each other in a circle.
        Found::OutsideMember(member) if origin == Origin::Named => {
            let member_path = beside(&source.path, &member);
            let name = beside(&name, &member).into();
            Some(if member_path.is_file() {
                let source = Source::at(member_path);
                Piece::Unopened(File { name, source, slice: Slice::default(), origin: Origin::ThinArchive })
            } else {
                damaged(&name, None, "this member of a thin archive is missing".to_owned())
            })
        }
        found => piece(&name, &contents, found),
    };
    found.into_iter().filter_map(piece).collect()
}

fn piece(path: &Arc<Path>, backing: &Arc<Contents>, found: Found) -> Option<Piece> {
    Some(match found {
        Found::Entry(slot) => Piece::Ready(Entry::new(path.clone(), slot, backing.clone())),
        Found::Compressed(bundle) => Piece::Packed(path.clone(), backing.clone(), bundle),
        Found::Damage { offset, cause } => damaged(path, Some(offset), cause),
        Found::OutsideMember(_) | Found::Placeholder(_) => return None,
    })
}

/// With `most_hashed_later`, a bundle's hash is checked. A larger one is hashed as it is decompressed.
fn unpack(packed: Piece, most_hashed_later: Option<u64>, memory: Option<&Memory>) -> Vec<Piece> {
    let Piece::Packed(path, file, bundle) = packed else { return vec![packed] };
    let (key, offset) = ((path.clone(), bundle.offset()), Some(bundle.offset()));
    let most_hashed_later = most_hashed_later.filter(|_| bundle.has_hash());
    let hasher = most_hashed_later.filter(|&most| bundle.unpacked_size > most).and_then(|_| Hasher::start());
    let mut watch = |bytes: &[u8]| hasher.iter().for_each(|hasher| hasher.add(bytes));
    let remembered = memory.and_then(|memory| memory.lock().ok()?.1.get(&key).cloned());
    let remembered = remembered.inspect(|(plain, _)| watch(plain));
    let unpack_and_remember = || {
        let unpacked =
            bundle.unpack_watched(&file, &mut watch).map(|(plain, found)| (Arc::new(plain), found))?;
        if let Some((size, bundles)) = memory.and_then(|memory| memory.lock().ok()).as_deref_mut()
            && *size + unpacked.0.len() <= MOST_REMEMBERED
        {
            *size += unpacked.0.len();
            bundles.insert(key, unpacked.clone());
        }
        Ok(unpacked)
    };
    match remembered.map_or_else(unpack_and_remember, Ok) {
        Ok((plain, found)) => {
            let entries = found.into_iter().filter_map(|found| piece(&path, &plain, found));
            let mut pieces = Vec::from_iter(entries);
            let hash = most_hashed_later.map(|_| hasher.map_or(Hash::Due(plain), Hash::Coming));
            pieces.extend(hash.map(|hash| Piece::Hashing(path, bundle, hash)));
            pieces
        }
        Err(cause) => vec![damaged(&path, offset, cause)],
    }
}
