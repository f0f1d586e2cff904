//! `!Offload` documents: LLVM's offload binaries, one after another, each with an image and a map of strings.

use gfxobj_yaml::Node;

use crate::encoder::Encoding;
use crate::read::values::{Fields, Result, bytes, named, number, record, records, text};
use crate::write::StringTable;

const ENCODING: Encoding = Encoding { is_64: true, little_endian: true };
const MAGIC: [u8; 4] = [0x10, 0xff, 0x10, 0xad];
const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
const PAIR_SIZE: u64 = 16;
const ALIGNMENT: usize = 8;

const IMAGE_KINDS: [(&str, u64); 7] = [
    ("IMG_None", 0),
    ("IMG_Object", 1),
    ("IMG_Bitcode", 2),
    ("IMG_Cubin", 3),
    ("IMG_Fatbinary", 4),
    ("IMG_PTX", 5),
    ("IMG_LAST", 7),
];
const OFFLOAD_KINDS: [(&str, u64); 5] =
    [("OFK_None", 0), ("OFK_OpenMP", 1), ("OFK_Cuda", 2), ("OFK_HIP", 4), ("OFK_LAST", 16)];

/// What the document puts in every member's header, to make broken files.
struct Overrides {
    version: Option<u64>,
    size: Option<u64>,
    entry_offset: Option<u64>,
    entry_size: Option<u64>,
}

pub fn convert(root: Node<'_>) -> Result<Vec<u8>> {
    record(|fields| {
        let overrides = Overrides {
            version: fields.optional("Version", number::<32>)?,
            size: fields.optional("Size", number::<64>)?,
            entry_offset: fields.optional("EntryOffset", number::<64>)?,
            entry_size: fields.optional("EntrySize", number::<64>)?,
        };
        Ok(fields.required("Members", records(|fields| member(fields, &overrides)))?.concat())
    })(root)
}

fn member(fields: &mut Fields<'_>, overrides: &Overrides) -> Result<Vec<u8>> {
    let mut kind = |key, names: &[(&str, u64)]| {
        let value = |name: &str| names.iter().find(|known| known.0 == name).map(|known| known.1);
        fields.or_default(key, named::<16>(value))
    };
    let (image_kind, offload_kind) = (kind("ImageKind", &IMAGE_KINDS)?, kind("OffloadKind", &OFFLOAD_KINDS)?);
    let flags = fields.or_default("Flags", number::<32>)?;
    let pairs = fields.or_default("String", records(pair)).map(without_repeated_keys)?;
    let image = fields.or_default("Content", bytes)?;

    let strings = StringTable::new(pairs.as_flattened());
    let strings_offset = HEADER_SIZE + ENTRY_SIZE + PAIR_SIZE * pairs.len() as u64;
    let image_offset = strings_offset + strings.bytes.len().next_multiple_of(ALIGNMENT) as u64;
    let size = image_offset + image.len().next_multiple_of(ALIGNMENT) as u64;

    let mut out = ENCODING.encoder();
    out.raw(&MAGIC).u32(overrides.version.unwrap_or(1)).u64(overrides.size.unwrap_or(size));
    out.u64(overrides.entry_offset.unwrap_or(HEADER_SIZE)).u64(overrides.entry_size.unwrap_or(ENTRY_SIZE));
    out.u16(image_kind).u16(offload_kind).u32(flags);
    out.u64(HEADER_SIZE + ENTRY_SIZE).u64(pairs.len() as u64).u64(image_offset).u64(image.len() as u64);
    for offset in &strings.offsets {
        out.u64(strings_offset + offset);
    }
    out.raw(&strings.bytes).pad_to(ALIGNMENT).raw(&image).pad_to(ALIGNMENT);
    Ok(out.bytes)
}

fn pair<'a>(fields: &mut Fields<'a>) -> Result<[&'a str; 2]> {
    Ok([fields.required("Key", text)?, fields.required("Value", text)?])
}

/// A key keeps its first place and its last value.
fn without_repeated_keys(mut pairs: Vec<[&str; 2]>) -> Vec<[&str; 2]> {
    let mut last: foldhash::HashMap<_, _> = pairs.iter().copied().map(<(_, _)>::from).collect();
    pairs.retain_mut(|[key, value]| last.remove(key).map(|last| *value = last).is_some());
    pairs
}
