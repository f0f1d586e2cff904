//! `gfxobj report`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{CommandFactory, Parser};
use gfxobj::listing::objdump::SourceFiles;
use gfxobj::view::kernel_table::Row;
use gfxobj::view::report::{Item, Options, report};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::survey::{InputFlags, Picked, Survey};

pub const TOOL: Tool = Tool { name: "report", links: &[], command: Flags::command, run };

/// Write one web page about the kernels, which works offline
#[derive(Parser)]
#[command(
    after_help = "The table has every kernel that matches. Those that spill most, and then those of lowest occupancy, also get
their findings, graph, register pressure and code.

Example:
  gfxobj report libkernels.so --target gfx90a -o report.html"
)]
struct Flags {
    #[command(flatten)]
    input: InputFlags,
    /// The page to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many kernels get their code and graph [default: up to 200, or 512 KiB of code]
    #[arg(long, value_name = "N")]
    details: Option<usize>,
    /// Name source files and lines, but leave their text out of the page
    #[arg(long)]
    no_source: bool,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut survey = Survey::new(args, flags.input, context);
    let list = |picked: &mut Picked<'_>| {
        let program = picked.program()?;
        let source = picked.source();
        let entry = Arc::new(picked.entry.clone());
        let item = |(index, kernel): (usize, &gfxobj::analysis::Kernel<'_>)| {
            let (resources, name) = (program.resources(kernel), picked.selection.names.get(kernel.name));
            Item { row: Row { resources, name, source: source.clone() }, entry: entry.clone(), index }
        };
        Some(picked.selection.kernels_of(&program).iter().enumerate().map(item).collect::<Vec<_>>())
    };
    let mut items = Vec::new();
    survey.run(context, list, |more, _| {
        items.extend(more);
        Ok(())
    });
    if items.is_empty() {
        survey.lacks(context, "kernels");
        return survey.status;
    }

    let names = survey
        .inputs
        .iter()
        .map(|input| input.name.file_name().unwrap_or(input.name.as_os_str()).to_string_lossy());
    let options = Options {
        title: Vec::from_iter(names).join(", "),
        details: flags.details,
        sources: (!flags.no_source)
            .then(|| SourceFiles { folder: context.cwd.to_owned(), ..SourceFiles::default() }),
    };
    let (page, details) = report(&items, &survey.selection, &options);
    survey.write(context, &flags.output, page.as_bytes());
    if items.len() > details && survey.status == 0 {
        let all = items.len();
        survey.note(context, format!("{details} of {all} kernels have their code; choose others with --kernel, --target or --details"));
    }
    survey.status
}
