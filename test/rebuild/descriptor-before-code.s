; A descriptor in an executable section is written before the code of a later one, and keeps its visibility.
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj %s -o %t.o
; RUN: gfxobj source --force %t.o -o %t.s
; RUN: gfxobj build %t.s -o %t.again.o
; RUN: diff %t.o %t.again.o

.section .descriptors,"ax",@progbits
.section .code,"ax",@progbits
.globl k
.protected k
.type k,@function
.p2align 8
k: s_endpgm
.size k, .-k

.section .descriptors
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
