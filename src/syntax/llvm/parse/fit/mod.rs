//! Tries a statement's arguments on one form.

mod modifiers;

use gfxobj_gpu::{Family, Generation, PROCESSORS};
use gfxobj_isa::{
    Addresses, Builder, Encoding, File, Form, InstructionSet, Kind, ModifierName, Operand, Registers, Role,
    SourceModifiers, Special, Tags, Traits, Type, Unencodable, Value,
};

use super::argument::{Item, Number, Statement, Written};
use super::constant::{self, Room, fits};
use crate::llvm::Spelling;
use crate::llvm::print::is_packed_sdwa;

/// No form has more operands than this.
const MOST_OPERANDS: usize = 12;

/// How closely the arguments must agree with the form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    Exact,
    /// Whatever the bits can hold.
    Encodable,
    /// Whether the form would do on the processor or in the mode that has it.
    Elsewhere,
}

/// The arguments are of the right kinds, but the form cannot hold this one.
#[derive(Clone, Copy)]
pub(super) enum Flaw {
    SecondLiteral(usize),
    /// A modifier that the form lacks, or a value that is too large.
    Modifier(usize),
    Operand(usize),
    /// A modifier's value belongs to another form of the instruction.
    FixedBits,
}

pub(super) struct Fit<'a> {
    set: &'a InstructionSet,
    statement: &'a Statement,
    strictness: Strictness,
    next: usize,
    pub form: &'static Form,
    pub builder: Builder,
    /// For each operand, the index of its argument, if it is written.
    pub arguments: [Option<u8>; MOST_OPERANDS],
    pub flaw: Option<Flaw>,
    pub is_inexact: bool,
    pub spelling: Spelling,
}

impl<'a> Fit<'a> {
    #[inline]
    pub fn new(
        set: &'a InstructionSet,
        statement: &'a Statement,
        form: &'static Form,
        strictness: Strictness,
    ) -> Self {
        let builder = set.build(form);
        Self {
            set,
            statement,
            strictness,
            next: 0,
            form,
            builder,
            arguments: [None; _],
            flaw: None,
            is_inexact: false,
            spelling: Spelling::default(),
        }
    }

    /// On failure, gives the index of the first argument that does not fit, or is missing.
    #[inline]
    pub fn run(&mut self) -> Result<(), usize> {
        let mut partner = self.form.partner();
        for (index, operand) in self.form.operands().iter().enumerate() {
            if operand.tags.has(Tags::SECOND) && partner.is_some() {
                self.expect(Item::Partner(partner.take()))?;
            }
            let at = self.next + usize::from(operand.tags.has(Tags::OPENS));
            if self.operand(operand).is_some() {
                self.arguments[index % MOST_OPERANDS] = Some(at as u8);
            } else if self.next != at || !self.may_omit(operand) {
                return Err(self.next);
            }
        }
        self.modifiers()?;
        if self.flaw.is_none() && !self.builder.is_its_form() {
            self.flaw = Some(Flaw::FixedBits);
        }
        Ok(())
    }

    #[inline]
    fn peek(&self) -> Option<Item> {
        self.statement.arguments.get(self.next).map(|argument| argument.item)
    }

    fn expect(&mut self, item: Item) -> Result<(), usize> {
        if self.peek() != Some(item) {
            return Err(self.next);
        }
        self.next += 1;
        Ok(())
    }

    fn note(&mut self, flaw: Flaw) {
        self.flaw.get_or_insert(flaw);
    }

    fn may_omit(&self, operand: &Operand) -> bool {
        match operand.kind {
            Kind::Endpgm => true,
            Kind::Hex | Kind::SignedHex => {
                operand.role == Role::Offset
                    && !self.form.operands().iter().any(|other| other.role == Role::Soffset)
            }
            Kind::Vcc if self.form.encoding() == Encoding::E32 => {
                let is_carry = self.form.operands().iter().any(|other| other.role == Role::Vdst)
                    && self.form.operands().iter().any(|other| other.role == Role::Sdst);
                !is_carry || self.set.family().generation() >= Generation::Gfx10
            }
            Kind::Vcc => {
                matches!(self.form.encoding(), Encoding::Dpp | Encoding::Dpp8 | Encoding::Sdwa)
                    && self.set.family().generation() >= Generation::Gfx10
            }
            _ => false,
        }
    }

    #[inline]
    fn operand(&mut self, operand: &Operand) -> Option<()> {
        if operand.tags.has(Tags::OPENS) {
            self.expect(Item::Open).ok()?;
        }
        match self.peek()? {
            Item::Register(value, modifiers) if operand.kind == Kind::Export => {
                self.exported(operand, value, modifiers)?
            }
            Item::Register(value, modifiers) => self.register(operand, value, modifiers)?,
            Item::Number(number, modifiers) => self.number(operand, number, modifiers)?,
            Item::Special(kind, value) if kind == operand.kind => {
                self.builder.operand(operand, Value::Number(value & operand.largest_number())).ok()?;
            }
            Item::Off if matches!(operand.kind, Kind::Off | Kind::Export) => {
                self.builder.operand(operand, Value::Off).ok()?
            }
            Item::Open => self.addresses(operand)?,
            _ => return None,
        }
        self.next += 1;
        if operand.tags.has(Tags::CLOSES) { self.expect(Item::Close).ok() } else { Some(()) }
    }

    #[inline]
    fn register(&mut self, operand: &Operand, value: Value, modifiers: SourceModifiers) -> Option<()> {
        if let Value::Registers(registers) = value
            && modifiers == SourceModifiers::default()
            && self.strictness != Strictness::Elsewhere
            && self.builder.plain_registers(operand, registers)
        {
            return Some(());
        }
        self.any_register(operand, value, modifiers)
    }

    /// Under `compr`, two operands share a field, and the first decides.
    fn exported(&mut self, operand: &Operand, value: Value, modifiers: SourceModifiers) -> Option<()> {
        let previous = self.form.operands().iter().take_while(|other| other.role != operand.role).last()?;
        let kept = self.builder.peek().value(previous);
        self.register(operand, value, modifiers)?;
        if let Value::Registers(_) = kept { self.builder.operand(previous, kept).ok() } else { Some(()) }
    }

    fn any_register(
        &mut self,
        operand: &Operand,
        mut value: Value,
        modifiers: SourceModifiers,
    ) -> Option<()> {
        let mut wanted = self.builder.peek().register_count(operand);
        let is_either = self.set.subtarget().either_wave_size && operand.tags.has(Tags::MASK);
        if is_either && matches!(value, Value::Registers(Registers { count: 1, .. }) | Value::Special(_, 1)) {
            wanted = 1;
        }
        let is_right_size = match value {
            Value::Registers(registers) => self.takes_count(operand, registers.count, wanted),
            Value::Special(Special::VccLo, count)
                if operand.kind == Kind::Vcc
                    && self.strictness == Strictness::Elsewhere
                    && (count == 2
                        || self.form.encoding() == Encoding::E32
                        || self.has_wave32_spelling()) =>
            {
                true
            }
            // Its code stands for `off`.
            Value::Special(Special::ExecHi, _) if operand.role == Role::Saddr => false,
            Value::Special(special, 0) => {
                value = Value::Special(special, wanted);
                special.spans(wanted)
            }
            Value::Special(_, count) => count == wanted,
            _ => false,
        };
        if !is_right_size || !self.allows(operand, value) {
            return None;
        }
        if let Value::Registers(registers) = value {
            if operand.reaches_agprs() && !self.agrees_on_file(operand, registers.file) {
                return None;
            }
            if operand.kind == Kind::ImageAddress {
                self.spelling.address_registers = Some(registers.count);
            }
        }
        match self.builder.operand(operand, value) {
            Ok(()) => {}
            Err(Unencodable::Parity) => self.note(Flaw::Operand(self.next)),
            Err(_) => return None,
        }
        if is_either && (operand.kind != Kind::Vcc || self.form.encoding() != Encoding::E32) {
            self.spelling.masks[usize::from(operand.tags.has(Tags::READ))] = Some(value);
        }
        self.source_modifiers(operand, modifiers)
    }

    #[inline]
    fn source_modifiers(&mut self, operand: &Operand, modifiers: SourceModifiers) -> Option<()> {
        if modifiers == SourceModifiers::default()
            || self.builder.source_modifiers(operand, modifiers).is_ok()
        {
            return Some(());
        }
        if modifiers.sext && is_packed_sdwa(operand) {
            self.spelling.lost_sext[usize::from(operand.role == Role::Src1)] = true;
            return Some(());
        }
        // Some forms can negate a source but not take its magnitude.
        (operand.offers().neg && !modifiers.sext).then(|| self.note(Flaw::Operand(self.next)))
    }

    /// The rules check the sizes that depend on modifiers.
    #[inline]
    fn takes_count(&self, operand: &Operand, count: u8, wanted: u8) -> bool {
        let image = self.builder.peek();
        match operand.kind {
            Kind::ImageData => image.image_data_sizes().contains(&count),
            Kind::ImageAddress if operand.address_slots() == 1 => image.has_image_range_of(count),
            Kind::ImageAddress => {
                count == 1
                    && self.set.family().generation() >= Generation::Gfx12
                    && image.image_address_sizes().contains(&1)
            }
            Kind::RayAddress => false,
            _ if operand.tags.has(Tags::BY_FORMAT) => [wanted, wanted / 4 * 3, wanted / 2].contains(&count),
            _ => count == wanted,
        }
    }

    #[inline]
    fn allows(&self, operand: &Operand, value: Value) -> bool {
        let family = self.set.family();
        let is_vgpr = matches!(value, Value::Registers(Registers { file: File::Vgpr, .. }));
        match (self.strictness, value) {
            (Strictness::Encodable, _) => true,
            // What a register class holds depends on this processor, whichever has the form.
            (Strictness::Elsewhere, _)
                if operand.kind == Kind::SdwaSource && family.generation() < Generation::Gfx9 =>
            {
                is_vgpr
            }
            (
                Strictness::Elsewhere,
                Value::Registers(
                    registers @ Registers { file: File::Vgpr | File::Agpr, first, count: 2.., .. },
                ),
            ) => {
                let is_even_here = family.has_unified_registers() || family >= Family::Gfx1250;
                (first % 2 == 0 || !is_even_here)
                    && operand.allows(Value::Registers(Registers { first: first & !1, ..registers }))
            }
            _ if operand.allows(value) => true,
            // The rules have messages for these.
            (_, Value::Registers(Registers { file: File::Agpr, .. })) => {
                operand.tags.has(Tags::NO_AGPR)
                    && (self.is_global_sync()
                        || self.data_operands() > 1
                            && self.form.encoding() == Encoding::Flat
                            && self.builder.peek().operand(Role::Saddr).is_none())
            }
            (_, Value::Literal(_)) => false,
            _ => {
                operand.kind == Kind::SdwaSource
                    && self.form.traits().has(Traits::RELATIVE)
                    && family.generation() >= Generation::Gfx9
            }
        }
    }

    fn has_wave32_spelling(&self) -> bool {
        PROCESSORS
            .iter()
            .any(|processor| processor.generation() >= Generation::Gfx10 && self.form.is_on(processor.family))
    }

    fn is_global_sync(&self) -> bool {
        self.builder.peek().is_set(ModifierName::Gds)
    }

    fn data_operands(&self) -> usize {
        self.form
            .operands()
            .iter()
            .filter(|operand| matches!(operand.role, Role::Vdst | Role::Data0 | Role::Data1))
            .count()
    }

    /// Whether the earlier operands that share its choice of VGPRs or AGPRs made the same one.
    fn agrees_on_file(&self, operand: &Operand, file: File) -> bool {
        let is_memory = matches!(
            self.form.encoding(),
            Encoding::Ds | Encoding::Flat | Encoding::Mubuf | Encoding::Mtbuf | Encoding::Mimg
        );
        if file == File::Agpr
            && is_memory
            && !self.is_global_sync()
            && self.data_operands() == 1
            && self.strictness != Strictness::Encodable
        {
            return self.set.family().has_unified_registers();
        }
        let mut earlier = self.form.operands().iter().take_while(|other| !std::ptr::eq(*other, operand));
        earlier.all(|other| !other.shares_file_with(operand) || !matches!(self.builder.peek().value(other), Value::Registers(registers) if registers.file != file))
    }

    #[inline]
    fn number(&mut self, operand: &Operand, number: Number, mut modifiers: SourceModifiers) -> Option<()> {
        if !matches!(operand.kind, Kind::Source | Kind::SdwaSource | Kind::Constant | Kind::Word) {
            return (modifiers == SourceModifiers::default()).then(|| self.immediate(operand, number))?;
        }
        let has_bits = operand.offers() != SourceModifiers::default();
        let folded = if has_bits { SourceModifiers::default() } else { std::mem::take(&mut modifiers) };
        let is_integer_double = operand.ty == Type::F64 && matches!(number.written, Written::Integer(_));
        if folded != SourceModifiers::default()
            && (folded.sext
                || !operand.tags.has(Tags::FLOAT)
                || operand.tags.has(Tags::NO_LITERAL)
                || is_integer_double)
        {
            return None;
        }
        let takes_symbol = operand.kind == Kind::Source
            && (matches!(operand.ty, Type::B32 | Type::F32)
                || operand.ty == Type::B64 && self.set.family() >= Family::Gfx1250);
        if matches!(number.written, Written::Symbolic(_)) && !takes_symbol {
            return None;
        }
        let room = Room {
            inline: !matches!(operand.kind, Kind::Constant | Kind::Word) && operand.ty != Type::PkRaw,
            long_literal: self.form.words() == 1,
        };
        let constant = constant::convert(number, folded, operand.ty, room, self.set.family())?;
        self.is_inexact |= constant.is_inexact;
        self.spelling.marks_literal[usize::from(operand.kind == Kind::Constant)] |= number.mark.is_some();
        let value = match (operand.kind, constant.value) {
            (Kind::Word, Value::Literal(bits)) => Value::Number(bits),
            (Kind::Constant, Value::Literal(high)) if operand.ty == Type::F64 => {
                Value::Literal64(u64::from(high) << 32)
            }
            // It shares the long literal of the instruction's constant.
            (Kind::Source, Value::Literal(high))
                if operand.ty == Type::F64 && self.builder.peek().operand(Role::Constant).is_some() =>
            {
                Value::Literal64(u64::from(high) << 32)
            }
            (_, value) => value,
        };
        if !self.allows(operand, value) {
            return None;
        }
        match self.builder.operand(operand, value) {
            Ok(()) => {}
            Err(Unencodable::SecondLiteral) => self.note(Flaw::SecondLiteral(self.next)),
            Err(_) => return None,
        }
        self.source_modifiers(operand, modifiers)
    }

    /// A number that has a field of its own.
    fn immediate(&mut self, operand: &Operand, number: Number) -> Option<()> {
        let value = match (operand.kind, number.written) {
            (Kind::Branch, Written::Symbolic(_)) => 0,
            (
                Kind::Branch | Kind::Hex | Kind::SignedHex | Kind::Small | Kind::Version,
                Written::Integer(value),
            ) => value,
            _ => return None,
        };
        self.spelling.is_negative = value < 0 && operand.bits() == 16;
        if operand.role == Role::Offset {
            if !in_range(value, operand.bits(), operand.kind == Kind::SignedHex) {
                (self.form.encoding() == Encoding::Smem).then(|| self.note(Flaw::Operand(self.next)))?;
            }
        } else if !fits(value, operand.bits()) || value < 0 && operand.tags.has(Tags::UNSIGNED) {
            return None;
        }
        self.builder.operand(operand, Value::Number(value as u32 & operand.largest_number())).ok()
    }

    /// Leaves `next` on the closing bracket.
    fn addresses(&mut self, operand: &Operand) -> Option<()> {
        let slots = operand.address_slots();
        if !matches!(operand.kind, Kind::ImageAddress | Kind::RayAddress) || slots == 1 {
            return None;
        }
        let (mut addresses, mut size) = (Addresses::default(), 0);
        self.next += 1;
        while let Some(Item::Register(value, _)) = self.peek() {
            let Value::Registers(registers @ Registers { file: File::Vgpr, half: None, .. }) = value else {
                return None;
            };
            let may_be_range = addresses.len() + 1 == slots && self.form_takes_partial_list();
            if addresses.len() == slots || registers.count > 1 && !may_be_range {
                return None;
            }
            size += registers.count;
            if operand.kind == Kind::ImageAddress && size > *self.builder.peek().image_address_sizes().end() {
                return None;
            }
            addresses.push(registers)?;
            self.next += 1;
        }
        let is_whole = match operand.kind {
            Kind::RayAddress => addresses.len() == slots,
            _ => self.builder.peek().image_address_sizes().contains(&size),
        };
        is_whole.then(|| self.builder.addresses(operand, &addresses).ok())?
    }

    fn form_takes_partial_list(&self) -> bool {
        self.set.family().generation() >= Generation::Gfx11
    }
}

#[inline]
pub(super) fn in_range(value: i64, bits: u32, is_signed: bool) -> bool {
    if is_signed {
        (-(1 << (bits - 1))..1 << (bits - 1)).contains(&value)
    } else {
        (0..1 << bits).contains(&value)
    }
}
