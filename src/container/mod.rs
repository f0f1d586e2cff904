//! The files that GPU code ships in: bundles, offload binaries, host libraries, archives and folders.
//!
//! [`Input`] yields the [`Entry`]s of any of them, in file order, reading and decompressing only as far
//! as it is asked. Below it, [`scan`] finds the same things in borrowed bytes, as offsets.
//!
//! A new kind of container is one module and one arm in `Scanner::file`.

mod archive;
mod bundle;
mod compressed;
pub mod driver;
mod entry;
mod hash;
mod host;
mod input;
pub(crate) mod md5;
mod offload_binary;
mod scanner;
#[cfg(test)]
pub(crate) mod tests;
mod uri;

pub use bundle::{Row as BundleRow, rows as bundle_rows};
pub use compressed::{CompressedBundle, Compression};
pub use entry::{Content, Damage, Entry, Layer, LayerKind, Slot};
pub use gfxobj_tool::Contents;
pub use input::{Entries, Input};
pub use offload_binary::OffloadImage;
pub use scanner::{Found, scan};
pub use uri::format as format_uri;
