//! `gfxobj mc`, in place of llvm-mc.

use std::ffi::OsString;
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, ValueEnum};
use gfxobj::assembler::{self, ByteSyntax, Diagnostic, TextStyle};
use gfxobj::gpu::{Generation, Processor, Subtarget, WaveSize};
use gfxobj::isa::InstructionSet;
use gfxobj_tool::{Context, Status, Tool, describe_io_error, parse_args};

pub const TOOL: Tool = Tool { name: "mc", links: &["llvm-mc"], command: Flags::command, run };

/// Assemble source, or disassemble a list of bytes, as llvm-mc does
#[derive(Parser)]
#[command(
    version,
    after_help = "Example:\n  echo 0x00 0x00 0x81 0xbf | gfxobj mc -mcpu=gfx1030 -disassemble"
)]
struct Flags {
    /// The source, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The target triple
    #[arg(long, default_value = "amdgcn-amd-amdhsa")]
    triple: String,
    /// The processor, such as gfx1030
    #[arg(long, value_name = "PROCESSOR", default_value = "")]
    mcpu: String,
    /// Features to turn on or off, such as +wavefrontsize64,-xnack
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// The kind of output
    #[arg(long, value_enum, default_value_t = FileType::Asm)]
    filetype: FileType,
    /// Follow each instruction with its bytes
    #[arg(long)]
    show_encoding: bool,
    /// The column where comments start
    #[arg(long, value_name = "COLUMN", default_value_t = 40)]
    comment_column: u16,
    /// Disassemble a list of bytes; a group in [brackets] must hold whole instructions
    #[arg(long)]
    disassemble: bool,
    /// With --disassemble, read pairs of hexadecimal digits
    #[arg(long)]
    hex: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FileType {
    /// Assembly text
    Asm,
    /// Nothing but messages
    Null,
    /// A relocatable ELF object
    Obj,
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, 1) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let program = args.first().map(Path::new).and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
    execute(&flags, &program, context).unwrap_or_else(|message| {
        let _ = writeln!(context.stderr, "{program}: error: {message}");
        1
    })
}

fn execute(flags: &Flags, program: &str, context: &mut Context<'_>) -> Result<Status, String> {
    if flags.triple.split('-').next() != Some("amdgcn") {
        return Err(format!("unable to get target for '{}': the architecture must be amdgcn", flags.triple));
    }
    if !flags.disassemble {
        return Err("only --disassemble is available".into());
    }
    if flags.filetype == FileType::Obj {
        return Err("--disassemble cannot write an object".into());
    }
    let processor = Processor::by_name(&flags.mcpu)
        .ok_or_else(|| format!("'{}' is not a recognized processor: name one with --mcpu", flags.mcpu))?;
    if TOOL.links.contains(&program) && processor.generation() < Generation::Gfx8 {
        // Tests written for llvm-mc expect this refusal.
        let _ = writeln!(context.stderr, "LLVM ERROR: disassembly not yet supported for subtarget");
        return Err(format!("run `gfxobj mc` to disassemble for {processor}"));
    }
    let mut subtarget = Subtarget::new(processor);
    for feature in flags.mattr.iter().map(|feature| feature.to_lowercase()) {
        let on = !feature.starts_with('-');
        match feature.trim_start_matches(['+', '-']) {
            "wavefrontsize64" if on => subtarget.wave_size = WaveSize::Wave64,
            "real-true16" => subtarget.true16 = on,
            _ => {}
        }
    }

    let name = if flags.input == Path::new("-") { "<stdin>".into() } else { flags.input.to_string_lossy() };
    let source =
        context.read_input(&flags.input).map_err(|error| format!("{name}: {}", describe_io_error(&error)))?;
    let style = TextStyle { show_encoding: flags.show_encoding, comment_column: flags.comment_column.into() };
    let syntax = if flags.hex { ByteSyntax::HexDigits } else { ByteSyntax::Numbers };
    let result =
        assembler::disassemble_byte_list(&InstructionSet::new(subtarget), &name, &source, syntax, style);
    report(&result.diagnostics, context);
    write(flags, &result.text, result.failed, context)
}

fn report(diagnostics: &[Diagnostic], context: &mut Context<'_>) {
    let mut text = String::new();
    for diagnostic in diagnostics {
        let _ = writeln!(text, "{diagnostic}");
    }
    let _ = context.stderr.write_all(text.as_bytes());
}

/// After a failure, standard output still gets the text of the good lines, but no file is written.
fn write(flags: &Flags, bytes: &[u8], failed: bool, context: &mut Context<'_>) -> Result<Status, String> {
    let bytes = if flags.filetype == FileType::Null { &[] } else { bytes };
    if (!failed || flags.output == Path::new("-"))
        && let Err(error) = context.write_output(&flags.output, bytes)
        && error.kind() != ErrorKind::BrokenPipe
    {
        return Err(format!("{}: {}", flags.output.display(), describe_io_error(&error)));
    }
    Ok(failed.into())
}
