//! What follows the operands.

use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{Instruction, Modifier, ModifierName, Style};

use super::immediate::{named_or, sign_extended, signed_hex};
use crate::Line;
use crate::llvm::names::{self, DppControl};

pub(super) fn print(instruction: &Instruction, modifier: &Modifier, value: u32, line: &mut Line) {
    let family = instruction.family();
    line.put(b" ");
    match modifier.style {
        Style::Output => return line.put_str(names::OUTPUT_SCALES[value as usize & 3]),
        Style::Dpp => return dpp_control(instruction, value, line),
        _ => line.put_str(modifier.name.name()),
    }
    line.put_if(modifier.style != Style::Flag, b":");
    match modifier.style {
        Style::Flag | Style::Output | Style::Dpp => {}
        Style::Number => line.decimal(value),
        Style::Byte if value <= 10 => line.decimal(value),
        Style::Hex | Style::Byte => line.hex(value.into()),
        Style::Signed => line.signed(sign_extended(value, modifier.bits())),
        Style::SignedHex => signed_hex(value, modifier.bits(), line),
        Style::List => list(value, modifier.bits(), 1, line),
        Style::Lanes => list(value, 8, 3, line),
        Style::Symbol => named_or(names::modifier_values(modifier.name), family, value, "", line),
        Style::Swizzle => swizzle(family, value, line),
        Style::Format => buffer_format(family, value, line),
        Style::Hint => hint(instruction, value, line),
    }
}

fn list(value: u32, count: u32, bits: u32, line: &mut Line) {
    line.put(b"[");
    items(value, count, bits, line);
    line.put(b"]");
}

fn items(value: u32, count: u32, bits: u32, line: &mut Line) {
    for index in 0..count {
        line.put_if(index > 0, b",");
        line.put(&[b'0' + (value >> (bits * index) & ((1 << bits) - 1)) as u8]);
    }
}

fn dpp_control(instruction: &Instruction, value: u32, line: &mut Line) {
    let family = instruction.family();
    if names::is_double_precision_dpp(instruction) && !names::ROW_BROADCAST.contains(&value) {
        line.put(b" /* DP ALU dpp only supports ");
        line.put_str(if family.generation() >= Generation::Gfx12 { "row_share" } else { "row_newbcast" });
        return line.put(b" */");
    }
    if value < 0x100 {
        line.put(b"quad_perm:");
        return list(value, 4, 2, line);
    }
    let meanings = || names::DPP_CONTROLS.iter().filter(|control| control.values.contains(&value));
    if let Some(DppControl { name, values, first_argument, .. }) =
        meanings().find(|control| control.families.contains(&family))
    {
        line.put_str(name);
        if let Some(first) = first_argument {
            line.put(b":");
            line.decimal(first + value - values.start());
        }
        return;
    }
    line.put_str(&match meanings().next().map(|control| control.name) {
        None => "/* Invalid dpp_ctrl value */".into(),
        Some("row_xmask") => "/* row_xmask is not supported on ASICs earlier than GFX10 */".into(),
        Some(_) if family.generation() < Generation::Gfx10 => {
            "/* row_newbcast/row_share is not supported on ASICs earlier than GFX90A/GFX10 */".into()
        }
        Some(name) => format!("/* {name} is not supported starting from GFX10 */"),
    });
}

fn swizzle(family: Family, value: u32, line: &mut Line) {
    let (and, or, xor) = (value & 31, value >> 5 & 31, value >> 10 & 31);
    let group = 32 - and;
    let (mode, arguments): (_, &[u32]) = match value {
        0xe000.. if family.generation() >= Generation::Gfx9 => ("FFT", &[and]),
        0xc000.. if family.generation() >= Generation::Gfx9 => ("ROTATE", &[xor & 1, or]),
        0x8100.. => return line.decimal(value),
        0x8000.. => ("QUAD_PERM", &[0, 2, 4, 6].map(|shift| value >> shift & 3)),
        _ if (and, or) == (31, 0) && xor.is_power_of_two() => ("SWAP", &[xor]),
        _ if (and, or) == (31, 0) && xor > 0 && (xor + 1).is_power_of_two() => ("REVERSE", &[xor + 1]),
        _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => ("BROADCAST", &[group, or]),
        _ => ("BITMASK_PERM,\"", &[]),
    };
    line.put(b"swizzle(");
    line.put_str(mode);
    for &argument in arguments {
        line.put(b",");
        line.decimal(argument);
    }
    if arguments.is_empty() {
        // Each letter says what becomes of one bit of the lane number, from what a 0 and a 1 turn into.
        let (from_zero, from_one) = (or ^ xor, (and | or) ^ xor);
        line.put(
            &[4, 3, 2, 1, 0].map(|bit| b"0pi1"[((from_zero >> bit & 1) << 1 | from_one >> bit & 1) as usize]),
        );
        line.put(b"\"");
    }
    line.put(b")");
}

fn buffer_format(family: Family, value: u32, line: &mut Line) {
    if family.generation() >= Generation::Gfx10 {
        return match names::unified_formats(family).nth(value as usize) {
            Some(format) => line.put_str(&format!("[{format}]")),
            None => line.decimal(value),
        };
    }
    let (data, number) = (value & 15, value >> 4);
    line.put(b"[");
    if data != 1 {
        named_or(names::DATA_FORMATS, family, data, "", line);
    }
    if number != 0 {
        line.put_if(data != 1, b",");
        named_or(names::NUMBER_FORMATS, family, number, "", line);
    }
    line.put(b"]");
}

fn hint(instruction: &Instruction, value: u32, line: &mut Line) {
    let access = names::Access::of(instruction.traits());
    match access.hint(value, instruction.modifier(ModifierName::Scope).unwrap_or(0)) {
        Some(name) => line.put_str(name),
        None => {
            line.put_if(access == names::Access::Atomic, b"TH_ATOMIC_");
            line.hex(value.into());
        }
    }
}
