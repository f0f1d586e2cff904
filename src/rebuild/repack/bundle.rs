//! Bundles, their compression, and offload binaries.

use std::io::{self, Write};
use std::ops::Range;

use flate2::write::ZlibEncoder;
use gfxobj_tool::parallel;
use zstd::zstd_safe::CParameter;

use super::{Change, PAGE, too_large, zeros_after};
use crate::bytes::{read, write};
use crate::container::{BundleRow, CompressedBundle, Compression, LayerKind, bundle_rows};

/// Each level is tried until the result fits where the old one was. The first is clang's.
const ZSTD_LEVELS: [i32; 3] = [3, 9, 17];
const ZLIB_LEVELS: [i32; 2] = [6, 9];
/// The widest window that zstd reads without being asked to.
const WINDOW_LOG: u32 = 27;

pub fn plain(file: &[u8], bundle: &Range<usize>, own_row: usize, entry: Change) -> Change {
    let size = entry.bytes.len();
    // The scanner has checked the table.
    let rows = bundle_rows(&file[bundle.clone()]).and_then(Result::ok).unwrap_or_default();
    let start_of = |row: &BundleRow| bundle.start.saturating_add(row.offset as usize);
    let next =
        rows.iter().map(start_of).filter(|&start| start >= entry.range.end).fold(bundle.end, usize::min);
    let entry = if entry.range.end == bundle.end { entry } else { entry.padded(file, next, PAGE).in_steps() };
    let moved =
        Vec::from_iter(rows.iter().map(|row| (row.position, entry.moved(start_of(row)) - bundle.start)));
    let mut change = entry.widened(file, bundle);
    for (number, (row, offset)) in moved.into_iter().enumerate() {
        write(&mut change.bytes, row, 8, offset as u64);
        if number == own_row {
            write(&mut change.bytes, row + 8, 8, size as u64);
        }
    }
    change
}

impl Change {
    fn in_steps(mut self) -> Self {
        self.bytes.resize(self.range.len() + self.growth().next_multiple_of(PAGE), 0);
        self
    }
}

/// The bundle with new contents, in its old version and method. What holds it ends at `end`.
pub fn compressed(
    file: &[u8],
    old: &CompressedBundle,
    plain: &[u8],
    hash: impl FnOnce() -> Result<u64, String>,
    end: usize,
) -> Result<Change, String> {
    let range = old.offset()..old.stream.end;
    let room = range.len() + zeros_after(file, range.end..end);
    let header = &file[range.start..old.stream.start];
    let levels = if old.method == Compression::Zstd { &ZSTD_LEVELS[..] } else { &ZLIB_LEVELS };
    // A file of its own can be of any size.
    let levels = if old.layers.len() == 1 { &levels[..1] } else { levels };
    let smallest_needed = || {
        let mut stream = Ok(Vec::new());
        for &level in levels {
            stream = compress(old.method, level, plain);
            if !stream.as_ref().is_ok_and(|stream| header.len() + stream.len() > room) {
                break;
            }
        }
        stream
    };
    // Hashing takes about as long as the quickest compression.
    let (hash, stream) = std::thread::scope(|scope| {
        let stream = parallel::aside(scope, smallest_needed);
        (hash(), stream())
    });
    let mut bytes =
        [header, &stream.map_err(|error| format!("cannot compress the bundle: {error}"))?].concat();
    let (total, size) = (bytes.len() as u64, plain.len() as u64);
    let fields: &[_] = match old.layers.last().map(|layer| &layer.kind) {
        Some(LayerKind::Compressed { version: 1, .. }) => &[(8, 4, size)],
        Some(LayerKind::Compressed { version: 2, .. }) => &[(8, 4, total), (12, 4, size)],
        _ => &[(8, 8, total), (16, 8, size)],
    };
    for &(offset, width, value) in fields {
        if width == 4 && value > u32::MAX.into() {
            return Err(too_large(
                (value - u64::from(u32::MAX)) as usize,
                "this version of compressed bundles ends at 4 GiB",
            ));
        }
        write(&mut bytes, offset, width, value);
    }
    write(&mut bytes, header.len() - 8, 8, hash?);
    Ok(Change { range, bytes })
}

fn compress(method: Compression, level: i32, plain: &[u8]) -> io::Result<Vec<u8>> {
    if method == Compression::Zlib {
        let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::new(level as u32));
        encoder.write_all(plain)?;
        return encoder.finish();
    }
    // The objects for different processors are much alike, and far apart.
    let mut compressor = zstd::bulk::Compressor::new(level)?;
    compressor.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
    compressor.set_parameter(CParameter::WindowLog(WINDOW_LOG))?;
    compressor.compress(plain)
}

pub fn offload_binary(file: &[u8], binary: &Range<usize>, image: Change) -> Result<Change, String> {
    let old = &file[binary.clone()];
    let (size, start) = (image.bytes.len(), image.range.start - binary.start);
    let entry = read(old, 16, 8).unwrap_or(0) as usize;
    let mut change = if file[image.range.end..binary.end].iter().all(|&byte| byte == 0) && entry < start {
        let mut bytes = [&old[..start], &image.bytes].concat();
        // Readers step from one binary to the next by its size, so it must leave no gap.
        bytes.resize(bytes.len().next_multiple_of(8).max(old.len()), 0);
        Change { range: binary.clone(), bytes }
    } else if image.growth() == 0 {
        let end = image.range.end;
        image.padded(file, end, 1).widened(file, binary)
    } else {
        return Err(too_large(image.growth(), "the offload binary has its tables after the image"));
    };
    let total = change.bytes.len();
    write(&mut change.bytes, 8, 8, total as u64);
    write(&mut change.bytes, entry + 32, 8, size as u64);
    Ok(change)
}
