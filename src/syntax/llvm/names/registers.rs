//! Names of registers and constants.

use std::sync::LazyLock;

use gfxobj_isa::{FloatConstant, Instruction, Operand, Special, Tags, Type, Value};

use super::NameTable;

/// A named register, and how many registers the name stands for: 0 if it fits operands of any size.
#[inline]
pub(crate) fn special_by_name(name: &[u8]) -> Option<(Special, u8)> {
    static BY_NAME: LazyLock<NameTable<(Special, u8)>> = LazyLock::new(|| {
        let sized = |register: Special| {
            [2, 1].map(|count| {
                let is_sized = !register.is_constant() || register == Special::FlatScratchBaseHi;
                (register.name(count), (register, if is_sized { count } else { 0 }))
            })
        };
        // Most of the names that start with `src_` may be written without it.
        let short = |(name, register): (&'static str, _)| {
            [
                (name, register),
                (
                    name.strip_prefix("src_").filter(|rest| !rest.starts_with("flat")).unwrap_or(name),
                    register,
                ),
            ]
        };
        Special::ALL
            .into_iter()
            .flat_map(sized)
            .flat_map(short)
            .map(|(name, register)| (name.as_bytes(), register))
            .collect()
    });
    BY_NAME.get(name).copied()
}

pub(crate) fn float(constant: FloatConstant, ty: Type) -> &'static str {
    const TEXTS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
    if constant == FloatConstant::InverseTwoPi && ty.bits() == 64 {
        "0.15915494309189532"
    } else {
        TEXTS[constant as usize]
    }
}

/// LLVM's name for the registers that `operand` allows, for its complaint about `value`.
#[cold]
pub(crate) fn register_class(instruction: &Instruction, operand: &Operand, value: Value) -> String {
    let has = |tag| operand.tags.has(tag);
    let count = match value {
        Value::Registers(registers) => registers.count,
        _ => instruction.register_count(operand),
    };
    let bits = if operand.names_half() { 16 } else { 32 * u32::from(count) };
    let is_code = operand.kind == gfxobj_isa::Kind::Source && !has(Tags::NO_SGPR);
    let is_scalar = has(Tags::NO_VGPR) || is_code && operand.bits() < 9;
    let file = match count {
        _ if is_scalar => "SReg",
        _ if is_code => "VS",
        _ if operand.reaches_agprs() && !has(Tags::NO_AGPR) => match (has(Tags::AGPR), count) {
            (true, 1) => "AGPR",
            (true, _) => "AReg",
            (false, _) => "AV",
        },
        1 => "VGPR",
        _ => "VReg",
    };
    let limits = [
        (has(Tags::NO_M0) && count == 1, "_XM0"),
        (has(Tags::NO_EXEC) && count <= 2, "_XEXEC"),
        (has(Tags::NO_NULL), "_XNULL"),
        (has(Tags::LOW128), "_Lo128"),
        (has(Tags::ALIGNED) && count > 1 && !is_scalar, "_Align2"),
    ];
    format!(
        "{file}_{bits}{}",
        String::from_iter(limits.iter().filter(|(applies, _)| *applies).map(|(_, text)| *text))
    )
}
