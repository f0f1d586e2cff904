//! Seeded properties. `test/rebuild` has the examples.

use std::fmt::Write;

use fastrand::Rng;
use gfxobj_code_object::CodeObject;
use gfxobj_gpu::{PROCESSORS, Subtarget};
use gfxobj_isa::InstructionSet;

use super::*;
use crate::analysis::{Code, Extent};
use crate::container::Compression;
use crate::container::tests::{archive, offload_binary, packed, plain, read};

const LOADABLE: &[u8] = include_bytes!("../../test/rebuild/Inputs/format-1.co");
const RELOCATABLE: &[u8] = include_bytes!("../../test/rebuild/Inputs/format-1-relocatable.co");

fn source(object: &[u8]) -> std::io::Result<String> {
    let mut text = Vec::new();
    write_source(object, &SourceOptions::default(), &mut text).map(|_| lossy(&text).into_owned())
}

fn built(text: &str) -> Result<Vec<u8>, String> {
    let Built { bytes, messages } = build("x.s", text.as_bytes(), &BuildOptions::default());
    bytes.ok_or_else(|| messages.iter().take(3).map(|message| format!("{message}\n")).collect())
}

fn assert_comes_back(object: &[u8], text: &str, case: &str) {
    let again = built(text).unwrap_or_else(|messages| panic!("{case}: {messages}"));
    assert!(again == object, "{case} comes back as other bytes");
}

#[test]
fn any_words_come_back() {
    let mut random = Rng::with_seed(1);
    for processor in &PROCESSORS {
        let mut text = format!(".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n");
        for _ in 0..200 {
            // Sparse operands make more of the words instructions.
            let word = random.u32(..) & (random.u32(..) | 0xff80_0000);
            let second = random.u32(..) & random.u32(..);
            // Others of the same shape are not parsed again.
            for registers in [0, random.u32(..) & 0x7e7e_7e7e, random.u32(..) & 0x01f8_fc7e] {
                writeln!(text, ".long {}, {}", word ^ registers & 0x7e, second ^ registers).unwrap();
            }
        }
        let object = built(&text).unwrap();
        assert_comes_back(&object, &source(&object).unwrap(), processor.name);
    }
}

#[test]
fn a_damaged_object_is_refused_or_comes_back() {
    let rounds = if cfg!(debug_assertions) { 150 } else { 20_000 };
    for (seed, original) in (0..rounds).zip([LOADABLE, RELOCATABLE].into_iter().cycle()) {
        let (mut random, mut object) = (Rng::with_seed(seed), original.to_vec());
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..object.len());
            object[at] = if random.bool() { random.u8(..) } else { object[at] ^ 1 << random.u8(..8) };
        }
        if let Ok(text) = source(&object) {
            assert_comes_back(&object, &text, &format!("seed {seed}"));
        }
    }
}

/// For each branch and address, the bytes that it reaches; in code, the next mnemonic that is no filler.
fn destinations(bytes: &[u8]) -> Vec<Vec<u8>> {
    let object = CodeObject::parse(bytes).unwrap();
    let text = object.section_by_name(b".text").unwrap();
    let set = InstructionSet::new(Subtarget::for_disassembly(object.target().unwrap().processor));
    let start = gfxobj_code_object::Place { section: text.index, offset: 0 };
    let code = Code::decode(Extent { start, bytes: object.contents(text).unwrap() }, &set);
    let is_real = |step: &&crate::analysis::Step<'_>| {
        step.instruction.is_some_and(|it| !["s_nop", "s_code_end"].contains(&it.mnemonic().name()))
    };
    let branches = code.steps.iter().filter_map(|step| step.branch_target());
    let describe = |offset: u64| match code.index_at(offset) {
        Some(index) => code.steps[..index].iter().filter(is_real).count().to_le_bytes().to_vec(),
        None => {
            let place = object.place_at(text.address.wrapping_add(offset)).unwrap();
            let data = object.bytes_from(place).unwrap_or_default();
            [object.sections[place.section].name, &data[..data.len().min(4)]].concat()
        }
    };
    branches.chain(code.references.iter().map(|reference| reference.target_offset())).map(describe).collect()
}

#[test]
fn addresses_follow_inserted_code_and_data() {
    let (text, expected) = (source(LOADABLE).unwrap(), destinations(LOADABLE));
    assert!(expected.len() > 5);
    for seed in 0..8 {
        let (mut random, mut edited) = (Rng::with_seed(seed), String::new());
        for line in text.lines() {
            if (line.starts_with("\ts_") || line.starts_with(ANCHOR_PREFIX)) && random.bool() {
                edited += "\ts_nop 1\n";
            }
            edited += &format!("{line}\n");
            if line == "\t.end_amdhsa_kernel" {
                edited += &format!(".fill {}, 4, 7\n", random.u32(..2000));
            }
        }
        assert_eq!(destinations(&built(&edited).unwrap()), expected, "seed {seed}");
    }
}

#[test]
fn an_edit_changes_only_its_instruction() {
    let edited = built(&source(LOADABLE).unwrap().replacen("s_sleep 1", "s_sleep 9", 1)).unwrap();
    assert_eq!(edited.len(), LOADABLE.len());
    assert_eq!(edited.iter().zip(LOADABLE).filter(|(new, old)| new != old).count(), 1);
}

#[test]
fn a_kernel_is_renamed_by_its_name_alone() {
    let renamed = built(&source(LOADABLE).unwrap().replace("scale", "a_much_longer_name")).unwrap();
    let program = crate::analysis::Program::parse(&renamed).unwrap();
    let kernel = program.kernels().into_iter().find(|kernel| kernel.name == b"a_much_longer_name").unwrap();
    assert!(kernel.metadata.is_some() && kernel.entry.is_some());
    assert!(memchr::memmem::find(&renamed, b"scale").is_none());
}

#[test]
fn saved_variants_build_alike() {
    let text = source(LOADABLE).unwrap();
    assert_comes_back(LOADABLE, &format!("\u{feff}{}", text.replace('\n', "\r\n")), "CRLF");
    assert_comes_back(LOADABLE, text.replace('\t', "    ").trim_end(), "spaces");
}

#[test]
fn a_bundle_that_fails_its_hash_gets_no_new_one() {
    let [old, new] = [0, 1].map(|number| {
        built(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"\ns_nop {number}\n")).unwrap()
    });
    let mut file = packed(3, Compression::Zstd, &plain(&[&old]));
    file[24] ^= 1;
    assert!(repack(&file, &read(&file).0[0], &new).unwrap_err().contains("does not match its hash"));
}

#[test]
fn every_wrapping_takes_a_smaller_and_a_larger_object() {
    let object = |size| {
        let mut random = Rng::with_seed(size as u64);
        let numbers = String::from_iter((0..size).map(|_| format!(".quad {}\n", random.u64(..))));
        built(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"\n.rodata\n{numbers}")).unwrap()
    };
    let old = object(100);
    let mut bundles = vec![plain(&[&old, &old]), offload_binary(&old)];
    for version in 1..=3 {
        bundles.extend(
            [Compression::Zlib, Compression::Zstd]
                .map(|method| packed(version, method, &plain(&[&old, &old]))),
        );
    }
    let series = bundles.join(&[0; 8][..]);
    for file in [archive("k.o", &series), archive("k.co", &old), series] {
        let (entries, _) = read(&file);
        for (index, new) in (0..entries.len()).flat_map(|index| [(index, object(1)), (index, object(900))]) {
            let (after, damage) = read(&repack(&file, &entries[index], &new).unwrap().concat());
            assert_eq!((damage, after.len()), (vec![], entries.len()));
            for (at, (after, before)) in after.iter().zip(&entries).enumerate() {
                assert!(
                    after.bytes() == if at == index { &new } else { &old },
                    "entry {at}, after replacing {index}"
                );
                assert!(
                    after.slot.layers.iter().map(|layer| &layer.kind).eq(before
                        .slot
                        .layers
                        .iter()
                        .map(|layer| &layer.kind))
                );
            }
        }
    }
}
