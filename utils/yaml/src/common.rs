//! Reads the part of YAML that programs and test authors write, at several times the general parser's speed.
//!
//! That is block and flow collections, comments, local tags, and ASCII scalars on one line without escapes.
//! `None` means anything else, mistakes included, and leaves the whole text to the general parser.

use crate::read::Builder;
use crate::tree::Shape;
use crate::{Document, Position, Source};

/// YAML allows no longer key without a `?`.
const LONGEST_KEY: usize = 1024;

const IN_BLOCK: u8 = 1;
const IN_FLOW: u8 = 2;
const AT_START: u8 = 4;

/// Where each byte is part of a plain scalar whatever stands around it.
const PLAIN: [u8; 256] = {
    let mut places = [0; 256];
    let mut byte = b'!';
    while byte <= b'~' {
        places[byte as usize] = match byte {
            b':' => 0,
            b',' | b'[' | b']' | b'{' | b'}' => IN_BLOCK,
            b'?' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'\'' | b'"' | b'%' | b'@' | b'`' | b'-' => {
                IN_BLOCK | IN_FLOW
            }
            _ => IN_BLOCK | IN_FLOW | AT_START,
        };
        byte += 1;
    }
    places
};

pub fn read(source: Source<'_>) -> Option<Document> {
    let text = source.text.trim_ascii_end();
    let text = text.strip_suffix("\n...").unwrap_or(text);
    let mut reader = Reader {
        text,
        at: 0,
        line: source.lines_before.checked_add(1)?,
        line_start: 0,
        builder: Builder::default(),
    };
    reader.skip_space();
    if reader.column() == 1 {
        reader.take_word("---");
    }
    reader.skip_space();
    let (start, tag) = (reader.position(), reader.tag());
    let starts_line = text.get(reader.line_start..reader.at)?.trim_ascii().is_empty();
    reader.node(starts_line, start, tag)?;
    (reader.at == text.len()).then(|| reader.builder.into_document())
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    line: u32,
    line_start: usize,
    builder: Builder,
}

#[derive(Clone, Copy)]
struct Scalar<'a> {
    text: &'a str,
    plain: bool,
    position: Position,
}

impl<'a> Reader<'a> {
    /// A value outside brackets, and the space after it. Only with `may_nest` can it be a block collection.
    fn node(&mut self, may_nest: bool, start: Position, tag: Option<&str>) -> Option<()> {
        if self.is_at_word("-") {
            may_nest.then_some(())?;
            return self.sequence(start, tag);
        }
        if let b'[' | b'{' = self.byte(0) {
            self.flow(start, tag)?;
        } else {
            let scalar = self.scalar(IN_BLOCK)?;
            if self.byte(0) == b':' {
                may_nest.then_some(())?;
                return self.mapping(scalar, start, tag);
            }
            self.builder.scalar(start, scalar.text, scalar.plain, 0, tag);
        }
        let line = self.line;
        self.skip_space();
        (self.line > line || self.at == self.text.len()).then_some(())
    }

    fn sequence(&mut self, start: Position, tag: Option<&str>) -> Option<()> {
        let column = self.column();
        self.builder.begin(start, Shape::Sequence { end: 0 }, 0, tag).ok()?;
        while self.column() == column && self.take_word("-") {
            self.skip_space();
            (self.column() > column).then_some(())?;
            self.tagged_node(true)?;
        }
        self.builder.end();
        (self.column() <= column).then_some(())
    }

    fn mapping(&mut self, mut key: Scalar<'a>, start: Position, tag: Option<&str>) -> Option<()> {
        let column = key.position.column;
        self.builder.begin(start, Shape::Mapping { end: 0 }, 0, tag).ok()?;
        loop {
            let colon = self.position();
            self.key(key)?;
            // A sequence may stand level with its key.
            if self.column() > column || self.column() == column && self.is_at_word("-") {
                self.tagged_node(self.line > colon.line)?;
            } else {
                self.builder.scalar(colon, "", true, 0, None);
            }
            if self.column() != column {
                self.builder.end();
                return (self.column() < column).then_some(());
            }
            key = self.scalar(IN_BLOCK)?;
        }
    }

    fn tagged_node(&mut self, may_nest: bool) -> Option<()> {
        let (start, tag) = (self.position(), self.tag());
        (self.line == start.line).then_some(())?;
        self.node(may_nest && tag.is_none(), start, tag)
    }

    /// A value in brackets, or the brackets themselves.
    fn flow(&mut self, start: Position, tag: Option<&str>) -> Option<()> {
        let (shape, closing) = match self.byte(0) {
            b'[' => (Shape::Sequence { end: 0 }, b']'),
            b'{' => (Shape::Mapping { end: 0 }, b'}'),
            _ => {
                let Scalar { text, plain, .. } = self.scalar(IN_FLOW)?;
                self.builder.scalar(start, text, plain, 0, tag);
                return Some(());
            }
        };
        self.builder.begin(start, shape, 0, tag).ok()?;
        while self.byte(0) != closing {
            self.at += 1;
            self.skip_space();
            if self.byte(0) == closing {
                break;
            }
            if closing == b'}' {
                self.scalar(IN_FLOW).and_then(|key| self.key(key))?;
            }
            self.flow(self.position(), None)?;
            self.skip_space();
            [b',', closing].contains(&self.byte(0)).then_some(())?;
        }
        self.at += 1;
        self.builder.end();
        Some(())
    }

    /// Takes the colon after a key, and the space after that.
    #[inline(always)]
    fn key(&mut self, key: Scalar<'a>) -> Option<()> {
        (self.at - self.line_start < key.position.column as usize + LONGEST_KEY - 1).then_some(())?;
        self.take_word(":").then_some(())?;
        self.builder.scalar(key.position, key.text, key.plain, 0, None);
        self.skip_space();
        Some(())
    }

    /// Stops at the first byte after the scalar that is no space.
    #[inline(always)]
    fn scalar(&mut self, place: u8) -> Option<Scalar<'a>> {
        let (position, start, first) = (self.position(), self.at, self.byte(0));
        let is_plain = |byte: u8, place| PLAIN[usize::from(byte)] & place != 0;
        if let b'\'' | b'"' = first {
            self.at += 1;
            self.skip_while(|byte| matches!(byte, b' '..=b'~') && byte != first && byte != b'\\');
            let text = self.text.get(start + 1..self.at).filter(|_| self.byte(0) == first)?;
            self.at += 1;
            self.skip_while(|byte| byte == b' ');
            return Some(Scalar { text, plain: false, position });
        }
        is_plain(self.byte(usize::from(first == b'-')), AT_START).then_some(())?;
        let mut end = start;
        let is_inner_colon = |[byte, next]: [u8; 2]| byte == b':' && (next == b':' || is_plain(next, place));
        while is_plain(self.byte(0), place) || is_inner_colon([self.byte(0), self.byte(1)]) {
            // After a space, `#` starts a comment, and a dash has rules of its own.
            if self.at > end && matches!(self.byte(0), b'#' | b'-') {
                break;
            }
            self.at += 1;
            self.skip_while(|byte| is_plain(byte, place));
            end = self.at;
            self.skip_while(|byte| byte == b' ');
        }
        let text = self.text.get(start..end).filter(|text| !text.starts_with("..."))?;
        Some(Scalar { text, plain: true, position })
    }

    /// Takes a tag such as `!ELF`, and the space after it.
    fn tag(&mut self) -> Option<&'a str> {
        let rest = self.text.get(self.at..)?.strip_prefix('!')?;
        let length = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let tag = self.text.get(self.at..=self.at + length).filter(|_| length > 0)?;
        self.take_word(tag).then(|| self.skip_space())?;
        Some(tag)
    }

    /// Passes spaces, comments and the ends of lines.
    #[inline(always)]
    fn skip_space(&mut self) {
        loop {
            self.skip_while(|byte| byte == b' ');
            match self.byte(0) {
                b'\n' => (self.line, self.line_start) = (self.line.saturating_add(1), self.at + 1),
                b'\r' if matches!(self.byte(1), b'\n') || self.at + 1 == self.text.len() => {}
                b'#' if self.at == self.line_start || self.text.as_bytes()[self.at - 1] == b' ' => {
                    self.skip_while(|byte| !matches!(byte, b'\n' | b'\r' | 0));
                    continue;
                }
                _ => return,
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&byte| wanted(byte)).count();
    }

    #[inline(always)]
    fn is_at_word(&self, word: &str) -> bool {
        self.text.as_bytes()[self.at..].starts_with(word.as_bytes())
            && matches!(self.byte(word.len()), b' ' | b'\n' | b'\r')
    }

    #[inline(always)]
    fn take_word(&mut self, word: &str) -> bool {
        self.is_at_word(word).then(|| self.at += word.len()).is_some()
    }

    /// Zero past the end.
    #[inline(always)]
    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    /// Counted from 1. The end of the text is at 0, so that it closes every collection.
    fn column(&self) -> u32 {
        if self.at == self.text.len() { 0 } else { (self.at - self.line_start + 1) as u32 }
    }

    fn position(&self) -> Position {
        Position { line: self.line, column: self.column() }
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::Shape;
    use crate::{Document, Source, documents};

    /// The general parser puts a sequence that is level with its key after its dash, so those places are left out.
    fn facts(mut document: Document) -> String {
        let sequences = document.slots.iter_mut().filter(|slot| matches!(slot.shape, Shape::Sequence { .. }));
        sequences.for_each(|slot| slot.position.column = 0);
        format!("{document:?}")
    }

    /// Whether the text is common YAML; if so, both readers must make the same of it.
    fn compare(text: &str) -> bool {
        let is_read = |source: Source<'_>| {
            let Some(document) = super::read(source) else { return false };
            assert_eq!(Ok(facts(document)), crate::read::read_any(source).map(facts), "{text:?}");
            true
        };
        documents(text).next().is_some_and(is_read)
    }

    const USUAL: &str = "# é\n--- !ELF\nA: { B: 0x1, 'C': [ -1, \"d e\", {f: g},\n  ] } # h\nI:\n  - J:  .k (1)\n    \
                         L: !str m::n\n\n  - - o#\n    - <none>\nS:\nP:\n- q\n-\n  R : []\n...\n";

    #[test]
    fn usual_documents_need_no_general_parser() {
        assert!(compare(USUAL));
        assert!(compare(&USUAL.replace('\n', "\r\n")));
        assert!(compare("!Offload\nMembers:\n  - Key: \"arch\"  "));
    }

    #[test]
    fn edited_documents_read_as_the_general_parser_reads_them() {
        let pieces = [
            "a", ":", ": ", "\n", "\r", "\t", " ", "  ", "-", "- ", "[", "]", "{", "}", ",", "'", "\"", "\\",
            "&x ", "*x", "!t ", "!", "|", "?", "%", "#", " #", "é", "\0", "---", "...", "",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut common = 0;
        for round in 0..20_000 {
            let mut text = if round % 2 == 0 { USUAL.replace('é', "") } else { String::new() };
            for _ in 0..random.usize(1..if text.is_empty() { 12 } else { 4 }) {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text.floor_char_boundary(start + random.usize(..3) * random.usize(..3));
                text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
            }
            common += usize::from(compare(&text));
        }
        assert!(common > 1000, "{common}");
    }
}
