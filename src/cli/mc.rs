//! `gfxobj mc`, in place of llvm-mc.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, ValueEnum};
use gfxobj::assembler::{self, ByteSyntax, Diagnostic, Options, Output, Severity, TextStyle, Triple, limits};
use gfxobj::gpu::{CodeObjectVersion, Features, Generation, PROCESSORS, Processor, Subtarget, TargetId};
use gfxobj::isa::InstructionSet;
use gfxobj::syntax::{Lexer, Position, Token};
use gfxobj_tool::{Context, Status, Tool, describe_io_error, parse_args};

use super::messages::{program_name, say};
use super::processors::parse_target_id;

pub const TOOL: Tool = Tool { name: "mc", links: &["llvm-mc"], command: Flags::command, run };

/// Assemble source, or disassemble a list of bytes, as llvm-mc does
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  gfxobj mc -mcpu=gfx1030 -filetype=obj kernel.s -o kernel.o\n  echo 0x00 0x00 0x81 0xbf | gfxobj mc -mcpu=gfx1030 -disassemble"
)]
struct Flags {
    /// The source, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The target triple [default: amdgcn-amd-amdhsa]
    #[arg(long)]
    triple: Option<String>,
    /// The architecture, in place of the triple's
    #[arg(long)]
    arch: Option<String>,
    /// The processor or target ID, such as gfx1030 or gfx90a:xnack-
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
    /// A folder to search for .include and .incbin files, after the working directory
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<PathBuf>,
    /// Set a symbol to a number
    #[arg(long, value_name = "NAME=VALUE", value_parser = definition)]
    defsym: Vec<(String, i64)>,
    /// The code object version, unless the source gives one
    #[arg(long, value_name = "VERSION", default_value = "6", value_parser = code_object_version)]
    amdhsa_code_object_version: CodeObjectVersion,
    /// The generic target version to write in the ELF flags
    #[arg(long, value_name = "VERSION")]
    amdgpu_force_generic_version: Option<u8>,
    /// How deep macros may call each other
    #[arg(long, value_name = "DEPTH", default_value_t = limits::MACRO_DEPTH)]
    asm_macro_max_nesting_depth: usize,
    /// Treat warnings as errors
    #[arg(long)]
    fatal_warnings: bool,
    /// Print no warnings
    #[arg(long, short = 'W')]
    no_warn: bool,
    /// Assemble source, which is the default
    #[arg(long, overrides_with = "disassemble")]
    assemble: bool,
    /// Disassemble a list of bytes; a group in [brackets] must hold whole instructions
    #[arg(long)]
    disassemble: bool,
    /// With --disassemble, read pairs of hexadecimal digits
    #[arg(long)]
    hex: bool,
    /// As in llvm-mc, these change nothing for AMD GPUs.
    #[arg(long, hide = true, aliases = ["position-independent", "large-code-model", "no-deprecated-warn"])]
    print_imm_hex: bool,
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
    let program = program_name(args);
    execute(&flags, &program, context).unwrap_or_else(|message| {
        say(context.stderr, &program, "error", message);
        1
    })
}

fn execute(flags: &Flags, program: &str, context: &mut Context<'_>) -> Result<Status, String> {
    let triple = triple(flags)?;
    // Under llvm-mc's name, tests expect it to take and refuse the same processors.
    let as_llvm = TOOL.links.contains(&program);
    let target = target(&flags.mcpu, as_llvm, context)?;
    let features = Features::parse(&flags.mattr);
    for feature in features.except(Features::OF_ASSEMBLY) {
        say(context.stderr, program, "warning", format!("ignoring the feature '{feature}'"));
    }
    let features = target.into_iter().fold(features, Features::or_settings_of);
    let subtarget = Subtarget::new(target.map_or(&PROCESSORS[0], |target| target.processor)).with(&features);
    if flags.disassemble && as_llvm && subtarget.generation() < Generation::Gfx8 {
        let _ = writeln!(context.stderr, "LLVM ERROR: disassembly not yet supported for subtarget");
        return Err(format!("run `gfxobj mc` to disassemble for {}", subtarget.processor));
    }
    if flags.disassemble && flags.filetype == FileType::Obj {
        return Err("--disassemble cannot write an object".into());
    }
    if flags.filetype == FileType::Obj && flags.output == Path::new("-") && context.terminals.stdout {
        return Err("an object is not for a terminal; name a file with -o".into());
    }

    context.spare_input(&flags.input, &flags.output).map_err(|error| about_output(flags, &error))?;

    let name = if flags.input == Path::new("-") { "<stdin>".into() } else { flags.input.to_string_lossy() };
    let source =
        context.read_input(&flags.input).map_err(|error| format!("{name}: {}", describe_io_error(&error)))?;
    let style = TextStyle { show_encoding: flags.show_encoding, comment_column: flags.comment_column.into() };
    if flags.disassemble {
        let syntax = if flags.hex { ByteSyntax::HexDigits } else { ByteSyntax::Numbers };
        let result =
            assembler::disassemble_byte_list(&InstructionSet::new(subtarget), &name, &source, syntax, style);
        let failed = report(result.diagnostics, flags, context) || result.failed;
        return write(flags, &result.text, failed, context);
    }

    let cwd = context.cwd;
    let included = RefCell::new(BTreeSet::new());
    let read_file = |name: &str| {
        assembler::find_file(name, &flags.include, cwd)
            .inspect(|(path, _)| _ = included.borrow_mut().insert(path.clone()))
    };
    let options = Options {
        triple,
        subtarget,
        names_processor: target.is_some(),
        cu_mode: features.cu_mode(),
        tg_split: features.tg_split(),
        version: flags.amdhsa_code_object_version,
        generic_version: flags.amdgpu_force_generic_version.filter(|&version| version != 0),
        output: match flags.filetype {
            FileType::Asm => Output::Text(style),
            FileType::Null => Output::Nothing,
            FileType::Obj => Output::Object,
        },
        definitions: flags.defsym.clone(),
        macro_depth: flags.asm_macro_max_nesting_depth,
        files: Some(&read_file),
    };
    let assembly = assembler::assemble(&name, &source, &options);
    let failed = report(assembly.diagnostics, flags, context);
    context.spare_inputs(&*included.borrow(), &flags.output).map_err(|error| about_output(flags, &error))?;
    let _ = context.stdout.write_all(&assembly.printed);
    let object = assembly.object.filter(|_| !failed).map(|object| object.to_relocatable());
    write(flags, &object.unwrap_or(assembly.text), failed, context)
}

fn triple(flags: &Flags) -> Result<Triple, String> {
    let system = flags.triple.as_deref().and_then(|triple| triple.split_once('-'));
    let text = match (&flags.arch, system) {
        (Some(arch), Some((_, system))) => Some(format!("{arch}-{system}")),
        _ => flags.arch.clone().or(flags.triple.clone()),
    };
    text.map_or(Ok(Triple::default()), |text| {
        text.parse().map_err(|problem| format!("unable to get target for '{text}': {problem}"))
    })
}

/// `None` is llvm-mc's generic processor.
fn target(name: &str, as_llvm: bool, context: &mut Context<'_>) -> Result<Option<TargetId>, String> {
    let unknown = format!("'{name}' is not a recognized processor for this target");
    match name {
        "" | "generic" | "generic-hsa" if as_llvm => Ok(None),
        "" => Err("name the processor, as in --mcpu=gfx1030".into()),
        _ if as_llvm && name != "help" => Ok(Processor::by_name(name).map(TargetId::new).or_else(|| {
            let _ = writeln!(context.stderr, "{unknown} (ignoring processor)");
            None
        })),
        _ => parse_target_id(name).map(Some),
    }
}

fn definition(text: &str) -> Result<(String, i64), &'static str> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("defsym must be of the form: sym=value")?;
    let mut number = Lexer::new(value.as_bytes(), Position(0));
    let sign = if number.eat(Token::Minus) { -1 } else { 1 };
    let is_integer = number.is(Token::Integer) && number.peek().is_exhausted();
    is_integer
        .then(|| (name.to_owned(), (number.value() as i64).wrapping_mul(sign)))
        .ok_or("value is not an integer")
}

fn code_object_version(text: &str) -> Result<CodeObjectVersion, &'static str> {
    text.parse().ok().and_then(CodeObjectVersion::from_number).ok_or("not a code object version")
}

/// Prints the messages, and says whether one is an error.
fn report(diagnostics: Vec<Diagnostic>, flags: &Flags, context: &mut Context<'_>) -> bool {
    let (mut text, mut failed, mut is_shown) = (String::new(), false, true);
    for mut diagnostic in diagnostics {
        // Notes share the fate of the message before them.
        match diagnostic.severity {
            Severity::Warning if flags.no_warn => is_shown = false,
            Severity::Warning if !flags.fatal_warnings => is_shown = true,
            Severity::Warning | Severity::Error => {
                (diagnostic.severity, failed, is_shown) = (Severity::Error, true, true)
            }
            Severity::Note => {}
        }
        if is_shown {
            let _ = writeln!(text, "{diagnostic}");
        }
    }
    let _ = context.stderr.write_all(text.as_bytes());
    failed
}

/// After a failure, standard output still gets the text of the good lines, but no file is written.
fn write(flags: &Flags, bytes: &[u8], failed: bool, context: &mut Context<'_>) -> Result<Status, String> {
    let bytes = if flags.filetype == FileType::Null { &[] } else { bytes };
    if (!failed || flags.output == Path::new("-"))
        && let Err(error) = context.write_output(&flags.output, bytes)
        && error.kind() != ErrorKind::BrokenPipe
    {
        return Err(about_output(flags, &error));
    }
    Ok(failed.into())
}

fn about_output(flags: &Flags, error: &std::io::Error) -> String {
    format!("{}: {}", flags.output.display(), describe_io_error(error))
}
