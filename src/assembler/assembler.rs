//! The state of one assembly, and the loop over its statements.

use std::cell::RefCell;

use gfxobj_isa::InstructionSet;
use gfxobj_syntax::expression::{self, Expression, SymbolId};
use gfxobj_syntax::llvm::parse::{self, FixupKind, Parsed, Patterns};
use gfxobj_syntax::{Lexer, Line, Position, SyntaxError, Token};

use crate::amdgpu::TargetState;
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::directives::{Conditions, Macros};
use crate::dwarf::{Frames, LineTable};
use crate::elf::RELOCATION_SIZE;
use crate::printer::Printer;
use crate::sections::{Field, GapKind, Sections, too_large};
use crate::sources::{Origin, Sources, Text};
use crate::symbols::SymbolTable;
use crate::{Object, Options, Output, Result, limits, lossy};

/// What came of assembling.
pub struct Assembly<'a> {
    /// For [`Output::Object`], unless there was an error.
    pub object: Option<Object>,
    /// For [`Output::Text`]: every statement that had no error.
    pub text: Vec<u8>,
    /// What `.print` said.
    pub printed: Vec<u8>,
    /// Errors, warnings and notes, in the order in which they arose.
    pub diagnostics: Vec<Diagnostic>,
    sources: Sources<'a>,
}

/// What a caller adds to the language.
pub trait Extension {
    /// Runs the directive `name`, which is at `position`; `None` if it is not one of these.
    ///
    /// `tokens` stands after the name, and must be left on the statement's end.
    fn directive(
        &mut self,
        name: &[u8],
        position: Position,
        tokens: &mut Lexer<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Option<Result>;

    /// Reads the instruction whose mnemonic `tokens` stands on, in the assembler's stead.
    fn instruction(&mut self, tokens: &mut Lexer<'_>, assembler: &mut Assembler<'_>) -> Result<Reading> {
        let set = assembler.set;
        Ok(Reading { parsed: parse::instruction(&set, tokens, assembler)?, is_exact: false })
    }

    /// Whether the [`Object`] is to list a temporary label, though no relocation needs it.
    fn needs_label(&self, _name: &[u8]) -> bool {
        false
    }
}

/// An instruction, as an [`Extension`] read it.
pub struct Reading {
    /// Its bits and its fixup.
    pub parsed: Parsed,
    /// Nothing is added to it to work around a fault of the hardware.
    pub is_exact: bool,
}

/// Assembles `source`, which messages call `name`.
pub fn assemble<'a>(name: &str, source: &'a [u8], options: &'a Options<'a>) -> Assembly<'a> {
    Assembler::new(options, None).assemble(name, source)
}

/// As [`assemble`], offering unknown directives to `extension`.
pub fn assemble_with<'a>(
    name: &str,
    source: &'a [u8],
    options: &'a Options<'a>,
    extension: &'a RefCell<dyn Extension>,
) -> Assembly<'a> {
    Assembler::new(options, Some(extension)).assemble(name, source)
}

impl Assembly<'_> {
    /// Whether any message is an error.
    pub fn failed(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Where a position in the [`Object`] is written.
    pub fn place(&self, position: Position) -> Option<Place> {
        self.sources.place(position, 0)
    }
}

/// An assembly in progress, as an [`Extension`] sees it. It is the `Symbols` that expressions need.
pub struct Assembler<'a> {
    pub(crate) options: &'a Options<'a>,
    pub(crate) extension: Option<&'a RefCell<dyn Extension>>,
    pub(crate) sources: Sources<'a>,
    pub(crate) symbols: SymbolTable,
    pub(crate) sections: Sections,
    pub(crate) conditions: Conditions,
    pub(crate) macros: Macros,
    pub(crate) target: TargetState,
    pub(crate) lines: LineTable,
    pub(crate) frames: Frames,
    pub(crate) printer: Option<Printer>,
    pub(crate) printed: Vec<u8>,
    /// The path and bytes of each file of an `.incbin`, which may take many slices of it.
    pub(crate) binaries: foldhash::HashMap<String, std::rc::Rc<(String, Vec<u8>)>>,
    pub(crate) flow: Flow,
    set: InstructionSet,
    /// `None` with an extension, and for text output, which shows how each instruction was spelt.
    patterns: Option<Box<Patterns>>,
    /// How many texts are being read.
    depth: usize,
    diagnostics: Vec<Diagnostic>,
    failed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Running,
    /// Inside a conditional branch that is not taken.
    Skipping,
    LeavingMacro,
    /// After a call that is nested too deep, so that a runaway macro gives one error.
    LeavingAllMacros,
    /// After `.end`, or at a limit.
    Stopped,
}

impl<'a> Assembler<'a> {
    fn new(options: &'a Options<'a>, extension: Option<&'a RefCell<dyn Extension>>) -> Self {
        Self {
            options,
            extension,
            sources: Sources::default(),
            symbols: SymbolTable::default(),
            sections: Sections::default(),
            conditions: Conditions::default(),
            macros: Macros::default(),
            target: TargetState::new(options),
            lines: LineTable::default(),
            frames: Frames::default(),
            patterns: (extension.is_none() && !matches!(options.output, Output::Text(_))).then(Box::default),
            printer: if let Output::Text(style) = options.output { Some(Printer::new(style)) } else { None },
            printed: Vec::new(),
            binaries: Default::default(),
            flow: Flow::Running,
            set: InstructionSet::new(options.subtarget),
            depth: 0,
            diagnostics: Vec::new(),
            failed: false,
        }
    }

    fn assemble(mut self, name: &str, source: &'a [u8]) -> Assembly<'a> {
        let text = Text::Borrowed(source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source));
        let end = Position(0).plus(text.len());
        self.start_text_section();
        self.predefine_symbols();
        for (name, value) in &self.options.definitions {
            let defined = self.assign(name.as_bytes(), Expression::Constant(*value), Position(0), true);
            self.check(defined);
        }
        self.echo_target();
        if let Some(problem) = unreadable(&text) {
            self.fail(format!("{name}: {problem}"));
        } else {
            self.run(text, Origin::Main(name.to_owned()));
        }
        if self.flow != Flow::Stopped {
            self.check_all_closed(end);
        }
        self.finish_target();
        let makes_object = matches!(self.options.output, Output::Object) && !self.failed;
        let object = makes_object.then(|| self.finish_object()).flatten().filter(|_| !self.failed);
        Assembly {
            object,
            text: self.printer.map(|printer| printer.text).unwrap_or_default(),
            printed: self.printed,
            diagnostics: self.diagnostics,
            sources: self.sources,
        }
    }

    fn check_all_closed(&mut self, end: Position) {
        if self.conditions.depth() != 0 {
            self.error(&SyntaxError::new(end, "unmatched .ifs or .elses"));
        }
        if let Some(number) = self.lines.first_missing_file() {
            self.error(&SyntaxError::new(
                end,
                format!("unassigned file number: {number} for .file directives"),
            ));
        }
        for position in self.symbols.awaited_local_labels() {
            self.error(&SyntaxError::new(position, "directional label undefined"));
        }
        if self.frames.is_open() {
            self.error(&SyntaxError::new(end, "Unfinished frame!"));
        }
    }

    /// Runs an include or an expansion, which the statement at `position` brings in.
    pub(crate) fn run_nested(&mut self, text: Text<'a>, origin: Origin, position: Position) -> Result {
        if self.depth >= limits::SOURCE_DEPTH {
            let message = format!(
                "includes and macros cannot be nested more than {} levels deep",
                limits::SOURCE_DEPTH
            );
            return self.stop(SyntaxError::new(position, message));
        }
        // A short statement can make many bytes, so the limit on text does not bound them.
        let printed = self.printer.as_ref().map_or(0, |printer| printer.text.len());
        if (self.sections.bytes().len() + RELOCATION_SIZE * self.sections.fixups.len()).max(printed) as u64
            > limits::OBJECT_SIZE
        {
            return self.stop(too_large(position));
        }
        let waiting = self.sources.check_waiting(self.symbols.ids().len(), position);
        waiting
            .and_then(|()| self.sources.count_expansion(text.len(), position))
            .or_else(|error| self.stop(error))?;
        self.run(text, origin);
        Ok(())
    }

    fn run(&mut self, text: Text<'a>, origin: Origin) {
        let mut tokens = Lexer::new(&text, self.sources.enter(text.clone(), origin));
        self.depth += 1;
        while !tokens.is_exhausted() {
            let outcome = match self.flow {
                Flow::Running => self.statement(&mut tokens),
                Flow::Skipping => self.skipped_statement(&mut tokens),
                Flow::LeavingMacro | Flow::LeavingAllMacros | Flow::Stopped => break,
            };
            if let Err(error) = outcome {
                self.error(&error);
                tokens.skip_statement();
            }
        }
        self.depth -= 1;
        self.sources.leave();
    }

    /// Takes one label, or one statement with its end.
    #[inline]
    fn statement(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let is_plain = tokens.is(Token::Identifier) && !matches!(tokens.next_byte(), b':' | b'=' | b'/');
        if is_plain { self.operation(tokens) } else { self.other_statement(tokens) }
    }

    /// Takes a macro call, a directive or an instruction.
    #[inline]
    fn operation(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let name = tokens.text();
        if let Some(called) = self.macros.get(name) {
            self.call_macro(&called, tokens)?;
        } else if name.starts_with(b".") {
            self.directive(tokens)?;
        } else {
            self.instruction(tokens)?;
        }
        tokens.expect(Token::End, "expected newline")
    }

    fn other_statement(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let start = *tokens;
        match start.token() {
            Token::End => {
                self.echo_blank_line(tokens);
                tokens.advance();
                return Ok(());
            }
            Token::Hash => {
                self.hash_comment(tokens);
                return Ok(());
            }
            Token::Integer if tokens.peek().is(Token::Colon) => {
                tokens.advance();
                let label = self.symbols.next_local_label(start.value());
                return self.label(label, start.position(), tokens);
            }
            _ => {}
        }
        let name = if tokens.eat(Token::Dot) { Some(&b"."[..]) } else { tokens.eat_name() };
        match (name, tokens.token()) {
            (Some(b"."), Token::Colon) => Err(start.error("invalid use of pseudo-symbol '.' as a label")),
            (Some(name), Token::Colon) => {
                let label = self.symbols.intern(name);
                self.label(label, start.position(), tokens)
            }
            (Some(name), Token::Equal) => {
                tokens.advance();
                self.assignment(name, true, tokens)?;
                tokens.expect(Token::End, "expected newline")
            }
            (Some(_), _) if start.is(Token::Identifier) => {
                *tokens = start;
                self.operation(tokens)
            }
            (Some(_), _) => Err(start.error("invalid instruction")),
            (None, _) => Err(start.error("unexpected token at start of statement")),
        }
    }

    /// `tokens` stands on the colon.
    fn label(&mut self, label: SymbolId, position: Position, tokens: &mut Lexer<'_>) -> Result {
        tokens.advance();
        tokens.eat(Token::End);
        let defined = self.define_label(label, position);
        self.check(defined);
        Ok(())
    }

    /// Skips a line that starts with `#`, which may be a preprocessor's line marker.
    pub(crate) fn hash_comment(&mut self, tokens: &mut Lexer<'_>) {
        let line = tokens.rest();
        let line = &line[..memchr::memchr2(b'\n', b'\r', line).unwrap_or(line.len())];
        let number = Lexer::new(line, Position(0)).peek();
        if number.is(Token::Integer) && number.peek().is(Token::String) {
            let file = lossy(number.peek().string_contents()).into_owned();
            self.sources.mark_line(tokens.position(), number.value() as u32, file);
        }
        tokens.skip_bytes(line.len());
        tokens.advance();
    }

    #[inline]
    fn instruction(&mut self, tokens: &mut Lexer<'_>) -> Result {
        if let Some((instruction, registers)) = self
            .patterns
            .as_mut()
            .and_then(|patterns| patterns.recall(&self.set, tokens, |name| self.symbols.constant(name)))
        {
            self.count_registers(registers);
            self.start_data();
            self.sections.append_words(instruction.words());
            return Ok(());
        }
        self.new_instruction(tokens)
    }

    #[inline(never)]
    fn new_instruction(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let set = self.set;
        let position = tokens.position();
        let Reading { parsed, is_exact } = if let Some(extension) = self.extension {
            extension.borrow_mut().instruction(tokens, self)?
        } else {
            let parsed = match self.patterns.take() {
                Some(mut patterns) => {
                    let parsed = patterns.parse(&set, tokens, self);
                    self.patterns = Some(patterns);
                    parsed
                }
                None => parse::instruction(&set, tokens, self),
            };
            Reading { parsed: parsed?, is_exact: false }
        };
        if let Some(warning) = parsed.warning {
            self.warn(position, warning);
        }
        if self.printer.is_some() {
            self.echo_instruction(&parsed);
        }
        self.start_data();
        let start = self.sections.here();
        self.sections.append_words(parsed.instruction.words());
        if let Some(fixup) = parsed.fixup {
            let field = instruction_field(&fixup);
            if field == Field::Branch && !is_exact && self.pads_branches() {
                self.add_gap(GapKind::BranchPadding(fixup.expression.clone()), fixup.position);
            }
            self.add_fixup(start.plus(fixup.offset.into()), field, fixup.expression, fixup.position);
        }
        Ok(())
    }

    #[inline(never)]
    fn echo_instruction(&mut self, parsed: &Parsed) {
        let value = parsed.fixup.as_ref().map(|fixup| self.shown(&fixup.expression)).unwrap_or_default();
        let Some(printer) = &mut self.printer else { return };
        let (set, words) = (&self.set, parsed.instruction.words());
        let write =
            |line: &mut Line, out: &mut Vec<u8>| parse::echo(set, parsed, value.as_bytes(), line, out);
        let Some(fixup) = &parsed.fixup else { return printer.instruction(write, words, 0..0) };
        let (field, offset) = (instruction_field(fixup), usize::from(fixup.offset));
        printer.instruction(write, words, offset..offset + field.size());
        let kind = match field {
            Field::Branch => "fixup_si_sopp_br".to_owned(),
            Field::Relative(size) => format!("FK_PCRel_{size}"),
            _ => format!("FK_Data_{}", field.size()),
        };
        printer.encoding_comment(&format!("  fixup A - offset: {offset}, value: {value}, kind: {kind}"));
    }

    pub(crate) fn echo_line(&mut self, line: &[u8]) {
        if let Some(printer) = &mut self.printer {
            printer.text.extend_from_slice(line);
            printer.text.push(b'\n');
        }
    }

    /// Prints an expression between other text. Debug information is mostly these, so they go without `core::fmt`.
    #[inline]
    pub(crate) fn echo_expression(&mut self, before: &[&str], expression: &Expression, after: &str) {
        if let Some(Printer { text, .. }) = &mut self.printer {
            before.iter().for_each(|piece| text.extend_from_slice(piece.as_bytes()));
            expression.print(&|symbol| self.symbols.name(symbol), text);
            text.extend_from_slice(after.as_bytes());
        }
    }

    /// llvm-mc keeps empty lines, and adds one after some directives unless a comment follows them.
    pub(crate) fn echo_blank_line(&mut self, tokens: &Lexer<'_>) {
        if tokens.is(Token::End) && matches!(tokens.text(), [] | [b'\n' | b'\r', ..]) {
            self.echo_line(b"");
        }
    }

    /// The expression as text.
    pub(crate) fn shown(&self, expression: &Expression) -> String {
        let mut text = Vec::with_capacity(128);
        expression.print(&|symbol| self.symbols.name(symbol), &mut text);
        String::from_utf8(text).unwrap_or_else(|error| lossy(error.as_bytes()).into_owned())
    }

    pub(crate) fn expression(&mut self, tokens: &mut Lexer<'_>) -> Result<Expression> {
        expression::parse(tokens, self)
    }

    /// Parses an expression that must have a value now. A distance between labels will do.
    pub fn absolute(&mut self, tokens: &mut Lexer<'_>) -> Result<i64> {
        let position = tokens.position();
        let expression = self.expression(tokens)?;
        self.value_now(&expression).ok_or_else(|| SyntaxError::new(position, "expected absolute expression"))
    }

    /// Adds a message. An error fails the assembly.
    pub fn report(&mut self, severity: Severity, message: &SyntaxError) {
        self.failed |= severity == Severity::Error;
        if self.diagnostics.len() < limits::DIAGNOSTICS {
            self.sources.diagnose(severity, message, &mut self.diagnostics);
        } else if self.flow != Flow::Stopped {
            self.flow = Flow::Stopped;
            self.fail(format!("stopping after {} messages", limits::DIAGNOSTICS));
        }
    }

    pub(crate) fn error(&mut self, error: &SyntaxError) {
        self.report(Severity::Error, error);
    }

    pub(crate) fn warn(&mut self, position: Position, message: impl Into<std::borrow::Cow<'static, str>>) {
        self.report(Severity::Warning, &SyntaxError::new(position, message));
    }

    /// Reports an error that has no place.
    pub(crate) fn fail(&mut self, message: String) {
        self.failed = true;
        self.diagnostics.push(Diagnostic { severity: Severity::Error, message, place: None });
    }

    /// Reports the error, if it is one, and goes on.
    pub(crate) fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.error(error)).ok()
    }

    /// Gives back an error after which it is no use to read on.
    pub(crate) fn stop(&mut self, error: SyntaxError) -> Result {
        self.flow = Flow::Stopped;
        Err(error)
    }
}

/// Why a file cannot be source, if it cannot.
pub(crate) fn unreadable(text: &[u8]) -> Option<String> {
    match text {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("the file is UTF-16; save it as UTF-8".to_owned()),
        [0x7f, b'E', b'L', b'F', ..] => Some("the file is an ELF object, not source".to_owned()),
        _ if text.len() > limits::SOURCE_SIZE => {
            Some(format!("larger than {} GiB", limits::SOURCE_SIZE >> 30))
        }
        _ => None,
    }
}

fn instruction_field(fixup: &parse::Fixup) -> Field {
    let size = match fixup.kind {
        FixupKind::Branch => return Field::Branch,
        FixupKind::Literal32 => 4,
        FixupKind::Literal64 => 8,
    };
    if is_relative(&fixup.expression) { Field::Relative(size) } else { Field::Data(size) }
}

/// Whether a literal holds the distance to a symbol, which it does unless it asks for the address.
fn is_relative(expression: &Expression) -> bool {
    use expression::{Binary, Form, Specifier};

    match (expression, expression.form()) {
        (Expression::Symbol(_, specifier), _) => {
            !matches!(specifier, Some(Specifier::Abs32Lo | Specifier::Abs32Hi | Specifier::Abs64))
        }
        (_, None | Some(Form::Binary(Binary::Subtract, _) | Form::Call(..))) => false,
        (_, Some(form)) => form.operands().iter().any(is_relative),
    }
}
