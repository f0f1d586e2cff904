//! Symbols: labels, variables, and what directives say of them.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};

use foldhash::HashMap;
use gfxobj_syntax::expression::{Expression, RegisterCounts, Specifier, SymbolId, Symbols};
use gfxobj_syntax::{Position, SyntaxError};
use hashbrown::HashTable;
use object::elf::{SymbolBind, SymbolType, SymbolVisibility};

use crate::directives::Linking;
use crate::evaluate::Labels;
use crate::sections::Location;
use crate::{Assembler, Home, Result, lossy};

#[derive(Clone, Default)]
pub(crate) struct Entry {
    /// In the table's `names`.
    name: Range<usize>,
    pub definition: Definition,
    pub binding: Option<SymbolBind>,
    pub kind: SymbolType,
    pub visibility: SymbolVisibility,
    pub size: Option<Box<(Expression, Position)>>,
    /// Its rank in the object's symbol table, which it gets when a statement first uses or defines it.
    pub rank: Option<u32>,
    /// Whether an expression holds it, so that a new value needs a new entry.
    referenced: bool,
    /// Whether it stays out of the symbol table, unless a relocation needs it.
    pub is_temporary: bool,
}

#[derive(Clone, Default)]
pub(crate) enum Definition {
    #[default]
    Undefined,
    Label(Location),
    Variable {
        value: Expression,
        position: Position,
        redefinable: bool,
    },
    /// Once the layout is done; also common and LDS symbols, whose value is their alignment.
    Placed {
        home: Home,
        value: u64,
    },
}

#[derive(Default)]
struct LocalLabel {
    latest: Option<SymbolId>,
    /// With the place of its first use.
    next: Option<(SymbolId, Position)>,
}

#[derive(Default)]
pub(crate) struct SymbolTable {
    entries: Vec<Entry>,
    names: Vec<u8>,
    /// With their names' hashes, so that growing it reads no name.
    by_name: HashTable<(u32, SymbolId)>,
    hasher: foldhash::fast::RandomState,
    local_labels: HashMap<u64, LocalLabel>,
    /// Where the latest `.` is written, and its label. An expression may be parsed twice.
    latest_dot: Option<(Position, Location, SymbolId)>,
    ranked: u32,
    unnamed: u32,
    /// Whether `.addrsig` asked for a list of the symbols whose address matters, and that list.
    pub lists_significant: bool,
    pub significant: Vec<SymbolId>,
    /// The names that `.weakref` made.
    pub weak_references: Vec<SymbolId>,
    pub linking: Linking,
}

impl Entry {
    pub fn is_variable(&self) -> bool {
        matches!(self.definition, Definition::Variable { .. })
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.definition, Definition::Undefined)
    }

    #[inline]
    pub fn constant(&self) -> Option<i64> {
        if let Definition::Variable { value, .. } = &self.definition { value.constant() } else { None }
    }
}

impl Index<SymbolId> for SymbolTable {
    type Output = Entry;

    fn index(&self, symbol: SymbolId) -> &Entry {
        &self.entries[symbol.0 as usize]
    }
}

impl IndexMut<SymbolId> for SymbolTable {
    fn index_mut(&mut self, symbol: SymbolId) -> &mut Entry {
        &mut self.entries[symbol.0 as usize]
    }
}

impl SymbolTable {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = SymbolId> + use<> {
        (0..self.entries.len() as u32).map(SymbolId)
    }

    #[inline]
    pub fn name(&self, symbol: SymbolId) -> &[u8] {
        &self.names[self[symbol].name.clone()]
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let named = |name: &[u8]| self.named(name, self.hash(name));
        named(name).or_else(|| named(&unescaped(name)?))
    }

    #[inline]
    fn hash(&self, name: &[u8]) -> u32 {
        self.hasher.hash_one(name) as u32
    }

    #[inline]
    fn named(&self, name: &[u8], hash: u32) -> Option<SymbolId> {
        let is_it = |&(own, symbol): &(u32, SymbolId)| own == hash && self.name(symbol) == name;
        self.by_name.find(widened(hash), is_it).map(|&(_, symbol)| symbol)
    }

    #[inline]
    pub fn constant(&self, name: &[u8]) -> Option<i64> {
        self[self.named(name, self.hash(name))?].constant()
    }

    #[inline]
    pub fn intern(&mut self, name: &[u8]) -> SymbolId {
        let hash = self.hash(name);
        self.named(name, hash).unwrap_or_else(|| match unescaped(name) {
            Some(name) => {
                let hash = self.hash(&name);
                self.named(&name, hash).unwrap_or_else(|| self.add_named(&name, hash))
            }
            None => self.add_named(name, hash),
        })
    }

    fn add_named(&mut self, name: &[u8], hash: u32) -> SymbolId {
        let symbol = self.unlisted(name);
        self.by_name.insert_unique(widened(hash), (hash, symbol), |&(own, _)| widened(own));
        symbol
    }

    #[inline]
    fn add(&mut self, entry: Entry) -> SymbolId {
        self.entries.push(entry);
        SymbolId(self.entries.len() as u32 - 1)
    }

    /// A symbol that no name finds.
    #[inline]
    pub fn unlisted(&mut self, name: &[u8]) -> SymbolId {
        let start = self.names.len();
        self.names.extend_from_slice(name);
        self.add(Entry {
            name: start..self.names.len(),
            is_temporary: name.starts_with(b".L"),
            ..Entry::default()
        })
    }

    /// A symbol whose name serves only the text output.
    pub fn temporary(&mut self) -> SymbolId {
        loop {
            let name = [b".Ltmp", itoa::Buffer::new().format(self.unnamed).as_bytes()].concat();
            self.unnamed += 1;
            if self.find(&name).is_none() {
                return self.unlisted(&name);
            }
        }
    }

    #[inline]
    pub fn rank(&mut self, symbol: SymbolId) -> &mut Entry {
        let entry = &mut self.entries[symbol.0 as usize];
        if entry.rank.is_none() {
            entry.rank = Some(self.ranked);
            self.ranked += 1;
        }
        entry
    }

    pub fn rank_all_in(&mut self, expression: &Expression) {
        expression.for_each_symbol(&mut |symbol| self.rank(symbol).referenced = true);
    }

    /// The entry to give a variable's next value. Expressions that hold the old one keep its old value.
    fn successor(&mut self, symbol: SymbolId) -> SymbolId {
        let entry = &mut self[symbol];
        entry.rank = None;
        if !entry.referenced {
            return symbol;
        }
        let successor = Entry { referenced: false, ..entry.clone() };
        entry.is_temporary = true;
        let (hash, successor) = (self.hash(self.name(symbol)), self.add(successor));
        if let Some(listed) = self.by_name.find_mut(widened(hash), |&(_, other)| other == symbol) {
            listed.1 = successor;
        }
        successor
    }

    /// The label that `number:` is about to define.
    pub fn next_local_label(&mut self, number: u64) -> SymbolId {
        let awaited = self.local_labels.get_mut(&number).and_then(|label| label.next.take());
        let symbol = awaited.map_or_else(|| self.temporary(), |(symbol, _)| symbol);
        self.local_labels.entry(number).or_default().latest = Some(symbol);
        symbol
    }

    /// The places of forward references that no label has answered.
    pub fn awaited_local_labels(&self) -> Vec<Position> {
        let mut places: Vec<_> = self.local_labels.values().filter_map(|label| Some(label.next?.1)).collect();
        places.sort_unstable();
        places
    }
}

/// The table looks at both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// A name from between quotes without the backslashes before its quotes and backslashes, if it has any.
fn unescaped(name: &[u8]) -> Option<Vec<u8>> {
    name.contains(&b'\\').then(|| lossy(name).replace("\\\"", "\"").replace("\\\\", "\\").into_bytes())
}

impl Assembler<'_> {
    /// Puts `label` at the current place.
    pub(crate) fn define_label(&mut self, label: SymbolId, position: Position) -> Result {
        let label = match self.symbols[label].definition {
            Definition::Undefined => label,
            Definition::Variable { redefinable: true, .. } => self.succeed(label),
            _ => {
                let name = lossy(self.symbols.name(label));
                return Err(SyntaxError::new(position, format!("symbol '{name}' is already defined")));
            }
        };
        self.symbols.rank(label).definition = Definition::Label(self.sections.here());
        self.echo_expression(&[], &label.into(), ":\n");
        Ok(())
    }

    /// Sets a variable. `position` is that of the value.
    pub(crate) fn assign(
        &mut self,
        name: &[u8],
        value: Expression,
        position: Position,
        redefinable: bool,
    ) -> Result {
        let symbol = self.symbols.intern(name);
        let symbol = match self.symbols[symbol].definition {
            Definition::Undefined => symbol,
            Definition::Variable { redefinable: true, .. } if redefinable => self.succeed(symbol),
            _ => return Err(SyntaxError::new(position, format!("redefinition of '{}'", lossy(name)))),
        };
        echo!(self, ".set {}, {}", self.shown(&symbol.into()), self.shown(&value));
        self.symbols.rank(symbol);
        if value.constant().is_none() {
            self.symbols.rank_all_in(&value);
            self.sources.keep();
        }
        self.symbols[symbol].definition = Definition::Variable { value, position, redefinable };
        Ok(())
    }

    fn succeed(&mut self, variable: SymbolId) -> SymbolId {
        let successor = self.symbols.successor(variable);
        if successor != variable {
            self.target.follow(variable, successor);
        }
        successor
    }
}

impl Symbols for Assembler<'_> {
    #[inline]
    fn refer(&mut self, name: &[u8], specifier: Option<Specifier>) -> Expression {
        let symbol = self.symbols.intern(name);
        let entry = &mut self.symbols[symbol];
        match entry.constant() {
            Some(value) if specifier.is_none() => Expression::Constant(value),
            _ => {
                entry.referenced = true;
                Expression::Symbol(symbol, specifier)
            }
        }
    }

    #[inline]
    fn constant(&mut self, name: &[u8]) -> Option<i64> {
        self.symbols.constant(name)
    }

    fn here(&mut self, position: Position) -> SymbolId {
        let location = self.sections.here();
        if let Some((_, _, label)) =
            self.symbols.latest_dot.filter(|dot| (dot.0, dot.1) == (position, location))
        {
            return label;
        }
        let label = self.symbols.temporary();
        self.symbols.latest_dot = Some((position, location, label));
        let defined = self.define_label(label, position);
        self.check(defined);
        label
    }

    fn local_label(&mut self, number: u64, forward: bool, position: Position) -> Result<SymbolId> {
        let known = self.symbols.local_labels.entry(number).or_default();
        if !forward {
            return known.latest.ok_or_else(|| SyntaxError::new(position, "directional label undefined"));
        }
        if let Some((label, _)) = known.next {
            return Ok(label);
        }
        let label = self.symbols.temporary();
        self.symbols.local_labels.entry(number).or_default().next = Some((label, position));
        self.sources.keep();
        Ok(label)
    }

    #[inline]
    fn evaluate(&self, expression: &Expression) -> Option<i64> {
        match *expression {
            Expression::Symbol(symbol, _) if !self.symbols[symbol].is_variable() => None,
            _ => self.value_of(expression, Labels::Unplaced).ok()?.absolute(),
        }
    }

    #[inline]
    fn note_registers(&mut self, counts: RegisterCounts) {
        self.count_registers(counts);
    }
}
