# RUN: not gfxobj mc -mcpu=gfx900 %s 2>&1 | FileCheck %s

.amdhsa_kernel a
  .amdhsa_next_free_vgpr 1
.end_amdhsa_kernel
# CHECK: :[[@LINE-1]]:19: error: .amdhsa_next_free_sgpr directive is required
.amdhsa_kernel b
  .amdhsa_wavefront_size32 1
# CHECK: :[[@LINE-1]]:3: error: directive requires gfx10+
.amdhsa_kernel c
  .amdhsa_next_free_sgpr 103
# CHECK: :[[@LINE-1]]:26: error: value out of range
  .amdhsa_next_free_vgpr 1
.end_amdhsa_kernel
.amdgcn_target "amdgcn-amd-amdhsa--gfx906"
# CHECK: :[[@LINE-1]]:16: error: {{.*}} does not match the specified target id amdgcn-amd-amdhsa--gfx900

.amdgpu_metadata
amdhsa.kernels: []
.end_amdgpu_metadata
# CHECK: :[[@LINE-1]]:21: error: invalid HSA metadata
# CHECK: note: amdhsa.version is missing
.amdgpu_metadata
a: 1
a: 2
.end_amdgpu_metadata
# CHECK: :[[@LINE-2]]:1: note: duplicated mapping key
