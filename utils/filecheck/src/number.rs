//! How numbers are written in the input. They have any size.

use std::fmt::{Display, LowerHex, UpperHex};
use std::io::Write;

use num_bigint::{BigInt, Sign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

impl Notation {
    pub const ALL: [Self; 4] = [Self::Unsigned, Self::Signed, Self::LowerHex, Self::UpperHex];

    /// The letter after `%`.
    pub fn letter(self) -> u8 {
        match self {
            Self::Unsigned => b'u',
            Self::Signed => b'd',
            Self::LowerHex => b'x',
            Self::UpperHex => b'X',
        }
    }

    pub fn radix(self) -> u32 {
        if matches!(self, Self::LowerHex | Self::UpperHex) { 16 } else { 10 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    pub notation: Notation,
    /// The least number of digits.
    pub precision: u16,
    /// Starts with `0x`.
    pub prefixed: bool,
}

impl Format {
    /// A regular expression for any number in this format.
    pub fn wildcard(self) -> String {
        let letters = match self.notation {
            Notation::LowerHex => "a-f",
            Notation::UpperHex => "A-F",
            Notation::Unsigned | Notation::Signed => "",
        };
        let sign = if self.notation == Notation::Signed { "-?" } else { "" };
        let prefix = if self.prefixed { "0x" } else { "" };
        match self.precision {
            0 => [sign, prefix, "[0-9", letters, "]+"].concat(),
            digits => format!("{sign}{prefix}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{digits}}}"),
        }
    }

    /// Appends the value, unless it is negative and the format has no sign.
    pub fn write(self, value: &BigInt, text: &mut Vec<u8>) -> Option<()> {
        if value.sign() == Sign::Minus {
            (self.notation == Notation::Signed).then(|| text.push(b'-'))?;
        }
        if self.prefixed {
            text.extend_from_slice(b"0x");
        }
        match u64::try_from(value.magnitude()) {
            Ok(small) => self.write_digits(small, text),
            Err(_) => self.write_digits(value.magnitude(), text),
        }
    }

    fn write_digits(self, magnitude: impl Display + LowerHex + UpperHex, text: &mut Vec<u8>) -> Option<()> {
        let width = usize::from(self.precision);
        match self.notation {
            Notation::Unsigned | Notation::Signed => write!(text, "{magnitude:0width$}"),
            Notation::LowerHex => write!(text, "{magnitude:0width$x}"),
            Notation::UpperHex => write!(text, "{magnitude:0width$X}"),
        }
        .ok()
    }

    /// The value of text that matched this format.
    pub fn read(self, text: &[u8]) -> Option<BigInt> {
        parse_integer(if self.prefixed { text.get(2..)? } else { text }, self.notation.radix())
    }
}

pub fn parse_integer(digits: &[u8], radix: u32) -> Option<BigInt> {
    let small = str::from_utf8(digits).ok().and_then(|digits| i64::from_str_radix(digits, radix).ok());
    small.map(BigInt::from).or_else(|| BigInt::parse_bytes(digits, radix))
}
