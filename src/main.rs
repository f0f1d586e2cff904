//! The `gfxobj` program.

#![cfg_attr(all(own_start, not(test)), no_main)]

mod cli;
#[cfg(all(own_start, not(test)))]
mod start;

use gfxobj_tool::{Context, Status};

fn run() -> Status {
    let args: Vec<_> = std::env::args_os().collect();
    Context::of_process(|context| cli::run(&args, context))
}

#[cfg(not(all(own_start, not(test))))]
fn main() -> std::process::ExitCode {
    run().into()
}
