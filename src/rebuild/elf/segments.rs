//! The segments that a list of sections implies, and the numbers in a segment's header.

use foldhash::HashMap;
use object::elf::{self, PF_R, PF_W, PF_X};

use super::place::Placement;
use super::{HEADER_SIZE, Image, PAGE, SEGMENT_HEADER_SIZE, SectionRow, SegmentRow};
use crate::rebuild::row::{Id, Named};

impl SectionRow {
    /// Whether only the loader writes to it.
    pub fn is_relro(&self) -> bool {
        let kinds = [elf::SHT_DYNAMIC, elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY, elf::SHT_PREINIT_ARRAY];
        let is_named_so =
            matches!(self.name(), b".got" | b".bss.rel.ro") || self.name().starts_with(b".data.rel.ro");
        self.has(elf::SHF_WRITE) && (self.pads || kinds.contains(&self.kind()) || is_named_so)
    }

    fn permissions(&self) -> u64 {
        let granted = |flag, permission: elf::ProgramFlags| if self.has(flag) { permission.0 } else { 0 };
        (PF_R.0 | granted(elf::SHF_WRITE, PF_W) | granted(elf::SHF_EXECINSTR, PF_X)).into()
    }
}

/// The segments of a file whose source lists none.
pub fn default_segments(image: &Image<'_>) -> Vec<SegmentRow> {
    if image.is_relocatable() {
        return Vec::new();
    }
    let segment = |kind: elf::ProgramType, flags: u64, align, sections: &[&SectionRow]| SegmentRow {
        kind: Named::new(kind.0),
        flags,
        align,
        sections: sections.iter().map(|row| row.id.clone()).collect(),
        ..SegmentRow::default()
    };
    let (read, read_write) = (u64::from(PF_R.0), u64::from(PF_R.0 | PF_W.0));
    let rows = image.sections.iter().map(|section| &section.row);
    let loaded = Vec::from_iter(rows.filter(|row| row.has(elf::SHF_ALLOC)));
    let runs = |belongs: fn(&SectionRow) -> bool| {
        loaded.chunk_by(move |a, b| belongs(a) == belongs(b)).filter(move |run| belongs(run[0]))
    };

    let mut segments = vec![segment(elf::PT_PHDR, read, 8, &[])];
    let shares_segment = |a: &&SectionRow, b: &&SectionRow| {
        (a.permissions(), a.is_relro()) == (b.permissions(), b.is_relro())
            && (a.takes_room() || !b.takes_room())
    };
    if loaded.first().is_none_or(|first| first.permissions() != read) {
        segments.push(segment(elf::PT_LOAD, read, PAGE, &[]));
    }
    segments.extend(
        loaded.chunk_by(shares_segment).map(|run| segment(elf::PT_LOAD, run[0].permissions(), PAGE, run)),
    );
    segments[1].headers = true;
    let dynamic = runs(|row| row.kind() == elf::SHT_DYNAMIC);
    segments.extend(dynamic.map(|run| segment(elf::PT_DYNAMIC, run[0].permissions(), 8, run)));
    let relro = runs(SectionRow::is_relro).take(1);
    segments.extend(relro.map(|run| SegmentRow { pads: true, ..segment(elf::PT_GNU_RELRO, read, 1, run) }));
    let frames = runs(|row| row.name() == b".eh_frame_hdr");
    segments.extend(frames.map(|run| segment(elf::PT_GNU_EH_FRAME, read, 4, run)));
    segments.push(segment(elf::PT_GNU_STACK, read_write, 0, &[]));
    let notes =
        runs(|row| row.kind() == elf::SHT_NOTE).flat_map(|run| run.chunk_by(|a, b| a.align == b.align));
    segments.extend(notes.map(|run| segment(elf::PT_NOTE, read, run[0].align, run)));
    segments
}

impl SegmentRow {
    pub fn is(&self, kind: elf::ProgramType) -> bool {
        self.kind.0 == u64::from(kind.0)
    }

    /// The offset, address, physical address, file size and memory size.
    pub(super) fn extent(
        &self,
        image: &Image<'_>,
        placement: &Placement,
        numbers: &HashMap<&Id, usize>,
    ) -> [u64; 5] {
        let headers_size = SEGMENT_HEADER_SIZE * image.segments.len() as u64;
        let members = self.sections.iter().filter_map(|id| numbers.get(id));
        let members = members.map(|&index| (&image.sections[index].row, &placement.sections[index]));
        let (offset, address) =
            members.clone().next().map_or((0, 0), |(_, first)| (first.offset, first.address));
        let (offset, address, mut file_size) = match () {
            () if self.is(elf::PT_PHDR) => (HEADER_SIZE, HEADER_SIZE, headers_size),
            () if self.headers => (0, address.wrapping_sub(offset), HEADER_SIZE + headers_size),
            () => (offset, address, 0),
        };
        let mut memory_size = file_size;
        for (row, place) in members {
            memory_size = place.address.wrapping_add(place.size).wrapping_sub(address);
            if row.takes_room() {
                file_size = place.offset.wrapping_add(place.size).wrapping_sub(offset);
            }
        }
        if self.pads {
            memory_size = memory_size.wrapping_add(address.wrapping_add(memory_size).wrapping_neg() % PAGE);
        }
        let mut extent = [offset, address, address, file_size, memory_size];
        for (number, &adjustment) in extent.iter_mut().zip(&self.adjust) {
            *number = number.wrapping_add_signed(adjustment);
        }
        extent
    }
}
