# A symbol in an instruction becomes a fixup, and registers are counted, also where a line repeats.
# RUN: gfxobj mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj %s -o %t
# RUN: gfxobj objdump -d -r %t | FileCheck %s
# RUN: gfxobj mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -show-encoding %s | FileCheck %s --check-prefix=ECHO

start:
  s_cbranch_scc0 done
  s_add_u32 s0, s0, table@rel32@lo+4
done:
  s_branch start
# CHECK: s_cbranch_scc0 done {{.*}} BF840002
# CHECK-NEXT: s_add_u32 s0, s0, {{.*}} 8000FF00 00000000
# CHECK-NEXT: R_AMDGPU_REL32_LO table+0x4
# CHECK: s_branch start {{.*}} BF82FFFC
# ECHO: s_add_u32 s0, s0, table@rel32@lo+4 ; encoding: [0x00,0xff,0x00,0x80,A,A,A,A]

# Enough lines for repeated ones to be remembered. One that names a symbol must not be.
.set step, 0
.rept 3000
  v_mov_b32 v9, 1
  s_movk_i32 s1, step
  .set step, step + 1
.endr
# CHECK: s_movk_i32 s1, 0xbb7

.set .amdgcn.next_free_vgpr, 0
  v_mov_b32 v9, 1
  s_movk_i32 s2, .amdgcn.next_free_vgpr
# CHECK: s_movk_i32 s2, 0xa
