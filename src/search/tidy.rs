//! Makes a route easier to read and to play, without making it longer.

use super::Search;
use super::problem::Fate;
use crate::game::State;
use crate::game::keys::Keys;

/// The frames that may be simulated, which keeps the time negligible and the result the same on every run.
const ALLOWANCE: usize = 150_000;
/// The most runs of keys that one rewrite joins.
const WIDEST: usize = 6;

/// The cost of going from one frame's keys to the next's. Left with right is awkward, and seldom needed.
#[inline]
pub(super) fn effort(before: Keys, keys: Keys) -> u8 {
    u8::from(before != keys) * (1 + u8::from(keys.has(Keys::LEFT | Keys::RIGHT)))
}

fn total_effort(route: &[Keys]) -> usize {
    route.windows(2).map(|pair| usize::from(effort(pair[0], pair[1]))).sum::<usize>()
        + usize::from(effort(Keys::NONE, route[0]) / 2)
}

/// Whether `route` arrives within the problem's rules, and the frames played until that was known.
fn arrival(search: &Search, route: &[Keys], state: &mut State) -> (bool, usize) {
    let mut hands = (search.grip, 0);
    state.world.clone_from(&search.worlds.get(0).world);
    state.player = search.start;
    for (played, &keys) in (1..).zip(route) {
        let Some(next) = search.problem.hands.press(hands.0, hands.1, keys) else { return (false, played) };
        let step = search.rules.step(state, keys);
        match search.problem.fate(search.rules, &state.world, &state.player, &step) {
            Fate::GoesOn => hands = next,
            fate => return (fate == Fate::Arrives, played),
        }
    }
    (false, route.len())
}

/// Tries holding one direction across each few neighbouring runs, and sorting them so that like joins like.
pub(super) fn tidied(search: &Search, mut route: Vec<Keys>) -> Vec<Keys> {
    let mut state = State { world: search.worlds.get(0).world.clone(), player: search.start };
    let mut spent = 0;
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        for (width, first) in
            (1..=WIDEST).rev().flat_map(|width| (0..route.len()).map(move |first| (width, first))).collect::<Vec<_>>()
        {
            if first >= route.len() || (first > 0 && route[first - 1] == route[first]) || spent > ALLOWANCE {
                continue;
            }
            let span =
                first..first + route[first..].chunk_by(|a, b| a == b).take(width).map(<[Keys]>::len).sum::<usize>();
            let steered = |way: Keys| {
                route[span.clone()].iter().map(|keys| keys.without(Keys::LEFT | Keys::RIGHT) | way).collect()
            };
            let mut sorted = route[span.clone()].to_vec();
            sorted.sort_unstable();
            let rewrites: [Vec<Keys>; 5] = [
                steered(Keys::LEFT),
                steered(Keys::RIGHT),
                steered(Keys::NONE),
                sorted.iter().rev().copied().collect(),
                sorted,
            ];
            for rewrite in rewrites {
                let mut candidate = [&route[..span.start], &rewrite, &route[span.end..]].concat();
                if total_effort(&candidate) < total_effort(&route) {
                    let (has_arrived, played) = arrival(search, &candidate, &mut state);
                    spent += played;
                    if has_arrived {
                        candidate.truncate(played);
                        (route, has_improved) = (candidate, true);
                        break;
                    }
                }
            }
        }
    }
    route
}
