//! The debug sections that `.file`, `.loc` and `.cfi_*` make.

mod frame_directives;
mod frames;
mod line_directives;
mod line_program;

pub(crate) use frame_directives::Frames;
pub(crate) use line_directives::LineTable;

use gfxobj_syntax::Position;
use gfxobj_syntax::expression::{Binary, Expression};

use crate::Assembler;
use crate::sections::{Field, Location};

/// Addresses advance in these units.
const WORD: u64 = 4;

impl Assembler<'_> {
    /// Adds the sections, once the code is laid out. False if there are none.
    pub(crate) fn emit_debug_information(&mut self) -> bool {
        self.emit_frames() | self.emit_line_table()
    }

    /// Appends a field that refers to `offset` bytes after `location`.
    fn emit_address(&mut self, field: Field, location: Location, offset: usize) {
        let (section, start) = self.sections.address_of(location);
        let section = Expression::from(self.sections.headers[section].symbol);
        self.emit_field(field, section.binary(Binary::Add, start as i64 + offset as i64), Position(0));
    }

    /// Appends what `body` does, after its length in 32 bits.
    fn with_length(&mut self, body: impl FnOnce(&mut Self)) {
        let start = self.sections.bytes().len();
        self.sections.bytes().extend_from_slice(&[0; 4]);
        body(self);
        let (length, body) = self.sections.bytes()[start..].split_at_mut(4);
        length.copy_from_slice(&(body.len() as u32).to_le_bytes());
    }
}

fn unsigned(value: u64, out: &mut Vec<u8>) {
    crate::layout::leb(value as i64, false, out);
}

fn signed(value: i64, out: &mut Vec<u8>) {
    crate::layout::leb(value, true, out);
}
