//! Which tests run, and in what order.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};

use gfxobj_tool::OutputFile;

use crate::discovery::Test;
use crate::options::{Options, Order};
use crate::pattern;
use crate::report::{Console, Level, Messages};
use crate::run::Outcome;

const TIMES_FILE: &str = ".lit_test_times.txt";

/// Each suite's last times in seconds, negative for a failure, as LLVM's lit records them.
pub(crate) struct History(HashMap<PathBuf, BTreeMap<String, f64>>);

impl History {
    pub fn read(tests: &[Test]) -> Self {
        let read = |root: &Path| {
            let text = std::fs::read_to_string(root.join(TIMES_FILE)).unwrap_or_default();
            let entries = text.lines().filter_map(|line| line.split_once(' '));
            entries.filter_map(|(time, path)| Some((path.to_owned(), time.parse().ok()?))).collect()
        };
        let mut suites = HashMap::new();
        for test in tests {
            suites.entry(test.suite.exec_root.clone()).or_insert_with_key(|root| read(root));
        }
        Self(suites)
    }

    fn time(&self, test: &Test) -> Option<f64> {
        self.0.get(&test.suite.exec_root)?.get(&test.path).copied()
    }

    fn failed(&self, test: &Test) -> bool {
        self.time(test).is_some_and(f64::is_sign_negative)
    }

    /// The record only orders later runs, so a folder that cannot take it is no error.
    pub fn write(mut self, results: &[(Test, Outcome)]) {
        for (test, outcome) in results.iter().filter(|(_, outcome)| outcome.seconds > 0.0) {
            let time = if outcome.verdict.is_failure() { -outcome.seconds } else { outcome.seconds };
            self.0.entry(test.suite.exec_root.clone()).or_default().insert(test.path.clone(), time);
        }
        for (root, times) in &self.0 {
            let text: String = times.iter().map(|(path, time)| format!("{time:e} {path}\n")).collect();
            let _ = OutputFile::create(&root.join(TIMES_FILE))
                .and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.commit()));
        }
    }
}

/// The positions in `tests` of those to run, in order.
pub(crate) fn select(
    tests: &[Test],
    options: &Options,
    history: &History,
    console: &Console<'_>,
) -> Result<Vec<usize>, String> {
    let filter = options.filter.as_ref().map(|filter| pattern::compile(filter)).transpose()?;
    let filter_out = options.filter_out.as_ref().map(|filter| pattern::compile(filter)).transpose()?;
    let wanted = |test: &Test| {
        filter.as_ref().is_none_or(|filter| pattern::matches(filter, &test.name()))
            && !filter_out.as_ref().is_some_and(|filter| pattern::matches(filter, &test.name()))
            && (!options.filter_failed || history.failed(test))
    };
    let mut chosen: Vec<_> = (0..tests.len()).filter(|&position| wanted(&tests[position])).collect();
    if chosen.is_empty() && !options.allow_empty_runs {
        let advice = "Use '--allow-empty-runs' to suppress this error.";
        return Err(format!("filter did not match any tests (of {} discovered).  {advice}", tests.len()));
    }
    // Shards are cut before ordering, so that machines with different histories agree on them.
    if let (Some(shards), Some(shard)) = (options.num_shards, options.run_shard) {
        if shard > shards {
            return Err("--run-shard must be between 1 and --num-shards (inclusive)".into());
        }
        let all = chosen.len();
        chosen = chosen.into_iter().skip(shard.get() - 1).step_by(shards.get()).collect();
        console.diagnose(
            Level::Note,
            &format!("Selecting shard {shard}/{shards} = size {}/{all}", chosen.len()),
        );
    }
    match options.order {
        Order::Lexical => {}
        Order::Random => fastrand::shuffle(&mut chosen),
        Order::Smart => chosen.sort_by_cached_key(|&position| {
            let microseconds = history.time(&tests[position]).map_or(0, |time| (time.abs() * 1e6) as u64);
            std::cmp::Reverse((history.failed(&tests[position]), microseconds))
        }),
    }
    chosen.truncate(options.max_tests.map_or(usize::MAX, usize::from));
    Ok(chosen)
}
