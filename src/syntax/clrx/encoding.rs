//! Which encoding a word starts, how long it is, and where its opcode lies.

use gfxobj_gpu::Architecture::{self, *};

pub(super) const LITERAL: u32 = 255;
pub(super) const SDWA: u32 = 0xf9;
pub(super) const DPP: u32 = 0xfa;
pub(super) const DPP8: u32 = 0xe9;
pub(super) const DPP8_FETCHING_INACTIVE: u32 = 0xea;

/// As many words as the longest instruction has.
#[derive(Clone, Copy)]
pub(super) struct Words(pub [u32; 5]);

impl Words {
    #[inline]
    pub fn at(code: &[u8]) -> Self {
        let bytes: [u8; 20] = code.first_chunk().copied().unwrap_or_else(|| {
            let (mut padded, whole) = ([0; 20], code.len() & !3);
            padded[..whole].copy_from_slice(&code[..whole]);
            padded
        });
        Self(std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index])))
    }

    #[inline]
    pub fn bits(self, low: u32, count: u32) -> u32 {
        ((u64::from(self.0[1]) << 32 | u64::from(self.0[0])) >> low & ((1 << count) - 1)) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Sop2,
    Sopk,
    Sop1,
    Sopc,
    Sopp,
    Smrd,
    Smem,
    Vop2,
    Vop1,
    Vopc,
    Vop3,
    Vop3p,
    Vintrp,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Scratch,
    Global,
    Exp,
}

use Encoding::*;

impl Encoding {
    pub const COUNT: usize = Exp as usize + 1;

    #[inline]
    pub const fn of(architecture: Architecture, word: u32) -> Option<Self> {
        let is_early = matches!(architecture, Gcn1_0 | Gcn1_1);
        let is_navi = matches!(architecture, Gcn1_5 | Gcn1_5_1);
        let is_middle = !is_early && !is_navi;
        Some(match word >> 23 {
            0..0xf8 => Vop2,
            0xf8..0xfc => Vopc,
            0xfc..0x100 => Vop1,
            0x100..0x160 => Sop2,
            0x160..0x17d => Sopk,
            0x17d => Sop1,
            0x17e => Sopc,
            0x17f => Sopp,
            _ => match word >> 26 & 15 {
                0 | 1 if is_early => Smrd,
                0 if is_middle => Smem,
                1 if is_middle => Exp,
                2 if !is_middle => Vintrp,
                3 if is_navi && word >> 23 & 7 == 0 => Vop3p,
                4 if !is_navi => Vop3,
                5 if is_middle => Vintrp,
                5 if is_navi => Vop3,
                6 => Ds,
                7 => match (architecture, word >> 14 & 3) {
                    (Gcn1_0, _) => return None,
                    (Gcn1_1 | Gcn1_2, _) | (_, 0) => Flat,
                    (_, 1) => Scratch,
                    (_, 2) => Global,
                    _ => return None,
                },
                8 => Mubuf,
                10 => Mtbuf,
                12 => Mimg,
                13 if is_navi => Smem,
                14 if !is_middle => Exp,
                _ => return None,
            },
        })
    }

    /// The lowest bit and the width of the opcode, and for some a further top bit elsewhere.
    #[inline]
    fn opcode_field(self, architecture: Architecture) -> (u32, u32, Option<u32>) {
        let (is_early, is_navi) = (architecture <= Gcn1_1, architecture >= Gcn1_5);
        let (low, count) = match self {
            Sop2 => (23, 7),
            Sopk => (23, 5),
            Sop1 => (8, 8),
            Sopc | Sopp | Vop3p => (16, 7),
            Smrd => (22, 5),
            Vop2 => (25, 6),
            Vop1 => (9, 8),
            Vop3 if is_early => (17, 9),
            Vop3 => (16, 10),
            Vintrp => (16, 2),
            Ds if is_early || is_navi => (18, 8),
            Vopc | Ds => (17, 8),
            Smem => (18, 8),
            Mubuf if is_navi => (18, 8),
            Mtbuf if is_navi => return (16, 3, Some(53)),
            Mtbuf if is_early => (16, 3),
            Mtbuf => (15, 4),
            Mimg if is_navi => return (18, 7, Some(0)),
            Mubuf | Mimg | Flat | Scratch | Global => (18, 7),
            Exp => (0, 0),
        };
        (low, count, None)
    }

    #[inline]
    pub fn opcode(self, architecture: Architecture, words: Words) -> u32 {
        let (low, count, top) = self.opcode_field(architecture);
        words.bits(low, count) | top.map_or(0, |top| words.bits(top, 1) << count)
    }

    /// The two words of an instruction with this opcode and zero in its other fields.
    pub fn with_opcode(self, architecture: Architecture, opcode: u32) -> Option<u64> {
        let segment = match self {
            Scratch => 1 << 14,
            Global => 2 << 14,
            _ => 0,
        };
        let mut starts = (0..512).map(|top| top << 23 | segment);
        let start = starts.find(|&word| Self::of(architecture, word) == Some(self))?;
        let (low, count, top) = self.opcode_field(architecture);
        let high = top.map_or(0, |top| u64::from(opcode >> count) << top);
        let word = start | (opcode & ((1 << count) - 1)) << low;
        // The last opcodes of some encodings are the marks of others.
        (Self::of(architecture, word) == Some(self)).then_some(u64::from(word) | high)
    }

    /// As in `SOP1_ill_0`.
    pub fn name(self) -> String {
        match self {
            Vop3 => "VOP3A".to_owned(),
            Scratch | Global => "FLAT".to_owned(),
            _ => format!("{self:?}").to_ascii_uppercase(),
        }
    }
}

/// By a word's top nine bits: its encoding, with its opcode's lowest bit and width if those bits settle both.
pub(super) struct Layouts(Architecture, [Option<(Encoding, u8, u8)>; 512]);

impl Layouts {
    pub fn new(architecture: Architecture) -> Self {
        let layout = |top: usize| {
            let encoding =
                Encoding::of(architecture, (top as u32) << 23).filter(|&encoding| encoding != Flat)?;
            let (low, count, high_bit) = encoding.opcode_field(architecture);
            high_bit.is_none().then_some((encoding, low as u8, count as u8))
        };
        Self(architecture, std::array::from_fn(layout))
    }

    /// An instruction's encoding and opcode.
    #[inline]
    pub fn read(&self, words: Words) -> Option<(Encoding, u32)> {
        match self.1[words.0[0] as usize >> 23] {
            Some((encoding, low, count)) => Some((encoding, words.bits(low.into(), count.into()))),
            None => {
                Encoding::of(self.0, words.0[0]).map(|encoding| (encoding, encoding.opcode(self.0, words)))
            }
        }
    }
}

/// What a listing must know of an instruction without printing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// In bytes. It may be more than the code has left.
    pub size: usize,
    /// For a branch, the words from its end to its target.
    pub branch: Option<i16>,
}

/// What gives an instruction a second word, or else that [`irregular_outline`] must be asked.
const ALWAYS: u8 = 1;
const VECTOR_SOURCE: u8 = 2;
const FIRST_SOURCE: u8 = 4;
const SECOND_SOURCE: u8 = 8;
const IRREGULAR: u8 = 16;
/// It may be a branch of the SOPP encoding.
const CONTROL: u8 = 32;

/// Those causes by architecture and a word's top nine bits, and by its low nine bits.
static CAUSES: [[[u8; 512]; 2]; 7] = {
    let architectures = [Gcn1_0, Gcn1_1, Gcn1_2, Gcn1_4, Gcn1_4_1, Gcn1_5, Gcn1_5_1];
    let mut table = [[[0; 512]; 2]; 7];
    let mut index = 0;
    while index < 7 * 512 {
        let (architecture, bits) = (architectures[index / 512], index % 512);
        table[architecture as usize][0][bits] = possible_causes(architecture, (bits as u32) << 23);
        table[architecture as usize][1][bits] = present_causes(architecture, bits as u32);
        index += 1;
    }
    table
};

const fn possible_causes(architecture: Architecture, word: u32) -> u8 {
    let with_constant: u64 = match architecture {
        Gcn1_0 | Gcn1_1 => 3 << 32,
        Gcn1_2 | Gcn1_4 | Gcn1_4_1 => 3 << 23 | 3 << 36,
        Gcn1_5 | Gcn1_5_1 => 3 << 32 | 3 << 44 | 3 << 55,
    };
    match (Encoding::of(architecture, word), architecture) {
        (None | Some(Vintrp), _) | (Some(Smrd), Gcn1_0) => 0,
        (Some(Sopp), _) => CONTROL,
        (Some(Sop1), _) => FIRST_SOURCE,
        (Some(Sop2 | Sopc), _) => FIRST_SOURCE | SECOND_SOURCE,
        (Some(Vop2), _) if with_constant >> (word >> 25) & 1 != 0 => ALWAYS,
        (Some(Vop1 | Vop2 | Vopc), _) => VECTOR_SOURCE,
        (Some(Sopk | Smrd | Flat), _) | (Some(Vop3 | Vop3p | Mimg), Gcn1_5 | Gcn1_5_1) => IRREGULAR,
        _ => ALWAYS,
    }
}

const fn present_causes(architecture: Architecture, source: u32) -> u8 {
    let is_extended = match source {
        LITERAL => true,
        SDWA | DPP => !matches!(architecture, Gcn1_0 | Gcn1_1),
        DPP8 | DPP8_FETCHING_INACTIVE => matches!(architecture, Gcn1_5 | Gcn1_5_1),
        _ => false,
    };
    ALWAYS
        | if is_extended { VECTOR_SOURCE } else { 0 }
        | if source & 255 == LITERAL { FIRST_SOURCE } else { 0 }
}

/// The outline of the instruction whose first two words are `pair`. Most take no jump, which would be
/// mispredicted.
#[inline(always)]
pub fn outline(architecture: Architecture, pair: u64) -> Outline {
    let (word, [by_top, by_source]) = (pair as u32, &CAUSES[architecture as usize]);
    let possible = by_top[word as usize >> 23];
    if possible & IRREGULAR != 0 {
        return irregular_outline(architecture, pair);
    }
    let present = by_source[word as usize % 512] | (SECOND_SOURCE * u8::from(word >> 8 & 255 == LITERAL));
    let branches: u128 = 1 << 2 | 0x3f << 4 | if architecture >= Gcn1_1 { 15 << 23 } else { 0 };
    let is_branch = (possible & CONTROL != 0) & (branches >> (word >> 16 & 127) & 1 != 0);
    Outline { size: 4 << u8::from(possible & present != 0), branch: is_branch.then_some(pair as i16) }
}

fn irregular_outline(architecture: Architecture, pair: u64) -> Outline {
    let words = Words([pair as u32, (pair >> 32) as u32, 0, 0, 0]);
    let is_literal = |low| words.bits(low, 9) == LITERAL;
    let mut is_branch = false;
    let more_words = match Encoding::of(architecture, words.0[0]) {
        None => 0,
        Some(Sopk) => {
            let opcode = Sopk.opcode(architecture, words);
            is_branch = matches!(
                (opcode, architecture),
                (17, Gcn1_0 | Gcn1_1)
                    | (16, Gcn1_2 | Gcn1_4 | Gcn1_4_1)
                    | (21, Gcn1_4 | Gcn1_4_1)
                    | (22 | 27 | 28, Gcn1_5 | Gcn1_5_1)
            );
            let sets_constant = if matches!(architecture, Gcn1_2 | Gcn1_4 | Gcn1_4_1) { 20 } else { 21 };
            (opcode == sets_constant).into()
        }
        Some(Smrd) => is_literal(0).into(),
        Some(Vop3 | Vop3p) => 1 + u32::from(is_literal(32) | is_literal(41) | is_literal(50)),
        Some(Mimg) => 1 + words.bits(1, 2),
        Some(_) => 1,
    };
    Outline { size: 4 + 4 * more_words as usize, branch: is_branch.then_some(pair as i16) }
}
