//! The metadata notes of AMD GPU code objects.
//!
//! A [`Document`] is a checked index over a note's bytes. [`Value`]s borrow from it, [`Kernel`] and
//! [`Argument`] give them types, and [`write_yaml`] prints them as LLVM's tools do.
//!
//! ```
//! use gfxobj_metadata::{Document, Style, write_yaml};
//!
//! let document = Document::parse(b"\x81\xa4size\x08")?;
//! assert_eq!(document.root().get("size").and_then(|size| size.as_u64()), Some(8));
//! let mut text = Vec::new();
//! write_yaml(document.root(), Style::Plain, &mut text);
//! assert_eq!(text, b"---\nsize:            8\n...\n");
//! # Ok::<(), gfxobj_metadata::Error>(())
//! ```

mod document;
mod encode;
mod kernel;
pub mod pal;
mod scalar;
mod schema;
#[cfg(test)]
mod tests;
mod yaml;

pub use document::{Document, Entries, Error, Items, Value};
pub use encode::{encode_yaml, is_plainly_canonical};
pub use kernel::{Argument, Kernel, kernel_count, kernel_symbols, kernels};
pub use scalar::resolve_plain;
pub use schema::{Violation, is_hsa, verify};
pub use yaml::{Style, write_yaml};
