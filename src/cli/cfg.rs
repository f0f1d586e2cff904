//! `gfxobj cfg`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, ValueEnum};
use gfxobj::analysis::{Destinations, Flow, Program};
use gfxobj::view::counted;
use gfxobj::view::graph::{Detail, Graph};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::survey::{InputFlags, Picked, Survey};

pub const TOOL: Tool = Tool { name: "cfg", links: &[], command: Flags::command, run };

/// Draw a kernel's control-flow graph, as DOT or SVG
#[derive(Parser)]
#[command(
    after_help = "Taken branches are green, edges that close a loop red, and blocks darker the more loops they are in.
Of several kernels that match, the first is drawn.

Example:
  gfxobj cfg libkernels.so --target gfx90a --kernel scale -o graph.svg"
)]
struct Flags {
    #[command(flatten)]
    input: InputFlags,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write [default: svg for an output named *.svg, or else dot]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Give each block's size in place of its code
    #[arg(long)]
    brief: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Dot,
    Svg,
}

impl Format {
    /// `None` for the name of a picture of another kind.
    fn by_name(output: &Path) -> Option<Self> {
        match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => Some(Self::Svg),
            Some("png" | "pdf" | "jpg" | "jpeg" | "gif") => None,
            _ => Some(Self::Dot),
        }
    }
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut survey = Survey::new(args, flags.input, context);
    let output = flags.output.as_deref().unwrap_or(Path::new("-"));
    let Some(format) = flags.format.or_else(|| Format::by_name(output)) else {
        survey.error(
            context,
            format!("'{}': the formats are SVG and DOT; name it .svg or .dot", output.display()),
        );
        return USAGE_STATUS;
    };
    let find = |picked: &mut Picked<'_>| {
        let count = picked.selection.kernels_of(&picked.program()?).len();
        (count != 0).then(|| (picked.entry.clone(), picked.target.to_string(), count))
    };
    let (mut first, mut matches) = (None, 0);
    survey.run(context, find, |(entry, target, count), _| {
        matches += count;
        first.get_or_insert((entry, target));
        Ok(())
    });
    let graph = first.as_ref().and_then(|(entry, target)| {
        let program = Program::parse(entry.bytes()).ok()?;
        let kernel = *survey.selection.kernels_of(&program).first()?;
        let title = format!("{} for {target}", survey.selection.names.get(kernel.name).demangled.name());
        let destinations = Destinations::new(&program);
        let detail = if flags.brief { Detail::Brief } else { Detail::Code };
        Some(match Flow::of_kernel(&program, &destinations, &kernel) {
            Some(flow) => Ok(Graph::new(&title, &program, &destinations, &flow, detail)),
            None => Err(entry.damage(format!("{title} has no entry point, or its processor is unknown"))),
        })
    });
    let graph = match graph {
        Some(Ok(graph)) => graph,
        Some(Err(damage)) => {
            survey.error(context, damage);
            return survey.status;
        }
        None => {
            survey.lacks(context, "kernels");
            return survey.status;
        }
    };

    let (text, is_layered) = match format {
        Format::Dot => (graph.to_dot(), true),
        Format::Svg => graph.to_svg(),
    };
    survey.write(context, output, text.as_bytes());
    if !is_layered {
        survey.note(context, "the graph is too large to lay out in layers, so its blocks are in one column");
    }
    if matches > 1 {
        let matches = counted(matches, "kernel");
        survey.note(
            context,
            format!("this is the first of {matches} that match; narrow with --target and --kernel"),
        );
    }
    survey.status
}
