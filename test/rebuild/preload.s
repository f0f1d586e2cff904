// Firmware that preloads arguments enters 256 bytes in, so the body must stay there.
// RUN: gfxobj build %s -o %t.co 2>&1 | count 0
// RUN: gfxobj check %t.co --deny warnings
// RUN: gfxobj source %t.co | grep -v s_load_dword > %t.s
// RUN: not gfxobj build %t.s -o %t.edited 2>&1 | FileCheck %s --check-prefix=BUILD
// BUILD: error: kernel 'k' preloads arguments, so its body must start 256 bytes in

// RUN: grep -v 'second entry' %s | gfxobj build - -o %t.short
// RUN: gfxobj check %t.short | FileCheck %s
// CHECK: warning[misses-preload-entry]

.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.globl k
.p2align 8
.type k,@function
k:
  s_load_dwordx2 s[2:3], s[0:1], 0
  s_branch .Lbody
.p2align 8 // the second entry
.Lbody:
  v_mov_b32 v0, 1
  v_mov_b32 v1, 2
  s_endpgm
.size k, . - k
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_user_sgpr_kernarg_preload_length 2
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
