//! The file header and section headers.

use object::elf::{ELFMAG, EV_CURRENT, SectionType};

use super::indices::Indices;
use crate::description::{Description, Overrides};
use crate::encoder::{Encoder, Encoding};

pub fn file_size(encoding: Encoding) -> u64 {
    encoding.by_class(52, 64)
}

pub fn segment_size(encoding: Encoding) -> u64 {
    encoding.by_class(32, 56)
}

pub fn section_size(encoding: Encoding) -> u64 {
    encoding.by_class(40, 64)
}

pub fn file_header(file: &Description<'_>, indices: &Indices<'_>, table_offset: u64) -> Encoder {
    let (header, encoding) = (&file.header, file.header.encoding);
    let if_segments = |value| if file.segments.is_empty() { 0 } else { value };
    let version = EV_CURRENT.0.into();
    let mut out = encoding.encoder();
    out.raw(&ELFMAG).u8(encoding.by_class(1, 2)).u8(header.data).u8(version);
    out.raw(&[header.os_abi, header.abi_version]).pad_to(16);
    out.u16(header.kind.0.into()).u16(header.machine.0.into()).u32(version).word(header.entry);
    out.word(header.e_phoff.unwrap_or(if_segments(file_size(encoding))));
    out.word(header.e_shoff.unwrap_or(table_offset));
    out.u32(header.flags).u16(file_size(encoding));
    out.u16(header.e_phentsize.unwrap_or(if_segments(segment_size(encoding))));
    out.u16(header.e_phnum.unwrap_or(file.segments.len() as u64));
    out.u16(header.e_shentsize.unwrap_or(section_size(encoding)));
    out.u16(header.e_shnum.unwrap_or(indices.listed.len() as u64));
    out.u16(header.e_shstrndx.or(indices.listed_section(header.names_section)).unwrap_or(0));
    out
}

#[derive(Clone, Copy, Default)]
pub struct SectionHeader {
    pub name: u64,
    pub kind: SectionType,
    pub flags: u64,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u64,
    pub info: u64,
    pub alignment: u64,
    pub entry_size: u64,
}

impl SectionHeader {
    pub fn with(self, overrides: &Overrides) -> Self {
        Self {
            name: overrides.sh_name.unwrap_or(self.name),
            kind: overrides.sh_type.map_or(self.kind, |kind| SectionType(kind as u32)),
            flags: overrides.sh_flags.unwrap_or(self.flags),
            offset: overrides.sh_offset.unwrap_or(self.offset),
            size: overrides.sh_size.unwrap_or(self.size),
            alignment: overrides.sh_addralign.unwrap_or(self.alignment),
            ..self
        }
    }

    pub fn encode(&self, out: &mut Encoder) {
        out.u32(self.name).u32(self.kind.0.into()).word(self.flags).word(self.address);
        out.word(self.offset).word(self.size).u32(self.link).u32(self.info);
        out.word(self.alignment).word(self.entry_size);
    }
}
