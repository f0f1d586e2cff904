# RUN: gfxobj mc -mcpu=gfx900 -filetype=obj %s | gfxobj objdump -s - | FileCheck %s

# Code is padded with s_nop.
.byte 1
.p2align 4
# CHECK: section .text:
# CHECK-NEXT: 0000 01000000 000080bf 000080bf 000080bf

.data
.float -1.5
.asciz "\x41\101\n"
.fill 2, 2, 0x1234
.sleb128 -129
.org 16, 0xee
# CHECK: section .data:
# CHECK-NEXT: 0000 0000c0bf 41410a00 34123412 ff7eeeee

# A variable keeps its value where it was used; a forward reference takes the first.
.byte n
n = 1
.byte n
n = n + 1
.byte n
1: .byte 1f - 1b
.subsection 1
.byte 0xbb
.subsection 0
1: .byte 0xaa
# CHECK-NEXT: 0010 01010201 aabb

# The number's own length pushes it over 127.
.section .sizes
start: .uleb128 end - start
.zero count
end:
count = 127
# CHECK: section .sizes:
# CHECK-NEXT: 0000 81010000
