//! String tables.

use foldhash::HashMap;

use crate::description::{Body, Description, Symbol, written_name};

/// A table in which a string that ends another takes no room of its own.
pub struct StringTable {
    pub bytes: Vec<u8>,
    /// In the order that the strings were given.
    pub offsets: Vec<u64>,
}

impl StringTable {
    pub fn new(strings: &[&str]) -> Self {
        let (bytes, offsets) = gfxobj_elf_names::string_table(strings.iter().map(|text| text.as_bytes()));
        Self { bytes, offsets: offsets.into_iter().map(u64::from).collect() }
    }
}

/// The file's three tables. The names of sections may share either of the others.
pub struct Strings<'a> {
    pub of_symbols: StringTable,
    pub dynamic: StringTable,
    pub of_sections: StringTable,
    /// The offsets of the names of sections and of versions.
    sections: HashMap<&'a str, u64>,
    versions: HashMap<&'a str, u64>,
}

impl<'a> Strings<'a> {
    pub fn new(file: &'a Description<'a>, section_names: &[&'a str]) -> Self {
        let names = |symbols: &'a Option<Vec<Symbol<'a>>>| -> Vec<_> {
            symbols.iter().flatten().map(|symbol| written_name(symbol.name)).collect()
        };
        let mut lists = [names(&file.symbols), names(&file.dynamic_symbols), Vec::new()];
        let versions = version_names(file);
        let versions_start = lists[1].len();
        lists[1].extend(&versions);
        let shared =
            [".strtab", ".dynstr"].iter().position(|&name| name == file.header.names_section).unwrap_or(2);
        let sections_start = lists[shared].len();
        lists[shared].extend(section_names.iter().map(|name| written_name(name)));

        let tables = lists.map(|list| StringTable::new(&list));
        let offsets = |names: &[&'a str], table: &StringTable, start: usize| {
            names.iter().copied().zip(table.offsets[start..].iter().copied()).collect()
        };
        let sections = offsets(section_names, &tables[shared], sections_start);
        let versions = offsets(&versions, &tables[1], versions_start);
        let [of_symbols, dynamic, of_sections] = tables;
        Self { of_symbols, dynamic, of_sections, sections, versions }
    }

    /// The offsets of the symbols' names, in the symbols' order.
    pub fn symbol_names(&self, dynamic: bool) -> &[u64] {
        if dynamic { &self.dynamic.offsets } else { &self.of_symbols.offsets }
    }

    pub fn section_name(&self, name: &str) -> u64 {
        self.sections.get(name).copied().unwrap_or(0)
    }

    pub fn version_name(&self, name: &str) -> u64 {
        self.versions.get(name).copied().unwrap_or(0)
    }
}

fn version_names<'a>(file: &Description<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for body in file.parts.iter().filter_map(|part| part.section()?.body.as_ref()) {
        match body {
            Body::VersionDefinitions(definitions) => {
                names.extend(definitions.iter().flat_map(|definition| &definition.names));
            }
            Body::VersionNeeds(needs) => {
                names.extend(needs.iter().map(|need| need.file));
                names.extend(needs.iter().flat_map(|need| &need.versions).map(|version| version.name));
            }
            _ => {}
        }
    }
    names
}
