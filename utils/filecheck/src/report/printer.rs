//! Messages that point into a source, in LLVM's format.

use std::io::{BufWriter, Write};

use crate::source::{Error, Source};

const TAB_WIDTH: usize = 8;

/// The parameters of an ANSI escape.
#[derive(Clone, Copy)]
pub struct Style(&'static str);

impl Style {
    pub const PLAIN: Self = Self("0");
    pub const BOLD: Self = Self("1");
    pub const GREY: Self = Self("0;1;30");
    pub const RED: Self = Self("0;1;31");
    pub const GREEN: Self = Self("0;1;32");
    pub const BLUE: Self = Self("0;1;34");
    pub const MAGENTA: Self = Self("0;1;35");
    pub const CYAN: Self = Self("0;1;36");
    pub const ON_CYAN: Self = Self("0;1;46");
}

#[derive(Clone, Copy)]
pub enum Severity {
    Error,
    Remark,
    Note,
}

/// Writes to a stream whose failure changes nothing: the exit status is the verdict.
pub struct Printer<'a> {
    stream: BufWriter<&'a mut (dyn Write + Send)>,
    pub colored: bool,
    pub sources: Vec<&'a Source<'a>>,
}

impl<'a> Printer<'a> {
    pub fn new(stream: &'a mut (dyn Write + Send), colored: bool, sources: Vec<&'a Source<'a>>) -> Self {
        Self { stream: BufWriter::new(stream), colored, sources }
    }

    pub fn write(&mut self, text: impl AsRef<[u8]>) {
        let _ = self.stream.write_all(text.as_ref());
    }

    pub fn set_style(&mut self, style: Style) {
        if self.colored {
            let _ = write!(self.stream, "\x1b[{}m", style.0);
        }
    }

    pub fn styled(&mut self, style: Style, text: impl AsRef<[u8]>) {
        self.set_style(style);
        self.write(text);
        self.set_style(Style::PLAIN);
    }

    /// Points at the start of a mistake in a pattern.
    pub fn error(&mut self, error: &Error<'_>) {
        self.message(Severity::Error, &error.at[..0], &error.message);
    }

    /// Prints the message, the line where `at` starts, and a mark under `at`.
    pub fn message(&mut self, severity: Severity, at: &[u8], message: impl AsRef<[u8]>) {
        let found = self.sources.iter().find_map(|&source| Some((source, source.range_of(at)?)));
        let Some((source, range)) = found else { return self.heading(severity, message.as_ref()) };
        let text = &*source.text;
        let start = memchr::memrchr2(b'\n', b'\r', &text[..range.start]).map_or(0, |end| end + 1);
        let end = memchr::memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |length| start + length);
        let column = range.start - start;
        self.styled(
            Style::BOLD,
            format!("{}:{}:{}: ", source.name, source.line_index(range.start) + 1, column + 1),
        );
        self.heading(severity, message.as_ref());

        let line = &text[start..end];
        let (mut shown, mut marks) = (Vec::new(), Vec::new());
        for (index, &byte) in line.iter().enumerate() {
            let width = if byte == b'\t' { TAB_WIDTH - shown.len() % TAB_WIDTH } else { 1 };
            shown.resize(shown.len() + width, if byte == b'\t' { b' ' } else { byte });
            if index == column {
                marks.resize(shown.len() - width, b' ');
                marks.resize(shown.len(), b'^');
            } else if range.contains(&(start + index)) {
                marks.resize(shown.len(), b'~');
            }
        }
        if column == line.len() {
            marks.resize(shown.len(), b' ');
            marks.push(b'^');
        }
        shown.push(b'\n');
        self.write(shown);
        // Beyond ASCII, bytes are not columns and a mark would mislead.
        if line.is_ascii() {
            marks.push(b'\n');
            self.styled(Style::GREEN, marks);
        }
    }

    pub fn heading(&mut self, severity: Severity, message: &[u8]) {
        match severity {
            Severity::Error => self.styled(Style::RED, "error: "),
            Severity::Remark => self.styled(Style::BLUE, "remark: "),
            Severity::Note => self.styled(Style::GREY, "note: "),
        }
        self.styled(Style::BOLD, [message, b"\n"].concat());
    }
}
