// RUN: gfxobj mc -mcpu=gfx1100 -mattr=+real-true16 -filetype=obj -I %S/Inputs %s -o %t
// RUN: gfxobj show %t --live=counts | FileCheck %s
// CHECK:      0 1 v_mov_b32_e32 v1, 0
// CHECK-NEXT: 0 2 v_mov_b16_e32 v1.h
// CHECK-NEXT: 0 2 ds_store_b32
// CHECK-NEXT: 0 1 v_mov_b16_e32 v1.l
// CHECK-NEXT: 0 2 v_mov_b16_e32 v1.h
.include "kernel.inc"
begin k
  v_mov_b32 v1, 0
  v_mov_b16 v1.h, v0.l
  ds_store_b32 v0, v1
  v_mov_b16 v1.l, v0.l
  v_mov_b16 v1.h, v0.l
  ds_store_b32 v0, v1
  s_endpgm
finish k
