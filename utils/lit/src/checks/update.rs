//! Rewrites the directives of one FileCheck command so that its real input passes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;

use gfxobj_filecheck::directive::{Kind, Scanner};
use gfxobj_limits::lit::UPDATE_COMPARISONS;
use gfxobj_tool::{Context, Environment, Terminals};

use super::align::align;
use super::pattern::{Pattern, exact, squeeze};
use super::{Prefixes, option_values};
use crate::file_error;
use crate::script::{Keyword, keyword_of};

/// The same for guessing at stale directives, which is slower.
const LARGEST_GUESS: usize = 2_000_000;
const LEAST_LIKENESS: u32 = 35;
const MOST_ROUNDS: usize = 200;

pub(crate) struct Updater<'a> {
    /// FileCheck's arguments, with `candidate` as the check file and the input on stdin.
    pub args: &'a [&'a str],
    /// A file that trial versions of the test are written to.
    pub candidate: &'a Path,
    pub input: &'a [u8],
    /// Which RUN directive, counting lines from 1, has the command.
    pub run_line: usize,
    /// Paths that belong to this machine and not in a test.
    pub folders: &'a [String],
}

struct Check<'a> {
    kind: Kind,
    pattern: Pattern<'a>,
    /// The whole line of the test, with its end.
    line: Range<usize>,
    /// What stands before the prefix.
    lead: &'a str,
    prefix: &'a str,
    /// The blanks between the colon and the pattern.
    gap: &'a str,
    /// How often FileCheck has refused what was made of it.
    refusals: u8,
}

impl Updater<'_> {
    /// The test's text, changed as little as may be.
    pub fn update(&self, text: &str) -> Result<String, String> {
        if self.first_error(text)?.is_none() {
            return Ok(text.to_owned());
        }
        let input = String::from_utf8_lossy(self.input);
        let lines: Vec<_> = input.lines().collect();
        let squeezed: Vec<_> = lines.iter().map(|line| squeeze(line)).collect();
        if squeezed.iter().all(String::is_empty) {
            return Err("there is no output to check".into());
        }
        let prefixes = Prefixes::used(self.args);
        let mut checks = scan(text, &prefixes);
        if checks.is_empty() {
            return Ok(self.fill(text, prefixes.checks.last().unwrap_or(&""), &lines));
        }
        if checks.len().saturating_mul(lines.len()) > UPDATE_COMPARISONS {
            return Err(format!(
                "{} directives and {} lines are too many to compare",
                checks.len(),
                lines.len()
            ));
        }
        let closes_comment = |check: &&Check<'_>| {
            check.pattern.text.trim_end().ends_with("*/") && !squeezed.iter().any(|line| line.ends_with("*/"))
        };
        if let Some(check) = checks.iter().find(closes_comment) {
            let line = text[..check.line.start].lines().count() + 1;
            return Err(format!(
                "FileCheck takes the */ of line {line} for part of the pattern; move it to the next line"
            ));
        }
        let places = place(&checks, &squeezed);
        let implicit = option_values(self.args, &["implicit-check-not"]);
        if let Some(line) = forbidden_line(&checks, &places, &squeezed, &implicit) {
            return Err(format!("a negative check forbids the new line '{line}'"));
        }
        let mut error = String::new();
        for _ in 0..MOST_ROUNDS {
            let (updated, origins) = self.rewrite(text, &checks, &places, &lines, &squeezed);
            if origins.is_empty() {
                return Err("no directive is like any line of the output".into());
            }
            let line;
            (line, error) = match self.first_error(&updated)? {
                None => return Ok(updated),
                Some(refusal) => refusal,
            };
            // What must not appear is the author's decision, and is never undone.
            match origins.get(&line).map(|&origin| &mut checks[origin]) {
                Some(check) if check.kind != Kind::Not && check.refusals < 2 => check.refusals += 1,
                _ => break,
            }
        }
        Err(error)
    }

    /// The line and message of FileCheck's first complaint about this version of the test.
    fn first_error(&self, text: &str) -> Result<Option<(usize, String)>, String> {
        std::fs::write(self.candidate, text).map_err(file_error(self.candidate))?;
        let args: Vec<OsString> = ["FileCheck"].iter().chain(self.args).map(Into::into).collect();
        let mut stderr = Vec::new();
        let mut context = Context {
            stdin: &mut &*self.input,
            stdout: &mut std::io::sink(),
            stderr: &mut stderr,
            cwd: Path::new(""),
            env: &Environment::Given(Default::default()),
            terminals: Terminals::default(),
        };
        if (gfxobj_filecheck::TOOL.run)(&args, &mut context) == 0 {
            return Ok(None);
        }
        let stderr = String::from_utf8_lossy(&stderr);
        let (place, message) =
            stderr.lines().find_map(|line| line.split_once("error: ")).unwrap_or(("", &stderr));
        Ok(Some((
            place.rsplit(':').nth(2).and_then(|line| line.parse().ok()).unwrap_or(0),
            message.to_owned(),
        )))
    }

    fn keeps_margins(&self) -> bool {
        ["strict-whitespace", "match-full-lines"]
            .iter()
            .all(|flag| self.args.iter().any(|arg| arg.trim_start_matches('-') == *flag))
    }

    fn margins<'t>(&self, line: &'t str) -> &'t str {
        if self.keeps_margins() { line } else { line.trim() }
    }

    /// One directive, without a line end.
    fn directive(&self, lead: &str, prefix: &str, kind: Kind, gap: &str, pattern: &str) -> String {
        let gap = if self.keeps_margins() { "" } else { gap };
        match kind {
            Kind::Next | Kind::Empty if pattern.is_empty() => format!("{lead}{prefix}-EMPTY:"),
            Kind::Next | Kind::Empty => format!("{lead}{prefix}-NEXT:{gap}{pattern}"),
            Kind::Plain | Kind::Count(..2) => format!("{lead}{prefix}:{gap}{pattern}"),
            Kind::Count(count) => format!("{lead}{prefix}-COUNT-{count}:{gap}{pattern}"),
            _ => format!("{lead}{prefix}-{}:{gap}{pattern}", kind.word()),
        }
    }

    /// The directive for a line that directly follows a checked one.
    fn next(&self, lead: &str, prefix: &str, line: &str) -> String {
        let pattern = if !line.is_empty() && line.trim().is_empty() {
            "{{^.*$}}".into()
        } else {
            exact(self.margins(line), self.folders)
        };
        self.directive(lead, prefix, Kind::Next, " ", &pattern)
    }

    /// Checks every line, below the group of RUN lines that has the command.
    fn fill(&self, text: &str, prefix: &str, lines: &[&str]) -> String {
        let own: Vec<_> = text.split_inclusive('\n').collect();
        let start = self.run_line.saturating_sub(1).min(own.len());
        let end = start + own[start..].iter().take_while(|line| keyword_of(line).is_some()).count();
        let run = own.get(start).and_then(|line| line.split_once(Keyword::Run.text()));
        let lead = run.map_or("", |(lead, _)| lead.trim_start_matches('\u{feff}'));
        let is_text = |line: &&str| !line.trim().is_empty();
        let (first, last) =
            (lines.iter().position(is_text).unwrap_or(0), lines.iter().rposition(is_text).unwrap_or(0));
        let mut added = vec![String::new()];
        added.push(self.directive(
            lead,
            prefix,
            Kind::Plain,
            "      ",
            &exact(self.margins(lines[first]), self.folders),
        ));
        added.extend(lines[first + 1..=last].iter().map(|line| self.next(lead, prefix, line)));
        let (head, newline) = (own[..end].concat(), newline_of(text));
        let unended = if head.ends_with('\n') { "" } else { newline };
        [&head, unended, &added.join(newline), newline, &own[end..].concat()].concat()
    }

    /// The new text, and for each of its lines that is a directive, the check that it came from.
    fn rewrite(
        &self,
        text: &str,
        checks: &[Check<'_>],
        places: &[Option<usize>],
        lines: &[&str],
        squeezed: &[String],
    ) -> (String, HashMap<usize, usize>) {
        let (mut updated, mut origins, newline) = (String::new(), HashMap::new(), newline_of(text));
        let (mut copied, mut line_number) = (0, 1);
        // The last line checked, unless the directive that a -NEXT hangs on is gone.
        let mut previous: Option<usize> = None;
        for (index, (check, &place)) in checks.iter().zip(places).enumerate() {
            let Check { lead, prefix, gap, .. } = *check;
            let original = text[check.line.clone()].trim_end_matches(['\r', '\n']);
            let code = code_of(lead);
            let bare_code = || (!code.is_empty()).then(|| code.trim_end().to_owned());
            let mut written = Vec::new();
            let mut kind = check.kind;
            if let Some(place) = place.filter(|_| takes_a_line(kind)) {
                match (kind, previous) {
                    (Kind::Next | Kind::Empty, Some(previous)) => {
                        let skipped = lines.get(previous + 1..place).unwrap_or_default();
                        written.extend(
                            skipped
                                .iter()
                                .map(|line| self.next(lead[code.len()..].trim_start(), prefix, line)),
                        );
                    }
                    (Kind::Next | Kind::Empty, None) => kind = Kind::Plain,
                    _ => {}
                }
                previous = Some(place);
                if let Kind::Count(_) = kind {
                    let end = places[index + 1..]
                        .iter()
                        .flatten()
                        .find(|&&next| next > place)
                        .map_or(lines.len(), |next| *next);
                    let earlier = places[..index].iter().flatten().rfind(|&&earlier| earlier < place);
                    let matching: Vec<_> = (earlier.map_or(0, |earlier| earlier + 1)..end)
                        .filter(|&line| check.pattern.matches(&squeezed[line]))
                        .collect();
                    kind = Kind::Count(matching.len().max(1) as u32);
                    previous = matching.last().copied().or(previous);
                }
            } else if takes_a_line(kind) && !kind.follows_a_match() {
                previous = None;
            }
            match place {
                _ if kind == Kind::Not => written.push(original.to_owned()),
                None => written.extend(bare_code()),
                Some(place) => {
                    let fits = check.refusals == 0 && check.pattern.matches(&squeezed[place]);
                    let line = self.margins(lines[place]);
                    let pattern = match check.refusals {
                        _ if fits => self.margins(check.pattern.text).to_owned(),
                        0 | 1 => check.pattern.renewed(line, check.refusals == 0, self.folders),
                        _ => exact(line, self.folders),
                    };
                    if fits && kind == check.kind {
                        written.push(original.to_owned());
                    } else if kind == Kind::Same {
                        let earlier = checks[..index]
                            .last()
                            .map_or("", |check| check.pattern.rest_of(&squeezed[place]));
                        let pattern =
                            check.pattern.renewed(earlier.trim(), check.refusals == 0, self.folders);
                        let directive =
                            (!pattern.is_empty()).then(|| self.directive(lead, prefix, kind, gap, &pattern));
                        written.extend(directive.or_else(bare_code));
                    } else {
                        written.push(self.directive(lead, prefix, kind, gap, &pattern));
                    }
                }
            }
            let between = &text[copied..check.line.start];
            line_number += between.matches('\n').count();
            updated += between;
            for line in &written {
                updated.extend([line, newline]);
                origins.insert(line_number, index);
                line_number += 1;
            }
            copied = check.line.end;
        }
        (updated + &text[copied..], origins)
    }
}

/// A line that a negative check is meant to catch, and that a new or renewed directive would hide from it.
fn forbidden_line<'l>(
    checks: &[Check<'_>],
    places: &[Option<usize>],
    lines: &'l [String],
    implicit: &[&str],
) -> Option<&'l str> {
    let implicit = Vec::from_iter(implicit.iter().map(|text| Pattern::new(text, false)));
    let is_not = |check: &&Check<'_>| check.kind == Kind::Not;
    let mut previous = None;
    checks.iter().zip(places).enumerate().find_map(|(index, (check, &place))| {
        let place = place.filter(|_| check.kind != Kind::Same)?;
        let before = checks[..index].iter().rev().take_while(is_not).map(|not| &not.pattern);
        let before = Vec::from_iter(before.chain(&implicit));
        let after = checks[index + 1..].iter().take_while(is_not).map(|not| &not.pattern);
        let hangs_on = previous.replace(place).filter(|_| check.kind.follows_a_match());
        let added = hangs_on.and_then(|previous| lines.get(previous + 1..place)).unwrap_or_default();
        let line = &lines[place];
        // A directive that already expected such a line may expect another.
        let hides = |not: &Pattern<'_>| not.matches(line) && !not.matches(&squeeze(check.pattern.text));
        let is_hidden = !check.pattern.matches(line) && before.iter().copied().chain(after).any(hides);
        let added = added.iter().find(|line| before.iter().any(|not| not.matches(line)));
        added.or(is_hidden.then_some(line)).map(String::as_str)
    })
}

fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// What stands before the comment mark of a directive that ends a line of code.
fn code_of(lead: &str) -> &str {
    let code = lead.trim_end().trim_end_matches(['#', ';', '/', '@', '!']);
    if code.trim().is_empty() { "" } else { code }
}

fn takes_a_line(kind: Kind) -> bool {
    !matches!(kind, Kind::Not | Kind::Dag | Kind::Same)
}

fn scan<'a>(text: &'a str, prefixes: &Prefixes<'a>) -> Vec<Check<'a>> {
    let check = |directive: gfxobj_filecheck::directive::Directive| {
        let (suffix, written) = (directive.suffix.ok()?, text.get(directive.pattern.clone())?);
        let start = text[..directive.start].rfind('\n').map_or(0, |end| end + 1);
        let end = text[directive.pattern.end..]
            .find('\n')
            .map_or(text.len(), |end| directive.pattern.end + end + 1);
        Some(Check {
            kind: suffix.kind,
            pattern: Pattern::new(written, suffix.literal),
            line: start..end,
            lead: &text[start..directive.start],
            prefix: prefixes.checks[directive.prefix],
            gap: Some(&written[..written.len() - written.trim_start().len()])
                .filter(|gap| !gap.is_empty())
                .unwrap_or(" "),
            refusals: 0,
        })
    };
    let mut checks: Vec<_> =
        Scanner::new(text.as_bytes(), &prefixes.checks, &prefixes.comments).filter_map(check).collect();
    checks.dedup_by_key(|check| check.line.start);
    checks
}

/// The line of output that each check stands for: first those that still match, then guesses in the gaps.
fn place(checks: &[Check<'_>], lines: &[String]) -> Vec<Option<usize>> {
    let ordered: Vec<_> = checks.iter().filter(|check| takes_a_line(check.kind)).collect();
    let follows: Vec<_> = ordered.iter().map(|check| check.kind.follows_a_match()).collect();
    let weight = |check: &Check<'_>| if check.kind == Kind::Label { 8 } else { 2 };
    let mut places = align(&follows, lines.len(), |check, line| {
        u32::from(ordered[check].pattern.matches(&lines[line])) * weight(ordered[check])
    });
    let mut first = 0;
    while first < places.len() {
        let count = places[first..].iter().take_while(|place| place.is_none()).count();
        let from = places[..first].last().copied().flatten().map_or(0, |line| line + 1);
        let to = places.get(first + count).copied().flatten().unwrap_or(lines.len());
        if count * (to - from) <= LARGEST_GUESS {
            let guesses = align(&follows[first..first + count], to - from, |check, line| {
                let (index, text) = (first + check, &lines[from + line]);
                let likeness = ordered[index].pattern.likeness(text);
                // In a run of -NEXT, its place is evidence enough.
                let hangs = follows[index] && (check > 0 || line == 0);
                let bears =
                    follows.get(index + 1) == Some(&true) && (check + 1 < count || from + line + 1 == to);
                let placed = (hangs || bears) && (follows[index] || !text.is_empty());
                u32::from(placed) + if likeness >= LEAST_LIKENESS { likeness } else { 0 }
            });
            places.splice(first..first + count, guesses.into_iter().map(|line| Some(from + line?)));
        }
        first += count + 1;
    }

    let (mut places, mut previous) = (places.into_iter(), None);
    let place = |check: &Check<'_>| match check.kind {
        Kind::Not => None,
        Kind::Same => previous,
        Kind::Dag => {
            let later = previous.unwrap_or(0)..lines.len();
            let closest = || {
                later
                    .clone()
                    .rev()
                    .map(|line| (check.pattern.likeness(&lines[line]), line))
                    .max_by_key(|pair| pair.0)
            };
            let guess =
                || closest().filter(|(likeness, _)| *likeness >= LEAST_LIKENESS).map(|(_, line)| line);
            later.clone().find(|&line| check.pattern.matches(&lines[line])).or_else(guess)
        }
        _ => {
            let place = places.next().flatten();
            previous = place.or(previous);
            place
        }
    };
    checks.iter().map(place).collect()
}
