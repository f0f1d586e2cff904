//! The values of expressions, as far as symbols and the layout are known.

use foldhash::HashMap;
use gfxobj_syntax::expression::{Binary, Expression, Form, Specifier, SymbolId, Unary};

use crate::symbols::Definition;
use crate::{Assembler, Home, limits};

/// How much is known of where labels are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Labels {
    Unplaced,
    /// Labels with only bytes between them have a distance.
    WhileParsing,
    /// Labels in one section have a distance.
    LaidOut,
}

/// `plus - minus + constant`: what a relocation can express.
#[derive(Clone, Copy, Default)]
pub(crate) struct Value {
    pub plus: Option<(SymbolId, Option<Specifier>)>,
    pub minus: Option<SymbolId>,
    pub constant: i64,
}

#[derive(Clone, Copy)]
pub(crate) enum Failure {
    /// It applies an operation to symbols that only works on numbers, or divides by zero.
    NotRelocatable,
    Cycle(SymbolId),
    TooDeep,
}

impl Value {
    pub fn absolute(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.constant)
    }

    fn negated(self) -> Result<Self, Failure> {
        if let Some((_, Some(_))) = self.plus {
            return Err(Failure::NotRelocatable);
        }
        Ok(Self {
            plus: self.minus.map(|symbol| (symbol, None)),
            minus: self.plus.map(|(symbol, _)| symbol),
            constant: self.constant.wrapping_neg(),
        })
    }
}

impl From<i64> for Value {
    fn from(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }
}

impl Assembler<'_> {
    #[inline]
    pub(crate) fn value_of(&self, expression: &Expression, labels: Labels) -> Result<Value, Failure> {
        Evaluation { assembler: self, labels, variables: None }.value(expression, 0)
    }

    /// The value of an expression in a directive, if it is known at this point of the source.
    #[inline]
    pub(crate) fn value_now(&self, expression: &Expression) -> Option<i64> {
        expression.constant().or_else(|| self.value_of(expression, Labels::WhileParsing).ok()?.absolute())
    }

    /// The section and offset of a label, in the layout as it stands.
    pub(crate) fn address_of(&self, symbol: SymbolId) -> Option<(usize, u64)> {
        match self.symbols[symbol].definition {
            Definition::Label(location) => Some(self.sections.address_of(location)),
            Definition::Placed { home: Home::Section(section), value } => Some((section, value)),
            _ => None,
        }
    }
}

struct Evaluation<'a, 'source> {
    assembler: &'a Assembler<'source>,
    labels: Labels,
    /// Each variable met, so that it is computed once; `None` while it is being computed.
    variables: Option<HashMap<SymbolId, Option<Value>>>,
}

impl Evaluation<'_, '_> {
    fn value(&mut self, expression: &Expression, depth: u32) -> Result<Value, Failure> {
        if depth == limits::EVALUATION_DEPTH {
            return Err(Failure::TooDeep);
        }
        match expression {
            Expression::Constant(value) => Ok((*value).into()),
            Expression::Symbol(symbol, specifier) => self.symbol(*symbol, *specifier, depth + 1),
            Expression::Difference(end, start) => self.difference(*end, *start, depth + 1),
            Expression::Operation(operation) => self.operation(&operation.form, depth + 1),
        }
    }

    #[inline]
    fn difference(&mut self, end: SymbolId, start: SymbolId, depth: u32) -> Result<Value, Failure> {
        if [end, start].iter().any(|&symbol| self.assembler.symbols[symbol].is_variable()) {
            return self.operation(&Form::Binary(Binary::Subtract, [end.into(), start.into()]), depth);
        }
        let unknown = Value { plus: Some((end, None)), minus: Some(start), constant: 0 };
        Ok(self.distance(start, end).map_or(unknown, Value::from))
    }

    fn number(&mut self, expression: &Expression, depth: u32) -> Result<i64, Failure> {
        self.value(expression, depth)?.absolute().ok_or(Failure::NotRelocatable)
    }

    fn operation(&mut self, form: &Form, depth: u32) -> Result<Value, Failure> {
        let number = match form {
            Form::Unary(Unary::Plus, operand) => return self.value(operand, depth),
            Form::Unary(Unary::Minus, operand) => return self.value(operand, depth)?.negated(),
            Form::Unary(operator, operand) => Some(operator.apply(self.number(operand, depth)?)),
            Form::Binary(operator @ (Binary::Add | Binary::Subtract), [left, right]) => {
                let (left, right) = (self.value(left, depth)?, self.value(right, depth)?);
                return self.sum(left, if *operator == Binary::Add { right } else { right.negated()? });
            }
            Form::Binary(operator, [left, right]) => {
                operator.apply(self.number(left, depth)?, self.number(right, depth)?)
            }
            Form::Call(function, arguments) => {
                let mut numbers = Vec::with_capacity(arguments.len());
                for argument in arguments {
                    numbers.push(self.number(argument, depth)?);
                }
                function.apply(&numbers, self.assembler.options.subtarget.processor)
            }
        };
        number.map(Value::from).ok_or(Failure::NotRelocatable)
    }

    fn symbol(
        &mut self,
        symbol: SymbolId,
        specifier: Option<Specifier>,
        depth: u32,
    ) -> Result<Value, Failure> {
        let itself = Value { plus: Some((symbol, specifier)), ..Value::default() };
        let Definition::Variable { value: expression, .. } = &self.assembler.symbols[symbol].definition
        else {
            return Ok(itself);
        };
        let value = match expression.constant() {
            Some(constant) => constant.into(),
            None => self.variable(symbol, expression, depth)?,
        };
        Ok(match (specifier, value.absolute(), value.plus) {
            (None, ..) | (Some(Specifier::Abs64), Some(_), _) => value,
            (Some(Specifier::Abs32Lo), Some(number), _) => i64::from(number as u32).into(),
            (Some(Specifier::Abs32Hi), Some(number), _) => (number >> 32 & 0xffff_ffff).into(),
            (_, _, Some((target, None))) => Value { plus: Some((target, specifier)), ..value },
            _ => itself,
        })
    }

    fn variable(&mut self, symbol: SymbolId, expression: &Expression, depth: u32) -> Result<Value, Failure> {
        let variables = self.variables.get_or_insert_default();
        if let Some(known) = variables.get(&symbol) {
            return known.ok_or(Failure::Cycle(symbol));
        }
        variables.insert(symbol, None);
        let value = self.value(expression, depth)?;
        self.variables.get_or_insert_default().insert(symbol, Some(value));
        Ok(value)
    }

    fn sum(&self, left: Value, right: Value) -> Result<Value, Failure> {
        let (mut pluses, mut minuses) = ([left.plus, right.plus], [left.minus, right.minus]);
        let mut constant = left.constant.wrapping_add(right.constant);
        for plus in &mut pluses {
            for minus in &mut minuses {
                if let (Some((end, None)), Some(start)) = (*plus, *minus)
                    && let Some(distance) = self.distance(start, end)
                {
                    (*plus, *minus, constant) = (None, None, constant.wrapping_add(distance));
                }
            }
        }
        if pluses.iter().all(Option::is_some) || minuses.iter().all(Option::is_some) {
            return Err(Failure::NotRelocatable);
        }
        Ok(Value { plus: pluses[0].or(pluses[1]), minus: minuses[0].or(minuses[1]), constant })
    }

    fn distance(&self, start: SymbolId, end: SymbolId) -> Option<i64> {
        let symbols = &self.assembler.symbols;
        match (self.labels, &symbols[start].definition, &symbols[end].definition) {
            (Labels::WhileParsing, Definition::Label(start), Definition::Label(end)) => {
                start.distance_to(*end)
            }
            (Labels::LaidOut, ..) if start == end => Some(0),
            (Labels::LaidOut, ..) => {
                let (start, end) = (self.assembler.address_of(start)?, self.assembler.address_of(end)?);
                (start.0 == end.0).then_some(end.1.wrapping_sub(start.1) as i64)
            }
            _ => None,
        }
    }
}
