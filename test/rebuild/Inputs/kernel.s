; A kernel that reads a table. Tests edit its source by defining `s_sleep` as a macro.
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.amdhsa_code_object_version 5
.globl k
.p2align 8
.type k,@function
k:
  s_cbranch_scc0 .Lend
  s_getpc_b64 s[0:1]
  s_sleep 1
  s_add_u32 s0, s0, table@rel32@lo+8
  s_addc_u32 s1, s1, table@rel32@hi+16
  s_load_dword s2, s[0:1], 0
  v_mov_b32 v3, s2
.Lend:
  s_endpgm
.size k, .-k

.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 3
  .amdhsa_group_segment_fixed_size 16
.end_amdhsa_kernel
.type table,@object
table: .long 1, 2, 3
.size table, 12

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .group_segment_fixed_size: 16, .kernarg_segment_align: 8, .kernarg_segment_size: 0,
     .max_flat_workgroup_size: 64, .private_segment_fixed_size: 0, .sgpr_count: 9, .vgpr_count: 4, .wavefront_size: 64}
.end_amdgpu_metadata
