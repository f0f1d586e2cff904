	.gfxobj_format 1, layout
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.amdhsa_code_object_version 6

	.text
	.p2align 8
	.type weigh,@function
weigh:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_ashrrev_i32_e32 v2, 31, v1
.Lpc_1908:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, hits@rel32@lo+(.-.Lpc_1908)
	s_addc_u32 s1, s1, hits@rel32@hi+(.-.Lpc_1908)
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_lshlrev_b64 v[2:3], 2, v[1:2]
	v_and_b32_e32 v1, 7, v1
	v_lshlrev_b32_e32 v1, 2, v1
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_add_co_u32 v2, vcc_lo, s0, v2
	v_add_co_ci_u32_e64 v3, null, s1, v3, vcc_lo
.Lpc_1944:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+(.-.Lpc_1944)
	s_addc_u32 s1, s1, weights@rel32@hi+(.-.Lpc_1944)
	global_load_b32 v4, v[2:3], off
	global_load_b32 v5, v1, s[0:1]
	s_waitcnt vmcnt(1)
	v_cvt_f32_i32_e32 v1, v4
	s_waitcnt vmcnt(0)
	s_delay_alu instid0(VALU_DEP_1)
	v_dual_fmac_f32 v1, v0, v5 :: v_dual_add_nc_u32 v4, 1, v4
	global_store_b32 v[2:3], v4, off
	v_mov_b32_e32 v0, v1
	s_setpc_b64 s[30:31]
	.size weigh, .-weigh
	.p2align 8
	.globl scale
	.protected scale
	.type scale,@function
scale:
	s_load_b32 s4, s[0:1], 0x8
	s_mov_b32 s32, 0
	s_waitcnt lgkmcnt(0)
	s_cmp_lt_i32 s4, 1
	s_cbranch_scc0 .L_1a30
.Lpc_1a18:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, (.L_1adc-(.Lpc_1a18+4))&0xffffffff
	s_addc_u32 s1, s1, (.L_1adc-(.Lpc_1a18+4))>>32
	s_setpc_b64 s[0:1]
.L_1a30:
	v_dual_mov_b32 v8, 0 :: v_dual_and_b32 v1, 7, v0
.Lpc_1a38:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, weights@rel32@lo+(.-.Lpc_1a38)
	s_addc_u32 s3, s3, weights@rel32@hi+(.-.Lpc_1a38)
	v_lshlrev_b32_e32 v7, 2, v0
	s_mov_b32 s5, 0
	v_lshlrev_b32_e32 v1, 2, v1
	global_load_b32 v6, v1, s[2:3]
	s_load_b64 s[2:3], s[0:1], null
	s_nop 0
	s_nop 0
	s_nop 0
	s_nop 0
	s_nop 0
	s_nop 0
.L_1a80:
	s_waitcnt lgkmcnt(0)
	global_load_b32 v0, v8, s[2:3]
	v_mov_b32_e32 v1, s5
.Lpc_1a90:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, (weigh-(.Lpc_1a90+4))&0xffffffff
	s_addc_u32 s1, s1, (weigh-(.Lpc_1a90+4))>>32
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	s_swappc_b64 s[30:31], s[0:1]
	v_add_co_u32 v1, s0, s2, v7
	v_add_co_ci_u32_e64 v2, null, s3, 0, s0
	s_add_i32 s5, s5, 1
	v_add_f32_e32 v0, v0, v6
	s_add_u32 s2, s2, 4
	s_addc_u32 s3, s3, 0
	s_cmp_eq_u32 s4, s5
	global_store_b32 v[1:2], v0, off
	s_cbranch_scc0 .L_1a80
.L_1adc:
	s_sleep 1
	s_endpgm
	.size scale, .-scale

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel scale
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 12
		.amdhsa_shared_vgpr_count 0
		.amdhsa_inst_pref_size 2
		.amdhsa_next_free_vgpr 16
		.amdhsa_next_free_sgpr 106
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_enable_private_segment 0
		.amdhsa_user_sgpr_count 15
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
	.end_amdhsa_kernel

	.text
	.p2align 8
	.globl gather
	.protected gather
	.type gather,@function
gather:
	v_and_b32_e32 v1, 1, v0
.Lpc_1b04:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, pointers@rel32@lo+(.-.Lpc_1b04)
	s_addc_u32 s3, s3, pointers@rel32@hi+(.-.Lpc_1b04)
	v_lshlrev_b32_e32 v0, 2, v0
	v_lshlrev_b32_e32 v1, 3, v1
	global_load_b64 v[1:2], v1, s[2:3]
.Lpc_1b28:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, imported@gotpcrel32@lo+(.-.Lpc_1b28)
	s_addc_u32 s3, s3, imported@gotpcrel32@hi+(.-.Lpc_1b28)
	s_load_b64 s[2:3], s[2:3], null
	s_waitcnt lgkmcnt(0)
	global_load_b32 v3, v0, s[2:3]
	s_waitcnt vmcnt(1)
	flat_load_b32 v1, v[1:2]
.Lpc_1b5c:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, counter@gotpcrel32@lo+(.-.Lpc_1b5c)
	s_addc_u32 s3, s3, counter@gotpcrel32@hi+(.-.Lpc_1b5c)
	s_load_b64 s[2:3], s[2:3], null
	s_waitcnt lgkmcnt(0)
	s_load_b32 s2, s[2:3], null
	s_load_b64 s[0:1], s[0:1], null
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_add3_u32 v1, v3, s2, v1
	global_store_b32 v0, v1, s[0:1]
	v_add_co_u32 v1, s0, s0, v3 ;! bits(0, 0x2000000)
	v_dual_mul_f32 v0, v0, v1 :: v_dual_mul_f32 v1, v4, v5 ;! unchecked
	s_endpgm
	.size gather, .-gather

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel gather
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 8
		.amdhsa_shared_vgpr_count 0
		.amdhsa_inst_pref_size 2
		.amdhsa_next_free_vgpr 8
		.amdhsa_next_free_sgpr 106
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_enable_private_segment 0
		.amdhsa_user_sgpr_count 15
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
	.end_amdhsa_kernel

	.text
	.fill 115, 4, 0xbf9f0000

	.section .rodata,"a",@progbits
	.p2align 6
	.type weights,@object
weights:
	.long 0x3f800000, 0x40000000, 0x40400000, 0x40a00000
	.long 0x41000000, 0x41500000, 0x41a80000, 0x42080000
	.size weights, .-weights

	.section .got,"aw",@progbits
	.p2align 3
	.quad imported
	.quad counter

	.section .data,"aw",@progbits
	.p2align 3
	.globl counter
	.type counter,@object
counter:
	.long 0x00000005
	.size counter, .-counter
	.p2align 3
	.hidden pointers
	.type pointers,@object
pointers:
	.quad counter
	.quad .L_3e64
	.size pointers, .-pointers

	.section .bss,"aw",@nobits
	.p2align 2
	.type hits,@object
hits:
	.zero 12
.L_3e64:
	.zero 52
	.size hits, .-hits

	.section .note,"a",@note
	.p2align 2
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  generic
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .offset:         8
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 12
    .max_flat_workgroup_size: 1024
    .name:           scale
    .private_segment_fixed_size: 0
    .sgpr_count:     35
    .sgpr_spill_count: 0
    .symbol:         scale.kd
    .uses_dynamic_stack: false
    .vgpr_count:     9
    .vgpr_spill_count: 0
    .wavefront_size: 32
    .workgroup_processor_mode: 1
  - .args:
      - .address_space:  generic
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .name:           gather
    .private_segment_fixed_size: 0
    .sgpr_count:     6
    .sgpr_spill_count: 0
    .symbol:         gather.kd
    .uses_dynamic_stack: false
    .vgpr_count:     4
    .vgpr_spill_count: 0
    .wavefront_size: 32
    .workgroup_processor_mode: 1
amdhsa.target:   amdgcn-amd-amdhsa--gfx1100
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata

	.section .AMDGPU.gpr_maximums,"",@progbits

	.section .debug_loclists,"",@progbits
	.long 0x0000003a, 0x00080005, 0x00000003, 0x0000000c
	.long 0x00000019, 0x00000025, 0x018c0004, 0x0c809207
	.long 0x18163100, 0x2c000400, 0x0c819207, 0x18163100
	.long 0x02880400, 0x110602e8, 0x18163100
	.byte 0x9f, 0x00

	.section .debug_abbrev,"",@progbits
	.long 0x25011101, 0x03051325, 0x10177225, 0x11251b17
	.long 0x7306121b, 0x17018c17, 0x34020000, 0x49250300
	.long 0x3a193f13, 0x020b3b0b, 0x03000018, 0x25030024
	.long 0x0b0b0b3e, 0x01040000, 0x00134901, 0x00210500
	.long 0x0b371349, 0x0f060000, 0x33134900, 0x07000006
	.long 0x25030024, 0x0b3e0b0b, 0x34080000, 0x49250300
	.long 0x3b0b3a13, 0x0018020b, 0x00260900, 0x00001349
	.long 0x11012e0a, 0x4006121b, 0x03197a18, 0x3b0b3a25
	.long 0x4919270b, 0x0b000013, 0x22020005, 0x0b3a2503
	.long 0x13490b3b, 0x2e0c0000, 0x121b1101, 0x03197a06
	.long 0x3b0b3a25, 0x3619270b, 0x00193f0b, 0x00050d00
	.long 0x0b3a2503, 0x13490b3b, 0x0b0e0000, 0x121b1101
	.long 0x0f000006, 0x22020034, 0x0b3a2503, 0x13490b3b
	.long 0x48100000, 0x18018400, 0x00001b7d
	.zero 1

	.section .debug_info,"",@progbits
	.long 0x0000010f, 0x08010005, 0x00000000, 0x001d0001
	.long 0x00000801, 0x00000000, 0xb4040200, 0x08000002
	.long 0x0c000000, 0x02000000, 0x00003503, 0x050b0000
	.long 0x163100a1, 0x05040318, 0x47050204, 0x00000000
	.long 0x01a1050d, 0x04181631, 0x00000053, 0x00005c05
	.long 0x06000200, 0x00000035, 0x00000001, 0x07080607
	.long 0x006e0708, 0x0a000000, 0x3102a105, 0x35041816
	.long 0x05000000, 0x0000005c, 0x08080010, 0x00000088
	.long 0xa1050900, 0x18163103, 0x00009404, 0x005c0500
	.long 0x00080000, 0x00009909, 0x04090300, 0x90040a04
	.long 0x02000000, 0x000a4090, 0x0000990f, 0x0d000b00
	.long 0x00990f00, 0x010b0000, 0x350f000e, 0x00000000
	.long 0x00e4050c, 0x000b0000, 0x0d0dc711, 0x01091100
	.long 0x0f0d0000, 0x00351100, 0x060e0000, 0x000000d0
	.long 0x000e020f, 0x00003512, 0x08100000, 0x04932090
	.long 0x04932190, 0x080c0007, 0x000000b4, 0xc716000c
	.long 0x16000d0d, 0x00000053, 0x00990600, 0x00010000
	.zero 3

	.section .debug_str_offsets,"",@progbits
	.long 0x00000044, 0x00000005, 0x00000043, 0x0000002f
	.long 0x00000013, 0x00000002, 0x00000029, 0x0000003a
	.long 0x0000006b, 0x00000085, 0x00000015, 0x0000007f
	.long 0x00000023, 0x0000001d, 0x0000000a, 0x0000002d
	.long 0x00000000, 0x00000011

	.section .debug_str,"",@progbits
	.asciz "i"
	.asciz "counter"
	.asciz "gather"
	.asciz "n"
	.asciz "."
	.asciz "weights"
	.asciz "scale"
	.asciz "weigh"
	.asciz "int"
	.asciz "x"
	.asciz "format-1.c"
	.asciz "pointers"
	.asciz "Debian clang version 22.1.8 (1~deb12u1)"
	.asciz "__ARRAY_SIZE_TYPE__"
	.asciz "float"
	.asciz "hits"

	.section .debug_addr,"",@progbits
	.long 0x0000004c, 0x00080005, 0x00003e40, 0x00000000
	.long 0x00003e48, 0x00000000, 0x00003e58, 0x00000000
	.long 0x00000800, 0x00000000, 0x00001900, 0x00000000
	.long 0x00001a00, 0x00000000, 0x00001a0c, 0x00000000
	.long 0x00001aac, 0x00000000, 0x00001b00, 0x00000000

	.section .comment,"",@progbits
	.asciz ""
	.asciz "Linker: Debian LLD 22.1.8"
	.asciz "Debian clang version 22.1.8 (1~deb12u1)"

	.section .debug_frame,"",@progbits
	.p2align 3
	.long 0x0000000c, 0xffffffff, 0x00080004, 0x00100404
	.long 0x00000014, 0x00000000, 0x00001900, 0x00000000
	.long 0x00000090, 0x00000000, 0x00000014, 0x00000000
	.long 0x00001a00, 0x00000000, 0x000000e4, 0x00000000
	.long 0x00000014, 0x00000000, 0x00001b00, 0x00000000
	.long 0x000000b4, 0x00000000

	.section .debug_line,"",@progbits
	.long 0x000000d9, 0x00080005, 0x0000003e, 0xfb010104
	.long 0x01000d0e, 0x00010101, 0x00010000, 0x01010100
	.long 0x0000011f, 0x01040000, 0x050f021f, 0x1f40811e
	.long 0x00000201, 0x43d70000, 0xaaf7cc46, 0x8b977ff7
	.long 0xabb58267, 0x000df0dc, 0x00040000, 0x00020900
	.long 0x00000019, 0x03000000, 0x5c05010e, 0x5505200a
	.long 0x4b059006, 0x2e5c0520, 0x054a4b05, 0x4b055863
	.long 0x2e5c052e, 0x052e5a05, 0x054a0663, 0x00052e40
	.long 0x1505ca08, 0x03053d0a, 0x0666202e, 0x05d66e03
	.long 0x12030633, 0x062d0566, 0x062b053c, 0x4a1b0582
	.long 0x20063c05, 0x20061505, 0x053c2b05, 0x21062e03
	.long 0x21060105, 0x850a3705, 0x20062905, 0x05581705
	.long 0x17052029, 0x9e28053c, 0x053c0d05, 0x0b05ba26
	.long 0x0603053c, 0x4b010530, 0x01000102
	.byte 0x01

	.section .debug_line_str,"",@progbits
	.incbin "format-1.debug_line_str.bin"

; The file's layout. Edits need no change here: rows for what is gone are skipped.
	.gfxobj_section .note, kind=SHT_NOTE, flags=2, align=4
	.gfxobj_section .dynsym, kind=SHT_DYNSYM, flags=2, align=8, entry_size=24, link=.dynstr
	.gfxobj_section .gnu.hash, kind=SHT_GNU_HASH, flags=2, align=8, link=.dynsym
	.gfxobj_section .hash, kind=SHT_HASH, flags=2, align=4, entry_size=4, link=.dynsym
	.gfxobj_section .dynstr, kind=SHT_STRTAB, flags=2, align=1
	.gfxobj_section .rela.dyn, kind=SHT_RELA, flags=2, align=8, entry_size=24, link=.dynsym
	.gfxobj_section .rodata, kind=SHT_PROGBITS, flags=18, align=64
	.gfxobj_section .text, kind=SHT_PROGBITS, flags=6, align=256
	.gfxobj_section .dynamic, kind=SHT_DYNAMIC, flags=3, align=8, entry_size=16, link=.dynstr
	.gfxobj_section .got, kind=SHT_PROGBITS, flags=3, align=8
	.gfxobj_section .relro_padding, kind=SHT_NOBITS, flags=3, align=1, pads
	.gfxobj_section .data, kind=SHT_PROGBITS, flags=3, align=8
	.gfxobj_section .bss, kind=SHT_NOBITS, flags=3, align=4
	.gfxobj_section .AMDGPU.gpr_maximums, kind=SHT_PROGBITS, align=1
	.gfxobj_section .debug_loclists, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .debug_abbrev, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .debug_info, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .debug_str_offsets, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .debug_str, kind=SHT_PROGBITS, flags=48, align=1, entry_size=1, tied
	.gfxobj_section .debug_addr, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .comment, kind=SHT_PROGBITS, flags=48, align=1, entry_size=1
	.gfxobj_section .debug_frame, kind=SHT_PROGBITS, align=8, tied
	.gfxobj_section .debug_line, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .debug_line_str, kind=SHT_PROGBITS, flags=48, align=1, entry_size=1, tied
	.gfxobj_section .symtab, kind=SHT_SYMTAB, align=8, entry_size=24, link=.strtab
	.gfxobj_section .shstrtab, kind=SHT_STRTAB, align=1
	.gfxobj_section .strtab, kind=SHT_STRTAB, align=1
	.gfxobj_dynamic DT_RELA, address=.rela.dyn
	.gfxobj_dynamic DT_RELASZ, size=.rela.dyn
	.gfxobj_dynamic DT_RELAENT, value=24
	.gfxobj_dynamic DT_RELACOUNT
	.gfxobj_dynamic DT_SYMTAB, address=.dynsym
	.gfxobj_dynamic DT_SYMENT, value=24
	.gfxobj_dynamic DT_STRTAB, address=.dynstr
	.gfxobj_dynamic DT_STRSZ, size=.dynstr
	.gfxobj_dynamic DT_GNU_HASH, address=.gnu.hash
	.gfxobj_dynamic DT_HASH, address=.hash
	.gfxobj_dynamic DT_NULL
	.gfxobj_symbol weigh
	.gfxobj_symbol hits
	.gfxobj_symbol weights
	.gfxobj_symbol scale.private_seg_size, index=0xfff1
	.gfxobj_symbol scale.num_agpr, index=0xfff1
	.gfxobj_symbol scale.num_vgpr, index=0xfff1, value=9
	.gfxobj_symbol scale.has_dyn_sized_stack, index=0xfff1
	.gfxobj_symbol scale.has_recursion, index=0xfff1
	.gfxobj_symbol gather.private_seg_size, index=0xfff1
	.gfxobj_symbol gather.num_agpr, index=0xfff1
	.gfxobj_symbol gather.num_vgpr, index=0xfff1, value=4
	.gfxobj_symbol gather.has_dyn_sized_stack, index=0xfff1
	.gfxobj_symbol gather.has_recursion, index=0xfff1
	.gfxobj_symbol scale
	.gfxobj_symbol scale.kd
	.gfxobj_symbol gather
	.gfxobj_symbol pointers
	.gfxobj_symbol imported, import
	.gfxobj_symbol counter
	.gfxobj_symbol gather.kd
	.gfxobj_symbol _DYNAMIC, section=.dynamic, other=2
	.gfxobj_original 0xdbc144309eb9e9e5, arrangement=0xa0a39839620a68ee, base=0x780
	.gfxobj_file ET_DYN, names=.shstrtab
