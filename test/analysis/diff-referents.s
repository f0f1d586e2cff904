// Equal bytes differ if they refer to another function, however the address is made.
// DEFINE: %{options} =
// DEFINE: %{compare} = gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s %{options} --defsym NEW=0 -o %t.old \
// DEFINE:   && gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s %{options} --defsym NEW=1 -o %t.new \
// DEFINE:   && not gfxobj diff %t.old %t.new --code | FileCheck %s
// RUN: %{compare}
// REDEFINE: %{options} = --defsym RELATIVE=1
// RUN: %{compare}

// RUN: rm -rf %t && mkdir %t && cp %S/Inputs/kernel.inc %t && cd %t
// RUN: echo 'NEW = 0' | cat - %s | sed s/^.ifdef/.ifndef/ > old.s && sed '1s/0/1/' old.s > new.s
// RUN: gfxobj build --mcpu gfx900 old.s -o old.co && gfxobj build --mcpu gfx900 new.s -o new.co
// RUN: not gfxobj diff old.co new.co --code | FileCheck %s

// A name that is stripped is no change.
// RUN: sed -e 's/gotpcrel32/rel32/' -e '$a .rodata\n_Z1fi: .long 1' old.s > named.s && sed s/_Z1fi/.Lf/ named.s > bare.s
// RUN: gfxobj build --mcpu gfx900 named.s -o named.co && gfxobj build --mcpu gfx900 bare.s -o bare.co
// RUN: gfxobj diff named.co bare.co

// CHECK: - s_{{.*}}f(int)
// CHECK: + s_{{.*}}f(double)

.include "kernel.inc"
.macro address name
.ifdef RELATIVE
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, \name@gotpcrel32@lo+4
  s_addc_u32 s1, s1, \name@gotpcrel32@hi+12
.else
  s_mov_b32 s0, \name@abs32@lo
.endif
.endm
begin k
.if NEW
  address _Z1fd
.else
  address _Z1fi
.endif
  s_endpgm
finish k
