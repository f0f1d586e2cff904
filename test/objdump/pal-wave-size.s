// A PAL shader's wave size is a key of its stage or, in the older style, a bit of a register.
// RUN: split-file %s %t
// DEFINE: %{list} = llvm-mc -triple=amdgcn--amdpal -mcpu=gfx1030 -filetype=obj | llvm-objdump -d -
// RUN: cat %t/code.s %t/keys.s | %{list} | FileCheck %s
// RUN: cat %t/code.s %t/registers.s | %{list} | FileCheck %s

// CHECK-LABEL: <compute>:
// CHECK-NEXT:  v_cmp_lt_f32_e32 vcc, v0, v1
// CHECK-LABEL: <pixel>:
// CHECK-NEXT:  v_cmp_lt_f32_e32 vcc_lo, v0, v1
// CHECK-LABEL: <geometry>:
// CHECK-NEXT:  v_cmp_lt_f32_e32 vcc, v0, v1
// CHECK-LABEL: <vertex>:
// CHECK-NEXT:  v_cmp_lt_f32_e32 vcc_lo, v0, v1

//--- code.s
.irp name, compute, pixel, geometry, vertex
.globl \name
.type \name,@function
\name:
  v_cmp_lt_f32 vcc_lo, v0, v1
  s_endpgm
.size \name, .-\name
.endr

//--- keys.s
.amdgpu_pal_metadata
amdpal.pipelines:
  - .hardware_stages:
      .cs: { .entry_point: compute, .wavefront_size: 64 }
      .ps: { .entry_point: pixel, .wavefront_size: 32 }
      .gs: { .entry_point: geometry, .wavefront_size: 64 }
      .vs: { .entry_point: vertex, .wavefront_size: 32 }
.end_amdgpu_pal_metadata

//--- registers.s
.amdgpu_pal_metadata
amdpal.pipelines:
  - .hardware_stages:
      .cs: { .entry_point: compute }
      .ps: { .entry_point: pixel }
      .gs: { .entry_point: geometry }
      .vs: { .entry_point: vertex }
    .registers:
      0xa1b6: 0x8000
      0xa2d5: 0x800000
.end_amdgpu_pal_metadata
