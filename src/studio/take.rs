//! What the page shows of a draft. Its footage comes at once, and the slower explanation after.

use std::path::PathBuf;

use serde::Serialize;

use super::projector::Projector;
use super::stage::Scene;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Point, RoomPos};
use crate::game::target::Target;
use crate::reports;
use crate::reports::page::footage::{Blame, Footage, blames};
use crate::reports::page::report::{Row, Sources};
use crate::reports::page::views::verdict_rows;
use crate::tools::diff::Diff;
use crate::tools::starts::Starts;

#[derive(Debug, Default, Serialize)]
pub(super) struct Played {
    setting: Option<Setting>,
    footage: Option<Footage>,
    problem: Option<Problem>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Setting {
    title: String,
    level: PathBuf,
    sprites: Option<PathBuf>,
    atlas: u32,
    targets: Vec<Target>,
    room: Option<RoomPos>,
    at: Option<Point>,
    starts: Starts,
    flipped: bool,
    flip_mode: bool,
    keeps_going: bool,
}

#[derive(Debug, Serialize)]
pub(super) struct Judgement {
    blames: Vec<Blame>,
    headline: String,
    verdicts: Vec<Row>,
    partings: Vec<Explained>,
    #[serde(flatten)]
    sources: Sources,
}

#[derive(Debug, Serialize)]
struct Explained {
    frame: u32,
    headline: String,
    why: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Problem {
    is_in_inputs: bool,
    message: String,
}

/// Says all that can be said: a level that lacks its sheet or its start still has a map.
pub(super) fn play(scene: Result<Scene>, inputs: &str, projector: &mut Projector) -> Played {
    let problem = |is_in_inputs| move |error: Error| Problem { is_in_inputs, message: error.to_string() };
    let setting = scene.as_ref().ok().map(Setting::of);
    let footage = scene.and_then(Scene::playable).map_err(problem(false)).and_then(|scene| {
        let inputs = inputs.parse().map_err(problem(true))?;
        projector.load(&scene, inputs).map_err(problem(false))
    });
    match footage {
        Ok(footage) => Played { setting, footage: Some(footage), problem: None },
        Err(problem) => Played { setting, footage: None, problem: Some(problem) },
    }
}

impl Setting {
    fn of(Scene { strat, sheet, scenario, targets, edition }: &Scene) -> Self {
        let begun = targets.last().and_then(|target| scenario.begin(&scenario.rules(target).ok()?).ok());
        let named_room = strat.start.room.as_ref().and_then(|room| scenario.level.locate(room).ok());
        let own_room = scenario.level.start.map(|start| start.room);
        let room = begun.as_ref().map(|state| state.world.scene.room).or(named_room).or(own_room);
        Self {
            starts: Starts::of(&scenario.level, &strat.start, room),
            title: if strat.title.is_empty() { &scenario.level.title } else { &strat.title }.clone(),
            level: strat.level.clone(),
            sprites: sheet.clone(),
            atlas: *edition,
            targets: targets.clone(),
            room,
            at: strat.start.at.or(begun.as_ref().map(|state| state.player.at)),
            flipped: strat.start.flipped,
            flip_mode: strat.start.flip_mode,
            keeps_going: strat.keep_going,
        }
    }
}

pub(super) fn judge(scene: &Scene) -> Result<Judgement> {
    let diff = Diff::new(&scene.scenario, &scene.inputs(), &scene.targets, false)?;
    let partings = diff.explained().map(|parting| Explained {
        frame: parting.frame,
        headline: reports::diff::headline(parting),
        why: reports::diff::explanation(parting).join(" "),
    });
    let (headline, verdicts) = match (diff.inputs.len(), &diff.results[..]) {
        (0, _) => ("Type some inputs, or play it yourself.".into(), Vec::new()),
        (_, [only]) => (format!("On {}: {} on frame {}.", only.target, only.outcome, only.frame), verdict_rows(&diff)),
        _ => (reports::diff::summary(&diff).replace("target", "version"), verdict_rows(&diff)),
    };
    let sources = Sources::new(&diff.provenance, &scene.targets);
    Ok(Judgement { blames: blames(&diff), headline, verdicts, partings: partings.collect(), sources })
}
