// RUN: gfxobj mc -mcpu=gfx803 -filetype=obj -I %S/Inputs %s -o %t
// RUN: not gfxobj check %t | FileCheck %s --implicit-check-not=error
.include "kernel.inc"

// CHECK: error[register-beyond-allocation]: s7 is used, but the descriptor allocates 8 SGPRs, of which the special ones take the last 2
begin crowded
  s_mov_b32 s7, 0
  s_mov_b64 vcc, 0
  s_endpgm
finish crowded, sgprs=1

begin fits
  s_mov_b32 s5, 0
  s_mov_b64 vcc, 0
  s_endpgm
finish fits, sgprs=1

// CHECK: error[register-beyond-allocation]: v40 is used
begin dispatches
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, table@rel32@lo+4
  s_addc_u32 s5, s5, table@rel32@hi+12
  s_load_dwordx2 s[4:5], s[4:5], 0
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
finish dispatches

// A return is no jump into the table that a constructor stores.
begin constructs
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, constructor@rel32@lo+4
  s_addc_u32 s5, s5, constructor@rel32@hi+12
  s_swappc_b64 s[30:31], s[4:5]
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
finish constructs

// One function may store the table that another calls through.
// CHECK: error[register-beyond-allocation]: v40 is used
// CHECK-NEXT: kernel invokes
// CHECK: 3 errors
begin invokes
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, constructor@rel32@lo+4
  s_addc_u32 s5, s5, constructor@rel32@hi+12
  s_swappc_b64 s[30:31], s[4:5]
  v_readfirstlane_b32 s4, v0
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
finish invokes

begin constructor
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, table@rel32@lo+4
  s_addc_u32 s5, s5, table@rel32@hi+12
  s_setpc_b64 s[30:31]
.size constructor, . - constructor

// A stripped function has no symbol for a tail call to land on.
begin hands_over
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, .Lstripped@rel32@lo+4
  s_addc_u32 s5, s5, .Lstripped@rel32@hi+12
  s_setpc_b64 s[4:5]
finish hands_over
.Lstripped:
  s_endpgm

begin listed
  v_mov_b32 v40, 0
  s_setpc_b64 s[30:31]
.size listed, . - listed

.data
table: .quad .Linner
.size table, 8
.Linner: .quad table, listed
