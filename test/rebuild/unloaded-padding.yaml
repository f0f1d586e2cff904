# Only a loaded section gets its size from the layout, whatever its name.
# RUN: yaml2obj %s -o %t && gfxobj source %t -o %t.s --force && gfxobj build %t.s -o %t.co && diff %t %t.co
--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_AMDGPU, Flags: [EF_AMDGPU_MACH_AMDGCN_GFX1030]}
Sections:
  - {Name: .relro_padding, Type: SHT_NOBITS, Address: 0xff8, Size: 8}
