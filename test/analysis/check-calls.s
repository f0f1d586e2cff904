// A kernel answers for all that it may call, through recursion too, and for nothing else.
// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s -o %t
// RUN: not gfxobj check %t | FileCheck %s --implicit-check-not=error
.include "kernel.inc"

.macro calls names:vararg
  .irp name, \names
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, \name@rel32@lo+4
    s_addc_u32 s5, s5, \name@rel32@hi+12
    s_swappc_b64 s[30:31], s[4:5]
  .endr
.endm

.macro returns name
  s_setpc_b64 s[30:31]
  .size \name, . - \name
.endm

// CHECK:      error[register-beyond-allocation]: v40 is used
// CHECK-NEXT:   kernel first
// CHECK:      error[runs-off-end]
// CHECK-NEXT:   kernel first
begin first
  calls ping, relay
  s_endpgm
finish first

// CHECK:      error[register-beyond-allocation]: v40 is used
// CHECK-NEXT:   kernel second
// CHECK:      error[runs-off-end]
// CHECK-NEXT:   kernel second
begin second
  calls pong
  s_endpgm
finish second

// CHECK:      error[runs-off-end]
// CHECK-NEXT:   kernel third
begin third
  calls relay
  s_endpgm
finish third

// CHECK:      error[runs-off-end]
// CHECK-NEXT:   kernel itself
// CHECK:      checked 4 kernels: 6 errors
begin itself
  calls itself
  s_mov_b32 s0, 0
finish itself

begin ping
  v_mov_b32 v40, 0
  calls pong, relay
returns ping

begin pong
  calls ping
returns pong

begin relay
  calls endless
returns relay

begin endless
  s_mov_b32 s0, 0
.size endless, . - endless
