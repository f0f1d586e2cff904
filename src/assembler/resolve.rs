//! The end of an assembly: gives symbols their values, and fills each field or leaves a relocation for it.

use gfxobj_syntax::expression::{Expression, Specifier, SymbolId};
use gfxobj_syntax::{Position, SyntaxError};
use object::elf;

use crate::evaluate::{Failure, Labels, Value};
use crate::sections::{ExplicitRelocation, Field, Fixup};
use crate::symbols::{Definition, Entry};
use crate::{
    Assembler, Group, Home, Object, Relocation, RelocationKind, Result, Section, Symbol, limits, lossy,
};

impl Assembler<'_> {
    pub(crate) fn finish_object(&mut self) -> Option<Object> {
        self.emit_call_weights();
        // Debug information is made from the code's layout, and then needs its own.
        if !self.lay_out() || (self.emit_debug_information() && !self.lay_out()) {
            return None;
        }
        let with_bytes =
            self.sections.headers.iter().filter(|header| header.attributes.kind != elf::SHT_NOBITS);
        if with_bytes
            .fold(0, |size, header| header.size.saturating_add(size).saturating_add(header.alignment - 1))
            > limits::OBJECT_SIZE
        {
            self.fail(crate::sections::too_large(Position(0)).message.to_string());
            return None;
        }
        self.settle_variables();
        // Until `list_symbols`, sections refer to symbols by their IDs.
        let mut sections: Vec<_> =
            (0..self.sections.headers.len()).map(|index| self.take_section(index)).collect();
        for fixup in std::mem::take(&mut self.sections.fixups) {
            let applied = self.apply(&fixup, &mut sections);
            self.check(applied);
        }

        for relocation in std::mem::take(&mut self.sections.relocations) {
            let added = self.add_explicit(&relocation, &mut sections);
            self.check(added);
        }
        // Those of `.reloc` come first, as written.
        for section in &mut sections {
            section.relocations.sort_by_key(|relocation| (relocation.size != 0).then_some(relocation.offset));
        }
        let (symbols, significant_symbols) = self.list_symbols(&mut sections);
        let version = self.code_object_version()?;
        let (runtime, flags) = (self.options.triple.runtime(), self.elf_flags(version));
        Some(Object { runtime, version, flags, sections, symbols, significant_symbols })
    }

    fn take_section(&mut self, index: usize) -> Section {
        let data = self.take_contents(index);
        let header = &self.sections.headers[index];
        Section {
            name: header.key.name.clone(),
            kind: header.attributes.kind,
            flags: header.attributes.flags,
            entry_size: header.attributes.entry_size,
            alignment: header.alignment,
            size: header.size,
            data,
            relocations: Vec::new(),
            symbol: header.symbol.0 as usize,
            group: header
                .key
                .group
                .map(|(signature, comdat)| Group { signature: signature.0 as usize, comdat }),
            link: header.key.link.and_then(|symbol| Some(self.address_of(symbol)?.0)),
        }
    }

    /// Turns each variable into a constant or a label. Another name for an undefined symbol stays as it is.
    fn settle_variables(&mut self) {
        for symbol in self.symbols.ids() {
            let Definition::Variable { ref value, position, redefinable } = self.symbols[symbol].definition
            else {
                continue;
            };
            let expression = value.clone();
            let value = match self.value_of(&symbol.into(), Labels::LaidOut) {
                Ok(value) => value,
                // An error comes where it is used, if it is.
                Err(Failure::NotRelocatable) if self.symbols[symbol].is_temporary => continue,
                Err(failure) => {
                    self.error(&self.explain(failure, position, "expression could not be evaluated"));
                    0.into()
                }
            };
            if let Some(constant) = value.absolute() {
                self.symbols[symbol].definition =
                    Definition::Variable { value: constant.into(), position, redefinable };
            } else if let (Some((base, None)), Some((section, offset))) =
                (value.plus, self.address(&expression))
            {
                let Entry { kind, size, .. } = self.symbols[base].clone();
                let entry = &mut self.symbols[symbol];
                entry.definition = Definition::Placed { home: Home::Section(section), value: offset as u64 };
                entry.size = entry.size.take().or(size);
                if entry.kind == elf::STT_NOTYPE && kind != elf::STT_SECTION {
                    entry.kind = kind;
                }
            }
        }
    }

    fn explain(&self, failure: Failure, position: Position, otherwise: &str) -> SyntaxError {
        let message = match failure {
            Failure::NotRelocatable => otherwise.to_owned(),
            Failure::Cycle(symbol) => {
                format!("cyclic dependency detected for symbol '{}'", lossy(self.symbols.name(symbol)))
            }
            Failure::TooDeep => {
                format!("symbols depend on each other more than {} levels deep", limits::EVALUATION_DEPTH)
            }
        };
        SyntaxError::new(position, message)
    }

    fn relocatable(&self, expression: &Expression, position: Position) -> Result<Value> {
        let value = self.value_of(expression, Labels::LaidOut);
        value.map_err(|failure| self.explain(failure, position, "expected relocatable expression"))
    }

    fn apply(&self, fixup: &Fixup, sections: &mut [Section]) -> Result {
        let Fixup { field, position, .. } = *fixup;
        let error = |message: String| Err(SyntaxError::new(position, message));
        let (index, offset) = self.sections.address_of(fixup.location);
        let section = &mut sections[index];
        let Some(bytes) = section.data.get_mut(offset as usize..).filter(|bytes| !bytes.is_empty()) else {
            return error(format!("BSS section '{}' cannot have fixups", lossy(&section.name)));
        };
        let mut value = self.relocatable(&fixup.value, position)?;
        let Some((symbol, specifier)) = value.plus else {
            return match value.absolute() {
                Some(number) => store(field, number, bytes, position),
                None => error("expected relocatable expression".to_owned()),
            };
        };
        let mut is_relative = matches!(field, Field::Relative(_) | Field::Branch);
        if let Some(minus) = value.minus {
            // A label in this section is a fixed distance from the field.
            match self.address_of(minus) {
                Some((section, start)) if section == index && !is_relative => {
                    value.constant = value.constant.wrapping_add(offset.wrapping_sub(start) as i64);
                    is_relative = true;
                }
                Some(_) => return error("Cannot represent a difference across sections".to_owned()),
                None => {
                    let name = lossy(self.symbols.name(minus));
                    return error(format!(
                        "symbol '{name}' can not be undefined in a subtraction expression"
                    ));
                }
            }
        }
        let entry = &self.symbols[symbol];
        let is_local = entry.binding.is_none_or(|binding| binding == elf::STB_LOCAL);
        if let Some((section, target)) = self.address_of(symbol)
            && (section == index && is_relative && is_local && specifier.is_none())
        {
            let distance = value.constant.wrapping_add(target.wrapping_sub(offset) as i64);
            return store(
                field,
                if field == Field::Branch { branch_words(distance, position)? } else { distance },
                bytes,
                position,
            );
        }

        let kind = match (specifier, field.size(), is_relative) {
            _ if entry.is_undefined() && (field.size() < 4 || entry.is_temporary) => {
                return error(format!("undefined label '{}'", lossy(self.symbols.name(symbol))));
            }
            _ if field == Field::Branch => RelocationKind::REL16,
            (_, ..4, _) => return error("no relocation fits a field of this size".to_owned()),
            _ if matches!(self.symbols.name(symbol), b"SCRATCH_RSRC_DWORD0" | b"SCRATCH_RSRC_DWORD1") => {
                RelocationKind::ABS32_LO
            }
            (Some(specifier), ..) => relocation_of(specifier),
            (None, 4, true) => RelocationKind::REL32,
            (None, 4, false) => RelocationKind::ABS32,
            (None, _, true) => RelocationKind::REL64,
            (None, _, false) => RelocationKind::ABS64,
        };
        let (symbol, addend, size) = (Some(symbol.0 as usize), value.constant, field.size());
        section.relocations.push(Relocation { offset, kind, symbol, addend, size, position });
        Ok(())
    }

    fn add_explicit(&self, relocation: &ExplicitRelocation, sections: &mut [Section]) -> Result {
        let ExplicitRelocation { section, kind, position, .. } = *relocation;
        let place = self.number(&relocation.offset).map(|offset| (section, offset));
        let (section, offset) = place
            .or_else(|| self.address(&relocation.offset))
            .and_then(|(section, offset)| Some((section, u64::try_from(offset).ok()?)))
            .ok_or_else(|| SyntaxError::new(position, ".reloc offset is not absolute nor a label"))?;
        let value = self.relocatable(&relocation.value, position)?;
        if value.minus.is_some() {
            return Err(SyntaxError::new(position, "expression must be relocatable"));
        }
        let symbol = value.plus.map(|(symbol, _)| symbol.0 as usize);
        sections[section].relocations.push(Relocation {
            offset,
            kind,
            symbol,
            addend: value.constant,
            size: 0,
            position,
        });
        Ok(())
    }

    /// The symbols in order, and the significant ones. Renumbers what `sections` refer to.
    fn list_symbols(&mut self, sections: &mut [Section]) -> (Vec<Symbol>, Option<Vec<usize>>) {
        let replaced = self.add_versions();
        if !replaced.is_empty() {
            symbol_references(sections).for_each(|symbol| *symbol = *replaced.get(symbol).unwrap_or(symbol));
        }
        let mut needed = vec![false; self.symbols.ids().count()];
        symbol_references(sections).for_each(|&mut symbol| needed[symbol] = true);
        self.weaken_referenced();
        let extension = self.extension.map(|extension| extension.borrow());
        let is_asked_for = |symbol| {
            extension.as_ref().is_some_and(|extension| extension.needs_label(self.symbols.name(symbol)))
        };
        let mut listed: Vec<_> = (self.symbols.ids().zip(&needed))
            .filter(|&(symbol, &needed)| needed || is_listed(&self.symbols[symbol]) || is_asked_for(symbol))
            .map(|(symbol, _)| (self.symbols[symbol].rank.unwrap_or(u32::MAX), symbol))
            .collect();
        listed.sort_unstable();

        let mut numbers = vec![None; needed.len()];
        let mut symbols = Vec::with_capacity(listed.len());
        for (_, symbol) in listed {
            numbers[symbol.0 as usize] = Some(symbols.len());
            symbols.push(self.export(symbol));
        }
        symbol_references(sections).for_each(|symbol| *symbol = numbers[*symbol].unwrap_or(0));
        let significant = self.symbols.significant.iter().filter_map(|symbol| numbers[symbol.0 as usize]);
        (symbols, self.symbols.lists_significant.then(|| significant.collect()))
    }

    /// An undefined symbol that only `.weakref` names is weak.
    fn weaken_referenced(&mut self) {
        for target in std::mem::take(&mut self.symbols.weak_references) {
            let entry = &mut self.symbols[target];
            if entry.is_undefined() && entry.rank.is_none() {
                entry.binding.get_or_insert(elf::STB_WEAK);
            }
        }
    }

    fn export(&mut self, symbol: SymbolId) -> Symbol {
        let size = self.symbols[symbol].size.as_deref().map_or(Ok(0), |(size, position)| {
            self.number(size).ok_or_else(|| SyntaxError::new(*position, "Size expression must be absolute."))
        });
        let size = self.check(size).unwrap_or(0) as u64;
        let entry = &self.symbols[symbol];
        let (home, value) = match (&entry.definition, self.address_of(symbol), entry.constant()) {
            (_, Some((section, offset)), _) => (Home::Section(section), offset),
            (_, _, Some(constant)) => (Home::Absolute, constant as u64),
            (&Definition::Placed { home, value }, ..) => (home, value),
            _ => (Home::Undefined, 0),
        };
        let is_defined = matches!(home, Home::Section(_) | Home::Absolute);
        Symbol {
            name: self.symbols.name(symbol).to_vec(),
            home,
            value,
            size,
            binding: entry.binding.unwrap_or(if is_defined { elf::STB_LOCAL } else { elf::STB_GLOBAL }),
            kind: entry.kind,
            visibility: entry.visibility,
            temporary: entry.is_temporary,
        }
    }
}

fn is_listed(entry: &Entry) -> bool {
    let is_alias = entry.is_variable() && entry.constant().is_none();
    entry.rank.is_some() && !entry.is_temporary && !is_alias
}

fn symbol_references(sections: &mut [Section]) -> impl Iterator<Item = &mut usize> {
    sections.iter_mut().flat_map(|section| {
        let relocated = section.relocations.iter_mut().filter_map(|relocation| relocation.symbol.as_mut());
        relocated.chain([&mut section.symbol]).chain(section.group.as_mut().map(|group| &mut group.signature))
    })
}

/// A branch's operand, for a target `distance` bytes after the branch's start.
fn branch_words(distance: i64, position: Position) -> Result<i64> {
    match i16::try_from((distance >> 2) - 1) {
        Err(_) => Err(SyntaxError::new(position, "branch size exceeds simm16")),
        Ok(_) if distance % 4 != 0 => {
            Err(SyntaxError::new(position, "branch target is not a whole number of words away"))
        }
        Ok(words) => Ok(words.into()),
    }
}

/// Whether `value` fits in `size` bytes, signed or not.
pub(crate) fn fits(value: i64, size: usize) -> bool {
    size >= 8 || (-1 << (8 * size - 1)..1 << (8 * size)).contains(&value)
}

fn store(field: Field, value: i64, bytes: &mut [u8], position: Position) -> Result {
    match field {
        Field::Bits(bits) if value as u64 <= bits.max_value() => bits.set(bytes, value as u64),
        Field::Bits(_) => return Err(SyntaxError::new(position, "value out of range")),
        _ if fits(value, field.size()) => {
            bytes[..field.size()].copy_from_slice(&value.to_le_bytes()[..field.size()])
        }
        _ => return Err(SyntaxError::new(position, format!("value evaluated as {value} is out of range"))),
    }
    Ok(())
}

fn relocation_of(specifier: Specifier) -> RelocationKind {
    match specifier {
        Specifier::GotPcRel => RelocationKind::GOTPCREL,
        Specifier::GotPcRel32Lo => RelocationKind::GOTPCREL32_LO,
        Specifier::GotPcRel32Hi => RelocationKind::GOTPCREL32_HI,
        Specifier::Rel32Lo => RelocationKind::REL32_LO,
        Specifier::Rel32Hi => RelocationKind::REL32_HI,
        Specifier::Rel64 => RelocationKind::REL64,
        Specifier::Abs32Lo => RelocationKind::ABS32_LO,
        Specifier::Abs32Hi => RelocationKind::ABS32_HI,
        Specifier::Abs64 => RelocationKind::ABS64,
    }
}
