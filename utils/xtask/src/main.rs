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
    #[command(hide = true)]
    Time(measure::Flags),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Bench(flags) => bench::run(flags),
        Task::Time(flags) => measure::time(flags),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        }
    }
}
