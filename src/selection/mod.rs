//! Choosing targets and kernels, in the same way for every command.

mod names;
mod pattern;

use std::collections::{BTreeSet, HashSet};
use std::convert::Infallible;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gfxobj_code_object::CodeObject;
use gfxobj_tool::parallel;

pub use names::{Name, Names};
use pattern::Pattern;

use crate::analysis::{Kernel, Program, Target};
use crate::container::{Entry, Input};

const MOST_SUGGESTIONS: usize = 5;

/// The targets and kernels that a user asked for. With none named, it takes all.
///
/// It remembers what it was shown, so that afterwards it can tell [what was not found](Self::complaints).
#[derive(Default)]
pub struct Selection {
    targets: Vec<Target>,
    kernels: Vec<(Pattern, AtomicBool)>,
    seen_targets: Mutex<HashSet<Target>>,
    pub names: Names,
}

impl Selection {
    /// A word in `kernels` is a name if some kernel of `inputs` has it, and a regular expression if not.
    /// Finding out reads names only, and stops at the first such kernel.
    pub fn new(inputs: &[Input], targets: Vec<Target>, kernels: &[String]) -> Self {
        let kernels = kernels.iter().map(|text| (Pattern::exact(text), AtomicBool::new(false))).collect();
        let mut selection = Self { targets, kernels, ..Self::default() };
        if selection.names_kernels() {
            inputs.iter().take(1).for_each(Input::remember_bundles);
            let is_settled = || selection.kernels.iter().all(|(_, found)| found.load(Relaxed));
            let look = |entry: &Entry| {
                let object =
                    CodeObject::parse(entry.bytes()).ok().filter(|object| selection.may_take_from(object))?;
                Some(selection.kernels_of(&Program::new(object).ok()?).len())
            };
            let _ = selection.for_each_object(inputs, look, |_| if is_settled() { Err(()) } else { Ok(()) });
        }
        for (pattern, found) in &mut selection.kernels {
            if !*found.get_mut() {
                pattern.loosen();
            }
        }
        selection
    }

    pub fn names_kernels(&self) -> bool {
        !self.kernels.is_empty()
    }

    pub fn takes_target(&self, target: &Target) -> bool {
        if let Ok(mut seen) = self.seen_targets.lock()
            && !seen.contains(target)
        {
            seen.insert(target.clone());
        }
        self.targets.is_empty() || self.targets.iter().any(|wanted| wanted.includes(target))
    }

    /// A quick test that rules out most objects without reading their metadata.
    pub fn may_take_from(&self, object: &CodeObject<'_>) -> bool {
        !self.names_kernels() || self.kernels.iter().any(|(pattern, _)| pattern.may_occur_in(object))
    }

    /// The chosen kernels. Both the metadata's name and the symbol's count.
    pub fn kernels_of<'a>(&self, program: &'a Program<'_>) -> Vec<Kernel<'a>> {
        let mut kernels = program.kernels();
        if self.names_kernels() {
            kernels.retain(|kernel| {
                let symbol = kernel.header.map(|header| header.name).filter(|symbol| *symbol != kernel.name);
                let mut is_taken = false;
                for (pattern, found) in &self.kernels {
                    if [kernel.name].into_iter().chain(symbol).any(|name| pattern.matches(name, &self.names))
                    {
                        found.store(true, Relaxed);
                        is_taken = true;
                    }
                }
                is_taken
            });
        }
        kernels
    }

    /// After all of `inputs` was offered: a message for each target or kernel that matched nothing.
    pub fn complaints(&self, inputs: &[Input]) -> Vec<String> {
        let mut seen: Vec<_> =
            self.seen_targets.lock().map(|seen| seen.iter().cloned().collect()).unwrap_or_default();
        if seen.is_empty() {
            return Vec::new();
        }
        seen.sort_by_key(Target::sort_key);
        let offered = seen.iter().map(Target::to_string).collect::<Vec<_>>().join(", ");
        let missing = self.targets.iter().filter(|wanted| !seen.iter().any(|target| wanted.includes(target)));
        let complaints: Vec<_> = missing
            .map(|wanted| {
                let has_generic = |id: gfxobj_gpu::TargetId| {
                    id.processor
                        .generic_target
                        .filter(|&generic| seen.iter().any(|seen| Target::named(generic).includes(seen)))
                };
                let hint =
                    wanted.id().and_then(has_generic).map(|generic| format!(" ({generic} runs on it)"));
                format!(
                    "no code for target '{wanted}'; there is code for {offered}{}",
                    hint.unwrap_or_default()
                )
            })
            .collect();
        let unmatched: Vec<_> = self.kernels.iter().filter(|(_, found)| !found.load(Relaxed)).collect();
        if !complaints.is_empty() || unmatched.is_empty() {
            return complaints;
        }
        let known = self.all_names(inputs);
        unmatched
            .into_iter()
            .map(|(pattern, _)| pattern.complaint(&known, &self.names, MOST_SUGGESTIONS))
            .collect()
    }

    fn all_names(&self, inputs: &[Input]) -> BTreeSet<Vec<u8>> {
        let mut known = BTreeSet::new();
        let names_in = |entry: &Entry| {
            let program = Program::parse(entry.bytes()).ok()?;
            Some(program.kernels().iter().map(|kernel| kernel.name.to_vec()).collect::<Vec<_>>())
        };
        let Ok(()) = self.for_each_object(inputs, names_in, |names| {
            known.extend(names);
            Ok::<(), Infallible>(())
        });
        known
    }

    /// Passes over damage, which the command's own reading reports.
    fn for_each_object<T: Send, E>(
        &self,
        inputs: &[Input],
        map: impl Fn(&Entry) -> Option<T> + Sync,
        mut consume: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        parallel::map_in_order(
            inputs.iter().flat_map(Input::code_objects).flatten(),
            |entry| {
                Target::of(&entry).ok().filter(|target| self.takes_target(target)).and_then(|_| map(&entry))
            },
            |result| result.map_or(Ok(()), &mut consume),
        )
    }
}
