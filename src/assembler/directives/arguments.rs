//! The parameters of macros, and the arguments given for them.

use std::ops::Range;

use gfxobj_syntax::{Lexer, SyntaxError, Token};

use super::macros::Macro;
use super::rest_of_statement;
use crate::{Assembler, Result, lossy};

#[derive(Default)]
pub(crate) struct Parameter {
    pub name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    /// Whether it takes the rest of the line.
    is_variadic: bool,
}

#[derive(Default)]
pub(super) struct Arguments {
    text: Vec<u8>,
    /// `None` for one that is left out, which differs from `""`.
    values: Vec<Option<Range<usize>>>,
}

impl Parameter {
    pub fn named(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }
}

impl Arguments {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// The bytes in all of them.
    pub fn size(&self) -> usize {
        self.text.len()
    }

    pub fn get(&self, index: usize) -> &[u8] {
        self.values.get(index).cloned().flatten().map_or(&[], |range| &self.text[range])
    }

    pub fn only(&self, index: usize) -> Self {
        let text = self.get(index).to_vec();
        Self { values: vec![Some(0..text.len())], text }
    }

    /// An argument for each byte of the only one.
    pub fn split_into_bytes(self) -> Option<Self> {
        let [Some(only)] = &self.values[..] else { return None };
        Some(Self { values: only.clone().map(|byte| Some(byte..byte + 1)).collect(), text: self.text })
    }
}

impl Assembler<'_> {
    pub(super) fn parameters(&mut self, macro_name: &[u8], tokens: &mut Lexer<'_>) -> Result<Vec<Parameter>> {
        let macro_name = lossy(macro_name);
        let mut parameters: Vec<Parameter> = Vec::new();
        while !tokens.is(Token::End) {
            if let Some(last) = parameters.last().filter(|last| last.is_variadic) {
                return Err(tokens.error(format!(
                    "vararg parameter '{}' should be the last parameter",
                    lossy(&last.name)
                )));
            }
            let name =
                tokens.eat_name().ok_or_else(|| tokens.error("expected identifier in '.macro' directive"))?;
            let (mut parameter, name) = (Parameter::named(name), lossy(name));
            if parameters.iter().any(|earlier| earlier.name == parameter.name) {
                return Err(
                    tokens.error(format!("macro '{macro_name}' has multiple parameters named '{name}'"))
                );
            }
            if tokens.eat(Token::Colon) {
                let position = tokens.position();
                let complaint = |what: &str| {
                    SyntaxError::new(position, format!("{what} for '{name}' in macro '{macro_name}'"))
                };
                match tokens.eat_name() {
                    Some(b"req") => parameter.is_required = true,
                    Some(b"vararg") => parameter.is_variadic = true,
                    Some(other) => {
                        return Err(complaint(&format!(
                            "{} is not a valid parameter qualifier",
                            lossy(other)
                        )));
                    }
                    None => return Err(complaint("missing parameter qualifier")),
                }
            }
            if tokens.eat(Token::Equal) {
                self.argument(tokens, &mut parameter.default)?;
            }
            parameters.push(parameter);
            tokens.eat(Token::Comma);
        }
        Ok(parameters)
    }

    /// Takes the arguments of a call, and gives one for each parameter.
    pub(super) fn arguments(&mut self, called: &Macro, tokens: &mut Lexer<'_>) -> Result<Arguments> {
        let Macro { name: macro_name, parameters, .. } = called;
        let (mut text, mut values) = (Vec::with_capacity(64), vec![None; parameters.len()]);
        if parameters.is_empty() && !tokens.is(Token::End) {
            tokens.skip_to_end();
            return Err(tokens.error("Wrong number of arguments"));
        }
        let mut by_keyword = false;
        for mut index in 0.. {
            if tokens.is(Token::End) {
                break;
            }
            if index >= parameters.len() {
                return Err(tokens.error("too many positional arguments"));
            }
            if tokens.is(Token::Identifier) && tokens.next_byte() == b'=' && tokens.peek().is(Token::Equal) {
                index = parameters.iter().position(|parameter| parameter.name == tokens.text()).ok_or_else(
                    || {
                        let (name, macro_name) = (lossy(tokens.text()), lossy(macro_name));
                        tokens.error(format!(
                            "parameter named '{name}' does not exist for macro '{macro_name}'"
                        ))
                    },
                )?;
                *tokens = tokens.peek().peek();
                by_keyword = true;
            } else if by_keyword {
                return Err(tokens.error("cannot mix positional and keyword arguments"));
            }
            if parameters[index].is_variadic {
                let start = text.len();
                text.extend_from_slice(rest_of_statement(tokens));
                values[index] = Some(start..text.len());
            } else if let Some(value) = self.argument(tokens, &mut text)? {
                values[index] = Some(value);
            }
            tokens.eat(Token::Comma);
        }
        for (parameter, value) in parameters.iter().zip(&mut values).filter(|(_, value)| value.is_none()) {
            if parameter.is_required {
                let (name, macro_name) = (lossy(&parameter.name), lossy(macro_name));
                return Err(tokens.error(format!(
                    "missing value for required parameter '{name}' in macro '{macro_name}'"
                )));
            }
            *value = Some(text.len()..text.len() + parameter.default.len());
            text.extend_from_slice(&parameter.default);
        }
        Ok(Arguments { text, values })
    }

    /// Takes any number of arguments.
    pub(super) fn argument_list(&mut self, tokens: &mut Lexer<'_>) -> Result<Arguments> {
        let mut list = Arguments::default();
        while !tokens.is(Token::End) {
            list.values.push(self.argument(tokens, &mut list.text)?);
            tokens.eat(Token::Comma);
        }
        // A macro may pass on parameters that it was not given.
        while list.values.pop_if(|value| value.is_none()).is_some() {}
        Ok(list)
    }

    /// Appends one argument, if there is one, and gives its place in `out`.
    ///
    /// Outside parentheses it ends at a comma, or at a blank that no operator adjoins. Strings lose their quotes.
    fn argument(&mut self, tokens: &mut Lexer<'_>, out: &mut Vec<u8>) -> Result<Option<Range<usize>>> {
        let (start, first) = (out.len(), tokens.position());
        if self.macros.alternate && self.alternate_argument(tokens, out)? {
            return Ok(Some(start..out.len()));
        }
        let (mut depth, mut previous_end, mut goes_on) = (0, first, true);
        loop {
            let (token, is_apart) = (tokens.token(), tokens.position() != previous_end);
            match token {
                Token::End if depth > 0 => {
                    return Err(tokens.error("unbalanced parentheses in macro argument"));
                }
                Token::Equal if !is_apart => {
                    return Err(tokens.error("unexpected token in macro instantiation"));
                }
                _ if depth > 0 => out.extend_from_slice(tokens.text_since(previous_end)),
                Token::End | Token::Comma => break,
                _ if is_apart && !goes_on && !is_operator(token) => break,
                _ => {}
            }
            match token {
                Token::LeftParen => depth += 1,
                Token::RightParen if depth > 0 => depth -= 1,
                _ => {}
            }
            out.extend_from_slice(if token == Token::String {
                tokens.string_contents()
            } else {
                tokens.text()
            });
            (previous_end, goes_on) = (tokens.end_position(), is_operator(token));
            tokens.advance();
        }
        Ok((previous_end != first).then_some(start..out.len()))
    }

    /// Takes `%expression` or `<text>`, which `.altmacro` allows, if one follows.
    fn alternate_argument(&mut self, tokens: &mut Lexer<'_>, out: &mut Vec<u8>) -> Result<bool> {
        if tokens.eat(Token::Percent) {
            out.extend_from_slice(itoa::Buffer::new().format(self.absolute(tokens)?).as_bytes());
            return Ok(true);
        }
        let Some(inside) = tokens.rest().strip_prefix(b"<") else { return Ok(false) };
        let mut text = Vec::new();
        let mut bytes = inside.iter().zip(2..).take_while(|(byte, _)| !matches!(byte, b'\n' | b'\r'));
        while let Some((&byte, length)) = bytes.next() {
            match byte {
                b'>' => {
                    out.append(&mut text);
                    tokens.skip_bytes(length);
                    return Ok(true);
                }
                b'!' => text.extend(bytes.next().map(|(&escaped, _)| escaped)),
                _ => text.push(byte),
            }
        }
        Ok(false)
    }
}

fn is_operator(token: Token) -> bool {
    use Token::*;

    matches!(
        token,
        Plus | Minus | Tilde | Slash | Star | Dot | Caret | Pipe | PipePipe | Amp | AmpAmp | Exclaim
    ) || matches!(
        token,
        Equal | EqualEqual | NotEqual | Less | LessEqual | LessLess | Greater | GreaterEqual | GreaterGreater
    )
}
