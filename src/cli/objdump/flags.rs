//! llvm-objdump's flags, and what they ask for.

use std::path::{Path, PathBuf};

use clap::{ArgAction, Parser, ValueEnum};
use gfxobj::gpu::{Features, TargetId};
use gfxobj::listing::objdump::{CodeOptions, Dialect, Options, Parts, SourceFiles};

use crate::cli::processors::parse_target_id;
use crate::cli::survey::SelectionFlags;

const EXAMPLES: &str = "Examples:
  gfxobj objdump -d kernel.co
  gfxobj objdump -D -j .rodata kernel.co        # the kernel descriptors
  gfxobj objdump -d --target gfx90a --kernel scale libkernels.so
  gfxobj objdump -b binary --mcpu gfx1100 code.bin";

/// Disassemble code objects and print their tables, as llvm-objdump does
#[derive(Parser)]
#[command(version, disable_help_flag = true, disable_version_flag = true, after_help = EXAMPLES)]
pub struct Flags {
    /// Code objects, libraries, bundles, archives or folders; - is standard input
    #[arg(value_name = "FILE", default_value = "a.out")]
    pub inputs: Vec<PathBuf>,
    /// Print this help
    #[arg(long, action = ArgAction::Help)]
    help: (),
    /// Print the version
    #[arg(short = 'v', long, action = ArgAction::Version)]
    version: (),

    #[command(flatten, next_help_heading = "What to print")]
    pub asked: Asked,

    #[command(flatten, next_help_heading = "Which part")]
    pub selection: SelectionFlags,
    /// Only this section; may be repeated
    #[arg(short = 'j', long, value_name = "NAME", help_heading = "Which part")]
    section: Vec<String>,
    /// Only from this address on
    #[arg(long, value_name = "ADDRESS", value_parser = number, help_heading = "Which part")]
    start_address: Option<u64>,
    /// Only up to this address
    #[arg(long, value_name = "ADDRESS", value_parser = number, help_heading = "Which part")]
    stop_address: Option<u64>,

    #[command(flatten, next_help_heading = "How to read the code")]
    pub reading: Reading,
    #[command(flatten, next_help_heading = "How to print")]
    style: Style,
}

#[derive(clap::Args)]
pub struct Asked {
    /// The code; of a library, the GPU code in it
    #[arg(short, long)]
    disassemble: bool,
    /// Every section as code, and kernel descriptors as their directives
    #[arg(short = 'D', long)]
    disassemble_all: bool,
    /// The code from each of these symbols to the next symbol
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    disassemble_symbols: Vec<String>,
    /// The code, with the line numbers of its source
    #[arg(short, long)]
    line_numbers: bool,
    /// The code, with the lines of its source
    #[arg(short = 'S', long)]
    source: bool,
    /// The architecture and the start address
    #[arg(short, long)]
    file_headers: bool,
    /// Segments, the dynamic table and symbol versions
    #[arg(short, long)]
    private_headers: bool,
    /// The section headers
    #[arg(short = 'h', long, alias = "headers")]
    section_headers: bool,
    /// The symbols
    #[arg(short = 't', long)]
    syms: bool,
    /// The dynamic symbols
    #[arg(short = 'T', long)]
    dynamic_syms: bool,
    /// The relocations; with the code, among its instructions
    #[arg(short, long)]
    reloc: bool,
    /// The dynamic relocations
    #[arg(short = 'R', long)]
    dynamic_reloc: bool,
    /// The sections' bytes
    #[arg(short = 's', long)]
    full_contents: bool,
    /// The headers of an archive's members
    #[arg(short, long)]
    archive_headers: bool,
    /// All of -a, -f, -p, -h, -t and -r
    #[arg(short = 'x', long)]
    all_headers: bool,
    /// Describe offload binaries, and write each bundle entry to a file beside the input
    #[arg(long, conflicts_with_all = ["targets", "kernels"])]
    pub offloading: bool,
    #[arg(long, hide = true)]
    fault_map_section: bool,
    #[arg(long, hide = true)]
    raw_clang_ast: bool,
}

#[derive(clap::Args)]
pub struct Reading {
    /// The processor or target ID, in place of the file's own
    #[arg(long, value_name = "PROCESSOR", value_parser = parse_target_id)]
    mcpu: Option<TargetId>,
    /// Features to turn on or off: wavefrontsize32, wavefrontsize64, real-true16, xnack, sramecc
    #[arg(long, value_name = "+A,-B", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Take the input for bare code, and disassemble it; needs --mcpu
    #[arg(short = 'b', long, value_name = "FORMAT", requires = "mcpu", conflicts_with_all = ["targets", "kernels"])]
    pub input_format: Option<InputFormat>,
    /// The target triple, which must be amdgcn's
    #[arg(long)]
    triple: Option<String>,
    /// amdgcn; with --offloading, the one processor to extract
    #[arg(long, value_name = "NAME")]
    pub arch_name: Option<String>,
    /// The file's header always overrides the one option that concerns AMD GPUs.
    #[arg(long, hide = true, allow_hyphen_values = true)]
    mllvm: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum InputFormat {
    Binary,
}

#[derive(clap::Args)]
struct Style {
    /// Demangle C++ names
    #[arg(short = 'C', long)]
    demangle: bool,
    /// List runs of zeroes instead of skipping them
    #[arg(short = 'z', long)]
    disassemble_zeroes: bool,
    /// Give each branch target a label
    #[arg(long)]
    symbolize_operands: bool,
    /// Show every symbol at an address, not only one
    #[arg(long)]
    show_all_symbols: bool,
    /// Leave the addresses out of labels and relocations
    #[arg(long, alias = "no-addresses")]
    no_leading_addr: bool,
    /// Add this to the addresses that are shown
    #[arg(long, value_name = "OFFSET", value_parser = number, default_value = "0", hide_default_value = true)]
    adjust_vma: u64,
    /// Show load addresses among the section headers
    #[arg(long)]
    show_lma: bool,
    /// Put this before the absolute paths of source files
    #[arg(long, value_name = "FOLDER")]
    prefix: Option<String>,
    /// With --prefix, first drop this many folders from the paths
    #[arg(long, value_name = "COUNT", default_value_t = 0, hide_default_value = true)]
    prefix_strip: usize,
    /// Accepted; as in llvm-objdump, it changes nothing for AMD GPUs
    #[arg(long, aliases = ["print-imm-hex", "no-print-imm-hex", "no-debuginfod"])]
    no_show_raw_insn: bool,
    #[arg(short, long, hide = true)]
    wide: bool,
    /// The same goes for these, which take a value.
    #[arg(long, hide = true, aliases = ["x86-asm-syntax", "debug-indent"])]
    disassembler_color: Option<String>,
}

fn number(text: &str) -> Result<u64, &'static str> {
    gfxobj_yaml::parse_unsigned(text).ok_or("expected a number, as in 4096 or 0x1000")
}

impl Asked {
    pub fn archive_headers(&self) -> bool {
        self.archive_headers || self.all_headers
    }
}

impl Flags {
    pub fn options(&self, cwd: &Path) -> Result<Options, String> {
        let Self { asked, reading, style, .. } = self;
        if self.start_address.unwrap_or(0) >= self.stop_address.unwrap_or(u64::MAX) {
            return Err("start address should be less than stop address".to_owned());
        }
        let architecture = reading.arch_name.as_ref().filter(|_| !asked.offloading);
        let is_foreign = |name: &&String| !matches!(name.split('-').next(), Some("amdgcn" | "amdgpu"));
        if let Some(name) = architecture.into_iter().chain(&reading.triple).find(is_foreign) {
            return Err(format!("invalid target '{name}': only amdgcn is supported"));
        }
        let all = asked.all_headers;
        let parts = Parts {
            file_header: asked.file_headers || all,
            private_headers: asked.private_headers || all,
            section_headers: asked.section_headers || all,
            symbols: asked.syms || all,
            dynamic_symbols: asked.dynamic_syms,
            relocations: asked.reloc || all,
            dynamic_relocations: asked.dynamic_reloc,
            contents: asked.full_contents,
            disassembly: asked.disassemble
                || asked.disassemble_all
                || !asked.disassemble_symbols.is_empty()
                || asked.line_numbers
                || asked.source
                || reading.input_format.is_some(),
            clang_ast: asked.raw_clang_ast,
            fault_map: asked.fault_map_section,
        };
        if parts == Parts::default() && !asked.archive_headers && !asked.offloading {
            return Err("nothing to print: give -d to disassemble, or see --help".to_owned());
        }
        let prefix = style.prefix.clone().filter(|prefix| !prefix.is_empty());
        let code = CodeOptions {
            dialect: Dialect::Objdump,
            processor: reading.mcpu.map(|target| target.processor),
            features: reading
                .mcpu
                .into_iter()
                .fold(Features::parse(&reading.mattr), Features::or_settings_of),
            everything: asked.disassemble_all,
            symbols: asked.disassemble_symbols.clone(),
            extents: None,
            zeroes: style.disassemble_zeroes,
            hide_label_addresses: style.no_leading_addr,
            label_branches: style.symbolize_operands,
            all_labels: style.show_all_symbols,
            line_numbers: asked.line_numbers,
            source: asked.source,
            source_files: SourceFiles { folder: cwd.to_owned(), prefix, strip: style.prefix_strip },
        };
        Ok(Options {
            parts,
            sections: self.section.clone(),
            start_address: self.start_address,
            stop_address: self.stop_address,
            address_shift: style.adjust_vma,
            show_load_addresses: style.show_lma,
            demangle: style.demangle,
            code,
        })
    }
}
