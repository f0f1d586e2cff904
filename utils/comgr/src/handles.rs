//! Handles are numbers that are never used twice, so a stale, forged or mistyped one is refused.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use crate::ffi::{Failure, INVALID, Result};

/// The low bits choose a part of the object: a node of a tree, or a symbol of a table.
const PART_BITS: u32 = 26;
pub const MOST_PARTS: usize = 1 << PART_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Handle(u64);

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn part(self) -> usize {
        self.0 as usize % MOST_PARTS
    }

    pub fn with_part(self, part: usize) -> Self {
        Self(self.object() << PART_BITS | (part % MOST_PARTS) as u64)
    }

    pub fn object(self) -> u64 {
        self.0 >> PART_BITS
    }
}

/// The live objects of one type.
pub struct Table<T>(RwLock<BTreeMap<u64, T>>);

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub fn insert(&self, value: T) -> Result<Handle> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let object = NEXT.fetch_add(1, Ordering::Relaxed);
        let handle = Handle(object.checked_mul(1 << PART_BITS).ok_or(Failure::OutOfResources)?);
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(object, value);
        Ok(handle)
    }

    /// `read` runs under the table's lock, so it must be brief and must not call back.
    pub fn with<R>(&self, handle: Handle, read: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        read(self.0.read().unwrap_or_else(PoisonError::into_inner).get(&handle.object()).ok_or(INVALID)?)
    }

    pub fn get(&self, handle: Handle) -> Result<T>
    where
        T: Clone,
    {
        self.with(handle, |value| Ok(value.clone()))
    }

    pub fn remove(&self, handle: Handle) -> Result {
        let mut objects = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let removed = objects.remove(&handle.object());
        if objects.is_empty() {
            // An emptied map keeps a node, which leak checkers would show to the host's developers.
            *objects = BTreeMap::new();
        }
        // Dropping an object may remove others.
        drop(objects);
        removed.map(drop).ok_or(INVALID)
    }
}

/// Every change under these locks is one assignment or push, so a panic leaves nothing half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts a reference, unless the last one is gone.
pub fn retain(count: &AtomicU64) -> Result {
    let more = |count: u64| (count > 0).then_some(count + 1);
    count.fetch_update(Ordering::Relaxed, Ordering::Relaxed, more).map(drop).map_err(|_| INVALID)
}

/// Takes a reference away, and tells whether it was the last.
pub fn release(count: &AtomicU64) -> Result<bool> {
    let before = count.fetch_update(Ordering::AcqRel, Ordering::Relaxed, |count| count.checked_sub(1));
    before.map(|count| count == 1).map_err(|_| INVALID)
}
