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

/// The text as patterns see it: CRLF is LF and, unless `keep_blanks`, spaces and tabs in a row are one space.
pub fn canonical(text: &[u8], keep_blanks: bool) -> Cow<'_, [u8]> {
    let text = without_carriage_returns(text);
    let is_collapsed =
        || memchr::memchr(b'\t', &text).is_none() && memchr::memmem::find(&text, b"  ").is_none();
    if keep_blanks || is_collapsed() { text } else { collapse_blanks(&text).into() }
}

fn without_carriage_returns(text: &[u8]) -> Cow<'_, [u8]> {
    let mut kept = Vec::new();
    let mut from = 0;
    for place in memchr::memchr_iter(b'\r', text).filter(|place| text.get(place + 1) == Some(&b'\n')) {
        kept.extend_from_slice(&text[from..place]);
        from = place + 1;
    }
    if from == 0 {
        return text.into();
    }
    kept.extend_from_slice(&text[from..]);
    kept.into()
}

fn collapse_blanks(text: &[u8]) -> Vec<u8> {
    const CHUNK: usize = 16;
    let spaced = |byte: u8| if byte == b'\t' { b' ' } else { byte };
    let mut collapsed = Vec::with_capacity(text.len());
    collapsed.extend(text.first().copied().map(spaced));
    // Each byte is seen beside the one before it, in chunks that compile to vector instructions.
    let (chunks, tail) = text.get(1..).unwrap_or_default().as_chunks::<CHUNK>();
    for (chunk, before) in chunks.iter().zip(text.as_chunks::<CHUNK>().0) {
        let mut bytes = [0; CHUNK];
        let mut kept = [0_u8; CHUNK];
        for index in 0..CHUNK {
            bytes[index] = spaced(chunk[index]);
            kept[index] = u8::from((bytes[index] != b' ') | (spaced(before[index]) != b' '));
        }
        let mut length = CHUNK;
        if kept != [1; CHUNK] {
            length = 0;
            for index in 0..CHUNK {
                bytes[length % CHUNK] = bytes[index];
                length += usize::from(kept[index]);
            }
        }
        collapsed.extend_from_slice(&bytes);
        collapsed.truncate(collapsed.len() - (CHUNK - length));
    }
    collapsed.extend(
        tail.iter()
            .copied()
            .map(spaced)
            .zip(&text[chunks.len() * CHUNK..])
            .filter_map(|(byte, &before)| (byte != b' ' || !is_blank(before)).then_some(byte)),
    );
    collapsed
}
