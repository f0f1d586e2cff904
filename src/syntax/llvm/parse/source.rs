//! A register or a number, with `-`, `|...|`, `neg`, `abs`, `sext` and `lit` around it.

use gfxobj_isa::{Kind, SourceModifiers, Tags};

use super::Parse;
use super::argument::{Argument, Item, Mark, Number, Reader, Written};
use super::register::starts_register;
use crate::expression::{self, Expression};
use crate::llvm::print::is_packed_sdwa;
use crate::{Lexer, SyntaxError, Token};

/// Whether `|`, `abs(`, `neg(` or `sext(` starts here.
fn starts_wrapper(tokens: &Lexer<'_>) -> bool {
    tokens.is(Token::Pipe) || matches!(tokens.text(), b"abs" | b"neg" | b"sext") && tokens.next_byte() == b'('
}

impl Reader<'_, '_> {
    #[inline]
    pub fn source(&mut self) -> Parse<Argument> {
        match self.tokens.token() {
            Token::Identifier if self.at_register() => {
                let position = self.tokens.position();
                Ok(Argument { position, item: Item::Register(self.register()?, SourceModifiers::default()) })
            }
            Token::Integer => self.term(SourceModifiers::default(), None, false),
            _ => self.wrapped_source(),
        }
    }

    fn wrapped_source(&mut self) -> Parse<Argument> {
        let offered = self.offered_modifiers();
        if offered.sext && self.open("sext", "expected left paren after sext")? {
            let source =
                self.term(SourceModifiers { sext: true, ..SourceModifiers::default() }, None, false)?;
            return self.close(1).map(|()| source);
        }
        if !offered.neg {
            return self.term(SourceModifiers::default(), None, false);
        }
        let minus = self.tokens.is(Token::Minus) && {
            let next = self.tokens.peek();
            if next.is(Token::Minus) {
                return Err(self.tokens.error("invalid syntax, expected 'neg' modifier"));
            }
            // Before a number it is the number's sign.
            (starts_register(&next) || next.is(Token::Pipe) || next.text() == b"abs")
                && self.tokens.eat(Token::Minus)
        };
        let neg = self.open("neg", "expected left paren after neg")?;
        let abs = self.open("abs", "expected left paren after abs")?;
        let mark = match self.open("lit64", "expected left paren after lit64")? {
            true => Some(Mark::Lit64),
            false => self.open("lit", "expected left paren after lit")?.then_some(Mark::Lit),
        };
        if abs && self.tokens.is(Token::Pipe) {
            return Err(self.tokens.error("expected register or immediate"));
        }
        let bars = self.tokens.eat(Token::Pipe);
        let modifiers = SourceModifiers { neg: minus || neg, abs: abs || bars, sext: false };
        let source = self.term(modifiers, mark, bars)?;
        if bars {
            self.tokens.expect(Token::Pipe, "expected vertical bar")?;
        }
        self.close([neg, abs, mark.is_some()].into_iter().filter(|&open| open).count())?;
        Ok(source)
    }

    /// What some form takes for the next operand.
    fn offered_modifiers(&self) -> SourceModifiers {
        let arguments = &self.statement.arguments;
        // A dual instruction's second half counts its operands from its own mnemonic.
        let second = arguments.iter().position(|argument| matches!(argument.item, Item::Partner(_)));
        let index = arguments.len() - second.map_or(0, |at| at + 1);
        let mut offered = SourceModifiers::default();
        for form in self.forms() {
            let operands = || {
                form.operands().iter().filter(|operand| operand.tags.has(Tags::SECOND) == second.is_some())
            };
            let without_vcc = operands().filter(|operand| operand.kind != Kind::Vcc).nth(index);
            for operand in operands().nth(index).into_iter().chain(without_vcc) {
                let one = SourceModifiers {
                    sext: operand.offers().sext || is_packed_sdwa(operand),
                    ..operand.offers()
                };
                offered = SourceModifiers {
                    neg: offered.neg | one.neg,
                    abs: offered.abs | one.abs,
                    sext: offered.sext | one.sext,
                };
            }
        }
        offered
    }

    fn open(&mut self, name: &str, complaint: &'static str) -> Parse<bool> {
        Ok(self.tokens.eat_word(name) && self.tokens.expect(Token::LeftParen, complaint).map(|()| true)?)
    }

    fn close(&mut self, count: usize) -> Parse<()> {
        (0..count).try_for_each(|_| self.tokens.expect(Token::RightParen, "expected closing parentheses"))
    }

    /// Between bars, an expression has no infix operators, as `|` would be one.
    #[inline]
    fn term(&mut self, modifiers: SourceModifiers, mark: Option<Mark>, in_bars: bool) -> Parse<Argument> {
        let position = self.tokens.position();
        let is_wrapped = modifiers != SourceModifiers::default();
        if !self.tokens.is(Token::Integer) {
            if self.at_register() {
                let register = self.register()?;
                return match mark {
                    Some(_) => Err(SyntaxError::new(position, "expected immediate with lit modifier")),
                    None => Ok(Argument { position, item: Item::Register(register, modifiers) }),
                };
            }
            if self.at_misplaced_modifier() {
                return Err(self.tokens.error(if is_wrapped {
                    "failed parsing operand."
                } else {
                    "not a valid operand."
                }));
            }
            if matches!(self.tokens.text(), b"lit" | b"lit64") && self.tokens.next_byte() == b'(' {
                if mark.is_some() {
                    return Err(self.tokens.peek().error("not a valid operand."));
                }
                let mark = if self.tokens.text() == b"lit" { Mark::Lit } else { Mark::Lit64 };
                self.tokens.advance();
                self.tokens.advance();
                let source = self.term(modifiers, Some(mark), false)?;
                return self.close(1).map(|()| source);
            }
        }
        let written = self.number(in_bars)?;
        if matches!(written, Written::Symbolic(_)) && is_wrapped {
            return Err(SyntaxError::new(position, "expected an absolute expression"));
        }
        Ok(Argument { position, item: Item::Number(Number { written, mark }, modifiers) })
    }

    pub fn at_misplaced_modifier(&self) -> bool {
        match self.tokens.token() {
            Token::Minus => starts_register(&self.tokens.peek()) || starts_wrapper(&self.tokens.peek()),
            Token::Identifier if self.tokens.next_byte() == b':' => self.tokens.peek().byte_after() != b':',
            _ => starts_wrapper(self.tokens),
        }
    }

    #[inline]
    fn number(&mut self, in_bars: bool) -> Parse<Written> {
        let is_negated = self.tokens.is(Token::Minus)
            && self.tokens.peek().is(Token::Real)
            && self.tokens.eat(Token::Minus);
        if self.tokens.is(Token::Real) {
            let value = f64::from_bits(self.tokens.value());
            self.tokens.advance();
            return Ok(Written::Float(if is_negated { -value } else { value }));
        }
        let parse = if in_bars { expression::parse_primary } else { expression::parse };
        Ok(match parse(self.tokens, self.symbols)? {
            Expression::Constant(value) => Written::Integer(value),
            expression => self.keep(expression),
        })
    }

    pub fn keep(&mut self, expression: Expression) -> Written {
        self.statement.expressions.push(expression);
        Written::Symbolic(self.statement.expressions.len() - 1)
    }
}
