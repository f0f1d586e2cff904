//! The shapes that a listing is made of.

use std::collections::HashSet;
use std::convert::Infallible;
use std::fmt::Display;

use gfxobj_elf_names::Constant;

use super::{Output, Page, Severity};
use crate::listing::rows::{Rows, in_batches};
use crate::listing::text::{HexRow, PIECE_SIZE, Printable, Text, UpperHex, llvm_hex, numbered, put_spaces};

/// Writes an indented line with a [`Pen`].
macro_rules! say {
    ($pen:expr, $($format:tt)*) => { $pen.line(format_args!($($format)*)) };
}
pub(super) use say;

/// Writes a line of `column => text` cells. Each starts at its column, or one space after a cell that runs into it.
macro_rules! row {
    ($pen:ident, $($column:expr => $cell:expr),* $(,)?) => {{
        let start = $pen.text.len();
        $($pen.cell(start, $column, $cell);)*
        $pen.end_line();
    }};
}
pub(super) use row;

/// Writes the listing of one file.
pub struct Pen<'o> {
    /// What the output has not taken yet.
    pub text: Vec<u8>,
    output: &'o mut dyn Output,
    warned: HashSet<String>,
    depth: usize,
    /// How many bytes the output has taken.
    flushed: usize,
}

impl<'o> Pen<'o> {
    pub fn with(output: &'o mut dyn Output, write: impl FnOnce(&mut Self)) {
        let mut pen = Self { text: Vec::new(), output, warned: HashSet::new(), depth: 0, flushed: 0 };
        write(&mut pen);
        pen.flush();
    }

    fn flush(&mut self) {
        self.flushed += self.text.len();
        self.output.text(&mut self.text);
        self.text.clear();
    }

    /// Has `write` list each of `count` rows, with what it keeps from the row before.
    pub fn rows<S: Default>(&mut self, count: usize, write: impl Fn(&mut S, usize, &mut Pen<'_>) + Sync) {
        let depth = self.depth;
        let batch = |rows: &mut Rows| {
            let (mut page, mut kept) = (Page::default(), S::default());
            Pen::with(&mut page, |pen| {
                pen.depth = depth;
                pen.text.reserve(PIECE_SIZE);
                while let Some(row) = rows.next(pen.flushed + pen.text.len()) {
                    write(&mut kept, row, pen);
                }
            });
            page
        };
        let Ok(()) = in_batches(count, batch, |page| {
            page.replay(self);
            Ok::<(), Infallible>(())
        });
    }

    /// Each distinct warning is given once.
    pub fn warn(&mut self, text: impl Display) {
        let text = text.to_string();
        if self.warned.insert(text.clone()) {
            self.flush();
            self.output.message(Severity::Warning, text);
        }
    }

    pub fn fail(&mut self, text: impl Display) {
        self.flush();
        self.output.message(Severity::Error, text.to_string());
    }

    /// The value, or else a warning that starts with `context`.
    pub fn check<T>(&mut self, context: impl Display, result: gfxobj_code_object::Result<T>) -> Option<T> {
        result.map_err(|error| self.warn(format_args!("{context}: {}", error.cause()))).ok()
    }

    #[inline(always)]
    pub fn put(&mut self, text: impl Text) -> &mut Self {
        text.write(&mut self.text);
        self
    }

    #[inline(always)]
    pub fn indent(&mut self) -> &mut Self {
        put_spaces(&mut self.text, 2 * self.depth);
        self
    }

    #[inline(always)]
    pub fn end_line(&mut self) {
        self.text.push(b'\n');
        self.flush_if_full();
    }

    #[inline(always)]
    fn flush_if_full(&mut self) {
        if self.text.len() >= PIECE_SIZE {
            self.flush();
        }
    }

    #[inline(always)]
    pub fn line(&mut self, text: impl Text) {
        self.indent().put(text).end_line();
    }

    #[inline(always)]
    pub fn cell(&mut self, line_start: usize, column: usize, text: impl Text) {
        let padding = (line_start + column).saturating_sub(self.text.len()).max(usize::from(column > 0));
        put_spaces(&mut self.text, padding);
        self.put(text);
    }

    /// Prints `opening`, then the indented `body` and the bracket that closes the opening's last one.
    #[inline(always)]
    pub fn block(&mut self, opening: impl Text, body: impl FnOnce(&mut Self)) {
        let closing = match self.indent().put(opening).text.last() {
            Some(b'{') => b'}',
            Some(b'(') => b')',
            _ => b']',
        };
        self.end_line();
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line([closing].as_slice());
    }

    #[inline(always)]
    pub fn field(&mut self, label: &str, value: impl Text) {
        self.line((label, ": ", value));
    }

    #[inline(always)]
    pub fn hex(&mut self, label: &str, value: impl Into<u64>) {
        self.field(label, llvm_hex(value));
    }

    /// A number, after its name if it has one.
    #[inline(always)]
    pub fn named(&mut self, label: &str, name: Option<&str>, value: impl Into<u64>) {
        match name {
            Some(name) => self.field(label, numbered(name, llvm_hex(value))),
            None => self.hex(label, value),
        }
    }

    pub fn flags<'n>(&mut self, label: &str, value: u64, set: impl IntoIterator<Item = (&'n str, u64)>) {
        let mut set: Vec<_> = set.into_iter().collect();
        set.sort_unstable();
        self.block((label, " [ (", llvm_hex(value), ")"), |out| {
            set.iter().for_each(|&(name, bits)| out.line(numbered(name, llvm_hex(bits))));
        });
    }

    /// Rows of an offset, 16 bytes in hexadecimal, and the same as text.
    pub fn binary(&mut self, label: &str, bytes: &[u8]) {
        let rows = bytes.len().div_ceil(16) as u64;
        let width = ((16 * rows).next_power_of_two().ilog2().div_ceil(4) as usize).max(4);
        self.block((label, " ("), |out| {
            for (bytes, offset) in bytes.chunks(16).zip((0..).step_by(16)) {
                let digits = HexRow { bytes, capitals: true };
                out.line((UpperHex(offset, width), ": ", digits, " |", Printable(bytes), "|"));
            }
        });
    }
}

impl Output for Pen<'_> {
    fn text(&mut self, text: &mut Vec<u8>) {
        self.text.append(text);
        self.flush_if_full();
    }

    fn message(&mut self, severity: Severity, text: String) {
        if severity == Severity::Warning { self.warn(text) } else { self.fail(text) }
    }
}

/// A flag as [`Pen::flags`] takes it.
pub fn by_name(flag: &Constant) -> (&str, u64) {
    (flag.name, flag.value)
}
