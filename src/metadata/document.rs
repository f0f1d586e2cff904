//! MessagePack, checked once and indexed, so that reading it cannot fail and skipping costs nothing.

use std::borrow::Cow;
use std::cmp::Ordering;

use gfxobj_limits::object::METADATA_DEPTH;

use crate::resolve_plain;

/// Why a note cannot be read. Offsets count from the start of its data.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It ends within the value at this offset.
    #[error("the metadata is cut off at its byte {0}")]
    CutOff(usize),
    /// The array or map at this offset is nested too deep.
    #[error("the metadata nests more than {METADATA_DEPTH} deep at its byte {0}")]
    TooDeep(usize),
    /// The value at this offset is an extension.
    #[error("the metadata has a MessagePack value of unsupported type at its byte {0}")]
    UnsupportedType(usize),
    /// The map at this offset has a key twice, or one that is no scalar.
    #[error("the metadata repeats a key, or has an array or map as one, in the map at its byte {0}")]
    BadKey(usize),
    /// Its offsets would not fit 32 bits.
    #[error("the metadata is larger than 4 GiB")]
    TooLarge,
    /// The text of code object v2 has a mistake.
    #[error("the metadata is not YAML: {0}")]
    Yaml(#[from] gfxobj_yaml::Error),
}

/// One note, checked and indexed.
pub struct Document<'a> {
    /// What strings are ranges of.
    bytes: Cow<'a, [u8]>,
    /// Every value, each before its children.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
enum Node {
    Nil,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    String { start: u32, end: u32 },
    Binary { start: u32, end: u32 },
    Array { count: u32, descendants: u32 },
    Map { count: u32, descendants: u32, sorted: bool },
}

/// A value in a [`Document`].
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// MessagePack's nil, or YAML's null.
    Nil,
    /// A truth value.
    Bool(bool),
    /// Stored in a signed format, whatever its sign.
    Int(i64),
    /// Stored in an unsigned format.
    UInt(u64),
    /// Stored in 32 bits or in 64.
    Float(f64),
    /// Not always UTF-8.
    String(&'a [u8]),
    /// Bytes that are not text.
    Binary(&'a [u8]),
    /// A list.
    Array(Items<'a>),
    /// Keys with their values.
    Map(Entries<'a>),
}

/// The items of an array.
#[derive(Clone, Copy, Debug, Default)]
pub struct Items<'a> {
    bytes: &'a [u8],
    nodes: &'a [Node],
    count: usize,
}

/// The keys and values of a map, as stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entries<'a> {
    items: Items<'a>,
    sorted: bool,
}

impl<'a> Document<'a> {
    /// Reads the first MessagePack value in `bytes`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        u32::try_from(bytes.len()).map_err(|_| Error::TooLarge)?;
        let mut parser = Parser { bytes, at: 0, nodes: Vec::with_capacity((bytes.len() / 8).min(1 << 20)) };
        parser.value(0)?;
        Ok(Self { bytes: Cow::Borrowed(bytes), nodes: parser.nodes })
    }

    /// Reads the YAML text that code object v2 has in place of MessagePack.
    pub fn parse_yaml(text: &[u8]) -> Result<Document<'static>, Error> {
        let yaml = gfxobj_yaml::Document::parse(String::from_utf8_lossy(text).trim_end_matches('\0'))?;
        let mut document = Document { bytes: Cow::Owned(Vec::new()), nodes: Vec::new() };
        document.push_yaml(yaml.root());
        Ok(document)
    }

    /// Whether this was parsed from that very slice of MessagePack.
    pub fn is_of(&self, bytes: &[u8]) -> bool {
        std::ptr::eq(&*self.bytes, bytes)
    }

    /// The outermost value.
    pub fn root(&self) -> Value<'_> {
        Items { bytes: &self.bytes, nodes: &self.nodes, count: 1 }.next().unwrap_or(Value::Nil)
    }

    fn push_yaml(&mut self, yaml: gfxobj_yaml::Node<'_>) {
        let index = self.nodes.len();
        self.nodes.push(Node::Nil);
        let node = match (yaml.value(), yaml.text()) {
            (gfxobj_yaml::Value::Sequence(items), _) => {
                let count = items.map(|item| self.push_yaml(item)).count() as u32;
                Node::Array { count, descendants: (self.nodes.len() - index - 1) as u32 }
            }
            (gfxobj_yaml::Value::Mapping(entries), _) => {
                let count =
                    entries.flat_map(<[_; 2]>::from).map(|item| self.push_yaml(item)).count() as u32 / 2;
                Node::Map { count, descendants: (self.nodes.len() - index - 1) as u32, sorted: false }
            }
            (_, None) => Node::Nil,
            (_, Some(text)) => match resolve_plain(text.as_bytes()) {
                Value::UInt(number) if yaml.is_plain() => Node::UInt(number),
                Value::Bool(truth) if yaml.is_plain() => Node::Bool(truth),
                _ => {
                    let start = self.bytes.len() as u32;
                    self.bytes.to_mut().extend(text.as_bytes());
                    Node::String { start, end: self.bytes.len() as u32 }
                }
            },
        };
        self.nodes[index] = node;
    }
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    nodes: Vec<Node>,
}

/// The key and length of the array that a map starts with, read without looking at the rest.
pub(crate) fn leading_array(bytes: &[u8]) -> Option<(&[u8], usize)> {
    let mut parser = Parser { bytes, at: 0, nodes: Vec::new() };
    match [parser.header().ok()?, parser.header().ok()?, parser.header().ok()?] {
        [Node::Map { count: 1.., .. }, Node::String { start, end }, Node::Array { count, .. }] => {
            Some((bytes.get(start as usize..end as usize)?, count as usize))
                .filter(|(_, count)| *count < bytes.len())
        }
        _ => None,
    }
}

impl Parser<'_> {
    #[inline(always)]
    fn value(&mut self, depth: usize) -> Result<Node, Error> {
        let start = self.at;
        let node = self.header()?;
        self.nodes.push(node);
        if let Node::Array { .. } | Node::Map { .. } = node {
            self.children(node, start, depth)?;
        }
        Ok(node)
    }

    fn children(&mut self, parent: Node, start: usize, depth: usize) -> Result<(), Error> {
        if depth == METADATA_DEPTH {
            return Err(Error::TooDeep(start));
        }
        let first = self.nodes.len();
        self.nodes[first - 1] = match parent {
            Node::Map { count, .. } => {
                let (mut previous, mut sorted) = (None, true);
                for _ in 0..count {
                    let key = self.value(depth + 1)?.scalar(self.bytes).ok_or(Error::BadKey(start))?;
                    sorted &= previous.replace(key).is_none_or(|previous| previous.key_order(&key).is_lt());
                    self.value(depth + 1)?;
                }
                let items =
                    Items { bytes: self.bytes, nodes: &self.nodes[first..], count: 2 * count as usize };
                if !sorted && (Entries { items, sorted }).has_repeated_key() {
                    return Err(Error::BadKey(start));
                }
                Node::Map { count, descendants: items.nodes.len() as u32, sorted }
            }
            Node::Array { count, .. } => {
                for _ in 0..count {
                    self.value(depth + 1)?;
                }
                Node::Array { count, descendants: (self.nodes.len() - first) as u32 }
            }
            scalar => scalar,
        };
        Ok(())
    }

    /// A whole scalar, or the start of an array or map.
    #[inline(always)]
    fn header(&mut self) -> Result<Node, Error> {
        let array = |count| Node::Array { count, descendants: 0 };
        let map = |count| Node::Map { count, descendants: 0, sorted: true };
        let [marker] = self.take()?;
        Ok(match marker {
            0xa0..=0xbf => {
                self.span(u32::from(marker & 0x1f)).map(|(start, end)| Node::String { start, end })?
            }
            0x00..=0x7f => Node::UInt(marker.into()),
            0x80..=0x8f => map(u32::from(marker & 0xf)),
            0x90..=0x9f => array(u32::from(marker & 0xf)),
            0xc0 => Node::Nil,
            0xc2 | 0xc3 => Node::Bool(marker == 0xc3),
            0xc4..=0xc6 | 0xd9..=0xdb => {
                let length = self.unsigned(if marker < 0xd9 { marker - 0xc4 } else { marker - 0xd9 })?;
                let (start, end) = self.span(length as u32)?;
                if marker < 0xd9 { Node::Binary { start, end } } else { Node::String { start, end } }
            }
            0xca => Node::Float(f32::from_be_bytes(self.take()?).into()),
            0xcb => Node::Float(f64::from_be_bytes(self.take()?)),
            0xcc..=0xcf => Node::UInt(self.unsigned(marker - 0xcc)?),
            0xd0..=0xd3 => {
                let unused = 64 - (8 << (marker - 0xd0));
                Node::Int((self.unsigned(marker - 0xd0)? << unused).cast_signed() >> unused)
            }
            0xdc | 0xdd => array(self.unsigned(marker - 0xdb)? as u32),
            0xde | 0xdf => map(self.unsigned(marker - 0xdd)? as u32),
            0xe0..=0xff => Node::Int(marker.cast_signed().into()),
            0xc1 | 0xc7..=0xc9 | 0xd4..=0xd8 => return Err(Error::UnsupportedType(self.at - 1)),
        })
    }

    fn unsigned(&mut self, log2_size: u8) -> Result<u64, Error> {
        Ok(match log2_size {
            0 => u8::from_be_bytes(self.take()?).into(),
            1 => u16::from_be_bytes(self.take()?).into(),
            2 => u32::from_be_bytes(self.take()?).into(),
            _ => u64::from_be_bytes(self.take()?),
        })
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let Some(bytes) = self.bytes.get(self.at..).and_then(<[u8]>::first_chunk) else {
            return Err(Error::CutOff(self.at));
        };
        self.at += N;
        Ok(*bytes)
    }

    #[inline(always)]
    fn span(&mut self, length: u32) -> Result<(u32, u32), Error> {
        let start = self.at;
        if self.bytes.len() - start < length as usize {
            return Err(Error::CutOff(start));
        }
        self.at += length as usize;
        Ok((start as u32, self.at as u32))
    }
}

impl Node {
    #[inline(always)]
    fn scalar(self, bytes: &[u8]) -> Option<Value<'_>> {
        Some(match self {
            Self::Nil => Value::Nil,
            Self::Bool(truth) => Value::Bool(truth),
            Self::Int(number) => Value::Int(number),
            Self::UInt(number) => Value::UInt(number),
            Self::Float(number) => Value::Float(number),
            Self::String { start, end } => Value::String(bytes.get(start as usize..end as usize)?),
            Self::Binary { start, end } => Value::Binary(bytes.get(start as usize..end as usize)?),
            Self::Array { .. } | Self::Map { .. } => return None,
        })
    }
}

impl<'a> Value<'a> {
    /// In a map, the value of a string key.
    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().find_map(|(name, value)| (name.as_bytes()? == key.as_bytes()).then_some(value))
    }

    /// Nothing, unless this is an array.
    pub fn items(self) -> Items<'a> {
        if let Self::Array(items) = self { items } else { Items::default() }
    }

    /// Nothing, unless this is a map.
    pub fn entries(self) -> Entries<'a> {
        if let Self::Map(entries) = self { entries } else { Entries::default() }
    }

    /// An integer that is not negative, however it is stored.
    pub fn as_u64(self) -> Option<u64> {
        match self {
            Self::UInt(number) => Some(number),
            Self::Int(number) => number.try_into().ok(),
            _ => None,
        }
    }

    /// Some producers write truth as a number.
    pub fn as_bool(self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(truth) } else { self.as_u64().map(|number| number != 0) }
    }

    /// The bytes of a string.
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        if let Self::String(bytes) = self { Some(bytes) } else { None }
    }

    /// A string that is UTF-8.
    pub fn as_str(self) -> Option<&'a str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    /// The order in which LLVM writes a map's keys: by type, then by value.
    #[inline]
    pub fn key_order(&self, other: &Self) -> Ordering {
        let rank = |value: &Self| match value {
            Self::Int(_) => 0,
            Self::UInt(_) => 1,
            Self::Nil => 2,
            Self::Bool(_) => 3,
            Self::Float(_) => 4,
            Self::String(_) => 5,
            Self::Binary(_) | Self::Array(_) | Self::Map(_) => 6,
        };
        match (self, other) {
            // Keys differ within a few bytes, sooner than a call to `memcmp` pays.
            (Self::String(left), Self::String(right)) | (Self::Binary(left), Self::Binary(right)) => {
                left.iter().cmp(right.iter())
            }
            (Self::Int(left), Self::Int(right)) => left.cmp(right),
            (Self::UInt(left), Self::UInt(right)) => left.cmp(right),
            (Self::Bool(left), Self::Bool(right)) => left.cmp(right),
            (Self::Float(left), Self::Float(right)) => left.total_cmp(right),
            _ => rank(self).cmp(&rank(other)),
        }
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Value<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Value<'a>> {
        let (node, rest) = self.nodes.split_first()?;
        self.nodes = rest;
        self.count -= 1;
        let mut children = |count: usize, descendants: u32| {
            Some(Self { bytes: self.bytes, nodes: self.nodes.split_off(..descendants as usize)?, count })
        };
        match *node {
            Node::Array { count, descendants } => children(count as usize, descendants).map(Value::Array),
            Node::Map { count, descendants, sorted } => {
                children(2 * count as usize, descendants).map(|items| Value::Map(Entries { items, sorted }))
            }
            scalar => scalar.scalar(self.bytes),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count, Some(self.count))
    }
}

impl ExactSizeIterator for Items<'_> {}

impl<'a> Iterator for Entries<'a> {
    type Item = (Value<'a>, Value<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.items.next()?, self.items.next()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.items.count / 2, Some(self.items.count / 2))
    }
}

impl ExactSizeIterator for Entries<'_> {}

impl<'a> Entries<'a> {
    /// Visits the entries in [`Value::key_order`].
    #[inline]
    pub fn for_each_sorted(self, mut visit: impl FnMut(Value<'a>, Value<'a>)) {
        if self.sorted {
            return self.for_each(|(key, value)| visit(key, value));
        }
        let mut entries: Vec<_> = self.collect();
        entries.sort_by(|(left, _), (right, _)| left.key_order(right));
        entries.into_iter().for_each(|(key, value)| visit(key, value));
    }

    fn has_repeated_key(self) -> bool {
        let (mut previous, mut repeats) = (None, false);
        self.for_each_sorted(|key, _| {
            repeats |= previous.replace(key).is_some_and(|previous| previous.key_order(&key).is_eq());
        });
        repeats
    }
}
