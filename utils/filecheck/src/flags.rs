//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Parser, ValueEnum};
use gfxobj_tool::{Context, Status, parse_args};

use crate::directive::{CHECK_PREFIX, COMMENT_PREFIXES, is_prefix_byte};
use crate::report::Verbosity;
use crate::report::dump::Filter;
use crate::script::Rules;

const USAGE_STATUS: Status = 1;
const DEFAULT_DUMP_CONTEXT: u32 = 5;

/// Verify text against the CHECK lines of a file
#[derive(Parser)]
#[command(name = "FileCheck", version, mut_args = allow_explicit_truth)]
#[command(after_help = "\
Options are also read from FILECHECK_OPTS. Exits with 0 if the input passes, 1 if not, and 2 on a bad check file.

Example:
  $ cat test.txt
  CHECK:      load [[REG:r[0-9]+]]
  CHECK-NEXT: store [[REG]]
  $ printf 'load r4\\nstore r4\\n' | FileCheck test.txt")]
pub struct Flags {
    /// The file with the CHECK lines
    pub check_file: Option<PathBuf>,
    /// The text to verify
    #[arg(long, value_name = "FILE", default_value = "-")]
    pub input_file: PathBuf,
    /// Look for this prefix instead of CHECK; may be repeated
    #[arg(long, value_name = "PREFIX")]
    check_prefix: Vec<String>,
    /// Look for these prefixes instead of CHECK
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    check_prefixes: Vec<String>,
    /// Prefixes that comment out the rest of a line [default: COM,RUN]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    comment_prefixes: Vec<String>,
    /// Accept a prefix that no directive has
    #[arg(long)]
    pub allow_unused_prefixes: bool,
    /// Accept an empty input
    #[arg(long)]
    pub allow_empty: bool,
    /// Define a string as NAME=TEXT, or a number as #[%FORMAT,]NAME=EXPRESSION
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub defines: Vec<OsString>,
    /// Forbid this pattern between all matches
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    pub implicit_check_not: Vec<OsString>,
    /// Make each positive pattern match a whole line
    #[arg(long)]
    match_full_lines: bool,
    /// Match spaces and tabs exactly
    #[arg(long)]
    strict_whitespace: bool,
    /// Match letters of either case
    #[arg(long)]
    ignore_case: bool,
    /// Forget variables without a leading $ at each CHECK-LABEL
    #[arg(long)]
    enable_var_scope: bool,
    /// Let the matches of a CHECK-DAG group overlap
    #[arg(long)]
    allow_deprecated_dag_overlap: bool,
    /// Show a failure as a short diff of the patterns against the input, instead of a dump
    #[arg(long)]
    pub diff: bool,
    /// When to print the input with its results: always, fail or never; help explains the marks [default: fail]
    #[arg(long, value_name = "WHEN")]
    dump_input: Vec<String>,
    /// Which lines to dump: all, annotation-full, annotation or error
    #[arg(long, value_name = "KIND")]
    dump_input_filter: Vec<String>,
    /// How many lines to dump around those [default: 5]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    dump_input_context: Vec<String>,
    /// Show good matches too
    #[arg(short = 'v', alias = "v")]
    verbose: bool,
    /// Also show discarded matches and satisfied CHECK-NOT lines
    #[arg(long = "vv")]
    very_verbose: bool,
    /// Use colors [default: on a terminal]
    #[arg(long, action = ArgAction::SetTrue, default_value = None)]
    pub color: Option<bool>,
}

/// Lets every switch be written as `--switch=false` too.
fn allow_explicit_truth(arg: Arg) -> Arg {
    if !matches!(arg.get_action(), ArgAction::SetTrue) {
        return arg;
    }
    let default = (arg.get_id() != "color").then_some("false");
    let arg = arg.action(ArgAction::Set).num_args(0..=1).require_equals(true).value_name("BOOL");
    let arg =
        arg.default_value(default).default_missing_value("true").value_parser(BoolishValueParser::new());
    arg.hide_default_value(true).hide_possible_values(true)
}

/// When to dump the input. Of several, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum DumpWhen {
    Never,
    Fail,
    Always,
    Help,
}

pub struct DumpOptions {
    pub when: DumpWhen,
    pub filter: Filter,
    pub context: usize,
}

impl Flags {
    /// Reads `FILECHECK_OPTS` and then the arguments. On a mistake, says so and gives the exit status.
    pub fn read(args: &[OsString], context: &mut Context<'_>) -> Result<(Self, DumpOptions), Status> {
        let program = Path::new(args.first().map_or("FileCheck".as_ref(), OsString::as_os_str));
        let refuse = |context: &mut Context<'_>, message: String| {
            let _ =
                writeln!(context.stderr, "{}: {message}", program.file_name().unwrap_or_default().display());
            USAGE_STATUS
        };
        let words = shlex::split(&context.env.get("FILECHECK_OPTS").unwrap_or_default().to_string_lossy())
            .ok_or_else(|| refuse(context, "a quote in FILECHECK_OPTS is not closed".into()))?;
        let given = words.into_iter().map(OsString::from).chain(args.iter().skip(1).cloned());
        let args: Vec<_> = std::iter::once(program.into()).chain(given.map(respell_define)).collect();
        let lacks_value =
            |index: usize| args.get(index + 1).is_none_or(|next| !next.as_encoded_bytes().contains(&b'='));
        if args.iter().enumerate().any(|(index, arg)| arg == "-D" && lacks_value(index)) {
            return Err(refuse(context, "for the -D option: requires a value!".into()));
        }
        let flags: Self = parse_args(&args, context, USAGE_STATUS)?;
        let dump = flags.dump_options().map_err(|message| refuse(context, message))?;
        Ok((flags, dump))
    }

    fn dump_options(&self) -> Result<DumpOptions, String> {
        let usual = if self.diff { DumpWhen::Never } else { DumpWhen::Fail };
        let when = greatest("dump-input", &self.dump_input, named)?.unwrap_or(usual);
        let filter = greatest("dump-input-filter", &self.dump_input_filter, named)?;
        let count =
            |text: &str| text.parse().map_err(|_| format!("'{text}' value invalid for uint argument!"));
        let context = greatest("dump-input-context", &self.dump_input_context, count)?;
        Ok(DumpOptions {
            when,
            filter: filter.unwrap_or(if when == DumpWhen::Always { Filter::All } else { Filter::Error }),
            context: context.unwrap_or(DEFAULT_DUMP_CONTEXT) as usize,
        })
    }

    pub fn verbosity(&self) -> Verbosity {
        match (self.very_verbose, self.verbose) {
            (true, _) => Verbosity::Everything,
            (false, true) => Verbosity::Matches,
            (false, false) => Verbosity::Failures,
        }
    }

    pub fn names_prefixes(&self) -> bool {
        !self.check_prefix.is_empty() || !self.check_prefixes.is_empty()
    }

    /// Fails with a message if a definition or prefix is malformed.
    pub fn rules(&self) -> Result<Rules, String> {
        let complain = |define: &OsString| {
            let missing = match define.as_encoded_bytes().iter().position(|&byte| byte == b'=') {
                None => "equal sign",
                Some(0) => "variable name",
                Some(_) => return None,
            };
            Some(format!("Missing {missing} in command-line definition '-D{}'", define.display()))
        };
        let complaints: Vec<_> = self.defines.iter().filter_map(complain).collect();
        if !complaints.is_empty() {
            return Err(complaints.join("\n"));
        }
        let checks = [&self.check_prefix[..], &self.check_prefixes].concat();
        let (check_prefixes, comment_prefixes) =
            with_default_prefixes(checks, self.comment_prefixes.clone())?;
        Ok(Rules {
            check_prefixes,
            comment_prefixes,
            strict_whitespace: self.strict_whitespace,
            match_full_lines: self.match_full_lines,
            ignore_case: self.ignore_case,
            enable_var_scope: self.enable_var_scope,
            allow_dag_overlap: self.allow_deprecated_dag_overlap,
        })
    }
}

/// `--DX=1` is a definition too, and clap would drop the `=` of a nameless `-D=1`.
fn respell_define(arg: OsString) -> OsString {
    match arg.to_str().and_then(|arg| arg.strip_prefix("-D").or(arg.strip_prefix("--D"))) {
        Some(define) if !define.is_empty() => format!("-D={define}").into(),
        _ => arg,
    }
}

fn named<T: ValueEnum>(name: &str) -> Result<T, String> {
    T::from_str(name, false).map_err(|_| format!("Cannot find option named '{name}'!"))
}

fn greatest<T: Ord>(
    option: &str,
    values: &[String],
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, String> {
    let greatest = values.iter().try_fold(None, |greatest, value| Ok(greatest.max(Some(parse(value)?))));
    greatest.map_err(|problem: String| format!("for the --{option} option: {problem}"))
}

fn with_default_prefixes(
    checks: Vec<String>,
    comments: Vec<String>,
) -> Result<(Vec<String>, Vec<String>), String> {
    let default_checks = if checks.is_empty() { &[CHECK_PREFIX][..] } else { &[] };
    let default_comments = if comments.is_empty() { &COMMENT_PREFIXES[..] } else { &[] };
    let mut taken = [default_checks, default_comments].concat();
    for (role, prefixes) in [("check", &checks), ("comment", &comments)] {
        for prefix in prefixes {
            let rule = if prefix.is_empty() {
                "not be the empty string".into()
            } else if !prefix.bytes().all(is_prefix_byte) {
                format!(
                    "start with a letter and contain only alphanumeric characters, hyphens, and underscores: '{prefix}'"
                )
            } else if taken.contains(&prefix.as_str()) {
                format!("be unique among check and comment prefixes: '{prefix}'")
            } else {
                taken.push(prefix);
                continue;
            };
            return Err(format!("error: supplied {role} prefix must {rule}"));
        }
    }
    let with = |given: Vec<String>, defaults: &[&str]| {
        given.into_iter().chain(defaults.iter().map(|&name| name.into())).collect()
    };
    Ok((with(checks, default_checks), with(comments, default_comments)))
}
