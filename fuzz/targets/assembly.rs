//! Assembly for any processor, to an object or to text, and lists of bytes.

#![no_main]

use gfxobj::Subtarget;
use gfxobj::assembler::{ByteSyntax, Options, Output, TextStyle, assemble, disassemble_byte_list};
use gfxobj::isa::InstructionSet;
use gfxobj_fuzz::{choose, processor, split_choice};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (rest, choice) = split_choice(data);
    let (source, number) = split_choice(rest);
    let subtarget = Subtarget::new(processor(number));
    let style = TextStyle { show_encoding: true, comment_column: 40 };
    if choice >= 248 {
        let syntax = choose(&[ByteSyntax::Numbers, ByteSyntax::HexDigits], choice);
        disassemble_byte_list(&InstructionSet::new(subtarget), "in", source, syntax, style);
        return;
    }
    let any_file = |name: &str| Ok((name.to_owned(), b"s_nop 1\n".to_vec()));
    let triples = ["amdgcn-amd-amdhsa", "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d"];
    let options = Options {
        triple: choose(&triples, choice / 2).parse().unwrap(),
        output: choose(&[Output::Object, Output::Text(style)], choice),
        files: Some(&any_file),
        ..Options::new(subtarget)
    };
    let assembly = assemble("in", source, &options);
    assembly.diagnostics.iter().for_each(|diagnostic| drop(diagnostic.to_string()));
    assembly.object.map(|object| object.to_relocatable());
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::text(data, size, most, seed)
});
