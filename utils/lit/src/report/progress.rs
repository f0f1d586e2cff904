//! What is printed as each test finishes.

use std::time::{Duration, Instant};

use super::{Console, Level, Messages, STARS};
use crate::options::{Coverage, Options};
use crate::run::Outcome;

const BAR_WIDTH: usize = 30;
const REDRAW_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Progress<'a> {
    console: &'a Console<'a>,
    options: &'a Options,
    total: usize,
    done: usize,
    failed: usize,
    /// When the bar was last drawn, if there is one.
    drawn: Option<Instant>,
}

impl<'a> Progress<'a> {
    pub fn start(
        console: &'a Console<'a>,
        options: &'a Options,
        total: usize,
        found: usize,
        workers: usize,
    ) -> Self {
        let of_found = if total == found { String::new() } else { format!(" of {found}") };
        console.print(&format!("-- Testing: {total}{of_found} tests, {workers} workers --\n"));
        let mut progress = Self { console, options, total, done: 0, failed: 0, drawn: None };
        if console.is_terminal && (options.succinct || options.progress_bar) && !options.no_progress_bar {
            progress.draw();
        }
        progress
    }

    pub fn finished(&mut self, name: &str, outcome: &Outcome) {
        let failed = outcome.verdict.is_failure();
        self.done += 1;
        self.failed += usize::from(failed);
        let needed = if failed { Coverage::Failed } else { Coverage::All };
        let mut text = String::new();
        if self.options.shown_results() >= needed || outcome.update.is_some() {
            let attempts = outcome.attempts.map(|(made, most)| format!(", {made} of {most} attempts"));
            let (code, done, total) = (outcome.verdict.code(), self.done, self.total);
            text += &format!("{code}: {name} ({done} of {total}{})\n", attempts.unwrap_or_default());
        }
        if self.options.shown_output() >= needed {
            if failed {
                text += &format!("{STARS} TEST '{name}' FAILED {STARS}\n");
            }
            text += &format!("{}\n{STARS}\n", outcome.log);
        }
        text += outcome.update.as_deref().unwrap_or_default();
        if !text.is_empty() {
            self.console.print(&text);
        }
        for (place, message) in &outcome.warnings {
            self.console.diagnose_at(Level::Warning, place, message);
        }
        if self.drawn.is_some_and(|drawn| drawn.elapsed() >= REDRAW_INTERVAL) {
            self.draw();
        }
    }

    fn draw(&mut self) {
        let Self { total, done, failed, .. } = *self;
        let bar = "=".repeat(BAR_WIDTH * done / total.max(1));
        let failed = if failed == 0 { String::new() } else { format!(", {failed} failed") };
        self.console.set_status(format!(
            "{:3}% [{bar:-<BAR_WIDTH$}] {done} of {total}{failed}",
            100 * done / total.max(1)
        ));
        self.drawn = Some(Instant::now());
    }
}
