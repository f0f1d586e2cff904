//! The digits of a floating-point literal's comment.

use crate::Line;

/// Writes the number that `bits` hold, in a format with these field widths.
///
/// CLRX writes about two digits more than the precision, and drops them where the number still reads back.
pub(super) fn put(bits: u32, exponent_bits: u32, fraction_bits: u32, line: &mut Line) {
    let fraction = bits & ((1 << fraction_bits) - 1);
    let most_exponent = (1 << exponent_bits) - 1;
    let exponent = bits >> fraction_bits & most_exponent;
    line.put_if(bits >> (exponent_bits + fraction_bits) & 1 != 0, b"-");
    match (exponent, fraction) {
        (0, 0) => return line.put(b"0"),
        (_, 0) if exponent == most_exponent => return line.put(b"inf"),
        _ if exponent == most_exponent => return line.put(b"nan"),
        _ => {}
    }
    let significand = fraction | u32::from(exponent != 0) << fraction_bits;
    let last_place = exponent.max(1) as i32 - (most_exponent / 2 + fraction_bits) as i32;
    let scale = (f64::from(last_place) * std::f64::consts::LOG10_2).round() as i32 - 1;
    // Ties arise only while the power of ten is exact, and then so is this.
    let (up, down) = (10f64.powi((-scale).max(0)), 10f64.powi(scale.max(0)));
    let unit = 2f64.powi(last_place) * up;
    let value = f64::from(significand) * unit;
    let exact = value / down;
    let floor = exact as u32;
    let hundreds = (floor + 50) / 100 * 100;
    let digits = match floor % 100 {
        1..=18 | 82..=99 if fraction != 0 && (f64::from(hundreds) * down - value).abs() < unit / 2.0 => {
            hundreds
        }
        0 if fraction != 0 => floor,
        _ => (exact + 0.5) as u32,
    };
    put_digits(&digits.to_string(), scale, line);
}

/// Writes `digits` times ten to the power of `scale`.
fn put_digits(digits: &str, scale: i32, line: &mut Line) {
    let magnitude = scale + digits.len() as i32 - 1;
    let is_positional = (-5..digits.len() as i32).contains(&magnitude);
    let before_point = if is_positional { magnitude + 1 } else { 1 };
    let (whole, fraction) = digits.split_at(before_point.max(0) as usize);
    let fraction = fraction.trim_end_matches('0');
    line.put_str(if whole.is_empty() { "0" } else { whole });
    line.put_if(!fraction.is_empty(), b".");
    line.put_padded(b"00000", (-before_point).max(0) as usize);
    line.put_str(fraction);
    if !is_positional {
        line.put(if magnitude < 0 { b"e-" } else { b"e+" });
        line.decimal(magnitude.unsigned_abs());
    }
}
