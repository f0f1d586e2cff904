//! Writes the ELF file or offload binary that a YAML document describes, as LLVM's yaml2obj does.
//!
//! ```
//! let yaml = "--- !ELF\nFileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL }";
//! let elf = gfxobj_yaml2obj::convert(yaml.as_bytes(), &Default::default()).unwrap();
//! assert!(elf.starts_with(b"\x7fELF"));
//! ```

mod cli;
mod description;
mod encoder;
mod error;
mod macros;
mod offload;
mod read;
mod write;

use std::borrow::Cow;

use gfxobj_yaml::Position;

pub use cli::TOOL;
pub use error::{Error, Fault};
pub use macros::Macros;

const OTHER_FORMATS: [&str; 9] =
    ["COFF", "mach-o", "fat-mach-o", "WASM", "XCOFF", "GOFF", "Arch", "minidump", "dxcontainer"];

/// The settings of a conversion.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Which document of the stream, from 1.
    pub document: usize,
    /// The largest output allowed, in bytes.
    pub max_size: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { document: 1, max_size: gfxobj_limits::yaml::OUTPUT_SIZE }
    }
}

/// Converts one document of a YAML stream whose [`Macros`] are already expanded.
pub fn convert(stream: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    let stream = str::from_utf8(stream).map_err(|error| not_text(&stream[..error.valid_up_to()]))?;
    let stream = with_line_feeds(stream);
    let wanted = options.document.checked_sub(1);
    let source = wanted.and_then(|index| gfxobj_yaml::documents(&stream).nth(index));
    let document = source.ok_or_else(|| Error::no_document(options.document))?.parse()?;
    let root = document.root();
    let refusal = match root.tag() {
        Some("!ELF") => return write::write(&read::read(root)?, options.max_size),
        Some("!Offload") => return offload::convert(root),
        Some(tag) if OTHER_FORMATS.contains(&tag.trim_start_matches('!')) => {
            format!("'{tag}' documents are not supported, only '!ELF' and '!Offload'")
        }
        Some(tag) => format!("YAML Object File unsupported document type tag '{tag}'!"),
        None => "YAML Object File missing document type tag!".to_owned(),
    };
    Err(Error::at(root, refusal))
}

/// Mends a text whose lines all end in a lone CR.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() }
}

fn not_text(valid: &[u8]) -> Error {
    let valid = String::from_utf8_lossy(valid);
    let line = valid.split('\n').count() as u32;
    let column = valid.chars().rev().take_while(|&character| character != '\n').count() as u32 + 1;
    gfxobj_yaml::Error::new(Position { line, column }, "the text is not UTF-8").into()
}
