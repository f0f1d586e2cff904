# Sections whose names differ only in a dot get a side file each.
# RUN: yaml2obj %s -o %t.o
# RUN: gfxobj source %t.o --force -o %t.s && gfxobj build %t.s -o %t.built
# RUN: diff %t.o %t.built

# What source cannot give back is refused, and takes no room.
# RUN: yaml2obj %s -DNAME=1 -o %t.o
# RUN: not gfxobj source %t.o 2>&1 | FileCheck %s
# RUN: yaml2obj %s -DALIGN=0x7fff0000 -DTYPE=ET_DYN -DFLAGS=SHF_ALLOC \
# RUN:   -DSEGMENTS='{Type: PT_LOAD, FirstSec: .part, LastSec: part}' -o %t.o
# RUN: not gfxobj source %t.o 2>&1 | FileCheck %s --check-prefix=LONG
# CHECK: source cannot describe its headers
# LONG: need a longer file
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: [[TYPE=ET_REL]], Machine: EM_AMDGPU, Flags: [ EF_AMDGPU_MACH_AMDGCN_GFX1030 ] }
Sections:
  - { Type: SHT_NULL, ShName: [[NAME=0]] }
  - { Name: .part, Type: SHT_PROGBITS, Flags: [ [[FLAGS=]] ], Content: '01', Size: 2000 }
  - { Name: part, Type: SHT_PROGBITS, Flags: [ [[FLAGS=]] ], Content: '02', Size: 2000, ShAddrAlign: [[ALIGN=0]] }
ProgramHeaders: [ [[SEGMENTS=]] ]
