//! The numbers of AMD's that code refers to.

use object::elf::{OsAbi, SymbolType};

/// Code for ROCm's runtime.
pub const ELFOSABI_AMDGPU_HSA: OsAbi = OsAbi(64);
/// Code for AMD's graphics drivers.
pub const ELFOSABI_AMDGPU_PAL: OsAbi = OsAbi(65);
/// Code for Mesa.
pub const ELFOSABI_AMDGPU_MESA3D: OsAbi = OsAbi(66);
/// The type of a symbol that marks an `amd_kernel_code_t` header.
pub const STT_AMDGPU_HSA_KERNEL: SymbolType = SymbolType(10);
/// The section number of a symbol in the local data share.
pub const SHN_AMDGPU_LDS: u16 = 0xff00;
/// Version 2's note with the processor's numbers.
pub const NT_AMD_HSA_ISA_VERSION: u32 = 3;
/// Version 2's note with metadata in YAML.
pub const NT_AMD_HSA_METADATA: u32 = 10;
/// Version 2's note with the target's name.
pub const NT_AMD_HSA_ISA_NAME: u32 = 11;
/// PAL's note with pairs of registers and values.
pub const NT_AMD_PAL_METADATA: u32 = 12;
/// The note with metadata in MessagePack.
pub const NT_AMDGPU_METADATA: u32 = 32;
