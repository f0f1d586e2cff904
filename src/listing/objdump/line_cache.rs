//! Finished lines by the words that they show. Compiled code repeats itself: most lines are found here.

use gfxobj_isa::VgprBanks;

/// Longer lines are not kept.
pub const LINE_CAPACITY: usize = 108;
/// More would hold few more hits, and leave the processor's own caches.
const MOST_SLOTS: usize = 8192;

/// An instruction's first word, with its second one if that is likely part of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// The key of the code that starts with `pair`, and the bytes in it.
    ///
    /// Guessing the size from the first word lets the next look-up start before this one ends. The guess
    /// only decides what can be kept: see [`Slot::size`].
    #[inline]
    pub fn of(pair: u64) -> (Self, usize) {
        let first = pair as u32;
        // The long encodings, and the source that stands for a literal or an extension word.
        let is_long = (first >= 0xc000_0000)
            | (first & 0x1ff >= 0xf9) & (first & 0x1ff <= 0xff) & (first < 0xb000_0000);
        (Self(pair & (u64::MAX >> if is_long { 0 } else { 32 })), if is_long { 8 } else { 4 })
    }
}

/// What the listing must do after an instruction, besides going on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    /// Name the place that is this many words after the instruction's end.
    Branch(i16),
    /// The same, but only where a label can stand for the operand.
    Call(i16),
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Slot {
    pub key: Key,
    /// The word after those of the key, if the instruction has it.
    pub extra_word: u32,
    /// The settings that the line holds under. 0 in an empty slot.
    pub setting: u16,
    /// The instruction's bytes: those of the key, or four more.
    pub size: u8,
    pub length: u8,
    pub effect: Effect,
    /// With any address, and its line end.
    pub text: [u8; LINE_CAPACITY],
}

pub struct LineCache {
    slots: Vec<Slot>,
    shift: u32,
}

impl LineCache {
    /// A cache whose setting up costs little beside listing `code_size` bytes.
    pub fn for_code(code_size: usize) -> Self {
        let count = (code_size / 32).next_power_of_two().clamp(2, MOST_SLOTS);
        let text = [0; LINE_CAPACITY];
        let empty =
            Slot { key: Key(0), extra_word: 0, setting: 0, size: 0, length: 0, effect: Effect::None, text };
        Self { slots: vec![empty; count], shift: u64::BITS - count.ilog2() }
    }

    #[inline]
    pub fn slot(&mut self, key: Key, banks: VgprBanks) -> &mut Slot {
        let hash = (key.0 ^ u64::from(banks.0) << 56).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &mut self.slots[(hash >> self.shift) as usize]
    }
}
