//! A parsed document: nodes in one array, in reading order, and their text in one string.

use crate::{Error, Position, documents};

/// A parsed document, which [`Node`]s borrow from.
#[derive(Debug, Default)]
pub struct Document {
    /// Never empty once read.
    pub(crate) slots: Vec<Slot>,
    pub(crate) text: String,
    /// Sorted by slot.
    pub(crate) tags: Vec<(u32, String)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub position: Position,
    pub shape: Shape,
}

/// The children of a collection are the slots after it, up to `end`.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Scalar { start: u32, end: u32, plain: bool },
    Sequence { end: u32 },
    Mapping { end: u32 },
    Alias { target: u32 },
}

impl Document {
    /// Reads a text that holds one document. With none, the root is an empty scalar.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut sources = documents(text);
        let document = sources.next().unwrap_or(crate::Source { text: "", lines_before: 0 }).parse()?;
        match sources.next() {
            Some(second) => Err(Error::new(
                Position { line: second.lines_before.saturating_add(1), column: 1 },
                "expected only one YAML document",
            )),
            None => Ok(document),
        }
    }

    /// The outermost node.
    pub fn root(&self) -> Node<'_> {
        Node { document: self, index: 0 }
    }
}

/// A value in a [`Document`]. An alias appears as the node that it names.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    index: u32,
}

/// What a node holds.
pub enum Value<'a> {
    /// With quotes and escapes resolved. An absent value is the empty text.
    Scalar(&'a str),
    /// A list.
    Sequence(Items<'a>),
    /// Keys with their values.
    Mapping(Entries<'a>),
}

impl<'a> Node<'a> {
    /// What it holds.
    #[inline]
    pub fn value(self) -> Value<'a> {
        let items = |end| Items { document: self.document, next: self.index + 1, end };
        match self.slot().shape {
            Shape::Scalar { start, end, .. } => {
                Value::Scalar(&self.document.text[start as usize..end as usize])
            }
            Shape::Sequence { end } => Value::Sequence(items(end)),
            Shape::Mapping { end } => Value::Mapping(Entries(items(end))),
            Shape::Alias { .. } => unreachable!("`Items` resolves aliases, and the root cannot be one"),
        }
    }

    /// The text of a scalar.
    #[inline]
    pub fn text(self) -> Option<&'a str> {
        match self.value() {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// Whether this is a scalar written without quotes or a block header.
    #[inline]
    pub fn is_plain(self) -> bool {
        matches!(self.slot().shape, Shape::Scalar { plain: true, .. })
    }

    /// `!name` for a local tag, and `tag:yaml.org,2002:name` for `!!name`.
    pub fn tag(self) -> Option<&'a str> {
        let tags = &self.document.tags;
        tags.binary_search_by_key(&self.index, |(index, _)| *index).ok().map(|found| tags[found].1.as_str())
    }

    /// Where the node starts, its tag or anchor included.
    pub fn position(self) -> Position {
        self.slot().position
    }

    #[inline]
    fn slot(self) -> &'a Slot {
        &self.document.slots[self.index as usize]
    }
}

/// The items of a sequence.
#[derive(Clone)]
pub struct Items<'a> {
    document: &'a Document,
    next: u32,
    end: u32,
}

impl<'a> Iterator for Items<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        if self.next >= self.end {
            return None;
        }
        let mut node = Node { document: self.document, index: self.next };
        self.next += 1;
        match node.slot().shape {
            Shape::Sequence { end } | Shape::Mapping { end } => self.next = end,
            Shape::Alias { target } => node.index = target,
            Shape::Scalar { .. } => {}
        }
        Some(node)
    }
}

/// The keys and values of a mapping, in the order written. Repeated keys are the caller's to refuse.
#[derive(Clone)]
pub struct Entries<'a>(Items<'a>);

impl<'a> Iterator for Entries<'a> {
    type Item = (Node<'a>, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().zip(self.0.next())
    }
}
