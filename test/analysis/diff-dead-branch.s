// A callee's dead code may branch to more of it, past the last instruction that is compared.
// DEFINE: %{mc} = gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s --defsym
// RUN: %{mc} VALUE=1 -o %t.old && %{mc} VALUE=2 -o %t.new
// RUN: not gfxobj diff %t.old %t.new | FileCheck %s
// CHECK: the same instructions, but a change in callee
.include "kernel.inc"

begin k
  s_call_b64 s[30:31], callee
  s_endpgm
finish k

.type callee,@function
callee:
  s_branch 1f
  s_branch 2f
1:
  v_mov_b32 v0, VALUE
  s_setpc_b64 s[30:31]
2:
  s_endpgm
.size callee, . - callee
