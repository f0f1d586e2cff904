//! `--diff`: a failure as the patterns expected (`-`) against the lines found (`+`).

use std::ops::Range;

use super::near_miss;
use super::printer::{Printer, Style};
use crate::directive::Kind;
use crate::matcher::Matcher;
use crate::script::{Check, Origin};
use crate::source::Source;

/// How many checks and lines, together, to pass over in search of the next pair that agrees.
const FARTHEST_AGREEMENT: usize = 40;
/// A hunk ends after this many agreeing lines in a row.
const CONTEXT: usize = 2;
const MOST_ROWS: usize = 40;

pub struct Failure<'a> {
    pub check: &'a Check<'a>,
    /// What a negative check matched, or where another was looked for.
    pub range: Range<usize>,
}

pub struct Diff<'a> {
    pub input: &'a Source<'a>,
    pub failures: Vec<Failure<'a>>,
}

impl<'a> Diff<'a> {
    /// Prints a hunk for each failure so far. All are in `block`.
    pub fn print(&mut self, printer: &mut Printer<'_>, matcher: &mut Matcher<'a>, block: &'a [Check<'a>]) {
        // Trying patterns out sets variables, which later blocks must not see.
        let values = matcher.values.clone();
        for Failure { check, range } in self.failures.drain(..) {
            let mut hunk = Hunk { input: self.input, matcher, printer, end: range.end, rows: 0 };
            let line = self.input.line_index(range.start);
            if check.kind == Kind::Not {
                hunk.heading(line);
                hunk.found(line..line + 1);
                continue;
            }
            let rest = block.iter().skip_while(|other| !std::ptr::eq(*other, check));
            let positive = rest.filter(|check| check.kind != Kind::Not && check.origin != Origin::End);
            let checks: Vec<_> = positive.take(MOST_ROWS + FARTHEST_AGREEMENT).collect();
            let line = match check.kind {
                Kind::Same => line,
                Kind::Next | Kind::Empty => line + 1,
                _ => match near_miss::find(hunk.matcher, check, range.clone()) {
                    Some(place) => self.input.line_index(place),
                    None => line + usize::from(range.start > self.input.line_range(line).start),
                },
            };
            hunk.heading(line.saturating_sub(1));
            hunk.show(Style::PLAIN, " ", line.saturating_sub(1)..line);
            hunk.align(&checks, line);
        }
        matcher.values = values;
    }
}

struct Hunk<'a, 'h, 'p> {
    input: &'a Source<'a>,
    matcher: &'h mut Matcher<'a>,
    printer: &'h mut Printer<'p>,
    /// Where the block ends in the input.
    end: usize,
    rows: usize,
}

impl<'a> Hunk<'a, '_, '_> {
    /// Pairs checks with the lines from `line` on. The first check is known to have failed.
    fn align(&mut self, mut checks: &[&'a Check<'a>], mut line: usize) {
        let mut agreeing = 0;
        while agreeing < CONTEXT && self.rows < MOST_ROWS && !checks.is_empty() {
            let is_first = self.rows <= 1 && agreeing == 0;
            let mut distances = (usize::from(is_first)..FARTHEST_AGREEMENT)
                .flat_map(|sum| (0..=sum).map(move |passed| (passed, sum - passed)));
            let agreement = distances.find(|&(passed, lines)| {
                let may_agree = |check: &Check<'_>| {
                    passed > 0 || !is_first || matches!(check.kind, Kind::Next | Kind::Empty)
                };
                checks.get(passed).is_some_and(|check| may_agree(check) && self.agrees(check, line + lines))
            });
            let chained = 1 + checks[1..].iter().take_while(|check| check.kind.follows_a_match()).count();
            let (passed, lines) = agreement.unwrap_or((chained, chained));
            // Only a check that is tied to the line before it objects to more lines than patterns.
            let is_tied = checks.get(passed).is_some_and(|check| check.kind.follows_a_match());
            let unexpected = if is_tied { lines } else { lines.min(passed) };
            checks[..passed].iter().take(MOST_ROWS).for_each(|check| self.expected(check));
            self.found(line..line + unexpected.min(MOST_ROWS));
            if agreement.is_none() {
                break;
            }
            if unexpected < lines {
                self.printer.styled(Style::CYAN, "...\n");
            }
            line += lines;
            self.show(Style::PLAIN, " ", line..line + 1);
            agreeing = if passed + unexpected == 0 { agreeing + 1 } else { 1 };
            checks = &checks[passed + 1..];
            while let [same, rest @ ..] = checks
                && same.kind == Kind::Same
                && self.agrees(same, line)
            {
                checks = rest;
            }
            line += 1;
        }
    }

    /// A line without its newline, if the input has it.
    fn text_range(&self, line: usize) -> Option<Range<usize>> {
        let range = self.input.line_range(line);
        let newline = usize::from(self.input.text[range.clone()].ends_with(b"\n"));
        (!range.is_empty()).then(|| range.start..range.end - newline)
    }

    fn agrees(&mut self, check: &Check<'a>, line: usize) -> bool {
        self.text_range(line).filter(|range| range.start < self.end).is_some_and(|range| match check.kind {
            Kind::Empty => range.is_empty(),
            _ => matches!(self.matcher.find(check, range), Ok(Some(_))),
        })
    }

    fn heading(&mut self, line: usize) {
        self.printer.styled(Style::CYAN, format!("@@ {}:{} @@\n", self.input.name, line + 1));
    }

    fn expected(&mut self, check: &Check<'_>) {
        self.rows += 1;
        self.printer.styled(Style::RED, [b"-", check.text, b"\n"].concat());
    }

    fn found(&mut self, lines: Range<usize>) {
        self.show(Style::GREEN, "+", lines);
    }

    fn show(&mut self, style: Style, sign: &str, lines: Range<usize>) {
        for line in lines {
            let Some(range) = self.text_range(line) else { break };
            let text = &self.input.text[range];
            // Patterns lose their indentation, so lines must too, to be compared by eye.
            let text = if self.matcher.script.keeps_margins() { text } else { text.trim_ascii_start() };
            self.rows += 1;
            self.printer.styled(style, [sign.as_bytes(), text, b"\n"].concat());
        }
    }
}
