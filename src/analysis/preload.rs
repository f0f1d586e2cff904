//! The second entry point of a kernel whose arguments are preloaded.

use gfxobj_descriptor::Key;
use gfxobj_gpu::Family;
use gfxobj_isa::{InstructionSet, NOP};

use super::{Code, Extent, Kernel, Program, Step};

/// Firmware that preloads a kernel's arguments starts it this far in. Older firmware runs a prologue that loads them.
pub(crate) const PRELOAD_ENTRY: u64 = 256;

impl Program<'_> {
    pub(crate) fn has_preload_entry(&self, kernel: &Kernel<'_>) -> bool {
        self.descriptor(kernel)
            .is_some_and(|it| it.get(Key::KernargPreloadLength) != 0 && it.processor.family < Family::Gfx1250)
    }

    /// Whether that entry is past the kernel's end, in the midst of code, or past where the prologue jumps to.
    pub(crate) fn misses_preload_entry(&self, kernel: &Kernel<'_>) -> bool {
        let is_nop = |step: &Step<'_>| step.bytes == NOP.to_le_bytes();
        let misses = || {
            let Extent { start, bytes } = self.extent(kernel.entry?)?;
            if bytes.len() as u64 <= PRELOAD_ENTRY {
                return Some(true);
            }
            let set = InstructionSet::new(self.subtarget(kernel)?);
            let code = Code::decode(Extent { start, bytes: &bytes[..PRELOAD_ENTRY as usize] }, &set);
            if code.steps.last().is_some_and(|last| last.falls_through() && !is_nop(last)) {
                return Some(true);
            }
            let mut steps = code.steps.iter().skip_while(|step| !step.leaves());
            let target = steps.next().filter(|jump| !jump.falls_through())?.branch_target()?;
            let mut skipped = steps.take_while(|step| step.offset < target);
            Some(target.wrapping_sub(start.offset) < PRELOAD_ENTRY && skipped.all(is_nop))
        };
        self.has_preload_entry(kernel) && misses() == Some(true)
    }
}
