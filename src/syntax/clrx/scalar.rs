//! Scalar arithmetic, program control and scalar memory.

use gfxobj_isa::Kind;

use super::Text;
use super::encoding::{Encoding, LITERAL};
use super::opcode::Float;
use gfxobj_gpu::Architecture::{self, *};

/// From number 1 on, in runs by the architecture that added them.
const HARDWARE_REGISTERS: [(Architecture, &[&str]); 5] = [
    (Gcn1_0, &["mode", "status", "trapsts", "hw_id", "gpr_alloc", "lds_alloc", "ib_sts", "pc_lo", "pc_hi"]),
    (Gcn1_0, &["inst_dw0", "inst_dw1", "ib_dbg0"]),
    (Gcn1_2, &["ib_dbg1"]),
    (
        Gcn1_4,
        &[
            "flush_ib",
            "sh_mem_bases",
            "sq_shader_tba_lo",
            "sq_shader_tba_hi",
            "sq_shader_tma_lo",
            "sq_shader_tma_hi",
        ],
    ),
    (Gcn1_5, &["flat_scr_lo", "flat_scr_hi", "xnack_mask", "pops_packer"]),
];

const MESSAGES: [(Architecture, &[&str]); 3] = [
    (Gcn1_0, &["interrupt", "gs", "gs_done"]),
    (Gcn1_2, &["savewave"]),
    (
        Gcn1_4,
        &[
            "stall_wave_gen",
            "halt_waves",
            "ordered_ps_done",
            "early_prim_dealloc",
            "gs_alloc_req",
            "get_doorbell",
        ],
    ),
];

impl Text<'_> {
    pub(super) fn scalar_arithmetic(&mut self, encoding: Encoding) {
        let shape = self.opcode.shape;
        self.literal = self.words.0[1];
        self.operand(self.bits(16, 7), shape.destination);
        self.operand(self.bits(0, 8), shape.sources[0]);
        self.operand(self.bits(8, 8), shape.sources[1]);
        if shape.immediate.is_some() {
            self.hex_operand(self.bits(8, 8));
        }
        if encoding != Encoding::Sopc {
            self.unused(shape.destination, b" sdst=", self.bits(16, 7));
            self.unused(shape.sources[0], b" ssrc=", self.bits(0, 8));
        }
    }

    pub(super) fn sopk(&mut self) {
        let shape = self.opcode.shape;
        let (register, size) = (self.bits(16, 7), shape.destination.max(shape.sources[0]));
        let sets_register = shape.immediate == Some(Kind::Hwreg) && shape.destination == 0;
        self.operand(register, if sets_register { 0 } else { size });
        self.immediate();
        self.operand(register, if sets_register { size } else { 0 });
        if shape.constant.is_some() {
            self.literal = self.words.0[1];
            self.next().put_literal(false, Float::None);
        }
        self.unused(size, b" sdst=", register);
    }

    pub(super) fn sopp(&mut self) {
        let is_optional = matches!(self.opcode.shape.immediate, None | Some(Kind::Endpgm));
        if !is_optional || self.bits(0, 16) != 0 {
            self.immediate();
        }
    }

    fn hex_operand(&mut self, value: u32) {
        self.next().line.hex(value.into());
    }

    fn immediate(&mut self) {
        let value = self.bits(0, 16);
        self.next();
        match self.opcode.shape.immediate {
            Some(Kind::Branch) => {}
            Some(Kind::Waitcnt) => self.waits(value),
            Some(Kind::Message) => self.message(value),
            Some(Kind::Hwreg) => {
                self.line.put(b"hwreg(");
                self.named(&HARDWARE_REGISTERS, value & 63);
                for number in [value >> 6 & 31, (value >> 11) + 1] {
                    self.line.put(b", ");
                    self.line.decimal(number);
                }
                self.line.put(b")");
            }
            _ => self.line.hex(value.into()),
        }
    }

    /// Tells whether the number has a name.
    fn named(&mut self, runs: &[(Architecture, &[&str])], number: u32) -> bool {
        let mut names = runs.iter().filter(|run| self.since(run.0)).flat_map(|run| run.1);
        let name = number.checked_sub(1).and_then(|index| names.nth(index as usize));
        self.line.put_str(name.unwrap_or(&"@"));
        if name.is_none() {
            self.line.decimal(number);
        }
        name.is_some()
    }

    fn waits(&mut self, value: u32) {
        let high_vm = if self.since(Gcn1_4) { 0xc000 } else { 0 };
        let lgkm = if self.since(Gcn1_5) { 0x3f00 } else { 0xf00 };
        let all = high_vm | lgkm | 0x7f;
        if value & all == all && value != all {
            return self.line.hex(value.into());
        }
        let counters = [
            ("vmcnt(", high_vm | 15, (value & high_vm) >> 10 | value & 15),
            ("expcnt(", 0x70, value >> 4 & 7),
            ("lgkmcnt(", lgkm, (value & lgkm) >> 8),
        ];
        let shown = counters.into_iter().filter(|&(_, mask, _)| value == all || value & mask != mask);
        for (index, (name, _, count)) in shown.enumerate() {
            self.line.put_if(index != 0, b" & ");
            self.line.put_str(name);
            self.line.decimal(count);
            self.line.put(b")");
        }
        self.hex_if(value & !all != 0, b" :", value);
    }

    fn message(&mut self, value: u32) {
        let (message, operation, stream) = (value & 15, value >> 4 & 3, value >> 8 & 3);
        self.line.put(b"sendmsg(");
        let is_named = if message == 15 {
            self.line.put(b"system");
            true
        } else {
            self.named(&MESSAGES, message)
        };
        let mut shown = 15;
        if operation != 0 || stream != 0 || matches!(message, 2 | 3) || !is_named && message != 0 {
            self.line.put(b", ");
            self.line.put_str(["nop", "cut", "emit", "emit-cut"][operation as usize]);
            shown |= 0x30;
            if operation != 0 || stream != 0 {
                self.line.put(b", ");
                self.line.decimal(stream);
                shown |= 0x300;
            }
        }
        self.line.put(b")");
        self.hex_if(value & !shown != 0, b" :", value);
    }

    pub(super) fn smrd(&mut self) {
        let (destination, base) = (self.opcode.shape.destination, self.opcode.shape.sources[0]);
        let (offset, is_immediate) = (self.bits(0, 8), self.bit(8));
        self.operand(self.bits(15, 7), destination);
        self.operand(2 * self.bits(9, 6), base);
        if base != 0 && is_immediate {
            self.hex_operand(offset);
        } else if base != 0 && offset == LITERAL && self.since(Gcn1_1) {
            self.literal = self.words.0[1];
            let fits_field = self.literal <= 255;
            self.next().put_literal(fits_field, Float::None);
        } else {
            self.operand(offset, base.min(1));
        }
        self.unused(destination, b" sdst=", self.bits(15, 7));
        self.unused(base, b" sbase=", self.bits(9, 6));
        self.unused(base, b" offset=", offset);
        self.flag(base == 0 && is_immediate, b" imm=1");
    }

    pub(super) fn smem(&mut self) {
        const NULL: u32 = 125;
        let shape = self.opcode.shape;
        let (data, base) = (self.bits(6, 7), shape.sources[0]);
        let offset = self.bits(32, if self.since(Gcn1_4) { 21 } else { 20 });
        let (is_immediate, register) = match self.architecture {
            Gcn1_5 | Gcn1_5_1 => (true, Some(self.bits(57, 7)).filter(|&code| code != NULL)),
            Gcn1_4 | Gcn1_4_1 if self.bit(14) => (self.bit(17), Some(self.bits(57, 7))),
            _ => (self.bit(17), (!self.bit(17)).then_some(offset & 0xff)),
        };
        if shape.immediate.is_some() {
            self.hex_operand(data);
        }
        self.operand(data, shape.destination);
        self.operand(2 * self.bits(0, 6), base);
        match register {
            _ if base == 0 => {}
            Some(code) => self.operand(code, 1),
            None => self.hex_operand(offset),
        }
        self.flag(self.bit(16), b" glc");
        self.flag(self.since(Gcn1_5) && self.bit(14), b" dlc");
        self.flag(self.since(Gcn1_4) && self.bit(15), b" nv");
        let adds_offset = is_immediate && register.is_some() && (offset != 0 || !self.since(Gcn1_5));
        self.hex_if(base != 0 && adds_offset, b" offset:", offset);
        self.unused(shape.destination + u8::from(shape.immediate.is_some()), b" sdata=", data);
        self.unused(base, b" sbase=", self.bits(0, 6));
        let has_register = self.since(Gcn1_5) && register.is_some_and(|code| code != 0);
        self.hex_if(base == 0 && (offset != 0 || has_register), b" offset=", offset);
        self.flag(base == 0 && is_immediate && !self.since(Gcn1_5), b" imm=1");
    }
}
