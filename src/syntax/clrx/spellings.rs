//! Where CLRX differs from the instruction description.

use std::ops::RangeInclusive;

use gfxobj_gpu::Architecture::{self, *};
use gfxobj_isa::Traits;

use super::encoding::Encoding::{self, *};
use super::opcode::{Float, Shape};

/// How CLRX reads an opcode.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    /// As the description does on this architecture.
    As(Architecture),
    /// By its own name, with the operands of another opcode of the encoding.
    Own(&'static str, u32),
    Illegal,
}

use Reading::*;

const EARLY: RangeInclusive<Architecture> = Gcn1_0..=Gcn1_1;
const MIDDLE: RangeInclusive<Architecture> = Gcn1_2..=Gcn1_4_1;
const VEGA: RangeInclusive<Architecture> = Gcn1_4..=Gcn1_4_1;
const NAVI: RangeInclusive<Architecture> = Gcn1_5..=Gcn1_5_1;
const FIRST: RangeInclusive<Architecture> = Gcn1_0..=Gcn1_0;

const OPCODES: &[(RangeInclusive<Architecture>, Encoding, RangeInclusive<u32>, Reading)] = &[
    (EARLY, Sopk, 20..=20, Own("s_getreg_regrd_b32", 18)),
    (MIDDLE, Sopk, 19..=19, Own("s_getreg_regrd_b32", 17)),
    (EARLY, Sop1, 51..=51, Own("s_mov_regrd_b32", 3)),
    (MIDDLE, Sop1, 47..=47, Own("s_mov_regrd_b32", 0)),
    (EARLY, Sop1, 53..=53, Own("s_mov_fed_b32", 3)),
    (MIDDLE, Sop1, 49..=49, Own("s_mov_fed_b32", 0)),
    (NAVI, Sop1, 53..=53, Own("s_mov_fed_b32", 3)),
    (FIRST, Sopp, 11..=11, Illegal),
    (FIRST, Sopp, 23..=26, Illegal),
    (Gcn1_2..=Gcn1_2, Smem, 64..=108, As(Gcn1_4)),
    (Gcn1_0..=Gcn1_5_1, Vop1, 9..=9, Own("v_mov_fed_b32", 1)),
    (VEGA, Vop1, 54..=54, Own("v_mov_prsv_b32", 1)),
    (VEGA, Vop1, 80..=80, Own("v_writelane_regwr_b32", 1)),
    (FIRST, Vop3, 370..=370, Own("v_qsad_u8", 371)),
    (FIRST, Vop3, 371..=371, Own("v_mqsad_u8", 371)),
    (MIDDLE, Vop3, 654..=654, Own("v_mac_legacy_f32", 645)),
    (VEGA, Vop3, 667..=667, Own("v_readlane_regrd_b32", 649)),
    (Gcn1_1..=Gcn1_5_1, Ds, 253..=253, Own("ds_condxchg32_rtn_b128", 255)),
    (FIRST, Mubuf, 15..=15, Illegal),
    (FIRST, Mubuf, 31..=31, Illegal),
    (FIRST, Mubuf, 52..=52, Own("buffer_atomic_rsub", 51)),
    (FIRST, Mubuf, 84..=84, Own("buffer_atomic_rsub_x2", 83)),
    (Gcn1_1..=Gcn1_1, Mubuf, 112..=112, As(Gcn1_0)),
    (VEGA, Mimg, 74..=74, Own("image_gather4h_pck", 64)),
    (VEGA, Mimg, 75..=75, Own("image_gather8h_pck", 64)),
];

pub(super) fn reading(architecture: Architecture, encoding: Encoding, number: u32) -> Reading {
    let row = OPCODES
        .iter()
        .find(|row| row.0.contains(&architecture) && row.1 == encoding && row.2.contains(&number));
    row.map_or(As(architecture), |row| row.3)
}

pub(super) fn respell(name: &str) -> String {
    match name {
        "s_waitcnt_depctr" => "s_waitcnt_decptr".to_owned(),
        _ if name.starts_with("v_cmp") => name.replace("_ne_", "_lg_").replace("_t_", "_tru_"),
        _ => name.to_owned(),
    }
}

/// Changes the operands of an instruction that CLRX shows in its own way.
pub(super) fn amend(architecture: Architecture, name: &str, shape: &mut Shape) {
    match name {
        "v_cndmask_b32" | "v_mad_legacy_f32" | "v_mad_f32" | "v_fma_f32" | "v_mullit_f32"
        | "v_div_fmas_f32" | "v_pack_b32_f16" => {
            shape.float = Float::None;
        }
        "v_log_legacy_f32" | "v_exp_legacy_f32" if architecture == Gcn1_1 => shape.float = Float::None,
        "image_get_resinfo" => shape.traits = Traits::default(),
        "v_fma_mix_f32" => shape.float = Float::Single,
        "v_interp_p1ll_f16" | "v_interp_p1lv_f16" | "v_interp_p2_f16" => shape.float = Float::Half,
        "v_cmp_class_f64" | "v_cmpx_class_f64" => shape.sources[1] = 2,
        "ds_condxchg32_rtn_b128" => shape.sources = [0; 3],
        "ds_nop"
        | "ds_gws_init"
        | "ds_gws_barrier"
        | "ds_gws_sema_v"
        | "ds_gws_sema_p"
        | "ds_gws_sema_br"
        | "ds_gws_sema_release_all" => shape.sources = [1, 0, 0],
        _ => {}
    }
}
