//! Assembler for AMD GPU code, in LLVM's syntax.

mod byte_list;
mod diagnostic;
mod printer;

pub use byte_list::{ByteSyntax, Disassembly, disassemble_byte_list};
pub use diagnostic::{Diagnostic, Place, Severity};
pub use printer::TextStyle;
