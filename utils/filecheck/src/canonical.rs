//! Text as patterns see it. One pass, in blocks that compile to vector instructions.

use std::borrow::Cow;

use crate::source::is_blank;

/// As many bytes as a mask has bits.
const BLOCK: usize = u64::BITS as usize;

/// A block with the byte before it and the byte after it.
type Window = [u8; BLOCK + 2];

/// CRLF is LF and, unless `keep_blanks`, spaces and tabs in a row are one space.
pub fn canonical(text: &[u8], keep_blanks: bool) -> Cow<'_, [u8]> {
    let mut changed: Option<Vec<u8>> = None;
    for start in (0..text.len()).step_by(BLOCK) {
        let at_edge: Window;
        let window = match text.get(start.wrapping_sub(1)..).and_then(<[u8]>::first_chunk) {
            Some(window) => window,
            None => {
                at_edge =
                    std::array::from_fn(|index| *text.get((start + index).wrapping_sub(1)).unwrap_or(&0));
                &at_edge
            }
        };
        let (bytes, dropped) = edit(window, !keep_blanks);
        if changed.is_none() && dropped == 0 && bytes[..BLOCK] == window[1..=BLOCK] {
            continue;
        }
        let out = changed.get_or_insert_with(|| {
            let mut out = Vec::with_capacity(text.len() + BLOCK);
            out.extend_from_slice(&text[..start]);
            out
        });
        let mut kept = !dropped & u64::MAX >> BLOCK.saturating_sub(text.len() - start);
        while kept != 0 {
            let from = kept.trailing_zeros() as usize;
            let end = out.len() + (kept >> from).trailing_ones() as usize;
            // A copy of fixed size is a few stores; any other is a call.
            out.extend_from_slice(&bytes[from..][..BLOCK]);
            out.truncate(end);
            kept &= kept.wrapping_add(1 << from);
        }
    }
    changed.map_or(Cow::Borrowed(text), Cow::Owned)
}

/// The block with spaces for its tabs, then padding; and a bit for each byte that goes.
#[inline(always)]
fn edit(window: &Window, collapses: bool) -> ([u8; 2 * BLOCK], u64) {
    let (mut bytes, mut dropped) = ([0; 2 * BLOCK], [0; BLOCK]);
    for index in 0..BLOCK {
        let (before, byte, after) = (window[index], window[index + 1], window[index + 2]);
        let is_space = collapses & is_blank(byte);
        bytes[index] = if is_space { b' ' } else { byte };
        dropped[index] = u8::from(is_space & is_blank(before) | (byte == b'\r') & (after == b'\n'));
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    (bytes, dropped.as_chunks().0.iter().rfold(0, |mask, flags| mask << 8 | gather(flags)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn blocks_agree_with_replacing() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..4000 {
            let (length, rarity) = (random.usize(..300), 1 << random.u32(..8));
            let letter =
                |_| if random.u32(..rarity) == 0 { random.choice(*b" \t\r\n\0").unwrap() } else { b'a' };
            let text = String::from_utf8(Vec::from_iter((0..length).map(letter))).unwrap();
            let (keep_blanks, mut expected) = (round % 2 == 0, text.replace("\r\n", "\n").into_bytes());
            if !keep_blanks {
                expected.iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
                expected.dedup_by(|second, first| [*first, *second] == *b"  ");
            }
            assert_eq!(super::canonical(text.as_bytes(), keep_blanks), expected, "{text:?}");
        }
    }
}
