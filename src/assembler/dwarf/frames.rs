//! `.eh_frame` and `.debug_frame`.

use object::elf;

use super::frame_directives::{Frame, Pointer};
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
        frames.sort_by_cached_key(|(frame, _)| self.kind_of(frame));
        if self.frames.in_eh_frame {
            let attributes = Attributes::new(elf::SHT_PROGBITS, elf::SHF_ALLOC);
            self.within(".eh_frame", attributes, |this| this.frame_table(&frames, Format::Exceptions));
        }
        if self.frames.in_debug_frame {
            self.within(".debug_frame", Attributes::PLAIN, |this| this.frame_table(&frames, Format::Debug));
        }
        true
    }

    /// Frames of one kind share a CIE.
    fn kind_of(&self, frame: &Frame) -> impl Ord + use<> {
        let named = |pointer: Pointer| (self.symbols.name(pointer.symbol).to_vec(), pointer.encoding);
        (frame.personality.map(named), frame.lsda.map(|lsda| lsda.encoding), frame.common)
    }

    fn frame_table(&mut self, frames: &[(Frame, Location)], format: Format) {
        let header = self.sections.header();
        header.alignment = header.alignment.max(ADDRESS_SIZE as u64);
        let alignment = if format == Format::Debug { ADDRESS_SIZE } else { 4 };
        let mut left = frames.len();
        let share_entry = |a: &Frame, b: &Frame| match format {
            Format::Debug => a.common.return_column == b.common.return_column,
            Format::Exceptions => self.kind_of(a) == self.kind_of(b),
        };
        for frames in Vec::from_iter(frames.chunk_by(|a, b| share_entry(&a.0, &b.0))) {
            let common = self.sections.here();
            self.entry(alignment, |this| this.common_entry(&frames[0].0, format));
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
            put!(self.sections.bytes(), size as u32, frame.lsda.map_or(0, |lsda| lsda.field.size() as u8));
            frame.lsda.into_iter().for_each(|lsda| self.pointer(lsda));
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

    fn common_entry(&mut self, frame: &Frame, format: Format) {
        let Frame { common, personality, lsda, .. } = *frame;
        let out = self.sections.bytes();
        // The ID, the version and the augmentation; in version 4, the sizes of an address and a segment too.
        if format == Format::Debug {
            out.extend_from_slice(b"\xff\xff\xff\xff\x04\0\x08\0");
        } else {
            out.extend_from_slice(b"\0\0\0\0\x01z");
            out.extend(personality.map(|_| b'P').into_iter().chain(lsda.map(|_| b'L')).chain(*b"R"));
            out.extend(common.is_signal.then_some(b'S').into_iter().chain([0]));
        }
        unsigned(WORD, out);
        signed(WORD as i64, out);
        if format == Format::Debug {
            return unsigned(common.return_column, out);
        }
        let size =
            personality.map_or(0, |pointer| 1 + pointer.field.size() as u8) + u8::from(lsda.is_some()) + 1;
        out.extend([common.return_column as u8, size]);
        if let Some(personality) = personality {
            out.push(personality.encoding);
            self.pointer(personality);
        }
        self.sections.bytes().extend(lsda.map(|lsda| lsda.encoding).into_iter().chain([RELATIVE_POINTERS]));
    }

    fn pointer(&mut self, pointer: Pointer) {
        self.emit_field(pointer.field, pointer.symbol.into(), pointer.position);
    }
}
