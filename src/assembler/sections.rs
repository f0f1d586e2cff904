//! What statements put into sections: bytes, gaps of a size not known yet, and fields to fill in later.

use foldhash::HashMap;
use gfxobj_descriptor::Bits;
use gfxobj_isa::NOP;
use gfxobj_syntax::expression::{Expression, SymbolId};
use gfxobj_syntax::{Position, SyntaxError};
use object::elf::{self, SectionFlags, SectionType};

use crate::symbols::Definition;
use crate::{Assembler, RelocationKind, Result, limits};

/// What tells sections apart.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey {
    pub name: Vec<u8>,
    /// The signature, and whether it is a COMDAT.
    pub group: Option<(SymbolId, bool)>,
    pub link: Option<SymbolId>,
    pub unique: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Attributes {
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub entry_size: u64,
}

pub(crate) struct Header {
    pub key: SectionKey,
    pub attributes: Attributes,
    pub alignment: u64,
    pub symbol: SymbolId,
    /// Each subsection's number and stream, in order.
    pub streams: Vec<(u32, usize)>,
    /// Once laid out.
    pub size: u64,
}

/// One subsection.
#[derive(Default)]
pub(crate) struct Stream {
    pub section: usize,
    pub bytes: Vec<u8>,
    pub gaps: Vec<Gap>,
    /// Whether this is subsection 0 of a section that holds its bytes, so that they can be placed at once.
    is_direct: bool,
    /// Once laid out, the offset in the section.
    pub start: u64,
}

/// A place in a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location {
    stream: u32,
    gaps_before: u32,
    bytes_before: u32,
}

pub(crate) struct Gap {
    pub kind: GapKind,
    pub position: Position,
    pub bytes_before: usize,
    pub size: u64,
    /// The size of this gap and all before it in the stream.
    pub total: u64,
}

pub(crate) enum GapKind {
    Align {
        alignment: u64,
        most: u64,
        filler: Filler,
    },
    Fill {
        count: Expression,
        filler: Filler,
    },
    Org {
        target: Expression,
        filler: Filler,
    },
    Leb {
        value: Expression,
        signed: bool,
    },
    /// After a branch to this target: an `s_nop`, if the distance is one that gfx10.1 gets wrong.
    BranchPadding(Expression),
}

/// A little-endian value to repeat.
#[derive(Clone, Copy)]
pub(crate) struct Filler {
    pub value: u64,
    pub size: usize,
}

pub(crate) struct Fixup {
    pub location: Location,
    pub field: Field,
    pub value: Expression,
    pub position: Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    /// This many bytes.
    Data(u8),
    /// This many bytes, holding the distance from themselves to an address.
    Relative(u8),
    Branch,
    /// A part of a kernel's descriptor.
    Bits(Bits),
}

/// A `.reloc`.
pub(crate) struct ExplicitRelocation {
    pub section: usize,
    pub offset: Expression,
    pub kind: RelocationKind,
    pub value: Expression,
    pub position: Position,
}

#[derive(Default)]
pub(crate) struct Sections {
    pub headers: Vec<Header>,
    pub streams: Vec<Stream>,
    pub fixups: Vec<Fixup>,
    pub relocations: Vec<ExplicitRelocation>,
    by_key: HashMap<SectionKey, usize>,
    pub current: usize,
    pub previous: Option<usize>,
    /// From `.pushsection`: earlier values of `current` and `previous`.
    pub saved: Vec<(usize, Option<usize>)>,
    /// Bytes added by statements that can add many.
    filled: u64,
}

impl Location {
    pub fn plus(self, bytes: u32) -> Self {
        Self { bytes_before: self.bytes_before + bytes, ..self }
    }

    /// The distance, if no gap lies between.
    pub fn distance_to(self, end: Self) -> Option<i64> {
        ((self.stream, self.gaps_before) == (end.stream, end.gaps_before))
            .then(|| i64::from(end.bytes_before) - i64::from(self.bytes_before))
    }
}

impl Filler {
    pub const ZERO: Self = Self::byte(0);
    pub const CODE: Self = Self { value: NOP as u64, size: 4 };

    pub const fn byte(value: u8) -> Self {
        Self { value: value as u64, size: 1 }
    }

    /// Appends `length` bytes: zeros where no whole value fits, then values.
    pub fn append(self, length: usize, out: &mut Vec<u8>) {
        let zeros = if self.value == 0 { length } else { length % self.size };
        out.resize(out.len() + zeros, 0);
        if zeros < length {
            out.extend_from_slice(&self.value.to_le_bytes()[..self.size].repeat(length / self.size));
        }
    }
}

impl Field {
    /// In bytes; 0 for bits.
    pub fn size(self) -> usize {
        match self {
            Self::Data(size) | Self::Relative(size) => size.into(),
            Self::Branch => 2,
            Self::Bits(_) => 0,
        }
    }
}

impl Attributes {
    pub const fn new(kind: SectionType, flags: SectionFlags) -> Self {
        Self { kind, flags, entry_size: 0 }
    }

    pub const PLAIN: Self = Self::new(elf::SHT_PROGBITS, SectionFlags(0));
    pub const STRINGS: Self = Self {
        kind: elf::SHT_PROGBITS,
        flags: SectionFlags(elf::SHF_MERGE.0 | elf::SHF_STRINGS.0),
        entry_size: 1,
    };
}

impl SectionKey {
    pub fn named(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }
}

impl Sections {
    #[inline]
    pub fn here(&self) -> Location {
        let stream = &self.streams[self.current];
        Location {
            stream: self.current as u32,
            gaps_before: stream.gaps.len() as u32,
            bytes_before: stream.bytes.len() as u32,
        }
    }

    #[inline]
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.streams[self.current].bytes
    }

    #[inline]
    pub fn append_words(&mut self, words: &[u32]) {
        self.bytes().extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    pub fn current_section(&self) -> usize {
        self.streams[self.current].section
    }

    pub fn header(&mut self) -> &mut Header {
        let section = self.current_section();
        &mut self.headers[section]
    }

    pub fn find(&self, key: &SectionKey) -> Option<usize> {
        self.by_key.get(key).copied()
    }

    /// The stream of a subsection, which is made if new.
    pub fn stream(&mut self, section: usize, subsection: u32) -> usize {
        let header = &mut self.headers[section];
        match header.streams.binary_search_by_key(&subsection, |entry| entry.0) {
            Ok(found) => header.streams[found].1,
            Err(place) => {
                header.streams.insert(place, (subsection, self.streams.len()));
                let is_direct = subsection == 0 && header.attributes.kind != elf::SHT_NOBITS;
                self.streams.push(Stream { section, is_direct, ..Stream::default() });
                self.streams.len() - 1
            }
        }
    }

    /// The section and the offset in it, in the layout as it stands.
    pub fn address_of(&self, location: Location) -> (usize, u64) {
        let stream = &self.streams[location.stream as usize];
        let gaps = stream.gaps[..location.gaps_before as usize].last().map_or(0, |gap| gap.total);
        (stream.section, stream.start.saturating_add(gaps).saturating_add(location.bytes_before.into()))
    }
}

impl Assembler<'_> {
    /// The section with this key, which gets `attributes` if it is new.
    pub(crate) fn section(&mut self, key: SectionKey, attributes: Attributes) -> usize {
        if let Some(section) = self.sections.find(&key) {
            return section;
        }
        if let Some((signature, _)) = key.group {
            self.symbols.rank(signature);
        }
        // A section's name stands for its start, unless it stands for something else already.
        let named = self.symbols.intern(&key.name);
        let symbol =
            if self.symbols[named].is_undefined() { named } else { self.symbols.unlisted(&key.name) };
        let section = self.sections.headers.len();
        self.sections.by_key.insert(key.clone(), section);
        self.sections.headers.push(Header {
            key,
            attributes,
            alignment: 1,
            symbol,
            streams: Vec::new(),
            size: 0,
        });
        let stream = self.sections.stream(section, 0) as u32;
        let entry = self.symbols.rank(symbol);
        entry.definition = Definition::Label(Location { stream, gaps_before: 0, bytes_before: 0 });
        (entry.kind, entry.binding) = (elf::STT_SECTION, Some(elf::STB_LOCAL));
        section
    }

    /// Runs `body` in another section, without a trace in the text output or the line table.
    pub(crate) fn within<T>(
        &mut self,
        name: &str,
        attributes: Attributes,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let section = self.section(SectionKey::named(name.as_bytes()), attributes);
        let stream = self.sections.stream(section, 0);
        let outer = std::mem::replace(&mut self.sections.current, stream);
        let result = body(self);
        self.sections.current = outer;
        result
    }

    /// Appends bytes to the current section.
    pub fn emit(&mut self, bytes: &[u8]) {
        self.start_data();
        self.sections.bytes().extend_from_slice(bytes);
    }

    /// Appends a field that gets `value` once that is known.
    pub(crate) fn emit_field(&mut self, field: Field, value: Expression, position: Position) {
        self.add_fixup(self.sections.here(), field, value, position);
        self.sections.bytes().extend_from_slice(&[0; 8][..field.size()]);
    }

    pub(crate) fn add_fixup(
        &mut self,
        location: Location,
        field: Field,
        value: Expression,
        position: Position,
    ) {
        self.symbols.rank_all_in(&value);
        self.sources.keep();
        self.sections.fixups.push(Fixup { location, field, value, position });
    }

    pub(crate) fn add_gap(&mut self, kind: GapKind, position: Position) {
        self.sources.keep();
        let stream = &mut self.sections.streams[self.sections.current];
        stream.gaps.push(Gap { kind, position, bytes_before: stream.bytes.len(), size: 0, total: 0 });
    }

    /// Appends `count` copies of a value.
    pub(crate) fn fill(&mut self, count: Expression, filler: Filler, position: Position) -> Result {
        match self.value_now(&count).and_then(|count| u64::try_from(count).ok()) {
            Some(count) if self.sections.header().attributes.kind != elf::SHT_NOBITS => {
                self.pad(count.saturating_mul(filler.size as u64), filler, position)
            }
            _ => {
                self.add_gap(GapKind::Fill { count, filler }, position);
                Ok(())
            }
        }
    }

    /// Pads to a multiple of `alignment`, unless that takes more than `most` bytes.
    pub(crate) fn align(&mut self, alignment: u64, most: u64, filler: Filler, position: Position) -> Result {
        let header = self.sections.header();
        header.alignment = header.alignment.max(alignment);
        let stream = &self.sections.streams[self.sections.current];
        if stream.is_direct && stream.gaps.is_empty() {
            return self.pad(padding(stream.bytes.len() as u64, alignment, most), filler, position);
        }
        self.add_gap(GapKind::Align { alignment, most, filler }, position);
        Ok(())
    }

    fn pad(&mut self, length: u64, filler: Filler, position: Position) -> Result {
        self.count_filled(length, position)?;
        filler.append(length as usize, self.sections.bytes());
        Ok(())
    }

    pub(crate) fn count_filled(&mut self, length: u64, position: Position) -> Result {
        self.sections.filled = self.sections.filled.saturating_add(length);
        if self.sections.filled > limits::OBJECT_SIZE { self.stop(too_large(position)) } else { Ok(()) }
    }
}

pub(crate) fn padding(offset: u64, alignment: u64, most: u64) -> u64 {
    Some(offset.wrapping_neg() % alignment).filter(|&length| length <= most).unwrap_or(0)
}

pub(crate) fn too_large(position: Position) -> SyntaxError {
    SyntaxError::new(position, format!("the output would be larger than {} MiB", limits::OBJECT_SIZE >> 20))
}
