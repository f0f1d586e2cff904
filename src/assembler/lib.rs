//! Assembler for AMD GPU code, in LLVM's syntax.
//!
//! [`assemble`] reads source and gives an [`Object`]: sections, symbols and relocations, with no file
//! layout yet. [`Object::to_relocatable`] writes it as ELF.
//!
//! ```
//! use gfxobj_assembler::{Options, assemble};
//! use gfxobj_gpu::{Processor, Subtarget};
//!
//! let options = Options::new(Subtarget::new(Processor::by_name("gfx1030").unwrap()));
//! let assembly = assemble("table.s", b".rept 2\n.byte 7 + \\+\n.endr", &options);
//! let object = assembly.object.unwrap();
//! assert_eq!(object.sections[0].data, [7, 8]);
//! assert!(object.to_relocatable().starts_with(b"\x7fELF"));
//! ```

/// Prints a line of the text output. The arguments are evaluated only if there is one.
macro_rules! echo {
    ($assembler:expr, $($line:tt)*) => {
        if let Some(printer) = &mut $assembler.printer {
            // The arguments may borrow the assembler.
            let mut text = std::mem::take(&mut printer.text);
            let _ = std::io::Write::write_fmt(&mut text, format_args!($($line)*));
            text.push(b'\n');
            $assembler.printer.iter_mut().for_each(|printer| std::mem::swap(&mut printer.text, &mut text));
        }
    };
}

mod amdgpu;
mod assembler;
mod byte_list;
mod diagnostic;
mod directives;
mod dwarf;
mod elf;
mod evaluate;
mod layout;
pub mod limits;
mod object;
mod options;
mod printer;
mod resolve;
mod sections;
mod sources;
mod symbols;
#[cfg(test)]
mod tests;

pub use amdgpu::MICROCODE_VERSIONS;
pub use assembler::{Assembler, Assembly, Extension, Reading, assemble, assemble_with};
pub use byte_list::{ByteSyntax, Disassembly, disassemble_byte_list};
pub use diagnostic::{Diagnostic, Place, Severity};
pub use directives::string;
pub use gfxobj_elf_names::string_table;
pub use layout::leb;
pub use object::{Group, Home, Object, Relocation, RelocationKind, Section, Symbol};
pub use options::{FileReader, Options, Output, Runtime, Triple, find_file};
pub use printer::TextStyle;

type Result<T = ()> = std::result::Result<T, gfxobj_syntax::SyntaxError>;

/// Source text for a message.
fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
