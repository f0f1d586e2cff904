//! Rules of vector arithmetic.

use arrayvec::ArrayVec;
use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{
    Encoding, File, Half, Kind, ModifierName, Operand, Registers, Role, Special, Tags, Traits, Type, Value,
};

use super::{Review, forbid};
use crate::SyntaxError;
use crate::llvm::names;
use crate::llvm::parse::Parse;
use crate::llvm::parse::argument::{Argument, Item};

impl Review<'_> {
    #[inline]
    pub(super) fn vector(&self) -> Parse<()> {
        if self.is_plainly_right() {
            return Ok(());
        }
        self.lds_direct()?;
        self.halves()?;
        self.literals()?;
        self.constant_bus()?;
        self.dual()?;
        self.forbid_unheld(ModifierName::Clamp, "integer clamping is not supported on this GPU")?;
        self.lists()?;
        self.dpp()?;
        self.relative_source()?;
        self.whole_accumulator()?;
        self.matrix()?;
        forbid(
            self.unheld_operand().is_some() && self.instruction.operand(Role::Sdst).is_some(),
            self.start(),
            "ABS not allowed in VOP3B instructions",
        )
    }

    /// Most instructions have only registers and inline constants, and too few scalar ones to break a rule.
    #[inline]
    fn is_plainly_right(&self) -> bool {
        let (arguments, operands) = (&self.statement.arguments, self.instruction.operands());
        let special =
            Traits::MATRIX | Traits::RELATIVE | Traits::READS_VCC | Traits::READS_M0 | Traits::SHIFT64;
        let is_old = self.set.family().generation() < Generation::Gfx10;
        let has_literal = self.instruction.words().len() > self.instruction.form().words();
        let mut scalars = 0;
        for (argument, operand) in arguments.iter().zip(operands) {
            match argument.item {
                Item::Register(Value::Registers(Registers { file: File::Vgpr, .. }), _) => {}
                Item::Number(..) => scalars += usize::from(has_literal),
                Item::Register(
                    Value::Registers(Registers { file: File::Sgpr, .. }) | Value::Special(Special::VccLo, _),
                    _,
                ) => scalars += usize::from(operand.tags.has(Tags::READ)),
                _ => return false,
            }
        }
        let is_simple = match self.instruction.form().encoding() {
            Encoding::E32 => true,
            Encoding::E64 => !has_literal || !is_old && self.instruction.words().len() == 3,
            _ => false,
        };
        is_simple
            && arguments.len() == operands.len()
            && self.fit.flaw.is_none()
            && !self.has(special)
            && scalars <= if is_old { 1 } else { 2 }
    }

    fn sources(&self) -> impl Iterator<Item = (&'static Operand, &Argument)> {
        self.written_operands().filter(|(operand, _)| !matches!(operand.role, Role::Vdst | Role::Sdst))
    }

    fn lds_direct(&self) -> Parse<()> {
        let is_direct = |(_, argument): &(_, &Argument)| {
            matches!(argument.item, Item::Register(Value::Special(Special::LdsDirect, _), _))
        };
        for (operand, &Argument { position, .. }) in self.sources().filter(is_direct) {
            let family = self.set.family();
            forbid(
                family.has_unified_registers() || family >= Family::Gfx1100,
                position,
                "lds_direct is not supported on this GPU",
            )?;
            let is_sdwa = self.instruction.form().encoding() == Encoding::Sdwa;
            forbid(
                is_sdwa || self.has(Traits::REVERSED),
                position,
                "lds_direct cannot be used with this instruction",
            )?;
            forbid(operand.role != Role::Src0, position, "lds_direct may be used as src0 only")?;
        }
        Ok(())
    }

    /// An `op_sel` that selects anything must agree with each `.l` and `.h`.
    fn halves(&self) -> Parse<()> {
        let Some((list @ 1.., position)) = self.statement.modifier(ModifierName::OpSel) else {
            return Ok(());
        };
        let last = self
            .instruction
            .form()
            .modifiers()
            .iter()
            .find(|modifier| modifier.name == ModifierName::OpSel)
            .map_or(0, |list| list.bits() - 1);
        for (operand, argument) in self.written_operands() {
            if let Item::Register(Value::Registers(Registers { half: Some(half), .. }), _) = argument.item {
                let bit = [Role::Src0, Role::Src1, Role::Src2]
                    .iter()
                    .position(|&role| role == operand.role)
                    .map_or(last, |index| index as u32);
                forbid(
                    (list >> bit & 1 != 0) != (half == Half::High),
                    position,
                    "op_sel operand conflicts with 16-bit operand suffix",
                )?;
            }
        }
        Ok(())
    }

    fn literals(&self) -> Parse<()> {
        if self.instruction.form().words() > 1
            && self.instruction.words().len() > self.instruction.form().words()
        {
            for (operand, argument) in self.sources().filter(|(operand, _)| self.is_literal(operand)) {
                forbid(
                    self.set.family().generation() < Generation::Gfx10,
                    argument.position,
                    "literal operands are not supported",
                )?;
                forbid(
                    matches!(self.instruction.value(operand), Value::Literal64(_)),
                    argument.position,
                    "invalid operand for instruction",
                )?;
            }
        }
        self.one_literal()
    }

    /// Scalar registers and literals reach the vector unit over a bus that carries one value, or two.
    fn constant_bus(&self) -> Parse<()> {
        let encoding = self.instruction.form().encoding();
        let is_old = self.set.family().generation() < Generation::Gfx10;
        let limit = if is_old || self.has(Traits::SHIFT64) { 1 } else { 2 };
        let mut carried = ArrayVec::<Value, 8>::new();
        let selects = |operand: &Operand| operand.kind == Kind::Vcc && operand.tags.has(Tags::READ);
        if self.has(Traits::READS_VCC) && encoding != Encoding::Vopd3
            || self.instruction.operands().iter().any(selects)
        {
            carried.push(Value::Special(Special::VccLo, 2));
        } else if self.has(Traits::READS_M0) {
            carried.push(Value::Special(Special::M0, 1));
        }
        let constant = self.sources().filter(|(operand, _)| operand.kind == Kind::Constant);
        for (operand, argument) in
            constant.chain(self.sources().filter(|(operand, _)| operand.kind != Kind::Vcc))
        {
            let value = match self.instruction.value(operand) {
                Value::Registers(Registers { file: File::Vgpr | File::Agpr, .. })
                | Value::Special(Special::Null | Special::LdsDirect, _) => continue,
                // The lane that is written may be chosen by M0 beside the bus.
                Value::Special(Special::M0, _)
                    if self.has(Traits::CROSS_LANE) && is_old && operand.role == Role::Src1 =>
                {
                    continue;
                }
                Value::Special(special, _) if special.is_constant() => Value::Special(special, 1),
                value @ (Value::Registers(_) | Value::Special(..)) => value,
                // The same literal counts twice if it is read in two sizes.
                Value::Literal(_) | Value::Literal64(_) => {
                    Value::Number(u32::from(self.instruction.register_count(operand)).max(1))
                }
                _ => continue,
            };
            if !carried.contains(&value) {
                forbid(
                    carried.len() >= limit,
                    argument.position,
                    "invalid operand (violates constant bus restrictions)",
                )?;
                carried.push(value);
            }
        }
        Ok(())
    }

    /// A list may not set a bit that the instruction has no use for.
    fn lists(&self) -> Parse<()> {
        use ModifierName::{NegHi, NegLo, OpSel, OpSelHi};
        for name in [OpSel, OpSelHi, NegLo, NegHi] {
            let Some((written, position)) = self.statement.modifier(name) else { continue };
            let Some(modifier) =
                self.instruction.form().modifiers().iter().find(|modifier| modifier.name == name)
            else {
                continue;
            };
            let is_lost = written as u32 & !self.instruction.setting(modifier) != 0;
            let is_checked =
                name == OpSel && (self.has(Traits::CROSS_LANE) || self.has(Traits::STRICT_OPSEL));
            // On gfx942 and gfx950 a dot product must leave both selections as they are.
            let is_hazard = self.has(Traits::FIXED_SELECTION)
                && matches!(name, OpSel | OpSelHi)
                && self.instruction.setting(modifier) != modifier.default.into();
            if is_hazard || is_lost && is_checked || self.instruction.contradicts_form(modifier) {
                return Err(SyntaxError::new(position, format!("invalid {} operand", name.name())));
            }
        }
        // From gfx12 on, packed 32-bit arithmetic reads only the first register of a scalar pair.
        for (index, (operand, _)) in
            self.sources().enumerate().filter(|_| self.set.family() >= Family::Gfx1200)
        {
            let is_scalar = matches!(
                self.instruction.value(operand),
                Value::Special(..) | Value::Registers(Registers { file: File::Sgpr | File::Ttmp, .. })
            );
            let selects_high = || {
                [OpSel, OpSelHi]
                    .into_iter()
                    .any(|name| self.instruction.modifier(name).is_some_and(|list| list >> index & 1 != 0))
            };
            forbid(
                operand.ty == Type::PkF32 && is_scalar && selects_high(),
                self.statement.place_of(OpSel),
                "invalid op_sel operand",
            )?;
        }
        Ok(())
    }

    fn dpp(&self) -> Parse<()> {
        // Before gfx90a, DPP moves 32 bits alone.
        if self.set.family() < Family::Gfx90a && self.instruction.form().encoding() == Encoding::Dpp {
            let wide = self.written_operands().filter(|(operand, _)| operand.tags.has(Tags::WIDE)).last();
            wide.map_or(Ok(()), |(_, argument)| {
                forbid(true, argument.position, "invalid operand for instruction")
            })?;
        }
        if let Some((control, position)) = self.statement.modifier(ModifierName::DppCtrl)
            && names::is_double_precision_dpp(&self.instruction)
            && !names::ROW_BROADCAST.contains(&(control as u32))
        {
            let only = if self.set.family() >= Family::Gfx1200 { "row_share" } else { "row_newbcast" };
            return Err(SyntaxError::new(position, format!("DP ALU dpp only supports {only}")));
        }
        let is_dpp = matches!(self.instruction.form().encoding(), Encoding::E64Dpp | Encoding::E64Dpp8);
        let Some((operand, argument)) = self.written(Role::Src1).filter(|_| is_dpp) else { return Ok(()) };
        let is_mixed = operand.offers().abs && self.instruction.modifier(ModifierName::OpSelHi).is_some();
        if self.set.family() >= Family::Gfx1150 && !is_mixed {
            return Ok(());
        }
        match self.instruction.value(operand) {
            Value::Registers(Registers { file: File::Vgpr, .. }) => Ok(()),
            Value::Registers(_) | Value::Special(..) => {
                Err(SyntaxError::new(argument.position, "invalid operand for instruction"))
            }
            _ if is_mixed => Err(SyntaxError::new(argument.position, "invalid operand for instruction")),
            _ => Err(SyntaxError::new(self.start(), "src1 immediate operand invalid for instruction")),
        }
    }

    /// On gfx8, an SDWA instruction that adds to its destination must write all of it.
    fn whole_accumulator(&self) -> Parse<()> {
        const WHOLE: i64 = 6;
        let Some((selection, position)) = self.statement.modifier(ModifierName::DstSel) else {
            return Ok(());
        };
        let accumulates =
            self.instruction.operand(Role::Vdst).is_some_and(|operand| operand.tags.has(Tags::READ));
        forbid(
            selection != WHOLE && accumulates && self.set.family().generation() == Generation::Gfx8,
            position,
            "invalid operand for instruction",
        )
    }

    fn relative_source(&self) -> Parse<()> {
        let is_sdwa = self.instruction.form().encoding() == Encoding::Sdwa;
        let Some((operand, argument)) =
            self.written(Role::Src0).filter(|(operand, _)| is_sdwa && operand.tags.has(Tags::NO_SGPR))
        else {
            return Ok(());
        };
        forbid(
            !operand.allows(self.instruction.value(operand)),
            argument.position,
            "source operand must be a VGPR",
        )
    }
}
