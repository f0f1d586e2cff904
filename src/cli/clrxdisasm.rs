//! `gfxobj clrxdisasm`, in place of CLRX's disassembler.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clap::{ArgAction, CommandFactory, Parser};
use gfxobj::gpu::{Architecture, Device};
use gfxobj::listing::clrx::{self, Error, Options, Prefix};
use gfxobj::syntax::clrx::Style;
use gfxobj_tool::{Context, Status, Tool, describe_io_error, parse_args};

pub const TOOL: Tool = Tool { name: "clrxdisasm", links: &["clrxdisasm"], command: Flags::command, run };

const FAILURE: Status = 1;
const USAGE: &str = "Usage: clrxdisasm [-mdcCfsHLhar3?] [-g DEVICE] [-A ARCH] [-t VERSION] [--metadata] [--data] \
    [--calNotes] [--config] [--floats] [--hexcode] [--setup] [--HSAConfig] [--HSALayout] [--all] [--raw] \
    [--gpuType=DEVICE] [--arch=ARCH] [--driverVersion=VERSION] [--llvmVersion=VERSION] [--buggyFPLit] [--wave32] \
    [--help] [--usage] [--version] [file...]";

/// Disassemble Catalyst, OpenCL 2.0, Gallium and ROCm binaries, or raw code, in CLRX's syntax
#[derive(Parser)]
#[command(version, disable_help_flag = true, disable_version_flag = true)]
#[command(
    after_help = "Examples:\n  gfxobj clrxdisasm -aC kernel.clo\n  gfxobj clrxdisasm -rh -g Fiji code.bin"
)]
struct Flags {
    /// The binaries; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "usage")]
    files: Vec<PathBuf>,
    /// Show metadata
    #[arg(short, long)]
    metadata: bool,
    /// Show data sections
    #[arg(short, long)]
    data: bool,
    /// Show the CAL notes of Catalyst kernels
    #[arg(short, long = "calNotes")]
    cal_notes: bool,
    /// Show decoded configuration in place of metadata, headers and notes
    #[arg(short = 'C', long)]
    config: bool,
    /// Follow floating-point literals with their values
    #[arg(short, long, alias = "float")]
    floats: bool,
    /// Show each instruction's words
    #[arg(short, long)]
    hexcode: bool,
    /// Show the setup and stub of OpenCL 2.0 kernels
    #[arg(short, long)]
    setup: bool,
    /// With -C, show that setup as an amd_kernel_code_t
    #[arg(short = 'H', long = "HSAConfig")]
    hsa_config: bool,
    /// Show OpenCL 2.0 code as one section with a label for each kernel
    #[arg(short = 'L', long = "HSALayout")]
    hsa_layout: bool,
    /// The same as -mdcfhs
    #[arg(short, long)]
    all: bool,
    /// Read the files as bare code
    #[arg(short, long)]
    raw: bool,
    /// The device of raw code, Gallium binaries and code objects from v3 on, such as Fiji, Vega10 or gfx1100
    #[arg(short = 'g', long = "gpuType", value_name = "DEVICE", value_parser = device)]
    device: Option<Device>,
    /// As -g, by architecture: GCN1.0, GCN1.1, GCN1.2, GCN1.4, GCN1.4.1, GCN1.5, GCN1.5.1 or another name for one
    #[arg(short = 'A', long, value_parser = architecture)]
    arch: Option<Architecture>,
    /// The driver that made an OpenCL 2.0 binary, as major * 100 + minor
    #[arg(short = 't', long = "driverVersion", value_name = "VERSION")]
    driver_version: Option<u32>,
    /// The LLVM that made a Gallium binary, such as 40000 for 4.0
    #[arg(long = "llvmVersion", value_name = "VERSION")]
    llvm_version: Option<u32>,
    /// With -f, mark the inline constants of half-precision instructions for CLRX 0.1.2
    #[arg(long = "buggyFPLit")]
    old_float_literals: bool,
    /// Lane masks are 32 bits wide, from GCN 1.5 on
    #[arg(short = '3', long)]
    wave32: bool,
    /// Print help
    #[arg(short = '?', long, action = ArgAction::Help)]
    help: (),
    /// Print the options in short
    #[arg(long)]
    usage: bool,
    /// Print the version
    #[arg(long, action = ArgAction::Version)]
    version: (),
}

fn device(name: &str) -> Result<Device, &'static str> {
    Device::by_name(name).ok_or("unknown GPU device type; take a name such as Bonaire, Polaris10 or gfx1030")
}

fn architecture(name: &str) -> Result<Architecture, &'static str> {
    Architecture::by_name(name).ok_or("unknown GPU architecture; take a name such as GCN1.2, GFX9 or Navi")
}

impl Flags {
    fn options(&self) -> Options {
        let all = self.all;
        Options {
            metadata: all || self.metadata,
            data: all || self.data,
            cal_notes: all || self.cal_notes,
            setup: all || self.setup,
            config: self.config,
            hsa_config: self.hsa_config,
            hsa_layout: self.hsa_layout,
            prefix: if all || self.hexcode { Prefix::OffsetAndWords } else { Prefix::Offset },
            style: Style { float_comments: all || self.floats, old_float_literals: self.old_float_literals },
            raw: self.raw,
            wave32: self.wave32,
            device: self.device.or(self.arch.map(Architecture::first_device)),
            driver_version: self.driver_version.filter(|&version| version != 0),
            llvm_version: self.llvm_version,
        }
    }
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, FAILURE) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    if flags.usage {
        return Status::from(writeln!(context.stdout, "{USAGE}").is_err());
    }
    let (options, mut status) = (flags.options(), 0);
    let written = flags.files.iter().try_for_each(|path| {
        status |= list(path, &options, context)?;
        context.stdout.flush()
    });
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let _ =
                writeln!(context.stderr, "clrxdisasm: error: cannot write: {}", describe_io_error(&error));
            FAILURE
        }
        _ => status,
    }
}

fn list(path: &Path, options: &Options, context: &mut Context<'_>) -> io::Result<Status> {
    let name = path.display();
    // The name must not end the comment that holds it.
    let in_comment = name.to_string().replace("*/", "*\\/");
    writeln!(context.stdout, "/* Disassembling '{in_comment}' */")?;
    let cause = match context.read_input(path).map(|bytes| clrx::disassemble(&bytes, options, context.stdout))
    {
        Ok(Ok(warnings)) => {
            context.stdout.flush()?;
            for warning in warnings {
                let _ = writeln!(context.stderr, "Warning for '{name}': {warning}");
            }
            return Ok(0);
        }
        Ok(Err(Error::Output(error))) => return Err(error),
        Ok(Err(error)) => error.to_string(),
        Err(error) => describe_io_error(&error),
    };
    writeln!(context.stdout, "/* ERROR for '{in_comment}' */")?;
    context.stdout.flush()?;
    let _ = writeln!(context.stderr, "Error during disassemblying '{name}': {cause}");
    Ok(FAILURE)
}
