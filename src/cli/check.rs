//! `gfxobj check`.

use std::ffi::OsString;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{CommandFactory, Parser};
use gfxobj::analysis::Destinations;
use gfxobj::analysis::check::{Budget, Checker, Rule, Severity};
use gfxobj::view::findings::{COLUMNS, Row, write_findings};
use gfxobj::view::{Format, write_table};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::survey::{InputFlags, Picked, Survey};

pub const TOOL: Tool = Tool { name: "check", links: &[], command: Flags::command, run };

const EVERY_WARNING: &str = "warnings";

/// Find what would misbehave on a GPU, and hold kernels to a budget
#[derive(Parser)]
#[command(after_help = "Exits with 1 if there is an error, and 0 if not.

Examples:
  gfxobj check kernel.co
  gfxobj check libkernels.so --kernel scale --no-spills --min-occupancy 4")]
struct Flags {
    #[command(flatten)]
    input: InputFlags,
    /// Make this warning an error [repeatable]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = warning_names())]
    deny: Vec<String>,
    /// Fail a kernel that uses more VGPRs, as `gfxobj kernels` counts them
    #[arg(long, value_name = "N")]
    max_vgprs: Option<u32>,
    /// Fail a kernel that uses more scratch for each work-item, or has a stack without a bound
    #[arg(long, value_name = "BYTES")]
    max_scratch: Option<u32>,
    /// Fail a kernel that spills VGPRs or SGPRs
    #[arg(long)]
    no_spills: bool,
    /// Fail a kernel that fits fewer waves on a SIMD
    #[arg(long, value_name = "WAVES")]
    min_occupancy: Option<u32>,
    /// List every warning, not one of each kind
    #[arg(long)]
    all: bool,
    /// Write every finding, as one array of flat objects
    #[arg(long)]
    json: bool,
}

fn warning_names() -> PossibleValuesParser {
    let warnings = Rule::ALL.iter().filter(|rule| rule.severity() == Severity::Warning);
    let named = warnings.map(|rule| PossibleValue::new(rule.name()).help(rule.meaning()));
    PossibleValuesParser::new(named.chain([PossibleValue::new(EVERY_WARNING).help("all of them")]))
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let budget = Budget {
        max_vgprs: flags.max_vgprs,
        max_scratch_bytes: flags.max_scratch,
        no_spills: flags.no_spills,
        min_occupancy: flags.min_occupancy,
    };
    let severity = |rule: Rule| {
        let is_denied = flags.deny.iter().any(|name| name == rule.name() || name == EVERY_WARNING);
        if is_denied { Severity::Error } else { rule.severity() }
    };
    let check = |picked: &mut Picked<'_>| {
        let program = picked.program()?;
        let source = picked.source();
        let destinations = Destinations::new(&program);
        let mut checker = Checker::new(&program, &destinations);
        let (kernels, mut rows) = (picked.selection.kernels_of(&program), Vec::new());
        for kernel in &kernels {
            rows.extend(checker.check(kernel, &budget).into_iter().map(|finding| Row {
                severity: severity(finding.rule),
                finding,
                name: picked.selection.names.get(kernel.name),
                source: source.clone(),
            }));
        }
        Some((kernels.len(), rows))
    };
    let mut survey = Survey::new(args, flags.input, context);
    survey.needs_code_objects = true;
    let (mut kernels, mut rows) = (0, Vec::new());
    survey.run(context, check, |(count, more), _| {
        kernels += count;
        rows.extend(more);
        Ok(())
    });
    let written = match flags.json {
        true => write_table(COLUMNS, &rows, Format::Json, context.stdout),
        false if kernels == 0 && survey.status != 0 => Ok(()),
        false => write_findings(&rows, kernels, flags.all, context.stdout),
    };
    survey.check(written, context);
    survey.status | Status::from(rows.iter().any(|row| row.severity == Severity::Error))
}
