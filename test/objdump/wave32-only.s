// gfx1250 runs only wave32, whatever a descriptor's bit says.
// RUN: gfxobj build %s -o %t.co
// RUN: gfxobj objdump -d %t.co | FileCheck %s
// RUN: gfxobj source %t.co | FileCheck %s
// CHECK: v_cmp_eq_u32_e32 vcc_lo, v0, v1

.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
.globl k
.p2align 8
.type k,@function
k:
  v_cmp_eq_u32_e32 vcc_lo, v0, v1
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 0
  .amdhsa_wavefront_size32 0
.end_amdhsa_kernel
