//! The numbers of sections and symbols, by name.

use foldhash::{HashMap, HashMapExt};
use gfxobj_yaml::parse_unsigned;

use crate::description::{Description, Listing, PartKind, Symbol};

/// What a reference is made by.
#[derive(Clone, Copy)]
pub enum Referrer<'a> {
    Section(&'a str),
    Symbol(&'a str),
}

pub struct Indices<'a> {
    /// The names of the sections that have a header, in the order of the table.
    pub listed: Vec<&'a str>,
    /// Whether the document chose the listed sections, so that a larger number is a mistake.
    restricted: bool,
    sections: HashMap<&'a str, u64>,
    symbols: HashMap<&'a str, u64>,
    dynamic_symbols: HashMap<&'a str, u64>,
}

impl<'a> Indices<'a> {
    pub fn new(file: &'a Description<'a>, faults: &mut Vec<String>) -> Self {
        let sections = file.parts.iter().filter(|part| part.section().is_some());
        let mut order: Vec<&str> = sections.map(|part| &*part.name).collect();
        let (mut count, mut restricted) = (order.len(), false);
        for part in &file.parts {
            match &part.kind {
                PartKind::HeaderTable(Listing::Nothing) => (count, restricted) = (0, true),
                PartKind::HeaderTable(Listing::Chosen { listed, excluded }) => {
                    let chosen = [&listed[..], excluded].concat();
                    check_choice(&chosen, &order[1..], faults);
                    order.splice(1.., chosen);
                    (count, restricted) = (1 + listed.len(), true);
                }
                _ => {}
            }
        }
        Self {
            listed: order[..count].to_vec(),
            restricted,
            sections: order.into_iter().zip(0..).collect(),
            symbols: number_symbols(&file.symbols, faults),
            dynamic_symbols: number_symbols(&file.dynamic_symbols, faults),
        }
    }

    /// The number of a section that has a header.
    pub fn listed_section(&self, name: &str) -> Option<u64> {
        self.sections.get(name).copied().filter(|&index| index < self.listed.len() as u64)
    }

    /// Resolves the name or number of a section.
    pub fn section(&self, name: &str, referrer: Referrer<'_>) -> Result<u64, String> {
        let index = resolve(&self.sections, name);
        let excluded = |index| self.restricted && index >= self.listed.len().max(1) as u64;
        Err(match (index, referrer) {
            (Some(index), _) if !excluded(index) => return Ok(index),
            (Some(_), Referrer::Section(by)) => format!("unable to link '{by}' to excluded section '{name}'"),
            (Some(_), Referrer::Symbol(by)) => {
                format!("excluded section referenced: '{name}'  by symbol '{by}'")
            }
            (None, Referrer::Section(by)) => {
                format!("unknown section referenced: '{name}' by YAML section '{by}'")
            }
            (None, Referrer::Symbol(by)) => {
                format!("unknown section referenced: '{name}' by YAML symbol '{by}'")
            }
        })
    }

    /// Resolves the name or number of a symbol, for the section named `by`.
    pub fn symbol(&self, name: &str, dynamic: bool, by: &str) -> Result<u64, String> {
        resolve(if dynamic { &self.dynamic_symbols } else { &self.symbols }, name)
            .ok_or_else(|| format!("unknown symbol referenced: '{name}' by YAML section '{by}'"))
    }
}

fn resolve(indices: &HashMap<&str, u64>, name: &str) -> Option<u64> {
    indices.get(name).copied().or_else(|| parse_unsigned(name).filter(|&index| index <= u32::MAX.into()))
}

/// Each section must be chosen exactly once.
fn check_choice(chosen: &[&str], sections: &[&str], faults: &mut Vec<String>) {
    let mut found = HashMap::new();
    for name in chosen {
        if found.insert(name, false).is_some() {
            faults.push(format!("repeated section name: '{name}' in the section header description"));
        }
    }
    for name in sections {
        if found.insert(name, true).is_none() {
            faults.push(format!("section '{name}' should be present in the 'Sections' or 'Excluded' lists"));
        }
    }
    let undefined = chosen.iter().filter(|name| found.remove(name) == Some(false));
    faults.extend(undefined.map(|name| format!("section header contains undefined section '{name}'")));
}

fn number_symbols<'a>(symbols: &Option<Vec<Symbol<'a>>>, faults: &mut Vec<String>) -> HashMap<&'a str, u64> {
    let symbols = symbols.as_deref().unwrap_or_default();
    let mut indices = HashMap::with_capacity(symbols.len());
    for (symbol, index) in symbols.iter().zip(1..) {
        if !symbol.name.is_empty() && indices.insert(symbol.name, index).is_some() {
            faults.push(format!("repeated symbol name: '{}'", symbol.name));
        }
    }
    indices
}
