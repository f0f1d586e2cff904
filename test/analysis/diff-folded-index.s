// The address of table[n - C] lies before the table: in another section, or in none.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: sed 's/BACK/4/' %s > near.s && sed 's/BACK/400/' %s > far.s && sed 's/BACK/404/' %s > farther.s
// RUN: cp %S/Inputs/kernel.inc .

// DEFINE: %{make} = gfxobj build -
// RUN: %{make} -o old < near.s && sed 's/1, 2, 3/1, 2, 4/' near.s | %{make} -o new
// RUN: not gfxobj diff old new | FileCheck %s
// RUN: %{make} -o old < far.s && sed 's/1, 2, 3/1, 2, 4/' far.s | %{make} -o new
// RUN: not gfxobj diff old new | FileCheck %s
// CHECK: the same instructions, but a change in table

// Moving the table changes nothing, but another constant does.
// RUN: sed 's/^.data/.zero 4096\n&/' far.s | %{make} -o new && gfxobj diff old new
// RUN: %{make} -o new < farther.s && not gfxobj diff old new

// REDEFINE: %{make} = gfxobj mc -mcpu=gfx900 -filetype=obj
// RUN: %{make} -o old < near.s && sed 's/1, 2, 3/1, 2, 4/' near.s | %{make} -o new
// RUN: not gfxobj diff old new | FileCheck %s

.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.include "kernel.inc"
begin k
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, table@rel32@lo+4-BACK
  s_addc_u32 s5, s5, table@rel32@hi+12-BACK
  s_add_u32 s4, s4, s2
  s_endpgm
finish k
.data
.type table,@object
table: .long 1, 2, 3
.size table, . - table
