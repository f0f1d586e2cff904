//! Register pressure and life ranges, in the margin of the code.

use std::collections::{BTreeMap, HashMap};

use gfxobj_isa::{Action, File, VgprBanks};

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
            let used =
                steps.flat_map(|step| margins.uses(step)).fold(RegisterSet::default(), |all, set| all | set);
            margins.columns.extend(FILES.map(|(file, letter)| (file, letter, used.numbers(file).collect())));
            margins.columns.retain(|(.., numbers)| !numbers.is_empty());
        }
        margins
    }
}

impl Margins<'_> {
    /// What a step reads, and what it writes.
    fn uses(&self, step: usize) -> [RegisterSet; 2] {
        let mut sets = [RegisterSet::default(); 2];
        if let Some(instruction) = &self.flow.code.steps[step].instruction {
            instruction.for_each_access(self.banks[step], |access| {
                sets[usize::from(access.action != Action::Read)].insert(access.storage)
            });
        }
        sets
    }

    fn row(&self, counts: [String; 3], cell: impl Fn(File, char, u16) -> char) -> String {
        let mut row: String =
            counts.iter().take(2 + usize::from(self.has_agprs)).map(|count| format!("{count:>4} ")).collect();
        for (file, letter, numbers) in &self.columns {
            row.push('|');
            row.extend(numbers.iter().map(|&number| cell(*file, *letter, number)));
        }
        row + if self.columns.is_empty() { " " } else { "| " }
    }

    /// Each register's name is written downwards.
    pub fn headings(&self) -> Vec<String> {
        let highest = self.columns.iter().filter_map(|(.., numbers)| numbers.last()).max();
        let digits = highest.map_or(0, |highest| highest.to_string().len());
        let heading = |row: usize| {
            let titles =
                ["SGPR", "VGPR", "AGPR"].map(|title| if row == digits { title } else { "" }.to_owned());
            self.row(titles, |_, letter, number| {
                format!("{letter}{number:digits$}").chars().nth(row).unwrap_or(' ')
            })
        };
        (0..=digits).map(heading).collect()
    }

    pub fn at(&self, step: usize) -> String {
        let (live, [reads, writes]) = (&self.liveness.before[step], self.uses(step));
        let pressure = live.pressure();
        self.row(FILES.map(|(file, _)| pressure.of_file(file).to_string()), |file, _, number| {
            match [&reads, &writes, live].map(|set| set.has(file, number)) {
                [true, true, _] => 'x',
                [true, false, _] => 'v',
                [false, true, _] => '^',
                [.., true] => ':',
                _ => ' ',
            }
        })
    }

    pub fn remark(&self, step: usize) -> Option<&str> {
        self.remarks.get(&step).map(String::as_str)
    }
}
