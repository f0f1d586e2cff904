//! The fields of a symbol.

use object::elf::{EM_AARCH64, EM_AMDGPU, EM_MIPS, EM_RISCV, Machine};

use crate::{Constant, Names, SHN_AMDGPU_LDS};

/// The `STT_` types of a machine.
pub fn symbol_types(machine: u16) -> Names {
    let specific: &[Constant] = match Machine(machine) {
        EM_AMDGPU => constants![STT_AMDGPU_HSA_KERNEL],
        _ => &[],
    };
    let general = constants![
        STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE, STT_COMMON, STT_TLS, STT_GNU_IFUNC as "IFUNC",
    ];
    Names { specific, general }
}

/// The `STB_` values.
pub const SYMBOL_BINDINGS: Names =
    Names::new(constants![STB_LOCAL, STB_GLOBAL, STB_WEAK, STB_GNU_UNIQUE as "UNIQUE"]);

/// The `STV_` values.
pub const SYMBOL_VISIBILITIES: Names =
    Names::new(constants![STV_DEFAULT, STV_INTERNAL, STV_HIDDEN, STV_PROTECTED]);

/// All that `st_other` may hold, visibility included.
pub fn symbol_other_flags(machine: u16) -> Names {
    let specific: &[Constant] = match Machine(machine) {
        EM_AARCH64 => constants![STO_AARCH64_VARIANT_PCS = 0x80 as "VARIANT_PCS"],
        EM_RISCV => constants![STO_RISCV_VARIANT_CC = 0x80 as "VARIANT_CC"],
        EM_MIPS => constants![
            STO_MIPS_OPTIONAL = 0x4,
            STO_MIPS_PLT = 0x8,
            STO_MIPS_PIC = 0x20,
            STO_MIPS_MICROMIPS = 0x80,
            STO_MIPS_MIPS16 = 0xf0,
        ],
        _ => &[],
    };
    Names { specific, ..SYMBOL_VISIBILITIES }
}

/// The values of `st_shndx` that name no section.
pub fn special_sections(machine: u16) -> Names {
    let specific: &[Constant] = match Machine(machine) {
        EM_AMDGPU => constants![SHN_AMDGPU_LDS = SHN_AMDGPU_LDS],
        EM_MIPS => {
            constants![SHN_MIPS_ACOMMON, SHN_MIPS_TEXT, SHN_MIPS_DATA, SHN_MIPS_SCOMMON, SHN_MIPS_SUNDEFINED]
        }
        _ => &[],
    };
    let general = constants![
        SHN_UNDEF as "UND", SHN_ABS, SHN_COMMON as "COM", SHN_XINDEX, SHN_LORESERVE = 0xff00, SHN_LOPROC = 0xff00,
        SHN_HIPROC = 0xff1f, SHN_LOOS = 0xff20, SHN_HIOS = 0xff3f, SHN_HIRESERVE = 0xffff, SHN_AMDGPU_LDS = SHN_AMDGPU_LDS,
        SHN_HEXAGON_SCOMMON = 0xff00, SHN_HEXAGON_SCOMMON_1 = 0xff01, SHN_HEXAGON_SCOMMON_2 = 0xff02,
        SHN_HEXAGON_SCOMMON_4 = 0xff03, SHN_HEXAGON_SCOMMON_8 = 0xff04,
    ];
    Names { specific, general }
}
