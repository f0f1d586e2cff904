//! Where a command's bytes come from and go to.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::sync::{Arc, Mutex, mpsc};

use gfxobj_limits::lit::PIPED_SIZE;

use crate::lock;

/// What is kept of output that only the log shows.
const LARGEST_CAPTURED: usize = 1 << 20;

pub(super) enum Source {
    Bytes(Cursor<Vec<u8>>),
    File(File),
}

impl Source {
    pub fn empty() -> Self {
        Self::Bytes(Cursor::default())
    }

    pub fn reader(&mut self) -> &mut (dyn Read + Send) {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::File(file) => file,
        }
    }

    /// Bytes are never piped to a process, so those here are none.
    pub fn into_stdio(self) -> Stdio {
        match self {
            Self::Bytes(_) => Stdio::null(),
            Self::File(file) => file.into(),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Buffer {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut lock(&self.0))
    }
}

#[derive(Clone)]
pub(super) enum Sink {
    /// For the next command.
    Piped(Buffer),
    /// For the log.
    Captured(Buffer),
    File(Arc<File>),
}

impl Sink {
    pub fn pipe() -> io::Result<(Source, Self)> {
        let (reader, writer) = io::pipe()?;
        Ok((Source::File(OwnedFd::from(reader).into()), Self::File(Arc::new(OwnedFd::from(writer).into()))))
    }

    pub fn is(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Captured(a), Self::Captured(b)) if Arc::ptr_eq(&a.0, &b.0))
    }

    /// A descriptor for a process. If a thread has to drain it, that thread holds `draining` until it is done.
    pub fn into_file(mut self, draining: &mpsc::Sender<()>) -> io::Result<File> {
        if let Self::File(file) = &self {
            return file.try_clone();
        }
        let ((mut reader, writer), draining) = (io::pipe()?, draining.clone());
        std::thread::Builder::new().spawn(move || drop((io::copy(&mut reader, &mut self), draining)))?;
        Ok(OwnedFd::from(writer).into())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => return file.as_ref().write(bytes),
            Self::Piped(buffer) => {
                let mut buffer = lock(&buffer.0);
                if buffer.len() + bytes.len() > PIPED_SIZE {
                    return Err(io::Error::other("more than 1 GiB through a pipe between built-in tools"));
                }
                buffer.extend_from_slice(bytes);
            }
            Self::Captured(buffer) => {
                let mut buffer = lock(&buffer.0);
                let room = LARGEST_CAPTURED - buffer.len();
                buffer.extend_from_slice(&bytes[..bytes.len().min(room)]);
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
