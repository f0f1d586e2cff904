//! Little-endian fields of any size up to eight bytes.

/// The number in all of `field`.
pub fn number(field: &[u8]) -> u64 {
    field.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The number in `size` bytes at `offset`, if they lie in `bytes`.
pub fn read(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    bytes.get(offset..)?.get(..size).map(number)
}

/// Overwrites `size` bytes at `offset`, if they lie in `bytes`.
pub fn write(bytes: &mut [u8], offset: usize, size: usize, value: u64) {
    if let Some(field) = bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..size)) {
        field.copy_from_slice(&value.to_le_bytes()[..size]);
    }
}
