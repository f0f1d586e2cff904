//! The code, with labels and named targets.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use gfxobj_code_object::Place;
use gfxobj_isa::{InstructionSet, VgprBanks};
use gfxobj_syntax::Line;
use gfxobj_syntax::llvm::{self, Surroundings};

use super::{Page, Palette};
use crate::analysis::{Code, Destination, Destinations, Program, Step};
use crate::view::printable;

const COMMENT_COLUMN: usize = 48;

struct Namer<'a> {
    program: &'a Program<'a>,
    destinations: Destinations<'a, 'a>,
    /// The places in the kernel that are branched to or have a symbol.
    labels: BTreeMap<Place, String>,
}

impl Page<'_> {
    pub(super) fn code(&mut self) {
        self.heading("Code");
        let Some(extent) = self.kernel.entry.and_then(|entry| self.program.extent(entry)) else {
            return self.line(self.palette.warning, "  The kernel has no entry point within this object.");
        };
        let Some(subtarget) = self.program.subtarget(self.kernel) else {
            return self
                .line(self.palette.warning, "  The processor is unknown, so its code cannot be decoded.");
        };
        let set = InstructionSet::new(subtarget);
        let code = Code::decode(extent, &set);
        let namer = Namer::new(self.program, &code);
        let section = code.start.section;
        let base = self.program.object.sections.get(section).map_or(0, |section| section.address);

        let mut comments = HashMap::new();
        for reference in &code.references {
            let (destination, through_got) = namer.destinations.of_reference(section, reference);
            let comment =
                format!("{}{}", if through_got { "GOT entry of " } else { "" }, namer.name(destination));
            comments.insert(reference.completed_at, (self.palette.label, comment));
        }
        for unresolved in &code.unresolved {
            comments.insert(
                unresolved.lost_at,
                (self.palette.warning, "unresolved use of the program counter".to_owned()),
            );
        }

        let Palette { label, mnemonic, aside, .. } = self.palette;
        let digits = format!("{:x}", base.wrapping_add(code.steps.last().map_or(0, Step::end))).len();
        let (mut line, mut vgpr_banks) = (Line::default(), VgprBanks::default());
        for step in code.steps.iter().filter(|step| !step.is_padding) {
            let place = Place { section, offset: step.offset };
            if let Some(name) = namer.labels.get(&place) {
                self.line(label, &format!("{name}:"));
            }
            let text = match &step.instruction {
                Some(instruction) => {
                    line.clear();
                    llvm::print(
                        &set,
                        instruction,
                        Surroundings { vgpr_banks, omit_branch_distance: true },
                        &mut line,
                    );
                    vgpr_banks = instruction.sets_vgpr_banks().unwrap_or(vgpr_banks);
                    String::from_utf8_lossy(line.as_bytes())
                }
                None => data(step.bytes).into(),
            };
            let (name, operands) = text.split_at(text.find(' ').unwrap_or(text.len()));
            let address = base.wrapping_add(step.offset);
            let _ = write!(
                self.text,
                "  {aside}{address:0digits$x}{aside:#}  {mnemonic}{name}{mnemonic:#}{operands}"
            );
            if let Some(target) = step.branch_target() {
                let target = namer.name(namer.destinations.of_branch(place, target));
                let _ = write!(self.text, "{label}{}{label:#}", printable(&target));
            }
            if let Some((style, comment)) = comments.get(&step.offset) {
                let gap = COMMENT_COLUMN.saturating_sub(text.len());
                let _ = write!(self.text, "{:gap$} {style}; {}{style:#}", "", printable(comment));
            }
            self.text.push('\n');
        }
    }
}

fn data(bytes: &[u8]) -> String {
    match bytes.try_into() {
        Ok(word) => format!(".long {:#010x}", u32::from_le_bytes(word)),
        Err(_) => {
            format!(".byte {}", Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#04x}"))).join(", "))
        }
    }
}

fn symbol_name(symbol: &[u8]) -> String {
    gfxobj_demangle::parse(symbol)
        .map_or_else(|| String::from_utf8_lossy(symbol).into_owned(), |name| name.name().to_owned())
}

impl<'a> Namer<'a> {
    fn new(program: &'a Program<'a>, code: &Code<'_>) -> Self {
        let destinations = Destinations::new(program);
        let section = code.start.section;
        // By way of the relocations, since in a relocatable file the bits may point anywhere.
        let branches = code.steps.iter().filter_map(|step| {
            Some(destinations.of_branch(Place { section, offset: step.offset }, step.branch_target()?))
        });
        let references =
            code.references.iter().map(|reference| destinations.of_reference(section, reference).0);
        let targets: std::collections::BTreeSet<_> = branches
            .chain(references)
            .filter_map(
                |destination| if let Destination::Place(place) = destination { Some(place) } else { None },
            )
            .collect();
        let (mut labels, mut numbers) = (BTreeMap::new(), 0..);
        for place in code.steps.iter().map(|step| Place { section, offset: step.offset }) {
            let name = match destinations.symbol_before(place) {
                Some((symbol, 0)) if place != code.start => Some(symbol_name(symbol.name)),
                _ => targets.contains(&place).then(|| format!(".L{}", numbers.next().unwrap_or_default())),
            };
            labels.extend(name.map(|name| (place, name)));
        }
        Self { program, destinations, labels }
    }

    fn name(&self, destination: Destination<'_>) -> String {
        let past = |name: String, distance: i64| match distance {
            0 => name,
            ..0 => format!("{name}-{:#x}", distance.unsigned_abs()),
            _ => format!("{name}+{distance:#x}"),
        };
        let place = match destination {
            Destination::Place(place) => place,
            Destination::Import(name, distance) => return past(symbol_name(name), distance),
            Destination::Nowhere(address) => return format!("{address:#x}, outside every section"),
        };
        if let Some(label) = self.labels.get(&place) {
            return label.clone();
        }
        match self
            .destinations
            .symbol_before(place)
            .filter(|(symbol, distance)| symbol.size == 0 || *distance < symbol.size)
        {
            Some((symbol, distance)) => past(symbol_name(symbol.name), distance.cast_signed()),
            None => {
                let section =
                    self.program.object.sections.get(place.section).map_or(&[][..], |section| section.name);
                past(String::from_utf8_lossy(section).into_owned(), place.offset.cast_signed())
            }
        }
    }
}
