# One function, `f`, made of the bytes CODE.
--- !ELF
FileHeader:
  Class:      ELFCLASS64
  Data:       ELFDATA2LSB
  OSABI:      ELFOSABI_AMDGPU_HSA
  ABIVersion: 3
  Type:       ET_REL
  Machine:    EM_AMDGPU
  Flags:      [ EF_AMDGPU_MACH_[[GPU=AMDGCN_GFX1030]] ]
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: "[[CODE]]" }
Symbols:
  - { Name: f, Type: STT_FUNC, Section: .text }
