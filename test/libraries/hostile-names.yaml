# RUN: gfxobj yaml2obj %s -o %t
# RUN: gfxobj kernels %t | FileCheck %s --check-prefix=TEXT
# RUN: gfxobj show %t | FileCheck %s --check-prefix=TEXT
# RUN: not gfxobj show %t --kernel other 2>&1 | FileCheck %s --check-prefix=TEXT
# TEXT: =1+\u{1b}[2J"x
# RUN: gfxobj kernels %t --csv | FileCheck %s --check-prefix=CSV
# CSV: {{^}}"'=1+\u{1b}[2J""x",gfx900,
# RUN: gfxobj kernels %t --json | FileCheck %s --check-prefix=JSON
# JSON: "name":"=1+\u001b[2J\"x",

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
Symbols:
  - {Name: "=1+\e[2J\"x.kd", Type: STT_OBJECT, Section: .rodata, Value: 0x800, Size: 64}
