//! From a number as it is written to an inline constant or a literal of an operand's type.

use gfxobj_gpu::Family;
use gfxobj_isa::{SourceModifiers, Type, Value};

use super::argument::{Mark, Number, Written};

pub(super) struct Constant {
    pub value: Value,
    /// The literal holds only the high word of the number.
    pub is_inexact: bool,
}

/// What an operand can hold besides a literal of one word.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub inline: bool,
    pub long_literal: bool,
}

/// Whether `value` fits in `bits` bits, signed or unsigned.
#[inline]
pub(super) fn fits(value: i64, bits: u32) -> bool {
    bits >= 64 || (-(1 << (bits - 1))..1 << bits).contains(&value)
}

/// `value` rounded to the nearest number of a binary format; `None` if it is too large or too small.
fn narrowed(value: f64, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    let sign = u64::from(value.is_sign_negative()) << (exponent_bits + fraction_bits);
    let lowest_exponent = 2 - (1 << (exponent_bits - 1));
    let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(lowest_exponent);
    if exponent > 1 - lowest_exponent {
        return None;
    }
    let steps = value.abs() * 2f64.powi(fraction_bits as i32 - exponent);
    // A carry out of the fraction lands in the exponent, as it should.
    let bits = (((exponent - lowest_exponent) as u64) << fraction_bits) + steps.round_ties_even() as u64;
    let is_infinite = bits >> fraction_bits >= (1 << exponent_bits) - 1;
    let is_lost = bits >> fraction_bits == 0 && steps.fract() != 0.0;
    (!is_infinite && !is_lost).then_some(sign | bits)
}

/// The bits of a floating-point number in an operand of type `ty`.
fn float_bits(value: f64, ty: Type) -> Option<u64> {
    match ty {
        Type::F64 | Type::B64 => Some(value.to_bits()),
        Type::F16 | Type::PkF16 | Type::PkBoth | Type::PkRaw => narrowed(value, 5, 10),
        Type::Bf16 | Type::PkBf16 if value as f32 == 0.159_154_94 => {
            Some(gfxobj_isa::FloatConstant::InverseTwoPi.bits(ty))
        }
        Type::Bf16 | Type::PkBf16 => narrowed(value, 8, 7),
        _ => narrowed(value, 8, 23),
    }
}

/// `folded` is applied to the number itself, for a form that has no bits for it.
#[inline]
pub(super) fn convert(
    number: Number,
    folded: SourceModifiers,
    ty: Type,
    room: Room,
    family: Family,
) -> Option<Constant> {
    let has_half_constants = ty.bits() != 16 || family >= Family::Gfx8;
    let is_wide = ty.bits() == 64;
    let has_long_literals = is_wide && family >= Family::Gfx1250;
    let signed = |bits: u64, sign: u64| {
        (if folded.abs { bits & !sign } else { bits }) ^ if folded.neg { sign } else { 0 }
    };
    let is_packed = matches!(ty, Type::PkF16 | Type::PkBoth | Type::PkRaw | Type::PkBf16);
    let sign = 1 << (if is_packed { 16 } else { ty.bits() } - 1);
    let bits = match number.written {
        Written::Integer(value) if fits(value, ty.bits()) => signed(value as u64, sign),
        Written::Integer(_) => return None,
        Written::Float(value) => float_bits(f64::from_bits(signed(value.to_bits(), 1 << 63)), ty)?,
        Written::Symbolic(_) => {
            let value = if has_long_literals && number.mark != Some(Mark::Lit) {
                Value::Literal64(0)
            } else {
                Value::Literal(0)
            };
            return Some(Constant { value, is_inexact: false });
        }
    };
    let exact = |value| Some(Constant { value, is_inexact: false });
    let inline = Value::inline(bits, ty, family)
        .filter(|inline| room.inline && (has_half_constants || matches!(inline, Value::Integer(_))));
    let (high, low) = ((bits >> 32) as u32, bits as u32);
    match (number.mark, inline, number.written) {
        (None, Some(inline), _) => exact(inline),
        (None, ..) if matches!(ty, Type::F16 | Type::Bf16) => exact(Value::Literal(low & 0xffff)),
        _ if !is_wide => exact(Value::Literal(low)),
        (Some(Mark::Lit64), ..) if has_long_literals => exact(Value::Literal64(bits)),
        (.., Written::Float(_)) if ty == Type::B64 => inline.and(exact(Value::Literal(high))),
        (None, _, Written::Float(_)) if has_long_literals && room.long_literal && low != 0 => {
            exact(Value::Literal64(bits))
        }
        (mark, _, Written::Float(_)) => Some(Constant {
            value: Value::Literal(high),
            is_inexact: low != 0 && (!has_long_literals || mark.is_none()),
        }),
        _ if !has_long_literals => {
            fits(bits as i64, 32).then_some(Constant { value: Value::Literal(low), is_inexact: false })
        }
        // An integer that is written for a double is its high word, if it has no more than that.
        _ if ty == Type::F64 && (high == 0 || !room.long_literal && fits(bits as i64, 32)) => {
            exact(Value::Literal(low))
        }
        (Some(Mark::Lit), ..) => {
            exact(Value::Literal(if ty == Type::F64 && !fits(bits as i64, 32) { high } else { low }))
        }
        _ if ty == Type::F64 && low == 0 => exact(Value::Literal(high)),
        _ if ty == Type::B64 && (bits <= i32::MAX as u64 || !room.long_literal && fits(bits as i64, 32)) => {
            exact(Value::Literal(low))
        }
        _ => exact(Value::Literal64(bits)),
    }
}
