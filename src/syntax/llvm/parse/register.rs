//! Registers: by name, by number, as a range and as a list.

use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{File, Half, Registers, Special, Value};

use super::Parse;
use super::argument::Reader;
use crate::llvm::names;
use crate::{Lexer, Position, SyntaxError, Token};

/// A register file's prefix, and what follows it in the same name.
#[inline]
pub(super) fn split_file(name: &[u8]) -> Option<(File, &[u8])> {
    match name {
        [b'v', rest @ ..] => Some((File::Vgpr, rest)),
        [b's', rest @ ..] => Some((File::Sgpr, rest)),
        [b'a', b'c', b'c', rest @ ..] | [b'a', rest @ ..] => Some((File::Agpr, rest)),
        [b't', b't', b'm', b'p', rest @ ..] => Some((File::Ttmp, rest)),
        _ => None,
    }
}

#[inline]
fn split_half(text: &[u8]) -> (&[u8], Option<Half>) {
    match text {
        [rest @ .., b'.', b'l'] => (rest, Some(Half::Low)),
        [rest @ .., b'.', b'h'] => (rest, Some(Half::High)),
        _ => (text, None),
    }
}

#[inline]
fn number(digits: &[u8]) -> Option<u32> {
    let add = |number: u32, digit: &u8| number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?);
    if digits.is_empty() { None } else { digits.iter().try_fold(0, add) }
}

/// Up to three decimal digits, and what follows. A leading zero would make them octal.
#[inline(always)]
fn short_number(text: &[u8]) -> Option<(u16, &[u8])> {
    let digit = |byte: &u8| u16::from(byte - b'0');
    match text {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..] => {
            Some((digit(a) * 100 + digit(b) * 10 + digit(c), rest))
        }
        [a @ b'1'..=b'9', b @ b'0'..=b'9', rest @ ..] => Some((digit(a) * 10 + digit(b), rest)),
        [a @ b'0'..=b'9', rest @ ..] => Some((digit(a), rest)),
        _ => None,
    }
}

/// The first and last number in `1` or `[2:3]`, and what follows.
#[inline(always)]
pub(super) fn short_registers(text: &[u8]) -> Option<(u16, u16, &[u8])> {
    if let [b'[', rest @ ..] = text {
        let (first, [b':', rest @ ..]) = short_number(rest)? else { return None };
        let (last, [b']', rest @ ..]) = short_number(rest)? else { return None };
        return Some((first, last, rest));
    }
    let (number, rest) = short_number(text)?;
    (!rest.first().is_some_and(u8::is_ascii_digit)).then_some((number, number, rest))
}

/// Whether a register starts at this token.
#[inline]
pub(super) fn starts_register(tokens: &Lexer<'_>) -> bool {
    match (tokens.token(), split_file(tokens.text())) {
        (Token::LeftBracket, _) => true,
        (Token::Identifier, Some((_, []))) => tokens.next_byte() == b'[',
        (Token::Identifier, Some((_, rest))) if number(split_half(rest).0).is_some() => true,
        (Token::Identifier, _) => names::special_by_name(tokens.text()).is_some(),
        _ => false,
    }
}

impl Reader<'_, '_> {
    #[inline]
    pub fn at_register(&self) -> bool {
        starts_register(self.tokens)
    }

    /// The usual spellings of valid registers, `v1` and `s[2:3]`, straight from their bytes.
    #[inline(always)]
    pub fn quick_registers(&mut self) -> Option<Registers> {
        let (file, rest) = match self.tokens.rest() {
            [b'v', rest @ ..] => (File::Vgpr, rest),
            [b's', rest @ ..] => (File::Sgpr, rest),
            _ => return None,
        };
        let (first, last, after) = short_registers(rest)?;
        let length = 1 + rest.len() - after.len();
        if after.first() == Some(&b'.') || length < self.tokens.text().len() {
            return None;
        }
        let count = last.checked_sub(first).filter(|more| matches!(more, 0..=3 | 7))? as u8 + 1;
        let is_aligned = file == File::Vgpr || first % Registers::scalar_alignment(count) == 0;
        (is_aligned && last < file.size(self.set.family())).then(|| {
            self.tokens.skip_bytes(length);
            Registers::new(file, first, count)
        })
    }

    /// A register that the processor has.
    #[inline]
    pub fn register(&mut self) -> Parse<Value> {
        let position = self.tokens.position();
        let value =
            if self.tokens.is(Token::LeftBracket) { self.register_list()? } else { self.named_register()? };
        if self.has_register(value) { Ok(value) } else { Err(unavailable(value, position)) }
    }

    #[inline]
    fn named_register(&mut self) -> Parse<Value> {
        let (position, name) = (self.tokens.position(), self.tokens.text());
        if let Some((file, rest)) = split_file(name)
            && let (digits, half) = split_half(rest)
            && let Some(first) = number(digits)
        {
            self.tokens.advance();
            return checked(file, first.into(), 1, half, position);
        }
        match (split_file(name), names::special_by_name(name)) {
            (Some((file, [])), _) => self.register_range(file, position),
            (_, Some((special, count))) => {
                self.tokens.advance();
                Ok(Value::Special(special, count))
            }
            (Some(_), None) => Err(self.tokens.error("invalid register index")),
            (None, None) => Err(self.tokens.error("invalid register name")),
        }
    }

    fn register_range(&mut self, file: File, position: Position) -> Parse<Value> {
        self.tokens.advance();
        self.tokens.expect(Token::LeftBracket, "missing register index")?;
        let first = (self.tokens.position(), self.absolute()?);
        let last =
            if self.tokens.eat(Token::Colon) { (self.tokens.position(), self.absolute()?) } else { first };
        self.tokens.expect(Token::RightBracket, "expected a closing square bracket")?;
        if let Some((position, _)) =
            [first, last].into_iter().find(|(_, index)| u32::try_from(*index).is_err())
        {
            return Err(SyntaxError::new(position, "invalid register index"));
        }
        if first.1 > last.1 {
            return Err(SyntaxError::new(first.0, "first register index should not exceed second index"));
        }
        let half = match split_half(self.tokens.text()) {
            ([], Some(half)) if first.1 == last.1 => {
                self.tokens.advance();
                Some(half)
            }
            _ => None,
        };
        checked(file, first.1, last.1 - first.1 + 1, half, position)
    }

    fn register_list(&mut self) -> Parse<Value> {
        let start = self.tokens.position();
        self.tokens.advance();
        let mut list = self.listed_register()?;
        while self.tokens.eat(Token::Comma) {
            let position = self.tokens.position();
            let wrong = |message| Err(SyntaxError::new(position, message));
            list = match (list, self.listed_register()?) {
                (Value::Registers(list), Value::Registers(next)) if list.file == next.file => {
                    if next.first != list.numbers().end {
                        return wrong("registers in a list must have consecutive indices");
                    }
                    Value::Registers(Registers { count: list.count.saturating_add(1), ..list })
                }
                (Value::Special(low, count), Value::Special(high, _)) => {
                    if count > 1 || low.high_half() != Some(high) {
                        return wrong("register does not fit in the list");
                    }
                    Value::Special(low, 2)
                }
                _ => return wrong("registers in a list must be of the same kind"),
            };
        }
        self.tokens.expect(Token::RightBracket, "expected a comma or a closing square bracket")?;
        match list {
            Value::Registers(list) => checked(list.file, list.first.into(), list.count.into(), None, start),
            special => Ok(special),
        }
    }

    fn listed_register(&mut self) -> Parse<Value> {
        let position = self.tokens.position();
        // Brackets may nest, but hold one register. They are counted, so that depth costs no stack.
        let mut depth = 0;
        while self.tokens.eat(Token::LeftBracket) {
            depth += 1;
        }
        if !self.tokens.is(Token::Identifier) {
            return Err(self.tokens.error("expected a register or a list of registers"));
        }
        let register = self.named_register()?;
        let is_single = matches!(register, Value::Registers(Registers { count: 1, .. }) | Value::Special(..));
        if !is_single || depth > 0 && self.tokens.is(Token::Comma) {
            return Err(SyntaxError::new(position, "expected a single 32-bit register"));
        }
        (0..depth).try_for_each(|_| {
            self.tokens.expect(Token::RightBracket, "expected a comma or a closing square bracket")
        })?;
        if self.has_register(register) { Ok(register) } else { Err(unavailable(register, position)) }
    }

    #[inline]
    fn has_register(&self, value: Value) -> bool {
        use Generation::*;
        use Special::*;
        let (family, generation) = (self.set.family(), self.generation());
        match value {
            // From gfx1250 on, a range may run on into the next bank.
            Value::Registers(Registers { file: File::Vgpr, .. }) if family >= Family::Gfx1250 => true,
            Value::Registers(registers) => registers.numbers().end <= registers.file.size(family),
            Value::Special(FlatScratchLo | FlatScratchHi, _) => (Gfx7..=Gfx9).contains(&generation),
            Value::Special(XnackMaskLo | XnackMaskHi, _) => {
                (Gfx8..=Gfx9).contains(&generation) && self.set.subtarget().processor.supports_xnack
            }
            Value::Special(TbaLo | TbaHi | TmaLo | TmaHi, _) => generation <= Gfx8,
            Value::Special(SharedBase | SharedLimit | PrivateBase | PrivateLimit, _) => generation >= Gfx9,
            Value::Special(PopsExitingWaveId, _) => (Gfx9..=Gfx10).contains(&generation),
            Value::Special(FlatScratchBaseLo | FlatScratchBaseHi, _) => family >= Family::Gfx1250,
            Value::Special(Vccz | Execz, _) => generation <= Gfx10,
            Value::Special(Null, _) => generation >= Gfx10,
            _ => true,
        }
    }
}

/// Registers that some processor has.
#[inline]
fn checked(file: File, first: i64, count: i64, half: Option<Half>, position: Position) -> Parse<Value> {
    let is_scalar = matches!(file, File::Sgpr | File::Ttmp);
    let message = if is_scalar && first % i64::from(Registers::scalar_alignment(count.min(4) as u8)) != 0 {
        "invalid register alignment"
    } else if !matches!(
        (file, count),
        (_, 1 | 2 | 4 | 8 | 16) | (File::Vgpr | File::Agpr, ..=12 | 32) | (File::Sgpr, ..=12)
    ) {
        "invalid or unsupported register size"
    } else if first + if file == File::Vgpr { 1 } else { count } > file.size(Family::Gfx1010).into() {
        "register index is out of range"
    } else {
        return Ok(Value::Registers(Registers { file, first: first as u16, count: count as u8, half }));
    };
    Err(SyntaxError::new(position, message))
}

#[cold]
fn unavailable(value: Value, position: Position) -> SyntaxError {
    let mut name = crate::Line::default();
    match value {
        Value::Special(Special::Null, _) => {
            return SyntaxError::new(position, "'null' operand is not supported on this GPU");
        }
        Value::Registers(Registers { file: File::Vgpr, .. }) => {
            return SyntaxError::new(position, "register index is out of range");
        }
        Value::Special(special, count) => name.put_str(special.name(count)),
        Value::Registers(registers) => crate::llvm::print::registers(registers, &mut name),
        _ => {}
    }
    SyntaxError::new(
        position,
        format!("{} register not available on this GPU", name.as_bytes().escape_ascii()),
    )
}
