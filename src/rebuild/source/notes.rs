//! Notes, with metadata as YAML.

use std::cell::RefCell;

use gfxobj_assembler::{Options, assemble_with};
use gfxobj_code_object::Note;
use gfxobj_metadata::{Document, Style, is_hsa, is_plainly_canonical, verify, write_yaml};
use object::elf;

use super::Subject;
use super::data::plain;
use crate::rebuild::build::Directives;
use crate::rebuild::row::write_quoted;

const NT_AMDGPU_METADATA: u32 = 32;
const NT_AMD_HSA_METADATA: u32 = 10;
const NT_AMD_HSA_ISA_NAME: u32 = 11;

/// A note as it is usually stored.
fn stored(note: &Note<'_>) -> Vec<u8> {
    let header = [note.name.len() as u32 + 1, note.data.len() as u32, note.kind].map(u32::to_le_bytes);
    let mut bytes = Vec::with_capacity(note.data.len() + 32);
    bytes.extend([header.as_flattened(), note.name, &[0]].concat());
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes.extend_from_slice(note.data);
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

impl Subject<'_, '_> {
    pub(super) fn notes(&self, section: usize, out: &mut Vec<u8>) {
        let (object, mut rest) = (&self.program.object, self.bytes(section));
        let start = object.sections[section].offset;
        let notes = object.notes().flatten().filter(|note| note.offset > start);
        for (number, note) in notes.enumerate() {
            let Some(after) = rest.strip_prefix(&stored(&note)[..]) else { break };
            self.note(&note, section, number, out);
            rest = after;
        }
        plain(rest, false, out);
    }

    fn note(&self, note: &Note<'_>, section: usize, number: usize, out: &mut Vec<u8>) {
        let is_metadata = (note.name, note.kind) == (b"AMDGPU", NT_AMDGPU_METADATA);
        let document = is_metadata.then(|| Document::parse(note.data).ok()).flatten();
        let row = &self.image.sections[section].row;
        if let Some(root) = document.as_ref().map(Document::root)
            && row.id.0 == ".note"
            && self.program.object.version().is_some()
            && verify(root).is_ok()
            && let Some(block) = self.yaml_block(root, Style::Plain, "amdgpu_metadata", note)
        {
            return out.extend(block);
        }
        let label = format!(".Lnote{section}_{number}");
        put!(out, "\t.long {}, {label}_end-{label}, {}\n\t.asciz ", note.name.len() + 1, note.kind);
        write_quoted(note.name, out);
        put!(out, "\n\t.p2align 2\n{label}:\n");
        let block =
            document.filter(|_| !self.options.portable).and_then(|document| match is_hsa(document.root()) {
                true => self.yaml_block(document.root(), Style::Plain, "gfxobj_yaml", note),
                false => self.yaml_block(document.root(), Style::Pal, "gfxobj_pal_yaml", note),
            });
        match block {
            Some(block) => out.extend(block),
            None => plain(
                note.data,
                note.name == b"AMD" && [NT_AMD_HSA_METADATA, NT_AMD_HSA_ISA_NAME].contains(&note.kind),
                out,
            ),
        }
        put!(out, "{label}_end:\n\t.p2align 2\n");
    }

    /// The block, if the assembler makes the note's bytes of it.
    fn yaml_block(
        &self,
        root: gfxobj_metadata::Value<'_>,
        style: Style,
        directive: &str,
        note: &Note<'_>,
    ) -> Option<Vec<u8>> {
        let mut block = Vec::with_capacity(2 * note.data.len());
        put!(&mut block, "\t.{directive}\n");
        write_yaml(root, style, &mut block);
        put!(&mut block, "\t.end_{directive}\n");
        if style == Style::Plain && is_plainly_canonical(root, note.data.len()) {
            return Some(block);
        }
        let (options, directives) =
            (Options::new(self.subtarget), RefCell::new(Directives::new(self.subtarget)));
        let object = assemble_with("", &block, &options, &directives).object?;
        let is_right = match object.sections.iter().find(|section| section.kind == elf::SHT_NOTE) {
            Some(notes) => notes.data == stored(note),
            None => object.sections.first()?.data == note.data,
        };
        is_right.then_some(block)
    }
}
