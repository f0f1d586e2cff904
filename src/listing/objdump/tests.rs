use fastrand::Rng;
use gfxobj_gpu::{PROCESSORS, Subtarget};
use gfxobj_isa::{InstructionSet, VgprBanks};
use gfxobj_syntax::Line;
use gfxobj_syntax::llvm::{self, Surroundings};

use super::blocks::CHUNK_SIZE;
use super::*;

const SAXPY: &[u8] = include_bytes!("../../../test/Inputs/saxpy.co");

#[test]
fn a_damaged_file_gives_a_listing_or_one_line() {
    let mut random = Rng::with_seed(1);
    let (mut listed, mut refused) = (0, 0);
    for _ in 0..1500 {
        let mut bytes = SAXPY.to_vec();
        for _ in 0..random.usize(1..5) {
            // The headers and symbols are at the two ends.
            let place = (bytes.len() - 1100 + random.usize(..1200)) % (bytes.len() - 8) / 4 * 4;
            let extreme = [u64::MAX, u64::MAX - 70, 1 << 63, 8, random.u64(..4000)][random.usize(..5)];
            let width = [1, 4, 8][random.usize(..3)];
            bytes[place..][..width].copy_from_slice(&extreme.to_le_bytes()[..width]);
        }
        if random.u8(..10) == 0 {
            bytes.truncate(random.usize(..bytes.len()));
        }
        let mut often = || random.bool();
        let parts = Parts {
            private_headers: often(),
            section_headers: often(),
            symbols: often(),
            dynamic_symbols: often(),
            relocations: often(),
            dynamic_relocations: often(),
            contents: often() && often(),
            disassembly: true,
            ..Parts::default()
        };
        let (everything, label_branches, line_numbers) = (often() && often(), often(), often());
        let code = CodeOptions { everything, label_branches, line_numbers, ..CodeOptions::default() };
        let options = Options { parts, code, demangle: often(), ..Options::default() };
        match Elf::parse(&bytes).map_err(Error::from).and_then(|elf| dump(&elf, &options, &mut Vec::new())) {
            Ok(()) => listed += 1,
            Err(error) => {
                assert_eq!(error.to_string().lines().count(), 1);
                refused += 1;
            }
        }
    }
    assert!(listed > 150 && refused > 150, "{listed} listed, {refused} refused");
}

/// Each line without its padding and its notes, found in the plainest way.
fn plain_listing(code: &[u8], set: &InstructionSet) -> Vec<String> {
    let (mut lines, mut offset, mut vgpr_banks) = (Vec::new(), 0, VgprBanks::default());
    while let Some(rest @ [_, ..]) = code.get(offset..) {
        let zeroes = rest.iter().take_while(|&&byte| byte == 0).count();
        if zeroes >= 8 {
            lines.push("...".to_owned());
            offset += zeroes & !3;
            continue;
        }
        let words = |size| rest[..size].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let (text, size) = if let Some(instruction) = set.decode(rest) {
            let mut line = Line::default();
            llvm::print(set, &instruction, Surroundings { vgpr_banks, ..Surroundings::default() }, &mut line);
            vgpr_banks = instruction.sets_vgpr_banks().unwrap_or(vgpr_banks);
            (String::from_utf8_lossy(line.as_bytes()).into_owned(), instruction.size())
        } else {
            vgpr_banks = VgprBanks::default();
            (format!(".long {:#010x}", words(4).sum::<u32>()), 4)
        };
        let words = String::from_iter(words(size).map(|word| format!(" {word:08X}")));
        lines.push(format!("{text:59}// {offset:012X}:{words}").trim().to_owned());
        offset += size;
    }
    lines
}

#[test]
fn chunks_and_stencils_do_not_change_the_text() {
    let mut random = Rng::with_seed(2);
    for processor in &PROCESSORS {
        // Few distinct words, so that instructions repeat and differ only in their later words. Some
        // start long instructions or set VGPR banks, which mislead a chunk about where it starts.
        let mut words =
            vec![0, 0, 0x7e00_02ff, 0xbf86_0041, 0xd3ac_0000, 0xcc35_0000, 0xd3ad_0000, 0x0002_0501];
        words.extend((0..16).map(|_| random.u32(..) & random.u32(..) | random.u32(..) & 0xff80_0000));
        let size = if processor.name.ends_with("50") { 12 * CHUNK_SIZE } else { llvm::Stencils::LEAST_CODE };
        let mut code = Vec::new();
        while code.len() < size {
            let repeats = if random.u16(..1000) == 0 { random.usize(..CHUNK_SIZE / 4) } else { 1 };
            code.extend(words[random.usize(..words.len())].to_le_bytes().repeat(repeats));
        }

        let mut text = Vec::new();
        disassemble_raw(&code, processor, &Options::default(), &mut text).unwrap();
        let lines = std::str::from_utf8(&text).unwrap().lines().skip(4);
        let lines =
            lines.map(|line| line.split(" ; ").flat_map(|line| line.split(" <.text")).next().unwrap().trim());
        let expected = plain_listing(&code, &InstructionSet::new(Subtarget::for_disassembly(processor)));
        assert_eq!(lines.clone().count(), expected.len(), "{processor}");
        lines.zip(expected).for_each(|(line, expected)| assert_eq!(line, expected, "{processor}"));
    }
}
