//! Plays a draft on its versions, and shows any frame of it on demand.

use std::path::PathBuf;

use serde::Serialize;

use super::stage::Scene;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::grouped;
use crate::game::Rules;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::reports;
use crate::reports::page::footage::{Footage, Sprites, numbers};
use crate::reports::page::report::{Row, Sources};
use crate::reports::page::views::verdict_rows;
use crate::tools::diff::Diff;
use crate::tools::film::Shot;
use crate::tools::replay::Run;

/// The frames between two save states, and so the most that are played to go back by one.
const SAVE_INTERVAL: u32 = 256;

#[derive(Debug, Default, Serialize)]
pub(super) struct Played {
    setting: Option<Setting>,
    take: Option<Take>,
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
    flipped: bool,
    flip_mode: bool,
    keeps_going: bool,
}

#[derive(Debug, Serialize)]
struct Take {
    footage: Footage,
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
    let take = scene.and_then(Scene::playable).map_err(problem(false)).and_then(|scene| {
        let inputs = inputs.parse().map_err(problem(true))?;
        Take::new(&scene, inputs, projector).map_err(problem(false))
    });
    match take {
        Ok(take) => Played { setting, take: Some(take), problem: None },
        Err(problem) => Played { setting, take: None, problem: Some(problem) },
    }
}

impl Setting {
    fn of(Scene { strat, sheet, scenario, targets, edition }: &Scene) -> Self {
        let begun = targets.last().and_then(|target| scenario.begin(&scenario.rules(target).ok()?).ok());
        let named_room = strat.start.room.as_ref().and_then(|room| scenario.level.locate(room).ok());
        let own_room = scenario.level.start.map(|start| start.room);
        Self {
            title: if strat.title.is_empty() { &scenario.level.title } else { &strat.title }.clone(),
            level: strat.level.clone(),
            sprites: sheet.clone(),
            atlas: *edition,
            targets: targets.clone(),
            room: begun.as_ref().map(|state| state.world.scene.room).or(named_room).or(own_room),
            at: strat.start.at.or(begun.as_ref().map(|state| state.player.at)),
            flipped: strat.start.flipped,
            flip_mode: strat.start.flip_mode,
            keeps_going: strat.keep_going,
        }
    }
}

impl Take {
    fn new(Scene { scenario, targets, .. }: &Scene, inputs: Inputs, projector: &mut Projector) -> Result<Self> {
        let diff = Diff::new(scenario, &inputs, targets, false)?;
        // Versions share a screen when they never part, and collide by the same pixels.
        let looks = diff.results.iter().map(|result| {
            let (target, sheet) = (&result.target, scenario.sheet(&result.target, scenario.start.flip_mode)?);
            let sides: Vec<_> = diff
                .partings
                .iter()
                .map(|parting| parting.groups.each_ref().map(|side| side.contains(target)))
                .collect();
            let pixels = (&target.rule, sheet.name.clone(), sheet.grid(target.cut()));
            Ok(((sides, pixels, result.frame), target.clone()))
        });
        let (mut casts, mut screens) = (Vec::new(), Vec::new());
        for ((.., last), cast) in grouped(looks.collect::<Result<Vec<_>>>()?) {
            let rules = scenario.rules(&cast[0])?;
            // The diff has already said on which frame the run ends.
            let mut run = Run::new(scenario, &rules)?;
            run.keep_going = true;
            screens.push(Screen { rules, saves: vec![run.clone()], run, last });
            casts.push(cast);
        }
        let partings = diff.explained().map(|parting| Explained {
            frame: parting.frame,
            headline: reports::diff::headline(parting),
            why: reports::diff::explanation(parting).join(" "),
        });
        let headline = match (inputs.len(), &diff.results[..]) {
            (0, _) => "Type some inputs, or play it yourself.".into(),
            (_, [only]) => format!("On {} the run {} on frame {}.", only.target, only.outcome, only.frame),
            _ => reports::diff::summary(&diff).replace("target", "version"),
        };
        *projector = Projector { inputs, screens };
        Ok(Self {
            footage: Footage::of_diff(&diff, &casts, 0),
            headline,
            verdicts: if diff.inputs.len() == 0 { Vec::new() } else { verdict_rows(&diff) },
            partings: partings.collect(),
            sources: Sources::new(&diff.provenance, targets),
        })
    }
}

/// The run that was last played.
#[derive(Debug, Default)]
pub(super) struct Projector {
    inputs: Inputs,
    screens: Vec<Screen>,
}

#[derive(Debug)]
struct Screen {
    rules: Rules,
    run: Run,
    saves: Vec<Run>,
    last: u32,
}

#[derive(Debug, Serialize)]
pub(super) struct PackedShot {
    numbers: Vec<i16>,
    sprites: Sprites,
}

impl Projector {
    pub fn shots(&mut self, frame: u32) -> Vec<PackedShot> {
        let shot = |screen: &mut Screen| {
            screen.seek(frame.min(screen.last), &self.inputs);
            let mut sprites = Sprites::new();
            let numbers = numbers(&Shot::of(&screen.rules, &screen.run), &screen.rules.collider, &mut sprites);
            PackedShot { numbers, sprites }
        };
        self.screens.iter_mut().map(shot).collect()
    }
}

impl Screen {
    fn seek(&mut self, frame: u32, inputs: &Inputs) {
        let save = &self.saves[((frame / SAVE_INTERVAL) as usize).min(self.saves.len() - 1)];
        if !(save.frame..=frame).contains(&self.run.frame) {
            self.run = save.clone();
        }
        for &keys in &inputs.frames()[self.run.frame as usize..frame as usize] {
            self.run.advance(&self.rules, keys, &mut ());
            if self.run.frame == self.saves.len() as u32 * SAVE_INTERVAL {
                self.saves.push(self.run.clone());
            }
        }
    }
}
