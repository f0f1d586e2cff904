//! Names within modifiers.

use std::ops::RangeInclusive;

use gfxobj_gpu::Family::{self, *};
use gfxobj_gpu::Generation;
use gfxobj_isa::{Instruction, ModifierName, Tags, Traits};

use super::{EVERY_FAMILY, Families, Names, since, until};

pub(crate) const OUTPUT_SCALES: [&str; 4] = ["mul:1", "mul:2", "mul:4", "div:2"];

/// The values of a modifier in the symbol style.
pub(crate) fn modifier_values(name: ModifierName) -> Names {
    use ModifierName::*;
    match name {
        Dim => DIMENSIONS,
        Scope => SCOPES,
        DstUnused => UNUSED_BITS,
        MatrixAFmt | MatrixBFmt => MATRIX_FORMATS,
        MatrixAScale | MatrixBScale => SCALE_ROWS,
        MatrixAScaleFmt | MatrixBScaleFmt => SCALE_FORMATS,
        _ => SELECTORS,
    }
}

#[rustfmt::skip]
const DIMENSIONS: Names = Names(&[
    (0, &["SQ_RSRC_IMG_1D", "SQ_RSRC_IMG_2D", "SQ_RSRC_IMG_3D", "SQ_RSRC_IMG_CUBE", "SQ_RSRC_IMG_1D_ARRAY",
        "SQ_RSRC_IMG_2D_ARRAY", "SQ_RSRC_IMG_2D_MSAA", "SQ_RSRC_IMG_2D_MSAA_ARRAY"], EVERY_FAMILY),
]);

#[rustfmt::skip]
const SCOPES: Names = Names(&[
    (0, &["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"], EVERY_FAMILY),
]);

#[rustfmt::skip]
const UNUSED_BITS: Names = Names(&[
    (0, &["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE", "UNUSED_PAD"], EVERY_FAMILY),
]);

#[rustfmt::skip]
const SELECTORS: Names = Names(&[
    (0, &["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"], EVERY_FAMILY),
]);

#[rustfmt::skip]
const MATRIX_FORMATS: Names = Names(&[
    (0, &["MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4"],
        EVERY_FAMILY),
]);

#[rustfmt::skip]
const SCALE_ROWS: Names = Names(&[
    (0, &["MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1"], EVERY_FAMILY),
]);

#[rustfmt::skip]
const SCALE_FORMATS: Names = Names(&[
    (0, &["MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3"], EVERY_FAMILY),
]);

#[rustfmt::skip]
pub(crate) const DATA_FORMATS: Names = Names(&[
    (0, &["BUF_DATA_FORMAT_INVALID", "BUF_DATA_FORMAT_8", "BUF_DATA_FORMAT_16", "BUF_DATA_FORMAT_8_8",
        "BUF_DATA_FORMAT_32", "BUF_DATA_FORMAT_16_16", "BUF_DATA_FORMAT_10_11_11", "BUF_DATA_FORMAT_11_11_10",
        "BUF_DATA_FORMAT_10_10_10_2", "BUF_DATA_FORMAT_2_10_10_10", "BUF_DATA_FORMAT_8_8_8_8",
        "BUF_DATA_FORMAT_32_32", "BUF_DATA_FORMAT_16_16_16_16", "BUF_DATA_FORMAT_32_32_32",
        "BUF_DATA_FORMAT_32_32_32_32", "BUF_DATA_FORMAT_RESERVED_15"], EVERY_FAMILY),
]);

#[rustfmt::skip]
pub(crate) const NUMBER_FORMATS: Names = Names(&[
    (0, &["BUF_NUM_FORMAT_UNORM", "BUF_NUM_FORMAT_SNORM", "BUF_NUM_FORMAT_USCALED", "BUF_NUM_FORMAT_SSCALED",
        "BUF_NUM_FORMAT_UINT", "BUF_NUM_FORMAT_SINT"], EVERY_FAMILY),
    (6, &["BUF_NUM_FORMAT_SNORM_OGL"], until(Gfx7)),
    (6, &["BUF_NUM_FORMAT_RESERVED_6"], Gfx8..=Gfx950),
    (7, &["BUF_NUM_FORMAT_FLOAT"], EVERY_FAMILY),
]);

/// A buffer format of gfx10 and later: a pair of the older data and number formats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct UnifiedFormat {
    pub data: u32,
    pub number: u32,
}

/// In the order of their codes.
pub(crate) fn unified_formats(family: Family) -> impl Iterator<Item = UnifiedFormat> {
    // For each data format, one bit for each number format that it comes in.
    const GFX10: [u8; 15] =
        [0x01, 0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0xbf, 0xbf, 0x3f, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0];
    const GFX11: [u8; 15] =
        [0x01, 0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0x80, 0x80, 0x33, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0];
    let offered = if family.generation() == Generation::Gfx10 { GFX10 } else { GFX11 };
    (0..).zip(offered).flat_map(|(data, numbers)| {
        (0..8)
            .filter(move |number| numbers >> number & 1 != 0)
            .map(move |number| UnifiedFormat { data, number })
    })
}

impl std::fmt::Display for UnifiedFormat {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let last_words =
            |names: Names, number| names.name(number, Gfx1010)?.split_once("_FORMAT_").map(|(_, rest)| rest);
        write!(formatter, "BUF_FMT_{}", last_words(DATA_FORMATS, self.data).unwrap_or_default())?;
        match last_words(NUMBER_FORMATS, self.number) {
            Some(number) if self.data != 0 => write!(formatter, "_{number}"),
            _ => Ok(()),
        }
    }
}

/// A DPP control other than `quad_perm`.
pub(crate) struct DppControl {
    pub name: &'static str,
    pub values: RangeInclusive<u32>,
    /// The argument that goes with the first value.
    pub first_argument: Option<u32>,
    pub families: Families,
}

/// The only controls that 64-bit operations have.
pub(crate) const ROW_BROADCAST: RangeInclusive<u32> = 0x150..=0x15f;

pub(crate) static DPP_CONTROLS: [DppControl; 14] = {
    const fn control(
        name: &'static str,
        values: RangeInclusive<u32>,
        first_argument: Option<u32>,
        families: Families,
    ) -> DppControl {
        DppControl { name, values, first_argument, families }
    }
    [
        control("row_shl", 0x101..=0x10f, Some(1), EVERY_FAMILY),
        control("row_shr", 0x111..=0x11f, Some(1), EVERY_FAMILY),
        control("row_ror", 0x121..=0x12f, Some(1), EVERY_FAMILY),
        control("wave_shl", 0x130..=0x130, Some(1), until(Gfx950)),
        control("wave_rol", 0x134..=0x134, Some(1), until(Gfx950)),
        control("wave_shr", 0x138..=0x138, Some(1), until(Gfx950)),
        control("wave_ror", 0x13c..=0x13c, Some(1), until(Gfx950)),
        control("row_mirror", 0x140..=0x140, None, EVERY_FAMILY),
        control("row_half_mirror", 0x141..=0x141, None, EVERY_FAMILY),
        control("row_bcast", 0x142..=0x142, Some(15), until(Gfx950)),
        control("row_bcast", 0x143..=0x143, Some(31), until(Gfx950)),
        control("row_newbcast", ROW_BROADCAST, Some(0), Gfx90a..=Gfx950),
        control("row_share", ROW_BROADCAST, Some(0), since(Gfx1010)),
        control("row_xmask", 0x160..=0x16f, Some(0), since(Gfx1010)),
    ]
};

/// Whether the instruction runs on the 64-bit unit, which has few DPP controls.
pub(crate) fn is_double_precision_dpp(instruction: &Instruction) -> bool {
    let is_wide = instruction.operands().iter().any(|operand| operand.tags.has(Tags::WIDE));
    match instruction.family() {
        Gfx1251 => is_wide || instruction.traits().has(Traits::DOUBLE_UNIT),
        family => is_wide && family.has_unified_registers(),
    }
}

/// What a memory instruction does, which decides the names of its temporal hints.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Access {
    #[default]
    Load,
    Store,
    Atomic,
}

/// A temporal hint as it is named.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hint {
    pub value: u32,
    pub access: Access,
    /// It has the name that it goes by in system scope.
    pub bypasses: bool,
}

impl Hint {
    /// One number whose lowest bits are the value.
    pub fn packed(self) -> i64 {
        i64::from(self.value) | i64::from(self.bypasses) << 8 | (self.access as i64) << 9
    }

    pub fn unpacked(packed: i64) -> Self {
        Self {
            value: packed as u32 & 7,
            bypasses: packed >> 8 & 1 != 0,
            access: Access::ALL[(packed >> 9) as usize % Access::ALL.len()],
        }
    }

    pub fn by_name(name: &[u8]) -> Option<Self> {
        let name: &[u8] = match name {
            b"TH_DEFAULT" => b"TH_LOAD_RT",
            b"TH_ATOMIC_RT_RETURN" => b"TH_ATOMIC_RETURN",
            name => name,
        };
        let all = Access::ALL.into_iter().flat_map(|access| {
            (0..8).flat_map(move |value| [false, true].map(|bypasses| Self { value, access, bypasses }))
        });
        all.into_iter().find(|hint| {
            hint.access
                .hint(hint.value, 2 + u32::from(hint.bypasses))
                .is_some_and(|known| known.as_bytes() == name)
        })
    }
}

impl Access {
    const ALL: [Self; 3] = [Self::Load, Self::Store, Self::Atomic];

    pub fn of(traits: Traits) -> Self {
        match traits {
            _ if traits.has(Traits::ATOMIC) => Self::Atomic,
            _ if traits.has(Traits::STORE) => Self::Store,
            _ => Self::Load,
        }
    }

    /// Some hints mean something else, or nothing, in another scope.
    pub fn hint(self, value: u32, scope: u32) -> Option<&'static str> {
        Some(match (self, value, scope) {
            (Self::Load, 0, _) => "TH_LOAD_RT",
            (Self::Load, 1, _) => "TH_LOAD_NT",
            (Self::Load, 2, _) => "TH_LOAD_HT",
            (Self::Load, 3, 3) => "TH_LOAD_BYPASS",
            (Self::Load, 3, _) => "TH_LOAD_LU",
            (Self::Load, 4, _) => "TH_LOAD_NT_RT",
            (Self::Load, 5, _) => "TH_LOAD_RT_NT",
            (Self::Load, 6, _) => "TH_LOAD_NT_HT",
            (Self::Store, 0, _) => "TH_STORE_RT",
            (Self::Store, 1, _) => "TH_STORE_NT",
            (Self::Store, 2, _) => "TH_STORE_HT",
            (Self::Store, 3, 3) => "TH_STORE_BYPASS",
            (Self::Store, 3, _) => "TH_STORE_WB",
            (Self::Store, 4, _) => "TH_STORE_NT_RT",
            (Self::Store, 5, _) => "TH_STORE_RT_NT",
            (Self::Store, 6, _) => "TH_STORE_NT_HT",
            (Self::Store, 7, _) => "TH_STORE_NT_WB",
            (Self::Atomic, 0, _) => "TH_ATOMIC_RT",
            (Self::Atomic, 1, _) => "TH_ATOMIC_RETURN",
            (Self::Atomic, 2, _) => "TH_ATOMIC_NT",
            (Self::Atomic, 3, _) => "TH_ATOMIC_NT_RETURN",
            (Self::Atomic, 4 | 5, 2..) => "TH_ATOMIC_CASCADE_RT",
            (Self::Atomic, 6 | 7, 2..) => "TH_ATOMIC_CASCADE_NT",
            _ => return None,
        })
    }
}
