//! `.debug_line`, in DWARF 4 or 5.

use foldhash::{HashMap, HashMapExt};

use super::line_directives::{File, LineTable, Row};
use super::{WORD, signed, unsigned};
use crate::Assembler;
use crate::put;
use crate::sections::{Attributes, Field, Location};

const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
const OPCODE_BASE: u8 = 13;
const OPERAND_COUNTS: [u8; OPCODE_BASE as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// The words that `CONST_ADD_PC` advances.
const CONSTANT_ADVANCE: u64 = (255 - OPCODE_BASE as u64) / LINE_RANGE;

const COPY: u8 = 1;
const ADVANCE_PC: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const SET_COLUMN: u8 = 5;
const NEGATE_STMT: u8 = 6;
const SET_BASIC_BLOCK: u8 = 7;
const CONST_ADD_PC: u8 = 8;
const SET_PROLOGUE_END: u8 = 10;
const SET_EPILOGUE_BEGIN: u8 = 11;
const SET_ISA: u8 = 12;
const END_SEQUENCE: [u8; 3] = [0, 1, 1];
const SET_ADDRESS: [u8; 3] = [0, 9, 2];
const SET_DISCRIMINATOR: u8 = 4;

/// The content type and form of each field in a DWARF 5 file entry.
const PATH_FORMAT: &[u8] = &[0x01, 0x1f];
const FOLDER_FORMAT: &[u8] = &[0x02, 0x0f];
const MD5_FORMAT: &[u8] = &[0x05, 0x1e];
const SOURCE_FORMAT: &[u8] = &[0x81, 0x40, 0x1f];

/// Texts in the order of their first use.
struct Pool<'a> {
    indexes: HashMap<&'a [u8], usize>,
    bytes: Vec<u8>,
}

impl<'a> Pool<'a> {
    fn offset_of(&mut self, text: &'a [u8]) -> usize {
        *self.indexes.entry(text).or_insert_with(|| {
            self.bytes.extend(text.iter().chain(&[0]));
            self.bytes.len() - text.len() - 1
        })
    }
}

impl Assembler<'_> {
    pub(super) fn emit_line_table(&mut self) -> bool {
        let LineTable { files, rows, .. } = std::mem::take(&mut self.lines);
        if files.is_empty() {
            return false;
        }
        let is_version_5 = files.contains_key(&0);
        // Folder 0 is the compilation's.
        let mut folders = vec![files.get(&0).map_or(&[][..], |root| &root.folder)];
        let mut numbers = HashMap::new();
        let mut numbered = Vec::with_capacity(files.len());
        for (&number, file) in &files {
            let add = || {
                folders.push(&file.folder);
                folders.len() as u64 - 1
            };
            let is_home = number == 0 || file.folder.is_empty();
            numbered.push((file, if is_home { 0 } else { *numbers.entry(&file.folder).or_insert_with(add) }));
        }
        let files = numbered;

        self.within(".debug_line", Attributes::PLAIN, |this| {
            this.with_length(|this| {
                this.sections.bytes().extend_from_slice(if is_version_5 { &[5, 0, 8, 0] } else { &[4, 0] });
                this.with_length(|this| {
                    let out = this.sections.bytes();
                    put!(out, WORD as u8, 1u8, 1u8, LINE_BASE as i8, LINE_RANGE as u8, OPCODE_BASE);
                    out.extend_from_slice(&OPERAND_COUNTS);
                    if is_version_5 {
                        this.version_5_files(&folders, &files)
                    } else {
                        version_4_files(&folders, &files, out)
                    }
                });
                this.sequences(&rows);
            });
        });
        true
    }

    fn version_5_files<'a>(&mut self, folders: &[&'a [u8]], files: &[(&'a File, u64)]) {
        let start = self.within(".debug_line_str", Attributes::STRINGS, |this| this.sections.here());
        let mut pool = Pool { indexes: HashMap::new(), bytes: Vec::new() };
        let mut text = |this: &mut Self, text| this.emit_address(Field::Data(4), start, pool.offset_of(text));

        self.sections.bytes().extend([1].iter().chain(PATH_FORMAT));
        unsigned(folders.len() as u64, self.sections.bytes());
        folders.iter().for_each(|folder| text(self, folder));

        let has_checksums = files.iter().all(|(file, _)| file.checksum.is_some());
        let has_sources = files.iter().any(|(file, _)| file.source.is_some());
        let mut formats = vec![PATH_FORMAT, FOLDER_FORMAT];
        formats.extend(
            has_checksums.then_some(MD5_FORMAT).into_iter().chain(has_sources.then_some(SOURCE_FORMAT)),
        );
        self.sections.bytes().extend([formats.len() as u8].into_iter().chain(formats.concat()));
        unsigned(files.len() as u64, self.sections.bytes());
        for &(file, folder) in files {
            text(self, &file.name);
            unsigned(folder, self.sections.bytes());
            if let Some(checksum) = file.checksum.filter(|_| has_checksums) {
                self.sections.bytes().extend(checksum.to_be_bytes());
            }
            if has_sources {
                text(self, file.source.as_deref().unwrap_or_default());
            }
        }
        self.within(".debug_line_str", Attributes::STRINGS, |this| {
            this.sections.bytes().append(&mut pool.bytes)
        });
    }

    /// Appends a sequence for each section that has rows.
    fn sequences(&mut self, rows: &[(Location, Row)]) {
        let mut order = HashMap::new();
        let mut placed: Vec<_> = (rows.iter())
            .map(|(location, row)| {
                let ((section, address), next) = (self.sections.address_of(*location), order.len());
                (*order.entry(section).or_insert(next), address, section, *location, row)
            })
            .collect();
        placed.sort_by_key(|&(order, address, ..)| (order, address));
        for rows in placed.chunk_by(|left, right| left.0 == right.0) {
            let &[(_, start, section, first, _), ..] = rows else { continue };
            let (mut state, mut words) = (Row { file: 1, line: 1, ..Row::default() }, 0);
            for (index, &(_, address, _, _, row)) in rows.iter().enumerate() {
                set_registers(&state, row, self.sections.bytes());
                if index == 0 {
                    self.sections.bytes().extend_from_slice(&SET_ADDRESS);
                    self.emit_address(Field::Data(8), first, 0);
                }
                let reached = (address - start) / WORD;
                advance(i64::from(row.line) - i64::from(state.line), reached - words, self.sections.bytes());
                (state, words) = (*row, reached);
            }
            let to_end = (self.sections.headers[section].size - start) / WORD - words;
            let out = self.sections.bytes();
            match to_end {
                0 => {}
                CONSTANT_ADVANCE => out.push(CONST_ADD_PC),
                _ => operation(ADVANCE_PC, to_end, out),
            }
            out.extend_from_slice(&END_SEQUENCE);
        }
    }
}

fn version_4_files(folders: &[&[u8]], files: &[(&File, u64)], out: &mut Vec<u8>) {
    for folder in folders.iter().skip(1) {
        out.extend(folder.iter().chain(&[0]));
    }
    out.push(0);
    for &(file, folder) in files {
        out.extend(file.name.iter().chain(&[0]));
        unsigned(folder, out);
        // Neither a time nor a size.
        out.extend([0, 0]);
    }
    out.push(0);
}

fn operation(opcode: u8, operand: u64, out: &mut Vec<u8>) {
    out.push(opcode);
    unsigned(operand, out);
}

/// Sets all that `row` needs but its line and address.
fn set_registers(state: &Row, row: &Row, out: &mut Vec<u8>) {
    if row.file != state.file {
        operation(SET_FILE, row.file.into(), out);
    }
    if row.column != state.column {
        operation(SET_COLUMN, row.column.into(), out);
    }
    if row.discriminator != 0 {
        let mut extended = Vec::new();
        operation(SET_DISCRIMINATOR, row.discriminator.into(), &mut extended);
        out.extend([0, extended.len() as u8].iter().chain(&extended));
    }
    if row.isa != state.isa {
        operation(SET_ISA, row.isa.into(), out);
    }
    for (applies, opcode) in [
        (row.not_statement != state.not_statement, NEGATE_STMT),
        (row.basic_block, SET_BASIC_BLOCK),
        (row.prologue_end, SET_PROLOGUE_END),
        (row.epilogue_begin, SET_EPILOGUE_BEGIN),
    ] {
        out.extend(applies.then_some(opcode));
    }
}

/// Adds a row this many lines and words on, in the shortest way.
fn advance(lines: i64, words: u64, out: &mut Vec<u8>) {
    let is_near = (LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines);
    if !is_near {
        out.push(ADVANCE_LINE);
        signed(lines, out);
    }
    let lines = if is_near { lines } else { 0 };
    let special = |words: u64| {
        u8::try_from((lines - LINE_BASE) as u64 + words * LINE_RANGE + u64::from(OPCODE_BASE)).ok()
    };
    match (special(words), words.checked_sub(CONSTANT_ADVANCE).and_then(special)) {
        _ if (lines, words) == (0, 0) => out.push(COPY),
        (Some(opcode), _) => out.push(opcode),
        (_, Some(opcode)) => out.extend([CONST_ADD_PC, opcode]),
        _ => {
            operation(ADVANCE_PC, words, out);
            out.extend(if is_near { special(0) } else { Some(COPY) });
        }
    }
}
