/// A run of bits in a little-endian structure, counted from its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The last bit, which is included.
    pub high: u16,
    /// The first bit.
    pub low: u16,
}

impl Bits {
    /// How many bits there are.
    pub const fn width(self) -> u32 {
        (self.high - self.low + 1) as u32
    }

    /// The largest value that fits.
    pub const fn max_value(self) -> u64 {
        u64::MAX >> u64::BITS.saturating_sub(self.width())
    }

    /// The value; of a run longer than 64 bits, the low ones.
    pub fn get(self, bytes: &[u8]) -> u64 {
        let touched = bytes.iter().take(usize::from(self.high / 8) + 1).skip(usize::from(self.low / 8));
        let window = touched.rev().fold(0, |window, &byte| window << 8 | u128::from(byte));
        (window >> (self.low % 8)) as u64 & self.max_value()
    }

    /// Stores as much of `value` as fits.
    pub fn set(self, bytes: &mut [u8], value: u64) {
        for (position, bit) in (self.low..=self.high).zip(0..) {
            if let Some(byte) = bytes.get_mut(usize::from(position / 8)) {
                let is_set = value.unbounded_shr(bit) as u8 & 1;
                *byte = *byte & !(1 << (position % 8)) | is_set << (position % 8);
            }
        }
    }

    /// Whether any of these bits of `bytes` is 1.
    pub fn any_set(self, bytes: &[u8]) -> bool {
        (self.low..=self.high).step_by(64).any(|low| Self { low, ..self }.get(bytes) != 0)
    }
}
