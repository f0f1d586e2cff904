# A field whose bits are all set is known, whatever the register count that shares its word turns out to be.
# RUN: gfxobj mc -mcpu=gfx1030 %s | FileCheck %s
# CHECK: .amdhsa_float_denorm_mode_32 3
# CHECK: .amdhsa_dx10_clamp 1
.amdhsa_kernel k
  .amdhsa_next_free_vgpr later
  .amdhsa_next_free_sgpr 2
  .amdhsa_float_round_mode_32 0
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_float_denorm_mode_16_64 3
  .amdhsa_dx10_clamp 1
  .amdhsa_ieee_mode 1
  .amdhsa_fp16_overflow 0
  .amdhsa_workgroup_processor_mode 1
  .amdhsa_memory_ordered 1
  .amdhsa_forward_progress 1
.end_amdhsa_kernel
later = 4
