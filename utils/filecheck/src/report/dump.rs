//! `--dump-input`: the input, with each result marked under its line.

use std::ops::Range;

use foldhash::HashMap;

use super::printer::{Printer, Style};
use super::{Event, Outcome};
use crate::directive::Kind;
use crate::script::Origin;
use crate::source::Source;

/// Fewer hidden rows than would make room for the dots are shown instead.
const ELLIPSIS_ROWS: usize = 3;

/// Which lines to show, with their context. Of several, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Filter {
    /// Lines where an error starts
    Error,
    /// Lines where a mark starts
    Annotation,
    /// Lines with marks
    AnnotationFull,
    All,
}

impl Outcome {
    fn lead(self) -> u8 {
        match self {
            Self::Matched => b'^',
            Self::MatchedButForbidden | Self::Misplaced | Self::Discarded => b'!',
            Self::Absent | Self::AbsentButExpected | Self::InvalidPattern => b'X',
            Self::NearMiss => b'?',
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Matched | Self::Absent => Style::GREEN,
            Self::Discarded => Style::CYAN,
            Self::NearMiss => Style::MAGENTA,
            _ => Style::RED,
        }
    }

    fn note(self) -> &'static str {
        match self {
            Self::Matched | Self::Absent => "",
            Self::MatchedButForbidden => "error: no match expected",
            Self::Misplaced => "error: match on wrong line",
            Self::Discarded => "discard: overlaps earlier match",
            Self::AbsentButExpected => "error: no match found",
            Self::InvalidPattern => "error: match failed for invalid pattern",
            Self::NearMiss => "possible intended match",
        }
    }

    fn is_error(self) -> bool {
        !matches!(self, Self::Matched | Self::Absent | Self::Discarded)
    }
}

/// The part of an event that lies on one line.
struct Mark {
    line: usize,
    event: usize,
    starts_event: bool,
}

pub struct Dump<'a> {
    pub input: &'a Source<'a>,
    pub check_file: &'a Source<'a>,
    pub events: &'a [Event<'a>],
    pub filter: Filter,
    pub context: usize,
    /// Matches are among the events, so text without one is worth highlighting.
    pub has_matches: bool,
}

impl Dump<'_> {
    pub fn print(&self, printer: &mut Printer<'_>) {
        printer.write(format!(
            "\nInput file: {}\nCheck file: {}\n\n-dump-input=help explains the following input dump.\n\n\
             Input was:\n<<<<<<\n",
            self.input.name, self.check_file.name
        ));
        let (labels, marks) = (self.labels(), self.marks());
        let width =
            labels.iter().map(String::len).fold(self.input.line_count().to_string().len(), usize::max) + 3;
        let line_count = self.input.line_count().max(marks.last().map_or(0, |mark| mark.line + 1));
        let marks_on = |lines: Range<usize>| {
            let before = |line| marks.partition_point(|mark| mark.line < line);
            &marks[before(lines.start)..before(lines.end)]
        };
        let mut next = 0;
        for shown in
            self.shown_lines(&marks, line_count).into_iter().chain(std::iter::once(line_count..line_count))
        {
            if shown.start - next + marks_on(next..shown.start).len() > ELLIPSIS_ROWS {
                for _ in 0..ELLIPSIS_ROWS {
                    printer.styled(Style::GREY, format!("{:>width$}", "."));
                    printer.write("\n");
                }
                next = shown.start;
            }
            for line in next..shown.end {
                let marks = marks_on(line..line + 1);
                self.print_line(printer, line, marks, width);
                for mark in marks {
                    self.print_mark(printer, mark, format!("{:width$}  ", labels[mark.event]));
                }
            }
            next = shown.end;
        }
        printer.write(">>>>>>\n");
    }

    /// For each event, `KIND:LINE`, and `'N` if its check has several.
    fn labels(&self) -> Vec<String> {
        let mut tallies: HashMap<_, (usize, usize)> = HashMap::default();
        for event in self.events {
            tallies.entry(std::ptr::from_ref(event.check).addr()).or_default().0 += 1;
        }
        let label = |event: &Event<'_>| {
            let check = event.check;
            let kind = match (check.origin, check.kind) {
                (Origin::End, _) => "eof".into(),
                (_, Kind::Plain) => "check".into(),
                (_, kind) => kind.word().to_ascii_lowercase(),
            };
            let mut label = match (check.origin, self.check_file.range_of(check.text)) {
                (Origin::Implicit(index), _) => format!("{kind}:imp{}", index + 1),
                (_, place) => {
                    format!("{kind}:{}", self.check_file.line_index(place.unwrap_or(0..0).start) + 1)
                }
            };
            if let Some((2.., seen)) = tallies.get_mut(&std::ptr::from_ref(check).addr()) {
                label += &format!("'{seen}");
                *seen += 1;
            }
            label
        };
        self.events.iter().map(label).collect()
    }

    fn marks(&self) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (event, Event { range, .. }) in self.events.iter().enumerate() {
            let first = self.input.line_index(range.start);
            let last = self.input.line_index(range.end.saturating_sub(1).max(range.start));
            marks.extend((first..=last).map(|line| Mark { line, event, starts_event: line == first }));
        }
        marks.sort_by_key(|mark| mark.line);
        marks
    }

    /// Separate runs of lines, in order.
    fn shown_lines(&self, marks: &[Mark], line_count: usize) -> Vec<Range<usize>> {
        let passes = |mark: &&Mark| match self.filter {
            Filter::Error => mark.starts_event && self.events[mark.event].outcome.is_error(),
            Filter::Annotation => mark.starts_event,
            Filter::AnnotationFull | Filter::All => true,
        };
        let mut runs = Vec::from_iter((self.filter == Filter::All).then_some(0..line_count));
        for mark in marks.iter().filter(passes) {
            let start = mark.line.saturating_sub(self.context);
            let end = line_count.min((mark.line + 1).saturating_add(self.context));
            match runs.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => runs.push(start..end),
            }
        }
        runs
    }

    /// The newline is shown as a space, so that a mark can stand under it.
    fn print_line(&self, printer: &mut Printer<'_>, line: usize, marks: &[Mark], width: usize) {
        printer.styled(Style::GREY, format!("{:>width$}: ", line + 1));
        let range = self.input.line_range(line);
        let mut text = self.input.text[range.clone()].to_vec();
        if let Some(last @ b'\n') = text.last_mut() {
            *last = b' ';
        }
        let mut highlighted = vec![self.has_matches && printer.colored; text.len()];
        for event in marks.iter().map(|mark| &self.events[mark.event]) {
            if printer.colored && event.outcome == Outcome::Matched {
                highlighted[columns(&event.range, &range)].fill(false);
            }
        }
        let mut rest = &text[..];
        for run in highlighted.chunk_by(PartialEq::eq) {
            let part;
            (part, rest) = rest.split_at(run.len());
            printer.styled(if run[0] { Style::ON_CYAN } else { Style::BOLD }, part);
        }
        printer.write("\n");
    }

    fn print_mark(&self, printer: &mut Printer<'_>, mark: &Mark, label: String) {
        let event = &self.events[mark.event];
        let line = self.input.line_range(mark.line);
        let columns = columns(&event.range, &line);
        let mut row = label.into_bytes();
        let margin = row.len();
        row.resize(margin + columns.start, b' ');
        row.push(match (mark.starts_event, &event.note) {
            (false, _) => b'~',
            (true, Some(_)) if event.range.is_empty() => b' ',
            (true, _) => event.outcome.lead(),
        });
        row.resize(row.len().max(margin + columns.end), b'~');
        let note = event.note.as_deref().unwrap_or(event.outcome.note().as_bytes());
        if mark.starts_event && !note.is_empty() {
            row.resize(row.len().max(margin + line.len()) + 1, b' ');
            row.extend(note);
        }
        row.push(b'\n');
        printer.styled(event.outcome.style(), row);
    }
}

/// The part of `range` on a line, counted from the line's start.
fn columns(range: &Range<usize>, line: &Range<usize>) -> Range<usize> {
    let column = |offset: usize| offset.clamp(line.start, line.end) - line.start;
    column(range.start)..column(range.end)
}

pub fn print_help(printer: &mut Printer<'_>) {
    printer.write(
        "The following description was requested by -dump-input=help to
explain the marks on a dump of the input.

Options, which may also stand in FILECHECK_OPTS:

  -dump-input=always|fail|never  when to dump
  -dump-input-filter=KIND        which lines: all, annotation-full, annotation or error
  -dump-input-context=N          how many lines around those
  -v, -vv                        mark successes too
  -color                         use colors even without a terminal

In the dump:

  - 12:         line 12 of the input; a space at its end stands for the newline
  - next:7      the result of the -NEXT directive on line 7 of the check file
  - next:7'2    its third result or note, where there are several
  - not:imp1    the result of the first -implicit-check-not
  - ^~~         a good match (with -v)
  - !~~         a match that is forbidden, on the wrong line or (with -vv) discarded
  - X~~         the text searched in vain, which for -NOT is a success (with -vv)
  - ?           the text most like a pattern that was not found
  - ...         lines left out by the filter
  - colors      ",
    );
    let legend = [
        (Style::GREEN, "success", ", "),
        (Style::RED, "error", ", "),
        (Style::MAGENTA, "near miss", ", "),
        (Style::CYAN, "discarded match", ", "),
        (Style::ON_CYAN, "unmatched input", "\n"),
    ];
    for (style, meaning, separator) in legend {
        printer.styled(style, meaning);
        printer.write(separator);
    }
}
