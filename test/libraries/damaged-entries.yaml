## A bomb, then a bundle of an entry with a huge size, an object whose ID is a path, and SPIR-V.
# RUN: gfxobj yaml2obj %s -o %t.so
# RUN: not gfxobj list %t.so 2>&1 | FileCheck %s --check-prefixes=CHECK,LIST
# CHECK:      error: '{{.*}}.so': at offset 0x40: a compressed bundle of 40 bytes claims to hold 1099511627776
# CHECK-NEXT: error: '{{.*}}.so': at offset 0x88: entry 'hip-amdgcn--gfx900' claims 1125899906842624 bytes
# LIST:       gfx1030     1 0 64 B code object v4
# LIST-NEXT:  amdgcnspirv 1 - 4 B SPIR-V

# RUN: rm -rf %t && not gfxobj extract %t.so -o %t 2>&1 | FileCheck %s --check-prefixes=CHECK,EXTRACT
# EXTRACT: note: left out 1 item
# EXTRACT: wrote 1 file
# RUN: gfxobj list %t/001-gfx1030_.._.._x.co

# RUN: gfxobj yaml2obj %s -DSECTION=.data | not gfxobj list - 2>&1 | FileCheck %s --check-prefix=NONE
# NONE: error: '<stdin>': no GPU code found
# RUN: not gfxobj list %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
# UNKNOWN: the file format is not recognised

--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_X86_64}
Sections:
  - Name: "[[SECTION=.hip_fatbin]]"
    Type: SHT_PROGBITS
    Content: "43434f420300010028000000000000000000000000010000000000000000000000000000000000005f5f434c414e475f4f46464c4f41445f42554e444c455f5f0300000000000000ad00000000000000000000000000040012000000000000006869702d616d6467636e2d2d676678393030ad0000000000000040000000000000001b000000000000006869702d616d6467636e2d2d676678313033302f2e2e2f2e2e2f78ed00000000000000040000000000000018000000000000006869702d737069727636342d2d616d6467636e73706972767f454c460201014002000000000000000300e000010000000000000000000000000000000000000000000000000000003600000040000000000000000000000003022307"
