//! `.eh_frame` and `.debug_frame`.

use object::elf;

use super::frame_directives::{Common, Frame};
use super::{WORD, signed, unsigned};
use crate::Assembler;
use crate::put;
use crate::sections::{Attributes, Field, Location};

/// A signed 32-bit distance from the field.
const RELATIVE_POINTERS: u8 = 0x1b;
const ADDRESS_SIZE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Exceptions,
    Debug,
}

impl Assembler<'_> {
    pub(super) fn emit_frames(&mut self) -> bool {
        let mut frames = std::mem::take(&mut self.frames.finished);
        if frames.is_empty() {
            return false;
        }
        frames.sort_by_key(|(frame, _)| frame.common);
        if self.frames.in_eh_frame {
            let attributes = Attributes::new(elf::SHT_PROGBITS, elf::SHF_ALLOC);
            self.within(".eh_frame", attributes, |this| this.frame_table(&frames, Format::Exceptions));
        }
        if self.frames.in_debug_frame {
            self.within(".debug_frame", Attributes::PLAIN, |this| this.frame_table(&frames, Format::Debug));
        }
        true
    }

    fn frame_table(&mut self, frames: &[(Frame, Location)], format: Format) {
        let header = self.sections.header();
        header.alignment = header.alignment.max(ADDRESS_SIZE as u64);
        let alignment = if format == Format::Debug { ADDRESS_SIZE } else { 4 };
        let mut left = frames.len();
        let share_entry = |a: &Common, b: &Common| {
            a == b || (format == Format::Debug && a.return_column == b.return_column)
        };
        for frames in frames.chunk_by(|a, b| share_entry(&a.0.common, &b.0.common)) {
            let common = self.sections.here();
            self.entry(alignment, |this| common_entry(frames[0].0.common, format, this.sections.bytes()));
            for (frame, end) in frames {
                left -= 1;
                self.entry(if left == 0 { ADDRESS_SIZE } else { alignment }, |this| {
                    this.frame_entry(frame, *end, common, format)
                });
            }
        }
    }

    fn entry(&mut self, alignment: usize, body: impl FnOnce(&mut Self)) {
        self.with_length(|this| {
            body(this);
            let out = this.sections.bytes();
            out.resize(out.len().next_multiple_of(alignment), 0);
        });
    }

    fn frame_entry(&mut self, frame: &Frame, end: Location, common: Location, format: Format) {
        let start = self.sections.address_of(frame.start).1;
        let size = self.sections.address_of(end).1.saturating_sub(start);
        if format == Format::Debug {
            self.emit_address(Field::Data(4), common, 0);
            self.emit_address(Field::Data(8), frame.start, 0);
            put!(self.sections.bytes(), size);
        } else {
            let back = common.distance_to(self.sections.here()).unwrap_or(0);
            put!(self.sections.bytes(), back as u32);
            self.emit_address(Field::Relative(4), frame.start, 0);
            // No augmentation data follows the size.
            put!(self.sections.bytes(), size as u32, 0u8);
        }
        let mut words = 0;
        for (location, step) in &frame.steps {
            let advance =
                (self.sections.address_of(*location).1.saturating_sub(start) / WORD).saturating_sub(words);
            words += advance;
            let out = self.sections.bytes();
            match advance {
                0 => {}
                1..0x40 => out.push(0x40 | advance as u8),
                0x40..0x100 => out.extend([2, advance as u8]),
                0x100..0x1_0000 => out.extend([3].into_iter().chain((advance as u16).to_le_bytes())),
                _ => out.extend([4].into_iter().chain((advance as u32).to_le_bytes())),
            }
            out.extend_from_slice(step);
        }
    }
}

fn common_entry(common: Common, format: Format, out: &mut Vec<u8>) {
    // The ID, the version and the augmentation; in version 4, the sizes of an address and a segment too.
    out.extend_from_slice(match format {
        Format::Debug => b"\xff\xff\xff\xff\x04\0\x08\0",
        Format::Exceptions if common.is_signal => b"\0\0\0\0\x01zRS\0",
        Format::Exceptions => b"\0\0\0\0\x01zR\0",
    });
    unsigned(WORD, out);
    signed(WORD as i64, out);
    match format {
        Format::Debug => unsigned(common.return_column, out),
        Format::Exceptions => out.extend([common.return_column as u8, 1, RELATIVE_POINTERS]),
    }
}
