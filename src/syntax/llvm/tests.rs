//! Seeded properties of the printer and the parser, on every family.

use gfxobj_gpu::{PROCESSORS, Subtarget};
use gfxobj_isa::{Instruction, InstructionSet, MAX_WORDS, Mnemonic};

use super::parse::{Parsed, Patterns, Rules, instruction_with};
use super::{Surroundings, print, remark};
use crate::expression::{Expression, RegisterCounts, Specifier, SymbolId, Symbols};
use crate::{Lexer, Line, Position, SyntaxError};

/// Every name is a symbol whose value is not known. It keeps the registers that were named last.
#[derive(Default)]
struct Unknowns(RegisterCounts);

impl Symbols for Unknowns {
    fn refer(&mut self, _: &[u8], specifier: Option<Specifier>) -> Expression {
        Expression::Symbol(SymbolId(0), specifier)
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

    fn note_registers(&mut self, counts: RegisterCounts) {
        self.0 = counts;
    }
}

/// One instruction near each form of each family, but for most of the many dual ones.
fn samples(seed: u64) -> impl Iterator<Item = (InstructionSet, Instruction)> {
    let mut families = std::collections::HashSet::new();
    let processors = PROCESSORS.iter().filter(move |processor| families.insert(processor.family));
    processors.flat_map(move |processor| {
        let set = InstructionSet::new(Subtarget::for_disassembly(processor));
        let mut random = fastrand::Rng::with_seed(seed + u64::from(processor.elf_mach));
        Mnemonic::all().flat_map(Mnemonic::forms).filter(move |form| set.has(form)).filter_map(move |form| {
            let mut words = [random.u32(..); MAX_WORDS];
            for (word, usual) in words.iter_mut().zip(set.build(form).peek().words()) {
                *word = usual ^ (0..4).fold(u32::MAX, |bits, _| bits & random.u32(..));
            }
            Some((set, set.decode(words.map(u32::to_le_bytes).as_flattened())?))
        })
    })
}

fn text(set: &InstructionSet, instruction: &Instruction) -> String {
    let mut line = Line::default();
    print(set, instruction, Surroundings::default(), &mut line);
    String::from_utf8(line.as_bytes().to_vec()).unwrap()
}

fn parse(set: &InstructionSet, text: &[u8], rules: Rules) -> Result<Parsed, SyntaxError> {
    instruction_with(set, &mut Lexer::new(text, Position(0)), &mut Unknowns::default(), rules)
}

#[test]
fn what_assembles_keeps_its_meaning() {
    let (mut all, mut same) = (0, 0);
    for (set, instruction) in samples(1).filter(|(set, instruction)| remark(set, instruction).is_none()) {
        let printed = text(&set, &instruction);
        all += usize::from(!printed.contains("/*"));
        if let Ok(parsed) = parse(&set, printed.as_bytes(), Rules::Waived) {
            let again = text(&set, &parsed.instruction);
            let twice =
                parse(&set, again.as_bytes(), Rules::Waived).map(|parsed| text(&set, &parsed.instruction));
            assert_eq!(twice.as_ref(), Ok(&again), "from {printed} on {:?}", set.family());
            same += usize::from(parsed.instruction.words() == set.canonical(&instruction).words());
        }
    }
    // The others name a register that the processor lacks, or have a text that two encodings share.
    assert!(same * 100 > all * 93, "{same} of {all} assembled to their own bits");
}

#[test]
fn damaged_text_is_an_error_or_an_instruction() {
    const PIECES: [&str; 16] = [
        ",",
        "[",
        "]",
        "(",
        ")",
        "|",
        "-",
        ":",
        "::",
        " ",
        "99999999999",
        "1e99",
        "off",
        ".h",
        "lit(",
        "v[255:300]",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let mut errors = 0;
    for (set, instruction) in samples(2).step_by(3) {
        let mut damaged = text(&set, &instruction).into_bytes();
        let start = random.usize(1..=damaged.len());
        let end = (start + random.usize(..4)).min(damaged.len());
        damaged.splice(start..end, PIECES[random.usize(..PIECES.len())].bytes());
        match parse(&set, &damaged, Rules::Enforced) {
            Ok(parsed) => {
                let code =
                    Vec::from_iter(parsed.instruction.words().iter().flat_map(|word| word.to_le_bytes()));
                assert!(set.decode(&code).is_some(), "{} on {:?}", damaged.escape_ascii(), set.family());
            }
            Err(error) => {
                assert!(error.position.0 as usize <= damaged.len());
                errors += 1;
            }
        }
    }
    assert!(errors > 1000);
}

/// The text with other numbers for its VGPRs, which mostly keep their lowest and highest bit.
fn renumbered(text: &str, random: &mut fastrand::Rng) -> String {
    let mut pieces = text.split('v');
    let mut changed = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (numbers, rest) =
            piece.split_at(piece.find(|letter| !"[:0123456789".contains(letter)).unwrap_or(piece.len()));
        let numbers = Vec::from_iter(numbers.trim_start_matches('[').split(':').flat_map(str::parse::<u16>));
        let flipped =
            random.u16(..256) & if random.u8(..8) == 0 { 0xff } else { Instruction::SHAPELESS_BITS };
        changed += &match numbers[..] {
            [one] => format!("v{}{rest}", one ^ flipped),
            [first, last] => format!("v[{}:{}{rest}", first ^ flipped, (first ^ flipped) + last - first),
            _ => format!("v{piece}"),
        };
    }
    changed
}

#[test]
fn a_pattern_gives_what_parsing_gives() {
    let (mut random, mut patterns, mut family, mut sound) =
        (fastrand::Rng::with_seed(3), Patterns::default(), None, 0);
    for (set, instruction) in samples(3).step_by(2) {
        if family.replace(set.family()) != Some(set.family()) {
            patterns = Patterns::default();
        }
        let printed = text(&set, &instruction);
        for ending in ["\n", " ; v1\n", "\r\n", "// v2", "/2\n", " /* v3 */\n", ""] {
            let line = renumbered(&printed, &mut random) + ending;
            let start = Lexer::new(line.as_bytes(), Position(0));
            let mut end = start;
            let recalled = patterns.recall(&set, &mut end, |_| None);
            let (mut tokens, mut symbols) = (start, Unknowns::default());
            let parsed = patterns.parse(&set, &mut tokens, &mut symbols);
            let parsed =
                parsed.map(|it| (it.instruction.words().to_vec(), it.warning, symbols.0, tokens.position()));
            if let Some((instruction, registers)) = recalled {
                assert_eq!(
                    Ok((instruction.words().to_vec(), None, registers, end.position())),
                    parsed,
                    "{line}"
                );
                sound += 1;
            }
        }
    }
    assert!(sound > 10_000, "{sound}");
}
