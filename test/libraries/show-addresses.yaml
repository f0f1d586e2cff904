# RUN: gfxobj yaml2obj %s | gfxobj show - | FileCheck %s

# CHECK: Code

## An addition with other work between, which reaches the table.
# CHECK-NEXT: s_getpc_b64 s[0:1]{{$}}
# CHECK-NEXT: v_mov_b32_e32 v0, 0{{$}}
# CHECK-NEXT: s_add_u32 s0, s0, 0xfffff844{{$}}
# CHECK-NEXT: s_mov_b32 s9, 1{{$}}
# CHECK-NEXT: s_addc_u32 s1, s1, -1 ; table+0x8

## A comparison destroys the carry.
# CHECK-NEXT: s_getpc_b64 s[0:1]{{$}}
# CHECK-NEXT: s_add_u32 s0, s0, 16{{$}}
# CHECK-NEXT: s_cmp_eq_u32 s4, 0 ; unresolved use of the program counter
# CHECK-NEXT: s_addc_u32 s1, s1, 0{{$}}

## The counter is used as it is.
# CHECK-NEXT: s_getpc_b64 s[2:3]{{$}}
# CHECK-NEXT: s_load_dword s4, s[2:3], 0x10 ; unresolved

## The counter outlives its block.
# CHECK-NEXT: s_getpc_b64 s[2:3]{{$}}
# CHECK-NEXT: s_cbranch_scc0 .L0 ; unresolved
# CHECK-NEXT: .L0:
# CHECK-NEXT: v_mov_b32_e32 v0, s2{{$}}

## A long branch by way of a copy and a constant in a register.
# CHECK-NEXT: s_getpc_b64 s[4:5]{{$}}
# CHECK-NEXT: s_mov_b64 s[6:7], s[4:5]{{$}}
# CHECK-NEXT: s_add_i32 s8, 24, 4{{$}}
# CHECK-NEXT: s_add_u32 s4, s6, s8{{$}}
# CHECK-NEXT: s_addc_u32 s5, 0, s7 ; .L1
# CHECK-NEXT: s_mov_b64 s[6:7], 0{{$}}
# CHECK-NEXT: s_setpc_b64 s[4:5]{{$}}
# CHECK-NEXT: .L1:
# CHECK-NEXT: s_endpgm{{$}}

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
    Content: "001c80be8002007e00ff008044f8ffff810089be01c10182001c80be00900080048006bf01800182001c82be010102c010000000001c82be000084bf0202007e001c84be040186be988408810608048080070582800186be041d80be000080bf000081bf"
Symbols:
  - {Name: k.kd, Type: STT_OBJECT, Section: .rodata, Value: 0x800, Size: 64}
  - {Name: table, Type: STT_OBJECT, Section: .rodata, Value: 0x840, Size: 64}
