//! Development tasks.

mod bench;
mod cases;
mod measure;

use std::process::ExitCode;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
enum Task {
    /// Time gfxobj beside LLVM's tools, and print the ratios and peak memory
    Bench(bench::Flags),
}

fn main() -> ExitCode {
    let Task::Bench(flags) = Task::parse();
    match bench::run(flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        }
    }
}
