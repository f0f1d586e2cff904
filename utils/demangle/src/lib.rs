//! Symbol names of the Itanium C++ ABI, spelt as llvm-cxxfilt spells them.
//!
//! General demanglers follow GNU's spelling and bind template parameters later than LLVM does, which
//! no respelling of their output can undo. This one builds no tree: each production of the grammar
//! leaves its text in one buffer, and a back-reference is a copy.
//!
//! ```
//! let kernel = gfxobj_demangle::parse(b"_ZN4blas4axpyIfLj64EEEvPT_").unwrap();
//! assert_eq!(kernel.text(), "void blas::axpy<float, 64u>(float*)");
//! assert_eq!(kernel.name(), "blas::axpy<float, 64u>");
//! assert_eq!(kernel.short_name(), "axpy");
//! ```

mod expressions;
mod names;
mod parser;
#[cfg(test)]
mod tests;
mod types;

use std::borrow::Cow;
use std::ops::Range;

use parser::Parser;

/// The demangled name, or the symbol itself if it is not a mangled one.
pub fn demangle(symbol: &[u8]) -> Cow<'_, [u8]> {
    parse(symbol).map_or(Cow::Borrowed(symbol), |parsed| Cow::Owned(parsed.text.into_bytes()))
}

/// `None` if the symbol is not a mangled name, or its text would take megabytes.
pub fn parse(symbol: &[u8]) -> Option<Demangled> {
    let mut parser = Parser::new(str::from_utf8(symbol.strip_prefix(b"_Z")?).ok()?);
    let (whole, name) = parser.encoding()?;
    let [whole, name] = [whole, name].map(|term| parser.element(term, 0));
    let mut text = parser.read(whole.all()).to_owned();
    let locate =
        |part: &str, text: &str| text.find(part).map_or(0..text.len(), |start| start..start + part.len());
    let (name, short_name) = (locate(parser.read(name.all()), &text), locate(parser.read(name.base), &text));
    match parser.rest {
        "" => {}
        suffix if suffix.starts_with('.') => text.extend([" (", suffix, ")"]),
        _ => return None,
    }
    Some(Demangled { text, name, short_name })
}

/// A name's text, and where its parts are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demangled {
    text: String,
    name: Range<usize>,
    short_name: Range<usize>,
}

impl Demangled {
    /// A name that needs no demangling, and is its own short name.
    pub fn plain(text: String) -> Self {
        Self { name: 0..text.len(), short_name: 0..text.len(), text }
    }

    /// All of it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// With scopes and template arguments, but no return type or parameters.
    pub fn name(&self) -> &str {
        &self.text[self.name.clone()]
    }

    /// The text without its return type.
    pub fn name_and_parameters(&self) -> &str {
        &self.text[self.name.start..]
    }

    /// The last identifier of the name.
    pub fn short_name(&self) -> &str {
        &self.text[self.short_name.clone()]
    }
}
