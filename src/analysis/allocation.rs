//! The registers that a descriptor gives a wave, and those that it fills in.

use gfxobj_descriptor::{Descriptor, Key, Scope};
use gfxobj_gpu::{Family, Processor, WaveSize};
use gfxobj_isa::{File, Registers, Special, Storage};
use gfxobj_syntax::expression::Function;

use super::RegisterSet;

const SHARED_VGPR_GRANULE: u32 = 8;

/// How many registers of each file the code may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// `None` where every wave gets them all.
    pub sgprs: Option<u32>,
    /// `None` where the code asks for them as it runs.
    pub vgprs: Option<u32>,
    /// 0 on a processor without them.
    pub agprs: u32,
    /// Where both share one file: the VGPR that is also `a0`.
    pub first_agpr: Option<u32>,
}

impl Allocation {
    /// What a descriptor asks for.
    pub fn of(descriptor: &Descriptor) -> Self {
        let total = descriptor.vgprs();
        let shared = match descriptor.wave_size() {
            WaveSize::Wave64 => descriptor.get(Key::SharedVgprCount) as u32 * SHARED_VGPR_GRANULE,
            WaveSize::Wave32 => 0,
        };
        let (vgprs, agprs) = match descriptor.accum_offset() {
            Some(offset) => (total, total.saturating_sub(offset)),
            None if descriptor.processor.family == Family::Gfx908 => (total, total),
            None => (total + shared, 0),
        };
        let is_fixed = descriptor.get(Key::DynamicVgprs) == 0;
        Self {
            sgprs: descriptor.allocated_sgprs(),
            vgprs: is_fixed.then_some(vgprs),
            agprs,
            first_agpr: descriptor.accum_offset(),
        }
    }

    /// `None` where it sets no limit.
    pub fn of_file(&self, file: File) -> Option<u32> {
        match file {
            File::Sgpr => self.sgprs,
            File::Vgpr => self.vgprs,
            File::Agpr => Some(self.agprs),
            File::Ttmp => None,
        }
    }
}

/// The SGPRs at the end of an allocation that these named registers take.
pub(crate) fn special_sgprs(processor: &Processor, vcc: bool, flat_scratch: bool, xnack_mask: bool) -> u16 {
    Function::ExtraSgprs.apply(&[vcc, flat_scratch, xnack_mask].map(i64::from), processor).unwrap_or(0) as u16
}

/// The user SGPRs that the enabled pointers and preloaded arguments take.
pub fn enabled_user_sgprs(descriptor: &Descriptor) -> u64 {
    let taken = descriptor.fields().filter(|(field, _)| !field.reserved);
    taken.filter_map(|(field, value)| Some(u64::from(field.directive?.user_sgprs) * value)).sum()
}

/// The registers that hold a value when a kernel starts.
pub fn initial_registers(descriptor: &Descriptor) -> RegisterSet {
    let processor = descriptor.processor;
    let is_system_sgpr = |name: &str| name.starts_with(".amdhsa_system_sgpr_");
    let system =
        descriptor.fields().filter(|(field, _)| field.directive.is_some_and(|it| is_system_sgpr(it.name)));
    let sgprs = descriptor.get(Key::UserSgprCount) + system.map(|(_, value)| value).sum::<u64>();
    let packs_ids = Scope::UNIFIED_AGPRS.has(processor) || Scope::GFX11_UP.has(processor);
    let vgprs = if packs_ids { 1 } else { 1 + descriptor.get(Key::WorkitemIds) };
    let mut set = RegisterSet::default();
    for (file, count) in [(File::Sgpr, sgprs), (File::Vgpr, vgprs), (File::Ttmp, 16)] {
        set.insert(Storage::Registers(Registers::new(file, 0, count as u8)));
    }
    let scratch = Scope::ARCHITECTED_SCRATCH.has(processor).then_some(Special::FlatScratchLo);
    for pair in
        [Special::ExecLo, Special::XnackMaskLo, Special::TbaLo, Special::TmaLo].into_iter().chain(scratch)
    {
        set.insert(Storage::Special(pair, 2));
    }
    set
}
