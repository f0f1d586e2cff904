# RUN: gfxobj mc -mcpu=gfx1200 -filetype=obj %s -o %t
# RUN: gfxobj objdump -d %t | FileCheck %s
# RUN: echo 'buffer_load_dword v0, off, s[0:3], 0 offset:4096' | not gfxobj mc -mcpu=gfx900 2>&1 | FileCheck %s --check-prefix=OFFSET

v_fmaak_f32 v0, v1, v2, 0x80
# CHECK: v_fmaak_f32 v0, v1, v2, 0x80
v_ceil_f32 v0, v1 dpp8:[0,0,2,0,0,0,0,0] fi:1
# CHECK: dpp8:[0,0,2,0,0,0,0,0] fi:1
v_fmac_f32_e64_dpp v0, v1, 1.0 row_mirror
# CHECK: v_fmac_f32_e64_dpp v0, v1, 1.0 row_mirror
v_cndmask_b32 v0, v1, |v2|, vcc_lo row_mirror
# CHECK: v_cndmask_b32_dpp v0, v1, |v2|, vcc_lo row_mirror
v_max_num_f32 v0, |lit(0)|, v1 clamp
# CHECK: v_max_num_f32_e64 v0, |lit(0x0)|, v1 clamp

# OFFSET: error: expected a 12-bit unsigned offset
