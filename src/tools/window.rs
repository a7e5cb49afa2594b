//! How early or late each part of a strat can be, and still succeed.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::geometry::Point;
use crate::base::parallel;
use crate::game::Rules;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::Start;
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::search::problem::Goal;
use crate::tools::replay::Run;
use crate::tools::scenario::{Provenance, Scenario};

/// Why a window ends where it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Edge {
    /// One step further fails.
    Fails,
    /// One step further meets something that is not modelled.
    Unmodelled,
    /// There is no step further: the inputs, a neighbouring press or the room's age are in the way.
    NoRoom,
    /// No step further was tried.
    Untried,
}

/// How many steps in a row succeed in each direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Window {
    /// Earlier, further left, higher, or a younger room.
    pub before: u32,
    pub after: u32,
    pub edges: [Edge; 2],
    /// No other frame or pixel works.
    pub perfect: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Change {
    /// The first frame with the new keys.
    pub frame: u32,
    pub from: String,
    pub to: String,
    #[serde(flatten)]
    pub window: Window,
}

#[derive(Debug, Serialize)]
pub(crate) struct TargetWindows {
    pub target: Target,
    /// Why the strat fails as given. There are no windows then.
    pub failure: Option<String>,
    #[serde(skip)]
    pub is_unmodelled: bool,
    pub changes: Vec<Change>,
    pub start_x: Option<Window>,
    pub start_y: Option<Window>,
    pub phase: Option<Window>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Windows {
    /// What counts as success.
    pub success: String,
    pub reach: u32,
    pub results: Vec<TargetWindows>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct WindowOptions {
    /// Without one, success is to end as the strat does.
    pub goal: Option<Goal>,
    /// The most steps to try each way.
    pub reach: u32,
    /// The frames past the end of the inputs in which arriving still counts, with the last keys held.
    pub grace: u32,
}

/// The inputs with the change at index `at` moved by `by` frames, from index `first` on.
fn shifted(frames: &[Keys], at: usize, by: isize, first: usize) -> Option<Vec<Keys>> {
    let moved = at.checked_add_signed(by).filter(|&moved| moved < frames.len())?;
    let (old, new) = (if at == 0 { Keys::NONE } else { frames[at - 1] }, frames[at]);
    let mut shifted = frames[first..].to_vec();
    for (_, key) in Keys::LETTERS.into_iter().filter(|(_, key)| old.has(*key) != new.has(*key)) {
        let mut set = |index: usize, is_held: bool| {
            shifted[index - first] =
                if is_held { shifted[index - first] | key } else { shifted[index - first].without(key) }
        };
        let is_press = new.has(key);
        // A change may not swallow the key's own change before or after it, except that a tap moves as a whole.
        let keeps =
            |range: std::ops::Range<usize>, is_held: bool| frames[range].iter().all(|keys| keys.has(key) == is_held);
        if by < 0 {
            keeps(moved.saturating_sub(1)..at, !is_press).then_some(()).filter(|()| is_press || moved > 0)?;
            (moved..at).for_each(|index| set(index, is_press));
        } else if keeps(at..moved + 1, is_press) {
            (at..moved).for_each(|index| set(index, !is_press));
        } else {
            let release = (at..=moved).find(|&index| !frames[index].has(key)).filter(|_| is_press)?;
            keeps(release..(moved + 2).min(frames.len()), false).then_some(())?;
            (at..moved).for_each(|index| set(index, false));
            set(moved, true);
        }
    }
    Some(shifted)
}

struct Judge<'a> {
    rules: &'a Rules,
    frames: &'a [Keys],
    goal: Option<Goal>,
    options: WindowOptions,
}

impl Judge<'_> {
    /// Plays the rest of a run. `Err` is why it fails.
    fn finish(&self, mut run: Run, rest: &[Keys]) -> (Result<(), Edge>, Run) {
        let grace = std::iter::repeat_n(
            rest.last().copied().unwrap_or_default(),
            self.goal.map_or(0, |_| self.options.grace as usize),
        );
        for keys in rest.iter().copied().chain(grace) {
            if !run.advance(self.rules, keys, &mut ()) {
                break;
            }
            if self.goal.is_some_and(|goal| goal.is_met(&run.state.world, &run.state.player, &run.step)) {
                return (Ok(()), run);
            }
        }
        let result = match run.outcome() {
            Outcome::Unmodelled => Err(Edge::Unmodelled),
            Outcome::Survived if self.goal.is_none() => Ok(()),
            _ => Err(Edge::Fails),
        };
        (result, run)
    }

    fn window(&self, attempt: impl Fn(i32) -> Result<(), Edge>) -> Window {
        let side = |sign: i32| {
            let mut failures =
                (0..self.options.reach).filter_map(|steps| Some((steps, attempt(sign * (steps as i32 + 1)).err()?)));
            failures.next().unwrap_or((self.options.reach, Edge::Untried))
        };
        let ((before, early), (after, late)) = (side(-1), side(1));
        let edges = [early, late];
        let is_closed =
            edges.iter().all(|edge| matches!(edge, Edge::Fails | Edge::NoRoom)) && edges.contains(&Edge::Fails);
        Window { before, after, edges, perfect: before + after == 0 && is_closed }
    }

    /// The windows of the changes up to frame `last`, after which the strat has already succeeded.
    fn changes(&self, mut run: Run, last: u32) -> Vec<Change> {
        let before = |at: usize| if at == 0 { Keys::NONE } else { self.frames[at - 1] };
        let places = (0..self.frames.len().min(last as usize)).filter(|&at| before(at) != self.frames[at]);
        // Each attempt starts from the last state that its change cannot affect.
        let starts = places.map(|at| {
            run.finish(
                self.rules,
                &self.frames
                    [run.frame as usize..at.saturating_sub(self.options.reach as usize).max(run.frame as usize)],
            );
            (at, run.clone())
        });
        let change = |&(at, ref run): &(usize, Run)| {
            let attempt = |by: i32| {
                self.finish(
                    run.clone(),
                    &shifted(self.frames, at, by as isize, run.frame as usize).ok_or(Edge::NoRoom)?,
                )
                .0
            };
            Change {
                frame: at as u32 + 1,
                from: before(at).to_string(),
                to: self.frames[at].to_string(),
                window: self.window(attempt),
            }
        };
        parallel::map(&starts.collect::<Vec<_>>(), change)
    }

    fn all(&self, scenario: &Scenario, target: &Target) -> Result<TargetWindows> {
        let first = Run::new(scenario, self.rules)?;
        let (result, end) = self.finish(first.clone(), self.frames);
        let mut windows = TargetWindows {
            target: target.clone(),
            failure: None,
            is_unmodelled: result == Err(Edge::Unmodelled),
            changes: Vec::new(),
            start_x: None,
            start_y: None,
            phase: None,
        };
        if result.is_err() {
            let cause = end.cause(self.rules).map(|cause| format!("{} on frame {}: {cause}", end.outcome(), end.frame));
            return Ok(TargetWindows { failure: cause.or(Some("it does not reach the goal".into())), ..windows });
        }
        let (player, room) = (first.state.player, first.state.world.scene.room);
        let start = Start {
            room: Some(room.to_string()),
            at: Some(player.at),
            flipped: player.flipped,
            facing: Some(player.facing),
            ..scenario.start.clone()
        };
        let from = |start: Start| {
            let state = self.rules.begin(&start).map_err(|_| Edge::NoRoom)?;
            self.finish(Run::from_state(state, scenario.ignore_events), self.frames).0
        };
        let moved = |by: Point| {
            let walls = self.rules.stage(first.state.world.scene.stage).walls(false);
            let enters_wall = walls.touch(player.area().moved(by)) && !walls.touch(player.area());
            if enters_wall { Err(Edge::NoRoom) } else { from(Start { at: Some(player.at + by), ..start.clone() }) }
        };
        windows.start_x = Some(self.window(|by| moved(Point::new(by, 0))));
        windows.start_y = Some(self.window(|by| moved(Point::new(0, by))));
        windows.phase = Some(self.window(|by| {
            from(Start { room_age: start.room_age.checked_add_signed(by).ok_or(Edge::NoRoom)?, ..start.clone() })
        }));
        Ok(TargetWindows { changes: self.changes(first, end.frame), ..windows })
    }
}

impl Windows {
    pub fn new(scenario: &Scenario, inputs: &Inputs, targets: &[Target], options: WindowOptions) -> Result<Self> {
        let rulesets: Vec<Rules> = targets.iter().map(|target| scenario.rules(target)).collect::<Result<_>>()?;
        let mut goal = options.goal;
        for rules in &rulesets {
            let mut run = Run::new(scenario, rules)?;
            let start = run.state.world.scene.room;
            run.finish(rules, inputs.frames());
            let room = run.state.world.scene.room;
            goal = goal.or((run.death.is_none() && room != start).then_some(Goal { room, area: None, touching: None }));
        }
        let success = match goal {
            Some(goal) => format!("reaching {goal} alive, at most {} frames after the inputs end", options.grace),
            None => "surviving all the inputs, wherever they end; a goal such as --to-rect asks for more".into(),
        };
        let windows = |(rules, target)| Judge { rules, frames: inputs.frames(), goal, options }.all(scenario, target);
        let results = rulesets.iter().zip(targets).map(windows).collect::<Result<_>>()?;
        Ok(Self { success, reach: options.reach, results, provenance: scenario.provenance(targets)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shift(inputs: &str, at: usize, by: isize) -> Option<String> {
        let inputs: Inputs = inputs.parse().unwrap();
        shifted(inputs.frames(), at, by, 0).map(|frames| frames.into_iter().collect::<Inputs>().to_string())
    }

    #[test]
    fn a_change_moves_and_the_rest_stay() {
        assert_eq!(shift("5L 5R 5", 5, -2).unwrap(), "3L 7R 5");
        assert_eq!(shift("5L 5R 5", 5, 2).unwrap(), "7L 3R 5");
    }

    #[test]
    fn a_late_tap_is_still_a_tap() {
        assert_eq!(shift("5R 1RF 6R", 5, 3).unwrap(), "8R 1RF 3R");
    }

    #[test]
    fn a_change_cannot_swallow_its_neighbour() {
        assert_eq!(shift("5R 1RF 6R", 6, -1), None);
        assert_eq!(shift("1F 2 1F 4", 3, -2), None);
        assert_eq!(shift("1F 2 1F 4", 0, 2), None);
        assert_eq!(shift("3R 3", 0, -1), None);
    }
}
