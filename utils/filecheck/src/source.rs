//! Named texts. A place in one is simply a slice of it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

pub struct Source<'a> {
    pub name: Cow<'a, str>,
    pub text: Cow<'a, [u8]>,
    /// Built for the first message, so that a passing run never counts lines.
    line_starts: OnceCell<Vec<usize>>,
}

impl<'a> Source<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { name: name.into(), text: text.into(), line_starts: OnceCell::new() }
    }

    /// Where `part` lies, if it is a slice of this text.
    pub fn range_of(&self, part: &[u8]) -> Option<Range<usize>> {
        let start = part.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        (start + part.len() <= self.text.len()).then_some(start..start + part.len())
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines = || memchr::memchr_iter(b'\n', &self.text).map(|newline| newline + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_newlines()).collect())
    }

    /// The line that holds an offset, counted from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// A line with its newline.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let start = |index| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        start(index)..start(index + 1)
    }

    /// How many lines there are, with a last one that lacks its newline.
    pub fn line_count(&self) -> usize {
        self.text.len().checked_sub(1).map_or(0, |last| self.line_index(last) + 1)
    }
}

/// What is wrong at a place in some source.
#[derive(Debug)]
pub struct Error<'a> {
    pub at: &'a [u8],
    pub message: String,
}

impl<'a> Error<'a> {
    pub fn new(at: &'a [u8], message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

pub fn lossy(text: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(text)
}

pub fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t')
}

pub fn trim_start(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_blank(byte)).count()..]
}

pub fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|&&byte| is_blank(byte)).count()]
}
