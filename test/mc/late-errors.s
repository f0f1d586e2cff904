# What only the layout shows. llvm-mc cuts the first two values short without a word.
# RUN: not gfxobj mc -mcpu=gfx900 -filetype=obj %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error:

.byte large
# CHECK: :[[@LINE-1]]:7: error: value evaluated as 300 is out of range
.amdhsa_kernel kernel
  .amdhsa_next_free_vgpr large
# CHECK: :[[@LINE-1]]:26: error: value out of range
  .amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
.long .Lmissing
# CHECK: :[[@LINE-1]]:7: error: undefined label '.Lmissing'
.long external * 2
# CHECK: :[[@LINE-1]]:7: error: expected relocatable expression
.long external - other
# CHECK: :[[@LINE-1]]:7: error: symbol 'other' can not be undefined in a subtraction expression
large = 300
