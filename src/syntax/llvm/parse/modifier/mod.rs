//! What follows the operands: flags, and names with values.

mod format;
mod lanes;
mod policy;

use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{Encoding, Form, Kind, ModifierName, Operand, Role, Style, Tags};

pub(super) use self::policy::is_cache_policy;
use super::Parse;
use super::argument::{Item, Reader};
use crate::llvm::names::{self, Lookup};
use crate::{Position, SyntaxError, Token};

/// The modifier that a word starts. Several are written in more than one way.
fn named(word: &[u8]) -> Option<ModifierName> {
    Some(match word {
        b"mul" | b"div" => ModifierName::Omod,
        b"dfmt" | b"nfmt" => ModifierName::Format,
        b"inst_offset" => ModifierName::Offset,
        b"omod" | b"dpp_ctrl" => return None,
        _ => match ModifierName::by_name(word) {
            Some(name) => name,
            None if word == b"quad_perm"
                || names::DPP_CONTROLS.iter().any(|control| control.name.as_bytes() == word) =>
            {
                ModifierName::DppCtrl
            }
            None => return None,
        },
    })
}

impl Reader<'_, '_> {
    /// Reads a modifier; `false` if the word is none that the instruction has.
    pub fn modifier(&mut self) -> Parse<bool> {
        let (position, word) = (self.tokens.position(), self.tokens.text());
        let negated = word.strip_prefix(b"no").and_then(named);
        let Some(name) = negated.or_else(|| named(word)) else { return Ok(false) };
        let Some(style) = self.style_of(name) else { return Ok(false) };
        let value = match style {
            Style::Flag => self.flag(name, negated.is_none())?,
            _ if negated.is_some() => return Ok(false),
            Style::Format => return self.buffer_format(),
            Style::Dpp => match self.dpp_control()? {
                Some(value) => value.into(),
                None => return Ok(false),
            },
            Style::Swizzle => self.swizzle()?.into(),
            _ if self.tokens.next_byte() != b':' => return Ok(false),
            _ => {
                self.tokens.advance();
                self.tokens.advance();
                self.modifier_value(name, style, word, position)?
            }
        };
        self.push(position, Item::Modifier(name, value)).map(|()| true)
    }

    /// How the instruction's forms write the modifier. Some that it lacks are read too, so that they
    /// get a message of their own.
    fn style_of(&self, name: ModifierName) -> Option<Style> {
        use ModifierName::*;
        let mut is_misplaced = false;
        for form in self.forms() {
            if let Some(rank) = form.modifiers().iter().position(|modifier| modifier.name == name) {
                if name == Format || self.is_in_reach(form, rank) {
                    return Some(form.modifiers()[rank].style);
                }
                is_misplaced = true;
            }
        }
        if is_misplaced {
            return None;
        }
        let modifiers = || self.forms().flat_map(|form| form.modifiers());
        if self.statement.arguments.len() < self.sample.operands().len() && self.at_register() {
            return None;
        }
        let is_gfx12 = self.generation() >= Generation::Gfx12;
        let has_policy = || {
            self.sample.encoding() == Encoding::Smrd
                || modifiers().any(|modifier| is_cache_policy(modifier.name))
        };
        let mut on_any_processor =
            self.statement.request.mnemonic.forms().iter().flat_map(|form| form.modifiers());
        match (name, self.sample.encoding()) {
            (Glc | Slc | Dlc | Scc | Sc0 | Nt | Sc1, _) if !is_gfx12 && has_policy() => {
                let is_renamed = (Family::Gfx94Generic..=Family::Gfx950).contains(&self.set.family())
                    && self.sample.encoding() != Encoding::Smem;
                (is_renamed == matches!(name, Sc0 | Nt | Sc1)).then_some(Style::Flag)
            }
            (Nv | ScaleOffset, _) if is_gfx12 && has_policy() => Some(Style::Flag),
            (R128 | A16, Encoding::Mimg) => Some(Style::Flag),
            (Offset, Encoding::Flat) => Some(Style::Number),
            (Blgp, Encoding::Mfma) => Some(Style::Number),
            (Neg, Encoding::Mfma) => Some(Style::List),
            (D16 | Gds, _) => on_any_processor.any(|modifier| modifier.name == name).then_some(Style::Flag),
            (Clamp, _)
                if self.generation() < Generation::Gfx8
                    && self.statement.arguments.len() >= self.sample.operands().len()
                    && self.forms().any(|form| form.encoding() == Encoding::E64) =>
            {
                (on_any_processor.any(|modifier| modifier.name == name)
                    || self.sample.operands().iter().any(|operand| operand.role == Role::Sdst))
                .then_some(Style::Flag)
            }
            _ => None,
        }
    }

    /// Whether the arguments so far could be the form's operands and some of its first `rank` modifiers.
    fn is_in_reach(&self, form: &Form, rank: usize) -> bool {
        let operands = form.operands();
        let optional = operands
            .iter()
            .filter(|operand| {
                matches!(operand.kind, Kind::Hex | Kind::SignedHex)
                    || operand.kind == Kind::Vcc && self.generation() >= Generation::Gfx10
            })
            .count();
        let listed = |operand: &Operand| match operand.kind {
            Kind::ImageAddress | Kind::RayAddress if operand.address_slots() > 1 => {
                operand.address_slots() + 1
            }
            _ => usize::from(operand.tags.has(Tags::OPENS | Tags::CLOSES)),
        };
        let most = operands.len()
            + operands.iter().map(listed).sum::<usize>()
            + usize::from(form.partner().is_some());
        let written = self.statement.arguments.iter().filter(|argument| !matches!(argument.item, Item::Modifier(name, _) if is_cache_policy(name) || matches!(name, ModifierName::Offset | ModifierName::Clamp) && form.modifiers().iter().all(|modifier| modifier.name != name)));
        (operands.len() - optional..=most + rank).contains(&written.count())
    }

    fn flag(&mut self, name: ModifierName, is_on: bool) -> Parse<i64> {
        use ModifierName::*;
        let (family, generation) = (self.set.family(), self.generation());
        let is_supported = match name {
            R128 => generation != Generation::Gfx9,
            A16 => generation >= Generation::Gfx9,
            Dlc => generation >= Generation::Gfx10,
            Scc => family.has_unified_registers(),
            _ => true,
        };
        if !is_supported {
            return Err(self.tokens.error(format!("{} modifier is not supported on this GPU", name.name())));
        }
        if is_cache_policy(name) && generation < Generation::Gfx12 && self.statement.modifier(name).is_some()
        {
            return Err(self.tokens.error("duplicate cache policy modifier"));
        }
        if name == Gds && !is_on && self.sample.modifiers().iter().any(|modifier| self.sample.fixes(modifier))
        {
            return Err(self.tokens.error("nogds is not allowed"));
        }
        self.tokens.advance();
        Ok(is_on.into())
    }

    /// What follows the colon.
    fn modifier_value(
        &mut self,
        name: ModifierName,
        style: Style,
        word: &[u8],
        position: Position,
    ) -> Parse<i64> {
        use ModifierName::*;
        let invalid = || SyntaxError::new(position, format!("invalid {} value.", word.escape_ascii()));
        match style {
            Style::List => return self.bit_list(name),
            Style::Lanes => return self.lane_list(8, 3).map(i64::from),
            Style::Hint => return self.hint(),
            Style::Symbol if name == Dim => return self.dimension(),
            Style::Symbol => return self.symbol(name, position),
            _ => {}
        }
        match (name, self.absolute()?) {
            (Omod, 1) => Ok(0),
            (Omod, 2) if word == b"div" => Ok(3),
            (Omod, scale @ (2 | 4)) if word == b"mul" => Ok(scale / 2),
            // Both spellings switch it on, as older assemblers had it.
            (BoundCtrl, value @ (0 | 1)) => {
                Ok(if self.generation() >= Generation::Gfx11 { value } else { 1 })
            }
            (Omod | BoundCtrl, _) => Err(invalid()),
            (WaitVdst | WaitVaVdst | ScaleSel, ..0 | 16..)
            | (WaitExp, ..0 | 8..)
            | (WaitVmVsrc, ..0 | 2..)
            | (ByteSel, ..0 | 4..) => Err(invalid()),
            (_, value) => Ok(value),
        }
    }

    fn bit_list(&mut self, name: ModifierName) -> Parse<i64> {
        self.tokens.expect(Token::LeftBracket, "expected a left square bracket")?;
        let mut bits = 0;
        for index in 0..4 {
            if index > 0 {
                self.tokens.expect(Token::Comma, "expected a comma")?;
            }
            let position = self.tokens.position();
            match self.absolute()? {
                bit @ (0 | 1) => bits |= bit << index,
                _ => return Err(SyntaxError::new(position, format!("invalid {} value.", name.name()))),
            }
            if self.tokens.eat(Token::RightBracket) {
                return Ok(bits);
            }
        }
        Err(self.tokens.error("expected a closing square bracket"))
    }

    /// One of the modifier's names, or the number of one.
    fn symbol(&mut self, name: ModifierName, start: Position) -> Parse<i64> {
        let (values, family) = (names::modifier_values(name), self.set.family());
        let (mut position, mut value) = (self.tokens.position(), None);
        if !self.tokens.is(Token::Identifier) {
            let number = u32::try_from(self.absolute()?).ok();
            position = if name == ModifierName::Scope { start } else { position };
            value = number.filter(|&number| {
                values
                    .name(number, family)
                    .is_some_and(|text| values.number(text.as_bytes(), family) == Lookup::Found(number))
            });
        } else if let Lookup::Found(number) = values.number(self.tokens.text(), family) {
            self.tokens.advance();
            value = Some(number);
        }
        value
            .map(i64::from)
            .ok_or_else(|| SyntaxError::new(position, format!("invalid {} value", name.name())))
    }

    /// `SQ_RSRC_IMG_2D`, or just `2D`, which is a number and a name with nothing between them.
    fn dimension(&mut self) -> Parse<i64> {
        const PREFIX: &[u8] = b"SQ_RSRC_IMG_";
        let text = self.tokens.rest();
        let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        let name = [PREFIX, text[..length].strip_prefix(PREFIX).unwrap_or(&text[..length])].concat();
        let Lookup::Found(number) =
            names::modifier_values(ModifierName::Dim).number(&name, self.set.family())
        else {
            return Err(SyntaxError::new(self.tokens.position(), "invalid dim value"));
        };
        self.tokens.skip_bytes(length);
        Ok(number.into())
    }
}
