//! Each press's window, for the timeline.

use super::Host;
use crate::base::words::without_flags;
use serde::Serialize;

use super::setup::Setup;
use crate::base::error::Result;
use crate::base::words::{grouped, list};
use crate::reports;
use crate::tools::window::{Change, WindowOptions, Windows};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Measured {
    success: String,
    key: String,
    results: Vec<OnTargets>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct OnTargets {
    targets: String,
    failure: Option<String>,
    presses: Vec<Press>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Press {
    frame: u32,
    change: String,
    before: u32,
    after: u32,
    is_perfect: bool,
    text: String,
    cue: String,
    /// The letters of the keys that go down or up.
    keys: String,
}

pub(super) fn measure(setup: &Setup, host: &dyn Host) -> Result<Measured> {
    let windows =
        Windows::new(&setup.scenario, &setup.inputs(), &setup.targets, WindowOptions::default(), &|| host.is_wanted())?;
    let press = |change @ Change { when, action, window, from, to, .. }: &Change| Press {
        frame: when.frame,
        change: action.clone(),
        before: window.before,
        after: window.after,
        is_perfect: window.perfect,
        cue: reports::window::cue(change),
        keys: from.chars().chain(to.chars()).filter(|&key| from.contains(key) != to.contains(key)).collect(),
        text: format!("{}: {}", reports::window::range(window), reports::window::width(change)),
    };
    let results = windows.results.iter().map(|result| {
        ((result.failure.clone(), result.changes.iter().map(press).collect::<Vec<_>>()), result.target.short_name())
    });
    let results = grouped(results).into_iter();
    Ok(Measured {
        results: results
            .map(|((failure, presses), names)| OnTargets { targets: list(names), failure, presses })
            .collect(),
        key: reports::window::key(&windows),
        success: without_flags(&windows.success),
    })
}
