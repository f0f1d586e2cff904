# RUN: gfxobj mc -triple=amdgcn--amdpal -mcpu=gfx1030 %s | FileCheck %s

.amd_kernel_code_t
  compute_pgm_rsrc2_user_sgpr = 6
  wavefront_sgpr_count = later
.end_amd_kernel_code_t
# CHECK: amd_machine_version_minor = 3
# CHECK: user_sgpr_count = 6
# llvm-mc turns on every bit of COMPUTE_PGM_RSRC2 by default here.
# CHECK-NEXT: enable_trap_handler = 0
# CHECK: wavefront_sgpr_count = later

.amdgpu_pal_metadata
amdpal.pipelines:
  - .registers: { 0x2e13: 16, '0x2e12 (any name)': 1 }
    .name: 'a; b // c'
.end_amdgpu_pal_metadata
# CHECK: .name: 'a; b // c'
# CHECK: '0x2e12 (COMPUTE_PGM_RSRC1)': 0x1
# CHECK-NEXT: '0x2e13 (COMPUTE_PGM_RSRC2)': 0x10
