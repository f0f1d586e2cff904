use super::{Options, Page, Parts, Style, list};

fn everything(style: Style) -> Options {
    let parts = Parts {
        file_header: true,
        sections: true,
        segments: true,
        section_mapping: true,
        dynamic_table: true,
        needed_libraries: true,
        relocations: true,
        symbols: true,
        dynamic_symbols: true,
        string_dumps: vec!["1".into()],
        hex_dumps: vec!["2".into()],
        versions: true,
        groups: true,
        histograms: true,
        notes: true,
    };
    Options { style, parts, section_relocations: true, section_symbols: true, ..Options::default() }
}

#[test]
fn any_damage_gives_a_listing_or_a_message() {
    let described = [
        &include_bytes!("../../../test/readelf/dynamic.test")[..],
        include_bytes!("../../../test/readelf/notes.test"),
        include_bytes!("../../../test/readelf/symbols-and-relocations.test"),
    ];
    let build = |text| {
        gfxobj_yaml2obj::convert(&gfxobj_yaml2obj::Macros::default().expand(text), &Default::default())
    };
    let mut samples = described.map(|text| build(text).unwrap()).to_vec();
    samples.push(include_bytes!("../../../test/Inputs/saxpy.co").to_vec());

    let mut random = fastrand::Rng::with_seed(1);
    let mut complaints = 0;
    for round in 0..1200 {
        let mut bytes = samples[round % samples.len()].clone();
        for _ in 0..random.usize(1..6) {
            let (at, byte) = (random.usize(4..bytes.len()), [0, 0xff, random.u8(..)][random.usize(..3)]);
            bytes[at..].iter_mut().take([1, 8][random.usize(..2)]).for_each(|old| *old = byte);
        }
        let mut page = Page::default();
        list("damaged", &bytes, &everything([Style::Gnu, Style::Llvm][random.usize(..2)]), false, &mut page);
        assert!(!page.text.is_empty() || !page.messages.is_empty(), "round {round}");
        complaints += usize::from(!page.messages.is_empty());
    }
    assert!((120..1080).contains(&complaints), "{complaints}");
}
