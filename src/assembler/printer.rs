//! Assembly text, laid out as llvm-mc lays it out.

use std::ops::Range;

use gfxobj_syntax::Line;

/// How to print assembly text.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle {
    /// Follows each instruction with its bytes.
    pub show_encoding: bool,
    /// Where comments start.
    pub comment_column: usize,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self { show_encoding: false, comment_column: 40 }
    }
}

pub(crate) struct Printer {
    pub text: Vec<u8>,
    style: TextStyle,
    line: Line,
}

impl Printer {
    pub fn new(style: TextStyle) -> Self {
        Self { text: Vec::new(), style, line: Line::default() }
    }

    /// Prints the instruction that `write` appends, given a line to work in. Its `unknown` bytes await a fixup.
    pub fn instruction(
        &mut self,
        write: impl FnOnce(&mut Line, &mut Vec<u8>),
        words: &[u32],
        unknown: Range<usize>,
    ) {
        self.text.push(b'\t');
        let start = self.text.len();
        self.line.clear();
        write(&mut self.line, &mut self.text);
        if self.style.show_encoding {
            // llvm-mc gives the leading tab no width.
            self.start_comment(self.text.len() - start);
            self.text.extend_from_slice(b"encoding: [");
            for (index, byte) in words.iter().flat_map(|word| word.to_le_bytes()).enumerate() {
                if unknown.contains(&index) {
                    self.text.extend_from_slice(b"A,");
                } else {
                    let digit = |value: u8| b"0123456789abcdef"[usize::from(value & 15)];
                    self.text.extend_from_slice(&[b'0', b'x', digit(byte >> 4), digit(byte), b',']);
                }
            }
            self.text.pop();
            self.text.push(b']');
        }
        self.text.push(b'\n');
    }

    /// Adds a line to the comment that shows an encoding.
    pub fn encoding_comment(&mut self, comment: &str) {
        if self.style.show_encoding {
            self.start_comment(0);
            self.text.extend_from_slice(comment.as_bytes());
            self.text.push(b'\n');
        }
    }

    /// Moves from `column` to where comments stand.
    pub fn start_comment(&mut self, column: usize) {
        let padding = self.style.comment_column.saturating_sub(column).max(1);
        self.text.resize(self.text.len() + padding, b' ');
        self.text.extend_from_slice(b"; ");
    }
}
