//! What type a bare YAML word has to LLVM's metadata tools, and how they quote a string.

use std::io::Write;

use gfxobj_yaml::parse_unsigned;

use crate::Value;

/// The value of an untagged scalar: the first of unsigned, signed, boolean and float that fits, or else a string.
pub fn resolve_plain(text: &[u8]) -> Value<'_> {
    // Nearly every string in metadata is ruled out by its start.
    let may_be_number = match text {
        [b'i' | b'I', b'n' | b'N', ..] | [b'n' | b'N', b'a' | b'A', ..] | [b'.', b'0'..=b'9', ..] => true,
        b"true" | b"false" => return Value::Bool(text == b"true"),
        [first, ..] => matches!(first, b'0'..=b'9' | b'+' | b'-' | 0 | b' ' | b'\t'..=b'\r'),
        [] => true,
    };
    let number = || {
        let text = str::from_utf8(text).ok()?;
        let negative = || 0i64.checked_sub_unsigned(parse_unsigned(text.strip_prefix('-')?)?);
        parse_unsigned(text)
            .map(Value::UInt)
            .or_else(|| negative().map(Value::Int))
            .or_else(|| c_float(text).map(Value::Float))
    };
    may_be_number.then(number).flatten().unwrap_or(Value::String(text))
}

/// As C's `strtod` reads a whole string.
fn c_float(text: &str) -> Option<f64> {
    let text = text.split('\0').next()?;
    if text.is_empty() {
        return Some(0.0);
    }
    let text = text.trim_ascii_start().to_ascii_lowercase();
    let Some(hex) = text.strip_prefix(['+', '-']).unwrap_or(&text).strip_prefix("0x") else {
        return text.parse().ok();
    };
    let (mantissa, exponent) = hex.split_once('p').unwrap_or((hex, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let value =
        digits.chars().try_fold(0.0, |value, digit| Some(16.0 * value + f64::from(digit.to_digit(16)?)))?;
    let scale = (exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64).exp2();
    (!digits.is_empty()).then_some(if text.starts_with('-') { -value } else { value } * scale)
}

const SINGLE_QUOTES: u8 = 1;
const DOUBLE_QUOTES: u8 = 2;

/// The quotes that each byte forces on a string.
const QUOTES: [u8; 256] = {
    let mut quotes = [0; 256];
    let mut byte = 0;
    while byte < quotes.len() {
        quotes[byte] = match byte as u8 {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' | b'^' | b'.' | b',' | b' ' | b'\t' => 0,
            0..0x20 | 0x7f.. => DOUBLE_QUOTES,
            _ => SINGLE_QUOTES,
        };
        byte += 1;
    }
    quotes
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// May look like a number or a truth value without quotes.
    Key,
    Value,
}

#[inline]
pub(crate) fn write_string(text: &[u8], role: Role, out: &mut Vec<u8>) {
    let quotes = text.iter().fold(0, |quotes, &byte| quotes | QUOTES[usize::from(byte)]);
    let has_bad_end = matches!(text, [] | [b'-' | b',' | b' ' | b'\t', ..] | [.., b' ' | b'\t']);
    if quotes == 0 && !has_bad_end && (role == Role::Key || !looks_typed(text)) {
        out.extend_from_slice(text);
    } else if quotes & DOUBLE_QUOTES != 0 {
        write_double_quoted(text, out);
    } else {
        out.push(b'\'');
        for &byte in text {
            out.extend(std::iter::repeat_n(byte, if byte == b'\'' { 2 } else { 1 }));
        }
        out.push(b'\'');
    }
}

/// Whether YAML 1.2's core schema would take the word for a null, a truth value or a number.
fn looks_typed(text: &[u8]) -> bool {
    match text {
        b"null" | b"Null" | b"NULL" | b"true" | b"True" | b"TRUE" | b"false" | b"False" | b"FALSE" => true,
        b".nan" | b".NaN" | b".NAN" | b".inf" | b".Inf" | b".INF" => true,
        [b'0', b'x', digits @ ..] if !digits.is_empty() => digits.iter().all(u8::is_ascii_hexdigit),
        [b'0', b'o', digits @ ..] if !digits.is_empty() => {
            digits.iter().all(|digit| matches!(digit, b'0'..=b'7'))
        }
        [b'0'..=b'9' | b'.', ..] => str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok()),
        _ => false,
    }
}

#[cold]
fn write_double_quoted(text: &[u8], out: &mut Vec<u8>) {
    #[rustfmt::skip]
    const ESCAPES: [(char, char); 15] = [
        ('\\', '\\'), ('"', '"'), ('\0', '0'), ('\x07', 'a'), ('\x08', 'b'), ('\t', 't'), ('\n', 'n'), ('\x0b', 'v'),
        ('\x0c', 'f'), ('\r', 'r'), ('\x1b', 'e'), ('\u{85}', 'N'), ('\u{a0}', '_'), ('\u{2028}', 'L'), ('\u{2029}', 'P'),
    ];
    out.push(b'"');
    for character in String::from_utf8_lossy(text).chars() {
        // After a letter, Rust escapes just the characters that are not printable.
        let is_printable = String::from_iter(['a', character]).escape_debug().nth(1) == Some(character);
        let _ = match (ESCAPES.iter().find(|(special, _)| *special == character), u32::from(character)) {
            (Some((_, letter)), _) => write!(out, "\\{letter}"),
            _ if is_printable || character == '\'' => write!(out, "{character}"),
            (_, code @ ..0x100) => write!(out, "\\x{code:02X}"),
            (_, code @ ..0x10000) => write!(out, "\\u{code:04X}"),
            (_, code) => write!(out, "\\U{code:08X}"),
        };
    }
    out.push(b'"');
}
