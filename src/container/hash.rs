//! The hash in a compressed bundle's header: the first half of an MD5 digest. It takes longer than decompressing.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use gfxobj_tool::{Contents, parallel};

use super::CompressedBundle;
use super::md5::{Md5, hashes_of};

const PIECE: usize = 128 << 10;
/// Decompressing gets 32 MiB ahead, which leaves time to use the bundle before its hash is known.
const MOST_WAITING: usize = 256;

pub(super) enum Hash {
    Due(Arc<Contents>),
    Coming(Hasher),
    Known(u64),
}

/// A thread that hashes a bundle as it is decompressed.
pub(super) struct Hasher(SyncSender<Vec<u8>>, JoinHandle<u64>);

impl Hasher {
    /// `None` if no thread may start.
    pub fn start() -> Option<Self> {
        let (sender, pieces) = mpsc::sync_channel::<Vec<u8>>(MOST_WAITING);
        let hash = || {
            let mut digest = Md5::new();
            pieces.into_iter().for_each(|piece| digest.add(&piece));
            digest.finish()
        };
        thread::Builder::new().spawn(hash).ok().map(|thread| Self(sender, thread))
    }

    pub fn add(&self, bytes: &[u8]) {
        // Sending fails only after a panic, which `Hash::value` passes on.
        bytes.chunks(PIECE).for_each(|piece| _ = self.0.send(piece.to_vec()));
    }
}

impl Hash {
    pub fn value(self) -> u64 {
        match self {
            Self::Due(plain) => CompressedBundle::hash_of(&plain),
            Self::Coming(Hasher(sender, thread)) => {
                drop(sender);
                parallel::join(thread.join())
            }
            Self::Known(hash) => hash,
        }
    }

    fn due(&self) -> Option<&[u8]> {
        if let Self::Due(plain) = self { Some(plain) } else { None }
    }

    /// Works out those that are due, on all cores, in pairs of like size.
    pub fn settle<'a>(hashes: impl Iterator<Item = &'a mut Self>) {
        let mut due = Vec::from_iter(hashes.filter(|hash| hash.due().is_some()));
        due.sort_by_key(|hash| std::cmp::Reverse(hash.due().map(<[u8]>::len)));
        let settle_pair = |pair: &mut [&mut Self]| {
            let values = hashes_of(
                [0, 1].map(|index| pair.get(index).and_then(|hash| hash.due()).unwrap_or_default()),
            );
            pair.iter_mut().zip(values).for_each(|(hash, value)| **hash = Self::Known(value));
        };
        let Ok(()) = parallel::map_in_order(due.chunks_mut(2), settle_pair, Ok::<(), Infallible>);
    }
}
