//! `amd_kernel_code_t`: the header before a kernel's code in code object v2 and in Mesa's objects.

use std::io::Write;

use gfxobj_gpu::{Processor, WaveSize};

use crate::{Bits, Descriptor, Key, Register};

/// A line of an `.amd_kernel_code_t` block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// As source spells it.
    pub name: &'static str,
    /// Another name that llvm-mc takes.
    pub alias: Option<&'static str>,
    /// Its place in the header.
    pub bits: Bits,
    /// Whether it holds a signed number.
    pub signed: bool,
}

/// The distance from the header to the code.
pub const ENTRY_OFFSET: Field = field("kernel_code_entry_byte_offset", 128, 64).signed();
/// Whether waves have 32 lanes.
pub const WAVE32: Field = field("enable_wavefront_size32", 458, 1);
/// Whether the stack may outgrow the private segment's size.
const DYNAMIC_STACK: Field = field("is_dynamic_callstack", 468, 1);
/// The scratch memory of a work-item, in bytes.
pub const PRIVATE_SEGMENT_SIZE: Field = field("workitem_private_segment_byte_size", 480, 32);
/// The LDS of a workgroup, in bytes.
pub const GROUP_SEGMENT_SIZE: Field = field("workgroup_group_segment_byte_size", 512, 32);
/// The arguments, in bytes.
pub const KERNARG_SIZE: Field = field("kernarg_segment_byte_size", 576, 64);
/// The SGPRs that a wave uses.
pub const SGPR_COUNT: Field = field("wavefront_sgpr_count", 672, 16);
/// The VGPRs that a work-item uses.
pub const VGPR_COUNT: Field = field("workitem_vgpr_count", 688, 16);

/// The fields that llvm-mc knows, in its order.
#[rustfmt::skip]
pub static FIELDS: &[Field] = &[
    field("amd_code_version_major", 0, 32).alias("kernel_code_version_major"),
    field("amd_code_version_minor", 32, 32).alias("kernel_code_version_minor"),
    field("amd_machine_kind", 64, 16).alias("machine_kind"),
    field("amd_machine_version_major", 80, 16).alias("machine_version_major"),
    field("amd_machine_version_minor", 96, 16).alias("machine_version_minor"),
    field("amd_machine_version_stepping", 112, 16).alias("machine_version_stepping"),
    ENTRY_OFFSET,
    field("kernel_code_prefetch_byte_size", 256, 64),
    field("granulated_workitem_vgpr_count", 384, 6).alias("compute_pgm_rsrc1_vgprs"),
    field("granulated_wavefront_sgpr_count", 390, 4).alias("compute_pgm_rsrc1_sgprs"),
    field("priority", 394, 2).alias("compute_pgm_rsrc1_priority"),
    field("float_mode", 396, 8).alias("compute_pgm_rsrc1_float_mode"),
    field("priv", 404, 1).alias("compute_pgm_rsrc1_priv"),
    field("enable_dx10_clamp", 405, 1).alias("compute_pgm_rsrc1_dx10_clamp"),
    field("debug_mode", 406, 1).alias("compute_pgm_rsrc1_debug_mode"),
    field("enable_ieee_mode", 407, 1).alias("compute_pgm_rsrc1_ieee_mode"),
    field("enable_wgp_mode", 413, 1).alias("compute_pgm_rsrc1_wgp_mode"),
    field("enable_mem_ordered", 414, 1).alias("compute_pgm_rsrc1_mem_ordered"),
    field("enable_fwd_progress", 415, 1).alias("compute_pgm_rsrc1_fwd_progress"),
    field("enable_sgpr_private_segment_wave_byte_offset", 416, 1).alias("compute_pgm_rsrc2_scratch_en"),
    field("user_sgpr_count", 417, 5).alias("compute_pgm_rsrc2_user_sgpr"),
    field("enable_trap_handler", 422, 1).alias("compute_pgm_rsrc2_trap_handler"),
    field("enable_sgpr_workgroup_id_x", 423, 1).alias("compute_pgm_rsrc2_tgid_x_en"),
    field("enable_sgpr_workgroup_id_y", 424, 1).alias("compute_pgm_rsrc2_tgid_y_en"),
    field("enable_sgpr_workgroup_id_z", 425, 1).alias("compute_pgm_rsrc2_tgid_z_en"),
    field("enable_sgpr_workgroup_info", 426, 1).alias("compute_pgm_rsrc2_tg_size_en"),
    field("enable_vgpr_workitem_id", 427, 2).alias("compute_pgm_rsrc2_tidig_comp_cnt"),
    field("enable_exception_msb", 429, 2).alias("compute_pgm_rsrc2_excp_en_msb"),
    field("granulated_lds_size", 431, 9).alias("compute_pgm_rsrc2_lds_size"),
    field("enable_exception", 440, 7).alias("compute_pgm_rsrc2_excp_en"),
    field("enable_sgpr_private_segment_buffer", 448, 1),
    field("enable_sgpr_dispatch_ptr", 449, 1),
    field("enable_sgpr_queue_ptr", 450, 1),
    field("enable_sgpr_kernarg_segment_ptr", 451, 1),
    field("enable_sgpr_dispatch_id", 452, 1),
    field("enable_sgpr_flat_scratch_init", 453, 1),
    field("enable_sgpr_private_segment_size", 454, 1),
    field("enable_sgpr_grid_workgroup_count_x", 455, 1),
    field("enable_sgpr_grid_workgroup_count_y", 456, 1),
    field("enable_sgpr_grid_workgroup_count_z", 457, 1),
    WAVE32,
    field("enable_ordered_append_gds", 464, 1),
    field("private_element_size", 465, 2),
    field("is_ptr64", 467, 1),
    DYNAMIC_STACK,
    field("is_debug_enabled", 469, 1),
    field("is_xnack_enabled", 470, 1),
    PRIVATE_SEGMENT_SIZE,
    GROUP_SEGMENT_SIZE,
    field("gds_segment_byte_size", 544, 32),
    KERNARG_SIZE,
    field("workgroup_fbarrier_count", 640, 32),
    SGPR_COUNT,
    VGPR_COUNT,
    field("reserved_vgpr_first", 704, 16),
    field("reserved_vgpr_count", 720, 16),
    field("reserved_sgpr_first", 736, 16),
    field("reserved_sgpr_count", 752, 16),
    field("debug_wavefront_private_segment_offset_sgpr", 768, 16),
    field("debug_private_segment_buffer_sgpr", 784, 16),
    field("kernarg_segment_alignment", 800, 8),
    field("group_segment_alignment", 808, 8),
    field("private_segment_alignment", 816, 8),
    field("wavefront_size", 824, 8),
    field("call_convention", 832, 32).signed(),
    field("runtime_loader_kernel_symbol", 960, 64),
];

const fn field(name: &'static str, low: u16, width: u16) -> Field {
    Field { name, alias: None, bits: Bits { high: low + width - 1, low }, signed: false }
}

impl Field {
    /// Finds a field as source names it.
    pub fn by_name(name: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.name == name || field.alias == Some(name))
    }

    const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    const fn signed(self) -> Self {
        Self { signed: true, ..self }
    }
}

/// One header. Any 256 bytes are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelCode {
    /// As stored.
    pub bytes: [u8; Self::SIZE],
}

impl KernelCode {
    /// In bytes.
    pub const SIZE: usize = 256;

    /// The header at the start of `bytes`, if they are enough.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        bytes.first_chunk().map(|&bytes| Self { bytes })
    }

    /// The value of a field.
    pub fn get(&self, field: &Field) -> u64 {
        field.bits.get(&self.bytes)
    }

    /// A field's value as source writes it.
    pub fn number(&self, field: &Field) -> i128 {
        let (value, unused) = (self.get(field), u64::BITS - field.bits.width());
        if field.signed { i128::from((value << unused).cast_signed() >> unused) } else { value.into() }
    }

    /// The size that the code runs in, on processors that have both.
    pub fn wave_size(&self) -> WaveSize {
        if self.get(&WAVE32) == 1 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// The descriptor that says the same, as far as a descriptor can.
    pub fn to_descriptor(&self, processor: &'static Processor) -> Descriptor {
        let mut descriptor = Descriptor { processor, bytes: [0; Descriptor::SIZE] };
        // Both layouts keep these at the same place.
        let user_sgpr_switches = Bits { high: 454, low: 448 };
        for bits in [Register::Rsrc1.bits(), Register::Rsrc2.bits(), user_sgpr_switches] {
            bits.set(&mut descriptor.bytes, bits.get(&self.bytes));
        }
        for (key, field) in [
            (Key::GroupSegmentSize, GROUP_SEGMENT_SIZE),
            (Key::PrivateSegmentSize, PRIVATE_SEGMENT_SIZE),
            (Key::KernargSize, KERNARG_SIZE),
            (Key::EntryOffset, ENTRY_OFFSET),
            (Key::Wave32, WAVE32),
            (Key::UsesDynamicStack, DYNAMIC_STACK),
        ] {
            descriptor.set(key, self.get(&field));
        }
        descriptor
    }

    /// Appends the `.amd_kernel_code_t` block, as llvm-mc prints it.
    pub fn list(&self, out: &mut Vec<u8>) {
        self.list_with(|_| None, out);
    }

    /// As [`Self::list`], with whatever `text_of` gives in place of a field's value.
    pub fn list_with(&self, text_of: impl Fn(&Field) -> Option<String>, out: &mut Vec<u8>) {
        out.extend(b"\t.amd_kernel_code_t\n");
        for field in FIELDS {
            let value = self.number(field);
            let _ =
                writeln!(out, "\t\t{} = {}", field.name, text_of(field).unwrap_or_else(|| value.to_string()));
        }
        out.extend(b"\t.end_amd_kernel_code_t\n");
    }
}
