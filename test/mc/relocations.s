# RUN: gfxobj mc -mcpu=gfx900 -filetype=obj %s | gfxobj objdump -tr - | FileCheck %s
# Outside HSA, the addend stands in the field.
# RUN: gfxobj mc -triple=amdgcn--amdpal -mcpu=gfx900 -filetype=obj %s | gfxobj objdump -s - | FileCheck %s --check-prefix=PAL

.long external + 1, table@rel32@lo + 4, external@gotpcrel32@hi, external - .
.quad table, shared
.reloc 0, R_AMDGPU_NONE, external

.section .rodata
.long 0
table: .long 0
.type table, @object
.size table, . - table
.amdgpu_lds shared, 256, 16

# CHECK: SYMBOL TABLE:
# CHECK-NEXT: 0004 l O .rodata {{0*}}4 table
# CHECK-NEXT: 0000 l d .rodata
# CHECK-NEXT: *UND* {{0*}} external
# CHECK-NEXT: 0010 O {{.*}}100 shared

# CHECK: 0000 R_AMDGPU_NONE external
# CHECK-NEXT: 0000 R_AMDGPU_ABS32 external+0x1
# CHECK-NEXT: 0004 R_AMDGPU_REL32_LO .rodata+0x8
# CHECK-NEXT: 0008 R_AMDGPU_GOTPCREL32_HI external
# CHECK-NEXT: 000c R_AMDGPU_REL32 external
# CHECK-NEXT: 0010 R_AMDGPU_ABS64 .rodata+0x4
# CHECK-NEXT: 0018 R_AMDGPU_ABS64 shared

# PAL: 0000 01000000 08000000 00000000 00000000
