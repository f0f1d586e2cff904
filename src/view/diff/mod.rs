//! What changed between the kernels of two builds.

mod build;
mod code;
mod figures;
mod referents;
mod tables;
mod write;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

use gfxobj_descriptor::{Descriptor, Key};
use gfxobj_isa::InstructionSet;
use gfxobj_tool::parallel;

use build::Build;
use code::Outcome;
pub use figures::Threshold;
use figures::{Figure, Verdict};
use referents::Referents;
pub use write::{Style, write_json, write_page};

use crate::analysis::{Kernel, Mix, Program, Resources, Target};
use crate::container::Entry;
use crate::selection::Name;

/// What is kept of a kernel until it has a partner. Its code is decoded only if it may differ.
pub struct Snapshot {
    name: Arc<Name>,
    object: Arc<Object>,
    /// Among the kernels of its object.
    index: usize,
    resources: Resources,
    /// Without the entry offset, which is an address.
    descriptor: Option<Descriptor>,
    /// In the object's bytes.
    code: Range<usize>,
}

struct Object {
    entry: Entry,
    target: Target,
    is_relocatable: bool,
}

impl Snapshot {
    /// `name_of` gives `None` for a kernel that is not wanted.
    pub fn take(
        program: &Program<'_>,
        entry: &Entry,
        target: Target,
        name_of: impl Fn(&Kernel<'_>) -> Option<Arc<Name>>,
    ) -> Vec<Self> {
        let object = Arc::new(Object {
            entry: entry.clone(),
            target,
            is_relocatable: program.object.is_relocatable(),
        });
        let snapshot = |(index, kernel): (usize, &Kernel<'_>)| {
            let name = name_of(kernel)?;
            let mut descriptor = program.descriptor(kernel);
            descriptor.iter_mut().for_each(|descriptor| descriptor.set(Key::EntryOffset, 0));
            let code = kernel.entry.and_then(|start| {
                let length = program.extent(start)?.bytes.len();
                let offset =
                    program.object.sections.get(start.section)?.offset.checked_add(start.offset)? as usize;
                Some(offset..offset.checked_add(length)?)
            });
            let resources = program.resources(kernel);
            Some(Self {
                name,
                object: object.clone(),
                index,
                resources,
                descriptor,
                code: code.unwrap_or_default(),
            })
        };
        program.kernels().iter().enumerate().filter_map(snapshot).collect()
    }

    fn bytes(&self) -> &[u8] {
        self.object.entry.bytes().get(self.code.clone()).unwrap_or_default()
    }

    /// Whether its bytes could mean something else in another object.
    fn may_refer(&self) -> bool {
        let set = self.object.target.id().map(|id| InstructionSet::new(id.into()));
        self.object.is_relocatable || set.is_some_and(|set| code::may_refer(&set, self.bytes()))
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.resources, self.descriptor) == (other.resources, other.descriptor)
            && self.bytes() == other.bytes()
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    pub threshold: Threshold,
    pub shows_code: bool,
    pub ignores_registers: bool,
}

/// A kernel that both builds have, and that differs.
struct Change<'a> {
    old: &'a Snapshot,
    new: &'a Snapshot,
    verdict: Verdict,
    /// Those that differ.
    figures: Vec<Figure>,
    fields: Vec<(&'static str, u64, u64)>,
    mixes: [Mix; 2],
    code_differs: bool,
    /// Where the code is the same: the functions and data that it refers to and that are not.
    changed_referents: Vec<String>,
    /// As a unified diff, if that was asked for.
    hunks: String,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    same: usize,
    changed: usize,
    regressed: usize,
    improved: usize,
    added: usize,
    removed: usize,
}

pub struct Comparison<'a> {
    /// The worst first.
    changes: Vec<Change<'a>>,
    added: Vec<&'a Snapshot>,
    removed: Vec<&'a Snapshot>,
    /// In the order of age.
    targets: Vec<(&'a Target, Tally)>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a [Snapshot], new: &'a [Snapshot], options: Options) -> Self {
        let (pairs, removed, added) = pair(old, new);
        let mut tallies = HashMap::<_, Tally>::new();
        // Each two objects are parsed once.
        let (mut order, mut groups) = (HashMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (old, new) in pairs {
            tallies.entry(&new.object.target).or_default().same += 1;
            let next = order.len();
            let group = *order.entry([old, new].map(|it| Arc::as_ptr(&it.object))).or_insert(next);
            groups.entry(group).or_default().push((old, new));
        }
        let mut changes = Vec::new();
        let Ok(()) = parallel::map_in_order(
            groups.into_values(),
            |pairs| compare_all(&pairs, options),
            |more| {
                changes.extend(more);
                Ok::<(), Infallible>(())
            },
        );
        changes.sort_by(|a, b| a.verdict.cmp(&b.verdict).then_with(|| b.weight().total_cmp(&a.weight())));

        for change in &changes {
            let tally = tallies.entry(&change.new.object.target).or_default();
            tally.same -= 1;
            tally.changed += 1;
            tally.regressed += usize::from(change.verdict == Verdict::Regressed);
            tally.improved += usize::from(change.verdict == Verdict::Improved);
        }
        added.iter().for_each(|it| tallies.entry(&it.object.target).or_default().added += 1);
        removed.iter().for_each(|it| tallies.entry(&it.object.target).or_default().removed += 1);
        let mut targets: Vec<_> = tallies.into_iter().collect();
        targets.sort_by_cached_key(|(target, _)| target.sort_key());
        Self { changes, added, removed, targets }
    }

    pub fn differs(&self) -> bool {
        !(self.changes.is_empty() && self.added.is_empty() && self.removed.is_empty())
    }

    pub fn has_regression(&self) -> bool {
        self.changes.iter().any(|change| change.verdict == Verdict::Regressed)
    }
}

type Pair<'a> = (&'a Snapshot, &'a Snapshot);

/// The pairs, the removed and the added. Where a name repeats, equal kernels pair first and the rest in order.
fn pair<'a>(
    old: &'a [Snapshot],
    new: &'a [Snapshot],
) -> (Vec<Pair<'a>>, Vec<&'a Snapshot>, Vec<&'a Snapshot>) {
    let key = |it: &'a Snapshot| (&it.object.target, it.name.mangled.as_str());
    let mut waiting = HashMap::<_, VecDeque<_>>::with_capacity(old.len());
    old.iter().enumerate().for_each(|(index, it)| waiting.entry(key(it)).or_default().push_back(index));
    let (mut pairs, mut unpaired) = (Vec::new(), Vec::from_iter(new));
    for must_be_alike in [true, false] {
        unpaired.retain(|&kernel| {
            let partner = waiting.get_mut(&key(kernel)).and_then(|namesakes| {
                namesakes
                    .remove(namesakes.iter().position(|&index| !must_be_alike || old[index].is_like(kernel))?)
            });
            pairs.extend(partner.map(|index| (&old[index], kernel)));
            partner.is_none()
        });
    }
    let mut removed: Vec<_> = waiting.into_values().flatten().collect();
    removed.sort_unstable();
    (pairs, removed.into_iter().map(|index| &old[index]).collect(), unpaired)
}

/// The pairs are all from the same two objects.
fn compare_all<'a>(pairs: &[Pair<'a>], options: Options) -> Vec<Change<'a>> {
    let objects = [pairs[0].0, pairs[0].1].map(|it| it.object.entry.bytes());
    let is_same_object = objects[0] == objects[1];
    let pairs = Vec::from_iter(
        pairs.iter().filter(|(old, new)| !old.is_like(new) || !is_same_object && new.may_refer()),
    );
    if pairs.is_empty() {
        return Vec::new();
    }
    let programs = objects.map(|bytes| Program::parse(bytes).ok());
    let builds = programs.each_ref().map(|program| program.as_ref().map(Build::new));
    let mut referents =
        builds[0].as_ref().zip(builds[1].as_ref()).map(|both| Referents::new(both.into(), options));
    let compare = |&(old, new): &Pair<'a>| {
        let [before, after] = [(&builds[0], old), (&builds[1], new)]
            .map(|(build, kernel)| code::Side::new(build.as_ref()?, kernel.index));
        let mixes = [&before, &after].map(|side| side.as_ref().map(code::Side::mix).unwrap_or_default());
        let mut changed_referents = Vec::new();
        let (code_differs, hunks) = match before.zip(after).zip(referents.as_mut()) {
            _ if mixes[0] != mixes[1] && !options.shows_code => (true, String::new()),
            Some(((before, after), referents)) => match code::compare([&before, &after], options) {
                Outcome::Differs(hunks) => (true, hunks),
                Outcome::Alike(all) => {
                    let changed = all.into_iter().filter(|(pair, _)| referents.differ(*pair, after.flow.set));
                    changed_referents.extend(BTreeSet::from_iter(changed.map(|(_, name)| name)));
                    (false, String::new())
                }
            },
            None => (old.bytes() != new.bytes(), String::new()),
        };
        let figures = figures::differing(&old.resources, &new.resources, options.threshold);
        let fields =
            old.descriptor.iter().zip(&new.descriptor).flat_map(|(old, new)| old.fields().zip(new.fields()));
        let fields: Vec<_> = fields
            .filter(|((_, old), (_, new))| old != new)
            .filter(|((field, _), _)| {
                !figures.iter().any(|figure| field.key.is_some_and(|key| figure.explains(key)))
            })
            .map(|((field, old), (_, new))| (field.name, old, new))
            .collect();
        let verdict = figures.iter().map(|figure| figure.verdict).min().unwrap_or(Verdict::Neutral);
        let differs =
            code_differs || !changed_referents.is_empty() || !figures.is_empty() || !fields.is_empty();
        differs.then_some(Change {
            old,
            new,
            verdict,
            figures,
            fields,
            mixes,
            code_differs,
            changed_referents,
            hunks,
        })
    };
    pairs.into_iter().filter_map(compare).collect()
}

impl Change<'_> {
    /// How much it matters among the changes of its verdict.
    fn weight(&self) -> f64 {
        let [old, new] = self.mixes.map(|mix| f64::from(mix.total()));
        let deciding =
            self.figures.iter().filter(|it| it.verdict == self.verdict && it.verdict != Verdict::Neutral);
        deciding.map(Figure::weight).sum::<f64>() + (new - old).abs() / (old + new + 1.0) / 10.0
    }
}
