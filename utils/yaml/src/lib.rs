//! A YAML reader that keeps scalars as text, with their positions.
//!
//! Nothing is typed on reading: `0010` stays four characters until a caller asks for a number.
//!
//! ```
//! use gfxobj_yaml::{Document, Value};
//!
//! let document = Document::parse("size: 0010")?;
//! let Value::Mapping(mut entries) = document.root().value() else { panic!() };
//! let (key, value) = entries.next().unwrap();
//! assert_eq!((key.text(), value.text()), (Some("size"), Some("0010")));
//! assert_eq!(value.position().column, 7);
//! # Ok::<(), gfxobj_yaml::Error>(())
//! ```

mod common;
mod indentation;
mod read;
mod stream;
mod tree;

pub use stream::{Source, documents};
pub use tree::{Document, Entries, Items, Node, Value};

/// A place in the text. Both count from 1; columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
}

/// Why a text is refused, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {message}", position.line, position.column)]
pub struct Error {
    /// Where the mistake is.
    pub position: Position,
    /// Without the place.
    pub message: String,
    /// Whether a mapping's key was still waiting for its value.
    pub lacks_value: bool,
}

impl Error {
    /// A mistake at a position.
    pub fn new(position: Position, message: impl Into<String>) -> Self {
        Self { position, message: message.into(), lacks_value: false }
    }
}

/// Reads a scalar as LLVM reads an unsigned integer: `0x`, `0b` and `0o` give the base, and a leading zero means octal.
pub fn parse_unsigned(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', b'o', ..] => (&text[2..], 8),
        [b'0', _, ..] => (&text[1..], 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}
