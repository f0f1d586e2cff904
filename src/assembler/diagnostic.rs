//! Messages about source text, in the form that llvm-mc prints.

use std::fmt::{self, Write};

const TAB_STOP: usize = 8;
/// Of a longer line, a message shows this many bytes on each side of the place.
const LONGEST_EXCERPT: usize = 1000;

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// There will be no object.
    Error,
    /// The assembly goes on.
    Warning,
    /// Adds to the message before it.
    Note,
}

/// A message. `Display` gives it with the source line and a caret.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// Whether it fails the assembly.
    pub severity: Severity,
    /// Without the place or the severity.
    pub message: String,
    /// `None` if it concerns no line.
    pub place: Option<Place>,
}

/// A place in a source file or in a macro's expansion.
#[derive(Clone, Debug)]
pub struct Place {
    /// The name of the file, or what stands for an expansion.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in bytes.
    pub column: usize,
    /// The files and lines of the `.include` directives that led here, outermost first.
    pub included_from: Vec<(String, usize)>,
    /// The source line, and under it the caret.
    excerpt: String,
}

impl Place {
    /// The place of the `length` bytes from `offset` in `text`, which are on `line`.
    pub(crate) fn new(file: &str, line: usize, text: &[u8], offset: usize, length: usize) -> Self {
        let (before, after) = text.split_at(offset.min(text.len()));
        let before = &before[memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1)..];
        let after = &after[..after.len().min(LONGEST_EXCERPT)];
        let after = &after[..memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())];
        let (marked, rest) = after.split_at(length.min(after.len()));

        let mut excerpt = String::new();
        let indent = expand_tabs(&before[before.len().saturating_sub(LONGEST_EXCERPT)..], 0, &mut excerpt);
        let marked_end = expand_tabs(marked, indent, &mut excerpt);
        expand_tabs(rest, marked_end, &mut excerpt);
        let _ = write!(excerpt, "\n{}^{}", " ".repeat(indent), "~".repeat((marked_end - indent).max(1) - 1));
        Self { file: file.to_owned(), line, column: before.len() + 1, included_from: Vec::new(), excerpt }
    }
}

/// Appends `text`, which starts in `column`, and gives the column after it.
fn expand_tabs(text: &[u8], mut column: usize, out: &mut String) -> usize {
    for character in String::from_utf8_lossy(text).chars() {
        let (shown, width) = match character {
            '\t' => (' ', TAB_STOP - column % TAB_STOP),
            _ if character.is_control() => (char::REPLACEMENT_CHARACTER, 1),
            _ => (character, 1),
        };
        out.extend(std::iter::repeat_n(shown, width));
        column += width;
    }
    column
}

/// Finds line numbers by counting from the last one asked for, so that many messages take linear time.
#[derive(Clone, Copy, Default)]
pub(crate) struct LineCounter {
    offset: usize,
    lines_before: usize,
}

impl LineCounter {
    pub fn line_at(&mut self, text: &[u8], offset: usize) -> usize {
        let offset = offset.min(text.len());
        let between =
            memchr::memchr_iter(b'\n', &text[self.offset.min(offset)..self.offset.max(offset)]).count();
        self.lines_before =
            if offset < self.offset { self.lines_before - between } else { self.lines_before + between };
        self.offset = offset;
        self.lines_before + 1
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = self.severity;
        let Some(Place { file, line, column, included_from, excerpt }) = &self.place else {
            return write!(out, "<unknown>:0: {severity}: {}", self.message);
        };
        for (file, line) in included_from {
            writeln!(out, "Included from {file}:{line}:")?;
        }
        write!(out, "{file}:{line}:{column}: {severity}: {}\n{excerpt}", self.message)
    }
}
