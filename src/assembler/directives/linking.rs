//! Directives that only the linker heeds: symbol versions, the call graph's weights, and the version note.

use foldhash::HashMap;
use gfxobj_elf_names::SHT_LLVM_CALL_GRAPH_PROFILE;
use gfxobj_syntax::expression::SymbolId;
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};
use object::elf::{self, SectionFlags};

use super::at_end;
use crate::sections::{Attributes, ExplicitRelocation, Filler};
use crate::symbols::Definition;
use crate::{Assembler, Home, RelocationKind, Result, lossy};

const NT_VERSION: i64 = 1;

/// What is acted on once all symbols are known.
#[derive(Default)]
pub(crate) struct Linking {
    versions: Vec<Version>,
    calls: Vec<Call>,
}

struct Version {
    symbol: SymbolId,
    /// As in `name@V1`; `@@` marks the default version, and `@@@` does so if the symbol is defined.
    name: String,
    removes_symbol: bool,
    position: Position,
}

struct Call {
    ends: [(SymbolId, Position); 2],
    count: u64,
}

impl Assembler<'_> {
    pub(super) fn symbol_version(&mut self, position: Position, tokens: &mut Lexer<'_>) -> Result {
        let symbol = self.symbol_operand(tokens)?;
        tokens.expect(Token::Comma, "expected a comma")?;
        let name = lossy(tokens.eat_name().ok_or_else(|| tokens.error("expected identifier"))?).into_owned();
        if !name.contains('@') {
            return Err(tokens.error("expected a '@' in the name"));
        }
        let says_remove = tokens.eat(Token::Comma);
        if says_remove && !tokens.eat_word("remove") {
            return Err(tokens.error("expected 'remove'"));
        }
        let renames = name.contains("@@@");
        let option = if says_remove && !renames { ", remove" } else { "" };
        echo!(self, ".symver {}, {name}{option}", self.name_of(symbol));
        self.sources.keep();
        let version = Version { symbol, name, removes_symbol: says_remove || renames, position };
        self.symbols.linking.versions.push(version);
        Ok(())
    }

    /// Adds the versioned names. Gives the symbols that one replaces, each with that one.
    pub(crate) fn add_versions(&mut self) -> HashMap<usize, usize> {
        let mut replaced = HashMap::default();
        for version in std::mem::take(&mut self.symbols.linking.versions) {
            let added = self.add_version(&version, &mut replaced);
            self.check(added.map_err(|message| SyntaxError::new(version.position, message)));
        }
        replaced
    }

    fn add_version(
        &mut self,
        version: &Version,
        replaced: &mut HashMap<usize, usize>,
    ) -> std::result::Result<(), String> {
        let original = self.symbols[version.symbol].clone();
        let (is_defined, shown) =
            (!original.is_undefined(), lossy(self.symbols.name(version.symbol)).into_owned());
        let name = version.name.replacen("@@@", if is_defined { "@@" } else { "@" }, 1);
        if !is_defined && name.contains("@@") {
            return Err(format!("default version symbol {name} must be defined"));
        } else if matches!(original.definition, Definition::Placed { home: Home::Common, .. }) {
            return Err(format!("Common symbol '{shown}' cannot be used in assignment expr"));
        }
        let alias = self.symbols.intern(name.as_bytes());
        let entry = self.symbols.rank(alias);
        (entry.definition, entry.size, entry.kind) = (original.definition, original.size, original.kind);
        (entry.binding, entry.visibility) = (original.binding, original.visibility);
        if is_defined && !version.removes_symbol || alias == version.symbol {
            return Ok(());
        }
        self.symbols[version.symbol].rank = None;
        match replaced.insert(version.symbol.0 as usize, alias.0 as usize) {
            Some(other) if other != alias.0 as usize => Err(format!("multiple versions for {shown}")),
            _ => Ok(()),
        }
    }

    pub(super) fn call_weight(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let mut end = || {
            let (position, symbol) = (tokens.position(), self.symbol_operand(tokens)?);
            tokens.expect(Token::Comma, "expected a comma").map(|()| (symbol, position))
        };
        let ends = [end()?, end()?];
        let count = tokens.value();
        tokens.expect(Token::Integer, "expected integer")?;
        at_end(tokens)?;
        echo!(self, "\t.cg_profile {}, {}, {count}", self.name_of(ends[0].0), self.name_of(ends[1].0));
        self.echo_blank_line(tokens);
        self.sources.keep();
        self.symbols.linking.calls.push(Call { ends, count });
        Ok(())
    }

    /// Each count has two relocations, which name the caller and the callee.
    pub(crate) fn emit_call_weights(&mut self) {
        let attributes =
            Attributes { kind: SHT_LLVM_CALL_GRAPH_PROFILE, flags: elf::SHF_EXCLUDE, entry_size: 8 };
        for Call { ends, count } in std::mem::take(&mut self.symbols.linking.calls) {
            self.within(".llvm.call-graph-profile", attributes, |this| {
                let (section, offset) = (this.sections.current_section(), this.sections.bytes().len() as i64);
                for (symbol, position) in ends {
                    let entry = this.symbols.rank(symbol);
                    if entry.is_temporary && entry.is_undefined() {
                        let message = format!(
                            "Reference to undefined temporary symbol `{}`",
                            lossy(this.symbols.name(symbol))
                        );
                        this.error(&SyntaxError::new(position, message));
                    }
                    let (offset, kind, value) = (offset.into(), RelocationKind::NONE, symbol.into());
                    this.sections.relocations.push(ExplicitRelocation {
                        section,
                        offset,
                        kind,
                        value,
                        position,
                    });
                }
                this.sections.bytes().extend(count.to_le_bytes());
            });
        }
    }

    pub(super) fn version_note(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        if !tokens.is(Token::String) {
            return Err(tokens.error("expected string"));
        }
        let name = tokens.eat_name().unwrap_or_default();
        self.visit(".note", Attributes::new(elf::SHT_NOTE, SectionFlags(0)), |this| {
            [name.len() as i64 + 1, 0, NT_VERSION].into_iter().for_each(|word| this.integer(word, 4));
            this.bytes(name);
            this.bytes(&[0]);
            echo!(this, "\t.p2align\t2, 0x0");
            this.align(4, u64::MAX, Filler::ZERO, at)
        })?;
        self.echo_blank_line(tokens);
        Ok(())
    }
}
