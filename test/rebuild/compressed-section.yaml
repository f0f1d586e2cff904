# The relocations of a compressed section count in bytes that the file does not have.
# RUN: yaml2obj %s -o %t.o
# RUN: gfxobj source %t.o --force -o %t.s && gfxobj build %t.s -o %t.built
# RUN: diff %t.o %t.built
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, OSABI: ELFOSABI_AMDGPU_HSA, ABIVersion: 3, Type: ET_REL, Machine: EM_AMDGPU, Flags: [ EF_AMDGPU_MACH_AMDGCN_GFX1030 ] }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], AddressAlign: 4, Content: 000081bf }
  - { Name: .debug_info, Type: SHT_PROGBITS, Flags: [ SHF_COMPRESSED ], AddressAlign: 8, Size: 32 }
  - Name: .rela.debug_info
    Type: SHT_RELA
    AddressAlign: 8
    Info: .debug_info
    Relocations: [ { Offset: 0x100, Symbol: f, Type: R_AMDGPU_ABS64 } ]
Symbols:
  - { Name: f, Section: .text, Type: STT_FUNC, Binding: STB_GLOBAL }
