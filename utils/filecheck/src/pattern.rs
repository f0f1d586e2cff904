//! Splits a pattern into literal text, `{{regexes}}` and `[[variables]]`.

use std::ops::Range;

use foldhash::HashMap;

use crate::expression::{Expression, NumericBlock, Scope, parse_block, parse_line_offset};
use crate::number::Format;
use crate::regex::{self, Atom};
use crate::source::{Error, lossy};
use crate::variables::{Names, Variable, split_name};

pub enum Piece<'a> {
    Text(&'a [u8]),
    /// An index into `Patterns::regexes`.
    Regex(usize),
    /// A string variable from an earlier pattern, with its name as it stands here.
    String(Variable, &'a [u8]),
    Number(Box<Computed<'a>>),
    /// Opens a capture, which ends at the next `Define`.
    Open,
    /// Closes a capture and gives it to a variable, which is a number if there is a format.
    Define(Variable, Option<Format>),
    /// The text of this pattern's Nth capture, again.
    Repeat(usize),
}

/// A number that the input must hold.
pub struct Computed<'a> {
    /// The block, without its brackets and `#`.
    pub text: &'a [u8],
    pub expression: Expression<'a>,
    pub format: Format,
}

pub struct Regex {
    pub text: Box<[u8]>,
    pub atoms: Vec<Atom>,
}

/// The pieces of all patterns, and what they share.
#[derive(Default)]
pub struct Patterns<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub regexes: Vec<Regex>,
    pub names: Names<'a>,
    pub fold_case: bool,
    /// The index of each regex, which is compiled only once.
    compiled: HashMap<Box<[u8]>, usize>,
    count: usize,
}

type Result<'a, T> = std::result::Result<T, Error<'a>>;
type Line<'s> = &'s mut dyn FnMut() -> Option<usize>;

impl<'a> Patterns<'a> {
    pub fn new(fold_case: bool) -> Self {
        Self { fold_case, ..Self::default() }
    }

    /// Returns the pattern's pieces: none if it is plain text. `line` gives the value of `@LINE`.
    pub fn parse(&mut self, text: &'a [u8], line: Line<'_>) -> Result<'a, Range<usize>> {
        let first = self.pieces.len();
        self.count += 1;
        let mut rest = text;
        while let Some(start) = find_opening(rest) {
            self.push_text(&rest[..start]);
            let block = &rest[start..];
            let inside = &block[2..];
            let length = if block[0] == b'{' {
                let length = inside.windows(2).position(|pair| pair == b"}}");
                let length = length
                    .ok_or_else(|| Error::new(block, "found start of regex string with no end '}}'"))?;
                let regex = &inside[..length];
                self.push_regex(regex, regex)?;
                length
            } else {
                let length = find_closing(block)?;
                self.push_block(&inside[..length], first, line)?;
                length
            };
            rest = &inside[length + 2..];
        }
        if rest.len() < text.len() {
            self.push_text(rest);
        }
        Ok(first..self.pieces.len())
    }

    fn push_text(&mut self, text: &'a [u8]) {
        if !text.is_empty() {
            self.pieces.push(Piece::Text(text));
        }
    }

    fn push_regex(&mut self, text: &[u8], at: &'a [u8]) -> Result<'a, ()> {
        let index = match self.compiled.get(text) {
            Some(&index) => index,
            None => {
                let atoms = regex::compile(text, self.fold_case)
                    .map_err(|error| Error::new(at, format!("invalid regex: {}", error.message())))?;
                self.compiled.insert(text.into(), self.regexes.len());
                self.regexes.push(Regex { text: text.into(), atoms });
                self.regexes.len() - 1
            }
        };
        self.pieces.push(Piece::Regex(index));
        Ok(())
    }

    /// Adds what stands between `[[` and `]]` in the pattern whose pieces start at `first`.
    fn push_block(&mut self, text: &'a [u8], first: usize, line: Line<'_>) -> Result<'a, ()> {
        let scope = Scope { names: &mut self.names, pattern: Some(self.count), line };
        if let [b'#', numeric @ ..] = text {
            let block = parse_block(numeric, scope)?;
            return self.push_numeric(block, numeric);
        }
        let colon = text.iter().position(|&byte| byte == b':');
        if let Some(blank) = text[..colon.unwrap_or(text.len())].iter().position(|byte| b" \t".contains(byte))
        {
            return Err(Error::new(&text[blank..], "unexpected whitespace"));
        }
        match (split_name(text)?, colon) {
            (([b'@', ..], _), None) => {
                let block = parse_line_offset(text, scope)?;
                self.push_numeric(block, text)?;
            }
            ((name, []), _) => self.push_string_use(name, first),
            ((name, _), None) => return Err(Error::new(name, "invalid name in string variable use")),
            ((name, [b':', regex @ ..]), _) if !name.starts_with(b"@") => {
                let variable = self.define_string(name)?;
                self.pieces.push(Piece::Open);
                if !regex.is_empty() {
                    self.push_regex(regex, regex)?;
                }
                self.pieces.push(Piece::Define(variable, None));
            }
            ((name, _), _) => return Err(Error::new(name, "invalid name in string variable definition")),
        }
        Ok(())
    }

    pub fn define_string(&mut self, name: &'a [u8]) -> Result<'a, Variable> {
        let (variable, declaration) = self.names.declare(name);
        if declaration.format.is_some() {
            return Err(Error::new(
                name,
                format!("numeric variable with name '{}' already exists", lossy(name)),
            ));
        }
        declaration.is_string = true;
        Ok(variable)
    }

    fn push_string_use(&mut self, name: &'a [u8], first: usize) {
        let variable = self.names.declare(name).0;
        let captures = definitions(&self.pieces[first..]).enumerate();
        let latest = captures.filter(|(_, defined)| *defined == (variable, None)).last();
        self.pieces.push(latest.map_or(Piece::String(variable, name), |(capture, _)| Piece::Repeat(capture)));
    }

    fn push_numeric(&mut self, block: NumericBlock<'a>, text: &'a [u8]) -> Result<'a, ()> {
        let NumericBlock { format, defines, expression } = block;
        self.pieces.extend(defines.map(|_| Piece::Open));
        match expression {
            Some(expression) => {
                self.pieces.push(Piece::Number(Box::new(Computed { text, expression, format })))
            }
            None => self.push_regex(format.wildcard().as_bytes(), text)?,
        }
        self.pieces.extend(defines.map(|variable| Piece::Define(variable, Some(format))));
        Ok(())
    }
}

/// The variables that the captures define, in order.
pub fn definitions(pieces: &[Piece<'_>]) -> impl Iterator<Item = (Variable, Option<Format>)> {
    pieces.iter().filter_map(|piece| match piece {
        Piece::Define(variable, format) => Some((*variable, *format)),
        _ => None,
    })
}

/// The first `{{` or `[[`. Of three or more `[`, the last two open the block.
fn find_opening(text: &[u8]) -> Option<usize> {
    memchr::memchr2_iter(b'{', b'[', text).find(|&start| match text[start..] {
        [b'[', b'[', b'[', ..] => false,
        [first, second, ..] => first == second,
        _ => false,
    })
}

/// The length of what stands between the `[[` that starts `block` and its `]]`.
fn find_closing(block: &[u8]) -> Result<'_, usize> {
    let mut depth = 0_usize;
    let mut rest = &block[2..];
    loop {
        match rest {
            [] => return Err(Error::new(block, "Invalid substitution block, no ]] found")),
            [b']', b']', ..] if depth == 0 => return Ok(block.len() - rest.len() - 2),
            [b']', ..] if depth == 0 => {
                return Err(Error::new(rest, "missing closing \"]\" for regex variable"));
            }
            [b']', ..] => depth -= 1,
            [b'[', ..] => depth += 1,
            [b'\\', _, ..] => rest = &rest[1..],
            _ => {}
        }
        rest = &rest[1..];
    }
}
