// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj %s -o %t
// RUN: gfxobj show %t | FileCheck %s
// CHECK: s_addc_u32 {{.*}} ; table+0x10
// CHECK: s_addc_u32 {{.*}} ; GOT entry of imported

.globl k
k:
  .long 0xbe801c00 // s_getpc_b64 s[0:1]
  .long 0x8000ff00, table@rel32@lo+20 // s_add_u32
  .long 0x8201ff01, table@rel32@hi+28 // s_addc_u32
  .long 0xbe801c00 // s_getpc_b64 s[0:1]
  .long 0x8000ff00, imported@gotpcrel32@lo+4 // s_add_u32
  .long 0x8201ff01, imported@gotpcrel32@hi+12 // s_addc_u32
  .long 0xbf810000 // s_endpgm

.rodata
table: .zero 64
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 2
.end_amdhsa_kernel
