//! Finds directives, such as `CHECK-NEXT:`, in a check file.
//!
//! ```
//! use gfxobj_filecheck::directive::{COMMENT_PREFIXES, Kind, Scanner};
//!
//! let text = b"; COM: CHECK: off\n; CHECK-NOT: ret\n";
//! let found: Vec<_> = Scanner::new(text, &["CHECK"], &COMMENT_PREFIXES).collect();
//! assert_eq!(found.len(), 1);
//! assert_eq!(found[0].suffix.map(|suffix| suffix.kind), Ok(Kind::Not));
//! assert_eq!(&text[found[0].pattern.clone()], b" ret");
//! ```

use std::ops::Range;

use memchr::memmem::Finder;

/// The check prefix when none is given.
pub const CHECK_PREFIX: &str = "CHECK";
/// The prefixes that turn the rest of a line into a comment when none are given.
pub const COMMENT_PREFIXES: [&str; 2] = ["COM", "RUN"];

/// What a directive asks of its pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `CHECK:`
    Plain,
    /// `CHECK-NEXT:`
    Next,
    /// `CHECK-SAME:`
    Same,
    /// `CHECK-EMPTY:`
    Empty,
    /// `CHECK-NOT:`
    Not,
    /// `CHECK-DAG:`
    Dag,
    /// `CHECK-LABEL:`
    Label,
    /// At least two matches: `-COUNT-1` is `Plain`.
    Count(u32),
}

impl Kind {
    /// The kinds that are written as a prefix, a hyphen and their [`word`](Self::word) alone.
    pub const NAMED: [Self; 6] = [Self::Next, Self::Same, Self::Empty, Self::Not, Self::Dag, Self::Label];

    /// The word after the prefix and its hyphen.
    pub fn word(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Next => "NEXT",
            Self::Same => "SAME",
            Self::Empty => "EMPTY",
            Self::Not => "NOT",
            Self::Dag => "DAG",
            Self::Label => "LABEL",
            Self::Count(_) => "COUNT",
        }
    }

    /// Whether the match is placed relative to the line of the previous match.
    pub fn follows_a_match(self) -> bool {
        matches!(self, Self::Next | Self::Same | Self::Empty)
    }
}

/// What stands between a prefix and its pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suffix {
    /// Which check it is.
    pub kind: Kind,
    /// Has the `{LITERAL}` modifier.
    pub literal: bool,
}

/// A suffix that FileCheck refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// `CHECK_NEXT:`
    Underscore,
    /// `CHECK-DAG-NOT:`
    CombinedNot,
    /// `CHECK-COUNT-0:`
    BadCount,
}

/// Reads the text after a prefix, and says how many bytes it took, which for a sound suffix includes
/// the colon. `None` is text that FileCheck passes over in silence.
#[inline(always)]
pub fn parse_suffix(text: &[u8]) -> Option<(Result<Suffix, Mistake>, usize)> {
    let (suffix, rest) = match text {
        [b'-', rest @ ..] => after_hyphen(rest)?,
        [b'_', rest @ ..] => (Err(Mistake::Underscore), after_hyphen(rest)?.1),
        _ => modifiers(Kind::Plain, text)?,
    };
    Some((suffix, text.len() - rest.len()))
}

type Parsed<'a> = Option<(Result<Suffix, Mistake>, &'a [u8])>;

#[inline(always)]
fn after_hyphen(text: &[u8]) -> Parsed<'_> {
    let Some((kind, rest)) = named_kind(text) else {
        return count(text.strip_prefix(b"COUNT-")?);
    };
    if let [b'-', second @ ..] = rest
        && let Some((other, [b':', ..])) = named_kind(second)
        && (kind == Kind::Not) != (other == Kind::Not)
        && ![kind, other].contains(&Kind::Label)
    {
        return Some((Err(Mistake::CombinedNot), text));
    }
    modifiers(kind, rest)
}

#[inline(always)]
fn named_kind(text: &[u8]) -> Option<(Kind, &[u8])> {
    Kind::NAMED.into_iter().find_map(|kind| Some((kind, text.strip_prefix(kind.word().as_bytes())?)))
}

fn count(text: &[u8]) -> Parsed<'_> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    match (str::from_utf8(digits).ok()?.parse::<i32>(), rest) {
        (Ok(1), [b':' | b'{', ..]) => modifiers(Kind::Plain, rest),
        (Ok(count @ 2..), [b':' | b'{', ..]) => modifiers(Kind::Count(count.cast_unsigned()), rest),
        _ => Some((Err(Mistake::BadCount), rest)),
    }
}

#[inline(always)]
fn modifiers(kind: Kind, text: &[u8]) -> Parsed<'_> {
    if let [b':', rest @ ..] = text {
        return Some((Ok(Suffix { kind, literal: false }), rest));
    }
    let mut rest = text.strip_prefix(b"{")?;
    loop {
        rest = rest.trim_ascii_start().strip_prefix(b"LITERAL")?.trim_ascii_start();
        match rest.strip_prefix(b",") {
            Some(more) => rest = more,
            None => return Some((Ok(Suffix { kind, literal: true }), rest.strip_prefix(b"}:")?)),
        }
    }
}

/// Whether a prefix may hold this byte. A prefix counts only where no such byte precedes it.
pub fn is_prefix_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// One directive. Positions are byte offsets in the scanned text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// An index into the check prefixes.
    pub prefix: usize,
    /// Where the prefix starts.
    pub start: usize,
    /// What follows the prefix, or what is wrong with that.
    pub suffix: Result<Suffix, Mistake>,
    /// The rest of the line, untrimmed.
    pub pattern: Range<usize>,
}

/// Yields the first directive of each line, unless a comment comes before it.
pub struct Scanner<'a> {
    text: &'a [u8],
    position: usize,
    /// Check prefixes, then comment prefixes, each with the last place where it was found.
    prefixes: Vec<(Finder<'a>, Option<usize>)>,
    check_prefixes: usize,
}

impl<'a> Scanner<'a> {
    /// Looks in `text` for these check and comment prefixes.
    pub fn new(text: &'a [u8], checks: &'a [impl AsRef<str>], comments: &'a [impl AsRef<str>]) -> Self {
        let names = checks.iter().map(AsRef::as_ref).chain(comments.iter().map(AsRef::as_ref));
        let with_first_place = |finder: Finder<'a>| {
            let place = finder.find(text).filter(|_| !finder.needle().is_empty());
            (finder, place)
        };
        let prefixes = names.map(Finder::new).map(with_first_place).collect();
        Self { text, position: 0, prefixes, check_prefixes: checks.len() }
    }

    /// The index and place of the next prefix; of several at one place, the longest.
    fn next_prefix(&mut self) -> Option<(usize, Range<usize>)> {
        let mut best: Option<(usize, Range<usize>)> = None;
        for (index, (finder, place)) in self.prefixes.iter_mut().enumerate() {
            if place.is_some_and(|place| place < self.position) {
                *place = finder.find(&self.text[self.position..]).map(|offset| self.position + offset);
            }
            let Some(start) = *place else { continue };
            let end = start + finder.needle().len();
            if best.as_ref().is_none_or(|(_, best)| (start, best.end) < (best.start, end)) {
                best = Some((index, start..end));
            }
        }
        best
    }

    fn take_line(&mut self, from: usize) -> Range<usize> {
        let rest = &self.text[from..];
        self.position = from + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        from..self.position
    }
}

impl Iterator for Scanner<'_> {
    type Item = Directive;

    #[inline(always)]
    fn next(&mut self) -> Option<Directive> {
        loop {
            let (prefix, Range { start, end }) = self.next_prefix()?;
            let rest = &self.text[end..];
            if self.text[..start].last().is_none_or(|&before| !is_prefix_byte(before)) {
                if prefix >= self.check_prefixes {
                    if rest.starts_with(b":") {
                        self.take_line(end);
                        continue;
                    }
                } else if let Some((suffix, length)) = parse_suffix(rest) {
                    return Some(Directive { prefix, start, suffix, pattern: self.take_line(end + length) });
                }
            }
            self.position = end + rest.iter().take_while(|&&byte| is_prefix_byte(byte)).count();
        }
    }
}
