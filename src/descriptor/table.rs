//! The one table of descriptor fields.

use crate::Register::{Rsrc1, Rsrc2, Rsrc3};
use crate::{Bits, Directive, Field, Initial, Key, Listed, Register, Scope};

const BEFORE_GFX9: Scope = Scope::GFX9_UP.others();
const BEFORE_GFX10: Scope = Scope::GFX10_UP.others();
const BEFORE_GFX1250: Scope = Scope::GFX1250_UP.others();
const GFX9: Scope = Scope::GFX9_UP.without(Scope::GFX10_UP);
const GFX90A: Scope = Scope::UNIFIED_AGPRS;
const GFX10: Scope = Scope::GFX10_UP.without(Scope::GFX11_UP);
const GFX10_GFX11: Scope = Scope::GFX10_UP.without(Scope::GFX12_UP);
const GFX10_GFX120X: Scope = Scope::GFX10_UP.without(Scope::GFX1250_UP).refusing("");
const GFX11: Scope = Scope::GFX11_UP.without(Scope::GFX12_UP);
const GFX120X: Scope = Scope::GFX12_UP.without(Scope::GFX1250_UP);
const UNNAMED: &str = Field::UNNAMED;

/// Every field of every processor, in llvm-objdump's order.
#[rustfmt::skip]
pub static FIELDS: &[Field] = &[
    plain(31, 0, "GROUP_SEGMENT_FIXED_SIZE").directive(".amdhsa_group_segment_fixed_size").key(Key::GroupSegmentSize),
    plain(63, 32, "PRIVATE_SEGMENT_FIXED_SIZE").directive(".amdhsa_private_segment_fixed_size").key(Key::PrivateSegmentSize),
    plain(95, 64, "KERNARG_SIZE").directive(".amdhsa_kernarg_size").key(Key::KernargSize),
    plain(127, 96, UNNAMED).refused(""),
    plain(191, 128, "KERNEL_CODE_ENTRY_BYTE_OFFSET").key(Key::EntryOffset),
    plain(351, 192, UNNAMED).refused(""),

    of(Rsrc3, 31, 0, UNNAMED).on(BEFORE_GFX10.without(GFX90A)).reserved().listed(Listed::RefusedWhole),

    of(Rsrc3, 5, 0, "ACCUM_OFFSET").on(GFX90A).setting(".amdhsa_accum_offset", Initial::Required).key(Key::AccumOffset),
    of(Rsrc3, 15, 6, UNNAMED).on(GFX90A).refused("on gfx90a"),
    of(Rsrc3, 16, 16, "TG_SPLIT").on(GFX90A).setting(".amdhsa_tg_split", Initial::TgSplit),
    of(Rsrc3, 31, 17, UNNAMED).on(GFX90A).refused("on gfx90a"),

    of(Rsrc3, 3, 0, "SHARED_VGPR_COUNT").on(GFX10_GFX11.refusing("directive requires gfx10 or gfx11")).directive(".amdhsa_shared_vgpr_count").key(Key::SharedVgprCount),
    of(Rsrc3, 3, 0, UNNAMED).on(Scope::GFX12_UP).refused("on gfx12+"),
    of(Rsrc3, 11, 4, UNNAMED).on(GFX10).refused("on gfx10"),
    of(Rsrc3, 9, 4, "INST_PREF_SIZE").on(GFX11).directive(".amdhsa_inst_pref_size"),
    of(Rsrc3, 10, 10, "TRAP_ON_START").on(GFX11).reserved().comment(),
    of(Rsrc3, 11, 11, "TRAP_ON_END").on(GFX11).reserved().comment(),
    of(Rsrc3, 11, 4, "INST_PREF_SIZE").on(Scope::GFX12_UP).directive(".amdhsa_inst_pref_size"),
    of(Rsrc3, 12, 12, UNNAMED).on(Scope::GFX10_UP).refused("on gfx10+"),
    of(Rsrc3, 13, 13, UNNAMED).on(GFX10_GFX11).refused("on gfx10 or gfx11"),
    of(Rsrc3, 13, 13, "GLG_EN").on(Scope::GFX12_UP).comment(),
    of(Rsrc3, 30, 14, UNNAMED).on(GFX10_GFX120X).refused("on gfx10+"),
    of(Rsrc3, 16, 14, "NAMED_BAR_CNT").on(Scope::GFX1250_UP).directive(".amdhsa_named_barrier_count"),
    of(Rsrc3, 17, 17, "ENABLE_DYNAMIC_VGPR").on(Scope::GFX1250_UP).comment().key(Key::DynamicVgprs),
    of(Rsrc3, 20, 18, "TCP_SPLIT").on(Scope::GFX1250_UP).comment(),
    of(Rsrc3, 21, 21, "ENABLE_DIDT_THROTTLE").on(Scope::GFX1250_UP).comment(),
    of(Rsrc3, 30, 22, UNNAMED).on(Scope::GFX1250_UP).refused("on gfx10+"),
    of(Rsrc3, 31, 31, UNNAMED).on(GFX10).refused("on gfx10"),
    of(Rsrc3, 31, 31, "IMAGE_OP").on(Scope::GFX11_UP).reserved().comment(),

    of(Rsrc1, 5, 0, "GRANULATED_WORKITEM_VGPR_COUNT").setting(".amdhsa_next_free_vgpr", Initial::Required).key(Key::VgprBlocks),
    of(Rsrc1, 9, 6, "GRANULATED_WAVEFRONT_SGPR_COUNT").on(BEFORE_GFX10).setting(".amdhsa_next_free_sgpr", Initial::Required).key(Key::SgprBlocks),
    of(Rsrc1, 9, 6, "GRANULATED_WAVEFRONT_SGPR_COUNT").on(Scope::GFX10_UP).setting(".amdhsa_next_free_sgpr", Initial::Required).key(Key::SgprBlocks).refused("on gfx10+"),
    of(Rsrc1, 11, 10, "PRIORITY").refused(""),
    of(Rsrc1, 13, 12, "FLOAT_ROUND_MODE_32").directive(".amdhsa_float_round_mode_32"),
    of(Rsrc1, 15, 14, "FLOAT_ROUND_MODE_16_64").directive(".amdhsa_float_round_mode_16_64"),
    of(Rsrc1, 17, 16, "FLOAT_DENORM_MODE_32").directive(".amdhsa_float_denorm_mode_32"),
    of(Rsrc1, 19, 18, "FLOAT_DENORM_MODE_16_64").setting(".amdhsa_float_denorm_mode_16_64", Initial::Value(3)),
    of(Rsrc1, 20, 20, "PRIV").refused(""),
    of(Rsrc1, 21, 21, "ENABLE_DX10_CLAMP").on(Scope::BEFORE_GFX12).setting(".amdhsa_dx10_clamp", Initial::Value(1)),
    of(Rsrc1, 22, 22, "DEBUG_MODE").refused(""),
    of(Rsrc1, 23, 23, "ENABLE_IEEE_MODE").on(Scope::BEFORE_GFX12).setting(".amdhsa_ieee_mode", Initial::Value(1)),
    of(Rsrc1, 23, 23, "DISABLE_PERF").on(Scope::GFX12_UP).reserved(),
    of(Rsrc1, 24, 24, "BULKY").refused(""),
    of(Rsrc1, 25, 25, "CDBG_USER").refused(""),
    of(Rsrc1, 26, 26, UNNAMED).on(BEFORE_GFX9).refused("pre-gfx9"),
    of(Rsrc1, 26, 26, "FP16_OVFL").on(Scope::GFX9_UP).directive(".amdhsa_fp16_overflow"),
    of(Rsrc1, 27, 27, UNNAMED).on(BEFORE_GFX1250).refused(""),
    of(Rsrc1, 27, 27, "FLAT_SCRATCH_IS_NV").on(Scope::GFX1250_UP).comment(),
    of(Rsrc1, 28, 28, UNNAMED).refused(""),
    of(Rsrc1, 31, 29, UNNAMED).on(BEFORE_GFX10).refused(""),
    of(Rsrc1, 29, 29, "WGP_MODE").on(GFX10_GFX120X).setting(".amdhsa_workgroup_processor_mode", Initial::NotCuMode).key(Key::WgpMode),
    of(Rsrc1, 29, 29, "WGP_MODE").on(Scope::GFX1250_UP),
    of(Rsrc1, 30, 30, "MEM_ORDERED").on(Scope::GFX10_UP).setting(".amdhsa_memory_ordered", Initial::Value(1)),
    of(Rsrc1, 31, 31, "FWD_PROGRESS").on(Scope::GFX10_UP).setting(".amdhsa_forward_progress", Initial::Value(1)),
    of(Rsrc1, 21, 21, "WG_RR_EN").on(Scope::GFX12_UP).directive(".amdhsa_round_robin_scheduling"),

    of(Rsrc2, 0, 0, "ENABLE_PRIVATE_SEGMENT").on(Scope::MANUAL_SCRATCH).directive(".amdhsa_system_sgpr_private_segment_wavefront_offset"),
    of(Rsrc2, 0, 0, "ENABLE_PRIVATE_SEGMENT").on(Scope::ARCHITECTED_SCRATCH).directive(".amdhsa_enable_private_segment"),
    of(Rsrc2, 5, 1, "USER_SGPR_COUNT").on(BEFORE_GFX1250).setting(".amdhsa_user_sgpr_count", Initial::UserSgprs).key(Key::UserSgprCount).listed(Listed::Omitted),
    of(Rsrc2, 6, 1, "USER_SGPR_COUNT").on(Scope::GFX1250_UP).setting(".amdhsa_user_sgpr_count", Initial::UserSgprs).key(Key::UserSgprCount).listed(Listed::Omitted),
    of(Rsrc2, 6, 6, "ENABLE_TRAP_HANDLER").on(Scope::BEFORE_GFX12).reserved(),
    of(Rsrc2, 6, 6, "ENABLE_DYNAMIC_VGPR").on(GFX120X).key(Key::DynamicVgprs),
    of(Rsrc2, 7, 7, "ENABLE_SGPR_WORKGROUP_ID_X").setting(".amdhsa_system_sgpr_workgroup_id_x", Initial::Value(1)),
    of(Rsrc2, 8, 8, "ENABLE_SGPR_WORKGROUP_ID_Y").directive(".amdhsa_system_sgpr_workgroup_id_y"),
    of(Rsrc2, 9, 9, "ENABLE_SGPR_WORKGROUP_ID_Z").directive(".amdhsa_system_sgpr_workgroup_id_z"),
    of(Rsrc2, 10, 10, "ENABLE_SGPR_WORKGROUP_INFO").directive(".amdhsa_system_sgpr_workgroup_info"),
    of(Rsrc2, 12, 11, "ENABLE_VGPR_WORKITEM_ID").directive(".amdhsa_system_vgpr_workitem_id").key(Key::WorkitemIds),
    of(Rsrc2, 13, 13, "ENABLE_EXCEPTION_ADDRESS_WATCH").refused(""),
    of(Rsrc2, 14, 14, "ENABLE_EXCEPTION_MEMORY").refused(""),
    of(Rsrc2, 23, 15, "GRANULATED_LDS_SIZE").refused(""),
    of(Rsrc2, 24, 24, "ENABLE_EXCEPTION_IEEE_754_FP_INVALID_OPERATION").directive(".amdhsa_exception_fp_ieee_invalid_op"),
    of(Rsrc2, 25, 25, "ENABLE_EXCEPTION_FP_DENORMAL_SOURCE").directive(".amdhsa_exception_fp_denorm_src"),
    of(Rsrc2, 26, 26, "ENABLE_EXCEPTION_IEEE_754_FP_DIVISION_BY_ZERO").directive(".amdhsa_exception_fp_ieee_div_zero"),
    of(Rsrc2, 27, 27, "ENABLE_EXCEPTION_IEEE_754_FP_OVERFLOW").directive(".amdhsa_exception_fp_ieee_overflow"),
    of(Rsrc2, 28, 28, "ENABLE_EXCEPTION_IEEE_754_FP_UNDERFLOW").directive(".amdhsa_exception_fp_ieee_underflow"),
    of(Rsrc2, 29, 29, "ENABLE_EXCEPTION_IEEE_754_FP_INEXACT").directive(".amdhsa_exception_fp_ieee_inexact"),
    of(Rsrc2, 30, 30, "ENABLE_EXCEPTION_INT_DIVIDE_BY_ZERO").directive(".amdhsa_exception_int_div_zero"),
    of(Rsrc2, 31, 31, UNNAMED).refused(""),

    plain(448, 448, "ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER").on(Scope::MANUAL_SCRATCH).user_sgprs(".amdhsa_user_sgpr_private_segment_buffer", 4),
    plain(448, 448, "ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER").on(Scope::ARCHITECTED_SCRATCH).reserved(),
    plain(449, 449, "ENABLE_SGPR_DISPATCH_PTR").user_sgprs(".amdhsa_user_sgpr_dispatch_ptr", 2),
    plain(450, 450, "ENABLE_SGPR_QUEUE_PTR").user_sgprs(".amdhsa_user_sgpr_queue_ptr", 2),
    plain(451, 451, "ENABLE_SGPR_KERNARG_SEGMENT_PTR").user_sgprs(".amdhsa_user_sgpr_kernarg_segment_ptr", 2),
    plain(452, 452, "ENABLE_SGPR_DISPATCH_ID").user_sgprs(".amdhsa_user_sgpr_dispatch_id", 2),
    plain(453, 453, "ENABLE_SGPR_FLAT_SCRATCH_INIT").on(Scope::MANUAL_SCRATCH).user_sgprs(".amdhsa_user_sgpr_flat_scratch_init", 2),
    plain(453, 453, "ENABLE_SGPR_FLAT_SCRATCH_INIT").on(Scope::ARCHITECTED_SCRATCH).reserved(),
    plain(454, 454, "ENABLE_SGPR_PRIVATE_SEGMENT_SIZE").user_sgprs(".amdhsa_user_sgpr_private_segment_size", 1),
    plain(457, 455, UNNAMED).refused(""),
    plain(458, 458, UNNAMED).on(BEFORE_GFX9).reserved(),
    plain(458, 458, UNNAMED).on(GFX9).refused("on gfx9"),
    plain(458, 458, "ENABLE_WAVEFRONT_SIZE32").on(Scope::GFX10_UP).setting(".amdhsa_wavefront_size32", Initial::Wave32).key(Key::Wave32),
    plain(459, 459, "USES_DYNAMIC_STACK").directive(".amdhsa_uses_dynamic_stack").key(Key::UsesDynamicStack),
    plain(463, 460, UNNAMED).refused(""),

    PRELOAD_LENGTH.on(Scope::KERNARG_PRELOAD).user_sgprs(SET_PRELOAD_LENGTH, 1).key(Key::KernargPreloadLength).listed(PRELOAD_LENGTH.listed),
    PRELOAD_LENGTH.on(Scope::KERNARG_PRELOAD.others()).reserved(),
    PRELOAD_OFFSET.on(Scope::KERNARG_PRELOAD).directive(SET_PRELOAD_OFFSET).key(Key::KernargPreloadOffset).listed(PRELOAD_OFFSET.listed),
    PRELOAD_OFFSET.on(Scope::KERNARG_PRELOAD.others()).reserved(),
    plain(511, 480, UNNAMED).refused(""),
];

const SET_PRELOAD_LENGTH: &str = ".amdhsa_user_sgpr_kernarg_preload_length";
const SET_PRELOAD_OFFSET: &str = ".amdhsa_user_sgpr_kernarg_preload_offset";
const PRELOAD_LENGTH: Field =
    plain(470, 464, "KERNARG_PRELOAD_SPEC_LENGTH").listed(Listed::UnlessZero(SET_PRELOAD_LENGTH));
const PRELOAD_OFFSET: Field =
    plain(479, 471, "KERNARG_PRELOAD_SPEC_OFFSET").listed(Listed::UnlessZero(SET_PRELOAD_OFFSET));

const fn plain(high: u16, low: u16, name: &'static str) -> Field {
    Field {
        name,
        bits: Bits { high, low },
        register: None,
        scope: Scope::ALL,
        key: None,
        directive: None,
        reserved: false,
        listed: Listed::Omitted,
    }
}

const fn of(register: Register, high: u16, low: u16, name: &'static str) -> Field {
    let start = register.bits().low;
    Field { register: Some(register), ..plain(start + high, start + low, name) }
}

impl Field {
    const fn on(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    const fn key(self, key: Key) -> Self {
        Self { key: Some(key), ..self }
    }

    const fn listed(self, listed: Listed) -> Self {
        Self { listed, ..self }
    }

    const fn comment(self) -> Self {
        self.listed(Listed::AsComment)
    }

    const fn reserved(self) -> Self {
        Self { reserved: true, ..self }
    }

    const fn refused(self, reason: &'static str) -> Self {
        self.reserved().listed(Listed::Refused(reason))
    }

    const fn directive(self, name: &'static str) -> Self {
        self.setting(name, Initial::Value(0))
    }

    const fn setting(self, name: &'static str, initial: Initial) -> Self {
        self.set_by(Directive { name, initial, user_sgprs: 0 })
    }

    const fn user_sgprs(self, name: &'static str, user_sgprs: u8) -> Self {
        self.set_by(Directive { name, initial: Initial::Value(0), user_sgprs })
    }

    const fn set_by(self, directive: Directive) -> Self {
        Self { directive: Some(directive), listed: Listed::AsDirective, ..self }
    }
}
