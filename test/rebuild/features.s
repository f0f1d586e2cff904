// RUN: gfxobj build --mcpu gfx1030 --mattr=+cumode %s -o %t && gfxobj objdump -D %t | FileCheck %s
// CHECK: .amdhsa_workgroup_processor_mode 0

// A lone carriage return ends a line of metadata as it does any other.
// RUN: echo -e '.amdgpu_metadata\ramdhsa.version: [1, 2]\ramdhsa.kernels: []\r.end_amdgpu_metadata' > %t.s
// RUN: gfxobj build --mcpu gfx1030 %t.s -o %t && gfxobj readelf --notes %t | FileCheck %s --check-prefix=NOTE
// NOTE: amdhsa.version:

.globl k
.p2align 8
.type k,@function
k: s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
