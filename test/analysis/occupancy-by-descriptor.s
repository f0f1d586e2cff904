// The descriptor decides what is allocated, though the metadata counts less.
// RUN: gfxobj mc -mcpu=gfx906 -filetype=obj -I %S/Inputs %s -o %t
// RUN: gfxobj kernels %t | FileCheck %s
.include "kernel.inc"

// CHECK-DAG: {{ }}7 sgprs scalar
begin scalar
  s_endpgm
finish scalar, sgprs=102

// CHECK-DAG: {{ }}0 lds huge
begin huge
  s_endpgm
finish huge, setting=.amdhsa_group_segment_fixed_size, value=100000

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: scalar, .symbol: scalar.kd, .sgpr_count: 10, .vgpr_count: 16, .wavefront_size: 64, .max_flat_workgroup_size: 256,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .kernarg_segment_align: 8, .kernarg_segment_size: 0}
.end_amdgpu_metadata
