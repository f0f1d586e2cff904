# Each kernel is listed in the wave size of its descriptor, and a function in that of its file's kernels.
# RUN: yaml2obj %s -o %t
# RUN: llvm-objdump -d %t | FileCheck %s -DWIDE=vcc, -DNARROW=vcc_lo,
# RUN: llvm-objdump -d --mattr=+wavefrontsize64 %t | FileCheck %s -DWIDE=vcc, -DNARROW=vcc,
# RUN: llvm-objdump -d --mattr=+wavefrontsize32 %t | FileCheck %s -DWIDE=vcc_lo, -DNARROW=vcc_lo,
# CHECK:      <narrow>:
# CHECK-NEXT:   v_cmp_eq_u32_e32 [[NARROW]]
# CHECK:      <narrow_helper>:
# CHECK-NEXT:   v_cmp_eq_u32_e32 [[NARROW]]
# CHECK-NEXT:   s_code_end
# CHECK:      <wide_helper>:
# CHECK-NEXT:   v_cmp_eq_u32_e32 [[WIDE]]
# CHECK:      <wide>:
# CHECK-NEXT:   v_cmp_eq_u32_e32 [[WIDE]]

# RUN: llvm-objdump -d --kernel=wide %t | FileCheck %s --check-prefix=KERNEL --implicit-check-not=helper
# KERNEL:      <wide>:
# KERNEL-NEXT:   v_cmp_eq_u32_e32 vcc,

--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU, Flags: [ EF_AMDGPU_MACH_AMDGCN_GFX1030 ] }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: 0003847d0003847d00009fbf0003847d0003847d }
  - Name:    .rodata
    Type:    SHT_PROGBITS
    Flags:   [ SHF_ALLOC ]
    Size:    128
    Content: "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000004"
  - Name: .rela.rodata
    Type: SHT_RELA
    Info: .rodata
    Relocations:
      - { Offset: 16, Symbol: narrow, Type: R_AMDGPU_REL64, Addend: 16 }
      - { Offset: 80, Symbol: wide, Type: R_AMDGPU_REL64, Addend: 16 }
Symbols:
  - { Name: narrow,        Type: STT_FUNC,   Section: .text }
  - { Name: narrow_helper, Type: STT_FUNC,   Section: .text, Value: 4 }
  - { Name: wide_helper,   Type: STT_FUNC,   Section: .text, Value: 12 }
  - { Name: wide,          Type: STT_FUNC,   Section: .text, Value: 16 }
  - { Name: narrow.kd,     Type: STT_OBJECT, Section: .rodata, Size: 64 }
  - { Name: wide.kd,       Type: STT_OBJECT, Section: .rodata, Size: 64, Value: 64 }
