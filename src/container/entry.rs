//! What a container holds, and where.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use gfxobj_tool::Contents;

use super::{Compression, driver, uri};

/// What an entry is, going by its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Content {
    /// An AMDGPU ELF file.
    CodeObject,
    /// LLVM bitcode.
    Bitcode,
    /// A SPIR-V module.
    SpirV,
    /// NVIDIA machine code.
    Cuda,
    /// An ELF file for some other machine.
    OtherElf,
    /// A static archive.
    Archive,
    /// One of clang's.
    PrecompiledHeader,
    /// Printable ASCII.
    Text,
    /// None of these.
    Unknown,
}

impl Content {
    /// Looks only at the start of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        match bytes {
            [0x7f, b'E', b'L', b'F', rest @ ..] => match rest.get(14..16) {
                Some([224, 0]) => Self::CodeObject,
                Some([190, 0]) => Self::Cuda,
                _ => Self::OtherElf,
            },
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Self::Bitcode,
            [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => Self::SpirV,
            [0x50, 0xed, 0x55, 0xba, ..] => Self::Cuda,
            [b'C', b'P', b'C', b'H', ..] => Self::PrecompiledHeader,
            _ if bytes.starts_with(&object::archive::MAGIC)
                || bytes.starts_with(&object::archive::THIN_MAGIC) =>
            {
                Self::Archive
            }
            _ if bytes.iter().take(64).all(is_text) => Self::Text,
            _ => Self::Unknown,
        }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::CodeObject => "code object",
            Self::Bitcode => "LLVM bitcode",
            Self::SpirV => "SPIR-V",
            Self::Cuda => "CUDA binary",
            Self::OtherElf => "ELF for another machine",
            Self::Archive => "archive",
            Self::PrecompiledHeader => "precompiled header",
            Self::Text => "text",
            Self::Unknown => "unknown data",
        })
    }
}

/// One of the wrappings around an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// What it is.
    pub kind: LayerKind,
    /// Offsets in the file; inside a compressed layer, offsets in its decompressed bytes.
    pub range: Range<usize>,
}

/// What an entry can be wrapped in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayerKind {
    /// A member of a static archive.
    Member {
        /// As the archive has it.
        name: String,
    },
    /// A section of a host ELF, PE or COFF file.
    Section {
        /// As in `.hip_fatbin`.
        name: String,
        /// In the host file's table.
        index: usize,
    },
    /// A compressed bundle, with its header. A `Bundle` follows.
    Compressed {
        /// Of the header's layout.
        version: u16,
        /// How it is compressed.
        method: Compression,
    },
    /// A clang offload bundle, and which row of its table names the entry.
    Bundle {
        /// From 0.
        row: usize,
    },
    /// LLVM's offload binary.
    OffloadBinary,
}

/// Where an entry sits and what its container says of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// From the outermost; none for a bare code object.
    pub layers: Vec<Layer>,
    /// The entry's own bytes, counted as in [`Layer::range`].
    pub range: Range<usize>,
    /// Which of the file's bundles, offload binaries and bare members holds it, from 0.
    pub group: usize,
    /// As in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub id: Option<String>,
    /// What the entry is.
    pub content: Content,
}

impl Slot {
    /// The compressed layer around the entry, if there is one.
    pub fn compressed_layer(&self) -> Option<&Layer> {
        self.layers.iter().find(|layer| matches!(layer.kind, LayerKind::Compressed { .. }))
    }

    /// The name of the innermost archive member around the entry.
    pub fn member(&self) -> Option<&str> {
        self.layers.iter().rev().find_map(|layer| match &layer.kind {
            LayerKind::Member { name } => Some(name.as_str()),
            _ => None,
        })
    }

    /// The end of the ID, from the processor's name on.
    pub fn claimed_target(&self) -> Option<&str> {
        let id = self.id.as_deref()?;
        let start = id.find("-gfx").map(|dash| dash + 1).or_else(|| id.rfind('-').map(|dash| dash + 1))?;
        id.get(start..).filter(|target| !target.is_empty())
    }
}

/// A code object or another payload, with its bytes. Cheap to clone; it keeps its file or bundle in memory.
#[derive(Clone)]
pub struct Entry {
    /// The file that holds it.
    pub path: Arc<Path>,
    /// Where it is in that file.
    pub slot: Slot,
    /// What `slot.range` counts in.
    pub(crate) backing: Arc<Contents>,
    /// For a driver's binary, its format and the code object that stands for it.
    pub(super) converted: Option<(driver::Format, Arc<[u8]>)>,
}

impl Entry {
    pub(super) fn new(path: Arc<Path>, slot: Slot, backing: Arc<Contents>) -> Result<Self, Damage> {
        let mut entry = Self { path, slot, backing, converted: None };
        let is_unknown = entry.slot.id.is_none() && entry.slot.content != Content::CodeObject;
        if let Some(format) = is_unknown.then(|| driver::Format::of(entry.bytes())).flatten() {
            let object =
                driver::to_code_object(format, entry.bytes()).map_err(|error| entry.damage(error))?;
            (entry.slot.content, entry.converted) = (Content::CodeObject, Some((format, object.into())));
        }
        Ok(entry)
    }

    /// For a driver's binary, those of the code object that stands for it.
    pub fn bytes(&self) -> &[u8] {
        self.converted.as_ref().map_or_else(|| self.stored_bytes(), |(_, object)| object)
    }

    /// The bytes that `slot.range` covers.
    pub fn stored_bytes(&self) -> &[u8] {
        self.backing.get(self.slot.range.clone()).unwrap_or_default()
    }

    /// The format, if the entry is an OpenCL driver's binary.
    pub fn driver_format(&self) -> Option<driver::Format> {
        self.converted.as_ref().map(|(format, _)| *format)
    }

    /// Whether the entry is the whole of its file.
    pub fn is_whole_file(&self) -> bool {
        self.slot.layers.is_empty() && self.slot.range.len() == self.backing.len()
    }

    /// ROCm's `file://` URI of the entry; a compressed one has none.
    pub fn uri(&self) -> Option<String> {
        self.slot.compressed_layer().is_none().then(|| uri::format(&self.path, &self.slot.range))
    }

    /// Blames this entry for something that a later stage found.
    pub fn damage(&self, cause: impl fmt::Display) -> Damage {
        let (offset, cause) = match self.slot.compressed_layer() {
            Some(layer) => (Some(layer.range.start), inside_compressed(self.slot.range.start, cause)),
            None => ((!self.is_whole_file()).then_some(self.slot.range.start), cause.to_string()),
        };
        let cause = match &self.slot.id {
            Some(id) => format!("{cause} (entry '{id}')"),
            None => cause,
        };
        Damage { path: self.path.clone(), offset, cause }
    }
}

/// The file, and for an entry inside it, the place: `lib.a(kernels.o)[2]`, for group 2.
impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some(member) = self.slot.member() {
            write!(formatter, "({member})")?;
        }
        if self.slot.id.is_some() {
            write!(formatter, "[{}]", self.slot.group)?;
        }
        Ok(())
    }
}

pub(super) fn inside_compressed(offset: usize, cause: impl fmt::Display) -> String {
    format!("at {offset:#x} of the decompressed bundle: {cause}")
}

/// A part of an input that cannot be read. The parts around it still can.
#[derive(Clone, Debug)]
pub struct Damage {
    /// The file.
    pub path: Arc<Path>,
    /// In the file; `None` when it concerns all of it.
    pub offset: Option<usize>,
    /// What is wrong, without the file or the offset.
    pub cause: String,
}

impl fmt::Display for Damage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "'{}': ", self.path.display())?;
        if let Some(offset) = self.offset {
            write!(formatter, "at offset {offset:#x}: ")?;
        }
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Damage {}
