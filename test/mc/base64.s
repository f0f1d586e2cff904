# RUN: gfxobj mc -mcpu=gfx900 -filetype=obj %s | gfxobj readelf -x .data - | FileCheck %s
.data
.line 3
.base64 "aGVsbG8=", "AAE="
# CHECK: 68656c6c 6f0001 hello..
