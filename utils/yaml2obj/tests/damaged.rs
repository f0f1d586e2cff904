//! Damaged descriptions give errors or files, and never panic.

use gfxobj_yaml2obj::{Options, convert};
use object::elf::FileHeader64;
use object::read::elf::FileHeader;

const SAMPLE: &str = "--- !ELF
FileHeader: { Class: ELFCLASS64 , Data: ELFDATA2LSB , Type: ET_DYN , Machine: EM_AMDGPU }
ProgramHeaders: [ { Type: PT_LOAD , FirstSec: .a , LastSec: .b , Offset: 0 } ]
Sections:
  - { Name: .a , Type: SHT_NOBITS , Size: 8 , Flags: [ SHF_ALLOC ] , AddressAlign: 4 , Address: 16 }
  - { Type: Fill , Pattern: 0102 , Size: 4 }
  - { Name: .b , Type: SHT_NOTE , AddressAlign: 4 , Notes: [ { Name: AMD , Type: 1 , Desc: 00 } ] }
  - { Name: .c , Type: SHT_CREL , Info: .a , Relocations: [ { Offset: 8 , Type: 3 , Symbol: s , Addend: -4 } ] }
  - { Name: .d , Type: SHT_GROUP , EntSize: 4 , Members: [ SectionOrType: .a ] }
  - { Type: SectionHeaderTable , Offset: 1024 }
Symbols: [ { Name: s , Section: .a , Binding: 1 , Other: [ 2 ] } ]
";

const ODD_WORDS: [&str; 12] = [
    "0",
    "255",
    "0x8000000000000000",
    "0xffffffffffffffff",
    "<none>",
    "''",
    "[]",
    "{}",
    ".symtab",
    ".strtab",
    "SHT_NULL",
    "é",
];

#[test]
fn any_damage_gives_a_file_or_a_message() {
    let words: Vec<_> = SAMPLE.split(' ').collect();
    let values: Vec<_> = (1..words.len()).filter(|&index| words[index - 1].ends_with(':')).collect();
    let options = Options { max_size: 1 << 16, ..Options::default() };
    let mut random = fastrand::Rng::with_seed(1);
    let (mut written, mut refused) = (0, 0);
    for _ in 0..1000 {
        let mut damaged = words.clone();
        for _ in 0..random.usize(1..3) {
            let other = words[random.usize(..words.len())];
            damaged[values[random.usize(..values.len())]] =
                ODD_WORDS.get(random.usize(..16)).unwrap_or(&other);
        }
        let text = damaged.join(" ");
        match convert(text.as_bytes(), &options) {
            Ok(bytes) => {
                let header = FileHeader64::<object::Endianness>::parse(&*bytes).unwrap();
                assert!(
                    header.section_headers(header.endian().unwrap(), &*bytes).unwrap().len() > 4,
                    "{text}"
                );
                written += 1;
            }
            Err(error) => refused += usize::from(error.render(text.as_bytes()).contains("error: ")),
        }
    }
    assert!(written > 30 && written + refused == 1000, "{written} written, {refused} refused");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let saved = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let [clean, saved] = [SAMPLE, &saved].map(|text| convert(text.as_bytes(), &Options::default()).unwrap());
    assert_eq!(clean, saved);
}

#[test]
fn texts_as_people_save_them() {
    let clean = "# a file\n--- !ELF\nFileHeader:\n  Class: ELFCLASS64\n  Data: ELFDATA2LSB\n  Type: ET_REL\n";
    let convert = |text: &str| {
        gfxobj_yaml2obj::convert(text.as_bytes(), &Default::default()).map_err(|error| error.to_string())
    };
    assert_eq!(convert(&clean.replace('\n', "\r")).unwrap(), convert(clean).unwrap());
    let pasted = convert(&format!("{clean}  Entry:\u{a0}4: 0\n")).unwrap_err();
    assert!(pasted.ends_with("unknown key 'Entry:<U+00A0>4'"), "{pasted}");
}
