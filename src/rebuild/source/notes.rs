//! Notes, with metadata as YAML.

use std::cell::RefCell;

use gfxobj_assembler::{Options, assemble_with};
use gfxobj_code_object::Note;
use gfxobj_elf_names::{NT_AMD_HSA_ISA_NAME, NT_AMD_HSA_METADATA, NT_AMDGPU_METADATA};
use gfxobj_metadata::{Document, Style, is_hsa, is_plainly_canonical, verify, write_yaml};
use object::elf;

use super::Subject;
use super::data::plain;
use crate::rebuild::build::Directives;
use crate::rebuild::row::write_quoted;

/// What follows the note, if `bytes` start with it as it is usually stored.
fn after_note<'a>(bytes: &'a [u8], note: &Note<'_>) -> Option<&'a [u8]> {
    let header = [note.name.len() as u32 + 1, note.data.len() as u32, note.kind].map(u32::to_le_bytes);
    let padding = |length: usize| &[0; 4][..length.next_multiple_of(4) - length];
    let parts = [
        header.as_flattened(),
        note.name,
        &[0],
        padding(note.name.len() + 1),
        note.data,
        padding(note.data.len()),
    ];
    parts.into_iter().try_fold(bytes, <[u8]>::strip_prefix)
}

impl Subject<'_, '_> {
    pub(super) fn notes(&self, section: usize, out: &mut Vec<u8>) {
        let (object, mut rest) = (&self.program.object, self.bytes(section));
        let start = object.sections[section].offset;
        let notes = object.notes().flatten().filter(|note| note.offset > start);
        for (number, note) in notes.enumerate() {
            let Some(after) = after_note(rest, &note) else { break };
            self.note(&note, section, number, out);
            rest = after;
        }
        plain(rest, false, out);
    }

    fn note(&self, note: &Note<'_>, section: usize, number: usize, out: &mut Vec<u8>) {
        let is_metadata = (note.name, note.kind) == (b"AMDGPU", NT_AMDGPU_METADATA);
        let known = self.program.metadata.iter().find(|document| document.is_of(note.data));
        let parsed = (is_metadata && known.is_none()).then(|| Document::parse(note.data).ok()).flatten();
        let document = known.or(parsed.as_ref()).filter(|_| is_metadata);
        let row = &self.image.sections[section].row;
        if let Some(root) = document.map(Document::root)
            && row.id.0 == ".note"
            && self.program.object.version().is_some()
            && verify(root).is_ok()
            && self.yaml_block(root, Style::Plain, "amdgpu_metadata", note, out)
        {
            return;
        }
        let label = format!(".Lnote{section}_{number}");
        put!(out, "\t.long {}, {label}_end-{label}, {}\n\t.asciz ", note.name.len() + 1, note.kind);
        write_quoted(note.name, out);
        put!(out, "\n\t.p2align 2\n{label}:\n");
        let is_written = document.filter(|_| !self.options.portable).is_some_and(|document| {
            match is_hsa(document.root()) {
                true => self.yaml_block(document.root(), Style::Plain, "gfxobj_yaml", note, out),
                false => self.yaml_block(document.root(), Style::Pal, "gfxobj_pal_yaml", note, out),
            }
        });
        if !is_written {
            let is_text =
                note.name == b"AMD" && [NT_AMD_HSA_METADATA, NT_AMD_HSA_ISA_NAME].contains(&note.kind);
            plain(note.data, is_text, out);
        }
        put!(out, "{label}_end:\n\t.p2align 2\n");
    }

    /// Writes the block, unless the assembler would not make the note's bytes of it.
    fn yaml_block(
        &self,
        root: gfxobj_metadata::Value<'_>,
        style: Style,
        directive: &str,
        note: &Note<'_>,
        out: &mut Vec<u8>,
    ) -> bool {
        let start = out.len();
        out.reserve(2 * note.data.len());
        put!(out, "\t.{directive}\n");
        write_yaml(root, style, out);
        put!(out, "\t.end_{directive}\n");
        let is_right = style == Style::Plain && is_plainly_canonical(root, note.data.len())
            || self.assembles_to(&out[start..], note);
        if !is_right {
            out.truncate(start);
        }
        is_right
    }

    fn assembles_to(&self, block: &[u8], note: &Note<'_>) -> bool {
        let (options, directives) =
            (Options::new(self.subtarget), RefCell::new(Directives::new(self.subtarget)));
        let Some(object) = assemble_with("", block, &options, &directives).object else { return false };
        match object.sections.iter().find(|section| section.kind == elf::SHT_NOTE) {
            Some(notes) => after_note(&notes.data, note).is_some_and(<[u8]>::is_empty),
            None => object.sections.first().is_some_and(|section| section.data == note.data),
        }
    }
}
