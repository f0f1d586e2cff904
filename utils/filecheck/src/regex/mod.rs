//! POSIX extended regular expressions, for many small patterns that are each used about once.
//!
//! General engines spend microseconds compiling to search quickly, and prefer the first alternative to
//! the longest. Here each `{{fragment}}` is compiled once per file into a few [`Atom`]s, and a
//! [`Search`] strings atoms and literal text together without compiling anything.

mod automaton;
mod memo;
mod search;
mod syntax;
#[cfg(test)]
mod tests;

use automaton::Automaton;
pub use search::{Haystack, Search, find_text};
use syntax::Node;
pub use syntax::{Assertion, SyntaxError};

#[derive(Clone, Copy, Default)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    const ALL: Self = Self([u64::MAX; 4]);

    fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::default();
        for byte in bytes {
            set.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
        }
        set
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// Every other byte, except the newline, which only a set that names it matches.
    fn negated(self) -> Self {
        Self(self.union(Self::of([b'\n'])).0.map(|word| !word))
    }
}

/// Between `min` and `max` bytes of one set.
pub struct Run {
    set: ByteSet,
    min: usize,
    max: Option<usize>,
}

/// A part of a match. From left to right, each takes the longest text that lets the others match.
pub enum Atom {
    Byte(u8),
    Assert(Assertion),
    Run(Run),
    Automaton(Automaton),
}

impl Atom {
    /// Any number of spaces.
    pub const SPACES: Self = Self::Run(Run { set: ByteSet([1 << b' ', 0, 0, 0]), min: 0, max: None });
}

/// With `fold_case`, the expression is to be matched against lower-case text.
pub fn compile(text: &[u8], fold_case: bool) -> Result<Vec<Atom>, SyntaxError> {
    let tree = syntax::parse(text, fold_case)?;
    if tree.referenced_groups != 0 {
        return Ok(vec![Atom::Automaton(Automaton::new(&tree.root, tree.referenced_groups)?)]);
    }
    let mut atoms = Vec::new();
    flatten(&tree.root, &mut atoms)?;
    Ok(atoms)
}

/// Parentheses alone do not make their contents one atom, as they do not in LLVM.
fn flatten(node: &Node, atoms: &mut Vec<Atom>) -> Result<(), SyntaxError> {
    let (single, min, max) = match node {
        Node::Sequence(parts) => return parts.iter().try_for_each(|part| flatten(part, atoms)),
        Node::Group(_, inner) => return flatten(inner, atoms),
        Node::Repeat { inner, min, max } => (&**inner, *min, *max),
        _ => (node, 1, Some(1)),
    };
    atoms.push(match (node, single) {
        (Node::Byte(byte), _) => Atom::Byte(*byte),
        (Node::Assert(assertion), _) => Atom::Assert(*assertion),
        (_, Node::Byte(byte)) => Atom::Run(Run { set: ByteSet::of([*byte]), min, max }),
        (_, Node::Set(set)) => Atom::Run(Run { set: *set, min, max }),
        _ => Atom::Automaton(Automaton::new(node, 0)?),
    });
    Ok(())
}

/// A search that passed its limit of work, which takes back-references or an enormous expression.
#[derive(Debug, PartialEq, Eq)]
pub struct TooMuchWork;
