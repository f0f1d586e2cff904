//! Decoder and encoder for the instructions of every AMD GPU from gfx600 to gfx1251.
//!
//! The text under `description/` says what each instruction is, and the build turns it into tables.
//! A [`Form`] is one way to encode one [`Mnemonic`]. An [`Instruction`] is a form with all of its bits,
//! from which it reads the [`Value`] of each [`Operand`] and [`Modifier`] on request.

mod access;
mod choice;
mod decode;
mod display;
mod encode;
mod form;
mod image;
mod instruction;
mod operand;
mod padding;
mod register;
mod shape;
#[cfg(test)]
mod tests;
mod value;

mod tables {
    use gfxobj_gpu::Family;

    use crate::form::{Alias, Form, Plan, Suffix, Traits};
    use crate::operand::{CodeField, Field, Kind, Modifier, Operand, Style, Tags};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

pub use access::{Access, Action, Storage};
pub use choice::{Choice, Menu};
pub use decode::{InstructionSet, Window};
pub use encode::{Builder, Unencodable};
pub use form::{Form, Mnemonic, Suffix, Traits};
pub use image::Addresses;
pub use instruction::{Instruction, MAX_WORDS, VgprBanks};
pub use operand::{Kind, Modifier, Operand, SourceModifiers, Style, Tags};
pub use padding::{CODE_END, NOP, is_padding};
pub use register::{File, Half, Registers, Special};
pub use tables::{Encoding, ModifierName, Role, Type};
pub use value::{FloatConstant, Value};
