## The metadata calls the kernel `pretty` and its descriptor `odd`.
# RUN: gfxobj yaml2obj %s -o %t
# RUN: gfxobj show %t --kernel pretty | FileCheck %s
# CHECK: VGPRs 3 (4 allocated)
# CHECK: s_endpgm

--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_AMDGPU, OSABI: ELFOSABI_AMDGPU_HSA,
             ABIVersion: 2, Flags: [EF_AMDGPU_MACH_AMDGCN_GFX900]}
Sections:
  - Name: .rodata
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC]
    Address: 0x800
    Size: 0x100
    Content: "00000000000000000000000000000000000800000000000000000000000000000000000000000000000000000000000000000000"
  - Name: .text
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC, SHF_EXECINSTR]
    Address: 0x1000
    Content: "000081bf"
  - Name: .note
    Type: SHT_NOTE
    Notes:
      - Name: AMDGPU
        Type: NT_AMDGPU_METADATA
        Desc: "81ae616d646873612e6b65726e656c739183a52e6e616d65a6707265747479a72e73796d626f6ca36f6464ab2e766770725f636f756e7403"
Symbols:
  - {Name: odd, Type: STT_OBJECT, Section: .rodata, Value: 0x800, Size: 64}
