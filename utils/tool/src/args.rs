//! LLVM's flag habits, mapped onto clap.

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::error::{ContextKind, ContextValue};

use crate::{Context, Status, describe_io_error};

/// Parses `args`, taking `-long=x` for `--long=x` and the words in `FILE` for `@FILE`. Every tool has `--version`.
///
/// On `--help` or a mistake, prints the text and gives the status to exit with: 0 or `usage_status`.
pub fn parse_args<T: clap::Parser>(
    args: &[OsString],
    context: &mut Context<'_>,
    usage_status: Status,
) -> Result<T, Status> {
    let mut command = T::command().version(env!("CARGO_PKG_VERSION")).args_override_self(true);
    let parsed = expand_response_files(args, context)
        .map_err(|message| clap::Error::raw(clap::error::ErrorKind::Io, message))
        .and_then(|mut args| {
            double_the_dashes(&mut args, &command);
            command.try_get_matches_from_mut(&args).map_err(|answer| name_whole_flag(answer, &args))
        })
        .and_then(|mut matches| T::from_arg_matches_mut(&mut matches));
    parsed.map_err(|answer| print_answer(&answer, context, usage_status))
}

/// Prints clap's help or complaint, and gives the status to exit with: 0 or `usage_status`.
pub fn print_answer(answer: &clap::Error, context: &mut Context<'_>, usage_status: Status) -> Status {
    let is_complaint = answer.use_stderr();
    let is_terminal = if is_complaint { context.terminals.stderr } else { context.terminals.stdout };
    let text = answer.render();
    let text = if context.can_colour(is_terminal) { text.ansi().to_string() } else { text.to_string() };
    let (stream, status) =
        if is_complaint { (&mut context.stderr, usage_status) } else { (&mut context.stdout, 0) };
    let _ = stream.write_all(text.as_bytes());
    status
}

/// clap takes an unknown `-long` for a row of letters, and would name only the first.
fn name_whole_flag(mut answer: clap::Error, args: &[OsString]) -> clap::Error {
    if let (clap::error::ErrorKind::UnknownArgument, Some(ContextValue::String(letter))) =
        (answer.kind(), answer.get(ContextKind::InvalidArg))
        && let Some(whole) = args.iter().filter_map(|arg| arg.to_str()).find(|arg| arg.starts_with(letter))
        && letter.len() == 2
    {
        answer.insert(ContextKind::InvalidArg, ContextValue::String(whole.to_owned()));
        answer.remove(ContextKind::Suggested);
    }
    answer
}

fn expand_response_files(args: &[OsString], context: &Context<'_>) -> Result<Vec<OsString>, String> {
    let mut pending: Vec<OsString> = args.iter().rev().cloned().collect();
    let mut expanded = Vec::with_capacity(args.len());
    let mut files_read = 0;
    while let Some(arg) = pending.pop() {
        let Some(name) = arg.to_str().and_then(|arg| arg.strip_prefix('@')) else {
            expanded.push(arg);
            continue;
        };
        match std::fs::read_to_string(context.resolve(name)) {
            Ok(_) if files_read == gfxobj_limits::arguments::RESPONSE_FILES => {
                return Err(format!("'{name}': response files include each other without end\n"));
            }
            Ok(text) => {
                let words = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
                    .ok_or_else(|| format!("'{name}': a quote is not closed\n"))?;
                pending.extend(words.into_iter().rev().map(OsString::from));
                files_read += 1;
            }
            Err(error) if error.kind() == ErrorKind::NotFound || name.is_empty() => expanded.push(arg),
            Err(error) => return Err(format!("'{name}': {}\n", describe_io_error(&error))),
        }
    }
    Ok(expanded)
}

fn double_the_dashes(args: &mut [OsString], command: &clap::Command) {
    let is_long = |name: &[u8]| {
        let declared = command
            .get_arguments()
            .flat_map(|arg| arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default()));
        name.len() > 1 && declared.chain(["help", "version"]).any(|long| long.as_bytes() == name)
    };
    for arg in args.iter_mut().skip(1).take_while(|arg| *arg != "--") {
        let flag = arg.as_encoded_bytes().strip_prefix(b"-");
        if flag.and_then(|flag| flag.split(|&byte| byte == b'=').next()).is_some_and(is_long) {
            *arg = [OsString::from("-"), std::mem::take(arg)].into_iter().collect();
        }
    }
}
