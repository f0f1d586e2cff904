//! What an operand holds, and the constants that need no literal.

use gfxobj_gpu::{Family, Generation};

use crate::register::{File, Registers, Special, scalar_registers};
use crate::tables::Type;

/// The value of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Numbered registers.
    Registers(Registers),
    /// A named register, and how many registers the operand takes.
    Special(Special, u8),
    /// An inline constant from -16 to 64.
    Integer(i8),
    /// An inline floating-point constant.
    Float(FloatConstant),
    /// The word after the instruction.
    Literal(u32),
    /// The two words after the instruction.
    Literal64(u64),
    /// A field that holds a plain number.
    Number(u32),
    /// Image addresses, which [`Instruction::addresses`](crate::Instruction::addresses) lists.
    Scattered,
    /// The operand is not used.
    Off,
}

pub(crate) const LITERAL_CODE: u32 = 255;
/// From gfx1250 on; before it, the code of `lds_direct`.
pub(crate) const LITERAL64_CODE: u32 = 254;
const ZERO_CODE: u8 = 128;
const MINUS_ONE_CODE: u8 = 193;
const FIRST_FLOAT_CODE: u8 = 240;

/// A floating-point number that has an operand code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatConstant {
    /// 0.5
    Half,
    /// -0.5
    MinusHalf,
    /// 1.0
    One,
    /// -1.0
    MinusOne,
    /// 2.0
    Two,
    /// -2.0
    MinusTwo,
    /// 4.0
    Four,
    /// -4.0
    MinusFour,
    /// 1 / (2π), from gfx8 on.
    InverseTwoPi,
}

impl FloatConstant {
    /// In the order of their codes, with their bits as f16, bf16, f32 and f64.
    const TABLE: [(Self, u16, u16, u32, u64); 9] = [
        (Self::Half, 0x3800, 0x3f00, 0x3f00_0000, 0x3fe0 << 48),
        (Self::MinusHalf, 0xb800, 0xbf00, 0xbf00_0000, 0xbfe0 << 48),
        (Self::One, 0x3c00, 0x3f80, 0x3f80_0000, 0x3ff0 << 48),
        (Self::MinusOne, 0xbc00, 0xbf80, 0xbf80_0000, 0xbff0 << 48),
        (Self::Two, 0x4000, 0x4000, 0x4000_0000, 0x4000 << 48),
        (Self::MinusTwo, 0xc000, 0xc000, 0xc000_0000, 0xc000 << 48),
        (Self::Four, 0x4400, 0x4080, 0x4080_0000, 0x4010 << 48),
        (Self::MinusFour, 0xc400, 0xc080, 0xc080_0000, 0xc010 << 48),
        (Self::InverseTwoPi, 0x3118, 0x3e22, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
    ];

    fn of(family: Family) -> impl Iterator<Item = Self> {
        let count = Self::TABLE.len() - usize::from(family.generation() < Generation::Gfx8);
        Self::TABLE.iter().take(count).map(|row| row.0)
    }

    /// The bits that an operand of type `ty` gets. Integer operands of 16 bits get the f32.
    #[inline]
    pub const fn bits(self, ty: Type) -> u64 {
        let (_, f16, bf16, f32, f64) = Self::TABLE[self as usize];
        match ty {
            Type::F16 | Type::PkF16 => f16 as u64,
            Type::PkBoth => f16 as u64 * 0x1_0001,
            Type::Bf16 | Type::PkBf16 => bf16 as u64,
            Type::B64 | Type::F64 => f64,
            _ => f32 as u64,
        }
    }
}

impl Type {
    /// The size of a constant of this type. A packed type has two halves.
    pub const fn bits(self) -> u32 {
        match self {
            Self::B16 | Self::F16 | Self::Bf16 => 16,
            Self::B64 | Self::F64 => 64,
            _ => 32,
        }
    }
}

impl Value {
    /// The inline constant that gives an operand of type `ty` these bits, if there is one.
    #[inline]
    pub fn inline(bits: u64, ty: Type, family: Family) -> Option<Self> {
        let (signed, unsigned) = match ty {
            Type::F16 | Type::Bf16 => (i64::from(bits as i16), u64::from(bits as u16)),
            Type::B64 | Type::F64 => (bits as i64, bits),
            _ => (i64::from(bits as i32), u64::from(bits as u32)),
        };
        if (-16..=64).contains(&signed) {
            return Some(Self::Integer(signed as i8));
        }
        FloatConstant::of(family).find(|constant| constant.bits(ty) == unsigned).map(Self::Float)
    }

    /// What an operand code stands for in an operand of `count` registers, literals aside.
    pub fn from_code(code: u16, count: u8, family: Family) -> Option<Self> {
        match u8::try_from(code) {
            Ok(code) if u32::from(code) >= LITERAL64_CODE => None,
            Ok(code) => Self::from_scalar_code(code, count, family),
            Err(_) => Some(Self::Registers(Registers::new(File::Vgpr, code - 256, count))),
        }
    }

    /// What a code below 256 stands for, literals aside.
    #[inline]
    pub(crate) fn from_scalar_code(code: u8, count: u8, family: Family) -> Option<Self> {
        match code {
            ZERO_CODE..MINUS_ONE_CODE => Some(Self::Integer((code - ZERO_CODE) as i8)),
            MINUS_ONE_CODE..=208 => Some(Self::Integer(-1 - (code - MINUS_ONE_CODE) as i8)),
            FIRST_FLOAT_CODE..=248 => {
                FloatConstant::of(family).nth((code - FIRST_FLOAT_CODE).into()).map(Self::Float)
            }
            _ => scalar_registers(code, count, family),
        }
    }

    /// Its operand code, if it has one on `family`.
    pub fn code(self, family: Family) -> Option<u32> {
        match self {
            Self::Registers(Registers { file, first, .. }) => {
                (first < file.size(family)).then(|| (file.first_code(family) + first).into())
            }
            Self::Special(special, _) => special.code(family.generation()).map(u32::from),
            Self::Integer(value @ 0..=64) => Some((ZERO_CODE + value.unsigned_abs()).into()),
            Self::Integer(value @ -16..0) => Some((MINUS_ONE_CODE - 1 + value.unsigned_abs()).into()),
            Self::Float(constant) => Some((FIRST_FLOAT_CODE + constant as u8).into()),
            Self::Literal(_) => Some(LITERAL_CODE),
            Self::Literal64(_) => (family >= Family::Gfx1250).then_some(LITERAL64_CODE),
            Self::Integer(_) | Self::Number(_) | Self::Scattered | Self::Off => None,
        }
    }
}
