//! Names within the immediates of scalar, interpolation and export instructions.

use gfxobj_gpu::Family::{self, *};
use gfxobj_gpu::Generation;

use super::{Counter, EVERY_FAMILY, Names, since, until};

pub(crate) fn wait_counters(family: Family) -> &'static [Counter; 3] {
    const fn counters(vm: u32, exp: u32, lgkm: u32) -> [Counter; 3] {
        [Counter::new("vmcnt", vm), Counter::new("expcnt", exp), Counter::new("lgkmcnt", lgkm)]
    }
    match family.generation() {
        Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => const { &counters(0x000f, 0x0070, 0x0f00) },
        Generation::Gfx9 => const { &counters(0xc00f, 0x0070, 0x0f00) },
        Generation::Gfx10 => const { &counters(0xc00f, 0x0070, 0x3f00) },
        Generation::Gfx11 | Generation::Gfx12 => const { &counters(0xfc00, 0x0007, 0x03f0) },
    }
}

pub(crate) fn dependency_counters(family: Family) -> &'static [Counter] {
    static COUNTERS: [Counter; 7] = [
        Counter::new("depctr_hold_cnt", 0x0080),
        Counter::new("depctr_sa_sdst", 0x0001),
        Counter::new("depctr_va_vdst", 0xf000),
        Counter::new("depctr_va_sdst", 0x0e00),
        Counter::new("depctr_va_ssrc", 0x0100),
        Counter::new("depctr_va_vcc", 0x0002),
        Counter::new("depctr_vm_vsrc", 0x001c),
    ];
    &COUNTERS[usize::from(family < Gfx1030)..]
}

/// The fields of `s_delay_alu`, with their values and what is printed for any other.
pub(crate) static DELAY_FIELDS: [(Counter, Names, &str); 3] = [
    (Counter::new("instid0", 0x00f), DEPENDENCIES, "/* invalid instid value */"),
    (Counter::new("instskip", 0x070), SKIPS, "/* invalid instskip value */"),
    (Counter::new("instid1", 0x780), DEPENDENCIES, "/* invalid instid value */"),
];

#[rustfmt::skip]
const DEPENDENCIES: Names = Names(&[
    (0, &["NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
        "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"], EVERY_FAMILY),
]);

#[rustfmt::skip]
const SKIPS: Names = Names(&[
    (0, &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"], EVERY_FAMILY),
]);

#[rustfmt::skip]
pub(crate) const HARDWARE_REGISTERS: Names = Names(&[
    (1, &["HW_REG_WAVE_MODE", "HW_REG_WAVE_STATUS"], since(Gfx1200)),
    (4, &["HW_REG_WAVE_STATE_PRIV", "HW_REG_WAVE_GPR_ALLOC", "HW_REG_WAVE_LDS_ALLOC"], since(Gfx1200)),
    (10, &["HW_REG_PERF_SNAPSHOT_DATA", "HW_REG_PERF_SNAPSHOT_PC_LO", "HW_REG_PERF_SNAPSHOT_PC_HI"],
        since(Gfx1200)),
    (15, &["HW_REG_PERF_SNAPSHOT_DATA1", "HW_REG_PERF_SNAPSHOT_DATA2", "HW_REG_WAVE_EXCP_FLAG_PRIV",
        "HW_REG_WAVE_EXCP_FLAG_USER", "HW_REG_WAVE_TRAP_CTRL", "HW_REG_WAVE_SCRATCH_BASE_LO",
        "HW_REG_WAVE_SCRATCH_BASE_HI"], since(Gfx1200)),
    (23, &["HW_REG_WAVE_HW_ID1", "HW_REG_WAVE_HW_ID2"], since(Gfx1200)),
    (26, &["HW_REG_WAVE_SCHED_MODE"], since(Gfx1200)),
    (29, &["HW_REG_SHADER_CYCLES_LO", "HW_REG_SHADER_CYCLES_HI", "HW_REG_WAVE_DVGPR_ALLOC_LO",
        "HW_REG_WAVE_DVGPR_ALLOC_HI"], since(Gfx1200)),
    (28, &["HW_REG_IB_STS2"], since(Gfx1250)),
    (33, &["HW_REG_XNACK_STATE_PRIV", "HW_REG_XNACK_MASK"], since(Gfx1250)),
    (1, &["HW_REG_MODE", "HW_REG_STATUS"], EVERY_FAMILY),
    (3, &["HW_REG_TRAPSTS"], until(Gfx1150)),
    (4, &["HW_REG_HW_ID"], until(Gfx950)),
    (5, &["HW_REG_GPR_ALLOC", "HW_REG_LDS_ALLOC", "HW_REG_IB_STS"], EVERY_FAMILY),
    (15, &["HW_REG_SH_MEM_BASES"], Gfx9Generic..=Gfx1150),
    (16, &["HW_REG_TBA_LO", "HW_REG_TBA_HI", "HW_REG_TMA_LO", "HW_REG_TMA_HI"], Gfx9Generic..=Gfx1030),
    (20, &["HW_REG_XCC_ID", "HW_REG_SQ_PERF_SNAPSHOT_DATA", "HW_REG_SQ_PERF_SNAPSHOT_DATA1",
        "HW_REG_SQ_PERF_SNAPSHOT_PC_LO", "HW_REG_SQ_PERF_SNAPSHOT_PC_HI"], Gfx94Generic..=Gfx950),
    (20, &["HW_REG_FLAT_SCR_LO", "HW_REG_FLAT_SCR_HI"], Gfx1010..=Gfx1150),
    (22, &["HW_REG_XNACK_MASK"], Gfx1010..=Gfx1013),
    (23, &["HW_REG_HW_ID1", "HW_REG_HW_ID2"], since(Gfx1010)),
    (23, &["HW_REG_HW_ID"], Gfx1010..=Gfx1030),
    (25, &["HW_REG_POPS_PACKER"], Gfx1010..=Gfx1030),
    (29, &["HW_REG_SHADER_CYCLES"], Gfx1030..=Gfx1150),
    (18, &["HW_REG_PERF_SNAPSHOT_PC_LO", "HW_REG_PERF_SNAPSHOT_PC_HI"], Gfx1100..=Gfx1150),
    (27, &["HW_REG_PERF_SNAPSHOT_DATA"], Gfx1100..=Gfx1150),
    (4, &["HW_REG_STATE_PRIV"], since(Gfx1200)),
    (17, &["HW_REG_EXCP_FLAG_PRIV", "HW_REG_EXCP_FLAG_USER", "HW_REG_TRAP_CTRL", "HW_REG_SCRATCH_BASE_LO",
        "HW_REG_SCRATCH_BASE_HI"], since(Gfx1200)),
    (31, &["HW_REG_DVGPR_ALLOC_LO", "HW_REG_DVGPR_ALLOC_HI"], since(Gfx1200)),
]);

#[rustfmt::skip]
pub(crate) const MESSAGES: Names = Names(&[
    (1, &["MSG_INTERRUPT"], EVERY_FAMILY),
    (2, &["MSG_GS", "MSG_GS_DONE"], until(Gfx1030)),
    (2, &["MSG_HS_TESSFACTOR", "MSG_DEALLOC_VGPRS"], since(Gfx1100)),
    (4, &["MSG_SAVEWAVE"], Gfx8..=Gfx1030),
    (5, &["MSG_STALL_WAVE_GEN", "MSG_HALT_WAVES"], Gfx9Generic..=Gfx1150),
    (7, &["MSG_ORDERED_PS_DONE", "MSG_EARLY_PRIM_DEALLOC"], Gfx9Generic..=Gfx1030),
    (9, &["MSG_GS_ALLOC_REQ"], since(Gfx9Generic)),
    (10, &["MSG_GET_DOORBELL"], Gfx9Generic..=Gfx1030),
    (10, &["MSG_SAVEWAVE_HAS_TDM"], since(Gfx1250)),
    (11, &["MSG_GET_DDID"], Gfx1010..=Gfx1030),
    (15, &["MSG_SYSMSG"], EVERY_FAMILY),
    (128, &["MSG_RTN_GET_DOORBELL", "MSG_RTN_GET_DDID", "MSG_RTN_GET_TMA", "MSG_RTN_GET_REALTIME",
        "MSG_RTN_SAVE_WAVE", "MSG_RTN_GET_TBA", "MSG_RTN_GET_TBA_TO_PC"], since(Gfx1100)),
    (135, &["MSG_RTN_GET_SE_AID_ID"], since(Gfx1200)),
    (136, &["MSG_RTN_GET_CLUSTER_BARRIER_STATE"], since(Gfx1250)),
]);

/// The names that may be written for the operation of a message, valid or not.
pub(crate) fn message_operation_names(id: i64) -> Names {
    if id == 15 { SYSTEM_OPERATIONS } else { GEOMETRY_OPERATIONS }
}

/// The operations of a message that needs one.
pub(crate) fn message_operations(id: u32, family: Family) -> Option<Names> {
    match id {
        15 => Some(SYSTEM_OPERATIONS),
        _ if family.generation() >= Generation::Gfx11 => None,
        2 => Some(Names(GEOMETRY_OPERATIONS.0.split_at(1).1)),
        3 => Some(GEOMETRY_OPERATIONS),
        _ => None,
    }
}

const GEOMETRY_OPERATIONS: Names = Names(&[
    (0, &["GS_OP_NOP"], EVERY_FAMILY),
    (1, &["GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"], EVERY_FAMILY),
]);

const SYSTEM_OPERATIONS: Names = Names(&[
    (1, &["SYSMSG_OP_ECC_ERR_INTERRUPT", "SYSMSG_OP_REG_RD"], EVERY_FAMILY),
    (3, &["SYSMSG_OP_HOST_TRAP_ACK"], until(Gfx810)),
    (4, &["SYSMSG_OP_TTRACE_PC"], EVERY_FAMILY),
]);

pub(crate) fn message_has_stream(id: u32, operation: u32, family: Family) -> bool {
    family.generation() < Generation::Gfx11 && matches!(id, 2 | 3) && operation != 0
}

#[rustfmt::skip]
pub(crate) const VERSIONS: Names = Names(&[
    (0, &["UC_VERSION_GFX7"], EVERY_FAMILY),
    (4, &["UC_VERSION_GFX10"], EVERY_FAMILY),
    (6, &["UC_VERSION_GFX11"], EVERY_FAMILY),
    (9, &["UC_VERSION_GFX12"], EVERY_FAMILY),
    (0x2000, &["UC_VERSION_W64_BIT"], EVERY_FAMILY),
    (0x4000, &["UC_VERSION_W32_BIT"], EVERY_FAMILY),
    (0x8000, &["UC_VERSION_MDP_BIT"], EVERY_FAMILY),
]);

pub(crate) const GPR_INDEX_MODES: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

pub(crate) const CHANNELS: [u8; 4] = *b"xyzw";

pub(crate) const PARAMETERS: Names = Names(&[(0, &["p10", "p20", "p0"], EVERY_FAMILY)]);

#[rustfmt::skip]
pub(crate) const EXPORT_TARGETS: Names = Names(&[
    (0, &["mrt0", "mrt1", "mrt2", "mrt3", "mrt4", "mrt5", "mrt6", "mrt7", "mrtz"], EVERY_FAMILY),
    (9, &["null"], until(Gfx1030)),
    (12, &["pos0", "pos1", "pos2", "pos3"], EVERY_FAMILY),
    (16, &["pos4"], since(Gfx1010)),
    (20, &["prim"], since(Gfx1010)),
    (21, &["dual_src_blend0", "dual_src_blend1"], since(Gfx1100)),
    (32, &["param0", "param1", "param2", "param3", "param4", "param5", "param6", "param7", "param8", "param9",
        "param10", "param11", "param12", "param13", "param14", "param15", "param16", "param17", "param18",
        "param19", "param20", "param21", "param22", "param23", "param24", "param25", "param26", "param27",
        "param28", "param29", "param30", "param31"], until(Gfx1030)),
]);
