use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use gfxobj_tool::{Context, OutputFile, Status, Tool, describe_io_error, parse_args};

use crate::{Error, Macros, Options, convert};

/// `gfxobj yaml2obj`.
pub const TOOL: Tool = Tool { name: "yaml2obj", links: &["yaml2obj"], command: Flags::command, run };

/// Write the ELF file that a YAML document describes
#[derive(Parser)]
#[command(name = "yaml2obj", version)]
#[command(after_help = "Example:\n  gfxobj yaml2obj kernel.yaml -DGPU=GFX90A -o kernel.o")]
struct Flags {
    /// The YAML file; - is standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// The file to write; - is standard output
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Replace [[NAME]] and [[NAME=default]] with VALUE
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    definitions: Vec<String>,
    /// Only replace the macros, and write the text
    #[arg(short = 'E')]
    expand_only: bool,
    /// Which document of the file to convert
    #[arg(long, value_name = "N", default_value_t = Options::default().document)]
    docnum: usize,
    /// Refuse to write more than this; 0 for no limit
    #[arg(long, value_name = "BYTES", default_value_t = Options::default().max_size, value_parser = byte_count)]
    max_size: u64,
}

fn byte_count(text: &str) -> Result<u64, &'static str> {
    gfxobj_yaml::parse_unsigned(text).ok_or("not a number")
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags = match parse_args::<Flags>(args, context, 1) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let Err(report) = produce(&flags, context) else { return 0 };
    let _ = context.stderr.write_all(report.as_bytes());
    1
}

fn produce(flags: &Flags, context: &mut Context<'_>) -> Result<(), String> {
    let output_fault =
        |verb, error| io_fault(format!("failed to {verb} '{}'", flags.output.display()), &error);
    let macros =
        Macros::new(flags.definitions.iter().map(String::as_str)).map_err(|error| error.render(&[]))?;
    context.spare_input(&flags.input, &flags.output).map_err(|error| output_fault("open", error))?;
    // Opened first, so that a wrong path does not wait for standard input.
    let file = (flags.output != Path::new("-")).then(|| OutputFile::create(&context.resolve(&flags.output)));
    let file = file.transpose().map_err(|error| output_fault("open", error))?;

    let input = context
        .read_input(&flags.input)
        .map_err(|error| io_fault(flags.input.display().to_string(), &error))?;
    let mut bytes = macros.expand(&input);
    if !flags.expand_only {
        let max_size = if flags.max_size == 0 { u64::MAX } else { flags.max_size };
        let options = Options { document: flags.docnum, max_size };
        bytes = convert(&bytes, &options).map_err(|error| error.render(&bytes))?.into();
    }
    let written = match file {
        Some(file) => file.finish_with(&bytes),
        None => context.stdout.write_all(&bytes),
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(output_fault("write", error)),
        _ => Ok(()),
    }
}

fn io_fault(subject: String, error: &io::Error) -> String {
    Error::whole(format!("{subject}: {}", describe_io_error(error))).render(&[])
}
