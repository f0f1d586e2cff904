//! Where a function's code ends, and what of it is padding.

use gfxobj_code_object::constants::{STT_FUNC, STT_OBJECT};
use gfxobj_code_object::{Elf, Place, STT_AMDGPU_HSA_KERNEL, Symbol};
use gfxobj_isa::is_padding;

/// The instructions of a kernel or function.
#[derive(Clone, Copy, Debug)]
pub struct Extent<'data> {
    /// The first instruction.
    pub start: Place,
    /// From there to its end.
    pub bytes: &'data [u8],
}

/// Drops the padding at the end. Real code ends in a jump or `s_endpgm`, which is never such a word.
pub fn without_padding(code: &[u8]) -> &[u8] {
    let (words, odd_bytes) = code.as_chunks();
    if odd_bytes.iter().any(|byte| *byte != 0) {
        return code;
    }
    let kept = words.iter().rposition(|word| !is_padding(*word)).map_or(0, |last| last + 1);
    &code[..4 * kept]
}

/// The places where something starts that is surely not part of the function before it.
///
/// Assembly kernels have symbols without a size and labels inside them, so a label is no such place.
pub(super) struct Boundaries(Vec<Boundary>);

struct Boundary {
    place: Place,
    /// Of the function that starts here; 0 if unknown.
    size: u64,
}

impl Boundaries {
    pub fn new(elf: &Elf<'_>, symbols: &[Symbol<'_>], entries: impl Iterator<Item = Place>) -> Self {
        let of_symbol = |symbol: &Symbol<'_>| {
            let size = match symbol.kind {
                STT_FUNC if symbol.size != 0 => symbol.size,
                STT_OBJECT | STT_AMDGPU_HSA_KERNEL => 0,
                _ => return None,
            };
            Some(Boundary { place: elf.place_of(symbol)?, size })
        };
        let mut all: Vec<_> = symbols.iter().filter_map(of_symbol).collect();
        all.extend(entries.map(|place| Boundary { place, size: 0 }));
        all.sort_unstable_by_key(|boundary| (boundary.place, boundary.size));
        Self(all)
    }

    /// As long as its symbol says, or else up to the padding before the next boundary.
    pub fn extent<'data>(&self, elf: &Elf<'data>, start: Place) -> Option<Extent<'data>> {
        let rest = elf.bytes_from(start)?;
        let up_to = |size: u64| usize::try_from(size).ok().and_then(|size| rest.get(..size)).unwrap_or(rest);
        let (before, after) = self.0.split_at(self.0.partition_point(|boundary| boundary.place <= start));
        let bytes = match (before.last(), after.first()) {
            (Some(own), _) if own.place == start && own.size != 0 => up_to(own.size),
            (_, Some(next)) if next.place.section == start.section => {
                without_padding(up_to(next.place.offset - start.offset))
            }
            _ => without_padding(rest),
        };
        Some(Extent { start, bytes })
    }
}
