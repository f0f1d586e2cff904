//! `.cfi_*`: how to find a caller's registers at each point of a function.

use gfxobj_syntax::expression::SymbolId;
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};

use super::{WORD, signed, unsigned};
use crate::directives::{at_end, comma};
use crate::sections::{Field, Location};
use crate::{Assembler, Result, lossy};

/// The program counter's number in DWARF.
const PC: u64 = 16;
/// The encoding that stands for no pointer.
const OMITTED: i64 = 0xff;

pub(crate) struct Frames {
    pub(super) in_eh_frame: bool,
    pub(super) in_debug_frame: bool,
    pub(super) finished: Vec<(Frame, Location)>,
    open: Option<Frame>,
}

pub(super) struct Frame {
    pub start: Location,
    pub common: Common,
    pub personality: Option<Pointer>,
    /// The language-specific data area.
    pub lsda: Option<Pointer>,
    /// Each encoded instruction, with where it starts to hold.
    pub steps: Vec<(Location, Vec<u8>)>,
    /// From the CFA's register to the CFA, and what `.cfi_remember_state` saved of it.
    offset: i64,
    saved_offsets: Vec<i64>,
}

/// An address for the unwinder, with the `DW_EH_PE_` code of how it is stored.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub encoding: u8,
    pub field: Field,
    pub symbol: SymbolId,
    pub position: Position,
}

/// What frames must agree on to share a CIE, besides their pointers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Common {
    pub is_signal: bool,
    is_simple: bool,
    pub return_column: u64,
}

#[derive(Clone, Copy)]
enum Operand {
    Register,
    Number,
}

impl Default for Frames {
    fn default() -> Self {
        Self { in_eh_frame: true, in_debug_frame: false, finished: Vec::new(), open: None }
    }
}

impl Frames {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

impl Assembler<'_> {
    pub(crate) fn frame_directive(
        &mut self,
        name: &[u8],
        at: Position,
        tokens: &mut Lexer<'_>,
    ) -> Option<Result> {
        use Operand::{Number, Register};

        let name = str::from_utf8(name).ok()?.strip_prefix(".cfi_")?;
        let operands: &[Operand] = match name {
            "sections" => return Some(self.frame_sections(tokens)),
            "startproc" => return Some(self.start_frame(at, tokens)),
            "escape" => return Some(self.escape_step(at, tokens)),
            "personality" | "lsda" => return Some(self.frame_pointer(name, at, tokens)),
            "endproc" | "remember_state" | "restore_state" | "signal_frame" => &[],
            "def_cfa_offset" | "adjust_cfa_offset" => &[Number],
            "def_cfa_register" | "restore" | "undefined" | "same_value" | "return_column" => &[Register],
            "def_cfa" | "offset" | "rel_offset" | "val_offset" => &[Register, Number],
            "register" => &[Register, Register],
            "llvm_def_aspace_cfa" => &[Register, Number, Number],
            _ => return None,
        };
        Some(self.frame_step(name, operands, at, tokens))
    }

    fn frame_sections(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let mut names = Vec::new();
        self.list(tokens, |_, tokens| {
            let name = [".eh_frame", ".debug_frame"].into_iter().find(|name| tokens.eat_word(name));
            names.push(name.ok_or_else(|| tokens.error("expected .eh_frame or .debug_frame"))?);
            Ok(())
        })?;
        names.sort_unstable_by(|left, right| right.cmp(left));
        echo!(self, "\t.cfi_sections {}", names.join(", "));
        self.frames.in_eh_frame = names.contains(&".eh_frame");
        self.frames.in_debug_frame = names.contains(&".debug_frame");
        Ok(())
    }

    fn start_frame(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let is_simple = tokens.eat_word("simple");
        at_end(tokens)?;
        if self.frames.is_open() {
            return Err(SyntaxError::new(at, "starting new .cfi frame before finishing the previous one"));
        }
        echo!(self, "\t.cfi_startproc{}", if is_simple { " simple" } else { "" });
        let (start, common) =
            (self.sections.here(), Common { is_signal: false, is_simple, return_column: PC });
        self.frames.open = Some(Frame {
            start,
            common,
            personality: None,
            lsda: None,
            steps: Vec::new(),
            offset: 0,
            saved_offsets: Vec::new(),
        });
        Ok(())
    }

    /// The open frame, which must have started in this section.
    fn frame(&mut self, at: Position) -> Result<&mut Frame> {
        let section = self.sections.current_section();
        let frame =
            self.frames.open.as_mut().filter(|frame| self.sections.address_of(frame.start).0 == section);
        frame.ok_or_else(|| {
            SyntaxError::new(
                at,
                "this directive must appear between .cfi_startproc and .cfi_endproc directives",
            )
        })
    }

    fn frame_pointer(&mut self, name: &str, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let encoding = self.absolute(tokens)?;
        if encoding == OMITTED {
            self.echo_blank_line(tokens);
            return Ok(());
        }
        let (encoding, field) = (u8::try_from(encoding).ok())
            .and_then(|encoding| Some((encoding, pointer_field(encoding)?)))
            .ok_or_else(|| tokens.error("unsupported encoding."))?;
        comma(tokens)?;
        let position = tokens.position();
        let symbol = tokens.eat_name().ok_or_else(|| tokens.error("expected identifier in directive"))?;
        let symbol = self.symbols.intern(symbol);
        at_end(tokens)?;
        self.sources.keep();
        let frame = self.frame(at)?;
        *(if name == "lsda" { &mut frame.lsda } else { &mut frame.personality }) =
            Some(Pointer { encoding, field, symbol, position });
        echo!(self, "\t.cfi_{name} {encoding}, {}", self.name_of(symbol));
        Ok(())
    }

    fn escape_step(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let mut bytes = Vec::new();
        self.list(tokens, |this, tokens| this.absolute(tokens).map(|byte| bytes.push(byte as u8)))?;
        echo!(
            self,
            "\t.cfi_escape {}",
            bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")
        );
        self.echo_blank_line(tokens);
        let here = self.sections.here();
        self.frame(at)?.steps.push((here, bytes));
        Ok(())
    }

    fn frame_step(
        &mut self,
        name: &str,
        operands: &[Operand],
        at: Position,
        tokens: &mut Lexer<'_>,
    ) -> Result {
        let mut values = [0; 3];
        for (index, (operand, value)) in operands.iter().zip(&mut values).enumerate() {
            if index > 0 {
                comma(tokens)?;
            }
            *value = match operand {
                Operand::Register if !tokens.is(Token::Integer) => register(tokens)?,
                _ => self.absolute(tokens)?,
            };
        }
        at_end(tokens)?;
        let here = self.sections.here();
        let frame = self.frame(at)?;
        match name {
            "endproc" => self.frames.finished.extend(self.frames.open.take().map(|frame| (frame, here))),
            "signal_frame" => frame.common.is_signal = true,
            "return_column" => frame.common.return_column = values[0] as u64,
            _ => {
                let step = frame.encode(name, values);
                frame.steps.push((here, step));
            }
        }
        let shown = values[..operands.len()].iter().map(|value| format!(" {value}"));
        echo!(self, "\t.cfi_{name}{}", shown.collect::<Vec<_>>().join(","));
        Ok(())
    }
}

impl Frame {
    /// The `DW_CFA_` instruction for a directive.
    fn encode(&mut self, name: &str, [first, second, third]: [i64; 3]) -> Vec<u8> {
        match name {
            "def_cfa" | "llvm_def_aspace_cfa" => self.offset = second,
            "def_cfa_offset" => self.offset = first,
            "adjust_cfa_offset" => self.offset = self.offset.wrapping_add(first),
            "remember_state" => self.saved_offsets.push(self.offset),
            "restore_state" => self.offset = self.saved_offsets.pop().unwrap_or(self.offset),
            _ => {}
        }
        let slot = if name == "rel_offset" { second.wrapping_sub(self.offset) } else { second } / WORD as i64;
        let is_low = (0..64).contains(&first);
        let (opcode, operands, negative): (u8, &[i64], _) = match name {
            "def_cfa" => (0x0c, &[first, second], None),
            "def_cfa_register" => (0x0d, &[first], None),
            "def_cfa_offset" | "adjust_cfa_offset" => (0x0e, &[self.offset], None),
            "llvm_def_aspace_cfa" => (0x30, &[first, second, third], None),
            "offset" | "rel_offset" if slot < 0 => (0x11, &[first], Some(slot)),
            "offset" | "rel_offset" if is_low => (0x80 | first as u8, &[slot], None),
            "offset" | "rel_offset" => (0x05, &[first, slot], None),
            "val_offset" if slot < 0 => (0x15, &[first], Some(slot)),
            "val_offset" => (0x14, &[first, slot], None),
            "restore" if is_low => (0xc0 | first as u8, &[], None),
            "restore" => (0x06, &[first], None),
            "undefined" => (0x07, &[first], None),
            "same_value" => (0x08, &[first], None),
            "register" => (0x09, &[first, second], None),
            "remember_state" => (0x0a, &[], None),
            _ => (0x0b, &[], None),
        };
        let mut out = vec![opcode];
        operands.iter().for_each(|&operand| unsigned(operand as u64, &mut out));
        negative.into_iter().for_each(|operand| signed(operand, &mut out));
        out
    }
}

/// The low bits give the size, whose sign does not matter here, and the next what the pointer counts from.
fn pointer_field(encoding: u8) -> Option<Field> {
    let size = match encoding & 7 {
        0 | 4 => 8,
        2 => 2,
        3 => 4,
        _ => return None,
    };
    match encoding >> 4 & 7 {
        0 => Some(Field::Data(size)),
        1 => Some(Field::Relative(size)),
        _ => None,
    }
}

/// Takes a register's name, and gives its number in DWARF. Vector registers are numbered as in wave64.
fn register(tokens: &mut Lexer<'_>) -> Result<i64> {
    let name = lossy(tokens.text());
    let number = match (
        &*name,
        name.split_at_checked(1).map(|(file, index)| (file, index.parse::<u8>().map(i64::from))),
    ) {
        ("exec_lo", _) => 1,
        ("pc", _) => PC as i64,
        ("exec", _) => 17,
        (_, Some(("s", Ok(index @ 0..64)))) => 32 + index,
        (_, Some(("s", Ok(index @ 64..106)))) => 1024 + index,
        (_, Some(("v", Ok(index)))) => 2560 + index,
        (_, Some(("a", Ok(index)))) => 3072 + index,
        _ => return Err(tokens.error("invalid register name")),
    };
    tokens.advance();
    Ok(number)
}
