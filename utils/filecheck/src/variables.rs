//! Variables: names become indices while parsing, and get values while matching.

use foldhash::HashMap;
use num_bigint::BigInt;

use crate::number::Format;
use crate::source::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(u32);

/// What the check file has said of a name so far.
pub struct Declaration<'a> {
    pub name: &'a [u8],
    /// Has been defined as a string.
    pub is_string: bool,
    /// Has been defined or used as a number.
    pub format: Option<Format>,
    /// The pattern, counted from 1, in which a number first appeared, if as a definition.
    pub introduced_by: Option<usize>,
}

#[derive(Default)]
pub struct Names<'a> {
    indices: HashMap<&'a [u8], Variable>,
    declarations: Vec<Declaration<'a>>,
}

impl<'a> Names<'a> {
    pub fn declare(&mut self, name: &'a [u8]) -> (Variable, &mut Declaration<'a>) {
        let variable = *self.indices.entry(name).or_insert_with(|| {
            self.declarations.push(Declaration { name, is_string: false, format: None, introduced_by: None });
            Variable(self.declarations.len() as u32 - 1)
        });
        (variable, &mut self.declarations[variable.0 as usize])
    }

    pub fn name(&self, variable: Variable) -> &'a [u8] {
        self.declarations[variable.0 as usize].name
    }
}

/// Splits a leading name, with its `$` (global) or `@` (built in), from the text after it.
pub fn split_name(text: &[u8]) -> Result<(&[u8], &[u8]), Error<'_>> {
    let (kind, bare) = match text {
        [b'$', bare @ ..] => ("global ", bare),
        [b'@', bare @ ..] => ("pseudo ", bare),
        _ => ("", text),
    };
    match bare.first() {
        None => Err(Error::new(bare, format!("empty {kind}variable name"))),
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => {
            let length =
                bare.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
            Ok(text.split_at(text.len() - bare.len() + length))
        }
        Some(_) => Err(Error::new(text, "invalid variable name")),
    }
}

#[derive(Clone)]
pub enum Value<'a> {
    String(&'a [u8]),
    Number(BigInt),
}

#[derive(Clone, Default)]
pub struct Values<'a> {
    values: Vec<Option<Value<'a>>>,
    /// The variables that have a value and a name without `$`.
    locals: Vec<Variable>,
}

impl<'a> Values<'a> {
    pub fn get(&self, variable: Variable) -> Option<&Value<'a>> {
        self.values.get(variable.0 as usize)?.as_ref()
    }

    pub fn set(&mut self, variable: Variable, value: Value<'a>, names: &Names<'_>) {
        let index = variable.0 as usize;
        if index >= self.values.len() {
            self.values.resize(index + 1, None);
        }
        if self.values[index].replace(value).is_none() && !names.name(variable).starts_with(b"$") {
            self.locals.push(variable);
        }
    }

    pub fn forget_locals(&mut self) {
        for variable in self.locals.drain(..) {
            self.values[variable.0 as usize] = None;
        }
    }
}
