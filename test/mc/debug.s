# RUN: gfxobj mc -mcpu=gfx900 -filetype=obj %s -o %t
# RUN: gfxobj objdump -s -j .debug_line -j .debug_line_str %t | FileCheck %s
# RUN: gfxobj objdump -s -j .debug_frame %t | FileCheck %s --check-prefix=FRAME

.file 0 "/source" "main.cl"
.file 1 "include/inline.h"
.cfi_sections .debug_frame
function:
.cfi_startproc
.loc 0 7 3 prologue_end
.long 0xbf800000
.cfi_def_cfa s32, 16
.cfi_offset v1, 8
.loc 1 900
.fill 100, 4, 0xbf800000
.loc 0 8
.long 0xbf810000
.cfi_endproc

# Version 5; then rows for line 7 at 0, line 900 of file 1 at 4, and line 8 at 404.
# CHECK: 0000 5c000000 05000800
# CHECK: 0030 00000000 00000000 00010400 05030a00
# CHECK-NEXT: 0040 09020000 00000000 00001804 01050003
# CHECK-NEXT: 0050 fd062004 00038479 02640102 01000101
# CHECK: /source.include.
# CHECK-NEXT: main.cl.inline.h

# FRAME: 0020 98010000 00000000 410c4010 05811402
