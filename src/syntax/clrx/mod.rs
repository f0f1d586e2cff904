//! The syntax of CLRX, for GCN 1.0 to 1.5.1.
//!
//! CLRX has a text for any bits in a known encoding: it names illegal opcodes, bad operands and the unused
//! fields that are set. So this printer reads an encoding's fields as they stand, and asks the instruction
//! description only what an opcode is called and which operands it has.

mod encoding;
mod float;
mod memory;
mod opcode;
mod operand;
mod scalar;
mod spellings;
mod vector;

use encoding::{Encoding, Layouts, Words};
pub use encoding::{Outline, outline};
use gfxobj_gpu::{Architecture, WaveSize};
use opcode::{Opcode, Opcodes};

use crate::Line;

/// Choices that change an instruction's text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Follows a floating-point literal with its value in a comment.
    pub float_comments: bool,
    /// With comments, marks the inline constants of half-precision instructions as CLRX 0.1.2 needed.
    pub old_float_literals: bool,
}

/// Prints the instructions of one architecture. Reuse it: it remembers the opcodes that it has met.
pub struct Printer {
    architecture: Architecture,
    style: Style,
    layouts: Layouts,
    opcodes: Opcodes,
}

impl Printer {
    /// One that has met no opcode yet.
    pub fn new(architecture: Architecture, style: Style) -> Self {
        Self { architecture, style, layouts: Layouts::new(architecture), opcodes: Opcodes::new(architecture) }
    }

    /// Appends the instruction at the start of `code`, reading zeroes past its end. A branch's text stops
    /// before its label, which is the last operand. [`Line::literal_span`] covers a literal and its comment.
    pub fn print(&mut self, code: &[u8], wave_size: WaveSize, line: &mut Line) {
        let (architecture, words) = (self.architecture, Words::at(code));
        let Some((encoding, number)) = self.layouts.read(words) else {
            line.put(b".int ");
            return line.hex(words.0[0].into());
        };
        let opcode = self.opcodes.get(encoding, number);
        line.put_padded(&opcode.name, opcode.name_length.into());
        let is_narrow = wave_size == WaveSize::Wave32 && architecture >= Architecture::Gcn1_5;
        let mut text = Text {
            line,
            architecture,
            style: self.style,
            words,
            opcode,
            literal: 0,
            has_literal: true,
            mask_registers: if is_narrow { 1 } else { 2 },
            gap: Gap::AfterName,
        };
        match encoding {
            Encoding::Sop1 | Encoding::Sop2 | Encoding::Sopc => text.scalar_arithmetic(encoding),
            Encoding::Sopk => text.sopk(),
            Encoding::Sopp => text.sopp(),
            Encoding::Smrd => text.smrd(),
            Encoding::Smem => text.smem(),
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc => text.short_vector(encoding),
            Encoding::Vop3 | Encoding::Vop3p => text.long_vector(),
            Encoding::Vintrp => text.vintrp(),
            Encoding::Ds => text.ds(),
            Encoding::Mubuf | Encoding::Mtbuf => text.buffer(encoding),
            Encoding::Mimg => text.image(),
            Encoding::Flat | Encoding::Scratch | Encoding::Global => text.flat(encoding),
            Encoding::Exp => text.export(),
        }
    }
}

/// What has been written last, which decides the separator before the next piece.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    AfterName,
    AfterOperand,
}

/// One instruction on its way to text.
struct Text<'a> {
    line: &'a mut Line,
    architecture: Architecture,
    style: Style,
    words: Words,
    opcode: &'a Opcode,
    /// What operand code 255 stands for.
    literal: u32,
    /// False in an encoding without room for one.
    has_literal: bool,
    mask_registers: u8,
    gap: Gap,
}

impl Text<'_> {
    const NAME_COLUMNS: usize = 16;

    /// `count` bits from bit `low` of the first two words.
    #[inline]
    fn bits(&self, low: u32, count: u32) -> u32 {
        self.words.bits(low, count)
    }

    #[inline]
    fn bit(&self, index: u32) -> bool {
        self.bits(index, 1) != 0
    }

    #[inline]
    fn since(&self, architecture: Architecture) -> bool {
        self.architecture >= architecture
    }

    /// Fills the mnemonic's columns but for the last, if nothing has followed it yet.
    #[inline]
    fn pad(&mut self) {
        if self.gap == Gap::AfterName {
            let spaces = (Self::NAME_COLUMNS - 1).saturating_sub(self.opcode.name_length.into());
            self.line.put_padded(&[b' '; Self::NAME_COLUMNS], spaces);
            self.gap = Gap::AfterOperand;
        }
    }

    /// Starts an operand.
    #[inline(always)]
    fn next(&mut self) -> &mut Self {
        if std::mem::replace(&mut self.gap, Gap::AfterOperand) == Gap::AfterOperand {
            self.line.put(b", ");
        } else {
            let spaces = Self::NAME_COLUMNS.saturating_sub(self.opcode.name_length.into()).max(1);
            self.line.put_padded(&[b' '; Self::NAME_COLUMNS], spaces);
        }
        self
    }

    /// `name` starts with its space, here and below.
    #[inline]
    fn flag<const N: usize>(&mut self, wanted: bool, name: &[u8; N]) {
        if wanted {
            self.pad();
            self.line.put(name);
        }
    }

    /// A modifier in decimal, unless it is zero.
    #[inline]
    fn number<const N: usize>(&mut self, name: &[u8; N], value: u32) {
        if value != 0 {
            self.flag(true, name);
            self.line.decimal(value);
        }
    }

    #[inline]
    fn hex_if<const N: usize>(&mut self, wanted: bool, name: &[u8; N], value: u32) {
        if wanted {
            self.flag(true, name);
            self.line.hex(value.into());
        }
    }

    /// Shows a field that has no operand, which `registers` being zero says, if it is set.
    #[inline]
    fn unused<const N: usize>(&mut self, registers: u8, name: &[u8; N], value: u32) {
        self.hex_if(registers == 0 && value != 0, name, value);
    }
}
