//! A nondeterministic automaton, for the parts of an expression with alternatives or repeated groups.

use foldhash::HashSet;

use gfxobj_limits::filecheck::{OPEN_MATCHES, PATTERN_PARTS};

use super::memo::Memo;
use super::syntax::{Assertion, Node, SyntaxError};
use super::{ByteSet, Haystack, TooMuchWork};

/// What a thread with groups costs, against a plain state.
const THREAD_WORK: usize = 32;
const ACCEPT: usize = 0;

enum State {
    Accept,
    Consume(ByteSet, usize),
    Assert(Assertion, usize),
    Fork(usize, usize),
    /// Notes the position as an end of a referenced group.
    Save(usize, usize),
    /// Matches again the text between this saved position and the next.
    Repeat(usize, usize),
}

pub struct Automaton {
    states: Vec<State>,
    entry: usize,
    /// Bit N is set if `\N` occurs.
    referenced_groups: u16,
    /// What the text at the start of a match can be.
    pub(super) first_bytes: ByteSet,
    pub(super) crosses_lines: bool,
}

/// Room that runs of automata reuse.
#[derive(Default)]
pub struct Scratch {
    current: Vec<usize>,
    next: Vec<usize>,
    /// For each state, the last tick at which it was reached.
    reached: Vec<u64>,
    tick: u64,
}

impl Automaton {
    pub(super) fn new(node: &Node, referenced_groups: u16) -> Result<Self, SyntaxError> {
        let states = vec![State::Accept];
        let mut automaton = Self {
            states,
            entry: ACCEPT,
            referenced_groups,
            first_bytes: ByteSet::ALL,
            crosses_lines: false,
        };
        automaton.entry = automaton.add(node, ACCEPT, &mut { PATTERN_PARTS })?;
        automaton.first_bytes = automaton.find_first_bytes();
        Ok(automaton)
    }

    fn push(&mut self, state: State) -> usize {
        self.crosses_lines |= matches!(state, State::Consume(set, _) if set.contains(b'\n'));
        self.states.push(state);
        self.states.len() - 1
    }

    /// Where a referenced group's start is saved; its end follows.
    fn slot(&self, group: usize) -> Option<usize> {
        let is_referenced = group <= 9 && self.referenced_groups >> group & 1 != 0;
        is_referenced.then(|| 2 * (self.referenced_groups & ((1 << group) - 1)).count_ones() as usize)
    }

    /// Adds states that match `node` and go on to `next`, and returns the first.
    fn add(&mut self, node: &Node, next: usize, room: &mut usize) -> Result<usize, SyntaxError> {
        *room = room.checked_sub(1).ok_or(SyntaxError::TooLarge)?;
        Ok(match node {
            Node::Byte(byte) => self.push(State::Consume(ByteSet::of([*byte]), next)),
            Node::Set(set) => self.push(State::Consume(*set, next)),
            Node::Assert(assertion) => self.push(State::Assert(*assertion, next)),
            Node::BackReference(group) => {
                self.push(State::Repeat(self.slot(*group).ok_or(SyntaxError::BackReference)?, next))
            }
            Node::Group(group, inner) => match self.slot(*group) {
                None => self.add(inner, next, room)?,
                Some(slot) => {
                    let close = self.push(State::Save(slot + 1, next));
                    let body = self.add(inner, close, room)?;
                    self.push(State::Save(slot, body))
                }
            },
            Node::Sequence(parts) => parts.iter().try_rfold(next, |next, part| self.add(part, next, room))?,
            Node::Alternatives(branches) => {
                let mut entry = None;
                for branch in branches {
                    let branch = self.add(branch, next, room)?;
                    entry = Some(entry.map_or(branch, |others| self.push(State::Fork(branch, others))));
                }
                entry.unwrap_or(next)
            }
            Node::Repeat { inner, min, max } => {
                let (mut entry, mut required) = (next, *min);
                if let Some(max) = max {
                    for _ in *min..*max {
                        let body = self.add(inner, entry, room)?;
                        entry = self.push(State::Fork(body, next));
                    }
                } else {
                    let again = self.push(State::Accept);
                    let body = self.add(inner, again, room)?;
                    self.states[again] = State::Fork(body, next);
                    (entry, required) = if *min == 0 { (again, 0) } else { (body, min - 1) };
                }
                (0..required).try_fold(entry, |next, _| self.add(inner, next, room))?
            }
        })
    }

    fn find_first_bytes(&self) -> ByteSet {
        let mut bytes = ByteSet::default();
        let mut seen = vec![false; self.states.len()];
        let mut pending = vec![self.entry];
        while let Some(state) = pending.pop() {
            if std::mem::replace(&mut seen[state], true) {
                continue;
            }
            match self.states[state] {
                State::Accept | State::Repeat(..) => return ByteSet::ALL,
                State::Consume(set, _) => bytes = bytes.union(set),
                State::Assert(_, next) | State::Save(_, next) => pending.push(next),
                State::Fork(first, second) => pending.extend([first, second]),
            }
        }
        bytes
    }

    pub(super) fn state_count(&self) -> usize {
        self.states.len()
    }

    pub(super) fn has_back_references(&self) -> bool {
        self.referenced_groups != 0
    }

    /// Reports in rising order where matches from `start` end, except along paths that `memo` knows,
    /// where this automaton's states are numbered from `first_state`. Returns how far it looked.
    pub(super) fn ends(
        &self,
        text: &[u8],
        start: usize,
        (memo, first_state): (&mut Memo, usize),
        Scratch { current, next, reached, tick }: &mut Scratch,
        mut report: impl FnMut(usize),
    ) -> usize {
        reached.resize(reached.len().max(self.states.len()), 0);
        current.push(self.entry);
        let mut position = start;
        loop {
            *tick += 1;
            while let Some(state) = current.pop() {
                if std::mem::replace(&mut reached[state], *tick) == *tick
                    || !memo.visit(first_state + state, position)
                {
                    continue;
                }
                match &self.states[state] {
                    State::Accept => report(position),
                    State::Consume(set, to) if text.get(position).is_some_and(|&byte| set.contains(byte)) => {
                        next.push(*to);
                    }
                    State::Assert(assertion, to) if assertion.holds(text, position) => current.push(*to),
                    State::Fork(first, second) => current.extend([first, second]),
                    _ => {}
                }
            }
            if next.is_empty() || memo.is_spent() {
                next.clear();
                return position;
            }
            std::mem::swap(current, next);
            position += 1;
        }
    }

    /// Where matches from `start` end, in rising order. A state now includes what its groups matched.
    pub(super) fn ends_with_back_references(
        &self,
        haystack: Haystack<'_>,
        start: usize,
        memo: &mut Memo,
    ) -> Result<Vec<usize>, TooMuchWork> {
        let text = haystack.searched;
        let mut ends = Vec::new();
        let mut seen = HashSet::default();
        let mut pending =
            vec![(self.entry, start, vec![None; 2 * self.referenced_groups.count_ones() as usize])];
        while let Some((state, position, mut saved)) = pending.pop() {
            memo.charge(THREAD_WORK);
            if seen.len() > OPEN_MATCHES {
                return Err(TooMuchWork);
            }
            match self.states[state] {
                State::Accept => ends.push(position),
                State::Consume(set, to) if text.get(position).is_some_and(|&byte| set.contains(byte)) => {
                    pending.push((to, position + 1, saved));
                }
                State::Assert(assertion, to) if assertion.holds(text, position) => {
                    pending.push((to, position, saved));
                }
                State::Fork(first, second) if seen.insert((state, position, saved.clone())) => {
                    pending.extend([(first, position, saved.clone()), (second, position, saved)]);
                }
                State::Save(slot, to) => {
                    saved[slot] = Some(position);
                    pending.push((to, position, saved));
                }
                State::Repeat(slot, to) => {
                    if let (Some(from), Some(end)) = (saved[slot], saved[slot + 1])
                        && let Some(end) = haystack.repeats(from..end, position, memo)
                    {
                        pending.push((to, end, saved));
                    }
                }
                _ => {}
            }
        }
        ends.sort_unstable();
        ends.dedup();
        Ok(ends)
    }
}
