// DEFINE: %{mc} = gfxobj mc -mcpu=gfx900 -filetype=obj -I %S/Inputs %s --defsym
// RUN: %{mc} BUILD=0 -o %t.0 && %{mc} BUILD=1 -o %t.1 && %{mc} BUILD=2 -o %t.2 && %{mc} BUILD=3 -o %t.3

// RUN: gfxobj diff %t.0 %t.0 | FileCheck %s --check-prefix=SAME
// SAME: no differences in 2 kernels

// RUN: not gfxobj diff %t.0 %t.1 --fail-on-regression --code | FileCheck %s
// RUN: gfxobj diff %t.1 %t.0 --fail-on-regression
// RUN: not gfxobj diff %t.1 %t.0
// CHECK:      1 kernel changed (1 regressed, 0 improved), 1 added, 0 removed, 1 the same
// CHECK:      Regressed (1)
// CHECK-NEXT:   gfx900 k
// CHECK-NEXT:     occupancy 10 -> 1, VGPRs 12 -> 204
// CHECK-NEXT:     instructions 6 -> 7: valu +1
// CHECK:      + v_mov_b32_e32 v200, 0
// CHECK-NOT:  {{^[-+]}}
// CHECK:      Added (1)
// CHECK-NEXT:   gfx900 fresh

// RUN: not gfxobj diff %t.0 %t.1 --json | FileCheck %s --check-prefix=JSON
// JSON: {"status":"changed","name":"k",{{.*}}"regressions":["occupancy","vgprs"],"old":{{.*}}"vgprs":12,{{.*}}"new":{{.*}}"vgprs":204,
// JSON: {"status":"added","name":"fresh",{{.*}}"old":null
// RUN: not gfxobj diff %t.1 %t.0 --markdown | FileCheck %s --check-prefix=MARKDOWN
// MARKDOWN: ### Improved (1)
// MARKDOWN: - `gfx900` `k`
// MARKDOWN: ### Removed (1)

// Build 2 renames a register and grows by 4, and build 3 moves a branch's target.
// RUN: gfxobj diff %t.0 %t.2 --fail-on-regression --code | FileCheck %s --check-prefix=RENAMED
// RUN: not gfxobj diff %t.0 %t.2 --fail-on-regression --threshold 10%
// RUN: not gfxobj diff %t.0 %t.2 --code --ignore-registers | FileCheck %s --check-prefix=IGNORED
// RUN: not gfxobj diff %t.0 %t.3 --code | FileCheck %s --check-prefix=MOVED
// RENAMED:      - v_mov_b32_e32 v1, 0
// RENAMED-NEXT: + v_mov_b32_e32 v2, 0
// IGNORED:      VGPRs 12 -> 16
// IGNORED-NOT:  v_mov
// MOVED:        - s_cbranch_scc0

// Names repeat in a folder, and equal kernels pair up whatever their order.
// RUN: rm -rf %t.a %t.b && mkdir %t.a %t.b
// RUN: cp %t.0 %t.a/x && cp %t.2 %t.a/y && cp %t.2 %t.b/x && cp %t.0 %t.b/y
// RUN: gfxobj diff %t.a %t.b

// RUN: not gfxobj diff %t.0 %t.missing --fail-on-regression 2>&1 | FileCheck %s --check-prefix=TROUBLE
// TROUBLE:     error: {{.*}}missing
// TROUBLE-NOT: removed

.include "kernel.inc"
begin k
  s_cbranch_scc0 1f
.if BUILD == 1
  v_mov_b32 v200, 0
.endif
  v_mov_b32 v[1 + BUILD / 2 - BUILD / 3], 0
.if BUILD == 3
1:
.endif
  s_nop 1
.if BUILD != 3
1:
.endif
  s_nop 2
  s_nop 3
  s_endpgm
.if BUILD == 1
finish k, 201
begin fresh
  s_endpgm
finish fresh
.elseif BUILD == 2
finish k, 14
.else
finish k, 10
.endif

// Its distance to `k` changes with the build, and nothing else does.
begin pointer
  s_getpc_b64 s[4:5]
2:
  s_add_u32 s4, s4, k-2b
  s_addc_u32 s5, s5, -1
  s_endpgm
finish pointer
