//! Long tables, made on several cores.

use std::io::{self, Write};
use std::ops::Range;

use gfxobj_tool::parallel;

use super::text::PIECE_SIZE;

const FEWEST_SHARED: usize = 8192;
const ROWS_AT_ONCE: usize = 256;
/// Other files may be being listed on the rest.
const MOST_CORES: usize = 4;
/// A short name can demangle to megabytes, so a batch may end early.
const LARGEST_BATCH: usize = 1 << 20;

/// Rows that are still to be written.
pub struct Rows(Range<usize>);

impl Rows {
    /// The next one for a batch that has `size` bytes so far.
    pub fn next(&mut self, size: usize) -> Option<usize> {
        if size < LARGEST_BATCH { self.0.next() } else { None }
    }
}

/// Hands `consume` batches of `count` rows, in order.
pub fn in_batches<B: Send, E>(
    count: usize,
    batch: impl Fn(&mut Rows) -> B + Sync,
    mut consume: impl FnMut(B) -> Result<(), E>,
) -> Result<(), E> {
    parallel::map_in_order_on(
        if count < FEWEST_SHARED { 1 } else { MOST_CORES },
        (0..count).step_by(ROWS_AT_ONCE).map(|start| Rows(start..count.min(start + ROWS_AT_ONCE))),
        |mut rows| (batch(&mut rows), rows),
        |(first, mut rest)| {
            consume(first)?;
            while !rest.0.is_empty() {
                consume(batch(&mut rest))?;
            }
            Ok(())
        },
    )
}

/// For rows that are nothing but text.
pub fn write_rows(
    count: usize,
    write: impl Fn(usize, &mut Vec<u8>) + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    let batch = |rows: &mut Rows| {
        let mut text = Vec::with_capacity(PIECE_SIZE);
        while let Some(row) = rows.next(text.len()) {
            write(row, &mut text);
        }
        text
    };
    in_batches(count, batch, |text| out.write_all(&text))
}
