//! A statement's operands and modifiers as they are written, before a form is chosen.

use arrayvec::ArrayVec;
use gfxobj_gpu::Generation;
use gfxobj_isa::{
    Encoding, File, Form, InstructionSet, Kind, Mnemonic, ModifierName, SourceModifiers, Value,
};

use super::Parse;
use super::mnemonic::{Request, look_up};
use crate::expression::{Expression, RegisterCounts, Symbols};
use crate::{Lexer, Position, SyntaxError, Token};

/// No instruction has this many operands and modifiers.
pub(super) const MOST_ARGUMENTS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub position: Position,
    pub item: Item,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Item {
    Register(Value, SourceModifiers),
    Number(Number, SourceModifiers),
    /// An operand with a syntax of its own, such as `vmcnt(0)`.
    Special(Kind, u32),
    Modifier(ModifierName, i64),
    Off,
    /// The brackets around scattered addresses.
    Open,
    Close,
    /// `::` and the second mnemonic of a dual instruction.
    Partner(Option<Mnemonic>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Number {
    pub written: Written,
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written {
    Integer(i64),
    Float(f64),
    /// An index into [`Statement::expressions`].
    Symbolic(usize),
}

/// `lit(...)` and `lit64(...)` ask for a literal where an inline constant would do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Lit,
    Lit64,
}

pub(super) struct Statement {
    pub request: Request,
    pub arguments: ArrayVec<Argument, MOST_ARGUMENTS>,
    pub expressions: Vec<Expression>,
    pub register_counts: RegisterCounts,
    /// A buffer format may be written before the last operand; it waits here until that is read.
    pub(super) early_format: Option<Argument>,
}

/// What the parts of the parser work with.
pub(super) struct Reader<'a, 'source> {
    pub set: &'a InstructionSet,
    pub tokens: &'a mut Lexer<'source>,
    pub symbols: &'a mut dyn Symbols,
    pub statement: &'a mut Statement,
    /// The first form that the processor has for the mnemonic. The others take the same kinds of operand.
    pub sample: &'static Form,
}

impl Statement {
    #[inline]
    pub fn new(request: Request) -> Self {
        let register_counts = RegisterCounts::default();
        Self {
            request,
            arguments: ArrayVec::new(),
            expressions: Vec::new(),
            register_counts,
            early_format: None,
        }
    }

    /// Reads up to the end of the line. Commas are optional.
    pub fn parse(
        &mut self,
        set: &InstructionSet,
        tokens: &mut Lexer<'_>,
        symbols: &mut dyn Symbols,
    ) -> Parse<()> {
        let Some(sample) = self.request.own_forms.first() else {
            return Err(tokens.error("invalid instruction"));
        };
        let mut reader = Reader { set, tokens, symbols, statement: self, sample };
        while !reader.tokens.is(Token::End) {
            reader.argument()?;
            reader.tokens.eat(Token::Comma);
            if sample.encoding() == Encoding::Mtbuf {
                reader.refuse_stranded_format()?;
            }
        }
        Ok(())
    }

    /// The written value of a modifier, with its place.
    pub fn modifier(&self, wanted: ModifierName) -> Option<(i64, Position)> {
        self.arguments.iter().find_map(|argument| match argument.item {
            Item::Modifier(name, value) if name == wanted => Some((value, argument.position)),
            _ => None,
        })
    }

    /// Where a modifier stands, or else the mnemonic.
    pub fn place_of(&self, name: ModifierName) -> Position {
        self.modifier(name).map_or(self.request.position, |(_, position)| position)
    }
}

impl Reader<'_, '_> {
    #[inline]
    fn argument(&mut self) -> Parse<()> {
        let index = self.statement.arguments.len();
        let kind = self.sample.operands().get(index).map(|operand| operand.kind);
        if let Some(kind) = kind
            && kind.has_own_syntax()
            && self.special(kind)?
        {
            return Ok(());
        }
        if self.statement.early_format.is_none()
            && let position = self.tokens.position()
            && let Some(registers) = self.quick_registers()
        {
            return self
                .push(position, Item::Register(Value::Registers(registers), SourceModifiers::default()));
        }
        match self.tokens.token() {
            // These two are modifiers as well as registers.
            Token::Identifier
                if (matches!(self.tokens.text(), b"a16" | b"scc") || !self.at_register())
                    && self.word()? =>
            {
                return Ok(());
            }
            Token::Colon if self.tokens.byte_after() == b':' => return self.partner(),
            Token::LeftBracket if index == 1 && self.takes_scattered_addresses() => return self.addresses(),
            _ => {}
        }
        let source = self.source()?;
        self.push(source.position, source.item)?;
        self.statement.early_format.take().map_or(Ok(()), |format| self.push(format.position, format.item))
    }

    /// `off` or a modifier. Any other name is left to be read as a symbol.
    fn word(&mut self) -> Parse<bool> {
        let position = self.tokens.position();
        let index = self.statement.arguments.len();
        let may_be_off = |form: &Form| {
            form.operands().get(index).is_some_and(|operand| matches!(operand.kind, Kind::Off | Kind::Export))
        };
        if self.tokens.text() == b"off" && self.forms().any(may_be_off) {
            self.tokens.advance();
            return self.push(position, Item::Off).map(|()| true);
        }
        self.modifier()
    }

    fn partner(&mut self) -> Parse<()> {
        self.tokens.skip_bytes(2);
        let position = self.tokens.position();
        if !self.tokens.is(Token::Identifier) {
            return Err(self.tokens.error("expected a VOPDY instruction after ::"));
        }
        let partner =
            look_up(self.set, self.tokens.text(), position).filter(|request| request.variant.is_none());
        self.tokens.advance();
        self.push(position, Item::Partner(partner.map(|request| request.mnemonic)))
    }

    fn takes_scattered_addresses(&self) -> bool {
        self.sample.encoding() == Encoding::Mimg && self.generation() >= Generation::Gfx10
    }

    /// A list of one is just that register.
    fn addresses(&mut self) -> Parse<()> {
        let start = self.statement.arguments.len();
        self.push(self.tokens.position(), Item::Open)?;
        self.tokens.advance();
        loop {
            let position = self.tokens.position();
            if !self.at_register() {
                return Err(self.tokens.error("expected a register"));
            }
            let register = self.register()?;
            self.push(position, Item::Register(register, SourceModifiers::default()))?;
            let position = self.tokens.position();
            if self.tokens.eat(Token::RightBracket) {
                if self.statement.arguments.len() > start + 2 {
                    return self.push(position, Item::Close);
                }
                self.statement.arguments.remove(start);
                return Ok(());
            }
            self.tokens.expect(Token::Comma, "expected a comma or a closing square bracket")?;
        }
    }

    #[inline(always)]
    pub fn push(&mut self, position: Position, item: Item) -> Parse<()> {
        if let Item::Register(Value::Registers(registers), _) = item {
            let counts = &mut self.statement.register_counts;
            let count = match registers.file {
                File::Sgpr => &mut counts.sgprs,
                File::Vgpr => &mut counts.vgprs,
                File::Agpr => &mut counts.agprs,
                File::Ttmp => &mut 0,
            };
            *count = registers.numbers().end.max(*count);
        }
        let pushed = self.statement.arguments.try_push(Argument { position, item });
        pushed.map_err(|_| SyntaxError::new(position, "invalid operand for instruction"))
    }

    /// The mnemonic's forms on this processor, whatever its suffix.
    #[inline]
    pub fn forms(&self) -> impl Iterator<Item = &'static Form> {
        self.statement.request.own_forms.iter().copied()
    }

    #[inline]
    pub fn generation(&self) -> Generation {
        self.set.family().generation()
    }

    pub fn absolute(&mut self) -> Parse<i64> {
        crate::expression::parse_absolute(self.tokens, self.symbols)
    }

    /// An absolute expression, where `alternative` could stand too.
    pub fn absolute_or(&mut self, alternative: &str) -> Parse<i64> {
        let position = self.tokens.position();
        let value = crate::expression::parse(self.tokens, self.symbols)?.constant();
        value.ok_or_else(|| {
            SyntaxError::new(position, format!("expected {alternative} or an absolute expression"))
        })
    }

    /// An absolute expression within `range`.
    pub fn absolute_in(
        &mut self,
        range: std::ops::RangeInclusive<i64>,
        complaint: &'static str,
    ) -> Parse<u32> {
        let position = self.tokens.position();
        let value = self.absolute()?;
        if range.contains(&value) { Ok(value as u32) } else { Err(SyntaxError::new(position, complaint)) }
    }

    /// Moves past `name(`, if it stands there.
    pub fn eat_call(&mut self, name: &str) -> bool {
        self.tokens.next_byte() == b'(' && self.tokens.eat_word(name) && self.tokens.eat(Token::LeftParen)
    }
}
