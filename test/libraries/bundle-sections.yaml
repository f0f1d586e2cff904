## As -fgpu-rdc makes them: a section for each entry.
# RUN: gfxobj yaml2obj %s | gfxobj list - | FileCheck %s
# CHECK:      TARGET
# CHECK-NEXT: gfx90a 1 - 4 B LLVM bitcode
# CHECK-NOT:  {{.}}

# RUN: gfxobj yaml2obj --docnum=2 %s | not gfxobj list - 2>&1 | FileCheck %s --check-prefix=STRIPPED
# STRIPPED: at offset 0x40: this may be GPU code, but the section headers are stripped

--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64}
Sections:
  - {Name: __CLANG_OFFLOAD_BUNDLE__host-x86_64-unknown-linux-gnu-, Type: SHT_PROGBITS, Size: 1}
  - {Name: __CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx90a, Type: SHT_PROGBITS, Content: 4243c0de}

--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_X86_64}
Sections:
  - {Name: .hip_fatbin, Type: SHT_PROGBITS, Content: 43434f4203000100}
  - {Type: SectionHeaderTable, NoHeaders: true}
