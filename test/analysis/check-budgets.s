// RUN: gfxobj mc -mcpu=gfx90a -filetype=obj -I %S/Inputs %s -o %t
// RUN: gfxobj check %t --max-vgprs 200 --max-scratch 64 --min-occupancy 2 | FileCheck %s --check-prefix=WARN
// WARN:      warning[scratch-size-differs]
// WARN:      warning[vgpr-overlaps-agprs]: v130 is the same register as a2
// WARN:      0 errors, 2 warnings

// RUN: not gfxobj check %t --max-vgprs 199 --max-scratch 63 --no-spills --min-occupancy 3 | FileCheck %s
// CHECK: error[max-vgprs]: it uses 200 VGPRs, and the budget is 199
// CHECK: error[max-scratch]: it uses 64 bytes of scratch, and the budget is 63
// CHECK: error[no-spills]: it spills 3 VGPRs and 0 SGPRs
// CHECK: error[min-occupancy]: its occupancy is 2 (limit: vgprs), and the budget is 3

.include "kernel.inc"
begin k
  v_mov_b32 v130, 0
  v_accvgpr_write_b32 a71, 0
  s_endpgm
finish k, 200, 8, .amdhsa_accum_offset, 128

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 64, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 200, .vgpr_spill_count: 3,
     .max_flat_workgroup_size: 256}
.end_amdgpu_metadata
