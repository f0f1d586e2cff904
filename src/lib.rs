//! Disassemble, inspect and rebuild AMD GPU code objects.

pub mod analysis;
pub mod container;
pub mod listing;
pub mod parallel;
pub mod rebuild;
pub mod selection;
#[cfg(feature = "cli")]
pub mod view;

pub use gfxobj_assembler as assembler;
pub use gfxobj_code_object as code_object;
pub use gfxobj_demangle as demangle;
pub use gfxobj_descriptor as descriptor;
pub use gfxobj_gpu as gpu;
pub use gfxobj_isa as isa;
pub use gfxobj_metadata as metadata;
pub use gfxobj_syntax as syntax;
