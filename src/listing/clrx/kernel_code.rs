//! The resource registers, `amd_kernel_code_t`, and a section that kernels share.

use std::fmt::{self, Display};

use gfxobj_descriptor::KernelCode;
use gfxobj_gpu::{Architecture, Device, WaveSize};

use super::code::{Body, Stretch};
use super::page::{Page, name};
use super::{Code, Label, Listing, Result, nearest_architecture};

/// COMPUTE_PGM_RSRC1 and COMPUTE_PGM_RSRC2.
#[derive(Clone, Copy)]
pub struct Registers(pub u32, pub u32);

/// The little-endian number of `size` bytes at `at`, with zeroes past the end.
pub fn field(bytes: &[u8], at: usize, size: usize) -> u64 {
    crate::bytes::number(&bytes[at.min(bytes.len())..at.saturating_add(size).min(bytes.len())])
}

fn letters(bits: u64) -> String {
    "xyz".chars().zip(0..).filter(|(_, index)| bits >> index & 1 != 0).map(|(letter, _)| letter).collect()
}

impl Registers {
    /// Of an `amd_kernel_code_t` or a descriptor.
    pub fn of(header: &[u8]) -> Self {
        Self(field(header, 48, 4) as u32, field(header, 52, 4) as u32)
    }

    /// The group IDs, then the local ones if they differ, or are `wanted` and not all three.
    pub fn dimensions(self, wanted: bool) -> impl Display {
        let (groups, locals) =
            (letters((self.1 >> 7).into()), &"xyz"[..(self.1 as usize >> 11 & 3).min(2) + 1]);
        fmt::from_fn(move |formatter| match groups != locals || wanted && locals != "xyz" {
            true => write!(formatter, "{groups}, {locals}"),
            false => formatter.write_str(&groups),
        })
    }

    pub fn float_mode(self) -> u32 {
        self.0 >> 12 & 255
    }

    pub fn priority(self) -> u32 {
        self.0 >> 10 & 3
    }

    /// `start` is the directives' beginning, here and below.
    pub fn put_modes(self, page: &mut Page<'_>, start: &str) {
        for (bit, name) in [(20, "privmode"), (22, "debugmode"), (21, "dx10clamp"), (23, "ieeemode")] {
            page.flag(8, self.0 >> bit & 1 != 0, format_args!("{start}{name}"));
        }
        page.flag(8, self.has_group_size(), format_args!("{start}tgsize"));
    }

    pub fn has_group_size(self) -> bool {
        self.1 >> 10 & 1 != 0
    }

    pub fn put_exceptions(self, page: &mut Page<'_>, start: &str) {
        let exceptions = self.1 >> 24 & 127;
        page.flag(8, exceptions != 0, format_args!("{start}exceptions {exceptions:#04x}"));
    }

    pub fn put_counts(self, page: &mut Page<'_>, start: &str, device: Device, vgpr_granule: u32) {
        let most_sgprs = match nearest_architecture(device) {
            Architecture::Gcn1_2 => 102,
            Architecture::Gcn1_5 | Architecture::Gcn1_5_1 => 106,
            _ => 104,
        };
        say!(page, 8, "{start}dims {}", self.dimensions(false));
        say!(page, 8, "{start}sgprsnum {}", (8 * (self.0 >> 6 & 15) + 8).min(most_sgprs));
        say!(page, 8, "{start}vgprsnum {}", vgpr_granule * ((self.0 & 63) + 1));
    }

    pub fn put_settings(self, page: &mut Page<'_>, start: &str, device: Device) {
        self.put_modes(page, start);
        say!(page, 8, "{start}floatmode {:#04x}", self.float_mode());
        say!(page, 8, "{start}priority {}", self.priority());
        self.put_exceptions(page, start);
        let lds_granule = if device.architecture == Some(Architecture::Gcn1_0) { 256 } else { 512 };
        page.nonzero(format_args!("{start}localsize"), (self.1 >> 15 & 511) * lds_granule);
        say!(page, 8, "{start}userdatanum {}", self.1 >> 1 & 31);
    }

    pub fn put_whole(self, page: &mut Page<'_>, start: &str) {
        say!(page, 8, "{start}pgmrsrc1 {:#010x}", self.0);
        say!(page, 8, "{start}pgmrsrc2 {:#010x}", self.1);
    }
}

/// The switches for user SGPRs, which an `amd_kernel_code_t` and a descriptor keep at the same place.
pub fn put_user_sgprs(page: &mut Page<'_>, header: &[u8]) {
    let names = "private_segment_buffer dispatch_ptr queue_ptr kernarg_segment_ptr dispatch_id flat_scratch_init \
                 private_segment_size";
    put_switches(page, field(header, 56, 2), names);
}

fn put_switches(page: &mut Page<'_>, bits: u64, names: &str) {
    for (bit, name) in names.split(' ').enumerate() {
        page.flag(8, bits >> bit & 1 != 0, format_args!(".use_{name}"));
    }
}

/// Lists an `amd_kernel_code_t`. `start` begins the directives of its registers.
pub fn put_kernel_code(page: &mut Page<'_>, header: &[u8], start: &str, device: Device) {
    let (registers, at) = (Registers::of(header), |at, size| field(header, at, size));
    registers.put_counts(page, start, device, 4);
    registers.put_settings(page, start, device);
    registers.put_whole(page, start);
    say!(page, 8, ".codeversion {}, {}", at(0, 4), at(4, 4));
    say!(page, 8, ".machine {}, {}, {}, {}", at(8, 2), at(10, 2), at(12, 2), at(14, 2));
    say!(page, 8, ".kernel_code_entry_offset {:#x}", at(16, 8));
    page.flag(8, at(24, 8) != 0, format_args!(".kernel_code_prefetch_offset {:#x}", at(24, 8)));
    page.nonzero(".kernel_code_prefetch_size", at(32, 8));
    page.nonzero(".max_scratch_backing_memory", at(40, 8));
    put_user_sgprs(page, header);
    let counts = letters(at(56, 2) >> 7);
    page.flag(8, !counts.is_empty(), format_args!(".use_grid_workgroup_count {counts}"));
    put_switches(page, at(58, 2), "ordered_append_gds");
    say!(page, 8, ".private_elem_size {}", 2 << (at(58, 2) >> 1 & 3));
    put_switches(page, at(58, 2) >> 3, "ptr64 dynamic_call_stack debug_enabled xnack_enabled");
    page.nonzero(".workitem_private_segment_size", at(60, 4));
    page.nonzero(".workgroup_group_segment_size", at(64, 4));
    page.nonzero(".gds_segment_size", at(68, 4));
    page.nonzero(".kernarg_segment_size", at(72, 8));
    page.nonzero(".workgroup_fbarrier_count", at(80, 4));
    page.nonzero(".wavefront_sgpr_count", at(84, 2));
    page.nonzero(".workitem_vgpr_count", at(86, 2));
    for (directive, first, count) in
        [(".reserved_vgprs", at(88, 2), at(90, 2)), (".reserved_sgprs", at(92, 2), at(94, 2))]
    {
        page.flag(8, count != 0, format_args!("{directive} {first}, {}", (first + count).saturating_sub(1)));
    }
    page.nonzero(".debug_wavefront_private_segment_offset_sgpr", at(96, 2));
    page.nonzero(".debug_private_segment_buffer_sgpr", at(98, 2));
    let powers =
        [".kernarg_segment_align", ".group_segment_align", ".private_segment_align", ".wavefront_size"];
    for (offset, directive) in (100..).zip(powers) {
        say!(page, 8, "{directive} {}", 1u32.wrapping_shl(at(offset, 1) as u32));
    }
    say!(page, 8, ".call_convention {:#x}", at(104, 4));
    page.flag(8, at(120, 8) != 0, format_args!(".runtime_loader_kernel_symbol {:#x}", at(120, 8)));
    let control: Vec<u8> = (128..KernelCode::SIZE).map(|offset| at(offset, 1) as u8).collect();
    page.block(4, ".control_directive", &control);
}

/// What a symbol starts in a shared section.
pub struct Region<'a> {
    pub name: &'a [u8],
    pub offset: usize,
    pub kind: RegionKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RegionKind {
    /// An `amd_kernel_code_t`, then code.
    Kernel,
    Code(WaveSize),
    Data,
}

impl Listing<'_> {
    /// Lists a section that kernels share. It lies at `file_offset`, and holds the regions' starts.
    pub(super) fn shared_text<'a>(
        &mut self,
        mut code: Code<'a>,
        file_offset: usize,
        mut regions: Vec<Region<'a>>,
    ) -> Result {
        regions.sort_by_key(|region| region.offset);
        let instructions = Body::Instructions(code.wave_size);
        let header = match self.options {
            options if options.config => Body::Skipped,
            options if options.metadata => Body::Bytes,
            _ => Body::Hidden,
        };
        let mut ends = regions.iter().map(|region| region.offset).chain([code.bytes.len()]);
        let mut stretches = vec![Stretch { range: 0..ends.next().unwrap_or(0), body: instructions }];
        for (region, end) in regions.iter().zip(ends) {
            code.labels.push(Label { offset: region.offset as u64, name: region.name });
            let mut start = region.offset;
            let body = match region.kind {
                // Another name for what the next region holds.
                _ if start == end && end != code.bytes.len() => continue,
                RegionKind::Kernel if end - start < KernelCode::SIZE => {
                    let name = region.name.escape_ascii();
                    let cause =
                        format!("the kernel '{name}' has {} bytes, too few for its header", end - start);
                    let offset = (file_offset + start) as u64;
                    return Err(gfxobj_code_object::Error::Damaged { offset, cause }.into());
                }
                RegionKind::Kernel => {
                    start += KernelCode::SIZE;
                    stretches.push(Stretch { range: region.offset..start, body: header });
                    instructions
                }
                RegionKind::Code(wave_size) => Body::Instructions(wave_size),
                RegionKind::Data if self.options.data => Body::Global(region.name),
                RegionKind::Data => Body::Hidden,
            };
            stretches.push(Stretch { range: start..end, body });
        }
        say!(self.page, 0, ".text");
        let size = code.bytes.len();
        code.write_stretches(&stretches, &mut self.page)?;
        // CLRX names hidden data at the end once more, from the end, but for its first label.
        let is_hidden = |region: &&Region<'_>| region.kind == RegionKind::Data && !self.options.data;
        let hidden = regions.iter().rev().take_while(is_hidden).count();
        for region in regions[regions.len() - hidden..].iter().skip(1) {
            say!(self.page, 0, "{}=.-{}", name(region.name), size - region.offset);
        }
        Ok(())
    }
}
