// RUN: gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s -o %t
// RUN: gfxobj cfg %t --kernel k | FileCheck %s
// CHECK:      digraph kernel {
// CHECK:      b0 [label="0\ls_cbranch_scc0 .L1\l", fillcolor="#f6f8fa"];
// CHECK-NEXT: b1 [label="4 .L0\ls_add_u32 s4, s4, 1\ls_cbranch_scc1 .L0\l", fillcolor="#fff3c4"];
// CHECK-NEXT: b2 [{{.*}}s_setpc_b64 s[4:5]\l"
// CHECK-NEXT: b3 [{{.*}}dashed
// CHECK-NEXT: b4 [
// CHECK-NEXT: b0 -> b1 [class=next
// CHECK-NEXT: b0 -> b2 [class=taken
// CHECK-NEXT: b1 -> b2 [class=next
// CHECK-NEXT: b1 -> b1 [class=back
// CHECK-NEXT: b2 -> b4 [class=taken

// RUN: gfxobj cfg %t --kernel k --brief -o %t.svg && FileCheck %s --check-prefix=SVG < %t.svg
// SVG:         <svg xmlns
// SVG-COUNT-6: <polyline
// SVG-COUNT-5: <g class="block"

// RUN: gfxobj cfg %t --kernel large -o %t.svg 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: note: the graph is too large to lay out in layers

// RUN: not gfxobj cfg %t -o %t 2>&1 | FileCheck %s --check-prefix=INPUT
// INPUT: the output is also an input

.include "kernel.inc"
begin k
  s_cbranch_scc0 2f
1:
  s_add_u32 s4, s4, 1
  s_cbranch_scc1 1b
2:
  s_getpc_b64 s[4:5]
3:
  s_add_u32 s4, s4, 4f-3b
  s_addc_u32 s5, s5, 0
  s_setpc_b64 s[4:5]
  s_nop 1
4:
  s_endpgm
finish k

begin large
  .rept 1500
  s_cbranch_scc0 1
  s_nop 1
  .endr
  s_endpgm
finish large
