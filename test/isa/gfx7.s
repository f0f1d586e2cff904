# The oldest encodings, which LLVM only assembles.
# RUN: gfxobj mc -mcpu=gfx704 -show-encoding %s | FileCheck %s --check-prefixes=CHECK,BYTES
# RUN: gfxobj mc -mcpu=gfx704 -filetype=obj %s -o %t
# RUN: gfxobj objdump -d %t | FileCheck %s

s_load_dwordx4 s[4:7], s[2:3], 0x12345
# CHECK: s_load_dwordx4 s[4:7], s[2:3], 0x12345
# BYTES-SAME: [0xff,0x02,0x82,0xc0,0x45,0x23,0x01,0x00]

v_add_i32 v1, vcc, 0x100, v2
# CHECK: v_add_i32_e32 v1, vcc, 0x100, v2
# BYTES-SAME: [0xff,0x04,0x02,0x4a,0x00,0x01,0x00,0x00]

v_readlane_b32 s3, v7, m0
# CHECK: v_readlane_b32 s3, v7, m0
# BYTES-SAME: [0x07,0xf9,0x06,0x02]

v_cmps_lt_f64 s[0:1], -v[2:3], |v[4:5]|
# CHECK: v_cmps_lt_f64_e64 s[0:1], -v[2:3], |v[4:5]|
# BYTES-SAME: [0x00,0x02,0xc2,0xd0,0x02,0x09,0x02,0x20]

buffer_load_dword v1, v[2:3], s[4:7], 0 addr64 offset:16 glc
# CHECK: buffer_load_dword v1, v[2:3], s[4:7], 0 addr64 offset:16 glc
# BYTES-SAME: [0x10,0xc0,0x30,0xe0,0x02,0x01,0x01,0x80]

flat_atomic_add v0, v[2:3], v4 glc
# CHECK: flat_atomic_add v0, v[2:3], v4 glc
# BYTES-SAME: [0x00,0x00,0xc9,0xdc,0x02,0x04,0x00,0x00]

image_sample_c v[0:1], v[4:5], s[8:15], s[0:3] dmask:0x5 da
# CHECK: image_sample_c v[0:1], v[4:5], s[8:15], s[0:3] dmask:0x5 da
# BYTES-SAME: [0x00,0x45,0xa0,0xf0,0x04,0x00,0x02,0x00]
