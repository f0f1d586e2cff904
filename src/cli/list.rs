//! `gfxobj list`.

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use gfxobj::analysis::Program;
use gfxobj::container::Content;
use gfxobj::gpu::TargetId;
use gfxobj::view::inventory::{ITEM_COLUMNS, Item, SUMMARY_COLUMNS, Summary, Verdict};
use gfxobj::view::{Format, printable, write_table};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::processors::parse_target_id;
use super::survey::{FormatFlags, InputFlags, Picked, Survey};

pub const TOOL: Tool = Tool { name: "list", links: &[], command: Flags::command, run };

/// Say which GPUs a library has code for
#[derive(Parser)]
#[command(after_help = "Examples:
  gfxobj list libkernels.so
  gfxobj list libkernels.so --objects --target gfx90a
  gfxobj list libkernels.so --runs-on gfx1151 && echo supported")]
struct Flags {
    #[command(flatten)]
    input: InputFlags,
    /// A row for each object, with its place, instead of one for each target
    #[arg(long)]
    objects: bool,
    /// Say whether this GPU finds code, its own or generic; exit with 0 if so and 1 if not [repeatable]
    #[arg(long, value_name = "GPU", value_parser = parse_target_id, conflicts_with_all = ["objects", "json", "csv"])]
    runs_on: Vec<TargetId>,
    /// With --runs-on, exit with 1 also if only some bundles have code for the GPU
    #[arg(long, requires = "runs_on")]
    every_bundle: bool,
    #[command(flatten)]
    format: FormatFlags,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut survey = Survey::new(args, flags.input, context);
    let mut by_input: Vec<Vec<Item>> = survey.inputs.iter().map(|_| Vec::new()).collect();
    survey.run(context, describe, |(input, item), _| {
        by_input[input].push(item);
        Ok(())
    });

    let format = flags.format.format(context);
    let written = if !flags.runs_on.is_empty() {
        let mut text = String::new();
        let inputs = survey.inputs.iter().zip(&by_input).filter(|(_, items)| !items.is_empty());
        for ((input, items), &gpu) in inputs.flat_map(|input| std::iter::repeat(input).zip(&flags.runs_on)) {
            let verdict = Verdict::of(items, gpu);
            let name = if by_input.len() > 1 { format!("{}: ", input.name.display()) } else { String::new() };
            text += &format!("{}\n", printable(&(name + &verdict.explanation)));
            survey.status |=
                Status::from(verdict.served < if flags.every_bundle { verdict.choices } else { 1 });
        }
        context.stdout.write_all(text.as_bytes())
    } else {
        let items: Vec<_> = by_input.into_iter().flatten().collect();
        let is_table = matches!(format, Format::Table { .. });
        if items.is_empty() && is_table {
            Ok(())
        } else if flags.objects {
            // A URI that is cut short is of no use.
            write_table(
                ITEM_COLUMNS,
                &items,
                if is_table { Format::Table { width: None } } else { format },
                context.stdout,
            )
        } else {
            let mut rows = Summary::by_target(&items);
            rows.extend((is_table && rows.len() > 1).then(|| Summary::total(&items)));
            write_table(SUMMARY_COLUMNS, &rows, format, context.stdout)
        }
    };
    survey.check(written, context);
    survey.status
}

fn describe(picked: &mut Picked<'_>) -> Option<(usize, Item)> {
    let kernels = if picked.selection.names_kernels() {
        Some(Some(picked.selection.kernels_of(&picked.program()?).len()).filter(|count| *count != 0)?)
    } else if picked.entry.slot.content == Content::CodeObject {
        Program::count_kernels(picked.object()?).inspect_err(|cause| picked.blame(cause)).ok()
    } else {
        None
    };
    Some((picked.input, Item::new(picked.entry, picked.target.clone(), kernels.map(|count| count as u64))))
}
