# A word that is no instruction is a warning; in brackets, or a malformed list, it fails the run.
# RUN: split-file %s %t
# RUN: gfxobj mc -mcpu=gfx900 -disassemble %t/loose 2>&1 | FileCheck %s --check-prefix=LOOSE
# RUN: not gfxobj mc -mcpu=gfx900 -disassemble %t/group 2>&1 | FileCheck %s --check-prefix=GROUP
# RUN: not gfxobj mc -mcpu=gfx900 -disassemble %t/token 2>&1 | FileCheck %s --check-prefix=TOKEN

# LOOSE: loose:1:1: warning: invalid instruction encoding
# LOOSE: loose:2:1: warning: invalid instruction encoding
# GROUP: group:1:2: warning: invalid instruction encoding
# GROUP-NOT: warning
# GROUP: group:2:1: error: attempt to close atomic block without opening
# TOKEN: token:1:1: error: invalid input token

#--- loose
0xff,255 0377 0b11111111 # a comment
1 2
#--- group
[0xff 0xff 0xff 0xff 0xff 0xff 0xff 0xff]
]
#--- token
256
