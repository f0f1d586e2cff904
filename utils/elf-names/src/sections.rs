//! Sections and segments.

use object::elf::{
    EM_AARCH64, EM_ARM, EM_HEXAGON, EM_MIPS, EM_MSP430, EM_RISCV, EM_X86_64, Machine, SectionType,
};

use crate::{Constant, Names};

/// Options for the linker.
pub const SHT_LLVM_LINKER_OPTIONS: SectionType = SectionType(0x6fff_4c01);
/// The symbols whose addresses matter.
pub const SHT_LLVM_ADDRSIG: SectionType = SectionType(0x6fff_4c03);
/// How often functions call each other.
pub const SHT_LLVM_CALL_GRAPH_PROFILE: SectionType = SectionType(0x6fff_4c09);

/// The `SHT_` types of a machine.
pub fn section_types(machine: u16) -> Names {
    let specific: &[Constant] = match Machine(machine) {
        EM_X86_64 => constants![SHT_X86_64_UNWIND],
        EM_ARM => constants![
            SHT_ARM_EXIDX,
            SHT_ARM_PREEMPTMAP,
            SHT_ARM_ATTRIBUTES,
            SHT_ARM_DEBUGOVERLAY = 0x7000_0004,
            SHT_ARM_OVERLAYSECTION = 0x7000_0005,
        ],
        EM_AARCH64 => constants![
            SHT_AARCH64_ATTRIBUTES,
            SHT_AARCH64_AUTH_RELR = 0x7000_0004,
            SHT_AARCH64_MEMTAG_GLOBALS_STATIC = 0x7000_0007,
            SHT_AARCH64_MEMTAG_GLOBALS_DYNAMIC = 0x7000_0008,
        ],
        EM_HEXAGON => constants![SHT_HEX_ORDERED = 0x7000_0000, SHT_HEXAGON_ATTRIBUTES = 0x7000_0003],
        EM_MIPS => {
            constants![SHT_MIPS_REGINFO, SHT_MIPS_OPTIONS, SHT_MIPS_DWARF, SHT_MIPS_ABIFLAGS = 0x7000_002a]
        }
        EM_MSP430 => constants![SHT_MSP430_ATTRIBUTES = 0x7000_0003],
        EM_RISCV => constants![SHT_RISCV_ATTRIBUTES],
        _ => &[],
    };
    let general = constants![
        SHT_NULL, SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_HASH, SHT_DYNAMIC, SHT_NOTE, SHT_NOBITS,
        SHT_REL, SHT_SHLIB, SHT_DYNSYM, SHT_INIT_ARRAY, SHT_FINI_ARRAY, SHT_PREINIT_ARRAY, SHT_GROUP,
        SHT_SYMTAB_SHNDX as "SYMTAB SECTION INDICES", SHT_RELR, SHT_CREL,
        SHT_ANDROID_REL, SHT_ANDROID_RELA, SHT_ANDROID_RELR,
        SHT_LLVM_ODRTAB = 0x6fff_4c00, SHT_LLVM_LINKER_OPTIONS, SHT_LLVM_ADDRSIG,
        SHT_LLVM_DEPENDENT_LIBRARIES, SHT_LLVM_SYMPART = 0x6fff_4c05, SHT_LLVM_PART_EHDR = 0x6fff_4c06,
        SHT_LLVM_PART_PHDR = 0x6fff_4c07, SHT_LLVM_CALL_GRAPH_PROFILE,
        SHT_LLVM_BB_ADDR_MAP = 0x6fff_4c0a, SHT_LLVM_OFFLOADING = 0x6fff_4c0b, SHT_LLVM_LTO,
        SHT_LLVM_JT_SIZES = 0x6fff_4c0d, SHT_LLVM_CFI_JUMP_TABLE = 0x6fff_4c0e, SHT_LLVM_CALL_GRAPH = 0x6fff_4c0f,
        SHT_GNU_SFRAME as "SFRAME", SHT_GNU_ATTRIBUTES as "ATTRIBUTES", SHT_GNU_HASH,
        SHT_GNU_verdef = 0x6fff_fffd as "VERDEF", SHT_GNU_verneed = 0x6fff_fffe as "VERNEED",
        SHT_GNU_versym = 0x6fff_ffff as "VERSYM",
    ];
    Names { specific, general }
}

/// Labels are the letters of a section listing; `-` stands for none.
pub fn section_flags(machine: u16, os_abi: u8) -> impl Iterator<Item = &'static Constant> + Clone {
    let general: &[Constant] = constants![
        SHF_WRITE as "W", SHF_ALLOC as "A", SHF_EXECINSTR as "X", SHF_MERGE as "M", SHF_STRINGS as "S",
        SHF_INFO_LINK as "I", SHF_LINK_ORDER as "L", SHF_OS_NONCONFORMING as "O", SHF_GROUP as "G", SHF_TLS as "T",
        SHF_COMPRESSED as "C", SHF_EXCLUDE as "E",
    ];
    let of_system: &[Constant] = if os_abi == object::elf::ELFOSABI_SOLARIS.0 {
        constants![SHF_SUNW_NODISCARD = 0x10_0000 as "R"]
    } else {
        constants![SHF_GNU_RETAIN as "R"]
    };
    let of_machine: &[Constant] = match Machine(machine) {
        EM_X86_64 => constants![SHF_X86_64_LARGE = 0x1000_0000 as "l"],
        EM_ARM => constants![SHF_ARM_PURECODE = 0x2000_0000 as "y"],
        EM_AARCH64 => constants![SHF_AARCH64_PURECODE = 0x2000_0000 as "y"],
        EM_HEXAGON => constants![SHF_HEX_GPREL = 0x1000_0000 as "-"],
        EM_MIPS => constants![
            SHF_MIPS_NODUPES = 0x100_0000 as "-", SHF_MIPS_NAMES as "-", SHF_MIPS_LOCAL as "-",
            SHF_MIPS_NOSTRIP as "-", SHF_MIPS_GPREL as "-", SHF_MIPS_MERGE as "-", SHF_MIPS_ADDR as "-",
            SHF_MIPS_STRING = 0x8000_0000 as "-",
        ],
        _ => &[],
    };
    general.iter().chain(of_system).chain(of_machine)
}

/// The `PT_` types of a machine.
pub fn segment_types(machine: u16) -> Names {
    let specific: &[Constant] = match Machine(machine) {
        EM_ARM => constants![PT_ARM_EXIDX as "EXIDX"],
        EM_MIPS => constants![
            PT_MIPS_REGINFO as "REGINFO", PT_MIPS_RTPROC as "RTPROC", PT_MIPS_OPTIONS as "OPTIONS",
            PT_MIPS_ABIFLAGS as "ABIFLAGS",
        ],
        EM_RISCV => constants![PT_RISCV_ATTRIBUTES as "ATTRIBUTES"],
        _ => &[],
    };
    let general = constants! {
        PT_NULL, PT_LOAD, PT_DYNAMIC, PT_INTERP, PT_NOTE, PT_SHLIB, PT_PHDR, PT_TLS, PT_GNU_EH_FRAME,
        PT_GNU_STACK, PT_GNU_RELRO, PT_GNU_PROPERTY, PT_GNU_SFRAME, PT_SUNW_UNWIND = 0x6464_e550,
        PT_OPENBSD_MUTABLE = 0x65a3_dbe5, PT_OPENBSD_RANDOMIZE = 0x65a3_dbe6,
        PT_OPENBSD_WXNEEDED = 0x65a3_dbe7, PT_OPENBSD_NOBTCFI = 0x65a3_dbe8,
        PT_OPENBSD_SYSCALLS = 0x65a3_dbe9, PT_OPENBSD_BOOTDATA = 0x65a4_1be6,
    };
    Names { specific, general }
}

/// The `PF_` bits.
pub const SEGMENT_FLAGS: Names = Names::new(constants![PF_R, PF_W, PF_X as "E"]);
/// The `GRP_` bits.
pub const GROUP_FLAGS: Names = Names::new(constants![GRP_COMDAT]);
