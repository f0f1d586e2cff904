//! Cache policies, whose parts may come in any order.

use gfxobj_isa::ModifierName;

use crate::llvm::names::Hint;
use crate::llvm::parse::Parse;
use crate::llvm::parse::argument::Reader;
use crate::{SyntaxError, Token};

pub(in crate::llvm::parse) fn is_cache_policy(name: ModifierName) -> bool {
    use ModifierName::*;
    matches!(name, Glc | Slc | Dlc | Scc | Sc0 | Nt | Sc1 | Th | Scope | Nv | ScaleOffset)
}

impl Reader<'_, '_> {
    /// A temporal hint. Above its three bits, the value says which accesses and scopes its name is for.
    pub(super) fn hint(&mut self) -> Parse<i64> {
        if !self.tokens.is(Token::Identifier) {
            return Err(self.tokens.error("expected an identifier"));
        }
        let (position, name) = (self.tokens.position(), self.tokens.text());
        self.tokens.advance();
        Hint::by_name(name).map(Hint::packed).ok_or_else(|| SyntaxError::new(position, "invalid th value"))
    }
}
