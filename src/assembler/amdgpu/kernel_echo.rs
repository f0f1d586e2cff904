//! An `.amdhsa_kernel` block in the text output, with every setting spelt out.

use gfxobj_descriptor::{ACCUM_OFFSET_GRANULE, Bits, Field, Key};
use gfxobj_gpu::Setting;
use gfxobj_syntax::expression::{Binary, Expression};

use super::kernel::{Block, NEXT_FREE_SGPR, NEXT_FREE_VGPR, RESERVE_XNACK_MASK};
use super::symbolic::{insert, mask, simplified};
use crate::{Assembler, lossy};

/// The order in which llvm-mc prints the directives, each without its `.amdhsa_`.
const ORDER: &str = "group_segment_fixed_size private_segment_fixed_size kernarg_size user_sgpr_count \
    user_sgpr_private_segment_buffer user_sgpr_dispatch_ptr user_sgpr_queue_ptr user_sgpr_kernarg_segment_ptr \
    user_sgpr_dispatch_id user_sgpr_flat_scratch_init user_sgpr_kernarg_preload_length \
    user_sgpr_kernarg_preload_offset user_sgpr_private_segment_size wavefront_size32 uses_dynamic_stack \
    enable_private_segment system_sgpr_private_segment_wavefront_offset system_sgpr_workgroup_id_x \
    system_sgpr_workgroup_id_y system_sgpr_workgroup_id_z system_sgpr_workgroup_info system_vgpr_workitem_id \
    next_free_vgpr next_free_sgpr accum_offset named_barrier_count reserve_vcc reserve_flat_scratch \
    reserve_xnack_mask float_round_mode_32 float_round_mode_16_64 float_denorm_mode_32 float_denorm_mode_16_64 \
    dx10_clamp ieee_mode fp16_overflow tg_split workgroup_processor_mode memory_ordered forward_progress \
    shared_vgpr_count inst_pref_size round_robin_scheduling exception_fp_ieee_invalid_op exception_fp_denorm_src \
    exception_fp_ieee_div_zero exception_fp_ieee_overflow exception_fp_ieee_underflow exception_fp_ieee_inexact \
    exception_int_div_zero";

/// llvm-mc finds a field to be constant only if at most this many stores into its word follow,
/// or if all before the last so many are constants.
const STORES_LOOKED_THROUGH: usize = 7;

impl Assembler<'_> {
    pub(super) fn echo_kernel(&mut self, name: &[u8], block: &Block<'_>) {
        echo!(self, "\t.amdhsa_kernel {}", lossy(name));
        for directive in ORDER.split(' ').map(|name| format!(".amdhsa_{name}")) {
            if let Some(value) = self.setting(&directive, block) {
                echo!(self, "\t\t{directive} {}", self.shown(&value));
            }
        }
        echo!(self, "\t.end_amdhsa_kernel");
    }

    /// The value to print for a directive, if it is printed.
    fn setting(&self, directive: &str, block: &Block<'_>) -> Option<Expression> {
        let version = self.target.version;
        match (directive, Field::by_directive(directive, block.initial.processor)) {
            (NEXT_FREE_VGPR | NEXT_FREE_SGPR, _) => Some(block.value_of(directive, false)),
            (RESERVE_XNACK_MASK, _) => ((4..=5).contains(&version)
                && self.options.subtarget.xnack != Setting::Unsupported)
                .then(|| i64::from(self.reserves_xnack_mask()).into()),
            (_, None) => {
                self.reservation_refusal(directive).is_none().then(|| block.value_of(directive, true))
            }
            (_, Some(Err(_))) => None,
            (_, Some(Ok(field))) => match field.key {
                Some(Key::UsesDynamicStack) if version < 5 => None,
                Some(Key::AccumOffset) => {
                    let steps = simplified(stored(field, block), Binary::Add, 1);
                    Some(steps.binary(Binary::Multiply, i64::from(ACCUM_OFFSET_GRANULE)))
                }
                _ => Some(stored(field, block)),
            },
        }
    }
}

/// The field, as taken out of the word that all of the block's stores leave.
fn stored(field: &Field, block: &Block<'_>) -> Expression {
    // The last two words with fields are of 16 bits.
    let width = if field.register.is_none() && field.bits.width() < 32 { 16 } else { 32 };
    let low = field.bits.low / width * width;
    let within = |bits: Bits| Bits { high: bits.high - low, low: bits.low - low };
    let in_word = block.stores.iter().filter(|(other, ..)| (low..low + width).contains(&other.bits.low));
    let stores: Vec<_> = in_word.map(|(other, value, _)| (within(other.bits), value)).collect();
    if field.bits.width() == 32 {
        return stores.first().map_or(0.into(), |&(_, value)| value.clone());
    }
    let initial = Bits { high: low + width - 1, low }.get(&block.initial.bytes) as i64;
    let word = stores.iter().fold(initial.into(), |word, &(bits, value)| insert(word, bits, value.clone()));
    let bits = within(field.bits);
    let (early, recent) = stores.split_at(stores.len().saturating_sub(STORES_LOOKED_THROUGH));
    let is_seen =
        recent.iter().any(|store| store.0 == bits) || early.iter().all(|store| store.1.constant().is_some());
    let masked = if is_seen {
        simplified(word, Binary::And, mask(bits))
    } else {
        word.binary(Binary::And, mask(bits))
    };
    if bits.low == 0 { masked } else { masked.binary(Binary::ShiftRight, i64::from(bits.low)) }
}
