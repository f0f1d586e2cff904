//! The parser of expressions, with GNU as's precedence.

use super::{Binary, DEEPEST_EXPRESSION, Expression, Form, Function, Specifier, Symbols, Unary, quick_sum};
use crate::{Lexer, Position, SyntaxError, Token};

type Parsed = Result<Expression, SyntaxError>;

/// Parses an expression. It is a `Constant` if [`Symbols::evaluate`] can compute it.
#[inline]
pub fn parse(tokens: &mut Lexer<'_>, symbols: &mut dyn Symbols) -> Parsed {
    // Most expressions are one number.
    if tokens.is(Token::Integer) && ends_number(tokens.next_byte()) {
        let value = tokens.value() as i64;
        tokens.advance();
        return Ok(Expression::Constant(value));
    }
    parse_longer(tokens, symbols)
}

fn parse_longer(tokens: &mut Lexer<'_>, symbols: &mut dyn Symbols) -> Parsed {
    let text = tokens.rest();
    match quick_sum(text, |name| symbols.constant(name)) {
        Some((value, rest @ [next, ..])) if ends_number(*next) || rest.starts_with(b"//") => {
            tokens.skip_bytes(text.len() - rest.len());
            Ok(Expression::Constant(value))
        }
        _ => run(tokens, symbols, |parser| parser.expression()),
    }
}

/// Whether `next`, after a number, starts neither an operator nor a local label's direction.
#[inline]
fn ends_number(next: u8) -> bool {
    matches!(next, b',' | b'\n' | b'\r' | b';' | b':' | b']' | b')' | b'a' | b'c'..=b'e' | b'g'..=b'z')
}

/// Parses an operand with its prefix operators but no infix ones, as between the bars of `|x|`.
pub fn parse_primary(tokens: &mut Lexer<'_>, symbols: &mut dyn Symbols) -> Parsed {
    run(tokens, symbols, |parser| parser.primary().map(|operand| parser.evaluated(operand)))
}

/// Parses an expression whose value must be known now.
#[inline]
pub fn parse_absolute(tokens: &mut Lexer<'_>, symbols: &mut dyn Symbols) -> Result<i64, SyntaxError> {
    let position = tokens.position();
    parse(tokens, symbols)?
        .constant()
        .ok_or_else(|| SyntaxError::new(position, "expected absolute expression"))
}

fn run(tokens: &mut Lexer<'_>, symbols: &mut dyn Symbols, rule: fn(&mut Parser) -> Parsed) -> Parsed {
    let start = *tokens;
    let mut parser = Parser { tokens, symbols, folds: true, has_folded: false, nesting: 0 };
    let expression = rule(&mut parser)?;
    if !parser.has_folded || expression.constant().is_some() {
        return Ok(expression);
    }
    // What stays symbolic is printed as it was written, so it is read again without folding.
    *parser.tokens = start;
    parser.folds = false;
    rule(&mut parser)
}

struct Parser<'a, 'source> {
    tokens: &'a mut Lexer<'source>,
    symbols: &'a mut dyn Symbols,
    folds: bool,
    has_folded: bool,
    nesting: u16,
}

impl Parser<'_, '_> {
    fn expression(&mut self) -> Parsed {
        let mut expression = self.primary()?;
        if infix(self.tokens.token()).is_some() {
            expression = self.operators(expression, 1)?;
        }
        if self.tokens.eat(Token::At) {
            expression = self.with_specifier(&expression)?;
        }
        Ok(self.evaluated(expression))
    }

    /// Takes the specifier after `(expression)@`.
    #[cold]
    fn with_specifier(&mut self, expression: &Expression) -> Parsed {
        let position = self.tokens.position();
        if !self.tokens.is(Token::Identifier) {
            return Err(self.tokens.error("unexpected symbol modifier following '@'"));
        }
        let specifier = specifier(self.tokens.text(), position)?;
        let name = specifier.name();
        let mut symbols = 0;
        expression.for_each_symbol(&mut |_| symbols += 1);
        if symbols == 0 {
            return Err(self.tokens.error(format!("invalid modifier '{name}' (no symbols present)")));
        }
        let expression = specified(expression, specifier).ok_or_else(|| {
            self.tokens.error(format!("invalid variant on expression '{name}' (already modified)"))
        })?;
        self.tokens.advance();
        Ok(expression)
    }

    #[inline]
    fn evaluated(&self, expression: Expression) -> Expression {
        match expression {
            Expression::Constant(_) => expression,
            _ => self.symbols.evaluate(&expression).map_or(expression, Expression::Constant),
        }
    }

    /// Takes the operators after `left` that bind at least as tightly as `weakest`.
    fn operators(&mut self, mut left: Expression, weakest: u8) -> Parsed {
        while let Some((operator, strength)) = infix(self.tokens.token())
            && strength >= weakest
        {
            self.tokens.advance();
            let mut right = self.primary()?;
            if infix(self.tokens.token()).is_some_and(|(_, next)| next > strength) {
                right = self.operators(right, strength + 1)?;
            }
            left = match (&left, &right) {
                (&Expression::Constant(a), &Expression::Constant(b))
                    if self.folds
                        && let Some(value) = operator.apply(a, b) =>
                {
                    self.folded(value)
                }
                _ => self.operation(Form::Binary(operator, [left, right]))?,
            };
        }
        Ok(left)
    }

    fn primary(&mut self) -> Parsed {
        let (token, position, value) = (self.tokens.token(), self.tokens.position(), self.tokens.value());
        match token {
            Token::Integer => {
                self.tokens.advance();
                let forward = self.tokens.eat_word("f");
                if forward || self.tokens.eat_word("b") {
                    return self.symbols.local_label(value, forward, position).map(Expression::from);
                }
                Ok(Expression::Constant(value as i64))
            }
            Token::Real => {
                self.tokens.advance();
                Ok(Expression::Constant(value as i64))
            }
            Token::Identifier if self.tokens.next_byte() == b'(' => {
                match Function::by_name(self.tokens.text()) {
                    Some(function) => self.nested(|parser| parser.call(function)),
                    None => self.symbol(),
                }
            }
            Token::Identifier | Token::String | Token::Dollar => self.symbol(),
            Token::Dot => {
                self.tokens.advance();
                Ok(self.symbols.here(position).into())
            }
            Token::LeftParen => self.enclosed(Token::RightParen, "expected ')'"),
            Token::LeftBracket => self.enclosed(Token::RightBracket, "expected ']' in brackets expression"),
            Token::Plus => self.prefixed(Unary::Plus),
            Token::Minus => self.prefixed(Unary::Minus),
            Token::Tilde => self.prefixed(Unary::Not),
            Token::Exclaim => self.prefixed(Unary::LogicalNot),
            Token::BigInteger => Err(self.tokens.error("literal value out of range for directive")),
            _ => Err(self.tokens.error("unknown token in expression")),
        }
    }

    /// Takes the token, then what `rule` takes.
    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.nesting == DEEPEST_EXPRESSION {
            return Err(self.too_deep());
        }
        self.tokens.advance();
        self.nesting += 1;
        let inner = rule(self);
        self.nesting -= 1;
        inner
    }

    fn enclosed(&mut self, closing: Token, complaint: &'static str) -> Parsed {
        let inner = self.nested(Self::expression)?;
        self.tokens.expect(closing, complaint)?;
        Ok(inner)
    }

    fn prefixed(&mut self, operator: Unary) -> Parsed {
        match self.nested(Self::primary)? {
            Expression::Constant(value) if self.folds => Ok(self.folded(operator.apply(value))),
            operand => self.operation(Form::Unary(operator, operand)),
        }
    }

    fn symbol(&mut self) -> Parsed {
        let (position, quoted) = (self.tokens.position(), self.tokens.is(Token::String));
        let name = self.tokens.eat_name().ok_or_else(|| self.tokens.error("invalid token in expression"))?;
        let (name, specifier) = match name.iter().position(|&byte| byte == b'@') {
            Some(at) if !quoted => (&name[..at], Some(specifier(&name[at + 1..], position.plus(at + 1))?)),
            _ if quoted && self.tokens.eat(Token::At) => {
                let specifier = specifier(self.tokens.text(), self.tokens.position())?;
                self.tokens.advance();
                (name, Some(specifier))
            }
            _ => (name, None),
        };
        if name.is_empty() {
            return Err(SyntaxError::new(position, "expected a symbol reference"));
        }
        Ok(self.symbols.refer(name, specifier))
    }

    fn call(&mut self, function: Function) -> Parsed {
        let name = function.name();
        self.tokens.advance();
        let mut arguments = Vec::new();
        loop {
            if self.tokens.is(Token::RightParen) {
                let problem = if arguments.is_empty() { "empty" } else { "mismatch of commas in" };
                self.tokens.advance();
                return Err(self.tokens.error(format!("{problem} {name} expression")));
            }
            arguments.push(self.expression()?);
            if !self.tokens.eat(Token::Comma) {
                break;
            }
        }
        if !self.tokens.is(Token::RightParen) {
            return Err(self.tokens.error(format!("unexpected token in {name} expression")));
        }
        if let Some(arity) = function.arity().filter(|&arity| arity != arguments.len()) {
            return Err(self.tokens.error(format!("{name} takes {arity} arguments")));
        }
        self.tokens.advance();
        self.operation(Form::Call(function, arguments.into()))
    }

    fn folded(&mut self, value: i64) -> Expression {
        self.has_folded = true;
        Expression::Constant(value)
    }

    #[inline]
    fn operation(&self, form: Form) -> Parsed {
        let operation = Expression::operation(form);
        if operation.depth() > DEEPEST_EXPRESSION { Err(self.too_deep()) } else { Ok(operation) }
    }

    fn too_deep(&self) -> SyntaxError {
        self.tokens.error(format!("expressions cannot be nested more than {DEEPEST_EXPRESSION} levels deep"))
    }
}

/// The operator, and how tightly it binds.
fn infix(token: Token) -> Option<(Binary, u8)> {
    Some(match token {
        Token::PipePipe => (Binary::LogicalOr, 1),
        Token::AmpAmp => (Binary::LogicalAnd, 2),
        Token::EqualEqual => (Binary::Equal, 3),
        Token::NotEqual => (Binary::NotEqual, 3),
        Token::Less => (Binary::Less, 3),
        Token::LessEqual => (Binary::LessEqual, 3),
        Token::Greater => (Binary::Greater, 3),
        Token::GreaterEqual => (Binary::GreaterEqual, 3),
        Token::Plus => (Binary::Add, 4),
        Token::Minus => (Binary::Subtract, 4),
        Token::Pipe => (Binary::Or, 5),
        Token::Exclaim => (Binary::OrNot, 5),
        Token::Caret => (Binary::Xor, 5),
        Token::Amp => (Binary::And, 5),
        Token::Star => (Binary::Multiply, 6),
        Token::Slash => (Binary::Divide, 6),
        Token::Percent => (Binary::Remainder, 6),
        Token::LessLess => (Binary::ShiftLeft, 6),
        Token::GreaterGreater => (Binary::ShiftRight, 6),
        _ => return None,
    })
}

fn specifier(name: &[u8], position: Position) -> Result<Specifier, SyntaxError> {
    Specifier::by_name(name)
        .ok_or_else(|| SyntaxError::new(position, format!("invalid variant '{}'", name.escape_ascii())))
}

/// The expression with `specifier` on each symbol; `None` if one has a specifier already.
fn specified(expression: &Expression, specifier: Specifier) -> Option<Expression> {
    let inner = |operand| specified(operand, specifier);
    Some(match expression {
        Expression::Constant(_) => expression.clone(),
        Expression::Symbol(_, Some(_)) => return None,
        Expression::Symbol(symbol, None) => Expression::Symbol(*symbol, Some(specifier)),
        Expression::Difference(end, start) => {
            let with_specifier = |symbol: &_| Expression::Symbol(*symbol, Some(specifier));
            with_specifier(end).binary(Binary::Subtract, with_specifier(start))
        }
        Expression::Operation(operation) => Expression::operation(match &operation.form {
            Form::Unary(operator, operand) => Form::Unary(*operator, inner(operand)?),
            Form::Binary(operator, [left, right]) => Form::Binary(*operator, [inner(left)?, inner(right)?]),
            Form::Call(function, arguments) => {
                Form::Call(*function, arguments.iter().map(inner).collect::<Option<_>>()?)
            }
        }),
    })
}
