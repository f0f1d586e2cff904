# RUN: gfxobj yaml2obj %s -o %t
# RUN: gfxobj check %t | FileCheck %s --check-prefix=CLEAN
# CLEAN: checked 1 kernel: 0 errors, 0 warnings

# RUN: gfxobj yaml2obj %s -DUSER=02 -o %t
# RUN: not gfxobj check %t | FileCheck %s --check-prefix=USER
# USER:      error[too-few-user-sgprs]: the user SGPR count is 1, but what is enabled takes 2
# USER-NEXT:   kernel k at 0x800

# RUN: gfxobj yaml2obj %s -DENTRY=0408 -o %t.1
# RUN: gfxobj yaml2obj %s -DENTRY=0000 -o %t.2
# RUN: gfxobj yaml2obj %s -DENTRY=0070 -o %t.3
# RUN: not gfxobj check %t.1 %t.2 %t.3 | FileCheck %s --check-prefix=ENTRY
# ENTRY: error[bad-entry-point]: the entry point 0x1004 is not a multiple of 256
# ENTRY: error[bad-entry-point]: the entry point 0x800 is not in a code section
# ENTRY: error[bad-entry-point]: the descriptor points outside every section

# RUN: gfxobj yaml2obj %s -DRSRC1=40 -o %t
# RUN: gfxobj check %t %t %t | FileCheck %s --check-prefix=WARN
# RUN: not gfxobj check %t --deny reserved-bits | FileCheck %s --check-prefix=DENY
# RUN: not gfxobj check %t --deny warnings | FileCheck %s --check-prefix=DENY
# WARN:     warning[reserved-bits]: {{.*}}GRANULATED_WAVEFRONT_SGPR_COUNT
# WARN-NOT: warning[
# WARN:     and 2 more of this kind
# DENY: error[reserved-bits]

--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_AMDGPU, OSABI: ELFOSABI_AMDGPU_HSA,
             ABIVersion: 2, Flags: [EF_AMDGPU_MACH_AMDGCN_GFX1030]}
Sections:
  - Name: .rodata
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC]
    Address: 0x800
    Content: "00000000000000000000000000000000[[ENTRY=0008]]000000000000000000000000000000000000000000000000000000000000[[RSRC1=00]]000000[[USER=04]]0000000800000000000000"
  - Name: .text
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC, SHF_EXECINSTR]
    Address: 0x1000
    Content: "000080bf000081bf"
Symbols:
  - {Name: k.kd, Type: STT_OBJECT, Section: .rodata, Value: 0x800, Size: 64}
