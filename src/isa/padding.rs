//! The words that linkers and compilers fill gaps in code with.

/// `s_nop 0`, on every processor.
pub const NOP: u32 = 0xbf80_0000;
/// `s_code_end`, with which compilers pad the end of each file's code from gfx10 on.
pub const CODE_END: u32 = 0xbf9f_0000;

/// Whether a word is one of those, or zero.
pub fn is_padding(word: [u8; 4]) -> bool {
    [0, NOP, CODE_END].contains(&u32::from_le_bytes(word))
}
