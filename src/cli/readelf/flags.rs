use std::path::PathBuf;

use clap::{ArgAction, Parser, ValueEnum};
use gfxobj::analysis::Target;
use gfxobj::listing::readelf::{Options, Parts, Style};

use crate::cli::survey::parse_target;

const EXAMPLES: &str = "Examples:
  gfxobj readelf --notes kernel.co                   # the kernels' metadata
  gfxobj readelf --notes --target gfx90a libkernels.so
  gfxobj readobj --sections --section-data kernel.co";

/// Show the headers, symbols, relocations and notes of ELF files
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, disable_help_flag = true, disable_version_flag = true)]
pub struct Flags {
    /// ELF files, archives, bundles, libraries, folders or file:// URIs; - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub inputs: Vec<PathBuf>,

    /// Everything but dumps and --offloading
    #[arg(short, long)]
    all: bool,
    /// The file, program and section headers
    #[arg(short = 'e', long)]
    headers: bool,
    /// The file header
    #[arg(short = 'h', long, alias = "file-headers")]
    file_header: bool,
    /// The section headers
    #[arg(short = 'S', long, visible_alias = "sections")]
    section_headers: bool,
    /// The program headers
    #[arg(short = 'l', long, visible_alias = "segments")]
    program_headers: bool,
    /// Which sections each segment holds [default: with the program headers]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    section_mapping: Option<bool>,
    /// The symbols
    #[arg(short, long, visible_alias = "syms")]
    symbols: bool,
    /// The dynamic symbols
    #[arg(long, aliases = ["dyn-symbols", "dt"])]
    dyn_syms: bool,
    /// The relocations
    #[arg(short, long, visible_alias = "relocs")]
    relocations: bool,
    /// The dynamic table
    #[arg(short, long, visible_alias = "dynamic")]
    dynamic_table: bool,
    /// The libraries that the file needs
    #[arg(long)]
    needed_libs: bool,
    /// The notes, with AMD's metadata decoded
    #[arg(short, long)]
    notes: bool,
    /// The symbol versions
    #[arg(short = 'V', long)]
    version_info: bool,
    /// The section groups
    #[arg(short = 'g', long, alias = "elf-section-groups")]
    section_groups: bool,
    /// The lengths of the hash tables' chains
    #[arg(short = 'I', long, alias = "elf-hash-histogram")]
    histogram: bool,
    /// The bytes of a section, by name or number [repeatable]
    #[arg(short = 'x', long, value_name = "SECTION")]
    hex_dump: Vec<String>,
    /// The strings of a section, by name or number [repeatable]
    #[arg(short = 'p', long, value_name = "SECTION")]
    string_dump: Vec<String>,
    /// The ID and URI of each entry of the offload bundles
    #[arg(long)]
    pub offloading: bool,

    /// Read the GPU code objects in a host library or archive, not the host's own ELF
    #[arg(long, help_heading = "Selection")]
    pub gpu: bool,
    /// Only this target's code objects: gfx90a takes all its variants; implies --gpu [repeatable]
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',', value_parser = parse_target)]
    #[arg(help_heading = "Selection")]
    pub targets: Vec<Target>,

    /// Tables (GNU, readelf's default) or nested fields (LLVM, readobj's)
    #[arg(long, value_name = "STYLE", ignore_case = true, help_heading = "Style")]
    elf_output_style: Option<StyleName>,
    /// Demangle the names of symbols
    #[arg(short = 'C', long, overrides_with = "no_demangle", help_heading = "Style")]
    demangle: bool,
    #[arg(long, hide = true)]
    no_demangle: bool,
    /// LLVM style: each field of a relocation on its own line
    #[arg(long, help_heading = "Style")]
    expand_relocs: bool,
    /// LLVM style: each section's bytes under its header
    #[arg(long, visible_alias = "sd", help_heading = "Style")]
    section_data: bool,
    /// LLVM style: each section's relocations under its header
    #[arg(long, visible_alias = "sr", help_heading = "Style")]
    section_relocations: bool,
    /// LLVM style: each section's symbols under its header
    #[arg(long, visible_alias = "st", help_heading = "Style")]
    section_symbols: bool,
    /// Lines are never cut, so this changes nothing
    #[arg(short = 'W', long, hide = true)]
    wide: bool,

    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: (),
    /// Print version
    #[arg(long, action = ArgAction::Version)]
    version: (),
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum StyleName {
    Gnu,
    Llvm,
}

impl Flags {
    pub fn options(&self, usual_style: Style) -> Options {
        let headers = self.all || self.headers;
        let segments = headers || self.program_headers;
        Options {
            style: match self.elf_output_style {
                Some(StyleName::Gnu) => Style::Gnu,
                Some(StyleName::Llvm) => Style::Llvm,
                None => usual_style,
            },
            parts: Parts {
                file_header: headers || self.file_header,
                sections: headers || self.section_headers,
                segments,
                section_mapping: self.section_mapping.unwrap_or(segments),
                dynamic_table: self.all || self.dynamic_table,
                needed_libraries: self.needed_libs,
                relocations: self.all || self.relocations,
                symbols: self.all || self.symbols,
                dynamic_symbols: self.dyn_syms,
                string_dumps: self.string_dump.clone(),
                hex_dumps: self.hex_dump.clone(),
                versions: self.all || self.version_info,
                groups: self.all || self.section_groups,
                histograms: self.all || self.histogram,
                notes: self.all || self.notes,
            },
            demangle: self.demangle,
            expand_relocations: self.expand_relocs,
            section_data: self.section_data,
            section_relocations: self.section_relocations,
            section_symbols: self.section_symbols,
        }
    }
}
