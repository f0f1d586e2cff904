//! Register pressure and life ranges, in the margin of the code.

use std::collections::{BTreeMap, HashMap};

use gfxobj_isa::{Access, Action, File, VgprBanks};

use super::Page;
use crate::analysis::{Flow, Liveness, RegisterSet, initial_registers};
use crate::view::listing::Line;

const FILES: [(File, char); 3] = [(File::Sgpr, 's'), (File::Vgpr, 'v'), (File::Agpr, 'a')];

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
    has_agprs: bool,
    /// The files that have columns, with their letters and the registers that the code uses.
    columns: Vec<(File, char, Vec<u16>)>,
    remarks: HashMap<usize, String>,
}

impl Page<'_> {
    /// Writes the summary.
    pub(super) fn liveness<'a>(&mut self, flow: &'a Flow<'a>, lines: &[Line], live: Live) -> Margins<'a> {
        let initial = self.program.descriptor(self.kernel).as_ref().map(initial_registers);
        let liveness = Liveness::of(flow, initial);
        let peak = liveness.peak();
        self.heading("Live registers");
        for (file, name) in
            [(File::Sgpr, "peak SGPRs"), (File::Vgpr, "peak VGPRs"), (File::Agpr, "peak AGPRs")]
        {
            let count = peak.of_file(file);
            let step = liveness.before.iter().position(|set| set.pressure().of_file(file) == count);
            if let Some(step) = step.filter(|_| count != 0) {
                self.fact(name, format!("{count} at {:x}", lines[step].address));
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

        let unwritten =
            liveness.unwritten_reads.iter().map(|(step, set)| (*step, format!("nothing has written {set}")));
        let remarks = unwritten.collect();
        let mut margins = Margins {
            flow,
            banks: flow.vgpr_banks(),
            liveness,
            has_agprs: peak.agprs != 0,
            columns: Vec::new(),
            remarks,
        };
        if live == Live::Ranges {
            let steps = flow.blocks.iter().flat_map(|block| block.steps.clone());
            let mut used = RegisterSet::default();
            steps.for_each(|step| margins.for_each_access(step, |access| used.insert(access.storage)));
            margins.columns.extend(FILES.map(|(file, letter)| (file, letter, used.numbers(file).collect())));
            margins.columns.retain(|(.., numbers)| !numbers.is_empty());
        }
        margins
    }
}

impl Margins<'_> {
    fn for_each_access(&self, step: usize, visit: impl FnMut(Access)) {
        if let Some(instruction) = &self.flow.code.steps[step].instruction {
            instruction.for_each_access(self.banks[step], visit);
        }
    }

    /// What a step reads, and what it writes.
    fn uses(&self, step: usize) -> [RegisterSet; 2] {
        let mut sets = [RegisterSet::default(); 2];
        self.for_each_access(step, |access| {
            sets[usize::from(access.action != Action::Read)].insert(access.storage)
        });
        sets
    }

    /// `cell` gives ASCII.
    fn row(&self, counts: [&str; 3], cell: impl Fn(File, char, u16) -> u8) -> String {
        let width: usize = self.columns.iter().map(|(.., numbers)| numbers.len()).sum();
        let mut row = Vec::with_capacity(width + 24);
        for count in counts.iter().take(2 + usize::from(self.has_agprs)) {
            row.extend(b"    ".iter().skip(count.len()).chain(count.as_bytes()).chain(b" "));
        }
        for &(file, letter, ref numbers) in &self.columns {
            row.push(b'|');
            row.extend(numbers.iter().map(|&number| cell(file, letter, number)));
        }
        row.extend(if self.columns.is_empty() { " " } else { "| " }.as_bytes());
        String::from_utf8(row).unwrap_or_default()
    }

    /// Each register's name is written downwards.
    pub fn headings(&self) -> Vec<String> {
        let highest = self.columns.iter().filter_map(|(.., numbers)| numbers.last()).max();
        let digits = highest.map_or(0, |highest| highest.to_string().len());
        let heading = |row: usize| {
            let titles = ["SGPR", "VGPR", "AGPR"].map(|title| if row == digits { title } else { "" });
            self.row(titles, |_, letter, number| {
                format!("{letter}{number:digits$}").bytes().nth(row).unwrap_or(b' ')
            })
        };
        (0..=digits).map(heading).collect()
    }

    pub fn at(&self, step: usize) -> String {
        let (live, [reads, writes]) = (&self.liveness.before[step], self.uses(step));
        let pressure = live.pressure();
        let mut digits = [itoa::Buffer::new(); 3];
        let [sgprs, vgprs, agprs] = &mut digits;
        let counts =
            [sgprs.format(pressure.sgprs), vgprs.format(pressure.vgprs), agprs.format(pressure.agprs)];
        self.row(counts, |file, _, number| {
            let bit = |set: &RegisterSet| usize::from(set.has(file, number));
            b" :^^vvxx"[bit(&reads) << 2 | bit(&writes) << 1 | bit(live)]
        })
    }

    pub fn remark(&self, step: usize) -> Option<&str> {
        self.remarks.get(&step).map(String::as_str)
    }
}
