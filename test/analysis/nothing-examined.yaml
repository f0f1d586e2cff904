# A gate does not pass an input that has no code to examine.
# RUN: yaml2obj %s -o %t
# RUN: gfxobj list %t
# RUN: not gfxobj check %t --max-vgprs 1 2>&1 | FileCheck %s
# RUN: not gfxobj diff %t %t --fail-on-regression 2>&1 | FileCheck %s
# CHECK: error: '{{.*}}': it holds LLVM bitcode, but no code object
--- !Offload
Members:
  - ImageKind: IMG_Bitcode
    OffloadKind: OFK_HIP
    String: [ { Key: triple, Value: amdgcn-amd-amdhsa }, { Key: arch, Value: gfx90a } ]
    Content: 4243c0de
