//! Kernels, found through their descriptors' symbols.

use std::collections::HashMap;

use gfxobj_descriptor::{Descriptor, KernelCode, kernel_code};
use gfxobj_gpu::Processor;
use object::elf;

use crate::{CodeObject, Elf, Error, Result, STT_AMDGPU_HSA_KERNEL, Symbol};

/// A position in a section. Unlike an address, it is unambiguous in a relocatable file too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// An index into [`Elf::sections`](crate::Elf::sections).
    pub section: usize,
    /// From the section's start.
    pub offset: u64,
}

/// A kernel as the symbols show it, without its metadata.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'data> {
    /// The symbol's name without its `.kd`.
    pub name: &'data [u8],
    /// The symbol of the descriptor or header.
    pub symbol: Symbol<'data>,
    /// The bytes at its symbol.
    pub header: KernelHeader<'data>,
    /// The first instruction, unless the descriptor points outside the object.
    pub entry: Option<Place>,
}

/// What configures a kernel.
#[derive(Clone, Copy, Debug)]
pub enum KernelHeader<'data> {
    /// A kernel descriptor, from code object v3 on.
    Descriptor(&'data [u8; Descriptor::SIZE]),
    /// An `amd_kernel_code_t`, which the code follows.
    KernelCode(&'data [u8; KernelCode::SIZE]),
}

impl Kernel<'_> {
    /// The descriptor, or the one that an `amd_kernel_code_t` amounts to.
    pub fn descriptor(&self, processor: &'static Processor) -> Descriptor {
        match self.header {
            KernelHeader::Descriptor(&bytes) => Descriptor { processor, bytes },
            KernelHeader::KernelCode(&bytes) => KernelCode { bytes }.to_descriptor(processor),
        }
    }
}

impl Symbol<'_> {
    /// Whether it names a kernel descriptor.
    pub fn is_descriptor(&self) -> bool {
        self.kind == elf::STT_OBJECT && self.name.ends_with(b".kd")
    }

    /// Whether it marks a kernel's header of either kind. Hand-written code may leave out a descriptor's type.
    pub fn is_kernel_header(&self) -> bool {
        self.kind == STT_AMDGPU_HSA_KERNEL || self.kind != elf::STT_FUNC && self.name.ends_with(b".kd")
    }
}

impl<'data> Elf<'data> {
    /// Where a symbol is defined.
    pub fn place_of(&self, symbol: &Symbol<'_>) -> Option<Place> {
        let section = self.sections.get(symbol.section?)?;
        let start = if self.is_relocatable() { 0 } else { section.address };
        Some(Place { section: section.index, offset: symbol.value.checked_sub(start)? })
    }

    /// Where an address of a linked file lies.
    pub fn place_at(&self, address: u64) -> Option<Place> {
        let section = self.section_at(address)?;
        Some(Place { section: section.index, offset: address.wrapping_sub(section.address) })
    }

    /// The bytes from a place to the end of its section.
    pub fn bytes_from(&self, place: Place) -> Option<&'data [u8]> {
        self.contents(self.sections.get(place.section)?).ok()?.get(usize::try_from(place.offset).ok()?..)
    }
}

/// Where both kinds of header keep the distance to the code.
const ENTRY_FIELD: gfxobj_descriptor::Bits = kernel_code::ENTRY_OFFSET.bits;

impl<'data> CodeObject<'data> {
    /// The kernels among `symbols`, which are those of [`Elf::symbols`], in their order.
    /// A kernel whose descriptor is cut off is an error.
    pub fn kernels(&self, symbols: &[Symbol<'data>]) -> impl Iterator<Item = Result<Kernel<'data>>> {
        self.kernels_where(symbols, |symbol| symbol.is_descriptor() || symbol.kind == STT_AMDGPU_HSA_KERNEL)
    }

    /// Takes the chosen symbols for kernels' headers, whatever their names: metadata may name any symbol.
    pub fn kernels_where(
        &self,
        symbols: &[Symbol<'data>],
        chosen: impl Fn(&Symbol<'data>) -> bool,
    ) -> impl Iterator<Item = Result<Kernel<'data>>> {
        let relocated = self.relocated_entries(symbols);
        let is_kernel = move |symbol: &&Symbol<'data>| symbol.section.is_some() && chosen(symbol);
        symbols.iter().filter(is_kernel).map(move |symbol| {
            self.kernel(symbol, &relocated).ok_or_else(|| {
                let section = symbol.section.and_then(|index| self.sections.get(index));
                let cause =
                    format!("the descriptor '{}' is not within its section", symbol.name.escape_ascii());
                Error::at(section.map_or(0, |section| section.offset), cause)
            })
        })
    }

    fn kernel(&self, symbol: &Symbol<'data>, relocated: &HashMap<Place, Place>) -> Option<Kernel<'data>> {
        let place = self.place_of(symbol)?;
        let bytes = self.bytes_from(place)?;
        let distance = ENTRY_FIELD.get(bytes);
        let nearby = Place { offset: place.offset.wrapping_add(distance), ..place };
        let (name, header, entry) = if symbol.kind != STT_AMDGPU_HSA_KERNEL {
            let entry = if self.is_relocatable() {
                relocated.get(&place).copied().or((distance != 0).then_some(nearby))
            } else {
                self.place_at(symbol.value.wrapping_add(distance))
            };
            (
                symbol.name.strip_suffix(b".kd").unwrap_or(symbol.name),
                KernelHeader::Descriptor(bytes.first_chunk()?),
                entry,
            )
        } else {
            (symbol.name, KernelHeader::KernelCode(bytes.first_chunk()?), Some(nearby))
        };
        let entry = entry.filter(|&entry| self.bytes_from(entry).is_some());
        Some(Kernel { name, symbol: *symbol, header, entry })
    }

    /// For each place where a descriptor could start, where a relocation of its entry field points.
    fn relocated_entries(&self, symbols: &[Symbol<'_>]) -> HashMap<Place, Place> {
        let field_offset = u64::from(ENTRY_FIELD.low / 8);
        let mut entries = HashMap::new();
        for table in self.relocation_sections().filter(|_| self.is_relocatable()) {
            let section = table.info as usize;
            if !self.sections.get(section).is_some_and(|section| section.is_allocated()) {
                continue;
            }
            for relocation in self.relocations_in(table).unwrap_or_default() {
                let Some(target) = symbols.get(relocation.symbol).and_then(|symbol| self.place_of(symbol))
                else {
                    continue;
                };
                // The field is relative to the descriptor's start, and the relocation to the field.
                let offset = target.offset.wrapping_add_signed(relocation.addend).wrapping_sub(field_offset);
                let descriptor = Place { section, offset: relocation.offset.wrapping_sub(field_offset) };
                entries.insert(descriptor, Place { offset, ..target });
            }
        }
        entries
    }
}
