//! Gives each section its address and its offset.

use gfxobj_limits::rebuild::FILE_SIZE;
use object::elf;

use super::{HEADER_SIZE, Image, PAGE, Role, SECTION_HEADER_SIZE, SEGMENT_HEADER_SIZE, Tables};

const HIGHEST_ADDRESS: u64 = 1 << 62;

#[derive(Clone, Default)]
pub struct Placement {
    pub sections: Vec<Place>,
    pub headers: Place,
    pub file_size: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    /// Where it would be if its row did not say.
    pub usual_address: u64,
    pub usual_offset: u64,
}

/// How a section relates to the loaded segment that holds it.
#[derive(Clone, Copy)]
enum Load {
    Outside,
    /// With the segment's alignment.
    Starts(u64),
    /// With the section before it.
    Follows(usize),
}

fn aligned(value: u64, alignment: u64) -> u64 {
    value.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX)
}

impl Image<'_> {
    pub fn place(&self, tables: &Tables) -> Result<Placement, String> {
        let mut placement =
            Placement { sections: vec![Place::default(); self.sections.len()], ..Placement::default() };
        let writer = self.writer(tables, &placement);
        let size = |index| {
            writer
                .contents(index)
                .map(|bytes| bytes.map_or(self.sections[index].size, |bytes| bytes.len() as u64))
        };
        let sizes = (0..self.sections.len()).map(size).collect::<Result<Vec<_>, _>>()?;
        placement.sections.iter_mut().zip(sizes).for_each(|(place, size)| place.size = size);

        let start = HEADER_SIZE + SEGMENT_HEADER_SIZE * self.segments.len() as u64;
        let loads = self.loads();
        let memory_end = self.assign_addresses(&mut placement, &loads, start);
        self.assign_offsets(&mut placement, &loads, start);
        if placement.file_size > FILE_SIZE || memory_end > HIGHEST_ADDRESS {
            return Err(format!("the object would be larger than {} GiB", FILE_SIZE >> 30));
        }
        Ok(placement)
    }

    fn loads(&self) -> Vec<Load> {
        let numbers = self.section_numbers();
        let mut loads = vec![Load::Outside; self.sections.len()];
        for segment in self.segments.iter().filter(|segment| segment.is(elf::PT_LOAD)) {
            // The null section stands for the headers.
            let mut load =
                if segment.headers { Load::Follows(0) } else { Load::Starts(segment.align.max(1)) };
            for &index in segment.sections.iter().filter_map(|id| numbers.get(id)) {
                loads[index] = std::mem::replace(&mut load, Load::Follows(index));
            }
        }
        loads
    }

    /// Gives the end of the last loaded section.
    fn assign_addresses(&self, placement: &mut Placement, loads: &[Load], mut end: u64) -> u64 {
        let mut stored_end = end;
        for ((section, place), load) in self.sections.iter().zip(&mut placement.sections).zip(loads).skip(1) {
            let row = &section.row;
            if self.is_relocatable() || !row.has(elf::SHF_ALLOC) {
                place.address = row.address.unwrap_or(0);
                continue;
            }
            // A new page at the same place in it lets the file go on without a gap.
            let start = if let Load::Starts(page) = *load {
                aligned(end, page).saturating_add(stored_end % page)
            } else {
                end
            };
            place.usual_address = aligned(start, row.align);
            // Files that are made for tests leave addresses at 0.
            let fits = |&address: &u64| address >= end || address == 0;
            place.address =
                row.address.filter(fits).map_or(place.usual_address, |address| aligned(address, row.align));
            if row.role() == Role::Padding {
                place.size = place.address.wrapping_neg() % PAGE;
            }
            end = end.max(place.address.saturating_add(place.size));
            stored_end = if row.role() == Role::Padding { stored_end } else { end };
        }
        end
    }

    fn assign_offsets(&self, placement: &mut Placement, loads: &[Load], mut end: u64) {
        let numbers = self.section_numbers();
        let mut order = Vec::from_iter(1..self.sections.len());
        let mut ranks = vec![usize::MAX; self.sections.len()];
        for (&index, rank) in self.header.order.iter().filter_map(|id| numbers.get(id)).zip(0..) {
            ranks[index] = rank;
        }
        order.sort_by_key(|&index| ranks[index]);
        order.insert(
            self.header.headers_after.map_or(order.len(), |count| order.len().min(count as usize)),
            0,
        );

        for index in order {
            let (row, Place { address, .. }) = (&self.sections[index].row, placement.sections[index]);
            let usual_offset = match loads[index] {
                _ if index == 0 => aligned(end, 8),
                Load::Starts(page) => end.saturating_add(address.wrapping_sub(end) % page),
                _ if !row.takes_room() && !self.is_relocatable() => end,
                Load::Follows(previous) => {
                    let previous = placement.sections[previous];
                    previous.offset.saturating_add(address.wrapping_sub(previous.address)).max(end)
                }
                Load::Outside => aligned(end, row.align),
            };
            let (place, given) = match index {
                0 => (&mut placement.headers, self.header.headers_offset),
                _ => (&mut placement.sections[index], row.offset),
            };
            if index == 0 {
                place.size = SECTION_HEADER_SIZE * self.sections.len() as u64;
            }
            let is_empty = !row.takes_room() || place.size == 0;
            // A loaded section's offset has to agree with its address.
            let agrees = |offset: u64| match loads[index] {
                _ if is_empty => true,
                Load::Starts(page) => offset >= end && offset % page == address % page,
                Load::Follows(0) | Load::Outside => offset >= end,
                Load::Follows(_) => false,
            };
            place.usual_offset = usual_offset;
            place.offset = given.filter(|&offset| agrees(offset)).unwrap_or(usual_offset);
            end = end.max(place.offset.saturating_add(if row.takes_room() { place.size } else { 0 }));
        }
        placement.file_size = end;
    }
}
