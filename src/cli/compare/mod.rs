//! `gfxobj compare`: an installed llvm-objdump beside ours.

mod difference;
mod runs;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use gfxobj::container::{Entry, Input};
use gfxobj_tool::{Context, Status, Tool, describe_io_error, parse_args};

use difference::Verdict;
use runs::Runner;

pub const TOOL: Tool = Tool { name: "compare", links: &[], command: Flags::command, run };

const DIFFERENT: Status = 1;
const TROUBLE: Status = 2;

const MORE_HELP: &str =
    "The exit status is 0 if all agree, 1 on a difference, and 2 if something could not be compared.

Examples:
  gfxobj compare libkernels.so --allow-deliberate
  gfxobj compare --objdump llvm-objdump-22 kernel.co -- -D -j .rodata";

/// Check gfxobj objdump against an installed llvm-objdump
#[derive(Parser)]
#[command(version, after_help = MORE_HELP)]
struct Flags {
    /// Code objects, or folders and libraries that hold them
    #[arg(value_name = "FILE|DIR", required = true)]
    inputs: Vec<PathBuf>,
    /// The reference [default: llvm-objdump-22 or llvm-objdump, from PATH]
    #[arg(long, value_name = "PATH")]
    objdump: Option<PathBuf>,
    /// Exit with 0 if all differences are deliberate ones
    #[arg(long)]
    allow_deliberate: bool,
    /// The flags for both programs
    #[arg(last = true, value_name = "FLAGS", default_value = "-d")]
    flags: Vec<OsString>,
}

#[derive(Default)]
struct Tally {
    same: usize,
    deliberate: usize,
    different: usize,
    uncompared: usize,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, TROUBLE) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    match compare_all(&flags, context) {
        Ok(tally) if tally.uncompared > 0 => TROUBLE,
        Ok(tally) if tally.different > 0 || tally.deliberate > 0 && !flags.allow_deliberate => DIFFERENT,
        Ok(_) => 0,
        Err(error) => {
            if error.kind() != ErrorKind::BrokenPipe {
                let _ = writeln!(context.stderr, "gfxobj compare: error: {}", describe_io_error(&error));
            }
            TROUBLE
        }
    }
}

fn compare_all(flags: &Flags, context: &mut Context<'_>) -> io::Result<Tally> {
    let mut runner = Runner::new(flags.objdump.as_deref(), &flags.flags, context.cwd, context.env)?;
    let mut tally = Tally::default();
    for path in &flags.inputs {
        let mut entries = Input::open(path, context.cwd).code_objects().peekable();
        if entries.peek().is_none() {
            tally.uncompared += 1;
            writeln!(
                context.stderr,
                "gfxobj compare: error: '{}': it holds no AMD GPU code",
                path.display()
            )?;
        }
        for entry in entries {
            match entry {
                Ok(entry) => tally.record(&entry, difference::judge(&entry, &mut runner)?, context.stdout)?,
                Err(damage) => {
                    tally.uncompared += 1;
                    writeln!(context.stderr, "gfxobj compare: error: {damage}")?;
                }
            }
        }
    }
    let Tally { same, deliberate, different, uncompared } = tally;
    let counts =
        [(different, "different"), (deliberate, "deliberately different"), (uncompared, "not compared")];
    let others = counts.iter().filter(|count| count.0 > 0).map(|(count, what)| format!(", {count} {what}"));
    writeln!(context.stdout, "{same} identical{}", String::from_iter(others))?;
    let [ours, reference] = [runner.our_time, runner.reference_time].map(|time| time.as_secs_f64());
    writeln!(context.stdout, "gfxobj took {ours:.3} s, and llvm-objdump {reference:.3} s")?;
    Ok(tally)
}

impl Tally {
    fn record(&mut self, entry: &Entry, verdict: Verdict, out: &mut dyn Write) -> io::Result<()> {
        let (count, text) = match verdict {
            Verdict::Same => (&mut self.same, None),
            Verdict::Deliberate { reasons, diff } => {
                (&mut self.deliberate, Some(format!("deliberate difference: {}\n{diff}", reasons.join("; "))))
            }
            Verdict::Different { diff } => (&mut self.different, Some(format!("differs\n{diff}"))),
            Verdict::Uncompared(reason) => (&mut self.uncompared, Some(format!("{reason}\n"))),
        };
        *count += 1;
        let Some(text) = text else { return Ok(()) };
        let text = format!("{}: {text}", super::objdump::entry_name(entry));
        out.write_all(
            text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "?").as_bytes(),
        )
    }
}
