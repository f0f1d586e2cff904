# Which symbols head the code, and how branches name their targets.
# RUN: yaml2obj %s -o %t
# RUN: llvm-objdump -d %t | FileCheck %s --match-full-lines
# CHECK:       0000000000000000 <.text>:
# CHECK-NEXT:    s_branch 2 // 000000000000: BF820002 <_Z4stepi+0x8>
# CHECK-EMPTY:
# CHECK-NEXT:  0000000000000004 <_Z4stepi>:
# CHECK-NEXT:    s_cbranch_scc0 "the end" // 000000000004: BF840002
# CHECK-NEXT:    s_call_b64 s[0:1], 65534 // 000000000008: BB00FFFE
# CHECK-NEXT:    s_branch 65533 // 00000000000C: BF82FFFD <_Z4stepi>
# CHECK:       0000000000000014 <table>:
# CHECK-NEXT:    14: 47 50 55 00 GPU.

# RUN: llvm-objdump -d -C --symbolize-operands --show-all-symbols --no-leading-addr %t | FileCheck %s --check-prefix=ALL
# ALL:      {{^}}<.text>:
# ALL-NEXT:   s_branch L1
# ALL:      <Alias>:
# ALL-NEXT: <L0>:
# ALL-NEXT: <step(int)>:
# ALL:        s_call_b64 s[0:1], L0
# ALL:      <L1>:
# ALL-NEXT:   s_branch L0

# RUN: llvm-objdump --disassemble-symbols=Alias,absent %t 2>&1 | FileCheck %s --check-prefix=NAMED
# NAMED:         warning: '{{.*}}': failed to disassemble missing symbol absent
# NAMED:         <Alias>:
# NAMED-COUNT-3: s_
# NAMED-NOT:     <the end>

# RUN: llvm-objdump -d --start-address=8 --stop-address=0xc %t | FileCheck %s --check-prefix=RANGE
# RANGE:      <_Z4stepi>:
# RANGE-NEXT:   s_call_b64 {{.*}}
# RANGE-NOT:  {{.}}

--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU, Flags: [ EF_AMDGPU_MACH_AMDGCN_GFX1030 ] }
Sections:
  - Name:    .text
    Type:    SHT_PROGBITS
    Flags:   [ SHF_ALLOC, SHF_EXECINSTR ]
    Content: 020082bf020084bffeff00bbfdff82bf000081bf47505500
Symbols:
  - { Name: Alias,    Section: .text, Value: 4,  Type: STT_FUNC }
  - { Name: _Z4stepi, Section: .text, Value: 4,  Type: STT_FUNC }
  - { Name: the end,  Section: .text, Value: 16 }
  - { Name: table,    Section: .text, Value: 20, Type: STT_OBJECT }
