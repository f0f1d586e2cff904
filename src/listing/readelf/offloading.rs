//! The entries of a file's offload bundles.

use std::path::Path;

use super::pen::say;
use super::{Output, Pen};
use crate::container::{Found, Slot, format_uri, scan};

/// What LLVM says of any bundle that it cannot read.
const UNREADABLE: &str = "Stream Error: The stream is too short to perform the requested operation.";

/// A line for each entry that `wanted` takes: its ID and a URI. Compressed entries get their bundle's.
pub fn offloading(path: &Path, bytes: &[u8], wanted: impl Fn(&Slot) -> bool, output: &mut dyn Output) {
    Pen::with(output, |out| entries(path, bytes, wanted, out));
}

fn entries(path: &Path, bytes: &[u8], wanted: impl Fn(&Slot) -> bool, out: &mut Pen<'_>) {
    let mut pending = scan(bytes, 0..bytes.len()).unwrap_or_default();
    pending.reverse();
    while let Some(found) = pending.pop() {
        match found {
            Found::Entry(slot) | Found::Placeholder(slot) => {
                if let Some(id) = slot.id.as_ref().filter(|_| wanted(&slot)) {
                    let range = slot.compressed_layer().map_or(&slot.range, |layer| &layer.range);
                    say!(out, "{id}\t{}", format_uri(path, range));
                }
            }
            Found::Compressed(bundle) => match bundle.unpack(bytes) {
                Ok((_, inside)) => pending.extend(inside.into_iter().rev()),
                Err(cause) => out.fail(cause),
            },
            Found::OutsideMember(_) => {}
            Found::Damage { offset, cause } => {
                out.warn(format_args!("{UNREADABLE} At offset {offset:#x}: {cause}"))
            }
        }
    }
}
