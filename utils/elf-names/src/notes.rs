//! The types of notes, which mean something only beside their owner's name.

use crate::Names;

pub const GENERIC_NOTES: Names = Names::new(constants![
    NT_VERSION = 1 as "version", NT_ARCH = 2 as "architecture", NT_GNU_BUILD_ATTRIBUTE_OPEN = 0x100,
    NT_GNU_BUILD_ATTRIBUTE_FUNC = 0x101,
]);

pub const GNU_NOTES: Names = Names::new(constants![
    NT_GNU_ABI_TAG as "ABI version tag", NT_GNU_HWCAP as "DSO-supplied software HWCAP info",
    NT_GNU_BUILD_ID as "unique build ID bitstring", NT_GNU_GOLD_VERSION as "gold version",
    NT_GNU_PROPERTY_TYPE_0 as "property note",
]);

/// Code object version 2, and PAL's first format.
pub const AMD_NOTES: Names = Names::new(constants![
    NT_AMD_HSA_CODE_OBJECT_VERSION = 1 as "AMD HSA Code Object Version",
    NT_AMD_HSA_HSAIL = 2 as "AMD HSA HSAIL Properties", NT_AMD_HSA_ISA_VERSION = 3 as "AMD HSA ISA Version",
    NT_AMD_HSA_METADATA = 10 as "AMD HSA Metadata", NT_AMD_HSA_ISA_NAME = 11 as "AMD HSA ISA Name",
    NT_AMD_PAL_METADATA = 12 as "AMD PAL Metadata",
]);

pub const AMDGPU_NOTES: Names = Names::new(constants![NT_AMDGPU_METADATA = 32 as "AMDGPU Metadata"]);

pub const OFFLOAD_NOTES: Names = Names::new(constants![
    NT_LLVM_OPENMP_OFFLOAD_VERSION = 1 as "image format version",
    NT_LLVM_OPENMP_OFFLOAD_PRODUCER = 2 as "producing toolchain",
    NT_LLVM_OPENMP_OFFLOAD_PRODUCER_VERSION = 3 as "producing toolchain version",
]);

pub const CORE_NOTES: Names = Names::new(constants![
    NT_PRSTATUS as "prstatus structure", NT_FPREGSET as "floating point registers",
    NT_PRPSINFO as "prpsinfo structure", NT_TASKSTRUCT as "task structure", NT_AUXV as "auxiliary vector",
    NT_X86_XSTATE as "x86 XSAVE extended state", NT_FILE as "mapped files", NT_SIGINFO as "siginfo_t data",
]);

/// The value of a note type of any owner.
pub fn note_type(name: &str) -> Option<u64> {
    [GENERIC_NOTES, GNU_NOTES, AMD_NOTES, AMDGPU_NOTES, OFFLOAD_NOTES, CORE_NOTES]
        .iter()
        .find_map(|names| names.value(name))
}
