## No metadata, a symbol without a size, an inner label, padding, and a reserved field that is set.
# RUN: gfxobj yaml2obj %s -o %t
# RUN: gfxobj show %t --kernel k | FileCheck %s
# CHECK:      VGPRs 12 (12 allocated)
# CHECK:      code size 20 bytes
# CHECK:      GRANULATED_WAVEFRONT_SGPR_COUNT 5 reserved, must be zero; bits set: 6, 8
# CHECK:      Code
# CHECK-NEXT:   1000 s_nop 0
# CHECK-NEXT:   1004 s_branch inner
# CHECK-NEXT: inner:
# CHECK-NEXT:   100c s_nop 0
# CHECK-NEXT:   1010 s_endpgm
# CHECK-NOT:  {{.}}

--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_AMDGPU, OSABI: ELFOSABI_AMDGPU_HSA,
             ABIVersion: 2, Flags: [EF_AMDGPU_MACH_AMDGCN_GFX1030]}
Sections:
  - Name: .rodata
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC]
    Address: 0x800
    Size: 0x100
    Content: "00000000000000000000000000000000000800000000000000000000000000000000000000000000000000000000000042010000"
  - Name: .text
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC, SHF_EXECINSTR]
    Address: 0x1000
    Content: "000080bf010082bf000080bf000080bf000081bf00009fbf00000000"
Symbols:
  - {Name: k.kd, Type: STT_OBJECT, Section: .rodata, Value: 0x800, Size: 64}
  - {Name: k, Type: STT_FUNC, Section: .text, Value: 0x1000}
  - {Name: inner, Section: .text, Value: 0x100c}
