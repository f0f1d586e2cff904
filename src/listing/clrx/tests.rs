use gfxobj_gpu::Device;

use super::{Code, Label, Options, Part, Prefix, Relocation, disassemble};
use crate::container::driver::{Format, put_back, samples, to_editable_object};

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn text_of(code: Code<'_>) -> String {
    let mut text = Vec::new();
    code.write(&mut text).expect("memory takes any text");
    String::from_utf8(text).expect("the listing is text")
}

#[test]
fn named_labels_follow_numbered_ones_and_stand_for_them() {
    let bytes = bytes_of(&[0xbf80_0000, 0xbf82_ffff]);
    let labels = vec![Label { offset: 4, name: b"again" }, Label { offset: 1, name: b"inside" }];
    assert_eq!(
        text_of(Code { prefix: Prefix::Indent, labels, ..Code::new(Device::default(), &bytes) }),
        "        s_nop           0x0\ninside=.-3\n.L4_0:\nagain:\n        s_branch        again\n"
    );
}

#[test]
fn a_relocation_replaces_its_own_literal_only() {
    let bytes = bytes_of(&[0x0602_04ff, 0x4000_0000].repeat(5));
    let relocation = |offset, part, addend| Relocation { offset, part, symbol: b"table", addend };
    let relocations =
        vec![relocation(12, Part::Low, 0), relocation(20, Part::High, -8), relocation(28, Part::Whole, 16)];
    let mut code = Code { relocations, ..Code::new(Device::default(), &bytes) };
    code.style.float_comments = true;
    let text = text_of(code);
    let literals: Vec<_> = text.lines().filter_map(|line| line.split(", ").nth(1)).collect();
    let plain = "0x40000000 /* 2f */";
    assert_eq!(literals, [plain, "table&0xffffffff", "(table-8)>>32", "table+16", plain]);
}

#[test]
fn any_words_are_listed_once_and_each_label_is_defined() {
    let mut random = fastrand::Rng::with_seed(8);
    for name in ["Tahiti", "Hawaii", "Fiji", "Vega20", "gfx1011", "gfx1200"] {
        // More than one chunk, with words that repeat, as cached lines need.
        let words: Vec<u32> = (0..3000).map(|_| random.u32(1..)).collect();
        let bytes = bytes_of(&(0..10_000).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>());
        let device = Device::by_name(name).expect("a device");
        let text = text_of(Code::new(device, &bytes));
        let mut previous = None;
        for (offset, line) in text.lines().filter_map(|line| line.strip_prefix("/*")?.split_once("*/ ")) {
            let offset = usize::from_str_radix(offset, 16).expect("an offset");
            assert!(previous.map_or(offset == 0, |previous| (4..=20).contains(&(offset - previous))));
            previous = Some(offset);
            match line.split_once(" .L") {
                Some((_, label)) => {
                    assert!([":", "="].iter().any(|end| text.contains(&format!(".L{label}{end}"))))
                }
                None if offset % 64 != 0 => {}
                None => {
                    let alone = text_of(Code::new(device, &bytes[offset..bytes.len().min(offset + 20)]));
                    assert!(alone.contains(&format!("/*000000000000*/ {line}\n")), "{name}: {line}");
                }
            }
        }
    }
}

#[test]
fn damaged_binaries_are_listed_and_put_back_or_refused() {
    let mut random = fastrand::Rng::with_seed(8);
    let options = Options { metadata: true, data: true, cal_notes: true, setup: true, ..Options::default() };
    for whole in samples() {
        assert!(disassemble(&whole, &options, &mut Vec::new()).is_ok());
        for round in 0..1500 {
            let mut bytes = whole.clone();
            for _ in 0..3 {
                let at = random.usize(..bytes.len());
                bytes[at] = [0, 0xff, random.u8(..)][random.usize(..3)];
            }
            let options = Options { config: round % 2 == 0, hsa_layout: round % 3 == 0, ..options };
            if let Err(error) = disassemble(&bytes, &options, &mut Vec::new()) {
                assert!(!error.to_string().is_empty());
            }
            if let Some(format) = Format::of(&bytes)
                && let Ok(object) = to_editable_object(format, &bytes)
                && let Ok(rebuilt) = put_back(&object)
            {
                assert!(rebuilt == Some(bytes), "round {round} of {format}");
            }
        }
    }
}
