//! Registers and constants.

use gfxobj_isa::{
    Encoding, File, FloatConstant, Half, Instruction, Kind, Operand, Registers, Role, SourceModifiers,
    Special, Tags, Traits, Type, Value, VgprBanks,
};

use super::{Spelling, Surroundings, immediate};
use crate::Line;
use crate::llvm::names;

pub(super) struct Printer<'a> {
    pub instruction: &'a Instruction,
    pub around: Surroundings,
    pub spelling: Option<Spelling>,
}

impl Printer<'_> {
    /// Writes the operand with what separates it from the last; whether the next one needs a comma.
    #[inline]
    pub fn print(&self, operand: &Operand, needs_comma: bool, line: &mut Line) -> bool {
        line.put_if(needs_comma, b",");
        let value = self.instruction.value(operand);
        if operand.kind == Kind::Endpgm && value == Value::Number(0) {
            return false;
        }
        line.put(b" ");
        if operand.kind == Kind::Branch && self.around.omit_branch_distance {
            return false;
        }
        let is_ordinary = self.instruction.source_modifiers(operand) == SourceModifiers::default()
            && self.around.vgpr_banks == VgprBanks::default()
            && self.spelling.is_none()
            && !operand.tags.has(Tags::OPENS | Tags::CLOSES)
            && operand.allows(value);
        match value {
            Value::Registers(value) if is_ordinary => registers(value, line),
            _ if is_ordinary => self.bare(operand, value, line),
            _ => self.decorated(operand, value, line),
        }
        operand.kind != Kind::Target
    }

    #[inline(never)]
    fn decorated(&self, operand: &Operand, value: Value, line: &mut Line) {
        let value = self.spelling.map_or(value, |spelling| spelling.resized(operand, value));
        let SourceModifiers { neg, abs, sext } = match self.spelling.filter(|_| is_packed_sdwa(operand)) {
            Some(spelling) => SourceModifiers {
                sext: spelling.lost_sext[usize::from(operand.role == Role::Src1)],
                ..SourceModifiers::default()
            },
            None => self.instruction.source_modifiers(operand),
        };
        let is_register = matches!(value, Value::Registers(_) | Value::Special(..));
        // `-1` would be another constant.
        let spells_neg = neg && !abs && !is_register && !self.is_marked(operand, value);
        line.put_if(operand.tags.has(Tags::OPENS), b"[");
        line.put_if(spells_neg, b"neg(");
        line.put_if(neg && !spells_neg, b"-");
        line.put_if(abs, b"|");
        line.put_if(sext, b"sext(");
        self.bare(operand, value, line);
        self.banked(operand, value, line);
        if is_register && !operand.allows(value) && !escapes_complaint(self.instruction, operand, value) {
            line.put(b"/*Invalid register, operand has '");
            line.put_str(&names::register_class(self.instruction, operand, value));
            line.put(b"' register class*/");
        } else if !is_register && operand.tags.has(Tags::NO_INLINE) {
            line.put(b"/*Invalid immediate*/");
        }
        line.put_if(abs, b"|");
        line.put_if(sext || spells_neg, b")");
        line.put_if(operand.tags.has(Tags::CLOSES), b"]");
    }

    /// The register that is really meant, if `s_set_vgpr_msb` has moved it.
    fn banked(&self, operand: &Operand, value: Value, line: &mut Line) {
        if let Value::Registers(low @ Registers { file: File::Vgpr, .. }) = value
            && let offset @ 1.. = self.around.vgpr_banks.offset(operand)
        {
            line.put(b" /*");
            registers(Registers { first: low.first + offset, ..low }, line);
            line.put(b"*/");
        }
    }

    fn bare(&self, operand: &Operand, value: Value, line: &mut Line) {
        match value {
            Value::Registers(_) | Value::Special(..) | Value::Integer(_) => simple(value, operand.ty, line),
            Value::Float(constant) if self.spelling.is_some() || operand.tags.has(Tags::NO_INLINE) => {
                line.put_str(names::float(constant, operand.ty))
            }
            Value::Float(constant) => float(constant, operand.ty, line),
            Value::Literal(bits) => line.put_literal(|line| self.literal(operand, bits, line)),
            Value::Literal64(bits) => line.put_literal(|line| self.literal64(operand, bits, line)),
            Value::Number(number)
                if self.spelling.is_some_and(|spelling| spelling.is_negative)
                    && matches!(operand.kind, Kind::Branch | Kind::Small) =>
            {
                line.signed((number as i16).into())
            }
            Value::Number(number) if operand.kind == Kind::Version && self.spelling.is_some() => {
                line.hex(number.into())
            }
            Value::Number(number) => immediate::print(self.instruction, operand, number, line),
            Value::Off => line.put(b"off"),
            Value::Scattered => {
                for (index, &address) in self.instruction.addresses(operand).iter().enumerate() {
                    line.put_str(if index == 0 { "[" } else { ", " });
                    registers(address, line);
                }
                line.put(b"]");
            }
        }
    }

    /// Whether the text needs `lit` or `lit64`, without which it would assemble to something shorter.
    fn is_marked(&self, operand: &Operand, value: Value) -> bool {
        match (value, self.spelling) {
            (Value::Literal64(..0x1_0000_0000), _) if operand.ty == Type::F64 => true,
            (Value::Literal(_) | Value::Literal64(_), Some(spelling)) => {
                spelling.marks_literal[usize::from(operand.kind == Kind::Constant)]
            }
            (Value::Literal(bits), None) => {
                let may_inline = operand.kind != Kind::Constant
                    && !operand.tags.has(Tags::NO_INLINE)
                    && !matches!(operand.ty, Type::F64 | Type::PkRaw);
                may_inline && Value::inline(bits.into(), operand.ty, self.instruction.family()).is_some()
            }
            (Value::Literal64(bits), None) => bits >> 32 == 0,
            _ => false,
        }
    }

    fn literal(&self, operand: &Operand, word: u32, line: &mut Line) {
        let (ty, bits) = (operand.ty, u64::from(word));
        match ty {
            _ if self.is_marked(operand, Value::Literal(word)) => marked("lit(", bits, line),
            _ if operand.kind == Kind::Constant => line.hex(bits),
            // The literal is the high word.
            Type::F64 => constant(self.instruction, bits << 32, ty, bits, line),
            _ if operand.tags.has(Tags::NO_INLINE) || ty == Type::PkRaw && bits <= 64 => {
                constant(self.instruction, bits, Type::B32, bits, line)
            }
            Type::B16 | Type::F16 => line.hex(bits & 0xffff),
            _ => line.hex(bits),
        }
    }

    fn literal64(&self, operand: &Operand, bits: u64, line: &mut Line) {
        let (high, low) = (bits >> 32, bits & 0xffff_ffff);
        let shown = match operand.ty {
            Type::F64 if low == 0 => high,
            Type::F64 | Type::B64 => bits,
            Type::B16 | Type::F16 => low & 0xffff,
            _ => low,
        };
        if self.is_marked(operand, Value::Literal64(bits)) {
            marked("lit64(", bits, line);
        } else if operand.kind == Kind::Constant {
            line.hex(shown);
        } else {
            constant(self.instruction, bits, operand.ty, shown, line);
        }
    }
}

impl Spelling {
    fn resized(self, operand: &Operand, value: Value) -> Value {
        match (value, self.address_registers) {
            (Value::Registers(range), Some(count)) if operand.kind == Kind::ImageAddress => {
                Value::Registers(Registers { count, ..range })
            }
            _ if operand.tags.has(Tags::MASK) => {
                self.masks[usize::from(operand.tags.has(Tags::READ))].unwrap_or(value)
            }
            _ => value,
        }
    }
}

/// llvm-mc encodes only `neg` and `abs` for such an operand, and echoes only `sext`.
pub(crate) fn is_packed_sdwa(operand: &Operand) -> bool {
    operand.kind == Kind::SdwaSource && operand.tags.has(Tags::PACKED)
}

/// LLVM complains of fewer registers than its assembler refuses.
fn escapes_complaint(instruction: &Instruction, operand: &Operand, value: Value) -> bool {
    let encoding = instruction.form().encoding();
    match value {
        Value::Registers(_) if encoding == Encoding::Mtbuf && operand.role == Role::Addr => true,
        Value::Registers(Registers { file: File::Agpr, .. }) if encoding == Encoding::Ds => {
            let returns =
                instruction.traits().has(Traits::ATOMIC) && instruction.operand(Role::Vdst).is_some();
            returns && !operand.tags.has(Tags::NO_AGPR)
        }
        Value::Special(Special::LdsDirect, _) => {
            operand.tags.has(Tags::MASK)
                || operand.bits() == 9 && !operand.tags.has(Tags::NO_VGPR | Tags::NO_SGPR)
        }
        Value::Special(special, _) if special.is_constant() => true,
        _ => operand.tags.has(Tags::MASK),
    }
}

/// A register or an inline constant.
pub(super) fn simple(value: Value, ty: Type, line: &mut Line) {
    match value {
        Value::Registers(value) => registers(value, line),
        Value::Special(special, count) => line.put_str(special.name(count)),
        Value::Integer(number) => line.signed(number.into()),
        Value::Float(constant) => float(constant, ty, line),
        _ => {}
    }
}

fn marked(opening: &str, bits: u64, line: &mut Line) {
    line.put_str(opening);
    line.hex(bits);
    line.put(b")");
}

#[inline]
pub(crate) fn registers(Registers { file, first, count, half }: Registers, line: &mut Line) {
    const PREFIXES: [([u8; 4], usize); 4] = [(*b"v   ", 1), (*b"a   ", 1), (*b"s   ", 1), (*b"ttmp", 4)];
    let (prefix, length) = &PREFIXES[file as usize];
    line.put_padded(prefix, *length);
    if count == 1 {
        line.decimal(first.into());
        line.put_if(half.is_some(), if half == Some(Half::High) { b".h" } else { b".l" });
    } else {
        line.put(b"[");
        line.decimal(first.into());
        line.put(b":");
        line.decimal(u32::from(first) + u32::from(count) - 1);
        line.put(b"]");
    }
}

fn float(constant: FloatConstant, ty: Type, line: &mut Line) {
    match ty {
        Type::B16 => line.hex(constant.bits(Type::F16)),
        Type::PkRaw => line.hex(constant.bits(Type::F32)),
        _ => line.put_str(names::float(constant, ty)),
    }
}

/// Writes `bits` as the inline constant that has them, or else as `shown` in hex.
pub(super) fn constant(instruction: &Instruction, bits: u64, ty: Type, shown: u64, line: &mut Line) {
    match Value::inline(bits, ty, instruction.family()) {
        Some(Value::Integer(number)) => line.signed(number.into()),
        Some(Value::Float(constant)) => float(constant, ty, line),
        _ => line.hex(shown),
    }
}
