//! From a code object to its source.
//!
//! `addresses` and `references` decide which places need labels and which operands name them, `spans` cuts sections into
//! code, descriptors, notes, data and alignment, and the other modules each write one kind of span.

/// Appends formatted text to bytes.
macro_rules! put {
    ($out:expr, $($text:tt)*) => {{ let _ = std::io::Write::write_fmt($out, format_args!($($text)*)); }};
}

mod addresses;
mod code;
mod data;
mod frame;
mod kernel;
mod notes;
mod references;
mod spans;
mod spelling;
mod symbols;

use std::io::{self, Write};

use gfxobj_code_object::CodeObject;
use gfxobj_gpu::{Subtarget, WaveSize};
use gfxobj_tool::parallel;

use super::audit::audit;
use super::elf::{Image, Placement, lift};
use super::fingerprint::Rhythm;
use super::survey::{BATCH_SIZE, Function, size, survey};
use crate::analysis::Program;
use addresses::Addresses;
use spans::{Kind, Span};

/// How to write an object as source.
#[derive(Clone, Default)]
pub struct SourceOptions {
    /// Write only what llvm-mc takes.
    pub portable: bool,
    /// What the names of side files start with. Without it, all bytes go into the text.
    pub side_stem: Option<String>,
}

/// A file that belongs beside the source.
pub struct SideFile<'data> {
    /// As the source names it.
    pub name: String,
    /// Its contents.
    pub bytes: &'data [u8],
}

/// What there is to say of source that was written.
pub struct Source<'data> {
    /// The files that the text includes.
    pub side_files: Vec<SideFile<'data>>,
    /// What could not be written plainly.
    pub statistics: Statistics,
    /// What portable source leaves out.
    pub losses: Vec<String>,
}

/// Counts of what makes source less than plain.
#[derive(Clone, Copy, Default)]
pub struct Statistics {
    /// Written as text.
    pub instructions: usize,
    /// Instructions, and words that are none, written as numbers.
    pub raw: usize,
    /// Instructions whose text carries bits that the hardware ignores.
    pub with_ignored_bits: usize,
    /// Instructions that break a rule of the assembler.
    pub unchecked: usize,
    /// Descriptors with bits that no directive sets.
    pub with_reserved_bits: usize,
    /// Addresses that code computes from its own, and those among them that could not be followed.
    pub addresses: usize,
    /// See `addresses`.
    pub unresolved: usize,
    rhythm: Rhythm,
}

impl Statistics {
    fn append(&mut self, later: Self) {
        self.instructions += later.instructions;
        self.raw += later.raw;
        self.with_ignored_bits += later.with_ignored_bits;
        self.unchecked += later.unchecked;
        self.with_reserved_bits += later.with_reserved_bits;
        self.unresolved += later.unresolved;
        self.rhythm.append(later.rhythm);
    }
}

/// All that is known of the object. Threads share it.
struct Subject<'a, 'data> {
    options: &'a SourceOptions,
    program: &'a Program<'data>,
    image: &'a Image<'data>,
    placement: &'a Placement,
    /// With the wave size that the text starts in.
    subtarget: Subtarget,
    functions: &'a [Function],
}

/// Text in the making.
#[derive(Default)]
struct Page {
    text: Vec<u8>,
    statistics: Statistics,
}

/// What a thread remembers between spans.
struct Memory {
    lines: code::Lines,
    blocks: kernel::Blocks,
}

/// Writes the source of a code object. An error of kind `InvalidData` is the object's fault, and precedes any output.
pub fn write_source<'data>(
    bytes: &'data [u8],
    options: &SourceOptions,
    out: &mut dyn Write,
) -> io::Result<Source<'data>> {
    let refuse = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
    let program =
        CodeObject::parse(bytes).and_then(Program::new).map_err(|error| refuse(error.to_string()))?;
    let target = program.object.target().map_err(|error| refuse(error.to_string()))?;
    let mut subtarget = Subtarget {
        xnack: target.xnack,
        sramecc: target.sramecc,
        ..Subtarget::for_disassembly(target.processor)
    };
    let (image, placement) =
        lift(&program.object, &|name| spelling::can_name_operand(subtarget, name)).map_err(refuse)?;
    let functions = survey(&program, subtarget);
    if options.portable {
        frame::check_portable(&program).map_err(refuse)?;
        // llvm-mc has one wave size for a file.
        let wide = functions.iter().filter(|function| function.wave_size == WaveSize::Wave64).count();
        subtarget.wave_size = if 2 * wide > functions.len() { WaveSize::Wave64 } else { subtarget.wave_size };
    }
    let subject = Subject {
        options,
        program: &program,
        image: &image,
        placement: &placement,
        subtarget,
        functions: &functions,
    };
    let addresses = Addresses::new(&subject);
    let spans = spans::in_writing_order(&subject, &addresses);

    out.write_all(&subject.opening())?;
    let mut statistics = Statistics {
        addresses: functions.iter().map(|function| function.anchors.len()).sum(),
        ..Statistics::default()
    };
    parallel::map_in_order_with(
        parallel::batches(&spans, BATCH_SIZE, |span| span.effort()),
        || Memory { lines: code::Lines::for_code(size(&functions)), blocks: kernel::Blocks::default() },
        |memory, spans| {
            let mut page = Page::default();
            page.text.reserve(8 * spans.iter().map(|span| span.effort()).sum::<u64>() as usize);
            spans.iter().for_each(|span| subject.span(span, &addresses, memory, &mut page));
            page
        },
        |page| {
            statistics.append(page.statistics);
            out.write_all(&page.text)
        },
    )?;
    if !options.portable {
        out.write_all(&subject.layout(
            &addresses,
            &audit(&program, &functions, subtarget),
            statistics.rhythm,
        ))?;
    }
    let side_file = |span: &Span| match &span.kind {
        Kind::SideFile(name) => Some(SideFile { name: name.clone(), bytes: subject.bytes(span.section) }),
        _ => None,
    };
    let losses = if options.portable { subject.losses(&statistics) } else { Vec::new() };
    Ok(Source { side_files: spans.iter().filter_map(side_file).collect(), statistics, losses })
}

impl<'data> Subject<'_, 'data> {
    fn bytes(&self, section: usize) -> &'data [u8] {
        let object = &self.program.object;
        object.sections.get(section).and_then(|section| object.contents(section).ok()).unwrap_or_default()
    }

    fn span(&self, span: &Span, addresses: &Addresses, memory: &mut Memory, page: &mut Page) {
        let out = &mut page.text;
        if span.enters_section {
            self.enter_section(span.section, out);
        }
        let mut marks = addresses.marks_in(span.section, &span.range);
        match &span.kind {
            &Kind::Align { log2, filler } => {
                data::align(log2, filler, self.image.sections[span.section].row.flags, out)
            }
            &Kind::Code { function, switches_wave } => {
                let function = &self.functions[function];
                if switches_wave {
                    put!(out, "\t.gfxobj_wave {}\n", function.wave_size.lanes());
                }
                self.code(function, addresses, &mut marks, &mut memory.lines, page);
            }
            &Kind::Kernel(kernel) => {
                self.kernel(span, &addresses.kernels[kernel], addresses, &mut marks, &mut memory.blocks, page)
            }
            Kind::Notes => self.notes(span.section, out),
            Kind::Data => self.data(span, addresses, &mut marks, out),
            Kind::SideFile(name) => {
                self.write_marks(addresses, span.section, &mut marks, span.range.clone(), out);
                out.extend_from_slice(b"\t.incbin ");
                super::row::write_quoted(name.as_bytes(), out);
                out.push(b'\n');
            }
        }
        self.write_marks(addresses, span.section, &mut marks, span.range.end..u64::MAX, &mut page.text);
    }
}
