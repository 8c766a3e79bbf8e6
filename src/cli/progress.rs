//! Progress on standard error, shown only on a terminal and only for work that takes a while.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::verify;

const QUIET_AT_FIRST: Duration = Duration::from_millis(250);

pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    pub fn of_runs(runs: u64) -> Self {
        Self::new(
            Some(runs),
            "{bar:32} {human_pos} of {human_len} runs, {eta} to go",
        )
    }

    pub fn of_search() -> Self {
        Self::new(None, "{spinner} {human_pos} states, {msg}, {elapsed}")
    }

    fn new(length: Option<u64>, template: &str) -> Self {
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden())
                .with_style(style),
            started: Instant::now(),
        }
    }

    pub fn advance(&self, count: u64) {
        self.show_if_slow();
        self.bar.inc(count);
    }

    pub fn show(&self, search: verify::Progress) {
        self.show_if_slow();
        let waiting = HumanCount(search.waiting);
        self.bar.set_message(format!(
            "{waiting} still to try, {} steps deep",
            search.depth
        ));
        self.bar.set_position(search.states);
    }

    fn show_if_slow(&self) {
        if self.bar.is_hidden() && self.started.elapsed() > QUIET_AT_FIRST {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
