# Each encoding of gfx9, with its modifiers.
# RUN: gfxobj mc -mcpu=gfx906 -show-encoding %s | FileCheck %s --check-prefixes=CHECK,BYTES
# RUN: gfxobj mc -mcpu=gfx906 -filetype=obj %s -o %t
# RUN: gfxobj objdump -d %t | FileCheck %s

s_waitcnt lgkmcnt(1) & vmcnt(33)
# CHECK: s_waitcnt vmcnt(33) lgkmcnt(1)
# BYTES-SAME: [0x71,0x81,0x8c,0xbf]

s_getreg_b32 s0, hwreg(HW_REG_HW_ID, 8, 4)
# CHECK: s_getreg_b32 s0, hwreg(HW_REG_HW_ID, 8, 4)
# BYTES-SAME: [0x04,0x1a,0x80,0xb8]

s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 2)
# CHECK: s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 2)
# BYTES-SAME: [0x22,0x02,0x90,0xbf]

s_set_gpr_idx_on s1, gpr_idx(DST,SRC0)
# CHECK: s_set_gpr_idx_on s1, gpr_idx(SRC0,DST)
# BYTES-SAME: [0x01,0x09,0x11,0xbf]

s_load_dword s5, s[2:3], s9 offset:-4 glc
# CHECK: s_load_dword s5, s[2:3], s9 offset:-0x4 glc
# BYTES-SAME: [0x41,0x41,0x03,0xc0,0xfc,0xff,0x1f,0x12]

v_add_f32 v0, s1, -v2 clamp mul:4
# CHECK: v_add_f32_e64 v0, s1, -v2 clamp mul:4
# BYTES-SAME: [0x00,0x80,0x01,0xd1,0x01,0x04,0x02,0x50]

v_add_u16 v3, sext(v4), s5 dst_sel:WORD_1 src0_sel:BYTE_2
# CHECK: v_add_u16_sdwa v3, sext(v4), s5 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:DWORD
# BYTES-SAME: [0xf9,0x0a,0x06,0x4c,0x04,0x15,0x0a,0x86]

v_mov_b32 v1, v2 row_shr:3 bank_mask:0x5 bound_ctrl:0
# CHECK: v_mov_b32_dpp v1, v2 row_shr:3 row_mask:0xf bank_mask:0x5 bound_ctrl:1
# BYTES-SAME: [0xfa,0x02,0x02,0x7e,0x02,0x13,0x09,0xf5]

v_pk_fma_f16 v0, v1, 0.5, v3 op_sel:[1,0,0] neg_hi:[0,0,1]
# CHECK: v_pk_fma_f16 v0, v1, 0.5, v3 op_sel:[1,0,0] neg_hi:[0,0,1]
# BYTES-SAME: [0x00,0x4c,0x8e,0xd3,0x01,0xe1,0x0d,0x1c]

v_interp_p2_f32 v1, v2, attr3.y
# CHECK: v_interp_p2_f32_e32 v1, v2, attr3.y
# BYTES-SAME: [0x02,0x0d,0x05,0xd4]

ds_swizzle_b32 v1, v2 offset:swizzle(REVERSE,8)
# CHECK: ds_swizzle_b32 v1, v2 offset:swizzle(REVERSE,8)
# BYTES-SAME: [0x1f,0x1c,0x7a,0xd8,0x02,0x00,0x00,0x01]

tbuffer_load_format_xy v[0:1], off, s[4:7], dfmt:11, nfmt:7, 0
# CHECK: tbuffer_load_format_xy v[0:1], off, s[4:7], 0 format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_FLOAT]
# BYTES-SAME: [0x00,0x80,0xd8,0xeb,0x00,0x00,0x01,0x80]

global_store_dwordx2 v1, v[2:3], s[4:5] offset:-8 slc
# CHECK: global_store_dwordx2 v1, v[2:3], s[4:5] offset:-8 slc
# BYTES-SAME: [0xf8,0x9f,0x76,0xdc,0x01,0x02,0x04,0x00]

exp pos0 v0, v0, off, off done compr
# CHECK: exp pos0 v0, v0, off, off done compr
# BYTES-SAME: [0xc3,0x0c,0x00,0xc4,0x00,0x00,0x00,0x00]
