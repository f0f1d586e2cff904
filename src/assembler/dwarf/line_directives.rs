//! `.file` and `.loc`.

use std::collections::BTreeMap;

use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};

use crate::directives::{quoted, string, wide_integer};
use crate::sections::Location;
use crate::{Assembler, Result, limits};

#[derive(Default)]
pub(crate) struct LineTable {
    /// Number 0, which is the compilation's own file, asks for DWARF 5.
    pub(super) files: BTreeMap<u64, File>,
    pub(super) rows: Vec<(Location, Row)>,
    /// From the latest `.loc`, until an instruction or data takes it.
    pending: Option<Row>,
    not_statement: bool,
}

#[derive(Default, PartialEq)]
pub(super) struct File {
    pub folder: Vec<u8>,
    pub name: Vec<u8>,
    pub checksum: Option<u128>,
    pub source: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub isa: u32,
    pub discriminator: u32,
    pub not_statement: bool,
    pub basic_block: bool,
    pub prologue_end: bool,
    pub epilogue_begin: bool,
}

impl LineTable {
    pub fn first_missing_file(&self) -> Option<u64> {
        self.files
            .range(1..)
            .zip(1..)
            .find(|&((&number, _), expected)| number != expected)
            .map(|(_, missing)| missing)
    }
}

impl Assembler<'_> {
    /// Call before an instruction or data: the latest `.loc` applies to it.
    #[inline]
    pub(crate) fn start_data(&mut self) {
        if self.lines.pending.is_some() {
            self.lines.rows.extend(self.lines.pending.take().map(|row| (self.sections.here(), row)));
        }
    }

    pub(crate) fn file(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let number = tokens.value();
        if !tokens.eat(Token::Integer) {
            // Without a number, it means nothing on this target.
            string(tokens)?;
            let has_path = tokens.is(Token::String);
            return if has_path {
                Err(tokens.error("explicit path specified, but no file number"))
            } else {
                Ok(())
            };
        }
        if number > limits::FILE_NUMBER {
            return Err(SyntaxError::new(at, format!("file numbers go up to {}", limits::FILE_NUMBER)));
        }
        let mut file = File { name: string(tokens)?, ..File::default() };
        if tokens.is(Token::String) {
            file.folder = std::mem::replace(&mut file.name, string(tokens)?);
        }
        while !tokens.is(Token::End) {
            match tokens.eat_name() {
                Some(b"md5") => file.checksum = Some(wide_integer(tokens)?),
                Some(b"source") => file.source = Some(string(tokens)?),
                _ => return Err(tokens.error("unexpected token in '.file' directive")),
            }
        }
        if number != 0 && self.lines.files.get(&0).is_some_and(|root| root.folder == file.folder) {
            file.folder.clear();
        }
        if let (1.., [], Some(slash)) = (number, &file.folder[..], memchr::memrchr(b'/', &file.name)) {
            let name = file.name.split_off(slash + 1);
            file.folder = std::mem::replace(&mut file.name, name);
            file.folder.truncate(slash.max(1));
        }
        if number != 0 && self.lines.files.get(&number).is_some_and(|earlier| *earlier != file) {
            return Err(SyntaxError::new(at, "file number already allocated"));
        }
        echo!(self, "\t.file\t{number} {}", file.shown());
        self.lines.files.insert(number, file);
        Ok(())
    }

    pub(crate) fn loc(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let complaint = match tokens.value() {
            _ if !tokens.is(Token::Integer) => Some("expected integer"),
            number if self.lines.files.contains_key(&number) => None,
            0 => Some("file number less than one in '.loc' directive"),
            _ => Some("unassigned file number in '.loc' directive"),
        };
        if let Some(complaint) = complaint {
            return Err(tokens.error(complaint));
        }
        let [file, line, column] =
            [(); 3].map(|()| Some(tokens.value() as u32).filter(|_| tokens.eat(Token::Integer)).unwrap_or(0));
        let mut row = Row { file, line, column, not_statement: self.lines.not_statement, ..Row::default() };
        while !tokens.is(Token::End) {
            let position = tokens.position();
            match tokens.eat_name() {
                Some(b"basic_block") => row.basic_block = true,
                Some(b"prologue_end") => row.prologue_end = true,
                Some(b"epilogue_begin") => row.epilogue_begin = true,
                Some(b"is_stmt") => {
                    row.not_statement = self.bounded(1, "is_stmt value not 0 or 1", tokens)? == 0
                }
                Some(b"isa") => row.isa = self.bounded(u32::MAX, "isa number less than zero", tokens)?,
                Some(b"discriminator") => {
                    row.discriminator = self.bounded(u32::MAX, "discriminator out of range", tokens)?
                }
                Some(_) => {
                    return Err(SyntaxError::new(position, "unknown sub-directive in '.loc' directive"));
                }
                None => return Err(tokens.error("unexpected token in '.loc' directive")),
            }
        }
        self.echo_row(row);
        self.start_data();
        (self.lines.pending, self.lines.not_statement) = (Some(row), row.not_statement);
        Ok(())
    }

    fn bounded(&mut self, most: u32, complaint: &'static str, tokens: &mut Lexer<'_>) -> Result<u32> {
        let (value, position) = self.placed_absolute(tokens)?;
        u32::try_from(value)
            .ok()
            .filter(|&value| value <= most)
            .ok_or_else(|| SyntaxError::new(position, complaint))
    }

    fn echo_row(&mut self, row: Row) {
        let Some(printer) = &mut self.printer else { return };
        let Row { file, line, column, .. } = row;
        let mut operands = format!("{file} {line} {column}");
        for (applies, words) in [
            (row.basic_block, " basic_block"),
            (row.prologue_end, " prologue_end"),
            (row.epilogue_begin, " epilogue_begin"),
            (
                row.not_statement != self.lines.not_statement,
                &format!(" is_stmt {}", u8::from(!row.not_statement)),
            ),
            (row.isa != 0, &format!(" isa {}", row.isa)),
            (row.discriminator != 0, &format!(" discriminator {}", row.discriminator)),
        ] {
            operands += if applies { words } else { "" };
        }
        printer.text.extend_from_slice(format!("\t.loc\t{operands}").as_bytes());
        printer.start_comment(8 + operands.len());
        echo!(self, ":{line}:{column}");
    }
}

impl File {
    fn shown(&self) -> String {
        let mut parts = Vec::from_iter((!self.folder.is_empty()).then(|| quoted(&self.folder)));
        parts.push(quoted(&self.name));
        parts.extend(self.checksum.map(|checksum| format!("md5 {checksum:#034x}")));
        parts.extend(self.source.as_ref().map(|source| format!("source {}", quoted(source))));
        parts.join(" ")
    }
}
