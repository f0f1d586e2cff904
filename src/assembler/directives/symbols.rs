//! Directives that define symbols, or say what they are.

use gfxobj_syntax::expression::SymbolId;
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};
use object::elf::{self, SymbolBind, SymbolType, SymbolVisibility};

use super::{at_end, comma};
use crate::sections::Filler;
use crate::symbols::Definition;
use crate::{Assembler, Home, Result, lossy};

#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Binding(SymbolBind),
    Visibility(SymbolVisibility),
    /// Means nothing in ELF, but llvm-mc prints it after each `.set`.
    Kept,
}

/// What `.type` takes, weakest first: a stronger type is not replaced by a weaker one.
const TYPES: [(&str, &str, SymbolType); 7] = [
    ("notype", "STT_NOTYPE", elf::STT_NOTYPE),
    ("object", "STT_OBJECT", elf::STT_OBJECT),
    ("common", "STT_COMMON", elf::STT_OBJECT),
    ("gnu_unique_object", "", elf::STT_OBJECT),
    ("function", "STT_FUNC", elf::STT_FUNC),
    ("gnu_indirect_function", "STT_GNU_IFUNC", elf::STT_GNU_IFUNC),
    ("tls_object", "STT_TLS", elf::STT_TLS),
];

impl Assembler<'_> {
    pub(crate) fn symbol_operand(&mut self, tokens: &mut Lexer<'_>) -> Result<SymbolId> {
        let name = tokens.eat_name().ok_or_else(|| tokens.error("expected identifier"))?;
        Ok(self.symbols.intern(name))
    }

    pub(crate) fn name_of(&self, symbol: SymbolId) -> String {
        self.shown(&symbol.into())
    }

    pub(super) fn set(&mut self, redefinable: bool, tokens: &mut Lexer<'_>) -> Result {
        let name = if tokens.eat(Token::Dot) { Some(&b"."[..]) } else { tokens.eat_name() };
        let name = name.ok_or_else(|| tokens.error("expected identifier"))?;
        comma(tokens)?;
        self.assignment(name, redefinable, tokens)?;
        if self.printer.is_some()
            && let Some(symbol) = self.symbols.find(name)
        {
            echo!(self, "\t.no_dead_strip\t{}", self.name_of(symbol));
        }
        Ok(())
    }

    /// Takes the value to give `name`.
    pub(crate) fn assignment(&mut self, name: &[u8], redefinable: bool, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let value = self.expression(tokens);
        let value =
            self.check(value).ok_or_else(|| SyntaxError::new(tokens.position(), "missing expression"))?;
        at_end(tokens)?;
        if name == b"." {
            self.advance_to(value, 0, position);
            return Ok(());
        }
        self.assign(name, value, position, redefinable)
    }

    pub(super) fn attribute(
        &mut self,
        directive: &str,
        attribute: Attribute,
        at: Position,
        tokens: &mut Lexer<'_>,
    ) -> Result {
        self.list(tokens, |this, tokens| {
            let position = tokens.position();
            let symbol = this.symbol_operand(tokens)?;
            if directive == "globl" && this.symbols[symbol].is_temporary {
                return Err(SyntaxError::new(position, "non-local symbol required"));
            }
            echo!(this, "\t.{directive}\t{}", this.name_of(symbol));
            match attribute {
                Attribute::Binding(binding) => this.bind(symbol, binding, at)?,
                Attribute::Visibility(visibility) => this.symbols.rank(symbol).visibility = visibility,
                Attribute::Kept => {}
            }
            Ok(())
        })
    }

    fn bind(&mut self, symbol: SymbolId, binding: SymbolBind, at: Position) -> Result {
        let entry = self.symbols.rank(symbol);
        if entry.binding.replace(binding).is_none_or(|earlier| earlier == binding) {
            return Ok(());
        }
        let name = gfxobj_elf_names::SYMBOL_BINDINGS.name(binding.0.into()).unwrap_or_default();
        let message = format!("{} changed binding to {name}", lossy(self.symbols.name(symbol)));
        if binding != elf::STB_WEAK {
            return Err(SyntaxError::new(at, message));
        }
        self.warn(at, message);
        Ok(())
    }

    pub(super) fn symbol_type(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let symbol = self.symbol_operand(tokens)?;
        tokens.eat(Token::Comma);
        match tokens.token() {
            Token::At | Token::Percent | Token::Hash => tokens.advance(),
            Token::Identifier | Token::String => {}
            _ => {
                return Err(tokens.error(
                    "expected STT_<TYPE_IN_UPPER_CASE>, '#<type>', '@<type>', '%<type>' or \"<type>\"",
                ));
            }
        }
        let position = tokens.position();
        let name = tokens
            .eat_name()
            .filter(|name| !name.is_empty())
            .ok_or_else(|| tokens.error("expected symbol type"))?;
        let &(name, _, kind) =
            (TYPES.iter().find(|(word, constant, _)| [word.as_bytes(), constant.as_bytes()].contains(&name)))
                .ok_or_else(|| SyntaxError::new(position, "unsupported attribute"))?;
        echo!(self, "\t.type\t{},@{name}", self.name_of(symbol));
        let strength = |kind| TYPES.iter().position(|entry| entry.2 == kind).unwrap_or(TYPES.len());
        let entry = self.symbols.rank(symbol);
        if strength(kind) > strength(entry.kind) {
            entry.kind = kind;
        }
        if name == "gnu_unique_object" {
            entry.binding = Some(elf::STB_GNU_UNIQUE);
        }
        Ok(())
    }

    pub(super) fn symbol_size(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let symbol = self.symbol_operand(tokens)?;
        comma(tokens)?;
        let position = tokens.position();
        let size = self.expression(tokens)?;
        echo!(self, "\t.size\t{}, {}", self.name_of(symbol), self.shown(&size));
        self.sources.keep();
        self.symbols[symbol].size = Some(Box::new((size, position)));
        Ok(())
    }

    pub(super) fn common(&mut self, is_local: bool, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let symbol = self.symbol_operand(tokens)?;
        comma(tokens)?;
        let size = self.size_operand(tokens)?;
        let alignment = match self.optional(tokens)? {
            Some((_, position)) if is_local => {
                return Err(SyntaxError::new(position, "alignment not supported on this target"));
            }
            Some((power @ 0..32, _)) => 1u64 << power,
            Some((_, position)) => return Err(SyntaxError::new(position, "invalid alignment value")),
            None => 1,
        };
        at_end(tokens)?;
        if is_local {
            echo!(self, "\t.lcomm\t{},{size}", self.name_of(symbol));
            self.symbols[symbol].binding = Some(elf::STB_LOCAL);
        } else {
            echo!(self, "\t.comm\t{},{size},{}", self.name_of(symbol), alignment.ilog2());
        }
        self.symbols.rank(symbol);
        self.reserve(symbol, Home::Common, size, alignment, position)?;
        if self.symbols[symbol].binding == Some(elf::STB_LOCAL) {
            self.within(".bss", super::sections::usual_attributes(b".bss"), |this| {
                this.align(alignment, u64::MAX, Filler::ZERO, position)?;
                this.symbols[symbol].definition = Definition::Label(this.sections.here());
                this.fill(size.into(), Filler::ZERO, position)
            })?;
        }
        Ok(())
    }

    pub(crate) fn size_operand(&mut self, tokens: &mut Lexer<'_>) -> Result<i64> {
        match self.placed_absolute(tokens)? {
            (..0, position) => Err(SyntaxError::new(position, "size must be non-negative")),
            (size, _) => Ok(size),
        }
    }

    /// Defines an object that the linker finds room for. Saying the same again is no error.
    pub(crate) fn reserve(
        &mut self,
        symbol: SymbolId,
        home: Home,
        size: i64,
        alignment: u64,
        position: Position,
    ) -> Result {
        let entry = &mut self.symbols[symbol];
        let earlier_size = entry.size.as_deref().and_then(|(size, _)| size.constant());
        match entry.definition {
            Definition::Undefined => {}
            Definition::Placed { home: earlier, value }
                if (earlier, value, earlier_size) == (home, alignment, Some(size)) => {}
            _ => return Err(SyntaxError::new(position, "invalid symbol redefinition")),
        }
        entry.definition = Definition::Placed { home, value: alignment };
        (entry.kind, entry.size) = (elf::STT_OBJECT, Some(Box::new((size.into(), position))));
        Ok(())
    }

    pub(super) fn weak_reference(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let alias = self.symbol_operand(tokens)?;
        comma(tokens)?;
        let target = self.symbol_operand(tokens)?;
        if !self.symbols[alias].is_undefined() {
            return Err(SyntaxError::new(
                position,
                format!("symbol '{}' is already defined", self.name_of(alias)),
            ));
        }
        echo!(self, ".weakref {}, {}", self.name_of(alias), self.name_of(target));
        self.echo_blank_line(tokens);
        self.sources.keep();
        self.symbols[alias].definition =
            Definition::Variable { value: target.into(), position, redefinable: false };
        self.symbols.weak_references.push(target);
        Ok(())
    }

    /// Without a symbol, asks for the list; with one, adds to it.
    pub(super) fn address_significance(&mut self, symbol: Option<SymbolId>) -> Result {
        match symbol {
            Some(symbol) => echo!(self, "\t.addrsig_sym {}", self.name_of(symbol)),
            None => echo!(self, "\t.addrsig"),
        }
        self.symbols.lists_significant |= symbol.is_none();
        self.symbols.significant.extend(symbol);
        Ok(())
    }
}
