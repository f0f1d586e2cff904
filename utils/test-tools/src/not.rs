use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::process::{Command, ExitStatus, Stdio};
use std::thread::{self, Builder};

use clap::{CommandFactory, Parser};
use gfxobj_tool::{Context, Environment, Status, Tool, describe_io_error, parse_args};

/// `gfxobj not`.
pub const NOT: Tool = Tool { name: "not", links: &["not"], command: Flags::command, run };

/// Run a command and succeed if it fails
#[derive(Parser)]
#[command(name = "not", version)]
#[command(after_help = "A command that crashes or cannot start has not failed in this sense.\n\n\
                        Example:\n  not grep -q scratch_store kernel.s")]
struct Flags {
    /// Succeed only if the command crashes
    #[arg(long)]
    crash: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    // The command's own arguments must not pass through the parser, which would expand `@file`.
    let program = args.iter().skip(1).position(|arg| !arg.as_encoded_bytes().starts_with(b"-"));
    let (own, rest) = args.split_at(program.map_or(args.len(), |index| index + 2));
    let parsed = match own {
        // Setting up the parser takes a twentieth of a run.
        [_, _] if program.is_some() => Ok(Flags { crash: false, command: own[1..].to_vec() }),
        _ => parse_args(own, context, 1),
    };
    let flags = match parsed {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let Some((program, first_args)) = flags.command.split_first() else { return 1 };
    let message = match execute(program, &[first_args, rest].concat(), context) {
        // Windows reports a crash as a negative status.
        Ok(status) => match (status.code().filter(|&code| code >= 0), flags.crash) {
            (None, true) => return 0,
            (None, false) => format!("'{}' crashed ({status})", program.display()),
            // These are how a shell says that it could not start a program.
            (Some(code @ (126 | 127)), _) => {
                format!("'{}' could not run a program (exit status {code})", program.display())
            }
            (Some(code), crash) => return Status::from(crash || code == 0),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => {
            format!("unable to find `{}' in PATH: {}", program.display(), describe_io_error(&error))
        }
        Err(error) => format!("unable to run `{}': {}", program.display(), describe_io_error(&error)),
    };
    let _ = writeln!(context.stderr, "error: {message}");
    1
}

fn execute(program: &OsStr, args: &[OsString], context: &mut Context<'_>) -> io::Result<ExitStatus> {
    let mut command = Command::new(program);
    command.args(args);
    if context.cwd.as_os_str().is_empty() && matches!(context.env, Environment::Inherited) {
        // The context is the process's own, so the command can share its streams.
        return command.status();
    }
    command.env_clear().envs(context.env.to_map()).current_dir(context.resolve("."));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let copied = thread::scope(|scope| {
        Builder::new().spawn_scoped(scope, || stdin.map(|mut pipe| io::copy(context.stdin, &mut pipe)))?;
        Builder::new().spawn_scoped(scope, || stderr.map(|mut pipe| io::copy(&mut pipe, context.stderr)))?;
        stdout.map(|mut pipe| io::copy(&mut pipe, context.stdout));
        Ok(())
    });
    copied.and(child.wait())
}
