//! The names of ELF constants, as LLVM spells them, and the tables that hold a file's own names.
//!
//! ```
//! use gfxobj_elf_names as names;
//!
//! assert_eq!(names::section_types(names::EM_AMDGPU).name(8), Some("SHT_NOBITS"));
//! assert_eq!(names::relocation_type(names::EM_AMDGPU, "R_AMDGPU_REL64"), Some(5));
//! ```

/// A table of constants. One without a value takes it from [`values`]; `as` adds a label.
macro_rules! constants {
    ($($name:ident $(= $value:tt)? $(as $label:literal)?),* $(,)?) => {
        &[$($crate::Constant {
            name: stringify!($name),
            value: constants!(@value $name $($value)?),
            label: concat!($($label)?),
        }),*]
    };
    (@value $name:ident) => { $crate::values::$name.0 as u64 };
    (@value $name:ident $value:tt) => { $value as u64 };
}

mod amdgpu;
mod dynamic;
mod header;
mod notes;
mod relocations;
mod sections;
mod strings;
mod symbols;

pub use amdgpu::*;
pub use dynamic::*;
pub use header::*;
pub use notes::*;
pub use relocations::*;
pub use sections::*;
pub use strings::string_table;
pub use symbols::*;

/// The constants that code refers to by name.
mod values {
    pub use object::elf::*;

    pub use crate::amdgpu::*;
    pub use crate::{SHT_LLVM_ADDRSIG, SHT_LLVM_CALL_GRAPH_PROFILE, SHT_LLVM_LINKER_OPTIONS};
}

/// The machine of AMD's GPUs.
pub const EM_AMDGPU: u16 = object::elf::EM_AMDGPU.0;

/// A number with its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    /// As C headers have it.
    pub name: &'static str,
    /// The number.
    pub value: u64,
    /// Empty where the name serves.
    label: &'static str,
}

impl Constant {
    /// The name without its first word: `NOBITS` for `SHT_NOBITS`.
    pub fn short_name(&self) -> &'static str {
        self.name.split_once('_').map_or(self.name, |(_, rest)| rest)
    }

    /// What GNU-style listings call it.
    pub fn label(&self) -> &'static str {
        if self.label.is_empty() { self.short_name() } else { self.label }
    }
}

/// The constants of one field. Where two share a value, the first names it.
#[derive(Clone, Copy, Debug)]
pub struct Names {
    /// Those of one machine or ABI.
    specific: &'static [Constant],
    general: &'static [Constant],
}

impl Names {
    const fn new(general: &'static [Constant]) -> Self {
        Self { specific: &[], general }
    }

    /// All the constants.
    pub fn iter(self) -> impl Iterator<Item = &'static Constant> + Clone {
        self.specific.iter().chain(self.general)
    }

    /// The first constant with this value.
    pub fn find(self, value: u64) -> Option<&'static Constant> {
        self.iter().find(|constant| constant.value == value)
    }

    /// The name of a value.
    pub fn name(self, value: u64) -> Option<&'static str> {
        self.find(value).map(|constant| constant.name)
    }

    /// The value of a name.
    pub fn value(self, name: &str) -> Option<u64> {
        self.iter().find(|constant| constant.name == name).map(|constant| constant.value)
    }

    /// The flags whose bits are all in `value`.
    pub fn set_in(self, value: u64) -> impl Iterator<Item = &'static Constant> + Clone {
        self.iter().filter(move |flag| flag.value != 0 && value & flag.value == flag.value)
    }
}
