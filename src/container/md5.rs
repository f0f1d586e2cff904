//! MD5 (RFC 1321). Each step waits for the one before, so a core can hash two messages in the time of one.
//! The crates that offer that gain nothing for fewer than four.

use std::hint::black_box;

const BLOCK: usize = 64;
const START: [u32; 4] = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
const SHIFTS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];
/// Where each round starts in the block's words, and its stride.
const WALKS: [(usize, usize); 4] = [(0, 1), (1, 5), (5, 3), (0, 7)];
/// 2³² times the magnitude of the sine of 1, 2 and so on.
const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];

pub struct Md5 {
    state: [u32; 4],
    /// What has come of the next block.
    started: Vec<u8>,
    size: u64,
}

/// What [`Md5::finish`] gives for each message.
pub fn hashes_of([left, right]: [&[u8]; 2]) -> [u64; 2] {
    let (mut states, mut size) = ([START; 2], 0);
    for (left, right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        mix(&mut states, [left, right]);
        size += BLOCK;
    }
    let finish = |state, rest| Md5 { state, size: size as u64, ..Md5::new() }.finish_with(rest);
    [finish(states[0], &left[size..]), finish(states[1], &right[size..])]
}

impl Md5 {
    pub fn new() -> Self {
        Self { state: START, started: Vec::new(), size: 0 }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.size += bytes.len() as u64;
        let (missing, bytes) = bytes.split_at(bytes.len().min(self.started.len().wrapping_neg() % BLOCK));
        self.started.extend_from_slice(missing);
        let ((blocks, rest), mut states) = (bytes.as_chunks(), [self.state]);
        for blocks in [self.started.as_chunks().0, blocks] {
            blocks.iter().for_each(|block| mix(&mut states, [block]));
        }
        [self.state] = states;
        self.started.truncate(self.started.len() % BLOCK);
        self.started.extend_from_slice(rest);
    }

    pub fn finish_with(mut self, bytes: &[u8]) -> u64 {
        self.add(bytes);
        self.finish()
    }

    /// The first half of the digest, as a little-endian number.
    pub fn finish(mut self) -> u64 {
        let (bits, zeros) = (self.size.wrapping_mul(8), (self.started.len() + 9).wrapping_neg() % BLOCK);
        self.add(&[&[0x80], &[0; BLOCK][..zeros], &bits.to_le_bytes()].concat());
        u64::from(self.state[1]) << 32 | u64::from(self.state[0])
    }
}

#[inline(always)]
fn mix<const N: usize>(states: &mut [[u32; 4]; N], blocks: [&[u8; BLOCK]; N]) {
    // The compiler would add a known constant last, which makes each step a fifth longer.
    let sines = black_box(&SINES);
    let mut mixed = *states;
    // It would not unroll a loop either.
    macro_rules! steps {
        ($($round:literal)*) => { $(steps!($round: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);)* };
        ($round:literal: $($number:literal)*) => {$(
            for (state, block) in mixed.iter_mut().zip(blocks) {
                step::<$round, $number>(state, block, sines);
            }
        )*};
    }
    steps!(0 1 2 3);
    for (word, mixed) in states.as_flattened_mut().iter_mut().zip(mixed.as_flattened()) {
        *word = word.wrapping_add(*mixed);
    }
}

#[inline(always)]
fn step<const ROUND: usize, const NUMBER: usize>(
    state: &mut [u32; 4],
    block: &[u8; BLOCK],
    sines: &[u32; 64],
) {
    let ([a, b, c, d], (start, stride)) = (*state, WALKS[ROUND]);
    let word = u32::from_le_bytes(block.as_chunks().0[(start + stride * NUMBER) % 16]);
    let early = a.wrapping_add(word).wrapping_add(sines[16 * ROUND + NUMBER]);
    let sum = match ROUND {
        0 => early.wrapping_add((c ^ d) & b ^ d),
        1 => early.wrapping_add(c & !d).wrapping_add(b & d),
        2 => early.wrapping_add(c ^ d ^ b),
        _ => early.wrapping_add(c ^ (b | !d)),
    };
    *state = [d, sum.rotate_left(SHIFTS[ROUND][NUMBER % 4]).wrapping_add(b), b, c];
}

#[cfg(test)]
mod tests {
    use super::{Md5, hashes_of};

    #[test]
    fn digests_start_as_md5sum_prints_them() {
        // Around the sizes at which the padding needs another block.
        let known = [
            (0, 0xd41d8cd98f00b204),
            (55, 0x6912ee65fff2d9f9),
            (56, 0x51fdd1acda72405d),
            (64, 0xb2d3f56bc197fd98),
            (1000, 0xcbecbdb0fdd5cec1),
        ];
        for (size, start) in known {
            let message = Vec::from_iter((0..size).map(|index| index as u8));
            assert_eq!(Md5::new().finish_with(&message).swap_bytes(), start, "{size}");
        }
    }

    #[test]
    fn pairs_and_pieces_hash_as_whole_messages_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in 0..300 {
            let [left, right] =
                [size, random.usize(..300)].map(|size| Vec::from_iter((0..size).map(|_| random.u8(..))));
            let whole = [&left, &right].map(|message| Md5::new().finish_with(message));
            assert_eq!(hashes_of([&left, &right]), whole);
            let mut digest = Md5::new();
            left.chunks(random.usize(1..150)).for_each(|piece| digest.add(piece));
            assert_eq!(digest.finish(), whole[0]);
        }
    }
}
