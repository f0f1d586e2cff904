//! Compressed bundles (`CCOB`), versions 1 to 3.

use std::cell::RefCell;
use std::fmt;
use std::io::{self, Read, Seek, Write};
use std::ops::Range;

use flate2::bufread::ZlibDecoder;
use gfxobj_limits::container::{UNPACKED_IN_MEMORY, UNPACKED_RATIO, UNPACKED_SIZE};
use gfxobj_tool::{Contents, describe_io_error};
use zstd::stream::raw::{DParameter, Decoder, InBuffer, Operation, OutBuffer};
use zstd::zstd_safe::DCtx;

use super::entry::inside_compressed;
use super::md5::Md5;
use super::scanner::{Scanner, subrange};
use super::{Found, Layer, LayerKind, bundle};
use crate::bytes::read;

pub(super) const MAGIC: &[u8] = b"CCOB";

/// The largest window that zstd's format has, as a power of two.
const WIDEST_WINDOW: u32 = if usize::BITS < 64 { 30 } else { 31 };
const PIECE: u64 = 256 << 10;

thread_local! {
    /// A new one asks the processor for its features, which in a virtual machine takes as long as a small bundle.
    static ZSTD: RefCell<DCtx<'static>> = RefCell::default();
}

type Watch<'a> = &'a mut dyn FnMut(&[u8]);

/// How a bundle is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// zlib.
    Zlib,
    /// Zstandard.
    Zstd,
}

impl fmt::Display for Compression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        })
    }
}

/// The header of a compressed bundle.
#[derive(Clone, Debug)]
pub struct CompressedBundle {
    /// From the outermost to the bundle's own.
    pub layers: Vec<Layer>,
    /// As in [`Slot::group`](super::Slot::group).
    pub group: usize,
    /// How the stream is compressed.
    pub method: Compression,
    /// The compressed stream, after the header.
    pub stream: Range<usize>,
    /// What the header claims, in bytes.
    pub unpacked_size: u64,
    /// The first half of the MD5 digest of the decompressed bytes.
    pub hash: u64,
}

impl Scanner<'_> {
    /// Reads the header at the start of `rest`, and gives the bundle's end.
    pub(super) fn compressed_bundle(&mut self, rest: Range<usize>) -> Result<usize, String> {
        let bytes = self.bytes(&rest);
        let whole = |field: Option<u64>| field.ok_or("the compressed bundle's header is cut off");
        let version = whole(read(bytes, 4, 2))? as u16;
        let (total_size, unpacked_size, header_size) = match version {
            1 => (None, whole(read(bytes, 8, 4))?, 20),
            2 => (read(bytes, 8, 4), whole(read(bytes, 12, 4))?, 24),
            3 => (read(bytes, 8, 8), whole(read(bytes, 16, 8))?, 32),
            _ => return Err(format!("compressed bundle version {version} is unknown; 1 to 3 are read")),
        };
        let hash = whole(read(bytes, header_size - 8, 8))?;
        let method = match whole(read(bytes, 6, 2))? {
            0 => Compression::Zlib,
            1 => Compression::Zstd,
            other => return Err(format!("compression method {other} is neither zlib nor zstd")),
        };
        let total_size = match total_size {
            Some(size) => size,
            None => {
                refuse_bomb(bytes.len(), unpacked_size)?;
                header_size as u64 + stream_size(method, &bytes[header_size..], unpacked_size)?
            }
        };
        let range =
            subrange(&rest, 0, total_size).filter(|range| range.len() > header_size).ok_or_else(|| {
                format!("the compressed bundle claims {total_size} bytes, but {} are left", rest.len())
            })?;
        let end = range.end;
        if let Err(cause) = refuse_bomb(range.len(), unpacked_size) {
            self.damage(range.start, cause);
            return Ok(end);
        }
        let stream = range.start + header_size..end;
        let mut layers = self.layers.clone();
        layers.push(Layer { kind: LayerKind::Compressed { version, method }, range });
        let bundle = CompressedBundle { layers, group: self.group, method, stream, unpacked_size, hash };
        self.found.push(Found::Compressed(bundle));
        Ok(end)
    }
}

fn refuse_bomb(stored_size: usize, unpacked_size: u64) -> Result<(), String> {
    if unpacked_size <= UNPACKED_SIZE.max(UNPACKED_RATIO.saturating_mul(stored_size as u64)) {
        return Ok(());
    }
    Err(format!(
        "a compressed bundle of {stored_size} bytes claims to hold {unpacked_size}; \
         the limit is {} MiB or {UNPACKED_RATIO} times the stored size",
        UNPACKED_SIZE >> 20
    ))
}

/// Version 1 does not record its size, so the stream itself has to tell where it ends.
fn stream_size(method: Compression, bytes: &[u8], unpacked_size: u64) -> Result<u64, String> {
    match method {
        Compression::Zstd => zstd::zstd_safe::find_frame_compressed_size(bytes)
            .map(|size| size as u64)
            .map_err(|code| format!("the zstd data is damaged: {}", zstd::zstd_safe::get_error_name(code))),
        Compression::Zlib => {
            let mut decoder = ZlibDecoder::new(bytes);
            io::copy(&mut decoder.by_ref().take(unpacked_size + 1), &mut io::sink())
                .map_err(|error| format!("the zlib data is damaged: {error}"))?;
            Ok(decoder.total_in())
        }
    }
}

impl CompressedBundle {
    /// Where the header is in the file.
    pub fn offset(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.range.start)
    }

    /// The plain bundle and what is in it, given the bytes that were scanned.
    pub fn unpack(&self, file: &[u8]) -> Result<(Contents, Vec<Found>), String> {
        self.unpack_watched(file, &mut |_| {})
    }

    /// The same, and shows `watch` each piece of the plain bundle as soon as it is there.
    pub(super) fn unpack_watched(
        &self,
        file: &[u8],
        watch: Watch<'_>,
    ) -> Result<(Contents, Vec<Found>), String> {
        let plain =
            self.decompress(file.get(self.stream.clone()).unwrap_or_default(), watch).map_err(|error| {
                let Self { method, unpacked_size, .. } = self;
                format!(
                    "cannot decompress the {method} bundle to its {unpacked_size} bytes: {}",
                    describe_io_error(&error)
                )
            })?;
        if plain.len() as u64 != self.unpacked_size {
            return Err(format!(
                "the bundle does not decompress to the {} bytes it claims",
                self.unpacked_size
            ));
        }
        if bundle::is_text(&plain) {
            return Err(bundle::TEXT.to_owned());
        } else if !plain.starts_with(bundle::MAGIC) {
            return Err("the decompressed bytes are not an offload bundle".to_owned());
        }
        let mut scanner = Scanner::new(&plain, self.layers.clone(), self.group);
        scanner.bundle(0..plain.len())?;
        let mut found = scanner.found;
        for item in &mut found {
            if let Found::Damage { offset, cause } = item {
                (*offset, *cause) = (self.offset(), inside_compressed(*offset, &cause));
            }
        }
        Ok((plain, found))
    }

    /// What the header's `hash` should be for a plain bundle.
    pub fn hash_of(plain: &[u8]) -> u64 {
        Md5::new().finish_with(plain)
    }

    pub(super) fn has_hash(&self) -> bool {
        self.hash != 0
    }

    /// Compares the hash of the decompressed bytes with the header's, if it has one.
    pub(crate) fn verify(&self, hash: u64) -> Result<(), String> {
        if self.has_hash() && self.hash != hash {
            return Err("the decompressed bundle does not match its hash".to_owned());
        }
        Ok(())
    }

    /// Gives at most one byte more than the header claims.
    fn decompress(&self, stream: &[u8], watch: Watch<'_>) -> io::Result<Contents> {
        let limit = self.unpacked_size + 1;
        let in_memory = self.unpacked_size <= UNPACKED_IN_MEMORY;
        let decoder: Box<dyn Read> = match self.method {
            Compression::Zstd if in_memory => {
                return ZSTD.with_borrow_mut(|context| zstd_in_place(context, stream, limit as usize, watch));
            }
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(stream)?;
                decoder.window_log_max(WIDEST_WINDOW)?;
                Box::new(decoder)
            }
            Compression::Zlib => Box::new(ZlibDecoder::new(stream)),
        };
        let mut decoder = decoder.take(limit);
        let mut append_piece = |bytes: &mut Vec<u8>| {
            let size = decoder.by_ref().take(PIECE).read_to_end(bytes)?;
            watch(&bytes[bytes.len() - size..]);
            io::Result::Ok(size != 0)
        };
        if in_memory {
            let mut plain = reserved(limit as usize)?;
            while append_piece(&mut plain)? {}
            return Ok(Contents::Read(plain));
        }
        let blame_folder = |error| {
            io::Error::other(format!(
                "'{}': {}",
                tempfile::env::temp_dir().display(),
                describe_io_error(&error)
            ))
        };
        let (mut spill, mut piece) = (tempfile::tempfile().map_err(blame_folder)?, Vec::new());
        while append_piece(&mut piece)? {
            spill.write_all(&piece).map_err(blame_folder)?;
            piece.clear();
        }
        spill.rewind()?;
        Contents::of_file(spill)
    }
}

/// The size comes from the file, so a lack of memory is that file's error.
fn reserved(size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    Ok(bytes)
}

/// Block by block, with the result as zstd's window: one of its own would be as large again.
fn zstd_in_place(
    context: &mut DCtx<'static>,
    mut stream: &[u8],
    limit: usize,
    watch: Watch<'_>,
) -> io::Result<Contents> {
    let mut decoder = Decoder::with_context(context);
    decoder.reinit()?;
    decoder.set_parameter(DParameter::StableOutBuffer(true))?;
    decoder.set_parameter(DParameter::WindowLogMax(WIDEST_WINDOW))?;
    let mut plain = reserved(limit)?;
    let (mut output, mut wanted) = (OutBuffer::around(&mut plain), 0);
    while !stream.is_empty() {
        let (mut input, start) = (InBuffer::around(&stream[..wanted.clamp(1, stream.len())]), output.pos());
        wanted = decoder.run(&mut input, &mut output)?;
        watch(&output.as_slice()[start..]);
        stream = &stream[input.pos()..];
    }
    decoder.finish(&mut output, wanted == 0)?;
    Ok(Contents::Read(plain))
}
