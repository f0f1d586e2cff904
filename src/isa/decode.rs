//! From bytes to an instruction.

use gfxobj_gpu::{Family, Subtarget, WaveSize};

use crate::form::{Form, Mnemonic};
use crate::instruction::{Instruction, Words, first_bits};
use crate::operand::{Kind, NO_CODE, Operand, Tags};
use crate::tables::{ALIASES, BUCKETS, CANDIDATES, FORMS, TRUE16, Type, WAVE32, WINDOWS, family_index};
use crate::value::{LITERAL_CODE, LITERAL64_CODE, Value};

/// For one value of the first word's top bits, the bits that select a *bucket*: the forms to try.
#[derive(Clone, Copy)]
pub struct Window {
    first: u32,
    mask: u16,
    shift: u8,
}

impl Window {
    /// How many of the first word's top bits choose a window.
    pub const PREFIX_BITS: u32 = 9;
    /// How many buckets all windows have.
    pub const BUCKETS: usize = BUCKETS.len();

    /// The bucket of an instruction with this first word.
    #[inline]
    pub fn bucket(self, word: u32) -> usize {
        self.first as usize + usize::from(word.wrapping_shr(self.shift.into()) as u16 & self.mask)
    }
}

/// The instructions of one subtarget. Cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct InstructionSet {
    subtarget: Subtarget,
    family: Family,
    windows: &'static [[u8; 4]; 512],
    /// The bits of [`Form::modes`] for this subtarget. With true16 it has the forms without halves too.
    modes: u8,
}

impl InstructionSet {
    /// Chooses the tables; nothing is built.
    pub fn new(subtarget: Subtarget) -> Self {
        let family = subtarget.family();
        let wave = if subtarget.wave_size == WaveSize::Wave32 { WAVE32 } else { 0 };
        let mode = 1 << (wave | if subtarget.true16 { TRUE16 } else { 0 });
        Self {
            subtarget,
            family,
            windows: &WINDOWS.as_chunks().0[family_index(family)],
            modes: mode | 1 << wave,
        }
    }

    /// What it was made for.
    #[inline]
    pub fn subtarget(&self) -> Subtarget {
        self.subtarget
    }

    /// That of the subtarget.
    #[inline]
    pub fn family(&self) -> Family {
        self.family
    }

    /// How many values [`kind`](Self::kind) has.
    pub const KINDS: usize = WINDOWS.len() / 512 * 4;

    /// A small number that is the same for sets with the same forms.
    #[inline]
    pub fn kind(&self) -> usize {
        4 * family_index(self.family) + self.modes.ilog2() as usize
    }

    /// Whether this subtarget has the form.
    #[inline]
    pub fn has(&self, form: &Form) -> bool {
        form.is_on(self.family) && form.modes() & self.modes != 0
    }

    /// What `name` stands for here if it is an alias, such as an instruction's name on older processors.
    /// With it comes whether the alias is for the long encoding alone.
    pub fn aliased(&self, name: Mnemonic) -> Option<(Mnemonic, bool)> {
        let from = ALIASES.partition_point(|alias| alias.name < name.0);
        let mut aliases = ALIASES[from..].iter().take_while(|alias| alias.name == name.0);
        aliases
            .find(|alias| alias.families >> family_index(self.family) & 1 != 0)
            .map(|alias| (Mnemonic(alias.mnemonic), alias.is_long))
    }

    /// The instruction at the start of `code`; `None` if there is none, or it is cut off.
    #[inline]
    pub fn decode(&self, code: &[u8]) -> Option<Instruction> {
        let words = first_words(code);
        let bits = first_bits(&words);
        for form in self.candidates(words[0]) {
            if (bits ^ form.template()) & form.plan().mask != 0 || form.modes() & self.modes == 0 {
                continue;
            }
            let mut instruction = self.instruction(form, words);
            instruction.is_usual = instruction.has_usual_operands();
            if let Some(length) =
                if instruction.is_usual { Some(instruction.length) } else { instruction.valid_length() }
                && usize::from(length) * 4 <= code.len()
            {
                instruction.length = length;
                return Some(instruction);
            }
        }
        None
    }

    /// The other forms that a decoded instruction might have if only its `kept` bits stayed, each as a mask
    /// and the bits under it.
    pub fn rivals(&self, instruction: &Instruction, kept: u128) -> impl Iterator<Item = (u128, u128)> {
        let is_possible = move |form: &&'static Form| {
            let rival = self.instruction(form, instruction.words);
            // Such as the code that marks an extension word.
            let stays_invalid = |operand: &Operand| {
                operand.kind == Kind::Source
                    && u128::from(operand.field.largest()) << operand.field.position() & !kept == 0
                    && operand.field.get(&rival.words) < 256
                    && rival.read(operand).is_none()
            };
            form.modes() & self.modes != 0
                && (rival.bits() ^ form.template()) & form.plan().mask & kept == 0
                && !rival.operands().iter().any(stays_invalid)
        };
        let earlier =
            self.candidates(instruction.words[0]).take_while(|&form| !std::ptr::eq(form, instruction.form));
        earlier.filter(is_possible).map(|form| (form.plan().mask, form.template()))
    }

    /// The window of an instruction with this first word.
    #[inline]
    pub fn window(&self, word: u32) -> Window {
        // From the top: the index of the first bucket, a shift in five bits and a width in four.
        let packed = u32::from_le_bytes(self.windows[(word >> (u32::BITS - Window::PREFIX_BITS)) as usize]);
        Window { first: packed >> 9, mask: (1 << (packed & 15)) - 1, shift: (packed >> 4 & 31) as u8 }
    }

    /// The forms that an instruction with this first word may have, in the order to try them.
    #[inline]
    fn candidates(&self, word: u32) -> impl Iterator<Item = &'static Form> {
        let candidates = &CANDIDATES[u16::from_le_bytes(BUCKETS[self.window(word).bucket(word)]).into()..];
        // Each list of candidates ends with an index that no form has.
        candidates.iter().map_while(|&index| FORMS.get(usize::from(u16::from_le_bytes(index))))
    }

    #[inline]
    pub(crate) fn instruction(&self, form: &'static Form, words: Words) -> Instruction {
        let plan = form.plan();
        let vcc_registers = if self.subtarget.wave_size == WaveSize::Wave32 { 1 } else { 2 };
        let mask_registers = if self.subtarget.either_wave_size { 2 } else { vcc_registers };
        Instruction {
            form,
            plan,
            words,
            length: plan.words,
            is_usual: false,
            family: self.family,
            mask_registers,
            vcc_registers,
        }
    }
}

/// For each operand code, the most registers that it is valid and aligned for on every processor.
static MOST_REGISTERS: [u8; 2 * NO_CODE as usize] = {
    let mut table = [0; _];
    let mut code = 0;
    while code <= NO_CODE as usize {
        table[code] = match (code, code % 4) {
            (0..88, 0) => 16,
            (0..102, 0 | 2) | (106 | 126, _) => 2,
            (0..102 | 107 | 127, _) => 1,
            (128..=208 | 240..=247 | 256.., _) => u8::MAX,
            _ => 0,
        };
        code += 1;
    }
    table
};

/// Zeroes stand for what is past the end.
#[inline]
fn first_words(code: &[u8]) -> Words {
    let bytes: [u8; size_of::<Words>()] = code.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; size_of::<Words>()];
        padded[..code.len()].copy_from_slice(code);
        padded
    });
    let words = bytes.as_chunks().0;
    std::array::from_fn(|index| u32::from_le_bytes(words[index]))
}

impl Instruction {
    /// Whether it is plain to see, without a branch on any operand, that all are valid and none is a literal.
    #[inline]
    fn has_usual_operands(&self) -> bool {
        let is_usual = |operand: &Operand| {
            let (code, count) = self.code(operand);
            MOST_REGISTERS[usize::from(code) % MOST_REGISTERS.len()] >= count
        };
        let has_agprs =
            self.has_side_bits() && self.operands().iter().any(|operand| operand.switch.is_set(&self.words));
        self.operands()
            .iter()
            .fold(!has_agprs & !self.plan.limits_modifiers, |all, operand| all & is_usual(operand))
    }

    /// The length in words with any literal, or `None` if an operand or a modifier has no meaning.
    #[inline(never)]
    pub(crate) fn valid_length(&self) -> Option<u8> {
        let mut literal_words = 0;
        for operand in self.plan.operands() {
            let code = operand.field.get(&self.words) * u32::from(operand.scale);
            let is_plain_vgpr = !operand.tags.has(Tags::AGPR) && !operand.switch.is_set(&self.words);
            match operand.kind {
                Kind::Vgpr if is_plain_vgpr => {}
                // Low scalar registers and small integers fit any operand.
                Kind::Source if is_plain_vgpr && (code >= 256 || code & 0x7f < 64) => {}
                Kind::Constant => {
                    literal_words = if operand.ty == Type::F64 { 2 } else { literal_words.max(1) }
                }
                Kind::Source if code == LITERAL_CODE => literal_words = literal_words.max(1),
                Kind::Source if code == LITERAL64_CODE && self.family >= Family::Gfx1250 => literal_words = 2,
                _ => {
                    if matches!(self.read(operand)?, Value::Literal(_) | Value::Literal64(_)) {
                        return None;
                    }
                }
            }
        }
        let beyond_limit = |modifier: &crate::Modifier| {
            modifier.most.is_some_and(|most| self.setting(modifier) > most.into())
        };
        if self.plan.limits_modifiers && self.plan.modifiers().iter().any(beyond_limit) {
            return None;
        }
        // LLVM reads a literal after two words from gfx950 on, though gfx10 is the first to run one.
        let has_room = self.plan.words == 1 || literal_words == 0 || self.family >= Family::Gfx950;
        let length = self.plan.words + literal_words;
        (has_room && usize::from(length) <= crate::MAX_WORDS).then_some(length)
    }
}
