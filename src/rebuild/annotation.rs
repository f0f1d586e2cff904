//! What an instruction's text cannot say: a comment such as `;! bits(0, 0x2000000) unchecked` after it.

use std::io::Write;

use gfxobj_isa::{Instruction, InstructionSet, MAX_WORDS};
use gfxobj_syntax::llvm::parse::Rules;
use gfxobj_syntax::llvm::{Surroundings, print};
use gfxobj_syntax::{Lexer, Line, Position, Token};

use super::row::{Result, Value};

pub const MARK: &[u8] = b";!";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Annotation {
    /// The bits to flip in each word, none of which the text shows.
    pub bits: [u32; MAX_WORDS],
    /// The assembler's rules do not apply.
    pub unchecked: bool,
}

impl Annotation {
    pub fn rules(&self) -> Rules {
        if self.unchecked { Rules::Waived } else { Rules::Enforced }
    }

    pub fn has_bits(&self) -> bool {
        self.bits != [0; MAX_WORDS]
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        if *self == Self::default() {
            return;
        }
        out.push(b' ');
        out.extend_from_slice(MARK);
        if let Some(last) = self.bits.iter().rposition(|&word| word != 0) {
            for (index, &word) in self.bits[..=last].iter().enumerate() {
                out.extend_from_slice(if index == 0 { b" bits(" } else { b", " });
                let _ = if word == 0 { write!(out, "0") } else { write!(out, "{word:#x}") };
            }
            out.push(b')');
        }
        if self.unchecked {
            out.extend_from_slice(b" unchecked");
        }
    }

    /// Reads the comment after [`MARK`]. Another comment may follow.
    pub fn read(text: &[u8], position: Position) -> Result<Self> {
        let (mut annotation, mut tokens) = (Self::default(), Lexer::new(text, position));
        if tokens.eat_word("bits") {
            tokens.expect(Token::LeftParen, "expected '('")?;
            for word in &mut annotation.bits {
                *word =
                    u32::try_from(u64::read(&mut tokens)?).map_err(|_| tokens.error("a word has 32 bits"))?;
                if !tokens.eat(Token::Comma) {
                    break;
                }
            }
            tokens.expect(Token::RightParen, "expected ')'")?;
        }
        annotation.unchecked = tokens.eat_word("unchecked");
        tokens.expect(Token::End, "expected 'bits(...)' or 'unchecked' after ';!'").map(|()| annotation)
    }

    /// The instruction with the bits flipped, unless that makes it read differently.
    pub fn apply(&self, set: &InstructionSet, plain: &Instruction) -> Option<Instruction> {
        let mut bytes = [[0; 4]; MAX_WORDS];
        for ((bytes, word), bits) in bytes.iter_mut().zip(plain.words()).zip(self.bits) {
            *bytes = (word ^ bits).to_le_bytes();
        }
        let flipped = set.decode(bytes.as_flattened()).filter(|flipped| flipped.size() == plain.size())?;
        let text = |instruction| {
            let mut line = Line::default();
            print(set, instruction, Surroundings::default(), &mut line);
            line
        };
        let is_inside = self.bits[plain.words().len()..].iter().all(|&word| word == 0);
        let reads_alike = set.canonical(&flipped).words() == plain.words()
            || text(&flipped).as_bytes() == text(plain).as_bytes();
        (is_inside && reads_alike).then_some(flipped)
    }
}
