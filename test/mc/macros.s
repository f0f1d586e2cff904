# RUN: gfxobj mc -mcpu=gfx900 --defsym outer=3 %s | FileCheck %s --implicit-check-not=.byte

.macro show first:req, second=default, rest:vararg
  .ascii "<\first|\second|\rest|\+\()th>"
.endm
show 1 + 2 (3 4) 5, 6
show second="a b", first=x
show y
# CHECK: "<1+2|(3 4)|5, 6|0th>"
# CHECK: "<x|a b||1th>"
# CHECK: "<y|default||2th>"

.macro down n
  .if \n == 1
    .exitm
  .elseif \n == 2
    .byte 20
  .else
    .byte \n
  .endif
  down (\n - 1)
.endm
down outer
# CHECK: .byte 3
# CHECK: .byte 20

.irp tens, 4, 5
  .irpc ones, 67
    .byte \tens\ones
  .endr
.endr
# CHECK: .byte 46
# CHECK: .byte 47
# CHECK: .byte 56
# CHECK: .byte 57

.ifndef outer
  .if not parsed (
  .endif
  .byte 0
.endif
.altmacro
show %outer * 2, <p, q>
# CHECK: "<6|p, q||3th>"
