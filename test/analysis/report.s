// The browser test, test/browser/report.sh, opens the page of this file too.
// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s -o %t
// RUN: cd %S
// RUN: gfxobj report %t -o - | FileCheck %s --implicit-check-not='<img'
// CHECK: id="table">{"texts":[{{.*}}"\u003c/script>\u003cimg src=x onerror=alert(1)>"
// CHECK: id="kernel-0">{"signature":"hungry"{{.*}}"name":"register-beyond-allocation"{{.*}}"peak.hip:4 int sum = id + zero; // the peak"

// RUN: gfxobj report %t -o - --no-source --details 1 2>%t.err | FileCheck %s --check-prefix=BARE
// RUN: FileCheck %s --check-prefix=NOTE < %t.err
// BARE:     id="kernel-0"
// BARE-NOT: // the peak
// BARE-NOT: id="kernel-1"
// NOTE: 1 of 3 kernels have their code

.include "kernel.inc"
.file 1 "Inputs/peak.hip"
begin modest
  s_endpgm
finish modest, 4

begin hungry
  s_cbranch_scc0 1f
  .rept 200
  s_nop 1
  .endr
1:
  v_mov_b32 v1, 0
  .loc 1 4
  v_add_u32 v2, v0, v1
  .loc 1 5
  v_mov_b32 v250, v2
  s_endpgm
finish hungry, 200

begin hostile
  s_endpgm
finish hostile, 32

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: "</script><img src=x onerror=alert(1)>", .symbol: hostile.kd, .kernarg_segment_size: 0,
     .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64,
     .sgpr_count: 8, .vgpr_count: 32, .max_flat_workgroup_size: 256}
  - {.name: hungry, .symbol: hungry.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 8,
     .vgpr_count: 200, .max_flat_workgroup_size: 256}
.end_amdgpu_metadata

// The least of a compilation unit that leads to the line table.
.section .debug_abbrev
  .byte 1, 0x11, 0, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, 0, 0, 0
.section .debug_info
  .long 2f - 1f
1:
  .short 4
  .long 0
  .byte 8, 1
  .long 0
  .quad hungry
  .long hostile - hungry
2:
