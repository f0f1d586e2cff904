# A Catalyst binary is the two documents one after the other. The first is 1024 bytes long, the second 752.
--- !ELF
FileHeader: { Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_EXEC, Machine: 0x3fe }
Sections:
  # "-O2", then "AMD-APP (1800.5)"
  - { Name: .comment, Type: SHT_PROGBITS, Content: '2d4f32414d442d4150502028313830302e3529' }
  - Name: .rodata
    Type: SHT_PROGBITS
    # Four bytes of data, then the metadata that catalyst.test shows.
    Content: '010203043b41524753544152543a6b0a3b6d656d6f72793a68776c6f63616c3a36340a3b6377733a383a343a310a3b706f696e7465723a6f75743a666c6f61743a313a313a303a7561763a31323a343a52573a303a310a3b76616c75653a6e3a7533323a323a313a31360a3b7265666c656374696f6e3a303a666c6f61742a0a3b7265666c656374696f6e3a313a75696e74320a'
  - { Name: .text, Type: SHT_PROGBITS, ShOffset: 1024, ShSize: 752 }
  - { Name: .symtab, Type: SHT_SYMTAB }
  - { Name: .strtab, Type: SHT_STRTAB }
  - { Name: .shstrtab, Type: SHT_STRTAB }
  - { Type: SectionHeaderTable, Offset: 744 }
Symbols:
  - { Name: __OpenCL_compile_options, Section: .comment, Size: 3 }
  - { Name: __OpenCL_2_global, Section: .rodata, Size: 4 }
  - { Name: __OpenCL_k_metadata, Section: .rodata, Value: 4, Size: 144 }
  - { Name: __OpenCL_k_kernel, Section: .text, Size: [[SIZE=752]] }
--- !ELF
FileHeader: { Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_EXEC, Machine: 0x7d }
ProgramHeaders:
  - { Type: 0x70000002, FirstSec: encodings, LastSec: encodings }
  - { Type: PT_NOTE, FirstSec: notes, LastSec: notes }
Sections:
  # Pitcairn's encoding takes the 104 bytes at 256.
  - { Type: Fill, Name: encodings, Pattern: '1b00000004000000000100006800000000000000', Size: 20 }
  # Program information: 5 VGPRs, 14 SGPRs, the float mode, RSRC2 and UAV 12. Then two words of scratch.
  - Type: Fill
    Name: notes
    Offset: 256
    Pattern: '0800000028000000010000004154492043414c004110008005000000421000800e00000043100080c0000000132e000098000003431800800010000008000000040000000d0000004154492043414c0002000000'
    Size: 84
  - { Name: .text, Type: SHT_PROGBITS, Content: '010084bf810380be0002007e000081bf' }
  - { Name: .data, Type: SHT_PROGBITS, Size: 4 }
  - { Name: .strtab, Type: SHT_STRTAB }
  - { Name: .shstrtab, Type: SHT_STRTAB }
  - { Type: SectionHeaderTable, Offset: 552 }
