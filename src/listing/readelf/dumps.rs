//! The contents of chosen sections, as strings or in hexadecimal.

use gfxobj_code_object::Section;

use super::pen::say;
use super::{File, Pen};
use crate::listing::text::{Hex, HexRow, Printable, Right};

pub fn strings(file: &File<'_>, out: &mut Pen<'_>) {
    dump(file, "String", &file.options.parts.string_dumps, out, |_, bytes, out| {
        let mut offset = 0;
        for string in bytes.split(|&byte| byte == 0) {
            if !string.is_empty() {
                out.line(("[", Right(6, Hex(offset as u64, 1)), "] ", Printable(string)));
            }
            offset += string.len() + 1;
        }
    });
}

pub fn hex(file: &File<'_>, out: &mut Pen<'_>) {
    dump(file, "Hex", &file.options.parts.hex_dumps, out, |section, bytes, out| {
        for (bytes, offset) in bytes.chunks(16).zip((0..).step_by(16)) {
            let address = Hex(section.address.wrapping_add(offset), 8);
            out.line(("0x", address, " ", HexRow { bytes, capitals: false }, Printable(bytes)));
        }
    });
}

/// Prints each section that a word of `wanted` names or numbers, once and in the file's order.
fn dump(
    file: &File<'_>,
    form: &str,
    wanted: &[String],
    out: &mut Pen<'_>,
    print: fn(&Section<'_>, &[u8], &mut Pen<'_>),
) {
    let names: Vec<_> = file.sections.iter().map(|section| file.section_name(section, out)).collect();
    let means = |word: &String, index: usize| {
        word.parse().map_or_else(|_| names[index] == *word, |number: usize| number == index)
    };
    for word in wanted.iter().filter(|word| !(0..names.len()).any(|index| means(word, index))) {
        match word.parse::<usize>() {
            Ok(number) => out.warn(format_args!("could not find section {number}")),
            Err(_) => out.warn(format_args!("could not find section '{word}'")),
        }
    }
    for section in file.sections.iter().filter(|section| wanted.iter().any(|word| means(word, section.index)))
    {
        say!(out, "\n{form} dump of section '{}':", names[section.index]);
        match file.contents(section) {
            Ok(bytes) => print(section, bytes, out),
            Err(error) => out.fail(error),
        }
    }
}
