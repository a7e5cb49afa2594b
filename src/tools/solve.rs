//! The fastest route on each target.

use serde::Serialize;

use crate::base::error::{Result, bail};
use crate::base::geometry::RoomPos;
use crate::game::Rules;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::thing::Thing;
use crate::game::target::Target;
use crate::search::budget::{Budget, Progress, Statistics, Stop};
use crate::search::problem::{Hands, Prize, Problem};
use crate::search::{self};
use crate::tools::replay::Run;
use crate::tools::scenario::{Provenance, Scenario};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Optimal,
    /// Proved, within the frame bound and the rooms given.
    Impossible,
    /// A route that is not proved best.
    Found,
    Undecided,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Solution {
    pub target: Target,
    pub verdict: Verdict,
    pub frames: Option<u32>,
    pub inputs: Option<Inputs>,
    /// No route is shorter.
    pub lower_bound: u32,
    /// The verdict holds for the routes that avoid these.
    pub assumes: Vec<String>,
    pub stopped_by: Option<Stop>,
    /// Left out of JSON, so that it is the same on every run.
    #[serde(skip)]
    pub statistics: Statistics,
    #[serde(skip)]
    pub doubts: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Solutions {
    pub results: Vec<Solution>,
    pub start: String,
    pub goal: String,
    pub max_frames: u32,
    pub within: Vec<RoomPos>,
    pub allows_deaths: bool,
    #[serde(flatten)]
    pub hands: Hands,
    #[serde(flatten)]
    pub provenance: Provenance,
}

pub(crate) struct Solver<'a> {
    pub scenario: &'a Scenario,
    pub problem: &'a Problem,
    pub opening: &'a [Keys],
    pub budget: Budget,
    pub progress: &'a Progress,
}

impl Solver<'_> {
    /// Calls `announce` before each search. Targets that play alike share one.
    pub fn solve_all(&self, targets: &[Target], mut announce: impl FnMut(&Target)) -> Result<Solutions> {
        let (scenario, problem) = (self.scenario, self.problem);
        self.check_goal()?;
        let mut provenance = scenario.provenance(targets)?;
        let (mut results, mut rulesets, mut start): (Vec<Solution>, Vec<Rules>, _) =
            (Vec::new(), Vec::new(), String::new());
        for target in targets {
            let rules = scenario.rules(target)?;
            start = scenario.level.describe_room(scenario.begin(&rules)?.world.scene.room);
            let solution = match rulesets.iter().position(|known| known.plays_as(&rules)) {
                Some(twin) => {
                    Solution { target: target.clone(), statistics: Statistics::default(), ..results[twin].clone() }
                }
                None => {
                    announce(target);
                    self.solve(target)?
                }
            };
            solution.doubts.iter().for_each(|doubt| provenance.warn(doubt.clone()));
            results.push(solution);
            rulesets.push(rules);
        }
        let Problem { goal, within, max_frames, allows_deaths, hands } = problem.clone();
        Ok(Solutions { results, start, goal: goal.to_string(), max_frames, within, allows_deaths, hands, provenance })
    }

    fn check_goal(&self) -> Result<()> {
        let goal = self.problem.goal;
        let has = |test: fn(&Thing) -> bool| {
            self.scenario.level.room(goal.room).is_some_and(|room| room.things.iter().any(test))
        };
        match goal.touching {
            Some(Prize::Trinket) if !has(|thing| matches!(thing, Thing::Trinket { .. })) => {
                bail!("room {} has no trinket", goal.room)
            }
            Some(Prize::Checkpoint) if !has(|thing| matches!(thing, Thing::Checkpoint { .. })) => {
                bail!("room {} has no checkpoint", goal.room)
            }
            _ => Ok(()),
        }
    }

    /// Plays `keys` in the plain simulator, and returns the frame on which they first meet the goal.
    fn replay(
        &self,
        rules: &Rules,
        target: &Target,
        keys: &[Keys],
        doubts: &mut Vec<String>,
    ) -> Result<(Run, Option<u32>)> {
        let mut run = Run::new(self.scenario, rules)?;
        run.keep_going = self.problem.allows_deaths;
        let has_arrived = |run: &Run| self.problem.goal.is_met(&run.state.world, &run.state.player, &run.step);
        for &keys in keys {
            if has_arrived(&run) || !run.advance(rules, keys, &mut ()) {
                break;
            }
            doubts.extend(run.doubt(rules, target).filter(|doubt| !doubts.contains(doubt)));
        }
        let arrival = has_arrived(&run).then_some(run.frame);
        Ok((run, arrival))
    }

    pub fn solve(&self, target: &Target) -> Result<Solution> {
        let (problem, plain) = (self.problem, self.scenario.rules(target)?);
        let mut doubts = Vec::new();
        let (opened, arrival) = self.replay(&plain, target, self.opening, &mut doubts)?;
        let mut solution = Solution {
            target: target.clone(),
            verdict: Verdict::Impossible,
            frames: None,
            inputs: None,
            lower_bound: problem.max_frames + 1,
            assumes: Vec::new(),
            stopped_by: None,
            statistics: Statistics::default(),
            doubts: Vec::new(),
        };
        let mut route =
            arrival.filter(|&frame| frame <= problem.max_frames).map(|frame| self.opening[..frame as usize].to_vec());
        if let Some(frame) = arrival {
            solution.lower_bound = frame;
        } else if let Some(event) = opened.stop.or_else(|| plain.dead_end(&opened.state.world)) {
            (solution.verdict, solution.lower_bound, solution.assumes) =
                (Verdict::Undecided, opened.frame, vec![plain.describe(event)]);
        } else if let (Some((frame, _)), false) = (opened.death, problem.allows_deaths) {
            doubts.push(format!("on {target} the opening inputs already die, on frame {frame}"));
        } else {
            let mut rules = plain.with_physics(plain.physics);
            (rules.ignores_events, rules.keeps_checkpoints) = (self.scenario.ignore_events, problem.allows_deaths);
            let answer = search::shortest(&rules, &opened.state, self.opening, problem, self.budget, self.progress);
            route = answer.route.map(|route| [self.opening, &route].concat());
            solution.assumes = answer.avoided.into_iter().map(|event| rules.describe(event)).collect();
            (solution.lower_bound, solution.stopped_by, solution.statistics) =
                (answer.lower_bound, answer.stop, answer.statistics);
            solution.verdict = if answer.stop.is_some() { Verdict::Undecided } else { Verdict::Impossible };
        }

        if let Some(route) = route {
            let frames = route.len() as u32;
            let (run, arrival) = self.replay(&plain, target, &route, &mut doubts)?;
            let inputs: Inputs = route.into_iter().collect();
            if arrival != Some(frames) {
                bail!("the route found for {target} does not replay to the goal, which is a bug in v6hit: {inputs}");
            }
            doubts.extend(
                run.passed_events(&plain)
                    .into_iter()
                    .map(|passed| format!("the route passes {}, as if it were not there", passed.event)),
            );
            solution.verdict = if solution.lower_bound >= frames { Verdict::Optimal } else { Verdict::Found };
            (solution.frames, solution.inputs) = (Some(frames), Some(inputs));
        }
        Ok(Solution { doubts, ..solution })
    }
}
