use std::num::NonZero;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::report::Level;
use crate::run::Verdict;

/// Which tests something is shown for.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, ValueEnum)]
pub(crate) enum Coverage {
    Off,
    Failed,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Order {
    Lexical,
    Random,
    /// Those that failed last time, then the slowest
    Smart,
}

/// Run LLVM-style RUN-line tests
#[derive(Debug, Parser)]
#[command(
    name = "lit",
    version,
    after_help = "\
Examples:
  gfxobj lit -sv test                 Run a suite, and explain its failures
  gfxobj lit -a kernel.test           Run one file, which needs no config, and show each command

LIT_OPTS holds more options, which come after those given. The exit status is 1 if a test failed, and 2 if \
the tests could not be run."
)]
pub(crate) struct Options {
    /// Test files, and folders to search
    #[arg(required = true, value_name = "PATH")]
    pub inputs: Vec<PathBuf>,
    /// Run this many tests at once [default: one for each processor]
    #[arg(short = 'j', long = "workers", visible_alias = "threads", value_name = "N")]
    pub workers: Option<NonZero<usize>>,
    /// Set an entry of lit_config.params
    #[arg(short = 'D', long = "param", value_name = "NAME=VALUE")]
    pub parameters: Vec<String>,
    /// Look for NAME.cfg in place of lit.cfg
    #[arg(long, value_name = "NAME", default_value = "lit")]
    pub config_prefix: String,

    /// Print only failures and errors
    #[arg(short, long, help_heading = "Output")]
    pub quiet: bool,
    /// Print only failures, under a progress bar on a terminal
    #[arg(short, long, help_heading = "Output")]
    pub succinct: bool,
    /// Show the commands and output of each failure
    #[arg(short, long, alias = "echo-all-commands", help_heading = "Output")]
    pub verbose: bool,
    /// Show the commands and output of every test
    #[arg(short = 'a', long, help_heading = "Output")]
    pub show_all: bool,
    /// Whose commands and output to show
    #[arg(long, value_name = "TESTS", help_heading = "Output")]
    pub test_output: Option<Coverage>,
    /// Whose result lines to print
    #[arg(long, value_name = "TESTS", help_heading = "Output")]
    pub print_result_after: Option<Coverage>,
    /// The least serious messages to print
    #[arg(long, value_name = "LEVEL", help_heading = "Output")]
    pub diagnostic_level: Option<Level>,
    /// Count only failures in the summary
    #[arg(long, overrides_with = "no_terse_summary", help_heading = "Output")]
    pub terse_summary: bool,
    #[arg(long, hide = true)]
    pub no_terse_summary: bool,
    /// Show a progress bar on a terminal
    #[arg(long, overrides_with = "no_progress_bar", help_heading = "Output")]
    pub progress_bar: bool,
    #[arg(long, hide = true)]
    pub no_progress_bar: bool,
    /// List the unsupported tests; also --show-excluded, -skipped, -pass, -flakypass and -xfail
    #[arg(long, help_heading = "Output")]
    show_unsupported: bool,
    #[arg(long, hide = true)]
    show_excluded: bool,
    #[arg(long, hide = true)]
    show_skipped: bool,
    #[arg(long, hide = true)]
    show_pass: bool,
    #[arg(long, hide = true)]
    show_flakypass: bool,
    #[arg(long, hide = true)]
    show_xfail: bool,
    #[arg(long, hide = true)]
    show_xpass: bool,
    /// List the slowest tests, and a histogram of times
    #[arg(long, help_heading = "Output")]
    pub time_tests: bool,
    /// Write the results as JSON
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write the results as xUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub xunit_xml_output: Option<PathBuf>,
    /// Leave all but failures out of those files
    #[arg(long, help_heading = "Output")]
    pub report_failures_only: bool,

    /// Fail a test that has a dead check: a directive that FileCheck never reads
    #[arg(long, help_heading = "Running")]
    pub strict: bool,
    /// Rewrite the stale or missing CHECK lines of failing tests from the real output
    #[arg(long, help_heading = "Running")]
    pub update_tests: bool,
    /// Search this folder for tools, before PATH
    #[arg(long, value_name = "FOLDER", help_heading = "Running")]
    pub path: Vec<PathBuf>,
    /// Stop a test after this long; 0 is never
    #[arg(long, value_name = "SECONDS", help_heading = "Running")]
    pub timeout: Option<usize>,
    /// Start no more tests after this many failures
    #[arg(long, value_name = "N", help_heading = "Running")]
    pub max_failures: Option<NonZero<usize>>,
    /// Start no more tests after this long
    #[arg(long, value_name = "SECONDS", help_heading = "Running")]
    pub max_time: Option<u64>,
    /// Retry failing tests that set no limit of their own
    #[arg(long, value_name = "N", help_heading = "Running")]
    pub max_retries_per_test: Option<usize>,
    /// Read the tests but run no commands
    #[arg(long, help_heading = "Running")]
    pub no_execute: bool,
    /// Exit with 0 even if tests fail
    #[arg(long, help_heading = "Running")]
    pub ignore_fail: bool,
    /// Do not write .lit_test_times.txt, which --order=smart and --filter-failed read
    #[arg(long, help_heading = "Running")]
    pub skip_test_time_recording: bool,

    /// Run only tests whose names match [env: LIT_FILTER]
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    pub filter: Option<String>,
    /// Leave out tests whose names match [env: LIT_FILTER_OUT]
    #[arg(long, value_name = "REGEX", help_heading = "Selection")]
    pub filter_out: Option<String>,
    /// Run only tests that failed last time
    #[arg(long, help_heading = "Selection")]
    pub filter_failed: bool,
    /// Expect these tests to fail: names or paths within the suite, between semicolons [env: LIT_XFAIL]
    #[arg(long, value_name = "LIST", help_heading = "Selection")]
    pub xfail: Option<String>,
    /// Expect these tests to pass, whatever they say [env: LIT_XFAIL_NOT]
    #[arg(long, value_name = "LIST", help_heading = "Selection")]
    pub xfail_not: Option<String>,
    /// Do not run tests that are expected to fail
    #[arg(long, help_heading = "Selection")]
    pub exclude_xfail: bool,
    /// Divide the tests into this many parts [env: LIT_NUM_SHARDS]
    #[arg(long, value_name = "M", requires = "run_shard", help_heading = "Selection")]
    pub num_shards: Option<NonZero<usize>>,
    /// Run this part, counting from 1 [env: LIT_RUN_SHARD]
    #[arg(long, value_name = "N", requires = "num_shards", help_heading = "Selection")]
    pub run_shard: Option<NonZero<usize>>,
    /// Run at most this many tests
    #[arg(long, value_name = "N", help_heading = "Selection")]
    pub max_tests: Option<NonZero<usize>>,
    /// The order to start tests in
    #[arg(
        long,
        default_value = "smart",
        default_value_if("shuffle", "true", "random"),
        help_heading = "Selection"
    )]
    pub order: Order,
    #[arg(long, hide = true)]
    shuffle: bool,
    // These change nothing: the smart order is the default, and there is no more to tell.
    #[arg(short, long, hide = true)]
    incremental: bool,
    #[arg(long, hide = true)]
    debug: bool,
    /// Succeed when the filters leave no test
    #[arg(long, help_heading = "Selection")]
    pub allow_empty_runs: bool,
    /// List the tests and exit
    #[arg(long, help_heading = "Selection")]
    pub show_tests: bool,
    /// List the suites and exit
    #[arg(long, help_heading = "Selection")]
    pub show_suites: bool,
    /// List the features that tests name and exit
    #[arg(long, help_heading = "Selection")]
    pub show_used_features: bool,
}

impl Options {
    pub fn shown_output(&self) -> Coverage {
        let by_alias = if self.show_all {
            Coverage::All
        } else if self.verbose {
            Coverage::Failed
        } else {
            Coverage::Off
        };
        self.test_output.unwrap_or(by_alias).min(self.print_result_after.unwrap_or(Coverage::All))
    }

    pub fn shown_results(&self) -> Coverage {
        let by_alias = if self.quiet || self.succinct { Coverage::Failed } else { Coverage::All };
        self.print_result_after.unwrap_or(by_alias.max(self.shown_output()))
    }

    /// Whether the summary names the tests with this verdict.
    pub fn lists(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Excluded => self.show_excluded,
            Verdict::Skipped => self.show_skipped,
            Verdict::Unsupported => self.show_unsupported,
            Verdict::Pass => self.show_pass,
            Verdict::FlakyPass => self.show_flakypass,
            Verdict::ExpectedFailure => self.show_xfail,
            _ => true,
        }
    }
}
