// A kernel that calls nothing needs no registers for a function whose address it stores.
// RUN: gfxobj build --mcpu gfx900 %s -o %t
// RUN: echo CALLS = 1 | cat - %s | not gfxobj build --mcpu gfx900 - -o %t 2>&1 | FileCheck %s
// CHECK: kernel 'k' uses 41 VGPRs
.p2align 8
.type k,@function
k:
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, f@rel32@lo+4
  s_addc_u32 s5, s5, f@rel32@hi+12
.ifdef CALLS
  s_swappc_b64 s[6:7], s[4:5]
.endif
  s_endpgm
.size k, . - k
.type f,@function
f:
  v_mov_b32 v40, 0
  s_setpc_b64 s[6:7]
.size f, . - f
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
