//! A test file's directives.

mod condition;
mod substitute;

use std::collections::BTreeSet;

pub(crate) use condition::Condition;
pub(crate) use substitute::{Command, Paths, Patterns, expand, shield};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Keyword {
    Run,
    Redefine,
    Define,
    Requires,
    Unsupported,
    ExpectedFailure,
    AllowRetries,
    End,
}

/// `REDEFINE:` comes before `DEFINE:`, which it ends in.
const KEYWORDS: [(&str, Keyword); 8] = [
    ("RUN:", Keyword::Run),
    ("REDEFINE:", Keyword::Redefine),
    ("DEFINE:", Keyword::Define),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("XFAIL:", Keyword::ExpectedFailure),
    ("ALLOW_RETRIES:", Keyword::AllowRetries),
    ("END.", Keyword::End),
];

impl Keyword {
    pub fn text(self) -> &'static str {
        KEYWORDS.iter().find(|(_, keyword)| *keyword == self).map_or("", |(text, _)| text)
    }
}

/// A directive with its continuations.
#[derive(Debug)]
pub(crate) struct Directive {
    pub keyword: Keyword,
    pub line: usize,
    pub text: String,
}

impl Directive {
    pub fn blame(&self, message: impl std::fmt::Display) -> String {
        format!("{message}\nin {} directive on test line {}", self.keyword.text(), self.line)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Script {
    /// RUN, DEFINE and REDEFINE, in order.
    pub steps: Vec<Directive>,
    pub requires: Vec<Condition>,
    pub unsupported: Vec<Condition>,
    pub expected_failure: Vec<Condition>,
    pub retries: Option<usize>,
}

/// The first keyword of a line, and what follows it.
pub(crate) fn keyword_of(line: &str) -> Option<(Keyword, &str)> {
    let bytes = line.as_bytes();
    memchr::memchr2_iter(b':', b'.', bytes)
        .filter(|&at| at > 0 && bytes[at - 1].is_ascii_uppercase())
        .find_map(|at| {
            let (head, rest) = line.split_at(at + 1);
            KEYWORDS.iter().find(|(text, _)| head.ends_with(text)).map(|(_, keyword)| (*keyword, rest.trim()))
        })
}

/// Makes a FileCheck pattern that holds a keyword no directive of lit's.
pub(crate) fn defuse(pattern: String) -> String {
    KEYWORDS.iter().fold(pattern, |pattern, (keyword, _)| {
        let (word, end) = keyword.split_at(keyword.len() - 1);
        if pattern.contains(keyword) {
            pattern.replace(keyword, &format!("{word}{{{{[{end}]}}}}"))
        } else {
            pattern
        }
    })
}

impl Script {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut script = Self::default();
        for directive in directives(text)? {
            let conditions = match directive.keyword {
                Keyword::Requires => &mut script.requires,
                Keyword::Unsupported => &mut script.unsupported,
                Keyword::ExpectedFailure => &mut script.expected_failure,
                Keyword::AllowRetries => {
                    let count = directive
                        .text
                        .parse()
                        .map_err(|_| directive.blame("expected a number of retries"))?;
                    if script.retries.replace(count).is_some() {
                        return Err(directive.blame("Test has more than one ALLOW_RETRIES lines"));
                    }
                    continue;
                }
                _ => {
                    script.steps.push(directive);
                    continue;
                }
            };
            for text in directive.text.split(',').map(str::trim).filter(|text| !text.is_empty()) {
                let always = text == "*" && directive.keyword == Keyword::ExpectedFailure;
                conditions.push(
                    Condition::parse(if always { "true" } else { text }).map_err(|e| directive.blame(e))?,
                );
            }
        }
        if !script.steps.iter().any(|step| step.keyword == Keyword::Run) {
            let cause = if text.contains("R\0U\0N\0:") {
                ": it is saved as UTF-16, and tools read UTF-8"
            } else {
                ""
            };
            return Err(format!("Test has no 'RUN:' line{cause}"));
        }
        Ok(script)
    }

    pub fn features(&self) -> BTreeSet<String> {
        let conditions = self.requires.iter().chain(&self.unsupported).chain(&self.expected_failure);
        conditions.flat_map(Condition::features).collect()
    }
}

fn directives(text: &str) -> Result<Vec<Directive>, String> {
    let is_step = |keyword| matches!(keyword, Keyword::Run | Keyword::Define | Keyword::Redefine);
    let mut finished = Vec::new();
    // Those that ended in a backslash. A condition may stand between the lines of a command.
    let mut open: Vec<Directive> = Vec::new();
    for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let Some((keyword, rest)) = keyword_of(content) else { continue };
        match keyword {
            Keyword::End if rest.is_empty() => break,
            Keyword::End => continue,
            _ if is_step(keyword)
                && open.iter().any(|other| is_step(other.keyword) && other.keyword != keyword) =>
            {
                break;
            }
            _ => {}
        }
        let mut directive = match open.iter().position(|other| other.keyword == keyword) {
            Some(position) => open.remove(position),
            None => Directive { keyword, line, text: String::new() },
        };
        let is_definition = matches!(keyword, Keyword::Define | Keyword::Redefine);
        if is_definition && directive.line != line && rest.is_empty() {
            return Err(directive.blame("Substitution's continuation is empty"));
        }
        directive.text += &substitute::line_numbers(rest, line);
        match directive.text.strip_suffix('\\') {
            Some(head) => {
                directive.text.truncate(if is_definition { head.trim_end() } else { head }.len());
                directive.text.push(' ');
                open.push(directive);
            }
            None => finished.push(directive),
        }
    }
    match open.first() {
        Some(Directive { keyword, line, .. }) => {
            Err(format!("Test has unterminated '{}' directive (with '\\') at line {line}", keyword.text()))
        }
        None => Ok(finished),
    }
}
