//! Registers and constants.

use gfxobj_isa::{
    File, FloatConstant, Half, Instruction, Kind, Operand, Registers, SourceModifiers, Special, Tags, Type,
    Value, VgprBanks,
};

use super::immediate;
use crate::Line;
use crate::llvm::names;

#[inline]
pub(super) fn print(
    instruction: &Instruction,
    operand: &Operand,
    value: Value,
    banks: VgprBanks,
    line: &mut Line,
) {
    let modifiers = instruction.source_modifiers(operand);
    let is_ordinary = modifiers == SourceModifiers::default()
        && banks == VgprBanks::default()
        && !operand.tags.has(Tags::OPENS | Tags::CLOSES)
        && operand.allows(value);
    match value {
        Value::Registers(value) if is_ordinary => registers(value, line),
        _ if is_ordinary => bare(instruction, operand, value, line),
        _ => decorated(instruction, operand, value, banks, line),
    }
}

#[inline(never)]
fn decorated(instruction: &Instruction, operand: &Operand, value: Value, banks: VgprBanks, line: &mut Line) {
    let SourceModifiers { neg, abs, sext } = instruction.source_modifiers(operand);
    let is_register = matches!(value, Value::Registers(_) | Value::Special(..));
    // `-1` would be another constant.
    let spells_neg = neg && !abs && !is_register && !needs_marking(instruction, operand, value);
    line.put_if(operand.tags.has(Tags::OPENS), b"[");
    line.put_if(spells_neg, b"neg(");
    line.put_if(neg && !spells_neg, b"-");
    line.put_if(abs, b"|");
    line.put_if(sext, b"sext(");
    bare(instruction, operand, value, line);
    if let Value::Registers(low @ Registers { file: File::Vgpr, .. }) = value
        && let offset @ 1.. = banks.offset(operand)
    {
        line.put(b" /*");
        registers(Registers { first: low.first + offset, ..low }, line);
        line.put(b"*/");
    }
    if is_register && !operand.allows(value) && !escapes_complaint(operand, value) {
        line.put(b"/*Invalid register, operand has '");
        line.put_str(&names::register_class(instruction, operand, value));
        line.put(b"' register class*/");
    } else if !is_register && operand.tags.has(Tags::NO_INLINE) {
        line.put(b"/*Invalid immediate*/");
    }
    line.put_if(abs, b"|");
    line.put_if(sext || spells_neg, b")");
    line.put_if(operand.tags.has(Tags::CLOSES), b"]");
}

/// LLVM complains of fewer registers than its assembler refuses.
fn escapes_complaint(operand: &Operand, value: Value) -> bool {
    match value {
        Value::Special(Special::LdsDirect, _) => operand.bits() == 9 && !operand.tags.has(Tags::NO_VGPR),
        Value::Special(special, _) if special.is_constant() => true,
        _ => operand.tags.has(Tags::MASK),
    }
}

/// Whether the text would assemble to a shorter encoding without `lit` or `lit64`.
fn needs_marking(instruction: &Instruction, operand: &Operand, value: Value) -> bool {
    match value {
        Value::Literal(_)
            if operand.tags.has(Tags::NO_INLINE) || matches!(operand.ty, Type::F64 | Type::PkRaw) =>
        {
            false
        }
        Value::Literal(bits) => Value::inline(bits.into(), operand.ty, instruction.family()).is_some(),
        Value::Literal64(bits) => bits >> 32 == 0,
        _ => false,
    }
}

fn bare(instruction: &Instruction, operand: &Operand, value: Value, line: &mut Line) {
    match value {
        Value::Registers(value) => registers(value, line),
        Value::Special(special, count) => line.put_str(names::special(special, count)),
        Value::Integer(number) => line.signed(number.into()),
        Value::Float(constant) => float(constant, operand.ty, line),
        Value::Literal(bits) if operand.kind == Kind::Constant => line.hex(bits.into()),
        Value::Literal(bits) => literal(instruction, operand, bits, line),
        Value::Literal64(bits) => literal64(instruction, operand, bits, line),
        Value::Number(number) => immediate::print(instruction, operand, number, line),
        Value::Off => line.put(b"off"),
        Value::Scattered => {
            for (index, &address) in instruction.addresses(operand).iter().enumerate() {
                line.put_str(if index == 0 { "[" } else { ", " });
                registers(address, line);
            }
            line.put(b"]");
        }
    }
}

#[inline]
fn registers(Registers { file, first, count, half }: Registers, line: &mut Line) {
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

fn literal(instruction: &Instruction, operand: &Operand, bits: u32, line: &mut Line) {
    let (ty, bits) = (operand.ty, u64::from(bits));
    if ty == Type::F64 {
        // The literal is the high word.
        return constant(instruction, bits << 32, ty, bits, line);
    }
    if operand.tags.has(Tags::NO_INLINE) || ty == Type::PkRaw && bits <= 64 {
        return constant(instruction, bits, Type::B32, bits, line);
    }
    let is_marked = needs_marking(instruction, operand, Value::Literal(bits as u32));
    line.put_if(is_marked, b"lit(");
    line.hex(if !is_marked && matches!(ty, Type::B16 | Type::F16) { bits & 0xffff } else { bits });
    line.put_if(is_marked, b")");
}

fn literal64(instruction: &Instruction, operand: &Operand, bits: u64, line: &mut Line) {
    let (high, low) = (bits >> 32, bits & 0xffff_ffff);
    let shown = match operand.ty {
        Type::F64 if low == 0 => high,
        Type::F64 | Type::B64 => bits,
        Type::B16 | Type::F16 => low & 0xffff,
        _ => low,
    };
    if needs_marking(instruction, operand, Value::Literal64(bits)) {
        line.put(b"lit64(");
        line.hex(bits);
        line.put(b")");
    } else if operand.kind == Kind::Constant {
        line.hex(shown);
    } else {
        constant(instruction, bits, operand.ty, shown, line);
    }
}
