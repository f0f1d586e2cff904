// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s -o %t
// RUN: not gfxobj check %t | FileCheck %s --implicit-check-not=error
// RUN: gfxobj check %t --kernel sound | FileCheck %s --check-prefix=SOUND
// RUN: not gfxobj check %t --kernel vgpr --json | FileCheck %s --check-prefix=JSON
.include "kernel.inc"

// CHECK:      error[register-beyond-allocation]: v100 is used, but the descriptor allocates 4 VGPRs
// CHECK-NEXT:   kernel vgpr at 0x4
// JSON: {"name":"register-beyond-allocation","severity":"error","kernel":"vgpr","target":"gfx900","address":4,"reason":"v100
begin vgpr
  s_nop 0
  v_mov_b32 v100, 0
  s_endpgm
finish vgpr, 4

// CHECK: error[register-beyond-allocation]: s43 is used, but the descriptor allocates 16 SGPRs
begin sgpr
  s_load_dwordx4 s[40:43], s[0:1], 0
  s_endpgm
finish sgpr, 4, 8

// CHECK:      error[register-beyond-allocation]: v40 is used
// CHECK-NEXT:   kernel caller
begin caller
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, callee@rel32@lo+4
  s_addc_u32 s5, s5, callee@rel32@hi+12
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
finish caller
begin callee
  v_mov_b32 v40, 0
  s_setpc_b64 s[30:31]
.size callee, . - callee

// CHECK: error[branch-into-instruction]: the branch to 0x408 lands inside an instruction
begin middle
  s_cbranch_scc0 1
  s_mov_b32 s4, 0x12345678
  s_endpgm
finish middle

// CHECK: error[branch-out-of-code]: the target of the branch, {{.*}}, is outside every section
// CHECK: error[branch-out-of-code]: the target of the branch, 0x408, is in other code
begin away
  s_cbranch_scc0 0x7000
  s_branch -64
finish away

// CHECK: error[undecodable]: the bytes ff ff ff ff are no instruction of gfx900
begin garbage
  .long 0xffffffff
  s_endpgm
finish garbage

// CHECK: error[runs-off-end]: execution goes on past the end of the code, after v_mov_b32
begin endless
  s_cbranch_scc0 1f
  s_endpgm
1:
  v_mov_b32 v1, 0
finish endless

// CHECK: error[address-outside-segments]: the PC-relative address 0x100804 is outside every segment
begin pointer
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, 0x100000
  s_addc_u32 s5, s5, 0
  s_endpgm
finish pointer

// As for table[n - 1900], with an index in each lane.
begin indexed
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, 0x100000
  s_addc_u32 s5, s5, 0
  v_mov_b32 v1, s5
  v_add_co_u32 v0, vcc, s4, v0
  s_endpgm
finish indexed

// CHECK: error[lds-beyond-hardware]: it needs 65540 bytes of LDS, and gfx900 has 65536
begin lds
  s_endpgm
finish lds, 4, 8, .amdhsa_group_segment_fixed_size, 65540

// A long branch passes over data, an index may lead back into a segment, and a trap needs nothing after it.
// SOUND: checked 1 kernel: 0 errors, 0 warnings
begin sound
  s_getpc_b64 s[6:7]
  s_add_u32 s6, s6, 0x100000
  s_addc_u32 s7, s7, 0
  s_add_u32 s6, s6, s2
  s_addc_u32 s7, s7, 0
  s_getpc_b64 s[4:5]
1:
  s_add_u32 s4, s4, 2f-1b
  s_addc_u32 s5, s5, 0
  s_setpc_b64 s[4:5]
  .long 0xffffffff
  v_mov_b32 v200, 0
2:
  v_mov_b32 v15, 0
  s_trap 2
finish sound

// CHECK: checked 11 kernels: 10 errors, 0 warnings
