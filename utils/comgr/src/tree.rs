//! Metadata as comgr shows it: maps, lists and strings, in one array where any child is a step away.

use std::ops::Range;

use gfxobj::metadata::{Entries, Value};

use crate::ffi::{Failure, INVALID, Result, require};
use crate::handles::MOST_PARTS;

/// An object that was linked from several has a note from each, and these lists are joined.
const JOINED: [&str; 2] = ["amdhsa.kernels", "amdhsa.printf"];

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum Kind {
    Null,
    String,
    Map,
    List,
}

/// A kind, and a string's range of the text or the range of the children. A map's keys and values alternate.
///
/// As one word it stays in a register; with three fields, waiting on the stack was most of the work of building.
#[derive(Clone, Copy, Default)]
struct Node(u64);

const OFFSET_BITS: u32 = 31;

/// The root is node 0.
pub struct Tree {
    nodes: Vec<Node>,
    text: Vec<u8>,
    /// The addresses of what `text` starts with a copy of, so that a string there needs no copy of its own.
    source: Range<usize>,
    /// Whether truth is `true`, as from YAML, or `1`.
    spells_truth: bool,
}

impl Tree {
    /// Merges the roots of an object's notes. `source` is what most of their strings are slices of.
    pub fn new(roots: &[Value<'_>], source: &[u8], spells_truth: bool) -> Result<Self> {
        let (nodes, mut text) =
            (Vec::with_capacity(source.len() / 6), Vec::with_capacity(source.len() / 4 * 5));
        text.extend_from_slice(source);
        let source = source.as_ptr().addr()..source.as_ptr_range().end.addr();
        let mut tree = Self { nodes, text, source, spells_truth };
        tree.nodes.push(Node::default());
        tree.nodes[0] = match roots {
            [] => return Err(INVALID),
            [root] => tree.node(*root),
            _ => tree.merged(roots)?,
        };
        let fits = tree.nodes.len() <= MOST_PARTS && tree.text.len() < 1 << OFFSET_BITS;
        if fits { Ok(tree) } else { Err(Failure::OutOfResources) }
    }

    fn merged(&mut self, roots: &[Value<'_>]) -> Result<Node> {
        require(roots.iter().all(|root| matches!(root, Value::Map(_))))?;
        let mut entries = Vec::from_iter(roots.iter().flat_map(|root| root.entries()));
        entries.sort_by(|(left, _), (right, _)| left.key_order(right));
        let groups = Vec::from_iter(entries.chunk_by(|(left, _), (right, _)| left.key_order(right).is_eq()));
        let map = self.parent(Kind::Map, 2 * groups.len());
        for (index, group) in map.range().step_by(2).zip(groups) {
            let (key, first) = group[0];
            self.nodes[index] = self.node(key);
            self.nodes[index + 1] = if key.as_str().is_some_and(|key| JOINED.contains(&key)) {
                self.list(Vec::from_iter(group.iter().flat_map(|(_, list)| list.items())).into_iter())
            } else {
                self.node(first)
            };
        }
        Ok(map)
    }

    #[inline(always)]
    fn node(&mut self, value: Value<'_>) -> Node {
        match value {
            Value::Nil => Node::default(),
            Value::String(bytes) | Value::Binary(bytes) => self.string(bytes),
            Value::UInt(number) => self.string(itoa::Buffer::new().format(number).as_bytes()),
            Value::Int(number) => self.string(itoa::Buffer::new().format(number).as_bytes()),
            Value::Float(number) => self.string(format!("{number:.6}").as_bytes()),
            Value::Bool(truth) if self.spells_truth => self.string(truth.to_string().as_bytes()),
            Value::Bool(truth) => self.string(if truth { b"1" } else { b"0" }),
            Value::Array(items) => self.list(items),
            Value::Map(entries) => self.map(entries),
        }
    }

    fn map(&mut self, entries: Entries<'_>) -> Node {
        let map = self.parent(Kind::Map, 2 * entries.len());
        let mut index = map.range().start;
        entries.for_each_sorted(
            #[inline(always)]
            |key, value| {
                self.nodes[index] = self.node(key);
                self.nodes[index + 1] = self.node(value);
                index += 2;
            },
        );
        map
    }

    fn list<'a>(&mut self, items: impl ExactSizeIterator<Item = Value<'a>>) -> Node {
        let list = self.parent(Kind::List, items.len());
        for (index, item) in list.range().zip(items) {
            self.nodes[index] = self.node(item);
        }
        list
    }

    /// Makes room for the children.
    fn parent(&mut self, kind: Kind, children: usize) -> Node {
        let start = self.nodes.len();
        self.nodes.resize(start + children, Node::default());
        Node::new(kind, start..self.nodes.len())
    }

    #[inline(always)]
    fn string(&mut self, bytes: &[u8]) -> Node {
        let mut start = self.text.len();
        match bytes {
            _ if self.source.contains(&bytes.as_ptr().addr()) => {
                start = bytes.as_ptr().addr() - self.source.start
            }
            &[only] => self.text.push(only),
            _ => self.text.extend_from_slice(bytes),
        }
        Node::new(Kind::String, start..start + bytes.len())
    }

    #[inline]
    pub fn kind(&self, index: usize) -> Result<Kind> {
        self.nodes.get(index).map(|node| node.kind()).ok_or(INVALID)
    }

    /// The indices of the children of a node, which must be of this kind.
    #[inline]
    pub fn children(&self, index: usize, kind: Kind) -> Result<Range<usize>> {
        self.nodes.get(index).filter(|node| node.kind() == kind).map(|node| node.range()).ok_or(INVALID)
    }

    #[inline]
    pub fn text(&self, index: usize) -> Result<&[u8]> {
        self.text.get(self.children(index, Kind::String)?).ok_or(INVALID)
    }
}

impl Node {
    fn new(kind: Kind, range: Range<usize>) -> Self {
        Self(((kind as u64) << OFFSET_BITS | range.start as u64) << OFFSET_BITS | range.end as u64)
    }

    fn kind(self) -> Kind {
        match self.0 >> (2 * OFFSET_BITS) {
            0 => Kind::Null,
            1 => Kind::String,
            2 => Kind::Map,
            _ => Kind::List,
        }
    }

    fn range(self) -> Range<usize> {
        let offset = |bits: u64| (bits % (1 << OFFSET_BITS)) as usize;
        offset(self.0 >> OFFSET_BITS)..offset(self.0)
    }
}
