// Without metadata nothing counts the spills, and a budget that cannot be tested fails.
// RUN: gfxobj mc -mcpu=gfx900 -mattr=-xnack -filetype=obj -I %S/Inputs %s -o %t
// RUN: not gfxobj check %t --no-spills --max-vgprs 16 | FileCheck %s
// CHECK: error[no-spills]: its spill count is unknown
// CHECK: 1 error, 0 warnings

// gfx9 hands out SGPRs in sixteens, so a kernel that asks for 24 has s29.
.include "kernel.inc"
begin k
  s_mov_b32 s29, 0
  s_endpgm
finish k, 16, 18
