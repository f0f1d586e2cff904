//! Reading whole files, and writing them whole or not at all.

mod staged;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use gfxobj_limits::arguments::STREAM_SIZE;
use memmap2::Mmap;
pub use staged::StagedFile;

use crate::Context;

/// Below this size, reading costs less than setting up a mapping.
const SMALLEST_MAPPED: u64 = 64 << 10;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Names for open streams. The file behind one may hold other programs' output too.
const STREAMS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// The bytes of an input.
pub enum Contents {
    /// A large file, mapped into memory.
    Mapped(Mmap),
    /// Bytes of its own.
    Read(Vec<u8>),
}

impl Contents {
    /// Maps a large file, and reads any other.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::of_file(File::open(path)?)
    }

    /// As [`open`](Self::open), for a file that is open at its start.
    pub fn of_file(mut file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
            // SAFETY: the mapping is read-only, and no other program may change the file while we
            // read it. Our own outputs replace a file by renaming, which leaves mappings intact.
            // Mapping lets a question about a large library read only the pages that it needs.
            #[expect(unsafe_code)]
            return unsafe { Mmap::map(&file) }.map(Self::Mapped);
        }
        if metadata.is_file() && metadata.len() != 0 {
            let mut bytes = vec![0; metadata.len() as usize];
            return file.read_exact(&mut bytes).map(|()| Self::Read(bytes));
        }
        Self::read(&mut file)
    }

    /// Reads a stream to its end.
    pub fn read(source: &mut dyn Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        source.take(STREAM_SIZE + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > STREAM_SIZE {
            return Err(io::Error::other(format!(
                "more than {} GiB must come from a file",
                STREAM_SIZE >> 30
            )));
        }
        Ok(Self::Read(bytes))
    }
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Read(bytes) => bytes,
        }
    }
}

/// A file that appears under its name only on [`commit`](Self::commit). Dropping it keeps an older one.
pub struct OutputFile(Destination);

enum Destination {
    Staged {
        staged: StagedFile,
        path: PathBuf,
        is_new: bool,
    },
    /// A device or pipe, which must not be replaced.
    Direct(File),
}

impl OutputFile {
    /// Starts the file beside its final place.
    pub fn create(path: &Path) -> io::Result<Self> {
        let older = fs::metadata(path).ok();
        let is_stream = STREAMS.iter().any(|stream| path.starts_with(stream));
        if is_stream || older.as_ref().is_some_and(|older| !older.is_file()) {
            return File::options()
                .write(true)
                .append(is_stream)
                .open(path)
                .map(|file| Self(Destination::Direct(file)));
        }
        // Through a symbolic link, it is the link's target that gets replaced.
        let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let chain = std::iter::successors(Some(std::path::absolute(path)?), target);
        let path = chain.take(MOST_LINKS).last().unwrap_or_default();
        let folder = path.parent().unwrap_or(&path);
        let mut staged = StagedFile::create_in(folder)?;
        if let Some(older) = &older {
            staged.file().set_permissions(older.permissions())?;
        }
        Ok(Self(Destination::Staged { staged, path, is_new: older.is_none() }))
    }

    /// The same with fewer questions, in a folder that this program has just made.
    pub fn create_new(path: PathBuf) -> io::Result<Self> {
        let staged = StagedFile::create_in(path.parent().unwrap_or(&path))?;
        Ok(Self(Destination::Staged { staged, path, is_new: true }))
    }

    /// Writes all of the file, and commits it.
    pub fn finish_with(mut self, bytes: &[u8]) -> io::Result<()> {
        self.reserve(bytes.len());
        match &mut self.0 {
            Destination::Staged { staged, .. } => staged.write_with_holes(bytes)?,
            Destination::Direct(file) => file.write_all(bytes)?,
        }
        self.commit()
    }

    /// Says exactly how much will be written, which makes that quicker.
    pub fn reserve(&mut self, size: usize) {
        // Reserved room would let a power cut leave zeros in place of an older file.
        if let Destination::Staged { staged, is_new: true, .. } = &mut self.0 {
            staged.reserve(size);
        }
    }

    /// Gives the file its name, in place of any older one.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Destination::Staged { staged, path, .. } => staged.replace(&path),
            Destination::Direct(_) => Ok(()),
        }
    }

    fn file(&mut self) -> &mut File {
        match &mut self.0 {
            Destination::Staged { staged, .. } => staged.file(),
            Destination::Direct(file) => file,
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

impl Context<'_> {
    /// Reads a file named on the command line; `-` is standard input.
    pub fn read_input(&mut self, path: &Path) -> io::Result<Contents> {
        if path == Path::new("-") { Contents::read(self.stdin) } else { Contents::open(&self.resolve(path)) }
    }

    /// Refuses an output that would take the place of `input`, under whatever name.
    pub fn spare_input(&self, input: &Path, output: &Path) -> io::Result<()> {
        self.spare_inputs([input], output)
    }

    /// The same for each of several inputs.
    pub fn spare_inputs(
        &self,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
        output: &Path,
    ) -> io::Result<()> {
        let found = |path: &Path| {
            let path = (path != Path::new("-")).then(|| self.resolve(path))?;
            Some((path.metadata().ok().filter(|file| file.is_file())?.len(), path))
        };
        if let Some((size, output)) = found(output)
            && (inputs.into_iter().filter_map(|input| found(input.as_ref())))
                .any(|input| input.0 == size && input.1.canonicalize().ok() == output.canonicalize().ok())
        {
            return Err(io::Error::other("the output is also an input"));
        }
        Ok(())
    }

    /// Writes a file named on the command line, whole or not at all; `-` is standard output.
    pub fn write_output(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if path == Path::new("-") {
            return self.stdout.write_all(bytes);
        }
        OutputFile::create(&self.resolve(path))?.finish_with(bytes)
    }
}

/// The error as C programs word it, without Rust's "(os error 2)".
pub fn describe_io_error(error: &io::Error) -> String {
    let mut text = error.to_string();
    text.truncate(text.find(" (os error ").unwrap_or(text.len()));
    text
}
