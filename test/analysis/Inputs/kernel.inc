// `begin k`, the code, and `finish k` with any settings make a kernel with s[0:1], s2 and v0 set up.
.macro begin name
  .text
  .globl \name
  .p2align 8
  .type \name,@function
\name:
.endm

.macro finish name, vgprs=16, sgprs=32, setting=.amdhsa_dx10_clamp, value=1
  .size \name, . - \name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_next_free_vgpr \vgprs
    .amdhsa_next_free_sgpr \sgprs
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    \setting \value
  .end_amdhsa_kernel
  .text
.endm
