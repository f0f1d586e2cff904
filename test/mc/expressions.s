# Precedence is GNU as's. What is known is folded; the rest is printed as written.
# RUN: gfxobj mc -mcpu=gfx90a %s | FileCheck %s --match-full-lines

.quad 1 + 2 << 3, 1 | 2 + 4, 5 > 3, -8 >> 60, 'a', 017, 0b11, 0x10ULL
# CHECK: .quad 17
# CHECK-NEXT: .quad 7
# CHECK-NEXT: .quad -1
# CHECK-NEXT: .quad 15
# CHECK-NEXT: .quad 97
# CHECK-NEXT: .quad 15
# CHECK-NEXT: .quad 3
# CHECK-NEXT: .quad 16
.quad later + 2 * 3, later + (0 - 4), (later + 4)@abs32@lo, "a b"@REL64, max(later, 1 + 1)
# CHECK-NEXT: .quad later+(2*3)
# CHECK-NEXT: .quad later-4
# CHECK-NEXT: .quad later@abs32@lo+4
# CHECK-NEXT: .quad "a b"@rel64
# CHECK-NEXT: .quad max(later, 2)
.quad alignto(9, 8), totalnumvgprs(2, 5), extrasgprs(1, 1, 0), occupancy(8, 8, 512, 8, 8, 0, 100)
# CHECK-NEXT: .quad 16
# CHECK-NEXT: .quad 10
# CHECK-NEXT: .quad 6
# CHECK-NEXT: .quad 4
