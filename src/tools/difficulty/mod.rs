//! How hard each stretch between checkpoints is, by the easiest way that a small search finds through it.
//!
//! The stretches are those of one win. An easier way may exist, so a rating is the most that a stretch need cost.

pub(crate) mod skips;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use self::skips::Skip;
use crate::base::geometry::{Rect, RoomPos};
use crate::base::parallel;
use crate::base::words::grouped;
use crate::game::keys::{Inputs, Keys};
use crate::game::target::Target;

use crate::game::{LoadedLevel, State};
use crate::search::core::hands::Hands;
use crate::search::core::problem::{Goal, Item, Problem, Waypoint};
use crate::search::core::tables::Tables;
use crate::tools::odds::Chance;
use crate::tools::odds::hand::Hand;
use crate::tools::plan::{End, Plan, Success};
use crate::tools::solve::ways::easy_route;
use crate::tools::tricks::{TrickUse, tricks_used};
use crate::tools::window::{Change, Meter, WindowOptions};

const ATTEMPTS: u32 = 100;
const STRETCHES_A_ROUND: usize = 4;
/// A stretch ends within this many pixels of where the win ended it.
const NEAR: i32 = 32;
/// The most frames of a way through a stretch.
const LONGEST: u32 = 1800;
/// A version makes a stretch harder if its odds there are lower by this much.
const HARDER_BY: f64 = 0.3;

/// The part of one life of the win that leads to something new.
#[derive(Debug)]
struct Leg {
    start: State,
    /// No checkpoint has been touched yet.
    is_first: bool,
    keys: Vec<Keys>,
    goal: Waypoint,
    to: &'static str,
}

/// Splits a win at each respawn, each checkpoint and each crewmate, and keeps the parts that end at a new one.
fn legs(loaded: &LoadedLevel, start: &State, win: &[Keys]) -> Vec<Leg> {
    let (mut state, mut from, mut legs) = (start.clone(), (0, start.clone()), Vec::new());
    let mut lit = BTreeSet::from([start.world.scene.respawn.checkpoint]);
    for (index, &keys) in win.iter().enumerate() {
        let (respawn, crew) = (state.world.scene.respawn, state.world.progress.crewmates.count);
        let (room, before) = (state.world.scene.room, state.player);
        loaded.step(&mut state, keys);
        let (now, is_last) = (state.world.scene.respawn, index + 1 == win.len());
        // A touch acts a frame later, so the place is that of the frame before.
        let place =
            |near| Waypoint { area: Some(Rect::sized(before.at, 1, 1).grown(near, near)), ..Waypoint::room(room) };
        let end = if state.world.progress.crewmates.count > crew {
            Some((place(NEAR / 4), "a crewmate"))
        } else if now != respawn && lit.insert(now.checkpoint) {
            Some((Waypoint { touching: Some(Item::Checkpoint), ..place(NEAR) }, "a checkpoint"))
        } else {
            (is_last && crew == 0).then(|| (place(NEAR / 4), "the end"))
        };
        if let Some((goal, to)) = end {
            let is_first = from.1.world.scene.respawn == start.world.scene.respawn && legs.is_empty();
            legs.push(Leg { start: from.1.clone(), is_first, keys: win[from.0..=index].to_vec(), goal, to });
        }
        if now != respawn || (before.is_dead() && !state.player.is_dead()) {
            from = (index + 1, state.clone());
        }
    }
    legs
}

/// A version on which a stretch is harder than on the one that was rated.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Harder {
    pub targets: Vec<Target>,
    /// `None` if no way was found there.
    pub odds: Option<f64>,
}

/// The easiest way found through a stretch, which uses no glitch.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Rating {
    /// From the level's start, or from a game that was saved at the checkpoint.
    pub inputs: Inputs,
    /// The odds of not dying on it.
    pub odds: f64,
    /// The deaths to expect before getting through. `None` if they are more than the attempts.
    pub deaths: Option<f64>,
    pub tightest: Option<Change>,
    pub harder_on: Vec<Harder>,
    /// Where the inputs begin.
    #[serde(skip)]
    pub start: (Arc<LoadedLevel>, State),
}

/// From a checkpoint, or the start, to the next checkpoint or crewmate.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Stretch {
    pub from: RoomPos,
    pub to: &'static str,
    pub to_room: RoomPos,
    /// Where most attempts die, or else where it ends.
    pub room: RoomPos,
    /// `None` if no way was found that a hand can play without a glitch.
    pub easiest: Option<Rating>,
    /// The first glitch that the win uses here.
    pub glitch_of_the_win: Option<TrickUse>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Difficulty {
    pub targets: Vec<Target>,
    #[serde(flatten)]
    pub hand: Hand,
    /// The attempts at each stretch.
    pub attempts: u32,
    /// The win's stretches, of which these have been looked at, in its order.
    pub stretches_in_all: usize,
    pub stretches: Vec<Stretch>,
    pub skips: Vec<Skip>,
}

/// Some targets that play alike, and their start.
pub(crate) struct Version {
    pub targets: Vec<Target>,
    pub loaded: Arc<LoadedLevel>,
    pub start: State,
}

pub(crate) struct Rater {
    /// The first is the one that was won, and that the others are compared with.
    versions: Vec<(Version, Arc<Tables>)>,
    legs: Vec<Leg>,
    done: usize,
    pub result: Difficulty,
}

fn plan<'a>(loaded: &'a LoadedLevel, start: &State, route: &[Keys], goal: Waypoint) -> Plan<'a> {
    Plan::new(loaded, start.clone(), route, Success { goal: Some(Goal::At(goal)), ..Success::default() })
}

/// The odds of not dying, and the room of the most common death. A player who only goes off course finds the way again.
fn survival(plan: &Plan, goes_on: &(dyn Fn() -> bool + Sync)) -> (f64, Option<RoomPos>) {
    let Chance { failures, .. } = Chance::new(plan, Hand::default(), ATTEMPTS, goes_on);
    let rooms = grouped(failures.iter().filter(|failure| failure.died).map(|death| (death.room, death.attempts)));
    let survivors = rooms.iter().map(|(_, deaths)| ATTEMPTS.saturating_sub(deaths.iter().sum()));
    (survivors.map(|survivors| f64::from(survivors) / f64::from(ATTEMPTS)).product(), rooms.first().map(|room| room.0))
}

impl Rater {
    /// `win` is played on the first version.
    pub fn new(versions: Vec<Version>, win: &[Keys]) -> Self {
        let Version { targets, loaded, start } = &versions[0];
        let (legs, skips) = (legs(loaded, start, win), skips::script_boxes(loaded, start, win));
        let (targets, hand, stretches_in_all) = (targets.clone(), Hand::default(), legs.len());
        let result = Difficulty { targets, hand, attempts: ATTEMPTS, stretches_in_all, stretches: Vec::new(), skips };
        let with_tables = |version: Version| (Tables::new(version.loaded.clone()), version);
        let versions = versions.into_iter().map(with_tables).map(|(tables, version)| (version, tables)).collect();
        Self { versions, legs, done: 0, result }
    }

    pub fn is_done(&self) -> bool {
        self.done == self.legs.len()
    }

    /// Rates a few more stretches, unless `goes_on` turns false before they are done.
    pub fn work(&mut self, goes_on: &(dyn Fn() -> bool + Sync)) {
        let legs = &self.legs[self.done..self.legs.len().min(self.done + STRETCHES_A_ROUND)];
        let rated = parallel::map(legs, |leg| self.rate(leg, goes_on));
        if !goes_on() {
            return;
        }
        for (stretch, skip) in rated {
            self.result.stretches.push(stretch);
            self.result.skips.extend(skip);
        }
        self.done += legs.len();
    }

    /// Where a player of this version begins a leg again after a death.
    fn start_of(version: &Version, leg: &Leg) -> Option<State> {
        if leg.is_first { Some(version.start.clone()) } else { version.loaded.continued(&leg.start.world).ok() }
    }

    fn rate(&self, leg: &Leg, goes_on: &(dyn Fn() -> bool + Sync)) -> (Stretch, Option<Skip>) {
        let (own, tables) = &self.versions[0];
        let problem = Problem {
            max_frames: (2 * leg.keys.len() as u32 + 300).min(LONGEST),
            hands: Hands { min_hold: 2, no_left_right: true, ..Hands::default() },
            without: skips::CLIPS.to_vec(),
            ..Problem::new(Goal::At(leg.goal))
        };
        let of_the_win = plan(&own.loaded, &leg.start, &leg.keys, leg.goal);
        let glitch = tricks_used(&own.loaded, &mut of_the_win.run(), &leg.keys).into_iter().find(skips::is_glitch);
        let (from, to, to_room) = (leg.start.world.scene.room, leg.to, leg.goal.room);
        let unrated = Stretch { from, to, to_room, room: to_room, easiest: None, glitch_of_the_win: glitch.clone() };
        let solve =
            |start: State| Some((easy_route(tables, &start, problem.clone(), goes_on)?, start)).filter(|_| goes_on());
        let Some((route, start)) = Self::start_of(own, leg).and_then(solve) else { return (unrated, None) };
        let easiest = plan(&own.loaded, &start, &route, leg.goal);
        let (odds, room) = survival(&easiest, goes_on);

        let compare = |(version, tables): &(Version, Arc<Tables>)| {
            let start = Self::start_of(version, leg).filter(|_| goes_on())?;
            let rate = |route: &[Keys]| {
                let plan = plan(&version.loaded, &start, route, leg.goal);
                (plan.end == End::Succeeds).then(|| survival(&plan, goes_on).0)
            };
            let is_harder = |there: &Option<f64>| there.is_none_or(|there| there < odds - HARDER_BY);
            let same = Some(rate(&route)).filter(is_harder)?;
            let other = easy_route(tables, &start, problem.clone(), goes_on).and_then(|route| rate(&route));
            let odds = Some(same.into_iter().chain(other).reduce(f64::max)).filter(is_harder)?;
            Some(Harder { targets: version.targets.clone(), odds })
        };
        let changes = Meter::new(&easiest, WindowOptions { reach: 4, ..WindowOptions::default() }, goes_on).changes();
        let timed = changes.into_iter().filter(|change| change.timed);
        let rating = Rating {
            inputs: route.iter().copied().collect(),
            odds,
            deaths: (odds * f64::from(ATTEMPTS) >= 1.0).then(|| 1.0 / odds - 1.0),
            tightest: timed.min_by_key(|change| (change.window.width(), !change.window.perfect)),
            harder_on: self.versions[1..].iter().filter_map(compare).collect(),
            start: (own.loaded.clone(), start.clone()),
        };
        let room = room.unwrap_or(to_room);
        let skip = glitch.and_then(|used| skips::room(&of_the_win, used.trick, &easiest));
        (Stretch { room, easiest: Some(rating), ..unrated }, skip)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::level::start::Start;
    use crate::game::testing::{SHEET, level, load_on, room_text};
    use crate::game::tricks::Trick;

    fn rate(things: &str, win: &str) -> Difficulty {
        let walls = [(Rect::new(0, 0, 40, 30), '#'), (Rect::new(1, 18, 38, 7), '.')];
        let text = room_text(&walls, &format!("start 8,177\n{things}"));
        let loaded = Arc::new(load_on(&SHEET, level(&text), "2.4"));
        let start = loaded.begin(&Start::default()).unwrap();
        let mut rater =
            Rater::new(vec![Version { targets: Vec::new(), loaded, start }], win.parse::<Inputs>().unwrap().frames());
        while !rater.is_done() {
            rater.work(&|| true);
        }
        rater.result
    }

    #[test]
    fn a_stretch_is_rated_by_its_easiest_way_and_not_by_the_win() {
        let things = "checkpoint at 64,184 floor\ncheckpoint at 232,184 floor\nhazard at 140,196 24x4";
        let rated = rate(things, "1R 1 1R 1 1L 2R 1LR 14R 1RF 12R 1RF 14R");
        let ends: Vec<&str> = rated.stretches.iter().map(|stretch| stretch.to).collect();
        assert_eq!(ends[..2], ["a checkpoint"; 2]);
        assert!(rated.stretches.iter().all(|it| it.easiest.as_ref().is_some_and(|way| way.odds >= 0.95)), "{rated:#?}");
    }

    #[test]
    fn a_stretch_that_needs_a_glitch_says_so() {
        let rated = rate("checkpoint at 64,144 ceiling\ngravity-line at 0,170 horizontal 320", "3 1F 1 1F 6 12R");
        let stretch = &rated.stretches[0];
        assert!(stretch.easiest.is_none(), "{stretch:#?}");
        assert_eq!(stretch.glitch_of_the_win.as_ref().map(|used| used.trick), Some(Trick::LineClip));
    }
}
