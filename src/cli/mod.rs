//! One file per subcommand: flags in, a library call, text out.

mod build;
mod cfg;
mod check;
mod clrxdisasm;
mod compare;
mod completions;
mod diff;
mod editing;
mod extract;
mod kernels;
#[cfg(unix)]
mod links;
mod list;
#[cfg(unix)]
mod lit;
mod man;
mod mc;
mod messages;
mod objdump;
mod processors;
mod readelf;
mod repack;
mod report;
mod show;
mod source;
mod survey;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use gfxobj_tool::{Context, Status, Tool, print_answer};

/// Every subcommand, in the order of `--help`.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    objdump::TOOL,
    readelf::READELF,
    readelf::READOBJ,
    clrxdisasm::TOOL,
    compare::TOOL,
    list::TOOL,
    kernels::TOOL,
    show::TOOL,
    check::TOOL,
    diff::TOOL,
    cfg::TOOL,
    report::TOOL,
    extract::TOOL,
    source::TOOL,
    build::TOOL,
    repack::TOOL,
    mc::TOOL,
    #[cfg(unix)] lit::TOOL,
    gfxobj_filecheck::TOOL,
    gfxobj_test_tools::NOT,
    gfxobj_test_tools::COUNT,
    gfxobj_test_tools::SPLIT_FILE,
    gfxobj_yaml2obj::TOOL,
    #[cfg(unix)] links::TOOL,
    completions::TOOL,
    man::TOOL,
];

const EXAMPLES: &str =
    "Each command has its own --help. Colour is used on a terminal, unless NO_COLOR is set.

Examples:
  gfxobj objdump -d kernel.co              # the code
  gfxobj list libkernels.so                # the GPUs that a library supports
  gfxobj kernels libkernels.so --spills    # the kernels that spill
  gfxobj lit test                          # RUN-line tests";

const USAGE_STATUS: Status = 2;

/// All that this binary can be called as: each tool, and `gfxobj` itself.
#[cfg(unix)]
fn programs() -> Vec<Tool> {
    [TOOLS, &[Tool { name: "gfxobj", links: &["gfxobj"], command, run }]].concat()
}

/// Runs the tool that the program's own name selects, or else its first argument.
pub fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let program = args.first().map(Path::new).and_then(Path::file_stem).unwrap_or_default();
    if let Some(tool) = TOOLS.iter().find(|tool| tool.links.iter().any(|&link| program == link)) {
        return (tool.run)(args, context);
    }
    if let [_, name, rest @ ..] = args
        && let Some(tool) = TOOLS.iter().find(|tool| name == tool.name)
    {
        let called = OsString::from_iter([OsStr::new("gfxobj "), name]);
        return (tool.run)(&Vec::from_iter([called].into_iter().chain(rest.iter().cloned())), context);
    }
    explain(args, context)
}

fn command() -> clap::Command {
    clap::Command::new("gfxobj")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(env!("CARGO_PKG_VERSION"))
        .propagate_version(true)
        .after_help(EXAMPLES)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(TOOLS.iter().map(|tool| (tool.command)().name(tool.name)))
}

/// Answers `--help`, `--version`, `help TOOL` and unknown subcommands.
fn explain(args: &[OsString], context: &mut Context<'_>) -> Status {
    let Err(answer) = command().try_get_matches_from(args) else { return USAGE_STATUS };
    print_answer(&answer, context, USAGE_STATUS)
}

#[cfg(test)]
#[test]
fn no_flags_clash() {
    command().debug_assert();
}
