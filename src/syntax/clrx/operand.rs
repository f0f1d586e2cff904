//! Registers, constants and literals.

use gfxobj_isa::SourceModifiers;

use super::encoding::LITERAL;
use super::opcode::Float;
use super::{Text, float};
use gfxobj_gpu::Architecture::*;

pub(super) const VCC: u32 = 106;
pub(super) const FIRST_VGPR: u32 = 256;

const FLOATS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
const APERTURES: [&str; 5] =
    ["shared_base", "shared_limit", "private_base", "private_limit", "pops_exiting_wave_id"];

/// The text of the plain registers and small integers by operand code, with its length in the top byte.
static SINGLES: [u64; 512] = {
    let mut table = [0; 512];
    let mut code = 0;
    while code < 512 {
        let (letter, mut number) = match code {
            ..102 => (b's', code),
            128..=192 => (0, code - 128),
            256.. => (b'v', code - 256),
            _ => (0, u64::MAX),
        };
        let (mut text, mut length) = (0, 0);
        while number != u64::MAX && (length == 0 || number != 0) {
            (text, length, number) = (text << 8 | (b'0' as u64 + number % 10), length + 1, number / 10);
        }
        if letter != 0 {
            (text, length) = (text << 8 | letter as u64, length + 1);
        }
        table[code as usize] = length << 56 | text;
        code += 1;
    }
    table
};

impl Text<'_> {
    #[inline(always)]
    pub(super) fn vgprs(&mut self, first: u32, count: u8) {
        self.value(FIRST_VGPR + first, count, Float::None);
    }

    /// A range of vector registers wraps around.
    fn range(&mut self, first: u32, count: u8) {
        self.line.put_if(count > 1, b"[");
        self.line.decimal(first);
        if count > 1 {
            self.line.put(b":");
            self.line.decimal((first + u32::from(count) - 1) % 256);
            self.line.put(b"]");
        }
    }

    /// The next operand, unless it takes no registers.
    #[inline(always)]
    pub(super) fn vector_operand(&mut self, first: u32, count: u8) {
        if count != 0 {
            self.next().vgprs(first, count);
        }
    }

    /// The next operand by its operand code, unless it takes no registers.
    #[inline(always)]
    pub(super) fn operand(&mut self, code: u32, count: u8) {
        if count != 0 {
            self.next().value(code, count, Float::None);
        }
    }

    /// As [`operand`](Self::operand), for what a vector instruction reads.
    #[inline(always)]
    pub(super) fn source(&mut self, code: u32, count: u8, modifiers: SourceModifiers) {
        if count != 0 && modifiers == SourceModifiers::default() {
            let float = self.opcode.shape.float;
            self.next().value(code, count, float);
        } else if count != 0 {
            self.modified(modifiers, |text| text.value(code, count, text.opcode.shape.float));
        }
    }

    #[inline]
    pub(super) fn modified(&mut self, modifiers: SourceModifiers, write: impl FnOnce(&mut Self)) {
        self.next().line.put_if(modifiers.sext, b"sext(");
        self.line.put_if(modifiers.neg, b"-");
        self.line.put_if(modifiers.abs, b"abs(");
        write(self);
        self.line.put_padded(b"))", usize::from(modifiers.sext) + usize::from(modifiers.abs));
    }

    #[inline(always)]
    fn value(&mut self, code: u32, count: u8, float: Float) {
        let text = SINGLES[code as usize % SINGLES.len()];
        if (text != 0) & (count == 1) {
            self.line.put_padded(&text.to_le_bytes(), (text >> 56) as usize);
        } else if !(102..FIRST_VGPR).contains(&code) {
            self.line.put(if code >= FIRST_VGPR { b"v" } else { b"s" });
            self.range(code % 256, count);
        } else {
            self.rare_value(code, count, float);
        }
    }

    #[inline]
    fn sgprs(&mut self, first: u32, count: u8) {
        self.line.put(b"s");
        self.range(first, count);
    }

    fn rare_value(&mut self, code: u32, count: u8, float: Float) {
        let first_ttmp = if self.since(Gcn1_4) { 108 } else { 112 };
        match (code, self.architecture) {
            (128..=192, _) => self.line.decimal(code - 128),
            (193..=208, _) => self.line.signed(192 - code as i32),
            (102 | 103, Gcn1_0 | Gcn1_1) | (102..=105, Gcn1_5 | Gcn1_5_1) => self.sgprs(code, count),
            (102 | 103, _) | (104 | 105, Gcn1_1) => self.pair("flat_scratch", code, count),
            (104 | 105, Gcn1_2 | Gcn1_4 | Gcn1_4_1) => self.pair("xnack_mask", code, count),
            (106 | 107, _) => self.pair("vcc", code, count),
            (108..124, _) if code >= first_ttmp => {
                self.line.put(b"ttmp");
                self.range(code - first_ttmp, count);
            }
            (108 | 109, _) => self.pair("tba", code, count),
            (110 | 111, _) => self.pair("tma", code, count),
            (124, _) => self.line.put_str(if count > 1 { "m0&ill!" } else { "m0" }),
            (125, Gcn1_5 | Gcn1_5_1) => self.line.put(b"null"),
            (126 | 127, _) => self.pair("exec", code, count),
            (235..=239, Gcn1_4 | Gcn1_4_1 | Gcn1_5 | Gcn1_5_1) => {
                self.line.put_str(APERTURES[code as usize - 235])
            }
            (240..=248, _) if code != 248 || self.since(Gcn1_2) => {
                self.line.put_str(FLOATS[code as usize - 240]);
                let is_marked = self.style.float_comments && self.style.old_float_literals;
                self.line.put_if(is_marked && float == Float::Half && self.literal_may_be_old(), b"s");
            }
            (251, _) => self.line.put(b"vccz"),
            (252, _) => self.line.put(b"execz"),
            (253, _) => self.line.put(b"scc"),
            (254, _) => self.line.put(b"lds"),
            (LITERAL, _) if !self.has_literal => self.line.put(b"0x0"),
            (LITERAL, _) => self.put_literal((-16..=64).contains(&(self.literal as i32)), float),
            _ => {
                self.line.put(b"ill_");
                self.line.decimal(code);
            }
        }
    }

    /// Only the short encodings had literals to mistake a constant for.
    fn literal_may_be_old(&self) -> bool {
        !self.bit(31)
    }

    fn pair(&mut self, name: &str, code: u32, count: u8) {
        self.line.put_str(name);
        match (count, code % 2) {
            (1, 0) => self.line.put(b"_lo"),
            (1, _) => self.line.put(b"_hi"),
            (_, odd) => self.line.put_if(odd != 0, b"_u!"),
        }
        self.line.put_if(count > 2, b"&ill!");
    }

    /// `is_forced` says that an assembler would choose a shorter encoding for the bare number.
    pub(super) fn put_literal(&mut self, is_forced: bool, float: Float) {
        let (literal, float) = (self.literal, if self.style.float_comments { float } else { Float::None });
        self.line.put_literal(|line| {
            if is_forced {
                line.put(b"lit(");
                line.signed(literal as i32);
                line.put(b")");
            } else {
                line.hex(literal.into());
            }
            let (exponent_bits, fraction_bits, end) = match float {
                Float::None => return,
                Float::Half => (5, 10, b"h */"),
                Float::Single => (8, 23, b"f */"),
            };
            line.put(b" /* ");
            float::put(literal, exponent_bits, fraction_bits, line);
            line.put(end);
        });
    }
}
