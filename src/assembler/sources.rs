//! The texts of one assembly: the main file, includes and expansions. A position leads back to its text.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use gfxobj_syntax::{Position, SyntaxError};

use crate::diagnostic::{Diagnostic, LineCounter, Place, Severity};
use crate::{Result, limits};

#[derive(Clone)]
pub(crate) enum Text<'a> {
    Borrowed(&'a [u8]),
    Shared(Rc<Vec<u8>>),
}

#[derive(Clone)]
pub(crate) enum Origin {
    Main(String),
    Include {
        path: String,
        at: Position,
    },
    /// Lines are counted on through the rounds of a repetition, as if they were one text.
    Expansion {
        at: Position,
        lines_before: usize,
    },
}

struct Source<'a> {
    start: Position,
    text: Text<'a>,
    origin: Origin,
    lines: Cell<LineCounter>,
    markers: Vec<LineMarker>,
}

/// What a preprocessor left as `# 12 "file"`.
struct LineMarker {
    position: Position,
    /// The number of the next line, less its true number.
    shift: isize,
    file: String,
}

#[derive(Default)]
pub(crate) struct Sources<'a> {
    /// Ordered by start.
    sources: Vec<Source<'a>>,
    /// How many of them something may still point into. The others go when they end.
    kept: usize,
    /// How many positions were kept.
    positions: usize,
    expanded: usize,
}

impl Deref for Text<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

impl<'a> Sources<'a> {
    /// Adds a text, and gives its start.
    pub fn enter(&mut self, text: Text<'a>, origin: Origin) -> Position {
        let start = self.sources.last().map_or(Position(0), |last| last.start.plus(last.text.len() + 1));
        self.sources.push(Source { start, text, origin, lines: Cell::default(), markers: Vec::new() });
        start
    }

    /// Ends the text entered last.
    pub fn leave(&mut self) {
        if self.sources.len() > self.kept.max(1) {
            self.sources.pop();
        }
    }

    /// Keeps the texts being read, for a position that outlives them.
    #[inline]
    pub fn keep(&mut self) {
        self.kept = self.sources.len();
        self.positions += 1;
    }

    /// Whether expansions have left few enough kept positions and `symbols` in memory.
    pub fn check_waiting(&self, symbols: usize, at: Position) -> Result {
        let most = limits::WAITING + self.sources.first().map_or(0, |main| main.text.len());
        if self.positions + symbols <= most {
            return Ok(());
        }
        Err(SyntaxError::new(at, format!("more than {} symbols and unresolved values", limits::WAITING)))
    }

    /// Whether `count` more expansions of this size stay within the limit.
    pub fn check_room(&self, size: usize, count: usize, at: Position) -> Result {
        if size.max(limits::SMALLEST_EXPANSION).saturating_mul(count) <= limits::EXPANDED_SIZE - self.expanded
        {
            return Ok(());
        }
        let most = limits::EXPANDED_SIZE >> 20;
        Err(SyntaxError::new(at, format!("macros, repetitions and includes expand to more than {most} MiB")))
    }

    pub fn count_expansion(&mut self, size: usize, at: Position) -> Result {
        self.check_room(size, 1, at)?;
        self.expanded += size.max(limits::SMALLEST_EXPANSION);
        Ok(())
    }

    /// Says that the line after `position` is `line` of `file`.
    pub fn mark_line(&mut self, position: Position, line: u32, file: String) {
        if let Some(source) = self.index_of(position).and_then(|index| self.sources.get_mut(index)) {
            let shift = line as isize - source.line_at(position) as isize - 1;
            source.markers.push(LineMarker { position, shift, file });
        }
    }

    /// The message, and a note for each expansion that led to its place.
    pub fn diagnose(&self, severity: Severity, error: &SyntaxError, out: &mut Vec<Diagnostic>) {
        let place = self.place(error.position, error.length as usize);
        out.push(Diagnostic { severity, message: error.message.to_string(), place });
        for (origin, at) in self.callers(error.position) {
            if matches!(origin, Origin::Expansion { .. }) {
                let message = "while in macro instantiation".to_owned();
                out.push(Diagnostic { severity: Severity::Note, message, place: self.place(at, 0) });
            }
        }
    }

    pub fn place(&self, position: Position, length: usize) -> Option<Place> {
        let source = self.source_of(position)?;
        let (file, line) = source.file_and_line(position);
        let mut place = Place::new(file, line, &source.text, source.offset_of(position), length);
        let includes =
            self.callers(position).take_while(|(origin, _)| matches!(origin, Origin::Include { .. }));
        for (_, at) in includes {
            let (file, line) = self.source_of(at)?.file_and_line(at);
            place.included_from.insert(0, (file.to_owned(), line));
        }
        Some(place)
    }

    /// The origin of the text at `position` and the place that brought it in, and so on outwards.
    fn callers(&self, mut position: Position) -> impl Iterator<Item = (&Origin, Position)> {
        std::iter::from_fn(move || {
            let origin = &self.source_of(position)?.origin;
            let (Origin::Include { at, .. } | Origin::Expansion { at, .. }) = *origin else { return None };
            position = at;
            Some((origin, at))
        })
    }

    fn index_of(&self, position: Position) -> Option<usize> {
        self.sources.partition_point(|source| source.start <= position).checked_sub(1)
    }

    fn source_of(&self, position: Position) -> Option<&Source<'a>> {
        self.sources.get(self.index_of(position)?)
    }
}

impl Source<'_> {
    fn offset_of(&self, position: Position) -> usize {
        (position.0 - self.start.0) as usize
    }

    fn line_at(&self, position: Position) -> usize {
        let mut counter = self.lines.get();
        let line = counter.line_at(&self.text, self.offset_of(position));
        self.lines.set(counter);
        line
    }

    fn file_and_line(&self, position: Position) -> (&str, usize) {
        let line = self.line_at(position);
        let markers = &self.markers[..self.markers.partition_point(|marker| marker.position < position)];
        match (markers.last(), &self.origin) {
            (Some(marker), _) => (&marker.file, line.saturating_add_signed(marker.shift)),
            (_, Origin::Main(path) | Origin::Include { path, .. }) => (path, line),
            (_, Origin::Expansion { lines_before, .. }) => ("<instantiation>", lines_before + line),
        }
    }
}
