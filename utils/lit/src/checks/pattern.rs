//! Patterns as the updater sees them: it guesses which line each was meant for, and FileCheck has the last word.

use fancy_regex::Regex;

use crate::pattern::compile;

use super::align::align;
use crate::script::defuse;

/// Comparing words is given up for longer lines.
const MOST_WORDS: usize = 200;

pub(super) struct Pattern<'a> {
    pub text: &'a str,
    literal: bool,
    /// With each variable's use as a wildcard. None for plain text.
    regex: Option<Regex>,
    plain: String,
}

/// With each run of blanks as one space.
pub(super) fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Splits into plain text and `{{...}}` or `[[...]]` blocks.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let start = ["{{", "[["].iter().filter_map(|open| text.find(open)).min().unwrap_or(text.len());
        let end = match &text.as_bytes()[start..] {
            _ if start > 0 => start,
            [b'[', b'[', b'[', ..] => 1,
            [b'{', ..] => text.find("}}").map_or(text.len(), |end| end + 2),
            _ => {
                let balanced =
                    |end: &usize| text[..*end].matches('[').count() <= text[..*end].matches(']').count();
                text.match_indices(']').map(|(end, _)| end + 1).find(balanced).unwrap_or(text.len())
            }
        };
        pieces.push(&text[..end]);
        text = &text[end..];
    }
    pieces
}

fn block<'a>(piece: &'a str, open: &str, close: &str) -> Option<&'a str> {
    piece.strip_prefix(open)?.strip_suffix(close)
}

fn is_block(piece: &str) -> bool {
    piece.starts_with("{{") || piece.starts_with("[[")
}

fn uses_variable(text: &str) -> bool {
    let is_use = |inner: &str| !inner.contains(':') || (inner.starts_with('#') && !inner.ends_with(':'));
    pieces(text).iter().any(|piece| block(piece, "[[", "]]").is_some_and(is_use))
}

/// The two parts of `FILE:LINE` `:COLUMN:`.
fn split_column(word: &str) -> Option<(&str, u32)> {
    let (place, column) = word.strip_suffix(':')?.rsplit_once(':')?;
    Some((place, column.parse().ok()?))
}

fn expression(text: &str) -> String {
    let piece = |piece: &str| match (
        block(piece, "{{", "}}"),
        block(piece, "[[", "]]").map(|inner| inner.split_once(':')),
    ) {
        (Some(regex), _) => format!("(?:{regex})"),
        (_, Some(Some((name, regex)))) if !name.starts_with('#') => format!("(?:{regex})"),
        (_, Some(_)) => ".*".into(),
        _ => fancy_regex::escape(piece).into_owned(),
    };
    pieces(&squeeze(text)).into_iter().map(piece).collect()
}

impl<'a> Pattern<'a> {
    pub fn new(text: &'a str, literal: bool) -> Self {
        let has_blocks = !literal && pieces(text).into_iter().any(is_block);
        // A regex that only FileCheck can read is taken to match until FileCheck says otherwise.
        let regex = has_blocks.then(|| compile(&expression(text)).or_else(|_| compile("")).ok()).flatten();
        Self { text, literal, regex, plain: squeeze(text) }
    }

    /// For a line that has been squeezed.
    pub fn matches(&self, line: &str) -> bool {
        match &self.regex {
            Some(regex) => {
                crate::pattern::matches(regex, line) || crate::pattern::matches(regex, &format!(" {line} "))
            }
            None if self.plain.is_empty() => line.is_empty(),
            None => line.contains(&self.plain),
        }
    }

    /// What follows the match in a line that has been squeezed.
    pub fn rest_of<'l>(&self, line: &'l str) -> &'l str {
        match &self.regex {
            Some(regex) => regex.find(line).ok().flatten().map_or("", |found| &line[found.end()..]),
            None => line.split_once(&self.plain).map_or("", |(_, rest)| rest),
        }
    }

    /// From 0 to 100: how much of the pattern's plain text the line has.
    pub fn likeness(&self, line: &str) -> u32 {
        let text: String = pieces(&self.plain).into_iter().filter(|piece| !is_block(piece)).collect();
        let pairs = text.as_bytes().windows(2);
        let count = pairs.len().max(1);
        (100 * pairs.filter(|pair| memchr::memmem::find(line.as_bytes(), pair).is_some()).count() / count)
            as u32
    }

    /// The words, a block's own blanks aside.
    fn words(&self) -> Vec<String> {
        let mut words = vec![String::new()];
        for piece in pieces(self.text) {
            let mut parts = piece.splitn(if is_block(piece) { 1 } else { usize::MAX }, char::is_whitespace);
            words.last_mut().into_iter().zip(parts.next()).for_each(|(word, part)| *word += part);
            words.extend(parts.map(str::to_owned));
        }
        words
    }

    /// A pattern for `line` that keeps each of this one's words with a block that still fits.
    pub fn renewed(&self, line: &str, keep_uses: bool, folders: &[String]) -> String {
        let fits = |word: &String| !word.is_empty() && (keep_uses || !uses_variable(word));
        let actual: Vec<_> = line.split_whitespace().collect();
        let column = actual.iter().find_map(|word| Some(split_column(word)?.1));
        let with_new_column = |word: String| match split_column(&word).zip(column) {
            Some(((place, _), column)) if place.contains("@LINE") => format!("{place}:{column}:"),
            _ => word,
        };
        let words: Vec<_> = self.words().into_iter().filter(fits).map(with_new_column).collect();
        if self.literal || self.regex.is_none() || words.len().max(actual.len()) > MOST_WORDS {
            return exact(line, folders);
        }
        // The first may be the end of a word, as `:[[@LINE]]:1:` is of a file's name.
        let start = |index: usize| if index == 0 && words[0].starts_with(':') { "" } else { "^" };
        let whole =
            |(index, word): (usize, &String)| compile(&format!("{}{}$", start(index), expression(word))).ok();
        let regexes: Vec<_> = words.iter().enumerate().map(whole).collect();
        let score = |word: usize, item: usize| {
            let fits =
                regexes[word].as_ref().is_some_and(|regex| crate::pattern::matches(regex, actual[item]));
            // A plain word is better evidence than a wildcard.
            u32::from(fits) * if words[word] == actual[item] { 4 } else { 2 }
        };
        let pairs = align(&vec![true; words.len()], actual.len(), score);
        let (mut text, mut rest) = (String::new(), line);
        for (item, word) in actual.iter().enumerate() {
            let (blanks, after) = rest.split_once(word).unwrap_or_default();
            let kept =
                pairs.iter().position(|&pair| pair == Some(item)).map(|position| words[position].clone());
            text.extend([blanks, &kept.unwrap_or_else(|| exact(word, folders))]);
            rest = after;
        }
        text + rest
    }
}

/// A pattern for exactly this text, wherever the `folders` in it may be.
pub(super) fn exact(line: &str, folders: &[String]) -> String {
    let mut text = String::new();
    let mut rest = line;
    while let Some(c) = rest.chars().next() {
        let folder = folders.iter().filter(|folder| rest.starts_with(*folder)).map(String::len).max();
        let brackets = rest.len() - rest.trim_start_matches(c).len();
        let length = if let Some(length) = folder {
            text += "{{.*}}";
            length
        } else if c == '{' || (c == '[' && brackets > 1) {
            // A brace could join the next block's.
            let is_safe =
                c == '{' && rest[1..].starts_with(|next: char| next.is_alphanumeric() || next == ' ');
            text += &if is_safe {
                c.to_string()
            } else {
                format!("{{{{{}}}}}", format!("[{c}]").repeat(brackets))
            };
            brackets
        } else if c == char::REPLACEMENT_CHARACTER || (c.is_control() && c != '\t') {
            text += "{{.+}}";
            c.len_utf8()
        } else {
            text.push(c);
            c.len_utf8()
        };
        rest = &rest[length..];
    }
    defuse(text)
}
