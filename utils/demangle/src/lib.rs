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
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use parser::{Parser, Text};

const RECENT_NAMES: usize = 256;
const LONGEST_RECENT: usize = 64 << 10;

/// The demangled name, or the symbol itself if it is not a mangled one.
pub fn demangle(symbol: &[u8]) -> Cow<'_, [u8]> {
    text(symbol).map_or(Cow::Borrowed(symbol), |text| text.into_bytes().into())
}

/// What [`parse`] gives as its text, but sooner.
pub fn text(symbol: &[u8]) -> Option<String> {
    thread_local! {
        /// Names with their texts. Relocations repeat them, and so do a function's symbols: `.kd`, `.num_vgpr` and so on.
        static RECENT: RefCell<Vec<(Vec<u8>, String)>> = RefCell::new(vec![Default::default(); RECENT_NAMES]);
    }
    let mangled = symbol.strip_prefix(b"_Z")?;
    let stem = &mangled[..memchr::memchr(b'.', mangled).unwrap_or(mangled.len())];
    RECENT.with_borrow_mut(|recent| {
        let (name, text) = &mut recent[FixedState::default().hash_one(stem) as usize % RECENT_NAMES];
        if let Some(suffix @ ([] | [b'.', ..])) = symbol.strip_prefix(&name[..]) {
            return Some(with_suffix(text, str::from_utf8(suffix).ok()?));
        }
        let (parser, whole, _) = read(symbol)?;
        let whole = parser.read(whole.all());
        if whole.len() <= LONGEST_RECENT {
            symbol[..symbol.len() - parser.rest.len()].clone_into(name);
            whole.clone_into(text);
        }
        Some(with_suffix(whole, parser.rest))
    })
}

/// `None` if the symbol is not a mangled name, or its text would take megabytes.
pub fn parse(symbol: &[u8]) -> Option<Demangled> {
    let (parser, whole, name) = read(symbol)?;
    let text = parser.read(whole.all());
    let locate = |part: &str| text.find(part).map_or(0..text.len(), |start| start..start + part.len());
    let (name, short_name) = (locate(parser.read(name.all())), locate(parser.read(name.base)));
    Some(Demangled { text: with_suffix(text, parser.rest), name, short_name })
}

/// The parser at the symbol's suffix, the whole text, and the name alone.
fn read(symbol: &[u8]) -> Option<(Parser<'_>, Text, Text)> {
    let mut parser = Parser::new(str::from_utf8(symbol.strip_prefix(b"_Z")?).ok()?);
    let (whole, name) = parser.encoding()?;
    let (whole, name) = (parser.element(whole, 0), parser.element(name, 0));
    matches!(parser.peek(), [] | [b'.', ..]).then_some((parser, whole, name))
}

fn with_suffix(text: &str, suffix: &str) -> String {
    if suffix.is_empty() { text.to_owned() } else { [text, " (", suffix, ")"].concat() }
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
