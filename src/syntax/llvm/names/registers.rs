//! Names of registers and constants.

use std::sync::LazyLock;

use foldhash::HashMap;
use gfxobj_isa::{FloatConstant, Instruction, Operand, Special, Tags, Type, Value};

/// The name of an operand that takes `count` registers from `special` on.
pub(crate) fn special(special: Special, count: u8) -> &'static str {
    let (single, pair) = match special {
        Special::VccLo => ("vcc_lo", "vcc"),
        Special::ExecLo => ("exec_lo", "exec"),
        Special::FlatScratchLo => ("flat_scratch_lo", "flat_scratch"),
        Special::XnackMaskLo => ("xnack_mask_lo", "xnack_mask"),
        Special::TbaLo => ("tba_lo", "tba"),
        Special::TmaLo => ("tma_lo", "tma"),
        Special::VccHi => return "vcc_hi",
        Special::ExecHi => return "exec_hi",
        Special::M0 => return "m0",
        Special::Null => return "null",
        Special::FlatScratchHi => return "flat_scratch_hi",
        Special::XnackMaskHi => return "xnack_mask_hi",
        Special::TbaHi => return "tba_hi",
        Special::TmaHi => return "tma_hi",
        Special::FlatScratchBaseLo => return "src_flat_scratch_base_lo",
        Special::FlatScratchBaseHi => return "src_flat_scratch_base_hi",
        Special::SharedBase => return "src_shared_base",
        Special::SharedLimit => return "src_shared_limit",
        Special::PrivateBase => return "src_private_base",
        Special::PrivateLimit => return "src_private_limit",
        Special::PopsExitingWaveId => return "src_pops_exiting_wave_id",
        Special::Vccz => return "src_vccz",
        Special::Execz => return "src_execz",
        Special::Scc => return "src_scc",
        Special::LdsDirect => return "src_lds_direct",
    };
    if count == 1 { single } else { pair }
}

/// A named register, and how many registers the name stands for: 0 if it fits operands of any size.
#[inline]
pub(crate) fn special_by_name(name: &[u8]) -> Option<(Special, u8)> {
    static BY_NAME: LazyLock<HashMap<&[u8], (Special, u8)>> = LazyLock::new(|| {
        let sized = |register: Special| {
            [2, 1].map(|count| {
                let is_sized = !register.is_constant() || register == Special::FlatScratchBaseHi;
                (special(register, count), (register, if is_sized { count } else { 0 }))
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
