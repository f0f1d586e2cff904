//! A file that is written before it has its name.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

#[cfg(target_os = "linux")]
const SMALLEST_RESERVED: usize = 64 << 10;
const SMALLEST_HOLE: usize = 32 << 10;

/// A new file that vanishes unless it is given a name in its folder.
///
/// On Linux it has no name at all until then, so even a process that is killed leaves nothing behind.
pub struct StagedFile(Stage);

enum Stage {
    #[cfg(target_os = "linux")]
    Unnamed(File),
    Hidden(NamedTempFile),
}

impl StagedFile {
    /// Starts the file in the folder that it will appear in.
    pub fn create_in(folder: &Path) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if let Some(file) = unnamed::create(folder) {
            return Ok(Self(Stage::Unnamed(file)));
        }
        Builder::new().make_in(folder, |name| File::create_new(name)).map(|file| Self(Stage::Hidden(file)))
    }

    /// What to write to.
    pub fn file(&mut self) -> &mut File {
        match &mut self.0 {
            #[cfg(target_os = "linux")]
            Stage::Unnamed(file) => file,
            Stage::Hidden(file) => file.as_file_mut(),
        }
    }

    /// Says how large it will be. ext4 takes a large file sooner into room that it has set aside.
    pub fn reserve(&mut self, size: usize) {
        #[cfg(target_os = "linux")]
        if size >= SMALLEST_RESERVED {
            // Whatever is wrong, writing reports it.
            let _ = rustix::fs::fallocate(self.file(), rustix::fs::FallocateFlags::empty(), 0, size as u64);
        }
        #[cfg(not(target_os = "linux"))]
        let _ = size;
    }

    /// Appends `bytes`, but leaves long runs of zeros to the file system.
    pub(super) fn write_with_holes(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        let is_hole = |block: &[u8; SMALLEST_HOLE]| block.as_chunks().0.iter().all(|part| *part == [0; 256]);
        // The last byte is written, as it gives the file its size.
        while let Some(blocks) = bytes.split_last().map(|(_, rest)| rest.as_chunks().0)
            && let Some(start) = blocks.iter().position(is_hole)
        {
            let size = SMALLEST_HOLE * blocks[start..].iter().take_while(|block| is_hole(block)).count();
            self.file().write_all(blocks[..start].as_flattened())?;
            self.file().seek_relative(size as i64)?;
            bytes = &bytes[start * SMALLEST_HOLE + size..];
        }
        self.file().write_all(bytes)
    }

    /// Names the file, or fails with `AlreadyExists`.
    pub fn add_as(self, path: &Path) -> io::Result<()> {
        match self.0 {
            #[cfg(target_os = "linux")]
            Stage::Unnamed(file) => unnamed::link(&file, path),
            Stage::Hidden(file) => Ok(file.persist_noclobber(path).map(drop)?),
        }
    }

    /// Names the file, in place of whatever has the name. A link is replaced, not followed.
    pub fn replace(self, path: &Path) -> io::Result<()> {
        match self.0 {
            #[cfg(target_os = "linux")]
            Stage::Unnamed(file) => unnamed::link(&file, path).or_else(|_| {
                let folder = path.parent().unwrap_or(path);
                Ok(Builder::new().make_in(folder, |name| unnamed::link(&file, name))?.persist(path)?)
            }),
            Stage::Hidden(file) => Ok(file.persist(path).map(drop)?),
        }
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;
    use std::sync::LazyLock;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    /// Before Linux 6.10, the only way without privileges to refer to such a file.
    const DESCRIPTORS: &str = "/proc/self/fd";

    /// `None` also where the file system has no unnamed files.
    pub fn create(folder: &Path) -> Option<File> {
        static CAN_LINK: LazyLock<bool> = LazyLock::new(|| Path::new(DESCRIPTORS).is_dir());
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        CAN_LINK.then(|| open(folder, flags, Mode::from_raw_mode(0o666)).ok())?.map(File::from)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let by_path = || format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        let linked = linkat(file, "", CWD, path, AtFlags::EMPTY_PATH);
        Ok(linked.or_else(|_| linkat(CWD, by_path(), CWD, path, AtFlags::SYMLINK_FOLLOW))?)
    }
}
