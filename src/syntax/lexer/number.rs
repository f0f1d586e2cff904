//! Integer and floating-point tokens.

use super::{Flaw, Scanned, Token, flawed};

/// Scans the number that starts `text`.
#[inline]
pub(crate) fn scan(text: &[u8]) -> Scanned {
    // Most numbers are short, and followed by punctuation.
    let (length, value, is_plain) = match text {
        [b'0', b'x', digits @ ..] => {
            let (count, value) = leading_digits::<16>(digits);
            (2 + count, value, count > 0)
        }
        _ => {
            let (count, value) = leading_digits::<10>(text);
            (count, value, count == 1 || !text.starts_with(b"0"))
        }
    };
    let goes_on = text.get(length).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'.');
    if is_plain && !goes_on { (Token::Integer, length, value) } else { scan_any(text) }
}

/// Each byte's value as a digit; 255 if it is none.
static DIGITS: [u8; 256] = {
    let (mut table, mut byte) = ([u8::MAX; 256], 0);
    while byte < 256 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = digit as u8;
        }
        byte += 1;
    }
    table
};

/// The count and value of the first digits, up to as many as cannot overflow.
#[inline]
fn leading_digits<const RADIX: u8>(text: &[u8]) -> (usize, u64) {
    let digits =
        text.iter().take(16).map(|&byte| DIGITS[usize::from(byte)]).take_while(|&digit| digit < RADIX);
    digits.fold((0, 0), |(count, value), digit| (count + 1, value * u64::from(RADIX) + u64::from(digit)))
}

#[inline(never)]
fn scan_any(text: &[u8]) -> Scanned {
    let (radix, prefix, flaw) = match text {
        [b'0', b'x' | b'X', ..] => (16, 2, Flaw::Hexadecimal),
        // Without a digit, `0b` refers to a local label.
        [b'0', b'b' | b'B', b'0'..=b'9', ..] => (2, 2, Flaw::Binary),
        [b'0', b'0'..=b'9', ..] => (8, 1, Flaw::Octal),
        _ => (10, 0, Flaw::Float),
    };
    let (mut length, mut value, mut too_big) = (prefix, 0u64, false);
    while let Some(digit) = text.get(length).and_then(|&byte| char::from(byte).to_digit(radix.max(10))) {
        if digit >= radix {
            return flawed(flaw, length + 1);
        }
        let wide = u128::from(value) * u128::from(radix) + u128::from(digit);
        (value, too_big) = (wide as u64, too_big || wide >> 64 != 0);
        length += 1;
    }
    match (radix, text.get(length)) {
        (10, Some(b'.' | b'e' | b'E')) => return scan_real(text),
        (16, Some(b'.' | b'p' | b'P')) => return scan_hex_real(text),
        _ if length == prefix => return flawed(flaw, length),
        _ => {}
    }
    // C's type suffixes mean nothing.
    for suffix in *b"ull" {
        length += usize::from(text.get(length).is_some_and(|byte| byte.to_ascii_lowercase() == suffix));
    }
    (if too_big { Token::BigInteger } else { Token::Integer }, length, value)
}

/// The ends of the digits around a point, and of the exponent after them. It is empty without digits.
fn measure(text: &[u8], start: usize, radix: u32, exponent_letter: u8) -> (usize, usize) {
    let skip = |from: usize, radix| {
        from + text[from..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()
    };
    let mut digits_end = skip(start, radix);
    if text.get(digits_end) == Some(&b'.') {
        digits_end = skip(digits_end + 1, radix);
    }
    if text.get(digits_end).is_none_or(|letter| letter.to_ascii_lowercase() != exponent_letter) {
        return (digits_end, digits_end);
    }
    let signed = matches!(text.get(digits_end + 1), Some(b'+' | b'-'));
    (digits_end, skip(digits_end + 1 + usize::from(signed), 10))
}

fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

pub(super) fn scan_real(text: &[u8]) -> Scanned {
    let (digits_end, end) = measure(text, 0, 10, b'e');
    // An exponent without digits is zero.
    match parse::<f64>(&text[..end]).or_else(|| parse(&text[..digits_end])) {
        Some(value) => (Token::Real, end, value.to_bits()),
        None => flawed(Flaw::Float, end),
    }
}

fn scan_hex_real(text: &[u8]) -> Scanned {
    let (digits_end, end) = measure(text, 2, 16, b'p');
    let digits = &text[2..digits_end];
    let Some(exponent) = text.get(digits_end + 1..end).and_then(parse::<i32>) else {
        return flawed(Flaw::Float, end);
    };
    if matches!(digits, [] | [b'.']) {
        return flawed(Flaw::Float, end);
    }
    let (mut mantissa, mut exponent, mut after_point) = (0u128, i64::from(exponent), false);
    for &byte in digits {
        let Some(digit) = char::from(byte).to_digit(16) else {
            after_point = true;
            continue;
        };
        exponent -= 4 * i64::from(after_point);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << 4 | u128::from(digit);
        } else {
            // Digits this far down only break ties in rounding.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    // In two steps, since the power alone may be out of range.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    let value = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    (Token::Real, end, value.to_bits())
}
