//! From source to a code object, with no linker.

mod constructors;
mod directives;
mod guard;
mod link;
mod outline;
mod relocate;

use std::cell::RefCell;
use std::fmt;

pub(super) use directives::{BitsRow, Directives, FormatRow, ReachRow, Side};
use gfxobj_assembler::{Assembly, Diagnostic, FileReader, Options, Severity, assemble_with};
use gfxobj_gpu::{Features, Subtarget, TargetId};
use gfxobj_syntax::{Lexer, Position, Token};
use memchr::memmem;

use super::{FORMAT, lossy};
use crate::container::driver;

/// How to build source.
#[derive(Default)]
pub struct BuildOptions<'a> {
    /// For source without `.amdgcn_target`.
    pub target: Option<TargetId>,
    /// Switches for the assembler, as `--mattr` takes them.
    pub features: Features,
    /// Reads side files and includes.
    pub files: Option<&'a FileReader<'a>>,
}

/// What came of a build.
#[derive(Default)]
pub struct Built {
    /// `None` after an error.
    pub bytes: Option<Vec<u8>>,
    /// Errors and warnings about the source.
    pub messages: Vec<Message>,
}

/// An error, a warning or a note. `Display` gives it with its file and line.
pub struct Message {
    file: String,
    diagnostic: Diagnostic,
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.diagnostic {
            Diagnostic { place: None, severity, message } => {
                write!(out, "{}: {severity}: {message}", self.file)
            }
            placed => placed.fmt(out),
        }
    }
}

/// Something to say of the source, before its line is looked up.
struct Problem {
    severity: Severity,
    position: Option<Position>,
    message: String,
}

impl Problem {
    fn at(position: Position, message: String) -> Self {
        Self { severity: Severity::Error, position: Some(position), message }
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self { severity: Severity::Error, position: None, message }
    }
}

/// The lines that start with a word, each as the tokens from that word on.
fn lines_with<'a>(source: &'a [u8], word: &'a str) -> impl Iterator<Item = Lexer<'a>> {
    let starts_line = move |&at: &usize| {
        source[..at]
            .iter()
            .rev()
            .find(|byte| !matches!(byte, b' ' | b'\t'))
            .is_none_or(|byte| matches!(byte, b'\n' | b'\r'))
    };
    let lines = memmem::find_iter(source, word)
        .filter(starts_line)
        .map(move |at| Lexer::new(&source[at..], Position(0).plus(at)));
    lines.filter(move |tokens| tokens.text() == word.as_bytes())
}

/// What the assembler must know before the first line.
fn assembler_options<'a>(source: &[u8], given: &BuildOptions<'a>) -> Result<Options<'a>, String> {
    let operand = |word| lines_with(source, word).next().map(|tokens| tokens.peek());
    let format =
        operand(".gfxobj_format").filter(|tokens| tokens.is(Token::Integer)).map(|tokens| tokens.value());
    if let Some(format) = format.filter(|format| !(1..=FORMAT).contains(format)) {
        return Err(format!(
            "the source is in format {format}, and this release reads up to format {FORMAT}"
        ));
    }
    let stated = operand(".amdgcn_target")
        .filter(|tokens| tokens.is(Token::String))
        .map(|tokens| lossy(tokens.string_contents()).into_owned());
    let target = match (&stated, given.target) {
        (_, Some(target)) => target,
        (Some(text), None) => {
            TargetId::after_triple(text).map_err(|error| format!(".amdgcn_target: {error}"))?
        }
        (None, None) if source.contains(&0) => return Err("the file is not source text in UTF-8".to_owned()),
        (None, None) => {
            return Err(
                "the source has no .amdgcn_target; add one, or name the processor with --mcpu".to_owned()
            );
        }
    };
    let usual = if format.is_some() {
        Subtarget::for_disassembly(target.processor)
    } else {
        Subtarget::new(target.processor)
    };
    let mut subtarget = Subtarget { xnack: target.xnack, sramecc: target.sramecc, ..usual };
    // Plain source says its wave size only in its descriptors.
    if format.is_none()
        && target.processor.has_wave_choice()
        && operand(".amdhsa_wavefront_size32")
            .is_some_and(|tokens| tokens.is(Token::Integer) && tokens.value() == 0)
    {
        subtarget.wave_size = gfxobj_gpu::WaveSize::Wave64;
    }
    let mut options = Options {
        files: given.files,
        cu_mode: given.features.cu_mode(),
        tg_split: given.features.tg_split(),
        ..Options::new(subtarget.with(&given.features))
    };
    if let Some((triple, _)) = stated.as_ref().and_then(|text| text.split_once("-gfx")) {
        options.triple =
            triple.trim_end_matches('-').parse().map_err(|cause| format!(".amdgcn_target: {cause}"))?;
    }
    Ok(options)
}

/// Assembles and links `source`, which messages call `name`.
pub fn build(name: &str, source: &[u8], given: &BuildOptions<'_>) -> Built {
    let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    let message = |diagnostic| Message { file: name.to_owned(), diagnostic };
    let placed = |Problem { severity, position, message: text }, assembly: Option<&Assembly<'_>>| {
        message(Diagnostic {
            severity,
            message: text,
            place: position.and_then(|position| assembly?.place(position)),
        })
    };
    let options = match assembler_options(source, given) {
        Ok(options) => options,
        Err(cause) => return Built { bytes: None, messages: vec![placed(cause.into(), None)] },
    };
    let directives = RefCell::new(Directives::new(options.subtarget));
    let mut assembly = assemble_with(name, source, &options, &directives);
    let mut built = Built { bytes: None, messages: assembly.diagnostics.drain(..).map(message).collect() };
    let Some(mut object) = assembly.object.take() else { return built };
    if directives.borrow().header.is_none()
        && let Err(cause) = constructors::define_bounds(&mut object)
    {
        built.messages.push(placed(cause.into(), None));
        return built;
    }

    let job = guard::Job {
        source,
        object: &object,
        directives: &directives.borrow(),
        subtarget: options.subtarget,
    };
    let mut problems = Vec::new();
    let in_its_container = |object: Vec<u8>| match driver::put_back(&object) {
        Ok(binary) => Ok(binary.unwrap_or(object)),
        Err(cause) => Err(Problem::from(cause.to_string())),
    };
    let bytes =
        job.finish(&mut problems).and_then(in_its_container).map_err(|problem| problems.push(problem)).ok();
    built.bytes = bytes.filter(|_| problems.iter().all(|problem| problem.severity != Severity::Error));
    built.messages.extend(problems.into_iter().map(|problem| placed(problem, Some(&assembly))));
    built
}
