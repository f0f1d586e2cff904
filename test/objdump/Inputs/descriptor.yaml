# One descriptor, `k.kd`. Each macro is a part of it, as little-endian bytes.
--- !ELF
FileHeader:
  Class:      ELFCLASS64
  Data:       ELFDATA2LSB
  OSABI:      ELFOSABI_AMDGPU_HSA
  ABIVersion: [[ABI=3]]
  Type:       ET_REL
  Machine:    EM_AMDGPU
  Flags:      [ EF_AMDGPU_MACH_AMDGCN_[[GPU]] ]
Sections:
  - Name:    .rodata
    Type:    SHT_PROGBITS
    Flags:   [ SHF_ALLOC ]
    Address: [[ADDRESS=0]]
    Content: "[[SIZES=000000000000000000000000]][[GAP1=00000000]]0000000000000000[[GAP2=00000000]]00000000000000000000000000000000[[RSRC3=00000000]][[RSRC1=00000000]][[RSRC2=00000000]][[PROPERTIES=0000]][[PRELOAD=0000]][[GAP3=00000000]]"
Symbols:
  - { Name: k.kd, Type: STT_OBJECT, Section: .rodata, Size: 64 }
