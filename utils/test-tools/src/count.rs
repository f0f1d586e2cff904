use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};

use clap::{CommandFactory, Parser};
use gfxobj_tool::{Context, Status, Tool, describe_io_error, parse_args};

/// `gfxobj count`.
pub const COUNT: Tool = Tool { name: "count", links: &["count"], command: Flags::command, run };

/// Succeed if standard input has exactly this many lines
#[derive(Parser)]
#[command(name = "count", version, after_help = "Example:\n  grep s_endpgm kernel.s | count 1")]
struct Flags {
    /// The number of newlines to expect
    lines: usize,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let expected = match parse_args::<Flags>(args, context, 2) {
        Ok(flags) => flags.lines,
        Err(status) => return status,
    };
    let message = match count_newlines(context.stdin) {
        Ok(lines) if lines == expected => return 0,
        Ok(lines) => format!("Expected {expected} lines, got {lines}.\n"),
        Err(error) => format!("count: error reading stdin: {}\n", describe_io_error(&error)),
    };
    let _ = context.stderr.write_all(message.as_bytes());
    1
}

fn count_newlines(input: &mut dyn Read) -> io::Result<usize> {
    let mut input = BufReader::with_capacity(64 << 10, input);
    let mut lines = 0;
    while let chunk @ [_, ..] = input.fill_buf()? {
        lines += memchr::memchr_iter(b'\n', chunk).count();
        let length = chunk.len();
        input.consume(length);
    }
    Ok(lines)
}
