// Register-style metadata gives a compute shader's LDS, and a pixel shader may run on into an epilogue.
// RUN: gfxobj mc -triple=amdgcn-amd-amdpal -mcpu=gfx900 -filetype=obj %s -o %t.o
// RUN: gfxobj kernels %t.o --json | FileCheck %s
// CHECK: "name":"compute",{{.*}}"lds_bytes":32768,{{.*}}"occupancy_limit":"lds"

// RUN: not gfxobj check %t.o | FileCheck %s --check-prefix=OFF --implicit-check-not=pixel
// OFF: error[runs-off-end]
// OFF-NEXT: compute

.irp name, compute, pixel
.globl \name
.p2align 8
.type \name,@function
\name:
  v_mov_b32 v0, 0
.size \name, . - \name
.endr

.amdgpu_pal_metadata
amdpal.pipelines:
  - .hardware_stages:
      .cs: { .entry_point: compute, .vgpr_count: 1, .threadgroup_dimensions: [64, 1, 1] }
      .ps: { .entry_point: pixel, .vgpr_count: 1 }
    .registers: { 0x2e13: 0x200000 }
.end_amdgpu_pal_metadata
