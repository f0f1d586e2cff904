//! Which notes hold metadata.

use gfxobj_code_object::CodeObject;
use gfxobj_elf_names::{NT_AMD_HSA_METADATA, NT_AMD_PAL_METADATA, NT_AMDGPU_METADATA};
use gfxobj_metadata::Document;

/// The data of a note that holds metadata.
#[derive(Clone, Copy, Debug)]
pub enum MetadataNote<'data> {
    /// Of code object v3 and later, and of PAL.
    MessagePack(&'data [u8]),
    /// Of code object v2.
    Yaml(&'data [u8]),
    /// PAL's older form.
    RegisterPairs(&'data [u8]),
}

/// An object that was linked from several has a note from each.
pub fn metadata_notes<'data>(
    object: &CodeObject<'data>,
) -> impl Iterator<Item = gfxobj_code_object::Result<MetadataNote<'data>>> + use<'data> {
    object.notes().filter_map(|note| {
        let note = note.map(|note| match (note.name, note.kind) {
            (b"AMDGPU", NT_AMDGPU_METADATA) => Some(MetadataNote::MessagePack(note.data)),
            (b"AMD", NT_AMD_HSA_METADATA) => Some(MetadataNote::Yaml(note.data)),
            (b"AMD", NT_AMD_PAL_METADATA) => Some(MetadataNote::RegisterPairs(note.data)),
            _ => None,
        });
        note.transpose()
    })
}

impl<'data> MetadataNote<'data> {
    /// As stored.
    pub fn bytes(self) -> &'data [u8] {
        let (Self::MessagePack(bytes) | Self::Yaml(bytes) | Self::RegisterPairs(bytes)) = self;
        bytes
    }

    /// Parses it; `None` for register pairs, which are no document.
    pub fn document(self) -> Option<Result<Document<'data>, gfxobj_metadata::Error>> {
        match self {
            Self::MessagePack(bytes) => Some(Document::parse(bytes)),
            Self::Yaml(text) => Some(Document::parse_yaml(text)),
            Self::RegisterPairs(_) => None,
        }
    }
}
