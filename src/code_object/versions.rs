//! Symbol versions, which host libraries have.

use std::ptr::from_ref;

use object::read::elf::SectionHeader;
use object::{U16, elf};

use crate::elf::{Class, by_class};
use crate::{Elf, Error, Result, Section, string_at};

/// A version that the file defines or needs.
#[derive(Clone, Debug)]
pub struct Version<'data> {
    /// What [`Elf::symbol_versions`] calls it.
    pub index: u16,
    /// As in `GLIBC_2.2.5`.
    pub name: &'data [u8],
    /// `VER_FLG_` bits.
    pub flags: u16,
    /// Of the name, as stored.
    pub hash: u32,
    /// The library that a needed version is in.
    pub file: Option<&'data [u8]>,
    /// The versions that a defined one succeeds.
    pub parents: Vec<&'data [u8]>,
    /// The version of the record's own format.
    pub revision: u16,
    /// Where in the section the definition or library is, and then each name.
    pub offsets: Vec<u64>,
}

impl<'data> Elf<'data> {
    /// The versions in an `SHT_GNU_VERDEF` or `SHT_GNU_VERNEED` section; none in any other.
    pub fn versions_in(&self, section: &Section<'_>) -> Result<Vec<Version<'data>>> {
        if ![elf::SHT_GNU_VERDEF, elf::SHT_GNU_VERNEED].contains(&section.kind) {
            return Ok(Vec::new());
        }
        let strings = self.contents(self.linked(section, section.link)?)?;
        by_class!(self, versions(section, strings)).map_err(|error| Error::at(section.offset, error))
    }

    /// For each dynamic symbol, its version's index; the top bit marks a hidden one.
    pub fn symbol_versions(&self) -> Result<Vec<u16>> {
        let Some(section) = self.section_by_kind(elf::SHT_GNU_VERSYM) else { return Ok(Vec::new()) };
        Ok(self.entries::<U16<_>>(section)?.iter().map(|index| index.get(self.header.endianness)).collect())
    }
}

fn versions<'data, C: Class>(
    elf: &Elf<'data>,
    section: &Section<'_>,
    strings: &'data [u8],
) -> object::Result<Vec<Version<'data>>> {
    let order = elf.header.endianness;
    let string = |offset: u32| string_at(strings, offset.into()).unwrap_or(b"<corrupt>");
    let place =
        |record: *const ()| ((record.addr() - elf.data.as_ptr().addr()) as u64).wrapping_sub(section.offset);
    let mut versions = Vec::new();
    let Some(header) = C::parse(elf.data)?.section_headers(order, elf.data)?.get(section.index) else {
        return Ok(versions);
    };
    for definition in header.gnu_verdef(order, elf.data)?.into_iter().flat_map(|found| found.0) {
        let (raw, names) = definition?;
        let records = names.collect::<object::Result<Vec<_>>>()?;
        let mut names = records.iter().map(|name| string(name.vda_name.get(order)));
        let places = records.iter().map(|&name| place(from_ref(name).cast()));
        versions.push(Version {
            index: raw.vd_ndx.get(order).0,
            name: names.next().unwrap_or_default(),
            flags: raw.vd_flags.get(order).0,
            hash: raw.vd_hash.get(order),
            file: None,
            parents: names.collect(),
            revision: raw.vd_version.get(order),
            offsets: [place(from_ref(raw).cast())].into_iter().chain(places).collect(),
        });
    }
    for library in header.gnu_verneed(order, elf.data)?.into_iter().flat_map(|found| found.0) {
        let (library, needed) = library?;
        for raw in needed {
            let raw = raw?;
            versions.push(Version {
                index: raw.vna_other.get(order).0,
                name: string(raw.vna_name.get(order)),
                flags: raw.vna_flags.get(order).0,
                hash: raw.vna_hash.get(order),
                file: Some(string(library.vn_file.get(order))),
                parents: Vec::new(),
                revision: library.vn_version.get(order),
                offsets: vec![place(from_ref(library).cast()), place(from_ref(raw).cast())],
            });
        }
    }
    Ok(versions)
}
