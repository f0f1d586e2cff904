//! Matches a script's checks against the input, in the order and places that their kinds ask for.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;

use crate::directive::Kind;
use crate::matcher::Matcher;
use crate::report::{Misplacement, Report};
use crate::script::Check;

/// A check has failed, and the report knows.
struct Failed;

pub struct Checker<'a, 'r> {
    matcher: Matcher<'a>,
    report: &'r mut Report<'a>,
    /// The negative checks that wait for the next match to end their range.
    forbidden: Vec<&'a Check<'a>>,
}

impl<'a, 'r> Checker<'a, 'r> {
    pub fn new(matcher: Matcher<'a>, report: &'r mut Report<'a>) -> Self {
        Self { matcher, report, forbidden: Vec::new() }
    }

    /// Whether the input passes. Labels cut it into blocks, and a failure ends only its own block.
    pub fn run(mut self) -> bool {
        let script = self.matcher.script;
        let input_end = self.matcher.input.searched.len();
        let (mut passed, mut start) = (true, 0);
        for (index, block) in script.checks.split_inclusive(|check| check.kind == Kind::Label).enumerate() {
            let end = match block.last().filter(|last| last.kind == Kind::Label) {
                None => input_end,
                Some(label) => match self.expect(label, start..input_end, 1) {
                    Ok(found) => found.end,
                    Err(Failed) => {
                        self.report.block_failed(&mut self.matcher, block);
                        return false;
                    }
                },
            };
            if index > 0 && script.rules.enable_var_scope {
                self.matcher.values.forget_locals();
            }
            if self.check_block(block, start..end).is_err() {
                self.report.block_failed(&mut self.matcher, block);
                passed = false;
            }
            start = end;
        }
        passed
    }

    fn check_block(&mut self, block: &'a [Check<'a>], mut within: Range<usize>) -> Result<(), Failed> {
        for checks in block.split_inclusive(Check::is_ordered) {
            let Some((ordered, unordered)) = checks.split_last() else { continue };
            self.forbidden.clear();
            self.forbidden.extend(&self.matcher.script.implicit_nots);
            for run in unordered.chunk_by(|first, second| first.kind == second.kind) {
                if run[0].kind == Kind::Not {
                    self.forbidden.extend(run);
                } else {
                    within.start = self.check_group(run, within.clone())?;
                }
            }
            within.start = self.check_ordered(ordered, within.clone())?;
        }
        Ok(())
    }

    /// Returns where the last match ends.
    fn check_ordered(&mut self, check: &'a Check<'a>, within: Range<usize>) -> Result<usize, Failed> {
        let mut found = self.expect(check, within.clone(), 1)?;
        if let Kind::Count(count) = check.kind {
            for repetition in 2..=count {
                let next = self.expect(check, found.end..within.end, repetition)?;
                if next.end == found.end && self.matcher.captures.is_empty() {
                    // All further matches would be this same empty one.
                    break;
                }
                found.end = next.end;
            }
        }
        let skipped = within.start..found.start;
        if let Some(misplacement) = misplacement(check.kind, self.matcher.input.original, skipped.clone()) {
            self.report.misplaced(&self.matcher, check, misplacement, within, found);
            return Err(Failed);
        }
        self.check_forbidden(skipped)?;
        Ok(found.end)
    }

    /// Matches `-DAG` checks in any order, and returns where the last match in the input ends.
    fn check_group(&mut self, checks: &'a [Check<'a>], within: Range<usize>) -> Result<usize, Failed> {
        let script = self.matcher.script;
        // The ends and starts of the matches.
        let mut taken = BTreeSet::new();
        // Where a pattern that stands several times goes on, since all before that is taken.
        let mut resumed = HashMap::default();
        for check in checks {
            let (mut from, mut meaning, mut taken_until) = (within.start, None, within.start);
            loop {
                let found = self.find_expected(check, from..within.end, 1)?;
                match taken.range((found.start + 1, 0)..).next() {
                    Some(&(end, start)) if start < found.end && !script.rules.allow_dag_overlap => {
                        if from == within.start && !self.report.shows_discarded() {
                            meaning = self.matcher.meaning(check);
                            taken_until = *meaning.as_ref().and_then(|key| resumed.get(key)).unwrap_or(&from);
                        }
                        // A later match may take what was found before `start`, and lead elsewhere.
                        if taken_until == from && start <= found.start {
                            taken_until = end;
                        }
                        self.report.discarded(&self.matcher, check, found, start..end);
                        from = end.max(taken_until);
                    }
                    _ => {
                        taken.insert((found.end, found.start));
                        self.report.matched(&self.matcher, check, found, 1);
                        break;
                    }
                }
            }
            resumed.extend(meaning.map(|meaning| (meaning, taken_until)));
        }
        let first = taken.iter().map(|&(_, start)| start).min().unwrap_or(within.start);
        self.check_forbidden(within.start..first)?;
        Ok(taken.last().map_or(within.start, |&(end, _)| end))
    }

    /// Reports every waiting negative check that matches.
    fn check_forbidden(&mut self, within: Range<usize>) -> Result<(), Failed> {
        let mut outcome = Ok(());
        for check in self.forbidden.drain(..) {
            let found = self.matcher.find_in_shared(check, within.clone());
            if !matches!(found, Ok(None)) {
                outcome = Err(Failed);
            }
            match found {
                Ok(Some(found)) => self.report.matched(&self.matcher, check, found, 1),
                other => self.report.not_found(&self.matcher, check, within.clone(), 1, other.err()),
            }
        }
        outcome
    }

    fn expect(
        &mut self,
        check: &'a Check<'a>,
        within: Range<usize>,
        repetition: u32,
    ) -> Result<Range<usize>, Failed> {
        let found = self.find_expected(check, within, repetition)?;
        self.report.matched(&self.matcher, check, found.clone(), repetition);
        Ok(found)
    }

    fn find_expected(
        &mut self,
        check: &'a Check<'a>,
        within: Range<usize>,
        repetition: u32,
    ) -> Result<Range<usize>, Failed> {
        let find = if check.kind == Kind::Dag { Matcher::find_in_shared } else { Matcher::find };
        match find(&mut self.matcher, check, within.clone()) {
            Ok(Some(found)) => Ok(found),
            other => {
                self.report.not_found(&self.matcher, check, within, repetition, other.err());
                Err(Failed)
            }
        }
    }
}

/// How a match that leaves `skipped` after the previous one is on the wrong line.
fn misplacement(kind: Kind, input: &[u8], skipped: Range<usize>) -> Option<Misplacement> {
    if !kind.follows_a_match() {
        return None;
    }
    let input = &input[..skipped.end];
    match (kind, next_line(input, skipped.start)) {
        (Kind::Same, next) => next.map(|_| Misplacement::NotSameLine),
        (_, None) => Some(Misplacement::SameLine),
        (_, Some(next)) => next_line(input, next).map(|_| Misplacement::Skips(next)),
    }
}

/// Where the next line starts. A lone CR also ends a line.
fn next_line(input: &[u8], from: usize) -> Option<usize> {
    let end = from + input[from..].iter().position(|&byte| byte == b'\n' || byte == b'\r')?;
    Some(end + if matches!(input[end..], [b'\n', b'\r', ..] | [b'\r', b'\n', ..]) { 2 } else { 1 })
}
