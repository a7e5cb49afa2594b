//! The smallest change that makes a strat work on every target at once.
//!
//! An edit changes, adds or removes the keys of one frame. The search tries every strat with one edit, then every one
//! with two, and so on, on all the targets side by side. It skips only a state that it has had at the same point of the
//! strat with no more edits, so when it finds nothing within some number of edits, nothing is there.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::base::error::{Result, bail};
use crate::base::words::grouped_by;
use crate::game::keys::{Inputs, Keys};
use crate::game::player::Player;
use crate::game::target::Target;
use crate::game::world::World;
use crate::game::{LoadedLevel, State};
use crate::search::core::budget::Stop;
use crate::search::core::hands::combinations;
use crate::search::core::problem::{Goal, Problem, Status};
use crate::tools::plan::Success;
use crate::tools::scenario::{Provenance, Scenario};
use crate::tools::solve::solution::Verdict;

/// About what one state costs to remember, for each target.
const STATE_BYTES: usize = 160;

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
    /// The number of the frame that it plays next.
    fn next_frame(&self) -> u32 {
        let count = |action| self.edits.iter().filter(|edit| edit.1 == action).count();
        (self.used + 1 + count(Action::Add) - count(Action::Remove)) as u32
    }
}

struct Porter<'a> {
    rulesets: &'a [&'a LoadedLevel],
    problem: Problem,
    /// The strat, and then its last keys for as long as arriving still counts.
    frames: Vec<Keys>,
    has_goal: bool,
    worlds: Vec<Arc<World>>,
    numbers: FxHashMap<Arc<World>, u32>,
    scratch: State,
    seen: FxHashSet<(usize, Arc<[Side]>)>,
    bytes: usize,
    avoided: Vec<String>,
}

impl Porter<'_> {
    fn side(&mut self) -> Side {
        let number = self.numbers.get(&self.scratch.world).copied().unwrap_or_else(|| {
            self.bytes += self.scratch.world.bytes() + STATE_BYTES;
            self.worlds.push(Arc::new(self.scratch.world.clone()));
            *self.numbers.entry(self.worlds[self.worlds.len() - 1].clone()).or_insert(self.worlds.len() as u32 - 1)
        });
        Some((number, self.scratch.player.pack()))
    }

    /// `None` if the frame fails on some target.
    fn play(&mut self, from: &Node, keys: Keys) -> Option<Arc<[Side]>> {
        let (rulesets, frame) = (self.rulesets, from.next_frame());
        let play_side = |(side, loaded): (&Side, &&LoadedLevel)| {
            let Some((world, player)) = *side else { return Some(None) };
            self.scratch.world.clone_from(&self.worlds[world as usize]);
            self.scratch.player = Player::unpack(player);
            let step = loaded.step_on(frame, &mut self.scratch, keys);
            match self.problem.judge(loaded, &self.scratch.world, &self.scratch.player, &step, &mut 0) {
                Status::Arrives => Some(None),
                Status::GoesOn => Some(self.side()),
                Status::Ends => None,
                Status::Avoids(event) => {
                    self.avoided.extend(Some(loaded.describe(event)).filter(|name| !self.avoided.contains(name)));
                    None
                }
            }
        };
        from.sides.iter().zip(rulesets).map(play_side).collect()
    }

    /// Plays the strat on from a node, and adds each new one to `found`. Says whether it succeeds.
    fn run_out(&mut self, mut node: Node, found: &mut Vec<Node>) -> bool {
        while self.seen.insert((node.used, node.sides.clone())) {
            self.bytes += STATE_BYTES * node.sides.len();
            let Some(&keys) = self.frames.get(node.used).filter(|_| node.sides.iter().any(Option::is_some)) else {
                return !self.has_goal || node.sides.iter().all(Option::is_none);
            };
            found.push(node.clone());
            let Some(sides) = self.play(&node, keys) else { break };
            node = Node { used: node.used + 1, sides, ..node };
        }
        false
    }

    /// A node that succeeds with one more edit than `from`.
    fn edit(&mut self, from: &Node, all_keys: Keys, found: &mut Vec<Node>) -> Option<Node> {
        let played: Vec<_> = combinations(all_keys).filter_map(|keys| Some((keys, self.play(from, keys)?))).collect();
        let actions = [Action::Change, Action::Add].into_iter();
        let edits = actions.flat_map(|action| played.iter().map(move |(keys, sides)| (action, *keys, sides.clone())));
        let nodes =
            edits.chain([(Action::Remove, self.frames[from.used], from.sides.clone())]).map(|(action, keys, sides)| {
                let edits = from.edits.iter().copied().chain([(from.used, action, keys)]).collect();
                Node { used: from.used + usize::from(action != Action::Add), sides, edits }
            });
        nodes.collect::<Vec<_>>().into_iter().find(|node| self.run_out(node.clone(), found))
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
    pub stop: &'a dyn Fn() -> Option<Stop>,
}

impl Port {
    pub fn new(scenario: &Scenario, inputs: &Inputs, targets: &[Target], options: PortOptions) -> Result<Self> {
        let PortOptions { mut success, max_edits, most_bytes, stop } = options;
        let mut rulesets: Vec<LoadedLevel> =
            targets.iter().map(|target| scenario.loaded(target)).collect::<Result<_>>()?;
        success = success.implied(scenario, inputs, &rulesets)?;
        rulesets.iter_mut().for_each(|loaded| loaded.ignores_events = scenario.ignore_events);
        let mut frames = inputs.frames().to_vec();
        frames.resize(frames.len() + success.goal.map_or(0, |_| success.grace as usize), frames[frames.len() - 1]);
        let problem =
            Problem { allows_deaths: scenario.keep_going, ..Problem::new(success.goal.unwrap_or(Goal::Finish)) };
        // The frame on which the keys succeed on a target, if they do.
        let arrival = |loaded: &LoadedLevel, keys: &[Keys]| -> Result<Option<usize>> {
            let (frames, status) =
                crate::search::core::problem::Cursor::begin(loaded, &problem, scenario.begin(loaded)?)
                    .0
                    .follow(loaded, &problem, keys);
            Ok((status == Status::Arrives || (status == Status::GoesOn && success.goal.is_none())).then_some(frames))
        };
        let arrivals: Vec<_> = rulesets.iter().map(|loaded| arrival(loaded, &frames)).collect::<Result<_>>()?;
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

        let alike = grouped_by(rulesets.iter().map(|loaded| (loaded, ())), |a, b| a.plays_as(b));
        let distinct: Vec<&LoadedLevel> = alike.into_iter().map(|(loaded, _)| loaded).collect();
        let (worlds, numbers, seen, avoided) = Default::default();
        let (scratch, has_goal) = (scenario.begin(distinct[0])?, success.goal.is_some());
        let mut porter = Porter {
            rulesets: &distinct,
            problem: problem.clone(),
            frames: frames.clone(),
            has_goal,
            worlds,
            numbers,
            scratch,
            seen,
            bytes: 0,
            avoided,
        };
        let first_side = |loaded: &&LoadedLevel| {
            porter.scratch = scenario.begin(loaded)?;
            Ok(porter.side())
        };
        let start =
            Node { used: 0, sides: distinct.iter().map(first_side).collect::<Result<_>>()?, edits: Arc::default() };
        let (mut level, mut lower_bound, mut stopped_by) = (Vec::new(), 0, None);
        let mut winner = porter.run_out(start.clone(), &mut level).then_some(start);
        let all_keys = inputs.frames().iter().fold(Keys::LEFT | Keys::RIGHT | Keys::FLIP, |all, &keys| all | keys);
        while winner.is_none() && stopped_by.is_none() && lower_bound <= max_edits {
            lower_bound += 1;
            // Late edits first, since a strat most often fails for what it did just before.
            for node in std::mem::take(&mut level).iter().rev().filter(|_| lower_bound <= max_edits) {
                stopped_by = stop().or((porter.bytes > most_bytes).then_some(Stop::Memory));
                winner = stopped_by.is_none().then(|| porter.edit(node, all_keys, &mut level)).flatten();
                if winner.is_some() || stopped_by.is_some() {
                    break;
                }
            }
        }

        let (mut ported, mut edits) = (None, Vec::new());
        if let Some(winner) = &winner {
            let (keys, mut last) = (edited(&frames, &winner.edits), 0);
            for loaded in &rulesets {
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
            assumes: porter.avoided,
            stopped_by,
            provenance: scenario.provenance(targets)?,
        })
    }
}
