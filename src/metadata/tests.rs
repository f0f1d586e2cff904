use super::*;

fn yaml(root: Value<'_>, style: Style) -> String {
    let mut text = Vec::new();
    write_yaml(root, style, &mut text);
    String::from_utf8(text).unwrap()
}

const SAMPLE: &[u8] = b"\x82\xaeamdhsa.kernels\x91\x83\xa5.name\xa1k\xab.vgpr_count\xcd\x01\x02\
    \xa5.args\x91\x82\xa7.offset\x08\xa5.size\xd0\x04\
    \xa1z\x97\xc0\xc3\xff\xcb\x3f\xf8\0\0\0\0\0\0\x90\x80\x92\x01\xc4\x01\xab";

#[test]
fn maps_print_sorted_and_nested() {
    let expected = "---
amdhsa.kernels:
  - .args:
      - .offset:         8
        .size:           4
    .name:           k
    .vgpr_count:     258
z:
  - !nil ''
  - true
  - -1
  - 1.500000e+00
  - []
  - {}
  - - 1
    - !binary 'ab'
...
";
    assert_eq!(yaml(Document::parse(SAMPLE).unwrap().root(), Style::Plain), expected);
}

#[test]
fn strings_are_quoted_and_tagged_as_llvm_does() {
    #[rustfmt::skip]
    let cases = [
        ("OpenCL C", "OpenCL C"), ("", "!str ''"), ("a ", "'a '"), ("null", "'null'"), ("true", "!str 'true'"),
        ("True", "'True'"), ("y", "y"), ("12", "!str '12'"), ("-12", "!str '-12'"), ("0b1", "!str 0b1"),
        ("0o7", "!str '0o7'"), ("0o8", "0o8"), ("09", "!str '09'"), ("1e", "1e"), (".5", "!str '.5'"), (".", "."),
        (".inf", "'.inf'"), ("inf", "!str inf"), ("int", "int"), ("0x1p3", "!str 0x1p3"), ("0X1F", "!str 0X1F"),
        (" 1", "!str ' 1'"), ("a,b", "a,b"), ("float*", "'float*'"), ("it's", "'it''s'"), ("-a", "'-a'"),
        ("a\x01\n\\\"", r#""a\x01\n\\\"""#), ("é\u{200b}\u{a0}", r#""é\u200B\_""#),
    ];
    for (text, expected) in cases {
        assert_eq!(yaml(Value::String(text.as_bytes()), Style::Plain), format!("---\n{expected}\n...\n"));
    }
}

#[test]
fn pal_registers_are_named() {
    let note = b"\x81\xb0amdpal.pipelines\x91\x81\xaa.registers\x82\x05\x00\xcd\x2e\x42\x10";
    let document = Document::parse(note).unwrap();
    let text = yaml(document.root(), Style::Pal);
    assert!(
        text.ends_with("      0x5:             0\n      '0x2e42 (COMPUTE_USER_DATA_2)': 0x10\n...\n"),
        "{text}"
    );
    assert!(pal::registers(document.root()).eq([(5, 0), (0x2e42, 16)]));
    assert_eq!(pal::register_name(0x2e60), None);
}

#[test]
fn version_2_gives_the_same_types() {
    let text = b"---\nKernels:\n  - Name: k\n    Args: [{Size: 1, Align: 1}, {Size: 8, Align: 8, ValueKind: HiddenNone}]
    CodeProps: {NumVGPRs: 7}\n...\n\0";
    let document = Document::parse_yaml(text).unwrap();
    let kernel = kernels(document.root()).next().unwrap();
    assert_eq!((kernel.name, kernel.vgpr_count), (Some(&b"k"[..]), Some(7)));
    assert!(
        kernel
            .arguments()
            .map(|argument| (argument.offset, argument.is_hidden()))
            .eq([(0, false), (8, true)])
    );
}

#[test]
fn a_violation_has_its_path() {
    let violation = verify(Document::parse(SAMPLE).unwrap().root()).unwrap_err();
    assert_eq!(violation.to_string(), "amdhsa.kernels[0].args[0].value_kind is missing");
}

#[test]
fn bad_documents_are_refused() {
    let error = |bytes: &[u8]| Document::parse(bytes).err();
    assert_eq!(error(&[0x91; 1_000_000]), Some(Error::TooDeep(gfxobj_limits::object::METADATA_DEPTH)));
    assert_eq!(error(b"\xdd\xff\xff\xff\xff\x01"), Some(Error::CutOff(6)));
    assert_eq!(error(b"\x83\x02\x00\x01\x00\x02\x00"), Some(Error::BadKey(0)));
    assert_eq!(error(b"\x81\x90\x00"), Some(Error::BadKey(0)));
    assert!((0..SAMPLE.len()).all(|end| matches!(error(&SAMPLE[..end]), Some(Error::CutOff(_)))));
}

#[test]
fn whatever_survives_random_damage_prints_as_yaml() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut survivors = 0;
    for _ in 0..5000 {
        let mut bytes = SAMPLE.to_vec();
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(..SAMPLE.len())] = random.u8(..);
        }
        let Ok(document) = Document::parse(&bytes) else { continue };
        survivors += 1;
        assert_eq!(kernel_count(&bytes), Ok(kernels(document.root()).len()));
        let _ =
            (verify(document.root()), kernels(document.root()).flat_map(|kernel| kernel.arguments()).count());
        let text = yaml(document.root(), Style::Plain);
        let reread = Document::parse_yaml(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(reread.root().entries().len(), document.root().entries().len(), "{text}");
    }
    assert!(survivors > 500);
}
