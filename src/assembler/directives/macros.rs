//! Macros and repetitions. Both substitute text, which is then read as source.

use std::cell::Cell;
use std::rc::Rc;

use foldhash::HashMap;
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};

use super::arguments::{Arguments, Parameter};
use super::{at_end, comma};
use crate::assembler::Flow;
use crate::sources::{Origin, Text};
use crate::{Assembler, Result, limits, lossy};

pub(crate) struct Macro {
    pub name: Vec<u8>,
    pub parameters: Vec<Parameter>,
    body: Vec<u8>,
    /// What `\+` stands for.
    calls: Cell<usize>,
}

#[derive(Default)]
pub(crate) struct Macros {
    by_name: HashMap<Vec<u8>, Rc<Macro>>,
    /// After `.altmacro`.
    pub alternate: bool,
    /// What `\@` stands for.
    calls: usize,
    /// Macros and repetitions under way.
    depth: usize,
}

/// What a body's backslashes stand for.
struct Substitution<'a> {
    parameters: &'a [Parameter],
    arguments: &'a Arguments,
    /// For `\@`, which `.rept` leaves alone.
    all_calls: Option<usize>,
    own_calls: usize,
    /// Whether a parameter's name needs no backslash.
    bare_names: bool,
}

impl Macros {
    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<Rc<Macro>> {
        if self.by_name.is_empty() { None } else { self.by_name.get(name).cloned() }
    }
}

impl Substitution<'_> {
    /// Stops early if the text outgrows the limit.
    fn apply(&self, mut body: &[u8]) -> Vec<u8> {
        let mut out = Vec::with_capacity(body.len() + 2 * self.arguments.size() + 16);
        let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
        loop {
            let found = if self.bare_names {
                body.iter().position(|byte| *byte == b'\\' || in_name(byte))
            } else {
                memchr::memchr(b'\\', body)
            };
            let (plain, rest) = body.split_at(found.unwrap_or(body.len()));
            out.extend_from_slice(plain);
            let mut number =
                |number: usize| out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            body = match (rest, self.all_calls) {
                ([], _) => return out,
                ([b'\\', b'(', b')', rest @ ..], _) => rest,
                ([b'\\', b'@', rest @ ..], Some(calls)) => {
                    number(calls);
                    rest
                }
                ([b'\\', b'+', rest @ ..], _) => {
                    number(self.own_calls);
                    rest
                }
                ([first, after @ ..], _) => {
                    let (word, rest) =
                        rest.split_at(1 + after.iter().take_while(|byte| in_name(byte)).count());
                    let name = &word[usize::from(*first == b'\\')..];
                    let index = self.parameters.iter().position(|parameter| parameter.name == name);
                    out.extend_from_slice(index.map_or(word, |index| self.arguments.get(index)));
                    rest.strip_prefix(b"&").filter(|_| self.bare_names && index.is_some()).unwrap_or(rest)
                }
            };
            if out.len() > limits::EXPANSION_SIZE {
                return out;
            }
        }
    }
}

impl Assembler<'_> {
    pub(super) fn define_macro(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let name =
            tokens.eat_name().ok_or_else(|| tokens.error("expected identifier in '.macro' directive"))?;
        tokens.eat(Token::Comma);
        let parameters = self.parameters(name, tokens)?;
        let body = body(&[".macro"], &[".endm", ".endmacro"], tokens);
        let body = body.ok_or_else(|| SyntaxError::new(at, "no matching '.endmacro' in definition"))?;
        if self.macros.by_name.contains_key(name) {
            return Err(SyntaxError::new(at, format!("macro '{}' is already defined", lossy(name))));
        }
        self.echo_blank_line(tokens);
        let definition = Macro { name: name.to_vec(), parameters, body: body.to_vec(), calls: Cell::new(0) };
        self.macros.by_name.insert(name.to_vec(), Rc::new(definition));
        Ok(())
    }

    pub(super) fn purge_macro(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let name =
            tokens.eat_name().ok_or_else(|| tokens.error("expected identifier in '.purgem' directive"))?;
        let undefined = || SyntaxError::new(at, format!("macro '{}' is not defined", lossy(name)));
        self.macros.by_name.remove(name).map(drop).ok_or_else(undefined)
    }

    pub(super) fn leave_macro(&mut self, directive: &[u8], tokens: &Lexer<'_>) -> Result {
        if self.macros.depth == 0 {
            return Err(tokens
                .error(format!("unexpected '{}' in file, no current macro definition", lossy(directive))));
        }
        self.flow = Flow::LeavingMacro;
        Ok(())
    }

    /// `tokens` stands on the macro's name.
    pub(crate) fn call_macro(&mut self, called: &Macro, tokens: &mut Lexer<'_>) -> Result {
        let at = tokens.position();
        tokens.advance();
        if self.macros.depth >= self.options.macro_depth {
            let message = format!(
                "macros cannot be nested more than {} levels deep. Use -asm-macro-max-nesting-depth to increase this limit.",
                self.options.macro_depth
            );
            if self.macros.depth > 0 {
                self.flow = Flow::LeavingAllMacros;
            }
            return Err(tokens.error(message));
        }
        let arguments = self.arguments(called, tokens)?;
        let substitution = Substitution {
            parameters: &called.parameters,
            arguments: &arguments,
            all_calls: Some(self.macros.calls),
            own_calls: called.calls.replace(called.calls.get() + 1),
            bare_names: self.macros.alternate,
        };
        self.macros.calls += 1;
        self.expand(Rc::new(substitution.apply(&called.body)), at, 0).map(drop)
    }

    /// Runs an expansion, and says whether it reached its end.
    fn expand(&mut self, text: Rc<Vec<u8>>, at: Position, lines_before: usize) -> Result<bool> {
        if text.len() > limits::EXPANSION_SIZE {
            let message = format!("this expands to more than {} MiB", limits::EXPANSION_SIZE >> 20);
            self.stop(SyntaxError::new(at, message))?;
        }
        let conditions = self.conditions.depth();
        self.macros.depth += 1;
        let outcome = self.run_nested(Text::Shared(text), Origin::Expansion { at, lines_before }, at);
        self.macros.depth -= 1;
        outcome?;
        let reached_end = matches!(self.flow, Flow::Running | Flow::Skipping);
        if self.flow == Flow::LeavingMacro || (self.flow, self.macros.depth) == (Flow::LeavingAllMacros, 0) {
            self.conditions.close_down_to(conditions);
            self.flow = Flow::Running;
        }
        Ok(reached_end)
    }

    pub(super) fn repeat(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let count = self.expression(tokens)?;
        let count = self
            .value_now(&count)
            .ok_or_else(|| SyntaxError::new(position, "unexpected token in '.rept' directive"))?;
        let count = usize::try_from(count).map_err(|_| SyntaxError::new(position, "Count is negative"))?;
        at_end(tokens)?;
        self.rounds(count, None, at, tokens)
    }

    pub(super) fn repeat_for_each(
        &mut self,
        directive: &[u8],
        at: Position,
        tokens: &mut Lexer<'_>,
    ) -> Result {
        let complaint = |what: &str, tokens: &Lexer<'_>| {
            tokens.error(format!("{what} in '{}' directive", lossy(directive)))
        };
        let name = tokens.eat_name().ok_or_else(|| complaint("expected identifier", tokens))?;
        comma(tokens)?;
        let mut values = self.argument_list(tokens)?;
        if directive == b".irpc" {
            values = values.split_into_bytes().ok_or_else(|| complaint("unexpected token", tokens))?;
        }
        self.rounds(values.len(), Some((Parameter::named(name), &values)), at, tokens)
    }

    /// Takes the body after this statement and runs it `count` times, with `variable` set to each value.
    fn rounds(
        &mut self,
        count: usize,
        variable: Option<(Parameter, &Arguments)>,
        at: Position,
        tokens: &mut Lexer<'_>,
    ) -> Result {
        let body = body(&[".rept", ".rep", ".irp", ".irpc"], &[".endr"], tokens);
        let body = body.ok_or_else(|| SyntaxError::new(at, "no matching '.endr' in definition"))?;
        self.sources.check_room(body.len(), count, at).or_else(|error| self.stop(error))?;
        let lines = memchr::memchr_iter(b'\n', body).count();
        let fixed = (variable.is_none() && !body.contains(&b'\\')).then(|| Rc::new(body.to_vec()));
        let all_calls = variable.is_some().then_some(self.macros.calls);
        let (parameter, values) = variable.unzip();
        for round in 0..count {
            let text = fixed.clone().unwrap_or_else(|| {
                let arguments = &values.map(|values| values.only(round)).unwrap_or_default();
                let (parameters, bare_names) = (parameter.as_slice(), self.macros.alternate);
                Rc::new(
                    Substitution { parameters, arguments, all_calls, own_calls: round, bare_names }
                        .apply(body),
                )
            });
            if !self.expand(text, at, round * lines)? {
                break;
            }
        }
        Ok(())
    }
}

/// Takes the lines after this statement up to the closer that matches it, and stops after that word.
fn body<'a>(openers: &[&str], closers: &[&str], tokens: &mut Lexer<'a>) -> Option<&'a [u8]> {
    tokens.advance();
    let (start, mut depth) = (tokens.position(), 0);
    while !tokens.is_exhausted() {
        let starts_with =
            |words: &[&str]| words.iter().any(|word| tokens.text().eq_ignore_ascii_case(word.as_bytes()));
        if starts_with(openers) {
            depth += 1;
        } else if starts_with(closers) && depth > 0 {
            depth -= 1;
        } else if starts_with(closers) {
            let body = tokens.text_since(start);
            tokens.advance();
            let indent = body.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            return Some(&body[..body.len() - indent]);
        }
        tokens.skip_statement();
    }
    None
}
