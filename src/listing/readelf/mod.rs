//! What llvm-readelf and llvm-readobj print.
//!
//! Each part has one module, which gathers its facts once and prints them in either [`Style`].

mod dumps;
mod dynamic;
mod file;
mod groups;
mod header;
mod histograms;
mod note_contents;
mod notes;
mod offloading;
mod output;
mod pen;
mod relocations;
mod sections;
mod segments;
mod symbol_names;
mod symbols;
#[cfg(test)]
mod tests;
mod versions;

use gfxobj_code_object::Elf;

use file::File;
pub use offloading::offloading;
pub use output::{Message, Output, Page, Severity};
use pen::{Pen, say};

/// Whose layout to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Tables, as readelf prints them.
    #[default]
    Gnu,
    /// Nested fields, as readobj prints them.
    Llvm,
}

/// What to print of a file, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The layout.
    pub style: Style,
    /// Which parts.
    pub parts: Parts,
    /// Demangles C++ names.
    pub demangle: bool,
    /// In the LLVM style: a field on each line of a relocation, and more under each section header.
    pub expand_relocations: bool,
    /// Follows each section header with its bytes.
    pub section_data: bool,
    /// Follows each section header with its relocations.
    pub section_relocations: bool,
    /// Follows each section header with its symbols.
    pub section_symbols: bool,
}

/// Which parts to print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// The ELF header.
    pub file_header: bool,
    /// The section headers.
    pub sections: bool,
    /// The program headers.
    pub segments: bool,
    /// Which sections each segment holds.
    pub section_mapping: bool,
    /// The dynamic table.
    pub dynamic_table: bool,
    /// The `DT_NEEDED` names.
    pub needed_libraries: bool,
    /// The relocation sections.
    pub relocations: bool,
    /// The symbol tables.
    pub symbols: bool,
    /// `.dynsym`.
    pub dynamic_symbols: bool,
    /// Names or numbers of sections.
    pub string_dumps: Vec<String>,
    /// Sections to print in hexadecimal, by name or index.
    pub hex_dumps: Vec<String>,
    /// The symbol versions.
    pub versions: bool,
    /// The section groups.
    pub groups: bool,
    /// The lengths of the hash tables' chains.
    pub histograms: bool,
    /// The notes, metadata included.
    pub notes: bool,
}

type Part = fn(&File<'_>, &mut Pen<'_>);

/// Lists the ELF file in `bytes`. With `titled`, the GNU style too starts with the file's name.
pub fn list(name: &str, bytes: &[u8], options: &Options, titled: bool, output: &mut dyn Output) {
    Pen::with(output, |out| match Elf::parse_header(bytes) {
        Ok(elf) => list_parts(name, elf, options, titled, out),
        Err(error) => out.fail(error),
    });
}

fn list_parts(name: &str, elf: Elf<'_>, options: &Options, titled: bool, out: &mut Pen<'_>) {
    let (file, damage) = File::new(elf, options);
    if titled || !file.is_gnu() {
        say!(out, "\nFile: {name}");
    }
    if !file.is_gnu() {
        header::summary(&file, out);
    }
    symbols::check_index_tables(&file, out);
    let parts = &options.parts;
    if parts.file_header {
        header::list(&file, out);
    }
    if let Some(damage) = damage {
        return out.fail(format_args!("unable to continue dumping, the file is corrupt: {damage}"));
    }
    let in_order: [(bool, Part); _] = [
        (parts.sections, sections::list),
        (parts.segments, segments::list),
        (parts.section_mapping, segments::mapping),
        (parts.dynamic_table, dynamic::list),
        (parts.needed_libraries, dynamic::needed_libraries),
        (parts.relocations, relocations::list),
        (parts.symbols || parts.dynamic_symbols, symbols::list),
        (!parts.string_dumps.is_empty(), dumps::strings),
        (!parts.hex_dumps.is_empty(), dumps::hex),
        (parts.versions, versions::list),
        (parts.groups, groups::list),
        (parts.histograms, histograms::list),
        (parts.notes, notes::list),
    ];
    in_order.into_iter().filter(|(wanted, _)| *wanted).for_each(|(_, list)| list(&file, out));
}
