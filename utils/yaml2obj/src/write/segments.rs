//! Program headers.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use object::elf::SHT_NOBITS;

use super::headers::SectionHeader;
use crate::description::{Description, Segment};
use crate::encoder::Encoder;

/// For each segment, the indices of the parts in it.
pub fn spans(file: &Description<'_>, faults: &mut Vec<String>) -> Vec<Option<RangeInclusive<usize>>> {
    let parts: HashMap<&str, usize> = file.parts.iter().map(|part| &*part.name).zip(0..).collect();
    let span = |(index, segment): (usize, &Segment<'_>)| {
        let [first_name, last_name] = segment.span?;
        let [first, last] = [(first_name, "FirstSec"), (last_name, "LastSec")].map(|(name, key)| {
            let found = parts.get(name).copied().filter(|_| !name.is_empty());
            if found.is_none() {
                faults.push(format!(
                    "unknown section or fill referenced: '{name}' by the '{key}' key of the program header with \
                     index {index}"
                ));
            }
            found
        });
        if first? > last? {
            faults.push(format!(
                "program header with index {index}: the section index of {first_name} is greater than the index \
                 of {last_name}"
            ));
        }
        Some(first?..=last?)
    };
    file.segments.iter().enumerate().map(span).collect()
}

/// Appends the header of a segment that holds the parts `inside`.
pub fn encode(
    index: usize,
    segment: &Segment<'_>,
    inside: &[SectionHeader],
    out: &mut Encoder,
    faults: &mut Vec<String>,
) {
    // Unlike LLVM's other messages, these count from 1.
    let index = index + 1;
    if !inside.is_sorted_by_key(|part| part.offset) {
        faults.push(format!(
            "sections in the program header with index {index} are not sorted by their file offset"
        ));
    }
    let start = inside.first().map(|part| part.offset);
    let offset = segment.offset.or(start).unwrap_or(0);
    if let Some(start) = start.filter(|&start| start < offset) {
        faults.push(format!(
            "'Offset' for segment with index {index} must be less than or equal to the minimum file offset of all \
             included sections ({start:#x})"
        ));
    }
    let end_in_memory = |part: &SectionHeader| part.offset.wrapping_add(part.size);
    let end_in_file =
        |part: &SectionHeader| if part.kind == SHT_NOBITS { part.offset } else { end_in_memory(part) };
    let file_end = inside.last().map_or(offset, end_in_file);
    let memory_end = inside.iter().map(end_in_memory).fold(offset, u64::max);

    out.u32(segment.kind);
    if out.encoding.is_64 {
        out.u32(segment.flags);
    }
    out.word(offset).word(segment.virtual_address).word(segment.physical_address);
    out.word(segment.file_size.unwrap_or(file_end.wrapping_sub(offset)));
    out.word(segment.memory_size.unwrap_or(memory_end - offset));
    if !out.encoding.is_64 {
        out.u32(segment.flags);
    }
    out.word(segment.alignment.unwrap_or(inside.iter().map(|part| part.alignment).fold(1, u64::max)));
}
