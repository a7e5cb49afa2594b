//! Among the routes that are nearly the fastest, looks for the one whose tightest press has the widest window.
//!
//! It climbs from the best routes for slower and slower hands, by small edits. It proves nothing, and the windows that
//! it reports are the ones that `window` measures.

use super::Solver;
use super::solution::{Solution, Verdict};
use crate::base::error::Result;
use crate::game::keys::Keys;
use crate::search::core::problem::{Cursor, Problem, Status};
use crate::search::{Options, Search};
use crate::tools::plan::{Plan, Success};
use crate::tools::window::{Meter, WindowOptions};

/// The shortest holds of the hands whose best routes are climbed from.
const HOLDS: [u8; 4] = [2, 3, 5, 8];
/// The work for each of those, for each frame of the route.
const WORK: u64 = 30_000;
/// How far an edit moves a change or lengthens a hold.
const NUDGES: [usize; 3] = [1, 2, 4];

/// The width of each press's window, tightest first. A press that is not there is as easy as can be.
type Ease = Vec<u32>;

fn is_easier(new: &Ease, old: &Ease) -> bool {
    new.iter().chain([&u32::MAX]).gt(old.iter().chain([&u32::MAX]))
}

/// Routes that differ from this one in the run of keys that starts at `first`.
fn edits(route: &[Keys], first: usize) -> Vec<Vec<Keys>> {
    let (keys, before) = (route[first], first.checked_sub(1).map_or(Keys::NONE, |last| route[last]));
    let length = route[first..].iter().take_while(|&&other| other == keys).count();
    let after = route.get(first + length).copied().unwrap_or(keys);
    let with = |removed: usize, added: Keys, count: usize| {
        [&route[..first], &vec![added; count], &route[first + removed..]].concat()
    };
    let mut edits = vec![with(length, before, length), with(length, after, length), with(length, keys, 0)];
    for by in NUDGES {
        edits.extend([with(0, before, by), with(0, keys, by), with(0, Keys::NONE, by)]);
        edits.extend((by < length).then(|| [with(by, before, by), with(by, keys, 0)]).into_iter().flatten());
        edits.extend(first.checked_sub(by).map(|early| [&route[..early], &vec![keys; by], &route[first..]].concat()));
    }
    edits
}

struct Climber<'a> {
    solver: &'a Solver,
    problem: Problem,
    max_frames: usize,
    goes_on: &'a (dyn Fn() -> bool + Sync),
}

impl Climber<'_> {
    /// The route up to its arrival, with the last keys held if need be, and its ease.
    fn rate(&self, mut route: Vec<Keys>) -> Option<(Vec<Keys>, Ease)> {
        let (rules, start, opening) =
            (&self.solver.tables.rules, &self.solver.start, &self.solver.request.options.opening);
        route.resize(self.max_frames, *route.last()?);
        let mut cursor = Cursor::begin(rules, &self.problem, start.clone()).0;
        cursor.open(rules, &self.problem, opening);
        let (frames, status) = cursor.follow(rules, &self.problem, route.strip_prefix(&opening[..])?);
        route.truncate(opening.len() + frames);
        let success = Success { goal: Some(self.problem.goal), keep_going: self.problem.allows_deaths, grace: 15 };
        let plan = (status == Status::Arrives).then(|| Plan::new(rules, start.clone(), &route, success))?;
        let changes = Meter::new(&plan, WindowOptions::default(), self.goes_on).changes();
        let timed = changes.iter().filter(|change| change.timed && change.when.frame as usize > opening.len() + 1);
        let mut ease: Ease = timed.map(|change| change.window.width()).collect();
        ease.sort_unstable();
        Some((route, ease))
    }

    fn climb(&self, mut best: (Vec<Keys>, Ease)) -> (Vec<Keys>, Ease) {
        let (mut first, mut tried) = (0, 0);
        while tried < best.0.len() && (self.goes_on)() {
            (first, tried) = ((first + 1) % best.0.len(), tried + 1);
            if first == 0 || best.0[first - 1] != best.0[first] {
                for edited in edits(&best.0, first)
                    .into_iter()
                    .take_while(|_| (self.goes_on)())
                    .filter_map(|route| self.rate(route))
                {
                    if is_easier(&edited.1, &best.1) {
                        (best, tried) = (edited, 0);
                    }
                }
            }
        }
        best
    }
}

/// Gives `solution` the easiest route found that is at most `slack` frames slower, for as long as `goes_on` holds.
pub(crate) fn ease(
    solver: &Solver,
    solution: &mut Solution,
    slack: u32,
    goes_on: &(dyn Fn() -> bool + Sync),
) -> Result<()> {
    let Some(fastest) = solution.inputs.as_ref().map(|inputs| inputs.frames().to_vec()) else { return Ok(()) };
    let mut problem = Problem {
        max_frames: (fastest.len() as u32 + slack).min(solution.max_frames),
        ..solver.request.problem.clone()
    };
    problem.allow_room(solver.start.world.scene.room);
    let climber = Climber { solver, max_frames: problem.max_frames as usize, problem, goes_on };
    let Some(mut best) = climber.rate(fastest) else { return Ok(()) };
    let tightest = |ease: &Ease| ease.first().copied().unwrap_or(2 * WindowOptions::default().reach + 1);
    let tightest_before = tightest(&best.1);
    best = climber.climb(best);
    for min_hold in HOLDS.into_iter().filter(|&hold| hold > climber.problem.hands.min_hold) {
        let mut problem = climber.problem.clone();
        (problem.hands.min_hold, problem.hands.no_left_right) = (min_hold, true);
        let options = Options { route_to_beat: None, ..solver.request.options.clone() };
        let mut search = Search::new(&solver.tables, solver.start.clone(), problem, options);
        // Any route within the slack will do.
        let has_route = |search: &Search| search.best().is_some_and(|route| route.len() <= climber.max_frames);
        while goes_on()
            && !has_route(&search)
            && search.statistics().work < WORK * climber.max_frames as u64
            && !search.advance(1)
        {}
        let route = search.answer(crate::search::core::budget::Stop::Work).route;
        if let Some(climbed) = route.and_then(|route| climber.rate(route)).map(|rated| climber.climb(rated))
            && is_easier(&climbed.1, &best.1)
        {
            best = climbed;
        }
    }
    solution.tightest_window = Some([tightest(&best.1), tightest_before]);
    solver.adopt(solution, best.0)?;
    solution.stopped_by = solution.stopped_by.filter(|_| solution.verdict == Verdict::Found);
    Ok(())
}
