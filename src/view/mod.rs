//! gfxobj's own tables and listings, for people and for scripts.

pub mod diff;
pub mod findings;
pub mod graph;
pub mod inventory;
pub mod kernel_table;
mod listing;
pub mod report;
pub mod show;
mod table;
mod text;

pub use table::{Cell, Column, Format, write_table};
pub use text::{byte_size, counted, printable};
