//! Each press's window, for the timeline.

use serde::Serialize;

use super::stage::Scene;
use crate::base::error::Result;
use crate::base::words::{grouped, list};
use crate::reports;
use crate::tools::window::{Change, WindowOptions, Windows};

#[derive(Debug, Serialize)]
pub(super) struct Measured {
    success: String,
    key: String,
    results: Vec<OnTargets>,
}

#[derive(Debug, Serialize)]
struct OnTargets {
    targets: String,
    failure: Option<String>,
    presses: Vec<Press>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Press {
    frame: u32,
    change: String,
    before: u32,
    after: u32,
    is_perfect: bool,
    text: String,
}

pub(super) fn measure(scene: &Scene) -> Result<Measured> {
    let windows = Windows::new(&scene.scenario, &scene.inputs(), &scene.targets, WindowOptions::default(), &|| true)?;
    let press = |change @ Change { when, action, window, .. }: &Change| Press {
        frame: when.frame,
        change: action.clone(),
        before: window.before,
        after: window.after,
        is_perfect: window.perfect,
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
        success: windows.success,
    })
}
