# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx1030
# RUN: not gfxobj list %s 2>&1 | FileCheck %s
# CHECK: a bundle of source or assembly text
