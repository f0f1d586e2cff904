//! `gfxobj kernels`.

use std::cmp::Ordering;
use std::ffi::OsString;

use clap::{CommandFactory, Parser, ValueEnum};
use gfxobj::view::kernel_table::{COLUMNS, Row};
use gfxobj::view::{Format, write_table};
use gfxobj_tool::{Context, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::survey::{FormatFlags, InputFlags, Picked, Survey};

pub const TOOL: Tool = Tool { name: "kernels", links: &[], command: Flags::command, run };

/// List each kernel's registers, spills, memory and occupancy
#[derive(Parser)]
#[command(after_help = "Columns:
  SPILLS counts SGPRs and VGPRs. SCRATCH is bytes for each work-item, LDS for each workgroup.
  OCC is waves per SIMD, and LIMIT is what keeps it from being higher.

Examples:
  gfxobj kernels libkernels.so --spills --top 5   # the five that spill most
  gfxobj show libkernels.so --target gfx90a --kernel stack   # one of them
  gfxobj kernels libkernels.so --target gfx90a --sort vgprs --json")]
struct Flags {
    #[command(flatten)]
    input: InputFlags,
    /// Only kernels that spill or use scratch, the worst first
    #[arg(long)]
    spills: bool,
    /// Order by these columns, the worst first: high counts, low occupancy [default: file order]
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', ignore_case = true)]
    sort: Vec<SortKey>,
    /// Turn the order round
    #[arg(long)]
    reverse: bool,
    /// Only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    format: FormatFlags,
}

/// Each also answers to its key in JSON.
#[derive(Clone, Copy, ValueEnum)]
enum SortKey {
    #[value(alias = "kernel")]
    Name,
    Target,
    #[value(alias = "wave_size")]
    Wave,
    Vgprs,
    Agprs,
    Sgprs,
    Spills,
    #[value(alias = "vgpr_spills")]
    VgprSpills,
    #[value(alias = "sgpr_spills")]
    SgprSpills,
    #[value(alias = "scratch_bytes")]
    Scratch,
    #[value(alias = "lds_bytes")]
    Lds,
    #[value(alias = "kernarg_bytes")]
    Kernarg,
    #[value(alias = "max_workgroup_size")]
    MaxWg,
    #[value(aliases = ["code_bytes", "size"])]
    Code,
    #[value(alias = "occ")]
    Occupancy,
}

impl SortKey {
    fn compare(self, left: &Row, right: &Row) -> Ordering {
        let (a, b) = (&left.resources, &right.resources);
        let waves = |row: &Row| row.resources.occupancy.map_or(u32::MAX, |occupancy| occupancy.waves);
        match self {
            Self::Name => left.name.demangled.name().cmp(right.name.demangled.name()),
            Self::Target => left.source.target.cmp(&right.source.target),
            Self::Occupancy => waves(left).cmp(&waves(right)),
            Self::Wave => b.wave_size.cmp(&a.wave_size),
            Self::Vgprs => b.vgprs.cmp(&a.vgprs),
            Self::Agprs => b.agprs.cmp(&a.agprs),
            Self::Sgprs => b.sgprs.cmp(&a.sgprs),
            Self::Spills => (b.spills(), b.scratch_bytes).cmp(&(a.spills(), a.scratch_bytes)),
            Self::VgprSpills => b.vgpr_spills.cmp(&a.vgpr_spills),
            Self::SgprSpills => b.sgpr_spills.cmp(&a.sgpr_spills),
            Self::Scratch => b.scratch_bytes.cmp(&a.scratch_bytes),
            Self::Lds => b.lds_bytes.cmp(&a.lds_bytes),
            Self::Kernarg => b.kernarg_bytes.cmp(&a.kernarg_bytes),
            Self::MaxWg => b.max_workgroup_size.cmp(&a.max_workgroup_size),
            Self::Code => b.code_bytes.cmp(&a.code_bytes),
        }
    }
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let mut flags: Flags = match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut survey = Survey::new(args, flags.input, context);
    let (mut rows, mut total) = (Vec::new(), 0);
    survey.run(context, rows_of, |more, _| {
        total += more.len();
        rows.extend(more.into_iter().filter(|row| !flags.spills || row.resources.spills_or_uses_scratch()));
        Ok(())
    });

    flags.sort.extend(flags.spills.then_some(SortKey::Spills));
    if !flags.sort.is_empty() {
        rows.sort_by(|a, b| {
            flags.sort.iter().fold(Ordering::Equal, |order, key| order.then_with(|| key.compare(a, b)))
        });
    }
    if flags.reverse {
        rows.reverse();
    }
    let format = flags.format.format(context);
    if rows.is_empty() && survey.status == 0 {
        survey.note(
            context,
            if total == 0 { "there are no kernels" } else { "no kernel spills or uses scratch" },
        );
    }
    if rows.is_empty() && matches!(format, Format::Table { .. }) {
        return survey.status;
    }
    rows.truncate(flags.top.unwrap_or(usize::MAX));
    let written = write_table(COLUMNS, &rows, format, context.stdout);
    survey.check(written, context);

    // A name that the table has cut short cannot be copied from it.
    let is_ranked = !flags.sort.is_empty() && matches!(format, Format::Table { width: Some(_) });
    if let Some(row) = rows.first().filter(|_| is_ranked) {
        let files = survey.inputs.iter().map(|input| input.name.to_string_lossy().into_owned());
        let choice = ["--target", &row.source.target, "--kernel", &row.name.mangled].map(str::to_owned);
        if let Ok(words) = shlex::try_join(files.chain(choice).collect::<Vec<_>>().iter().map(String::as_str))
        {
            survey.note(context, format!("to read the first: gfxobj show {words}"));
        }
    }
    survey.status
}

fn rows_of(picked: &mut Picked<'_>) -> Option<Vec<Row>> {
    let program = picked.program()?;
    let source = picked.source();
    let kernels = picked.selection.kernels_of(&program);
    let row = |kernel| Row {
        resources: program.resources(kernel),
        name: picked.selection.names.get(kernel.name),
        source: source.clone(),
    };
    Some(kernels.iter().map(row).collect())
}
