//! Runs the same inputs on several targets, and explains each place where they part.

pub(crate) mod hit;
pub(crate) mod suite;
pub(crate) mod watch;

use std::sync::Arc;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::geometry::{Point, RoomPos};
use crate::formats::strat::Expectation;
use crate::game::Rules;
use crate::game::keys::{Inputs, Keys};
use crate::game::outcome::Outcome;
use crate::game::physics::{Physics, Switch};
use crate::game::target::Target;
use crate::pixel::collide::Collider;
use crate::tools::diff::hit::{Blame, Hit};
use crate::tools::diff::watch::{ClosestCall, Tunnel, Watcher};
use crate::tools::replay::{Passed, Run};
use crate::tools::scenario::{Provenance, Scenario};

/// How one set of inputs fares on each target.
#[derive(Debug, Clone, Serialize)]
pub struct Diff {
    pub(crate) same: bool,
    pub(crate) same_outcome: bool,
    pub(crate) results: Vec<Verdict>,
    pub(crate) partings: Vec<Parting>,
    /// The start room, with its name.
    pub(crate) start: String,
    pub(crate) inputs: Inputs,
    #[serde(flatten)]
    pub(crate) provenance: Provenance,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Verdict {
    pub target: Target,
    pub outcome: Outcome,
    pub frame: u32,
    pub room: RoomPos,
    pub at: Point,
    pub cause: Option<String>,
    pub hit: Option<Hit>,
    pub closest_call: Option<ClosestCall>,
    pub passed: Vec<Passed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tunnels: Option<Vec<Tunnel>>,
    /// What the strat expected, if the run did otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_instead: Option<Expectation>,
}

/// The first frame on which two groups of targets, alike until then, are not.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Parting {
    pub frame: u32,
    /// If a hit parts them, the first group is the one that died.
    pub groups: [Vec<Target>; 2],
    #[serde(flatten)]
    pub cause: Cause,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "cause", rename_all = "lowercase")]
pub(crate) enum Cause {
    Pixels {
        hit: Box<Hit>,
        pixel: Option<Box<Blame>>,
        #[serde(skip)]
        survivor: Arc<Collider>,
    },
    Physics {
        difference: String,
        switches: Vec<SwitchUse>,
    },
    /// The sheets are cut differently, and one lacks a cell.
    Sheet {
        difference: String,
    },
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SwitchUse {
    pub name: &'static str,
    pub effect: &'static str,
    pub commit: &'static str,
    /// The index of the group that has it.
    pub on_in_group: usize,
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
        self.partings.first().map(|parting| parting.frame)
    }

    pub(crate) fn new(scenario: &Scenario, inputs: &Inputs, targets: &[Target], finds_tunnels: bool) -> Result<Self> {
        let mut provenance = scenario.provenance(targets)?;
        let rulesets: Vec<Rules> = targets.iter().map(|target| scenario.rules(target)).collect::<Result<_>>()?;
        let mut runs: Vec<Run> = rulesets.iter().map(|rules| Run::new(scenario, rules)).collect::<Result<_>>()?;
        let start = runs.first().map_or(String::new(), |run| scenario.level.describe_room(run.state.world.scene.room));
        let mut watchers: Vec<Watcher> = rulesets.iter().map(|rules| Watcher::new(rules, finds_tunnels)).collect();
        let mut groups: Vec<Vec<usize>> = vec![(0..targets.len()).collect()];
        let mut partings = Vec::new();

        for (played, &keys) in inputs.frames().iter().enumerate() {
            let mut any_played = false;
            for (index, (run, watcher)) in runs.iter_mut().zip(&mut watchers).enumerate() {
                watcher.begin_frame(run.frame + 1, &run.state);
                if run.advance(&rulesets[index], keys, watcher) {
                    any_played = true;
                    run.doubt(&rulesets[index], &targets[index]).into_iter().for_each(|doubt| provenance.warn(doubt));
                }
            }
            if !any_played {
                break;
            }
            let sides =
                Sides { scenario, targets, rulesets: &rulesets, runs: &runs, keys: &inputs.frames()[..=played] };
            partings.extend(sides.split(&mut groups)?);
        }

        let verdict = |(((target, rules), run), watcher): (((&Target, &Rules), &Run), Watcher)| Verdict {
            target: target.clone(),
            outcome: run.outcome(),
            frame: run.frame,
            room: run.state.world.scene.room,
            at: run.state.player.at,
            cause: run.cause(rules),
            hit: run.death.and_then(|(_, death)| Hit::new(rules, death, run.step.cell)),
            closest_call: watcher.closest.filter(|_| run.death.is_none()),
            passed: run.passed_events(rules),
            tunnels: finds_tunnels.then_some(watcher.tunnels),
            expected_instead: None,
        };
        let results: Vec<Verdict> = targets.iter().zip(&rulesets).zip(&runs).zip(watchers).map(verdict).collect();
        let same_outcome = results.windows(2).all(|pair| pair[0].outcome == pair[1].outcome);
        Ok(Self {
            same: partings.is_empty(),
            same_outcome,
            results,
            partings,
            start,
            inputs: inputs.clone(),
            provenance,
        })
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
        let exactly = |result: &Verdict| Expectation {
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

/// The first thing that a player could see differ between two runs, as a name and its two values.
fn difference((a, a_course): (&Run, &Rules), (b, b_course): (&Run, &Rules)) -> Option<(&'static str, [String; 2])> {
    fn compare<T: PartialEq>(
        name: &'static str,
        values: [T; 2],
        show: impl Fn(T) -> String,
    ) -> Option<(&'static str, [String; 2])> {
        (values[0] != values[1]).then(|| (name, values.map(show)))
    }
    let runs = [a, b];
    let players = runs.map(|run| &run.state.player);
    let either = |yes: &'static str, no: &'static str| move |is: bool| if is { yes } else { no }.to_owned();
    let places = |run: &'_ Run, rules: &'_ Rules| {
        rules.enemies(&run.state.world).map(|(_, at, _)| at.to_string()).collect::<Vec<_>>().join(" ")
    };
    let same_enemies = || {
        a_course.enemies(&a.state.world).map(|enemy| enemy.1).eq(b_course.enemies(&b.state.world).map(|enemy| enemy.1))
    };
    compare("the room is", runs.map(|run| run.state.world.scene.room), |room| room.to_string())
        .or_else(|| compare("the player is at", players.map(|player| player.at), |at| at.to_string()))
        .or_else(|| compare("the player is", players.map(|player| player.is_dead()), either("dead", "alive")))
        .or_else(|| compare("gravity pulls", players.map(|player| player.flipped), either("up", "down")))
        .or_else(|| {
            compare("the player's velocity is", players.map(|player| (player.vx, player.vy)), |(x, y)| {
                format!("{x},{y}")
            })
        })
        .or_else(|| compare("the player collides as cell", runs.map(|run| run.step.cell), |cell| cell.to_string()))
        .or_else(|| compare("the run", runs.map(|run| run.stop.is_some()), either("leaves the model", "goes on")))
        .or_else(|| (!same_enemies()).then(|| ("the enemies are at", [places(a, a_course), places(b, b_course)])))
}

/// All the runs, just after a frame.
struct Sides<'a> {
    scenario: &'a Scenario,
    targets: &'a [Target],
    rulesets: &'a [Rules],
    runs: &'a [Run],
    /// The keys so far.
    keys: &'a [Keys],
}

impl Sides<'_> {
    fn side(&self, index: usize) -> (&Run, &Rules) {
        (&self.runs[index], &self.rulesets[index])
    }

    /// Splits every group whose members no longer agree.
    fn split(&self, groups: &mut Vec<Vec<usize>>) -> Result<Vec<Parting>> {
        let mut partings = Vec::new();
        let mut next = 0;
        while let Some(group) = groups.get_mut(next) {
            next += 1;
            let Some(&first) = group.first() else { continue };
            let agrees_with = |a: usize, b: usize| difference(self.side(a), self.side(b)).is_none();
            let leavers: Vec<usize> = group.extract_if(1.., |&mut other| !agrees_with(first, other)).collect();
            if let Some(&leader) = leavers.first() {
                // Leavers who differ among themselves are split on their own turn.
                let alike: Vec<usize> = leavers.iter().copied().filter(|&other| agrees_with(leader, other)).collect();
                partings.push(self.explain([group, &alike])?);
                groups.push(leavers);
            }
        }
        Ok(partings)
    }

    fn explain(&self, mut groups: [&[usize]; 2]) -> Result<Parting> {
        if self.runs[groups[1][0]].step.death.is_some() && self.runs[groups[0][0]].step.death.is_none() {
            groups.swap(0, 1);
        }
        // The clearest explanation comes from the two members that are most alike.
        let pairs = groups[0].iter().flat_map(|&a| groups[1].iter().map(move |&b| (a, b)));
        let distance = |&(a, b): &(usize, usize)| self.rulesets[a].physics.differences(self.rulesets[b].physics).len();
        let (a, b) = pairs.min_by_key(distance).expect("groups are never empty");
        let ((run, rules), survivor) = (self.side(a), self.rulesets[b].collider.clone());
        let (what, [ours, theirs]) = difference(self.side(a), self.side(b)).unwrap_or_default();
        let difference = format!("{what} {ours} on {}, and {theirs} on {}", self.targets[a], self.targets[b]);

        let cause = if !self.plays_as(b, rules.physics)? {
            let switch_use = |switch: Switch| SwitchUse {
                name: switch.name(),
                effect: switch.effect(),
                commit: switch.commit(),
                on_in_group: usize::from(!rules.physics.has(switch)),
            };
            Cause::Physics {
                difference,
                switches: self.needed_switches(rules.physics, b)?.into_iter().map(switch_use).collect(),
            }
        } else if let Some(hit) = run.step.death.and_then(|death| Hit::new(rules, death, run.step.cell)) {
            Cause::Pixels { pixel: hit.blame(&survivor).map(Box::new), hit: Box::new(hit), survivor }
        } else {
            Cause::Sheet { difference }
        };
        let groups = groups.map(|group| group.iter().map(|&index| self.targets[index].clone()).collect());
        Ok(Parting { frame: self.keys.len() as u32, groups, cause })
    }

    /// Whether the target at `index` would have reached the same state under other physics.
    fn plays_as(&self, index: usize, physics: Physics) -> Result<bool> {
        let rules = self.rulesets[index].with_physics(physics);
        let mut run = Run::new(self.scenario, &rules)?;
        run.finish(&rules, self.keys);
        Ok(run.frame == self.runs[index].frame && difference((&run, &rules), self.side(index)).is_none())
    }

    /// The switches that must change for `physics` to play as the target at `index`: all that differ, less each
    /// that makes no difference to this run.
    fn needed_switches(&self, physics: Physics, index: usize) -> Result<Vec<Switch>> {
        let mut nearest = self.rulesets[index].physics;
        for switch in physics.differences(nearest) {
            if self.plays_as(index, nearest.toggled(switch))? {
                nearest = nearest.toggled(switch);
            }
        }
        Ok(physics.differences(nearest))
    }
}
