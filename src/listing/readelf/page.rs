//! The text of one file's listing, and the shapes that it is made of.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::io::Write;

use gfxobj_elf_names::Constant;

/// Appends an indented line to a [`Page`].
macro_rules! say {
    ($page:expr, $($format:tt)*) => { $page.line(format_args!($($format)*)) };
}
pub(super) use say;

/// The text of one file, with its messages.
#[derive(Default)]
pub struct Page {
    /// For standard output.
    pub text: Vec<u8>,
    /// For standard error, in order.
    pub messages: Vec<Message>,
    warned: HashSet<String>,
    depth: usize,
}

/// Something that is wrong with the file.
pub struct Message {
    /// How much of the text comes before it.
    pub position: usize,
    /// Whether it fails the run.
    pub severity: Severity,
    /// Without the file's name.
    pub text: String,
}

/// How much a message matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// The listing goes on.
    Warning,
    /// The run fails.
    Error,
}

impl Page {
    /// Each distinct warning is given once.
    pub(super) fn warn(&mut self, text: impl Display) {
        let text = text.to_string();
        if self.warned.insert(text.clone()) {
            self.messages.push(Message { position: self.text.len(), severity: Severity::Warning, text });
        }
    }

    pub(super) fn fail(&mut self, text: impl Display) {
        self.messages.push(Message {
            position: self.text.len(),
            severity: Severity::Error,
            text: text.to_string(),
        });
    }

    /// The value, or else a warning that starts with `context`.
    pub(super) fn check<T>(
        &mut self,
        context: impl Display,
        result: gfxobj_code_object::Result<T>,
    ) -> Option<T> {
        result.map_err(|error| self.warn(format_args!("{context}: {}", error.cause()))).ok()
    }

    pub(super) fn put(&mut self, text: fmt::Arguments<'_>) {
        // Writing to a vector cannot fail.
        let _ = self.text.write_fmt(text);
    }

    pub(super) fn raw(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.text.extend_from_slice(text.as_ref());
        self
    }

    pub(super) fn indent(&mut self) -> &mut Self {
        self.text.resize(self.text.len() + 2 * self.depth, b' ');
        self
    }

    pub(super) fn line(&mut self, text: fmt::Arguments<'_>) {
        self.indent().put(text);
        self.text.push(b'\n');
    }

    /// Each cell starts at its column, or one space after a cell that runs into it.
    pub(super) fn row(&mut self, cells: &[(usize, fmt::Arguments<'_>)]) {
        let start = self.text.len();
        for &(column, cell) in cells {
            if column > 0 {
                self.text.resize((start + column).max(self.text.len() + 1), b' ');
            }
            self.put(cell);
        }
        self.text.push(b'\n');
    }

    /// Prints `opening`, which ends in a bracket, then the indented `body` and the closing bracket.
    pub(super) fn block(&mut self, opening: &str, body: impl FnOnce(&mut Self)) {
        let closing = match opening.bytes().next_back() {
            Some(b'{') => "}\n",
            Some(b'(') => ")\n",
            _ => "]\n",
        };
        self.indent().raw(opening).raw("\n").depth += 1;
        body(self);
        self.depth -= 1;
        self.indent().raw(closing);
    }

    pub(super) fn field(&mut self, label: &str, value: impl Display) {
        self.indent().raw(label).raw(": ").put(format_args!("{value}\n"));
    }

    pub(super) fn hex(&mut self, label: &str, value: impl fmt::UpperHex) {
        self.field(label, format_args!("{value:#X}"));
    }

    /// A number, after its name if it has one.
    pub(super) fn named(&mut self, label: &str, name: Option<&str>, value: impl fmt::UpperHex) {
        match name {
            Some(name) => self.field(label, format_args!("{name} ({value:#X})")),
            None => self.hex(label, value),
        }
    }

    pub(super) fn flags<'n>(
        &mut self,
        label: &str,
        value: u64,
        set: impl IntoIterator<Item = (&'n str, u64)>,
    ) {
        let mut set: Vec<_> = set.into_iter().collect();
        set.sort_unstable();
        self.block(&format!("{label} [ ({value:#X})"), |out| {
            set.iter().for_each(|(name, bits)| say!(out, "{name} ({bits:#X})"));
        });
    }

    /// Rows of an offset, 16 bytes in hexadecimal, and the same as text.
    pub(super) fn binary(&mut self, label: &str, bytes: &[u8]) {
        let rows = bytes.len().div_ceil(16) as u64;
        let width = ((16 * rows).next_power_of_two().ilog2().div_ceil(4) as usize).max(4);
        self.block(&format!("{label} ("), |out| {
            for (row, bytes) in bytes.chunks(16).enumerate() {
                out.indent().put(format_args!("{:0width$X}: ", 16 * row));
                out.hex_row(bytes, b"0123456789ABCDEF").raw(" |").printable(bytes).raw("|\n");
            }
        });
    }

    /// Up to 16 bytes in groups of four, padded to the width of a full row.
    pub(super) fn hex_row(&mut self, bytes: &[u8], digits: &[u8; 16]) -> &mut Self {
        let mut row = [b' '; 36];
        for (index, &byte) in bytes.iter().enumerate() {
            let at = 2 * index + index / 4;
            (row[at], row[at + 1]) = (digits[usize::from(byte >> 4)], digits[usize::from(byte & 0xf)]);
        }
        self.raw(row)
    }

    pub(super) fn printable(&mut self, bytes: &[u8]) -> &mut Self {
        self.text.extend(bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'.' }));
        self
    }
}

/// A flag as [`Page::flags`] takes it.
pub(super) fn by_name(flag: &Constant) -> (&str, u64) {
    (flag.name, flag.value)
}

/// Appends a [`Page::row`] of `column => (format)` cells.
macro_rules! row {
    ($page:expr, $($column:expr => ($($format:tt)*)),* $(,)?) => {
        $page.row(&[$(($column, format_args!($($format)*))),*])
    };
}
pub(super) use row;
