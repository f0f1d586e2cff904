//! The fields of the file header.

use gfxobj_gpu::{PROCESSORS, Processor};
use object::elf::{
    EM_AMDGPU, EM_ARM, EM_LOONGARCH, EM_MIPS, EM_RISCV, EM_SPARC32PLUS, EM_SPARCV9, EM_TI_C6000, Machine,
};

use crate::{Constant, Names};

/// The values of `EI_CLASS`.
pub const CLASSES: Names = Names::new(constants![ELFCLASS32 as "ELF32", ELFCLASS64 as "ELF64"]);

/// The values of `EI_DATA`.
pub const BYTE_ORDERS: Names = Names::new(constants![
    ELFDATANONE as "none", ELFDATA2LSB as "2's complement, little endian",
    ELFDATA2MSB as "2's complement, big endian",
]);

/// The values of `e_type`.
pub const FILE_TYPES: Names = Names::new(constants![
    ET_NONE as "NONE (none)", ET_REL as "REL (Relocatable file)", ET_EXEC as "EXEC (Executable file)",
    ET_DYN as "DYN (Shared object file)", ET_CORE as "CORE (Core file)",
]);

const GENERAL_OS_ABIS: &[Constant] = constants! {
    ELFOSABI_NONE as "UNIX - System V", ELFOSABI_HPUX as "UNIX - HP-UX", ELFOSABI_NETBSD as "UNIX - NetBSD",
    ELFOSABI_GNU as "UNIX - GNU", ELFOSABI_LINUX, ELFOSABI_HURD as "GNU/Hurd", ELFOSABI_SOLARIS as "UNIX - Solaris",
    ELFOSABI_AIX as "UNIX - AIX", ELFOSABI_IRIX as "UNIX - IRIX", ELFOSABI_FREEBSD as "UNIX - FreeBSD",
    ELFOSABI_TRU64 as "UNIX - TRU64", ELFOSABI_MODESTO as "Novell - Modesto", ELFOSABI_OPENBSD as "UNIX - OpenBSD",
    ELFOSABI_OPENVMS as "VMS - OpenVMS", ELFOSABI_NSK as "HP - Non-Stop Kernel", ELFOSABI_AROS as "AROS",
    ELFOSABI_FENIXOS as "FenixOS", ELFOSABI_CLOUDABI as "CloudABI", ELFOSABI_CUDA = 51 as "NVIDIA - CUDA",
    ELFOSABI_CUDA_V2 = 41 as "NVIDIA - CUDA", ELFOSABI_STANDALONE as "Standalone App",
};

/// The values of `EI_OSABI` on a machine.
pub fn os_abis(machine: u16) -> Names {
    let specific: &[Constant] = match Machine(machine) {
        EM_AMDGPU => constants![
            ELFOSABI_AMDGPU_HSA as "AMDGPU - HSA", ELFOSABI_AMDGPU_PAL as "AMDGPU - PAL",
            ELFOSABI_AMDGPU_MESA3D as "AMDGPU - MESA3D",
        ],
        EM_ARM => constants![ELFOSABI_ARM as "ARM", ELFOSABI_ARM_FDPIC = 65 as "ARM FDPIC"],
        EM_TI_C6000 => {
            constants![ELFOSABI_C6000_ELFABI = 64 as "Bare-metal C6000", ELFOSABI_C6000_LINUX = 65 as "Linux C6000"]
        }
        _ => &[],
    };
    Names { specific, general: GENERAL_OS_ABIS }
}

/// The value of an OS ABI of any machine.
pub fn os_abi(name: &str) -> Option<u64> {
    [EM_AMDGPU, EM_ARM, EM_TI_C6000].iter().find_map(|machine| os_abis(machine.0).value(name))
}

/// The machines that have a label of their own, or that the `object` crate spells otherwise.
const MACHINES: Names = Names::new(constants! {
    EM_AMDGPU as "EM_AMDGPU", EM_NONE as "None", EM_X86_64 as "Advanced Micro Devices X86-64",
    EM_386 as "Intel 80386", EM_AARCH64 as "AArch64", EM_ARM as "ARM", EM_MIPS as "MIPS R3000", EM_PPC as "PowerPC",
    EM_PPC64 as "PowerPC64", EM_RISCV as "RISC-V", EM_LOONGARCH as "LoongArch", EM_S390 as "IBM S/390",
    EM_SPARC as "Sparc", EM_SPARC32PLUS as "Sparc v8+", EM_SPARCV9 as "Sparc v9", EM_68K as "MC68000",
    EM_M32 as "WE32100", EM_IA_64 as "Intel IA-64", EM_HEXAGON as "Qualcomm Hexagon",
    EM_CUDA as "NVIDIA CUDA architecture", EM_AVR as "Atmel AVR 8-bit microcontroller",
    EM_MSP430 as "Texas Instruments msp430 microcontroller", EM_XTENSA as "Tensilica Xtensa Processor",
    EM_INTELGT = 205 as "Intel Graphics Technology", EM_LANAI = 244 as "EM_LANAI",
    EM_VE = 251 as "NEC SX-Aurora Vector Engine",
});

/// Finds a value of `e_machine`.
pub fn machine(value: u16) -> Option<Constant> {
    let unlabelled = || Machine(value).name().map(|name| Constant { name, value: value.into(), label: name });
    MACHINES.find(value.into()).copied().or_else(unlabelled)
}

/// The value of an `EM_` name.
pub fn machine_value(name: &str) -> Option<u16> {
    let labelled = MACHINES.value(name).map(|value| value as u16);
    labelled.or_else(|| (0..512).find(|&value| Machine(value).name() == Some(name)))
}

/// AMDGPU's feature bits before code object version 4.
pub const AMDGPU_FEATURES_V3: Names = Names::new(constants![
    EF_AMDGPU_FEATURE_XNACK_V3 = 0x100 as "xnack", EF_AMDGPU_FEATURE_SRAMECC_V3 = 0x200 as "sramecc",
]);

/// The values of AMDGPU's two-bit feature fields, from code object version 4 on.
pub const AMDGPU_FEATURES_V4: Names = Names::new(constants![
    EF_AMDGPU_FEATURE_XNACK_UNSUPPORTED_V4 = 0, EF_AMDGPU_FEATURE_XNACK_ANY_V4 = 0x100 as "xnack",
    EF_AMDGPU_FEATURE_XNACK_OFF_V4 = 0x200 as "xnack-", EF_AMDGPU_FEATURE_XNACK_ON_V4 = 0x300 as "xnack+",
    EF_AMDGPU_FEATURE_SRAMECC_UNSUPPORTED_V4 = 0, EF_AMDGPU_FEATURE_SRAMECC_ANY_V4 = 0x400 as "sramecc",
    EF_AMDGPU_FEATURE_SRAMECC_OFF_V4 = 0x800 as "sramecc-", EF_AMDGPU_FEATURE_SRAMECC_ON_V4 = 0xc00 as "sramecc+",
]);

/// The values of `EF_AMDGPU_MACH` that are not in the processor table.
pub const AMDGPU_OTHER_MACHS: Names = Names::new(constants! {
    EF_AMDGPU_MACH_NONE = 0 as "none", EF_AMDGPU_MACH_R600_R600 = 1 as "r600",
    EF_AMDGPU_MACH_R600_R630 = 2 as "r630", EF_AMDGPU_MACH_R600_RS880 = 3 as "rs880",
    EF_AMDGPU_MACH_R600_RV670 = 4 as "rv670", EF_AMDGPU_MACH_R600_RV710 = 5 as "rv710",
    EF_AMDGPU_MACH_R600_RV730 = 6 as "rv730", EF_AMDGPU_MACH_R600_RV770 = 7 as "rv770",
    EF_AMDGPU_MACH_R600_CEDAR = 8 as "cedar", EF_AMDGPU_MACH_R600_CYPRESS = 9 as "cypress",
    EF_AMDGPU_MACH_R600_JUNIPER = 10 as "juniper", EF_AMDGPU_MACH_R600_REDWOOD = 11 as "redwood",
    EF_AMDGPU_MACH_R600_SUMO = 12 as "sumo", EF_AMDGPU_MACH_R600_BARTS = 13 as "barts",
    EF_AMDGPU_MACH_R600_CAICOS = 14 as "caicos", EF_AMDGPU_MACH_R600_CAYMAN = 15 as "cayman",
    EF_AMDGPU_MACH_R600_TURKS = 16 as "turks",
});

const AMDGCN_MACH: &str = "EF_AMDGPU_MACH_AMDGCN_";
/// The start of a generic version's name, which its number follows.
pub const AMDGPU_GENERIC_VERSION: &str = "EF_AMDGPU_GENERIC_VERSION_V";
/// Where that number is in the flags.
pub const AMDGPU_GENERIC_VERSION_SHIFT: u32 = 24;

/// `EF_AMDGPU_MACH_AMDGCN_GFX9_GENERIC` for gfx9-generic.
pub fn amdgpu_mach_name(processor: &Processor) -> String {
    format!("{AMDGCN_MACH}{}", processor.name.to_ascii_uppercase().replace('-', "_"))
}

/// The bits of `e_flags` that `name` stands for, where the machine and `EI_ABIVERSION` allow it.
pub fn header_flag(machine: u16, abi_version: u8, name: &str) -> Option<u64> {
    if machine != EM_AMDGPU.0 {
        return host_header_flags(machine).0.value(name);
    }
    if name.starts_with(AMDGCN_MACH) {
        let processor = PROCESSORS.iter().find(|processor| amdgpu_mach_name(processor) == name);
        return processor.map(|processor| processor.elf_mach.into());
    }
    if let Some(version) = name.strip_prefix(AMDGPU_GENERIC_VERSION) {
        let version = version.parse::<u8>().ok().filter(|&version| version > 0 && abi_version == 4);
        return version.map(|version| u64::from(version) << AMDGPU_GENERIC_VERSION_SHIFT);
    }
    let features = if matches!(abi_version, 2..=4) { AMDGPU_FEATURES_V4 } else { AMDGPU_FEATURES_V3 };
    AMDGPU_OTHER_MACHS.value(name).or_else(|| features.value(name))
}

/// The `e_flags` of machines other than AMDGPU, and the masks of those fields that hold a number.
pub fn host_header_flags(machine: u16) -> (Names, &'static [u64]) {
    let (flags, fields): (&[Constant], &[u64]) = match Machine(machine) {
        EM_MIPS => (
            constants! {
                EF_MIPS_NOREORDER as "noreorder", EF_MIPS_PIC as "pic", EF_MIPS_CPIC as "cpic", EF_MIPS_ABI2 as "abi2",
                EF_MIPS_32BITMODE = 0x100 as "32bitmode", EF_MIPS_FP64 as "fp64", EF_MIPS_NAN2008 as "nan2008",
                EF_MIPS_ABI_O32 as "o32", EF_MIPS_ABI_O64 as "o64", EF_MIPS_ABI_EABI32 as "eabi32",
                EF_MIPS_ABI_EABI64 as "eabi64", EF_MIPS_MICROMIPS = 0x200_0000 as "micromips",
                EF_MIPS_ARCH_1 as "mips1", EF_MIPS_ARCH_2 as "mips2", EF_MIPS_ARCH_3 as "mips3",
                EF_MIPS_ARCH_4 as "mips4", EF_MIPS_ARCH_5 as "mips5", EF_MIPS_ARCH_32 as "mips32",
                EF_MIPS_ARCH_64 as "mips64", EF_MIPS_ARCH_32R2 as "mips32r2", EF_MIPS_ARCH_64R2 as "mips64r2",
                EF_MIPS_ARCH_32R6 as "mips32r6", EF_MIPS_ARCH_64R6 as "mips64r6",
            },
            &[0xf000, 0xf000_0000],
        ),
        EM_SPARC32PLUS | EM_SPARCV9 => (
            constants![
                EF_SPARC_32PLUS as "V8+ ABI", EF_SPARC_SUN_US1 as "Sun UltraSPARC I extensions",
                EF_SPARC_HAL_R1 as "HAL/Fujitsu R1 extensions", EF_SPARC_SUN_US3 as "Sun UltraSPARC III extensions",
                EF_SPARCV9_TSO as "Total Store Ordering", EF_SPARCV9_PSO as "Partial Store Ordering",
                EF_SPARCV9_RMO as "Relaxed Memory Ordering",
            ],
            &[0x3],
        ),
        EM_RISCV => (
            constants![
                EF_RISCV_RVC as "RVC", EF_RISCV_FLOAT_ABI_SOFT, EF_RISCV_FLOAT_ABI_SINGLE as "single-float ABI",
                EF_RISCV_FLOAT_ABI_DOUBLE as "double-float ABI", EF_RISCV_FLOAT_ABI_QUAD as "quad-float ABI",
                EF_RISCV_RVE as "RVE", EF_RISCV_TSO as "TSO",
            ],
            &[0x6],
        ),
        EM_LOONGARCH => (
            constants![
                EF_LOONGARCH_ABI_SOFT_FLOAT = 1 as "SOFT-FLOAT", EF_LOONGARCH_ABI_SINGLE_FLOAT = 2 as "SINGLE-FLOAT",
                EF_LOONGARCH_ABI_DOUBLE_FLOAT = 3 as "DOUBLE-FLOAT", EF_LOONGARCH_OBJABI_V0 = 0,
                EF_LOONGARCH_OBJABI_V1 = 0x40 as "OBJ-v1",
            ],
            &[0x7, 0xc0],
        ),
        EM_ARM => (
            constants! {
                EF_ARM_SOFT_FLOAT, EF_ARM_VFP_FLOAT, EF_ARM_BE8, EF_ARM_EABI_UNKNOWN, EF_ARM_EABI_VER1,
                EF_ARM_EABI_VER2, EF_ARM_EABI_VER3, EF_ARM_EABI_VER4, EF_ARM_EABI_VER5,
            },
            &[0xff00_0000],
        ),
        _ => (&[], &[]),
    };
    (Names::new(flags), fields)
}
