//! What `check` found.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use super::kernel_table::Source;
use super::{Cell, Column, counted, printable};
use crate::analysis::check::{Finding, Severity};
use crate::selection::Name;

pub struct Row {
    pub finding: Finding,
    /// The rule's own, unless the user raised it.
    pub severity: Severity,
    pub name: Arc<Name>,
    pub source: Arc<Source>,
}

pub const COLUMNS: &[Column<Row>] = &[
    Column::new("name", "", 0, |row| Cell::text(row.finding.rule.name())),
    Column::new("severity", "", 0, |row| Cell::text(row.severity.name())),
    Column::new("kernel", "", 0, |row| Cell::text(row.name.demangled.text())),
    Column::new("target", "", 0, |row| Cell::text(&row.source.target)),
    Column::new("address", "", 0, |row| row.finding.address.into()),
    Column::new("reason", "", 0, |row| Cell::text(&row.finding.reason)),
    Column::new("mangled_name", "", 0, |row| Cell::text(&row.name.mangled)),
    Column::new("object", "", 0, |row| Cell::text(&row.source.object)),
];

/// The warnings, then the errors, then a count. Unless `all` is set, a kind of warning shows its first.
pub fn write_findings(rows: &[Row], kernels: usize, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let (errors, warnings): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.severity == Severity::Error);
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    warnings.iter().for_each(|&row| kinds.entry(row.finding.rule).or_default().push(row));
    for rows in kinds.values() {
        let (shown, hidden) = rows.split_at(if all { rows.len() } else { 1 });
        shown.iter().try_for_each(|row| write_finding(row, &mut out))?;
        if !hidden.is_empty() {
            writeln!(out, "  and {} more of this kind, which --all lists", hidden.len())?;
        }
    }
    errors.iter().try_for_each(|row| write_finding(row, &mut out))?;
    let [kernels, errors, warnings] =
        [(kernels, "kernel"), (errors.len(), "error"), (warnings.len(), "warning")]
            .map(|(count, noun)| counted(count, noun));
    writeln!(out, "checked {kernels}: {errors}, {warnings}")?;
    out.flush()
}

fn write_finding(row: &Row, out: &mut impl Write) -> io::Result<()> {
    let Finding { rule, address, reason } = &row.finding;
    let address = address.map(|address| format!(" at {address:#x}")).unwrap_or_default();
    writeln!(out, "{}[{}]: {}", row.severity.name(), rule.name(), printable(reason))?;
    writeln!(out, "  kernel {}{address}", printable(row.name.demangled.name()))?;
    writeln!(out, "  for {} in {}", printable(&row.source.target), printable(&row.source.object))
}
