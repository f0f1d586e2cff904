//! The assembly action, whose options are clang's.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Arc;

use gfxobj::assembler::{self, Options};
use gfxobj::gpu::{CodeObjectVersion, Features, Subtarget, TargetId};
use gfxobj::metadata::{Value, resolve_plain};

use crate::action::Log;
use crate::data::Data;
use crate::ffi::{Failure, Result};
use crate::info::Info;

/// What `-mNAME` and `-mno-NAME` switch.
const FEATURES: [&str; 4] = ["wavefrontsize64", "cumode", "tgsplit", "xnack"];
const PREPROCESSOR_WORDS: [&str; 6] = ["define", "undef", "include", "if", "ifdef", "ifndef"];

pub struct Job {
    target: TargetId,
    version: CodeObjectVersion,
    features: Vec<String>,
    definitions: Vec<(String, i64)>,
    includes: Vec<Arc<Data>>,
    folder: PathBuf,
    include_folders: Vec<PathBuf>,
}

impl Job {
    pub fn new(info: &Info, target: TargetId, includes: Vec<Arc<Data>>, log: &mut Log) -> Result<Self> {
        let is_generic = target.processor.generic_version.is_some();
        let mut job = Self {
            target,
            version: if is_generic { CodeObjectVersion::V6 } else { CodeObjectVersion::V4 },
            features: Vec::new(),
            definitions: Vec::new(),
            includes,
            folder: OsStr::from_bytes(&info.folder).into(),
            include_folders: Vec::new(),
        };
        let options = info.options();
        let mut words = options.iter().filter(|&option| option != "-Xassembler").flat_map(|option| {
            option
                .strip_prefix("-Wa,")
                .map_or_else(|| vec![option.as_str()], |list| list.split(',').collect())
        });
        while let Some(word) = words.next() {
            job.take(word, &mut words, log)
                .ok_or_else(|| log.error(format_args!("invalid value for '{word}'")))?;
        }
        Ok(job)
    }

    /// Gives `None` for a bad value. An unknown option is only logged.
    fn take<'a>(
        &mut self,
        word: &'a str,
        later: &mut impl Iterator<Item = &'a str>,
        log: &mut Log,
    ) -> Option<()> {
        let mut value_of = |flag| match word.strip_prefix(flag)? {
            "" => Some(later.next()),
            joined => Some(Some(joined.trim_start_matches('='))),
        };
        let feature = |prefix| word.strip_prefix(prefix).filter(|name| FEATURES.contains(name));
        if let Some(number) = value_of("-mcode-object-version") {
            self.version = CodeObjectVersion::from_number(number?.parse().ok()?)?;
        } else if let Some(folder) = value_of("-I") {
            self.include_folders.push(folder?.into());
        } else if let Some(definition) = value_of("-defsym").or_else(|| value_of("--defsym")) {
            let (name, value) = definition?.split_once('=')?;
            let value = match resolve_plain(value.as_bytes()) {
                Value::Int(number) => number,
                other => other.as_u64()?.cast_signed(),
            };
            self.definitions.push((name.to_owned(), value));
        } else if let Some(name) = feature("-m") {
            self.features.push(format!("+{name}"));
        } else if let Some(name) = feature("-mno-") {
            self.features.push(format!("-{name}"));
        } else if word.starts_with("-g") {
            log.line(format_args!("warning: '{word}' has no effect: line tables come from .loc directives"));
        } else if !word.starts_with("-O") {
            log.error(format_args!("unknown argument: '{word}'"));
        }
        Some(())
    }

    pub fn run(&self, source: &Data, log: &mut Log) -> Result<Vec<u8>> {
        let (name, text) = (String::from_utf8_lossy(&source.name()).into_owned(), source.contents());
        // To the assembler these lines are comments, and skipping them would change the code.
        if let Some(line) = name.ends_with(".S").then(|| preprocessor_line(&text)).flatten() {
            return Err(log.error(format_args!("{name}:{line}: this library has no C preprocessor")));
        }
        let read_file = |name: &str| match self.includes.iter().find(|data| data.name() == name.as_bytes()) {
            Some(data) => Ok((name.to_owned(), data.contents().to_vec())),
            None => assembler::find_file(name, &self.include_folders, &self.folder),
        };
        let features = Features::parse(&self.features);
        let TargetId { processor, sramecc, xnack } = self.target;
        let options = Options {
            cu_mode: features.cu_mode(),
            tg_split: features.tg_split(),
            version: self.version,
            definitions: self.definitions.clone(),
            files: Some(&read_file),
            ..Options::new(Subtarget { sramecc, xnack, ..Subtarget::new(processor) }.with(&features))
        };
        // C programs often count a string's closing zero.
        let assembly = assembler::assemble(&name, text.strip_suffix(b"\0").unwrap_or(&text), &options);
        log.0.extend(&assembly.printed);
        assembly.diagnostics.iter().for_each(|diagnostic| log.line(diagnostic));
        assembly.object.map(|object| object.to_relocatable()).ok_or(Failure::Error)
    }
}

/// The number of the first line that is meant for a C preprocessor.
fn preprocessor_line(text: &[u8]) -> Option<usize> {
    let is_directive = |line: &str| {
        let rest = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#');
        let word =
            rest.and_then(|rest| rest.trim_start().split(|letter: char| !letter.is_alphabetic()).next());
        word.is_some_and(|word| PREPROCESSOR_WORDS.contains(&word))
    };
    String::from_utf8_lossy(text).lines().position(is_directive).map(|index| index + 1)
}
