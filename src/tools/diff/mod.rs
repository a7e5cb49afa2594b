//! Runs the same inputs on several targets, and explains each place where they part.

pub(crate) mod divergence;
mod fate;
pub(crate) mod hit;
pub(crate) mod pixel_tests;
pub(crate) mod suite;
pub(crate) mod watch;

use std::collections::BTreeSet;

use serde::Serialize;

use self::divergence::{Divergence, Sides};
use self::fate::{Deaths, Fate};
use self::hit::Hit;
use self::pixel_tests::PixelTests;
use self::watch::{ClosestCall, Tunnel, Watcher};
use crate::base::error::Result;
use crate::base::geometry::{Point, RoomPos};
use crate::formats::strat::Expectation;
use crate::game::keys::Inputs;
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::tools::replay::{Passed, Run};
use crate::tools::scenario::{Provenance, Scenario};

/// How one set of inputs fares on each target.
#[derive(Debug, Clone, Serialize)]
pub struct Diff {
    pub(crate) same: bool,
    pub(crate) same_outcome: bool,
    pub(crate) results: Vec<Ending>,
    /// Why the runs end differently. Empty if they end alike.
    pub(crate) causes: Vec<Divergence>,
    /// Every place where they part, in order.
    #[serde(rename = "partings")]
    pub(crate) divergences: Vec<Divergence>,
    /// The start room, with its name.
    pub(crate) start: String,
    pub(crate) inputs: Inputs,
    #[serde(flatten)]
    pub(crate) provenance: Provenance,
}

/// How the run went on one target.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Ending {
    pub target: Target,
    pub outcome: Outcome,
    pub frame: u32,
    pub room: RoomPos,
    /// The room as a report names it.
    #[serde(skip)]
    pub room_label: String,
    pub at: Point,
    pub cause: Option<String>,
    /// The first death, if an enemy caused it.
    pub hit: Option<Hit>,
    /// The frame of each death.
    pub deaths: Vec<u32>,
    /// The frame from which every respawn ends in a death, whatever is pressed.
    pub death_loop_from: Option<u32>,
    pub closest_call: Option<ClosestCall>,
    /// What scripts and the story did.
    pub events: Vec<Passed>,
    /// What the pixel rule did in the Gravitron, and to the first intermission's companion.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pixel_tests: Vec<PixelTests>,
    pub passed: Vec<Passed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tunnels: Option<Vec<Tunnel>>,
    /// What the strat expected, if the run did otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_instead: Option<Expectation>,
}

/// Plays `inputs` on every target. Fails if the start or a sheet is bad.
pub fn diff(scenario: &Scenario, inputs: &Inputs, targets: &[Target]) -> Result<Diff> {
    Diff::new(scenario, inputs, targets, false)
}

impl Diff {
    /// Whether every target played the same, frame for frame.
    pub fn is_same(&self) -> bool {
        self.same
    }

    /// Each target's outcome, and the frame on which its run ended.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Target, Outcome, u32)> {
        self.results.iter().map(|result| (&result.target, result.outcome, result.frame))
    }

    /// The first frame on which any two targets differ.
    pub fn first_parting(&self) -> Option<u32> {
        self.divergences.first().map(|divergence| divergence.frame)
    }

    pub(crate) fn new(scenario: &Scenario, inputs: &Inputs, targets: &[Target], finds_tunnels: bool) -> Result<Self> {
        let mut provenance = scenario.provenance(targets)?;
        let loaded_levels = scenario.loaded_on_each(targets)?;
        let mut runs: Vec<Run> =
            loaded_levels.iter().map(|loaded| Run::new(scenario, loaded)).collect::<Result<_>>()?;
        let start = runs.first().map_or(String::new(), |run| scenario.level.describe_room(run.state.world.scene.room));
        let mut watchers: Vec<Watcher> =
            loaded_levels.iter().map(|loaded| Watcher::new(loaded, finds_tunnels)).collect();
        let mut groups: Vec<Vec<usize>> = vec![(0..targets.len()).collect()];
        let (mut divergences, mut deaths) = (Vec::new(), vec![Deaths::default(); targets.len()]);

        for (played, &keys) in inputs.frames().iter().enumerate() {
            let mut any_played = false;
            for (index, (run, watcher)) in runs.iter_mut().zip(&mut watchers).enumerate() {
                watcher.begin_frame(run.frame + 1, &run.state);
                if run.advance(&loaded_levels[index], keys, watcher) {
                    any_played = true;
                    deaths[index].note(run);
                    run.doubt(&loaded_levels[index], &targets[index])
                        .into_iter()
                        .for_each(|doubt| provenance.warn(doubt));
                }
            }
            if !any_played {
                break;
            }
            let sides = Sides {
                scenario,
                targets,
                loaded_levels: &loaded_levels,
                runs: &runs,
                keys: &inputs.frames()[..=played],
            };
            divergences.extend(sides.split(&mut groups)?);
        }

        let premises: BTreeSet<String> =
            loaded_levels.iter().flat_map(|loaded| loaded.premises(&scenario.start)).collect();
        provenance.notes.extend(premises.iter().map(|premise| format!("This assumes that {premise}.")));
        let ending = |(side, watcher): (usize, Watcher)| {
            let (loaded, run, deaths) = (&loaded_levels[side], &runs[side], &deaths[side]);
            Ending {
                target: targets[side].clone(),
                outcome: run.outcome(),
                frame: run.frame,
                room: run.state.world.scene.room,
                room_label: scenario.level.describe_room(run.state.world.scene.room),
                at: run.state.player.at,
                cause: run.cause(loaded),
                hit: run.death.and_then(|(_, death)| Hit::new(loaded, death, run.companion_died)),
                deaths: deaths.frames.clone(),
                death_loop_from: deaths.loop_start(loaded),
                closest_call: watcher.closest.filter(|_| run.death.is_none()),
                events: run
                    .notes
                    .iter()
                    .map(|(frame, note)| Passed { frame: *frame, event: note.text.clone() })
                    .collect(),
                pixel_tests: watcher.pixel_tests.into_iter().map(|tests| tests.counted(&loaded.collider)).collect(),
                passed: run.passed_events(loaded),
                tunnels: finds_tunnels.then_some(watcher.tunnels),
                expected_instead: None,
            }
        };
        let results: Vec<Ending> = watchers.into_iter().enumerate().map(ending).collect();
        let fates: Vec<Fate> =
            (0..targets.len()).map(|side| Fate::of(&runs[side], &loaded_levels[side], &deaths[side])).collect();
        let sides = Sides { scenario, targets, loaded_levels: &loaded_levels, runs: &runs, keys: inputs.frames() };
        let same_outcome = results.windows(2).all(|pair| pair[0].outcome == pair[1].outcome);
        Ok(Self {
            same: divergences.is_empty(),
            same_outcome,
            results,
            causes: fate::explain(&sides, &fates)?,
            divergences,
            start,
            inputs: inputs.clone(),
            provenance,
        })
    }

    /// The divergences that do not decide how a run ends.
    pub(crate) fn drift(&self) -> impl Iterator<Item = &Divergence> {
        self.divergences.iter().filter(|divergence| !self.causes.iter().any(|cause| cause.has_cause_of(divergence)))
    }

    /// The causes of different endings, and then the drift.
    pub(crate) fn explained(&self) -> impl Iterator<Item = &Divergence> {
        self.causes.iter().chain(self.drift())
    }

    /// Marks the results that are not what a strat expects.
    pub(crate) fn hold_to(&mut self, expectations: &[Expectation]) {
        for result in &mut self.results {
            let is_unmet = |expected: &&Expectation| {
                expected.target == result.target
                    && (expected.outcome != result.outcome
                        || expected.frame.is_some_and(|frame| frame != result.frame)
                        || expected.room.is_some_and(|room| room != result.room))
            };
            result.expected_instead = expectations.iter().find(is_unmet).cloned();
        }
    }

    /// The expectations that these results meet exactly.
    pub(crate) fn as_expectations(&self) -> Vec<Expectation> {
        let exactly = |result: &Ending| Expectation {
            target: result.target.clone(),
            outcome: result.outcome,
            frame: Some(result.frame),
            room: Some(result.room),
        };
        self.results.iter().map(exactly).collect()
    }

    pub(crate) fn meets_expectations(&self) -> bool {
        self.results.iter().all(|result| result.expected_instead.is_none())
    }
}
