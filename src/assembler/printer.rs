//! Assembly text, laid out as llvm-mc lays it out.

/// How to print assembly text.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle {
    /// Follows each instruction with its bytes.
    pub show_encoding: bool,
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
}

impl Printer {
    pub fn new(style: TextStyle) -> Self {
        Self { text: Vec::new(), style }
    }

    /// Prints an instruction's line. The bytes in `unknown` await a fixup.
    pub fn instruction(
        &mut self,
        text: &[u8],
        words: &[u32],
        unknown: std::ops::Range<usize>,
        remark: Option<&str>,
    ) {
        self.text.push(b'\t');
        self.text.extend_from_slice(text);
        let mut column = 8 + text.len();
        if let Some(remark) = remark {
            self.start_comment(std::mem::take(&mut column));
            self.text.extend_from_slice(remark.as_bytes());
            self.text.push(b'\n');
        }
        if self.style.show_encoding {
            self.start_comment(std::mem::take(&mut column));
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
            self.text.extend_from_slice(b"]\n");
        }
        if column != 0 {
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
