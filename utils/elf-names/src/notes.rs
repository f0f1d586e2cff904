//! The types of notes, which mean something only beside their owner's name.

use crate::Names;
use crate::amdgpu::*;

/// Note types that need no particular owner.
pub const GENERIC_NOTES: Names = Names::new(constants![
    NT_VERSION = 1 as "version", NT_ARCH = 2 as "architecture", NT_GNU_BUILD_ATTRIBUTE_OPEN = 0x100,
    NT_GNU_BUILD_ATTRIBUTE_FUNC = 0x101,
]);

/// The note types of the owner `GNU`.
pub const GNU_NOTES: Names = Names::new(constants![
    NT_GNU_ABI_TAG as "ABI version tag", NT_GNU_HWCAP as "DSO-supplied software HWCAP info",
    NT_GNU_BUILD_ID as "unique build ID bitstring", NT_GNU_GOLD_VERSION as "gold version",
    NT_GNU_PROPERTY_TYPE_0 as "property note",
]);

/// Code object version 2, and PAL's first format.
pub const AMD_NOTES: Names = Names::new(constants![
    NT_AMD_HSA_CODE_OBJECT_VERSION = 1 as "AMD HSA Code Object Version",
    NT_AMD_HSA_HSAIL = 2 as "AMD HSA HSAIL Properties", NT_AMD_HSA_ISA_VERSION = NT_AMD_HSA_ISA_VERSION as "AMD HSA ISA Version",
    NT_AMD_HSA_METADATA = NT_AMD_HSA_METADATA as "AMD HSA Metadata", NT_AMD_HSA_ISA_NAME = NT_AMD_HSA_ISA_NAME as "AMD HSA ISA Name",
    NT_AMD_PAL_METADATA = NT_AMD_PAL_METADATA as "AMD PAL Metadata",
]);

/// The note types of the owner `AMDGPU`.
pub const AMDGPU_NOTES: Names =
    Names::new(constants![NT_AMDGPU_METADATA = NT_AMDGPU_METADATA as "AMDGPU Metadata"]);

/// The note types of LLVM's OpenMP offloading.
pub const OFFLOAD_NOTES: Names = Names::new(constants![
    NT_LLVM_OPENMP_OFFLOAD_VERSION = 1 as "image format version",
    NT_LLVM_OPENMP_OFFLOAD_PRODUCER = 2 as "producing toolchain",
    NT_LLVM_OPENMP_OFFLOAD_PRODUCER_VERSION = 3 as "producing toolchain version",
]);

/// The note types of core files.
pub const CORE_NOTES: Names = Names::new(constants![
    NT_PRSTATUS as "prstatus structure", NT_FPREGSET as "floating point registers",
    NT_PRPSINFO as "prpsinfo structure", NT_TASKSTRUCT as "task structure", NT_AUXV as "auxiliary vector",
    NT_X86_XSTATE as "x86 XSAVE extended state", NT_FILE as "mapped files", NT_SIGINFO as "siginfo_t data",
]);

/// Those of other systems and machines, which only yaml2obj needs.
const OTHER_NOTES: Names = Names::new(constants! {
    NT_386_IOPERM = 0x201, NT_386_TLS = 0x200, NT_ANDROID_TYPE_IDENT = 1, NT_ANDROID_TYPE_KUSER = 3,
    NT_ANDROID_TYPE_MEMTAG = 4, NT_ARM_FPMR = 0x40e, NT_ARM_GCS = 0x410, NT_ARM_HW_BREAK = 0x402,
    NT_ARM_HW_WATCH = 0x403, NT_ARM_PAC_MASK = 0x406, NT_ARM_SSVE = 0x40b, NT_ARM_SVE = 0x405,
    NT_ARM_TAGGED_ADDR_CTRL = 0x409, NT_ARM_TLS = 0x401, NT_ARM_VFP = 0x400, NT_ARM_ZA = 0x40c,
    NT_ARM_ZT = 0x40d, NT_FPREGS = 12, NT_FREEBSD_ABI_TAG = 1, NT_FREEBSD_ARCH_TAG = 3,
    NT_FREEBSD_FEATURE_CTL = 4, NT_FREEBSD_NOINIT_TAG = 2, NT_FREEBSD_PROCSTAT_AUXV = 16,
    NT_FREEBSD_PROCSTAT_FILES = 9, NT_FREEBSD_PROCSTAT_GROUPS = 11, NT_FREEBSD_PROCSTAT_OSREL = 14,
    NT_FREEBSD_PROCSTAT_PROC = 8, NT_FREEBSD_PROCSTAT_PSSTRINGS = 15, NT_FREEBSD_PROCSTAT_RLIMIT = 13,
    NT_FREEBSD_PROCSTAT_UMASK = 12, NT_FREEBSD_PROCSTAT_VMMAP = 10, NT_FREEBSD_THRMISC = 7,
    NT_LLVM_HWASAN_GLOBALS = 3, NT_LWPSINFO = 17, NT_LWPSTATUS = 16, NT_NETBSDCORE_AUXV = 2,
    NT_NETBSDCORE_LWPSTATUS = 24, NT_NETBSDCORE_PROCINFO = 1, NT_OPENBSD_AUXV = 11, NT_OPENBSD_FPREGS = 21,
    NT_OPENBSD_PROCINFO = 10, NT_OPENBSD_REGS = 20, NT_OPENBSD_WCOOKIE = 23, NT_OPENBSD_XFPREGS = 22,
    NT_PPC_DSCR = 0x105, NT_PPC_EBB = 0x106, NT_PPC_PMU = 0x107, NT_PPC_PPR = 0x104, NT_PPC_TAR = 0x103,
    NT_PPC_TM_CDSCR = 0x10f, NT_PPC_TM_CFPR = 0x109, NT_PPC_TM_CGPR = 0x108, NT_PPC_TM_CPPR = 0x10e,
    NT_PPC_TM_CTAR = 0x10d, NT_PPC_TM_CVMX = 0x10a, NT_PPC_TM_CVSX = 0x10b, NT_PPC_TM_SPR = 0x10c,
    NT_PPC_VMX = 0x100, NT_PPC_VSX = 0x102, NT_PRXFPREG = 0x46e6_2b7f, NT_PSINFO = 13, NT_PSTATUS = 10,
    NT_S390_CTRS = 0x304, NT_S390_GS_BC = 0x30c, NT_S390_GS_CB = 0x30b, NT_S390_HIGH_GPRS = 0x300,
    NT_S390_LAST_BREAK = 0x306, NT_S390_PREFIX = 0x305, NT_S390_SYSTEM_CALL = 0x307, NT_S390_TDB = 0x308,
    NT_S390_TIMER = 0x301, NT_S390_TODCMP = 0x302, NT_S390_TODPREG = 0x303, NT_S390_VXRS_HIGH = 0x30a,
    NT_S390_VXRS_LOW = 0x309, NT_WIN32PSTATUS = 18,
});

/// The value of a note type of any owner.
pub fn note_type(name: &str) -> Option<u64> {
    [GENERIC_NOTES, GNU_NOTES, AMD_NOTES, AMDGPU_NOTES, OFFLOAD_NOTES, CORE_NOTES, OTHER_NOTES]
        .iter()
        .find_map(|names| names.value(name))
}
