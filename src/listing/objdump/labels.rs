//! The symbols of a disassembly, in address order.

use std::borrow::Cow;
use std::sync::OnceLock;

use gfxobj_code_object::constants::{self as elf, SymbolType};
use gfxobj_code_object::{Elf, Section, Symbol};
use gfxobj_isa::InstructionSet;

use super::Options;
use super::symbols::locate;

pub struct Label<'data> {
    pub address: u64,
    pub name: Cow<'data, [u8]>,
    pub kind: SymbolType,
    pub size: u64,
    /// False for a numbered label, and for a section's name that stands in for a symbol.
    pub is_symbol: bool,
    demangled: OnceLock<Vec<u8>>,
}

impl<'data> Label<'data> {
    fn new(address: u64, name: impl Into<Cow<'data, [u8]>>, kind: SymbolType) -> Self {
        Self { address, name: name.into(), kind, size: 0, is_symbol: true, demangled: OnceLock::new() }
    }

    pub fn spelling(&self, options: &Options) -> &[u8] {
        if options.demangle {
            self.demangled.get_or_init(|| options.spelling(&self.name).into())
        } else {
            &self.name
        }
    }

    pub fn is_data(&self) -> bool {
        [elf::STT_OBJECT, elf::STT_COMMON].contains(&self.kind)
    }
}

pub struct Labels<'data> {
    by_section: Vec<Vec<Label<'data>>>,
    /// Absolute, common and undefined symbols.
    unplaced: Vec<Label<'data>>,
    /// The address and index of each section that a branch may reach; none in a relocatable file.
    section_starts: Vec<(u64, usize)>,
}

impl<'data> Labels<'data> {
    pub fn new(elf: &Elf<'data>, symbols: &[Symbol<'data>]) -> Self {
        let mut by_section = Vec::from_iter(elf.sections.iter().map(|_| Vec::new()));
        let mut unplaced = Vec::new();
        for symbol in
            symbols.iter().filter(|symbol| !symbol.name.is_empty() && symbol.kind != elf::STT_SECTION)
        {
            let (section, address) = locate(elf, symbol);
            let address = if symbol.raw_section == elf::SHN_COMMON { symbol.size } else { address };
            let labels =
                section.and_then(|section| by_section.get_mut(section.index)).unwrap_or(&mut unplaced);
            labels.push(Label { size: symbol.size, ..Label::new(address, symbol.name, symbol.kind) });
        }
        // llvm-objdump takes these from `.symtab` only.
        if elf.section_by_kind(elf::SHT_SYMTAB).is_none() {
            unplaced.clear();
        }
        by_section.iter_mut().chain([&mut unplaced]).for_each(|labels| sort(labels));

        let mut reachable = Vec::from_iter(elf.sections.iter().filter(|_| !elf.is_relocatable()));
        reachable.sort_by_key(|section| (section.address, section.size));
        let section_starts = reachable.iter().map(|section| (section.address, section.index)).collect();
        Self { by_section, unplaced, section_starts }
    }

    /// For bytes that are in no file, as section 0.
    pub fn none() -> Self {
        Self { by_section: vec![Vec::new()], unplaced: Vec::new(), section_starts: Vec::new() }
    }

    pub fn of(&self, section: &Section<'_>) -> &[Label<'data>] {
        self.by_section.get(section.index).map_or(&[], Vec::as_slice)
    }

    /// Names the section's start after it, unless a symbol is there.
    pub fn add_start(&mut self, section: &Section<'data>) {
        let Some(labels) = self.by_section.get_mut(section.index) else { return };
        let position = labels.partition_point(|label| label.address < section.address);
        if labels.get(position).is_none_or(|label| label.address != section.address) {
            let kind = if section.is_code() { elf::STT_FUNC } else { elf::STT_OBJECT };
            labels.insert(
                position,
                Label { is_symbol: false, ..Label::new(section.address, section.name, kind) },
            );
        }
    }

    /// Adds `L0`, `L1` and so on where branches lead and no plain label is.
    pub fn add_branch_targets(&mut self, section: &Section<'_>, bytes: &[u8], set: &InstructionSet) {
        let mut targets = Vec::new();
        let mut offset = 0;
        while let Some(rest @ [_, ..]) = bytes.get(offset..) {
            let instruction = set.decode(rest);
            if let Some(distance) = instruction.and_then(|instruction| instruction.branch_distance()) {
                targets.push(section.address.wrapping_add(offset as u64).wrapping_add_signed(distance));
            }
            offset += instruction.map_or(4, |instruction| instruction.size());
        }
        targets.sort_unstable();
        targets.dedup();
        targets.retain(|&target| plain_label_at(self.of(section), target).is_none());
        let Some(labels) = self.by_section.get_mut(section.index) else { return };
        let label = |(number, target)| Label {
            is_symbol: false,
            ..Label::new(target, format!("L{number}").into_bytes(), elf::STT_NOTYPE)
        };
        labels.extend(targets.into_iter().enumerate().map(label));
        sort(labels);
    }

    /// The last label at or before `target`, for a branch in `section`.
    pub fn before(&self, section: &Section<'_>, target: u64) -> Option<&Label<'data>> {
        let found = if self.section_starts.is_empty() {
            last_before(self.of(section), target)
        } else {
            let earlier =
                &self.section_starts[..self.section_starts.partition_point(|start| start.0 <= target)];
            let mut nearest =
                earlier.chunk_by(|one, other| one.0 == other.0).next_back().into_iter().flatten().rev();
            nearest.find_map(|&(_, index)| {
                let is_listed_already = index <= section.index;
                last_before(self.by_section.get(index)?, target)
                    .filter(|label| label.is_symbol || is_listed_already)
            })
        };
        found.or_else(|| last_before(&self.unplaced, target))
    }
}

fn sort(labels: &mut [Label<'_>]) {
    labels.sort_unstable_by(|one, other| {
        (one.address, &one.name, one.kind).cmp(&(other.address, &other.name, other.kind))
    });
}

pub fn last_before<'a, 'data>(labels: &'a [Label<'data>], address: u64) -> Option<&'a Label<'data>> {
    labels[..labels.partition_point(|label| label.address <= address)].last()
}

/// The untyped label that stands for `address` as a branch's operand.
pub fn plain_label_at<'a, 'data>(labels: &'a [Label<'data>], address: u64) -> Option<&'a Label<'data>> {
    let later = &labels[labels.partition_point(|label| label.address < address)..];
    later.iter().take_while(|label| label.address == address).find(|label| label.kind == elf::STT_NOTYPE)
}
