//! Operands that are plain numbers, many with a symbolic syntax.

use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{Instruction, Kind, Operand, Type};

use crate::Line;
use crate::llvm::names::{self, Counter, Names};

pub(super) fn print(instruction: &Instruction, operand: &Operand, number: u32, line: &mut Line) {
    let family = instruction.family();
    match operand.kind {
        Kind::Waitcnt => counters(names::wait_counters(family), number, line),
        Kind::SignedHex => signed_hex(number, operand.bits(), line),
        Kind::Delay => delay(family, number, line),
        Kind::Branch | Kind::Endpgm => line.decimal(number),
        Kind::Small if number <= 64 => line.decimal(number),
        Kind::Word => line.put_literal(|line| {
            super::operand::constant(instruction, number.into(), Type::B32, number.into(), line)
        }),
        Kind::Depctr if number & !Counter::all_bits(names::dependency_counters(family)) == 0 => {
            counters(names::dependency_counters(family), number, line);
        }
        Kind::Hwreg => hardware_register(family, number, line),
        Kind::Message => message(family, number, line),
        Kind::Version if number & 0x1f00 == 0 => version(family, number, line),
        Kind::GprIndex if number < 16 => {
            let modes = names::GPR_INDEX_MODES.iter().enumerate().filter(|(bit, _)| number >> bit & 1 != 0);
            line.put(b"gpr_idx(");
            line.put_str(&Vec::from_iter(modes.map(|(_, name)| *name)).join(","));
            line.put(b")");
        }
        Kind::Attribute => {
            line.put(b"attr");
            line.decimal(number >> 2);
            line.put(&[b'.', names::CHANNELS[number as usize & 3]]);
        }
        Kind::Parameter => named_or(names::PARAMETERS, family, number, "invalid_param_", line),
        Kind::Target => named_or(names::EXPORT_TARGETS, family, number, "invalid_target_", line),
        _ => line.hex(number.into()),
    }
}

pub(super) fn sign_extended(number: u32, bits: u32) -> i32 {
    (number << (32 - bits)) as i32 >> (32 - bits)
}

pub(super) fn signed_hex(number: u32, bits: u32, line: &mut Line) {
    let number = sign_extended(number, bits);
    line.put_if(number < 0, b"-");
    line.hex(number.unsigned_abs().into());
}

/// Writes the name of `number`, or else `prefix` and the number.
pub(super) fn named_or(names: Names, family: Family, number: u32, prefix: &str, line: &mut Line) {
    match names.name(number, family) {
        Some(name) => line.put_str(name),
        None => {
            line.put_str(prefix);
            line.decimal(number);
        }
    }
}

/// A counter at its largest value is not waited for. It is left out, unless all are.
fn counters(counters: &[Counter], number: u32, line: &mut Line) {
    let waits_for_none = !number & Counter::all_bits(counters) == 0;
    let mut is_first = true;
    for counter in counters.iter().filter(|counter| waits_for_none || !number & counter.bits != 0) {
        line.put_if(!is_first, b" ");
        line.put_str(counter.name);
        line.put(b"(");
        line.decimal(counter.get(number));
        line.put(b")");
        is_first = false;
    }
}

fn delay(family: Family, number: u32, line: &mut Line) {
    let mut is_first = true;
    for (field, values, complaint) in &names::DELAY_FIELDS {
        if let value @ 1.. = field.get(number) {
            line.put_if(!is_first, b" | ");
            line.put_str(field.name);
            line.put(b"(");
            line.put_str(values.name(value, family).unwrap_or(complaint));
            line.put(b")");
            is_first = false;
        }
    }
    line.put_if(is_first, b"0");
}

fn hardware_register(family: Family, number: u32, line: &mut Line) {
    let (id, offset, width) = (number & 63, number >> 6 & 31, (number >> 11) + 1);
    line.put(b"hwreg(");
    named_or(names::HARDWARE_REGISTERS, family, id, "", line);
    if (offset, width) != (0, 32) {
        numbers(&[offset, width], line);
    }
    line.put(b")");
}

fn numbers(numbers: &[u32], line: &mut Line) {
    for &number in numbers {
        line.put(b", ");
        line.decimal(number);
    }
}

fn message(family: Family, number: u32, line: &mut Line) {
    let (id, operation, stream) = if family.generation() >= Generation::Gfx11 {
        (number & 0xff, 0, 0)
    } else {
        (number & 15, number >> 4 & 7, number >> 8 & 3)
    };
    let operations = names::message_operations(id, family);
    let operation_name = operations.and_then(|operations| operations.name(operation, family));
    let has_stream = names::message_has_stream(id, operation, family);
    let is_valid = if operations.is_some() { operation_name.is_some() } else { operation == 0 }
        && (has_stream || stream == 0);
    match names::MESSAGES.name(id, family) {
        Some(name) if is_valid => {
            line.put(b"sendmsg(");
            line.put_str(name);
            if let Some(operation) = operation_name {
                line.put(b", ");
                line.put_str(operation);
            }
            if has_stream {
                numbers(&[stream], line);
            }
        }
        _ if number == id | operation << 4 | stream << 8 => {
            line.put(b"sendmsg(");
            line.decimal(id);
            numbers(&[operation, stream], line);
        }
        _ => return line.decimal(number),
    }
    line.put(b")");
}

/// An expression of predefined symbols, bracketed from the left.
fn version(family: Family, number: u32, line: &mut Line) {
    let flags = || (13..16).map(|bit| number & 1 << bit).filter(|&flag| flag != 0);
    flags().skip(1).for_each(|_| line.put(b"("));
    named_or(names::VERSIONS, family, number & 0xff, "", line);
    for (index, flag) in flags().enumerate() {
        line.put_if(index > 0, b")");
        line.put(b"|");
        named_or(names::VERSIONS, family, flag, "", line);
    }
}
