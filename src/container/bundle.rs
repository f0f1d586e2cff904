//! Clang's offload bundle: a table of IDs, offsets and sizes, then the entries.

use std::ops::Range;

use gfxobj_limits::container::{BUNDLE_ENTRIES, ID_SIZE};

use super::LayerKind;
use super::scanner::{Scanner, subrange};
use crate::bytes::read;

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(super) const TEXT: &str = "this is a bundle of source or assembly text, which holds no code objects";

/// A row of a bundle's table, as it is stored: the entry may lie outside the bytes at hand.
#[derive(Clone, Debug)]
pub struct Row {
    /// Of the row itself, in the bundle.
    pub(crate) position: usize,
    /// From the bundle's start.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// As in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub id: String,
}

/// Reads only the table of the bundle that `bytes` start with; `None` if they start with no bundle.
pub fn rows(bytes: &[u8]) -> Option<Result<Vec<Row>, String>> {
    bytes.starts_with(MAGIC).then(|| table(bytes).map(|(rows, _)| rows))
}

/// Whether the first line is the comment that starts an entry of a bundled text file.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    let comment =
        ["//", "#", ";"].into_iter().find_map(|sign| bytes.trim_ascii_start().strip_prefix(sign.as_bytes()));
    comment.is_some_and(|comment| comment.trim_ascii_start().starts_with(MAGIC))
}

impl Scanner<'_> {
    /// Scans the bundle at the start of `rest`, and gives its end.
    pub(super) fn bundle(&mut self, rest: Range<usize>) -> Result<usize, String> {
        let (rows, table_size) = table(self.bytes(&rest))?;
        let range_of = |row: &Row| subrange(&rest, row.offset, row.size);
        let end = rows
            .iter()
            .filter_map(range_of)
            .filter(|range| !range.is_empty())
            .fold(rest.start + table_size, |end, range| end.max(range.end));
        for (index, row) in rows.into_iter().enumerate() {
            match range_of(&row) {
                Some(range) => self.within(LayerKind::Bundle { row: index }, rest.start..end, |scanner| {
                    scanner.entry(range, Some(row.id));
                }),
                None if row.size == 0 => {}
                None => {
                    let Row { position, offset, size, id } = row;
                    let cause = format!(
                        "entry '{id}' claims {size} bytes at {offset:#x} of its bundle, but the data ends at {:#x}",
                        rest.len()
                    );
                    self.damage(rest.start + position, cause);
                }
            }
        }
        Ok(end)
    }
}

/// The rows, and where they end.
fn table(bytes: &[u8]) -> Result<(Vec<Row>, usize), String> {
    let cut_off = || "the bundle's table of entries is cut off".to_owned();
    let field = |at| read(bytes, at, 8).ok_or_else(cut_off);
    let count = field(MAGIC.len())?;
    if count > BUNDLE_ENTRIES {
        return Err(format!("the bundle claims {count} entries; the limit is {BUNDLE_ENTRIES}"));
    }
    let mut rows = Vec::new();
    let mut position = MAGIC.len() + 8;
    for row in 0..count {
        let (offset, size, id_size) = (field(position)?, field(position + 8)?, field(position + 16)?);
        if !(1..=ID_SIZE as u64).contains(&id_size) {
            return Err(format!("entry {row} of the bundle claims an ID of {id_size} bytes"));
        }
        let id_end = position + 24 + id_size as usize;
        let id = String::from_utf8_lossy(bytes.get(position + 24..id_end).ok_or_else(cut_off)?).into_owned();
        rows.push(Row { position, offset, size, id });
        position = id_end;
    }
    Ok((rows, position))
}
