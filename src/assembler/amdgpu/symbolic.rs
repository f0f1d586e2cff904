//! Bit fields of a word that is an expression, with what is known of its bits worked out.
//!
//! The text output shows a field that shares a word with a forward reference in this form, as llvm-mc does.

use gfxobj_descriptor::Bits;
use gfxobj_syntax::expression::{Binary, Expression, Form, Unary};

/// The bits that are certainly 0, and those that are certainly 1.
fn known_bits(expression: &Expression) -> (i64, i64) {
    match (expression.constant(), expression.form()) {
        (Some(value), _) => (!value, value),
        (_, Some(Form::Unary(Unary::Not, inner))) => {
            let (zeros, ones) = known_bits(inner);
            (ones, zeros)
        }
        (_, Some(Form::Binary(operator, [left, right]))) => {
            let ((zeros, ones), (right_zeros, right_ones)) = (known_bits(left), known_bits(right));
            let shifted = |bits| right.constant().and_then(|distance| operator.apply(bits, distance));
            match operator {
                Binary::And => (zeros | right_zeros, ones & right_ones),
                Binary::Or => (zeros & right_zeros, ones | right_ones),
                Binary::ShiftLeft | Binary::ShiftRight => {
                    (!shifted(!zeros).unwrap_or(-1), shifted(ones).unwrap_or(0))
                }
                _ => (0, 0),
            }
        }
        _ => (0, 0),
    }
}

/// The operation, or something simpler with the same value.
pub(super) fn simplified(left: Expression, operator: Binary, right: impl Into<Expression>) -> Expression {
    let right = right.into();
    match (left.constant(), operator, right.constant()) {
        (_, Binary::Or | Binary::Add | Binary::ShiftLeft | Binary::ShiftRight, Some(0)) => left,
        (Some(0), Binary::Or | Binary::Add, _) => right,
        _ => {
            let result = left.binary(operator, right);
            let (zeros, ones) = known_bits(&result);
            if zeros | ones == -1 { ones.into() } else { result }
        }
    }
}

pub(super) fn mask(bits: Bits) -> i64 {
    (bits.max_value() << bits.low) as i64
}

/// `word` with `value` in place of these bits.
pub(super) fn insert(word: Expression, bits: Bits, value: Expression) -> Expression {
    let others = Expression::operation(Form::Unary(Unary::Not, mask(bits).into()));
    let shifted = simplified(value, Binary::ShiftLeft, i64::from(bits.low));
    simplified(simplified(word, Binary::And, others), Binary::Or, shifted)
}
