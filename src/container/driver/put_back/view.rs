//! Reading the kernels, descriptors and relocations of a code object that stands for a driver's binary.

use std::ops::Range;

use gfxobj_code_object::constants::STT_FUNC;
use gfxobj_code_object::{STT_AMDGPU_HSA_KERNEL, Symbol};
use gfxobj_descriptor::{Descriptor, Key, Register};
use gfxobj_isa::NOP;

use super::{Result, refuse};
use crate::bytes::write;
use crate::container::driver::code_object::LDS_BLOCKS;
use crate::container::driver::{Format, Nested, Span, words};

/// A code object that stands for a driver's binary.
pub struct View<'a> {
    pub file: Nested<'a>,
    pub code: Span<'a>,
}

/// A literal with part of an address.
#[derive(PartialEq)]
pub struct Reference<'a> {
    pub offset: u64,
    pub kind: u32,
    /// A section, or a symbol that is not defined.
    pub base: &'a [u8],
    pub addend: i64,
}

impl<'a> View<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let file = Nested::parse(Span::of_file(bytes))?;
        Ok(Self { code: file.section(".text")?, file })
    }

    pub fn symbol(&self, name: &[u8]) -> Option<&Symbol<'a>> {
        self.file.named(name)
    }

    pub fn kernel_names(&self) -> Vec<&'a [u8]> {
        let name = |symbol: &Symbol<'a>| match symbol.kind {
            STT_AMDGPU_HSA_KERNEL => Some(symbol.name),
            _ => symbol.name.strip_suffix(b".kd"),
        };
        let mut names: Vec<_> = self.file.symbols.iter().filter_map(name).collect();
        names.sort_unstable();
        names
    }

    /// With its `amd_kernel_code_t`, if it has one.
    pub fn kernel(&self, name: &[u8]) -> Result<Span<'a>> {
        match self.symbol(name).filter(|symbol| matches!(symbol.kind, STT_FUNC | STT_AMDGPU_HSA_KERNEL)) {
            Some(symbol) => Ok(self.file.covered_by(symbol)?),
            None => refuse(format!("the kernel '{}' has no code", name.escape_ascii())),
        }
    }

    pub fn place_of(&self, name: &[u8]) -> Result<Range<usize>> {
        let Range { start, end } = self.kernel(name)?.range();
        match self.code.range().contains(&start) || start == end {
            true => Ok(start.saturating_sub(self.code.offset)..end.saturating_sub(self.code.offset)),
            false => refuse(format!("the kernel '{}' is not in '.text'", name.escape_ascii())),
        }
    }

    pub fn descriptor(&self, name: &[u8]) -> Option<Settings> {
        let bytes = self.file.covered_by(self.symbol(&[name, b".kd"].concat())?).ok()?;
        Descriptor::read(&gfxobj_gpu::PROCESSORS[0], &bytes).map(Settings)
    }

    pub fn references(&self) -> Result<Vec<Reference<'a>>> {
        let reference = |(relocation, symbol): (gfxobj_code_object::Relocation, &Symbol<'a>)| {
            let section = symbol.section.and_then(|index| self.file.elf.sections.get(index));
            Reference {
                offset: relocation.offset,
                kind: relocation.kind,
                base: section.map_or(symbol.name, |section| section.name),
                addend: relocation.addend.wrapping_add_unsigned(symbol.value),
            }
        };
        let mut references: Vec<_> =
            self.file.relocations(".rela.text")?.into_iter().map(reference).collect();
        references.sort_by_key(|reference| reference.offset);
        Ok(references)
    }

    /// The code, with `filler` in each literal that a relocation fills.
    pub fn code_with(&self, references: &[Reference<'_>], filler: impl Fn(usize) -> u32) -> Vec<u8> {
        let mut code = self.code.to_vec();
        for (index, reference) in references.iter().enumerate() {
            write(&mut code, reference.offset as usize, 4, filler(index).into());
        }
        code
    }

    /// Where each kernel is stored alone, nothing else can be.
    pub fn check_only_kernels(&self) -> Result<()> {
        let mut rest = self.code.to_vec();
        for name in self.kernel_names() {
            rest.get_mut(self.place_of(name)?).unwrap_or_default().fill(0);
        }
        match words(&rest).iter().position(|word| ![0, NOP].contains(word)) {
            Some(index) => refuse(format!("the code at {:#x} of '.text' is in no kernel", 4 * index)),
            None => Ok(()),
        }
    }

    /// Makes sure that no edit was lost on the way into the binary that this stands for.
    pub fn check_has_all_of(&self, edited: &Self, format: Format) -> Result<()> {
        let lost = |what: String| refuse(format!("a {format} binary has no place for {what}"));
        for name in edited.kernel_names() {
            let kept = |view: &Self| view.descriptor(name).map(|settings| settings.without_sizes());
            if kept(self) != kept(edited) {
                return lost(format!("what changed in the descriptor of '{}'", name.escape_ascii()));
            }
        }
        for section in
            edited.file.elf.sections.iter().filter(|section| section.is_allocated() && section.size != 0)
        {
            let kept = self.file.elf.section_by_name(section.name);
            if kept.is_none_or(|kept| kept.size != section.size && !section.is_code()) {
                return lost(format!("the section '{}' as it is now", section.name.escape_ascii()));
            }
        }
        let in_data = |table: &&gfxobj_code_object::Section<'_>| {
            !matches!(table.name, b".rela.text" | b".rela.rodata.descriptors") && table.size != 0
        };
        if self.references()? != edited.references()?
            || edited.file.elf.relocation_sections().any(|table| in_data(&table))
        {
            return lost("an address that was added or changed".to_owned());
        }
        Ok(())
    }
}

/// A descriptor, read as its words.
#[derive(Clone, Copy)]
pub struct Settings(Descriptor);

impl Settings {
    pub fn register(self, register: Register) -> u32 {
        register.bits().get(&self.0.bytes) as u32
    }

    pub fn lds_size(self) -> u32 {
        self.0.get(Key::GroupSegmentSize) as u32
    }

    pub fn scratch_size(self) -> u32 {
        self.0.get(Key::PrivateSegmentSize) as u32
    }

    /// RSRC2 as a driver keeps it, with the LDS blocks of `stored` unless the size differs from `before`'s.
    pub fn rsrc2(self, before: Self, stored: u32, granule: u32) -> Result<u32> {
        let blocks = self.lds_size().div_ceil(granule);
        if blocks > LDS_BLOCKS >> LDS_BLOCKS.trailing_zeros() {
            return refuse(format!("{} bytes of LDS are too many", self.lds_size()));
        }
        let is_same = self.lds_size() == before.lds_size();
        Ok(self.register(Register::Rsrc2)
            | if is_same { stored & LDS_BLOCKS } else { blocks << LDS_BLOCKS.trailing_zeros() })
    }

    /// All but what the binary rounds, or has no use for.
    fn without_sizes(mut self) -> [u8; Descriptor::SIZE] {
        for key in [Key::GroupSegmentSize, Key::PrivateSegmentSize, Key::EntryOffset] {
            self.0.set(key, 0);
        }
        self.0.bytes
    }
}
