//! An ELF file that may be damaged: what cannot be read becomes a warning and a placeholder.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Deref;

use gfxobj_code_object::{Elf, Error, Section, Segment, constants as elf, string_at};
use gfxobj_elf_names as names;

use super::{Options, Pen, Style};

pub const UNREADABLE: &str = "<?>";

/// `from_utf8_lossy` alone is slower on text that is sound.
#[inline]
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}

pub struct File<'a> {
    elf: Elf<'a>,
    pub options: &'a Options,
    section_names: Result<Option<&'a [u8]>, Error>,
}

impl<'a> File<'a> {
    /// Also tells why the section headers cannot be read, if so.
    pub fn new(mut elf: Elf<'a>, options: &'a Options) -> (Self, Option<Error>) {
        let damage = elf.unnamed_sections().map(|sections| elf.sections = sections).err();
        (Self { section_names: elf.section_names(), elf, options }, damage)
    }

    pub fn is_gnu(&self) -> bool {
        self.options.style == Style::Gnu
    }

    pub fn machine(&self) -> u16 {
        self.header.machine.0
    }

    /// The digits of an address.
    pub fn address_width(&self) -> usize {
        if self.header.is_64_bit { 16 } else { 8 }
    }

    pub fn has_section_names(&self) -> bool {
        !matches!(self.section_names, Ok(None))
    }

    pub fn section_name(&self, section: &Section<'_>, out: &mut Pen<'_>) -> Cow<'a, str> {
        let offset = section.name_offset;
        let problem = match &self.section_names {
            Ok(_) if offset == 0 => return "".into(),
            Ok(table) => match table.and_then(|table| string_at(table, offset.into())) {
                Some(name) => return lossy(name),
                None => format!(
                    "a section [index {}] has an invalid sh_name ({offset:#x}) offset which goes past the end of \
                     the section name string table",
                    section.index
                ),
            },
            Err(error) => error.cause(),
        };
        out.warn(format_args!("unable to get the name of {}: {problem}", self.describe(section)));
        UNREADABLE.into()
    }

    /// The name of the section with an index that the file gives.
    pub fn section_name_at(&self, index: usize, out: &mut Pen<'_>) -> Cow<'a, str> {
        match self.sections.get(index) {
            Some(section) => self.section_name(section, out),
            None => {
                out.warn(format_args!("invalid section index: {index}"));
                UNREADABLE.into()
            }
        }
    }

    pub fn section_type(&self, section: &Section<'_>) -> &'static str {
        names::section_types(self.machine()).name(section.kind.0.into()).unwrap_or("Unknown")
    }

    pub fn describe(&self, section: &Section<'_>) -> impl Display + use<> {
        let (kind, index) = (self.section_type(section), section.index);
        fmt::from_fn(move |out| write!(out, "{kind} section with index {index}"))
    }

    pub fn sections_of(&self, kind: elf::SectionType) -> impl Iterator<Item = &Section<'a>> {
        self.sections.iter().filter(move |section| section.kind == kind)
    }

    pub fn segments_or_warn(&self, purpose: &str, out: &mut Pen<'_>) -> Vec<Segment> {
        out.check(format_args!("unable to {purpose}"), self.segments()).unwrap_or_default()
    }

    /// Where in the file the address in a dynamic entry leads.
    pub fn dynamic_offset(&self, tag: elf::DynamicTag) -> Option<u64> {
        let address = self.dynamic_entries().ok()?.iter().find(|entry| entry.tag == tag)?.value;
        self.segments().ok()?.iter().filter(|segment| segment.kind == elf::PT_LOAD).find_map(|segment| {
            let inside = address.checked_sub(segment.address).filter(|&inside| inside < segment.file_size);
            segment.offset.checked_add(inside?)
        })
    }

    /// The contents of a section as 32-bit words.
    pub fn words(&self, section: &Section<'_>) -> Result<Vec<u32>, Error> {
        let words = self.contents(section)?.as_chunks().0;
        Ok(words.iter().map(|word| self.word(*word)).collect())
    }

    pub fn word(&self, bytes: [u8; 4]) -> u32 {
        object::U32::from_bytes(bytes).get(self.header.endianness)
    }
}

impl<'a> Deref for File<'a> {
    type Target = Elf<'a>;

    fn deref(&self) -> &Elf<'a> {
        &self.elf
    }
}
