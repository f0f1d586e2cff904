//! Buffer formats. The numeric spellings may stand before the last operand.

use gfxobj_gpu::Generation;
use gfxobj_isa::{ModifierName, Role};

use crate::llvm::names::{self, Lookup, UnifiedFormat};
use crate::llvm::parse::Parse;
use crate::llvm::parse::argument::{Argument, Item, Reader};
use crate::{SyntaxError, Token};

/// Eight bits, unsigned and normalised.
const DEFAULT: UnifiedFormat = UnifiedFormat { data: 1, number: 0 };

impl Reader<'_, '_> {
    pub(super) fn buffer_format(&mut self) -> Parse<bool> {
        let position = self.tokens.position();
        let is_unified = self.generation() >= Generation::Gfx10;
        let last_operand = self.sample.operands().iter().position(|operand| operand.role == Role::Soffset);
        let is_early =
            Some(self.statement.arguments.len()) == last_operand && self.statement.early_format.is_none();
        let value = match (self.tokens.text(), is_early) {
            _ if self.tokens.next_byte() != b':' => return Ok(false),
            (b"format", true) if is_unified => self.format_field(127)?,
            (b"dfmt" | b"nfmt", true) if !is_unified => self.split_format()?,
            (b"format", false) if self.statement.early_format.is_none() => {
                if self.statement.modifier(ModifierName::Format).is_some() {
                    return Err(self.tokens.error("duplicate format"));
                }
                self.tokens.advance();
                self.tokens.advance();
                if self.tokens.eat(Token::LeftBracket) {
                    self.symbolic_format()?
                } else {
                    self.absolute_in(0..=127, "out of range format")?
                }
            }
            _ if self.statement.early_format.is_some() && (self.tokens.text() == b"format") == is_unified => {
                return Err(self.tokens.error("invalid operand for instruction"));
            }
            _ => return Ok(false),
        };
        let item = Item::Modifier(ModifierName::Format, value.into());
        if is_early {
            self.statement.early_format = Some(Argument { position, item });
            return Ok(true);
        }
        self.push(position, item).map(|()| true)
    }

    /// A second comma may follow the last operand, but a format cannot follow that.
    pub(in crate::llvm::parse) fn refuse_stranded_format(&mut self) -> Parse<()> {
        let is_after_operands = self.statement.arguments.len() == self.sample.operands().len();
        if is_after_operands && self.tokens.eat(Token::Comma) && self.tokens.text() == b"format" {
            return Err(self.tokens.error("not a valid operand."));
        }
        Ok(())
    }

    fn format_field(&mut self, most: u32) -> Parse<u32> {
        let name = *self.tokens;
        self.tokens.advance();
        self.tokens.advance();
        let value = u32::try_from(self.absolute()?).ok().filter(|&value| value <= most);
        value.ok_or_else(|| name.error(format!("out of range {}", name.text().escape_ascii())))
    }

    /// `dfmt:1, nfmt:2`, in either order, or one of them.
    fn split_format(&mut self) -> Parse<u32> {
        let (mut data, mut number) = (None, None);
        loop {
            let mut next = *self.tokens;
            next.eat(Token::Comma);
            let (part, most) = match next.text() {
                b"dfmt" if data.is_none() => (&mut data, 15),
                b"nfmt" if number.is_none() => (&mut number, 7),
                _ => return Ok(data.unwrap_or(DEFAULT.data) | number.unwrap_or(DEFAULT.number) << 4),
            };
            *self.tokens = next;
            *part = Some(self.format_field(most)?);
        }
    }

    /// What stands in brackets, after the first of them.
    fn symbolic_format(&mut self) -> Parse<u32> {
        let (start, family) = (*self.tokens, self.set.family());
        let is_unified = self.generation() >= Generation::Gfx10;
        let by_name = |family| {
            names::unified_formats(family).position(|format| format.to_string().as_bytes() == start.text())
        };
        let value = match by_name(family) {
            Some(_) if !is_unified => return Err(start.error("unified format is not supported on this GPU")),
            Some(code) => {
                self.tokens.advance();
                code as u32
            }
            None => match self.format_pair()? {
                pair if is_unified => {
                    let code = names::unified_formats(family).position(|format| format == pair);
                    code.ok_or_else(|| start.error("unsupported format"))? as u32
                }
                pair => pair.data | pair.number << 4,
            },
        };
        self.tokens.expect(Token::RightBracket, "expected a closing square bracket").map(|()| value)
    }

    fn format_pair(&mut self) -> Parse<UnifiedFormat> {
        let mut parts = [
            (names::DATA_FORMATS, None, "duplicate data format"),
            (names::NUMBER_FORMATS, None, "duplicate numeric format"),
        ];
        for index in 0..2 {
            if index > 0 && !self.tokens.eat(Token::Comma) {
                break;
            }
            let (position, name) = (self.tokens.position(), self.tokens.text());
            self.tokens.expect(Token::Identifier, "expected a format string")?;
            let found = parts.iter_mut().find_map(|(names, slot, duplicate)| {
                match names.number(name, self.set.family()) {
                    Lookup::Found(value) => Some(slot.replace(value).map_or(Ok(()), |_| Err(*duplicate))),
                    _ => None,
                }
            });
            found
                .unwrap_or(Err("unsupported format"))
                .map_err(|message| SyntaxError::new(position, message))?;
        }
        Ok(UnifiedFormat {
            data: parts[0].1.unwrap_or(DEFAULT.data),
            number: parts[1].1.unwrap_or(DEFAULT.number),
        })
    }
}
