//! The description as it was written.

use indexmap::{IndexMap, IndexSet};

/// An index into [`Description::families`].
pub type FamilyId = usize;
/// One bit for each of [`Description::tags`].
pub type Tags = u32;
/// One bit for each of [`Description::traits`].
pub type Traits = u128;

#[derive(Default)]
pub struct Description {
    pub families: IndexMap<String, Family>,
    /// Each mode, with the first family that has it.
    pub modes: IndexMap<String, FamilyId>,
    /// Each tag, with its documentation.
    pub tags: IndexMap<String, String>,
    pub tag_sets: IndexMap<String, Tags>,
    pub types: IndexMap<String, Type>,
    pub roles: IndexMap<String, Tags>,
    /// Traits have documentation; switches, which the library never sees, have none.
    pub traits: IndexMap<String, Option<String>>,
    pub groups: IndexSet<String>,
    pub formats: IndexMap<String, History<Option<Format>>>,
    pub parts: IndexMap<String, Vec<Line>>,
    pub forms: Vec<Form>,
    pub profiles: Vec<Profile>,
    /// Other names that the assembler takes, each with the mnemonic that it stands for.
    pub aliases: Vec<Alias>,
}

pub struct Family {
    pub rust_name: String,
    pub parent: Option<FamilyId>,
}

/// A value holds for a family and its descendants, until a descendant gives another.
pub struct History<T>(pub Vec<(FamilyId, T)>);

#[derive(Clone, Copy)]
pub struct Type {
    pub registers: u8,
    pub tags: Tags,
}

/// A run of bits in an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    pub at: u32,
    pub width: u32,
}

#[derive(Clone, Default)]
pub struct Format {
    pub fields: IndexMap<String, Field>,
    pub width: u32,
    /// The bits that must be one.
    pub ones: u128,
    pub ignored: u128,
}

/// A field's name, or some bits of it: `neg`, `neg.1`, `offset.8-15`. `0` is a bit that is always zero.
#[derive(Clone, PartialEq, Eq)]
pub struct FieldName {
    pub name: String,
    pub bits: Option<Field>,
}

/// One way to encode the instructions of some groups.
pub struct Form {
    pub encoding: String,
    pub groups: Vec<String>,
    /// Joined end to end; `*` is the format named like the row's group.
    pub formats: Vec<String>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub place: String,
    pub action: Action,
    /// Holds if every inner list has a term that holds.
    pub condition: Vec<Vec<Term>>,
}

pub struct Term {
    pub wanted: bool,
    pub test: Test,
}

pub enum Test {
    Family(FamilyId),
    Mode(usize),
    Trait(usize),
    Group(String),
    /// The profile has this role (any, if `None`) with all of these tags.
    Role(Option<usize>, Tags),
    /// An earlier `set` or `each` gave the field a value other than zero.
    Field(FieldName),
}

pub enum Action {
    /// Drops the form unless the line's condition holds.
    Need,
    Use(String),
    Is(usize),
    Suffix(String),
    OpcodeField(FieldName),
    OpcodeOffset(u32),
    Set(FieldName, u128),
    /// Makes one form for each value; `None` leaves the field free.
    Each(FieldName, Vec<Option<u128>>),
    Default(FieldName, u128),
    Ignore(Vec<FieldName>),
    Operand {
        role: usize,
        shape: Option<Shape>,
        kind: String,
        field: Option<FieldName>,
        options: Options,
    },
    With(Option<usize>, Options),
    Modifier(Modifier),
    /// The next form describes a second instruction in the same words.
    Pair,
    /// An operand code that the shorter form has no meaning for announces this one.
    Escaped,
}

/// The fields that an operand may have besides its own.
pub const SIDE_FIELDS: [&str; 5] = ["neg", "abs", "sext", "half", "switch"];

#[derive(Default)]
pub struct Options {
    pub tags: Tags,
    pub side_fields: [Option<FieldName>; SIDE_FIELDS.len()],
    pub scale: Option<u8>,
    pub wider: bool,
}

pub struct Modifier {
    pub name: String,
    pub style: String,
    pub fields: Vec<FieldName>,
    pub always: bool,
    pub default: u8,
    pub most: Option<u8>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub ty: usize,
    /// In wave64, then in wave32.
    pub registers: [u8; 2],
    pub tags: Tags,
}

pub struct Profile {
    pub operands: Vec<(usize, Shape)>,
    pub traits: Vec<TraitUse>,
    pub rows: Vec<Row>,
}

pub struct TraitUse {
    pub index: usize,
    /// `None` for every family.
    pub history: Option<History<bool>>,
}

pub struct Row {
    pub place: String,
    pub history: History<Option<Opcode>>,
    pub traits: Vec<TraitUse>,
}

pub struct Opcode {
    pub mnemonic: String,
    pub group: String,
    pub number: u32,
}

pub struct Alias {
    pub place: String,
    pub name: String,
    pub mnemonic: String,
    pub history: History<bool>,
}

impl Description {
    /// The family and its ancestors, nearest first.
    fn lineage(&self, family: FamilyId) -> impl Iterator<Item = FamilyId> {
        std::iter::successors(Some(family), |&family| self.families[family].parent)
    }

    pub fn descends(&self, family: FamilyId, ancestor: FamilyId) -> bool {
        self.lineage(family).any(|older| older == ancestor)
    }

    /// The values that `history` has had up to `family`, newest first.
    pub fn past<'a, T>(&self, history: &'a History<T>, family: FamilyId) -> impl Iterator<Item = &'a T> {
        self.lineage(family)
            .filter_map(|older| history.0.iter().find(|(from, _)| *from == older).map(|(_, value)| value))
    }

    pub fn at<'a, T>(&self, history: &'a History<T>, family: FamilyId) -> Option<&'a T> {
        self.past(history, family).next()
    }

    pub fn traits_at(&self, uses: &[TraitUse], family: FamilyId) -> Traits {
        uses.iter()
            .filter(|used| {
                used.history.as_ref().is_none_or(|history| self.at(history, family) == Some(&true))
            })
            .fold(0, |traits, used| traits | 1 << used.index)
    }

    pub fn family_name(&self, family: FamilyId) -> String {
        format!("gfx{}", self.families.get_index(family).map_or("", |(name, _)| name))
    }
}

impl Field {
    /// `value` in this field's place. Only the first four words can hold fixed or ignored bits.
    pub fn holding(self, value: u128) -> u128 {
        value.checked_shl(self.at).unwrap_or(0)
    }

    pub fn mask(self) -> u128 {
        self.holding(self.largest())
    }

    pub fn largest(self) -> u128 {
        1u128.checked_shl(self.width).unwrap_or(0).wrapping_sub(1)
    }
}

impl Format {
    /// This format followed by `next`.
    pub fn then(mut self, next: &Self) -> Self {
        let at = self.width;
        let moved = |(name, field): (&String, &Field)| (name.clone(), Field { at: field.at + at, ..*field });
        self.fields.extend(next.fields.iter().map(moved));
        self.ones |= next.ones << at;
        self.ignored |= next.ignored << at;
        self.width += next.width;
        self
    }

    pub fn find(&self, name: &FieldName) -> Option<Field> {
        if name.name == "0" {
            return Some(Field::default());
        }
        let field = *self.fields.get(&name.name)?;
        match name.bits {
            Some(bits) => {
                (bits.at + bits.width <= field.width).then_some(Field { at: field.at + bits.at, ..bits })
            }
            None => Some(field),
        }
    }
}
