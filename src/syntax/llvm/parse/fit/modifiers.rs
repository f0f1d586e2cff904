//! Tries what follows the operands on one form.

use gfxobj_gpu::Generation;
use gfxobj_isa::{Encoding, Modifier, ModifierName, Style, Tags};

use super::{Fit, Flaw, in_range};
use crate::llvm::parse::argument::{Argument, Item};
use crate::llvm::parse::modifier::is_cache_policy;

impl Fit<'_> {
    /// They come in the form's order, except among the parts of a cache policy.
    #[inline]
    pub(super) fn modifiers(&mut self) -> Result<(), usize> {
        if self.next == self.statement.arguments.len() && !self.form.shows_modifiers() {
            return Ok(());
        }
        let all = self.form.modifiers();
        let mut from = 0;
        while let Some(&Argument { item, .. }) = self.statement.arguments.get(self.next) {
            let Item::Modifier(name, value) = item else { return Err(self.next) };
            if self.statement.place_of(name) != self.statement.arguments[self.next].position {
                return Err(self.next);
            }
            let start = if is_cache_policy(name) {
                all[..from].iter().rposition(|earlier| !is_cache_policy(earlier.name)).map_or(0, |at| at + 1)
            } else {
                from
            };
            match all[start..].iter().position(|modifier| modifier.name == name).map(|at| start + at) {
                Some(at)
                    if all[from.min(at)..at]
                        .iter()
                        .any(|skipped| matches!(skipped.style, Style::Dpp | Style::Lanes)) =>
                {
                    return Err(self.next);
                }
                Some(at) => {
                    self.modifier(&all[at], value).ok_or(self.next)?;
                    from = from.max(at + 1);
                }
                None if all.iter().any(|modifier| modifier.name == name) || !self.tolerates(name) => {
                    return Err(self.next);
                }
                None if value == 0 => {}
                None if name == ModifierName::Clamp
                    && self.form.operands().iter().any(|operand| operand.tags.has(Tags::FLOAT))
                    && all.iter().any(|modifier| modifier.name == ModifierName::Omod) =>
                {
                    self.spelling.has_lost_clamp = true
                }
                None => self.note(Flaw::Modifier(self.next)),
            }
            self.next += 1;
        }
        // A modifier that the form has built in must be written.
        for modifier in all.iter().filter(|modifier| {
            self.form.shows_modifiers() && self.statement.modifier(modifier.name).is_none()
        }) {
            if matches!(modifier.style, Style::Dpp | Style::Lanes) {
                return Err(self.next);
            }
            if self.builder.peek().setting(modifier) != modifier.default.into()
                && self.form.fixes(modifier)
                && modifier.name != ModifierName::Gds
            {
                if !is_cache_policy(modifier.name) && modifier.name != ModifierName::A16 {
                    return Err(self.next);
                }
                self.flaw.get_or_insert(Flaw::FixedBits);
            }
        }
        Ok(())
    }

    /// Whether a modifier that the form lacks gets a message of its own.
    fn tolerates(&self, name: ModifierName) -> bool {
        use ModifierName::*;
        match (name, self.form.encoding()) {
            (
                _,
                Encoding::Smrd
                | Encoding::Smem
                | Encoding::Mubuf
                | Encoding::Mtbuf
                | Encoding::Flat
                | Encoding::Mimg,
            ) if is_cache_policy(name) => true,
            (Offset, Encoding::Flat)
            | (D16, Encoding::Mimg)
            | (Gds, Encoding::Ds)
            | (Blgp | Neg, Encoding::Mfma) => true,
            (Clamp, Encoding::E64) => self.set.family().generation() < Generation::Gfx8,
            (A16 | Tfe | Lds, _) => self.statement.modifier(name).is_some_and(|(value, _)| value == 0),
            _ => false,
        }
    }

    fn modifier(&mut self, modifier: &Modifier, value: i64) -> Option<()> {
        let bits = modifier.bits();
        let kept = (value & ((1 << bits) - 1)) as u32;
        match modifier.style {
            // With halves named by the operands, the list only has to agree with them.
            Style::List if modifier.name == ModifierName::OpSel => {
                self.spelling.has_op_sel = true;
                let named = self.builder.peek().setting(modifier);
                self.builder.modifier_loosely(modifier, kept | named);
                return Some(());
            }
            Style::List | Style::Hint => {}
            _ if in_range(value, bits, matches!(modifier.style, Style::Signed | Style::SignedHex)) => {}
            _ if matches!(modifier.name, ModifierName::Offset | ModifierName::IndexKey) => {
                self.note(Flaw::Modifier(self.next))
            }
            Style::Hex => {}
            _ => return None,
        }
        self.builder.modifier_loosely(modifier, kept);
        let is_other_form = self.form.fixes(modifier) && !self.builder.is_its_form();
        (!is_other_form
            || modifier.style == Style::List
            || is_cache_policy(modifier.name)
            || matches!(modifier.name, ModifierName::Offset | ModifierName::A16))
        .then_some(())
    }
}
