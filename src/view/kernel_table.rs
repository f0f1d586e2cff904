//! A row for each kernel.

use std::sync::Arc;

use super::{Cell, Column};
use crate::analysis::Resources;
use crate::selection::Name;

pub struct Row {
    pub name: Arc<Name>,
    pub source: Arc<Source>,
    pub resources: Resources,
}

/// The code object that a kernel is in.
pub struct Source {
    pub target: String,
    /// As an [`Entry`](crate::container::Entry) is displayed.
    pub object: String,
}

#[rustfmt::skip]
pub const COLUMNS: &[Column<Row>] = &[
    Column::new("name", "", 0, |row| Cell::text(row.name.demangled.text())),
    Column::new("target", "TARGET", 0, |row| Cell::text(&row.source.target)),
    Column::new("wave_size", "WAVE", 6, |row| row.resources.wave_size.into()),
    Column::new("vgprs", "VGPRS", 0, |row| row.resources.vgprs.into()),
    Column::new("agprs", "AGPRS", 5, |row| row.resources.agprs.into()),
    Column::new("sgprs", "SGPRS", 4, |row| row.resources.sgprs.into()),
    Column::new("spills", "SPILLS", 0, |row| row.resources.spills().into()),
    Column::new("vgpr_spills", "", 0, |row| row.resources.vgpr_spills.into()),
    Column::new("sgpr_spills", "", 0, |row| row.resources.sgpr_spills.into()),
    Column::new("scratch_bytes", "SCRATCH", 1, |row| match row.resources.scratch_bytes {
        Some(bytes) if row.resources.dynamic_stack => Cell::AtLeast(bytes.into()),
        bytes => bytes.into(),
    }),
    Column::new("dynamic_stack", "", 0, |row| Cell::Flag(row.resources.dynamic_stack)),
    Column::new("lds_bytes", "LDS", 2, |row| row.resources.lds_bytes.into()),
    Column::new("kernarg_bytes", "KERNARG", 9, |row| row.resources.kernarg_bytes.into()),
    Column::new("max_workgroup_size", "MAX-WG", 8, |row| row.resources.max_workgroup_size.into()),
    Column::new("code_bytes", "CODE", 7, |row| row.resources.code_bytes.into()),
    Column::new("occupancy", "OCC", 0, |row| row.resources.occupancy.map(|occupancy| occupancy.waves).into()),
    Column::new("occupancy_limit", "LIMIT", 3, |row| {
        row.resources.occupancy.map_or(Cell::Unknown, |occupancy| Cell::text(occupancy.limit.name()))
    }),
    Column::new("mangled_name", "", 0, |row| Cell::text(&row.name.mangled)),
    Column::new("object", "", 0, |row| Cell::text(&row.source.object)),
    Column::new("", "KERNEL", 0, |row| Cell::text(row.name.demangled.name())),
];
