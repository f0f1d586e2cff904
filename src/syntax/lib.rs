//! Assembly syntax of AMD GPU instructions.

pub mod clrx;
mod error;
pub mod expression;
mod lexer;
pub mod llvm;
mod text;

pub use error::{Mistake, Position, SyntaxError};
pub use lexer::{Lexer, Token, escaped_byte};
pub use text::{Line, hex_digits};
