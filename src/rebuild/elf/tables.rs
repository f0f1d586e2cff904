//! The tables that do not depend on addresses: the order of symbols, strings and hashes.

use foldhash::HashMap;
use gfxobj_assembler::string_table;
use gfxobj_limits::rebuild::HASH_BUCKETS;
use object::elf;

use super::{Home, Image, Role, SectionRow, Strings, Symbol, Table};
use crate::rebuild::fingerprint::checksum;
use crate::rebuild::row::Id;

const BLOOM_BITS_PER_SYMBOL: usize = 12;
const BLOOM_SHIFT: u32 = 26;

#[derive(Default)]
pub struct Tables {
    pub statics: SymbolTable,
    pub dynamics: SymbolTable,
    /// By section: the bytes of string tables and hash tables.
    pub bytes: HashMap<usize, Vec<u8>>,
    /// Offsets into string tables, by section and by row of the dynamic table.
    pub section_names: Vec<u32>,
    pub dynamic_strings: Vec<u32>,
}

#[derive(Default)]
pub struct SymbolTable {
    /// The image's symbols in the table's order, without the null one.
    pub order: Vec<usize>,
    /// By the image's symbols: the number in the table or 0, and the offset of the name.
    pub numbers: Vec<u32>,
    pub names: Vec<u32>,
}

/// Whose name a string is.
#[derive(Clone, Copy)]
enum Owner {
    Section(usize),
    Symbol(Table, usize),
    Dynamic(usize),
}

impl Tables {
    pub fn new(image: &Image<'_>) -> Self {
        let mut tables = Self {
            statics: SymbolTable::new(image, Table::Static),
            dynamics: SymbolTable::new(image, Table::Dynamic),
            section_names: vec![0; image.sections.len()],
            dynamic_strings: vec![0; image.dynamic.len()],
            bytes: HashMap::default(),
        };
        for (index, section) in image.sections.iter().enumerate() {
            let dynamics =
                || Vec::from_iter(tables.dynamics.order.iter().map(|&symbol| &image.symbols[symbol]));
            let mut bytes = match section.row.role() {
                Role::Strings => tables.strings(image, index),
                Role::Hash => hash_table(&dynamics(), &section.row),
                Role::GnuHash => gnu_hash_table(&dynamics(), &section.row),
                _ => continue,
            };
            if section.row.stands_for.is_some_and(|expected| expected == checksum(&bytes)) {
                bytes = section.bytes.to_vec();
            }
            tables.bytes.insert(index, bytes);
        }
        tables
    }

    pub fn symbols(&self, table: Table) -> &SymbolTable {
        if table == Table::Dynamic { &self.dynamics } else { &self.statics }
    }

    fn strings(&mut self, image: &Image<'_>, index: usize) -> Vec<u8> {
        let section = &image.sections[index];
        let wanted = wanted_strings(image, &section.row.id);
        let (bytes, offsets) = if section.row.strings == Strings::Merged {
            string_table(wanted.iter().map(|(_, name, _)| *name))
        } else {
            let mut bytes =
                if section.row.strings == Strings::Given { section.bytes.to_vec() } else { vec![0] };
            let offsets =
                wanted.iter().map(|&(_, name, hint)| find_or_append(&mut bytes, name, hint)).collect();
            (bytes, offsets)
        };
        for (&(owner, ..), offset) in wanted.iter().zip(offsets) {
            *match owner {
                Owner::Section(index) => &mut self.section_names[index],
                Owner::Symbol(Table::Dynamic, index) => &mut self.dynamics.names[index],
                Owner::Symbol(_, index) => &mut self.statics.names[index],
                Owner::Dynamic(index) => &mut self.dynamic_strings[index],
            } = offset;
        }
        bytes
    }
}

/// The strings of one table in turn, each with the offset that the source suggests.
fn wanted_strings<'a>(image: &'a Image<'_>, table: &Id) -> Vec<(Owner, &'a [u8], Option<u64>)> {
    let mut wanted = Vec::new();
    let rows = || image.sections.iter().map(|section| &section.row);
    if image.header.names == *table {
        wanted.extend(rows().zip(0..).map(|(row, index)| (Owner::Section(index), row.name(), row.name_at)));
    }
    for user in rows().filter(|row| row.link.as_ref() == Some(table)) {
        match user.role() {
            Role::Symbols(kind) => {
                for (index, symbol) in
                    image.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_in(kind))
                {
                    let hint =
                        if kind == Table::Dynamic { symbol.row.dynamic_name_at } else { symbol.row.name_at };
                    wanted.push((Owner::Symbol(kind, index), symbol.name(), hint));
                }
            }
            Role::Dynamic => wanted.extend(image.dynamic.iter().enumerate().filter_map(|(index, row)| {
                Some((Owner::Dynamic(index), &row.string.as_ref()?.0[..], row.string_at))
            })),
            _ => {}
        }
    }
    wanted
}

fn find_or_append(table: &mut Vec<u8>, name: &[u8], hint: Option<u64>) -> u32 {
    let holds_name = |&at: &u64| gfxobj_code_object::string_at(table, at) == Some(name);
    let found = hint.into_iter().chain([0]).find(holds_name);
    found.unwrap_or_else(|| {
        let end = table.len();
        table.extend_from_slice(name);
        table.push(0);
        end as u64
    }) as u32
}

impl SymbolTable {
    fn new(image: &Image<'_>, table: Table) -> Self {
        let symbols = &image.symbols;
        let row_of = |role| image.sections.iter().map(|section| &section.row).find(|row| row.role() == role);
        let mut made =
            Self { order: Vec::new(), numbers: vec![0; symbols.len()], names: vec![0; symbols.len()] };
        let Some(row) = row_of(Role::Symbols(table)) else { return made };
        made.order.extend((0..symbols.len()).filter(|&index| symbols[index].is_in(table)));
        if !row.symbols.is_empty() {
            let ranks: HashMap<&Id, usize> = row.symbols.iter().zip(0..).collect();
            made.order.sort_by_cached_key(|&index| {
                ranks.get(&symbols[index].row.id).copied().unwrap_or(usize::MAX)
            });
        }
        if !row.unsorted {
            made.order.sort_by_key(|&index| !symbols[index].is_local());
        }
        if let (Table::Dynamic, Some(hashes)) = (table, row_of(Role::GnuHash)) {
            let buckets =
                gnu_buckets(made.order.iter().filter(|&&index| is_hashed(&symbols[index])).count(), hashes);
            let bucket =
                |symbol: &Symbol| is_hashed(symbol).then(|| elf::gnu_hash(symbol.name()) as usize % buckets);
            made.order.sort_by_cached_key(|&index| bucket(&symbols[index]));
        }
        for (&index, number) in made.order.iter().zip(1..) {
            made.numbers[index] = number;
        }
        made
    }
}

fn is_hashed(symbol: &Symbol) -> bool {
    symbol.home != Home::Undefined && !symbol.is_local()
}

fn buckets(row: &SectionRow, usual: usize) -> usize {
    row.buckets.map_or(usual, |count| count.min(HASH_BUCKETS) as usize).max(1)
}

fn gnu_buckets(hashed: usize, row: &SectionRow) -> usize {
    buckets(row, hashed / 4)
}

fn bytes_of(words: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u8> {
    words.into_iter().flat_map(u32::to_le_bytes)
}

fn hash_table(symbols: &[&Symbol], row: &SectionRow) -> Vec<u8> {
    let mut buckets = vec![0; buckets(row, symbols.len() + 1)];
    let mut chains = vec![0];
    for (symbol, number) in symbols.iter().zip(1..) {
        let bucket = elf::hash(symbol.name()) as usize % buckets.len();
        chains.push(std::mem::replace(&mut buckets[bucket], number));
    }
    bytes_of([buckets.len() as u32, chains.len() as u32].into_iter().chain(buckets).chain(chains)).collect()
}

/// The hashed symbols come last, sorted by bucket.
fn gnu_hash_table(symbols: &[&Symbol], row: &SectionRow) -> Vec<u8> {
    let hashed = symbols.iter().filter(|symbol| is_hashed(symbol));
    let hashes = Vec::from_iter(hashed.map(|symbol| elf::gnu_hash(symbol.name())));
    let first = (symbols.len() - hashes.len() + 1) as u32;
    let mut buckets = vec![0; gnu_buckets(hashes.len(), row)];
    let mut bloom = vec![0u64; (hashes.len() * BLOOM_BITS_PER_SYMBOL / 64 + 1).next_power_of_two()];
    let (bucket_count, bloom_size) = (buckets.len() as u32, bloom.len() as u32);
    let mut chains = Vec::with_capacity(hashes.len());
    for (index, &hash) in hashes.iter().enumerate() {
        bloom[(hash / 64 % bloom_size) as usize] |= 1 << (hash % 64) | 1 << ((hash >> BLOOM_SHIFT) % 64);
        let bucket = &mut buckets[(hash % bucket_count) as usize];
        if *bucket == 0 {
            *bucket = first + index as u32;
        }
        let is_last = hashes.get(index + 1).is_none_or(|next| next % bucket_count != hash % bucket_count);
        chains.push(hash & !1 | u32::from(is_last));
    }
    bytes_of([bucket_count, first, bloom_size, BLOOM_SHIFT])
        .chain(bloom.into_iter().flat_map(u64::to_le_bytes))
        .chain(bytes_of(buckets.into_iter().chain(chains)))
        .collect()
}
