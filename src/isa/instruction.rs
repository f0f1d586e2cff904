//! An instruction, and reading its operands from its bits.

use std::fmt;

use gfxobj_gpu::Family;

use crate::form::{Form, Mnemonic, Plan, Traits};
use crate::operand::{Kind, Modifier, Operand, SourceModifiers, Tags};
use crate::register::{File, Half, Registers, Special};
use crate::tables::{ModifierName, Role, Type};
use crate::value::{LITERAL_CODE, LITERAL64_CODE, Value};

/// The longest instruction, in 32-bit words.
pub const MAX_WORDS: usize = 5;

/// An instruction's words, padded to a power of two so that a mask keeps any index in range.
pub(crate) type Words = [u32; 8];

/// The first four words, which hold all fixed bits.
#[inline]
pub(crate) fn first_bits(&[a, b, c, d, ..]: &Words) -> u128 {
    u128::from(a) | u128::from(b) << 32 | u128::from(c) << 64 | u128::from(d) << 96
}

#[inline]
pub(crate) fn words_of(bits: u128) -> Words {
    [bits as u32, (bits >> 32) as u32, (bits >> 64) as u32, (bits >> 96) as u32, 0, 0, 0, 0]
}

/// One instruction, with every bit that it was decoded from.
#[derive(Clone, Copy)]
pub struct Instruction {
    pub(crate) words: Words,
    pub(crate) form: &'static Form,
    pub(crate) plan: &'static Plan,
    pub(crate) length: u8,
    /// Whether decoding found every operand code to be a common one, which no range is misaligned for.
    pub(crate) is_usual: bool,
    pub(crate) family: Family,
    /// How many registers a lane mask takes.
    pub(crate) mask_registers: u8,
    /// The same for an implicit VCC. They differ only if both wave sizes are switched on.
    pub(crate) vcc_registers: u8,
}

/// Which 256 registers each VGPR operand selects from on gfx1250, as `s_set_vgpr_msb` sets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VgprBanks(pub u8);

impl VgprBanks {
    /// What is added to the number of a vector register in `operand`.
    pub fn offset(self, operand: &Operand) -> u16 {
        let slot = [Tags::BANK0, Tags::BANK1, Tags::BANK2, Tags::BANK3]
            .iter()
            .rposition(|&bank| operand.tags.has(bank));
        slot.map_or(0, |slot| u16::from(self.0 >> (2 * slot) & 3) * 256)
    }
}

impl Instruction {
    /// How it is encoded.
    #[inline]
    pub fn form(&self) -> &'static Form {
        self.form
    }

    /// What it does.
    #[inline]
    pub fn mnemonic(&self) -> Mnemonic {
        self.form.mnemonic()
    }

    /// Its effects on control flow, and on registers that it does not name.
    #[inline]
    pub fn traits(&self) -> Traits {
        self.plan.traits
    }

    /// The instruction set that it belongs to.
    #[inline]
    pub fn family(&self) -> Family {
        self.family
    }

    /// The encoding, ignored bits included.
    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words[..usize::from(self.length) % self.words.len()]
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        4 * usize::from(self.length)
    }

    /// The operands that are written out, in that order.
    #[inline]
    pub fn operands(&self) -> &'static [Operand] {
        self.plan.operands()
    }

    /// The operand with this role, if it has one.
    pub fn operand(&self, role: Role) -> Option<&'static Operand> {
        self.operands().iter().find(|operand| operand.role == role)
    }

    /// The value of one of this instruction's operands.
    #[inline]
    pub fn value(&self, operand: &Operand) -> Value {
        self.read(operand).unwrap_or(Value::Off)
    }

    /// What is applied to one of this instruction's operands before it is used.
    #[inline]
    pub fn source_modifiers(&self, operand: &Operand) -> SourceModifiers {
        let words = &self.words;
        SourceModifiers {
            neg: operand.neg.is_set(words),
            abs: operand.abs.is_set(words),
            sext: operand.sext.is_set(words),
        }
    }

    /// The value of one of this instruction's modifiers.
    #[inline]
    pub fn setting(&self, modifier: &Modifier) -> u32 {
        modifier.get(&self.words)
    }

    /// The value of a modifier, if the form has it.
    pub fn modifier(&self, name: ModifierName) -> Option<u32> {
        self.plan
            .modifiers()
            .iter()
            .find(|modifier| modifier.name == name)
            .map(|modifier| self.setting(modifier))
    }

    /// Whether the form has the modifier, and it is not zero.
    pub fn is_set(&self, name: ModifierName) -> bool {
        self.modifier(name).is_some_and(|value| value != 0)
    }

    /// Whether the modifier's value changes bits that the form fixes. Never so for a decoded instruction.
    pub fn contradicts_form(&self, modifier: &Modifier) -> bool {
        modifier.get(&words_of((self.bits() ^ self.form.template()) & self.plan.mask)) != 0
    }

    /// The modifiers that the text shows, with their values.
    #[inline]
    pub fn shown_modifiers(&self) -> impl Iterator<Item = (&'static Modifier, u32)> {
        let any =
            self.plan.shows_modifiers || (self.bits() ^ self.form.template()) & self.plan.modifier_bits != 0;
        let modifiers = if any { self.plan.modifiers() } else { &[] };
        let all = modifiers.iter().map(|modifier| (modifier, self.setting(modifier)));
        all.filter(|(modifier, value)| modifier.always || *value != modifier.default.into())
    }

    /// For a direct branch, the distance in bytes from this instruction's start to its target.
    #[inline]
    pub fn branch_distance(&self) -> Option<i64> {
        let last = self.operands().last().filter(|operand| operand.kind == Kind::Branch)?;
        Some(Self::distance_for(last.field.get(&self.words) as u16))
    }

    /// The [`branch_distance`](Self::branch_distance) of a branch with this operand.
    #[inline]
    pub fn distance_for(operand: u16) -> i64 {
        4 + 4 * i64::from(operand.cast_signed())
    }

    /// The setting that this instruction leaves for the following ones, if it changes it.
    #[inline]
    pub fn sets_vgpr_banks(&self) -> Option<VgprBanks> {
        let set = self.traits().has(Traits::SETS_BANKS).then_some(VgprBanks(self.words[0] as u8));
        set.or(self.traits().has(Traits::RESETS_BANKS).then_some(VgprBanks::default()))
    }

    /// Whether any operand has a source modifier, or is moved to another register file.
    #[inline]
    pub(crate) fn has_side_bits(&self) -> bool {
        self.bits() & self.plan.side_bits != 0
    }

    /// The operand's code, from 0 for `s0` to 511 for `v255`, and how many registers it takes. The code
    /// is `NO_CODE` or more if it has none. Side bits, halves and formats are not applied.
    #[inline]
    pub(crate) fn code(&self, operand: &Operand) -> (u16, u8) {
        (
            operand.code.get(&self.words),
            if operand.registers == 0 { self.mask_registers } else { operand.registers },
        )
    }

    /// `false` if no operand has a [`misaligned_code`](Self::misaligned_code).
    #[inline]
    pub fn may_be_misaligned(&self) -> bool {
        !self.is_usual
    }

    /// The operand code of a scalar range whose low bits were dropped because it is misaligned.
    #[inline]
    pub fn misaligned_code(&self, operand: &Operand) -> Option<u32> {
        let code = operand.field.get(&self.words) * u32::from(operand.scale);
        if !matches!(operand.kind, Kind::Source | Kind::SdwaDestination)
            || code.is_multiple_of(4)
            || code >= 124
        {
            return None;
        }
        let value @ Value::Registers(_) = self.value(operand) else { return None };
        (value.code(self.family) != Some(code)).then_some(code)
    }

    /// How many registers `operand` takes. Those of an image follow from its modifiers instead.
    #[inline]
    pub fn register_count(&self, operand: &Operand) -> u8 {
        match operand.registers {
            0 => self.mask_registers,
            count if operand.tags.has(Tags::BY_FORMAT) => self.matrix_registers(operand.role, count),
            count => count,
        }
    }

    /// Formats 0 and 1 have eight bits for each element, 2 and 3 have six, and 4 has four.
    #[cold]
    fn matrix_registers(&self, role: Role, most: u8) -> u8 {
        use ModifierName::{Blgp, Cbsz, MatrixAFmt, MatrixBFmt};
        let names = if role == Role::Src0 { [Cbsz, MatrixAFmt] } else { [Blgp, MatrixBFmt] };
        match names.into_iter().find_map(|name| self.modifier(name)) {
            Some(2 | 3) => most / 4 * 3,
            Some(4) => most / 2,
            _ => most,
        }
    }

    /// The first four words, or what follows a shorter instruction in their place.
    #[inline]
    pub fn bits(&self) -> u128 {
        first_bits(&self.words)
    }

    /// `None` if the bits have no meaning.
    #[inline]
    pub(crate) fn read(&self, operand: &Operand) -> Option<Value> {
        let field = operand.field.get(&self.words);
        match operand.kind {
            Kind::Vgpr => self.vector(operand, field, self.register_count(operand)),
            Kind::Source if field >= 256 => self.vector(operand, field - 256, self.register_count(operand)),
            Kind::Source => self.scalar(operand, field * u32::from(operand.scale)),
            _ => self.read_rare(operand, field),
        }
    }

    #[inline(never)]
    fn read_rare(&self, operand: &Operand, field: u32) -> Option<Value> {
        let switch = operand.switch.get(&self.words);
        let vgpr =
            |number: u32| Value::Registers(Registers::new(File::Vgpr, number as u16, operand.registers));
        Some(match operand.kind {
            Kind::SdwaSource | Kind::SdwaDestination if switch != 0 => self.scalar(operand, field)?,
            Kind::Vcc | Kind::SdwaDestination => Value::Special(Special::VccLo, self.vcc_registers),
            Kind::DualDestination => vgpr(field << 1 | switch ^ 1),
            Kind::Export if switch == 0 => Value::Off,
            Kind::SdwaSource | Kind::Export => vgpr(field),
            Kind::ImageData => self.vector(operand, field, self.image_sizes()?.data)?,
            Kind::ImageAddress => match self.image_sizes()?.address {
                count if count == 1 || !operand.switch.exists() => {
                    Value::Registers(Registers::new(File::Vgpr, field as u16, count))
                }
                _ => Value::Scattered,
            },
            Kind::RayAddress => Value::Scattered,
            Kind::Off => Value::Off,
            Kind::Constant if operand.ty == Type::F64 => self.literal64(),
            Kind::Constant => self.literal(),
            Kind::Attribute => Value::Number(field << 2 | switch),
            _ => Value::Number(field),
        })
    }

    #[inline]
    fn vector(&self, operand: &Operand, number: u32, count: u8) -> Option<Value> {
        let mut registers = Registers::new(File::Vgpr, number as u16, count);
        if operand.half.exists() {
            registers.half = Some(if operand.half.is_set(&self.words) { Half::High } else { Half::Low });
            // In the short encodings the half is the number's top bit.
            if operand.tags.has(Tags::LOW128) {
                registers.first &= 0x7f;
            }
        } else if operand.tags.has(Tags::AGPR) || operand.switch.is_set(&self.words) {
            registers.file = File::Agpr;
            if registers.numbers().end > File::Agpr.size(self.family) {
                return None;
            }
        }
        Some(Value::Registers(registers))
    }

    #[inline]
    fn scalar(&self, operand: &Operand, code: u32) -> Option<Value> {
        match code {
            LITERAL_CODE => Some(self.literal()),
            LITERAL64_CODE if self.family >= Family::Gfx1250 => Some(self.literal64()),
            _ => Value::from_scalar_code(code as u8, self.register_count(operand), self.family),
        }
    }

    #[inline]
    fn literal_word(&self, index: usize) -> u32 {
        self.words[(usize::from(self.plan.words) + index) % self.words.len()]
    }

    #[inline]
    fn literal(&self) -> Value {
        Value::Literal(self.literal_word(0))
    }

    fn literal64(&self) -> Value {
        Value::Literal64(u64::from(self.literal_word(1)) << 32 | u64::from(self.literal_word(0)))
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} {:08x?}", self.mnemonic(), self.words())
    }
}
