//! Symbols. A symbol's handle is its table's, with the symbol's index as the part.

use std::collections::HashMap;
use std::ffi::c_int;
use std::sync::{Arc, OnceLock};

use gfxobj::code_object::constants::{SHN_UNDEF, SHT_DYNSYM, SHT_SYMTAB, STT_COMMON};
use gfxobj::code_object::{Elf, STT_AMDGPU_HSA_KERNEL};

use crate::data::{Data, Kind, Reference};
use crate::ffi::{Attribute, Failure, INVALID, Out, Result, Text, UserData, require};
use crate::handles::{Handle, MOST_PARTS, Table, lock};

pub type Visit = Option<extern "C" fn(Handle, UserData) -> c_int>;

const UNKNOWN_TYPE: c_int = -1;

static TABLES: Table<Arc<[Symbol]>> = Table::new();

struct Symbol {
    name: Vec<u8>,
    kind: c_int,
    size: u64,
    value: u64,
    is_undefined: bool,
}

/// A data object's symbols, whose handles work until this is dropped.
pub struct SymbolTable {
    handle: Handle,
    symbols: Arc<[Symbol]>,
    by_name: OnceLock<HashMap<Vec<u8>, usize>>,
}

impl SymbolTable {
    fn of(data: Handle) -> Result<Arc<Self>> {
        let data = Data::find_of(data, &[Kind::RELOCATABLE, Kind::EXECUTABLE])?;
        let mut state = lock(&data.state);
        if let Some(table) = &state.symbols {
            return Ok(table.clone());
        }
        let symbols =
            read(data.kind, state.contents.as_ref().ok_or(Failure::Error)?).map_err(|_| Failure::Error)?;
        if symbols.len() > MOST_PARTS {
            return Err(Failure::OutOfResources);
        }
        let table = Self { handle: TABLES.insert(symbols.clone())?, symbols, by_name: OnceLock::new() };
        Ok(state.symbols.insert(Arc::new(table)).clone())
    }

    /// The first symbol of this name.
    fn find(&self, name: &[u8]) -> Option<Handle> {
        let names =
            || self.symbols.iter().enumerate().rev().map(|(index, symbol)| (symbol.name.clone(), index));
        self.by_name.get_or_init(|| names().collect()).get(name).map(|&index| self.handle.with_part(index))
    }
}

impl Drop for SymbolTable {
    fn drop(&mut self) {
        let _ = TABLES.remove(self.handle);
    }
}

fn read(kind: Kind, bytes: &[u8]) -> gfxobj::code_object::Result<Arc<[Symbol]>> {
    let elf = Elf::parse(bytes)?;
    let table = elf.section_by_kind(if kind == Kind::EXECUTABLE { SHT_DYNSYM } else { SHT_SYMTAB });
    let symbols = table.map(|table| elf.symbols_in(table)).transpose()?.unwrap_or_default();
    let symbols = symbols.iter().skip(1).map(|symbol| {
        let is_known = symbol.kind.0 <= STT_COMMON.0 || symbol.kind == STT_AMDGPU_HSA_KERNEL;
        Symbol {
            name: symbol.name.to_vec(),
            kind: if is_known { symbol.kind.0.into() } else { UNKNOWN_TYPE },
            size: symbol.size,
            value: symbol.value,
            is_undefined: symbol.raw_section == SHN_UNDEF,
        }
    });
    Ok(symbols.collect())
}

/// Like AMD's library, this goes on after a callback fails.
pub fn iterate_symbols(data: Handle, visit: Visit, user: UserData) -> Result {
    let (visit, table) = (visit.ok_or(INVALID)?, SymbolTable::of(data)?);
    for index in 0..table.symbols.len() {
        visit(table.handle.with_part(index), user);
    }
    Ok(())
}

pub fn symbol_lookup(data: Handle, name: Text<'_>, symbol: Out<'_, Handle>) -> Result {
    let name = name.bytes()?;
    symbol.fill(|| SymbolTable::of(data)?.find(name).ok_or(Failure::Error))
}

pub fn symbol_get_info(symbol: Handle, attribute: c_int, value: Attribute) -> Result {
    const NAME_LENGTH: c_int = 0;
    const NAME: c_int = 1;
    const TYPE: c_int = 2;
    const SIZE: c_int = 3;
    const IS_UNDEFINED: c_int = 4;
    const VALUE: c_int = 5;

    TABLES.with(symbol, |symbols| {
        let symbol = symbols.get(symbol.part()).ok_or(INVALID)?;
        match attribute {
            NAME_LENGTH => value.set(&(symbol.name.len() as u64).to_ne_bytes()),
            NAME => value.set(&[&symbol.name[..], b"\0"].concat()),
            TYPE => value.set(&symbol.kind.to_ne_bytes()),
            SIZE => value.set(&symbol.size.to_ne_bytes()),
            IS_UNDEFINED => value.set(&[symbol.is_undefined.into()]),
            VALUE => value.set(&symbol.value.to_ne_bytes()),
            _ => Err(INVALID),
        }
    })
}

pub fn demangle_symbol_name(mangled: Handle, demangled: Out<'_, Handle>) -> Result {
    let contents = Data::find_of(mangled, &[Kind::BYTES])?.contents();
    require(!contents.is_empty())?;
    // C programs often count a string's closing zero.
    let name = contents.strip_suffix(b"\0").unwrap_or(&contents);
    let text = gfxobj::demangle::parse(name).map_or_else(|| contents.to_vec(), |name| name.text().into());
    demangled.fill(|| Reference::create(Kind::BYTES, Vec::new(), text)?.share())
}
