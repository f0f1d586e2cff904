//! The registers that code names, which its descriptor has to allocate.

use gfxobj_gpu::Processor;
use gfxobj_isa::{File, Instruction, Special, Storage, Tags, VgprBanks};

use super::allocation::special_sgprs;

/// A `Site` says where a register is named, for those who ask.
#[derive(Clone, Copy, Default)]
pub struct Usage<Site = ()> {
    /// For each [`File`]: one more than the highest register, and where that is first named.
    ends: [(u16, Site); 4],
    has_vcc: bool,
    has_flat_scratch: bool,
}

impl<Site: Copy> Usage<Site> {
    #[inline]
    pub fn add(&mut self, instruction: &Instruction, banks: VgprBanks, site: Site) {
        for operand in instruction.operands().iter().filter(|it| it.tags.has(Tags::READ | Tags::WRITE)) {
            instruction.for_each_storage(operand, banks, |storage| match storage {
                Storage::Registers(registers) if registers.numbers().end > self.end(registers.file) => {
                    self.ends[registers.file as usize] = (registers.numbers().end, site);
                }
                Storage::Special(Special::VccLo | Special::VccHi, _) => self.has_vcc = true,
                Storage::Special(Special::FlatScratchLo | Special::FlatScratchHi, _) => {
                    self.has_flat_scratch = true
                }
                _ => {}
            });
        }
    }

    #[inline]
    pub fn absorb(&mut self, other: Self) {
        self.has_vcc |= other.has_vcc;
        self.has_flat_scratch |= other.has_flat_scratch;
        for (own, other) in self.ends.iter_mut().zip(other.ends) {
            *own = std::cmp::max_by_key(other, *own, |(end, _)| *end);
        }
    }

    /// One more than the highest register of a file.
    pub fn end(&self, file: File) -> u16 {
        self.ends[file as usize].0
    }

    pub fn site(&self, file: File) -> Site {
        self.ends[file as usize].1
    }

    pub fn special_sgprs(&self, processor: &Processor, has_xnack: bool) -> u16 {
        special_sgprs(processor, self.has_vcc, self.has_flat_scratch, has_xnack)
    }
}

/// As a cache holds it, without the trap handler's registers.
impl Usage {
    pub fn to_bytes(self) -> [u8; 8] {
        let flags = u16::from(self.has_vcc) | u16::from(self.has_flat_scratch) << 1;
        let fields = [self.end(File::Vgpr), self.end(File::Agpr), self.end(File::Sgpr), flags];
        fields.iter().rev().fold(0, |all, &field| all << 16 | u64::from(field)).to_le_bytes()
    }

    #[inline]
    pub fn from_bytes(bytes: &[u8; 8]) -> Self {
        let all = u64::from_le_bytes(*bytes);
        Self {
            ends: [all, all >> 16, all >> 32, 0].map(|end| (end as u16, ())),
            has_vcc: all >> 48 & 1 != 0,
            has_flat_scratch: all >> 49 != 0,
        }
    }
}
