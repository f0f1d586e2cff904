//! Directives that choose the section.

use gfxobj_syntax::expression::print_name;
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};
use object::elf::{self, SectionFlags, SectionType};

use super::{at_end, quoted, string};
use crate::sections::{Attributes, Header, SectionKey};
use crate::{Assembler, Result, limits, lossy};

/// In the order that llvm-mc prints them.
const FLAG_LETTERS: [(u8, SectionFlags); 10] = [
    (b'a', elf::SHF_ALLOC),
    (b'e', elf::SHF_EXCLUDE),
    (b'x', elf::SHF_EXECINSTR),
    (b'w', elf::SHF_WRITE),
    (b'M', elf::SHF_MERGE),
    (b'S', elf::SHF_STRINGS),
    (b'T', elf::SHF_TLS),
    (b'o', elf::SHF_LINK_ORDER),
    (b'G', elf::SHF_GROUP),
    (b'R', elf::SHF_GNU_RETAIN),
];

const TYPE_NAMES: [(&str, SectionType); 13] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
    ("unwind", SectionType(0x7000_0001)),
    ("llvm_odrtab", SectionType(0x6fff_4c00)),
    ("llvm_linker_options", SectionType(0x6fff_4c01)),
    ("llvm_dependent_libraries", elf::SHT_LLVM_DEPENDENT_LIBRARIES),
    ("llvm_bb_addr_map", SectionType(0x6fff_4c0a)),
    ("llvm_offloading", SectionType(0x6fff_4c0b)),
    ("llvm_lto", elf::SHT_LLVM_LTO),
];

fn flags_of(letters: &[u8]) -> Option<SectionFlags> {
    letters.iter().try_fold(SectionFlags(0), |flags, letter| {
        Some(flags | FLAG_LETTERS.iter().find(|flag| flag.0 == *letter)?.1)
    })
}

/// What a section has by its name alone.
pub(crate) fn usual_attributes(name: &[u8]) -> Attributes {
    let stem = name.iter().skip(1).position(|&byte| byte == b'.').map_or(name, |dot| &name[..=dot]);
    let (kind, letters) = match stem {
        b".text" => (elf::SHT_PROGBITS, "ax"),
        b".init" | b".fini" if stem == name => (elf::SHT_PROGBITS, "ax"),
        b".rodata" | b".rodata1" => (elf::SHT_PROGBITS, "a"),
        b".data" | b".data1" => (elf::SHT_PROGBITS, "aw"),
        b".bss" => (elf::SHT_NOBITS, "aw"),
        b".tdata" => (elf::SHT_PROGBITS, "awT"),
        b".tbss" => (elf::SHT_NOBITS, "awT"),
        b".init_array" => (elf::SHT_INIT_ARRAY, "aw"),
        b".fini_array" => (elf::SHT_FINI_ARRAY, "aw"),
        b".preinit_array" => (elf::SHT_PREINIT_ARRAY, "aw"),
        _ if name.starts_with(b".note") => (elf::SHT_NOTE, ""),
        b".debug_str" | b".debug_line_str" => return Attributes::STRINGS,
        _ => (elf::SHT_PROGBITS, ""),
    };
    Attributes::new(kind, flags_of(letters.as_bytes()).unwrap_or_default())
}

/// What follows the name in `.section`.
#[derive(Default)]
struct Request {
    flags: SectionFlags,
    kind: Option<SectionType>,
    entry_size: u64,
}

impl Assembler<'_> {
    pub(crate) fn start_text_section(&mut self) {
        self.section(SectionKey::named(b".text"), usual_attributes(b".text"));
        self.sections.header().alignment = 4;
    }

    pub(super) fn named_section(&mut self, name: &[u8], tokens: &mut Lexer<'_>) -> Result {
        let section = self.section(SectionKey::named(name), usual_attributes(name));
        self.switch_to_subsection(section, tokens)
    }

    pub(super) fn switch_to_subsection(&mut self, section: usize, tokens: &mut Lexer<'_>) -> Result {
        let number = if tokens.is(Token::End) { 0 } else { self.subsection_number(tokens)? };
        self.check_section_count(tokens.position())?;
        self.switch_to(section, number);
        Ok(())
    }

    fn check_section_count(&mut self, at: Position) -> Result {
        if self.sections.streams.len() >= limits::SECTIONS {
            return self.stop(SyntaxError::new(at, format!("more than {} sections", limits::SECTIONS)));
        }
        Ok(())
    }

    fn subsection_number(&mut self, tokens: &mut Lexer<'_>) -> Result<u32> {
        let position = tokens.position();
        let number = self.expression(tokens)?;
        match self.value_now(&number) {
            Some(number @ 0..=0x7fff_ffff) => Ok(number as u32),
            Some(number) => Err(SyntaxError::new(
                position,
                format!("subsection number {number} is not within [0,2147483647]"),
            )),
            None => Err(SyntaxError::new(position, "cannot evaluate subsection number")),
        }
    }

    fn switch_to(&mut self, section: usize, subsection: u32) {
        let stream = self.sections.stream(section, subsection);
        self.enter_stream(stream, Some(self.sections.current));
    }

    fn enter_stream(&mut self, stream: usize, previous: Option<usize>) {
        let is_news = stream != self.sections.current || self.sections.previous.is_none();
        (self.sections.current, self.sections.previous) = (stream, previous);
        if is_news {
            let header = &self.sections.headers[self.sections.current_section()];
            echo!(self, "{}", self.section_line(header, stream));
        }
    }

    /// Runs `body` in another section, as between `.pushsection` and `.popsection`.
    pub(super) fn visit(
        &mut self,
        name: &str,
        attributes: Attributes,
        body: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let (stream, previous) = (self.sections.current, self.sections.previous);
        let section = self.section(SectionKey::named(name.as_bytes()), attributes);
        self.switch_to(section, 0);
        let result = body(self);
        self.enter_stream(stream, previous);
        result
    }

    pub(super) fn previous_section(&mut self, tokens: &Lexer<'_>) -> Result {
        let previous =
            self.sections.previous.ok_or_else(|| tokens.error(".previous without corresponding .section"))?;
        self.enter_stream(previous, Some(self.sections.current));
        self.echo_blank_line(tokens);
        Ok(())
    }

    pub(super) fn pop_section(&mut self, tokens: &Lexer<'_>) -> Result {
        let saved = self.sections.saved.pop();
        let (stream, previous) =
            saved.ok_or_else(|| tokens.error(".popsection without corresponding .pushsection"))?;
        self.enter_stream(stream, previous);
        self.echo_blank_line(tokens);
        Ok(())
    }

    pub(super) fn section_directive(&mut self, push: bool, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let mut key = SectionKey::named(section_name(tokens)?);
        let mut subsection = 0;
        if push && tokens.is(Token::Comma) && !tokens.peek().is(Token::String) {
            tokens.advance();
            subsection = self.subsection_number(tokens)?;
        }
        let request = if tokens.eat(Token::Comma) {
            self.section_request(&mut key, tokens)?
        } else {
            Request::default()
        };
        if !tokens.is(Token::End) {
            return Err(tokens.error("expected end of directive"));
        }
        self.check_section_count(at)?;

        let usual = usual_attributes(&key.name);
        let entry_size = if request.entry_size == 0 { usual.entry_size } else { request.entry_size };
        let wanted = Attributes {
            kind: request.kind.unwrap_or(usual.kind),
            flags: usual.flags | request.flags,
            entry_size,
        };
        let section = self.section(key, wanted);
        if push {
            self.sections.saved.push((self.sections.current, self.sections.previous));
        }
        self.switch_to(section, subsection);

        let Header { key, attributes: actual, .. } = &self.sections.headers[section];
        let (what, expected) = match request {
            Request { flags: SectionFlags(0), kind: None, .. } => return Ok(()),
            Request { kind: Some(kind), .. } if kind != actual.kind => {
                ("type", format!("0x{:X}", actual.kind.0))
            }
            _ if wanted.flags != actual.flags => ("flags", format!("0x{:X}", actual.flags.0)),
            _ if wanted.entry_size != actual.entry_size => ("entsize", actual.entry_size.to_string()),
            _ => return Ok(()),
        };
        Err(SyntaxError::new(
            at,
            format!("changed section {what} for {}, expected: {expected}", lossy(&key.name)),
        ))
    }

    /// Takes the flags and all after them. What tells sections apart goes into `key`.
    fn section_request(&mut self, key: &mut SectionKey, tokens: &mut Lexer<'_>) -> Result<Request> {
        let (mut flags, joins_group) = section_flags(tokens)?;
        let kind = tokens.eat(Token::Comma).then(|| section_type(tokens)).transpose()?;
        for (flag, adjective) in [(elf::SHF_MERGE, "Mergeable"), (elf::SHF_GROUP, "Group")] {
            if flags.contains(flag) && kind.is_none() {
                return Err(tokens.error(format!("{adjective} section must specify the type")));
            }
        }
        let mut entry_size = 0;
        if flags.contains(elf::SHF_MERGE) {
            tokens.expect(Token::Comma, "expected the entry size")?;
            let size = u64::try_from(self.absolute(tokens)?).ok().filter(|&size| size > 0);
            entry_size = size.ok_or_else(|| tokens.error("entry size must be positive"))?;
        }
        if flags.contains(elf::SHF_LINK_ORDER) {
            tokens.expect(Token::Comma, "expected linked-to symbol")?;
            let position = tokens.position();
            key.link = (!tokens.eat(Token::Integer)).then(|| self.symbol_operand(tokens)).transpose()?;
            if let Some(symbol) = key.link.filter(|&symbol| self.address_of(symbol).is_none()) {
                return Err(SyntaxError::new(
                    position,
                    format!("linked-to symbol is not in a section: {}", self.name_of(symbol)),
                ));
            }
        }
        if flags.contains(elf::SHF_GROUP) {
            tokens.expect(Token::Comma, "expected group name")?;
            let number = tokens.text();
            let name = if tokens.eat(Token::Integer) { Some(number) } else { tokens.eat_name() };
            let signature = self.symbols.intern(name.ok_or_else(|| tokens.error("invalid group name"))?);
            let comdat = tokens.is(Token::Comma) && tokens.peek().text() == b"comdat";
            key.group = Some((signature, comdat && tokens.eat(Token::Comma) && tokens.eat_word("comdat")));
        } else if joins_group && let Some(group) = self.sections.header().key.group {
            (key.group, flags) = (Some(group), flags | elf::SHF_GROUP);
        }
        if tokens.eat(Token::Comma) {
            if tokens.eat_name() != Some(b"unique") {
                return Err(tokens.error("expected 'unique'"));
            }
            super::comma(tokens)?;
            let id = self.absolute(tokens)?;
            let complaint = if id < 0 { "unique id must be positive" } else { "unique id is too large" };
            key.unique = Some(u32::try_from(id).map_err(|_| tokens.error(complaint))?);
        }
        Ok(Request { flags, kind, entry_size })
    }

    fn section_line(&self, header: &Header, stream: usize) -> String {
        let Header { key, attributes: Attributes { kind, flags, entry_size }, .. } = header;
        let subsection = header.streams.iter().find(|entry| entry.1 == stream).map_or(0, |entry| entry.0);
        if matches!(&key.name[..], b".text" | b".data") && *key == SectionKey::named(&key.name) {
            let number = if subsection == 0 { String::new() } else { format!("\t{subsection}") };
            return format!("\t{}{number}", lossy(&key.name));
        }
        let mut name = Vec::new();
        print_name(&key.name, &mut name);
        let letters =
            FLAG_LETTERS.iter().filter(|flag| flags.contains(flag.1)).map(|flag| char::from(flag.0));
        let kind = TYPE_NAMES
            .iter()
            .find(|entry| entry.1 == *kind)
            .map_or(format!("{:#x}", kind.0), |entry| entry.0.into());
        let mut parts = vec![
            lossy(&name).into_owned(),
            format!("\"{}\"", String::from_iter(letters)),
            format!("@{kind}"),
        ];
        parts.extend((*entry_size != 0).then(|| entry_size.to_string()));
        if flags.contains(elf::SHF_LINK_ORDER) {
            parts.push(key.link.map_or("0".to_owned(), |symbol| self.name_of(symbol)));
        }
        if let Some((signature, comdat)) = key.group {
            parts.push(self.name_of(signature) + if comdat { ",comdat" } else { "" });
        }
        parts.extend(key.unique.map(|id| format!("unique,{id}")));
        let number = if subsection == 0 { String::new() } else { format!("\n\t.subsection\t{subsection}") };
        format!("\t.section\t{}{number}", parts.join(","))
    }

    pub(super) fn ident(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let text = string(tokens)?;
        at_end(tokens)?;
        echo!(self, "\t.ident\t{}", quoted(&text));
        self.within(".comment", Attributes::STRINGS, |this| {
            let bytes = this.sections.bytes();
            bytes.extend(bytes.is_empty().then_some(0));
            bytes.extend(text.into_iter().chain([0]));
        });
        Ok(())
    }
}

/// Takes a name in quotes, or the tokens that stand together, as in `.text.a-b`.
fn section_name<'a>(tokens: &mut Lexer<'a>) -> Result<&'a [u8]> {
    if tokens.is(Token::String) {
        return Ok(tokens.eat_name().unwrap_or_default());
    }
    let (start, mut end) = (*tokens, tokens.position());
    while tokens.position() == end && !matches!(tokens.token(), Token::Comma | Token::End) {
        end = tokens.end_position();
        tokens.advance();
    }
    match &start.rest()[..(end.0 - start.position().0) as usize] {
        [] => Err(tokens.error("expected identifier")),
        name => Ok(name),
    }
}

/// Takes the flags, and says whether a `?` among them asks to join the present section's group.
fn section_flags(tokens: &mut Lexer<'_>) -> Result<(SectionFlags, bool)> {
    if tokens.is(Token::Hash) {
        return Ok((flag_words(tokens)?, false));
    }
    if !tokens.is(Token::String) {
        return Err(tokens.error("expected string"));
    }
    let text = tokens.string_contents();
    tokens.advance();
    let letters: Vec<_> = text.iter().copied().filter(|&letter| letter != b'?').collect();
    let number = Lexer::new(text, Position(0));
    let flags = if number.is(Token::Integer) && number.text() == text {
        Some(SectionFlags(number.value()))
    } else {
        flags_of(&letters)
    };
    Ok((flags.ok_or_else(|| tokens.error("unknown flag"))?, letters.len() < text.len()))
}

/// Takes flags as older compilers wrote them: `#alloc,#write`.
fn flag_words(tokens: &mut Lexer<'_>) -> Result<SectionFlags> {
    let mut flags = SectionFlags(0);
    while tokens.eat(Token::Hash) {
        flags |= match tokens.eat_name() {
            Some(b"alloc") => elf::SHF_ALLOC,
            Some(b"execinstr") => elf::SHF_EXECINSTR,
            Some(b"write") => elf::SHF_WRITE,
            Some(b"tls") => elf::SHF_TLS,
            _ => return Err(tokens.error("unknown flag")),
        };
        if tokens.peek().is(Token::Hash) {
            tokens.eat(Token::Comma);
        }
    }
    Ok(flags)
}

fn section_type(tokens: &mut Lexer<'_>) -> Result<SectionType> {
    if !(tokens.is(Token::String) || tokens.eat(Token::At) || tokens.eat(Token::Percent)) {
        return Err(tokens.error("expected '@<type>', '%<type>' or \"<type>\""));
    }
    let start = *tokens;
    let kind = if tokens.eat(Token::Integer) {
        u32::try_from(start.value()).ok().map(SectionType)
    } else {
        let name = tokens.eat_name().ok_or_else(|| tokens.error("expected identifier"))?;
        TYPE_NAMES.iter().find(|entry| entry.0.as_bytes() == name).map(|entry| entry.1)
    };
    kind.ok_or_else(|| start.error("unknown section type"))
}
