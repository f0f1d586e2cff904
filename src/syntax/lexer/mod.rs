//! Tokens of assembly source. Nothing here allocates, other than an error.

pub(crate) mod number;

use std::borrow::Cow;

use crate::{Position, SyntaxError};

/// The kind of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// A name, with any dots, dollars and `@` specifiers in it: `v1.l`, `.text`, `data@rel32@lo`.
    Identifier,
    /// An unsigned number or a character in single quotes. Letters may follow at once, as in `1f` or `2D`.
    Integer,
    /// An integer of more than 64 bits.
    BigInteger,
    /// An unsigned floating-point number.
    Real,
    /// Text in double quotes.
    String,
    /// The end of a line, with the comment before it if there is one, or the end of the text.
    End,
    /// Something malformed, which [`Lexer::error`] describes.
    Invalid,
    /// `,`
    Comma,
    /// `:`
    Colon,
    /// `.`
    Dot,
    /// `(`
    LeftParen,
    /// `)`
    RightParen,
    /// `[`
    LeftBracket,
    /// `]`
    RightBracket,
    /// `{`
    LeftBrace,
    /// `}`
    RightBrace,
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `*`
    Star,
    /// `/`
    Slash,
    /// `%`
    Percent,
    /// `~`
    Tilde,
    /// `^`
    Caret,
    /// `&`
    Amp,
    /// `&&`
    AmpAmp,
    /// `|`
    Pipe,
    /// `||`
    PipePipe,
    /// `!`
    Exclaim,
    /// `!=` or `<>`.
    NotEqual,
    /// `=`
    Equal,
    /// `==`
    EqualEqual,
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `<<`
    LessLess,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
    /// `>>`
    GreaterGreater,
    /// `@`
    At,
    /// `$`
    Dollar,
    /// `#`
    Hash,
    /// `?`
    Question,
    /// `\`
    Backslash,
}

/// What is wrong with an [`Token::Invalid`] token; it stands in the token's value.
#[derive(Clone, Copy)]
enum Flaw {
    Character,
    OpenComment,
    OpenString,
    OpenQuote,
    LongQuote,
    Binary,
    Octal,
    Hexadecimal,
    Float,
}

const FLAW_MESSAGES: [&str; 9] = [
    "invalid character in input",
    "unterminated comment",
    "unterminated string constant",
    "unterminated single quote",
    "single quote way too long",
    "invalid binary number",
    "invalid octal number",
    "invalid hexadecimal number",
    "invalid floating point literal",
];

/// A token's kind, length and value.
type Scanned = (Token, usize, u64);

const fn flawed(flaw: Flaw, length: usize) -> Scanned {
    (Token::Invalid, length, flaw as u64)
}

/// The token that each byte starts. `Invalid` stands for those that need a closer look.
static STARTS: [Token; 256] = {
    let mut table = [Token::Invalid; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Token::Identifier,
            b'0'..=b'9' => Token::Integer,
            b'\n' => Token::End,
            b',' => Token::Comma,
            b':' => Token::Colon,
            b'(' => Token::LeftParen,
            b')' => Token::RightParen,
            b'[' => Token::LeftBracket,
            b']' => Token::RightBracket,
            b'{' => Token::LeftBrace,
            b'}' => Token::RightBrace,
            b'+' => Token::Plus,
            b'-' => Token::Minus,
            b'*' => Token::Star,
            b'%' => Token::Percent,
            b'~' => Token::Tilde,
            b'^' => Token::Caret,
            b'@' => Token::At,
            b'$' => Token::Dollar,
            b'#' => Token::Hash,
            b'?' => Token::Question,
            b'\\' => Token::Backslash,
            _ => Token::Invalid,
        };
        byte += 1;
    }
    table
};

static CONTINUES_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] =
            (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'.' | b'$' | b'?' | b'@');
        byte += 1;
    }
    table
};

/// A cursor that stands on one token. To look ahead or to go back, copy it.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    source: &'a [u8],
    start: usize,
    end: usize,
    value: u64,
    base: Position,
    token: Token,
}

impl<'a> Lexer<'a> {
    /// Stands on the first token of `source`, whose first byte is at `base`.
    pub fn new(source: &'a [u8], base: Position) -> Self {
        let mut lexer = Self { source, start: 0, end: 0, value: 0, base, token: Token::End };
        lexer.advance();
        lexer
    }

    /// The token that it stands on.
    #[inline]
    pub fn token(&self) -> Token {
        self.token
    }

    /// Whether it stands on this token.
    #[inline]
    pub fn is(&self, token: Token) -> bool {
        self.token == token
    }

    /// The token as it is written.
    #[inline]
    pub fn text(&self) -> &'a [u8] {
        self.source.get(self.start..self.end).unwrap_or_default()
    }

    /// The value of an `Integer`, or the bits of a `Real` as an `f64`.
    #[inline]
    pub fn value(&self) -> u64 {
        self.value
    }

    /// What stands between the quotes of a `String`, escapes and all.
    pub fn string_contents(&self) -> &'a [u8] {
        self.source.get(self.start + 1..self.end.saturating_sub(1)).unwrap_or_default()
    }

    /// Where that token starts.
    #[inline]
    pub fn position(&self) -> Position {
        self.base.plus(self.start)
    }

    /// The position just after the token.
    #[inline]
    pub fn end_position(&self) -> Position {
        self.base.plus(self.end)
    }

    /// The source from the token's start on.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.source.get(self.start..).unwrap_or_default()
    }

    /// The source from `position`, which is in the same text, to the token's start.
    pub fn text_since(&self, position: Position) -> &'a [u8] {
        self.source.get(position.0.wrapping_sub(self.base.0) as usize..self.start).unwrap_or_default()
    }

    /// The byte that directly follows the token, or 0. Cheaper than [`peek`](Self::peek).
    #[inline]
    pub fn byte_after(&self) -> u8 {
        self.source.get(self.end).copied().unwrap_or(0)
    }

    /// The first byte after the token that is not a blank, or 0. Cheaper than [`peek`](Self::peek).
    #[inline]
    pub fn next_byte(&self) -> u8 {
        self.source.get(self.skip_blanks(self.end)).copied().unwrap_or(0)
    }

    /// Whether no text is left. The token is then `End`, and stays so.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.start >= self.source.len()
    }

    /// A cursor on the next token.
    #[inline]
    #[must_use]
    pub fn peek(&self) -> Self {
        let mut next = *self;
        next.advance();
        next
    }

    /// Moves to the next token. After `End`, that is the first of the next line.
    #[inline]
    pub fn advance(&mut self) {
        self.start = self.skip_blanks(self.end);
        let rest = self.rest();
        self.token = rest.first().map_or(Token::Invalid, |&byte| STARTS[usize::from(byte)]);
        let length = match self.token {
            Token::Identifier => name_length(rest),
            Token::Integer => {
                let length;
                (self.token, length, self.value) = number::scan(rest);
                length
            }
            // Directives and local labels.
            Token::Invalid if matches!(rest, [b'.', b'a'..=b'z' | b'L', ..]) => {
                self.token = Token::Identifier;
                name_length(rest)
            }
            Token::Invalid => return self.scan_other(),
            _ => 1,
        };
        self.end = self.start + length;
    }

    /// Moves to the token that starts `length` or more bytes after the start of this one.
    #[inline]
    pub fn skip_bytes(&mut self, length: usize) {
        self.end = (self.start + length).min(self.source.len());
        self.advance();
    }

    /// Moves to the `End` of this statement.
    pub fn skip_to_end(&mut self) {
        while !self.is(Token::End) {
            self.advance();
        }
    }

    /// Moves to the first token of the next statement.
    pub fn skip_statement(&mut self) {
        // Only a string or a block comment runs over a line's end.
        let rest = self.rest();
        match memchr::memchr3(b'\n', b'"', b'/', rest) {
            Some(end) if rest[end] == b'\n' && !rest[..end.saturating_sub(1)].contains(&b'\r') => {
                self.skip_bytes(end + 1);
            }
            _ => {
                self.skip_to_end();
                self.advance();
            }
        }
    }

    /// Moves past the token if it is of this kind.
    #[inline]
    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.is(token);
        if found {
            self.advance();
        }
        found
    }

    /// Moves past the token if it is this name.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.text() == word.as_bytes() && self.eat(Token::Identifier)
    }

    /// Moves past the token, which must be of this kind.
    #[inline]
    pub fn expect(&mut self, token: Token, message: &'static str) -> Result<(), SyntaxError> {
        if self.eat(token) { Ok(()) } else { Err(self.error(message)) }
    }

    /// Takes a symbol's name: an identifier, one that starts with `$` or `@`, or anything in quotes.
    pub fn eat_name(&mut self) -> Option<&'a [u8]> {
        let name = match self.token {
            Token::Identifier => self.text(),
            Token::String => self.string_contents(),
            Token::Dollar | Token::At
                if self.byte_after().is_ascii_alphanumeric() || self.byte_after() == b'_' =>
            {
                self.end = self.start + name_length(self.rest());
                self.text()
            }
            _ => return None,
        };
        self.advance();
        Some(name)
    }

    /// An error at this token. For an `Invalid` token, what is wrong with it replaces `message`.
    #[cold]
    pub fn error(&self, message: impl Into<Cow<'static, str>>) -> SyntaxError {
        match FLAW_MESSAGES.get(self.value as usize) {
            Some(&flaw) if self.is(Token::Invalid) => {
                // Many that are pasted in look like a space or a hyphen.
                let first = self.rest()[..self.rest().len().min(4)]
                    .utf8_chunks()
                    .next()
                    .and_then(|chunk| chunk.valid().chars().next());
                match first.filter(|character| !character.is_ascii()) {
                    Some(odd) => {
                        SyntaxError::new(self.position(), format!("{flaw}: U+{:04X}", u32::from(odd)))
                    }
                    None => SyntaxError::new(self.position(), flaw),
                }
            }
            _ => SyntaxError::new(self.position(), message),
        }
    }

    #[inline]
    fn skip_blanks(&self, offset: usize) -> usize {
        self.source.len() - after_blanks(self.source.get(offset..).unwrap_or_default()).len()
    }

    /// Scans the tokens that one byte does not decide.
    #[inline(never)]
    fn scan_other(&mut self) {
        let length;
        (self.token, length, self.value) = loop {
            let rest = self.rest();
            let blank = match rest {
                [b'/', b'*', comment @ ..] => match memchr::memmem::find(comment, b"*/") {
                    Some(length) => length + 4,
                    None => break flawed(Flaw::OpenComment, rest.len()),
                },
                [0, ..] => 1,
                _ => break scan_rare(rest),
            };
            self.start = self.skip_blanks(self.start + blank);
        };
        self.end = self.start + length;
    }
}

#[inline]
pub(crate) fn after_blanks(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    text
}

#[inline]
pub(crate) fn continues_name(byte: u8) -> bool {
    CONTINUES_NAME[usize::from(byte)]
}

/// The length of the name that starts `text`, whose first byte is taken to belong to it.
#[inline]
fn name_length(text: &[u8]) -> usize {
    let mut length = 1;
    while text.get(length).is_some_and(|&byte| continues_name(byte)) {
        length += 1;
    }
    length
}

fn scan_rare(text: &[u8]) -> Scanned {
    let (token, length) = match text {
        [] => (Token::End, 0),
        [b';' | b'\r', ..] | [b'/', b'/', ..] => match memchr::memchr2(b'\n', b'\r', text) {
            Some(end) => (Token::End, end + 1 + usize::from(text[end..].starts_with(b"\r\n"))),
            None => (Token::End, text.len()),
        },
        [b'.', rest @ ..] => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let names = |&byte: &u8| CONTINUES_NAME[usize::from(byte)] && !matches!(byte, b'e' | b'E');
            match name_length(text) {
                _ if digits > 0 && !rest.get(digits).is_some_and(names) => return number::scan_real(text),
                1 => (Token::Dot, 1),
                length => (Token::Identifier, length),
            }
        }
        [b'"', ..] => return scan_string(text),
        [b'\'', rest @ ..] => return scan_character(rest),
        [b'&', b'&', ..] => (Token::AmpAmp, 2),
        [b'|', b'|', ..] => (Token::PipePipe, 2),
        [b'!', b'=', ..] | [b'<', b'>', ..] => (Token::NotEqual, 2),
        [b'=', b'=', ..] => (Token::EqualEqual, 2),
        [b'<', b'=', ..] => (Token::LessEqual, 2),
        [b'<', b'<', ..] => (Token::LessLess, 2),
        [b'>', b'=', ..] => (Token::GreaterEqual, 2),
        [b'>', b'>', ..] => (Token::GreaterGreater, 2),
        [b'&', ..] => (Token::Amp, 1),
        [b'|', ..] => (Token::Pipe, 1),
        [b'!', ..] => (Token::Exclaim, 1),
        [b'=', ..] => (Token::Equal, 1),
        [b'<', ..] => (Token::Less, 1),
        [b'>', ..] => (Token::Greater, 1),
        [b'/', ..] => (Token::Slash, 1),
        // The common tokens come here only after a block comment.
        [byte, ..] => match STARTS[usize::from(*byte)] {
            Token::Identifier => (Token::Identifier, name_length(text)),
            Token::Integer => return number::scan(text),
            Token::Invalid => return flawed(Flaw::Character, 1),
            token => (token, 1),
        },
    };
    (token, length, 0)
}

fn scan_string(text: &[u8]) -> Scanned {
    let is_escaped =
        |quote: usize| text[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    match memchr::memchr_iter(b'"', text).skip(1).find(|&quote| !is_escaped(quote)) {
        Some(quote) => (Token::String, quote + 1, 0),
        None => flawed(Flaw::OpenString, text.len()),
    }
}

/// Scans a character constant; `text` follows the opening quote.
fn scan_character(text: &[u8]) -> Scanned {
    match *text {
        [b'\\', escaped, b'\'', ..] => (Token::Integer, 4, escaped_byte(escaped).unwrap_or(escaped).into()),
        [] | [b'\\'] | [b'\n' | b'\r', ..] => flawed(Flaw::OpenQuote, 1),
        [byte, b'\'', ..] if byte != b'\\' => (Token::Integer, 3, byte.into()),
        _ => flawed(Flaw::LongQuote, 1),
    }
}

/// The byte that a backslash and `letter` stand for.
pub fn escaped_byte(letter: u8) -> Option<u8> {
    Some(match letter {
        b'b' => 8,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'"' | b'\\' => letter,
        _ => return None,
    })
}
