//! From values to an instruction's bits.

use crate::decode::InstructionSet;
use crate::form::Form;
use crate::image::Addresses;
use crate::instruction::{Instruction, MAX_WORDS, words_of};
use crate::operand::{Field, Kind, Modifier, Operand, SourceModifiers, Tags};
use crate::register::{File, Half, Registers, Special};
use crate::value::Value;

/// Why a form cannot hold what it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unencodable {
    /// The operand or modifier has no bits for this value.
    Value,
    /// Another operand has a different literal, and there is room for one.
    SecondLiteral,
    /// The destinations of a dual instruction are both even or both odd.
    Parity,
    /// The values changed bits that make the instruction this form.
    Form,
}

/// An instruction under construction. What is not set keeps its default.
///
/// It takes whatever the bits can say. [`Operand::allows`] tells whether the hardware does.
#[derive(Clone)]
pub struct Builder {
    instruction: Instruction,
    literal: Option<Value>,
}

impl InstructionSet {
    /// Starts an instruction of this form.
    #[inline]
    pub fn build(&self, form: &'static Form) -> Builder {
        Builder { instruction: self.instruction(form, words_of(form.template())), literal: None }
    }
}

impl Builder {
    /// The instruction so far.
    #[inline]
    pub fn peek(&self) -> &Instruction {
        &self.instruction
    }

    /// Sets one of the form's operands. The size of a range is the form's business, not checked here.
    #[inline]
    pub fn operand(&mut self, operand: &Operand, value: Value) -> Result<(), Unencodable> {
        use Kind::*;
        let (field, switch) = match (operand.kind, value) {
            (
                Vgpr | ImageData | ImageAddress | Source,
                Value::Registers(registers @ Registers { file: File::Vgpr | File::Agpr, .. }),
            ) => {
                return self.vector(operand, registers);
            }
            (_, Value::Registers(Registers { half: Some(_), .. })) => return Err(Unencodable::Value),
            (SdwaSource, Value::Registers(Registers { file: File::Vgpr, first, .. })) => (first.into(), 0),
            (Export, Value::Registers(Registers { file: File::Vgpr, first, .. })) => (first.into(), 1),
            (DualDestination, Value::Registers(Registers { file: File::Vgpr, first, .. })) => {
                // The lowest bit belongs to the first destination.
                let is_opposite = operand.switch.get(&self.instruction.words) != u32::from(first & 1);
                return if is_opposite {
                    self.put(operand.field, u32::from(first >> 1))
                } else {
                    Err(Unencodable::Parity)
                };
            }
            (Vcc | SdwaDestination, Value::Special(Special::VccLo, _)) | (Off, Value::Off) => (0, 0),
            (Export, Value::Off) => return self.put(operand.switch, 0),
            (Source, Value::Number(code)) => return self.put(operand.field, code),
            (Constant, Value::Literal(_) | Value::Literal64(_)) => return self.literal(value),
            (Source | SdwaSource | SdwaDestination, _) => {
                let code = value.code(self.instruction.family).ok_or(Unencodable::Value)?;
                if matches!(value, Value::Literal(_) | Value::Literal64(_)) {
                    self.literal(value)?;
                }
                if code % u32::from(operand.scale) != 0 {
                    return Err(Unencodable::Value);
                }
                if operand.kind == Source {
                    return self.put(operand.field, code / u32::from(operand.scale));
                }
                (code, 1)
            }
            (Attribute, Value::Number(number)) => (number >> 2, number & 3),
            (
                Vgpr | ImageData | ImageAddress | RayAddress | DualDestination | Export | Vcc | Off
                | Constant,
                _,
            ) => {
                return Err(Unencodable::Value);
            }
            (_, Value::Number(number)) => (number, 0),
            _ => return Err(Unencodable::Value),
        };
        self.put(operand.field, field)?;
        self.put(operand.switch, switch)
    }

    /// Sets an operand, which is not set yet, to whole VGPRs or SGPRs if they plainly suit it. Otherwise does nothing.
    #[inline(always)]
    pub fn plain_registers(&mut self, operand: &Operand, registers: Registers) -> bool {
        let is_vector = registers.file == File::Vgpr;
        let code = registers.first + if is_vector { 256 } else { 0 };
        let unless = Value::Registers(registers).forbidding_tags() | Tags::BY_FORMAT;
        let suits = (is_vector | (registers.file == File::Sgpr))
            & (code.wrapping_sub(operand.code.first) <= operand.code.mask)
            & (operand.scale == 1)
            & (registers.count == operand.registers)
            & registers.half.is_none()
            & !operand.half.exists()
            & !operand.tags.has(unless)
            && !(operand.switch.exists() && operand.switch.is_set(&self.instruction.words));
        if suits {
            operand.code.add(&mut self.instruction.words, code);
        }
        suits
    }

    /// Sets a scattered image address.
    pub fn addresses(&mut self, operand: &Operand, addresses: &Addresses) -> Result<(), Unencodable> {
        if addresses.len() > operand.address_slots() {
            return Err(Unencodable::Value);
        }
        let fields = std::iter::once(operand.field).chain(operand.switch.bytes());
        fields
            .zip(addresses.iter())
            .try_for_each(|(field, registers)| self.put(field, registers.first.into()))
    }

    /// Sets an operand's negation, absolute value and sign extension.
    #[inline]
    pub fn source_modifiers(
        &mut self,
        operand: &Operand,
        modifiers: SourceModifiers,
    ) -> Result<(), Unencodable> {
        self.put(operand.neg, modifiers.neg.into())?;
        self.put(operand.abs, modifiers.abs.into())?;
        self.put(operand.sext, modifiers.sext.into())
    }

    /// Sets one of the form's modifiers.
    #[inline]
    pub fn modifier(&mut self, modifier: &Modifier, value: u32) -> Result<(), Unencodable> {
        self.modifier_loosely(modifier, value);
        if self.instruction.setting(modifier) == value { Ok(()) } else { Err(Unencodable::Value) }
    }

    /// Sets as much of `value` as the modifier has bits for.
    #[inline]
    pub fn modifier_loosely(&mut self, modifier: &Modifier, value: u32) {
        modifier.put(&mut self.instruction.words, value);
    }

    /// Flips bits that the values do not decide, as [`InstructionSet::stray_bits`] gives them.
    pub fn stray_bits(&mut self, stray: [u32; MAX_WORDS]) {
        for (word, flipped) in self.instruction.words.iter_mut().zip(stray) {
            *word ^= flipped;
        }
    }

    /// Whether the fixed bits are still the form's.
    #[inline]
    pub fn is_its_form(&self) -> bool {
        (self.instruction.bits() ^ self.instruction.form.template()) & self.instruction.plan.mask == 0
    }

    /// The instruction, unless its values do not go together.
    #[inline]
    pub fn finish(self) -> Result<Instruction, Unencodable> {
        if self.is_its_form() { Ok(self.instruction) } else { Err(Unencodable::Form) }
    }

    #[inline]
    fn vector(&mut self, operand: &Operand, registers: Registers) -> Result<(), Unencodable> {
        let is_agpr = registers.file == File::Agpr;
        let limit = if registers.half.is_some() && operand.tags.has(Tags::LOW128) { 128 } else { 256 };
        if registers.half.is_some() != operand.half.exists() || registers.first >= limit {
            return Err(Unencodable::Value);
        }
        self.put(
            operand.field,
            u32::from(registers.first) + if operand.kind == Kind::Source { 256 } else { 0 },
        )?;
        self.put(operand.half, (registers.half == Some(Half::High)).into())?;
        match (operand.tags.has(Tags::AGPR), operand.kind) {
            (true, _) | (_, Kind::ImageAddress) if is_agpr == operand.tags.has(Tags::AGPR) => Ok(()),
            (true, _) | (_, Kind::ImageAddress) => Err(Unencodable::Value),
            _ => self.put(operand.switch, is_agpr.into()),
        }
    }

    /// A short literal may share the low word of a long one.
    fn literal(&mut self, value: Value) -> Result<(), Unencodable> {
        let literal = match (self.literal.unwrap_or(value), value) {
            (earlier, value) if earlier == value => value,
            (long @ Value::Literal64(bits), Value::Literal(low))
            | (Value::Literal(low), long @ Value::Literal64(bits))
                if bits as u32 == low =>
            {
                long
            }
            _ => return Err(Unencodable::SecondLiteral),
        };
        let (bits, words) = match literal {
            Value::Literal64(bits) => (bits, 2),
            Value::Literal(bits) => (bits.into(), 1),
            _ => return Err(Unencodable::Value),
        };
        let Instruction { words: all, plan, length, .. } = &mut self.instruction;
        all[plan.words.into()..][..2].copy_from_slice(&[bits as u32, (bits >> 32) as u32]);
        *length = plan.words + words;
        self.literal = Some(literal);
        Ok(())
    }

    #[inline]
    fn put(&mut self, field: Field, value: u32) -> Result<(), Unencodable> {
        if value > field.largest() {
            return Err(Unencodable::Value);
        }
        field.put(&mut self.instruction.words, value);
        Ok(())
    }
}

impl InstructionSet {
    /// Encodes what `instruction` means, from its values alone: ignored bits get their usual values.
    pub fn rebuild(&self, instruction: &Instruction) -> Result<Builder, Unencodable> {
        self.rebuild_with(instruction, |_, value| value)
    }

    /// As [`rebuild`](Self::rebuild), with each operand's value passed through `change`.
    pub fn rebuild_with(
        &self,
        instruction: &Instruction,
        change: impl Fn(&Operand, Value) -> Value,
    ) -> Result<Builder, Unencodable> {
        let mut builder = self.build(instruction.form);
        for modifier in instruction.form.modifiers() {
            builder.modifier(modifier, instruction.setting(modifier))?;
        }
        for operand in instruction.operands() {
            match instruction.value(operand) {
                Value::Scattered => builder.addresses(operand, &instruction.addresses(operand))?,
                value => builder.operand(operand, change(operand, value))?,
            }
            builder.source_modifiers(operand, instruction.source_modifiers(operand))?;
        }
        Ok(builder)
    }

    /// The instruction as an assembler would encode its text.
    pub fn canonical(&self, instruction: &Instruction) -> Instruction {
        self.rebuild(instruction).and_then(Builder::finish).unwrap_or(*instruction)
    }

    /// The bits in which `instruction` differs from its canonical encoding.
    pub fn stray_bits(&self, instruction: &Instruction) -> [u32; MAX_WORDS] {
        let canonical = self.canonical(instruction);
        let is_own = |index| index < instruction.form.words();
        std::array::from_fn(
            |index| if is_own(index) { instruction.words[index] ^ canonical.words[index] } else { 0 },
        )
    }
}
