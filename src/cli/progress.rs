//! Ctrl-C, and a line of progress on a terminal.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::search::budget::Progress;

/// Progress that the first Ctrl-C cancels. A second one ends the process.
pub(super) fn interruptible() -> Arc<Progress> {
    let progress = Arc::new(Progress::default());
    let shared = progress.clone();
    // Without a handler Ctrl-C still ends the process, only with no answer.
    let _ = ctrlc::set_handler(move || {
        if shared.is_cancelled.swap(true, Relaxed) {
            std::process::exit(130);
        }
    });
    progress
}

/// Runs `work` while a spinner shows `status`. Nothing is drawn unless standard error is a terminal.
pub(super) fn watching<T>(status: impl Fn() -> String + Sync, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let bar = ProgressBar::new_spinner().with_style(
        ProgressStyle::with_template("{spinner} {elapsed} {prefix} {wide_msg}").expect("the template is valid"),
    );
    let (finished, finish) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        let (bar, status) = (&bar, &status);
        scope.spawn(move || {
            while finish.recv_timeout(Duration::from_millis(150)) == Err(mpsc::RecvTimeoutError::Timeout) {
                bar.set_message(status());
                bar.tick();
            }
        });
        let _finished = finished;
        work(bar)
    });
    bar.finish_and_clear();
    result
}

/// A bar for work that can be counted. Nothing is drawn unless standard error is a terminal.
pub(super) fn counter(what: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos} of {len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_message(what)
}
