//! A borrowed view of an AMD GPU code object.
//!
//! [`Elf`] reads any ELF file, whatever its class or machine. [`CodeObject`] adds what is particular to
//! AMD GPUs: the target, the code object version and the kernels.

mod elf;
mod kernels;
mod symbols;
mod tables;
mod versions;

use std::ops::Deref;

use gfxobj_elf_names::NT_AMD_HSA_ISA_VERSION;
use gfxobj_gpu::{CodeObjectVersion, ElfFlags, IsaVersion, TargetId};
/// The types and constants of ELF's fields.
pub use object::elf as constants;

pub use elf::{Elf, Header, Section, Segment, Table, string_at};
pub use gfxobj_elf_names::{
    ELFOSABI_AMDGPU_HSA, ELFOSABI_AMDGPU_MESA3D, ELFOSABI_AMDGPU_PAL, STT_AMDGPU_HSA_KERNEL,
};
pub use kernels::{Kernel, KernelHeader, Place};
pub use symbols::{Symbol, SymbolTable};
pub use tables::{DynamicEntry, Note, Relocation};
pub use versions::Version;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It lacks ELF's magic number.
    #[error("not an ELF file")]
    NotElf,
    /// It is for the machine with this number.
    #[error("not an AMD GPU code object: its ELF machine is {0}")]
    NotAmdGpu(u16),
    /// It does not say which GPU it is for.
    #[error("the ELF flags name no processor")]
    NoProcessor,
    /// It is for the GPU with this `EF_AMDGPU_MACH` number.
    #[error("the ELF flags name an unknown processor, {0:#04x}")]
    UnknownProcessor(u8),
    /// A header or table cannot be read.
    #[error("at offset {offset:#x}: {cause}")]
    Damaged {
        /// In the file.
        offset: u64,
        /// What is wrong there.
        cause: String,
    },
}

/// The result of reading a file.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The message without its place.
    pub fn cause(&self) -> String {
        match self {
            Self::Damaged { cause, .. } => cause.clone(),
            _ => self.to_string(),
        }
    }

    fn at(offset: u64, cause: impl ToString) -> Self {
        Self::Damaged { offset, cause: cause.to_string() }
    }
}

/// The layout of `e_flags` in a file with this `EI_OSABI` and `EI_ABIVERSION`.
pub fn flags_version(os_abi: u8, abi_version: u8) -> CodeObjectVersion {
    if os_abi == ELFOSABI_AMDGPU_HSA.0 {
        CodeObjectVersion::from_abi_version(abi_version).unwrap_or(CodeObjectVersion::V6)
    } else {
        CodeObjectVersion::V3
    }
}

/// An ELF file for an AMD GPU.
#[derive(Clone, Debug)]
pub struct CodeObject<'data> {
    elf: Elf<'data>,
}

impl<'data> CodeObject<'data> {
    /// Reads the headers. Tables are read when they are asked for.
    pub fn parse(data: &'data [u8]) -> Result<Self> {
        Self::new(Elf::parse(data)?)
    }

    /// Refuses a file for any other machine.
    pub fn new(elf: Elf<'data>) -> Result<Self> {
        if elf.is_amd_gpu() { Ok(Self { elf }) } else { Err(Error::NotAmdGpu(elf.header.machine.0)) }
    }

    /// The ELF flags, which hold the target.
    pub fn flags(&self) -> ElfFlags {
        ElfFlags(self.header.flags)
    }

    /// `None` for PAL and Mesa objects, and for versions newer than those known.
    pub fn version(&self) -> Option<CodeObjectVersion> {
        let is_hsa = self.header.os_abi == ELFOSABI_AMDGPU_HSA;
        CodeObjectVersion::from_abi_version(self.header.abi_version).filter(|_| is_hsa)
    }

    /// The target in the ELF flags, or else in version 2's ISA note.
    pub fn target(&self) -> Result<TargetId> {
        let flags = self.flags();
        let layout = flags_version(self.header.os_abi.0, self.header.abi_version);
        let target = flags.target(layout).or_else(|| flags.target_of_isa_version(self.isa_version()?));
        // Version 2 keeps two switches where later versions name the processor.
        let names_none = flags.mach() == 0 || layout == CodeObjectVersion::V2 && flags.mach() < 4;
        target.ok_or(if names_none { Error::NoProcessor } else { Error::UnknownProcessor(flags.mach()) })
    }

    fn isa_version(&self) -> Option<IsaVersion> {
        let note =
            self.notes().flatten().find(|note| note.name == b"AMD" && note.kind == NT_AMD_HSA_ISA_VERSION)?;
        let [_name_sizes, major, minor, stepping, ..] = note.data.as_chunks().0 else { return None };
        let [major, minor, stepping] = [major, minor, stepping].map(|word| u32::from_le_bytes(*word));
        Some(IsaVersion { major, minor, stepping })
    }
}

impl<'data> Deref for CodeObject<'data> {
    type Target = Elf<'data>;

    fn deref(&self) -> &Elf<'data> {
        &self.elf
    }
}
