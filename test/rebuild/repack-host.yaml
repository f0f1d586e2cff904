## The section has two bundles of 160 bytes, each with a bare ELF header for gfx1030. One wrapper gets its
## address from a relocation, and the other holds it.
# RUN: gfxobj yaml2obj %s -D SPARE=PT_NOTE -o %t.so
# RUN: gfxobj repack %t.so --replace 0-gfx1030=%S/../Inputs/saxpy.co -o %t.new
# RUN: gfxobj readelf -S -l -r -s -x .hipFatBinSegment %t.new | FileCheck %s
# CHECK:      .hip_fatbin PROGBITS 0000000000002000 002000 001140
# CHECK:      LOAD 0x002000 0x0000000000002000 0x0000000000002000 0x001140 0x001140 R
# CHECK-NOT:  NOTE
# CHECK:      R_X86_64_RELATIVE 2000
# CHECK:      00000000000030a0 160 OBJECT {{.*}} second
# CHECK:      46504948 01000000
# CHECK-NEXT: 46504948 01000000
# CHECK-NEXT: a0300000 00000000

## A second repacking reuses the segment.
# RUN: gfxobj repack %t.new --replace 1=%S/../Inputs/saxpy.co -o %t.new
# RUN: rm -rf %t.d && gfxobj extract %t.new -o %t.d
# RUN: diff %t.d/000-gfx1030.co %S/../Inputs/saxpy.co
# RUN: diff %t.d/001-gfx1030.co %S/../Inputs/saxpy.co
# RUN: gfxobj readelf -l %t.new | FileCheck %s --check-prefix=AGAIN
# AGAIN: There are 2 program headers, starting at offset 64
# AGAIN: LOAD 0x002000

## Without a note segment to give up, the program headers move too.
# RUN: gfxobj yaml2obj %s -D SPARE=PT_GNU_STACK -o %t.so
# RUN: gfxobj repack %t.so --replace 0=%S/../Inputs/saxpy.co -o %t.new
# RUN: gfxobj readelf -l -r %t.new | FileCheck %s --check-prefix=MOVED
# MOVED: There are 3 program headers, starting at offset 8192
# MOVED: R_X86_64_RELATIVE 3000

# RUN: not gfxobj repack %t.so --replace gfx1030=%S/../Inputs/saxpy.co -o %t.new 2>&1 | FileCheck %s --check-prefix=WHICH
# WHICH: 2 code objects are in question; name one of 0-gfx1030, 1-gfx1030

# RUN: gfxobj yaml2obj %s -D SPARE=PT_NOTE -D CLASS=ELFCLASS32 -o %t.so
# RUN: not gfxobj repack %t.so --replace 1=%S/../Inputs/saxpy.co -o %t.new 2>&1 | FileCheck %s --check-prefix=LARGE
# LARGE: the object is 3256 bytes too large for its place

--- !ELF
FileHeader: {Class: [[CLASS=ELFCLASS64]], Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_X86_64}
ProgramHeaders:
  - {Type: PT_LOAD, Flags: [PF_R], VAddr: 0x1000, Align: 0x1000, FirstSec: .hip_fatbin, LastSec: .rela.dyn}
  - {Type: [[SPARE]]}
Sections:
  - Name: .hip_fatbin
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC]
    Address: 0x1000
    AddressAlign: 0x1000
    Content: "5f5f434c414e475f4f46464c4f41445f42554e444c455f5f010000000000000058000000000000004000000000000000200000000000000068697076342d616d6467636e2d616d642d616d646873612d2d676678313033307f454c460201014004000000000000000300e000010000000000000000000000000000000000000000000000000000003600000040003800000040000000000000000000000000005f5f434c414e475f4f46464c4f41445f42554e444c455f5f010000000000000058000000000000004000000000000000200000000000000068697076342d616d6467636e2d616d642d616d646873612d2d676678313033307f454c460201014004000000000000000300e00001000000000000000000000000000000000000000000000000000000360000004000380000004000000000000000000000000000"
  - Name: .hipFatBinSegment
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC]
    Address: 0x1140
    Content: "4650494801000000000000000000000000000000000000004650494801000000a0100000000000000000000000000000"
  - Name: .rela.dyn
    Type: SHT_RELA
    Flags: [SHF_ALLOC]
    Relocations: [{Offset: 0x1148, Type: R_X86_64_RELATIVE, Addend: 0x1000}]
Symbols:
  - {Name: second, Type: STT_OBJECT, Section: .hip_fatbin, Value: 0x10a0, Size: 160}
