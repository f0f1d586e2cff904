//! Finding the documents of a stream without parsing them.

use crate::{Document, Error};

/// The text of one document.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The document's part of the stream.
    pub text: &'a str,
    /// How many lines of the file come before the text. Positions include them.
    pub lines_before: u32,
}

impl Source<'_> {
    /// Reads the document.
    pub fn parse(self) -> Result<Document, Error> {
        crate::read::read(self)
    }
}

/// Splits a stream at its `---` and `...` lines, so that a fault in one document spares the others.
pub fn documents(stream: &str) -> impl Iterator<Item = Source<'_>> {
    let mut rest = stream.trim_start_matches('\u{feff}');
    let mut lines_read = 0u32;
    std::iter::from_fn(move || {
        let lines_before = lines_read;
        let (mut length, mut begun) = (0, false);
        while length < rest.len() {
            let tail = &rest.as_bytes()[length..];
            let line = memchr::memchr(b'\n', tail).map_or(tail, |end| &tail[..=end]);
            if begun && is_marker(line, b"---") {
                break;
            }
            length += line.len();
            lines_read = lines_read.saturating_add(1);
            if is_marker(line, b"...") {
                if begun {
                    break;
                }
            } else if !begun {
                begun = line[0] != b'%' && !matches!(line.trim_ascii_start(), [] | [b'#', ..]);
            }
        }
        let text;
        (text, rest) = rest.split_at(length);
        begun.then_some(Source { text, lines_before })
    })
}

fn is_marker(line: &[u8], marker: &[u8; 3]) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace))
}
