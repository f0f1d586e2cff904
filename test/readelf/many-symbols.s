// A long table is listed on several cores, in order and at its depth.
// RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj %s -o %t.o
// RUN: llvm-readelf -s -C %t.o > %t.gnu && FileCheck %s < %t.gnu && count 9004 < %t.gnu
// RUN: llvm-readobj -s -C %t.o | FileCheck %s --check-prefix=LLVM --strict-whitespace
// RUN: llvm-objdump -t -C %t.o | FileCheck %s --check-prefix=DUMP

// CHECK:      255: {{0*}}fe {{.*}} void f<254>()
// CHECK-NEXT: 256: {{0*}}ff {{.*}} void f<255>()
// CHECK:      9000: {{.*}} void f<8999>()
// LLVM:      {{^}}    Name: void f<8999>()
// LLVM-NEXT: {{^}}    Value: 0x2327
// LLVM:      {{^}}]
// DUMP:      SYMBOL TABLE:
// DUMP-NEXT: void f<0>()
// DUMP:      void f<255>()
// DUMP-NEXT: void f<256>()
// DUMP:      void f<8999>()

.data
.rept 9000
_Z1fILi\+EEvv: .byte 0
.endr
