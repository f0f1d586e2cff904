# RUN: gfxobj mc -mcpu=gfx1030 -disassemble -show-encoding %s | FileCheck %s --strict-whitespace
# RUN: echo 01050002 | gfxobj mc -mcpu=gfx1030 -mattr=+wavefrontsize64 -disassemble -hex | FileCheck %s --check-prefix=WAVE64
# RUN: echo 0 0 0x81 0xbf | gfxobj mc -mcpu=gfx600 -disassemble | FileCheck %s --check-prefix=GFX6

# An instruction may run over lines.
0x01,0x05
0x00 0x02
# CHECK: v_cndmask_b32_e32 v0, v1, v2, vcc_lo    ; encoding: [0x01,0x05,0x00,0x02]
# WAVE64: v_cndmask_b32_e32 v0, v1, v2, vcc{{$}}
# GFX6: s_endpgm
