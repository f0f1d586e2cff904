//! Expressions as llvm-mc prints them.

use std::io::Write;

use super::{Binary, Expression, Form, SymbolId, Unary};

impl Expression {
    /// Appends the expression; `name_of` names its symbols.
    pub fn print<'a>(&self, name_of: &dyn Fn(SymbolId) -> &'a [u8], out: &mut Vec<u8>) {
        let operand = |operand: &Self, bare: bool, out: &mut Vec<u8>| {
            let enclosed = !bare && operand.infix().is_some();
            out.extend(enclosed.then_some(b'('));
            operand.print(name_of, out);
            out.extend(enclosed.then_some(b')'));
        };
        match self {
            Self::Constant(value) => out.extend_from_slice(itoa::Buffer::new().format(*value).as_bytes()),
            Self::Symbol(symbol, specifier) => {
                print_name(name_of(*symbol), out);
                if let Some(specifier) = specifier {
                    let _ = write!(out, "@{}", specifier.name());
                }
            }
            Self::Difference(end, start) => {
                print_name(name_of(*end), out);
                out.push(b'-');
                print_name(name_of(*start), out);
            }
            Self::Operation(operation) => match &operation.form {
                Form::Unary(operator, inner) => {
                    out.push(operator.sign());
                    operand(inner, false, out);
                }
                Form::Binary(operator, [left, right]) => {
                    operand(left, operator.is_sum() && left.infix().is_some_and(Binary::is_sum), out);
                    if *operator != Binary::Add || right.constant().is_none_or(|value| value >= 0) {
                        out.extend_from_slice(operator.sign().as_bytes());
                    }
                    operand(right, false, out);
                }
                Form::Call(function, arguments) => {
                    out.extend_from_slice(function.name().as_bytes());
                    for (index, argument) in arguments.iter().enumerate() {
                        out.extend_from_slice(if index == 0 { b"(" } else { b", " });
                        argument.print(name_of, out);
                    }
                    out.push(b')');
                }
            },
        }
    }

    fn infix(&self) -> Option<Binary> {
        match (self, self.form()) {
            (Self::Difference(..), _) => Some(Binary::Subtract),
            (_, Some(Form::Binary(operator, _))) => Some(*operator),
            _ => None,
        }
    }
}

/// Appends a symbol's name, in quotes if it needs them.
pub fn print_name(name: &[u8], out: &mut Vec<u8>) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() | matches!(byte, b'_' | b'.' | b'$');
    // Without an early exit, this takes many bytes at a time.
    if name.iter().fold(!name.is_empty(), |all, byte| all & is_plain(byte)) {
        return out.extend_from_slice(name);
    }
    out.push(b'"');
    for &byte in name {
        match byte {
            b'\n' => out.extend_from_slice(b"\\n"),
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

impl Unary {
    fn sign(self) -> u8 {
        match self {
            Self::Plus => b'+',
            Self::Minus => b'-',
            Self::Not => b'~',
            Self::LogicalNot => b'!',
        }
    }
}

impl Binary {
    fn is_sum(self) -> bool {
        matches!(self, Self::Add | Self::Subtract)
    }

    fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::And => "&",
            Self::Or => "|",
            Self::OrNot => "!",
            Self::Xor => "^",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
        }
    }
}
