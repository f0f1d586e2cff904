// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s -o %t
// RUN: gfxobj show %t --all --live=counts | FileCheck %s
// RUN: gfxobj show %t --kernel accumulate --live | FileCheck %s --check-prefix=RANGES --strict-whitespace
.include "kernel.inc"

// CHECK-LABEL: {{^}}implicit
// CHECK:      at entry v0 vcc m0 scc
// CHECK-NEXT: not set up vcc m0 scc
// CHECK:      s_cselect_b32 {{.*}} ; nothing has written scc
begin implicit
  s_cselect_b32 s4, 1, 0
  s_cbranch_vccz 1f
  s_ttracedata
1:
  v_readlane_b32 s4, v0, 0
  s_endpgm
finish implicit

// CHECK-LABEL: {{^}}accumulate
// CHECK:      peak VGPRs 2
// RANGES:      SGPR VGPR |4|01|
// RANGES-NEXT:    0    1 |^|: | s_mov_b32
// RANGES-NEXT:    1    1 |:|:^| v_mov_b32
// RANGES-NEXT:    1    2 |x|::| s_mulk_i32
// RANGES-NEXT:    1    2 |v|vx| v_mac_f32
// RANGES-NEXT:    0    0 | |  | s_endpgm
begin accumulate
  s_mov_b32 s4, 1
  v_mov_b32 v1, 0
  s_mulk_i32 s4, 3
  v_mac_f32 v1, s4, v0
  s_endpgm
finish accumulate

// The first value of v1 lives through each partial write, and not through a whole one.
// CHECK-LABEL: {{^}}partial
// CHECK:      0 1 v_mov_b32_e32 v1, 0
// CHECK-NEXT: 0 2 v_mov_b32_dpp
// CHECK-NEXT: 0 2 v_mov_b32_sdwa
// CHECK-NEXT: 0 2 v_writelane_b32
// CHECK-NEXT: 0 2 ds_read_u16_d16_hi
// CHECK-NEXT: 0 2 ds_write_b32
// CHECK-NEXT: 0 1 v_mov_b32_dpp
// CHECK-NEXT: 0 2 ds_write_b32
// Two halves make a whole.
// CHECK-NEXT: 0 1 ds_read_u16_d16 v1
// CHECK-NEXT: 0 2 ds_read_u16_d16_hi v1
begin partial
  v_mov_b32 v1, 0
  v_mov_b32 v1, v0 row_shl:1
  v_mov_b32 v1, v0 dst_sel:BYTE_1
  v_writelane_b32 v1, 0, 0
  ds_read_u16_d16_hi v1, v0
  ds_write_b32 v0, v1
  v_mov_b32 v1, v0 row_shl:1 bound_ctrl:1
  ds_write_b32 v0, v1
  ds_read_u16_d16 v1, v0
  ds_read_u16_d16_hi v1, v0
  ds_write_b32 v0, v1
  s_endpgm
finish partial

// CHECK-LABEL: {{^}}inexact
// CHECK:      inexact at {{.*}}, indirect addressing
// CHECK-NEXT: inexact at {{.*}}, a jump that cannot be followed
// CHECK:      v_mov_b32_e32 v3, 0
// CHECK-NEXT: 3 2 s_set_gpr_idx_on
begin inexact
  v_mov_b32 v3, 0
  s_set_gpr_idx_on s2, gpr_idx(SRC0)
  v_mov_b32 v3, v0
  s_set_gpr_idx_off
  s_setpc_b64 s[0:1]
finish inexact
