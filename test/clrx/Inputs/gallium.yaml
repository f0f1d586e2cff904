# The ELF file of a GalliumCompute binary, 792 bytes long.
--- !ELF
FileHeader: { Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_NONE }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, AddressAlign: 256, Content: 'ff0080be00000000820002c000000000000081bf' }
  # RSRC1, RSRC2 and scratch.
  - { Name: .AMDGPU.config, Type: SHT_PROGBITS, Content: '48b8000041000c004cb800008400000660b8000000200000' }
  - Name: .rel.text
    Type: SHT_REL
    Info: .text
    Relocations: [ { Offset: 4, Symbol: SCRATCH_RSRC_DWORD0, Type: 1 } ]
  - { Name: .symtab, Type: SHT_SYMTAB }
  - { Name: .strtab, Type: SHT_STRTAB }
  - { Name: .shstrtab, Type: SHT_STRTAB }
  - { Type: SectionHeaderTable, Offset: 512 }
Symbols:
  - { Name: k, Section: .text, Binding: STB_GLOBAL }
  - { Name: SCRATCH_RSRC_DWORD0, Binding: STB_GLOBAL }
