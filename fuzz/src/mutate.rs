//! Changes that keep an input well formed, and so get past its parser. libFuzzer's own make the rest.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;

/// A number at or beside a power of two, or its negative.
fn edge(random: &mut Rng) -> i128 {
    let bits =
        if random.bool() { random.u8(..=64) } else { [0, 7, 8, 15, 16, 31, 32, 63, 64][random.usize(..9)] };
    ((1 << bits) + random.i128(-2..=1)) * if random.u8(..6) == 0 { -1 } else { 1 }
}

/// Overwrites an aligned field.
pub fn fields(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let width = 1 << random.u8(..4);
    if size < 16 || random.u8(..3) == 0 {
        return fuzzer_mutate(data, size, most);
    }
    // Most of a small object is padding.
    let places = std::iter::repeat_with(|| random.usize(..size / width) * width).take(8);
    let at = places
        .max_by_key(|&at| data[at.saturating_sub(8)..at + width].iter().any(|&byte| byte != 0))
        .unwrap();
    data[at..at + width].copy_from_slice(&edge(&mut random).to_le_bytes()[..width]);
    if random.u8(..8) == 0 {
        data[size - 1] = random.u8(..);
    }
    size.min(most)
}

/// Replaces a number or a word, or drops or copies a line.
pub fn text(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let kind = random.u8(..8);
    let is_part = |byte: &u8| {
        if kind < 5 { byte.is_ascii_alphanumeric() || b"_.".contains(byte) } else { *byte != b'\n' }
    };
    let mut parts = Vec::from_iter(data[..size].chunk_by(|a, b| is_part(a) == is_part(b)));
    let is_wanted = |first: &u8| if kind < 3 { first.is_ascii_digit() } else { is_part(first) };
    let places = Vec::from_iter((0..parts.len()).filter(|&at| is_wanted(&parts[at][0])));
    let (Some(&at), Some(&other), 0..7) = (random.choice(&places), random.choice(&places), kind) else {
        return fuzzer_mutate(data, size, most);
    };
    let new = match kind {
        0..3 => edge(&mut random).to_string().into_bytes(),
        3 | 4 => parts[other].to_vec(),
        5 => [parts[other], b"\n", parts[at]].concat(),
        _ => Vec::new(),
    };
    parts[at] = &new;
    let changed = parts.concat();
    let size = changed.len().min(most);
    data[..size].copy_from_slice(&changed[..size]);
    size
}
