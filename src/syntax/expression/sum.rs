//! The usual expression, a sum of products of numbers and named constants, straight from its bytes.

use super::Binary;
use crate::Token;
use crate::lexer::{after_blanks, continues_name, number};

/// Deeper parentheses are left to the parser, which has the limit and its message.
const DEEPEST: u8 = 8;

/// The value of the sum that starts `text`, and what follows it and any blanks.
///
/// It is an expression's value only if no other operator follows.
#[inline]
pub(crate) fn quick_sum(text: &[u8], constant: impl FnMut(&[u8]) -> Option<i64>) -> Option<(i64, &[u8])> {
    let mut reader = Reader { rest: text, constant };
    Some((reader.sum(0)?, reader.rest))
}

struct Reader<'a, F> {
    rest: &'a [u8],
    constant: F,
}

impl<'a, F: FnMut(&[u8]) -> Option<i64>> Reader<'a, F> {
    #[inline(always)]
    fn sum(&mut self, depth: u8) -> Option<i64> {
        let (mut sum, mut operator) = (0, Binary::Add);
        loop {
            let mut product = self.factor(depth)?;
            while self.eat(b'*') {
                product = Binary::Multiply.apply(product, self.factor(depth)?)?;
            }
            sum = operator.apply(sum, product)?;
            operator = match () {
                _ if self.eat(b'+') => Binary::Add,
                _ if self.eat(b'-') => Binary::Subtract,
                _ => return Some(sum),
            };
        }
    }

    #[inline(always)]
    fn factor(&mut self, depth: u8) -> Option<i64> {
        let text = after_blanks(self.rest);
        let (value, length) = match text.first()? {
            b'0'..=b'9' => match number::scan(text) {
                (Token::Integer, length, value) => (value as i64, length),
                _ => return None,
            },
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                // A specifier's `@` then ends the sum, as any other operator does.
                let name = text.split(|&byte| !continues_name(byte) || byte == b'@').next()?;
                ((self.constant)(name)?, name.len())
            }
            b'(' if depth < DEEPEST => return self.enclosed(text.get(1..)?, depth + 1),
            _ => return None,
        };
        self.rest = after_blanks(text.get(length..)?);
        Some(value)
    }

    #[inline(never)]
    fn enclosed(&mut self, inside: &'a [u8], depth: u8) -> Option<i64> {
        self.rest = inside;
        let value = self.sum(depth)?;
        self.rest = after_blanks(self.rest.strip_prefix(b")")?);
        Some(value)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }
}
