//! A person's attempts at a strat, played as they come, and what went wrong in each.

use crate::base::error::{Result, bail};
use crate::base::geometry::Rect;
use crate::base::words::count;
use crate::game::LoadedLevel;
use crate::game::keys::{Inputs, Keys};
use crate::game::target::Target;
use crate::search::core::problem::{Goal, Waypoint};
use crate::tools::plan::{Plan, Success};
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;
use crate::tools::window::{Change, Meter, WindowOptions};

/// A strat that stays in its room is made within this many pixels of where it ends.
const NEAR_THE_END: i32 = 12;
/// An attempt that takes this many frames longer than the strat is over.
const PATIENCE: u32 = 150;
const KEYS: [(Keys, &str); 5] =
    [(Keys::FLIP, "flip"), (Keys::LEFT, "left"), (Keys::RIGHT, "right"), (Keys::KILL, "R"), (Keys::ENTER, "Enter")];

#[derive(Debug)]
pub(crate) struct Practice {
    pub loaded: LoadedLevel,
    start: Run,
    pub route: Vec<Keys>,
    /// The route's changes of keys, with their windows.
    pub changes: Vec<Change>,
    /// The route's own deaths. Any more are a miss.
    pub deaths: u32,
    goal: Goal,
    /// The goal counts from this frame, since a route may come back to where it began.
    earliest: u32,
    pub attempt: Run,
    /// The route, played for as many frames as the attempt.
    pub ghost: Run,
    keys: Vec<Keys>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Ending {
    Made { frames: u32 },
    Missed { cause: String, advice: String },
}

/// Each time that a key goes down, or that a direction is let go, with its frame.
fn presses(frames: &[Keys]) -> Vec<((Keys, bool), u32)> {
    let changes = (1..).zip([&Keys::NONE].into_iter().chain(frames).zip(frames));
    let of_frame = |(frame, (from, to)): (u32, (&Keys, &Keys))| {
        let is_timed = |key: Keys| from.has(key) != to.has(key) && (to.has(key) || (Keys::LEFT | Keys::RIGHT).has(key));
        KEYS.iter().filter(|(key, _)| is_timed(*key)).map(|&(key, _)| ((key, to.has(key)), frame)).collect::<Vec<_>>()
    };
    changes.flat_map(of_frame).collect()
}

/// Such as `press of flip` or `release of left`.
fn name((key, is_down): (Keys, bool)) -> String {
    let key = KEYS.iter().find(|(known, _)| *known == key).map_or("", |(_, name)| name);
    format!("{} of {key}", if is_down { "press" } else { "release" })
}

impl Practice {
    pub fn new(
        scenario: &Scenario,
        target: &Target,
        route: &Inputs,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Self> {
        let loaded = scenario.loaded(target)?;
        let success = Success::default().implied(scenario, route, std::slice::from_ref(&loaded))?;
        let (start, route) = (Run::new(scenario, &loaded)?, route.frames().to_vec());
        let plan = Plan::new(&loaded, start.state.clone(), &route, success);
        if route.is_empty() {
            bail!("this strat has no inputs to practise yet");
        } else if let Some(failure) = plan.failure() {
            bail!("on {target} this strat fails as it stands: {failure}");
        }
        let mut end = start.clone();
        end.finish(&loaded, &route[..route.len().min(plan.frames as usize)]);
        let near = Rect::sized(end.state.player.at, 1, 1).grown(NEAR_THE_END, NEAR_THE_END);
        let goal = success
            .goal
            .unwrap_or(Goal::At(Waypoint { area: Some(near), ..Waypoint::room(end.state.world.scene.room) }));
        let changes = Meter::new(&plan, WindowOptions { success, ..WindowOptions::default() }, goes_on).changes();
        let (earliest, route) = (end.frame / 2, route[..end.frame as usize].to_vec());
        let (attempt, ghost, keys) = (start.clone(), start.clone(), Vec::new());
        Ok(Self { loaded, start, route, changes, deaths: end.deaths, goal, earliest, attempt, ghost, keys })
    }

    pub fn restart(&mut self) {
        (self.attempt, self.ghost, self.keys) = (self.start.clone(), self.start.clone(), Vec::new());
    }

    /// Plays a frame of the attempt, and says how it ends if it does.
    pub fn play(&mut self, keys: Keys) -> Option<Ending> {
        self.route.get(self.keys.len()).inspect(|&&keys| _ = self.ghost.advance(&self.loaded, keys, &mut ()));
        self.keys.push(keys);
        let is_played = self.attempt.advance(&self.loaded, keys, &mut ());
        let Run { state, step, frame, deaths, .. } = &self.attempt;
        let cause = if *frame >= self.earliest && self.goal.is_met(&state.world, &state.player, step) {
            return Some(Ending::Made { frames: *frame });
        } else if *deaths > self.deaths {
            format!("You died on frame {frame}, by {}.", self.attempt.cause(&self.loaded)?)
        } else if !is_played {
            format!(
                "The run ended on frame {frame}, at {}.",
                self.attempt.cause(&self.loaded).unwrap_or("the finish".into())
            )
        } else if *frame > self.route.len() as u32 + PATIENCE {
            "You went off course.".into()
        } else {
            return None;
        };
        Some(Ending::Missed { cause, advice: self.advice() })
    }

    /// Names the first press that fell outside its window, or else the one that was furthest off.
    fn advice(&self) -> String {
        let (mut own, last) = (presses(&self.keys), self.keys.len() as u32);
        let (mut faults, mut furthest) = (Vec::new(), None::<(u32, String)>);
        for (press, due) in presses(&self.route) {
            let change = self.changes.iter().find(|change| change.when.frame == due);
            let (first, latest) = change.map_or((due, due), |it| (due - it.window.before, due + it.window.after));
            let works =
                if first == latest { format!("on frame {due}") } else { format!("from frame {first} to {latest}") };
            let Some((_, frame)) = own.iter().position(|(other, _)| *other == press).map(|index| own.remove(index))
            else {
                faults.extend(
                    (latest <= last).then(|| (latest, format!("The {} never came. It works {works}.", name(press)))),
                );
                continue;
            };
            let (by, way) = (frame.abs_diff(due), if frame < due { "early" } else { "late" });
            let off = format!("The {} on frame {frame} was {} {way}", name(press), count(by, "frame"));
            if !(first..=latest).contains(&frame) {
                faults.push((frame.min(latest), format!("{off}. It works {works}.")));
            } else if by > furthest.as_ref().map_or(0, |(most, _)| *most) {
                furthest =
                    Some((by, format!("{off}. That can work, but only if the later presses are timed to suit.")));
            }
        }
        faults.extend(
            own.iter().map(|&(press, frame)| (frame, format!("The route has no {} on frame {frame}.", name(press)))),
        );
        let advice = faults.into_iter().min_by_key(|(frame, _)| *frame).or(furthest);
        advice.map_or("Every press so far began on time, so check how long each is held.".into(), |(_, advice)| advice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::level::Level;

    fn attempt(inputs: &str) -> Ending {
        let scenario = Scenario::new(Level::open("example:hidden-halo.room").unwrap());
        let route = "6R 1RF 11R 1RF 33R".parse().unwrap();
        let mut practice = Practice::new(&scenario, &"2.2".parse().unwrap(), &route, &|| true).unwrap();
        inputs.parse::<Inputs>().unwrap().frames().iter().find_map(|&keys| practice.play(keys)).unwrap()
    }

    #[test]
    fn a_miss_names_the_press_that_was_off() {
        assert_eq!(attempt("6R 1RF 11R 1RF 60R"), Ending::Made { frames: 52 });
        let misses = [
            ("60R", "The press of flip never came."),
            ("6R 1RF 2R 1RF 60R", "The press of flip on frame 10 was 9 frames early. It works from frame 13 to 23."),
            ("3R 400", "The route has no release of right on frame 4."),
        ];
        for (inputs, wanted) in misses {
            let Ending::Missed { advice, .. } = attempt(inputs) else { panic!("{inputs} made it") };
            assert!(advice.starts_with(wanted), "{inputs}: {advice}");
        }
    }
}
