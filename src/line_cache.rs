//! Instructions' text by their words. Compiled code repeats itself: most of it is found here.

use gfxobj_tool::parallel;

/// What all threads' caches may take together.
const MEMORY_BUDGET: usize = 32 << 20;
/// An index entry holds a record's position in its high bits, and part of the key's hash in the rest.
const TAG_BITS: u32 = 10;
const MOST_RECORD_BYTES: usize = 1 << (u32::BITS - TAG_BITS);
const HEADER_SIZE: usize = 16;
/// Most text is shorter than this, and so much can be read after any header.
pub const SHORT_TEXT: usize = 64;

/// The start of some code, and the settings that it is read under.
#[derive(Clone, Copy)]
pub struct Key {
    /// The first word, with the second one if that is likely part of the instruction.
    words: u64,
    /// The bytes in `words`.
    size: usize,
    next_word: u32,
    setting: u16,
}

impl Key {
    /// The key of the code at the start of `bytes`, unless they are fewer than it reads.
    #[inline]
    pub fn at(bytes: &[u8], setting: u16) -> Option<Self> {
        let words = bytes.first_chunk::<12>()?.as_chunks().0;
        Some(Self::new(std::array::from_fn(|index| u32::from_le_bytes(words[index])), setting))
    }

    /// Guessing the size from the first word lets the next look-up start before this one ends. An
    /// instruction that is neither that long nor a word longer is not kept.
    #[inline]
    pub fn new(words: [u32; 3], setting: u16) -> Self {
        let [first, second, third] = words;
        // The long encodings, and the sources that stand for a literal or an extension word.
        let is_long =
            (first >= 0xc000_0000) | (0xf9..=0xff).contains(&(first & 0x1ff)) & (first < 0xb000_0000);
        let (high, next_word) = std::hint::select_unpredictable(is_long, (second, third), (0, second));
        Self {
            words: u64::from(high) << 32 | u64::from(first),
            size: 4 << usize::from(is_long),
            next_word,
            setting,
        }
    }
}

/// What follows from an instruction besides its text.
#[derive(Clone, Copy)]
pub struct Branch {
    /// In bytes from the instruction's start.
    pub distance: i32,
    pub names_target: bool,
}

pub struct Hit<'a> {
    /// The text, and after it whatever makes up [`SHORT_TEXT`] bytes.
    pub padded: &'a [u8],
    pub length: usize,
    /// The instruction's bytes.
    pub size: usize,
    pub branch: Option<Branch>,
}

/// What a record's third word holds.
const NOTHING: u8 = 0;
const NEXT_WORD: u8 = 1;
const CALL_DISTANCE: u8 = 2;
const BRANCH_DISTANCE: u8 = 3;

pub struct LineCache {
    /// For each hash, the two newest records.
    index: Vec<[u32; 2]>,
    shift: u32,
    /// Each has the key's words, a third word, the setting, what the third word is, a length and text.
    records: Vec<u8>,
    used: usize,
}

impl LineCache {
    /// A cache whose setting up costs little beside listing `code_size` bytes.
    pub fn for_code(code_size: usize) -> Self {
        let room = (8 * code_size).clamp(1024, MOST_RECORD_BYTES);
        let room = if room > 1 << 18 { room.min(MEMORY_BUDGET / parallel::cores()) } else { room };
        let count = (room / 128).next_power_of_two();
        Self { index: vec![[0; 2]; count], shift: u64::BITS - count.ilog2(), records: vec![0; room], used: 0 }
    }

    #[inline]
    fn bucket_and_tag(&self, key: Key) -> (usize, u32) {
        let hash = (key.words ^ u64::from(key.setting) << 48).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> self.shift) as usize, (hash >> 36) as u32 % (1 << TAG_BITS))
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Hit<'_>> {
        let (bucket, tag) = self.bucket_and_tag(key);
        let [newer, older] = *self.index.get(bucket)?;
        let has_tag = |entry: u32| entry % (1 << TAG_BITS) == tag;
        let entry = Some(std::hint::select_unpredictable(has_tag(newer), newer, older))
            .filter(|&entry| has_tag(entry))?;
        let (&header, padded) =
            self.records.get((entry >> TAG_BITS) as usize..)?.split_first_chunk::<HEADER_SIZE>()?;
        let header = u128::from_le_bytes(header);
        if header as u64 != key.words || (header >> 96) as u16 != key.setting {
            return None;
        }
        let (third, length) = ((header >> 64) as u32, usize::from((header >> 120) as u8));
        let (size, branch) = match (header >> 112) as u8 {
            NOTHING => (key.size, None),
            NEXT_WORD if third == key.next_word => (key.size + 4, None),
            NEXT_WORD => return None,
            kind => (
                key.size,
                Some(Branch { distance: third.cast_signed(), names_target: kind == BRANCH_DISTANCE }),
            ),
        };
        Some(Hit { padded, length, size, branch })
    }

    /// Keeps the text of an instruction of `size` bytes, if it can.
    #[inline]
    pub fn insert(&mut self, key: Key, size: usize, branch: Option<Branch>, text: &[u8]) {
        let (kind, third) = match (size.wrapping_sub(key.size), branch) {
            (0, None) => (NOTHING, 0),
            (4, None) => (NEXT_WORD, key.next_word),
            (0, Some(Branch { distance, names_target })) => {
                (if names_target { BRANCH_DISTANCE } else { CALL_DISTANCE }, distance.cast_unsigned())
            }
            _ => return,
        };
        let Ok(length) = u8::try_from(text.len()) else { return };
        if self.used + HEADER_SIZE + text.len() + SHORT_TEXT > self.records.len() {
            self.index.fill([0; 2]);
            self.used = 0;
        }
        let header = u128::from(key.words)
            | u128::from(third) << 64
            | u128::from(key.setting) << 96
            | u128::from(kind) << 112
            | u128::from(length) << 120;
        let record = &mut self.records[self.used..];
        record[..HEADER_SIZE].copy_from_slice(&header.to_le_bytes());
        record[HEADER_SIZE..][..text.len()].copy_from_slice(text);

        let (bucket, tag) = self.bucket_and_tag(key);
        let entries = &mut self.index[bucket];
        *entries = [(self.used as u32) << TAG_BITS | tag, entries[0]];
        self.used += HEADER_SIZE + text.len();
    }
}
