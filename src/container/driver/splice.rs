//! Changing the size of some bytes in an ELF file, with all that comes after them.

use std::ops::Range;

use gfxobj_code_object::constants::{SHT_NOBITS, SHT_NULL, SHT_SYMTAB};
use gfxobj_code_object::{Elf, Result};

use super::{Nested, Span};
use crate::bytes::write;

/// No driver aligns anything further, and a damaged file must not ask for gigabytes of padding.
const LARGEST_ALIGNMENT: u64 = 1 << 16;

/// Bytes to replace, with what replaces them.
pub type Edit = (Range<usize>, Vec<u8>);

/// A copy of an ELF file, in which fields as wide as an address are changed.
struct Copy {
    bytes: Vec<u8>,
    is_64_bit: bool,
}

impl Copy {
    fn of(elf: &Elf<'_>) -> Self {
        Self { bytes: elf.data.to_vec(), is_64_bit: elf.header.is_64_bit }
    }

    /// `places` are the field's offsets in its record, in each class.
    fn set(&mut self, record: u64, places: [u64; 2], value: u64) {
        let at = record.saturating_add(places[usize::from(self.is_64_bit)]);
        write(&mut self.bytes, at as usize, if self.is_64_bit { 8 } else { 4 }, value);
    }

    fn set_symbol(&mut self, elf: &Elf<'_>, index: usize, value: u64, size: u64) {
        if let Some(table) = elf.section_by_kind(SHT_SYMTAB) {
            let record = table.offset + index as u64 * if self.is_64_bit { 24 } else { 16 };
            self.set(record, [4, 8], value);
            self.set(record, [8, 16], size);
        }
    }
}

/// Applies edits that do not overlap. One that changes the size must lie within a section.
pub fn apply(file: &[u8], mut edits: Vec<Edit>) -> Result<Vec<u8>> {
    edits.sort_by_key(|edit| edit.0.start);
    let mut file = file.to_vec();
    for (range, bytes) in edits.into_iter().rev() {
        match file.get_mut(range.clone()) {
            Some(old) if old.len() == bytes.len() => old.copy_from_slice(&bytes),
            _ => file = resize(&file, range, &bytes)?,
        }
    }
    Ok(file)
}

/// Gives the symbols that `place` knows another value and size.
pub fn move_symbols(file: &[u8], place: impl Fn(&[u8]) -> Option<(u64, u64)>) -> Result<Vec<u8>> {
    let nested = Nested::parse(Span::of_file(file))?;
    let mut copy = Copy::of(&nested.elf);
    for (index, symbol) in nested.symbols.iter().enumerate() {
        if let Some((value, size)) = place(symbol.name) {
            copy.set_symbol(&nested.elf, index, value, size);
        }
    }
    Ok(copy.bytes)
}

fn resize(file: &[u8], range: Range<usize>, bytes: &[u8]) -> Result<Vec<u8>> {
    let elf = Elf::parse(file)?;
    let (start, end) = (range.start as u64, range.end as u64);
    let holds = |offset: u64, size: u64| start < end && offset <= start && end <= offset.saturating_add(size);
    let home =
        elf.sections.iter().find(|section| section.kind != SHT_NOBITS && holds(section.offset, section.size));
    let home =
        home.ok_or_else(|| Span::of_file(file).damage(start, "the binary has no place for what was added"))?;
    let home_end = home.offset + elf.contents(home)?.len() as u64;
    let later =
        || elf.sections.iter().filter(|section| section.kind != SHT_NULL && section.offset >= home_end);

    // What follows the section moves by a multiple of its alignment, and padding makes up the difference.
    let word_size = if elf.header.is_64_bit { 8 } else { 4 };
    let alignment = later().fold(word_size, |most, section| section.alignment.clamp(most, LARGEST_ALIGNMENT));
    let growth = bytes.len() as i64 - range.len() as i64;
    let padding = (-growth).rem_euclid(alignment as i64);
    let shift = growth + padding;
    let moved = |offset: u64| if offset >= home_end { offset.wrapping_add_signed(shift) } else { offset };
    let moved_address =
        |address: u64| if address > home.address { address.wrapping_add_signed(shift) } else { address };

    let mut copy = Copy::of(&elf);
    let (sections, segments) = (elf.header.section_table, elf.header.segment_table);
    copy.set(0, [28, 32], moved(segments.offset));
    copy.set(0, [32, 40], moved(sections.offset));
    let record = |table: gfxobj_code_object::Table, index: usize| {
        table.offset + index as u64 * u64::from(table.entry_size)
    };
    copy.set(record(sections, home.index), [20, 32], home.size.wrapping_add_signed(growth));
    for section in later() {
        copy.set(record(sections, section.index), [12, 16], moved_address(section.address));
        copy.set(record(sections, section.index), [16, 24], moved(section.offset));
    }
    for (index, segment) in elf.segments()?.into_iter().enumerate() {
        let record = record(segments, index);
        if segment.offset >= home_end {
            copy.set(record, [4, 8], moved(segment.offset));
            copy.set(record, [8, 16], moved_address(segment.address));
        } else if holds(segment.offset, segment.file_size) {
            let growth =
                if segment.offset.saturating_add(segment.file_size) > home_end { shift } else { growth };
            copy.set(record, [16, 32], segment.file_size.wrapping_add_signed(growth));
            if segment.memory_size != 0 {
                copy.set(record, [20, 40], segment.memory_size.wrapping_add_signed(growth));
            }
        }
    }
    // A Catalyst kernel's symbols name nothing in its code, and may be unreadable.
    for (index, symbol) in elf.symbols().unwrap_or_default().iter().enumerate() {
        let offset = home.offset.saturating_add(symbol.value);
        match symbol.section == Some(home.index) {
            true if offset >= end => {
                copy.set_symbol(&elf, index, symbol.value.wrapping_add_signed(growth), symbol.size)
            }
            true if holds(offset, symbol.size) => {
                copy.set_symbol(&elf, index, symbol.value, symbol.size.wrapping_add_signed(growth));
            }
            _ => {}
        }
    }
    let (old, home_end) = (copy.bytes, home_end as usize);
    Ok([&old[..range.start], bytes, &old[range.end..home_end], &vec![0; padding as usize], &old[home_end..]]
        .concat())
}
