#![doc = include_str!("../docs/api.md")]

pub mod analysis;
pub mod container;
pub mod listing;
pub mod rebuild;

mod bytes;
mod decoder;
mod encoder;
mod line_cache;

// These serve the `gfxobj` program, and are no part of the API.
#[doc(hidden)]
pub mod selection;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod view;

pub use analysis::{Kernel, Program};
pub use container::{Damage, Entry, Input};
pub use decoder::{Decoded, Decoder, Undecodable};
pub use encoder::{AssemblyError, assemble, encode};
pub use gpu::Subtarget;

pub use gfxobj_assembler as assembler;
pub use gfxobj_code_object as code_object;
pub use gfxobj_demangle as demangle;
pub use gfxobj_descriptor as descriptor;
pub use gfxobj_gpu as gpu;
pub use gfxobj_isa as isa;
pub use gfxobj_metadata as metadata;
pub use gfxobj_syntax as syntax;

/// Opens a file, a folder or a `file://` URI. What cannot be read is an error among its entries.
pub fn open(path: impl AsRef<std::path::Path>) -> Input {
    Input::open(path.as_ref(), &std::env::current_dir().unwrap_or_default())
}
