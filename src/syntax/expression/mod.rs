//! Expressions: their tree, arithmetic, parser and printer.

mod function;
mod parse;
mod print;
mod sum;

use std::sync::Arc;

pub use function::Function;
pub use parse::{parse, parse_absolute, parse_primary};
pub use print::print_name;
pub(crate) use sum::quick_sum;

use crate::{Position, SyntaxError};

/// The most levels that an expression may have, which bounds all recursion over one.
pub const DEEPEST_EXPRESSION: u16 = gfxobj_limits::assembler::EXPRESSION_DEPTH;

/// A symbol, as the [`Symbols`] that gave it numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

/// Only an operation that cannot be computed yet allocates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    /// A known number.
    Constant(i64),
    /// A symbol's value, or what the specifier makes of it.
    Symbol(SymbolId, Option<Specifier>),
    /// The first symbol minus the second. Debug information is full of these.
    Difference(SymbolId, SymbolId),
    /// Any other operator or a function, with its operands.
    Operation(Arc<Operation>),
}

/// An inner node of an expression.
#[derive(Debug, PartialEq, Eq)]
pub struct Operation {
    /// What it computes.
    pub form: Form,
    depth: u16,
}

/// An operator or a function, with its operands.
#[derive(Debug, PartialEq, Eq)]
pub enum Form {
    /// With one operand.
    Unary(Unary, Expression),
    /// With a left and a right operand.
    Binary(Binary, [Expression; 2]),
    /// With any number of arguments.
    Call(Function, Box<[Expression]>),
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `~`
    Not,
    /// `!`
    LogicalNot,
}

/// An operator between its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `&`
    And,
    /// `|`
    Or,
    /// `!`
    OrNot,
    /// `^`
    Xor,
    /// `&&`
    LogicalAnd,
    /// `||`
    LogicalOr,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
}

/// What follows a symbol's `@`: which relocation gives its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Specifier {
    /// `@gotpcrel`
    GotPcRel,
    /// `@gotpcrel32@lo`
    GotPcRel32Lo,
    /// `@gotpcrel32@hi`
    GotPcRel32Hi,
    /// `@rel32@lo`
    Rel32Lo,
    /// `@rel32@hi`
    Rel32Hi,
    /// `@rel64`
    Rel64,
    /// `@abs32@lo`
    Abs32Lo,
    /// `@abs32@hi`
    Abs32Hi,
    /// `@abs64`
    Abs64,
}

/// What expressions and instructions need from an assembler.
pub trait Symbols {
    /// The constant that `name` stands for now, or else a reference to its symbol, which is made if new.
    fn refer(&mut self, name: &[u8], specifier: Option<Specifier>) -> Expression;

    /// The constant that [`refer`](Self::refer) would give. `None` is always right, but slower.
    fn constant(&mut self, _name: &[u8]) -> Option<i64> {
        None
    }

    /// A label for `.`, which is written at `position`.
    fn here(&mut self, position: Position) -> SymbolId;

    /// The next (`1f`) or the latest (`1b`) local label of this number.
    fn local_label(
        &mut self,
        number: u64,
        forward: bool,
        position: Position,
    ) -> Result<SymbolId, SyntaxError>;

    /// The value, if it follows from the variables set so far. Distances between labels do not count as
    /// known, so an instruction that holds one takes a literal.
    fn evaluate(&self, expression: &Expression) -> Option<i64>;

    /// Tells `.amdgcn.next_free_vgpr` and its kin what an instruction names.
    fn note_registers(&mut self, counts: RegisterCounts);
}

/// For each register file, the highest number named plus one; 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterCounts {
    /// Of the scalar registers.
    pub sgprs: u16,
    /// Of the vector registers.
    pub vgprs: u16,
    /// Of the accumulation registers.
    pub agprs: u16,
}

impl Expression {
    /// An expression that computes `form`.
    #[inline]
    pub fn operation(form: Form) -> Self {
        if let Form::Binary(Binary::Subtract, [Self::Symbol(end, None), Self::Symbol(start, None)]) = form {
            return Self::Difference(end, start);
        }
        let depth = form.operands().iter().map(Self::depth).max().unwrap_or(0).saturating_add(1);
        Self::Operation(Arc::new(Operation { form, depth }))
    }

    /// Applies `operator`, at once if both sides are constants.
    pub fn binary(self, operator: Binary, right: impl Into<Self>) -> Self {
        let right = right.into();
        match self.constant().zip(right.constant()).and_then(|(left, right)| operator.apply(left, right)) {
            Some(value) => Self::Constant(value),
            None => Self::operation(Form::Binary(operator, [self, right])),
        }
    }

    /// The number, if the expression is one.
    #[inline]
    pub fn constant(&self) -> Option<i64> {
        if let Self::Constant(value) = *self { Some(value) } else { None }
    }

    /// What it computes, if it is an [`Operation`].
    pub fn form(&self) -> Option<&Form> {
        if let Self::Operation(operation) = self { Some(&operation.form) } else { None }
    }

    /// Calls `visit` with each symbol, from left to right.
    pub fn for_each_symbol(&self, visit: &mut impl FnMut(SymbolId)) {
        match self {
            Self::Constant(_) => {}
            Self::Symbol(symbol, _) => visit(*symbol),
            Self::Difference(end, start) => [*end, *start].into_iter().for_each(visit),
            Self::Operation(operation) => {
                operation.form.operands().iter().for_each(|operand| operand.for_each_symbol(visit));
            }
        }
    }

    fn depth(&self) -> u16 {
        match self {
            Self::Constant(_) | Self::Symbol(..) => 0,
            Self::Difference(..) => 1,
            Self::Operation(operation) => operation.depth,
        }
    }
}

impl From<i64> for Expression {
    fn from(value: i64) -> Self {
        Self::Constant(value)
    }
}

impl From<SymbolId> for Expression {
    fn from(symbol: SymbolId) -> Self {
        Self::Symbol(symbol, None)
    }
}

impl Form {
    /// From left to right.
    pub fn operands(&self) -> &[Expression] {
        match self {
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => operands,
            Self::Call(_, arguments) => arguments,
        }
    }
}

impl Unary {
    /// The operator's result.
    pub fn apply(self, value: i64) -> i64 {
        match self {
            Self::Plus => value,
            Self::Minus => value.wrapping_neg(),
            Self::Not => !value,
            Self::LogicalNot => (value == 0).into(),
        }
    }
}

impl Binary {
    /// `None` for a division by zero. As in GNU as, a true comparison is -1.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        let comparison = |holds: bool| -i64::from(holds);
        Some(match self {
            Self::Divide | Self::Remainder if right == 0 => return None,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::OrNot => left | !right,
            Self::Xor => left ^ right,
            Self::LogicalAnd => (left != 0 && right != 0).into(),
            Self::LogicalOr => (left != 0 || right != 0).into(),
            Self::Equal => comparison(left == right),
            Self::NotEqual => comparison(left != right),
            Self::Less => comparison(left < right),
            Self::LessEqual => comparison(left <= right),
            Self::Greater => comparison(left > right),
            Self::GreaterEqual => comparison(left >= right),
        })
    }
}

impl Specifier {
    const NAMES: [(Self, &'static str); 9] = [
        (Self::GotPcRel, "gotpcrel"),
        (Self::GotPcRel32Lo, "gotpcrel32@lo"),
        (Self::GotPcRel32Hi, "gotpcrel32@hi"),
        (Self::Rel32Lo, "rel32@lo"),
        (Self::Rel32Hi, "rel32@hi"),
        (Self::Rel64, "rel64"),
        (Self::Abs32Lo, "abs32@lo"),
        (Self::Abs32Hi, "abs32@hi"),
        (Self::Abs64, "abs64"),
    ];

    /// As source spells it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    fn by_name(name: &[u8]) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| name.eq_ignore_ascii_case(known.as_bytes())).map(|entry| entry.0)
    }
}
