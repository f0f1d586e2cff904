# Relocations stand in a table, or after the instruction that they patch.
# RUN: yaml2obj %s -o %t
# RUN: llvm-objdump -r %t | FileCheck %s --check-prefix=TABLE
# TABLE:      RELOCATION RECORDS FOR [.text]:
# TABLE-NEXT: OFFSET TYPE VALUE
# TABLE-NEXT: 0000000000000010 R_AMDGPU_ABS32 .text-0x8
# TABLE-NEXT: 0000000000000004 R_AMDGPU_REL32_LO table+0x4

# RUN: llvm-objdump -dr %t | FileCheck %s
# CHECK:      s_add_u32 s0, s0,
# CHECK-NEXT:   0000000000000004: R_AMDGPU_REL32_LO table+0x4
# CHECK-NEXT:   ...
# CHECK-NEXT: // 000000000010: 00000000
# CHECK-NEXT:   0000000000000010: R_AMDGPU_ABS32 .text-0x8

--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU, Flags: [ EF_AMDGPU_MACH_AMDGCN_GFX900 ] }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: 00ff0080, Size: 20 }
  - Name: .rela.text
    Type: SHT_RELA
    Info: .text
    Relocations:
      - { Offset: 16, Symbol: .text, Type: R_AMDGPU_ABS32, Addend: -8 }
      - { Offset: 4, Symbol: table, Type: R_AMDGPU_REL32_LO, Addend: 4 }
Symbols:
  - { Name: .text, Type: STT_SECTION, Section: .text }
  - { Name: table, Binding: STB_GLOBAL }
