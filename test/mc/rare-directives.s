# RUN: gfxobj mc -mcpu=gfx900 -filetype=obj %s -o %t.o
# RUN: gfxobj readelf -r -s -x .data -x .note -x .eh_frame -x .llvm.call-graph-profile %t.o | FileCheck %s
# RUN: gfxobj mc -mcpu=gfx900 %s | gfxobj mc -mcpu=gfx900 -filetype=obj -o %t.again.o && diff %t.o %t.again.o

.globl kept, renamed
kept: .cfi_startproc
.cfi_personality 0x9b, handler
.cfi_lsda 3, table
renamed: .quad kept, renamed, outside
.cfi_endproc
.symver kept, old@V1
.symver renamed, new@@@V2
.symver outside, other@@@V3
.cg_profile kept, callee, 33
# CHECK:      '.rela.text'
# CHECK:      R_AMDGPU_ABS64 {{.*}} kept + 0
# CHECK-NEXT: R_AMDGPU_ABS64 {{.*}} new@@V2 + 0
# CHECK-NEXT: R_AMDGPU_ABS64 {{.*}} other@V3 + 0
# CHECK:      '.rel.llvm.call-graph-profile'
# CHECK:      R_AMDGPU_NONE {{.*}} kept
# CHECK-NEXT: R_AMDGPU_NONE {{.*}} callee
# CHECK:      '.rela.eh_frame'
# CHECK:      R_AMDGPU_REL32 {{.*}} handler + 0
# CHECK:      R_AMDGPU_ABS32 {{.*}} table + 0
# CHECK:      Symbol table
# CHECK-NOT:  {{renamed|outside}}
# CHECK:      GLOBAL DEFAULT 2 old@V1

.data
.dcb.b 2, 7
.ds.w 1
.dcb.s 2, 1.5
# CHECK: 07070000 0000c03f 0000c03f

.version "1.2"
# CHECK: 04000000 00000000 01000000 312e3200
# CHECK: 21000000 00000000
# CHECK: zPLR
