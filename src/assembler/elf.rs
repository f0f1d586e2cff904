//! Writes an [`Object`] as a relocatable ELF file, in the order and layout that llvm-mc uses.

use foldhash::{HashMap, HashMapExt};
use gfxobj_elf_names::{SHN_AMDGPU_LDS, SHT_LLVM_ADDRSIG, SHT_LLVM_CALL_GRAPH_PROFILE, string_table};
use object::elf::{self, SectionFlags, SectionType};

use crate::layout::leb;
use crate::{Group, Home, Object, Relocation, RelocationKind, Runtime, Section, Symbol};

const HEADER_SIZE: usize = 64;
pub(crate) const RELOCATION_SIZE: usize = 24;
const SYMBOL_SIZE: u64 = 24;
/// Holds the names of sections and of symbols.
const STRINGS_INDEX: usize = 1;

/// Appends numbers in little-endian order.
#[macro_export]
macro_rules! put {
    ($out:expr, $($number:expr),*) => { $($out.extend_from_slice(&$number.to_le_bytes());)* };
}

#[derive(Default)]
struct Header {
    name: Vec<u8>,
    kind: SectionType,
    flags: SectionFlags,
    offset: u64,
    size: u64,
    link: usize,
    info: usize,
    alignment: u64,
    entry_size: u64,
}

struct Writer<'a> {
    object: &'a Object,
    out: Vec<u8>,
    headers: Vec<Header>,
    /// For each of the object's sections, its header. That of its relocations, if any, is the next.
    section_numbers: Vec<usize>,
    /// Each group with its header and those of its members.
    groups: Vec<(Group, usize, Vec<usize>)>,
    /// The header of the group that a symbol names, if nothing else refers to the symbol.
    signed_groups: HashMap<usize, usize>,
    /// The object's symbols that the table lists, in its order.
    table: Vec<usize>,
    /// For each of the object's symbols, its number in the table, or 0.
    symbol_numbers: Vec<usize>,
}

impl Object {
    /// The bytes of the `.o` file.
    pub fn to_relocatable(&self) -> Vec<u8> {
        let size = self
            .sections
            .iter()
            .map(|section| section.data.len() + RELOCATION_SIZE * section.relocations.len())
            .sum::<usize>();
        let mut writer = Writer {
            object: self,
            out: Vec::with_capacity(size + 64 * self.symbols.len() + 4096),
            headers: vec![Header::default(), Header::new(b".strtab", elf::SHT_STRTAB, 1, 0)],
            section_numbers: Vec::new(),
            groups: Vec::new(),
            signed_groups: HashMap::new(),
            table: Vec::new(),
            symbol_numbers: vec![0; self.symbols.len()],
        };
        writer.write();
        writer.out
    }

    /// Only HSA's relocations hold their addends; the others leave them in the field.
    fn has_addends(&self, section: &Section) -> bool {
        self.runtime == Runtime::Hsa && section.kind != SHT_LLVM_CALL_GRAPH_PROFILE
    }

    /// The symbol and addend to write. A local symbol gives way to its section where that means the same.
    fn target_of(&self, within: &Section, relocation: &Relocation) -> (Option<usize>, i64) {
        if let Some(symbol) = relocation.symbol.map(|symbol| &self.symbols[symbol])
            && let Home::Section(section) = symbol.home
            && symbol.binding == elf::STB_LOCAL
            && !matches!(symbol.kind, elf::STT_GNU_IFUNC | elf::STT_TLS)
            && !relocation.kind.uses_got()
            && (symbol.temporary || within.kind != SHT_LLVM_CALL_GRAPH_PROFILE)
            && (relocation.addend == 0 || !self.sections[section].flags.contains(elf::SHF_MERGE))
        {
            return (
                Some(self.sections[section].symbol),
                relocation.addend.wrapping_add_unsigned(symbol.value),
            );
        }
        (relocation.symbol, relocation.addend)
    }
}

impl Header {
    fn new(name: &[u8], kind: SectionType, alignment: u64, entry_size: u64) -> Self {
        Self { name: name.to_vec(), kind, alignment, entry_size, ..Self::default() }
    }
}

impl Writer<'_> {
    fn write(&mut self) {
        let object = self.object;
        self.out.resize(HEADER_SIZE, 0);
        let mut group_numbers = HashMap::new();
        for section in &object.sections {
            self.add_section(section, &mut group_numbers);
        }
        let significant = object.significant_symbols.as_ref().map(|symbols| {
            let header = Header::new(b".llvm_addrsig", SHT_LLVM_ADDRSIG, 1, 0);
            (self.add(Header { flags: elf::SHF_EXCLUDE, ..header }), symbols)
        });
        let symbol_table = self.add(Header::new(b".symtab", elf::SHT_SYMTAB, 8, SYMBOL_SIZE));
        let locals = self.choose_symbols();
        let names = self.table.iter().map(|&symbol| written_name(&object.symbols[symbol]));
        let (strings, name_offsets) =
            string_table(self.headers.iter().map(|header| &header.name[..]).chain(names));
        let (section_names, symbol_names) = name_offsets.split_at(self.headers.len());

        for (group, header, members) in std::mem::take(&mut self.groups) {
            self.link(header, symbol_table, self.symbol_numbers[group.signature]);
            self.contents(header, |writer| {
                for word in [usize::from(group.comdat)].into_iter().chain(members) {
                    put!(writer.out, word as u32);
                }
            });
        }
        self.link(symbol_table, STRINGS_INDEX, locals + 1);
        self.contents(symbol_table, |writer| writer.symbols(symbol_names));
        for (section, number) in object.sections.iter().zip(self.section_numbers.clone()) {
            let usual = if section.kind == SHT_LLVM_CALL_GRAPH_PROFILE { symbol_table } else { 0 };
            self.headers[number].link = section.link.map_or(usual, |linked| self.section_numbers[linked]);
            if !section.relocations.is_empty() {
                self.link(number + 1, symbol_table, number);
                self.contents(number + 1, |writer| writer.relocations(section, number));
            }
        }
        if let Some((header, symbols)) = significant {
            self.link(header, symbol_table, 0);
            self.contents(header, |writer| {
                for &symbol in symbols {
                    leb(writer.symbol_numbers[symbol] as i64, false, &mut writer.out);
                }
            });
        }
        self.contents(STRINGS_INDEX, |writer| writer.out.extend_from_slice(&strings));
        self.finish(section_names);
    }

    fn add(&mut self, header: Header) -> usize {
        self.headers.push(header);
        self.headers.len() - 1
    }

    fn link(&mut self, header: usize, link: usize, info: usize) {
        (self.headers[header].link, self.headers[header].info) = (link, info);
    }

    /// Makes what `write` appends the contents of a section.
    fn contents(&mut self, header: usize, write: impl FnOnce(&mut Self)) {
        let start = self.out.len().next_multiple_of(self.headers[header].alignment as usize);
        self.out.resize(start, 0);
        write(self);
        (self.headers[header].offset, self.headers[header].size) =
            (start as u64, (self.out.len() - start) as u64);
    }

    fn add_section(&mut self, section: &Section, group_numbers: &mut HashMap<usize, usize>) {
        let group = section.group.map(|group| {
            *group_numbers.entry(group.signature).or_insert_with(|| {
                let header = self.add(Header::new(b".group", elf::SHT_GROUP, 4, 4));
                self.groups.push((group, header, Vec::new()));
                self.groups.len() - 1
            })
        });
        let header = Header::new(&section.name, section.kind, section.alignment, section.entry_size);
        let number = self.add(Header { flags: section.flags, ..header });
        self.section_numbers.push(number);
        self.contents(number, |writer| writer.out.extend_from_slice(&section.data));
        self.headers[number].size = section.size;
        if !section.relocations.is_empty() {
            let (prefix, kind, entry_size) = if self.object.has_addends(section) {
                (".rela", elf::SHT_RELA, RELOCATION_SIZE as u64)
            } else {
                (".rel", elf::SHT_REL, 16)
            };
            let header = Header::new(&[prefix.as_bytes(), &section.name].concat(), kind, 8, entry_size);
            self.add(Header {
                flags: if group.is_some() { elf::SHF_GROUP } else { elf::SHF_INFO_LINK },
                ..header
            });
        }
        if let Some(group) = group {
            self.groups[group].2.extend(number..self.headers.len());
        }
    }

    /// Fills in the table, and gives the number of local symbols in it.
    fn choose_symbols(&mut self) -> usize {
        let Object { sections, symbols, .. } = self.object;
        let mut listed: Vec<_> =
            symbols.iter().map(|symbol| !symbol.temporary && symbol.kind != elf::STT_SECTION).collect();
        for &(group, header, _) in &self.groups {
            listed[group.signature] = true;
            self.signed_groups.insert(group.signature, header);
        }
        let relocations =
            sections.iter().flat_map(|section| section.relocations.iter().map(move |it| (section, it)));
        for symbol in
            relocations.filter_map(|(section, relocation)| self.object.target_of(section, relocation).0)
        {
            listed[symbol] = true;
            self.signed_groups.remove(&symbol);
        }

        self.table = (0..symbols.len()).filter(|&symbol| listed[symbol]).collect();
        let is_local: Vec<_> =
            (0..symbols.len()).map(|symbol| self.placed(symbol).1 == elf::STB_LOCAL).collect();
        self.table.sort_by_key(|&symbol| !is_local[symbol]);
        for (&symbol, number) in self.table.iter().zip(1..) {
            self.symbol_numbers[symbol] = number;
        }
        self.table.iter().filter(|&&symbol| is_local[symbol]).count()
    }

    /// A symbol's section index and binding. One that only names a group lives in that group.
    fn placed(&self, index: usize) -> (u16, elf::SymbolBind) {
        let symbol = &self.object.symbols[index];
        let section = match symbol.home {
            Home::Undefined => match self.signed_groups.get(&index) {
                Some(&header) => return (header as u16, elf::STB_LOCAL),
                None => 0,
            },
            Home::Absolute => elf::SHN_ABS.0,
            Home::Section(section) => self.section_numbers[section] as u16,
            Home::Common => elf::SHN_COMMON.0,
            Home::Lds => SHN_AMDGPU_LDS,
        };
        (section, symbol.binding)
    }

    fn symbols(&mut self, names: &[u32]) {
        self.out.extend_from_slice(&[0; SYMBOL_SIZE as usize]);
        for (&index, name) in self.table.iter().zip(names) {
            let (symbol, (section, binding)) = (&self.object.symbols[index], self.placed(index));
            put!(
                self.out,
                name,
                binding.0 << 4 | symbol.kind.0,
                symbol.visibility.0,
                section,
                symbol.value,
                symbol.size
            );
        }
    }

    fn relocations(&mut self, section: &Section, number: usize) {
        for relocation in &section.relocations {
            let (symbol, addend) = self.object.target_of(section, relocation);
            let symbol = symbol.map_or(0, |symbol| self.symbol_numbers[symbol]);
            put!(self.out, relocation.offset, relocation.kind.0, symbol as u32);
            let mut in_field = addend;
            if self.object.has_addends(section) {
                put!(self.out, addend);
                in_field = 0;
            }
            if relocation.kind == RelocationKind::REL16 {
                in_field = (in_field >> 2) - 1;
            }
            if relocation.size != 0 {
                let field = (self.headers[number].offset + relocation.offset) as usize;
                self.out[field..field + relocation.size]
                    .copy_from_slice(&in_field.to_le_bytes()[..relocation.size]);
            }
        }
    }

    /// Writes the section headers, and the file's header that points at them.
    fn finish(&mut self, names: &[u32]) {
        let table_offset = self.out.len().next_multiple_of(8);
        self.out.resize(table_offset, 0);
        for (header, name) in self.headers.iter().zip(names) {
            put!(self.out, name, header.kind.0, header.flags.0, 0u64, header.offset, header.size);
            put!(self.out, header.link as u32, header.info as u32, header.alignment, header.entry_size);
        }
        let abi = self.object.abi();
        let mut header = [&b"\x7fELF\x02\x01\x01"[..], &abi, &[0; 7]].concat();
        put!(
            header,
            elf::ET_REL.0,
            elf::EM_AMDGPU.0,
            1u32,
            0u64,
            0u64,
            table_offset as u64,
            self.object.flags.0
        );
        put!(header, HEADER_SIZE as u16, 0u16, 0u16, 64u16, self.headers.len() as u16, STRINGS_INDEX as u16);
        self.out[..HEADER_SIZE].copy_from_slice(&header);
    }
}

fn written_name(symbol: &Symbol) -> &[u8] {
    if symbol.kind == elf::STT_SECTION { b"" } else { &symbol.name }
}
