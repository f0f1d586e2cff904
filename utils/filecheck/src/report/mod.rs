//! Tells the user of each check's result: at once as messages, and afterwards on a dump of the input.

pub mod diff;
pub mod dump;
mod near_miss;
pub mod printer;

use std::ops::Range;

use diff::{Diff, Failure};
use printer::{Printer, Severity};

use crate::directive::Kind;
use crate::matcher::{Matcher, substitute};
use crate::script::{Check, Origin};
use crate::source::Error;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Failures,
    Matches,
    Everything,
}

/// How a match is on the wrong line.
#[derive(Clone, Copy)]
pub enum Misplacement {
    NotSameLine,
    SameLine,
    /// With the start of the first line that it skips.
    Skips(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Matched,
    MatchedButForbidden,
    Misplaced,
    Discarded,
    Absent,
    AbsentButExpected,
    InvalidPattern,
    NearMiss,
}

/// Something to show on the input.
pub struct Event<'a> {
    check: &'a Check<'a>,
    outcome: Outcome,
    range: Range<usize>,
    /// A detail of the event before it, such as a variable's value.
    note: Option<Vec<u8>>,
}

pub struct Report<'a> {
    pub printer: Printer<'a>,
    verbosity: Verbosity,
    /// Kept if the input may be dumped, in which case successes are shown only there.
    pub events: Option<Vec<Event<'a>>>,
    /// If present, failures are shown as diffs.
    diff: Option<Diff<'a>>,
}

const VALUE_NOTE: &[u8] = b"with \"";

type Note = (Range<usize>, Vec<u8>);

impl<'a> Report<'a> {
    pub fn new(
        printer: Printer<'a>,
        verbosity: Verbosity,
        keeps_events: bool,
        diff: Option<Diff<'a>>,
    ) -> Self {
        Self { printer, verbosity, events: keeps_events.then(Vec::new), diff }
    }

    /// Ends the report on a block in which a check has failed.
    pub fn block_failed(&mut self, matcher: &mut Matcher<'a>, block: &'a [Check<'a>]) {
        if let Some(diff) = &mut self.diff {
            diff.print(&mut self.printer, matcher, block);
        }
    }

    fn failed(&mut self, check: &'a Check<'a>, range: &Range<usize>) {
        if let Some(diff) = &mut self.diff {
            diff.failures.push(Failure { check, range: range.clone() });
        }
    }

    #[inline]
    pub fn matched(
        &mut self,
        matcher: &Matcher<'a>,
        check: &'a Check<'a>,
        found: Range<usize>,
        repetition: u32,
    ) {
        let shown_from = match (check.kind, check.origin) {
            (Kind::Not, _) => Verbosity::Failures,
            (_, Origin::End) => Verbosity::Everything,
            _ => Verbosity::Matches,
        };
        if self.verbosity >= shown_from {
            self.show_match(matcher, check, found, repetition);
        }
    }

    fn show_match(
        &mut self,
        matcher: &Matcher<'a>,
        check: &'a Check<'a>,
        found: Range<usize>,
        repetition: u32,
    ) {
        let is_error = check.kind == Kind::Not;
        if is_error {
            self.failed(check, &found);
        }
        let mut notes = substitutions(matcher, check, found.start);
        let captured = |(name, range): &(&[u8], Range<usize>)| {
            (range.clone(), [b"captured var \"", *name, b"\""].concat())
        };
        notes.extend(matcher.captures.iter().map(captured));
        if is_error || self.events.is_none() {
            self.headline(matcher, check, is_error, "found", repetition);
            self.note(matcher, found.clone(), "found here");
            notes.iter().for_each(|(range, note)| self.note(matcher, range.clone(), note));
        }
        self.record(
            check,
            if is_error { Outcome::MatchedButForbidden } else { Outcome::Matched },
            found,
            notes,
        );
    }

    /// `errors` say why the pattern could not be looked for.
    pub fn not_found(
        &mut self,
        matcher: &Matcher<'a>,
        check: &'a Check<'a>,
        within: Range<usize>,
        repetition: u32,
        errors: Option<Vec<Error<'a>>>,
    ) {
        let outcome = match (&errors, check.kind) {
            (Some(_), _) => Outcome::InvalidPattern,
            (None, Kind::Not) if self.verbosity < Verbosity::Everything => return,
            (None, Kind::Not) => Outcome::Absent,
            (None, _) => Outcome::AbsentButExpected,
        };
        if outcome == Outcome::AbsentButExpected {
            self.failed(check, &within);
        }
        let start = within.start..within.start;
        let values = substitutions(matcher, check, within.start);
        if outcome != Outcome::Absent || self.events.is_none() {
            match &errors {
                Some(errors) => errors.iter().for_each(|error| self.printer.error(error)),
                None => {
                    self.headline(matcher, check, outcome != Outcome::Absent, "not found", repetition);
                    self.note(matcher, start.clone(), "scanning from here");
                }
            }
            values.iter().for_each(|(range, note)| self.note(matcher, range.clone(), note));
        }
        let errors = errors.into_iter().flatten().map(|error| (start.clone(), error.message.into_bytes()));
        self.record(check, outcome, within.clone(), errors.chain(values).collect());
        if check.kind != Kind::Not
            && let Some(place) = near_miss::find(matcher, check, within)
        {
            self.note(matcher, place..place, "possible intended match here");
            self.record(check, Outcome::NearMiss, place..place, Vec::new());
        }
    }

    pub fn misplaced(
        &mut self,
        matcher: &Matcher<'a>,
        check: &'a Check<'a>,
        misplacement: Misplacement,
        within: Range<usize>,
        found: Range<usize>,
    ) {
        self.failed(check, &within);
        let problem = match misplacement {
            Misplacement::NotSameLine => "is not on the same line as the previous match",
            Misplacement::SameLine => "is on the same line as previous match",
            Misplacement::Skips(_) => "is not on the line after the previous match",
        };
        let name = matcher.script.describe(check).replace("{LITERAL}", "");
        self.printer.message(Severity::Error, &check.text[..0], format!("{name}: {problem}"));
        self.note(matcher, found.start..found.start, "'next' match was here");
        self.note(matcher, within.start..within.start, "previous match ended here");
        if let Misplacement::Skips(line) = misplacement {
            self.note(matcher, line..line, "non-matching line after previous match is here");
        }
        if self.verbosity == Verbosity::Failures {
            self.record(check, Outcome::Misplaced, found, Vec::new());
        } else {
            self.revise(Outcome::Misplaced);
        }
    }

    pub fn shows_discarded(&self) -> bool {
        self.verbosity == Verbosity::Everything
    }

    /// A `-DAG` match that overlaps an `earlier` one.
    pub fn discarded(
        &mut self,
        matcher: &Matcher<'a>,
        check: &'a Check<'a>,
        found: Range<usize>,
        earlier: Range<usize>,
    ) {
        if self.shows_discarded() {
            self.show_match(matcher, check, found, 1);
            self.revise(Outcome::Discarded);
            if self.events.is_none() {
                self.note(matcher, earlier, "match discarded, overlaps earlier DAG match here");
            }
        }
    }

    fn headline(
        &mut self,
        matcher: &Matcher<'a>,
        check: &Check<'a>,
        is_error: bool,
        result: &str,
        repetition: u32,
    ) {
        let wish = if check.kind == Kind::Not { "excluded" } else { "expected" };
        let mut message = format!("{}: {wish} string {result} in input", matcher.script.describe(check));
        if let Kind::Count(count) = check.kind {
            message += &format!(" ({repetition} out of {count})");
        }
        self.printer.message(
            if is_error { Severity::Error } else { Severity::Remark },
            &check.text[..0],
            message,
        );
    }

    fn note(&mut self, matcher: &Matcher<'a>, range: Range<usize>, note: impl AsRef<[u8]>) {
        // A diff shows the places itself, but not the values of variables.
        match &self.diff {
            None => self.printer.message(Severity::Note, &matcher.input.original[range], note),
            Some(_) if note.as_ref().starts_with(VALUE_NOTE) => {
                self.printer.heading(Severity::Note, note.as_ref())
            }
            Some(_) => {}
        }
    }

    fn record(&mut self, check: &'a Check<'a>, outcome: Outcome, range: Range<usize>, notes: Vec<Note>) {
        if let Some(events) = &mut self.events {
            events.push(Event { check, outcome, range, note: None });
            events.extend(notes.into_iter().map(|(range, note)| Event {
                check,
                outcome,
                range,
                note: Some(note),
            }));
        }
    }

    /// Changes the outcome of the last result and its notes.
    fn revise(&mut self, outcome: Outcome) {
        for event in self.events.iter_mut().flatten().rev() {
            event.outcome = outcome;
            if event.note.is_none() {
                break;
            }
        }
    }
}

/// The value of each variable and expression in the pattern that has one.
fn substitutions<'a>(matcher: &Matcher<'a>, check: &Check<'a>, at: usize) -> Vec<Note> {
    let describe = |piece| {
        let mut digits = Vec::new();
        let (name, value) = substitute(piece, &matcher.values, &mut digits, &mut Vec::new())?;
        Some((at..at, [VALUE_NOTE, &escape(name)[..], b"\" equal to ", &quote(value)].concat()))
    };
    matcher.script.pieces(check).iter().filter_map(describe).collect()
}

fn quote(value: &[u8]) -> Vec<u8> {
    // A path with backslashes reads best as it is.
    if value.iter().all(|&byte| matches!(byte, b' '..=b'~') && byte != b'"') {
        [b"\"", value, b"\""].concat()
    } else {
        [b"\"", &escape(value)[..], b"\" (escaped value)"].concat()
    }
}

fn escape(text: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::new();
    for &byte in text {
        match byte {
            b'\\' | b'"' | b'\t' | b'\n' => escaped.extend(byte.escape_ascii()),
            b' '..=b'~' => escaped.push(byte),
            _ => escaped.extend(format!("\\{byte:03o}").bytes()),
        }
    }
    escaped
}
