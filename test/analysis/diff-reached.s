// A kernel differs if what it reaches does, however far away, but not if that only moves.
// RUN: rm -rf %t && mkdir %t && cp %S/Inputs/kernel.inc %t && cd %t && cp %s old.s
// RUN: gfxobj build --mcpu gfx900 old.s -o old.co
// DEFINE: %{edit} =
// DEFINE: %{compare} = sed %{edit} %s > new.s && gfxobj build --mcpu gfx900 new.s -o new.co

// REDEFINE: %{edit} = 's/^.rodata$/.rodata\n.zero 256\n.text\ns_nop 0\n.rodata/'
// RUN: %{compare} && gfxobj diff old.co new.co
// REDEFINE: %{edit} = 's/v0, 3$/v0, 5/'
// RUN: %{compare} && not gfxobj diff old.co new.co | FileCheck %s -DNAME=table -DKERNEL=calls
// RUN: gfxobj diff old.co new.co --fail-on-regression
// RUN: not gfxobj diff old.co new.co --json | FileCheck %s --check-prefix=JSON
// REDEFINE: %{edit} = 's/long 1, 2$/long 1, 9/'
// RUN: %{compare} && not gfxobj diff old.co new.co | FileCheck %s -DNAME=numbers -DKERNEL=reads
// REDEFINE: %{edit} = 's/long 3, 4$/long 3, 5/'
// RUN: %{compare} && not gfxobj diff old.co new.co | FileCheck %s -DNAME=.rodata -DKERNEL=calls
// REDEFINE: %{edit} = 's/ world"$/ there"/'
// RUN: %{compare} && not gfxobj diff old.co new.co | FileCheck %s -DNAME=.rodata -DKERNEL=reads

// CHECK:      1 kernel changed {{.*}} 1 the same
// CHECK:      gfx900 [[KERNEL]]
// CHECK-NEXT: the same instructions, but a change in [[NAME]]
// JSON: "code_differs":false,"changed_referents":["table"]

.include "kernel.inc"
.macro address name
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, \name@rel32@lo+4
  s_addc_u32 s5, s5, \name@rel32@hi+12
.endm

begin calls
  address table
  address .Llocal
  s_endpgm
finish calls

begin reads
  address numbers
  address .Ltext
  s_endpgm
finish reads

.rodata
numbers: .long 1, 2
.size numbers, 8
.Llocal: .long 3, 4
.Ltext: .asciz "hello world"

.data
table: .quad outer
.size table, 8

.text
outer:
  address inner
  s_setpc_b64 s[4:5]
inner:
  v_mov_b32 v0, 3
  address outer
  s_setpc_b64 s[4:5]
