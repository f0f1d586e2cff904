// A kernel's registers must cover the functions in the tables that it calls through, but not in those that it stores.
// RUN: cat %S/../analysis/Inputs/kernel.inc %s > %t.s
// RUN: not gfxobj build %t.s -o %t 2>&1 | FileCheck %s --implicit-check-not=constructs
// CHECK: error: kernel 'dispatches' uses 41 VGPRs, but its descriptor allocates 16
// CHECK: error: kernel 'invokes' uses 41 VGPRs

.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

.macro address name
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, \name@rel32@lo+4
  s_addc_u32 s5, s5, \name@rel32@hi+12
.endm

begin dispatches
  address outer
  s_load_dwordx2 s[4:5], s[4:5], 0
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
finish dispatches

begin constructs
  address constructor
  s_swappc_b64 s[30:31], s[4:5]
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
finish constructs

begin invokes
  address constructor
  s_swappc_b64 s[30:31], s[4:5]
  v_readfirstlane_b32 s4, v0
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
finish invokes

.type constructor,@function
constructor:
  address inner
  s_setpc_b64 s[30:31]

.type listed,@function
listed:
  v_mov_b32 v40, 0
  s_setpc_b64 s[30:31]

.data
outer: .quad inner
.size outer, 8
inner: .quad outer, listed
.size inner, 16
