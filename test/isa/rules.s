# Each broken rule has its message and column, and every one in a file is reported.
# RUN: split-file --leading-lines %s %t
# RUN: not gfxobj mc -mcpu=gfx900 -filetype=null %t/gfx900.s 2>&1 | FileCheck %s --check-prefix=GFX900 --implicit-check-not=error:
# RUN: not gfxobj mc -mcpu=gfx90a -filetype=null %t/gfx90a.s 2>&1 | FileCheck %s --check-prefix=GFX90A --implicit-check-not=error:
# RUN: not gfxobj mc -mcpu=gfx1200 -filetype=null %t/gfx1200.s 2>&1 | FileCheck %s --check-prefix=GFX1200 --implicit-check-not=error:

#--- gfx900.s
v_add_f32 v0, s1, s2
# GFX900: :[[@LINE-1]]:19: error: invalid operand (violates constant bus restrictions)
v_fma_f32 v0, v1, v2, 0x12345
# GFX900: :[[@LINE-1]]:23: error: literal operands are not supported
s_and_b32 s0, 0x100, 0x200
# GFX900: :[[@LINE-1]]:22: error: only one unique literal operand is allowed
s_load_dwordx4 s[2:5], s[0:1], 0
# GFX900: :[[@LINE-1]]:16: error: invalid register alignment
v_mov_b32 v0, null
# GFX900: :[[@LINE-1]]:15: error: 'null' operand is not supported on this GPU
v_ad_f32 v0, v1, v2
# GFX900: :[[@LINE-1]]:1: error: invalid instruction, did you mean: v_add_f32?
v_add_nc_u32 v0, v1, v2
# GFX900: :[[@LINE-1]]:1: error: instruction not supported on this GPU
v_fma_f32_sdwa v0, v1, v2, v3
# GFX900: :[[@LINE-1]]:1: error: sdwa variant of this instruction is not supported
v_mov_b32 v0
# GFX900: :[[@LINE-1]]:1: error: too few operands for instruction
global_load_dword v0, v[0:1], off offset:4096
# GFX900: :[[@LINE-1]]:35: error: expected a 13-bit signed offset
flat_atomic_add v0, v[0:1], v2
# GFX900: :[[@LINE-1]]:1: error: instruction must use glc
image_load v[0:1], v0, s[0:7] dmask:0x7
# GFX900: :[[@LINE-1]]:1: error: image data size does not match dmask, d16 and tfe
s_waitcnt vmcnt(64)
# GFX900: :[[@LINE-1]]:17: error: too large value for vmcnt
s_sendmsg sendmsg(MSG_GS)
# GFX900: :[[@LINE-1]]:19: error: missing message operation

#--- gfx90a.s
v_add_f64 v[1:2], v[2:3], v[4:5]
# GFX90A: :[[@LINE-1]]:11: error: invalid operand for instruction
v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[2:17]
# GFX90A: :[[@LINE-1]]:40: error: source 2 operand must not partially overlap with dst
v_ceil_f64 v[0:1], v[2:3] row_shl:1
# GFX90A: :[[@LINE-1]]:27: error: DP ALU dpp only supports row_newbcast

#--- gfx1200.s
v_cmp_eq_u32_e32 vcc, v0, v1
# GFX1200: :[[@LINE-1]]:1: error: operands are not valid for this GPU or mode
v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v2, v3, v4
# GFX1200: :[[@LINE-1]]:45: error: one dst register must be even and the other odd
v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v1, v5, v4
# GFX1200: :[[@LINE-1]]:49: error: src0 operands must use different VGPR banks
image_sample v0, [v1, v2], s[0:7], s[8:11] dmask:0x1 dim:3D
# GFX1200: :[[@LINE-1]]:1: error: image address size does not match dim and a16
global_store_b32 v[0:1], v2, off th:TH_LOAD_NT
# GFX1200: :[[@LINE-1]]:34: error: invalid th value for store instructions
