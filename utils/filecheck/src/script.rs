//! A parsed check file, with the patterns and variables of the command line.

use std::ops::Range;

use crate::directive::{Directive, Kind, Mistake, Scanner, Suffix};
use crate::expression::{Scope, parse_block};
use crate::pattern::{Patterns, Piece};
use crate::source::{Error, Source, lossy, trim_end, trim_start};
use crate::variables::{Value, Values, split_name};

/// The options that decide whether an input passes.
#[derive(Default)]
pub struct Rules {
    pub check_prefixes: Vec<String>,
    pub comment_prefixes: Vec<String>,
    pub strict_whitespace: bool,
    pub match_full_lines: bool,
    pub ignore_case: bool,
    pub enable_var_scope: bool,
    pub allow_dag_overlap: bool,
}

/// Where a check comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A directive with this check prefix.
    Prefix(u32),
    /// The Nth `--implicit-check-not`, from 0.
    Implicit(u32),
    /// The end of the check file, which matches the end of the input after trailing negative checks.
    End,
}

pub struct Check<'a> {
    pub origin: Origin,
    pub kind: Kind,
    pub literal: bool,
    /// The pattern as written.
    pub text: &'a [u8],
    /// In `Patterns::pieces`; empty for plain text.
    pieces: Range<u32>,
}

impl Check<'_> {
    /// Whether the check takes its place in the order of matches, unlike `-NOT` and `-DAG`.
    pub fn is_ordered(&self) -> bool {
        !matches!(self.kind, Kind::Not | Kind::Dag)
    }
}

/// The parts of the command line that messages point into.
pub struct CommandLine {
    pub defines: Source<'static>,
    /// Each definition's `NAME=VALUE` or numeric block.
    definitions: Vec<Range<usize>>,
    pub implicit_nots: Vec<Source<'static>>,
}

const IMPLICIT_NOT_OPENING: &[u8] = b"-implicit-check-not='";

impl CommandLine {
    pub fn new(defines: &[&[u8]], implicit_nots: &[&[u8]]) -> Self {
        let mut text = Vec::new();
        let mut definitions = Vec::new();
        for (&define, number) in defines.iter().zip(1..) {
            text.extend([format!("Global define #{number}: ").as_bytes(), define].concat());
            if define.starts_with(b"#") {
                let block = define.splitn(2, |&byte| byte == b'=').collect::<Vec<_>>().join(&b':');
                text.extend([b" (parsed as: [[", &block[..]].concat());
                definitions.push(text.len() - block.len()..text.len());
                text.extend(b"]])");
            } else {
                definitions.push(text.len() - define.len()..text.len());
            }
            text.push(b'\n');
        }
        let quoted =
            |pattern: &&[u8]| Source::new("command line", [IMPLICIT_NOT_OPENING, pattern, b"'"].concat());
        let implicit_nots = implicit_nots.iter().map(quoted).collect();
        Self { defines: Source::new("Global defines", text), definitions, implicit_nots }
    }
}

pub struct Script<'a> {
    pub rules: &'a Rules,
    pub patterns: Patterns<'a>,
    /// In the order of the file. The last is an ordered one.
    pub checks: Vec<Check<'a>>,
    pub implicit_nots: Vec<Check<'a>>,
    /// From `-D`.
    pub initial_values: Values<'a>,
    /// For each check prefix, whether some directive has it.
    pub used_prefixes: Vec<bool>,
}

impl<'a> Script<'a> {
    pub fn parse(
        text: &'a [u8],
        command_line: &'a CommandLine,
        rules: &'a Rules,
    ) -> Result<Self, Vec<Error<'a>>> {
        let mut script = Self {
            rules,
            patterns: Patterns::new(rules.ignore_case),
            checks: Vec::new(),
            implicit_nots: Vec::new(),
            initial_values: Values::default(),
            used_prefixes: vec![false; rules.check_prefixes.len()],
        };
        let mut errors = Vec::new();
        for definition in &command_line.definitions {
            let outcome = script.define(&command_line.defines.text[definition.clone()], &mut errors);
            errors.extend(outcome.err());
        }
        if errors.is_empty() {
            let outcome = script.add_implicit_nots(command_line).and_then(|()| script.add_directives(text));
            errors.extend(outcome.err());
        }
        if errors.is_empty() { Ok(script) } else { Err(errors) }
    }

    pub fn pieces(&self, check: &Check<'_>) -> &[Piece<'a>] {
        &self.patterns.pieces[check.pieces.start as usize..check.pieces.end as usize]
    }

    /// The directive as messages name it.
    pub fn describe(&self, check: &Check<'_>) -> String {
        let prefix = match check.origin {
            Origin::Prefix(index) => &self.rules.check_prefixes[index as usize],
            Origin::Implicit(_) => "IMPLICIT-CHECK",
            Origin::End => return "implicit EOF".into(),
        };
        let hyphen = if check.kind == Kind::Plain { "" } else { "-" };
        [prefix, hyphen, check.kind.word(), if check.literal { "{LITERAL}" } else { "" }].concat()
    }

    fn define(&mut self, text: &'a [u8], errors: &mut Vec<Error<'a>>) -> Result<(), Error<'a>> {
        let (variable, value) = if let [b'#', numeric @ ..] = text {
            let scope = Scope { names: &mut self.patterns.names, pattern: None, line: &mut || None };
            let block = parse_block(numeric, scope)?;
            let Some((variable, expression)) = block.defines.zip(block.expression) else {
                return Err(Error::new(&text[text.len()..], "missing operand in expression"));
            };
            let Some(value) = expression.evaluate(&self.initial_values, numeric, errors) else {
                return Ok(());
            };
            (variable, Value::Number(value))
        } else {
            let mut halves = text.splitn(2, |&byte| byte == b'=');
            let name = halves.next().unwrap_or(text);
            if !split_name(name)?.1.is_empty() || name.starts_with(b"@") {
                let message = format!("invalid name in string variable definition '{}'", lossy(name));
                return Err(Error::new(name, message));
            }
            (self.patterns.define_string(name)?, Value::String(halves.next().unwrap_or_default()))
        };
        self.initial_values.set(variable, value, &self.patterns.names);
        Ok(())
    }

    fn add_implicit_nots(&mut self, command_line: &'a CommandLine) -> Result<(), Error<'a>> {
        for (source, index) in command_line.implicit_nots.iter().zip(0..) {
            let text = &source.text[IMPLICIT_NOT_OPENING.len()..source.text.len() - 1];
            let suffix = Suffix { kind: Kind::Not, literal: false };
            let check = self.parse_check(Origin::Implicit(index), suffix, text, &mut || None)?;
            self.implicit_nots.push(check);
        }
        Ok(())
    }

    fn add_directives(&mut self, text: &'a [u8]) -> Result<(), Error<'a>> {
        let rules = self.rules;
        let (mut counted_to, mut line) = (0, 1);
        let mut has_ordered = false;
        for directive in Scanner::new(text, &rules.check_prefixes, &rules.comment_prefixes) {
            let prefix = &rules.check_prefixes[directive.prefix];
            let suffix = directive.suffix.map_err(|mistake| explain(mistake, &directive, prefix, text))?;
            let pattern = &text[directive.pattern];
            let pattern = if self.keeps_margins() { pattern } else { trim_start(pattern) };
            let mut count_lines = || {
                line += memchr::memchr_iter(b'\n', &text[counted_to..directive.start]).count();
                counted_to = directive.start;
                Some(line)
            };
            let check =
                self.parse_check(Origin::Prefix(directive.prefix as u32), suffix, pattern, &mut count_lines)?;
            let fail = |message| Err(Error::new(&text[directive.start..], message));
            let has_variable = |piece: &Piece<'_>| {
                matches!(piece, Piece::String(..) | Piece::Number(_) | Piece::Define(_, None))
            };
            if check.kind == Kind::Label && self.pieces(&check).iter().any(has_variable) {
                return fail(format!("found '{prefix}-LABEL:' with variable definition or use"));
            }
            if check.kind.follows_a_match() && !has_ordered {
                return fail(format!(
                    "found '{prefix}-{}' without previous '{prefix}: line",
                    check.kind.word()
                ));
            }
            has_ordered |= check.is_ordered();
            self.used_prefixes[directive.prefix] = true;
            self.checks.push(check);
        }
        if !self.implicit_nots.is_empty() || self.checks.last().is_some_and(|last| !last.is_ordered()) {
            let text = self.checks.last().map_or(&text[..0], |last| &last.text[last.text.len()..]);
            self.checks.push(Check {
                origin: Origin::End,
                kind: Kind::Plain,
                literal: false,
                text,
                pieces: 0..0,
            });
        }
        Ok(())
    }

    /// Whether blanks around a pattern are part of it.
    pub fn keeps_margins(&self) -> bool {
        self.rules.strict_whitespace && self.rules.match_full_lines
    }

    #[inline(always)]
    fn parse_check(
        &mut self,
        origin: Origin,
        Suffix { kind, literal }: Suffix,
        text: &'a [u8],
        line: &mut dyn FnMut() -> Option<usize>,
    ) -> Result<Check<'a>, Error<'a>> {
        let text = if self.keeps_margins() { text } else { trim_end(text) };
        if text.is_empty() != (kind == Kind::Empty) {
            let prefix = match origin {
                Origin::Prefix(index) => &self.rules.check_prefixes[index as usize],
                _ => "IMPLICIT-CHECK",
            };
            let what =
                if text.is_empty() { "empty check string" } else { "non-empty check string for empty check" };
            return Err(Error::new(text, format!("found {what} with prefix '{prefix}:'")));
        }
        let pieces = if literal { 0..0 } else { self.patterns.parse(text, line)? };
        let end = u32::try_from(pieces.end).map_err(|_| Error::new(text, "too many patterns"))?;
        Ok(Check { origin, kind, literal, text, pieces: pieces.start as u32..end })
    }
}

fn explain<'a>(mistake: Mistake, directive: &Directive, prefix: &str, text: &'a [u8]) -> Error<'a> {
    let (written, rest) = (&text[directive.start..directive.pattern.start], &text[directive.pattern.start..]);
    match mistake {
        Mistake::Underscore => Error::new(written, format!("misspelled directive '{}'", lossy(written))),
        Mistake::CombinedNot => Error::new(rest, format!("unsupported -NOT combo on prefix '{prefix}'")),
        Mistake::BadCount => {
            Error::new(rest, format!("invalid count in -COUNT specification on prefix '{prefix}'"))
        }
    }
}
