//! `gfxobj diff`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use gfxobj::view::diff::{Comparison, Options, Snapshot, Style, Threshold, write_json, write_page};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::survey::{InputFlags, Picked, SelectionFlags, Survey};

pub const TOOL: Tool = Tool { name: "diff", links: &[], command: Flags::command, run };

const TROUBLE: Status = 2;
const USUAL_TOP: usize = 5;

/// Compare the kernels of two builds: resources, occupancy and instructions
#[derive(Parser)]
#[command(after_help = "Exits with 0 if nothing differs, 1 if something does, and 2 on trouble.

Examples:
  gfxobj diff old.so new.so --fail-on-regression
  gfxobj diff old.so new.so --kernel scale --code --ignore-registers")]
struct Flags {
    /// A library, executable, archive, bundle, code object or folder
    old: PathBuf,
    /// The build to compare it with
    new: PathBuf,
    #[command(flatten)]
    selection: SelectionFlags,
    /// Show the instructions that differ, addresses and label numbers aside
    #[arg(long)]
    code: bool,
    /// Take instructions for equal if only their register numbers differ
    #[arg(long)]
    ignore_registers: bool,
    /// Exit with 1 only for lower occupancy, more spills or scratch, or more registers than the threshold
    #[arg(long)]
    fail_on_regression: bool,
    /// How far VGPRs, AGPRs or SGPRs may grow without a regression: a count, or a percentage such as 10%
    #[arg(long, value_name = "N", default_value = "8")]
    threshold: Threshold,
    /// List this many kernels in each section [default: 5, or all with --code]
    #[arg(long, value_name = "N", conflicts_with_all = ["all", "json"])]
    top: Option<usize>,
    /// List every kernel that differs
    #[arg(long)]
    all: bool,
    /// Write one array, with an object for each kernel that differs
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Write Markdown, as for a comment on a pull request
    #[arg(long)]
    markdown: bool,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, TROUBLE) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let input = InputFlags { files: vec![flags.old, flags.new], selection: flags.selection };
    let mut survey = Survey::new(args, input, context);
    survey.needs_code_objects = true;
    let take = |picked: &mut Picked<'_>| {
        let (program, selection) = (picked.program()?, picked.selection);
        let chosen: Option<HashSet<_>> = selection
            .names_kernels()
            .then(|| selection.kernels_of(&program).iter().map(|it| it.name).collect());
        let kernels = Snapshot::take(&program, picked.entry, picked.target.clone(), |kernel| {
            chosen
                .as_ref()
                .is_none_or(|chosen| chosen.contains(kernel.name))
                .then(|| selection.names.get(kernel.name))
        });
        Some((picked.input, kernels))
    };
    let mut builds = [Vec::new(), Vec::new()];
    survey.run(context, take, |(input, kernels), _| {
        builds[input].extend(kernels);
        Ok(())
    });
    // Kernels that could not be read would look removed.
    if survey.status != 0 {
        return TROUBLE;
    }

    let options = Options {
        threshold: flags.threshold,
        shows_code: flags.code,
        ignores_registers: flags.ignore_registers,
    };
    let comparison = Comparison::new(&builds[0], &builds[1], options);
    let top = flags.top.unwrap_or(if flags.all || flags.code { usize::MAX } else { USUAL_TOP });
    let written = match (flags.json, flags.markdown) {
        (true, _) => write_json(&comparison, context.stdout),
        (_, true) => write_page(&comparison, Style::Markdown, top, context.stdout),
        _ => write_page(&comparison, Style::Text, top, context.stdout),
    };
    survey.check(written, context);
    match (survey.status, flags.fail_on_regression) {
        (0, true) => comparison.has_regression().into(),
        (0, false) => comparison.differs().into(),
        _ => TROUBLE,
    }
}
