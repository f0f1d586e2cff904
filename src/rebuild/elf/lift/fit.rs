//! Adds to an image whatever it takes for the writer to give the original: orders, offsets and fillers.

use gfxobj_code_object::Segment;
use gfxobj_limits::rebuild::STRAY_SIZE;
use object::elf;

use super::{Lifter, offset_in};
use crate::bytes::number;
use crate::rebuild::elf::*;
use crate::rebuild::fingerprint::checksum;
use crate::rebuild::row::{Named, Text};

/// The bytes in one `.gfxobj_filler`.
const FILLER_SIZE: usize = 64;

/// Where the file has the names of sections, of symbols in both tables, and of the dynamic table.
struct NameOffsets {
    sections: Vec<u64>,
    symbols: Vec<[Option<u64>; 2]>,
    dynamic: Vec<Option<u64>>,
}

impl Lifter<'_, '_> {
    pub(super) fn fit(&mut self) -> Result<Placement, String> {
        let tables = self.fit_tables();
        self.fit_relocations(&tables);
        let placement = self.fit_places(&tables)?;
        if placement.file_size > self.object.data.len() as u64 {
            return Err(
                "source cannot describe its layout: its offsets and alignments need a longer file".to_owned()
            );
        }
        for section in &self.object.sections[1..] {
            let row = &self.image.sections[section.index].row;
            let usual = match row.role() {
                Role::Symbols(_) => self.image.writer(&tables, &placement).usual_info(row),
                _ if row.target.is_some() || row.signature.is_some() => section.info.into(),
                _ => 0,
            };
            self.image.sections[section.index].row.info =
                Some(section.info.into()).filter(|&info| info != usual);
        }
        if !self.image.gives(self.object.data, &tables, &placement)? {
            self.fit_fillers(&self.image.write(&tables, &placement)?)?;
            let written = self.image.write(&tables, &placement)?;
            if written != self.object.data {
                let same = written
                    .iter()
                    .zip(self.object.data)
                    .take_while(|(made, original)| made == original)
                    .count() as u64;
                let part = self.object.sections.iter().find(|section| {
                    same.wrapping_sub(section.offset) < self.bytes(section.index).len() as u64
                });
                let part = part.map_or("its headers".to_owned(), |section| section.describe());
                return Err(format!("at offset {same:#x}: source cannot describe {part}"));
            }
        }
        Ok(placement)
    }

    fn sections_as(&self, role: Role) -> Vec<usize> {
        (0..self.image.sections.len())
            .filter(|&index| self.image.sections[index].row.role() == role)
            .collect()
    }

    /// Tries the usual way for each table first, and then ever more explicit ones.
    fn fit_tables(&mut self) -> Tables {
        let section_names = self.bytes(self.object.header.names_index.into());
        let offsets = NameOffsets {
            sections: self
                .object
                .sections
                .iter()
                .map(|section| offset_in(section_names, section.name))
                .collect(),
            symbols: self
                .image
                .symbols
                .iter_mut()
                .map(|symbol| [symbol.row.name_at.take(), symbol.row.dynamic_name_at.take()])
                .collect(),
            dynamic: self.image.dynamic.iter_mut().map(|row| row.string_at.take()).collect(),
        };
        let mut tables = Tables::new(&self.image);
        for round in 0..3 {
            if !(self.fit_strings(&tables, &offsets)
                | self.fit_orders(&tables)
                | self.fit_hashes(&tables, round))
                && round != 1
            {
                break;
            }
            tables = Tables::new(&self.image);
        }
        tables
    }

    fn fit_strings(&mut self, tables: &Tables, offsets: &NameOffsets) -> bool {
        let mut changed = false;
        for index in self.sections_as(Role::Strings) {
            let id = self.image.sections[index].row.id.clone();
            let serves = |role| {
                self.image
                    .sections
                    .iter()
                    .any(|user| user.row.role() == role && user.row.link.as_ref() == Some(&id))
            };
            let names_sections = self.image.header.names == id;
            let [statics, dynamics, dynamic] =
                [Role::Symbols(Table::Static), Role::Symbols(Table::Dynamic), Role::Dynamic].map(serves);
            let agree = |which: usize, made: &[u32]| {
                offsets
                    .symbols
                    .iter()
                    .zip(made)
                    .all(|(at, &made)| at[which].is_none_or(|at| at == u64::from(made)))
            };
            if tables.bytes.get(&index).is_some_and(|made| made == self.bytes(index))
                && (!names_sections
                    || offsets
                        .sections
                        .iter()
                        .zip(&tables.section_names)
                        .all(|(&at, &made)| at == u64::from(made)))
                && (!statics || agree(0, &tables.statics.names))
                && (!dynamics || agree(1, &tables.dynamics.names))
            {
                continue;
            }
            changed = true;
            let style = &mut self.image.sections[index].row.strings;
            *style = if *style == Strings::Appended { Strings::Merged } else { Strings::Given };
            if *style == Strings::Merged {
                continue;
            }
            for (section, &at) in
                self.image.sections.iter_mut().zip(&offsets.sections).skip(1).filter(|_| names_sections)
            {
                section.row.name_at = Some(at);
            }
            for (symbol, at) in self.image.symbols.iter_mut().zip(&offsets.symbols) {
                symbol.row.name_at = symbol.row.name_at.or(at[0].filter(|_| statics));
                symbol.row.dynamic_name_at = symbol.row.dynamic_name_at.or(at[1].filter(|_| dynamics));
            }
            for (row, &at) in self.image.dynamic.iter_mut().zip(&offsets.dynamic).filter(|_| dynamic) {
                row.string_at = at;
            }
        }
        changed
    }

    fn fit_orders(&mut self, tables: &Tables) -> bool {
        let mut changed = false;
        for (table, entries) in [Table::Static, Table::Dynamic].into_iter().zip(&self.entries) {
            let Some(&index) = self.sections_as(Role::Symbols(table)).first() else { continue };
            if tables.symbols(table).order != *entries {
                let symbols = entries.iter().map(|&symbol| &self.image.symbols[symbol]);
                let row = &mut self.image.sections[index].row;
                row.symbols = symbols.clone().map(|symbol| symbol.row.id.clone()).collect();
                row.unsorted = !symbols.is_sorted_by_key(|symbol| !symbol.is_local());
                changed = true;
            }
        }
        changed
    }

    fn fit_hashes(&mut self, tables: &Tables, round: usize) -> bool {
        let mut changed = false;
        for index in [self.sections_as(Role::Hash), self.sections_as(Role::GnuHash)].concat() {
            let original = self.bytes(index);
            let Some(made) = tables.bytes.get(&index).filter(|made| *made != original) else { continue };
            let row = &mut self.image.sections[index].row;
            if round == 0 {
                row.buckets = original.get(..4).filter(|&count| made.get(..4) != Some(count)).map(number);
            } else {
                row.stands_for = row.stands_for.or(Some(checksum(made)));
            }
            changed = true;
        }
        changed
    }

    fn fit_relocations(&mut self, tables: &Tables) {
        for (index, entries) in &self.relocation_entries {
            let first = entries.iter().min().copied().unwrap_or(0);
            let order = Vec::from_iter(entries.iter().map(|entry| (entry - first) as u64));
            if order != self.image.usual_order(&self.image.relocations[first..first + entries.len()], tables)
            {
                self.image.sections[*index].row.order = order;
            }
        }
    }

    fn fit_places(&mut self, tables: &Tables) -> Result<Placement, String> {
        let object = self.object;
        let segments = object.segments().map_err(|error| error.to_string())?;
        let usual = default_segments(&self.image);
        self.image.segments = segments.iter().map(|segment| self.segment(segment, &usual)).collect();

        let mut in_file = Vec::from_iter(&object.sections[1..]);
        let has_bytes = |section: &&gfxobj_code_object::Section<'_>| !self.bytes(section.index).is_empty();
        if !in_file.iter().copied().filter(has_bytes).is_sorted_by_key(|section| section.offset) {
            in_file.sort_by_key(|section| (section.offset, has_bytes(section)));
            self.image.header.order =
                in_file.iter().map(|section| self.image.sections[section.index].row.id.clone()).collect();
        }
        let headers_offset = self.object.header.section_table.offset;
        let later = in_file
            .iter()
            .position(|section| section.offset > headers_offset && !self.bytes(section.index).is_empty());
        (self.image.header.headers_after, self.image.header.headers_offset) =
            (later.map(|count| count as u64), Some(headers_offset));
        for (section, original) in self.image.sections.iter_mut().zip(&object.sections).skip(1) {
            (section.row.address, section.row.offset) = (Some(original.address), Some(original.offset));
        }

        let placement = self.image.place(tables)?;
        for (section, place) in self.image.sections.iter_mut().zip(&placement.sections) {
            section.row.address.take_if(|address| *address == place.usual_address);
            section.row.offset.take_if(|offset| *offset == place.usual_offset);
        }
        self.image.header.headers_offset.take_if(|offset| *offset == placement.headers.usual_offset);
        let numbers = self.image.section_numbers();
        let extents = Vec::from_iter(
            self.image.segments.iter().map(|row| row.extent(&self.image, &placement, &numbers)),
        );
        for ((row, segment), made) in self.image.segments.iter_mut().zip(&segments).zip(extents) {
            let original = [
                segment.offset,
                segment.address,
                segment.physical_address,
                segment.file_size,
                segment.memory_size,
            ];
            if original != made {
                row.adjust = original
                    .iter()
                    .zip(made)
                    .map(|(original, made)| original.wrapping_sub(made).cast_signed())
                    .collect();
            }
        }
        Ok(placement)
    }

    fn segment(&self, segment: &Segment, usual: &[SegmentRow]) -> SegmentRow {
        let is_inside = |section: &&gfxobj_code_object::Section<'_>| {
            let (start, size) = match section.is_allocated() {
                true => (section.address.wrapping_sub(segment.address), segment.memory_size),
                false if segment.kind == elf::PT_NOTE => {
                    (section.offset.wrapping_sub(segment.offset), segment.file_size)
                }
                false => return false,
            };
            let takes_empty = segment.kind == elf::PT_LOAD;
            start <= size && section.size <= size - start && (section.size != 0 || takes_empty)
        };
        let members = Vec::from_iter(self.object.sections[1..].iter().filter(is_inside));
        let end = segment.address.wrapping_add(segment.memory_size);
        let mut row = SegmentRow {
            kind: Named::new(segment.kind.0),
            flags: segment.flags.0.into(),
            align: segment.alignment,
            headers: segment.kind == elf::PT_LOAD && segment.offset == 0 && segment.file_size != 0,
            sections: members.iter().filter_map(|section| self.id(section.index)).collect(),
            pads: segment.kind == elf::PT_GNU_RELRO && end.is_multiple_of(PAGE),
            adjust: Vec::new(),
        };
        // An empty section at a segment's edge could be taken either way.
        let is_alike = |other: &&SegmentRow| {
            other.kind == row.kind && row.sections.starts_with(&other.sections) && !other.sections.is_empty()
        };
        if let Some(other) = usual.iter().find(is_alike)
            && members[other.sections.len()..].iter().all(|section| section.size == 0)
        {
            row.sections.clone_from(&other.sections);
        }
        row
    }

    fn fit_fillers(&mut self, written: &[u8]) -> Result<(), String> {
        let original = self.object.data;
        let mut offset = 0;
        while let Some(same) = (offset..original.len()).position(|at| written.get(at) != original.get(at)) {
            offset += same;
            let end = if offset < written.len() { written.len() } else { original.len() }.min(original.len());
            let bytes = &original[offset..end.min(offset + FILLER_SIZE)];
            let length = (0..bytes.len())
                .rfind(|&at| written.get(offset + at) != bytes.get(at))
                .map_or(1, |last| last + 1);
            self.image
                .fillers
                .push(FillerRow { offset: offset as u64, bytes: Text(bytes[..length].to_vec()) });
            offset += length;
            if self.image.fillers.len() * FILLER_SIZE > STRAY_SIZE {
                return Err(format!("more than {} MiB of the file belongs to no section", STRAY_SIZE >> 20));
            }
        }
        Ok(())
    }
}
