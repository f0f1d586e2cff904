//! Register pressure and life ranges, in the margin of the code.

use std::collections::BTreeMap;

use gfxobj_isa::{Access, Action, File, Registers, Storage, VgprBanks};

use super::Page;
use crate::analysis::{Flow, Liveness, Pressure, RegisterSet, initial_registers};
use crate::view::listing::Line;

const FILES: [(File, char, &str); 3] =
    [(File::Sgpr, 's', "SGPR"), (File::Vgpr, 'v', "VGPR"), (File::Agpr, 'a', "AGPR")];
/// Of a count and the space after it.
const COUNT_WIDTH: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Live {
    /// The counts, and a column for each register
    Ranges,
    /// Only the counts, which fit any terminal
    Counts,
}

pub(super) struct Margins<'a> {
    flow: &'a Flow<'a>,
    banks: Vec<VgprBanks>,
    liveness: Liveness,
    pressures: Vec<Pressure>,
    /// How many of the files have a count.
    counted: usize,
    /// For each file, the column of each register that the code uses.
    columns: [Vec<Option<usize>>; FILES.len()],
    /// What is live at the step that was written last, and a row that shows only that.
    live: RegisterSet,
    live_row: Vec<u8>,
    row: Vec<u8>,
}

impl Page<'_> {
    /// Writes the summary.
    pub(super) fn liveness<'a>(&mut self, flow: &'a Flow<'a>, lines: &[Line], live: Live) -> Margins<'a> {
        let initial = self.program.descriptor(self.kernel).as_ref().map(initial_registers);
        let liveness = Liveness::of(flow, initial);
        let (peak, pressures) =
            (liveness.peak(), Vec::from_iter(liveness.before.iter().map(RegisterSet::pressure)));
        self.heading("Live registers");
        for (file, _, name) in FILES {
            let count = peak.of_file(file);
            if let Some(step) = pressures.iter().position(|it| count != 0 && it.of_file(file) == count) {
                self.fact(&format!("peak {name}s"), format!("{count} at {:x}", lines[step].address));
            }
        }
        self.fact(
            "at entry",
            if liveness.at_entry.is_empty() { "none".to_owned() } else { liveness.at_entry.to_string() },
        );
        if let Some(unset) =
            initial.map(|initial| liveness.at_entry - initial).filter(|unset| !unset.is_empty())
        {
            self.fact("not set up", format!("{unset}: some path reads them before writing them"));
        }
        let mut caveats = BTreeMap::<_, Vec<_>>::new();
        liveness.caveats.iter().for_each(|&(step, caveat)| caveats.entry(caveat).or_default().push(step));
        for (caveat, steps) in caveats {
            let more = if steps.len() > 1 { format!(" and {} more", steps.len() - 1) } else { String::new() };
            self.fact("inexact", format!("at {:x}{more}, {}", lines[steps[0]].address, caveat.describe()));
        }
        if live == Live::Ranges {
            self.fact("legend", "^ written, v read, x both, : live");
        }
        Margins::new(flow, liveness, pressures, live)
    }
}

fn file_index(file: File) -> Option<usize> {
    FILES.iter().position(|(listed, ..)| *listed == file)
}

impl<'a> Margins<'a> {
    fn new(flow: &'a Flow<'a>, liveness: Liveness, pressures: Vec<Pressure>, live: Live) -> Self {
        let counted = 2 + usize::from(pressures.iter().any(|pressure| pressure.agprs != 0));
        let (mut row, mut columns) = (vec![b' '; COUNT_WIDTH * counted], <[Vec<_>; FILES.len()]>::default());
        let used = if live == Live::Ranges { liveness.named } else { RegisterSet::default() };
        for ((file, ..), columns) in FILES.into_iter().zip(&mut columns) {
            for number in used.numbers(file) {
                row.extend(columns.is_empty().then_some(b'|'));
                columns.resize(number.into(), None);
                columns.push(Some(row.len()));
                row.push(b' ');
            }
        }
        row.extend(if columns.iter().all(Vec::is_empty) { " " } else { "| " }.bytes());
        let (banks, live, live_row) = (flow.vgpr_banks(), RegisterSet::default(), row.clone());
        Self { flow, banks, liveness, pressures, counted, columns, live, live_row, row }
    }

    /// Each register's name is written downwards.
    pub fn headings(&self) -> Vec<String> {
        let highest = self.columns.iter().filter_map(|columns| columns.len().checked_sub(1)).max();
        let digits = highest.map_or(0, |highest| highest.to_string().len());
        let mut rows = vec![self.live_row.clone(); digits + 1];
        for (index, ((_, letter, title), columns)) in FILES.into_iter().zip(&self.columns).enumerate() {
            if index < self.counted {
                put_count(&mut rows[digits], index, title);
            }
            for (number, column) in
                columns.iter().enumerate().filter_map(|(number, it)| Some((number, (*it)?)))
            {
                let name = format!("{letter}{number:digits$}");
                rows.iter_mut().zip(name.bytes()).for_each(|(row, byte)| row[column] = byte);
            }
        }
        rows.iter().map(|row| String::from_utf8_lossy(row).into_owned()).collect()
    }

    pub fn at(&mut self, step: usize) -> &str {
        let column = |file, number: u16| *self.columns[file_index(file)?].get(usize::from(number))?;
        let live = &self.liveness.before[step];
        live.for_each_change(&self.live, |file, number, is_live| {
            if let Some(column) = column(file, number) {
                self.live_row[column] = if is_live { b':' } else { b' ' };
            }
        });
        self.live = *live;
        self.row.copy_from_slice(&self.live_row);
        for (index, (file, ..)) in FILES.into_iter().enumerate().take(self.counted) {
            put_count(&mut self.row, index, itoa::Buffer::new().format(self.pressures[step].of_file(file)));
        }
        let mark = |Access { storage, action, .. }| {
            let Storage::Registers(Registers { file, first, count, .. }) = storage else { return };
            let (own, other) = if action == Action::Read { (b'v', b'^') } else { (b'^', b'v') };
            for column in (first..first + u16::from(count)).filter_map(|number| column(file, number)) {
                let cell = &mut self.row[column];
                *cell = if [other, b'x'].contains(cell) { b'x' } else { own };
            }
        };
        if let Some(instruction) = &self.flow.code.steps[step].instruction {
            instruction.for_each_access(self.banks[step], mark);
        }
        str::from_utf8(&self.row).unwrap_or_default()
    }

    pub fn remark(&self, step: usize) -> Option<String> {
        let reads = &self.liveness.unwritten_reads;
        let (_, set) = &reads[reads.binary_search_by_key(&step, |(step, _)| *step).ok()?];
        Some(format!("nothing has written {set}"))
    }
}

/// No file has more than 9,999 registers.
fn put_count(row: &mut [u8], index: usize, count: &str) {
    let end = COUNT_WIDTH * (index + 1) - 1;
    row[end - count.len()..end].copy_from_slice(count.as_bytes());
}
