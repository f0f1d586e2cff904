	.gfxobj_format 1, layout
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.amdhsa_code_object_version 6

	.text
	.p2align 8
	.type weigh,@function
weigh:
.L2_0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_ashrrev_i32_e32 v2, 31, v1
.Lpc2_8:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, .L9_0@rel32@lo+(.-.Lpc2_8)
	s_addc_u32 s1, s1, .L9_0@rel32@hi+(.-.Lpc2_8)
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_lshlrev_b64 v[2:3], 2, v[1:2]
	v_and_b32_e32 v1, 7, v1
	v_lshlrev_b32_e32 v1, 2, v1
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_add_co_u32 v2, vcc_lo, s0, v2
	v_add_co_ci_u32_e64 v3, null, s1, v3, vcc_lo
.Lpc2_44:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+(.-.Lpc2_44)
	s_addc_u32 s1, s1, weights@rel32@hi+(.-.Lpc2_44)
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
	s_cbranch_scc0 .L2_130
.Lpc2_118:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, (.L2_1dc-(.Lpc2_118+4))&0xffffffff
	s_addc_u32 s1, s1, (.L2_1dc-(.Lpc2_118+4))>>32
	s_setpc_b64 s[0:1]
.L2_130:
	v_dual_mov_b32 v8, 0 :: v_dual_and_b32 v1, 7, v0
.Lpc2_138:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, weights@rel32@lo+(.-.Lpc2_138)
	s_addc_u32 s3, s3, weights@rel32@hi+(.-.Lpc2_138)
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
.L2_180:
	s_waitcnt lgkmcnt(0)
	global_load_b32 v0, v8, s[2:3]
	v_mov_b32_e32 v1, s5
.Lpc2_190:	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, .L2_0@rel32@lo+(.-.Lpc2_190)
	s_addc_u32 s1, s1, .L2_0@rel32@hi+(.-.Lpc2_190)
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
	s_cbranch_scc0 .L2_180
.L2_1dc:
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
.Lpc2_204:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, pointers@rel32@lo+(.-.Lpc2_204)
	s_addc_u32 s3, s3, pointers@rel32@hi+(.-.Lpc2_204)
	v_lshlrev_b32_e32 v0, 2, v0
	v_lshlrev_b32_e32 v1, 3, v1
	global_load_b64 v[1:2], v1, s[2:3]
.Lpc2_228:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, imported@gotpcrel32@lo+(.-.Lpc2_228)
	s_addc_u32 s3, s3, imported@gotpcrel32@hi+(.-.Lpc2_228)
	s_load_b64 s[2:3], s[2:3], null
	s_waitcnt lgkmcnt(0)
	global_load_b32 v3, v0, s[2:3]
	s_waitcnt vmcnt(1)
	flat_load_b32 v1, v[1:2]
.Lpc2_25c:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, counter@gotpcrel32@lo+(.-.Lpc2_25c)
	s_addc_u32 s3, s3, counter@gotpcrel32@hi+(.-.Lpc2_25c)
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

	.section .data,"aw",@progbits
	.p2align 3
	.globl counter
	.type counter,@object
counter:
	.long 0x00000005
	.size counter, .-counter
	.p2align 3
	.globl pointers
	.hidden pointers
	.type pointers,@object
pointers:
	.quad counter
	.quad .L9_c
	.size pointers, .-pointers

	.section .bss,"aw",@nobits
	.p2align 2
	.type hits,@object
hits:
.L9_0:
	.zero 12
.L9_c:
	.zero 52
	.size hits, .-hits

	.section .rodata.cst32,"a",@progbits
	.p2align 2
	.type weights,@object
weights:
	.long 0x3f800000, 0x40000000, 0x40400000, 0x40a00000
	.long 0x41000000, 0x41500000, 0x41a80000, 0x42080000
	.size weights, .-weights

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
	.long 0x0000010f, 0x08010005
	.reloc ., R_AMDGPU_ABS32, .debug_abbrev
	.long 0x00000000, 0x001d0001
	.byte 0x01
	.reloc ., R_AMDGPU_ABS32, .debug_str_offsets+8
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_line
	.long 0x00000000, 0x02b40402
	.zero 2
	.reloc ., R_AMDGPU_ABS32, .debug_addr+8
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_loclists+12
	.long 0x00000000, 0x00350302, 0x0b000000, 0x3100a105
	.long 0x04031816, 0x05020405, 0x00000047, 0xa1050d00
	.long 0x18163101, 0x00005304, 0x005c0500, 0x00020000
	.long 0x00003506, 0x00000100, 0x08060700, 0x6e070807
	.long 0x00000000, 0x02a1050a, 0x04181631, 0x00000035
	.long 0x00005c05, 0x08001000, 0x00008808, 0x05090000
	.long 0x163103a1, 0x00940418, 0x5c050000, 0x08000000
	.long 0x00990900, 0x09030000, 0x040a0404, 0x00000090
	.long 0x0a409002, 0x00990f00, 0x000b0000, 0x990f000d
	.long 0x0b000000, 0x0f000e01, 0x00000035, 0xe4050c00
	.long 0x0b000000, 0x0dc71100, 0x0911000d, 0x0d000001
	.long 0x3511000f, 0x0e000000, 0x0000d006, 0x0e020f00
	.long 0x00351200, 0x10000000, 0x93209008, 0x93219004
	.long 0x0c000704, 0x0000b408, 0x16000c00, 0x000d0dc7
	.long 0x00005316, 0x99060000, 0x01000000, 0x00000000

	.section .debug_str_offsets,"",@progbits
	.long 0x00000044, 0x00000005
	.reloc ., R_AMDGPU_ABS32, .debug_str
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+40
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+51
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+53
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+61
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+65
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+74
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+94
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+99
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+107
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+113
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+119
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+125
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+132
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+134
	.zero 4
	.reloc ., R_AMDGPU_ABS32, .debug_str+136
	.zero 4

	.section .debug_str,"",@progbits
	.asciz "Debian clang version 22.1.8 (1~deb12u1)"
	.asciz "format-1.c"
	.asciz "."
	.asciz "counter"
	.asciz "int"
	.asciz "pointers"
	.asciz "__ARRAY_SIZE_TYPE__"
	.asciz "hits"
	.asciz "weights"
	.asciz "float"
	.asciz "weigh"
	.asciz "scale"
	.asciz "gather"
	.asciz "x"
	.asciz "i"
	.asciz "n"

	.section .debug_addr,"",@progbits
	.long 0x0000004c, 0x00080005
	.reloc ., R_AMDGPU_ABS64, counter
	.zero 8
	.reloc ., R_AMDGPU_ABS64, pointers
	.zero 8
	.reloc ., R_AMDGPU_ABS64, .bss
	.zero 8
	.reloc ., R_AMDGPU_ABS64, .rodata.cst32
	.zero 8
	.reloc ., R_AMDGPU_ABS64, .text
	.zero 8
	.reloc ., R_AMDGPU_ABS64, .text+256
	.zero 8
	.reloc ., R_AMDGPU_ABS64, .text+268
	.zero 8
	.reloc ., R_AMDGPU_ABS64, .text+428
	.zero 8
	.reloc ., R_AMDGPU_ABS64, .text+512
	.zero 8

	.section .comment,"",@progbits
	.asciz ""
	.asciz "Debian clang version 22.1.8 (1~deb12u1)"

	.section .note.GNU_stack$1,"",@progbits

	.section .debug_frame,"",@progbits
	.p2align 3
	.long 0x0000000c, 0xffffffff, 0x00080004, 0x00100404
	.long 0x00000014
	.reloc ., R_AMDGPU_ABS32, .debug_frame
	.zero 4
	.reloc ., R_AMDGPU_ABS64, .text
	.long 0x00000000, 0x00000000, 0x00000090, 0x00000000
	.long 0x00000014
	.reloc ., R_AMDGPU_ABS32, .debug_frame
	.zero 4
	.reloc ., R_AMDGPU_ABS64, .text+256
	.long 0x00000000, 0x00000000, 0x000000e4, 0x00000000
	.long 0x00000014
	.reloc ., R_AMDGPU_ABS32, .debug_frame
	.zero 4
	.reloc ., R_AMDGPU_ABS64, .text+512
	.long 0x00000000, 0x00000000, 0x000000b4, 0x00000000

	.section .debug_line,"",@progbits
	.long 0x000000d9, 0x00080005, 0x0000003e, 0xfb010104
	.long 0x01000d0e, 0x00010101, 0x00010000, 0x01010100
	.byte 0x1f, 0x01
	.reloc ., R_AMDGPU_ABS32, .debug_line_str
	.long 0x00000000, 0x021f0104, 0x811e050f
	.byte 0x40, 0x1f, 0x01
	.reloc ., R_AMDGPU_ABS32, .debug_line_str+2
	.long 0x00000000, 0x4643d700, 0xf7aaf7cc, 0x678b977f
	.long 0xdcabb582
	.byte 0xf0
	.reloc ., R_AMDGPU_ABS32, .debug_line_str+13
	.long 0x00000000, 0x09000004
	.byte 0x02
	.reloc ., R_AMDGPU_ABS64, .text
	.long 0x00000000, 0x00000000, 0x05010e03, 0x05200a5c
	.long 0x05900655, 0x5c05204b, 0x4a4b052e, 0x05586305
	.long 0x5c052e4b, 0x2e5a052e, 0x4a066305, 0x052e4005
	.long 0x05ca0800, 0x053d0a15, 0x66202e03, 0xd66e0306
	.long 0x03063305, 0x2d056612, 0x2b053c06, 0x1b058206
	.long 0x063c054a, 0x06150520, 0x3c2b0520, 0x062e0305
	.long 0x06010521, 0x0a370521, 0x06290585, 0x58170520
	.long 0x05202905, 0x28053c17, 0x3c0d059e, 0x05ba2605
	.long 0x03053c0b, 0x01053006, 0x0001024b
	.byte 0x01, 0x01

	.section .debug_line_str,"",@progbits
	.incbin "format-1-relocatable.debug_line_str.bin"

; The file's layout. Edits need no change here: rows for what is gone are skipped.
	.gfxobj_section .strtab, kind=SHT_STRTAB, align=1, strings=merged
	.gfxobj_section .text, kind=SHT_PROGBITS, flags=6, align=256
	.gfxobj_section .rela.text, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.text
	.gfxobj_section .rodata, kind=SHT_PROGBITS, flags=2, align=64
	.gfxobj_section .rela.rodata, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.rodata
	.gfxobj_section .AMDGPU.gpr_maximums, kind=SHT_PROGBITS, align=1
	.gfxobj_section .data, kind=SHT_PROGBITS, flags=3, align=8
	.gfxobj_section .rela.data, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.data
	.gfxobj_section .bss, kind=SHT_NOBITS, flags=3, align=4
	.gfxobj_section .rodata.cst32, kind=SHT_PROGBITS, flags=18, align=4, entry_size=32
	.gfxobj_section .debug_loclists, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .debug_abbrev, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .debug_info, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .rela.debug_info, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.debug_info
	.gfxobj_section .debug_str_offsets, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .rela.debug_str_offsets, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.debug_str_offsets
	.gfxobj_section .debug_str, kind=SHT_PROGBITS, flags=48, align=1, entry_size=1, tied
	.gfxobj_section .debug_addr, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .rela.debug_addr, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.debug_addr
	.gfxobj_section .comment, kind=SHT_PROGBITS, flags=48, align=1, entry_size=1
	.gfxobj_section .note.GNU_stack$1, name=".note.GNU-stack", kind=SHT_PROGBITS, align=1
	.gfxobj_section .note, kind=SHT_NOTE, flags=2, align=4
	.gfxobj_section .debug_frame, kind=SHT_PROGBITS, align=8, tied
	.gfxobj_section .rela.debug_frame, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.debug_frame
	.gfxobj_section .debug_line, kind=SHT_PROGBITS, align=1, tied
	.gfxobj_section .rela.debug_line, kind=SHT_RELA, flags=64, align=8, entry_size=24, link=.symtab, target=.debug_line
	.gfxobj_section .debug_line_str, kind=SHT_PROGBITS, flags=48, align=1, entry_size=1, tied
	.gfxobj_section .llvm_addrsig, kind=SHT_LLVM_ADDRSIG, flags=0x80000000, align=1, link=.symtab, symbols=[counter, hits]
	.gfxobj_section .symtab, kind=SHT_SYMTAB, align=8, entry_size=24, link=.strtab
	.gfxobj_symbol section$1, name="", section=.text, kind=STT_SECTION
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
	.gfxobj_symbol section$2, name="", section=.bss, kind=STT_SECTION
	.gfxobj_symbol section$3, name="", section=.rodata.cst32, kind=STT_SECTION
	.gfxobj_symbol section$4, name="", section=.debug_loclists, kind=STT_SECTION
	.gfxobj_symbol section$5, name="", section=.debug_abbrev, kind=STT_SECTION
	.gfxobj_symbol section$6, name="", section=.debug_str_offsets, kind=STT_SECTION
	.gfxobj_symbol section$7, name="", section=.debug_str, kind=STT_SECTION
	.gfxobj_symbol section$8, name="", section=.debug_addr, kind=STT_SECTION
	.gfxobj_symbol section$9, name="", section=.debug_frame, kind=STT_SECTION
	.gfxobj_symbol section$10, name="", section=.debug_line, kind=STT_SECTION
	.gfxobj_symbol section$11, name="", section=.debug_line_str, kind=STT_SECTION
	.gfxobj_symbol scale
	.gfxobj_symbol scale.kd
	.gfxobj_symbol gather
	.gfxobj_symbol pointers
	.gfxobj_symbol imported, import
	.gfxobj_symbol counter
	.gfxobj_symbol gather.kd
	.gfxobj_original 0x9f887f2264e6d15d, arrangement=0xeb54525b0831fb13
	.gfxobj_file ET_REL, names=.strtab, order=[.text, .rodata, .AMDGPU.gpr_maximums, .data, .bss, .rodata.cst32, .debug_loclists, .debug_abbrev, .debug_info, .debug_str_offsets, .debug_str, .debug_addr, .comment, .note.GNU_stack$1, .note, .debug_frame, .debug_line, .debug_line_str, .symtab, .rela.text, .rela.rodata, .rela.data, .rela.debug_info, .rela.debug_str_offsets, .rela.debug_addr, .rela.debug_frame, .rela.debug_line, .llvm_addrsig, .strtab]
