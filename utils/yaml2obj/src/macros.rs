//! `[[NAME]]` and `[[NAME=default]]`.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::Error;

/// The macros given with `-D`.
#[derive(Debug, Default)]
pub struct Macros<'a>(HashMap<&'a [u8], &'a [u8]>);

impl<'a> Macros<'a> {
    /// Takes `NAME=value` pairs.
    pub fn new(definitions: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let mut macros = HashMap::new();
        for definition in definitions {
            let Some((name, value)) = definition.split_once('=').filter(|(name, _)| !name.is_empty()) else {
                return Err(Error::whole(format!("invalid syntax for -D: {definition}")));
            };
            if macros.insert(name.as_bytes(), value.as_bytes()).is_some() {
                return Err(Error::whole(format!("'{name}' redefined")));
            }
        }
        Ok(Self(macros))
    }

    /// Replaces each macro that has a value or a default. What is put in is not read again.
    pub fn expand<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        let (mut expanded, mut copied) = (Vec::new(), 0);
        for open in memchr::memchr_iter(b'[', text) {
            let Some(rest) = text[open..].strip_prefix(b"[[") else { continue };
            let (inside, after) = rest.split_at(memchr::memchr2(b'[', b']', rest).unwrap_or(rest.len()));
            if after.starts_with(b"]]")
                && let Some(value) = self.value(inside)
            {
                expanded.extend_from_slice(&text[copied..open]);
                expanded.extend_from_slice(value);
                copied = open + inside.len() + "[[]]".len();
            }
        }
        if copied == 0 {
            return Cow::Borrowed(text);
        }
        expanded.extend_from_slice(&text[copied..]);
        Cow::Owned(expanded)
    }

    fn value<'v>(&'v self, inside: &'v [u8]) -> Option<&'v [u8]> {
        let mut parts = inside.splitn(2, |&byte| byte == b'=');
        self.0.get(parts.next()?).copied().or(parts.next())
    }
}
