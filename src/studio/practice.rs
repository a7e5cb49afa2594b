//! What the page shows of a practice.

use serde::Serialize;

use crate::base::words::count;
use crate::game::keys::{Inputs, Keys};
use crate::reports::page::report::Row;
use crate::reports::page::runs::PackedShot;
use crate::reports::window;
use crate::tools::practice::{Ending, Practice};
use crate::tools::window::Change;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Course {
    frames: usize,
    cues: Vec<Row>,
    begins_with_a_wait: bool,
    /// The route has a death in it.
    dies: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Attempt {
    frame: u32,
    /// The player's, and the ghost's.
    shots: [PackedShot; 2],
    ending: Option<Told>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Told {
    is_made: bool,
    text: String,
}

/// A row for each change that a person makes, with when to make it.
pub(super) fn cues(changes: &[Change]) -> Vec<Row> {
    let row = |change: &Change| match (change.when.frame, window::cue(change)) {
        (1, _) => Row::new("At the start", &change.action),
        (frame, cue) => {
            let cue = if cue.is_empty() { cue } else { format!(": {cue}") };
            Row::new(format!("Frame {frame}"), format!("{}{cue} ({})", change.action, window::width(change)))
        }
    };
    changes.iter().filter(|change| change.timed || change.when.frame == 1).map(row).collect()
}

pub(super) fn course(Practice { route, changes, deaths, .. }: &Practice) -> Course {
    Course {
        frames: route.len(),
        cues: cues(changes),
        begins_with_a_wait: route.first() == Some(&Keys::NONE),
        dies: *deaths > 0,
    }
}

pub(super) fn attempt(practice: &mut Practice, from: u32, inputs: &Inputs) -> Attempt {
    if from == 0 {
        practice.restart();
    }
    let ending = inputs.frames().iter().find_map(|&keys| practice.play(keys)).map(|ending| match ending {
        Ending::Made { frames } => {
            let (route, time) = (practice.route.len() as u32, count(frames, "frame"));
            let against = match frames.abs_diff(route) {
                0 => "level with".into(),
                by => format!("{by} {}", if frames < route { "ahead of" } else { "behind" }),
            };
            Told { is_made: true, text: format!("You made it, in {time}: {against} the ghost.") }
        }
        Ending::Missed { cause, advice } => Told { is_made: false, text: format!("{cause} {advice}") },
    });
    let shots = [&practice.attempt, &practice.ghost].map(|run| PackedShot::of(&practice.loaded, run));
    Attempt { frame: practice.attempt.frame, shots, ending }
}
