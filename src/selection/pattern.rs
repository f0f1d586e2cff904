//! One `--kernel` argument.

use std::collections::BTreeSet;

use gfxobj_code_object::CodeObject;
use gfxobj_code_object::constants::{SHT_NOTE, SHT_STRTAB};
use memchr::memmem::Finder;
use regex::Regex;

use super::Names;

const ANONYMOUS: &str = "(anonymous namespace)::";
/// How alike, by Jaro and Winkler's measure, a name must be to be suggested.
const LEAST_LIKENESS: f64 = 0.7;

pub(super) struct Pattern {
    text: String,
    /// Without spaces, which nobody types as the demangler does.
    squeezed: String,
    /// An identifier that a matching name has in its mangled form too.
    identifier: Option<Finder<'static>>,
    /// Once no kernel has turned out to have the exact name.
    regex: Option<Regex>,
}

fn squeeze(text: &str) -> String {
    text.replace(ANONYMOUS, "").replace(' ', "")
}

/// The last word before any template arguments or parameters.
fn main_identifier(text: &str) -> String {
    let text = text.replace(ANONYMOUS, "");
    let head = text.split(['<', '(', '[', '.']).next().unwrap_or_default();
    head.trim_end().rsplit([' ', ':']).next().unwrap_or_default().to_owned()
}

impl Pattern {
    pub fn exact(text: &str) -> Self {
        let is_spelt_out =
            !["operator", "std::", "'", "~", "decltype"].iter().any(|word| text.contains(word));
        let identifier = is_spelt_out.then(|| Finder::new(&main_identifier(text)).into_owned());
        Self { text: text.to_owned(), squeezed: squeeze(text), identifier, regex: None }
    }

    /// Matches any part of a name from now on: as a regular expression, if the text is one.
    pub fn loosen(&mut self) {
        self.regex = Regex::new(&self.text).or_else(|_| Regex::new(&regex::escape(&self.text))).ok();
        self.identifier = None;
    }

    pub fn may_occur_in(&self, object: &CodeObject<'_>) -> bool {
        let Some(identifier) = &self.identifier else { return true };
        let mut tables =
            object.sections.iter().filter(|section| [SHT_STRTAB, SHT_NOTE].contains(&section.kind));
        object.sections.is_empty()
            || tables.any(|table| !object.contents(table).is_ok_and(|bytes| identifier.find(bytes).is_none()))
    }

    pub fn matches(&self, stored: &[u8], names: &Names) -> bool {
        if self.identifier.as_ref().is_some_and(|identifier| identifier.find(stored).is_none()) {
            return false;
        }
        let name = names.get(stored);
        let demangled = &name.demangled;
        if let Some(regex) = &self.regex {
            return [demangled.text(), demangled.name(), demangled.short_name(), &name.mangled]
                .iter()
                .any(|form| regex.is_match(form));
        }
        let text = self.text.trim();
        let is_ending_of = |form: &str| {
            squeeze(form)
                .strip_suffix(&self.squeezed)
                .is_some_and(|scopes| scopes.is_empty() || scopes.ends_with("::"))
        };
        [text, text.trim_end_matches(".kd")].contains(&name.mangled.as_str())
            || demangled.short_name() == text
            || squeeze(demangled.text()) == self.squeezed
            || [demangled.name(), &name.qualified(), demangled.name_and_parameters()]
                .into_iter()
                .any(is_ending_of)
    }

    /// Says that nothing matched, and which of the `known` names come close.
    pub fn complaint(&self, known: &BTreeSet<Vec<u8>>, names: &Names, most: usize) -> String {
        let names = known.iter().map(|stored| names.get(stored));
        let wanted = gfxobj_demangle::parse(self.text.as_bytes())
            .map_or_else(|| main_identifier(&self.text), |demangled| demangled.short_name().to_owned());
        // If only the template arguments are wrong, the instances are worth showing.
        let (namesakes, others): (Vec<_>, Vec<_>) =
            names.partition(|name| name.demangled.short_name() == wanted);
        let (wanted, candidates): (&str, BTreeSet<&str>) = if namesakes.is_empty() {
            (&wanted, others.iter().map(|name| name.demangled.short_name()).collect())
        } else {
            (&self.text, namesakes.iter().map(|name| name.demangled.name()).collect())
        };
        let start = |text: &str| text.chars().take(256).collect::<String>().to_lowercase();
        let likeness = |name| (strsim::jaro_winkler(&start(wanted), &start(name)), name);
        let mut ranked: Vec<_> = candidates.into_iter().map(likeness).collect();
        ranked.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        let is_near = ranked.first().is_some_and(|(likeness, _)| *likeness >= LEAST_LIKENESS);
        ranked.retain(|(likeness, _)| !is_near || *likeness >= LEAST_LIKENESS);
        let listed: Vec<_> = ranked.iter().take(most).map(|(_, name)| format!("'{name}'")).collect();
        let aside = if Regex::new(&self.text).is_err() {
            ", which is no valid regular expression either"
        } else {
            ""
        };
        let advice = match listed.join(", ") {
            listed if listed.is_empty() => "there are no kernels".to_owned(),
            listed if is_near => format!("did you mean {listed}?"),
            listed => format!("the nearest names are {listed}"),
        };
        format!("no kernel matches '{}'{aside}; {advice}", self.text)
    }
}
