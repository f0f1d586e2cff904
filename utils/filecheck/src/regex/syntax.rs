//! The syntax of POSIX extended regular expressions.

use gfxobj_limits::filecheck::DEPTH;

use super::ByteSet;

/// POSIX's `RE_DUP_MAX`.
const LARGEST_COUNT: usize = 255;

pub enum Node {
    Byte(u8),
    Set(ByteSet),
    Assert(Assertion),
    /// Parentheses, numbered from 1.
    Group(usize, Box<Node>),
    BackReference(usize),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Repeat {
        inner: Box<Node>,
        min: usize,
        max: Option<usize>,
    },
}

#[derive(Clone, Copy)]
pub enum Assertion {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
}

impl Assertion {
    /// The ends of the text count as ends of lines.
    pub(super) fn holds(self, text: &[u8], position: usize) -> bool {
        let (before, after) = (text.get(position.wrapping_sub(1)), text.get(position));
        let in_word =
            |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match self {
            Self::LineStart => before.is_none_or(|&byte| byte == b'\n'),
            Self::LineEnd => after.is_none_or(|&byte| byte == b'\n'),
            Self::WordStart => !in_word(before) && in_word(after),
            Self::WordEnd => in_word(before) && !in_word(after),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxError {
    Empty,
    Parentheses,
    Brackets,
    Braces,
    Count,
    NothingToRepeat,
    Range,
    Class,
    Collation,
    Backslash,
    BackReference,
    TooLarge,
}

impl SyntaxError {
    pub fn message(self) -> &'static str {
        match self {
            Self::Empty => "empty (sub)expression",
            Self::Parentheses => "parentheses not balanced",
            Self::Brackets => "brackets ([ ]) not balanced",
            Self::Braces => "braces not balanced",
            Self::Count => "invalid repetition count(s)",
            Self::NothingToRepeat => "repetition-operator operand invalid",
            Self::Range => "invalid character range",
            Self::Class => "invalid character class",
            Self::Collation => "invalid collating element",
            Self::Backslash => "trailing backslash (\\)",
            Self::BackReference => "invalid backreference number",
            Self::TooLarge => "too large or too deeply nested",
        }
    }
}

type Result<T> = std::result::Result<T, SyntaxError>;

pub struct Tree {
    pub root: Node,
    /// Bit N is set if `\N` occurs.
    pub referenced_groups: u16,
}

pub fn parse(text: &[u8], fold_case: bool) -> Result<Tree> {
    let mut parser = Parser { rest: text, fold_case, groups: 0, open: Vec::new(), referenced_groups: 0 };
    let root = parser.alternatives()?;
    Ok(Tree { root, referenced_groups: parser.referenced_groups })
}

struct Parser<'a> {
    rest: &'a [u8],
    fold_case: bool,
    groups: usize,
    open: Vec<usize>,
    referenced_groups: u16,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, or: SyntaxError) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or(or)
    }

    fn take_while(&mut self, wanted: fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| wanted(byte)).count());
        self.rest = rest;
        taken
    }

    fn alternatives(&mut self) -> Result<Node> {
        let first = self.sequence()?;
        if !self.rest.starts_with(b"|") {
            return Ok(first);
        }
        let mut branches = vec![first];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(Node::Alternatives(branches))
    }

    fn sequence(&mut self) -> Result<Node> {
        let mut parts = Vec::new();
        while self.rest.first().is_some_and(|&next| next != b'|' && (next != b')' || self.open.is_empty())) {
            parts.push(self.repetition()?);
        }
        if parts.is_empty() { Err(SyntaxError::Empty) } else { Ok(Node::Sequence(parts)) }
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn repetition(&mut self) -> Result<Node> {
        if self.at_repetition() {
            return Err(SyntaxError::NothingToRepeat);
        }
        let inner = self.operand()?;
        if !self.at_repetition() {
            return Ok(inner);
        }
        if matches!(inner, Node::Assert(Assertion::LineStart)) {
            return Err(SyntaxError::NothingToRepeat);
        }
        let (min, max) = match self.take(SyntaxError::Empty)? {
            b'*' => (0, None),
            b'+' => (1, None),
            b'?' => (0, Some(1)),
            _ => self.bounds()?,
        };
        Ok(Node::Repeat { inner: Box::new(inner), min, max })
    }

    fn bounds(&mut self) -> Result<(usize, Option<usize>)> {
        let min = self.count()?.ok_or(SyntaxError::Count)?;
        let max = if self.eat(",") { self.count()? } else { Some(min) };
        if max.is_some_and(|max| max < min) {
            Err(SyntaxError::Count)
        } else if self.eat("}") {
            Ok((min, max))
        } else {
            Err(if self.rest.contains(&b'}') { SyntaxError::Count } else { SyntaxError::Braces })
        }
    }

    fn count(&mut self) -> Result<Option<usize>> {
        let digits = self.take_while(u8::is_ascii_digit);
        let count = digits.iter().try_fold(0, |count, digit| {
            Some(count * 10 + usize::from(digit - b'0')).filter(|&count| count <= LARGEST_COUNT)
        });
        count.map(|count| (!digits.is_empty()).then_some(count)).ok_or(SyntaxError::Count)
    }

    fn operand(&mut self) -> Result<Node> {
        let byte = match self.take(SyntaxError::Empty)? {
            b'(' => return self.group(),
            b')' => return Err(SyntaxError::Parentheses),
            b'[' => return self.bracket(),
            b'^' => return Ok(Node::Assert(Assertion::LineStart)),
            b'$' => return Ok(Node::Assert(Assertion::LineEnd)),
            b'.' => return Ok(Node::Set(ByteSet::default().negated())),
            b'\\' => match self.take(SyntaxError::Backslash)? {
                digit @ b'1'..=b'9' => return self.back_reference(usize::from(digit - b'0')),
                escaped => escaped,
            },
            byte => byte,
        };
        Ok(Node::Byte(if self.fold_case { byte.to_ascii_lowercase() } else { byte }))
    }

    fn group(&mut self) -> Result<Node> {
        if self.rest.is_empty() {
            return Err(SyntaxError::Parentheses);
        }
        if self.open.len() == DEPTH {
            return Err(SyntaxError::TooLarge);
        }
        self.groups += 1;
        let number = self.groups;
        self.open.push(number);
        let inner =
            if self.rest.starts_with(b")") { Node::Sequence(Vec::new()) } else { self.alternatives()? };
        self.open.pop();
        if self.eat(")") { Ok(Node::Group(number, Box::new(inner))) } else { Err(SyntaxError::Parentheses) }
    }

    fn back_reference(&mut self, number: usize) -> Result<Node> {
        if number > self.groups || self.open.contains(&number) {
            return Err(SyntaxError::BackReference);
        }
        self.referenced_groups |= 1 << number;
        Ok(Node::BackReference(number))
    }

    fn bracket(&mut self) -> Result<Node> {
        if self.eat("[:<:]]") {
            return Ok(Node::Assert(Assertion::WordStart));
        }
        if self.eat("[:>:]]") {
            return Ok(Node::Assert(Assertion::WordEnd));
        }
        let negated = self.eat("^");
        let mut set = ByteSet::of(["]", "-"].into_iter().find(|text| self.eat(text)).unwrap_or("").bytes());
        while !self.eat("]") {
            set = set.union(self.bracket_term()?);
        }
        if self.fold_case {
            let upper_case = (b'A'..=b'Z').filter(|&letter| set.contains(letter));
            set = set.union(ByteSet::of(upper_case.map(|letter| letter.to_ascii_lowercase())));
        }
        Ok(Node::Set(if negated { set.negated() } else { set }))
    }

    fn bracket_term(&mut self) -> Result<ByteSet> {
        if self.rest.starts_with(b"-") && !self.rest.starts_with(b"-]") {
            return Err(SyntaxError::Range);
        }
        if self.eat("[:") {
            let name = self.take_while(u8::is_ascii_alphabetic);
            if name.is_empty() && self.rest.is_empty() {
                return Err(SyntaxError::Brackets);
            }
            let class = class(name).ok_or(SyntaxError::Class)?;
            return match self.rest {
                [] => Err(SyntaxError::Brackets),
                _ => self.eat(":]").then_some(class).ok_or(SyntaxError::Class),
            };
        }
        if self.eat("[=") {
            return Ok(ByteSet::of([self.collating_element("=]")?]));
        }
        let first = self.bracket_byte()?;
        let is_range = matches!(self.rest, [b'-', next, ..] if *next != b']') && self.eat("-");
        let last = if is_range { self.bracket_byte()? } else { first };
        if first <= last { Ok(ByteSet::of(first..=last)) } else { Err(SyntaxError::Range) }
    }

    fn bracket_byte(&mut self) -> Result<u8> {
        if self.eat("[.") { self.collating_element(".]") } else { self.take(SyntaxError::Brackets) }
    }

    fn collating_element(&mut self, closer: &str) -> Result<u8> {
        let length = memchr::memmem::find(self.rest, closer.as_bytes()).ok_or(SyntaxError::Brackets)?;
        let name = &self.rest[..length];
        self.rest = &self.rest[length + closer.len()..];
        match name {
            [byte] => Ok(*byte),
            _ => named_character(name).ok_or(SyntaxError::Collation),
        }
    }
}

fn class(name: &[u8]) -> Option<ByteSet> {
    let is_member: fn(&u8) -> bool = match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    };
    Some(ByteSet::of((0..128).filter(is_member)))
}

/// The names of POSIX's portable character set, as in `[[.newline.]]`.
fn named_character(name: &[u8]) -> Option<u8> {
    const NAMES_FROM: [(u8, &str); 5] = [
        (
            0,
            "NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab \
             FF/form-feed CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS \
             IS3/GS IS2/RS IS1/US space exclamation-mark quotation-mark number-sign dollar-sign \
             percent-sign ampersand apostrophe left-parenthesis right-parenthesis asterisk plus-sign \
             comma hyphen/hyphen-minus period/full-stop slash/solidus",
        ),
        (b'0', "zero one two three four five six seven eight nine"),
        (b':', "colon semicolon less-than-sign equals-sign greater-than-sign question-mark commercial-at"),
        (
            b'[',
            "left-square-bracket backslash/reverse-solidus right-square-bracket \
             circumflex/circumflex-accent underscore/low-line grave-accent",
        ),
        (b'{', "left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket tilde DEL"),
    ];
    let mut characters = NAMES_FROM.iter().flat_map(|(first, names)| names.split(' ').zip(*first..));
    characters.find(|(names, _)| names.split('/').any(|known| known.as_bytes() == name)).map(|(_, byte)| byte)
}
