//! Relocation types. The `object` crate names those of the host machines.

use object::elf::{EM_386, EM_AARCH64, EM_AMDGPU, Machine, RelocationType, machine_names};

use crate::Names;

/// No machine's types reach this far.
const TYPE_LIMIT: u32 = 2048;

/// The `R_AMDGPU_` types.
pub const AMDGPU_RELOCATIONS: Names = Names::new(constants! {
    R_AMDGPU_NONE = 0, R_AMDGPU_ABS32_LO = 1, R_AMDGPU_ABS32_HI = 2, R_AMDGPU_ABS64 = 3, R_AMDGPU_REL32 = 4,
    R_AMDGPU_REL64 = 5, R_AMDGPU_ABS32 = 6, R_AMDGPU_GOTPCREL = 7, R_AMDGPU_GOTPCREL32_LO = 8,
    R_AMDGPU_GOTPCREL32_HI = 9, R_AMDGPU_REL32_LO = 10, R_AMDGPU_REL32_HI = 11, R_AMDGPU_RELATIVE64 = 13,
    R_AMDGPU_REL16 = 14,
});

/// What the `object` crate lacks or spells otherwise.
fn own_names(machine: u16) -> Names {
    match Machine(machine) {
        EM_AMDGPU => AMDGPU_RELOCATIONS,
        EM_386 => Names::new(constants![R_386_JUMP_SLOT = 7]),
        EM_AARCH64 => Names::new(constants![
            R_AARCH64_TLS_DTPMOD64 = 1028,
            R_AARCH64_TLS_DTPREL64 = 1029,
            R_AARCH64_TLS_TPREL64 = 1030,
        ]),
        _ => Names::new(&[]),
    }
}

/// The name of a machine's relocation type.
pub fn relocation_name(machine: u16, kind: u32) -> Option<&'static str> {
    own_names(machine)
        .name(kind.into())
        .or_else(|| machine_names(Machine(machine)).r.name(RelocationType(kind)))
}

/// The relocation type that a name stands for on a machine.
pub fn relocation_type(machine: u16, name: &str) -> Option<u32> {
    let own = own_names(machine).value(name).map(|kind| kind as u32);
    own.or_else(|| (0..TYPE_LIMIT).find(|&kind| relocation_name(machine, kind) == Some(name)))
}
