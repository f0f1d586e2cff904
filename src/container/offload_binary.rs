//! LLVM's offload binary: one image and a map of strings that describes it.

use std::ffi::CStr;
use std::ops::Range;

use gfxobj_limits::container::{ID_SIZE, OFFLOAD_STRINGS};

use super::LayerKind;
use super::scanner::{Scanner, subrange};
use crate::bytes::read;

pub(super) const MAGIC: &[u8] = &[0x10, 0xff, 0x10, 0xad];
const HEADER_SIZE: usize = 32;
const ENTRY_SIZE: u64 = 40;

/// What an offload binary says of its image.
pub struct OffloadImage<'a> {
    /// The kind of image, in llvm-objdump's words.
    pub kind: &'static str,
    /// The offloading language, such as `hip`.
    pub producer: Option<&'static str>,
    /// As in `amdgcn-amd-amdhsa`.
    pub triple: &'a str,
    /// As in `gfx90a`.
    pub arch: &'a str,
    /// The image's place in the binary.
    pub range: Range<usize>,
    /// The size of the whole binary.
    pub size: usize,
}

impl<'a> OffloadImage<'a> {
    /// Reads the binary at the start of `rest`.
    pub fn parse(rest: &'a [u8]) -> Result<Self, String> {
        let header = rest.get(..HEADER_SIZE).ok_or("the offload binary's header is cut off")?;
        let version = read(header, 4, 4).unwrap_or_default();
        if version != 1 {
            return Err(format!("offload binary version {version} is unknown; 1 is read"));
        }
        let [size, entry_offset] = [8, 16].map(|at| read(header, at, 8).unwrap_or_default());
        let binary = subrange(&(0..rest.len()), 0, size)
            .and_then(|range| rest.get(range))
            .filter(|binary| binary.len() >= HEADER_SIZE)
            .ok_or_else(|| format!("the offload binary claims {size} bytes, but {} are left", rest.len()))?;
        let part = |name: &str, offset, size| {
            subrange(&(0..binary.len()), offset, size)
                .ok_or_else(|| format!("the offload binary's {name} lies outside it"))
        };
        let entry = &binary[part("entry", entry_offset, ENTRY_SIZE)?];
        let [strings_offset, string_count, image_offset, image_size] =
            [8, 16, 24, 32].map(|at| read(entry, at, 8).unwrap_or_default());
        let strings = &binary[part("string table", strings_offset, string_count.saturating_mul(16))?];
        let range = part("image", image_offset, image_size)?;

        let kinds = ["<none>", "elf", "llvm ir", "cubin", "fatbinary", "ptx"];
        let kind = read(entry, 0, 2).and_then(|kind| kinds.get(kind as usize)).unwrap_or(&kinds[0]);
        let producer = match read(entry, 2, 2) {
            Some(1) => Some("openmp"),
            Some(2) => Some("cuda"),
            // The kinds were once counted, and are now bits.
            Some(3 | 4) => Some("hip"),
            Some(8) => Some("sycl"),
            _ => None,
        };
        let [triple, arch] = ["triple", "arch"].map(|key| look_up(binary, strings, key).unwrap_or_default());
        Ok(Self { kind, producer, triple, arch, range, size: binary.len() })
    }
}

impl Scanner<'_> {
    /// Scans the binary at the start of `rest`, and gives its end.
    pub(super) fn offload_binary(&mut self, rest: Range<usize>) -> Result<usize, String> {
        let OffloadImage { producer, triple, arch, range, size, .. } =
            OffloadImage::parse(self.bytes(&rest))?;
        let id = format!("{}-{triple}--{arch}", producer.unwrap_or("offload"));
        let (image, end) = (rest.start + range.start..rest.start + range.end, rest.start + size);
        self.within(LayerKind::OffloadBinary, rest.start..end, |scanner| scanner.entry(image, Some(id)));
        Ok(end)
    }
}

fn look_up<'a>(binary: &'a [u8], strings: &[u8], key: &str) -> Option<&'a str> {
    let string = |pair: &[u8], at| {
        let rest = binary.get(usize::try_from(read(pair, at, 8)?).ok()?..)?;
        CStr::from_bytes_until_nul(rest.get(..ID_SIZE).unwrap_or(rest)).ok()?.to_str().ok()
    };
    string(strings.chunks(16).take(OFFLOAD_STRINGS).find(|pair| string(pair, 0) == Some(key))?, 8)
}
