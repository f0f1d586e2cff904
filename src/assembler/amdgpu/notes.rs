//! Directives that make notes: HSA and PAL metadata, and the ISA's name.

use std::collections::BTreeMap;

use gfxobj_elf_names::{NT_AMD_HSA_ISA_NAME, NT_AMD_PAL_METADATA, NT_AMDGPU_METADATA};
use gfxobj_metadata::{Document, Style, encode_yaml, verify, write_yaml};
use gfxobj_syntax::{Lexer, Position, SyntaxError};
use object::elf::{self, SectionFlags};

use crate::diagnostic::Severity;
use crate::directives::string;
use crate::put;
use crate::sections::{Attributes, Filler};
use crate::{Assembler, Result, Runtime, lossy};

/// A note's owner and type.
type NoteKind = (&'static str, u32);

const METADATA: NoteKind = ("AMDGPU", NT_AMDGPU_METADATA);
const ISA_NAME: NoteKind = ("AMD", NT_AMD_HSA_ISA_NAME);
const PAL_REGISTERS: NoteKind = ("AMD", NT_AMD_PAL_METADATA);

/// The one PAL note of a file, which is written at its end.
#[derive(Default)]
pub(super) enum Pal {
    #[default]
    Absent,
    Registers(BTreeMap<u32, u32>),
    MessagePack(Vec<u8>),
}

impl Assembler<'_> {
    fn note(&mut self, (owner, kind): NoteKind, contents: &[u8]) {
        let flags = if self.is_hsa() { elf::SHF_ALLOC } else { SectionFlags(0) };
        let written = self.within(".note", Attributes::new(elf::SHT_NOTE, flags), |this| {
            put!(this.sections.bytes(), owner.len() as u32 + 1, contents.len() as u32, kind);
            [&[owner.as_bytes(), &[0]].concat(), contents].into_iter().try_for_each(|part| {
                this.sections.bytes().extend_from_slice(part);
                this.align(4, u64::MAX, Filler::ZERO, Position(0))
            })
        });
        self.check(written);
    }

    pub(super) fn isa_name(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let (position, target) = (tokens.position(), self.target_id());
        if string(tokens)? != target.as_bytes() {
            return Err(SyntaxError::new(position, "target id must match options"));
        }
        echo!(self, "\t.amd_amdgpu_isa \"{target}\"");
        self.note(ISA_NAME, target.as_bytes());
        Ok(())
    }

    pub(super) fn hsa_metadata(&mut self, tokens: &mut Lexer<'_>) -> Result {
        if let Some(bytes) = self.metadata(Style::Plain, tokens)? {
            self.echo_metadata(&bytes, Style::Plain);
            self.note(METADATA, &bytes);
        }
        Ok(())
    }

    pub(super) fn pal_metadata(&mut self, tokens: &mut Lexer<'_>) -> Result {
        if let Some(bytes) = self.metadata(Style::Pal, tokens)? {
            self.target.pal = Pal::MessagePack(bytes);
        }
        Ok(())
    }

    /// Takes a block of YAML and gives its MessagePack, or `None` after reporting what is wrong in it.
    fn metadata(&mut self, style: Style, tokens: &mut Lexer<'_>) -> Result<Option<Vec<u8>>> {
        let start = *tokens;
        let yaml = yaml_block(&format!(".end_{}", directive_of(style)), tokens)?;
        let (position, cause) = match encoded(&yaml, style, &start) {
            Err(error) => (error.position.min(tokens.position()), error.message.to_string()),
            Ok(bytes) => match Document::parse(&bytes).map(|document| verify(document.root())) {
                Err(error) => (start.position(), error.to_string()),
                Ok(Err(violation)) if style == Style::Plain => {
                    (start.position(), format!("{} {}", violation.path, violation.problem))
                }
                Ok(_) => return Ok(Some(bytes)),
            },
        };
        self.error(&tokens.error(if style == Style::Pal {
            "invalid PAL metadata"
        } else {
            "invalid HSA metadata"
        }));
        self.report(Severity::Note, &SyntaxError::new(position, cause));
        Ok(None)
    }

    /// Takes YAML up to the word `closer`, and appends its MessagePack to the current section, unverified.
    pub fn emit_yaml(&mut self, style: Style, closer: &str, tokens: &mut Lexer<'_>) -> Result {
        let start = *tokens;
        self.emit(&encoded(&yaml_block(closer, tokens)?, style, &start)?);
        Ok(())
    }

    fn echo_metadata(&mut self, bytes: &[u8], style: Style) {
        let Some(printer) = &mut self.printer else { return };
        let name = directive_of(style);
        printer.text.extend_from_slice(format!("\t.{name}\n").as_bytes());
        if let Ok(document) = Document::parse(bytes) {
            write_yaml(document.root(), style, &mut printer.text);
        }
        echo!(self, "{}\t.end_{name}", if style == Style::Plain { "\n" } else { "" });
    }

    pub(super) fn pal_registers(&mut self, tokens: &mut Lexer<'_>) -> Result {
        if self.options.triple.runtime() != Runtime::Pal {
            return Err(
                tokens.error(".amd_amdgpu_pal_metadata directive is not available on non-amdpal OSes")
            );
        }
        let mut numbers = Vec::new();
        self.list(tokens, |this, tokens| {
            let number = this.absolute(tokens);
            numbers.push(
                this.check(number).ok_or_else(|| tokens.error("invalid value in .amd_amdgpu_pal_metadata"))?
                    as u32,
            );
            Ok(())
        })?;
        let (pairs, []) = numbers.as_chunks() else {
            return Err(tokens.error("expected an even number of values in .amd_amdgpu_pal_metadata"));
        };
        let mut registers = if let Pal::Registers(earlier) = std::mem::take(&mut self.target.pal) {
            earlier
        } else {
            BTreeMap::new()
        };
        for &[register, value] in pairs {
            *registers.entry(register).or_default() |= value;
        }
        self.target.pal = Pal::Registers(registers);
        Ok(())
    }

    pub(crate) fn finish_target(&mut self) {
        match std::mem::take(&mut self.target.pal) {
            Pal::Absent => {}
            Pal::MessagePack(bytes) => {
                self.echo_metadata(&bytes, Style::Pal);
                self.note(METADATA, &bytes);
            }
            Pal::Registers(registers) => {
                let numbers = registers.into_iter().flat_map(<[u32; 2]>::from).collect::<Vec<_>>();
                let shown = numbers.iter().map(|number| format!("{number:#x}"));
                echo!(self, "\t.amd_amdgpu_pal_metadata {}", shown.collect::<Vec<_>>().join(","));
                self.note(
                    PAL_REGISTERS,
                    &numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>(),
                );
            }
        }
    }
}

/// The MessagePack of a block that began at `start`.
fn encoded(yaml: &str, style: Style, start: &Lexer<'_>) -> Result<Vec<u8>> {
    encode_yaml(yaml, style).map_err(|error| {
        let lines = lines(start.rest()).take(error.position.line as usize - 1);
        let offset = lines.map(<[u8]>::len).sum::<usize>() + error.position.column as usize - 1;
        SyntaxError::new(start.position().plus(offset), error.message)
    })
}

fn directive_of(style: Style) -> &'static str {
    if style == Style::Pal { "amdgpu_pal_metadata" } else { "amdgpu_metadata" }
}

/// Takes the lines up to `closer` and that word, and gives them without the assembler's comments.
fn yaml_block(closer: &str, tokens: &mut Lexer<'_>) -> Result<String> {
    let (mut yaml, mut length) = (Vec::new(), 0);
    for line in lines(tokens.rest()) {
        if line.trim_ascii_start().starts_with(closer.as_bytes()) {
            tokens.skip_bytes(length);
            if tokens.eat_word(closer) {
                return Ok(lossy(&yaml).into_owned());
            }
            return Err(tokens.error(format!("expected directive {closer} not found")));
        }
        yaml.extend_from_slice(without_comment(line).trim_ascii_end());
        yaml.push(b'\n');
        length += line.len();
    }
    tokens.skip_bytes(length);
    Err(tokens.error(format!("expected directive {closer} not found")))
}

/// Each with its end, which is what the lexer takes for one.
fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', text);
        let length = end.map_or(text.len(), |end| end + 1 + usize::from(text[end..].starts_with(b"\r\n")));
        text.split_off(..length).filter(|line| !line.is_empty())
    })
}

/// The line up to a `;` or `//` outside quotes.
fn without_comment(line: &[u8]) -> &[u8] {
    if memchr::memchr2(b';', b'/', line).is_none() {
        return line;
    }
    let (mut quote, mut previous) = (None, b' ');
    for (index, &byte) in line.iter().enumerate() {
        match (quote, byte) {
            (None, b';') => return &line[..index],
            (None, b'/') if line[index..].starts_with(b"//") => return &line[..index],
            // A doubled single quote closes and opens again.
            (None, b'"' | b'\'') if b" \t[{,'".contains(&previous) => quote = Some(byte),
            (Some(b'"'), b'"') if previous == b'\\' => {}
            (Some(opening), _) if byte == opening => quote = None,
            _ => {}
        }
        previous = if (previous, byte) == (b'\\', b'\\') { 0 } else { byte };
    }
    line
}
