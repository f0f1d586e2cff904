//! The instruction that a statement asks for, and why a processor may lack it.

use gfxobj_gpu::{Generation, Subtarget, WaveSize};
use gfxobj_isa::{Encoding, Form, InstructionSet, Mnemonic};

use super::Parse;
use super::index::{Index, Named};
use crate::{Lexer, Position, SyntaxError};

/// A name this far from a mnemonic, in insertions and deletions, is suggested.
const FARTHEST_SUGGESTION: usize = 2;

/// The forms that one suffix selects, in the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variant {
    E32,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

impl Variant {
    fn name(self) -> &'static str {
        ["e32", "e64", "sdwa", "dpp", "e64_dpp"][self as usize]
    }

    #[inline]
    pub fn of(form: &Form) -> Self {
        match form.encoding() {
            Encoding::E64 | Encoding::Vop3p | Encoding::Mfma | Encoding::Vinterp => Self::E64,
            Encoding::Sdwa => Self::Sdwa,
            Encoding::Dpp | Encoding::Dpp8 => Self::Dpp,
            Encoding::E64Dpp | Encoding::E64Dpp8 => Self::E64Dpp,
            _ => Self::E32,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub mnemonic: Mnemonic,
    /// The name before any alias was followed.
    pub written: Mnemonic,
    /// The forms that this processor has, whatever the suffix.
    pub own_forms: &'static [&'static Form],
    /// What a suffix asked for.
    pub variant: Option<Variant>,
    pub position: Position,
}

/// The mnemonic that `name` stands for on `set`, with the variant that its suffix asks for.
#[inline]
pub(super) fn look_up(set: &InstructionSet, name: &[u8], position: Position) -> Option<Request> {
    let (stem, variant) = without_suffix(name);
    let Some(Named { written, mnemonic, is_long, forms }) = Index::of(set).get(stem) else {
        return name
            .iter()
            .any(u8::is_ascii_uppercase)
            .then(|| look_up(set, &name.to_ascii_lowercase(), position))?;
    };
    Some(Request {
        mnemonic,
        written,
        own_forms: forms,
        variant: variant.or(is_long.then_some(Variant::E64)),
        position,
    })
}

#[inline]
fn without_suffix(name: &[u8]) -> (&[u8], Option<Variant>) {
    match name {
        [stem @ .., b'_', b'e', b'3', b'2'] => (stem, Some(Variant::E32)),
        [stem @ .., b'_', b'e', b'6', b'4'] => (stem, Some(Variant::E64)),
        [stem @ .., b'_', b'e', b'6', b'4', b'_', b'd', b'p', b'p'] => (stem, Some(Variant::E64Dpp)),
        [stem @ .., b'_', b'd', b'p', b'p'] => (stem, Some(Variant::Dpp)),
        [stem @ .., b'_', b's', b'd', b'w', b'a'] => (stem, Some(Variant::Sdwa)),
        _ => (name, None),
    }
}

impl Request {
    #[inline]
    pub fn parse(set: &InstructionSet, tokens: &mut Lexer<'_>) -> Parse<Self> {
        let (name, position) = (tokens.text(), tokens.position());
        let request = look_up(set, name, position).ok_or_else(|| unknown(set, name, position))?;
        tokens.advance();
        Ok(request)
    }

    /// The forms that the suffix allows, on any processor.
    #[inline]
    pub fn forms(&self) -> impl Iterator<Item = &'static Form> {
        self.mnemonic.forms().iter().filter(|form| self.allows(form))
    }

    #[inline]
    pub fn allows(&self, form: &Form) -> bool {
        self.variant.is_none_or(|variant| variant == Variant::of(form))
    }

    /// The error if `set` has no such instruction, whatever its operands.
    #[cold]
    pub fn unsupported(&self, set: &InstructionSet) -> Option<SyntaxError> {
        if self.forms().any(|form| set.has(form)) {
            return None;
        }
        let exists_on = |set: &InstructionSet| self.mnemonic.forms().iter().any(|form| set.has(form));
        let wave32 = InstructionSet::new(Subtarget { wave_size: WaveSize::Wave32, ..set.subtarget() });
        let message = match self.variant {
            Some(variant) if exists_on(set) => {
                format!("{} variant of this instruction is not supported", variant.name())
            }
            _ if set.subtarget().generation() >= Generation::Gfx10 && exists_on(&wave32) => {
                "instruction requires wavesize=32".into()
            }
            _ => "instruction not supported on this GPU".into(),
        };
        Some(SyntaxError::new(self.position, message))
    }
}

#[cold]
fn unknown(set: &InstructionSet, name: &[u8], position: Position) -> SyntaxError {
    let name = without_suffix(name).0.to_ascii_lowercase();
    let is_offered = |mnemonic: &Mnemonic| {
        mnemonic.forms().iter().any(|form| set.has(form) && Variant::of(form) == Variant::E32)
    };
    let is_near = |mnemonic: &Mnemonic| within_edits(&name, mnemonic.name().as_bytes(), FARTHEST_SUGGESTION);
    let near = Vec::from_iter(Mnemonic::all().filter(is_near).filter(is_offered).map(Mnemonic::name));
    SyntaxError::new(
        position,
        if near.is_empty() {
            "invalid instruction".into()
        } else {
            format!("invalid instruction, did you mean: {}?", near.join(", "))
        },
    )
}

/// Whether at most `edits` insertions and deletions turn one text into the other.
fn within_edits(left: &[u8], right: &[u8], edits: usize) -> bool {
    let common = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    match (&left[common..], &right[common..]) {
        (rest, []) | ([], rest) => rest.len() <= edits,
        _ if edits == 0 => false,
        (left @ [_, left_rest @ ..], right @ [_, right_rest @ ..]) => {
            within_edits(left_rest, right, edits - 1) || within_edits(left, right_rest, edits - 1)
        }
    }
}
