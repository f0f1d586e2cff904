//! Looks for one check's pattern, using and setting variables.

use std::ops::Range;

use crate::directive::Kind;
use crate::expression::{overflow, undefined};
use crate::index::Index;
use crate::pattern::{Piece, definitions};
use crate::regex::{Assertion, Atom, Haystack, Search, TooMuchWork, find_text};
use crate::script::{Check, Origin, Script};
use crate::source::Error;
use crate::variables::{Value, Values};

pub struct Matcher<'a> {
    pub script: &'a Script<'a>,
    pub input: Haystack<'a>,
    pub values: Values<'a>,
    /// The names and places of what the last match captured.
    pub captures: Vec<(&'a [u8], Range<usize>)>,
    search: Search<'a>,
    index: Index<'a>,
    digits: Vec<u8>,
}

/// A part of a pattern's [`meaning`](Matcher::meaning).
#[derive(PartialEq, Eq, Hash)]
pub enum Element {
    Text(Vec<u8>),
    Regex(usize),
    Mark,
    Repeat(usize),
    Anchors,
}

/// Errors are those of a pattern that cannot be looked for.
pub type Found<'a> = Result<Option<Range<usize>>, Vec<Error<'a>>>;

impl<'a> Matcher<'a> {
    pub fn new(script: &'a Script<'a>, input: Haystack<'a>) -> Self {
        let (values, search) = (script.initial_values.clone(), Search::new(script.rules.ignore_case));
        let index = Index::new(input.searched);
        Self { script, input, values, captures: Vec::new(), search, index, digits: Vec::new() }
    }

    /// As [`find`](Self::find), in a range that many checks may search.
    pub fn find_in_shared(&mut self, check: &Check<'a>, mut within: Range<usize>) -> Found<'a> {
        if self.index.pays_for(&within) && self.prepare(check).is_ok() {
            for text in self.search.first_line() {
                within.start = self.index.skip_to(text, within.clone());
            }
        }
        let found = self.find(check, within.clone())?;
        self.index.count_search(found.as_ref().map_or(within.end, |found| found.start) - within.start);
        Ok(found)
    }

    /// The first match within a range of the input, whose ends count as ends of lines.
    #[inline]
    pub fn find(&mut self, check: &Check<'a>, within: Range<usize>) -> Found<'a> {
        self.captures.clear();
        if check.origin == Origin::End {
            return Ok(Some(within.end..within.end));
        }
        let in_input = |range: Range<usize>| within.start + range.start..within.start + range.end;
        let is_text = self.script.pieces(check).is_empty() && check.kind != Kind::Empty;
        if is_text && !self.is_anchored(check) && !self.script.rules.ignore_case {
            return Ok(find_text(check.text, &self.input.searched[within.clone()]).map(in_input));
        }
        self.prepare(check)?;
        let found = self.search.find(self.input.slice(within.clone())).map_err(|TooMuchWork| {
            vec![Error::new(
                check.text,
                "pattern is too costly to match: simplify its back-references or counts",
            )]
        })?;
        let Some(found) = found else { return Ok(None) };
        let names = &self.script.patterns.names;
        for (capture, (variable, format)) in definitions(self.script.pieces(check)).enumerate() {
            let range = in_input(self.search.capture(capture));
            let text = &self.input.original[range.clone()];
            let value = match format {
                Some(format) => Value::Number(format.read(text).ok_or_else(|| vec![overflow(check.text)])?),
                None => Value::String(text),
            };
            self.values.set(variable, value, names);
            self.captures.push((names.name(variable), range));
        }
        // An empty line is found with the newline before it.
        Ok(Some(in_input(if check.kind == Kind::Empty { found.end..found.end } else { found })))
    }

    /// What a pattern matches now, whatever its variables are called; `None` if a match of it changes that.
    pub fn meaning(&mut self, check: &Check<'a>) -> Option<Vec<Element>> {
        let pieces = self.script.pieces(check);
        let element = |piece: &Piece<'a>| match *piece {
            Piece::Text(text) => Some(Element::Text(text.to_vec())),
            Piece::Regex(index) => Some(Element::Regex(index)),
            Piece::Open | Piece::Define(..) => Some(Element::Mark),
            Piece::Repeat(capture) => Some(Element::Repeat(capture)),
            Piece::String(used, _) if definitions(pieces).any(|(defined, _)| defined == used) => None,
            Piece::Number(_) if definitions(pieces).any(|(_, format)| format.is_some()) => None,
            Piece::String(..) | Piece::Number(_) => {
                let (_, value) = substitute(piece, &self.values, &mut self.digits, &mut Vec::new())?;
                Some(Element::Text(value.to_vec()))
            }
        };
        let mut elements: Vec<_> = pieces.iter().map(element).collect::<Option<_>>()?;
        elements.extend(pieces.is_empty().then(|| Element::Text(check.text.to_vec())));
        elements.extend(self.is_anchored(check).then_some(Element::Anchors));
        Some(elements)
    }

    /// Whether the pattern must cover its lines.
    pub fn is_anchored(&self, check: &Check<'_>) -> bool {
        self.script.rules.match_full_lines && !check.literal && !matches!(check.kind, Kind::Not | Kind::Empty)
    }

    fn prepare(&mut self, check: &Check<'a>) -> Result<(), Vec<Error<'a>>> {
        let script = self.script;
        let anchored = self.is_anchored(check);
        let margin = (anchored && !script.rules.strict_whitespace).then_some(&Atom::SPACES);
        let search = &mut self.search;
        search.clear();
        if anchored {
            search.push_atom(&Atom::Assert(Assertion::LineStart));
            margin.inspect(|spaces| search.push_atom(spaces));
        }
        let pieces = script.pieces(check);
        if pieces.is_empty() {
            search.push_text(if check.kind == Kind::Empty { b"\n" } else { check.text });
        }
        let mut errors = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => search.push_text(text),
                Piece::Regex(index) => {
                    script.patterns.regexes[*index].atoms.iter().for_each(|atom| search.push_atom(atom))
                }
                Piece::Open | Piece::Define(..) => search.push_mark(),
                Piece::Repeat(capture) => search.push_repeat(*capture),
                Piece::String(..) | Piece::Number(_) => {
                    if let Some((_, value)) = substitute(piece, &self.values, &mut self.digits, &mut errors) {
                        search.push_text(value);
                    }
                }
            }
        }
        if anchored || check.kind == Kind::Empty {
            margin.inspect(|spaces| search.push_atom(spaces));
            search.push_atom(&Atom::Assert(Assertion::LineEnd));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

/// A variable or expression as it is written, and the text that it now stands for.
pub fn substitute<'a, 'v>(
    piece: &Piece<'a>,
    values: &'v Values<'_>,
    digits: &'v mut Vec<u8>,
    errors: &mut Vec<Error<'a>>,
) -> Option<(&'a [u8], &'v [u8])> {
    match piece {
        Piece::String(variable, name) => match values.get(*variable) {
            Some(Value::String(text)) => return Some((name, text)),
            _ => errors.push(undefined(name)),
        },
        Piece::Number(number) => {
            digits.clear();
            match number.format.write(&number.expression.evaluate(values, number.text, errors)?, digits) {
                Some(()) => return Some((number.text, digits)),
                None => errors.push(overflow(number.text)),
            }
        }
        _ => {}
    }
    None
}
