//! What one instruction reads and writes.

use gfxobj_gpu::Generation;

use crate::form::Traits;
use crate::instruction::{Instruction, VgprBanks};
use crate::operand::{Kind, Operand, Tags};
use crate::register::{File, Half, Registers, Special};
use crate::tables::{Encoding, ModifierName, Role, Type};
use crate::value::Value;

/// One use of registers by an instruction. A destination that is also read, as in `v_fmac_f32`, has two.
///
/// A vector instruction writes only the lanes that EXEC enables. It is listed as reading EXEC, and its
/// [`Action`] speaks of those lanes. Under [`Traits::RELATIVE`], M0 is added to the numbers given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// Which registers.
    pub storage: Storage,
    /// What is done to them.
    pub action: Action,
    /// The operand that names the registers; `None` if the instruction uses them without naming them.
    pub role: Option<Role>,
}

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// With a [`Half`] if only those sixteen bits are used, however the instruction says so.
    Registers(Registers),
    /// A named register or SCC, and how many registers that is: two for all of VCC or EXEC.
    Special(Special, u8),
}

/// What an instruction does to a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Uses the value.
    Read,
    /// Replaces the value.
    Write,
    /// Replaces some bits or lanes and keeps the rest, as `v_writelane_b32` and most DPP do.
    PartialWrite,
}

const MESSAGE_DEALLOC_VGPRS: u32 = 3;
const SDWA_WHOLE: u32 = 6;
const SDWA_PRESERVE: u32 = 2;

impl Instruction {
    /// Every register that the instruction reads, then every one that it writes.
    ///
    /// `banks` is what `s_set_vgpr_msb` last set on gfx1250, and the default everywhere else.
    pub fn accesses(&self, banks: VgprBanks) -> Vec<Access> {
        let mut accesses = Vec::new();
        self.for_each_access(banks, |access| accesses.push(access));
        accesses.sort_by_key(|access| access.action != Action::Read);
        accesses
    }

    /// As [`accesses`](Self::accesses), in no set order and without allocating.
    #[inline]
    pub fn for_each_access(&self, banks: VgprBanks, mut visit: impl FnMut(Access)) {
        for operand in self.operands().iter().filter(|operand| operand.tags.has(Tags::READ | Tags::WRITE)) {
            let role = Some(operand.role);
            let merges = operand.tags.has(Tags::WRITE) && self.traits().has(Traits::MERGES);
            self.for_each_storage(operand, banks, |storage| {
                if operand.tags.has(Tags::READ) && !merges {
                    visit(Access { storage: self.part_read(operand, storage), action: Action::Read, role });
                }
                if operand.tags.has(Tags::WRITE) && !self.withholds_result(operand) {
                    let (storage, action) = self.part_written(operand, storage);
                    visit(Access { storage, action, role });
                }
            });
        }
        let (traits, mask) = (self.traits(), self.mask_registers);
        for (happens, special, count, action) in [
            (traits.has(Traits::READS_EXEC) || self.obeys_exec(), Special::ExecLo, mask, Action::Read),
            (traits.has(Traits::READS_VCC), Special::VccLo, mask, Action::Read),
            (traits.has(Traits::READS_SCC), Special::Scc, 1, Action::Read),
            (self.reads_m0(), Special::M0, 1, Action::Read),
            (traits.has(Traits::WRITES_EXEC), Special::ExecLo, mask, Action::Write),
            (traits.has(Traits::WRITES_SCC), Special::Scc, 1, Action::Write),
            (traits.has(Traits::WRITES_M0), Special::M0, 1, Action::Write),
        ] {
            if happens {
                visit(Access { storage: Storage::Special(special, count), action, role: None });
            }
        }
    }

    /// The registers that an operand names, whatever part of them is used.
    #[inline]
    pub fn for_each_storage(&self, operand: &Operand, banks: VgprBanks, mut visit: impl FnMut(Storage)) {
        match self.value(operand) {
            Value::Registers(mut registers) => {
                if banks.0 != 0 && registers.file == File::Vgpr {
                    registers.first += banks.offset(operand);
                }
                visit(Storage::Registers(registers));
            }
            Value::Scattered => {
                self.addresses(operand).iter().copied().map(Storage::Registers).for_each(visit)
            }
            Value::Special(Special::Vccz, _) => visit(Storage::Special(Special::VccLo, self.mask_registers)),
            Value::Special(Special::Execz, _) => {
                visit(Storage::Special(Special::ExecLo, self.mask_registers))
            }
            Value::Special(Special::Scc, _) => visit(Storage::Special(Special::Scc, 1)),
            Value::Special(Special::LdsDirect, _) => visit(Storage::Special(Special::M0, 1)),
            Value::Special(special, count) if !special.is_constant() => {
                visit(Storage::Special(special, count))
            }
            _ => {}
        }
    }

    /// Whether it runs on the scalar unit, once for the whole wave.
    #[inline]
    pub fn is_scalar(&self) -> bool {
        use Encoding::*;
        matches!(self.plan.encoding, Sop1 | Sop2 | Sopc | Sopk | Sopp | Smem | Smrd)
    }

    /// Whether its vector sources may come from lanes that EXEC disables.
    pub fn reads_inactive_lanes(&self) -> bool {
        let traits = self.traits();
        traits.has(Traits::CROSS_LANE) && !traits.has(Traits::READS_EXEC) || self.is_set(ModifierName::Fi)
    }

    /// Whether EXEC chooses its lanes. `v_readlane_b32` and `v_writelane_b32` name theirs instead.
    pub fn obeys_exec(&self) -> bool {
        let names_lane = || {
            self.operand(Role::Src2).is_none()
                && self.operand(Role::Src1).is_some_and(|lane| lane.tags.has(Tags::NO_VGPR))
        };
        !(self.is_scalar() || self.traits().has(Traits::CROSS_LANE) && names_lane())
    }

    fn reads_m0(&self) -> bool {
        let has_no_payload = |message: &Operand| {
            message.kind == Kind::Message
                && self.family.generation() >= Generation::Gfx11
                && self.value(message) == Value::Number(MESSAGE_DEALLOC_VGPRS)
        };
        self.traits().has(Traits::READS_M0) && !self.operands().iter().any(has_no_payload)
            || match self.plan.encoding {
                // Before gfx9, M0 bounds every LDS address.
                Encoding::Ds if self.family.generation() < Generation::Gfx9 => {
                    self.traits().has(Traits::LOAD | Traits::STORE | Traits::ATOMIC)
                }
                Encoding::Ds => self.is_set(ModifierName::Gds),
                Encoding::Mubuf | Encoding::Flat => self.is_set(ModifierName::Lds),
                _ => false,
            }
    }

    /// An atomic puts the old value in its data registers only if its cache policy asks for that.
    fn withholds_result(&self, operand: &Operand) -> bool {
        self.traits().has(Traits::ATOMIC)
            && matches!(operand.role, Role::Data0 | Role::Sdata)
            && !self.is_set(ModifierName::Glc)
            && !self.is_set(ModifierName::Sc0)
            && self.modifier(ModifierName::Th).is_none_or(|hint| hint & 1 == 0)
    }

    fn half_by_trait(&self) -> Option<Half> {
        let low = self.traits().has(Traits::LOW_HALF).then_some(Half::Low);
        low.or(self.traits().has(Traits::HIGH_HALF).then_some(Half::High))
    }

    fn part_read(&self, operand: &Operand, storage: Storage) -> Storage {
        let Storage::Registers(mut registers @ Registers { half: None, .. }) = storage else {
            return storage;
        };
        let source = [Role::Src0, Role::Src1, Role::Src2].iter().position(|&role| role == operand.role);
        let bit = |name| Some(self.modifier(name)? >> source? & 1);
        let half_of = |bit| if bit == 0 { Half::Low } else { Half::High };
        let half = match (self.plan.encoding, source) {
            (Encoding::Sdwa, Some(index @ 0..2)) => {
                match self.modifier([ModifierName::Src0Sel, ModifierName::Src1Sel][index]) {
                    Some(0 | 1 | 4) => Some(Half::Low),
                    Some(2 | 3 | 5) => Some(Half::High),
                    _ => operand.tags.has(Tags::HALF).then_some(Half::Low),
                }
            }
            (Encoding::Vop3p | Encoding::E64Dpp | Encoding::E64Dpp8, _)
                if self.modifier(ModifierName::OpSelHi).is_some() =>
            {
                let (low, high) = (bit(ModifierName::OpSel), bit(ModifierName::OpSelHi));
                match (operand.ty, low.filter(|_| low == high)) {
                    (Type::PkF32, Some(chosen)) if registers.count == 2 => {
                        registers = Registers::new(registers.file, registers.first + chosen as u16, 1);
                        None
                    }
                    // Mixed precision: `op_sel_hi` says that the source is a half, and `op_sel` which.
                    (Type::F16 | Type::Bf16, _) => low.filter(|_| high == Some(1)).map(half_of),
                    _ => None,
                }
            }
            (_, Some(_)) if operand.tags.has(Tags::HALF) => {
                Some(half_of(bit(ModifierName::OpSel).unwrap_or(0)))
            }
            _ if operand.role == Role::Data0 => self.half_by_trait(),
            _ => None,
        };
        let has_halves = registers.count == 1 && matches!(registers.file, File::Vgpr | File::Agpr);
        Storage::Registers(Registers { half: half.filter(|_| has_halves), ..registers })
    }

    fn part_written(&self, operand: &Operand, storage: Storage) -> (Storage, Action) {
        let Storage::Registers(mut registers @ Registers { file: File::Vgpr | File::Agpr, .. }) = storage
        else {
            return (storage, Action::Write);
        };
        if registers.half.is_none() && registers.count == 1 {
            registers.half = self.half_by_trait().or_else(|| self.result_half(operand));
        }
        let is_partial = match self.plan.encoding {
            Encoding::Sdwa => self.sdwa_destination() < 4,
            // A lane whose source is disabled or out of range keeps its value, unless it is given zero.
            Encoding::Dpp | Encoding::E64Dpp => {
                !self.is_set(ModifierName::BoundCtrl)
                    || [ModifierName::RowMask, ModifierName::BankMask].map(|name| self.modifier(name))
                        != [Some(15); 2]
            }
            _ => false,
        };
        let merges = self.traits().has(Traits::MERGES) && registers.half.is_none();
        (
            Storage::Registers(registers),
            if is_partial || merges { Action::PartialWrite } else { Action::Write },
        )
    }

    /// The half that a 16-bit result goes to, if the other half is kept and not zeroed.
    fn result_half(&self, operand: &Operand) -> Option<Half> {
        if self.plan.encoding == Encoding::Sdwa {
            return [(4, Half::Low), (5, Half::High)]
                .into_iter()
                .find_map(|(selector, half)| (self.sdwa_destination() == selector).then_some(half));
        }
        if !operand.tags.has(Tags::HALF) {
            return None;
        }
        // The destination's bit is the last of the list.
        match self.plan.modifiers().iter().find(|modifier| modifier.name == ModifierName::OpSel) {
            Some(list) if self.setting(list) >> (list.bits() - 1) == 1 => Some(Half::High),
            Some(_) => Some(Half::Low),
            None => (self.family.generation() >= Generation::Gfx10).then_some(Half::Low),
        }
    }

    /// The selector of the part that changes: bytes 0 to 3, the two halves, or the whole.
    fn sdwa_destination(&self) -> u32 {
        let is_kept = self.modifier(ModifierName::DstUnused) == Some(SDWA_PRESERVE);
        self.modifier(ModifierName::DstSel).filter(|_| is_kept).unwrap_or(SDWA_WHOLE)
    }
}

#[cfg(test)]
mod tests {
    use gfxobj_gpu::{Processor, Subtarget};

    use super::*;
    use crate::InstructionSet;

    fn spell(access: &Access) -> String {
        let (name, count) = match access.storage {
            Storage::Registers(Registers { file, first, count, half }) => {
                let half = half.map(|half| format!(".{half:?}")).unwrap_or_default();
                (format!("{}{first}{half}", if file == File::Vgpr { 'v' } else { 's' }), count)
            }
            Storage::Special(special, count) => (format!("{special:?}"), count),
        };
        let part = if access.action == Action::PartialWrite { "part:" } else { "" };
        if count == 1 { format!("{part}{name}") } else { format!("{part}{name}*{count}") }
    }

    #[test]
    fn implicit_operands_and_partial_writes() {
        for (processor, bits, expected) in [
            // s_mulk_i32 s1, 3
            ("gfx900", 0xb7810003, "s1 > s1"),
            // s_addc_u32 s0, s1, 1
            ("gfx900", 0x82008101, "s1 Scc > s0 Scc"),
            // s_and_saveexec_b64 s[0:1], vcc
            ("gfx900", 0xbe80206a, "VccLo*2 ExecLo*2 > s0*2 ExecLo*2 Scc"),
            // v_fmac_f32 v0, v1, v2
            ("gfx1030", 0x56000501, "v0 v1 v2 ExecLo > v0"),
            // v_cmpx_eq_u32 v1, v2
            ("gfx1030", 0x7da40501, "v1 v2 ExecLo > ExecLo"),
            // v_readlane_b32 s0, v1, 2
            ("gfx900", 0x10501d2890000, "v1 > s0"),
            // ds_read_b32 v0, v1
            ("gfx803", 0x1d86c0000, "v1 ExecLo*2 M0 > v0"),
            // ds_read_b32 v0, v1
            ("gfx900", 0x1d86c0000, "v1 ExecLo*2 > v0"),
            // v_mov_b32 v0, v1 row_shl:1
            ("gfx1030", 0xff0101017e0002fa, "v1 ExecLo > part:v0"),
            // v_mov_b32 v0, v1 row_shl:1 bound_ctrl:1
            ("gfx1030", 0xff0901017e0002fa, "v1 ExecLo > v0"),
            // v_mov_b32 v0, v1 dst_sel:WORD_1 src0_sel:BYTE_0
            ("gfx1030", 0x15017e0002f9, "v1.Low ExecLo > v0.High"),
            // v_mov_b32 v0, v1 dst_sel:BYTE_1
            ("gfx1030", 0x611017e0002f9, "v1 ExecLo > part:v0"),
            // v_mov_b32 v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD
            ("gfx1030", 0x601017e0002f9, "v1 ExecLo > v0"),
            // v_add_f16 v0, v1, s2
            ("gfx900", 0x501d11f0000, "v1.Low s2 ExecLo*2 > v0"),
            // v_add_f16 v0, v1, s2
            ("gfx1030", 0x501d5320000, "v1.Low s2 ExecLo > v0.Low"),
            // v_pk_mul_f32 v[0:1], v[2:3], s[4:5] op_sel_hi:[1,0]
            ("gfx90a", 0x8000902d3b14000, "v2*2 s4 ExecLo*2 > v0*2"),
            // image_atomic_add v0, v1, s[0:7] dmask:1 unorm
            ("gfx900", 0x1f0481100, "v0 v1 s0*8 ExecLo*2 >"),
        ] {
            let set = InstructionSet::new(Subtarget::for_disassembly(Processor::by_name(processor).unwrap()));
            let accesses = set.decode(&u64::to_le_bytes(bits)).unwrap().accesses(VgprBanks::default());
            let mut words: Vec<_> = accesses.iter().map(spell).collect();
            words.insert(accesses.partition_point(|access| access.action == Action::Read), ">".into());
            assert_eq!(words.join(" "), expected, "{processor} {bits:#x}");
        }
    }
}
