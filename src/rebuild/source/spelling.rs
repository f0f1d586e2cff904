//! Whether an instruction's text gives its bits back. The parser that `build` uses is asked.

use gfxobj_assembler::MICROCODE_VERSIONS;
use gfxobj_gpu::Subtarget;
use gfxobj_isa::{Instruction, InstructionSet, MAX_WORDS};
use gfxobj_syntax::expression::{Expression, RegisterCounts, Specifier, SymbolId, Symbols};
use gfxobj_syntax::llvm::parse::{self, Parsed, Rules};
use gfxobj_syntax::llvm::{Surroundings, print};
use gfxobj_syntax::{Lexer, Line, Position, SyntaxError, Token};

use crate::rebuild::annotation::Annotation;

/// A literal that prints as itself, and as no other operand does.
const PLACEHOLDER: [u32; 2] = [0x7e57_ab1e, 0x5eed_f00d];
/// No word of the instruction syntax is longer.
const LONGEST_KEYWORD: usize = 32;

/// Every name is a label.
struct Labels;

impl Symbols for Labels {
    fn refer(&mut self, name: &[u8], specifier: Option<Specifier>) -> Expression {
        let constant = MICROCODE_VERSIONS.iter().find(|(known, _)| known.as_bytes() == name);
        constant.map_or(Expression::Symbol(SymbolId(0), specifier), |&(_, value)| Expression::Constant(value))
    }

    fn here(&mut self, _: Position) -> SymbolId {
        SymbolId(0)
    }

    fn local_label(&mut self, _: u64, _: bool, _: Position) -> Result<SymbolId, SyntaxError> {
        Ok(SymbolId(0))
    }

    fn evaluate(&self, expression: &Expression) -> Option<i64> {
        expression.constant()
    }

    fn note_registers(&mut self, _: RegisterCounts) {}
}

fn parse(set: &InstructionSet, text: &[u8], rules: Rules) -> Option<Parsed> {
    let mut tokens = Lexer::new(text, Position(0));
    parse::instruction_with(set, &mut tokens, &mut Labels, rules).ok().filter(|_| tokens.is(Token::End))
}

/// Whether an operand reads a name as a symbol, and not as a register or the like.
pub fn can_name_operand(subtarget: Subtarget, name: &str) -> bool {
    let is_symbol = |text: String| {
        parse(&InstructionSet::new(subtarget), text.as_bytes(), Rules::Enforced)
            .is_some_and(|parsed| parsed.fixup.is_some())
    };
    name.len() > LONGEST_KEYWORD
        || is_symbol(format!("s_mov_b32 s0, {name}")) && is_symbol(format!("s_branch {name}"))
}

/// What `text` needs to give `instruction`; `None` if nothing helps. A symbolic literal is not compared.
pub fn annotation_for(
    set: &InstructionSet,
    instruction: &Instruction,
    text: &[u8],
    is_symbolic: bool,
) -> Option<Annotation> {
    let mut annotation = Annotation::default();
    let parsed =
        parse(set, text, Rules::Enforced).filter(|parsed| parsed.warning.is_none()).or_else(|| {
            annotation.unchecked = true;
            parse(set, text, Rules::Waived)
        })?;
    let made = parsed.instruction;
    if made.size() != instruction.size() || parsed.fixup.is_some() != is_symbolic {
        return None;
    }
    let compared = if is_symbolic { instruction.form().words() } else { MAX_WORDS };
    for (bits, (made, wanted)) in
        annotation.bits.iter_mut().zip(made.words().iter().zip(instruction.words())).take(compared)
    {
        *bits = made ^ wanted;
    }
    (!annotation.has_bits() || annotation.apply(set, &made).is_some()).then_some(annotation)
}

/// The instruction's text with `operand` in place of its literal.
pub fn with_literal(set: &InstructionSet, instruction: &Instruction, operand: &str) -> Option<Vec<u8>> {
    let own = &instruction.words()[..instruction.form().words()];
    let bytes = Vec::from_iter(own.iter().chain(&PLACEHOLDER).flat_map(|word| word.to_le_bytes()));
    let mut line = Line::default();
    print(set, &set.decode(&bytes)?, Surroundings::default(), &mut line);
    let text = str::from_utf8(line.as_bytes()).ok()?;
    let [low, high] = PLACEHOLDER;
    let spellings = [format!("{high:#x}{low:08x}"), format!("{low:#x}"), format!("{:#x}", low as u16)];
    spellings
        .iter()
        .find(|shown| text.contains(*shown))
        .map(|shown| text.replace(shown, operand).into_bytes())
}

/// `expression`, marked as a literal of the right size if that is needed.
pub fn fitting_operand(set: &InstructionSet, instruction: &Instruction, expression: &str) -> Option<String> {
    let fits = |operand: &String| {
        with_literal(set, instruction, operand)
            .is_some_and(|text| annotation_for(set, instruction, &text, true).is_some())
    };
    [expression.to_owned(), format!("lit({expression})"), format!("lit64({expression})")]
        .into_iter()
        .find(fits)
}

/// Another text for an instruction whose printed literal would be read as an inline constant or lose bits.
pub fn respelled(set: &InstructionSet, instruction: &Instruction) -> Option<(Vec<u8>, Annotation)> {
    let operand = match instruction.words()[instruction.form().words()..] {
        [word] => format!("lit({word:#x})"),
        [low, high] => format!("lit64({high:#x}{low:08x})"),
        _ => return None,
    };
    let text = with_literal(set, instruction, &operand)?;
    annotation_for(set, instruction, &text, false).map(|annotation| (text, annotation))
}
