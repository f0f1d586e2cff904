//! One run of lit, from its arguments to its exit status.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use gfxobj_tool::{Context, Status, Tool, parse_args};

use crate::config::Host;
use crate::discovery::{Discovered, Test, discover};
use crate::options::{Coverage, Options};
use crate::report::{self, Console, Level, Messages, Progress};
use crate::run::{Event, Expectation, Job, Outcome, Settings, Verdict, run_all};
use crate::selection::{History, select};
use crate::{file_error, system};

const TESTS_FAILED: Status = 1;
const TROUBLE: Status = 2;

/// The Python parser and interpreter recurse as deeply as a config nests.
pub(crate) const CONFIG_STACK: usize = 256 << 20;

/// Variables that stand in for an option that is not given.
const OPTION_VARIABLES: [(&str, &str); 7] = [
    ("LIT_FILTER", "--filter"),
    ("LIT_FILTER_OUT", "--filter-out"),
    ("LIT_XFAIL", "--xfail"),
    ("LIT_XFAIL_NOT", "--xfail-not"),
    ("LIT_NUM_SHARDS", "--num-shards"),
    ("LIT_RUN_SHARD", "--run-shard"),
    ("LIT_MAX_WORKERS", "--workers"),
];

struct Session<'a> {
    options: &'a Options,
    environment: &'a BTreeMap<String, String>,
    console: &'a Console<'a>,
    tools: &'a [Tool],
}

pub(crate) fn run(args: &[OsString], context: &mut Context<'_>, tools: &[Tool]) -> Status {
    let text = |text: OsString| text.to_string_lossy().into_owned();
    let environment: BTreeMap<_, _> =
        context.env.to_map().into_iter().map(|(name, value)| (text(name), text(value))).collect();
    let Some(extra) = environment.get("LIT_OPTS").map_or(Some(Vec::new()), |words| shlex::split(words))
    else {
        let _ = writeln!(context.stderr, "lit: error: LIT_OPTS: a quote is not closed");
        return TROUBLE;
    };
    let defaults = OPTION_VARIABLES.iter().filter_map(|(name, flag)| {
        environment.get(*name).filter(|value| !value.is_empty()).map(|value| format!("{flag}={value}").into())
    });
    let (program, given) = args.split_at(args.len().min(1));
    let args: Vec<OsString> = (program.iter().cloned().chain(defaults))
        .chain(given.iter().cloned().chain(extra.into_iter().map(Into::into)))
        .collect();
    let options: Options = match parse_args(&args, context, TROUBLE) {
        Ok(options) => options,
        Err(status) => return status,
    };
    let cwd = context.resolve(".");
    let console = Console::new(context, &options);
    let session = Session { options: &options, environment: &environment, console: &console, tools };
    session.run(&cwd).unwrap_or_else(|message| {
        console.print_error(&format!("lit: {message}\n"));
        TROUBLE
    })
}

impl Session<'_> {
    fn run(&self, cwd: &Path) -> Result<Status, String> {
        let Self { options, console, .. } = *self;
        let error = |message: String| format!("error: {message}");
        let cwd = std::path::absolute(cwd).map_err(file_error(cwd)).map_err(error)?;
        let temporary =
            self.environment.get("TMPDIR").map_or_else(|| "/tmp".into(), |folder| cwd.join(folder));
        let scratch = tempfile::Builder::new().prefix("lit-tmp-").tempdir_in(&temporary);
        let scratch = scratch.map_err(file_error(&temporary)).map_err(error)?;

        let Discovered { tests, timeout } = self.discover(&cwd, scratch.path())?;
        if tests.is_empty() {
            return Err(error("did not discover any tests for provided path(s)".into()));
        }
        if options.show_suites || options.show_tests || options.show_used_features {
            console.print(&report::inventory(&tests, options));
            return Ok(0);
        }
        let history = History::read(&tests);
        let chosen = select(&tests, options, &history, console).map_err(error)?;

        let start = Instant::now();
        let results = self.execute(tests, &chosen, options.timeout.unwrap_or(timeout));
        let seconds = start.elapsed().as_secs_f64();
        if !options.skip_test_time_recording && !options.no_execute {
            history.write(&results);
        }
        console.print(&report::summary(&results, seconds, options));
        report::write_files(&results, seconds, options, &cwd).map_err(error)?;
        console.print_counts();
        let failed = results.iter().any(|(_, outcome)| outcome.verdict.is_failure());
        Ok(if console.had_errors() {
            TROUBLE
        } else if failed && !options.ignore_fail {
            TESTS_FAILED
        } else {
            0
        })
    }

    fn discover(&self, cwd: &Path, scratch: &Path) -> Result<Discovered, String> {
        let work = || {
            let host = Host::new(self.options, cwd, self.environment, self.console, self.tools);
            discover(self.options, host, scratch).map_err(|error| error.to_string())
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(CONFIG_STACK).spawn_scoped(scope, work);
            let thread = thread.map_err(|error| format!("error: cannot start a thread: {error}"))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn execute(&self, tests: Vec<Test>, chosen: &[usize], timeout: usize) -> Vec<(Test, Outcome)> {
        let Self { options, console, .. } = *self;
        let settings = Settings {
            timeout: (timeout > 0).then(|| Duration::from_secs(timeout as u64)),
            retries: options.max_retries_per_test,
            strict: options.strict,
            update: options.update_tests,
            no_execute: options.no_execute,
            exclude_expected_failures: options.exclude_xfail,
            log_passes: options.shown_output() == Coverage::All || options.output.is_some(),
        };
        let jobs: Vec<_> = chosen.iter().map(|&position| self.job(&tests[position], settings)).collect();
        let workers = options.workers.map_or_else(system::processors, usize::from).min(jobs.len());
        let mut results: Vec<_> =
            tests.into_iter().map(|test| (test, Outcome::new(Verdict::Excluded, ""))).collect();
        chosen.iter().for_each(|&position| results[position].1.verdict = Verdict::Skipped);

        let mut progress = Progress::start(console, options, chosen.len(), results.len(), workers);
        let (start, mut failures) = (Instant::now(), 0);
        run_all(&jobs, workers, &mut |event| match event {
            Event::Slow(job, time) => {
                console
                    .diagnose(Level::Note, &format!("{} has run for {} s", jobs[job].name, time.as_secs()));
                true
            }
            Event::Finished(job, outcome) => {
                progress.finished(&jobs[job].name, &outcome);
                failures += usize::from(outcome.verdict.is_failure());
                results[chosen[job]].1 = outcome;
                let limit = if options.max_failures.is_some_and(|most| failures >= most.get()) {
                    "maximum number of test failures"
                } else if options.max_time.is_some_and(|most| start.elapsed().as_secs() >= most) {
                    "timeout"
                } else {
                    return true;
                };
                console.print_error(&format!("warning: reached {limit}, skipping remaining tests\n"));
                false
            }
        });
        console.set_status(String::new());
        results
    }

    fn job(&self, test: &Test, settings: Settings) -> Job {
        let name = test.name();
        let names = |list: &Option<String>| {
            list.iter().flat_map(|list| list.split(';')).any(|item| item == name || item == test.path)
        };
        let expectation = match (names(&self.options.xfail_not), names(&self.options.xfail)) {
            (true, _) => Expectation::Pass,
            (_, true) => Expectation::Failure,
            _ => Expectation::AsWritten,
        };
        let (source, exec_path) =
            (test.suite.source_root.join(&test.path), test.suite.exec_root.join(&test.path));
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Job {
            name,
            source: text(&source),
            exec_path: text(&exec_path),
            config: test.config.clone(),
            expectation,
            settings,
        }
    }
}
