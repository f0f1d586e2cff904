//! Data and padding.

use gfxobj_assembler::RelocationKind;
use gfxobj_isa::NOP;
use object::elf;

use super::Subject;
use super::addresses::{Addresses, Mark, Marks};
use super::spans::Span;
use crate::rebuild::row::write_quoted;

/// Shorter runs of one value, or of letters, are written as numbers.
const SHORTEST_RUN: usize = 16;
const SHORTEST_TEXT: usize = 8;
const BYTES_PER_LINE: usize = 16;

pub fn align(log2: u32, filler: Option<u32>, section_flags: u64, out: &mut Vec<u8>) {
    let is_code = section_flags & elf::SHF_EXECINSTR.0 != 0;
    match filler.filter(|&filler| filler != if is_code { NOP } else { 0 }) {
        None => put!(out, "\t.p2align {log2}\n"),
        Some(0) => put!(out, "\t.p2align {log2}, 0\n"),
        Some(word) => put!(out, "\t.p2alignl {log2}, {word:#x}\n"),
    }
}

fn is_text(byte: &u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\n' | b'\t')
}

/// Writes bytes. `prefers_text` takes even short words for text.
pub fn plain(mut bytes: &[u8], prefers_text: bool, out: &mut Vec<u8>) {
    // How many printable bytes come next. A long run is counted only once.
    let mut line = 0;
    while let Some(first) = bytes.first() {
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        let words = bytes.as_chunks::<4>().0;
        let repeats = words.iter().take_while(|&word| Some(word) == words.first()).count();
        line += bytes[line..].iter().take_while(|&byte| is_text(byte) && *byte != b'\n').count();
        let ending = bytes.get(line).copied().filter(|&byte| byte == 0 || byte == b'\n');
        let length = if zeros == bytes.len() || zeros >= SHORTEST_RUN {
            let length = if zeros == bytes.len() { zeros } else { zeros & !3 };
            put!(out, "\t.zero {length}\n");
            length
        } else if 4 * repeats >= SHORTEST_RUN {
            put!(out, "\t.fill {repeats}, 4, {:#x}\n", u32::from_le_bytes(words[0]));
            4 * repeats
        } else if (ending.is_some() || line == bytes.len())
            && (line >= SHORTEST_TEXT || prefers_text && (is_text(first) || *first == 0))
        {
            let directive = if ending == Some(0) { "asciz" } else { "ascii" };
            put!(out, "\t.{directive} ");
            write_quoted(&bytes[..line + usize::from(ending == Some(b'\n'))], out);
            out.push(b'\n');
            line + usize::from(ending.is_some())
        } else if words.is_empty() {
            let numbers = Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#04x}")));
            put!(out, "\t.byte {}\n", numbers.join(", "));
            bytes.len()
        } else {
            let words = &words[..words.len().min(BYTES_PER_LINE / 4)];
            for (index, &word) in words.iter().enumerate() {
                put!(out, "{}{:#010x}", if index == 0 { "\t.long " } else { ", " }, u32::from_le_bytes(word));
            }
            out.push(b'\n');
            4 * words.len()
        };
        (bytes, line) = (&bytes[length..], line.saturating_sub(length));
    }
}

impl Subject<'_, '_> {
    pub(super) fn data(&self, span: &Span, addresses: &Addresses, marks: &mut Marks<'_>, out: &mut Vec<u8>) {
        let row = &self.image.sections[span.section].row;
        let prefers_text =
            row.has(elf::SHF_STRINGS) && !row.has(elf::SHF_ALLOC) || row.kind() == elf::SHT_STRTAB;
        let end = span.range.end.min(self.image.sections[span.section].size);
        let mut offset = span.range.start;
        while offset < end {
            let here = marks.iter().take_while(|mark| mark.0 == offset).last();
            let field = here.and_then(|&(_, mark)| {
                let Mark::Relocation(index) = mark else { return None };
                Some((index, self.data_field(&self.image.relocations[index])?.0 as u64))
            });
            if let Some((index, size)) = field {
                while let Some(&(at, mark)) = marks.first().filter(|mark| mark.0 < offset + size) {
                    if mark != Mark::Relocation(index) {
                        self.write_mark(
                            addresses,
                            gfxobj_code_object::Place { section: span.section, offset: at },
                            mark,
                            at - offset,
                            out,
                        );
                    }
                    *marks = &marks[1..];
                }
                let is_relative = matches!(
                    RelocationKind(self.image.relocations[index].kind),
                    RelocationKind::REL32 | RelocationKind::REL64
                );
                let target = addresses.targets[index].as_deref().unwrap_or("0");
                put!(
                    out,
                    "\t.{} {target}{}\n",
                    if size == 8 { "quad" } else { "long" },
                    if is_relative { "-." } else { "" }
                );
                offset += size;
                continue;
            }
            self.write_marks(addresses, span.section, marks, offset..offset + 1, out);
            let next = marks.first().map_or(end, |mark| mark.0.min(end));
            match self.bytes(span.section).get(offset as usize..next as usize) {
                Some(bytes) => plain(bytes, prefers_text, out),
                None => put!(out, "\t.zero {}\n", next - offset),
            }
            offset = next;
        }
    }
}
