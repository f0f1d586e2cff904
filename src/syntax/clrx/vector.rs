//! Vector arithmetic and interpolation.

use gfxobj_isa::{Kind, SourceModifiers};

use super::Text;
use super::encoding::{DPP, DPP8, DPP8_FETCHING_INACTIVE, Encoding, SDWA};
use super::operand::{FIRST_VGPR, VCC};
use gfxobj_gpu::Architecture::*;

const PLAIN: SourceModifiers = SourceModifiers { neg: false, abs: false, sext: false };
const SELECTORS: [&str; 8] = ["byte0", "byte1", "byte2", "byte3", "word0", "word1", "dword", "invalid"];
const WHOLE_WORD: u32 = 6;

/// What the second word of a short instruction is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extension {
    None,
    Sdwa,
    Dpp,
    Dpp8,
}

impl Text<'_> {
    pub(super) fn short_vector(&mut self, encoding: Encoding) {
        let shape = self.opcode.shape;
        self.literal = self.words.0[1];
        let extension = match self.bits(0, 9) {
            SDWA if self.since(Gcn1_2) => Extension::Sdwa,
            DPP if self.since(Gcn1_2) => Extension::Dpp,
            DPP8 | DPP8_FETCHING_INACTIVE if self.since(Gcn1_5) => Extension::Dpp8,
            _ => Extension::None,
        };
        let has_scalars = extension == Extension::Sdwa && self.since(Gcn1_4);
        let code = |number: u32, is_scalar: bool| if is_scalar { number } else { FIRST_VGPR + number };
        let first = match extension {
            Extension::None => self.bits(0, 9),
            _ => code(self.bits(32, 8), has_scalars && self.bit(55)),
        };
        let second = code(self.bits(9, 8), shape.has_scalar_lane || has_scalars && self.bit(63));
        let modifiers = [0, 1].map(|index| match extension {
            Extension::Sdwa => {
                let [sext, neg, abs] = [51, 52, 53].map(|bit| self.bit(bit + 8 * index));
                SourceModifiers { neg, abs, sext }
            }
            Extension::Dpp => {
                SourceModifiers { neg: self.bit(52 + 2 * index), abs: self.bit(53 + 2 * index), sext: false }
            }
            _ => PLAIN,
        });
        let names_mask = has_scalars && encoding == Encoding::Vopc;

        self.operand(code(self.bits(17, 8), shape.has_scalar_destination), shape.destination);
        if shape.writes_mask {
            self.operand(
                if names_mask && self.bit(47) { self.bits(40, 7) } else { VCC },
                self.mask_registers,
            );
        }
        self.source(first, shape.sources[0], modifiers[0]);
        self.constant_at(1);
        let second_size = if shape.constant == Some(1) { 1 } else { shape.sources[1] };
        self.source(second, second_size, modifiers[1]);
        self.constant_at(2);
        if shape.reads_mask {
            self.operand(VCC, self.mask_registers);
        }
        if encoding == Encoding::Vop1 {
            self.unused(shape.destination, b" vdst=", self.bits(17, 8));
            self.unused(shape.sources[0], b" src0=", self.bits(0, 9));
        }
        match extension {
            Extension::None => return,
            Extension::Sdwa => self.sdwa(names_mask, [shape.sources[0], second_size], modifiers),
            Extension::Dpp => self.dpp(),
            Extension::Dpp8 => {
                self.flag(true, b" dpp8:");
                self.list(self.bits(40, 24), 8, 3);
                self.flag(self.bits(0, 9) == DPP8_FETCHING_INACTIVE, b" fi");
            }
        }
        for (index, size) in [shape.sources[0], second_size].into_iter().enumerate() {
            if size == 0 {
                self.numbered_flag(modifiers[index].sext, b" sext", index);
                self.numbered_flag(modifiers[index].neg, b" neg", index);
                self.numbered_flag(modifiers[index].abs, b" abs", index);
            }
        }
    }

    #[inline]
    fn constant_at(&mut self, source: usize) {
        if self.opcode.shape.constant == Some(source) {
            let float = self.opcode.shape.float;
            self.next().put_literal(false, float);
        }
    }

    fn numbered_flag<const N: usize>(&mut self, wanted: bool, name: &[u8; N], index: usize) {
        self.flag(wanted, name);
        self.line.put_if(wanted, &[b'0' + index as u8]);
    }

    /// `[a,b,c]`, from the lowest bits of `value` up.
    fn list(&mut self, value: u32, count: u32, width: u32) {
        for index in 0..count {
            let digit = value >> (index * width) & ((1 << width) - 1);
            self.line.put(&[if index == 0 { b'[' } else { b',' }, b'0' + digit as u8]);
        }
        self.line.put(b"]");
    }

    fn output_modifier(&mut self, value: u32) {
        self.flag(value != 0, [b"      ", b" mul:2", b" mul:4", b" div:2"][value as usize]);
    }

    fn sdwa(&mut self, names_mask: bool, sizes: [u8; 2], modifiers: [SourceModifiers; 2]) {
        let (selector, rest) =
            if names_mask { (WHOLE_WORD, 0) } else { (self.bits(40, 3), self.bits(43, 2)) };
        if !names_mask {
            self.output_modifier(if self.since(Gcn1_4) { self.bits(46, 2) } else { 0 });
            self.flag(self.bit(45), b" clamp");
        }
        let source =
            |index: u32| if sizes[index as usize] == 0 { WHOLE_WORD } else { self.bits(48 + 8 * index, 3) };
        let selection = |selector: u32| (selector != WHOLE_WORD).then(|| SELECTORS[selector as usize]);
        let settings = [
            (" dst_sel:", selection(selector)),
            (" dst_unused:", [None, Some("sext"), Some("preserve"), Some("invalid")][rest as usize]),
            (" src0_sel:", selection(source(0))),
            (" src1_sel:", selection(source(1))),
        ];
        let mut is_implied = modifiers.iter().any(|modifier| modifier.sext);
        for (name, value) in settings {
            if let Some(value) = value {
                self.pad();
                self.line.put_str(name);
                self.line.put_str(value);
                is_implied = true;
            }
        }
        self.flag(!is_implied, b" sdwa");
    }

    fn dpp(&mut self) {
        let (control, is_navi) = (self.bits(40, 9), self.since(Gcn1_5));
        let (name, count) = match control {
            0x100 => ("", None),
            0x101..=0x10f => (" row_shl:", Some(control & 15)),
            0x111..=0x11f => (" row_shr:", Some(control & 15)),
            0x121..=0x12f => (" row_ror:", Some(control & 15)),
            0x130 if !is_navi => (" wave_shl", None),
            0x134 if !is_navi => (" wave_rol", None),
            0x138 if !is_navi => (" wave_shr", None),
            0x13c if !is_navi => (" wave_ror", None),
            0x140 => (" row_mirror", None),
            0x141 => (" row_half_mirror", None),
            0x142 if !is_navi => (" row_bcast15", None),
            0x143 if !is_navi => (" row_bcast31", None),
            0x150..=0x15f if is_navi => (" row_share:", Some(control & 15)),
            0x160..=0x16f if is_navi => (" row_xmask:", Some(control & 15)),
            ..0x100 => (" quad_perm:", None),
            _ => {
                self.hex_if(true, b" dppctrl:", control);
                ("", None)
            }
        };
        self.pad();
        self.line.put_str(name);
        match count {
            Some(count) => self.line.decimal(count),
            None if control < 0x100 => self.list(control, 4, 2),
            None => {}
        }
        self.flag(self.bit(51), b" bound_ctrl");
        self.line.put(b" bank_mask:");
        self.line.decimal(self.bits(56, 4));
        self.line.put(b" row_mask:");
        self.line.decimal(self.bits(60, 4));
        self.flag(is_navi && self.bit(50), b" fi");
    }

    pub(super) fn long_vector(&mut self) {
        let (shape, short) = (self.opcode.shape, self.opcode.short);
        self.literal = self.words.0[2];
        self.has_literal = self.since(Gcn1_5);
        let (destination, codes) = (self.bits(0, 8), [32, 41, 50].map(|low| self.bits(low, 9)));
        let has_carry = shape.has_carry();
        let has_abs = !has_carry && self.opcode.shows_abs;
        let (abs, neg) = (if has_abs { self.bits(8, 3) } else { 0 }, self.bits(61, 3));
        let clamps = if self.since(Gcn1_2) { self.bit(15) } else { has_abs && self.bit(11) };
        let selects = if self.since(Gcn1_4) && !has_carry { self.bits(11, 4) } else { 0 };
        let modifiers = |index: usize| match shape.is_packed {
            true => PLAIN,
            false => SourceModifiers { neg: neg >> index & 1 != 0, abs: abs >> index & 1 != 0, sext: false },
        };
        let mut sizes = shape.sources;

        let vector_destination = if shape.has_scalar_destination { 0 } else { FIRST_VGPR };
        self.operand(vector_destination + destination, shape.destination);
        if shape.writes_mask {
            self.operand(if has_carry { self.bits(8, 7) } else { destination }, self.mask_registers);
        }
        if shape.interpolates {
            if shape.immediate == Some(Kind::Parameter) {
                self.modified(modifiers(1), |text| text.parameter(codes[1]));
            }
            self.source(codes[1], sizes[0], modifiers(1));
            self.attribute(codes[0] & 63, codes[0] >> 6 & 3);
            sizes = [1, 1, sizes[2]];
        } else {
            sizes = if shape.constant.is_some() { [1; 3] } else { sizes };
            self.source(codes[0], sizes[0], modifiers(0));
            self.source(codes[1], sizes[1], modifiers(1));
        }
        match shape.reads_mask {
            true => self.operand(codes[2], self.mask_registers),
            false => self.source(codes[2], sizes[2], modifiers(2)),
        }

        let count = sizes.iter().filter(|&&size| size != 0).count() as u32;
        let source_bits = (1 << count) - 1;
        let is_high = shape.interpolates && codes[0] & 0x100 != 0;
        self.flag(is_high, b" high");
        let stray_selects = selects & 7 & !source_bits != 0;
        if shape.is_packed {
            let high = self.bits(59, 2) | self.bits(14, 1) << 2;
            self.bit_list(" op_sel:", if stray_selects { 0 } else { selects & source_bits }, 0, count);
            self.bit_list(" op_sel_hi:", high & source_bits, source_bits, count);
            self.bit_list(" neg_lo:", neg & source_bits, 0, count);
            self.bit_list(" neg_hi:", abs & source_bits, 0, count);
        } else {
            if !stray_selects {
                self.bit_list(" op_sel:", selects & source_bits | selects >> 3 << count, 0, count + 1);
            }
            self.output_modifier(self.bits(59, 2));
        }
        self.flag(clamps, b" clamp");

        self.unused(shape.destination + u8::from(shape.writes_mask), b" dst=", destination);
        for (index, name) in [" src0=", " vsrc1=", " vsrc2="].into_iter().enumerate() {
            if sizes[index] == 0 {
                if codes[index] != 0 {
                    self.pad();
                    self.line.put_str(name);
                    self.line.hex(codes[index].into());
                }
                self.numbered_flag(abs >> index & 1 != 0, b" abs", index);
                self.numbered_flag(neg >> index & 1 != 0, b" neg", index);
            }
        }
        self.hex_if(stray_selects, b" op_sel=", selects);

        // The mark is needed where the rest would assemble to the short encoding.
        let signs = (abs | neg) & if shape.reads_mask { 3 } else { 7 };
        let is_plain = signs | selects | self.bits(59, 2) == 0 && !clamps && !is_high;
        let takes_scalar = shape.has_scalar_lane || shape.immediate == Some(Kind::Parameter);
        let fits_short = match short {
            None => false,
            Some(Encoding::Vop1) => codes[1] == 0 && codes[2] == 0,
            Some(short) => {
                (codes[1] < FIRST_VGPR) == takes_scalar
                    && codes[2] == if shape.reads_mask { VCC } else { 0 }
                    && (!has_carry || self.bits(8, 7) == VCC)
                    && (short != Encoding::Vopc || destination == VCC)
            }
        };
        self.flag(is_plain && fits_short || shape.constant.is_some(), b" vop3");
    }

    fn bit_list(&mut self, name: &str, bits: u32, default: u32, count: u32) {
        if bits != default {
            self.pad();
            self.line.put_str(name);
            self.list(bits, count, 1);
        }
    }

    pub(super) fn vintrp(&mut self) {
        self.vector_operand(self.bits(18, 8), 1);
        let source = self.bits(0, 8);
        match self.opcode.shape.immediate {
            Some(_) => self.next().parameter(source),
            None => self.vector_operand(source, 1),
        }
        self.attribute(self.bits(10, 6), self.bits(8, 2));
    }

    fn parameter(&mut self, number: u32) {
        let name = ["p10", "p20", "p0"].get(number as usize);
        self.line.put_str(name.unwrap_or(&"invalid_"));
        if name.is_none() {
            self.line.decimal(number);
        }
    }

    fn attribute(&mut self, number: u32, channel: u32) {
        self.next().line.put(b"attr");
        self.line.decimal(number);
        self.line.put(&[b'.', b"xyzw"[channel as usize]]);
    }
}
