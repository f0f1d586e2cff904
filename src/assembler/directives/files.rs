//! `.include` and `.incbin`.

use std::io::ErrorKind;
use std::rc::Rc;

use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};

use super::{at_end, string};
use crate::assembler::unreadable;
use crate::sources::{Origin, Text};
use crate::{Assembler, Result, lossy};

impl Assembler<'_> {
    pub(super) fn include(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let (name, position) = file_name(".include", tokens)?;
        if !tokens.is(Token::End) {
            return Err(tokens.error("unexpected token in '.include' directive"));
        }
        let (path, mut text) = self.read_file("include", &name, position)?;
        if let Some(problem) = unreadable(&text) {
            return Err(SyntaxError::new(position, format!("{path}: {problem}")));
        }
        if text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        }
        self.run_nested(Text::Shared(Rc::new(text)), Origin::Include { path, at }, position)?;
        self.echo_blank_line(tokens);
        Ok(())
    }

    pub(super) fn include_bytes(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let (name, position) = file_name(".incbin", tokens)?;
        let has_skip = tokens.eat(Token::Comma) && !tokens.is(Token::Comma);
        let (skip, skip_position) = if has_skip { self.placed_absolute(tokens)? } else { (0, position) };
        let count = self.optional(tokens)?;
        at_end(tokens)?;
        let skip = usize::try_from(skip).map_err(|_| SyntaxError::new(skip_position, "skip is negative"))?;
        let mut counted = 0;
        if !self.binaries.contains_key(&name) {
            let file = self.read_file("incbin", &name, position)?;
            counted = file.1.len();
            self.count_filled(counted as u64, position)?;
            self.binaries.insert(name.clone(), Rc::new(file));
        }
        let (path, bytes) = &*self.binaries[&name].clone();
        let past_end = || SyntaxError::new(skip_position, format!("skip is past the end of '{path}'"));
        let bytes = bytes.get(skip..).ok_or_else(past_end)?;
        if let Some((..0, position)) = count {
            self.warn(position, "negative count has no effect");
            return Ok(());
        }
        let bytes = count.and_then(|(count, _)| bytes.get(..count as usize)).unwrap_or(bytes);
        self.count_filled(bytes.len().saturating_sub(counted) as u64, position)?;
        self.bytes(bytes);
        Ok(())
    }

    fn read_file(&self, purpose: &str, name: &str, position: Position) -> Result<(String, Vec<u8>)> {
        let found = self.options.files.map_or(Err(ErrorKind::NotFound.into()), |read| read(name));
        found.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                SyntaxError::new(position, format!("Could not find {purpose} file '{name}'"))
            }
            _ => SyntaxError::new(position, format!("Could not read {purpose} file '{name}': {error}")),
        })
    }
}

fn file_name(directive: &str, tokens: &mut Lexer<'_>) -> Result<(String, Position)> {
    if !tokens.is(Token::String) {
        return Err(tokens.error(format!("expected string in '{directive}' directive")));
    }
    let position = tokens.position();
    Ok((lossy(&string(tokens)?).into_owned(), position))
}
