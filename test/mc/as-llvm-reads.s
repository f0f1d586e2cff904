// Spellings whose meaning only llvm-mc's habits decide.
// RUN: split-file %s %t
// RUN: gfxobj mc -mcpu=gfx1030 -show-encoding %t/gfx1030.s | FileCheck %s --implicit-check-not=s_nop
// RUN: gfxobj mc -mcpu=gfx1250 -show-encoding %t/gfx1250.s 2>&1 | FileCheck %s --check-prefix=DOUBLE

//--- gfx1030.s
exp mrt0 v1, v2, v3, v4 compr
// CHECK: exp mrt0 v1, v1, v3, v3 compr
v_dot2c_f32_f16 v4, abs(0xc200), v6
// CHECK: v_dot2c_f32_f16 v4, 0x4200, v6
.macro waits a, b, c
.irp n, \a, \b, \c
s_nop 1\n
.endr
.endm
waits 0
// CHECK: s_nop 10

//--- gfx1250.s
v_fma_f64 v[0:1], v[2:3], 0.1, v[4:5]
// DOUBLE: warning: {{.*}}Low 32-bits will be set to zero
// DOUBLE: v_fma_f64 v[0:1], v[2:3], 0x3fb99999, v[4:5]
