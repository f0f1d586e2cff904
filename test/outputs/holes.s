// Long runs of zeros are left to the file system. The file reads as the same bytes from a pipe do.
// RUN: rm -f %t.o && llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj %s -o %t.o
// RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj %s > %t.piped
// RUN: cmp %t.o %t.piped
// RUN: printf '%%s\n' '--- !ELF' 'FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL}' > %t.yaml
// RUN: echo 'Sections: [{Type: SectionHeaderTable, NoHeaders: true}, {Name: .strtab, Type: SHT_STRTAB}, {Type: Fill, Size: 131007}]' >> %t.yaml
// RUN: yaml2obj %t.yaml -o %t.o && yaml2obj %t.yaml > %t.piped
// RUN: cmp %t.o %t.piped

.data
.zero 100000
.byte 1
.zero 32768
.byte 2
.zero 200000
