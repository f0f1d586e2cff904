//! Local, buffer, image and flat memory, and export.

use gfxobj_isa::Traits;

use super::Text;
use super::encoding::Encoding;
use gfxobj_gpu::Architecture::*;

#[rustfmt::skip]
const DATA_FORMATS: [&str; 16] = [
    "invalid", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10", "8_8_8_8",
    "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "reserved",
];
const NUMBER_FORMATS: [&str; 8] =
    ["unorm", "snorm", "uscaled", "sscaled", "uint", "sint", "snorm_ogl", "float"];

/// For each `dim`: its name, its coordinates, and its gradients in both directions.
const DIMENSIONS: [(&str, u8, u8); 8] = [
    ("1d", 1, 2),
    ("2d", 2, 4),
    ("3d", 3, 6),
    ("cube", 3, 4),
    ("1d_array", 2, 2),
    ("2d_array", 3, 4),
    ("2d_msaa", 3, 4),
    ("2d_msaa_array", 4, 4),
];

impl Text<'_> {
    pub(super) fn ds(&mut self) {
        let shape = self.opcode.shape;
        let [address, data0, data1, destination] = self.words.0[1].to_le_bytes().map(u32::from);
        self.vector_operand(destination, shape.destination);
        self.vector_operand(address, shape.sources[0]);
        self.vector_operand(data0, shape.sources[1]);
        self.vector_operand(data1, shape.sources[2]);
        if shape.has_two_offsets {
            self.number(b" offset0:", self.bits(0, 8));
            self.number(b" offset1:", self.bits(8, 8));
        } else {
            self.number(b" offset:", self.bits(0, 16));
        }
        self.flag(self.bit(if self.since(Gcn1_2) && !self.since(Gcn1_5) { 16 } else { 17 }), b" gds");
        self.unused(shape.sources[0], b" vaddr=", address);
        self.unused(shape.sources[1], b" vdata0=", data0);
        self.unused(shape.sources[2], b" vdata1=", data1);
        self.unused(shape.destination, b" vdst=", destination);
    }

    pub(super) fn buffer(&mut self, encoding: Encoding) {
        let (shape, is_typed) = (self.opcode.shape, encoding == Encoding::Mtbuf);
        let (has_offset, has_index, tfe) = (self.bit(12), self.bit(13), self.bit(55));
        let is_wide = !self.since(Gcn1_2) && self.bit(15);
        let data = shape.destination.max(shape.sources[1]);
        let resource = u8::from(shape.has_resource);
        if resource == 0 {
            self.pad();
        }
        if data != 0 {
            self.vector_operand(self.bits(40, 8), data + u8::from(tfe));
            self.vector_operand(self.bits(32, 8), if has_offset && has_index || is_wide { 2 } else { 1 });
        }
        self.operand(4 * self.bits(48, 5), 4 * resource);
        self.operand(self.bits(56, 8), resource);
        self.flag(has_offset, b" offen");
        self.flag(has_index, b" idxen");
        self.number(b" offset:", self.bits(0, 12));
        self.flag(self.bit(14), b" glc");
        let has_early_slc = self.since(Gcn1_2) && !self.since(Gcn1_5) && !is_typed;
        self.flag(self.bit(if has_early_slc { 17 } else { 54 }), b" slc");
        self.flag(is_wide, b" addr64");
        self.flag(self.since(Gcn1_5) && self.bit(15), b" dlc");
        self.flag(!is_typed && self.bit(16), b" lds");
        self.flag(tfe, b" tfe");
        if is_typed {
            self.buffer_format();
        }
        self.unused(data, b" vaddr=", self.bits(32, 8));
        self.unused(data, b" vdata=", self.bits(40, 8));
        self.unused(resource, b" srsrc=", self.bits(48, 5));
        self.unused(resource, b" soffset=", self.bits(56, 8));
    }

    fn buffer_format(&mut self) {
        let (data, number) = (self.bits(19, 4) as usize, self.bits(23, 3) as usize);
        if self.since(Gcn1_5) {
            self.number(b" format:", self.bits(19, 7));
        } else if (data, number) != (1, 0) {
            self.line.put(b" format:[");
            self.line.put_str(if data == 1 { "" } else { DATA_FORMATS[data] });
            self.line.put_if(data != 1 && number != 0, b",");
            self.line.put_str(if number == 0 { "" } else { NUMBER_FORMATS[number] });
            self.line.put(b"]");
        }
    }

    pub(super) fn image(&mut self) {
        let (shape, is_navi) = (self.opcode.shape, self.since(Gcn1_5));
        let (mask, tfe, d16) = (self.bits(8, 4), self.bit(16), self.since(Gcn1_2) && self.bit(63));
        let channels = if shape.traits.has(Traits::GATHER) { 4 } else { mask.count_ones().max(1) as u8 };
        let data = if d16 && self.since(Gcn1_4) { channels.div_ceil(2) } else { channels };
        self.vector_operand(self.bits(40, 8), data + u8::from(tfe));
        self.image_address();
        let is_short = self.bit(15) && (is_navi || !self.since(Gcn1_4));
        self.operand(4 * self.bits(48, 5), if is_short { 4 } else { 8 });
        self.operand(4 * self.bits(53, 5), shape.sources[2]);
        if mask != 1 {
            self.line.put(b" dmask:");
            self.line.decimal(mask);
        }
        if is_navi {
            self.line.put(b" dim:");
            self.line.put_str(DIMENSIONS[self.bits(3, 3) as usize].0);
        }
        self.flag(self.bit(12), b" unorm");
        self.flag(is_navi && self.bit(7), b" dlc");
        self.flag(self.bit(13), b" glc");
        self.flag(self.bit(25), b" slc");
        self.flag(is_short, b" r128");
        self.flag(if is_navi { self.bit(62) } else { self.bit(15) && !is_short }, b" a16");
        self.flag(tfe, b" tfe");
        self.flag(self.bit(17), b" lwe");
        self.flag(!is_navi && self.bit(14), b" da");
        self.flag(d16, b" d16");
        self.unused(shape.sources[2], b" ssamp=", self.bits(53, 5));
    }

    fn image_address(&mut self) {
        let (traits, first) = (self.opcode.shape.traits, self.bits(32, 8));
        let extras = [Traits::LEVEL, Traits::BIAS, Traits::COMPARE, Traits::TEXEL_OFFSET];
        let extras = extras.into_iter().filter(|&extra| traits.has(extra)).count() as u8;
        // Before GCN 1.5 nothing says how many there are, and the listing shows the fewest, or four.
        let is_navi = self.since(Gcn1_5);
        let (_, coordinates, gradients) = DIMENSIONS[if is_navi { self.bits(3, 3) as usize } else { 0 }];
        let count = coordinates + extras + if traits.has(Traits::GRADIENTS) { gradients } else { 0 };
        let more_words = if is_navi { self.bits(1, 2) as usize } else { 0 };
        if more_words == 0 {
            return self.vector_operand(first, if is_navi { count } else { count.max(4) });
        }
        let words = self.words.0;
        let more = words[2..][..more_words].iter().flat_map(|word| word.to_le_bytes()).map(u32::from);
        self.next();
        for (index, register) in std::iter::once(first).chain(more).take(count.into()).enumerate() {
            self.line.put(if index == 0 { b"[" } else { b"," });
            self.vgprs(register, 1);
        }
        self.line.put(b"]");
    }

    pub(super) fn flat(&mut self, encoding: Encoding) {
        let (shape, is_navi) = (self.opcode.shape, self.since(Gcn1_5));
        let encoding = if self.opcode.is_legal { encoding } else { Encoding::Flat };
        let (address, data, base) = (self.bits(32, 8), self.bits(40, 8), self.bits(48, 7));
        let no_base = if is_navi { 0x7d } else { 0x7f };
        let tfe = !self.since(Gcn1_4) && self.bit(55);
        let destination = shape.destination;
        self.vector_operand(self.bits(56, 8), destination + u8::from(tfe && destination != 0));
        let (address_size, base_size) = match (encoding, base != no_base) {
            (Encoding::Global, true) => (1, 2),
            (Encoding::Scratch, true) => (0, 1),
            (Encoding::Scratch, false) => (1, 0),
            _ => (2, 0),
        };
        match address_size {
            0 => self.next().line.put(b"off"),
            _ => self.vector_operand(address, address_size),
        }
        self.vector_operand(data, shape.sources[1]);
        match base_size {
            0 if encoding != Encoding::Flat => self.next().line.put(b"off"),
            _ => self.operand(base, base_size),
        }
        let offset = match (self.since(Gcn1_4), encoding, if is_navi { 12 } else { 13 }) {
            (false, ..) => 0,
            (_, Encoding::Flat, width) => self.bits(0, width - 1) as i32,
            (_, _, width) => (self.bits(0, width) as i32) << (32 - width) >> (32 - width),
        };
        if offset != 0 {
            self.line.put(b" inst_offset:");
            self.line.signed(offset);
        }
        self.flag(is_navi && self.bit(12), b" dlc");
        self.flag(self.since(Gcn1_4) && self.bit(13), b" lds");
        self.flag(self.bit(16), b" glc");
        self.flag(self.bit(17), b" slc");
        self.flag(tfe, b" tfe");
        self.flag(self.since(Gcn1_4) && self.bit(55), b" nv");
        self.unused(shape.sources[1], b" vdata=", data);
        self.unused(destination, b" vdst=", self.bits(56, 8));
        self.hex_if(is_navi && encoding == Encoding::Flat && base != no_base, b" saddr=", base);
    }

    pub(super) fn export(&mut self) {
        let (name, number) = match self.bits(4, 6) {
            target @ 0..8 => ("mrt", Some(target)),
            8 => ("mrtz", None),
            9 => ("null", None),
            target @ 12..16 => ("pos", Some(target - 12)),
            target @ 32.. => ("param", Some(target - 32)),
            target => ("ill_", Some(target)),
        };
        self.next().line.put_str(name);
        if let Some(number) = number {
            self.line.decimal(number);
        }
        let (fields, is_compressed) = (self.words.0[1].to_le_bytes(), self.bit(10));
        let mut is_used = [false; 4];
        for channel in 0..4 {
            let field = if is_compressed { channel / 2 } else { channel };
            if self.bit(channel as u32) {
                is_used[field] = true;
                self.vector_operand(fields[field].into(), 1);
            } else {
                self.next().line.put(b"off");
            }
        }
        self.flag(self.bit(11), b" done");
        self.flag(is_compressed, b" compr");
        self.flag(self.bit(12), b" vm");
        for (field, name) in [b" vsrc0=", b" vsrc1=", b" vsrc2=", b" vsrc3="].into_iter().enumerate() {
            self.unused(is_used[field].into(), name, fields[field].into());
        }
    }
}
