//! The disassembly actions, and their options.

use std::io::{self, Write};
use std::thread;

use gfxobj::code_object::Elf;
use gfxobj::container::Content;
use gfxobj::gpu::{Features, Processor, TargetId};
use gfxobj::listing::objdump::{self, CodeOptions, Dialect, Options, Output, Parts};

use crate::action::Log;
use crate::data::{Data, Kind};
use crate::ffi::{Failure, Result};
use crate::pages;

/// Enough text for a byte of compiled code.
const TEXT_PER_BYTE: usize = 20;
/// Less code is never listed in parallel.
const LEAST_FOR_THREAD: usize = 64 << 10;

#[derive(Clone, Copy)]
enum Effect {
    Switch(fn(&mut Job, bool)),
    /// Gives `None` for a bad value.
    Value(fn(&mut Job, &str) -> Option<()>),
}

/// An option that AMD's library takes, and that changes nothing there.
const IGNORED: Effect = Effect::Switch(|_, _| {});
const IGNORED_VALUE: Effect = Effect::Value(|_, _| Some(()));

/// Each option's spellings, and what it does.
const OPTIONS: &[(&[&str], Effect)] = &[
    (&["disassemble-all", "D"], Effect::Switch(|job, on| job.options.code.everything = on)),
    (&["reloc", "r"], Effect::Switch(|job, on| job.options.parts.relocations = on)),
    (&["demangle", "C"], Effect::Switch(|job, on| job.options.demangle = on)),
    (&["section-headers", "headers", "h"], Effect::Switch(|job, on| job.tables.section_headers = on)),
    (&["private-headers", "private-header", "p"], Effect::Switch(|job, on| job.tables.private_headers = on)),
    (&["syms", "t"], Effect::Switch(|job, on| job.tables.symbols = on)),
    (&["dynamic-reloc", "R"], Effect::Switch(|job, on| job.tables.dynamic_relocations = on)),
    (&["full-contents", "s"], Effect::Switch(|job, on| job.tables.contents = on)),
    (&["section", "j"], Effect::Value(Job::add_section)),
    (&["mattr"], Effect::Value(Job::add_features)),
    (
        &["start-address"],
        Effect::Value(|job, text| number(text).map(|at| job.options.start_address = Some(at))),
    ),
    (
        &["stop-address"],
        Effect::Value(|job, text| number(text).map(|at| job.options.stop_address = Some(at))),
    ),
    (
        &[
            "disassemble",
            "d",
            "file-headers",
            "f",
            "archive-headers",
            "a",
            "source",
            "S",
            "line-numbers",
            "l",
        ],
        IGNORED,
    ),
    (&["no-show-raw-insn", "no-leading-addr", "print-imm-hex"], IGNORED),
    (&["mcpu", "triple", "arch-name", "df"], IGNORED_VALUE),
];

#[derive(Clone)]
pub struct Job {
    processor: &'static Processor,
    options: Options,
    features: Vec<String>,
    /// What is printed after the code.
    tables: Parts,
}

impl Job {
    /// A bad option is logged and left out.
    pub fn new(words: &[String], target: TargetId, log: &mut Log) -> Self {
        let processor = target.processor;
        let code = CodeOptions {
            dialect: Dialect::Comgr,
            processor: Some(processor),
            zeroes: true,
            ..Default::default()
        };
        let options =
            Options { parts: Parts { disassembly: true, ..Parts::default() }, code, ..Options::default() };
        let mut job = Self { processor, options, features: Vec::new(), tables: Parts::default() };
        let mut words = words.iter().map(String::as_str).filter(|&word| word != "--");
        while let Some(word) = words.next() {
            job.take(word, &mut words, log);
        }
        job.options.code.features = Features::parse(&job.features);
        job
    }

    fn take<'a>(&mut self, word: &'a str, later: &mut impl Iterator<Item = &'a str>, log: &mut Log) {
        let flag = word.strip_prefix("--").or(word.strip_prefix('-')).unwrap_or_default();
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let Some(&(_, effect)) = OPTIONS.iter().find(|(names, _)| names.contains(&name)) else {
            let names = OPTIONS.iter().flat_map(|(names, _)| names.iter().copied());
            if name == "help" {
                return log.line(format_args!("Options: {}", Vec::from_iter(names.map(dashed)).join(" ")));
            }
            log.line(format_args!(": Unknown command line argument '{word}'.  Try: ' --help'"));
            let nearest = names.min_by_key(|known| strsim::levenshtein(known, name));
            if let Some(nearest) = nearest.filter(|_| !name.is_empty()) {
                log.line(format_args!(": Did you mean '{}{}'?", dashed(nearest), &flag[name.len()..]));
            }
            return;
        };
        let problem = match (effect, value) {
            (Effect::Switch(set), None | Some("1" | "true")) => return set(self, true),
            (Effect::Switch(set), Some("0" | "false")) => return set(self, false),
            (Effect::Switch(_), Some(value)) => format!("'{value}' is neither true nor false"),
            (Effect::Value(set), value) => match value.or_else(|| later.next()) {
                Some(value) if set(self, value).is_some() => return,
                Some(value) => format!("'{value}' is not a number"),
                None => "requires a value!".to_owned(),
            },
        };
        log.line(format_args!(": for the {} option: {problem}", dashed(name)));
    }

    fn add_section(&mut self, name: &str) -> Option<()> {
        self.options.sections.push(name.to_owned());
        Some(())
    }

    fn add_features(&mut self, list: &str) -> Option<()> {
        self.features.push(list.to_owned());
        Some(())
    }

    pub fn run(&self, code: &Data, log: &mut Log) -> Result<Vec<u8>> {
        let (job, kind, bytes) = (self.clone(), code.kind, code.contents());
        let is_large = bytes.len() >= LEAST_FOR_THREAD;
        let list = move || {
            let mut out = Listing::for_input(bytes.len());
            (job.write(kind, &bytes, &mut out), out)
        };
        let (outcome, Listing { mut text, warnings }) = if is_large {
            // A thread that waits for Rust's threads gets a record that is never freed on a host's main thread.
            let thread = thread::Builder::new().spawn(list).map_err(|_| Failure::OutOfResources)?;
            thread.join().map_err(|_| Failure::Error)?
        } else {
            list()
        };
        let name = String::from_utf8_lossy(&code.name()).into_owned();
        warnings.iter().for_each(|warning| log.line(format_args!("warning: '{name}': {warning}")));
        outcome.map_err(|error| log.error(format_args!("'{name}': {error}")))?;
        text.shrink_to_fit();
        Ok(text)
    }

    fn write(&self, kind: Kind, bytes: &[u8], out: &mut Listing) -> objdump::Result {
        if kind == Kind::BYTES && Content::of(bytes) != Content::CodeObject {
            objdump::heading("", "binary\n", out)?;
            return objdump::disassemble_raw(bytes, self.processor, &self.options, out);
        }
        let elf = Elf::parse(bytes)?;
        objdump::heading("", &format!("{}\n", objdump::format_name(&elf).replacen("elf", "ELF", 1)), out)?;
        objdump::dump(&elf, &self.options, out)?;
        objdump::dump(&elf, &Options { parts: self.tables, ..self.options.clone() }, out)
    }
}

fn dashed(name: &str) -> String {
    [if name.len() == 1 { "-" } else { "--" }, name].concat()
}

fn number(text: &str) -> Option<u64> {
    gfxobj::metadata::resolve_plain(text.as_bytes()).as_u64()
}

struct Listing {
    text: Vec<u8>,
    warnings: Vec<String>,
}

impl Listing {
    fn for_input(size: usize) -> Self {
        let mut text = Vec::new();
        if text.try_reserve(size.saturating_mul(TEXT_PER_BYTE)).is_ok() {
            pages::will_fill(text.as_mut_ptr(), text.capacity());
        }
        Self { text, warnings: Vec::new() }
    }
}

impl Write for Listing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.text.try_reserve(bytes.len())?;
        self.text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Output for Listing {
    fn warn(&mut self, message: &str) {
        self.warnings.push(message.to_owned());
    }
}
