//! The `DWARF` key: the debug sections that obj2yaml spells out, straight to their bytes.

use gfxobj_limits::yaml::OUTPUT_SIZE;
use gfxobj_yaml::Node;

use super::values::{Fields, Result, hex, list, number, records, text};
use crate::Error;
use crate::encoder::{Encoder, Encoding};

type ReadItem = fn(&mut Fields<'_>, &mut Encoder) -> Result<()>;

/// Names and contents, in file order.
pub fn sections(fields: &mut Fields<'_>, encoding: Encoding) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let strings = fields.optional("debug_str", list(text))?;
    let strings = strings.map(|all| all.iter().flat_map(|string| string.bytes().chain([0])).collect());
    let mut sections = Vec::from_iter(strings.map(|bytes| (".debug_str", bytes)));
    let lists: [(_, ReadItem); 3] =
        [(".debug_aranges", address_ranges), (".debug_ranges", range_list), (".debug_addr", address_table)];
    for (name, read) in lists {
        let mut out = encoding.encoder();
        if fields.optional(&name[1..], records(|fields| read(fields, &mut out)))?.is_some() {
            sections.push((name, out.bytes));
        }
    }
    Ok(sections)
}

fn address_table(fields: &mut Fields<'_>, out: &mut Encoder) -> Result<()> {
    let mut body = out.encoding.encoder();
    body.u16(fields.required("Version", hex::<16>)?);
    let [address_size, segment_size] = sizes(fields, &mut body)?;
    let entry = |fields: &mut Fields<'_>| {
        for (key, size) in [("Segment", segment_size), ("Address", address_size)] {
            let value = fields.or_default(key, hex::<64>)?;
            if size != 0 {
                integer(fields, &mut body, value, size)?;
            }
        }
        Ok(())
    };
    fields.optional("Entries", records(entry))?;
    let format = fields.or_default("Format", format)?;
    unit(fields, out, format, &body.bytes)
}

fn address_ranges(fields: &mut Fields<'_>, out: &mut Encoder) -> Result<()> {
    let (mut body, format) = (out.encoding.encoder(), fields.or_default("Format", format)?);
    body.u16(fields.required("Version", number::<16>)?);
    let unit_offset = fields.required("CuOffset", hex::<64>)?;
    integer(fields, &mut body, unit_offset, format.offset_size())?;
    let [size, _] = sizes(fields, &mut body)?;
    let header = format.length_size() + body.bytes.len();
    let padding = header.checked_next_multiple_of(2 * size as usize).map_or(0, |start| start - header);
    body.raw(&vec![0; padding]);
    let descriptor = |fields: &mut Fields<'_>| pair(fields, &mut body, ["Address", "Length"], size);
    fields.optional("Descriptors", records(descriptor))?;
    body.raw(&vec![0; 2 * size as usize]);
    unit(fields, out, format, &body.bytes)
}

fn range_list(fields: &mut Fields<'_>, out: &mut Encoder) -> Result<()> {
    if let Some(offset) = fields.optional("Offset", hex::<64>)? {
        let least = out.bytes.len() as u64;
        if !(least..=OUTPUT_SIZE).contains(&offset) {
            return Err(fields.fault(format!("'Offset' must be from {least:#x} to {OUTPUT_SIZE:#x}")));
        }
        out.bytes.resize(offset as usize, 0);
    }
    let size = fields.optional("AddrSize", hex::<8>)?.unwrap_or(out.encoding.word_size());
    fields.required("Entries", records(|fields| pair(fields, out, ["LowOffset", "HighOffset"], size)))?;
    out.raw(&vec![0; 2 * size as usize]);
    Ok(())
}

#[derive(Clone, Copy, Default)]
enum Format {
    #[default]
    Dwarf32,
    Dwarf64,
}

impl Format {
    fn offset_size(self) -> u64 {
        match self {
            Self::Dwarf32 => 4,
            Self::Dwarf64 => 8,
        }
    }

    /// With the mark that starts a 64-bit length.
    fn length_size(self) -> usize {
        match self {
            Self::Dwarf32 => 4,
            Self::Dwarf64 => 12,
        }
    }
}

fn format(node: Node<'_>) -> Result<Format> {
    match text(node)? {
        "DWARF32" => Ok(Format::Dwarf32),
        "DWARF64" => Ok(Format::Dwarf64),
        _ => Err(Error::at(node, "unknown enumerated scalar")),
    }
}

/// Writes `body` after its length.
fn unit(fields: &mut Fields<'_>, out: &mut Encoder, format: Format, body: &[u8]) -> Result<()> {
    let length = fields.optional("Length", hex::<64>)?.unwrap_or(body.len() as u64);
    match format {
        Format::Dwarf32 => out.u32(length),
        Format::Dwarf64 => out.u32(u32::MAX.into()).u64(length),
    }
    .raw(body);
    Ok(())
}

/// Writes and gives the sizes of an address and of a segment selector.
fn sizes(fields: &mut Fields<'_>, out: &mut Encoder) -> Result<[u64; 2]> {
    let address = fields.optional("AddressSize", hex::<8>)?.unwrap_or(out.encoding.word_size());
    let segment = fields.or_default("SegmentSelectorSize", hex::<8>)?;
    out.u8(address).u8(segment);
    Ok([address, segment])
}

fn pair(fields: &mut Fields<'_>, out: &mut Encoder, keys: [&str; 2], size: u64) -> Result<()> {
    keys.into_iter().try_for_each(|key| {
        let value = fields.required(key, hex::<64>)?;
        integer(fields, out, value, size)
    })
}

fn integer(fields: &Fields<'_>, out: &mut Encoder, value: u64, size: u64) -> Result<()> {
    match size {
        1 => out.u8(value),
        2 => out.u16(value),
        4 => out.u32(value),
        8 => out.u64(value),
        _ => return Err(fields.fault(format!("invalid integer write size: {size}"))),
    };
    Ok(())
}
