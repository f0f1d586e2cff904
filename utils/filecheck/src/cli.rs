//! One run: reads the files, checks, and reports.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;

use clap::CommandFactory;
use gfxobj_tool::{Contents, Context, Status, Tool, describe_io_error};

use crate::canonical::canonical;
use crate::checker::Checker;
use crate::flags::{DumpOptions, DumpWhen, Flags};
use crate::matcher::Matcher;
use crate::regex::Haystack;
use crate::report::diff::Diff;
use crate::report::dump::{self, Dump};
use crate::report::printer::Printer;
use crate::report::{Report, Verbosity};
use crate::script::{CommandLine, Script};
use crate::source::Source;

/// `gfxobj filecheck`.
pub const TOOL: Tool = Tool { name: "filecheck", links: &["FileCheck"], command: Flags::command, run };

const PASSED: Status = 0;
const FAILED: Status = 1;
const TROUBLE: Status = 2;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let (flags, dump) = match Flags::read(args, context) {
        Ok(options) => options,
        Err(status) => return status,
    };
    if dump.when == DumpWhen::Help {
        let colored = is_colored(&flags, context.terminals.stdout, context);
        dump::print_help(&mut Printer::new(context.stdout, colored, Vec::new()));
        return PASSED;
    }
    check(args, &flags, &dump, context).unwrap_or_else(|message| {
        let _ = writeln!(context.stderr, "{message}");
        TROUBLE
    })
}

fn is_colored(flags: &Flags, is_terminal: bool, context: &Context<'_>) -> bool {
    flags.color.unwrap_or_else(|| context.can_colour(is_terminal))
}

/// Errors are messages that point into no file.
fn check(
    args: &[OsString],
    flags: &Flags,
    dump: &DumpOptions,
    context: &mut Context<'_>,
) -> Result<Status, String> {
    let check_path = flags.check_file.as_deref().ok_or("<check-file> not specified")?;
    let rules = flags.rules()?;
    let colored = is_colored(flags, context.terminals.stderr, context);

    let check_bytes = read(check_path, "check", context)?;
    let check_text = check_bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&check_bytes);
    let check_file = Source::new(name(check_path), canonical(check_text, rules.strict_whitespace));
    let command_line = CommandLine::new(&as_bytes(&flags.defines), &as_bytes(&flags.implicit_check_not));
    let mut sources = vec![&check_file, &command_line.defines];
    sources.extend(&command_line.implicit_nots);
    let script = match Script::parse(&check_file.text, &command_line, &rules) {
        Ok(script) => script,
        Err(errors) => {
            let mut printer = Printer::new(context.stderr, colored, sources);
            errors.iter().for_each(|error| printer.error(error));
            return Ok(TROUBLE);
        }
    };
    require_prefixes(&script, flags).map_err(|message| message + encoding_note(check_text))?;

    let input_bytes = read(&flags.input_file, "input", context)?;
    if input_bytes.is_empty() && !flags.allow_empty {
        let (input, args) = (name(&flags.input_file), args.join(" ".as_ref()));
        return Err(format!(
            "FileCheck error: '{input}' is empty.\nFileCheck command line:  {}",
            args.display()
        ));
    }
    // A test of byte-order marks has one in a pattern; to any other, the input's is no part of the text.
    let input_text = input_bytes.strip_prefix(BYTE_ORDER_MARK);
    let input_text = input_text.filter(|_| memchr::memmem::find(check_text, BYTE_ORDER_MARK).is_none());
    let input_text = canonical(input_text.unwrap_or(&input_bytes), rules.strict_whitespace);
    let input = Source::new(name(&flags.input_file), input_text);
    let lower_case = rules.ignore_case.then(|| input.text.to_ascii_lowercase());
    let haystack = Haystack { searched: lower_case.as_deref().unwrap_or(&input.text), original: &input.text };

    sources.push(&input);
    let printer = Printer::new(context.stderr, colored, sources);
    let diff = flags.diff.then(|| Diff { input: &input, failures: Vec::new() });
    let mut report = Report::new(printer, flags.verbosity(), dump.when != DumpWhen::Never, diff);
    let passed = Checker::new(Matcher::new(&script, haystack), &mut report).run();
    if let Some(events) = report.events.as_ref().filter(|_| !passed || dump.when == DumpWhen::Always) {
        let (filter, context) = (dump.filter, dump.context);
        let has_matches = flags.verbosity() > Verbosity::Failures;
        Dump { input: &input, check_file: &check_file, events, filter, context, has_matches }
            .print(&mut report.printer);
    }
    if !passed {
        report.printer.write(encoding_note(&input.text));
    }
    Ok(if passed { PASSED } else { FAILED })
}

fn as_bytes(args: &[OsString]) -> Vec<&[u8]> {
    args.iter().map(|arg| arg.as_encoded_bytes()).collect()
}

fn name(path: &Path) -> Cow<'_, str> {
    if path == Path::new("-") { "<stdin>".into() } else { path.to_string_lossy() }
}

fn read(path: &Path, role: &str, context: &mut Context<'_>) -> Result<Contents, String> {
    let explain =
        |error| format!("Could not open {role} file '{}': {}", path.display(), describe_io_error(&error));
    context.read_input(path).map_err(explain)
}

fn encoding_note(text: &[u8]) -> &'static str {
    match text {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "\nnote: the file is in UTF-16; save it as UTF-8\n",
        _ => "",
    }
}

fn require_prefixes(script: &Script<'_>, flags: &Flags) -> Result<(), String> {
    let prefixes = script.rules.check_prefixes.iter().zip(&script.used_prefixes);
    let mut unused: Vec<_> =
        prefixes.filter(|(_, used)| !**used).map(|(prefix, _)| prefix.as_str()).collect();
    let only_forbids = !script.implicit_nots.is_empty() && !flags.names_prefixes();
    if unused.is_empty()
        || only_forbids
        || (flags.allow_unused_prefixes && script.used_prefixes.contains(&true))
    {
        return Ok(());
    }
    unused.sort_unstable();
    let plural = if unused.len() > 1 { "es" } else { "" };
    Err(format!("error: no check strings found with prefix{plural} '{}:'", unused.join(":', '")))
}
