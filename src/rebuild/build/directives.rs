//! Our additions to the assembler's language.

use foldhash::HashSet;
use gfxobj_assembler::{Assembler, Extension, Reading};
use gfxobj_descriptor::Bits;
use gfxobj_gpu::{Generation, Subtarget, WaveSize};
use gfxobj_isa::InstructionSet;
use gfxobj_metadata::Style;
use gfxobj_syntax::expression::Symbols;
use gfxobj_syntax::llvm::parse::{self, Parsed, Patterns};
use gfxobj_syntax::{Lexer, Position, SyntaxError};

use crate::rebuild::annotation::{Annotation, MARK};
use crate::rebuild::audit::Finding;
use crate::rebuild::elf::{DynamicRow, FillerRow, HeaderRow, SectionRow, SegmentRow, SymbolRow};
use crate::rebuild::fingerprint::{Original, Rhythm};
use crate::rebuild::row::{Id, Result, Value, row, words};
use crate::rebuild::survey::instruction_set;
use crate::rebuild::{ANCHOR_PREFIX, FORMAT};

row! {
    FormatRow = ".gfxobj_format" {
        version: u64,
        /// The text ends in a layout, so it is cut off if that is missing.
        layout: bool,
    }
}

row! {
    /// Bits of the latest descriptor or header.
    BitsRow = ".gfxobj_bits" {
        low: u64,
        width: u64,
        value: Option<u64>,
    }
}

words! {
    Side {
        #[default]
        Ahead = "ahead",
        Behind = "behind",
    }
}

row! {
    /// What code takes for granted of where one label is from another.
    ReachRow = ".gfxobj_reach" {
        from: Id,
        to: Id,
        distance: Option<i64>,
        side: Option<Side>,
    }
}

/// What the directives have said.
pub struct Directives {
    set: InstructionSet,
    patterns: Patterns,
    pub format: Option<FormatRow>,
    pub header: Option<HeaderRow>,
    pub sections: Vec<SectionRow>,
    pub segments: Vec<SegmentRow>,
    pub dynamic: Vec<DynamicRow>,
    pub symbols: Vec<SymbolRow>,
    pub fillers: Vec<FillerRow>,
    pub allowed: Vec<Finding>,
    pub original: Option<Original>,
    pub unresolved: Vec<Position>,
    pub reaches: Vec<(ReachRow, Position)>,
    pub rhythm: Rhythm,
    reached: HashSet<Vec<u8>>,
    section_ids: HashSet<Id>,
}

impl Directives {
    pub fn new(subtarget: Subtarget) -> Self {
        Self {
            set: InstructionSet::new(subtarget),
            patterns: Patterns::default(),
            format: None,
            header: None,
            sections: Vec::new(),
            segments: Vec::new(),
            dynamic: Vec::new(),
            symbols: Vec::new(),
            fillers: Vec::new(),
            allowed: Vec::new(),
            original: None,
            unresolved: Vec::new(),
            reaches: Vec::new(),
            rhythm: Rhythm::default(),
            reached: HashSet::default(),
            section_ids: HashSet::default(),
        }
    }

    fn run(
        &mut self,
        name: &str,
        at: Position,
        tokens: &mut Lexer<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<()> {
        let refuse = |message: String| Err(SyntaxError::new(at, message));
        match name {
            FormatRow::DIRECTIVE => self.format = Some(FormatRow::read(tokens)?),
            HeaderRow::DIRECTIVE => self.header = Some(HeaderRow::read(tokens)?),
            SectionRow::DIRECTIVE => {
                let row = SectionRow::read(tokens)?;
                if !self.section_ids.insert(row.id.clone()) {
                    return refuse(format!("section '{}' has a row already", row.id));
                }
                self.sections.push(row);
            }
            SegmentRow::DIRECTIVE => self.segments.push(SegmentRow::read(tokens)?),
            DynamicRow::DIRECTIVE => self.dynamic.push(DynamicRow::read(tokens)?),
            SymbolRow::DIRECTIVE => self.symbols.push(SymbolRow::read(tokens)?),
            FillerRow::DIRECTIVE => self.fillers.push(FillerRow::read(tokens)?),
            Finding::DIRECTIVE => self.allowed.push(Finding::read(tokens)?),
            Original::DIRECTIVE => self.original = Some(Original::read(tokens)?),
            ReachRow::DIRECTIVE => {
                let row = ReachRow::read(tokens)?;
                self.reached.extend([&row.from, &row.to].map(|id| id.0.as_bytes().to_vec()));
                self.reaches.push((row, at));
            }
            BitsRow::DIRECTIVE => {
                let BitsRow { low, width, value } = BitsRow::read(tokens)?;
                let (1..=64, Ok(low @ ..0x8000)) = (width, u16::try_from(low)) else {
                    return refuse("expected a field of 1 to 64 bits within the descriptor".to_owned());
                };
                assembler.set_kernel_bits(
                    Bits { low, high: low + width as u16 - 1 },
                    value.unwrap_or(0),
                    at,
                )?;
            }
            ".gfxobj_unresolved" => self.unresolved.push(at),
            ".gfxobj_wave" => {
                let subtarget = self.set.subtarget();
                let size = match u64::read(tokens)? {
                    32 if subtarget.generation() >= Generation::Gfx10 => WaveSize::Wave32,
                    64 => WaveSize::Wave64,
                    other => return refuse(format!("{} has no waves of {other} lanes", subtarget.processor)),
                };
                self.set = instruction_set(subtarget, size);
            }
            ".gfxobj_yaml" => assembler.emit_yaml(Style::Plain, ".end_gfxobj_yaml", tokens)?,
            ".gfxobj_pal_yaml" => assembler.emit_yaml(Style::Pal, ".end_gfxobj_pal_yaml", tokens)?,
            _ => return refuse(format!("format {FORMAT} has no such directive")),
        }
        Ok(())
    }

    fn read(&mut self, tokens: &mut Lexer<'_>, symbols: &mut dyn Symbols) -> Result<Reading> {
        let start = *tokens;
        let parsed = match self.patterns.recall(&self.set, tokens, |name| symbols.constant(name)) {
            Some((instruction, registers)) => {
                symbols.note_registers(registers);
                Ok(Parsed { instruction, fixup: None, spelling: Default::default(), warning: None })
            }
            None => self.patterns.parse(&self.set, tokens, symbols),
        };
        let mut end = *tokens;
        end.skip_to_end();
        if end.text().starts_with(MARK) {
            *tokens = start;
            return self.annotated(tokens, &end, symbols);
        }
        parsed.map(|parsed| Reading { parsed, is_exact: false })
    }

    fn annotated(
        &self,
        tokens: &mut Lexer<'_>,
        end: &Lexer<'_>,
        symbols: &mut dyn Symbols,
    ) -> Result<Reading> {
        let annotation = Annotation::read(&end.text()[MARK.len()..], end.position().plus(MARK.len()))?;
        let mut parsed = parse::instruction_with(&self.set, tokens, symbols, annotation.rules())?;
        if annotation.has_bits() {
            let complaint = || end.error("this instruction does not ignore these bits; remove 'bits(...)'");
            parsed.instruction = annotation.apply(&self.set, &parsed.instruction).ok_or_else(complaint)?;
        }
        Ok(Reading { parsed, is_exact: annotation.unchecked })
    }
}

impl Extension for Directives {
    fn directive(
        &mut self,
        name: &[u8],
        at: Position,
        tokens: &mut Lexer<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Option<Result<()>> {
        let name = str::from_utf8(name).ok().filter(|name| name.starts_with(".gfxobj_"))?;
        Some(self.run(name, at, tokens, assembler))
    }

    fn instruction(&mut self, tokens: &mut Lexer<'_>, assembler: &mut Assembler<'_>) -> Result<Reading> {
        let reading = self.read(tokens, assembler)?;
        self.rhythm.push(&reading.parsed.instruction);
        Ok(reading)
    }

    fn needs_label(&self, name: &[u8]) -> bool {
        name.starts_with(ANCHOR_PREFIX.as_bytes()) || !self.reached.is_empty() && self.reached.contains(name)
    }
}
