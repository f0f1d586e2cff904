# Wave32, literals in the long encoding, DPP8 and scattered image addresses.
# RUN: gfxobj mc -mcpu=gfx1030 -show-encoding %s | FileCheck %s --check-prefixes=CHECK,BYTES
# RUN: gfxobj mc -mcpu=gfx1030 -filetype=obj %s -o %t
# RUN: gfxobj objdump -d %t | FileCheck %s

v_add_co_ci_u32 v0, vcc_lo, 0, v1, vcc_lo
# CHECK: v_add_co_ci_u32_e32 v0, vcc_lo, 0, v1, vcc_lo
# BYTES-SAME: [0x80,0x02,0x00,0x50]

v_fma_f32 v0, 0x41200000, s1, 0x41200000
# CHECK: v_fma_f32 v0, 0x41200000, s1, 0x41200000
# BYTES-SAME: [0x00,0x00,0x4b,0xd5,0xff,0x02,0xfc,0x03,0x00,0x00,0x20,0x41]

v_cmpx_gt_i32 v1, s2
# CHECK: v_cmpx_gt_i32_e64 v1, s2
# BYTES-SAME: [0x7e,0x00,0x94,0xd4,0x01,0x05,0x00,0x00]

v_mov_b32 v0, lit(1)
# CHECK: v_mov_b32_e32 v0, lit(0x1)
# BYTES-SAME: [0xff,0x02,0x00,0x7e,0x01,0x00,0x00,0x00]

v_mul_f32 v0, v1, v2 dpp8:[7,6,5,4,3,2,1,0] fi:1
# CHECK: v_mul_f32_dpp v0, v1, v2 dpp8:[7,6,5,4,3,2,1,0] fi:1
# BYTES-SAME: [0xea,0x04,0x00,0x10,0x01,0x77,0x39,0x05]

s_waitcnt_depctr depctr_vm_vsrc(0)
# CHECK: s_waitcnt_depctr depctr_vm_vsrc(0)
# BYTES-SAME: [0x83,0xff,0xa3,0xbf]

image_sample_l v[0:3], [v4, v9, v2], s[0:7], s[8:11] dmask:0xf dim:2D
# CHECK: image_sample_l  v[0:3], [v4, v9, v2], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D
# BYTES-SAME: [0x0a,0x0f,0x90,0xf0,0x04,0x00,0x40,0x00,0x09,0x02,0x00,0x00]

tbuffer_store_format_x v0, v1, s[0:3], 0 format:[BUF_FMT_32_FLOAT] idxen
# CHECK: tbuffer_store_format_x v0, v1, s[0:3], 0 format:[BUF_FMT_32_FLOAT] idxen
# BYTES-SAME: [0x00,0x20,0xb4,0xe8,0x01,0x00,0x00,0x80]
