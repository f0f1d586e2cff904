//! Walking metadata. A node's handle is its tree's, with the node's index as the part.

use std::cell::RefCell;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use gfxobj::analysis::{MetadataNote, metadata_notes};
use gfxobj::code_object::CodeObject;

use crate::data::Data;
use crate::ffi::{Failure, INVALID, Out, Query, Result, Text, UserData};
use crate::handles::{self, Handle, Table};
use crate::tree::{Kind, Tree};

pub type Visit = Option<extern "C" fn(Handle, Handle, UserData) -> c_int>;

/// Each tree, with the number of handles into it that are still to be destroyed.
static TREES: Table<(Arc<Tree>, AtomicU64)> = Table::new();

type Visited = Option<(Handle, Arc<Tree>)>;

thread_local! {
    /// The tree whose map this thread is iterating, which callbacks then read without a lock.
    /// It is empty between calls, and needing no destructor lets a host unload the library.
    static VISITED: ManuallyDrop<RefCell<Visited>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Gives the handle of the root.
pub fn publish(tree: Tree) -> Result<Handle> {
    TREES.insert((Arc::new(tree), AtomicU64::new(1)))
}

#[inline(always)]
fn read<R>(node: Handle, read: impl FnOnce(&Tree, usize) -> Result<R>) -> Result<R> {
    VISITED.with(|visited| match &*visited.borrow() {
        Some((map, tree)) if map.object() == node.object() => read(tree, node.part()),
        _ => read_locked(node, read),
    })
}

#[inline(never)]
fn read_locked<R>(node: Handle, read: impl FnOnce(&Tree, usize) -> Result<R>) -> Result<R> {
    TREES.with(node, |(tree, _)| read(tree, node.part()))
}

/// A new handle, to the node that `choose` finds from this one.
fn step(node: Handle, choose: impl FnOnce(&Tree, usize) -> Result<usize>) -> Result<Handle> {
    TREES.with(node, |(tree, handles)| {
        let chosen = choose(tree, node.part())?;
        handles::retain(handles).map(|()| node.with_part(chosen))
    })
}

pub fn get_data_metadata(data: Handle, root: Out<'_, Handle>) -> Result {
    root.fill(|| {
        let contents = Data::find(data)?.contents();
        let object = CodeObject::parse(&contents).map_err(|_| INVALID)?;
        let (mut documents, mut is_yaml) = (Vec::new(), false);
        let mut largest: &[u8] = &[];
        for note in metadata_notes(&object) {
            let note = note.map_err(|_| INVALID)?;
            largest = std::cmp::max_by_key(largest, note.bytes(), |bytes| bytes.len());
            is_yaml |= matches!(note, MetadataNote::Yaml(_));
            documents.extend(note.document().transpose().map_err(|_| INVALID)?);
        }
        publish(Tree::new(
            &Vec::from_iter(documents.iter().map(|document| document.root())),
            largest,
            is_yaml,
        )?)
    })
}

pub fn destroy_metadata(node: Handle) -> Result {
    if node == Handle::NULL {
        return Ok(());
    }
    if TREES.with(node, |(_, handles)| handles::release(handles))? { TREES.remove(node) } else { Ok(()) }
}

pub fn get_metadata_kind(node: Handle, kind: Out<'_, Kind>) -> Result {
    kind.fill(|| read(node, Tree::kind))
}

pub fn get_metadata_string(node: Handle, string: Query) -> Result {
    read(node, |tree, index| string.text(tree.text(index)?))
}

pub fn get_metadata_map_size(node: Handle, size: Out<'_, usize>) -> Result {
    size.fill(|| read(node, |tree, index| Ok(tree.children(index, Kind::Map)?.len() / 2)))
}

pub fn get_metadata_list_size(node: Handle, size: Out<'_, usize>) -> Result {
    size.fill(|| read(node, |tree, index| Ok(tree.children(index, Kind::List)?.len())))
}

/// Like AMD's library, this goes on after a callback fails, which lets callbacks skip keys so.
pub fn iterate_map_metadata(node: Handle, visit: Visit, user: UserData) -> Result {
    let visit = visit.ok_or(INVALID)?;
    let keys = read(node, |tree, index| tree.children(index, Kind::Map))?.step_by(2);
    let visit_all = || keys.for_each(|key| _ = visit(node.with_part(key), node.with_part(key + 1), user));
    if VISITED.with(|visited| visited.borrow().as_ref().is_some_and(|(map, _)| map.object() == node.object()))
    {
        visit_all();
    } else {
        let tree = TREES.with(node, |(tree, _)| Ok(tree.clone()))?;
        let outer = VISITED.with(|visited| visited.replace(Some((node, tree))));
        visit_all();
        VISITED.with(|visited| visited.replace(outer));
    }
    Ok(())
}

pub fn metadata_lookup(node: Handle, key: Text<'_>, value: Out<'_, Handle>) -> Result {
    let key = key.bytes()?;
    value.fill(|| {
        step(node, |tree, index| {
            let mut keys = tree.children(index, Kind::Map)?.step_by(2);
            keys.find(|&index| tree.text(index) == Ok(key)).map(|index| index + 1).ok_or(Failure::Error)
        })
    })
}

pub fn index_list_metadata(node: Handle, position: usize, value: Out<'_, Handle>) -> Result {
    value.fill(|| step(node, |tree, index| tree.children(index, Kind::List)?.nth(position).ok_or(INVALID)))
}
