//! Ctrl-C, time limits, and a line of progress on a terminal.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::error::{Error, Result};
use crate::search::core::budget::Stop;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Says when work must end: at a time limit, or on the first Ctrl-C. A second one ends the process.
pub(super) struct Deadline {
    pub started: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        // Without a handler Ctrl-C still ends the process, only with no answer.
        let _ = ctrlc::set_handler(|| {
            if IS_INTERRUPTED.swap(true, Relaxed) {
                std::process::exit(130);
            }
        });
        Self { started: Instant::now(), limit }
    }

    pub fn stop(&self) -> Option<Stop> {
        IS_INTERRUPTED
            .load(Relaxed)
            .then_some(Stop::Interrupt)
            .or((self.started.elapsed() >= self.limit).then_some(Stop::Time))
    }
}

/// A spinner with a message. Nothing is drawn unless standard error is a terminal, and it is cleared when dropped.
pub(super) fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(150));
    bar
}

pub(super) fn seconds(text: &str) -> Result<Duration> {
    text.trim_end_matches('s')
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| Error::new("expected a number of seconds"))
}

/// A bar for work that can be counted. Nothing is drawn unless standard error is a terminal.
pub(super) fn counter(what: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos} of {len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_message(what)
}
