# A descriptor with forward references, and its metadata.
# RUN: gfxobj mc -mcpu=gfx90a -filetype=obj %s -o %t
# RUN: gfxobj objdump -t -D -j .rodata %t | FileCheck %s
# RUN: gfxobj kernels %t | FileCheck %s --check-prefix=LISTED
# The text output assembles to the same object.
# RUN: gfxobj mc -mcpu=gfx90a %s | gfxobj mc -mcpu=gfx90a -filetype=obj | diff - %t

.globl scale
.type scale, @function
scale: .long 0xbf810000

.rodata
.amdhsa_kernel scale
  .amdhsa_group_segment_fixed_size lds
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr max(vgprs, 1)
  .amdhsa_next_free_sgpr 11
  .amdhsa_accum_offset 8
.end_amdhsa_kernel
lds = 512
vgprs = 17

# CHECK: g O .rodata {{0*}}40 scale.kd
# CHECK: .amdhsa_group_segment_fixed_size 512
# CHECK: .amdhsa_accum_offset 8
# CHECK: .amdhsa_next_free_vgpr 24
# CHECK: .amdhsa_next_free_sgpr 24
# CHECK: .amdhsa_ieee_mode 1
# CHECK: .amdhsa_user_sgpr_kernarg_segment_ptr 1
# LISTED: scale

.amdgpu_metadata
amdhsa.version: [1, 2] ; A comment.
amdhsa.kernels:
  - { .name: scale, .symbol: scale.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4,
      .group_segment_fixed_size: 512, .private_segment_fixed_size: 0, .wavefront_size: 64,
      .sgpr_count: 17, .vgpr_count: 17, .max_flat_workgroup_size: 256 }
.end_amdgpu_metadata
