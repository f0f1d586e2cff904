//! Operands with a syntax of their own: wait counters, hardware registers, messages and the like.

use gfxobj_gpu::Generation;
use gfxobj_isa::{Kind, SourceModifiers};

use super::Parse;
use super::argument::{Item, Number, Reader, Written};
use crate::expression::{self, Expression};
use crate::llvm::names::{self, Counter, Lookup, Names};
use crate::{Position, SyntaxError, Token};

/// A part of `hwreg(...)` or `sendmsg(...)`, which is checked once all of it is read.
#[derive(Clone, Copy)]
struct Part {
    value: i64,
    position: Position,
    is_named: bool,
    /// Its name is another processor's.
    is_foreign: bool,
}

impl Part {
    fn demand(self, holds: bool, complaint: &'static str) -> Parse<()> {
        if holds { Ok(()) } else { Err(SyntaxError::new(self.position, complaint)) }
    }

    fn within(self, range: std::ops::RangeInclusive<i64>, complaint: &'static str) -> Parse<u32> {
        self.demand(range.contains(&self.value), complaint).map(|()| self.value as u32)
    }
}

impl Reader<'_, '_> {
    /// Reads an operand of `kind`; `false` if something else stands there.
    pub fn special(&mut self, kind: Kind) -> Parse<bool> {
        let position = self.tokens.position();
        let is_name = self.tokens.is(Token::Identifier);
        let is_call = is_name && self.tokens.next_byte() == b'(';
        let value = match kind {
            Kind::Branch if self.at_register() || self.at_misplaced_modifier() => return Ok(false),
            Kind::Branch => return self.branch_target().map(|()| true),
            Kind::Waitcnt if is_call => self.wait_counters()?,
            Kind::Depctr if is_call => self.dependency_counters()?,
            Kind::Delay if is_call => self.delays()?,
            Kind::Waitcnt | Kind::Depctr | Kind::Delay => {
                self.absolute_in(-0x8000..=0xffff, "invalid operand for instruction")?
            }
            Kind::Hwreg => self.hardware_register()?,
            Kind::Message => self.message()?,
            Kind::GprIndex if self.eat_call("gpr_idx") => self.index_modes()?,
            Kind::GprIndex => self.absolute_in(0..=15, "invalid immediate: only 4-bit values are legal")?,
            Kind::Endpgm => self.absolute_in(0..=0xffff, "expected a 16-bit value")?,
            Kind::Attribute if is_name => self.attribute()?,
            Kind::Parameter if is_name => self.listed(names::PARAMETERS, "invalid interpolation slot", "")?,
            Kind::Target if is_name => self.listed(
                names::EXPORT_TARGETS,
                "invalid exp target",
                "exp target is not supported on this GPU",
            )?,
            _ => return Ok(false),
        };
        self.push(position, Item::Special(kind, value)).map(|()| true)
    }

    fn branch_target(&mut self) -> Parse<()> {
        let position = self.tokens.position();
        let written = match expression::parse(self.tokens, self.symbols)? {
            Expression::Constant(distance @ -0x8000..=0xffff) => Written::Integer(distance),
            Expression::Constant(_) => {
                return Err(SyntaxError::new(position, "expected a 16-bit signed jump offset"));
            }
            Expression::Difference(..) | Expression::Operation(_) => {
                return Err(SyntaxError::new(position, "expected an absolute expression or a label"));
            }
            label => self.keep(label),
        };
        self.push(position, Item::Number(Number { written, mark: None }, SourceModifiers::default()))
    }

    /// Calls `take` with each `name(value)` up to the end of the line.
    fn each_counter(&mut self, mut take: impl FnMut(&str, Position, Part) -> Parse<()>) -> Parse<()> {
        loop {
            let (position, name) = (self.tokens.position(), self.tokens.text());
            self.tokens.expect(Token::Identifier, "expected a counter name")?;
            self.tokens.expect(Token::LeftParen, "expected a left parenthesis")?;
            take(str::from_utf8(name).unwrap_or_default(), position, self.part()?)?;
            self.tokens.expect(Token::RightParen, "expected a closing parenthesis")?;
            if !self.tokens.eat(Token::Amp) && !self.tokens.eat(Token::Comma) && self.tokens.is(Token::End) {
                return Ok(());
            }
        }
    }

    fn wait_counters(&mut self) -> Parse<u32> {
        let counters = names::wait_counters(self.set.family());
        let mut bits = Counter::all_bits(counters);
        self.each_counter(|name, position, count| {
            let stem = name.strip_suffix("_sat").unwrap_or(name);
            let counter = counters.iter().find(|counter| counter.name == stem);
            let counter =
                counter.ok_or_else(|| SyntaxError::new(position, format!("invalid counter name {name}")))?;
            bits = match counter.with(bits, count.value) {
                Some(bits) => bits,
                None if stem != name => bits | counter.bits,
                None => return Err(SyntaxError::new(count.position, format!("too large value for {name}"))),
            };
            Ok(())
        })?;
        Ok(bits)
    }

    fn dependency_counters(&mut self) -> Parse<u32> {
        let counters = names::dependency_counters(self.set.family());
        let (mut bits, mut given) = (Counter::all_bits(counters), 0);
        self.each_counter(|name, position, count| {
            let wrong = |message: String| SyntaxError::new(position, message);
            let Some(counter) = counters.iter().find(|counter| counter.name == name) else {
                let is_newer =
                    names::dependency_counters(names::NEWEST).iter().any(|counter| counter.name == name);
                return Err(wrong(if is_newer {
                    format!("{name} is not supported on this GPU")
                } else {
                    format!("invalid counter name {name}")
                }));
            };
            if given & counter.bits != 0 {
                return Err(wrong(format!("duplicate counter name {name}")));
            }
            given |= counter.bits;
            bits =
                counter.with(bits, count.value).ok_or_else(|| wrong(format!("invalid value for {name}")))?;
            Ok(())
        })?;
        Ok(bits)
    }

    fn delays(&mut self) -> Parse<u32> {
        let mut bits = 0;
        loop {
            let name = *self.tokens;
            self.tokens.expect(Token::Identifier, "expected a field name")?;
            self.tokens.expect(Token::LeftParen, "expected a left parenthesis")?;
            let value = *self.tokens;
            self.tokens.expect(Token::Identifier, "expected a value name")?;
            self.tokens.expect(Token::RightParen, "expected a right parenthesis")?;
            let field = names::DELAY_FIELDS.iter().find(|(field, ..)| field.name.as_bytes() == name.text());
            let (field, values, _) = field
                .ok_or_else(|| name.error(format!("invalid field name {}", name.text().escape_ascii())))?;
            let Lookup::Found(number) = values.number(value.text(), self.set.family()) else {
                return Err(value.error(format!("invalid value name {}", value.text().escape_ascii())));
            };
            bits |= number << field.bits.trailing_zeros();
            if !self.tokens.eat(Token::Pipe) {
                return Ok(bits);
            }
        }
    }

    fn part(&mut self) -> Parse<Part> {
        Ok(Part {
            position: self.tokens.position(),
            value: self.absolute()?,
            is_named: false,
            is_foreign: false,
        })
    }

    /// One of `names`, or a number.
    fn named_part(&mut self, names: Option<Names>, what: &str) -> Parse<Part> {
        let position = self.tokens.position();
        let (value, is_foreign) = match names.map(|names| names.number(self.tokens.text(), self.set.family()))
        {
            Some(Lookup::Found(number)) => (number.into(), false),
            Some(Lookup::Elsewhere) => (0, true),
            _ => {
                return Ok(Part {
                    value: self.absolute_or(what)?,
                    position,
                    is_named: false,
                    is_foreign: false,
                });
            }
        };
        self.tokens.advance();
        Ok(Part { value, position, is_named: true, is_foreign })
    }

    fn plain_sixteen_bits(&mut self, alternative: &str) -> Parse<u32> {
        self.named_part(None, alternative)?
            .within(0..=0xffff, "invalid immediate: only 16-bit values are legal")
    }

    fn hardware_register(&mut self) -> Parse<u32> {
        let plain =
            |value| Part { value, position: self.tokens.position(), is_named: false, is_foreign: false };
        let mut parts = [plain(0), plain(0), plain(32)];
        if self.eat_call("hwreg") {
            parts[0] = self.named_part(Some(names::HARDWARE_REGISTERS), "a register name")?;
            if !self.tokens.eat(Token::RightParen) {
                self.tokens.expect(Token::Comma, "expected a comma or a closing parenthesis")?;
                parts[1] = self.part()?;
                self.tokens.expect(Token::Comma, "expected a comma")?;
                parts[2] = self.part()?;
                self.tokens.expect(Token::RightParen, "expected a closing parenthesis")?;
            }
        } else if self.tokens.eat(Token::LeftBrace) {
            self.structured_fields(&mut parts)?;
        } else {
            return self.plain_sixteen_bits("a hwreg macro, structured immediate");
        }
        let [id, offset, width] = parts;
        id.demand(!id.is_foreign, "invalid hardware register: not supported on this GPU")?;
        Ok(id.within(0..=63, "invalid hardware register: only 6-bit values are legal")?
            | offset.within(0..=31, "invalid bit offset: only 5-bit values are legal")? << 6
            | (width.within(1..=32, "invalid bitfield width: only values from 1 to 32 are legal")? - 1) << 11)
    }

    /// `{id: 1, offset: 2, size: 3}`, after its brace.
    fn structured_fields(&mut self, parts: &mut [Part; 3]) -> Parse<()> {
        let mut given = [false; 3];
        while given.contains(&true) || !self.tokens.is(Token::RightBrace) {
            let name = *self.tokens;
            self.tokens.expect(Token::Identifier, "field name expected")?;
            self.tokens.expect(Token::Colon, "colon expected")?;
            let index = ["id", "offset", "size"].iter().position(|field| field.as_bytes() == name.text());
            let index = index.ok_or_else(|| name.error("unknown field"))?;
            if std::mem::replace(&mut given[index], true) {
                return Err(name.error("duplicate field"));
            }
            parts[index] = self.part()?;
            if !self.tokens.eat(Token::Comma) {
                break;
            }
        }
        self.tokens.expect(Token::RightBrace, "comma or closing brace expected")
    }

    fn message(&mut self) -> Parse<u32> {
        if !self.eat_call("sendmsg") {
            return self.plain_sixteen_bits("a sendmsg macro");
        }
        let family = self.set.family();
        let id = self.named_part(Some(names::MESSAGES), "a message name")?;
        let known = names::message_operation_names(id.value);
        let operation = self
            .tokens
            .eat(Token::Comma)
            .then(|| self.named_part(Some(known), "an operation name"))
            .transpose()?;
        let stream = self.tokens.eat(Token::Comma).then(|| self.part()).transpose()?;
        self.tokens.expect(Token::RightParen, "expected a closing parenthesis")?;

        id.demand(!id.is_foreign, "specified message id is not supported on this GPU")?;
        let number = id.within(
            0..=if self.generation() >= Generation::Gfx11 { 255 } else { 15 },
            "invalid message id",
        )?;
        // A message given by number may have any operation and stream that fit.
        let operations = names::message_operations(number, family);
        let Some(operation) = operation else {
            return id
                .demand(!id.is_named || operations.is_none(), "missing message operation")
                .map(|()| number);
        };
        operation.demand(!id.is_named || operations.is_some(), "message does not support operations")?;
        operation.demand(!operation.is_foreign, "specified operation id is not supported on this GPU")?;
        let code = operation.within(0..=7, "invalid operation id")?;
        operation.demand(
            !id.is_named || operations.and_then(|names| names.name(code, family)).is_some(),
            "invalid operation id",
        )?;
        let Some(stream) = stream else { return Ok(number | code << 4) };
        stream.demand(
            !id.is_named || names::message_has_stream(number, code, family),
            "message operation does not support streams",
        )?;
        Ok(number | code << 4 | stream.within(0..=3, "invalid message stream id")? << 8)
    }

    fn index_modes(&mut self) -> Parse<u32> {
        let mut modes = 0;
        while modes != 0 || !self.tokens.eat(Token::RightParen) {
            let Some(bit) =
                names::GPR_INDEX_MODES.iter().position(|mode| mode.as_bytes() == self.tokens.text())
            else {
                let or_end = if modes == 0 { " or a closing parenthesis" } else { "" };
                return Err(self.tokens.error(format!("expected a VGPR index mode{or_end}")));
            };
            if modes >> bit & 1 != 0 {
                return Err(self.tokens.error("duplicate VGPR index mode"));
            }
            modes |= 1 << bit;
            self.tokens.advance();
            if self.tokens.eat(Token::RightParen) {
                break;
            }
            self.tokens.expect(Token::Comma, "expected a comma or a closing parenthesis")?;
        }
        Ok(modes)
    }

    fn attribute(&mut self) -> Parse<u32> {
        let wrong = |message| self.tokens.error(message);
        let rest = self
            .tokens
            .text()
            .strip_prefix(b"attr")
            .ok_or_else(|| wrong("invalid interpolation attribute"))?;
        let split = (0..)
            .zip(names::CHANNELS)
            .find_map(|(channel, letter)| Some((rest.strip_suffix(&[b'.', letter])?, channel)));
        let (digits, channel) =
            split.ok_or_else(|| wrong("invalid or missing interpolation attribute channel"))?;
        let number: Option<u8> = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
        let number = number.ok_or_else(|| wrong("invalid or missing interpolation attribute number"))?;
        if number > 32 {
            return Err(wrong("out of bounds interpolation attribute number"));
        }
        self.tokens.advance();
        Ok(u32::from(number) << 2 | channel)
    }

    fn listed(&mut self, names: Names, unknown: &'static str, foreign: &'static str) -> Parse<u32> {
        match names.number(self.tokens.text(), self.set.family()) {
            Lookup::Found(number) => {
                self.tokens.advance();
                Ok(number)
            }
            Lookup::Elsewhere => Err(self.tokens.error(foreign)),
            Lookup::Unknown => Err(self.tokens.error(unknown)),
        }
    }
}
