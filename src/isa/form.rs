//! Mnemonics, and the ways to encode each.

use std::fmt;

use gfxobj_gpu::Family;

use crate::instruction::words_of;
use crate::operand::{Modifier, Operand};
use crate::tables::{
    Encoding, FIRST_FORMS, FORMS, MODIFIERS, NAME_STARTS, NAME_TEXT, OPERANDS, PLANS, family_index,
};

/// Defines a set of flags whose constants the description supplies.
macro_rules! flag_set {
    ($(#[$doc:meta])* $name:ident($bits:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) $bits);

        impl $name {
            /// Whether any of `flags` is in the set.
            #[inline]
            pub const fn has(self, flags: Self) -> bool {
                self.0 & flags.0 != 0
            }

            /// One bit for each flag.
            #[inline]
            pub const fn bits(self) -> $bits {
                self.0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}
pub(crate) use flag_set;

flag_set! {
    /// What an instruction does beyond its operands.
    Traits(u64)
}

/// An instruction's name, without a suffix such as `_e64`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mnemonic(pub(crate) u16);

impl Mnemonic {
    const COUNT: u16 = NAME_STARTS.len() as u16 - 1;

    /// Every name of every processor, aliases included, in alphabetical order.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// Takes the name without an encoding's suffix.
    pub fn by_name(name: &[u8]) -> Option<Self> {
        let (mut low, mut high) = (0, Self::COUNT);
        while low < high {
            let middle = Self(low.midpoint(high));
            match middle.name().as_bytes().cmp(name) {
                std::cmp::Ordering::Less => low = middle.0 + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle.0,
            }
        }
        None
    }

    /// Its place in [`all`](Self::all).
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// As in `v_add_f32`, without an encoding's suffix.
    pub fn name(self) -> &'static str {
        &NAME_TEXT[NAME_STARTS[self.index()] as usize..NAME_STARTS[self.index() + 1] as usize]
    }

    /// The name's length, and bytes that start with the name and run on for at least 64.
    #[inline]
    pub fn padded(self) -> (usize, &'static [u8]) {
        let (start, end) = (NAME_STARTS[self.index()] as usize, NAME_STARTS[self.index() + 1] as usize);
        (end - start, &NAME_TEXT.as_bytes()[start..])
    }

    /// Its forms on every processor, the preferred ones first.
    pub fn forms(self) -> &'static [Form] {
        &FORMS[FIRST_FORMS[self.index()].into()..FIRST_FORMS[self.index() + 1].into()]
    }
}

impl fmt::Debug for Mnemonic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What LLVM's syntax appends to a mnemonic to tell its forms apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suffix {
    /// Nothing.
    None,
    /// `_e32`.
    E32,
    /// `_e64`.
    E64,
    /// `_sdwa`.
    Sdwa,
    /// `_dpp`.
    Dpp,
    /// `_e64_dpp`.
    E64Dpp,
    /// LLVM writes a second space after a few mnemonics.
    Space,
}

/// One way to encode one instruction.
// Its parts are packed little-endian, because tens of thousands of struct literals compile slowly.
#[derive(Debug, PartialEq, Eq)]
pub struct Form(pub(crate) [u8; 27]);

/// What forms share when they differ only in their opcode.
#[derive(Debug)]
pub(crate) struct Plan {
    /// The bits that must equal the form's template.
    pub mask: u128,
    pub modifier_bits: u128,
    /// The bits that change how a register operand reads: `neg`, `abs`, `sext` and the choice of file.
    pub side_bits: u128,
    pub traits: Traits,
    pub first_operand: u16,
    pub first_modifier: u16,
    pub operand_count: u8,
    pub modifier_count: u8,
    /// Some modifier has values that make the instruction invalid.
    pub limits_modifiers: bool,
    /// Some modifier is written even when its bits are the template's.
    pub shows_modifiers: bool,
    /// Without a literal.
    pub words: u8,
    pub encoding: Encoding,
    pub suffix: Suffix,
}

/// Another name for a mnemonic, on some families.
pub(crate) struct Alias {
    pub name: u16,
    pub mnemonic: u16,
    pub is_long: bool,
    pub families: u32,
}

impl Form {
    /// The operation that it encodes.
    #[inline]
    pub fn mnemonic(&self) -> Mnemonic {
        Mnemonic(u16::from_le_bytes(self.part(20)))
    }

    /// The second mnemonic of a dual instruction.
    #[inline]
    pub fn partner(&self) -> Option<Mnemonic> {
        Some(Mnemonic(u16::from_le_bytes(self.part(22)))).filter(|partner| partner.0 < Mnemonic::COUNT)
    }

    /// The layout of its bits.
    #[inline]
    pub fn encoding(&self) -> Encoding {
        self.plan().encoding
    }

    /// What follows the mnemonic in the text.
    #[inline]
    pub fn suffix(&self) -> Suffix {
        self.plan().suffix
    }

    /// Its effects on control flow, and on registers that it does not name.
    #[inline]
    pub fn traits(&self) -> Traits {
        self.plan().traits
    }

    /// In the order in which they are written.
    #[inline]
    pub fn operands(&self) -> &'static [Operand] {
        self.plan().operands()
    }

    /// In the order in which they are written.
    #[inline]
    pub fn modifiers(&self) -> &'static [Modifier] {
        self.plan().modifiers()
    }

    /// Whether the text has modifiers even when none is changed from the form's own value.
    #[inline]
    pub fn shows_modifiers(&self) -> bool {
        self.plan().shows_modifiers
    }

    /// Whether some of the modifier's bits are part of what makes an instruction this form.
    pub fn fixes(&self, modifier: &Modifier) -> bool {
        modifier.get(&words_of(self.plan().mask)) != 0
    }

    /// The value that the modifier's fixed bits have, if it has any.
    pub fn fixed_value(&self, modifier: &Modifier) -> Option<u32> {
        self.fixes(modifier).then(|| modifier.get(&words_of(self.template() & self.plan().mask)))
    }

    /// The size in words, without a literal.
    pub fn words(&self) -> usize {
        self.plan().words.into()
    }

    #[inline]
    pub(crate) fn plan(&self) -> &'static Plan {
        &PLANS[usize::from(u16::from_le_bytes(self.part(24)))]
    }

    /// The fixed bits, and the usual value of the others.
    #[inline]
    pub(crate) fn template(&self) -> u128 {
        u128::from_le_bytes(self.part(0))
    }

    /// Whether the family has the form, in some mode.
    #[inline]
    pub fn is_on(&self, family: Family) -> bool {
        u32::from_le_bytes(self.part(16)) >> family_index(family) & 1 != 0
    }

    /// One bit for each combination of wave size and true16 that has the form.
    #[inline]
    pub(crate) fn modes(&self) -> u8 {
        self.0[26]
    }

    #[inline]
    fn part<const N: usize>(&self, at: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[at + index])
    }
}

impl Plan {
    #[inline]
    pub fn operands(&self) -> &'static [Operand] {
        &OPERANDS[self.first_operand.into()..][..self.operand_count.into()]
    }

    #[inline]
    pub fn modifiers(&self) -> &'static [Modifier] {
        &MODIFIERS[self.first_modifier.into()..][..self.modifier_count.into()]
    }
}
