//! Directives that put bytes into a section.

use std::sync::LazyLock;

use base64::engine::general_purpose::{GeneralPurpose, PAD};
use base64::{Engine, alphabet};
use gfxobj_syntax::expression::Expression;
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token, escaped_byte};
use object::elf;

use super::{at_end, comma, string, wide_integer};
use crate::layout::leb;
use crate::limits::SMALLEST_EXPANSION;
use crate::resolve::fits;
use crate::sections::{ExplicitRelocation, Field, Filler, GapKind};
use crate::{Assembler, RelocationKind, Result, lossy};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alignment {
    Bytes,
    PowerOfTwo,
}

/// A kind of number, with its size.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(u8),
    Float(u8),
}

fn directive_for(size: u8) -> &'static str {
    match size {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

impl Assembler<'_> {
    pub(super) fn integers(&mut self, size: u8, tokens: &mut Lexer<'_>) -> Result {
        self.list(tokens, |this, tokens| {
            let position = tokens.position();
            let value = this.expression(tokens)?;
            this.value(value, size, position)
        })
    }

    #[inline]
    fn value(&mut self, value: Expression, size: u8, position: Position) -> Result {
        match value {
            Expression::Constant(value) if fits(value, size.into()) => self.integer(value, size),
            Expression::Constant(_) => return Err(SyntaxError::new(position, "out of range literal value")),
            value => {
                self.echo_expression(&["\t", directive_for(size), "\t"], &value, "\n");
                self.start_data();
                self.emit_field(Field::Data(size), value, position);
            }
        }
        Ok(())
    }

    /// `.dcb`: a count, and the number to repeat.
    pub(super) fn copies(&mut self, name: &[u8], number: Number, tokens: &mut Lexer<'_>) -> Result {
        let count = self.repeat_count(name, tokens)?;
        comma(tokens)?;
        let position = tokens.position();
        let (value, size) = match number {
            Number::Integer(size) => (self.expression(tokens)?, size),
            Number::Float(size) => (float_bits(size, tokens)?.into(), size),
        };
        at_end(tokens)?;
        if value.constant().is_some_and(|value| !fits(value, size.into())) {
            return Err(SyntaxError::new(position, "literal value out of range for directive"));
        }
        self.count_statements(count, position)?;
        (0..count).try_for_each(|_| self.value(value.clone(), size, position))
    }

    /// `.ds`: a count of zeroed items of `size` bytes.
    pub(super) fn storage(&mut self, name: &[u8], size: i64, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let count = self.repeat_count(name, tokens)?;
        at_end(tokens)?;
        if self.printer.is_some() {
            self.count_statements(count, position)?;
            (0..count).for_each(|_| echo!(self, "\t.zero\t{size}"));
        }
        self.fill(count.saturating_mul(size).into(), Filler::ZERO, position)
    }

    fn repeat_count(&mut self, name: &[u8], tokens: &mut Lexer<'_>) -> Result<i64> {
        let (count, position) = self.placed_absolute(tokens)?;
        if count < 0 {
            self.warn(
                position,
                format!("'{}' directive with negative repeat count has no effect", lossy(name)),
            );
        }
        Ok(count.max(0))
    }

    /// A directive that stands for many others counts as their expansion.
    fn count_statements(&mut self, count: i64, position: Position) -> Result {
        let size = usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(SMALLEST_EXPANSION);
        self.sources.count_expansion(size, position)
    }

    #[inline]
    pub(super) fn integer(&mut self, value: i64, size: u8) {
        self.echo_expression(&["\t", directive_for(size), "\t"], &value.into(), "\n");
        self.emit(&value.to_le_bytes()[..size.into()]);
    }

    pub(super) fn octa(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let value = wide_integer(tokens)?;
        self.integer(value as i64, 8);
        self.integer((value >> 64) as i64, 8);
        Ok(())
    }

    pub(super) fn float(&mut self, size: u8, tokens: &mut Lexer<'_>) -> Result {
        float_bits(size, tokens).map(|bits| self.integer(bits, size))
    }

    pub(super) fn leb128(&mut self, signed: bool, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let value = self.expression(tokens)?;
        let mut bytes = Vec::new();
        match self.value_now(&value) {
            Some(number) => drop(leb(number, signed, &mut bytes)),
            None => self.add_gap(GapKind::Leb { value: value.clone(), signed }, position),
        }
        if value.constant().is_some() {
            self.bytes(&bytes);
        } else {
            self.echo_expression(&[if signed { "\t.sleb128 " } else { "\t.uleb128 " }], &value, "\n");
            self.symbols.rank_all_in(&value);
            self.emit(&bytes);
        }
        Ok(())
    }

    pub(super) fn ascii(&mut self, terminated: bool, tokens: &mut Lexer<'_>) -> Result {
        self.bytes(&string(tokens)?);
        while !terminated && tokens.is(Token::String) {
            self.bytes(&string(tokens)?);
        }
        if terminated {
            self.bytes(&[0]);
        }
        Ok(())
    }

    pub(super) fn base64(&mut self, tokens: &mut Lexer<'_>) -> Result {
        const DECODER: GeneralPurpose =
            GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
        let (at, written) = (tokens.position(), tokens.string_contents());
        tokens.expect(Token::String, "expected string")?;
        match DECODER.decode(written).as_deref() {
            Ok([]) => return Err(SyntaxError::new(at, "expected nonempty string")),
            Ok(bytes) => self.bytes(bytes),
            Err(_) => return Err(SyntaxError::new(at, "failed to base64 decode string data")),
        }
        Ok(())
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        match bytes {
            [] => return,
            [byte] => echo!(self, "\t.byte\t{byte}"),
            [text @ .., 0] => echo!(self, "\t.asciz\t{}", quoted(text)),
            _ => echo!(self, "\t.ascii\t{}", quoted(bytes)),
        }
        self.emit(bytes);
    }

    pub(super) fn space(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let count = self.expression(tokens)?;
        let value = self.optional(tokens)?.map_or(0, |(value, _)| value);
        at_end(tokens)?;
        match (count.constant(), value) {
            (Some(0), _) => {}
            (_, 0) => echo!(self, "\t.zero\t{}", self.shown(&count)),
            _ => echo!(self, "\t.zero\t{},{value}", self.shown(&count)),
        }
        self.fill(count, Filler::byte(value as u8), position)
    }

    pub(super) fn fill_directive(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let count = self.expression(tokens)?;
        let (size, size_position) = self.optional(tokens)?.unwrap_or((1, position));
        let (value, value_position) = self.optional(tokens)?.unwrap_or((0, position));
        at_end(tokens)?;
        if size < 0 {
            self.warn(size_position, "'.fill' directive with negative size has no effect");
            return Ok(());
        }
        if size > 8 {
            self.warn(size_position, "'.fill' directive with size greater than 8 has been truncated to 8");
        }
        if size > 4 && u32::try_from(value).is_err() {
            self.warn(value_position, "'.fill' directive pattern has been truncated to 32-bits");
        }
        let filler = Filler { value: (value as u32).into(), size: size.min(8) as usize };
        echo!(self, "\t.fill\t{}, {}, {:#x}", self.shown(&count), filler.size, filler.value);
        match self.value_now(&count) {
            Some(..0) => self.warn(position, "'.fill' directive with negative repeat count has no effect"),
            Some(0) => {}
            _ if size == 0 => {}
            _ => {
                self.start_data();
                self.fill(count, filler, position)?;
            }
        }
        Ok(())
    }

    pub(super) fn org(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let target = self.expression(tokens)?;
        let value = self.optional(tokens)?.map_or(0, |(value, _)| value as u8);
        self.advance_to(target, value, position);
        Ok(())
    }

    pub(super) fn advance_to(&mut self, target: Expression, value: u8, position: Position) {
        echo!(self, ".org {}, {value}", self.shown(&target));
        self.add_gap(GapKind::Org { target, filler: Filler::byte(value) }, position);
    }

    /// `size` is that of the value to pad with.
    pub(super) fn align_directive(&mut self, unit: Alignment, size: usize, tokens: &mut Lexer<'_>) -> Result {
        if unit == Alignment::PowerOfTwo && size == 1 && tokens.is(Token::End) {
            self.warn(tokens.position(), "p2align directive with no operand(s) is ignored");
            return Ok(());
        }
        let (amount, position) = self.placed_absolute(tokens)?;
        let has_value = tokens.eat(Token::Comma) && !tokens.is(Token::Comma);
        let value = has_value.then(|| self.absolute(tokens)).transpose()?;
        let most = self.optional(tokens)?;
        at_end(tokens)?;

        let refuse = |position, message| Err(SyntaxError::new(position, message));
        let alignment: u64 = match (unit, amount) {
            (Alignment::PowerOfTwo, 0..32) => 1 << amount,
            (Alignment::PowerOfTwo, _) => return refuse(position, "invalid alignment value"),
            _ if amount.count_ones() > 1 => return refuse(position, "alignment must be a power of 2"),
            (_, 0..0x1_0000_0000) => amount.max(1) as u64,
            _ => return refuse(position, "alignment must be smaller than 2**32"),
        };
        let most = match most {
            Some((..1, position)) => {
                let message = "alignment directive can never be satisfied in this many bytes, ignoring maximum bytes expression";
                return refuse(position, message);
            }
            Some((most, position)) if most as u64 >= alignment => {
                self.warn(position, "maximum bytes expression exceeds alignment and has no effect");
                None
            }
            _ => most.map(|(most, _)| most as u64),
        };
        let is_code = self.sections.header().attributes.flags.contains(elf::SHF_EXECINSTR);
        let filler = (value.is_some() || !is_code)
            .then(|| Filler { value: value.unwrap_or(0) as u64 & u64::MAX >> (64 - 8 * size), size });
        echo!(self, "{}", alignment_line(alignment, filler, most));
        self.align(alignment, most.unwrap_or(u64::MAX), filler.unwrap_or(Filler::CODE), position)
    }

    pub(super) fn reloc(&mut self, position: Position, tokens: &mut Lexer<'_>) -> Result {
        let offset = self.expression(tokens)?;
        comma(tokens)?;
        let name = lossy(tokens.text());
        let kind = match &*name {
            _ if !tokens.is(Token::Identifier) => return Err(tokens.error("expected relocation name")),
            "BFD_RELOC_NONE" => RelocationKind::NONE,
            "BFD_RELOC_32" => RelocationKind::ABS32,
            "BFD_RELOC_64" => RelocationKind::ABS64,
            _ => match gfxobj_elf_names::AMDGPU_RELOCATIONS.value(&name) {
                Some(number) => RelocationKind(number as u32),
                None => return Err(tokens.error("unknown relocation name")),
            },
        };
        tokens.advance();
        let value = tokens.eat(Token::Comma).then(|| self.expression(tokens)).transpose()?;
        match &value {
            Some(value) => echo!(self, "\t.reloc {}, {name}, {}", self.shown(&offset), self.shown(value)),
            None => echo!(self, "\t.reloc {}, {name}", self.shown(&offset)),
        }
        let (section, value) = (self.sections.current_section(), value.unwrap_or(0.into()));
        self.symbols.rank_all_in(&value);
        self.sources.keep();
        self.sections.relocations.push(ExplicitRelocation { section, offset, kind, value, position });
        Ok(())
    }
}

/// Takes a floating-point number.
fn float_bits(size: u8, tokens: &mut Lexer<'_>) -> Result<i64> {
    let negative = !tokens.eat(Token::Plus) && tokens.eat(Token::Minus);
    let text = lossy(tokens.text()).to_ascii_lowercase();
    let value = match (tokens.token(), text.as_str()) {
        (Token::Real, _) => Some(f64::from_bits(tokens.value())),
        (Token::Integer | Token::BigInteger, _) | (Token::Identifier, "inf" | "infinity" | "nan") => {
            text.parse().ok()
        }
        (Token::Identifier, _) => None,
        _ => return Err(tokens.error("unexpected token in directive")),
    };
    let value = value.ok_or_else(|| tokens.error("invalid floating point literal"))?;
    tokens.advance();
    let sign = 1 << (8 * size - 1);
    let magnitude = match size {
        _ if value.is_nan() => sign - 1,
        // Rounding the text once can differ from rounding it twice.
        4 => text.parse().unwrap_or(value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    Ok((magnitude | if negative { sign } else { 0 }) as i64)
}

fn alignment_line(alignment: u64, filler: Option<Filler>, most: Option<u64>) -> String {
    let name = match filler.map_or(1, |filler| filler.size) {
        1 => "\t.p2align\t",
        2 => ".p2alignw ",
        _ => ".p2alignl ",
    };
    let value = filler.map(|filler| format!("{:#x}", filler.value)).unwrap_or_default();
    let most = most.map(|most| most.to_string()).unwrap_or_default();
    format!("{name}{}, {value}, {most}", alignment.ilog2()).trim_end_matches([',', ' ']).to_owned()
}

/// The string as source writes it.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    /// Each byte's spelling, and its length.
    static SPELLINGS: LazyLock<[([u8; 4], u8); 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| {
            let (byte, digit) = (byte as u8, |shift: u8| b'0' + (byte as u8 >> shift & 7));
            match b"bfnrt\"\\".iter().find(|&&letter| escaped_byte(letter) == Some(byte)) {
                Some(&letter) => ([b'\\', letter, 0, 0], 2),
                None if (b' '..=b'~').contains(&byte) => ([byte, 0, 0, 0], 1),
                None => ([b'\\', digit(6), digit(3), digit(0)], 4),
            }
        })
    });
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte) & (*byte != b'"') & (*byte != b'\\');
    if bytes.iter().fold(true, |all, byte| all & is_plain(byte)) {
        return ["\"", str::from_utf8(bytes).unwrap_or_default(), "\""].concat();
    }
    let (spellings, mut text, mut end) = (&*SPELLINGS, vec![b'"'; 4 * bytes.len() + 2], 1);
    for &byte in bytes {
        let (spelling, length) = &spellings[usize::from(byte)];
        text[end..][..4].copy_from_slice(spelling);
        end += usize::from(*length);
    }
    text.truncate(end);
    text.push(b'"');
    String::from_utf8(text).unwrap_or_default()
}
