//! Numeric blocks: `[[#%FORMAT, NAME: == EXPRESSION]]`, of which every part is optional.

use gfxobj_limits::filecheck::{DEPTH, PRODUCT_BITS};
use num_bigint::BigInt;

use crate::number::{Format, Notation, parse_integer};
use crate::source::{Error, lossy, trim_end, trim_start};
use crate::variables::{Names, Value, Values, Variable, split_name};

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
}

impl Operator {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"add" => Self::Add,
            b"sub" => Self::Subtract,
            b"mul" => Self::Multiply,
            b"div" => Self::Divide,
            b"max" => Self::Max,
            b"min" => Self::Min,
            _ => return None,
        })
    }

    fn apply(self, left: BigInt, right: BigInt) -> Option<BigInt> {
        match self {
            Self::Add => Some(left + right),
            Self::Subtract => Some(left - right),
            Self::Multiply => (left.bits() + right.bits() <= PRODUCT_BITS).then(|| left * right),
            Self::Divide => left.checked_div(&right),
            Self::Max => Some(left.max(right)),
            Self::Min => Some(left.min(right)),
        }
    }
}

enum Term<'a> {
    Constant(BigInt),
    /// With the name as it stands in the pattern.
    Variable(Variable, &'a [u8]),
    Apply(Operator),
}

/// In postfix order.
pub struct Expression<'a>(Vec<Term<'a>>);

impl<'a> Expression<'a> {
    /// On failure, adds to `errors`; `at` is the place to blame for an overflow.
    pub fn evaluate(&self, values: &Values<'_>, at: &'a [u8], errors: &mut Vec<Error<'a>>) -> Option<BigInt> {
        let earlier_errors = errors.len();
        let mut stack = Vec::new();
        let mut top = None;
        for term in &self.0 {
            let operand = match term {
                Term::Constant(value) => Some(value.clone()),
                Term::Variable(variable, name) => match values.get(*variable) {
                    Some(Value::Number(value)) => Some(value.clone()),
                    _ => {
                        errors.push(undefined(name));
                        None
                    }
                },
                Term::Apply(operator) => {
                    let operands = stack.pop().flatten().zip(top.flatten());
                    top = Some(operands.and_then(|(left, right)| operator.apply(left, right)));
                    continue;
                }
            };
            stack.extend(top.replace(operand));
        }
        let value = top.flatten();
        if value.is_none() && errors.len() == earlier_errors {
            errors.push(overflow(at));
        }
        value
    }
}

pub fn undefined(name: &[u8]) -> Error<'_> {
    Error::new(name, format!("undefined variable: {}", lossy(name)))
}

pub fn overflow(at: &[u8]) -> Error<'_> {
    Error::new(at, "unable to substitute variable or numeric expression: overflow error")
}

pub struct NumericBlock<'a> {
    pub format: Format,
    pub defines: Option<Variable>,
    pub expression: Option<Expression<'a>>,
}

/// Where a block stands.
pub struct Scope<'a, 's> {
    pub names: &'s mut Names<'a>,
    /// The number of the pattern, which may not use a variable that it introduces.
    pub pattern: Option<usize>,
    /// Gives the value of `@LINE`, which the command line lacks.
    pub line: &'s mut dyn FnMut() -> Option<usize>,
}

type Result<'a, T> = std::result::Result<T, Error<'a>>;

/// The format that an expression's variables imply, or their disagreement, which an explicit format settles.
type Implied<'a> = Result<'a, Option<Format>>;

/// Parses the text after `#`.
pub fn parse_block<'a>(text: &'a [u8], scope: Scope<'a, '_>) -> Result<'a, NumericBlock<'a>> {
    let mut parser = Parser { rest: text, scope, terms: Vec::new(), depth: 0 };
    let (explicit, precision) = match text.iter().position(|&byte| byte == b',' || byte == b'(') {
        Some(comma) if text[comma] == b',' => {
            parser.rest = &text[comma + 1..];
            parse_format(&text[..comma])?
        }
        _ => (None, 0),
    };
    let definition = parser.rest.iter().position(|&byte| byte == b':').map(|colon| {
        let definition = &parser.rest[..colon];
        parser.rest = &parser.rest[colon + 1..];
        definition
    });
    let constrained = parser.eat("==");
    parser.rest = trim_end(trim_start(parser.rest));
    let implied = match parser.rest {
        [] if constrained => return parser.fail("empty numeric expression should not have a constraint"),
        [] => Ok(None),
        _ => parser.sum(b"", !constrained)?,
    };
    let format = match explicit {
        Some(format) => format,
        None => implied?.unwrap_or(Format { precision, ..Format::default() }),
    };
    let defines = definition.map(|text| parser.define(trim_start(text), format)).transpose()?;
    let expression = (!parser.terms.is_empty()).then_some(Expression(parser.terms));
    Ok(NumericBlock { format, defines, expression })
}

/// Parses the older `[[@LINE]]`, `[[@LINE+N]]` and `[[@LINE-N]]`.
pub fn parse_line_offset<'a>(text: &'a [u8], scope: Scope<'a, '_>) -> Result<'a, NumericBlock<'a>> {
    let mut parser = Parser { rest: text, scope, terms: Vec::new(), depth: 0 };
    let name;
    (name, parser.rest) = split_name(text)?;
    if parser.rest.starts_with(b"(") {
        return Err(Error::new(name, "unexpected function call"));
    }
    parser.variable(name)?;
    if !parser.rest.is_empty() {
        let operator = parser.operator()?;
        if parser.rest.starts_with(b"(") {
            return parser.fail("parenthesized expression not permitted here");
        }
        parser.constant(Some(10), false)?;
        parser.terms.push(Term::Apply(operator));
    }
    if !parser.rest.is_empty() {
        return parser.fail(format!("unexpected characters at end of expression '{}'", lossy(parser.rest)));
    }
    Ok(NumericBlock { format: Format::default(), defines: None, expression: Some(Expression(parser.terms)) })
}

/// The format, if it has a letter, and the precision.
fn parse_format(text: &[u8]) -> Result<'_, (Option<Format>, u16)> {
    const INVALID: &str = "invalid matching format specification in expression";
    let text = trim_end(trim_start(text));
    let flags = text.strip_prefix(b"%").ok_or_else(|| Error::new(text, INVALID))?;
    let prefixed = flags.starts_with(b"#");
    let mut rest = &flags[usize::from(prefixed)..];
    let mut precision = 0;
    if let [b'.', number @ ..] = rest {
        let digits;
        (digits, rest) = number.split_at(number.iter().take_while(|byte| byte.is_ascii_digit()).count());
        precision =
            lossy(digits).parse().map_err(|_| Error::new(number, "invalid precision in format specifier"))?;
    }
    let mut notation = None;
    if let [letter, after @ ..] = rest {
        let named = Notation::ALL.into_iter().find(|notation| notation.letter() == *letter);
        notation = Some(named.ok_or_else(|| Error::new(rest, "invalid format specifier in expression"))?);
        rest = trim_start(after);
    }
    if prefixed && notation.is_none_or(|notation| notation.radix() != 16) {
        return Err(Error::new(flags, "alternate form only supported for hex values"));
    }
    if !rest.is_empty() {
        return Err(Error::new(rest, INVALID));
    }
    Ok((notation.map(|notation| Format { notation, precision, prefixed }), precision))
}

struct Parser<'a, 's> {
    rest: &'a [u8],
    scope: Scope<'a, 's>,
    terms: Vec<Term<'a>>,
    depth: usize,
}

impl<'a> Parser<'a, '_> {
    fn fail<T>(&self, message: impl Into<String>) -> Result<'a, T> {
        Err(Error::new(self.rest, message))
    }

    fn skip_blanks(&mut self) -> &'a [u8] {
        self.rest = trim_start(self.rest);
        self.rest
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks().strip_prefix(token.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    /// The text from `start` up to what is still unread.
    fn since(&self, start: &'a [u8]) -> &'a [u8] {
        trim_end(&start[..start.len() - self.rest.len()])
    }

    /// Operands joined by `+` and `-`, up to one of `closers` or the end.
    fn sum(&mut self, closers: &[u8], may_be_constraint: bool) -> Result<'a, Implied<'a>> {
        let start = self.skip_blanks();
        let mut implied = self.operand(may_be_constraint)?;
        while self.skip_blanks().first().is_some_and(|next| !closers.contains(next)) {
            let left = (self.since(start), implied);
            let operator = self.operator()?;
            let right_start = self.rest;
            let right = self.operand(false)?;
            self.terms.push(Term::Apply(operator));
            implied = agree(self.since(start), left, (self.since(right_start), right));
        }
        Ok(implied)
    }

    fn operator(&mut self) -> Result<'a, Operator> {
        let operator = if self.eat("+") {
            Operator::Add
        } else if self.eat("-") {
            Operator::Subtract
        } else {
            let symbol = lossy(self.rest).chars().next().unwrap_or(' ');
            return self.fail(format!("unsupported operation '{symbol}'"));
        };
        if self.skip_blanks().is_empty() { self.fail("missing operand in expression") } else { Ok(operator) }
    }

    fn operand(&mut self, may_be_constraint: bool) -> Result<'a, Implied<'a>> {
        if self.depth == DEPTH {
            return self.fail("expression is too deeply nested");
        }
        self.depth += 1;
        let start = self.rest;
        let implied = if self.eat("(") {
            self.parenthesized()?
        } else if let Ok((name, rest)) = split_name(start) {
            self.rest = rest;
            if self.eat("(") { self.call(name, start)? } else { Ok(Some(self.variable(name)?)) }
        } else {
            self.constant(None, may_be_constraint)?;
            Ok(None)
        };
        self.depth -= 1;
        Ok(implied)
    }

    fn parenthesized(&mut self) -> Result<'a, Implied<'a>> {
        if self.skip_blanks().is_empty() {
            return self.fail("missing operand in expression");
        }
        let implied = self.sum(b")", false)?;
        if self.eat(")") { Ok(implied) } else { self.fail("missing ')' at end of nested expression") }
    }

    fn call(&mut self, name: &'a [u8], start: &'a [u8]) -> Result<'a, Implied<'a>> {
        let operator = Operator::named(name)
            .ok_or_else(|| Error::new(name, format!("call to undefined function '{}'", lossy(name))))?;
        let mut arguments = Vec::new();
        let mut more = !matches!(self.skip_blanks(), [] | [b')', ..]);
        while more {
            let argument = self.rest;
            if let [b',' | b')', ..] = argument {
                return self.fail("missing argument");
            }
            let implied = self.sum(b",)", false)?;
            arguments.push((self.since(argument), implied));
            more = self.eat(",") && !self.skip_blanks().is_empty();
        }
        if !self.eat(")") {
            return self.fail("missing ')' at end of call expression");
        }
        self.terms.push(Term::Apply(operator));
        match <[_; 2]>::try_from(arguments) {
            Ok([left, right]) => Ok(agree(self.since(start), left, right)),
            Err(given) => {
                let message =
                    format!("function '{}' takes 2 arguments but {} given", lossy(name), given.len());
                Err(Error::new(name, message))
            }
        }
    }

    fn variable(&mut self, name: &'a [u8]) -> Result<'a, Format> {
        if name == b"@LINE"
            && let Some(line) = (self.scope.line)()
        {
            self.terms.push(Term::Constant(line.into()));
            return Ok(Format::default());
        }
        if name.starts_with(b"@") && name != b"@LINE" {
            return Err(Error::new(name, format!("invalid pseudo numeric variable '{}'", lossy(name))));
        }
        let (variable, declaration) = self.scope.names.declare(name);
        if declaration.introduced_by.is_some() && declaration.introduced_by == self.scope.pattern {
            let message =
                format!("numeric variable '{}' defined earlier in the same CHECK directive", lossy(name));
            return Err(Error::new(name, message));
        }
        self.terms.push(Term::Variable(variable, name));
        Ok(*declaration.format.get_or_insert_default())
    }

    /// Without a `radix`, the number's prefix gives it.
    fn constant(&mut self, radix: Option<u32>, may_be_constraint: bool) -> Result<'a, ()> {
        let unsigned = self.rest.strip_prefix(b"-").unwrap_or(self.rest);
        let (radix, number) = match (radix, unsigned) {
            (Some(radix), _) => (radix, unsigned),
            (_, [b'0', b'x' | b'X', number @ ..]) => (16, number),
            (_, [b'0', b'b' | b'B', number @ ..]) => (2, number),
            (_, [b'0', b'o', number @ ..]) => (8, number),
            (_, [b'0', b'0'..=b'9', ..]) => (8, &unsigned[1..]),
            _ => (10, unsigned),
        };
        let (digits, rest) =
            number.split_at(number.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count());
        let Some(value) = parse_integer(digits, radix) else {
            let or_constraint = if may_be_constraint { "matching constraint or " } else { "" };
            return self.fail(format!("invalid {or_constraint}operand format"));
        };
        self.terms.push(Term::Constant(if unsigned.len() < self.rest.len() { -value } else { value }));
        self.rest = rest;
        Ok(())
    }

    fn define(&mut self, text: &'a [u8], format: Format) -> Result<'a, Variable> {
        let (name, rest) = split_name(text)?;
        if name.starts_with(b"@") {
            return Err(Error::new(name, "definition of pseudo numeric variable unsupported"));
        }
        let (variable, declaration) = self.scope.names.declare(name);
        if declaration.is_string {
            return Err(Error::new(
                name,
                format!("string variable with name '{}' already exists", lossy(name)),
            ));
        }
        let rest = trim_start(rest);
        if !rest.is_empty() {
            return Err(Error::new(rest, "unexpected characters after numeric variable name"));
        }
        match declaration.format {
            None => (declaration.format, declaration.introduced_by) = (Some(format), self.scope.pattern),
            Some(earlier) if earlier == format => {}
            Some(_) => return Err(Error::new(rest, "format different from previous variable definition")),
        }
        Ok(variable)
    }
}

/// The format of an operation on two operands, each given with its text.
fn agree<'a>(whole: &'a [u8], left: (&[u8], Implied<'a>), right: (&[u8], Implied<'a>)) -> Implied<'a> {
    let describe =
        |text, format: Format| format!("'{}' (%{})", lossy(text), char::from(format.notation.letter()));
    match (left.1?, right.1?) {
        (Some(first), Some(second)) if first != second => {
            let (left, right) = (describe(left.0, first), describe(right.0, second));
            let message = format!(
                "implicit format conflict between {left} and {right}, need an explicit format specifier"
            );
            Err(Error::new(whole, message))
        }
        (first, second) => Ok(first.or(second)),
    }
}
