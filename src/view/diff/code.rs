//! Two kernels' instructions, compared without their addresses and label numbers.

use std::fmt::Write;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use gfxobj_code_object::Place;
use gfxobj_demangle::Demangled;
use gfxobj_isa::{InstructionSet, Traits};
use regex::{Captures, Regex};
use similar::{Algorithm, DiffTag};

use super::Options;
use super::build::Build;
use super::tables::{self, Base};
use crate::analysis::{Flow, Mix};
use crate::view::listing::{self, Line};

const CONTEXT_LINES: usize = 3;
/// After this, the diff is still right but may be longer than it need be.
const PATIENCE: Duration = Duration::from_secs(1);

static REGISTER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)\b([vsa])(?:\d+\b|\[(\d+):(\d+)\])").ok());

pub(super) struct Side<'a> {
    pub build: &'a Build<'a>,
    pub flow: Flow<'a>,
}

/// How two functions' code compares.
pub(super) enum Outcome {
    /// With a unified diff, if that was asked for.
    Differs(String),
    /// With what it refers to in each object, outside itself, and the new name of that.
    Alike(Vec<([Place; 2], String)>),
}

/// An instruction, and what it is compared by.
struct Row {
    line: Line,
    key: String,
    /// For a branch within the kernel: how many steps it goes.
    stride: Option<isize>,
    base: Option<Base>,
}

impl Row {
    fn shown_referent(&self) -> Option<&str> {
        self.line.pointee.as_deref().or(self.line.target.as_deref())
    }

    fn name(&self) -> Option<&str> {
        self.line.referent.as_ref().filter(|referent| referent.is_named).and(self.shown_referent())
    }
}

impl<'a> Side<'a> {
    pub fn new(build: &'a Build<'a>, kernel: usize) -> Option<Self> {
        Some(Self {
            build,
            flow: Flow::of_kernel(build.program, &build.destinations, build.kernels.get(kernel)?)?,
        })
    }

    pub fn mix(&self) -> Mix {
        Mix::of(&self.flow.code)
    }

    fn outside(&self, row: &Row) -> Option<Place> {
        row.line.referent.as_ref()?.place.filter(|place| !self.flow.code.places().contains(place))
    }

    fn rows(&self, ignores_registers: bool) -> Vec<Row> {
        let code = &self.flow.code;
        // Overloads are different functions.
        let lines = listing::spelt_lines(
            self.build.program,
            &self.build.destinations,
            &self.flow,
            Demangled::name_and_parameters,
        );
        let mut rows: Vec<_> = lines
            .into_iter()
            .map(|line| Row { key: line.text.clone(), line, stride: None, base: None })
            .collect();
        for term in
            code.references.iter().flat_map(|reference| [reference.low].into_iter().chain(reference.high))
        {
            let Some(index) = code.index_at(term.offset) else { continue };
            let operands = code.steps[index].instruction.map_or(&[][..], |it| it.operands());
            let words = rows[index].key.split(' ').enumerate();
            let is_term = |at: usize| at > 0 && operands.get(at - 1).is_some_and(|it| it.role == term.role);
            rows[index].key =
                Vec::from_iter(words.map(|(at, word)| if is_term(at) { "_" } else { word })).join(" ");
        }
        for reference in code.references.iter().filter(|reference| code.may_index(reference)) {
            let Some(index) = code.index_at(reference.completed_at) else { continue };
            let (destination, _) = self.build.destinations.of_reference(code.start.section, reference);
            rows[index].base = Base::new(self.build, destination);
        }
        let (mut position, mut positions) = (0, Vec::new());
        for step in &code.steps {
            positions.push(position);
            position += isize::from(!step.is_padding);
        }
        for block in &self.flow.blocks {
            let (last, taken) = (block.steps.end - 1, block.taken());
            rows[last].stride =
                taken.map(|taken| positions[self.flow.blocks[taken].steps.start] - positions[last]);
        }
        for Row { line, key, stride, .. } in &mut rows {
            if let Some(pattern) = REGISTER.as_ref().filter(|_| ignores_registers) {
                *key = pattern.replace_all(key, without_number).into_owned();
            }
            if stride.is_some() {
                line.referent = None;
            }
        }
        rows.into_iter().zip(&code.steps).filter(|(_, step)| !step.is_padding).map(|(row, _)| row).collect()
    }
}

/// Keeps the file and the width.
fn without_number(register: &Captures<'_>) -> String {
    let number = |group| register.get(group).and_then(|it| it.as_str().parse::<i32>().ok()).unwrap_or(0);
    format!("{}#{}", &register[1], number(3) - number(2))
}

pub(super) fn compare(sides: [&Side<'_>; 2], options: Options) -> Outcome {
    let [old, new] = sides.map(|side| side.rows(options.ignores_registers));
    // An insertion changes the strides of the branches around it, so they count only if nothing else does.
    let reads_alike = old.iter().map(|row| &row.key).eq(new.iter().map(|row| &row.key));
    // Then each instruction has its partner too. Stripping a name, or moving data, changes nothing.
    let mut tables = Vec::new();
    let refers_elsewhere = |(old, new): (&Row, &Row)| {
        if let Some(bases) = old.base.zip(new.base) {
            let Some(meant) = tables::meant(sides.map(|side| side.build), bases.into()) else { return true };
            tables.extend(meant);
        }
        match (old.name(), new.name()) {
            (Some(old), Some(new)) => old != new,
            _ => old.line.referent.is_some() != new.line.referent.is_some(),
        }
    };
    let [old_keys, new_keys] = if reads_alike {
        let is_changed = Vec::from_iter(old.iter().zip(&new).map(refers_elsewhere));
        [(&old, None), (&new, Some(""))].map(|(rows, mark)| {
            let rows = rows.iter().zip(&is_changed);
            Vec::from_iter(rows.map(|(row, &is_changed)| (&row.key, row.stride, mark.filter(|_| is_changed))))
        })
    } else {
        [&old, &new].map(|rows| Vec::from_iter(rows.iter().map(|row| (&row.key, None, row.name()))))
    };
    if old_keys == new_keys {
        let referents = old.iter().zip(&new).filter_map(|(old, new)| {
            Some(([sides[0].outside(old)?, sides[1].outside(new)?], new.shown_referent()?.to_owned()))
        });
        return Outcome::Alike(referents.chain(tables).collect());
    }
    if !options.shows_code {
        return Outcome::Differs(String::new());
    }
    let deadline = Some(Instant::now() + PATIENCE);
    let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old_keys, &new_keys, deadline);
    let mut text = String::new();
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        let address =
            |rows: &[Row], index| rows.get(index).or(rows.last()).map_or(0, |row: &Row| row.line.address);
        let (from, to) = (address(&old, hunk[0].old_range().start), address(&new, hunk[0].new_range().start));
        let _ = writeln!(text, "@@ -{from:#x} +{to:#x} @@");
        for (tag, removed, added) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            let (removed, sign) = if tag == DiffTag::Equal { (0..0, ' ') } else { (removed, '+') };
            let rows =
                old[removed].iter().map(|row| ('-', row)).chain(new[added].iter().map(|row| (sign, row)));
            for (sign, Row { line, .. }) in rows {
                line.label.iter().for_each(|label| _ = writeln!(text, "{sign}{label}:"));
                let comment = line.pointee.as_ref().map(|name| format!("  ; {name}")).unwrap_or_default();
                let _ = writeln!(text, "{sign}  {}{comment}", line.instruction());
            }
        }
    }
    Outcome::Differs(text)
}

/// Whether code may refer to something by its distance. Any word that looks like such an instruction counts.
pub(super) fn may_refer(set: &InstructionSet, code: &[u8]) -> bool {
    // The scalar formats other than SOP2 start with these bits.
    let scalars = code.as_chunks::<4>().0.iter().enumerate().filter(|(_, word)| word[3] >> 4 == 0b1011);
    scalars.filter_map(|(index, _)| set.decode(&code[4 * index..])).any(|instruction| {
        let traits = instruction.traits();
        traits.has(Traits::READS_PC) || traits.has(Traits::JUMP) && instruction.branch_distance().is_none()
    })
}
