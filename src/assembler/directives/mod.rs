//! The directives that every target has.
//!
//! A handler starts after the directive's name and leaves the cursor on the statement's end.

mod arguments;
mod conditions;
mod data;
mod files;
mod linking;
mod macros;
mod sections;
mod symbols;

use gfxobj_syntax::{Lexer, Position, SyntaxError, Token, escaped_byte};
use object::elf;

pub(crate) use conditions::Conditions;
pub(crate) use data::quoted;
pub(crate) use linking::Linking;
pub(crate) use macros::Macros;

use crate::assembler::Flow;
use crate::diagnostic::Severity;
use crate::{Assembler, Result, lossy};
use data::{Alignment, Number};
use symbols::Attribute;

impl Assembler<'_> {
    /// Runs the directive whose name `tokens` stands on.
    pub(crate) fn directive(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let (name, at) = (tokens.text(), tokens.position());
        tokens.advance();
        let mut outcome = self.known_directive(name, at, tokens);
        if outcome.is_none() {
            outcome = self.known_directive(&name.to_ascii_lowercase(), at, tokens);
        }
        if let (None, Some(extension)) = (&outcome, self.extension) {
            outcome = extension.borrow_mut().directive(name, at, tokens, self);
        }
        outcome.unwrap_or_else(|| Err(SyntaxError::new(at, "unknown directive")))
    }

    fn known_directive(&mut self, name: &[u8], at: Position, tokens: &mut Lexer<'_>) -> Option<Result> {
        Some(match name {
            b".byte" | b".dc.b" => self.integers(1, tokens),
            b".short" | b".2byte" | b".value" | b".dc" | b".dc.w" => self.integers(2, tokens),
            b".long" | b".int" | b".4byte" | b".dc.l" => self.integers(4, tokens),
            b".quad" | b".8byte" | b".dc.a" => self.integers(8, tokens),
            b".octa" => self.list(tokens, Self::octa),
            b".float" | b".single" | b".dc.s" => self.list(tokens, |this, tokens| this.float(4, tokens)),
            b".double" | b".dc.d" => self.list(tokens, |this, tokens| this.float(8, tokens)),
            b".uleb128" => self.list(tokens, |this, tokens| this.leb128(false, tokens)),
            b".sleb128" => self.list(tokens, |this, tokens| this.leb128(true, tokens)),
            b".ascii" => self.list(tokens, |this, tokens| this.ascii(false, tokens)),
            b".asciz" | b".string" => self.list(tokens, |this, tokens| this.ascii(true, tokens)),
            b".base64" => self.list(tokens, Self::base64),
            b".zero" | b".space" | b".skip" => self.space(tokens),
            b".fill" => self.fill_directive(tokens),
            b".dcb.b" => self.copies(name, Number::Integer(1), tokens),
            b".dcb" | b".dcb.w" => self.copies(name, Number::Integer(2), tokens),
            b".dcb.l" => self.copies(name, Number::Integer(4), tokens),
            b".dcb.s" => self.copies(name, Number::Float(4), tokens),
            b".dcb.d" => self.copies(name, Number::Float(8), tokens),
            b".ds.b" => self.storage(name, 1, tokens),
            b".ds" | b".ds.w" => self.storage(name, 2, tokens),
            b".ds.l" | b".ds.s" => self.storage(name, 4, tokens),
            b".ds.d" => self.storage(name, 8, tokens),
            b".ds.p" | b".ds.x" => self.storage(name, 12, tokens),
            b".org" => self.org(tokens),
            b".align" | b".balign" => self.align_directive(Alignment::Bytes, 1, tokens),
            b".balignw" => self.align_directive(Alignment::Bytes, 2, tokens),
            b".balignl" => self.align_directive(Alignment::Bytes, 4, tokens),
            b".p2align" => self.align_directive(Alignment::PowerOfTwo, 1, tokens),
            b".p2alignw" => self.align_directive(Alignment::PowerOfTwo, 2, tokens),
            b".p2alignl" => self.align_directive(Alignment::PowerOfTwo, 4, tokens),
            b".reloc" => self.reloc(at, tokens),

            b".set" | b".equ" => self.set(true, tokens),
            b".equiv" => self.set(false, tokens),
            b".globl" | b".global" => {
                self.attribute("globl", Attribute::Binding(elf::STB_GLOBAL), at, tokens)
            }
            b".weak" => self.attribute("weak", Attribute::Binding(elf::STB_WEAK), at, tokens),
            b".local" => self.attribute("local", Attribute::Binding(elf::STB_LOCAL), at, tokens),
            b".hidden" => self.attribute("hidden", Attribute::Visibility(elf::STV_HIDDEN), at, tokens),
            b".protected" => {
                self.attribute("protected", Attribute::Visibility(elf::STV_PROTECTED), at, tokens)
            }
            b".internal" => self.attribute("internal", Attribute::Visibility(elf::STV_INTERNAL), at, tokens),
            b".no_dead_strip" => self.attribute("no_dead_strip", Attribute::Kept, at, tokens),
            b".extern" => self.list(tokens, |this, tokens| this.symbol_operand(tokens).map(drop)),
            b".type" => self.symbol_type(tokens),
            b".size" => self.symbol_size(tokens),
            b".comm" | b".common" => self.common(false, tokens),
            b".lcomm" => self.common(true, tokens),
            b".weakref" => self.weak_reference(tokens),
            b".symver" => self.symbol_version(at, tokens),
            b".cg_profile" => self.call_weight(tokens),
            b".addrsig" => self.address_significance(None),
            b".addrsig_sym" => {
                self.symbol_operand(tokens).and_then(|symbol| self.address_significance(Some(symbol)))
            }

            b".text" | b".data" | b".bss" | b".rodata" | b".tdata" | b".tbss" => {
                self.named_section(name, tokens)
            }
            b".section" => self.section_directive(false, at, tokens),
            b".pushsection" => self.section_directive(true, at, tokens),
            b".popsection" => self.pop_section(tokens),
            b".previous" => self.previous_section(tokens),
            b".subsection" => self.switch_to_subsection(self.sections.current_section(), tokens),
            b".ident" => self.ident(tokens),
            b".version" => self.version_note(at, tokens),

            b".macro" => self.define_macro(at, tokens),
            b".purgem" => self.purge_macro(at, tokens),
            b".exitm" | b".endm" | b".endmacro" => self.leave_macro(name, tokens),
            b".altmacro" | b".noaltmacro" => {
                self.macros.alternate = name == b".altmacro";
                Ok(())
            }
            b".rept" | b".rep" => self.repeat(at, tokens),
            b".irp" | b".irpc" => self.repeat_for_each(name, at, tokens),
            b".endr" => Err(tokens.error("unmatched '.endr' directive")),
            b".include" => self.include(at, tokens),
            b".incbin" => self.include_bytes(tokens),

            b".file" => self.file(at, tokens),
            b".loc" => self.loc(tokens),
            b".line" => {
                tokens.eat(Token::Integer);
                Ok(())
            }

            b".err" => Err(SyntaxError::new(at, ".err encountered")),
            b".error" => self.message(Severity::Error, name, at, tokens),
            b".warning" => self.message(Severity::Warning, name, at, tokens),
            b".print" => self.print(at, tokens),
            b".abort" => Err(abort(at, tokens)),
            b".end" => {
                self.flow = Flow::Stopped;
                Ok(())
            }
            b".cfi_label"
            | b".loc_label"
            | b".lto_discard"
            | b".lto_set_conditional"
            | b".macros_off"
            | b".macros_on"
            | b".memtag"
            | b".pseudoprobe"
            | b".stabs" => Err(SyntaxError::new(at, format!("unsupported directive '{}'", lossy(name)))),
            _ if name.starts_with(b".cfi_") => return self.frame_directive(name, at, tokens),
            _ if name.starts_with(b".amd") => return self.target_directive(name, at, tokens),
            _ => return self.conditional(name, at, tokens),
        })
    }

    /// Takes any number of items with commas between.
    #[inline]
    pub(crate) fn list(
        &mut self,
        tokens: &mut Lexer<'_>,
        mut item: impl FnMut(&mut Self, &mut Lexer<'_>) -> Result,
    ) -> Result {
        if tokens.is(Token::End) {
            return Ok(());
        }
        loop {
            item(self, tokens)?;
            if tokens.is(Token::End) {
                return Ok(());
            }
            tokens.expect(Token::Comma, "unexpected token")?;
        }
    }

    /// Takes `, value` if a comma follows, and gives the value with its place.
    pub(crate) fn optional(&mut self, tokens: &mut Lexer<'_>) -> Result<Option<(i64, Position)>> {
        tokens.eat(Token::Comma).then(|| self.placed_absolute(tokens)).transpose()
    }

    pub(crate) fn placed_absolute(&mut self, tokens: &mut Lexer<'_>) -> Result<(i64, Position)> {
        let position = tokens.position();
        Ok((self.absolute(tokens)?, position))
    }

    fn message(&mut self, severity: Severity, name: &[u8], at: Position, tokens: &mut Lexer<'_>) -> Result {
        let message = match tokens.token() {
            Token::End => format!("{} directive invoked in source file", lossy(name)),
            Token::String => lossy(tokens.string_contents()).into_owned(),
            _ => return Err(tokens.error(format!("{} argument must be a string", lossy(name)))),
        };
        tokens.eat(Token::String);
        self.report(severity, &SyntaxError::new(at, message));
        Ok(())
    }

    fn print(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        if !tokens.is(Token::String) {
            return Err(SyntaxError::new(at, "expected double quoted string after .print"));
        }
        self.printed.extend(tokens.string_contents().iter().chain(b"\n"));
        tokens.advance();
        Ok(())
    }
}

fn abort(at: Position, tokens: &mut Lexer<'_>) -> SyntaxError {
    let reason = match rest_of_statement(tokens) {
        [] => String::new(),
        reason => format!(" '{}'", lossy(reason)),
    };
    SyntaxError::new(at, format!(".abort{reason} detected. Assembly stopping"))
}

/// Takes the text up to the statement's end.
fn rest_of_statement<'a>(tokens: &mut Lexer<'a>) -> &'a [u8] {
    let start = tokens.position();
    tokens.skip_to_end();
    tokens.text_since(start)
}

/// Checks that the statement ends here.
pub(crate) fn at_end(tokens: &Lexer<'_>) -> Result {
    if tokens.is(Token::End) { Ok(()) } else { Err(tokens.error("expected newline")) }
}

pub(crate) fn comma(tokens: &mut Lexer<'_>) -> Result {
    tokens.expect(Token::Comma, "expected comma")
}

/// Takes a string, and gives it with its escapes resolved.
pub fn string(tokens: &mut Lexer<'_>) -> Result<Vec<u8>> {
    if !tokens.is(Token::String) {
        return Err(tokens.error("expected string"));
    }
    let mut rest = tokens.string_contents();
    let mut bytes = Vec::with_capacity(rest.len() + 1);
    let plain = memchr::memchr(b'\\', rest).unwrap_or(rest.len());
    bytes.extend_from_slice(rest.split_off(..plain).unwrap_or_default());
    // Where there is one escape there may be many, and searching for each costs more than it saves.
    while let Some(&first) = rest.split_off_first() {
        let (byte, length) =
            if first == b'\\' { escape(rest).map_err(|message| tokens.error(message))? } else { (first, 0) };
        bytes.push(byte);
        rest = &rest[length..];
    }
    tokens.advance();
    Ok(bytes)
}

/// The byte that the text after a backslash stands for, and the length of its spelling.
#[inline]
fn escape(text: &[u8]) -> std::result::Result<(u8, usize), &'static str> {
    let number = |digits: &[u8], radix| {
        let values = digits.iter().map_while(|&digit| char::from(digit).to_digit(radix));
        values.fold((0u32, 0), |(value, length), digit| {
            (value.wrapping_mul(radix).wrapping_add(digit), length + 1)
        })
    };
    match text {
        [b'x' | b'X', digits @ ..] => match number(digits, 16) {
            (_, 0) => Err("invalid hexadecimal escape sequence"),
            (value, length) => Ok((value as u8, length + 1)),
        },
        &[high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
            Ok(((high & 3) << 6 | (middle & 7) << 3 | low & 7, 3))
        }
        [b'0'..=b'7', ..] => {
            let (value, length) = number(&text[..text.len().min(3)], 8);
            Ok((u8::try_from(value).map_err(|_| "invalid octal escape sequence (out of range)")?, length))
        }
        _ => match text.first().copied().and_then(escaped_byte) {
            Some(byte) => Ok((byte, 1)),
            None => Err("invalid escape sequence (unrecognized character)"),
        },
    }
}

/// Takes an integer of up to 128 bits.
pub(crate) fn wide_integer(tokens: &mut Lexer<'_>) -> Result<u128> {
    let value = match (tokens.token(), tokens.text()) {
        (Token::Integer, _) => Ok(tokens.value().into()),
        (Token::BigInteger, [b'0', b'x' | b'X', digits @ ..]) => u128::from_str_radix(&lossy(digits), 16),
        (Token::BigInteger, [b'0', b'b' | b'B', digits @ ..]) => u128::from_str_radix(&lossy(digits), 2),
        (Token::BigInteger, [b'0', digits @ ..]) => u128::from_str_radix(&lossy(digits), 8),
        (Token::BigInteger, digits) => lossy(digits).parse(),
        _ => return Err(tokens.error("unknown token in expression")),
    };
    let value = value.map_err(|_| tokens.error("out of range literal value"))?;
    tokens.advance();
    Ok(value)
}
