//! `.if` and its kin.

use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};

use super::{comma, rest_of_statement};
use crate::assembler::Flow;
use crate::{Assembler, Result, lossy};

#[derive(Default)]
pub(crate) struct Conditions {
    open: Vec<Block>,
}

struct Block {
    /// Whether no further branch may be taken: one was, or the whole block is skipped.
    is_decided: bool,
    in_else: bool,
    /// What holds again after the block.
    outer: Flow,
}

/// What an `.if` asks of its operands.
#[derive(Clone, Copy)]
enum Test {
    Number(fn(i64) -> bool),
    Defined(bool),
    Blank(bool),
    SameText(bool),
    SameString(bool),
}

impl Conditions {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Forgets the blocks that a macro has left open.
    pub fn close_down_to(&mut self, depth: usize) {
        self.open.truncate(depth);
    }
}

impl Assembler<'_> {
    /// In a branch that is not taken, only the directives of conditions count.
    pub(crate) fn skipped_statement(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let (name, at) = (tokens.text(), tokens.position());
        if let [b'.', b'i' | b'e' | b'I' | b'E', ..] = name {
            let mut lowercase = [0; 16];
            let lowercase = &mut lowercase[..name.len().min(16)];
            lowercase.iter_mut().zip(name).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
            tokens.advance();
            if let Some(outcome) = self.conditional(lowercase, at, tokens) {
                return outcome.and_then(|()| tokens.expect(Token::End, "expected newline"));
            }
        }
        tokens.skip_statement();
        Ok(())
    }

    pub(super) fn conditional(
        &mut self,
        name: &[u8],
        at: Position,
        tokens: &mut Lexer<'_>,
    ) -> Option<Result> {
        let test = match name {
            b".if" | b".ifne" | b".elseif" => Test::Number(|value| value != 0),
            b".ifeq" => Test::Number(|value| value == 0),
            b".ifge" => Test::Number(|value| value >= 0),
            b".ifgt" => Test::Number(|value| value > 0),
            b".ifle" => Test::Number(|value| value <= 0),
            b".iflt" => Test::Number(|value| value < 0),
            b".ifdef" => Test::Defined(true),
            b".ifndef" | b".ifnotdef" => Test::Defined(false),
            b".ifb" | b".ifnb" => Test::Blank(name == b".ifb"),
            b".ifc" | b".ifnc" => Test::SameText(name == b".ifc"),
            b".ifeqs" | b".ifnes" => Test::SameString(name == b".ifeqs"),
            b".else" => return Some(self.otherwise(at)),
            b".endif" => return Some(self.end_block(at)),
            _ => return None,
        };
        if name != b".elseif" {
            let outer = self.flow;
            self.conditions.open.push(Block { is_decided: outer == Flow::Skipping, in_else: false, outer });
        }
        Some(self.branch(test, name, at, tokens))
    }

    fn branch(&mut self, test: Test, name: &[u8], at: Position, tokens: &mut Lexer<'_>) -> Result {
        let Some(&Block { is_decided, in_else: false, .. }) = self.conditions.open.last() else {
            return Err(SyntaxError::new(
                at,
                "Encountered a .elseif that doesn't follow an .if or  an .elseif",
            ));
        };
        // After an error the branch is taken, so that its own errors come out too.
        self.flow = Flow::Running;
        if is_decided {
            tokens.skip_to_end();
        }
        let is_taken = !is_decided && self.holds(test, name, tokens)?;
        if !is_taken {
            self.flow = Flow::Skipping;
        } else if let Some(block) = self.conditions.open.last_mut() {
            block.is_decided = true;
        }
        Ok(())
    }

    fn holds(&mut self, test: Test, name: &[u8], tokens: &mut Lexer<'_>) -> Result<bool> {
        let name = || lossy(name);
        Ok(match test {
            Test::Number(holds) => holds(self.absolute(tokens)?),
            Test::Defined(wanted) => {
                let symbol =
                    tokens.eat_name().ok_or_else(|| tokens.error("expected identifier after '.ifdef'"))?;
                self.symbols.find(symbol).is_some_and(|symbol| !self.symbols[symbol].is_undefined()) == wanted
            }
            Test::Blank(wanted) => rest_of_statement(tokens).is_empty() == wanted,
            Test::SameText(wanted) => {
                let start = tokens.position();
                while !matches!(tokens.token(), Token::Comma | Token::End) {
                    tokens.advance();
                }
                let first = tokens.text_since(start);
                comma(tokens)?;
                (first.trim_ascii() == rest_of_statement(tokens).trim_ascii()) == wanted
            }
            Test::SameString(wanted) => {
                let mut strings = [&[][..]; 2];
                for (index, string) in strings.iter_mut().enumerate() {
                    if index == 1 && !tokens.eat(Token::Comma) {
                        return Err(tokens
                            .error(format!("expected comma after first string for '{}' directive", name())));
                    }
                    *string = tokens.string_contents();
                    if !tokens.eat(Token::String) {
                        return Err(
                            tokens.error(format!("expected string parameter for '{}' directive", name()))
                        );
                    }
                }
                (strings[0] == strings[1]) == wanted
            }
        })
    }

    fn otherwise(&mut self, at: Position) -> Result {
        let Some(block @ Block { in_else: false, .. }) = self.conditions.open.last_mut() else {
            return Err(SyntaxError::new(
                at,
                "Encountered a .else that doesn't follow  an .if or an .elseif",
            ));
        };
        block.in_else = true;
        self.flow = if block.is_decided { Flow::Skipping } else { Flow::Running };
        Ok(())
    }

    fn end_block(&mut self, at: Position) -> Result {
        let stray = || SyntaxError::new(at, "Encountered a .endif that doesn't follow an .if or .else");
        self.flow = self.conditions.open.pop().ok_or_else(stray)?.outer;
        Ok(())
    }
}
