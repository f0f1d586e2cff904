//! Directives, and dumps of bytes, words and text.

use std::fmt::{self, Display};
use std::io::{self, Write};

use crate::container::driver::words;

/// Text on its way out. Appending cannot fail; [`flush`](Self::flush) can.
pub struct Page<'a> {
    text: Vec<u8>,
    out: &'a mut dyn Write,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { text: Vec::new(), out }
    }

    pub fn line(&mut self, indent: usize, text: fmt::Arguments<'_>) {
        self.text.resize(self.text.len() + indent, b' ');
        let _ = self.text.write_fmt(text);
        self.text.push(b'\n');
    }

    pub fn flag(&mut self, indent: usize, wanted: bool, directive: impl Display) {
        if wanted {
            say!(self, indent, "{directive}");
        }
    }

    /// A kernel's setting, unless it is zero.
    pub fn nonzero(&mut self, directive: impl Display, value: impl Into<u64>) {
        let value = value.into();
        self.flag(8, value != 0, format_args!("{directive} {value}"));
    }

    /// A kernel's three sizes, unless all are zero.
    pub fn triple(&mut self, directive: &str, [x, y, z]: [u64; 3]) {
        self.flag(8, x | y | z != 0, format_args!("{directive} {x}, {y}, {z}"));
    }

    pub fn bytes(&mut self, indent: usize, bytes: &[u8]) {
        dump_bytes(&mut self.text, indent, bytes);
    }

    /// A directive and the bytes under it, unless there are none.
    pub fn block(&mut self, indent: usize, directive: &str, bytes: &[u8]) {
        self.flag(indent, !bytes.is_empty(), directive);
        self.bytes(indent + 4, bytes);
    }

    pub fn words(&mut self, indent: usize, bytes: &[u8]) {
        dump(&mut self.text, indent, &words(bytes), ".int ", 4, |text, word| {
            _ = write!(text, "{word:#010x}")
        });
    }

    pub fn string(&mut self, indent: usize, mut bytes: &[u8]) {
        const MOST_BYTES: usize = 72;
        const MOST_COLUMNS: usize = 75;
        while !bytes.is_empty() {
            let (mut text, mut taken) = (String::new(), 0);
            for piece in escapes(bytes).take(MOST_BYTES) {
                let before = text.len();
                let _ = fmt::Write::write_fmt(&mut text, format_args!("{piece}"));
                if text.len() > MOST_COLUMNS {
                    text.truncate(before);
                    break;
                }
                taken += 1;
                if piece.byte == b'\n' {
                    break;
                }
            }
            say!(self, indent, ".ascii \"{text}\"");
            bytes = &bytes[taken..];
        }
    }
}

impl Write for Page<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(&self.text)?;
        self.text.clear();
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write(&[]).map(drop)
    }
}

pub fn dump_bytes(text: &mut Vec<u8>, indent: usize, bytes: &[u8]) {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    dump(text, indent, bytes, ".byte ", 8, |text, byte| {
        text.extend([b'0', b'x', digit(byte >> 4), digit(byte & 15)])
    });
}

/// Lines of `group` items, with `.fill` for runs of whole lines.
fn dump<T: Copy + PartialEq>(
    text: &mut Vec<u8>,
    indent: usize,
    mut items: &[T],
    directive: &str,
    group: usize,
    put: impl Fn(&mut Vec<u8>, T),
) {
    while let Some(&first) = items.first() {
        text.resize(text.len() + indent, b' ');
        let run = items.iter().take_while(|&&item| item == first).count();
        let count = if run >= group {
            let count = if run == items.len() { run } else { run - run % group };
            let _ = write!(text, ".fill {count}, {}, ", size_of::<T>());
            put(text, first);
            count
        } else {
            for (index, &item) in items.iter().take(group).enumerate() {
                text.extend_from_slice(if index == 0 { directive } else { ", " }.as_bytes());
                put(text, item);
            }
            group.min(items.len())
        };
        text.push(b'\n');
        items = &items[count..];
    }
}

/// One byte of a string.
#[derive(Clone, Copy)]
struct Escape {
    byte: u8,
    is_octal: bool,
}

fn escapes(bytes: &[u8]) -> impl Iterator<Item = Escape> {
    bytes.iter().scan(false, |after_short_octal, &byte| {
        // A digit would lengthen the escape before it.
        let is_octal =
            !matches!(byte, 7..=13 | b' '..=b'~') || *after_short_octal && matches!(byte, b'0'..=b'7');
        *after_short_octal = is_octal && byte < 0o100;
        Some(Escape { byte, is_octal })
    })
}

impl Display for Escape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.byte {
            byte if self.is_octal => write!(formatter, "\\{byte:o}"),
            byte @ 7..=13 => write!(formatter, "\\{}", char::from(b"abtnvfr"[usize::from(byte - 7)])),
            byte @ (b'"' | b'\'' | b'\\') => write!(formatter, "\\{}", char::from(byte)),
            byte => fmt::Write::write_char(formatter, byte.into()),
        }
    }
}

/// Bytes as a string in quotes.
pub fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |formatter| {
        formatter.write_str("\"")?;
        escapes(bytes).try_for_each(|escape| escape.fmt(formatter))?;
        formatter.write_str("\"")
    })
}

/// A name from a file as it stands, but for what would end the line.
pub fn name(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |formatter| match str::from_utf8(bytes) {
        Ok(text) if !text.contains(char::is_control) => formatter.write_str(text),
        _ => escapes(bytes).try_for_each(|escape| escape.fmt(formatter)),
    })
}
