//! Data sets: what actions read and add to.

use std::sync::{Arc, Mutex};

use crate::data::{Data, Kind, Reference};
use crate::ffi::{INVALID, Out, Result, require};
use crate::handles::{Handle, Table, lock};

static SETS: Table<Arc<Set>> = Table::new();

/// Data objects in the order in which they were added.
#[derive(Default)]
pub struct Set(Mutex<Vec<Reference>>);

impl Set {
    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        SETS.get(handle)
    }

    pub fn of_kind(&self, kind: Kind) -> Vec<Arc<Data>> {
        lock(&self.0).iter().filter(|held| held.data.kind == kind).map(|held| held.data.clone()).collect()
    }

    pub fn add_new(&self, kind: Kind, name: Vec<u8>, bytes: Vec<u8>) -> Result {
        let created = Reference::create(kind, name, bytes)?;
        lock(&self.0).push(created);
        Ok(())
    }
}

pub fn create_data_set(set: Out<'_, Handle>) -> Result {
    set.fill(|| SETS.insert(Arc::default()))
}

pub fn destroy_data_set(set: Handle) -> Result {
    SETS.remove(set)
}

pub fn data_set_add(set: Handle, data: Handle) -> Result {
    let (set, added) = (Set::find(set)?, Reference::to(data)?);
    require(lock(&added.data.state).name.is_some())?;
    let mut members = lock(&set.0);
    if members.iter().all(|held| held.handle != data) {
        members.push(added);
    }
    Ok(())
}

pub fn data_set_remove(set: Handle, kind: Kind) -> Result {
    let removes_all = kind == Kind::UNDEFINED;
    require(removes_all || kind.check().is_ok())?;
    lock(&Set::find(set)?.0).retain(|held| !removes_all && held.data.kind != kind);
    Ok(())
}

pub fn action_data_count(set: Handle, kind: Kind, count: Out<'_, usize>) -> Result {
    kind.check()?;
    count.fill(|| Ok(Set::find(set)?.of_kind(kind).len()))
}

pub fn action_data_get_data(set: Handle, kind: Kind, index: usize, data: Out<'_, Handle>) -> Result {
    let set = Set::find(set)?;
    data.fill(|| lock(&set.0).iter().filter(|held| held.data.kind == kind).nth(index).ok_or(INVALID)?.share())
}
