//! LLVM's offload binary: one image and a map of strings that describes it.

use std::ffi::CStr;
use std::ops::Range;

use super::LayerKind;
use super::scanner::{Scanner, number, subrange};

pub(super) const MAGIC: &[u8] = &[0x10, 0xff, 0x10, 0xad];
const HEADER_SIZE: usize = 32;
const ENTRY_SIZE: u64 = 40;
const MOST_STRINGS: usize = 256;
const LONGEST_STRING: usize = 1024;

impl Scanner<'_> {
    /// Scans the binary at the start of `rest`, and gives its end.
    pub(super) fn offload_binary(&mut self, rest: Range<usize>) -> Result<usize, String> {
        let header = self.bytes(&rest).get(..HEADER_SIZE).ok_or("the offload binary's header is cut off")?;
        let version = number::<4>(header, 4).unwrap_or_default();
        if version != 1 {
            return Err(format!("offload binary version {version} is unknown; 1 is read"));
        }
        let [size, entry_offset] = [8, 16].map(|at| number::<8>(header, at).unwrap_or_default());
        let range = subrange(&rest, 0, size)
            .filter(|range| range.len() >= HEADER_SIZE)
            .ok_or_else(|| format!("the offload binary claims {size} bytes, but {} are left", rest.len()))?;
        let part = |name: &str, offset, size| {
            subrange(&range, offset, size)
                .ok_or_else(|| format!("the offload binary's {name} lies outside it"))
        };
        let entry = self.bytes(&part("entry", entry_offset, ENTRY_SIZE)?);
        let [strings_offset, string_count, image_offset, image_size] =
            [8, 16, 24, 32].map(|at| number::<8>(entry, at).unwrap_or_default());
        let strings = self.bytes(&part("string table", strings_offset, string_count.saturating_mul(16))?);
        let image = part("image", image_offset, image_size)?;

        let value = |key| look_up(self.bytes(&range), strings, key).unwrap_or_default();
        let producer = match number::<2>(entry, 2) {
            Some(1) => "openmp",
            Some(2) => "cuda",
            // The kinds were once counted, and are now bits.
            Some(3 | 4) => "hip",
            Some(8) => "sycl",
            _ => "offload",
        };
        let id = format!("{producer}-{}--{}", value("triple"), value("arch"));
        self.within(LayerKind::OffloadBinary, range.clone(), |scanner| scanner.entry(image, Some(id)));
        Ok(range.end)
    }
}

fn look_up<'a>(binary: &'a [u8], strings: &[u8], key: &str) -> Option<&'a str> {
    let string = |pair: &[u8], at| {
        let rest = binary.get(usize::try_from(number::<8>(pair, at)?).ok()?..)?;
        CStr::from_bytes_until_nul(rest.get(..LONGEST_STRING).unwrap_or(rest)).ok()?.to_str().ok()
    };
    string(strings.chunks(16).take(MOST_STRINGS).find(|pair| string(pair, 0) == Some(key))?, 8)
}
