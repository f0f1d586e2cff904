//! A section of a host file. One that has to grow moves to the file's end, and its users follow.

use std::collections::HashMap;
use std::ops::Range;

use gfxobj_code_object::{Elf, Section, Segment};
use object::{Endianness, elf};

use super::{Change, PAGE, too_large, zeros_after};
use crate::bytes::{read, write};

const SEGMENT_SIZE: usize = 56;
const SECTION_SIZE: usize = 64;
const ENTRY_SIZE: usize = 24;
/// The section of the wrappers that the runtime is handed, each with the address of a bundle.
const WRAPPERS: &[u8] = b".hipFatBinSegment";
const WRAPPER_MAGIC: u64 = 0x4849_5046;

pub fn section(
    file: &[u8],
    host: &Range<usize>,
    index: usize,
    range: &Range<usize>,
    is_entry: bool,
    change: Change,
) -> Result<Change, String> {
    // Bundles keep their places if they can. A section that is one entry has no table to give its size.
    let excess = change.growth().saturating_sub(zeros_after(file, change.range.end..range.end));
    let change = if is_entry { change } else { change.padded(file, range.end, PAGE) };
    if change.bytes.len() == change.range.len() {
        return Ok(change);
    }
    let parsed = Elf::parse(&file[host.clone()])
        .ok()
        .filter(|elf| elf.header.is_64_bit && elf.header.endianness == Endianness::Little);
    let Some((elf, section)) = parsed.as_ref().and_then(|elf| Some((elf, elf.sections.get(index)?))) else {
        return Err(too_large(
            excess,
            "only the sections of 64-bit little-endian ELF files can change their size",
        ));
    };
    let inner = Change {
        range: change.range.start - range.start..change.range.end - range.start,
        bytes: change.bytes,
    };
    let contents = [
        &file[range.start..][..inner.range.start],
        &inner.bytes,
        &file[range.start + inner.range.end..range.end],
    ]
    .concat();
    let mut mover = Mover { elf, section, inner, bytes: elf.data.to_vec(), address: section.address };
    mover.bytes[section.offset as usize..][..range.len()].fill(0);

    let offset = if elf.is_relocatable() || !section.is_allocated() {
        mover.bytes.len().next_multiple_of(section.alignment.clamp(1, PAGE as u64) as usize)
    } else {
        mover.add_segment(contents.len()).map_err(|reason| too_large(excess, &reason))?
    };
    let header = elf.header.section_table.offset as usize + SECTION_SIZE * index;
    for (field, value) in [(16, mover.address), (24, offset as u64), (32, contents.len() as u64)] {
        write(&mut mover.bytes, header + field, 8, value);
    }
    mover.move_symbols();
    let followers = mover.move_relocations() + mover.move_wrappers();
    if followers == 0 && mover.address != section.address {
        return Err(too_large(
            excess,
            "no wrapper that points at the bundles was found, so they cannot move",
        ));
    }
    mover.bytes.resize(offset, 0);
    mover.bytes.extend_from_slice(&contents);
    Ok(Change { range: host.clone(), bytes: mover.bytes })
}

/// A note segment to give up: by preference one that `PT_GNU_PROPERTY` repeats.
fn spare_note(segments: &[Segment]) -> Option<usize> {
    let is_repeated = |note: &Segment| {
        segments.iter().any(|other| other.kind == elf::PT_GNU_PROPERTY && other.offset == note.offset)
    };
    let notes = segments.iter().enumerate().filter(|(_, segment)| segment.kind == elf::PT_NOTE);
    notes.max_by_key(|(_, note)| is_repeated(note)).map(|(index, _)| index)
}

struct Mover<'a> {
    elf: &'a Elf<'a>,
    section: &'a Section<'a>,
    /// Counted from the section's start.
    inner: Change,
    /// The new file, and the section's address in it.
    bytes: Vec<u8>,
    address: u64,
}

impl Mover<'_> {
    /// Where an address of the old section is now.
    fn moved(&self, address: u64) -> Option<u64> {
        let offset =
            address.checked_sub(self.section.address).filter(|&offset| offset <= self.section.size)?;
        Some(self.address + self.inner.moved(offset as usize) as u64)
    }

    /// Maps the end of the file, and gives the section's offset there.
    fn add_segment(&mut self, size: usize) -> Result<usize, String> {
        let mut segments = self.elf.segments().map_err(|error| error.to_string())?;
        let loads = Vec::from_iter(segments.iter().copied().filter(|segment| segment.kind == elf::PT_LOAD));
        let (&first, &last) = loads.first().zip(loads.last()).ok_or("the file has no loaded segment")?;
        let (length, mut table) = (self.bytes.len() as u64, self.elf.header.segment_table.offset);
        let alignment = loads.iter().map(|load| load.alignment).fold(PAGE as u64, u64::max);
        let end = loads.iter().map(|load| load.address.saturating_add(load.memory_size)).fold(0, u64::max);
        let shift = first.address.wrapping_sub(first.offset);
        if alignment > 1 << 30 || end > 1 << 47 || shift > end {
            return Err("the file's segments are damaged".to_owned());
        }
        let mapped = |kind, offset, address, size, alignment| Segment {
            kind,
            flags: elf::PF_R,
            offset,
            address,
            physical_address: address,
            file_size: size,
            memory_size: size,
            alignment,
        };
        let (mut offset, mut lead) = (length.next_multiple_of(PAGE as u64), 0);
        let mut address = end.next_multiple_of(alignment) + offset % alignment;
        let is_last = self.section.offset + self.section.size == length
            && self.section.address.wrapping_add(self.section.size) == end;
        if is_last && last.offset <= self.section.offset && last.flags == elf::PF_R {
            // An earlier repacking has left it in a segment that can grow.
            (offset, address, lead) = (last.offset, last.address, self.section.offset - last.offset);
            segments.retain(|segment| (segment.kind, segment.address) != (elf::PT_LOAD, last.address));
        } else if let Some(note) = spare_note(&segments) {
            // `strip` breaks a file whose program headers have moved, and no loader needs this one.
            segments.remove(note);
        } else {
            // Older kernels find a program's headers by their offset, as if the first segment went on.
            if segments.iter().any(|segment| segment.kind == elf::PT_INTERP) {
                offset = offset.max(address - shift);
                address = offset + shift;
            }
            let table_size = (SEGMENT_SIZE * (segments.len() + 1)) as u64;
            (table, lead) = (offset, table_size.next_multiple_of(PAGE as u64));
            for segment in segments.iter_mut().filter(|segment| segment.kind == elf::PT_PHDR) {
                *segment = mapped(elf::PT_PHDR, offset, address, table_size, 8);
            }
        }
        let place =
            segments.iter().rposition(|segment| segment.kind == elf::PT_LOAD).map_or(0, |index| index + 1);
        segments.insert(place, mapped(elf::PT_LOAD, offset, address, lead + size as u64, alignment));

        self.bytes.resize((offset + lead) as usize, 0);
        for (segment, at) in segments.iter().zip((table as usize..).step_by(SEGMENT_SIZE)) {
            let kind_and_flags = u64::from(segment.flags.0) << 32 | u64::from(segment.kind.0);
            let Segment { offset, address, physical_address, file_size, memory_size, alignment, .. } =
                *segment;
            let fields =
                [kind_and_flags, offset, address, physical_address, file_size, memory_size, alignment];
            fields
                .into_iter()
                .zip((at..).step_by(8))
                .for_each(|(field, at)| write(&mut self.bytes, at, 8, field));
        }
        write(&mut self.bytes, 32, 8, table);
        write(&mut self.bytes, 56, 2, segments.len() as u64);
        self.address = address + lead;
        Ok((offset + lead) as usize)
    }

    /// The offsets of a table's entries in the file.
    fn entries(&self, table: &Section<'_>) -> impl Iterator<Item = usize> + use<> {
        let (start, count) =
            (table.offset as usize, self.elf.contents(table).unwrap_or_default().len() / ENTRY_SIZE);
        (0..count).map(move |index| start + ENTRY_SIZE * index)
    }

    fn move_symbols(&mut self) {
        for table in self
            .elf
            .sections
            .iter()
            .filter(|section| [elf::SHT_SYMTAB, elf::SHT_DYNSYM].contains(&section.kind))
        {
            for (entry, symbol) in self.entries(table).zip(self.elf.symbols_in(table).unwrap_or_default()) {
                if let (true, Some(start)) =
                    (symbol.section == Some(self.section.index), self.moved(symbol.value))
                {
                    let size = self
                        .moved(symbol.value.saturating_add(symbol.size))
                        .map_or(symbol.size, |end| end - start);
                    write(&mut self.bytes, entry + 8, 8, start);
                    write(&mut self.bytes, entry + 16, 8, size);
                }
            }
        }
    }

    /// Gives how many relocations lead into the section.
    fn move_relocations(&mut self) -> usize {
        let (mut count, mut symbol_tables) = (0, HashMap::new());
        for table in self.elf.sections.iter().filter(|section| section.kind == elf::SHT_RELA) {
            let symbols = symbol_tables
                .entry(table.link)
                .or_insert_with(|| self.elf.symbols_for(table).unwrap_or_default());
            for (entry, relocation) in
                self.entries(table).zip(self.elf.relocations_in(table).unwrap_or_default())
            {
                let base = match symbols.get(relocation.symbol).filter(|_| relocation.symbol != 0) {
                    Some(symbol) if symbol.section == Some(self.section.index) => Some(symbol.value),
                    None if !self.elf.is_relocatable() => None,
                    _ => continue,
                };
                let target = base.unwrap_or(0).wrapping_add_signed(relocation.addend);
                if let Some(moved) = self.moved(target).filter(|_| self.section.contains(target)) {
                    let addend = moved.wrapping_sub(base.and_then(|base| self.moved(base)).unwrap_or(0));
                    write(&mut self.bytes, entry + 16, 8, addend);
                    count += 1;
                }
            }
        }
        count
    }

    /// Updates the wrappers that hold their addresses themselves, and gives how many they are.
    fn move_wrappers(&mut self) -> usize {
        let Some(wrappers) = self.elf.section_by_name(WRAPPERS).filter(|_| !self.elf.is_relocatable()) else {
            return 0;
        };
        let (start, size) = (wrappers.offset as usize, self.elf.contents(wrappers).unwrap_or_default().len());
        let mut count = 0;
        for wrapper in (start..start + size)
            .step_by(8)
            .filter(|&wrapper| read(self.elf.data, wrapper, 4) == Some(WRAPPER_MAGIC))
        {
            let address = read(self.elf.data, wrapper + 8, 8).unwrap_or(0);
            if let Some(moved) = self.moved(address).filter(|_| self.section.contains(address)) {
                write(&mut self.bytes, wrapper + 8, 8, moved);
                count += 1;
            }
        }
        count
    }
}
