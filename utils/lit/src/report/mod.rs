//! What lit prints and writes.

mod console;
mod files;
mod progress;
mod summary;

pub(crate) use console::{Console, Level, Messages};
pub(crate) use files::write_files;
pub(crate) use progress::Progress;
pub(crate) use summary::{inventory, summary};

const STARS: &str = "********************";
