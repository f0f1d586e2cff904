//! The `gfxobj` program.

mod cli;

use std::process::ExitCode;

use gfxobj_tool::Context;

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    Context::of_process(|context| cli::run(&args, context)).into()
}
