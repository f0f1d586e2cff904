# Matrix instructions, AGPRs and the 128-bit scaled form.
# RUN: gfxobj mc -mcpu=gfx950 -show-encoding %s | FileCheck %s --check-prefixes=CHECK,BYTES
# RUN: gfxobj mc -mcpu=gfx950 -filetype=obj %s -o %t
# RUN: gfxobj objdump -d %t | FileCheck %s

v_mfma_f32_32x32x8f16 a[0:15], v[0:1], a[20:21], a[0:15] cbsz:1 blgp:2
# CHECK: v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], a[20:21], a[0:15] cbsz:1 blgp:2
# BYTES-SAME: [0x00,0x81,0xcc,0xd3,0x00,0x29,0x02,0x54]

v_smfmac_f32_16x16x32_f16 v[0:3], v[4:5], v[8:11], v12 abid:1
# CHECK: v_smfmac_f32_16x16x32_f16 v[0:3], v[4:5], v[8:11], v12 abid:1
# BYTES-SAME: [0x00,0x08,0xe2,0xd3,0x04,0x11,0x32,0x04]

v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:9], v[12:15], v[0:3], v20, v21 op_sel_hi:[1,0,0] cbsz:2 blgp:4
# CHECK: v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:9], v[12:15], v[0:3], v20, v21 op_sel_hi:[1,0,0] cbsz:2 blgp:4
# BYTES-SAME: [0x00,0x00,0xac,0xd3,0x14,0x2b,0x02,0x08,0x00,0x0a,0xad,0xd3,0x04,0x19,0x02,0x84]

v_bitop3_b32 v0, v1, v2, s3 bitop3:0x96
# CHECK: v_bitop3_b32 v0, v1, v2, s3 bitop3:0x96
# BYTES-SAME: [0x00,0x02,0x34,0xd2,0x01,0x05,0x0e,0xd0]

global_load_dwordx4 a[4:7], v[0:1], off sc0 nt
# CHECK: global_load_dwordx4 a[4:7], v[0:1], off sc0 nt
# BYTES-SAME: [0x00,0x80,0x5f,0xdc,0x00,0x00,0xff,0x04]

v_mov_b64 v[0:1], v[2:3] row_newbcast:3
# CHECK: v_mov_b64_dpp v[0:1], v[2:3] row_newbcast:3 row_mask:0xf bank_mask:0xf
# BYTES-SAME: [0xfa,0x70,0x00,0x7e,0x02,0x53,0x01,0xff]
