//! The entries of structured sections.

use std::borrow::Cow;

use object::elf;

use super::Writer;
use super::indices::Referrer;
use crate::description::{Body, Note, Relocation, Section, VersionDefinition, VersionNeed};
use crate::encoder::Encoder;

impl Writer<'_> {
    /// Encodes a body that will start at the end of the image.
    pub(super) fn body<'b>(
        &mut self,
        name: &str,
        section: &Section<'_>,
        body: &'b Body<'_>,
    ) -> Cow<'b, [u8]> {
        let mut out = self.file.header.encoding.encoder();
        match body {
            Body::Encoded(bytes) => return bytes.into(),
            Body::Relr(entries) => {
                for &entry in entries {
                    if !out.encoding.is_64 && entry > u32::MAX.into() {
                        self.faults.push(format!("{name}: the value is too large for 32-bits: {entry:#x}"));
                    }
                    out.word(entry);
                }
            }
            Body::Notes(notes) => self.notes(name, section.alignment, notes, &mut out),
            Body::Relocations(relocations) => self.relocations(name, section, relocations, &mut out),
            Body::GroupMembers(members) => {
                for member in members {
                    let flag = gfxobj_elf_names::GROUP_FLAGS.value(member).ok_or(());
                    out.u32(
                        self.resolved(
                            flag.or_else(|()| self.indices.section(member, Referrer::Section(name))),
                        ),
                    );
                }
            }
            Body::SignificantSymbols(symbols) => {
                for symbol in symbols {
                    out.uleb(self.resolved(self.indices.symbol(symbol, false, name)));
                }
            }
            Body::VersionDefinitions(definitions) => self.version_definitions(definitions, &mut out),
            Body::VersionNeeds(needs) => self.version_needs(needs, &mut out),
        }
        self.image.make_room(out.reach as u64);
        out.bytes.into()
    }

    fn notes(&mut self, name: &str, alignment: u64, notes: &[Note<'_>], out: &mut Encoder) {
        if notes.is_empty() {
            return;
        }
        let alignment = match alignment {
            0 | 4 => 4,
            8 => 8,
            other => {
                return self.faults.push(format!("{name}: invalid alignment for a note section: {other:#x}"));
            }
        };
        let offset = self.image.bytes.len();
        if !offset.is_multiple_of(alignment) {
            let fault =
                format!("invalid offset of a note section: {offset:#x}, should be aligned to {alignment}");
            return self.faults.push(format!("{name}: {fault}"));
        }
        for note in notes {
            let owner_size = if note.owner.is_empty() { 0 } else { note.owner.len() as u64 + 1 };
            out.u32(owner_size).u32(note.descriptor.len() as u64).u32(note.kind);
            if owner_size > 0 {
                out.c_string(note.owner);
            }
            out.pad_to(alignment).raw(&note.descriptor).pad_to(alignment);
        }
    }

    fn relocations(
        &mut self,
        name: &str,
        section: &Section<'_>,
        relocations: &[Relocation<'_>],
        out: &mut Encoder,
    ) {
        let dynamic = section.link == Some(".dynsym");
        let symbol = |relocation: &Relocation<'_>| {
            relocation.symbol.map_or(0, |symbol| self.resolved(self.indices.symbol(symbol, dynamic, name)))
        };
        let symbols: Vec<_> = relocations.iter().map(symbol).collect();
        if section.kind == elf::SHT_CREL {
            return compact_relocations(relocations, &symbols, out);
        }
        for (relocation, symbol) in relocations.iter().zip(symbols) {
            out.word(relocation.offset);
            if !out.encoding.is_64 {
                out.u32(symbol << 8 | u64::from(relocation.kind & 0xff));
            } else if self.file.header.machine == elf::EM_MIPS {
                out.u32(symbol).raw(&relocation.kind.to_be_bytes());
            } else {
                out.u64(symbol << 32 | u64::from(relocation.kind));
            }
            if section.kind == elf::SHT_RELA {
                out.word(relocation.addend.cast_unsigned());
            }
        }
    }

    fn version_definitions(&self, definitions: &[VersionDefinition<'_>], out: &mut Encoder) {
        let (own_size, name_size) =
            (size_of::<elf::Verdef<Any>>() as u64, size_of::<elf::Verdaux<Any>>() as u64);
        for (definition, has_next) in linked(definitions) {
            let count = definition.names.len() as u64;
            out.u16(definition.version).u16(definition.flags).u16(definition.index).u16(count);
            out.u32(definition.hash).u32(definition.names_offset.unwrap_or(own_size));
            out.u32(has_next * (own_size + count * name_size));
            for (name, has_next) in linked(&definition.names) {
                out.u32(self.strings.version_name(name)).u32(has_next * name_size);
            }
        }
    }

    fn version_needs(&self, needs: &[VersionNeed<'_>], out: &mut Encoder) {
        let (own_size, entry_size) =
            (size_of::<elf::Verneed<Any>>() as u64, size_of::<elf::Vernaux<Any>>() as u64);
        for (need, has_next) in linked(needs) {
            let count = need.versions.len() as u64;
            out.u16(need.version).u16(count).u32(self.strings.version_name(need.file));
            out.u32(own_size).u32(has_next * (own_size + count * entry_size));
            for (version, has_next) in linked(&need.versions) {
                out.u32(version.hash).u16(version.flags).u16(version.index);
                out.u32(self.strings.version_name(version.name)).u32(has_next * entry_size);
            }
        }
    }
}

/// The size of a record is the same in either byte order.
type Any = object::Endianness;

/// Pairs each item with 1 if another follows, and with 0 at the end of the chain.
fn linked<T>(items: &[T]) -> impl Iterator<Item = (&T, u64)> {
    items.iter().enumerate().map(|(index, item)| (item, u64::from(index + 1 < items.len())))
}

/// CREL: each entry holds only its differences from the one before.
fn compact_relocations(relocations: &[Relocation<'_>], symbols: &[u64], out: &mut Encoder) {
    const HAS_ADDENDS: u64 = 4;
    let unused_bits = 64 - 8 * out.encoding.word_size() as u32;
    let shift = relocations.iter().fold(8, |bits, relocation| bits | relocation.offset).trailing_zeros();
    out.uleb((relocations.len() as u64) << 3 | HAS_ADDENDS | u64::from(shift));
    let (mut last_offset, mut last_fields) = (0, [0i64; 3]);
    for (relocation, &symbol) in relocations.iter().zip(symbols) {
        let step = relocation.offset.wrapping_sub(last_offset) << unused_bits >> unused_bits >> shift;
        let fields = [symbol.cast_signed(), relocation.kind.into(), relocation.addend];
        let [symbol, kind, addend] = [0, 1, 2].map(|field| fields[field].wrapping_sub(last_fields[field]));
        let changes = [symbol & 0xffff_ffff, (kind as i32).into(), addend << unused_bits >> unused_bits];
        let changed = changes.iter().rev().fold(0, |bits, &change| bits << 1 | u64::from(change != 0));
        // With the flags below it the step may need 67 bits, so the first byte is written by hand.
        let first = (step & 0xf) << 3 | changed;
        match step >> 4 {
            0 => out.u8(first),
            rest => out.u8(first | 0x80).uleb(rest),
        };
        changes.into_iter().filter(|&change| change != 0).fold(&mut *out, Encoder::sleb);
        (last_offset, last_fields) = (relocation.offset, fields);
    }
}
