use std::io::Write;
use std::path::Path;

use gfxobj_tool::Contents;

use super::*;

const ID: &str = "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-";

/// The start of a code object, then `body`.
fn object(body: &[u8]) -> Vec<u8> {
    [b"\x7fELF".as_slice(), &[1; 14], &[224, 0], body].concat()
}

pub fn plain(payloads: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [bundle::MAGIC, &(payloads.len() as u64).to_le_bytes()].concat();
    let mut offset = bytes.len() + payloads.len() * (24 + ID.len());
    for payload in payloads {
        bytes.extend(
            [offset, payload.len(), ID.len()].into_iter().flat_map(|field| (field as u64).to_le_bytes()),
        );
        bytes.extend(ID.as_bytes());
        offset += payload.len();
    }
    [bytes, payloads.concat()].concat()
}

pub fn packed(version: u16, method: Compression, plain: &[u8]) -> Vec<u8> {
    let stream = match method {
        Compression::Zstd => zstd::bulk::compress(plain, 1).unwrap(),
        Compression::Zlib => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(plain).unwrap();
            encoder.finish().unwrap()
        }
    };
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [24 + stream.len(), plain.len()].map(|size| (size as u32).to_le_bytes()).concat(),
        _ => [32 + stream.len(), plain.len()].map(|size| (size as u64).to_le_bytes()).concat(),
    };
    let hash = CompressedBundle::hash_of(plain).to_le_bytes();
    [compressed::MAGIC, &version.to_le_bytes(), &[method as u8, 0], &sizes, &hash, &stream].concat()
}

pub fn offload_binary(image: &[u8]) -> Vec<u8> {
    let strings = b"triple\0amdgcn-amd-amdhsa\0arch\0gfx90a\0";
    let image_offset = 104 + strings.len();
    let words = [
        image_offset + image.len(),
        32,
        40,
        1 | 1 << 16,
        72,
        2,
        image_offset,
        image.len(),
        104,
        111,
        129,
        134,
    ];
    let words = words.map(|word| (word as u64).to_le_bytes()).concat();
    [offload_binary::MAGIC, &[1, 0, 0, 0], &words, strings, image].concat()
}

pub fn archive(name: &str, member: &[u8]) -> Vec<u8> {
    let header = format!("!<arch>\n{:48}{:<10}`\n", format!("{name}/"), member.len());
    [header.as_bytes(), member, &b"\n"[..member.len() % 2]].concat()
}

pub fn read(bytes: &[u8]) -> (Vec<Entry>, Vec<String>) {
    let input =
        Input::from_contents(Path::new("x"), Path::new(""), Contents::Read(bytes.to_vec())).verify_hashes();
    let (mut entries, mut damage) = (Vec::new(), Vec::new());
    for item in input.entries() {
        match item {
            Ok(entry) => entries.push(entry),
            Err(error) => damage.push(error.to_string()),
        }
    }
    (entries, damage)
}

/// Every kind of bundle in a row, each with a payload that looks like the start of another.
fn series() -> (Vec<Vec<u8>>, Vec<Vec<u8>>) {
    let objects: Vec<_> =
        (0..8).map(|n| object(&[&[n; 40], bundle::MAGIC, b"CCOB\x03\0"].concat())).collect();
    let mut bundles = vec![plain(&[&objects[0]]), offload_binary(&objects[1])];
    for version in 1..=3 {
        for method in [Compression::Zlib, Compression::Zstd] {
            bundles.push(packed(version, method, &plain(&[&objects[bundles.len()]])));
        }
    }
    (bundles, objects)
}

#[test]
fn a_series_is_walked_by_its_sizes() {
    let (bundles, objects) = series();
    for padding in [0, 1, 100] {
        let (entries, damage) = read(&archive("k.o", &bundles.join(&vec![0; padding][..])));
        assert_eq!(damage, [""; 0]);
        assert!(entries.iter().map(Entry::bytes).eq(&objects));
        assert!(entries.iter().map(|entry| entry.slot.group).eq(0..8));
        assert_eq!(entries[7].to_string(), "x(k.o)[7]");
        assert_eq!(entries[0].slot.claimed_target(), Some("gfx90a:xnack-"));
        assert_eq!(entries[1].slot.id.as_deref(), Some("openmp-amdgcn-amd-amdhsa--gfx90a"));
    }
}

#[test]
fn a_damaged_header_costs_only_its_own_bundle() {
    let (bundles, objects) = series();
    for victim in 0..bundles.len() {
        let mut bundles = bundles.clone();
        let claim = if victim == 0 { 24 } else { 8 };
        bundles[victim][claim..claim + 4].fill(0xff);
        let (entries, damage) = read(&bundles.concat());
        let offset: usize = bundles[..victim].iter().map(Vec::len).sum();
        assert!(damage[0].starts_with(&format!("'x': at offset {offset:#x}: ")), "{damage:?}");
        let others =
            objects.iter().enumerate().filter(|(index, _)| *index != victim).map(|(_, object)| object);
        assert!(entries.iter().map(Entry::bytes).eq(others), "{victim}: {damage:?}");
    }
}

#[test]
fn bombs_are_refused() {
    for method in [Compression::Zlib, Compression::Zstd] {
        let mut bytes = packed(3, method, &plain(&[&object(&[0; 100_000])]));
        bytes[16..24].copy_from_slice(&(1u64 << 40).to_le_bytes());
        assert!(read(&bytes).1[0].contains("the limit is 256 MiB"));
        bytes[16..24].copy_from_slice(&100u64.to_le_bytes());
        assert!(read(&bytes).1[0].contains("decompress"));
    }
    let nested = (0..100).fold(object(b""), |inner, _| archive("a", &inner));
    assert!(read(&nested).1[0].contains("nested more than 8 deep"));
}

#[test]
fn a_wrong_hash_is_reported() {
    for (size, method) in [(4, Compression::Zstd), (1 << 20, Compression::Zstd), (1 << 20, Compression::Zlib)]
    {
        let mut bytes = packed(3, method, &plain(&[&object(&vec![1; size])]));
        assert_eq!(read(&bytes).1, [""; 0]);
        bytes[24] ^= 1;
        assert_eq!(read(&bytes).1, ["'x': at offset 0x0: the decompressed bundle does not match its hash"]);
    }
}

#[test]
fn a_stream_that_stops_short_is_damage() {
    let mut bytes = packed(3, Compression::Zstd, &plain(&[&object(&[1; 200_000])]));
    bytes.pop();
    let size = bytes.len() as u64;
    bytes[8..16].copy_from_slice(&size.to_le_bytes());
    assert!(read(&bytes).1[0].ends_with("bytes: incomplete frame"));
}

#[test]
fn a_bundle_too_large_for_memory_is_read() {
    let (start, filler) = (plain(&[&object(b"")]), vec![7; 1 << 20]);
    let fillers = gfxobj_limits::container::UNPACKED_IN_MEMORY as usize / filler.len();
    let frame = |bytes| zstd::bulk::compress(bytes, 1).unwrap();
    let stream = [frame(&start), frame(&filler).repeat(fillers)].concat();
    let bundle = CompressedBundle {
        layers: Vec::new(),
        group: 0,
        method: Compression::Zstd,
        stream: 0..stream.len(),
        unpacked_size: (start.len() + fillers * filler.len()) as u64,
        hash: 0,
    };
    let (contents, _) = bundle.unpack(&stream).unwrap();
    assert!(matches!(contents, Contents::Mapped(_)) && contents.starts_with(&start));
    assert!(contents[start.len()..].chunks(filler.len()).all(|part| part == filler));
}

#[test]
fn random_damage_never_yields_bytes_from_outside() {
    let whole = archive("k.o", &series().0.concat());
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1500 {
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(..whole.len())] = [0, 0xff, random.u8(..)][random.usize(..3)];
        }
        if random.u8(..8) == 0 {
            bytes.truncate(random.usize(..whole.len()));
        }
        for entry in read(&bytes).0 {
            assert_eq!(entry.bytes().len(), entry.slot.range.len());
            let innermost = &entry.slot.layers.last().unwrap().range;
            assert!(innermost.start <= entry.slot.range.start && entry.slot.range.end <= innermost.end);
        }
    }
}

#[test]
fn a_windows_library_is_opened() {
    let code = object(b"code");
    let bundle = plain(&[&code]);
    let mut file = vec![0; 0x200];
    let mut put = |at: usize, bytes: &[u8]| file[at..at + bytes.len()].copy_from_slice(bytes);
    put(0, b"MZ");
    put(0x3c, b"\x40\0\0\0PE\0\0\x64\x86\x01\0");
    put(0x54, b"\x70\0\x22\x20\x0b\x02");
    put(0xc8, b".hip_fat");
    put(0xd0, &[bundle.len() as u32, 0x1000, bundle.len() as u32, 0x200].map(u32::to_le_bytes).concat());
    let (entries, damage) = read(&[file, bundle].concat());
    assert_eq!(damage, [""; 0]);
    assert!(entries.iter().map(Entry::bytes).eq([&code[..]]));
}

#[test]
fn overlapping_names_cannot_add_up_to_gigabytes() {
    let symbols = |count| {
        let yaml = format!(
            "--- !ELF\nFileHeader: {{Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU}}\n\
             Symbols:\n- Name: {}\n{}",
            "n".repeat(1 << 20),
            "- StName: 1\n".repeat(count)
        );
        let bytes = gfxobj_yaml2obj::convert(yaml.as_bytes(), &Default::default()).unwrap();
        let elf = gfxobj_code_object::Elf::parse(&bytes).unwrap();
        let [table, names] = [".symtab", ".strtab"].map(|name| elf.section_by_name(name.as_bytes()).unwrap());
        let (unnamed, names) = (elf.unnamed_symbols_in(table).unwrap(), elf.contents(names).unwrap());
        let named = elf.symbols_in(table).map(drop).map_err(|error| error.to_string());
        assert_eq!(gfxobj_code_object::Elf::check_name_sizes(table, &unnamed, names).is_ok(), named.is_ok());
        named
    };
    assert_eq!(symbols(10), Ok(()));
    assert!(symbols(100).unwrap_err().contains("the names add up to more than"));
}

#[test]
fn overlapping_sections_cannot_add_up_to_gigabytes() {
    let parsed = |count| {
        let section =
            |number| format!("- {{Name: s{number}, Type: SHT_PROGBITS, ShOffset: 0, ShSize: 0x100000}}\n");
        let yaml = format!(
            "--- !ELF\nFileHeader: {{Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU}}\n\
             Sections:\n- {{Name: all, Type: SHT_PROGBITS, Size: 0x100000}}\n{}",
            String::from_iter((0..count).map(section))
        );
        let bytes = gfxobj_yaml2obj::convert(yaml.as_bytes(), &Default::default()).unwrap();
        gfxobj_code_object::Elf::parse(&bytes).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(parsed(10), Ok(()));
    assert!(parsed(100).unwrap_err().contains("the sections add up to more than 16 times the file"));
}
