// The table marks scratch that a stack may exceed; JSON keeps the number and the flag apart.
// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s -o %t
// RUN: gfxobj kernels %t | FileCheck %s
// RUN: gfxobj kernels %t --json --kernel recursive | FileCheck %s --check-prefix=JSON
.include "kernel.inc"

// CHECK-DAG: {{^[^+]*}} 16 {{[^+]*}} bounded
begin bounded
  s_endpgm
finish bounded, setting=.amdhsa_private_segment_fixed_size, value=16

// CHECK-DAG: {{ }}0+ {{.*}} recursive
// JSON: "scratch_bytes":{{ ?}}0,{{ ?}}"dynamic_stack":{{ ?}}true
begin recursive
  s_endpgm
finish recursive, setting=.amdhsa_uses_dynamic_stack
