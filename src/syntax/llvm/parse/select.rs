//! Chooses the form that takes a statement's arguments, or says why none does.

use gfxobj_gpu::{Family, PROCESSORS, Subtarget};
use gfxobj_isa::{Encoding, InstructionSet, Kind, Operand, Value};

use super::argument::{Item, Number, Statement, Written};
use super::fit::{Fit, Flaw, Strictness};
use super::mnemonic::Variant;
use super::rules::{Review, SAME_DESTINATION};
use super::{Fixup, FixupKind, Parse, Parsed, Rules};
use crate::SyntaxError;

const INEXACT: &str =
    "Can't encode literal as exact 64-bit floating-point operand. Low 32-bits will be set to zero";

const LOST_MODIFIER: &str = "a modifier has no effect, because this instruction has no bit for it";

#[inline]
pub(super) fn instruction(set: &InstructionSet, statement: &Statement, rules: Rules) -> Parse<Parsed> {
    let strictness = if rules == Rules::Waived { Strictness::Encodable } else { Strictness::Exact };
    let mut first_error = None;
    for form in statement.request.own_forms.iter().filter(|form| statement.request.allows(form)) {
        let mut fit = Fit::new(set, statement, form, strictness);
        if fit.run().is_err() {
            continue;
        }
        let error =
            match finish(set, statement, &fit, if fit.flaw.is_some() { Rules::Enforced } else { rules }) {
                Ok(parsed) => return Ok(parsed),
                Err(error) => error,
            };
        match form.encoding() {
            // The long dual encoding takes more pairs of registers than the short one.
            Encoding::Vopd3 if error.message == SAME_DESTINATION => return Err(error),
            Encoding::Vopd | Encoding::Vopd3 => {}
            // Other processors have this atomic operation with a returned value.
            Encoding::Mubuf
                if matches!(fit.flaw, Some(Flaw::FixedBits)) && set.family() == Family::Gfx908 =>
            {
                continue;
            }
            _ if fit.flaw.is_none() => return Err(error),
            _ => {}
        }
        first_error.get_or_insert(error);
    }
    Err(first_error.unwrap_or_else(|| mismatch(set, statement)))
}

#[inline]
fn finish(set: &InstructionSet, statement: &Statement, fit: &Fit<'_>, rules: Rules) -> Parse<Parsed> {
    let review = Review { set, statement, fit, instruction: *fit.builder.peek() };
    if rules == Rules::Enforced {
        review.check()?;
    }
    let fixup = if statement.expressions.is_empty() { None } else { fixup(&review)? };
    Ok(Parsed {
        instruction: review.instruction,
        fixup,
        spelling: fit.spelling,
        warning: fit
            .is_inexact
            .then_some(INEXACT)
            .or((fit.spelling.has_lost_clamp || fit.spelling.lost_sext.contains(&true))
                .then_some(LOST_MODIFIER)),
    })
}

fn fixup(review: &Review<'_>) -> Parse<Option<Fixup>> {
    let mut fixup = None;
    for (operand, argument) in review.written_operands() {
        let Item::Number(Number { written: Written::Symbolic(index), .. }, _) = argument.item else {
            continue;
        };
        let words = review.instruction.form().words() as u8;
        let (kind, offset) = match (operand.kind, review.instruction.value(operand)) {
            (Kind::Branch, _) => (FixupKind::Branch, 0),
            (Kind::Word, _) => (FixupKind::Literal32, 4 * (words - 1)),
            (_, Value::Literal64(_)) => (FixupKind::Literal64, 4 * words),
            _ => (FixupKind::Literal32, 4 * words),
        };
        let is_other_literal = |(other, _): (&Operand, _)| other != operand && review.is_literal(other);
        if fixup.is_some() || review.written_operands().any(is_other_literal) {
            let second = review.written_operands().filter(|(other, _)| review.is_literal(other)).last();
            return Err(SyntaxError::new(
                second.map_or(argument.position, |(_, last)| last.position),
                super::rules::SECOND_LITERAL,
            ));
        }
        let expression = review.statement.expressions[index].clone();
        fixup = Some(Fixup { expression, kind, offset, position: argument.position });
    }
    Ok(fixup)
}

/// As llvm-mc does, blames the argument that the last variant got farthest with, on any processor.
#[cold]
fn mismatch(set: &InstructionSet, statement: &Statement) -> SyntaxError {
    let request = &statement.request;
    if let Some(error) = request.unsupported(set) {
        return error;
    }
    let mut blamed = (Variant::E32, 0);
    // A matrix instruction's old name counts as a name of its new forms.
    let renamed = PROCESSORS
        .iter()
        .find_map(|processor| InstructionSet::new(Subtarget::new(processor)).aliased(request.written));
    let renamed = renamed
        .iter()
        .flat_map(|(mnemonic, _)| mnemonic.forms())
        .chain(request.written.forms())
        .filter(|form| form.encoding() == Encoding::Mfma);
    for form in request.forms().chain(renamed) {
        match Fit::new(set, statement, form, Strictness::Elsewhere).run() {
            Ok(()) => {
                return SyntaxError::new(request.position, "operands are not valid for this GPU or mode");
            }
            Err(index) => blamed = blamed.max((Variant::of(form), index)),
        }
    }
    match statement.arguments.get(blamed.1) {
        None => SyntaxError::new(request.position, "too few operands for instruction"),
        Some(argument) if matches!(argument.item, Item::Partner(_)) => {
            SyntaxError::new(argument.position, "invalid VOPDY instruction")
        }
        Some(argument) => SyntaxError::new(argument.position, "invalid operand for instruction"),
    }
}
