//! A line of text that is written without checks or allocation.

/// No instruction's text is this long. A power of two, so that a mask proves each index in range.
const CAPACITY: usize = 1024;
/// The most that one write may touch.
const LONGEST_PIECE: usize = 64;

/// The text of one instruction. Reuse it: making one clears a kilobyte.
pub struct Line {
    bytes: [u8; CAPACITY + LONGEST_PIECE],
    length: usize,
}

impl Default for Line {
    fn default() -> Self {
        Self { bytes: [0; CAPACITY + LONGEST_PIECE], length: 0 }
    }
}

impl Line {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// The text, which is ASCII.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length % CAPACITY]
    }
}
