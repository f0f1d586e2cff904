// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s -o %t
// RUN: gfxobj show %t --all --live | FileCheck %s --strict-whitespace
.include "kernel.inc"

// The lanes that skip the branch keep the first v1. v2 is a temporary, whose first value is dead.
// CHECK-LABEL: {{^}}if_then
// CHECK:      |:^ | v_mov_b32_e32 v1, 1
// CHECK-NEXT: |::^| v_mov_b32_e32 v2, 1
// CHECK-NEXT: |v: | v_cmp
// CHECK-NEXT: |:: | s_and_saveexec_b64
// CHECK-NEXT: |::^| v_mov_b32_e32 v2, 2
// CHECK-NEXT: |:^v| v_mov_b32_e32 v1, v2
// CHECK-NEXT: |:: | s_or_b64
begin if_then
  v_mov_b32 v1, 1
  v_mov_b32 v2, 1
  v_cmp_eq_u32 vcc, 0, v0
  s_and_saveexec_b64 s[4:5], vcc
  v_mov_b32 v2, 2
  v_mov_b32 v1, v2
  s_or_b64 exec, exec, s[4:5]
  ds_write_b32 v0, v1
  s_endpgm
finish if_then

// Between them, the two sides write v1 in every lane.
// CHECK-LABEL: {{^}}if_else
// CHECK:      |:^| v_mov_b32_e32 v1, 1
// CHECK-NEXT: |v | v_cmp
// CHECK:      |:^| v_mov_b32_e32 v1, 2
// CHECK-NEXT: |::| s_andn2_saveexec_b64
begin if_else
  v_mov_b32 v1, 1
  v_cmp_eq_u32 vcc, 0, v0
  s_and_saveexec_b64 s[4:5], vcc
  s_xor_b64 s[4:5], exec, s[4:5]
  v_mov_b32 v1, 2
  s_andn2_saveexec_b64 s[4:5], s[4:5]
  v_mov_b32 v1, 3
  s_or_b64 exec, exec, s[4:5]
  ds_write_b32 v0, v1
  s_endpgm
finish if_else

// Lanes that have left the loop hold their v1 while the others go round. Before the loop it is dead.
// CHECK-LABEL: {{^}}loop
// CHECK:      |:^| v_mov_b32_e32 v1, 1
// CHECK-NEXT: |: | s_mov_b64
// CHECK:      |::| s_nop
begin loop
  v_mov_b32 v1, 1
  s_mov_b64 s[4:5], 0
1:
  s_nop 1
  ds_read_b32 v1, v0
  v_cmp_eq_u32 vcc, 0, v1
  s_or_b64 s[4:5], vcc, s[4:5]
  s_andn2_b64 exec, exec, s[4:5]
  s_cbranch_execnz 1b
  s_or_b64 exec, exec, s[4:5]
  ds_write_b32 v0, v1
  s_endpgm
finish loop

// A mask from memory may enable any lane.
// CHECK-LABEL: {{^}}opaque
// CHECK: |::| s_load_dwordx2
begin opaque
  v_mov_b32 v1, 1
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_cmpx_eq_u32 vcc, 0, v0
  v_mov_b32 v1, 2
  s_mov_b64 exec, s[4:5]
  ds_write_b32 v0, v1
  s_endpgm
finish opaque
