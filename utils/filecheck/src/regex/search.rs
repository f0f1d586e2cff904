//! Finds the leftmost, longest match of a row of literal text and atoms.
//!
//! The search goes depth first and tries the longer ends of each step first, so the first path to reach
//! the farthest end is the one that POSIX gives the captures. A [`Memo`] stops it from coming to any
//! state twice at one position.

use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem::Finder;

use super::automaton::{Automaton, Scratch};
use super::memo::Memo;
use super::{Assertion, Atom, ByteSet, Run, TooMuchWork};

#[derive(Clone, Copy)]
pub struct Haystack<'a> {
    /// In lower case if case is ignored.
    pub searched: &'a [u8],
    /// What back-references compare. As long as `searched`.
    pub original: &'a [u8],
}

impl Haystack<'_> {
    pub fn slice(self, range: Range<usize>) -> Self {
        Self { searched: &self.searched[range.clone()], original: &self.original[range] }
    }

    /// The end of a copy of the `earlier` text, if there is one at `position`.
    pub(super) fn repeats(self, earlier: Range<usize>, position: usize, memo: &mut Memo) -> Option<usize> {
        let earlier = self.original.get(earlier)?;
        let later = self.original.get(position..position + earlier.len())?;
        let agreeing = earlier.iter().zip(later).take_while(|(first, second)| first == second).count();
        memo.charge(1 + agreeing / 4);
        (agreeing == earlier.len()).then_some(position + agreeing)
    }
}

enum Step<'a> {
    /// A range of `Search::text`.
    Text(Range<usize>),
    Assert(Assertion),
    /// With the number of its state in the memo.
    Run(&'a Run, usize),
    /// With the number of its first state in the memo.
    Automaton(&'a Automaton, usize),
    /// Notes the position: even marks open a capture and odd ones close it.
    Mark(usize),
    /// Matches a capture's text again.
    Repeat(usize),
}

/// A pattern, put together step by step, and the room to search for it. Reusing one saves allocation.
#[derive(Default)]
pub struct Search<'a> {
    fold_case: bool,
    steps: Vec<Step<'a>>,
    text: Vec<u8>,
    states: usize,
    marks: Vec<usize>,
    /// The steps whose outcome depends on what earlier steps captured.
    dependent: Range<usize>,
    has_back_references: bool,

    best_marks: Vec<usize>,
    /// A step, and the positions at which it is still to be tried, last first.
    pending: Vec<(usize, Range<usize>)>,
    farthest: usize,
    memo: Memo,
    /// For the dependent steps; valid until a capture changes.
    dependent_memo: Memo,
    scratch: Scratch,
}

impl<'a> Search<'a> {
    pub fn new(fold_case: bool) -> Self {
        Self { fold_case, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.steps.clear();
        self.text.clear();
        self.marks.clear();
        (self.states, self.dependent, self.has_back_references) = (0, 0..0, false);
    }

    pub fn push_text(&mut self, text: &[u8]) {
        let start = self.text.len();
        self.text.extend_from_slice(text);
        if self.fold_case {
            self.text[start..].make_ascii_lowercase();
        }
        match self.steps.last_mut() {
            Some(Step::Text(range)) => range.end = self.text.len(),
            _ if text.is_empty() => {}
            _ => self.steps.push(Step::Text(start..self.text.len())),
        }
    }

    pub fn push_atom(&mut self, atom: &'a Atom) {
        let (step, states) = match atom {
            Atom::Byte(byte) => return self.push_text(&[*byte]),
            Atom::Assert(assertion) => (Step::Assert(*assertion), 0),
            Atom::Run(run) => (Step::Run(run, self.states), 1),
            Atom::Automaton(automaton) => {
                self.has_back_references |= automaton.has_back_references();
                (Step::Automaton(automaton, self.states), automaton.state_count())
            }
        };
        self.steps.push(step);
        self.states += states;
    }

    /// Opens a capture, or closes the open one. Captures are numbered from 0.
    pub fn push_mark(&mut self) {
        self.steps.push(Step::Mark(self.marks.len()));
        self.marks.push(0);
    }

    pub fn push_repeat(&mut self, capture: usize) {
        let opened =
            self.steps.iter().position(|step| matches!(step, Step::Mark(mark) if *mark == 2 * capture));
        let opened = opened.unwrap_or(0);
        let start = if self.dependent.is_empty() { opened } else { self.dependent.start.min(opened) };
        self.dependent = start..self.steps.len();
        self.has_back_references = true;
        self.steps.push(Step::Repeat(capture));
    }

    /// What a capture took in the last match.
    pub fn capture(&self, capture: usize) -> Range<usize> {
        self.best_marks[2 * capture]..self.best_marks[2 * capture + 1]
    }

    pub fn find(&mut self, haystack: Haystack<'_>) -> Result<Option<Range<usize>>, TooMuchWork> {
        let searched = haystack.searched;
        if let [] | [Step::Text(_)] = self.steps[..] {
            return Ok(find_text(&self.text, searched));
        }
        for memo in [&mut self.memo, &mut self.dependent_memo] {
            memo.begin_search(self.states, searched.len(), self.has_back_references);
        }
        self.farthest = 0;
        let text = std::mem::take(&mut self.text);
        let found = self.find_leftmost(&text, haystack);
        self.text = text;
        found
    }

    fn find_leftmost(
        &mut self,
        text: &[u8],
        haystack: Haystack<'_>,
    ) -> Result<Option<Range<usize>>, TooMuchWork> {
        let searched = haystack.searched;
        let first_bytes = self.first_bytes(text);
        let longest = self.landmarks(text).min_by_key(|(text, _)| Reverse(text.len()));
        let mut landmark = longest.map(|(text, leads)| (Needle::new(text), leads));
        let mut from = 0;
        while from <= searched.len() {
            let mut starts = from..=searched.len();
            if let Some((needle, leads)) = &mut landmark {
                let Some(place) = needle.find(searched, from) else { break };
                let line_start =
                    || memchr::memrchr(b'\n', &searched[from..place]).map_or(from, |end| from + end + 1);
                starts = if *leads { place } else { line_start() }..=place;
            }
            from = starts.end() + 1;
            for start in starts {
                if searched.get(start).is_none_or(|&byte| first_bytes.contains(byte))
                    && let Some(end) = self.longest_from(text, haystack, start)?
                {
                    return Ok(Some(start..end));
                }
            }
        }
        Ok(None)
    }

    /// The literal texts that start on the first line of every match.
    pub fn first_line(&self) -> impl Iterator<Item = &[u8]> {
        self.landmarks(&self.text).map(|(text, _)| text)
    }

    /// The same, each with whether it starts the match.
    fn landmarks<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = (&'t [u8], bool)> {
        let (mut steps, mut leads, mut crosses_lines) = (self.steps.iter(), true, false);
        std::iter::from_fn(move || {
            while !crosses_lines {
                crosses_lines = match steps.next()? {
                    Step::Text(range) => {
                        let landmark = (&text[range.clone()], leads);
                        (leads, crosses_lines) = (false, landmark.0.contains(&b'\n'));
                        return Some(landmark);
                    }
                    Step::Run(run, _) => run.set.contains(b'\n'),
                    Step::Automaton(automaton, _) => automaton.crosses_lines,
                    Step::Assert(_) | Step::Mark(_) | Step::Repeat(_) => continue,
                };
                leads = false;
            }
            None
        })
    }

    /// What the text at the start of a match can be.
    fn first_bytes(&self, text: &[u8]) -> ByteSet {
        let mut optional = ByteSet::default();
        for step in &self.steps {
            match step {
                Step::Text(range) => return optional.union(ByteSet::of([text[range.start]])),
                Step::Run(run, _) if run.min == 0 => optional = optional.union(run.set),
                Step::Run(run, _) => return optional.union(run.set),
                Step::Automaton(automaton, _) => return optional.union(automaton.first_bytes),
                Step::Assert(_) | Step::Mark(_) | Step::Repeat(_) => {}
            }
        }
        ByteSet::ALL
    }

    fn longest_from(
        &mut self,
        text: &[u8],
        haystack: Haystack<'_>,
        start: usize,
    ) -> Result<Option<usize>, TooMuchWork> {
        if start > self.farthest {
            self.memo.restart(start);
        }
        let mut best = None;
        self.pending.clear();
        let mut attempt = Some((0, start));
        while let Some((step, position)) = attempt {
            let end = self.follow(text, haystack, step, position)?;
            if end > best {
                best = end;
                self.best_marks.clone_from(&self.marks);
            }
            if self.memo.is_spent() || self.dependent_memo.is_spent() {
                return Err(TooMuchWork);
            }
            attempt =
                self.pending.last_mut().and_then(|(step, positions)| Some((*step, positions.next_back()?)));
            self.pending.pop_if(|(_, positions)| positions.start == positions.end);
        }
        Ok(best)
    }

    /// Takes steps until one fails or has a choice of ends, which it leaves pending, or the match ends.
    fn follow(
        &mut self,
        text: &[u8],
        haystack: Haystack<'_>,
        first_step: usize,
        mut position: usize,
    ) -> Result<Option<usize>, TooMuchWork> {
        let searched = haystack.searched;
        for (index, step) in self.steps.iter().enumerate().skip(first_step) {
            let is_dependent = self.dependent.contains(&index);
            let memo = if is_dependent { &mut self.dependent_memo } else { &mut self.memo };
            let mut offer = |ends: Range<usize>| match self.pending.last_mut() {
                Some((step, last)) if (*step, last.end) == (index + 1, ends.start) => last.end = ends.end,
                _ => self.pending.push((index + 1, ends)),
            };
            let looked_to = match *step {
                Step::Text(ref range) => {
                    if searched.get(position) != text.get(range.start)
                        || !searched[position..].starts_with(&text[range.clone()])
                    {
                        return Ok(None);
                    }
                    position += range.len();
                    continue;
                }
                Step::Assert(assertion) if assertion.holds(searched, position) => continue,
                Step::Assert(_) => return Ok(None),
                Step::Mark(mark) => {
                    self.marks[mark] = position;
                    if is_dependent {
                        // Steps that are still pending go on from no earlier than the first of these marks.
                        let first = self.steps.get(self.dependent.start);
                        memo.restart(if let Some(Step::Mark(first)) = first {
                            self.marks[*first]
                        } else {
                            0
                        });
                    }
                    continue;
                }
                Step::Repeat(capture) => {
                    let earlier = self.marks[2 * capture]..self.marks[2 * capture + 1];
                    let Some(end) = haystack.repeats(earlier, position, memo) else { return Ok(None) };
                    position = end;
                    continue;
                }
                Step::Run(run, state) => run.ends(searched, position, (memo, state), offer),
                Step::Automaton(automaton, state) if automaton.has_back_references() => {
                    let ends = automaton.ends_with_back_references(haystack, position, memo)?;
                    ends.iter().filter(|&&end| memo.visit(state, end)).for_each(|&end| offer(end..end + 1));
                    ends.last().copied().unwrap_or(position)
                }
                Step::Automaton(automaton, state) => {
                    automaton
                        .ends(searched, position, (memo, state), &mut self.scratch, |end| offer(end..end + 1))
                }
            };
            self.farthest = self.farthest.max(looked_to);
            return Ok(None);
        }
        Ok(Some(position))
    }
}

impl Run {
    /// Offers in rising order the ends of runs from `start` that the memo does not know. Returns how far it looked.
    fn ends(
        &self,
        text: &[u8],
        start: usize,
        (memo, state): (&mut Memo, usize),
        mut offer: impl FnMut(Range<usize>),
    ) -> usize {
        let reach = |most: Option<usize>| {
            let window = most.and_then(|most| text.get(start..start + most)).unwrap_or(&text[start..]);
            start + window.iter().position(|&byte| !self.set.contains(byte)).unwrap_or(window.len())
        };
        let shortest = start + self.min;
        if !memo.is_recording() {
            let longest = reach(self.max);
            memo.charge(longest - start + 1);
            if shortest <= longest {
                offer(shortest..longest + 1);
            }
            return longest;
        }
        let mut end = reach(Some(self.min));
        while end >= shortest {
            if memo.visit(state, end) {
                offer(end..end + 1);
            } else if self.max.is_none() {
                // An earlier run passed here, and went on to every end that this one could reach.
                break;
            }
            if self.max == Some(end - start) || !text.get(end).is_some_and(|&byte| self.set.contains(byte)) {
                break;
            }
            end += 1;
        }
        end
    }
}

/// The first place of a pattern that is only text.
#[inline]
pub fn find_text(text: &[u8], searched: &[u8]) -> Option<Range<usize>> {
    Needle::new(text).find(searched, 0).map(|start| start..start + text.len())
}

/// Literal text to look for. It is usually just ahead, so preparing a fast search waits until it is not.
struct Needle<'a> {
    text: &'a [u8],
    finder: Option<Finder<'a>>,
}

impl<'a> Needle<'a> {
    const PLAIN_TRIES: usize = 6;

    fn new(text: &'a [u8]) -> Self {
        Self { text, finder: None }
    }

    #[inline]
    fn find(&mut self, haystack: &[u8], mut from: usize) -> Option<usize> {
        let Some(&first) = self.text.first() else { return Some(from) };
        if self.finder.is_none() {
            for _ in 0..Self::PLAIN_TRIES {
                from += memchr::memchr(first, &haystack[from..])?;
                if haystack[from..].starts_with(self.text) {
                    return Some(from);
                }
                from += 1;
            }
        }
        let finder = self.finder.get_or_insert_with(|| Finder::new(self.text));
        finder.find(&haystack[from..]).map(|offset| from + offset)
    }
}
