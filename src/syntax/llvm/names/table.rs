//! A hash table of names, for statics.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

/// `HashMap` points into the middle of its memory, so in a static it shows as a leak when a C program that
/// uses our library runs under valgrind. This points at the start.
pub(crate) struct NameTable<V>(Box<[Slot<V>]>);

type Slot<V> = Option<(&'static [u8], V)>;

impl<V> NameTable<V> {
    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&V> {
        self.0[self.slot(name)].as_ref().map(|(_, value)| value)
    }

    /// The slot with this name, or else the free one where it belongs.
    #[inline]
    fn slot(&self, name: &[u8]) -> usize {
        let mask = self.0.len() - 1;
        let mut slot = FixedState::default().hash_one(name) as usize & mask;
        while self.0[slot].as_ref().is_some_and(|(known, _)| *known != name) {
            slot = (slot + 1) & mask;
        }
        slot
    }
}

/// Of entries with one name, the last counts.
impl<V> FromIterator<(&'static [u8], V)> for NameTable<V> {
    fn from_iter<I: IntoIterator<Item = (&'static [u8], V)>>(entries: I) -> Self {
        let entries = Vec::from_iter(entries);
        // Always has a free slot, which ends each search.
        let size = (entries.len() * 3 / 2 + 1).next_power_of_two();
        let mut table = Self(std::iter::repeat_with(|| None).take(size).collect());
        for entry in entries {
            let slot = table.slot(entry.0);
            table.0[slot] = Some(entry);
        }
        table
    }
}
