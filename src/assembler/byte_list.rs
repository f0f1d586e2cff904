//! Disassembly of bytes that are written out as text, which is llvm-mc's `-disassemble`.

use gfxobj_isa::InstructionSet;
use gfxobj_syntax::Line;
use gfxobj_syntax::llvm::{self, Surroundings};

use crate::diagnostic::{Diagnostic, LineCounter, Place, Severity};
use crate::printer::{Printer, TextStyle};

/// How the bytes are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteSyntax {
    /// Numbers in any base, as in `0x01,2 0b11`.
    Numbers,
    /// Pairs of hexadecimal digits, as in `010203`.
    HexDigits,
}

/// What came of a list of bytes.
pub struct Disassembly {
    /// A line for each instruction.
    pub text: Vec<u8>,
    /// About the list's syntax, and bytes that are no instruction.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the list was malformed, or a group in brackets held something other than instructions.
    pub failed: bool,
}

/// Disassembles the list of bytes in `source`, which messages call `name`.
///
/// Outside brackets, a word that starts no instruction is skipped with a warning. Inside, it ends the group.
pub fn disassemble_byte_list(
    set: &InstructionSet,
    name: &str,
    source: &[u8],
    syntax: ByteSyntax,
    style: TextStyle,
) -> Disassembly {
    let mut list = ByteList {
        set,
        name,
        source: source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source),
        lines: LineCounter::default(),
        bytes: Vec::new(),
        offsets: Vec::new(),
        printer: Printer::new(style),
        diagnostics: Vec::new(),
        failed: false,
    };
    list.read(syntax);
    Disassembly { text: list.printer.text, diagnostics: list.diagnostics, failed: list.failed }
}

struct ByteList<'a> {
    set: &'a InstructionSet,
    name: &'a str,
    source: &'a [u8],
    lines: LineCounter,
    /// The bytes since the last bracket, and where each is written.
    bytes: Vec<u8>,
    offsets: Vec<usize>,
    printer: Printer,
    diagnostics: Vec<Diagnostic>,
    failed: bool,
}

impl ByteList<'_> {
    fn read(&mut self, syntax: ByteSyntax) {
        let (mut offset, mut in_group) = (0, false);
        while let Some(rest @ [first, ..]) = self.source.get(offset..) {
            let rest_of_line = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            offset += match first {
                b' ' | b'\t' | b'\r' | b'\n' | b',' => 1,
                b'#' => rest_of_line(),
                b'[' | b']' => {
                    self.decode(in_group);
                    match (first, in_group) {
                        (b'[', true) => self.fail(offset, "nested atomic blocks make no sense"),
                        (b']', false) => self.fail(offset, "attempt to close atomic block without opening"),
                        _ => in_group = !in_group,
                    }
                    1
                }
                _ => match read_byte(rest, syntax) {
                    Some((byte, length)) => {
                        self.bytes.push(byte);
                        self.offsets.push(offset);
                        length
                    }
                    None => {
                        self.decode(in_group);
                        self.fail(offset, "invalid input token");
                        rest_of_line()
                    }
                },
            };
        }
        self.decode(in_group);
        if in_group {
            self.fail(offset, "unclosed atomic block");
        }
    }

    /// Prints the bytes read so far, and forgets them.
    fn decode(&mut self, in_group: bool) {
        let mut done = 0;
        while let Some(&offset) = self.offsets.get(done) {
            let Some(instruction) = self.set.decode(&self.bytes[done..]) else {
                self.report(Severity::Warning, offset, "invalid instruction encoding");
                self.failed |= in_group;
                done = if in_group { self.bytes.len() } else { done + 4 };
                continue;
            };
            if llvm::is_doubtful(self.set, &instruction) {
                self.report(Severity::Warning, offset, "potentially undefined instruction encoding");
            }
            let write = |line: &mut Line, out: &mut Vec<u8>| {
                llvm::print(self.set, &instruction, Surroundings::default(), line);
                out.extend_from_slice(line.as_bytes());
            };
            self.printer.instruction(write, llvm::reassembled(self.set, &instruction).words(), 0..0);
            done += instruction.size();
        }
        self.bytes.clear();
        self.offsets.clear();
    }

    fn fail(&mut self, offset: usize, message: &str) {
        self.failed = true;
        self.report(Severity::Error, offset, message);
    }

    fn report(&mut self, severity: Severity, offset: usize, message: &str) {
        let place = Place::new(self.name, self.lines.line_at(self.source, offset), self.source, offset, 0);
        self.diagnostics.push(Diagnostic { severity, message: message.to_owned(), place: Some(place) });
    }
}

/// The byte at the start of `text`, and the length of its spelling.
fn read_byte(text: &[u8], syntax: ByteSyntax) -> Option<(u8, usize)> {
    let word = match syntax {
        ByteSyntax::HexDigits => text.get(..2)?,
        ByteSyntax::Numbers => text.split(|byte| b" \t\r\n,#[]".contains(byte)).next()?,
    };
    let (radix, digits) = match word {
        _ if syntax == ByteSyntax::HexDigits => (16, word),
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', b'o', digits @ ..] => (8, digits),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    let value = digits.iter().try_fold(0, |value: u8, &digit| {
        u8::try_from(u32::from(value) * radix + char::from(digit).to_digit(radix)?).ok()
    })?;
    (!digits.is_empty()).then_some((value, word.len()))
}
