// A compiler reaches table[n - 1] through the padding before the table.
// RUN: gfxobj build %s -o %t.co
// RUN: gfxobj source %t.co | sed 's/hello there/hello there!/' | not gfxobj build - -o %t.edited 2>&1 | FileCheck %s
// CHECK: error: 'table' is now {{[0-9]+}} bytes from '.L_{{.*}}', but the code has the fixed distance 4

// So it does through the end of another variable.
// RUN: sed 's/^.asciz.*/other: .long 5, 6, 7, 8\n.size other, . - other/' %s | gfxobj build - -o %t.packed
// RUN: gfxobj source %t.packed | sed 's/^.*.size other/.long 9\n&/' | not gfxobj build - -o %t.edited 2>&1 | FileCheck %s

// The other variable may be the last of the section before.
// RUN: sed 's/^.asciz.*/.data\nother: .long 5, 6, 7, 8\n.size other, . - other\n.section .tables,"aw"/; s/^.p2align 4//' %s \
// RUN:   | gfxobj build - -o %t.apart
// RUN: gfxobj source %t.apart | sed 's/^.*.size other/.long 9\n&/' | not gfxobj build - -o %t.edited 2>&1 | FileCheck %s

// diff takes the table for what is meant.
// RUN: sed 's/long 1, 2, 3, 4/long 1, 2, 3, 5/' %s | gfxobj build - -o %t.changed
// RUN: not gfxobj diff %t.co %t.changed

// Another place in nameless data is another kernel.
// RUN: sed 's/table@rel32@lo+0/table@rel32@lo-4/' %s | gfxobj build - -o %t.other
// RUN: not gfxobj diff %t.co %t.other

.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.globl k
.p2align 8
.type k,@function
k:
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, table@rel32@lo+0
  s_addc_u32 s5, s5, table@rel32@hi+8
  s_endpgm
.size k, . - k
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.asciz "hello there"
.p2align 4
.type table,@object
table: .long 1, 2, 3, 4
.size table, . - table
