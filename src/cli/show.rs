//! `gfxobj show`.

use std::ffi::OsString;

use clap::{ColorChoice, CommandFactory, Parser};
use gfxobj::analysis::{Destinations, Program};
use gfxobj::view::counted;
use gfxobj::view::show::{Live, Viewer};
use gfxobj_tool::{Context, Status, Tool, parallel, parse_args};

use super::USAGE_STATUS;
use super::survey::{InputFlags, Picked, Survey};

pub const TOOL: Tool = Tool { name: "show", links: &[], command: Flags::command, run };

/// Show one kernel: its resources, arguments, descriptor and code
#[derive(Parser)]
#[command(after_help = "Of several kernels that match, the first is shown; `gfxobj kernels` lists them all.

Example:
  gfxobj show libkernels.so --target gfx90a --kernel scale")]
struct Flags {
    #[command(flatten)]
    input: InputFlags,
    /// Show every kernel that matches
    #[arg(long)]
    all: bool,
    /// Add the number of live registers to each instruction, and a column for the life of each register
    #[arg(long, value_name = "WHAT", num_args = 0..=1, require_equals = true, default_missing_value = "ranges")]
    live: Option<Live>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value_t, alias = "colour")]
    color: ColorChoice,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let colour = match flags.color {
        ColorChoice::Auto => context.can_colour(context.terminals.stdout),
        choice => choice == ColorChoice::Always,
    };
    let mut survey = Survey::new(args, flags.input, context);
    let find = |picked: &mut Picked<'_>| {
        let program = picked.program()?;
        let kernels = picked.selection.kernels_of(&program);
        let names: Vec<_> = kernels.iter().map(|kernel| picked.selection.names.get(kernel.name)).collect();
        (!names.is_empty()).then(|| (picked.entry.clone(), picked.source(), names))
    };
    let (mut shown, mut matches, mut targets) = (0, 0, Vec::new());
    survey.run(context, find, |(entry, source, mut names), context| {
        matches += names.len();
        if !flags.all {
            names.truncate(usize::from(shown == 0));
        }
        if let Some(program) = names.first().and_then(|_| Program::parse(entry.bytes()).ok()) {
            let destinations = &Destinations::new(&program);
            let viewer =
                Viewer { program: &program, destinations, source: &source, colour, live: flags.live };
            let mut names = names.iter().peekable();
            let chosen = program.kernels().into_iter().filter_map(|kernel| {
                Some((kernel, names.next_if(|name| name.mangled == String::from_utf8_lossy(kernel.name))?))
            });
            parallel::map_in_order(
                chosen,
                |(kernel, name)| viewer.show(&kernel, name),
                |page| {
                    shown += 1;
                    context.stdout.write_all(if shown == 1 { b"" } else { b"\n" })?;
                    context.stdout.write_all(page.as_bytes())
                },
            )?;
        }
        if !targets.contains(&source.target) {
            targets.push(source.target.clone());
        }
        Ok(())
    });

    if matches == 0 {
        survey.lacks(context, "kernels");
    } else if !flags.all && shown != 0 && matches > shown {
        let advice = "narrow with --target and --kernel, list them with `gfxobj kernels`, or pass --all";
        survey.note(
            context,
            format!(
                "this is the first of {} that match, for {}; {advice}",
                counted(matches, "kernel"),
                targets.join(", ")
            ),
        );
    }
    survey.status
}
