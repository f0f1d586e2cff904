//! Puts a code object back into the wrappings that it came from.
//!
//! A change is a range and the bytes to put there. Each layer, from the innermost, turns a change
//! inside itself into a change of the layer around it.

mod archive;
mod bundle;
mod host;
mod selector;

use std::borrow::Cow;
use std::ops::Range;

use gfxobj_code_object::CodeObject;
pub use selector::{Selector, loses_all_kernels};

use crate::analysis::Target;
use crate::container::md5::hashes_of;
use crate::container::{Entry, Found, Layer, LayerKind, scan};

/// What follows a grown part moves by a multiple of this, which keeps its alignment.
const PAGE: usize = 4096;

struct Change {
    range: Range<usize>,
    bytes: Vec<u8>,
}

impl Change {
    fn of_entry(entry: &Entry, object: &[u8]) -> Self {
        Self { range: entry.slot.range.clone(), bytes: object.to_vec() }
    }

    fn growth(&self) -> usize {
        self.bytes.len().saturating_sub(self.range.len())
    }

    /// Takes up the zeros that follow, up to `end`, and keeps the size if that makes it fit. Otherwise
    /// it grows by a multiple of `step`, unless nothing follows.
    fn padded(mut self, outer: &[u8], end: usize, step: usize) -> Self {
        self.range.end += zeros_after(outer, self.range.end..end.min(self.range.end + self.growth()));
        let growth = if self.range.end == end { self.growth() } else { self.growth().next_multiple_of(step) };
        self.bytes.resize(self.range.len() + growth, 0);
        self
    }

    /// The change of all of `range` that this amounts to.
    fn widened(self, outer: &[u8], range: &Range<usize>) -> Self {
        if self.range == *range {
            return self;
        }
        let bytes =
            [&outer[range.start..self.range.start], &self.bytes, &outer[self.range.end..range.end]].concat();
        Self { range: range.clone(), bytes }
    }

    /// Where an offset is afterwards.
    fn moved(&self, offset: usize) -> usize {
        if offset >= self.range.end && offset > self.range.start {
            (offset - self.range.len()).saturating_add(self.bytes.len())
        } else {
            offset
        }
    }
}

/// How many bytes at the start of `range` are zero.
fn zeros_after(file: &[u8], range: Range<usize>) -> usize {
    file[range].iter().take_while(|&&byte| byte == 0).count()
}

fn too_large(excess: usize, reason: &str) -> String {
    format!("the object is {excess} bytes too large for its place, and {reason}")
}

/// The parts of `file` with `object` in place of `entry`, which was found in it.
pub fn repack<'a>(file: &'a [u8], entry: &Entry, object: &[u8]) -> Result<[Cow<'a, [u8]>; 3], String> {
    if let Some(format) = entry.driver_format() {
        return Err(format!("a {format} binary has no entry to replace: `build` writes all of it"));
    }
    let new = CodeObject::parse(object).map_err(|error| error.to_string())?;
    if let (Ok(Target::Known(old)), Ok(new)) = (Target::of(entry), new.target())
        && !Target::Known(new).includes(&Target::Known(old))
    {
        return Err(format!("the object is for {new}, but the entry is for {old}"));
    }
    if CodeObject::parse(entry.bytes()).is_ok_and(|old| old.is_relocatable() != new.is_relocatable()) {
        return Err("one of the object and the entry is relocatable, and the other is loadable".to_owned());
    }
    if entry.bytes() == object {
        return Ok([file.into(), Cow::default(), Cow::default()]);
    }

    let layers = &entry.slot.layers[..];
    let change = match layers.iter().position(|layer| matches!(layer.kind, LayerKind::Compressed { .. })) {
        None => climb(file, layers, true, Change::of_entry(entry, object))?,
        Some(depth) => climb(file, &layers[..depth], false, recompressed(file, entry, depth, object)?)?,
    };
    Ok([file[..change.range.start].into(), change.bytes.into(), file[change.range.end..].into()])
}

/// The change of the compressed bundle that is the entry's layer at `depth`.
fn recompressed(file: &[u8], entry: &Entry, depth: usize, object: &[u8]) -> Result<Change, String> {
    let (layers, old) = (&entry.slot.layers[..], &entry.backing[..]);
    let is_own =
        |found: &Found| matches!(found, Found::Compressed(bundle) if bundle.layers == layers[..=depth]);
    let Some(Found::Compressed(packed)) =
        scan(file, 0..file.len()).unwrap_or_default().into_iter().find(is_own)
    else {
        return Err("the entry is not in this file".to_owned());
    };
    let end = depth.checked_sub(1).map_or(file.len(), |outer| layers[outer].range.end);
    let new = climb(old, &layers[depth + 1..], true, Change::of_entry(entry, object))?
        .widened(old, &(0..old.len()))
        .bytes;
    // The new hash must not vouch for old damage.
    let hash = || {
        let [old_hash, new_hash] = hashes_of([old, &new]);
        packed.verify(old_hash).map(|()| new_hash)
    };
    bundle::compressed(file, &packed, &new, hash, end)
}

/// Takes a change inside the last of `layers` out to all of `file`. `is_entry` if it is that of a bare object.
fn climb(
    file: &[u8],
    mut layers: &[Layer],
    mut is_entry: bool,
    mut change: Change,
) -> Result<Change, String> {
    loop {
        let Some((layer, outer)) = layers.split_last() else {
            return Ok(in_series(file, change, &(0..file.len())));
        };
        // Sections and members belong to the file around them.
        let host = outer.last().map_or(0..file.len(), |outer| outer.range.clone());
        change = match &layer.kind {
            LayerKind::Bundle { row } => bundle::plain(file, &layer.range, *row, change),
            LayerKind::OffloadBinary => bundle::offload_binary(file, &layer.range, change)?,
            LayerKind::Section { index, .. } => {
                host::section(file, &host, *index, &layer.range, is_entry, change)?
            }
            LayerKind::Member { .. } => {
                archive::member(file, &host, &layer.range, in_series(file, change, &layer.range))?
            }
            LayerKind::Compressed { .. } => {
                return Err("a compressed bundle inside another cannot be repacked".to_owned());
            }
        };
        (layers, is_entry) = (outer, false);
    }
}

/// Among bundles that follow each other, the later ones keep their alignment.
fn in_series(file: &[u8], change: Change, series: &Range<usize>) -> Change {
    if change.range.end == series.end { change } else { change.padded(file, series.end, PAGE) }
}
