//! A comparison as text, Markdown or JSON.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};

use super::figures::{MEASURES, Verdict};
use super::{Change, Comparison, Snapshot, Tally};
use crate::analysis::{Class, Mix, Target};
use crate::view::text::printable_json;
use crate::view::{counted, printable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Markdown,
}

const TALLY_HEADINGS: [&str; 6] = ["same", "changed", "regressed", "improved", "added", "removed"];
/// More descriptor fields than this are counted, not listed.
const MOST_FIELDS: usize = 4;

impl Tally {
    fn counts(&self) -> [usize; 6] {
        [self.same, self.changed, self.regressed, self.improved, self.added, self.removed]
    }

    /// A target that one build lacks is reported as a whole.
    fn is_one_sided(&self) -> bool {
        self.same + self.changed == 0 && self.added.min(self.removed) == 0 && self.added.max(self.removed) > 1
    }
}

impl Comparison<'_> {
    fn totals(&self) -> [usize; 6] {
        std::array::from_fn(|column| self.targets.iter().map(|(_, tally)| tally.counts()[column]).sum())
    }
}

struct Page<'a> {
    out: BufWriter<&'a mut dyn Write>,
    style: Style,
    /// The most kernels in a section.
    top: usize,
}

/// A summary, then the regressions, the improvements, other changes, and what was added and removed.
pub fn write_page(
    comparison: &Comparison<'_>,
    style: Style,
    top: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut page = Page { out: BufWriter::new(out), style, top };
    let [same, changed, regressed, improved, added, removed] = comparison.totals();
    if !comparison.differs() {
        writeln!(page.out, "no differences in {}", counted(same, "kernel"))?;
        return page.out.flush();
    }
    let changed = counted(changed, "kernel");
    writeln!(
        page.out,
        "{changed} changed ({regressed} regressed, {improved} improved), {added} added, {removed} removed, {same} the same"
    )?;
    let (one_sided, shared): (Vec<_>, Vec<_>) =
        comparison.targets.iter().partition(|(_, tally)| tally.is_one_sided());
    for (verb, is_added) in [("added", true), ("removed", false)] {
        let targets = one_sided.iter().filter(|(_, tally)| (tally.added != 0) == is_added);
        let names: Vec<_> = targets.map(|(target, _)| page.literal(&target.to_string())).collect();
        if !names.is_empty() {
            let gap = if style == Style::Markdown { "\n" } else { "" };
            writeln!(page.out, "{gap}targets {verb}: {}", names.join(" "))?;
        }
    }
    for (verdict, title) in [
        (Verdict::Regressed, "Regressed"),
        (Verdict::Improved, "Improved"),
        (Verdict::Neutral, "Otherwise changed"),
    ] {
        page.changes(
            title,
            &Vec::from_iter(comparison.changes.iter().filter(|change| change.verdict == verdict)),
        )?;
    }
    for (title, kernels) in [("Added", &comparison.added), ("Removed", &comparison.removed)] {
        let lists_all = top == usize::MAX || shared.is_empty();
        let is_listed =
            |it: &&Snapshot| lists_all || shared.iter().any(|(target, _)| **target == it.object.target);
        page.names(title, kernels.iter().copied().filter(is_listed))?;
    }
    if shared.len() > 1 {
        page.targets(&shared)?;
    }
    page.out.flush()
}

impl Page<'_> {
    /// Text from a file. In Markdown it is a code span, whose fence is longer than any run of backticks in it.
    fn literal(&self, text: &str) -> String {
        let text = printable(text);
        match (self.style, longest_run_of_backticks(&text)) {
            (Style::Text, _) => text.into_owned(),
            (Style::Markdown, 0) => format!("`{text}`"),
            (Style::Markdown, run) => format!("{0} {text} {0}", "`".repeat(run + 1)),
        }
    }

    fn heading(&mut self, title: &str) -> io::Result<()> {
        match self.style {
            Style::Text => writeln!(self.out, "\n{title}"),
            Style::Markdown => writeln!(self.out, "\n### {title}\n"),
        }
    }

    fn item(&mut self, depth: usize, text: &str) -> io::Result<()> {
        let bullet = if self.style == Style::Markdown { "- " } else { "  " };
        writeln!(self.out, "{}{bullet}{text}", "  ".repeat(depth))
    }

    fn rest(&mut self, count: usize) -> io::Result<()> {
        match count.saturating_sub(self.top) {
            0 => Ok(()),
            more => self.item(0, &format!("and {more} more, which --all lists")),
        }
    }

    fn changes(&mut self, title: &str, changes: &[&Change<'_>]) -> io::Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.heading(&format!("{title} ({})", changes.len()))?;
        for change in changes.iter().take(self.top) {
            let [target, name] = [&change.new.object.target.to_string(), change.new.name.demangled.name()]
                .map(|it| self.literal(it));
            self.item(0, &format!("{target} {name}"))?;
            details(change).iter().filter(|it| !it.is_empty()).try_for_each(|detail| self.item(1, detail))?;
            if let [first, others @ ..] = &change.changed_referents[..] {
                let more =
                    if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
                self.item(
                    1,
                    &format!("the same instructions, but a change in {}{more}", self.literal(first)),
                )?;
            }
            if self.style == Style::Markdown && !change.hunks.is_empty() {
                let fence = "`".repeat(longest_run_of_backticks(&change.hunks).max(2) + 1);
                writeln!(self.out, "\n{fence}diff\n{}{fence}\n", change.hunks)?;
            } else {
                self.out.write_all(change.hunks.as_bytes())?;
            }
        }
        self.rest(changes.len())
    }

    /// Each name once, with its targets.
    fn names<'k>(&mut self, title: &str, kernels: impl Iterator<Item = &'k Snapshot>) -> io::Result<()> {
        let (mut rows, mut known, mut count) = (Vec::<(&str, Vec<String>)>::new(), HashMap::new(), 0);
        for kernel in kernels {
            let row = *known.entry(&kernel.name.mangled).or_insert_with(|| {
                rows.push((kernel.name.demangled.text(), Vec::new()));
                rows.len() - 1
            });
            rows[row].1.push(kernel.object.target.to_string());
            count += 1;
        }
        if rows.is_empty() {
            return Ok(());
        }
        self.heading(&format!("{title} ({count})"))?;
        for (name, targets) in rows.iter().take(self.top) {
            let is_long = targets.len() > 3 && self.top != usize::MAX;
            let targets =
                if is_long { counted(targets.len(), "target") } else { self.literal(&targets.join(",")) };
            self.item(0, &format!("{targets} {}", self.literal(name)))?;
        }
        self.rest(rows.len())
    }

    fn targets(&mut self, targets: &[(&Target, Tally)]) -> io::Result<()> {
        self.heading("By target")?;
        let is_markdown = self.style == Style::Markdown;
        let row = |first: &str, cells: [String; 6]| match is_markdown {
            true => format!("| {} | {} |", first.replace('|', "\\|"), cells.join(" | ")),
            false => format!("  {first:<24}{}", cells.map(|cell| format!("{cell:>10}")).concat()),
        };
        writeln!(self.out, "{}", row("target", TALLY_HEADINGS.map(str::to_owned)))?;
        if is_markdown {
            writeln!(self.out, "|---|{}", "--:|".repeat(TALLY_HEADINGS.len()))?;
        }
        for (target, tally) in targets {
            let line = row(&self.literal(&target.to_string()), tally.counts().map(|count| count.to_string()));
            writeln!(self.out, "{line}")?;
        }
        Ok(())
    }
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// A line each for resources, instructions and the descriptor.
fn details(change: &Change<'_>) -> [String; 3] {
    let shown = |figure: Option<u32>| figure.map_or("unknown".to_owned(), |figure| figure.to_string());
    let figures = change
        .figures
        .iter()
        .map(|it| format!("{} {} -> {}", it.measure.label, shown(it.old), shown(it.new)));
    let [old, new] = change.mixes;
    let growths =
        Class::ALL.map(|class| (class.name(), i64::from(new.count(class)) - i64::from(old.count(class))));
    let classes: Vec<_> =
        growths.iter().filter(|(_, by)| *by != 0).map(|(name, by)| format!("{name} {by:+}")).collect();
    let code = match (change.code_differs, classes.is_empty()) {
        (false, _) => String::new(),
        (true, true) if new.total() == 0 => "the code differs, and cannot be decoded".to_owned(),
        (true, true) => format!("instructions differ, with the same mix of {}", new.total()),
        (true, false) => format!("instructions {} -> {}: {}", old.total(), new.total(), classes.join(", ")),
    };
    let mut fields: Vec<_> =
        change.fields.iter().map(|(name, old, new)| format!("{name} {old} -> {new}")).collect();
    if fields.len() > MOST_FIELDS {
        fields[MOST_FIELDS - 1] = format!("and {} more fields", fields.len() + 1 - MOST_FIELDS);
        fields.truncate(MOST_FIELDS);
    }
    [Vec::from_iter(figures).join(", "), code, fields.join(", ")]
}

/// One array, with an object for each kernel that differs.
pub fn write_json(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let side = |kernel: &Snapshot, mix: Option<Mix>| {
        let mut side =
            json!({ "object": kernel.object.entry.to_string(), "code_bytes": kernel.resources.code_bytes });
        MEASURES.iter().for_each(|measure| side[measure.key] = (measure.of)(&kernel.resources).into());
        side["dynamic_stack"] = kernel.resources.dynamic_stack.into();
        if let Some(mix) = mix {
            side["instructions"] = mix.total().into();
            side["mix"] = Class::ALL.iter().map(|&class| (class.name(), mix.count(class))).collect();
        }
        side
    };
    let row = |status: &str, kernel: &Snapshot, old: Value, new: Value| {
        json!({
            "status": status, "name": kernel.name.demangled.text(), "mangled_name": kernel.name.mangled,
            "target": kernel.object.target.to_string(), "regressions": [], "old": old, "new": new,
        })
    };
    let changed = comparison.changes.iter().map(|change| {
        let [old, new] = change.mixes.map(Some);
        let mut row = row("changed", change.new, side(change.old, old), side(change.new, new));
        let worse = change.figures.iter().filter(|figure| figure.verdict == Verdict::Regressed);
        row["regressions"] = worse.map(|figure| figure.measure.key).collect();
        row["descriptor"] = change
            .fields
            .iter()
            .map(|(name, old, new)| json!({ "field": name, "old": old, "new": new }))
            .collect();
        row["code_differs"] = change.code_differs.into();
        row["changed_referents"] = change.changed_referents.clone().into();
        row["code_diff"] = Some(change.hunks.as_str()).filter(|hunks| !hunks.is_empty()).into();
        row
    });
    let added = comparison.added.iter().map(|it| row("added", it, Value::Null, side(it, None)));
    let removed = comparison.removed.iter().map(|it| row("removed", it, side(it, None), Value::Null));
    let mut out = BufWriter::new(out);
    for (index, row) in changed.chain(added).chain(removed).enumerate() {
        write!(out, "{}\n{}", if index == 0 { '[' } else { ',' }, printable_json(&row.to_string()))?;
    }
    out.write_all(if comparison.differs() { b"\n]\n" } else { b"[]\n" })?;
    out.flush()
}
