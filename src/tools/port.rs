//! The smallest change that makes a strat work on every target at once.
//!
//! An edit changes, adds or removes the keys of one frame. The search tries every strat with one edit, then every one
//! with two, and so on, on all the targets side by side. It skips only a state that it has had at the same point of the
//! strat with no more edits, so when it finds nothing within some number of edits, nothing is there.
//!
//! It does not use the solver's frontier, whose states are of one target and go in order of frames.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::base::error::{Result, bail};
use crate::base::parallel;
use crate::base::words::grouped_by;
use crate::game::keys::{Inputs, Keys};
use crate::game::player::Player;
use crate::game::target::Target;
use crate::game::world::World;
use crate::game::{LoadedLevel, State};
use crate::search::core::budget::{Budget, Lease, Stop};
use crate::search::core::hands::combinations;
use crate::search::core::problem::{Cursor, Goal, Problem, Status};
use crate::tools::plan::Success;
use crate::tools::scenario::{Provenance, Scenario};
use crate::tools::solve::solution::Verdict;

/// About what one state costs to remember, for each target.
const STATE_BYTES: usize = 160;
/// The jobs that go side by side, and the nodes that each edits. Neither depends on the threads, so the answer does not.
const JOBS: usize = 8;
const NODES_IN_A_JOB: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Change,
    /// Before that frame.
    Add,
    Remove,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Edit {
    /// The frame of the strat as it was given, from 1.
    pub frame: u32,
    pub action: Action,
    pub keys: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Port {
    pub targets: Vec<Target>,
    pub success: String,
    /// The targets on which the strat fails as it is.
    pub fails_on: Vec<Target>,
    /// `optimal` when no fewer edits work, and `impossible` when none up to `max_edits` do.
    pub verdict: Verdict,
    pub edits: Vec<Edit>,
    pub inputs: Option<Inputs>,
    /// No fewer edits work.
    pub lower_bound: u32,
    pub max_edits: u32,
    pub assumes: Vec<String>,
    pub stopped_by: Option<Stop>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// The world's number and the player on one target. `None` once it has reached the goal.
type Side = Option<(u32, u128)>;

#[derive(Clone)]
struct Node {
    /// The frames of the strat that have been used up.
    used: usize,
    sides: Arc<[Side]>,
    edits: Arc<[(usize, Action, Keys)]>,
}

impl Node {
    fn key(&self) -> (usize, Arc<[Side]>) {
        (self.used, self.sides.clone())
    }

    /// The number of the frame that it plays next.
    fn next_frame(&self) -> u32 {
        let count = |action| self.edits.iter().filter(|edit| edit.1 == action).count();
        (self.used + 1 + count(Action::Add) - count(Action::Remove)) as u32
    }
}

/// What the jobs of one search share.
struct Porter<'a> {
    levels: Vec<&'a LoadedLevel>,
    problem: &'a Problem,
    /// The strat, and then its last keys for as long as arriving still counts.
    frames: &'a [Keys],
    has_goal: bool,
    worlds: boxcar::Vec<Arc<World>>,
    numbers: RwLock<FxHashMap<Arc<World>, u32>>,
    /// The nodes of the jobs that have ended.
    seen: FxHashSet<(usize, Arc<[Side]>)>,
    avoided: BTreeSet<String>,
    memory: Lease,
}

impl Porter<'_> {
    fn side(&self, State { world, player }: &State) -> Side {
        let known = self.numbers.read().unwrap_or_else(PoisonError::into_inner).get(world).copied();
        let number = known.unwrap_or_else(|| {
            let world = Arc::new(world.clone());
            self.memory.add(world.bytes() + STATE_BYTES);
            let mut numbers = self.numbers.write().unwrap_or_else(PoisonError::into_inner);
            *numbers.entry(world.clone()).or_insert_with(|| self.worlds.push(world) as u32)
        });
        Some((number, player.pack()))
    }

    /// A node that succeeds, or why it stopped, or `None` if there is none within `max_edits`. No fewer edits work than
    /// the number that comes with it.
    fn search(
        &mut self,
        starts: &[State],
        (all_keys, max_edits): (Keys, u32),
        stop: impl Fn() -> Option<Stop> + Sync,
    ) -> (Option<Result<Node, Stop>>, u32) {
        let start = Node { used: 0, sides: starts.iter().map(|it| self.side(it)).collect(), edits: Arc::default() };
        let (mut to_edit, mut found, mut edits) = (vec![start], Vec::new(), 0);
        while edits <= max_edits {
            // Late edits first, since a strat most often fails for what it did just before.
            let batch = to_edit.split_off(to_edit.len().saturating_sub(JOBS * NODES_IN_A_JOB));
            let jobs = parallel::map(batch.rchunks(NODES_IN_A_JOB), |nodes| {
                let (seen, found, avoided) = Default::default();
                let mut job = Job { scratch: starts[0].clone(), seen, found, avoided };
                let outcome = nodes.iter().rev().find_map(|node| match edits {
                    0 => job.run_out(self, node.clone()).then(|| Ok(node.clone())),
                    _ => stop().map(Err).or_else(|| job.edit(self, node, all_keys).map(Ok)),
                });
                (job, outcome)
            });
            for (mut job, outcome) in jobs {
                self.avoided.append(&mut job.avoided);
                found.extend(job.found.into_iter().filter(|node| self.seen.insert(node.key())));
                if outcome.is_some() {
                    return (outcome, edits);
                }
            }
            if to_edit.is_empty() {
                (to_edit, edits) = (std::mem::take(&mut found), edits + 1);
            }
        }
        (None, edits)
    }
}

/// What one thread has found.
struct Job {
    scratch: State,
    seen: FxHashSet<(usize, Arc<[Side]>)>,
    found: Vec<Node>,
    avoided: BTreeSet<String>,
}

impl Job {
    /// `None` if the frame fails on some target.
    fn play(&mut self, porter: &Porter, from: &Node, keys: Keys) -> Option<Arc<[Side]>> {
        let (Self { scratch, avoided, .. }, frame) = (self, from.next_frame());
        let play_side = |(side, loaded): (&Side, &&LoadedLevel)| {
            let Some((world, player)) = *side else { return Some(None) };
            scratch.world.clone_from(&porter.worlds[world as usize]);
            scratch.player = Player::unpack(player);
            let step = loaded.step_on(frame, scratch, keys);
            match porter.problem.judge(loaded, &scratch.world, &scratch.player, &step, &mut 0) {
                Status::Arrives => Some(None),
                Status::GoesOn => Some(porter.side(scratch)),
                Status::Ends => None,
                Status::Avoids(event) => {
                    avoided.insert(loaded.describe(event));
                    None
                }
            }
        };
        from.sides.iter().zip(&porter.levels).map(play_side).collect()
    }

    /// Plays the strat on from a node, and keeps each new one. Says whether it succeeds.
    fn run_out(&mut self, porter: &Porter, mut node: Node) -> bool {
        while !porter.seen.contains(&node.key()) && self.seen.insert(node.key()) {
            let Some(&keys) = porter.frames.get(node.used).filter(|_| node.sides.iter().any(Option::is_some)) else {
                return !porter.has_goal || node.sides.iter().all(Option::is_none);
            };
            porter.memory.add(STATE_BYTES * node.sides.len());
            self.found.push(node.clone());
            let Some(sides) = self.play(porter, &node, keys) else { break };
            node = Node { used: node.used + 1, sides, ..node };
        }
        false
    }

    /// A node that succeeds with one more edit than `from`.
    fn edit(&mut self, porter: &Porter, from: &Node, all_keys: Keys) -> Option<Node> {
        let played: Vec<_> =
            combinations(all_keys).filter_map(|keys| Some((keys, self.play(porter, from, keys)?))).collect();
        let actions = [Action::Change, Action::Add].into_iter();
        let edits = actions.flat_map(|action| played.iter().map(move |(keys, sides)| (action, *keys, sides.clone())));
        let nodes = edits.chain([(Action::Remove, porter.frames[from.used], from.sides.clone())]).map(
            |(action, keys, sides)| {
                let edits = from.edits.iter().copied().chain([(from.used, action, keys)]).collect();
                Node { used: from.used + usize::from(action != Action::Add), sides, edits }
            },
        );
        { nodes }.find(|node| self.run_out(porter, node.clone()))
    }
}

fn edited(frames: &[Keys], edits: &[(usize, Action, Keys)]) -> Vec<Keys> {
    let mut frames = frames.to_vec();
    for &(at, action, keys) in edits.iter().rev() {
        frames.splice(at..at + usize::from(action != Action::Add), (action != Action::Remove).then_some(keys));
    }
    frames
}

pub(crate) struct PortOptions<'a> {
    pub success: Success,
    pub max_edits: u32,
    pub most_bytes: usize,
    /// Why to stop, if it is time to.
    pub stop: &'a (dyn Fn() -> Option<Stop> + Sync),
}

impl Port {
    pub fn new(scenario: &Scenario, inputs: &Inputs, targets: &[Target], options: PortOptions) -> Result<Self> {
        let PortOptions { mut success, max_edits, most_bytes, stop } = options;
        let mut loaded_levels: Vec<LoadedLevel> =
            targets.iter().map(|target| scenario.loaded(target)).collect::<Result<_>>()?;
        success = success.implied(scenario, inputs, &loaded_levels)?;
        loaded_levels.iter_mut().for_each(|loaded| loaded.ignores_events = scenario.ignore_events);
        let mut frames = inputs.frames().to_vec();
        frames.resize(frames.len() + success.goal.map_or(0, |_| success.grace as usize), frames[frames.len() - 1]);
        let problem =
            Problem { allows_deaths: scenario.keep_going, ..Problem::new(success.goal.unwrap_or(Goal::Finish)) };
        // The frame on which the keys succeed on a target, if they do.
        let arrival = |loaded: &LoadedLevel, keys: &[Keys]| -> Result<Option<usize>> {
            let (frames, status) =
                Cursor::begin(loaded, &problem, scenario.begin(loaded)?).0.follow(loaded, &problem, keys);
            Ok((status == Status::Arrives || (status == Status::GoesOn && success.goal.is_none())).then_some(frames))
        };
        let arrivals: Vec<_> = loaded_levels.iter().map(|loaded| arrival(loaded, &frames)).collect::<Result<_>>()?;
        let fails_on: Vec<Target> = targets
            .iter()
            .zip(arrivals)
            .filter(|(_, frame)| frame.is_none())
            .map(|(target, _)| target.clone())
            .collect();
        if fails_on.len() == targets.len() {
            bail!(
                "the strat works on none of these versions, so there is nothing to port; success is {}",
                success.describe()
            );
        }

        let alike = grouped_by(loaded_levels.iter().map(|loaded| (loaded, ())), |a, b| a.plays_as(b));
        let levels: Vec<&LoadedLevel> = alike.into_iter().map(|(loaded, _)| loaded).collect();
        let starts: Vec<State> = levels.iter().map(|loaded| scenario.begin(loaded)).collect::<Result<_>>()?;
        let (worlds, numbers, seen, avoided) = Default::default();
        let (budget, has_goal) = (Arc::new(Budget::new(most_bytes)), success.goal.is_some());
        let mut porter = Porter {
            levels,
            problem: &problem,
            frames: &frames,
            has_goal,
            worlds,
            numbers,
            seen,
            avoided,
            memory: budget.lease(),
        };
        let all_keys = inputs.frames().iter().fold(Keys::LEFT | Keys::RIGHT | Keys::FLIP, |all, &keys| all | keys);
        let stop = || stop().or((budget.spare_bytes() == 0).then_some(Stop::Memory));

        let (outcome, lower_bound) = porter.search(&starts, (all_keys, max_edits), stop);
        let (winner, stopped_by) = (outcome.clone().and_then(Result::ok), outcome.and_then(Result::err));

        let (mut ported, mut edits) = (None, Vec::new());
        if let Some(winner) = &winner {
            let (keys, mut last) = (edited(&frames, &winner.edits), 0);
            for loaded in &loaded_levels {
                let Some(frame) = arrival(loaded, &keys)? else {
                    bail!("the ported strat does not replay, which is a bug in v6hit")
                };
                last = last.max(frame);
            }
            ported = Some(keys[..last].iter().copied().collect());
            edits.extend(winner.edits.iter().map(|&(at, action, keys)| Edit {
                frame: at as u32 + 1,
                action,
                keys: keys.to_string(),
            }));
        }
        Ok(Self {
            targets: targets.to_vec(),
            success: success.describe(),
            fails_on,
            verdict: match (winner, stopped_by) {
                (Some(_), _) => Verdict::Optimal,
                (None, None) => Verdict::Impossible,
                (None, Some(_)) => Verdict::Undecided,
            },
            edits,
            inputs: ported,
            lower_bound,
            max_edits,
            assumes: porter.avoided.into_iter().collect(),
            stopped_by,
            provenance: scenario.provenance(targets)?,
        })
    }
}
