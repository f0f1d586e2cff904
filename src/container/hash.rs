//! The hash in a compressed bundle's header: the first half of an MD5 digest. It takes longer than decompressing.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use fast_md5::Md5;

use crate::bytes::read;
use crate::parallel;

const PIECE: usize = 128 << 10;
/// Decompressing gets 32 MiB ahead, which leaves time to use the bundle before its hash is known.
const MOST_WAITING: usize = 256;

pub(super) enum Hasher {
    Here(Md5),
    Aside(SyncSender<Vec<u8>>, JoinHandle<u64>),
}

impl Hasher {
    pub fn here() -> Self {
        Self::Here(Md5::new())
    }

    /// On a thread of its own, if one may start.
    pub fn aside() -> Self {
        let (sender, pieces) = mpsc::sync_channel::<Vec<u8>>(MOST_WAITING);
        let hash = || {
            let mut hasher = Self::here();
            pieces.into_iter().for_each(|piece| hasher.add(&piece));
            hasher.finish()
        };
        thread::Builder::new().spawn(hash).map_or_else(|_| Self::here(), |thread| Self::Aside(sender, thread))
    }

    pub fn add(&mut self, bytes: &[u8]) {
        match self {
            Self::Here(digest) => digest.update(bytes),
            // Sending fails only after a panic, which `finish` passes on.
            Self::Aside(sender, _) => bytes.chunks(PIECE).for_each(|piece| _ = sender.send(piece.to_vec())),
        }
    }

    pub fn finish(self) -> u64 {
        match self {
            Self::Here(digest) => read(&digest.finalize(), 0, 8).unwrap_or_default(),
            Self::Aside(sender, thread) => {
                drop(sender);
                parallel::join(thread.join())
            }
        }
    }
}
