//! The instruction that a statement asks for, and why a processor may lack it.

use std::sync::LazyLock;

use foldhash::HashMap;
use gfxobj_gpu::{Generation, Subtarget, WaveSize};
use gfxobj_isa::{Encoding, Form, InstructionSet, Mnemonic};

use super::Parse;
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
    /// The longest first.
    const SUFFIXES: [(Self, &str); 5] = [
        (Self::E64Dpp, "_e64_dpp"),
        (Self::Sdwa, "_sdwa"),
        (Self::E32, "_e32"),
        (Self::E64, "_e64"),
        (Self::Dpp, "_dpp"),
    ];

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
    /// What a suffix asked for.
    pub variant: Option<Variant>,
    pub position: Position,
}

/// The mnemonic that `name` stands for on `set`, with the variant that its suffix asks for.
#[inline]
pub(super) fn look_up(set: &InstructionSet, name: &[u8], position: Position) -> Option<Request> {
    static BY_NAME: LazyLock<HashMap<&[u8], Mnemonic>> =
        LazyLock::new(|| Mnemonic::all().map(|mnemonic| (mnemonic.name().as_bytes(), mnemonic)).collect());
    let (stem, variant) = without_suffix(name);
    let Some(&written) = BY_NAME.get(stem) else {
        return name
            .iter()
            .any(u8::is_ascii_uppercase)
            .then(|| look_up(set, &name.to_ascii_lowercase(), position))?;
    };
    let (mnemonic, is_long) = set.aliased(written).unwrap_or((written, false));
    Some(Request { mnemonic, written, variant: variant.or(is_long.then_some(Variant::E64)), position })
}

#[inline]
fn without_suffix(name: &[u8]) -> (&[u8], Option<Variant>) {
    let stripped =
        |&(variant, suffix): &(Variant, &str)| Some((name.strip_suffix(suffix.as_bytes())?, Some(variant)));
    Variant::SUFFIXES.iter().find_map(stripped).unwrap_or((name, None))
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
        let message = match Variant::SUFFIXES.iter().find(|(variant, _)| Some(*variant) == self.variant) {
            Some((_, suffix)) if exists_on(set) => {
                format!("{} variant of this instruction is not supported", &suffix[1..])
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
