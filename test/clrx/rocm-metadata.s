// Metadata as directives. A kind of argument that CLRX has no name for is kept in a comment.
// RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj %s | clrxdisasm -aC - | FileCheck %s
// CHECK:      .gpu GFX90A
// CHECK:      cannot say: the metadata hidden_grid_dims */
// CHECK:      .md_version 1, 2
// CHECK-NEXT: .printf 1, 4, "%d: done"
// CHECK:      .md_symname "k.kd"
// CHECK:      .md_sgprsnum 6
// CHECK:      .arg out, "int*", 8, 0, globalbuf, struct, global, default restrict
// CHECK-NEXT: .arg , "", 2, 8, none, struct # hidden_grid_dims
.type k,@function
k: s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 1
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.printf: ['1:1:4:%d: done']
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 6
    .vgpr_count: 1
    .max_flat_workgroup_size: 64
    .args:
      - { .name: out, .type_name: 'int*', .size: 8, .offset: 0, .value_kind: global_buffer,
          .address_space: global, .is_restrict: true }
      - { .size: 2, .offset: 8, .value_kind: hidden_grid_dims }
.end_amdgpu_metadata
