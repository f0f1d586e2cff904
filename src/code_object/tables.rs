//! Relocations, notes and the dynamic table.

use object::read::elf::{Crel, CrelIterator, Dyn, NoteIterator};
use object::{Endianness, Pod, elf};

use crate::elf::{Class, by_class};
use crate::{Elf, Error, Result, Section};

/// An entry of a relocation section.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// An address; in a relocatable file, an offset into the section.
    pub offset: u64,
    /// An `R_AMDGPU_` number, in a code object.
    pub kind: u32,
    /// An index into the symbol table that the relocation section links to; 0 for none.
    pub symbol: usize,
    /// 0 in an `SHT_REL` section.
    pub addend: i64,
}

/// An entry of a note section or segment.
#[derive(Clone, Copy, Debug)]
pub struct Note<'data> {
    /// The owner, without its closing zero.
    pub name: &'data [u8],
    /// Its meaning depends on the owner.
    pub kind: u32,
    /// Without padding.
    pub data: &'data [u8],
    /// Where `data` starts in the file.
    pub offset: u64,
}

/// An entry of the dynamic table.
#[derive(Clone, Copy, Debug)]
pub struct DynamicEntry {
    /// `d_tag`.
    pub tag: elf::DynamicTag,
    /// A number or an address, as the tag says.
    pub value: u64,
}

impl<'data> Elf<'data> {
    /// The sections that hold relocations. Each one's `info` is the index of the section that they patch.
    pub fn relocation_sections(&self) -> impl Iterator<Item = &Section<'data>> {
        self.sections
            .iter()
            .filter(|section| [elf::SHT_REL, elf::SHT_RELA, elf::SHT_CREL].contains(&section.kind))
    }

    /// The entries of one relocation section.
    pub fn relocations_in(&self, section: &Section<'_>) -> Result<Vec<Relocation>> {
        by_class!(self, relocations(section))
    }

    /// The notes of all note sections or, in a file without sections, of all note segments.
    /// A damaged note ends its section with an error.
    pub fn notes(&self) -> impl Iterator<Item = Result<Note<'data>>> + use<'data> {
        let mut found = Vec::new();
        let mut read = |bytes, offset, alignment| found.extend(self.notes_in(bytes, offset, alignment));
        for section in self.sections.iter().filter(|section| section.kind == elf::SHT_NOTE) {
            read(self.contents(section), section.offset, section.alignment);
        }
        if self.sections.is_empty() {
            for segment in self.segments().iter().flatten().filter(|segment| segment.kind == elf::PT_NOTE) {
                read(self.segment_contents(segment), segment.offset, segment.alignment);
            }
        }
        found.into_iter()
    }

    /// The notes in the contents of one section or segment, which starts at `offset`.
    pub fn notes_in(
        &self,
        contents: Result<&'data [u8]>,
        offset: u64,
        alignment: u64,
    ) -> Vec<Result<Note<'data>>> {
        let mut found = Vec::new();
        let walked = contents.and_then(|bytes| walk_notes(self, bytes, offset, alignment, &mut found));
        found.extend(walked.err().map(Err));
        found
    }

    /// The dynamic table up to its `DT_NULL`, from its segment or else its section.
    pub fn dynamic_entries(&self) -> Result<Vec<DynamicEntry>> {
        Ok(self.dynamic_table()?.1.into_iter().take_while(|entry| entry.tag != elf::DT_NULL).collect())
    }

    /// Where the dynamic table starts, and all the entries that it has room for.
    pub fn dynamic_table(&self) -> Result<(u64, Vec<DynamicEntry>)> {
        let segment = self.segments()?.into_iter().find(|segment| segment.kind == elf::PT_DYNAMIC);
        let (offset, bytes) = match (segment, self.section_by_kind(elf::SHT_DYNAMIC)) {
            (Some(segment), _) if segment.file_size > 0 => (segment.offset, self.segment_contents(&segment)?),
            (_, Some(section)) => (section.offset, self.contents(section)?),
            _ => (0, &[][..]),
        };
        Ok((offset, by_class!(self, dynamic_entries(bytes))))
    }

    /// The strings that the dynamic table's entries refer to.
    pub fn dynamic_strings(&self, entries: &[DynamicEntry]) -> Option<&'data [u8]> {
        let value = |tag| entries.iter().find(|entry| entry.tag == tag).map(|entry| entry.value);
        let Some(address) = value(elf::DT_STRTAB) else {
            return self
                .contents(self.sections.get(self.section_by_kind(elf::SHT_DYNSYM)?.link as usize)?)
                .ok();
        };
        let segments = self.segments().ok()?;
        let segment = segments.iter().find(|segment| {
            segment.kind == elf::PT_LOAD && address.wrapping_sub(segment.address) < segment.file_size
        })?;
        let rest =
            self.segment_contents(segment).ok()?.get(address.wrapping_sub(segment.address) as usize..)?;
        value(elf::DT_STRSZ).and_then(|size| rest.get(..size as usize)).or(Some(rest))
    }

    pub(crate) fn entries<T: Pod>(&self, section: &Section<'_>) -> Result<&'data [T]> {
        object::pod::slice_from_all_bytes(self.contents(section)?).map_err(|()| {
            let (name, size) = (section.describe(), size_of::<T>());
            Error::at(
                section.offset,
                format!("the size of {name} is not a multiple of its entries' {size} bytes"),
            )
        })
    }
}

fn relocations<C: Class>(elf: &Elf<'_>, section: &Section<'_>) -> Result<Vec<Relocation>> {
    let endianness = elf.header.endianness;
    let convert = |raw: Crel| Relocation {
        offset: raw.r_offset,
        kind: raw.r_type.0,
        symbol: raw.r_sym as usize,
        addend: raw.r_addend,
    };
    match section.kind {
        elf::SHT_REL => {
            let entries = elf.entries::<C::Rel>(section)?.iter();
            Ok(entries.map(|raw| convert(Crel::from_rel(raw, endianness))).collect())
        }
        elf::SHT_CREL => CrelIterator::new(elf.contents(section)?)
            .and_then(|entries| entries.map(|raw| raw.map(convert)).collect())
            .map_err(|error| Error::at(section.offset, error)),
        _ => {
            let entries = elf.entries::<C::Rela>(section)?.iter();
            Ok(entries.map(|raw| convert(Crel::from_rela(raw, endianness, false))).collect())
        }
    }
}

fn walk_notes<'data>(
    elf: &Elf<'data>,
    bytes: &'data [u8],
    start: u64,
    alignment: u64,
    found: &mut Vec<Result<Note<'data>>>,
) -> Result<()> {
    let endianness = elf.header.endianness;
    let mut place = start;
    // Notes are laid out alike in both classes.
    let notes = NoteIterator::<elf::FileHeader64<Endianness>>::new(endianness, alignment, bytes);
    for note in notes.map_err(|error| Error::at(start, error))? {
        let note = note.map_err(|error| Error::at(place, error))?;
        let data = note.desc();
        let offset = start + data.as_ptr().addr().saturating_sub(bytes.as_ptr().addr()) as u64;
        place = (offset + data.len() as u64).next_multiple_of(4);
        found.push(Ok(Note { name: note.name(), kind: note.n_type(endianness).0, data, offset }));
    }
    Ok(())
}

fn dynamic_entries<C: Class>(elf: &Elf<'_>, bytes: &[u8]) -> Vec<DynamicEntry> {
    let endianness = elf.header.endianness;
    let whole = object::pod::slice_from_bytes::<C::Dyn>(bytes, bytes.len() / size_of::<C::Dyn>());
    let entries = whole.map_or(&[][..], |(entries, _)| entries).iter();
    entries
        .map(|raw| DynamicEntry { tag: raw.d_tag(endianness), value: raw.d_val(endianness).into() })
        .collect()
}
