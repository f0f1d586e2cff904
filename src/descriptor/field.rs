//! What the table says of each field.

use gfxobj_gpu::Family::{self, *};
use gfxobj_gpu::Processor;

use crate::{Bits, FIELDS};

/// Some bits of a descriptor, on some processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name in LLVM's "User Guide for AMDGPU Backend"; `RESERVED` for bits that have none.
    pub name: &'static str,
    /// Counted from the start of the descriptor.
    pub bits: Bits,
    /// The hardware register that it is part of.
    pub register: Option<Register>,
    /// The processors that have it.
    pub scope: Scope,
    /// Its name in code, if code needs it.
    pub key: Option<Key>,
    /// How assembly source sets it.
    pub directive: Option<Directive>,
    /// Whether the bits must always be zero.
    pub reserved: bool,
    /// How llvm-objdump shows it.
    pub listed: Listed,
}

/// The hardware registers that a descriptor holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// `COMPUTE_PGM_RSRC1`.
    Rsrc1,
    /// `COMPUTE_PGM_RSRC2`.
    Rsrc2,
    /// `COMPUTE_PGM_RSRC3`.
    Rsrc3,
}

/// The fields that programs ask for by meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// The LDS of a workgroup, in bytes.
    GroupSegmentSize,
    /// The scratch memory of a work-item, in bytes.
    PrivateSegmentSize,
    /// The arguments, in bytes.
    KernargSize,
    /// The distance from the descriptor to the code.
    EntryOffset,
    /// In steps of [`ACCUM_OFFSET_GRANULE`](crate::ACCUM_OFFSET_GRANULE), less one.
    AccumOffset,
    /// The VGPRs that the halves of a wave64 share, in blocks.
    SharedVgprCount,
    /// In steps of [`vgpr_granule`](crate::vgpr_granule), less one.
    VgprBlocks,
    /// In steps of [`SGPR_GRANULE`](crate::SGPR_GRANULE), less one.
    SgprBlocks,
    /// Whether a workgroup may span two compute units.
    WgpMode,
    /// How many SGPRs the dispatch fills.
    UserSgprCount,
    /// How many dimensions of the work-item ID are set up, less one.
    WorkitemIds,
    /// Whether the code asks for its VGPRs as it runs.
    DynamicVgprs,
    /// Whether waves have 32 lanes.
    Wave32,
    /// Whether the stack may outgrow the private segment's size.
    UsesDynamicStack,
    /// How many words of the arguments are loaded into SGPRs.
    KernargPreloadLength,
    /// The first of those words.
    KernargPreloadOffset,
}

/// The line of an `.amdhsa_kernel` block that sets a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directive {
    /// As source spells it.
    pub name: &'static str,
    /// What the field holds if the source leaves the directive out.
    pub initial: Initial,
    /// How many user SGPRs each unit of the value takes.
    pub user_sgprs: u8,
}

/// A field's value where the block has no directive for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initial {
    /// Always this.
    Value(u8),
    /// The directive must be given. It counts registers, and the field holds blocks of them.
    Required,
    /// The sum of [`Directive::user_sgprs`] over what is enabled.
    UserSgprs,
    /// 1 under `+wavefrontsize32`.
    Wave32,
    /// 1 unless under `+cumode`.
    NotCuMode,
    /// 1 under `+tgsplit`.
    TgSplit,
}

/// How llvm-objdump's `.amdhsa_kernel` block treats a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listed {
    /// As a line that assembles.
    AsDirective,
    /// As this directive, unless it is zero; also on processors whose assembler refuses it.
    UnlessZero(&'static str),
    /// As a comment.
    AsComment,
    /// Not at all.
    Omitted,
    /// If set, an error takes the block's place. Any words here follow its "must be zero".
    Refused(&'static str),
    /// If set, an error that reports the whole register takes the block's place.
    RefusedWhole,
}

/// A set of processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    families: u32,
    /// What llvm-mc says of a directive outside the set; empty for "directive unsupported on PROCESSOR".
    pub refusal: &'static str,
}

#[rustfmt::skip]
impl Scope {
    /// Every processor.
    pub const ALL: Self = Self::since(Gfx6);
    /// gfx9 and later.
    pub const GFX9_UP: Self = Self::since(Gfx9Generic).refusing("directive requires gfx9+");
    /// gfx10 and later.
    pub const GFX10_UP: Self = Self::since(Gfx1010).refusing("directive requires gfx10+");
    /// gfx11 and later.
    pub const GFX11_UP: Self = Self::since(Gfx1100).refusing("directive requires gfx11+");
    /// gfx12 and later.
    pub const GFX12_UP: Self = Self::since(Gfx1200).refusing("directive requires gfx12+");
    /// gfx1250 and later.
    pub const GFX1250_UP: Self = Self::since(Gfx1250).refusing("directive requires gfx1250+");
    /// Up to gfx11.
    pub const BEFORE_GFX12: Self = Self::GFX12_UP.others().refusing("directive unsupported on gfx12+");
    /// VGPRs and AGPRs share one register file.
    pub const UNIFIED_AGPRS: Self = Self::since(Gfx90a).without(Self::GFX10_UP).refusing("directive requires gfx90a+");
    /// The hardware can load arguments into SGPRs.
    pub const KERNARG_PRELOAD: Self = Self::UNIFIED_AGPRS.or(Self::GFX1250_UP);
    /// The hardware sets up flat scratch.
    pub const ARCHITECTED_SCRATCH: Self = Self::since(Gfx94Generic).without(Self::GFX10_UP).or(Self::GFX11_UP)
        .refusing("directive is not supported without architected flat scratch");
    /// The kernel sets up flat scratch.
    pub const MANUAL_SCRATCH: Self = Self::ARCHITECTED_SCRATCH.others()
        .refusing("directive is not supported with architected flat scratch");
}

impl Scope {
    /// Whether a processor is one of these.
    pub const fn has(self, processor: &Processor) -> bool {
        self.families >> processor.family as u32 & 1 == 1
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self { families: self.families & !other.families, ..self }
    }

    pub(crate) const fn others(self) -> Self {
        Self::ALL.without(self)
    }

    pub(crate) const fn refusing(self, refusal: &'static str) -> Self {
        Self { refusal, ..self }
    }

    const fn since(family: Family) -> Self {
        Self { families: u32::MAX << family as u32, refusal: "" }
    }

    const fn or(self, other: Self) -> Self {
        Self { families: self.families | other.families, ..self }
    }
}

impl Register {
    /// As messages spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Rsrc1 => "COMPUTE_PGM_RSRC1",
            Self::Rsrc2 => "COMPUTE_PGM_RSRC2",
            Self::Rsrc3 => "COMPUTE_PGM_RSRC3",
        }
    }

    /// Its place in the descriptor.
    pub const fn bits(self) -> Bits {
        let low = match self {
            Self::Rsrc3 => 352,
            Self::Rsrc1 => 384,
            Self::Rsrc2 => 416,
        };
        Bits { high: low + 31, low }
    }
}

impl Field {
    pub(crate) const UNNAMED: &str = "RESERVED";

    /// The fields of one processor, in llvm-objdump's order.
    pub fn all(processor: &Processor) -> impl Iterator<Item = &'static Self> {
        FIELDS.iter().filter(|field| field.scope.has(processor))
    }

    /// `None` if the processor lacks the field.
    pub fn by_key(key: Key, processor: &Processor) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.key == Some(key) && field.scope.has(processor))
    }

    /// The field that a directive such as `.amdhsa_ieee_mode` sets, or llvm-mc's message if only other
    /// processors take it. `None` if no field has that directive.
    pub fn by_directive(name: &str, processor: &Processor) -> Option<Result<&'static Self, String>> {
        let mut rows = FIELDS.iter().filter(|field| field.directive.is_some_and(|known| known.name == name));
        let refusal = rows.clone().next()?.scope.refusal;
        Some(rows.find(|field| field.scope.has(processor)).ok_or_else(|| match refusal {
            "" => format!("directive unsupported on {processor}"),
            _ => refusal.to_owned(),
        }))
    }

    /// The bits, counted from the start of their register if they are in one.
    pub fn bits_in_register(&self) -> Bits {
        let start = self.register.map_or(0, |register| register.bits().low);
        Bits { high: self.bits.high - start, low: self.bits.low - start }
    }

    /// What is wrong when this reserved field is set, as llvm-objdump words it.
    pub fn complaint(&self) -> String {
        let place = match (self.register, self.name) {
            (None, _) => String::new(),
            (Some(register), Self::UNNAMED) => format!("{} ", register.name()),
            (Some(register), name) => format!("{}_{name} ", register.name()),
        };
        let Bits { high, low } = self.bits_in_register();
        let bits = if high == low { format!("bit ({low})") } else { format!("bits in range ({high}:{low})") };
        match self.listed {
            Listed::RefusedWhole => format!("kernel descriptor {place}must be all zero before gfx9"),
            Listed::Refused(reason) if !reason.is_empty() => {
                format!("kernel descriptor {place}reserved {bits} set, must be zero {reason}")
            }
            _ => format!("kernel descriptor {place}reserved {bits} set"),
        }
    }
}
