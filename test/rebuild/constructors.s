// Compiled source leaves the bounds of its constructors to the linker.
// RUN: gfxobj build --mcpu gfx900 %s -o %t.co
// RUN: gfxobj readelf -S --syms %t.co | FileCheck %s
// CHECK:     .init_array INIT_ARRAY [[#%x,START:]]
// CHECK-DAG: [[#%.16x,START]] 0 NOTYPE LOCAL HIDDEN {{[0-9]+}} __init_array_start
// CHECK-DAG: [[#%.16x,START+8]] 0 NOTYPE LOCAL HIDDEN {{[0-9]+}} __init_array_end

// RUN: echo '.section .init_array.1,"aw",@init_array' | cat %s - | not gfxobj build --mcpu gfx900 - -o %t.co 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SECOND
// SECOND: error: section '.init_array.1' is a second array of its kind

f:
  s_add_u32 s4, s4, __init_array_start@gotpcrel32@lo+4
  s_add_u32 s6, s6, __init_array_end@gotpcrel32@lo+4
.section .init_array,"aw",@init_array
.quad f
