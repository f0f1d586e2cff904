//! gfxobj's own tables and listings, for people and for scripts.

pub mod inventory;
pub mod kernel_table;
pub mod show;
mod table;
mod text;

pub use table::{Cell, Column, Format, write_table};
pub use text::{byte_size, counted, printable};
