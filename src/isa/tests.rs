//! Seeded properties of the decoder and the encoder, on every processor.

use gfxobj_gpu::{PROCESSORS, Subtarget, WaveSize};

use crate::{InstructionSet, MAX_WORDS, Mnemonic};

/// Each processor, in both wave sizes, and with and without halves.
fn sets() -> impl Iterator<Item = InstructionSet> {
    PROCESSORS.iter().flat_map(|processor| {
        let other = Subtarget { wave_size: WaveSize::Wave64, true16: false, ..Subtarget::new(processor) };
        [Subtarget::for_disassembly(processor), other].map(InstructionSet::new)
    })
}

/// Few bits set, as in real code, or many.
fn sparse(random: &mut fastrand::Rng) -> u32 {
    (0..random.u8(1..5)).fold(u32::MAX, |word, _| word & random.u32(..))
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Whether `code` decodes; if so, its values and stray bits must encode it again.
fn survives_a_round_trip(set: &InstructionSet, code: &[u8]) -> bool {
    let Some(instruction) = set.decode(code) else { return false };
    let mut builder = set.rebuild(&instruction).unwrap();
    builder.stray_bits(set.stray_bits(&instruction));
    assert_eq!(
        bytes(builder.finish().unwrap().words()),
        code[..instruction.size()],
        "{instruction:?} on {:?}",
        set.family()
    );
    let cut_off = set.decode(&code[..instruction.size() - 1]);
    assert!(cut_off.is_none_or(|shorter| shorter.size() < instruction.size()));
    true
}

#[test]
fn arbitrary_bytes_encode_to_themselves() {
    let mut random = fastrand::Rng::with_seed(1);
    for set in sets() {
        let mut draw = || {
            [
                random.u32(..) & 0xffff_0000 | sparse(&mut random) >> 16,
                sparse(&mut random),
                sparse(&mut random),
                sparse(&mut random),
                sparse(&mut random),
            ]
        };
        let decoded = (0..1500).filter(|_| survives_a_round_trip(&set, &bytes(&draw()))).count();
        assert!(decoded > 300, "only {decoded} decoded on {:?}", set.family());
    }
}

#[test]
fn every_form_decodes_as_its_mnemonic() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut families = std::collections::HashSet::new();
    for set in sets().filter(|set| families.insert((set.family(), set.subtarget().true16))) {
        for form in Mnemonic::all().flat_map(Mnemonic::forms).filter(|form| set.has(form)) {
            let mut words = [0; MAX_WORDS];
            words[..form.words()].copy_from_slice(set.build(form).peek().words());
            // An image may be too simple for the longer lists of addresses.
            let is_list = form
                .operands()
                .iter()
                .any(|operand| operand.kind == crate::Kind::ImageAddress && operand.address_slots() > 5);
            let decoded = set.decode(&bytes(&words));
            // On gfx12, images have the prefix that packed instructions had on gfx9, and come first.
            let is_hidden = words[0] >> 23 == 0b1_1010_0111
                && decoded.is_some_and(|other| other.form().encoding() == crate::Encoding::Mimg);
            let decoded = decoded.map(|instruction| instruction.mnemonic());
            assert!(
                decoded == Some(form.mnemonic()) || is_list || is_hidden,
                "{:?} on {:?} gave {decoded:?}",
                form.mnemonic(),
                set.family()
            );

            words[random.usize(..form.words())] ^= sparse(&mut random) & sparse(&mut random);
            survives_a_round_trip(&set, &bytes(&words));
        }
    }
}
