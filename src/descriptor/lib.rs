//! Kernel descriptors, and the `amd_kernel_code_t` headers that came before them.
//!
//! One table, [`FIELDS`], drives decoding, printing, assembling and checking. For each processor its
//! rows cover every bit of a descriptor exactly once.

mod bits;
mod field;
pub mod kernel_code;
mod print;
mod table;

use gfxobj_gpu::{Family, Generation, Processor, WaveSize};

pub use bits::Bits;
pub use field::{Directive, Field, Initial, Key, Listed, Register, Scope};
pub use kernel_code::KernelCode;
pub use print::{ListingOptions, Refusal};
pub use table::FIELDS;

/// A kernel descriptor of one processor. Any 64 bytes are one: see [`Self::broken_rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// Decides what the bits mean.
    pub processor: &'static Processor,
    /// As stored.
    pub bytes: [u8; Self::SIZE],
}

impl Descriptor {
    /// In bytes.
    pub const SIZE: usize = 64;
    /// What its address must be a multiple of.
    pub const ALIGNMENT: u64 = 64;

    /// The descriptor at the start of `bytes`, if they are enough.
    pub fn read(processor: &'static Processor, bytes: &[u8]) -> Option<Self> {
        bytes.first_chunk().map(|&bytes| Self { processor, bytes })
    }

    /// Every field of this processor with its value, reserved ones too.
    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, u64)> {
        Field::all(self.processor).map(|field| (field, field.bits.get(&self.bytes)))
    }

    /// The fields that must be zero and are not, in the order of their bits.
    pub fn broken_rules(&self) -> impl Iterator<Item = &'static Field> {
        Field::all(self.processor).filter(|field| self.reserves(field) && field.bits.any_set(&self.bytes))
    }

    /// Whether a field must be zero in this descriptor. Only the halves of a wave64 can share VGPRs.
    pub fn reserves(&self, field: &Field) -> bool {
        field.reserved || field.key == Some(Key::SharedVgprCount) && self.wave_size() == WaveSize::Wave32
    }

    /// A field's stored value, or 0 if this processor lacks the field.
    pub fn get(&self, key: Key) -> u64 {
        Field::by_key(key, self.processor).map_or(0, |field| field.bits.get(&self.bytes))
    }

    /// Stores the low bits of `value`, if this processor has the field.
    pub fn set(&mut self, key: Key, value: u64) {
        if let Some(field) = Field::by_key(key, self.processor) {
            field.bits.set(&mut self.bytes, value);
        }
    }

    /// The distance from the descriptor to the kernel's code. In a relocatable object, a relocation holds it.
    pub fn entry_offset(&self) -> i64 {
        self.get(Key::EntryOffset).cast_signed()
    }

    /// The size that the kernel's waves are launched with.
    pub fn wave_size(&self) -> WaveSize {
        if self.get(Key::Wave32) == 1 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// The VGPRs that a lane gets; from gfx90a on, AGPRs included.
    pub fn vgprs(&self) -> u32 {
        (self.get(Key::VgprBlocks) as u32 + 1) * vgpr_granule(self.processor, self.wave_size())
    }

    /// The SGPRs asked for, special ones included. From gfx10 on, a wave always gets all of them.
    pub fn sgprs(&self) -> Option<u32> {
        (self.processor.generation() < Generation::Gfx10)
            .then(|| (self.get(Key::SgprBlocks) as u32 + 1) * SGPR_GRANULE)
    }

    /// The SGPRs that a wave gets: gfx9 rounds what is asked for up to a multiple of 16.
    pub fn allocated_sgprs(&self) -> Option<u32> {
        let block = if self.processor.generation() == Generation::Gfx9 { 16 } else { SGPR_GRANULE };
        self.sgprs().map(|sgprs| sgprs.next_multiple_of(block))
    }

    /// Where AGPRs start in the register file, on processors that have one file for both kinds.
    pub fn accum_offset(&self) -> Option<u32> {
        let field = Field::by_key(Key::AccumOffset, self.processor)?;
        Some((field.bits.get(&self.bytes) as u32 + 1) * ACCUM_OFFSET_GRANULE)
    }
}

/// The SGPRs in one step of [`Key::SgprBlocks`].
pub const SGPR_GRANULE: u32 = 8;
/// The registers in one step of [`Key::AccumOffset`].
pub const ACCUM_OFFSET_GRANULE: u32 = 4;

/// The VGPRs in one step of [`Key::VgprBlocks`].
pub fn vgpr_granule(processor: &Processor, wave_size: WaveSize) -> u32 {
    let per_wave64 =
        if Scope::UNIFIED_AGPRS.has(processor) || processor.family >= Family::Gfx1250 { 8 } else { 4 };
    let halved = wave_size == WaveSize::Wave32 && processor.generation() >= Generation::Gfx10;
    per_wave64 << u32::from(halved)
}

#[cfg(test)]
mod tests {
    use gfxobj_gpu::PROCESSORS;

    use super::*;

    #[test]
    fn each_bit_is_in_one_field() {
        for processor in &PROCESSORS {
            let mut covered: Vec<u16> =
                Field::all(processor).flat_map(|field| field.bits.low..=field.bits.high).collect();
            covered.sort_unstable();
            assert_eq!(covered, Vec::from_iter(0..512), "{processor}");
        }
    }

    fn blank(processor: &str) -> Descriptor {
        Descriptor::read(Processor::by_name(processor).unwrap(), &[0; 64]).unwrap()
    }

    #[test]
    fn gfx9_allocates_sgprs_in_sixteens() {
        let allocated = |processor, blocks| {
            let mut descriptor = blank(processor);
            descriptor.set(Key::SgprBlocks, blocks);
            descriptor.allocated_sgprs()
        };
        assert_eq!([2, 3, 4].map(|blocks| allocated("gfx900", blocks)), [32, 32, 48].map(Some));
        assert_eq!([allocated("gfx803", 2), allocated("gfx1030", 2)], [Some(24), None]);
    }

    #[test]
    fn some_listed_fields_must_be_zero() {
        let mut descriptor = blank("gfx1100");
        let broken = |it: &Descriptor| Vec::from_iter(it.broken_rules().map(|field| field.name));
        Register::Rsrc3.bits().set(&mut descriptor.bytes, 0x8000_0c01);
        assert_eq!(broken(&descriptor), ["TRAP_ON_START", "TRAP_ON_END", "IMAGE_OP"]);
        descriptor.set(Key::Wave32, 1);
        assert_eq!(broken(&descriptor)[0], "SHARED_VGPR_COUNT");
        assert_eq!(descriptor.list(b"k", ListingOptions::default(), &mut Vec::new()), Ok(()));
    }

    #[test]
    fn an_old_header_keeps_its_dynamic_stack() {
        let mut header = KernelCode { bytes: [0; KernelCode::SIZE] };
        kernel_code::Field::by_name("is_dynamic_callstack").unwrap().bits.set(&mut header.bytes, 1);
        assert_eq!(header.to_descriptor(blank("gfx803").processor).get(Key::UsesDynamicStack), 1);
    }

    #[test]
    fn reserved_bits_do_not_hide_the_fields() {
        let mut descriptor = blank("gfx1030");
        for (key, value) in [(Key::SgprBlocks, 3), (Key::VgprBlocks, 4), (Key::Wave32, 1)] {
            descriptor.set(key, value);
        }
        assert_eq!(descriptor.vgprs(), 40);
        let broken: Vec<_> = descriptor.broken_rules().map(|field| field.name).collect();
        assert_eq!(broken, ["GRANULATED_WAVEFRONT_SGPR_COUNT"]);
    }
}
