# If code ends on a page boundary, data may start at that very address. It is the data that is meant.
# RUN: yaml2obj %s -o %t.co
# RUN: gfxobj source %t.co | FileCheck %s
# CHECK: s_add_u32 s4, s4, table@rel32@lo

--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, OSABI: ELFOSABI_AMDGPU_HSA, ABIVersion: 3, Type: ET_DYN,
              Machine: EM_AMDGPU, Flags: [ EF_AMDGPU_MACH_AMDGCN_GFX900 ] }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Address: 0x1fe8,
      Content: 001C84BE04FF04801400000005FF058200000000000081BF }
  - { Name: .data, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_WRITE ], Address: 0x2000, Size: 4 }
Symbols:
  - { Name: f, Type: STT_FUNC, Section: .text, Value: 0x1fe8, Size: 24 }
  - { Name: table, Type: STT_OBJECT, Section: .data, Value: 0x2000, Size: 4 }
