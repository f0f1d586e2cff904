	.gfxobj_format 1, layout
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 6

	.text
	.p2align 8
	.gfxobj_wave 64
	.globl k
	.type k,@function
k:
	v_cmp_eq_u32_e32 vcc, v0, v100
	.gfxobj_unresolved ; the next line's address is used in a way that labels cannot follow
	s_getpc_b64 s[0:1]
	s_load_dword s6, s[0:1], 0x40
	.gfxobj_reach .Lpc_1010, to=.L_1064, side=ahead
	.gfxobj_unresolved ; the next line's address is used in a way that labels cannot follow
.Lpc_1010:	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, (.L_1064-(.Lpc_1010+4))&0xffffffff
	s_addc_u32 s3, s3, 0
	s_add_u32 s2, s2, s6
	s_addc_u32 s3, s3, 0
	.gfxobj_reach .Lpc_1028, to=.L_1038, distance=16
.Lpc_1028:	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, 12
	s_addc_u32 s5, s5, 0
	s_sleep 1
.L_1038:
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
.L_1064:
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_nop 1
	s_endpgm

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel k
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 0
		.amdhsa_shared_vgpr_count 0
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 106
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 0
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_user_sgpr_count 0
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
		.amdhsa_user_sgpr_private_segment_buffer 0
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 0
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 0
		.amdhsa_uses_dynamic_stack 0
	.end_amdhsa_kernel
	.gfxobj_bits 390, width=4, value=3 ; GRANULATED_WAVEFRONT_SGPR_COUNT

	.text

	.section .dynstr,"a",@progbits
	.asciz ""
	.asciz "k"
	.asciz "k.kd"
	.asciz "v0"
	.asciz "odd name"
	.asciz "odd"

	.section .rodata,"a",@progbits

	.section .data,"aw",@progbits
	.globl symbolv0$1
symbolv0$1:
	.quad k
	.globl odd_name$1
odd_name$1:
	.long 0x00000007

	.section .note.extra,"a",@note
	.p2align 2
	.long 7, .Lnote1_0_end-.Lnote1_0, 32
	.asciz "AMDGPU"
	.p2align 2
.Lnote1_0:
	.gfxobj_pal_yaml
---
x:               0x5
...
	.end_gfxobj_pal_yaml
.Lnote1_0_end:
	.p2align 2

; The file's layout. Edits need no change here: rows for what is gone are skipped.
	.gfxobj_allow "k", rule=vgprs, needs=101, has=4
	.gfxobj_allow "k", rule=metadata
	.gfxobj_section .note.extra, kind=SHT_NOTE, flags=2, align=4
	.gfxobj_section .dynsym, kind=SHT_DYNSYM, flags=2, align=8, entry_size=24, link=.dynstr, symbols=[k, k.kd, symbolv0$1, odd_name$1]
	.gfxobj_section .gnu.hash, kind=SHT_GNU_HASH, flags=2, align=8, link=.dynsym
	.gfxobj_section .hash, kind=SHT_HASH, flags=2, align=4, entry_size=4, link=.dynsym
	.gfxobj_section .dynstr, kind=SHT_STRTAB, flags=2, align=1, strings=given
	.gfxobj_section .rela.dyn, kind=SHT_RELA, flags=2, align=8, entry_size=24, link=.dynsym
	.gfxobj_section .rodata, kind=SHT_PROGBITS, flags=2, align=64
	.gfxobj_section .text, kind=SHT_PROGBITS, flags=6, align=256, address=0x1000
	.gfxobj_section .data, kind=SHT_PROGBITS, flags=3, align=1, address=0x2000
	.gfxobj_section .dynamic, kind=SHT_DYNAMIC, flags=3, align=8, entry_size=16, link=.dynstr
	.gfxobj_section .symtab, kind=SHT_SYMTAB, align=8, entry_size=24, link=.strtab, symbols=[_DYNAMIC, k, k.kd, symbolv0$1, odd_name$1]
	.gfxobj_section .shstrtab, kind=SHT_STRTAB, align=1, strings=merged
	.gfxobj_section .strtab, kind=SHT_STRTAB, align=1
	.gfxobj_segment PT_PHDR, flags=4, align=8
	.gfxobj_segment PT_LOAD, flags=4, align=0x1000, headers, sections=[.note.extra, .dynsym, .gnu.hash, .hash, .dynstr, .rela.dyn, .rodata]
	.gfxobj_segment PT_LOAD, flags=5, align=0x1000, sections=[.text]
	.gfxobj_segment PT_LOAD, flags=6, align=0x1000, sections=[.data, .dynamic]
	.gfxobj_segment PT_DYNAMIC, flags=6, align=8, sections=[.dynamic]
	.gfxobj_segment PT_NOTE, flags=4, align=4, sections=[.note.extra]
	.gfxobj_dynamic DT_SONAME, string="odd", string_at=20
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
	.gfxobj_symbol k, dynamic_name_at=1
	.gfxobj_symbol odd_name$1, name="odd name", dynamic_name_at=11
	.gfxobj_symbol k.kd, dynamic_name_at=3
	.gfxobj_symbol _DYNAMIC, section=.dynamic, other=2
	.gfxobj_symbol symbolv0$1, name="v0", dynamic_name_at=8
	.gfxobj_filler 0x2568, bytes="trailer"
	.gfxobj_original 0x2e79994941c09cc1, arrangement=0x783aa67a0e8152ac, base=704
	.gfxobj_file ET_DYN, names=.shstrtab
