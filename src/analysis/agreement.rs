//! The sizes that a kernel's descriptor and its metadata both give.

use gfxobj_descriptor::{Descriptor, Key};
use gfxobj_gpu::Generation;

use super::Kernel;

#[derive(Clone, Copy)]
pub(crate) enum Size {
    Lds,
    Scratch,
    Kernarg,
    Wave,
}

pub(crate) struct Disagreement {
    pub size: Size,
    pub in_descriptor: u64,
    pub in_metadata: u64,
}

pub(crate) fn disagreements(
    descriptor: &Descriptor,
    kernel: &Kernel<'_>,
) -> impl Iterator<Item = Disagreement> {
    let metadata = kernel.metadata.unwrap_or_default();
    let kernarg = descriptor.get(Key::KernargSize);
    let has_wave_bit =
        descriptor.processor.has_wave_choice() || descriptor.processor.generation() < Generation::Gfx10;
    let sizes = [
        (Size::Lds, descriptor.get(Key::GroupSegmentSize), metadata.group_segment_fixed_size),
        (Size::Scratch, descriptor.get(Key::PrivateSegmentSize), metadata.private_segment_fixed_size),
        // Zero leaves the size to the metadata.
        (Size::Kernarg, kernarg, metadata.kernarg_segment_size.filter(|_| kernarg != 0)),
        (Size::Wave, descriptor.wave_size().lanes().into(), metadata.wavefront_size.filter(|_| has_wave_bit)),
    ];
    sizes.into_iter().filter_map(|(size, in_descriptor, in_metadata)| {
        let in_metadata = in_metadata?.into();
        (in_descriptor != in_metadata).then_some(Disagreement { size, in_descriptor, in_metadata })
    })
}
