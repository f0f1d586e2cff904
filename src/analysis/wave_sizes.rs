//! Which wave size each part of the code runs in.

use gfxobj_code_object::constants::STT_FUNC;
use gfxobj_code_object::{CodeObject, ELFOSABI_AMDGPU_PAL, KernelHeader, Place, Symbol};
use gfxobj_gpu::{Processor, WaveSize};
use gfxobj_isa::CODE_END;

use super::Program;

/// The places from which on a wave size holds, in order.
#[derive(Default)]
pub struct WaveSizes(Vec<(Place, WaveSize)>);

impl WaveSizes {
    /// Reads the size of each kernel from its header or metadata.
    pub fn of(object: &CodeObject<'_>, symbols: &[Symbol<'_>], processor: &'static Processor) -> Self {
        if !processor.has_wave_choice() {
            return Self::default();
        }
        let kernels = object.kernels_where(symbols, Symbol::is_kernel_header).flatten();
        let mut sizes = Self(Vec::from_iter(kernels.filter_map(|kernel| {
            // An `amd_kernel_code_t` is listed with its code.
            let start = if let KernelHeader::Descriptor(_) = kernel.header {
                kernel.entry
            } else {
                object.place_of(&kernel.symbol)
            };
            Some((start?, kernel.descriptor(processor).wave_size()))
        })));
        if object.header.os_abi == ELFOSABI_AMDGPU_PAL
            && let Ok(program) = Program::new(object.clone())
        {
            sizes.0.extend(program.kernels().iter().filter_map(|shader| {
                let is_wave64 = shader.metadata?.wavefront_size? == 64;
                Some((shader.entry?, if is_wave64 { WaveSize::Wave64 } else { WaveSize::Wave32 }))
            }));
        }
        sizes.0.sort_by_key(|&(place, _)| place);
        if sizes.0.windows(2).any(|pair| pair[0].1 != pair[1].1) {
            sizes.add_first_functions(object, symbols);
        }
        sizes.0.dedup_by_key(|&mut (_, size)| size);
        sizes
    }

    /// A function runs in the size of the kernels that it was compiled with. That is the kernel before
    /// it, unless another file's code starts here.
    fn add_first_functions(&mut self, object: &CodeObject<'_>, symbols: &[Symbol<'_>]) {
        let functions = symbols.iter().filter(|symbol| symbol.kind == STT_FUNC);
        let starts = functions.filter_map(|symbol| object.place_of(symbol)).filter_map(|place| {
            let before = object.bytes_from(Place { offset: 0, ..place })?.get(..place.offset as usize)?;
            let mut words = before.as_rchunks().1.iter().rev().take(4096);
            let starts_file =
                words.find(|&&word| word != [0; 4]).is_none_or(|&word| word == CODE_END.to_le_bytes());
            let &(next, size) = self.0.get(self.0.partition_point(|&(kernel, _)| kernel < place))?;
            (starts_file && next.section == place.section).then_some((place, size))
        });
        let starts = Vec::from_iter(starts);
        self.0.extend(starts);
        self.0.sort_by_key(|&(place, _)| place);
    }

    /// Whether any code is wave64.
    pub fn has_wave64(&self) -> bool {
        self.0.iter().any(|&(_, size)| size == WaveSize::Wave64)
    }

    /// The size of the code at a place; `None` if there is no kernel, or no choice.
    pub fn at(&self, place: Place) -> Option<WaveSize> {
        let earlier = self.0.partition_point(|&(start, _)| start <= place);
        self.0.get(earlier.saturating_sub(1)).map(|&(_, size)| size)
    }
}
