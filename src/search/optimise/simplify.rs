//! Makes a route easier to read and to play, without making it longer.
//!
//! A rewrite is kept only if the simulator plays it to the goal, or to the very state that the route had.

use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::search::core::context::Context;
use crate::search::core::hands::effort;
use crate::search::core::problem::{Cursor, Problem, Status};

/// The frames that may be simulated for each frame of the route, which keeps the result the same on every run.
const ALLOWANCE: usize = 400;
/// A long route is rewritten side by side, in parts of about this many frames.
const PART: usize = 500;
/// The most runs of keys that one rewrite joins.
const WIDEST: usize = 6;
/// The frames after a rewrite in which it must arrive, or be back on the route.
const PATIENCE: usize = 100;

fn total_effort(before: Keys, keys: &[Keys], after: Option<Keys>) -> usize {
    let next = keys.iter().copied().chain(after);
    [before].iter().chain(keys).zip(next).map(|(&before, keys)| usize::from(effort(before, keys))).sum()
}

/// Holding one direction across the frames, and sorting them so that like joins like.
fn rewrites(keys: &[Keys]) -> [Vec<Keys>; 5] {
    let steered = |way: Keys| keys.iter().map(|keys| keys.without(Keys::LEFT | Keys::RIGHT) | way).collect();
    let mut sorted = keys.to_vec();
    sorted.sort_unstable();
    [steered(Keys::LEFT), steered(Keys::RIGHT), steered(Keys::NONE), sorted.iter().rev().copied().collect(), sorted]
}

struct Simplifier<'a> {
    loaded: &'a LoadedLevel,
    problem: &'a Problem,
    route: Vec<Keys>,
    /// The point before each frame.
    points: Vec<Cursor>,
    scratch: Cursor,
    spent: usize,
    /// The frames at the end that stay as they are. `None` for a part that does not end at the goal.
    fixed_ending: Option<usize>,
}

impl Simplifier<'_> {
    /// Puts `rewrite` in place from frame `first` on, if the route then still works.
    fn try_out(&mut self, first: usize, rewrite: &[Keys]) -> bool {
        let end = first + rewrite.len();
        if end + self.fixed_ending.unwrap_or(0) > self.route.len() {
            return false;
        }
        self.scratch.reset_to(&self.points[first]);
        let keys = rewrite.iter().chain(self.route[end..].iter().take(PATIENCE));
        let verdict = (first + 1..).zip(keys).find_map(|(frame, &keys)| {
            self.spent += 1;
            match self.scratch.play(self.loaded, self.problem, keys) {
                Status::GoesOn => (frame >= end && self.scratch == self.points[frame]).then_some(Some((frame, false))),
                status => {
                    let keeps_the_ending =
                        self.fixed_ending.is_some_and(|fixed| fixed == 0 || frame == self.route.len());
                    Some((status == Status::Arrives && keeps_the_ending).then_some((frame, true)))
                }
            }
        });
        let Some((last, has_arrived)) = verdict.flatten() else { return false };
        self.route[first..end].copy_from_slice(rewrite);
        self.route.truncate(if has_arrived { last } else { usize::MAX });
        let points = self.points[first].along(self.loaded, self.problem, &self.route[first..last]);
        self.points.splice(first..=last, points);
        true
    }

    fn try_runs(&mut self, first: usize, runs: usize) -> bool {
        let length: usize = self.route[first..].chunk_by(|a, b| a == b).take(runs).map(<[Keys]>::len).sum();
        let (before, after) =
            (first.checked_sub(1).map(|last| self.route[last]), self.route.get(first + length).copied());
        // The first frame's keys are no change, so only what is awkward in them counts.
        let cost = |keys: &[Keys]| {
            total_effort(
                before.unwrap_or(if keys[0].has(Keys::LEFT) { keys[0].without(Keys::RIGHT) } else { keys[0] }),
                keys,
                after,
            )
        };
        let old = &self.route[first..first + length];
        let easier: Vec<_> = rewrites(old).into_iter().filter(|new| cost(new) < cost(old)).collect();
        easier.iter().any(|rewrite| self.try_out(first, rewrite))
    }
}

pub(crate) fn simplified(context: &Context, route: &[Keys]) -> Vec<Keys> {
    let (loaded, problem, free) = (context.loaded(), &context.problem, route.len() - context.fixed_ending.len());
    let (count, mut start) = (free.div_ceil(PART).max(1), context.start.clone());
    let parts = (0..count).map(|index| {
        let is_last = index + 1 == count;
        let route =
            route[free * index / count..if is_last { route.len() } else { free * (index + 1) / count }].to_vec();
        let points = start.along(loaded, problem, &route);
        let (scratch, fixed_ending) = (start.clone(), is_last.then_some(context.fixed_ending.len()));
        start = points[route.len()].clone();
        Simplifier { loaded, problem, route, points, scratch, spent: 0, fixed_ending }
    });
    context.map(parts, simplify).concat()
}

fn simplify(mut work: Simplifier) -> Vec<Keys> {
    let (frames, allowance) = (work.route.len(), ALLOWANCE * work.route.len());
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        for (runs, first) in (1..=WIDEST).rev().flat_map(|runs| (0..frames).map(move |first| (runs, first))) {
            let starts_a_run = first < work.route.len() && (first == 0 || work.route[first - 1] != work.route[first]);
            has_improved |= starts_a_run && work.spent < allowance && work.try_runs(first, runs);
        }
    }
    work.route
}
