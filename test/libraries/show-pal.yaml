# RUN: gfxobj yaml2obj %s | gfxobj show - --kernel main | FileCheck %s
# CHECK:      VGPRs 9
# CHECK:      PAL stage .cs
# CHECK:      PAL registers
# CHECK-NEXT:   0x2e12 COMPUTE_PGM_RSRC1 0x00000042
# CHECK:        s_endpgm

--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU, OSABI: ELFOSABI_AMDGPU_PAL,
             ABIVersion: 0, Flags: [EF_AMDGPU_MACH_AMDGCN_GFX1030]}
Sections:
  - {Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Content: 000081bf}
  - Name: .note
    Type: SHT_NOTE
    Notes:
      - Name: AMDGPU
        Type: NT_AMDGPU_METADATA
        Desc: "81b0616d6470616c2e706970656c696e65739182b02e68617264776172655f73746167657381a32e637382ac2e656e7472795f706f696e74a46d61696eab2e766770725f636f756e7409aa2e72656769737465727381cd2e1242"
Symbols:
  - {Name: main, Type: STT_FUNC, Section: .text, Binding: STB_GLOBAL}
