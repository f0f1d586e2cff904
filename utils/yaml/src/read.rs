//! From the parser's events to a [`Document`].

use std::borrow::Cow;
use std::collections::HashMap;

use gfxobj_limits::yaml::{ALIASED_WEIGHT, DEPTH, DOCUMENT_SIZE};
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Tag};

use crate::indentation::{self, Shifts};
use crate::tree::{Shape, Slot};
use crate::{Document, Error, Position, Source};

pub fn read(source: Source<'_>) -> Result<Document, Error> {
    if source.text.len() > DOCUMENT_SIZE {
        let start = Position { line: source.lines_before.saturating_add(1), column: 1 };
        return Err(Error::new(start, format!("the document is larger than {} MiB", DOCUMENT_SIZE >> 20)));
    }
    crate::common::read(source).map_or_else(|| read_any(source), Ok)
}

/// Reads all of YAML, with the general parser.
pub fn read_any(source: Source<'_>) -> Result<Document, Error> {
    let attempt = |text, shifts| Builder::new(source.lines_before, shifts).build(text);
    let result = match attempt(source.text, Shifts::default()) {
        Err(error)
            if ["indentation", "tab", "block sequence"].iter().any(|word| error.message.contains(word)) =>
        {
            let (indented, shifts) = indentation::mend(source.text);
            attempt(&indented, shifts)
        }
        result => result,
    };
    result.map_err(|mut error| {
        error.message +=
            unseen_cause(source.text, error.position.line.saturating_sub(source.lines_before) as usize);
        error
    })
}

/// What an editor hides on the line of an error, or on the one before it.
fn unseen_cause(text: &str, line: usize) -> &'static str {
    let mut near = text.lines().take(line).skip(line.saturating_sub(2));
    if near.clone().any(|line| line.trim_start_matches(' ').starts_with('\t')) {
        "; a tab cannot indent YAML"
    } else if near.any(|line| line.contains('\u{a0}')) {
        "; there is a no-break space, U+00A0, on this line or the one before"
    } else {
        ""
    }
}

/// What a node amounts to with its aliases written out.
#[derive(Clone, Copy)]
struct Extent {
    weight: u64,
    depth: u32,
}

/// A collection whose end has not been read.
struct Open {
    slot: u32,
    anchor: usize,
    children: u32,
    extent: Extent,
}

#[derive(Default)]
pub struct Builder {
    document: Document,
    lines_before: u32,
    shifts: Shifts,
    open: Vec<Open>,
    anchors: HashMap<usize, (u32, Extent)>,
    aliased_weight: u64,
}

impl Builder {
    fn new(lines_before: u32, shifts: Shifts) -> Self {
        Self { lines_before, shifts, ..Self::default() }
    }

    fn build(mut self, text: &str) -> Result<Document, Error> {
        let start = self.position(&Marker::new(0, 1, 0));
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| Error {
                lacks_value: self.awaits_value(),
                ..Error::new(self.position(error.marker()), error.info())
            })?;
            self.take(event, self.position(&span.start))?;
        }
        if self.document.slots.is_empty() {
            self.push(start, Shape::Scalar { start: 0, end: 0, plain: true }, None);
        }
        Ok(self.document)
    }

    pub fn into_document(self) -> Document {
        self.document
    }

    fn take(&mut self, event: Event<'_>, position: Position) -> Result<(), Error> {
        let spell = |tag: Option<Cow<'_, Tag>>| tag.map(|tag| format!("{}{}", tag.handle, tag.suffix));
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.scalar(position, &text, style == ScalarStyle::Plain, anchor, spell(tag).as_deref());
            }
            Event::SequenceStart(anchor, tag) => {
                self.begin(position, Shape::Sequence { end: 0 }, anchor, spell(tag).as_deref())?;
            }
            Event::MappingStart(anchor, tag) => {
                self.begin(position, Shape::Mapping { end: 0 }, anchor, spell(tag).as_deref())?;
            }
            Event::SequenceEnd | Event::MappingEnd => self.end(),
            Event::Alias(anchor) => self.alias(anchor, position)?,
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    pub fn scalar(&mut self, position: Position, text: &str, plain: bool, anchor: usize, tag: Option<&str>) {
        let start = self.document.text.len() as u32;
        self.document.text.push_str(text);
        let slot = self.push(position, Shape::Scalar { start, end: start + text.len() as u32, plain }, tag);
        self.finish(slot, anchor, Extent { weight: 1 + text.len() as u64, depth: 0 });
    }

    pub fn begin(
        &mut self,
        position: Position,
        shape: Shape,
        anchor: usize,
        tag: Option<&str>,
    ) -> Result<(), Error> {
        self.check_depth(1, position)?;
        let slot = self.push(position, shape, tag);
        self.open.push(Open { slot, anchor, children: 0, extent: Extent { weight: 1, depth: 1 } });
        Ok(())
    }

    pub fn end(&mut self) {
        let Some(open) = self.open.pop() else { return };
        let count = self.document.slots.len() as u32;
        if let Shape::Sequence { end } | Shape::Mapping { end } =
            &mut self.document.slots[open.slot as usize].shape
        {
            *end = count;
        }
        self.finish(open.slot, open.anchor, open.extent);
    }

    fn alias(&mut self, anchor: usize, position: Position) -> Result<(), Error> {
        let Some(&(target, extent)) = self.anchors.get(&anchor) else {
            return Err(Error::new(position, "an alias names a node that contains it"));
        };
        self.check_depth(extent.depth, position)?;
        self.aliased_weight += extent.weight;
        if self.aliased_weight > ALIASED_WEIGHT {
            return Err(Error::new(
                position,
                format!("aliases expand to more than {} MiB", ALIASED_WEIGHT >> 20),
            ));
        }
        let slot = self.push(position, Shape::Alias { target }, None);
        self.finish(slot, 0, extent);
        Ok(())
    }

    fn check_depth(&self, added: u32, position: Position) -> Result<(), Error> {
        if self.open.len() as u32 + added > DEPTH {
            return Err(Error::new(position, format!("collections nest more than {DEPTH} deep")));
        }
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, position: Position, shape: Shape, tag: Option<&str>) -> u32 {
        let slot = self.document.slots.len() as u32;
        self.document.slots.push(Slot { position, shape });
        if let Some(tag) = tag {
            self.document.tags.push((slot, tag.to_owned()));
        }
        slot
    }

    /// Accounts for a complete node. The parser numbers anchors from 1.
    #[inline(always)]
    fn finish(&mut self, slot: u32, anchor: usize, extent: Extent) {
        if anchor != 0 {
            self.anchors.insert(anchor, (slot, extent));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.children += 1;
            parent.extent.weight += extent.weight;
            parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
        }
    }

    fn awaits_value(&self) -> bool {
        self.open.last().is_some_and(|open| {
            open.children % 2 == 1
                && matches!(self.document.slots[open.slot as usize].shape, Shape::Mapping { .. })
        })
    }

    fn position(&self, marker: &Marker) -> Position {
        let column = marker.col().saturating_sub(self.shifts.of_line(marker.line())) + 1;
        Position { line: self.lines_before.saturating_add(marker.line() as u32), column: column as u32 }
    }
}
