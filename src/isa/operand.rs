//! The places in a form for operands and modifiers.

use crate::form::flag_set;
use crate::instruction::Words;
use crate::register::{File, Registers, Special};
use crate::tables::{ModifierName, Role, Type};
use crate::value::Value;

flag_set! {
    /// How an operand is used, and what it cannot be.
    Tags(u32)
}

/// Operand codes are below this.
pub(crate) const NO_CODE: u16 = 512;

/// A run of bits within one word: its width, then its position in the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field(pub u16);

impl Field {
    #[inline]
    pub const fn width(self) -> u32 {
        (self.0 >> 8) as u32
    }

    #[inline]
    pub const fn exists(self) -> bool {
        self.width() != 0
    }

    pub const fn position(self) -> u32 {
        self.0 as u32 & 0xff
    }

    #[inline]
    const fn place(self) -> (usize, u32) {
        ((self.0 as usize >> 5) & 7, self.0 as u32 & 31)
    }

    #[inline]
    pub const fn largest(self) -> u32 {
        ((1u64 << (self.width() & 63)) - 1) as u32
    }

    /// Zero if the form lacks the field.
    #[inline]
    pub const fn get(self, words: &Words) -> u32 {
        let (word, shift) = self.place();
        words[word] >> shift & self.largest()
    }

    #[inline]
    pub const fn is_set(self, words: &Words) -> bool {
        self.get(words) != 0
    }

    /// Keeps as much of `value` as fits.
    #[inline]
    pub const fn put(self, words: &mut Words, value: u32) {
        let (word, shift) = self.place();
        words[word] = words[word] & !(self.largest() << shift) | (value & self.largest()) << shift;
    }

    /// The field's bytes, each as a field.
    pub fn bytes(self) -> impl ExactSizeIterator<Item = Self> {
        (0..self.width() as u16 / 8).map(move |index| Self(8 << 8 | ((self.0 & 0xff) + 8 * index)))
    }
}

/// An operand's field, prepared so that its operand code takes a shift, a mask and a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CodeField {
    word: u8,
    shift: u8,
    scale: u8,
    /// Zero if the operand has no code.
    pub mask: u16,
    /// The code that a field of zero stands for.
    pub first: u16,
}

impl CodeField {
    /// Stands for the code of an operand that has none, and yet may be invalid or have a literal.
    const UNCHECKED: u16 = NO_CODE + 1;

    pub const fn new(kind: Kind, field: Field, scale: u8, tags: Tags) -> Self {
        use Kind::*;
        let first = match kind {
            _ if tags.has(Tags::AGPR) => Self::UNCHECKED,
            SdwaSource | SdwaDestination | ImageData | ImageAddress | Constant => Self::UNCHECKED,
            Source => 0,
            Vcc => 106,
            Vgpr => 256,
            _ => NO_CODE,
        };
        let (word, shift) = field.place();
        let mask = if first < NO_CODE { field.largest() as u16 } else { 0 };
        Self { word: word as u8, shift: shift as u8, scale, mask, first }
    }

    #[inline]
    pub fn get(self, words: &Words) -> u16 {
        (words[usize::from(self.word) % words.len()].wrapping_shr(self.shift.into()) as u16 & self.mask)
            * u16::from(self.scale)
            + self.first
    }

    /// Adds a code to a field that is zero.
    #[inline]
    pub fn add(self, words: &mut Words, code: u16) {
        words[usize::from(self.word) & 7] |= u32::from(code - self.first).wrapping_shl(self.shift.into());
    }
}

/// How an operand's bits give its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The number of a vector register.
    Vgpr,
    /// An operand code: a register, an inline constant or a literal.
    Source,
    /// A vector register or, by a separate bit, a scalar operand code.
    SdwaSource,
    /// VCC or, by a separate bit, another scalar register.
    SdwaDestination,
    /// A vector register whose lowest bit is the opposite of the first destination's.
    DualDestination,
    /// A vector register or, by a separate bit, `off`.
    Export,
    /// Vector registers, as many as the modifiers ask for.
    ImageData,
    /// Vector registers, as many as the image's shape asks for, in a range or scattered.
    ImageAddress,
    /// Scattered vector registers.
    RayAddress,
    /// Always VCC.
    Vcc,
    /// Always `off`.
    Off,
    /// Always the literal.
    Constant,
    // The rest are plain numbers, each with its own syntax.
    /// A number, written in hexadecimal.
    Hex,
    /// A signed number, written in hexadecimal.
    SignedHex,
    /// A number, written in decimal up to 64 and in hexadecimal above.
    Small,
    /// A 32-bit number, written as a source's constant is.
    Word,
    /// A branch's distance in words.
    Branch,
    /// The number of `s_endpgm`, which is not written if it is 0.
    Endpgm,
    /// The counters of `s_waitcnt`.
    Waitcnt,
    /// Dependency counters, as in `depctr_va_vdst(0)`.
    Depctr,
    /// The dependencies of `s_delay_alu`.
    Delay,
    /// Bits of a hardware register: `hwreg(...)`.
    Hwreg,
    /// `sendmsg(...)`.
    Message,
    /// The microcode version of `s_version`.
    Version,
    /// `gpr_idx(...)`.
    GprIndex,
    /// The attribute's number times four, plus its channel.
    Attribute,
    /// What an interpolation reads: `p10`, `p20` or `p0`.
    Parameter,
    /// Where an export goes, such as `mrt0`.
    Target,
}

impl Kind {
    /// Whether the operand may be written as something other than a register or an expression.
    #[inline]
    pub fn has_own_syntax(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Branch
                | Endpgm
                | Waitcnt
                | Depctr
                | Delay
                | Hwreg
                | Message
                | GprIndex
                | Attribute
                | Parameter
                | Target
        )
    }
}

/// One operand of a form.
#[derive(Debug, PartialEq, Eq)]
pub struct Operand {
    /// What it is for, such as the first source.
    pub role: Role,
    /// What its bits can hold.
    pub kind: Kind,
    /// The type of its value.
    pub ty: Type,
    /// Whether it is read or written, and its other properties.
    pub tags: Tags,
    /// Zero for a lane mask.
    pub(crate) registers: u8,
    pub(crate) code: CodeField,
    /// The field counts in steps of this many registers.
    pub(crate) scale: u8,
    pub(crate) field: Field,
    pub(crate) neg: Field,
    pub(crate) abs: Field,
    pub(crate) sext: Field,
    pub(crate) half: Field,
    /// Its meaning depends on the kind. For a plain register it chooses the AGPRs.
    pub(crate) switch: Field,
}

/// What is applied to a source as it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceModifiers {
    /// Negates the value.
    pub neg: bool,
    /// Takes the absolute value, before any negation.
    pub abs: bool,
    /// Extends the sign of the selected part.
    pub sext: bool,
}

impl Operand {
    /// The source modifiers that the form has bits for.
    #[inline]
    pub fn offers(&self) -> SourceModifiers {
        SourceModifiers { neg: self.neg.exists(), abs: self.abs.exists(), sext: self.sext.exists() }
    }

    /// Whether its vector register is written with `.l` or `.h`.
    #[inline]
    pub fn names_half(&self) -> bool {
        self.half.exists()
    }

    /// Whether the encoding can hold an AGPR here.
    pub fn reaches_agprs(&self) -> bool {
        self.tags.has(Tags::AGPR)
            || self.switch.exists() && matches!(self.kind, Kind::Vgpr | Kind::Source | Kind::ImageData)
    }

    /// Whether one bit chooses between VGPRs and AGPRs for both operands.
    #[inline]
    pub fn shares_file_with(&self, other: &Self) -> bool {
        self.switch.exists() && self.switch == other.switch
    }

    /// The width of its own field.
    pub fn bits(&self) -> u32 {
        self.field.width()
    }

    /// The largest [`Value::Number`] that it holds.
    pub fn largest_number(&self) -> u32 {
        if self.kind == Kind::Attribute { self.field.largest() << 2 | 3 } else { self.field.largest() }
    }

    /// Whether the instruction works with `value` here. The encoding can often say more than that.
    #[inline]
    pub fn allows(&self, value: Value) -> bool {
        !self.tags.has(value.forbidding_tags())
    }
}

impl Value {
    /// The tags of the operands that cannot have this value.
    #[inline]
    pub fn forbidding_tags(self) -> Tags {
        match self {
            Value::Registers(Registers { file: File::Vgpr | File::Agpr, first, count, .. }) => {
                let is_agpr = matches!(self, Value::Registers(Registers { file: File::Agpr, .. }));
                let mut forbidding = if is_agpr { Tags::NO_VGPR | Tags::NO_AGPR } else { Tags::NO_VGPR };
                if count > 1 && first % 2 == 1 {
                    forbidding = forbidding | Tags::ALIGNED;
                }
                if first >= 128 { forbidding | Tags::LOW128 } else { forbidding }
            }
            Value::Registers(_) => Tags::NO_SGPR,
            Value::Special(Special::LdsDirect, _) => Tags::NO_LDS,
            Value::Special(Special::M0, _) => Tags::NO_SGPR | Tags::NO_M0,
            Value::Special(Special::ExecLo | Special::ExecHi, _) => Tags::NO_SGPR | Tags::NO_EXEC,
            Value::Special(Special::Null, _) => Tags::NO_SGPR | Tags::NO_NULL,
            Value::Special(..) => Tags::NO_SGPR,
            Value::Integer(_) | Value::Float(_) => Tags::NO_INLINE,
            Value::Literal(_) | Value::Literal64(_) => Tags::NO_LITERAL,
            Value::Off | Value::Number(_) | Value::Scattered => Tags::default(),
        }
    }
}

/// How a modifier is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `glc`
    Flag,
    /// `offset:16`
    Number,
    /// `offset:-16`
    Signed,
    /// `dmask:0xf`
    Hex,
    /// `offset:-0x10`
    SignedHex,
    /// `bitop3:6`, `bitop3:0x96`
    Byte,
    /// `op_sel:[0,1,0]`
    List,
    /// `scope:SCOPE_SYS`
    Symbol,
    /// `mul:2`
    Output,
    /// `row_shl:1`
    Dpp,
    /// `dpp8:[0,1,2,3,4,5,6,7]`
    Lanes,
    /// `offset:swizzle(SWAP,1)`
    Swizzle,
    /// `format:[BUF_FMT_32_FLOAT]`
    Format,
    /// `th:TH_LOAD_NT`
    Hint,
}

/// One modifier of a form.
#[derive(Debug, PartialEq, Eq)]
pub struct Modifier {
    /// Which one it is.
    pub name: ModifierName,
    /// How it is written.
    pub style: Style,
    /// Whether it is written even when it has its default value.
    pub always: bool,
    /// Its value when the text leaves it out.
    pub default: u8,
    /// A greater value makes the instruction invalid.
    pub most: Option<u8>,
    pub(crate) count: u8,
    /// The lowest bits first. A field that does not exist counts as one bit that is always zero.
    pub(crate) fields: [Field; 4],
}

impl Modifier {
    /// The width of its value.
    #[inline]
    pub fn bits(&self) -> u32 {
        self.pieces().map(|field| field.width().max(1)).sum()
    }

    #[inline]
    pub(crate) fn get(&self, words: &Words) -> u32 {
        match self.count {
            1 => self.fields[0].get(words),
            _ => self.pieces().rev().fold(0, |value, field| value << field.width().max(1) | field.get(words)),
        }
    }

    pub(crate) fn put(&self, words: &mut Words, mut value: u32) {
        for field in self.pieces() {
            field.put(words, value);
            value >>= field.width().max(1);
        }
    }

    #[inline]
    fn pieces(&self) -> impl DoubleEndedIterator<Item = Field> {
        self.fields.into_iter().take(self.count.into())
    }
}
