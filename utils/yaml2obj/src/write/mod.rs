//! From a [`Description`] to bytes.

mod bodies;
mod headers;
mod image;
mod indices;
mod sections;
mod segments;
mod strings;

use std::ops::RangeInclusive;

use crate::Error;
use crate::description::{Description, Listing, Part, PartKind};
use headers::SectionHeader;
use image::Image;
use indices::Indices;
pub use strings::StringTable;
use strings::Strings;

const TOO_LARGE: &str =
    "the desired output size is greater than permitted. Use the --max-size option to change the limit";

/// Lays the parts out one after another. It goes on after a fault, so that one run reports them all.
struct Writer<'a> {
    file: &'a Description<'a>,
    indices: &'a Indices<'a>,
    strings: &'a Strings<'a>,
    /// For each segment, which parts are in it.
    spans: Vec<Option<RangeInclusive<usize>>>,
    image: Image,
    /// The address that the next allocated section gets, before alignment.
    address: u64,
    faults: Vec<String>,
}

pub fn write(file: &Description<'_>, max_size: u64) -> Result<Vec<u8>, Error> {
    let mut faults = Vec::new();
    let indices = Indices::new(file, &mut faults);
    if !faults.is_empty() {
        return Err(Error::Whole(faults));
    }
    let strings = Strings::new(file, &indices.listed);
    let spans = segments::spans(file, &mut faults);
    let image = Image::new(max_size);
    Writer { file, indices: &indices, strings: &strings, spans, image, address: 0, faults }.write()
}

impl Writer<'_> {
    fn write(mut self) -> Result<Vec<u8>, Error> {
        let (file, encoding) = (self.file, self.file.header.encoding);
        let segments_size = file.segments.len() as u64 * headers::segment_size(encoding);
        self.image.zeros(headers::file_size(encoding) + segments_size);
        let placed: Vec<_> =
            file.parts.iter().enumerate().map(|(index, part)| self.place(index, part)).collect();
        if self.image.overflowed {
            self.faults.push(TOO_LARGE.to_owned());
            return Err(Error::Whole(self.faults));
        }

        let mut table = vec![SectionHeader::default(); self.indices.listed.len()];
        let mut table_offset = 0;
        for (part, header) in file.parts.iter().zip(&placed) {
            match (&part.kind, self.indices.listed_section(&part.name)) {
                (PartKind::Section(section), Some(index)) => {
                    table[index as usize] = header.with(&section.overrides)
                }
                (PartKind::HeaderTable(_), _) => table_offset = header.offset,
                _ => {}
            }
        }
        let mut front = headers::file_header(file, self.indices, table_offset);
        for (index, (segment, span)) in file.segments.iter().zip(self.spans).enumerate() {
            let inside = span.and_then(|span| placed.get(span)).unwrap_or_default();
            segments::encode(index, segment, inside, &mut front, &mut self.faults);
        }
        if !self.faults.is_empty() {
            return Err(Error::Whole(self.faults));
        }
        let mut back = encoding.encoder();
        table.iter().for_each(|header| header.encode(&mut back));
        self.image.overwrite(0, &front.bytes);
        self.image.overwrite(table_offset, &back.bytes);
        Ok(self.image.bytes)
    }

    /// Writes a part. Fills and the header table get a header too, for the segments that hold them.
    fn place(&mut self, index: usize, part: &Part<'_>) -> SectionHeader {
        let encoding = self.file.header.encoding;
        let (pattern, size, alignment) = match &part.kind {
            PartKind::Section(section) => return self.section(index, part, section),
            PartKind::HeaderTable(Listing::Nothing) => return SectionHeader::default(),
            PartKind::HeaderTable(_) => (
                &[][..],
                self.indices.listed.len() as u64 * headers::section_size(encoding),
                encoding.word_size(),
            ),
            PartKind::Fill { pattern, size } => (&pattern[..], *size, 1),
        };
        let offset = self.seek(part.offset, alignment);
        self.image.repeat(pattern, size);
        self.address = self.address.wrapping_add(size);
        SectionHeader { offset, size, alignment: 1, ..SectionHeader::default() }
    }

    /// Pads up to the offset that the document gives, or else to the alignment.
    fn seek(&mut self, offset: Option<u64>, alignment: u64) -> u64 {
        let end = self.image.end();
        let target =
            offset.unwrap_or_else(|| end.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX));
        match target.checked_sub(end) {
            Some(padding) => self.image.zeros(padding),
            None => self.faults.push(format!("the 'Offset' value ({target:#x}) goes backward")),
        }
        self.image.end()
    }

    /// Notes a reference that leads nowhere, and goes on with zero.
    fn resolved(&mut self, index: Result<u64, String>) -> u64 {
        index.map_err(|fault| self.faults.push(fault)).unwrap_or(0)
    }
}
