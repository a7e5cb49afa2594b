//! Routes for people: the trade between time and odds.
//!
//! It starts from the best routes for slower and slower hands, and from set-ups if those are hard. It then edits them at
//! random, and keeps each one that no other beats in both time and odds. It proves nothing.

use std::sync::Arc;

use super::Solver;
use super::request::Request;
use super::set_ups;
use super::solution::{Solution, Verdict, Way, Wish};
use crate::base::error::Result;
use crate::base::parallel;
use crate::game::State;
use crate::game::keys::Keys;
use crate::game::level::start::Start;
use crate::game::player::FLIP_BUFFER;
use crate::game::story::trial::shown_time;
use crate::search::core::hands::Hands;
use crate::search::core::problem::{Cursor, Problem, Status};
use crate::search::core::tables::Tables;
use crate::search::{Options, Search};
use crate::tools::odds::hand::{Hand, Runner};
use crate::tools::odds::{ATTEMPTS, Chance, count_successes};
use crate::tools::plan::{Plan, Success};
use crate::tools::tricks::tricks_used;
use crate::tools::window::{Meter, WindowOptions};

/// A hand keeps no keys for fewer frames than this.
const SHORTEST_HOLD: u8 = 2;
/// The shortest holds of the hands whose best routes are started from.
const HOLDS: [u8; 4] = [4, 2, 7, 12];
/// The solver's work for each of those, for each frame of the fastest route.
const WORK: u64 = 12_000;
/// The least work before the solver is taken to have no route. Its optimiser starts only after half of this.
const FIRST_ROUTE_WORK: u64 = 3_000_000;
/// The frames of all the routes that are rated while editing.
const EDITED_FRAMES: usize = 50_000;
/// A press of flip this long still counts if it comes just before a landing.
const FLIP_TAP: usize = FLIP_BUFFER as usize;
const EDITS_A_ROUND: u64 = 16;
/// A quick rating makes this many attempts at each of these multiples of the jitter. The small ones tell hard routes
/// apart, and the large ones easy routes.
const QUICK_RATING: (u32, [f64; 4]) = (16, [0.5, 1.0, 1.6, 2.5]);
/// The most routes that get their full odds.
const FINALISTS: usize = 10;
/// Odds that differ by less than this count as the same.
const AS_SAFE: f64 = 0.01;
/// With odds as good as these, no set-up is looked for.
const REPEATABLE: f64 = 0.95;

type Route = Vec<Keys>;

/// Changes one hold after the opening.
fn edit(route: &mut Route, opening: usize, random: &mut fastrand::Rng) {
    let starts = (opening..route.len()).filter(|&frame| frame == opening || route[frame - 1] != route[frame]);
    let Some(first) = random.choice(starts.collect::<Vec<_>>()) else { return };
    let (keys, before) = (route[first], first.checked_sub(1).map_or(Keys::NONE, |last| route[last]));
    let end = first + route[first..].iter().take_while(|&&other| other == keys).count();
    let (after, by) = (route.get(end).copied().unwrap_or(keys), [1, 1, 1, 2, 2, 3, 5, 8][random.usize(..8)]);
    let (some, steering) = (first..end.min(first + by), Keys::STEERING[random.usize(..3)]);
    let (frames, keys, count) = match random.u8(..11) {
        0 => (first..end, before, end - first),
        1 => (first..end, after, end - first),
        2 => (first..end, keys, 0),
        3 => (first..end, steering.with(Keys::FLIP, keys.has(Keys::FLIP)), end - first),
        4 => (first..first, steering, random.usize(2..40)),
        5 => (some, keys, 0),
        6 | 7 => (first..first, keys, by),
        8 => (some.clone(), before, some.len()),
        9 => (first.saturating_sub(by).max(opening)..first, keys, by),
        _ => (first..first, before, by),
    };
    route.splice(frames, std::iter::repeat_n(keys, count));
}

struct Finder<'a> {
    options: &'a Options,
    tables: &'a Arc<Tables>,
    start: &'a State,
    /// The solver's problem, for a hand.
    problem: Problem,
    hand: Hand,
    /// The routes that no other beats in both time and quick rating, from the fastest.
    front: Vec<(Route, i32)>,
    goes_on: &'a (dyn Fn() -> bool + Sync),
}

impl Finder<'_> {
    fn plan(&self, route: &[Keys]) -> Plan<'_> {
        let (goal, keep_going) = (Some(self.problem.goal), self.problem.allows_deaths);
        let success = Success { goal, keep_going, ..Success::default() };
        Plan::new(&self.tables.loaded, self.start.clone(), route, success)
    }

    fn opening(&self) -> &[Keys] {
        &self.options.opening
    }

    /// The route up to its arrival, with its last keys held for longer if need be, if a hand may play it.
    fn playable(&self, mut route: Route) -> Option<Route> {
        let (loaded, opening) = (&self.tables.loaded, self.opening());
        route.resize((route.len() + 60).min(self.problem.max_frames as usize), *route.last()?);
        let mut cursor = Cursor::begin(loaded, &self.problem, self.start.clone()).0;
        cursor.open(loaded, &self.problem, opening);
        let (frames, status) = cursor.follow(loaded, &self.problem, route.strip_prefix(opening)?);
        route.truncate(opening.len() + frames);
        (status == Status::Arrives).then_some(route)
    }

    /// The route without the presses of flip that it does as well without, and with the others as short as they may be.
    fn tidy(&self, mut route: Route) -> Route {
        let (flips, shortest) = (|keys: &Keys| keys.has(Keys::FLIP), usize::from(self.problem.hands.min_hold));
        let mut first = self.opening().len();
        while let Some(skipped) = route.get(first..).and_then(|rest| rest.iter().position(flips)) {
            first += skipped;
            let end = first + route[first..].iter().take_while(|keys| flips(keys)).count();
            let released_from = |frame: usize| {
                let mut shorter = route.clone();
                shorter.get_mut(frame..end)?.iter_mut().for_each(|keys| *keys = keys.without(Keys::FLIP));
                self.playable(shorter).filter(|shorter| shorter.len() <= route.len())
            };
            route = released_from(first).or_else(|| released_from(first + shortest.max(FLIP_TAP))).unwrap_or(route);
            first = end;
        }
        route
    }

    /// Of two routes with the same odds, the one with fewer changes is easier to learn.
    fn quick_rating(&self, route: &[Keys]) -> i32 {
        let (plan, (attempts, scales)) = (self.plan(route), QUICK_RATING);
        let successes = (0..).zip(scales).map(|(round, scale)| {
            let runner = Runner::new(&plan, Hand { jitter: self.hand.jitter * scale, ..self.hand }, false);
            count_successes(&plan, &runner, round * attempts..(round + 1) * attempts)
        });
        let timed = (1..plan.holds.len()).filter(|&hold| plan.is_timed(hold)).count();
        successes.sum::<u32>() as i32 - timed as i32
    }

    fn admit(&mut self, routes: Vec<Option<Route>>) {
        let rate = |route: Route| {
            let route = self.tidy(route);
            (self.quick_rating(&route), route)
        };
        for (rating, route) in parallel::map(routes.into_iter().flatten(), rate) {
            // A tie goes to the newcomer, so that edits can cross level ground.
            let is_beaten = |(other, its): &(Route, i32)| {
                other.len() <= route.len() && *its >= rating && (other.len(), *its) != (route.len(), rating)
            };
            if !self.front.iter().any(is_beaten) {
                self.front.retain(|(other, its)| other.len() < route.len() || *its > rating);
                self.front.insert(self.front.partition_point(|(other, _)| other.len() < route.len()), (route, rating));
            }
        }
    }

    /// The solver's best route, within a little work, that starts with these keys and has no shorter hold.
    fn solve(&self, opening: Route, min_hold: u8, work: u64) -> Option<Route> {
        let hands = self.problem.hands;
        let hands = Hands { min_hold: min_hold.max(hands.min_hold), ..hands };
        let most_bytes = self.options.most_bytes / HOLDS.len();
        let options = Options { opening, route_to_beat: None, most_bytes, ..self.options.clone() };
        let mut search =
            Search::new(self.tables, self.start.clone(), Problem { hands, ..self.problem.clone() }, options);
        let most_work = |search: &Search| if search.best().is_some() { work } else { FIRST_ROUTE_WORK.max(4 * work) };
        while (self.goes_on)() && search.statistics().work <= most_work(&search) && !search.advance(1) {}
        self.playable(search.best()?)
    }

    /// Edits routes until those that were rated add up to about this many frames.
    fn climb(&mut self, first_seed: u64, frames: usize) {
        let Some(length) = self.front.first().map(|(route, _)| route.len().max(60)) else { return };
        for round in (0..(frames / length) as u64 / EDITS_A_ROUND).take_while(|_| (self.goes_on)()) {
            let edited = |index: u64| {
                let mut random = fastrand::Rng::with_seed(first_seed + round * EDITS_A_ROUND + index);
                // The safest route gets a third of the edits.
                let parent = &self.front[random.usize(..self.front.len() * 3 / 2 + 1).min(self.front.len() - 1)].0;
                (0..100).find_map(|_| {
                    let mut route = parent.clone();
                    (0..random.u8(1..=3)).for_each(|_| edit(&mut route, self.opening().len(), &mut random));
                    self.playable(route).filter(|route| route != parent)
                })
            };
            let routes = parallel::map(0..EDITS_A_ROUND, edited);
            self.admit(routes);
        }
    }

    /// Routes from all along the front, with their full odds.
    fn finalists(&self) -> Vec<(Route, Chance)> {
        let last = self.front.len().saturating_sub(1);
        let mut places: Vec<usize> = (0..FINALISTS).map(|place| place * last / (FINALISTS - 1)).collect();
        places.dedup();
        let routes = places.into_iter().filter_map(|place| self.front.get(place));
        routes.map(|(route, _)| (route.clone(), self.chance(route))).collect()
    }

    fn chance(&self, route: &[Keys]) -> Chance {
        Chance::new(&self.plan(route), self.hand, ATTEMPTS, &|| true)
    }

    fn way(&self, name: &'static str, route: &[Keys], chance: Chance, start: &Start) -> Way {
        let plan = self.plan(route);
        let (mut run, options) =
            (plan.run(), WindowOptions { reaction: self.hand.reaction, ..WindowOptions::default() });
        let tricks = tricks_used(plan.loaded, &mut run, route);
        Way {
            name,
            inputs: route.iter().copied().collect(),
            time: run.trial_time().map(shown_time),
            chance,
            changes: Meter::new(&plan, options, &|| true).changes(),
            set_ups: set_ups::used_by(&plan, start),
            tricks,
        }
    }
}

/// An easy route for a problem, by a small and fixed effort.
pub(crate) fn easy_route(
    tables: &Arc<Tables>,
    start: &State,
    problem: Problem,
    goes_on: &(dyn Fn() -> bool + Sync),
) -> Option<Route> {
    let (options, hand) =
        (&Options { most_bytes: 400_000_000, is_parallel: true, ..Options::default() }, Hand::default());
    let mut finder = Finder { options, tables, start, problem, hand, front: Vec::new(), goes_on };
    finder.admit(vec![finder.solve(Vec::new(), 3, 100_000)]);
    finder.climb(0, EDITED_FRAMES / 4);
    finder.front.pop().map(|(route, _)| route)
}

/// The first of the routes that are as safe as any.
fn safest(routes: &[(Route, Chance)]) -> Option<&(Route, Chance)> {
    let best = routes.iter().map(|(_, chance)| chance.share()).fold(0.0, f64::max);
    routes.iter().find(|(_, chance)| chance.share() >= best * (1.0 - AS_SAFE))
}

/// Gives `solution` its ways, and makes its route the one that is wished for. It searches while `goes_on` holds.
pub(crate) fn find(
    solver: &Solver,
    solution: &mut Solution,
    wish: Wish,
    goes_on: &(dyn Fn() -> bool + Sync),
) -> Result<()> {
    let fastest = solution.inputs.as_ref().map(|inputs| inputs.frames().to_vec());
    let Some(fastest) = fastest.filter(|route| route.len() > solver.request.options.opening.len()) else {
        return Ok(());
    };
    let (asked, length) = (&solver.request.problem, fastest.len() as u32);
    let mut problem = Problem {
        max_frames: (length + wish.slack.unwrap_or(2 * length + 120)).min(solution.max_frames),
        hands: Hands { min_hold: asked.hands.min_hold.max(SHORTEST_HOLD), no_left_right: true, ..asked.hands },
        ..asked.clone()
    };
    problem.allow_room(solver.start.world.scene.room);
    let Solver { scenario, request: Request { options, .. }, tables, start, .. } = solver;
    let mut finder = Finder { options, tables, start, problem, hand: wish.hand, front: Vec::new(), goes_on };
    let (opening, work) = (finder.opening().to_vec(), WORK * u64::from(length.max(60)));
    let given = solver.request.options.route_to_beat.as_ref().map(|route| [&opening[..], route].concat());
    let mut routes = parallel::map(HOLDS, |hold| finder.solve(opening.clone(), hold, work));
    routes.extend(given.into_iter().chain([fastest.clone()]).map(|route| finder.playable(route)));
    finder.admit(routes);
    finder.climb(0, EDITED_FRAMES);
    let mut finalists = finder.finalists();
    let wanted = wish.odds.unwrap_or(0.0).max(REPEATABLE);
    if let Some((route, chance)) = safest(&finalists).filter(|(_, chance)| chance.share() < wanted && goes_on()) {
        let hardest = chance.failures.first().map_or(0, |failure| failure.after_frame);
        let openings = set_ups::openings(&finder.plan(route), &solver.scenario.start, opening.len() as u32, hardest);
        let routes = parallel::map(openings, |opening| finder.solve(opening, HOLDS[0], work));
        finder.admit(routes);
        finder.climb(1 << 32, EDITED_FRAMES);
        finalists.extend(finder.finalists());
    }
    finalists.sort_by_key(|(route, chance)| (route.len(), std::cmp::Reverse(chance.successes)));

    let safe = safest(&finalists);
    let fast = wish.odds.and_then(|odds| finalists.iter().find(|(_, chance)| chance.share() >= odds));
    let safe = safe.into_iter().chain(fast).max_by_key(|(_, chance)| chance.successes);
    let own = (fastest.clone(), finder.chance(&fastest));
    // The solver's own route is fiddlier, so it counts as the fast way only if it is plainly the safer too.
    let fast = fast.map(|fast| if own.1.share() > fast.1.share() + AS_SAFE { &own } else { fast });
    let ways = [("safe", safe), ("fast", fast), ("fastest", Some(&own))];
    let ways = ways.into_iter().filter_map(|(name, way)| Some((name, way?)));
    solution.ways =
        parallel::map(ways, |(name, (route, chance))| finder.way(name, route, chance.clone(), &scenario.start));
    solution.wish = Some(wish);
    match if wish.odds.is_some() { fast } else { safe.or(Some(&own)) } {
        Some((route, _)) => solver.adopt(solution, route.clone())?,
        None => {
            (solution.verdict, solution.frames, solution.inputs) = (Verdict::Undecided, None, None);
            (solution.splits, solution.tricks, solution.time) = Default::default();
        }
    }
    solution.stopped_by = solution.stopped_by.filter(|_| solution.verdict != Verdict::Optimal);
    Ok(())
}
