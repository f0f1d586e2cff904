//! From an address to its symbol and its place in the source.

use std::sync::Arc;

use gfxobj_code_object::constants::{STT_FILE, STT_SECTION};
use gfxobj_code_object::{Elf, Section};
use gimli::{Dwarf, EndianArcSlice, LittleEndian};

use super::Result;
use super::source::{debug_section, stand_in_address};

/// Answers questions about addresses. It keeps copies of what it needs, so it may outlive the file.
pub struct Symbolizer {
    /// By address, then by size.
    symbols: Vec<Named>,
    /// `None` if the debug information is damaged.
    context: Option<addr2line::Context<EndianArcSlice<LittleEndian>>>,
    /// Those of a relocatable file, which all start at 0.
    code_sections: Option<Vec<Section<'static>>>,
}

/// A symbol that names an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    /// Demangled.
    pub name: String,
    /// Where it starts.
    pub address: u64,
    /// 0 if it reaches to the next symbol.
    pub size: u64,
}

/// A place in a function, which may be inlined in that of the next frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Demangled.
    pub function: Option<String>,
    /// The path of the source.
    pub file: Option<String>,
    /// From 1; 0 if it is not known.
    pub line: u32,
    /// From 1; 0 if it is not known.
    pub column: u32,
}

impl Symbolizer {
    /// Reads the symbols, and the debug information if there is any.
    pub fn new(elf: &Elf<'_>) -> Result<Self> {
        let mut symbols = elf.symbols()?;
        symbols.retain(|symbol| symbol.section.is_some() && ![STT_FILE, STT_SECTION].contains(&symbol.kind));
        symbols.sort_by_key(|symbol| (symbol.value, symbol.size));
        let symbols = symbols.iter().map(|symbol| Named {
            name: readable(symbol.name),
            address: symbol.value,
            size: symbol.size,
        });
        let dwarf = Dwarf::load(|id| {
            let bytes = elf.section_by_name(id.name().as_bytes()).map(|section| debug_section(elf, section));
            Result::Ok(EndianArcSlice::new(Arc::from(bytes.transpose()?.unwrap_or_default()), LittleEndian))
        });
        let code = elf.sections.iter().filter(|section| section.is_code());
        Ok(Self {
            symbols: symbols.collect(),
            context: dwarf.ok().and_then(|dwarf| addr2line::Context::from_dwarf(dwarf).ok()),
            code_sections: elf
                .is_relocatable()
                .then(|| code.map(|&section| Section { name: b"", ..section }).collect()),
        })
    }

    /// The symbol that holds an address.
    pub fn symbol(&self, address: u64) -> Option<&Named> {
        let last = self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)].last();
        last.filter(|symbol| symbol.size == 0 || address - symbol.address < symbol.size)
    }

    /// Where the code at an address comes from, the innermost function first. There is always one frame.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let mut frames = self.debug_frames(address).unwrap_or_default();
        let mut outermost = frames.pop().unwrap_or_default();
        outermost.function = self.symbol(address).map(|symbol| symbol.name.clone()).or(outermost.function);
        frames.push(outermost);
        frames
    }

    fn debug_frames(&self, mut address: u64) -> Option<Vec<Frame>> {
        if let Some(sections) = &self.code_sections {
            address += stand_in_address(sections.iter().find(|section| address < section.size)?.index);
        }
        let mut found = self.context.as_ref()?.find_frames(address).skip_all_loads().ok()?;
        let frames = std::iter::from_fn(|| found.next().ok()?).map(|frame| {
            let place = frame.location.as_ref();
            Frame {
                function: frame.function.as_ref().map(|function| readable(&function.name)),
                file: place.and_then(|place| place.file).map(str::to_owned),
                line: place.and_then(|place| place.line).unwrap_or(0),
                column: place.and_then(|place| place.column).unwrap_or(0),
            }
        });
        Some(frames.collect())
    }
}

fn readable(name: &[u8]) -> String {
    String::from_utf8_lossy(&gfxobj_demangle::demangle(name)).into_owned()
}
