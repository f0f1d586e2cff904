//! Which of a file's code objects a user means.

use std::fmt;
use std::str::FromStr;

use foldhash::HashSet;
use gfxobj_code_object::CodeObject;

use crate::analysis::{Program, Target};
use crate::container::{Content, Entry};

const MOST_LISTED: usize = 12;

/// `TARGET`, `BUNDLE` or `BUNDLE-TARGET`, which is also how `extract` names its files. By default, any.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    bundle: Option<usize>,
    target: Option<Target>,
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text
            .trim()
            .trim_end_matches(".co")
            .to_lowercase()
            .replace("_xnack", ":xnack")
            .replace("_sramecc", ":sramecc");
        let text = text.split_once('~').map_or(&*text, |(name, _repeat)| name);
        // `extract` may put the names of a file and a member first, and those can start with digits too.
        let extracted = text.rsplit_once("-gfx").and_then(|(before, _)| {
            let number = before.rsplit('-').next()?;
            number.parse::<usize>().is_ok().then(|| &text[before.len() - number.len()..])
        });
        let text = extracted.unwrap_or(text);
        let (number, rest) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        let target = if number.is_empty() { rest } else { rest.trim_start_matches(['-', ':', '/']) };
        if text.is_empty() || !target.is_empty() && !target.contains("gfx") {
            return Err(
                "expected a target, a bundle's number or both, as in gfx90a, 3 or 3-gfx90a:xnack-".to_owned()
            );
        }
        let bundle = (!number.is_empty())
            .then(|| number.parse().map_err(|_| format!("there is no bundle {number}")))
            .transpose()?;
        Ok(Self { bundle, target: (!target.is_empty()).then(|| Target::named(target)) })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts =
            [self.bundle.map(|bundle| bundle.to_string()), self.target.as_ref().map(Target::to_string)];
        out.write_str(&Vec::from_iter(parts.into_iter().flatten()).join("-"))
    }
}

/// By the symbols, since reading the metadata would be a tenth of a run.
fn kernel_names(bytes: &[u8]) -> HashSet<&[u8]> {
    let Ok(object) = CodeObject::parse(bytes) else { return HashSet::default() };
    object.kernels(&object.symbols().unwrap_or_default()).flatten().map(|kernel| kernel.name).collect()
}

/// How many kernels an entry has, if `replacement` has none of them.
pub fn loses_all_kernels(entry: &Entry, replacement: &[u8]) -> Option<usize> {
    let old = kernel_names(entry.bytes());
    (!old.is_empty() && old.is_disjoint(&kernel_names(replacement))).then_some(old.len())
}

impl Selector {
    /// The one entry that it names. Of several, the only one with a kernel of `replacement` will do.
    pub fn choose(
        &self,
        entries: impl IntoIterator<Item = Entry>,
        replacement: Option<&[u8]>,
    ) -> Result<Entry, String> {
        let (mut others, mut chosen) = (Vec::new(), Vec::new());
        for entry in entries.into_iter().filter(|entry| entry.slot.content == Content::CodeObject) {
            let Ok(target) = Target::of(&entry) else { continue };
            let own = Self { bundle: Some(entry.slot.group), target: Some(target.clone()) };
            if self.bundle.is_none_or(|bundle| bundle == entry.slot.group)
                && self.target.as_ref().is_none_or(|wanted| wanted.includes(&target))
            {
                chosen.push((own, entry));
            } else {
                others.push(own);
            }
        }
        // A full target ID also names the code that is built for any setting, if there is other code beside it.
        if chosen.iter().any(|(own, _)| own.target == self.target) && self.bundle.is_some() {
            chosen.retain(|(own, _)| own.target == self.target);
        }
        if let (2.., Some(replacement)) = (chosen.len(), replacement) {
            let (names, target) = (
                kernel_names(replacement),
                Program::parse(replacement).ok().and_then(|program| program.target),
            );
            let is_akin = |own: &Self, entry: &Entry| {
                own.target.as_ref().and_then(Target::id) == target
                    && !kernel_names(entry.bytes()).is_disjoint(&names)
            };
            let akin = Vec::from_iter(chosen.iter().filter(|(own, entry)| is_akin(own, entry)).cloned());
            chosen = if akin.is_empty() { chosen } else { akin };
        }
        let listed = |selectors: Vec<&Self>| {
            let names = Vec::from_iter(selectors.iter().take(MOST_LISTED).map(ToString::to_string));
            format!("{}{}", names.join(", "), if selectors.len() > MOST_LISTED { ", ..." } else { "" })
        };
        match &chosen[..] {
            [(_, entry)] => Ok(entry.clone()),
            [] if others.is_empty() => Err("there is no code object".to_owned()),
            [] => Err(format!("no code object is '{self}'; there are {}", listed(others.iter().collect()))),
            several => Err(format!(
                "{} code objects are in question; name one of {}",
                several.len(),
                listed(several.iter().map(|(own, _)| own).collect())
            )),
        }
    }
}

#[cfg(test)]
#[test]
fn an_extracted_name_selects_its_bundle() {
    for name in ["1-gfx90a:xnack-", "2d_conv-001-gfx90a_xnack-.co", "lib-gfx900-7-001-gfx90a_xnack-~2.co"] {
        assert_eq!(name.parse::<Selector>().unwrap().to_string(), "1-gfx90a:xnack-");
    }
}
