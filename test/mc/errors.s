# Every error is reported, and an older output stays.
# RUN: echo older > %t
# RUN: not gfxobj mc -mcpu=gfx900 -filetype=obj %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error:
# RUN: FileCheck %s --check-prefix=KEPT < %t
# KEPT: older

.nonesuch 1
# CHECK: errors.s:[[@LINE-1]]:1: error: unknown directive
.memtag twice
# CHECK: :[[@LINE-1]]:1: error: unsupported directive '.memtag'
.base64 "aGk"
# CHECK: :[[@LINE-1]]:9: error: failed to base64 decode string data
.equiv fixed, 1
fixed = 2
# CHECK: :[[@LINE-1]]:9: error: redefinition of 'fixed'
twice: twice:
# CHECK: :[[@LINE-1]]:8: error: symbol 'twice' is already defined
.long 08
# CHECK: :[[@LINE-1]]:7: error: invalid octal number
.section .text, "ax", @nobits
# CHECK: :[[@LINE-1]]:1: error: changed section type for .text, expected: 0x1

.macro inner value
  .byte \value
.endm
.rept 2
  inner 255 + \+
.endr
# CHECK: <instantiation>:1:7: error: out of range literal value
# CHECK-NEXT: .byte 255+1
# CHECK: <instantiation>:2:1: note: while in macro instantiation
# CHECK: errors.s:[[@LINE-6]]:1: note: while in macro instantiation

# CHECK: kernel.S:40:7: error: expected ')'
# 40 "kernel.S"
.if (1
.endif
