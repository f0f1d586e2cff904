//! The syntax of our own directives: `.gfxobj_NAME SUBJECT, key=value, flag, key=[a, b]`.
//!
//! [`row!`] declares a structure once, and gives it both its writer and its reader.

use std::borrow::Borrow;
use std::fmt;
use std::io::Write;
use std::marker::PhantomData;

use gfxobj_elf_names::Names;
use gfxobj_syntax::{Lexer, SyntaxError, Token};

use super::lossy;

pub type Result<T> = std::result::Result<T, SyntaxError>;

pub trait Value: Sized {
    /// Whether its key alone stands for it.
    const IS_FLAG: bool = false;

    fn write(&self, out: &mut Vec<u8>);
    fn read(tokens: &mut Lexer<'_>) -> Result<Self>;
}

/// Declares a directive's operands. The first is written without its key, the others unless they are default.
macro_rules! row {
    ($(#[$doc:meta])* $name:ident = $directive:literal {
        $(#[$subject_doc:meta])* $subject:ident: $subject_type:ty,
        $($(#[$key_doc:meta])* $key:ident: $type:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $(#[$subject_doc])* pub $subject: $subject_type,
            $($(#[$key_doc])* pub $key: $type,)*
        }

        impl $name {
            pub const DIRECTIVE: &'static str = $directive;

            pub fn write(&self, out: &mut Vec<u8>) {
                use $crate::rebuild::row::{Value, write_pair};
                out.extend_from_slice(concat!("\t", $directive, " ").as_bytes());
                self.$subject.write(out);
                $(write_pair(stringify!($key), &self.$key, out);)*
                out.push(b'\n');
            }

            pub fn read(tokens: &mut gfxobj_syntax::Lexer<'_>) -> $crate::rebuild::row::Result<Self> {
                use $crate::rebuild::row::{Value, read_pair};
                let mut row = Self { $subject: Value::read(tokens)?, ..Self::default() };
                while tokens.eat(gfxobj_syntax::Token::Comma) {
                    $(if tokens.eat_word(stringify!($key)) {
                        row.$key = read_pair(tokens)?;
                        continue;
                    })*
                    return Err(tokens.error(concat!("expected one of:" $(, " ", stringify!($key))*)));
                }
                Ok(row)
            }
        }
    };
}
pub(super) use row;

/// Declares an enumeration that is written as words.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $crate::rebuild::row::Value for $name {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(match self { $(Self::$variant => $word,)* }.as_bytes());
            }

            fn read(tokens: &mut gfxobj_syntax::Lexer<'_>) -> $crate::rebuild::row::Result<Self> {
                $(if tokens.eat_word($word) { return Ok(Self::$variant) })*
                Err(tokens.error(concat!("expected one of:" $(, " ", $word)*)))
            }
        }
    };
}
pub(super) use words;

pub fn write_pair<T: Value + Default + PartialEq>(key: &str, value: &T, out: &mut Vec<u8>) {
    if *value != T::default() {
        let _ = write!(out, ", {key}{}", if T::IS_FLAG { "" } else { "=" });
        value.write(out);
    }
}

pub fn read_pair<T: Value>(tokens: &mut Lexer<'_>) -> Result<T> {
    if !T::IS_FLAG {
        tokens.expect(Token::Equal, "expected '='")?;
    }
    T::read(tokens)
}

impl Value for bool {
    const IS_FLAG: bool = true;

    fn write(&self, _: &mut Vec<u8>) {}

    fn read(_: &mut Lexer<'_>) -> Result<Self> {
        Ok(true)
    }
}

impl Value for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let _ = if *self <= 1024 { write!(out, "{self}") } else { write!(out, "{self:#x}") };
    }

    fn read(tokens: &mut Lexer<'_>) -> Result<Self> {
        let value = tokens.value();
        tokens.expect(Token::Integer, "expected a number").map(|()| value)
    }
}

impl Value for i64 {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend((*self < 0).then_some(b'-'));
        self.unsigned_abs().write(out);
    }

    fn read(tokens: &mut Lexer<'_>) -> Result<Self> {
        let is_negative = tokens.eat(Token::Minus);
        u64::read(tokens).map(|value| if is_negative { value.wrapping_neg() } else { value }.cast_signed())
    }
}

impl<T: Value> Value for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.write(out));
    }

    fn read(tokens: &mut Lexer<'_>) -> Result<Self> {
        T::read(tokens).map(Some)
    }
}

impl<T: Value> Value for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        for (index, item) in self.iter().enumerate() {
            out.extend_from_slice(if index == 0 { b"" } else { b", " });
            item.write(out);
        }
        out.push(b']');
    }

    fn read(tokens: &mut Lexer<'_>) -> Result<Self> {
        tokens.expect(Token::LeftBracket, "expected '['")?;
        let mut items = Self::new();
        while !tokens.eat(Token::RightBracket) {
            if !items.is_empty() {
                tokens.expect(Token::Comma, "expected ',' or ']'")?;
            }
            items.push(T::read(tokens)?);
        }
        Ok(items)
    }
}

/// What the source calls a section or a symbol. Unlike a name in a file, it is unique.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub String);

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl Borrow<str> for Id {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Value for Id {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.0.as_bytes());
    }

    fn read(tokens: &mut Lexer<'_>) -> Result<Self> {
        let name = tokens.eat_name().ok_or_else(|| tokens.error("expected a name"))?;
        Ok(Self(lossy(name).into_owned()))
    }
}

/// Any bytes, in quotes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub Vec<u8>);

pub fn write_quoted(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b' '..=b'~' => out.push(byte),
            _ => drop(write!(out, "\\{byte:03o}")),
        }
    }
    out.push(b'"');
}

impl Value for Text {
    fn write(&self, out: &mut Vec<u8>) {
        write_quoted(&self.0, out);
    }

    fn read(tokens: &mut Lexer<'_>) -> Result<Self> {
        gfxobj_assembler::string(tokens).map(Self)
    }
}

/// The constants of one ELF field.
pub trait Vocabulary {
    /// The largest value that the field holds.
    const MOST: u64;

    fn names() -> Names;
}

/// A number that is written as its ELF name, if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Named<V>(pub u64, PhantomData<V>);

impl<V> Named<V> {
    pub fn new(value: impl Into<u64>) -> Self {
        Self(value.into(), PhantomData)
    }
}

impl<V: Vocabulary> Value for Named<V> {
    fn write(&self, out: &mut Vec<u8>) {
        match V::names().name(self.0) {
            Some(name) => out.extend_from_slice(name.as_bytes()),
            None => self.0.write(out),
        }
    }

    fn read(tokens: &mut Lexer<'_>) -> Result<Self> {
        let value = if tokens.is(Token::Integer) {
            Some(tokens.value())
        } else {
            V::names().value(&lossy(tokens.text()))
        };
        let example = || V::names().iter().last().map_or("", |constant| constant.name);
        let value = value.filter(|&value| value <= V::MOST);
        let value = value
            .ok_or_else(|| tokens.error(format!("expected a number or a name such as {}", example())))?;
        tokens.advance();
        Ok(Self::new(value))
    }
}
