//! The lists that end a run, or replace it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::STARS;
use crate::decode;
use crate::discovery::Test;
use crate::options::Options;
use crate::run::{Outcome, Verdict};
use crate::script::Script;

const SLOWEST_SHOWN: usize = 20;
const HISTOGRAM_WIDTH: usize = 40;

pub(crate) fn summary(results: &[(Test, Outcome)], seconds: f64, options: &Options) -> String {
    let mut groups: BTreeMap<Verdict, Vec<&Test>> = BTreeMap::new();
    for (test, outcome) in results {
        groups.entry(outcome.verdict).or_default().push(test);
    }
    let mut text = if options.time_tests { times(results) } else { String::new() };
    for (verdict, tests) in groups.iter().filter(|(verdict, _)| options.lists(**verdict)) {
        text += &format!("{STARS}\n{} Tests ({}):\n", verdict.label(), tests.len());
        text.extend(tests.iter().map(|test| format!("  {}\n", test.name())));
        text += "\n";
    }
    if (options.quiet || options.terse_summary) && !options.no_terse_summary {
        groups.retain(|verdict, _| verdict.is_failure());
    } else {
        text += &format!("\nTesting Time: {seconds:.2}s\n");
    }
    text += &format!("\nTotal Discovered Tests: {}\n", results.len());
    let label_width = groups.keys().map(|verdict| verdict.label().len()).max().unwrap_or(0);
    let count_width = groups.values().map(|tests| tests.len().to_string().len()).max().unwrap_or(0);
    for (verdict, tests) in &groups {
        let share = 100.0 * tests.len() as f64 / results.len() as f64;
        text += &format!("  {:label_width$}: {:count_width$} ({share:.2}%)\n", verdict.label(), tests.len());
    }
    text
}

fn times(results: &[(Test, Outcome)]) -> String {
    let mut timed: Vec<_> =
        results.iter().map(|(test, outcome)| (outcome.seconds, test)).filter(|t| t.0 > 0.0).collect();
    timed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(slowest, _)) = timed.first() else { return String::new() };
    let rule = "-".repeat(74);
    let mut text = format!("Slowest Tests:\n{rule}\n");
    text.extend(
        timed.iter().take(SLOWEST_SHOWN).map(|(seconds, test)| format!("{seconds:.2}s: {}\n", test.name())),
    );
    text += &format!(
        "\nTests Times:\n{rule}\n[{:^17}] :: [{:^HISTOGRAM_WIDTH$}] :: [Count]\n{rule}\n",
        "Range", "Percentage"
    );
    let mut steps = (-3..6).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    let step = steps.find(|step| slowest / step < 15.0).unwrap_or(slowest);
    for row in (0..=(slowest / step) as usize).rev() {
        let count = timed.iter().filter(|(seconds, _)| (seconds / step) as usize == row).count();
        let bar = "*".repeat(HISTOGRAM_WIDTH * count / timed.len());
        let (from, to, all) = (row as f64 * step, (row + 1) as f64 * step, timed.len());
        let width = all.to_string().len();
        text += &format!("[{from:7.3}s,{to:7.3}s) :: [{bar:HISTOGRAM_WIDTH$}] :: [{count:width$}/{all}]\n");
    }
    text + &rule + "\n"
}

/// The answer to `--show-suites`, `--show-tests` and `--show-used-features`.
pub(crate) fn inventory(tests: &[Test], options: &Options) -> String {
    let mut text = String::new();
    if options.show_suites {
        text += "-- Test Suites --\n";
        for members in tests.chunk_by(|a, b| Arc::ptr_eq(&a.suite, &b.suite)) {
            let suite = &members[0].suite;
            let features = Vec::from_iter(suite.config.features.iter().cloned()).join(" ");
            let substitutions = suite.config.substitutions.iter().map(|(from, to)| format!("{from} => {to}"));
            let substitutions = Vec::from_iter(substitutions).join(&format!("\n{:29}", ""));
            text += &format!("  {} - {} tests\n", suite.name, members.len());
            text += &format!("    Source Root: {}\n", suite.source_root.display());
            text += &format!("    Exec Root  : {}\n", suite.exec_root.display());
            text += &format!(
                "    Available Features: {features}\n    Available Substitutions: {substitutions}\n"
            );
        }
    }
    if options.show_tests {
        text += "-- Available Tests --\n";
        text.extend(tests.iter().map(|test| format!("  {}\n", test.name())));
    }
    if options.show_used_features {
        let script = |test: &Test| {
            Script::parse(&decode(&std::fs::read(test.suite.source_root.join(&test.path)).ok()?)).ok()
        };
        let features: BTreeSet<_> =
            tests.iter().filter_map(script).flat_map(|script| script.features()).collect();
        text += &(Vec::from_iter(features).join(" ") + "\n");
    }
    text
}
