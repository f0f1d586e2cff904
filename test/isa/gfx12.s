# Register halves, dual instructions, and hints and scopes.
# RUN: gfxobj mc -mcpu=gfx1201 -mattr=+real-true16 -show-encoding %s | FileCheck %s --check-prefixes=CHECK,BYTES
# RUN: gfxobj mc -mcpu=gfx1201 -mattr=+real-true16 -filetype=obj %s -o %t
# RUN: gfxobj objdump -d %t | FileCheck %s

v_add_f16 v1.h, v2.l, v3.h
# CHECK: v_add_f16_e32 v1.h, v2.l, v3.h
# BYTES-SAME: [0x02,0x07,0x03,0x65]

v_add_f16 v200.h, -v2.l, s3 op_sel:[0,0,1]
# CHECK: v_add_f16_e64 v200.h, -v2.l, s3 op_sel:[0,0,1]
# BYTES-SAME: [0xc8,0x40,0x32,0xd5,0x02,0x07,0x00,0x20]

v_dual_fmaak_f32 v0, s1, v2, 0x3f000001 :: v_dual_mov_b32 v3, v7
# CHECK: v_dual_fmaak_f32 v0, s1, v2, 0x3f000001 :: v_dual_mov_b32 v3, v7
# BYTES-SAME: [0x01,0x04,0x50,0xc8,0x07,0x01,0x02,0x00,0x01,0x00,0x00,0x3f]

v_fma_f32 v0, v1, s2, 1.0 quad_perm:[1,0,3,2]
# CHECK: v_fma_f32_e64_dpp v0, v1, s2, 1.0 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf
# BYTES-SAME: [0x00,0x00,0x13,0xd6,0xfa,0x04,0xc8,0x03,0x01,0xb1,0x00,0xff]

v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7] neg_lo:[1,0,0]
# CHECK: v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7] neg_lo:[1,0,0]
# BYTES-SAME: [0x00,0x40,0x40,0xcc,0x08,0x19,0x02,0x3c]

s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(SALU_CYCLE_1)
# CHECK: s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(SALU_CYCLE_1)
# BYTES-SAME: [0x92,0x04,0x87,0xbf]

global_atomic_add v0, v1, v2, s[0:1] offset:-64 th:TH_ATOMIC_RETURN scope:SCOPE_DEV
# CHECK: global_atomic_add_u32 v0, v1, v2, s[0:1] offset:-64 th:TH_ATOMIC_RETURN scope:SCOPE_DEV
# BYTES-SAME: [0x00,0x40,0x0d,0xee,0x00,0x00,0x18,0x01,0x01,0xc0,0xff,0xff]

image_load v[0:2], [v4, v8], s[0:7] dmask:0x7 dim:2D th:TH_LOAD_NT
# CHECK: image_load v[0:2], [v4, v8], s[0:7] dmask:0x7 dim:SQ_RSRC_IMG_2D th:TH_LOAD_NT
# BYTES-SAME: [0x01,0x00,0xc0,0xd1,0x00,0x00,0x10,0x00,0x04,0x08,0x00,0x00]

ds_param_load v1, attr2.z wait_va_vdst:3
# CHECK: ds_param_load v1, attr2.z wait_va_vdst:3 wait_vm_vsrc:0
# BYTES-SAME: [0x01,0x0a,0x03,0xce]
