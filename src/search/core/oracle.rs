//! Breadth-first search with no cleverness at all: the yardstick for tests and benchmarks.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::hands::{HeldKeys, combinations};
use super::problem::{Cursor, Problem, Status};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::{LoadedLevel, State};

/// The length of a shortest route, and the number of states that were visited.
pub(crate) fn shortest(loaded: &LoadedLevel, start: &State, problem: &Problem) -> (Option<u32>, u64) {
    let (Cursor { leg, .. }, status) = Cursor::begin(loaded, problem, start.clone());
    if status == Status::Arrives {
        return (Some(0), 0);
    }
    let all = Keys::LEFT
        | Keys::RIGHT
        | Keys::FLIP
        | Keys::ENTER
        | if problem.allows_deaths { Keys::KILL } else { Keys::NONE };
    let first = (Arc::new(start.world.clone()), start.player.pack(), leg, HeldKeys::default(), 0);
    let (mut layer, mut visited, mut world) = (FxHashSet::from_iter([first]), 0, start.world.clone());
    for frame in 1..=problem.max_frames {
        let (mut next, mut worlds) = (FxHashSet::default(), FxHashSet::default());
        for (from, packed, leg, held, changes) in &layer {
            for keys in combinations(all) {
                let Some((held, changes)) = problem.hands.press(*held, *changes, keys) else { continue };
                let (mut player, mut leg) = (Player::unpack(*packed), *leg);
                world.clone_from(from);
                let step = loaded.step_with(&mut world, &mut player, keys, &mut ());
                match problem.judge(loaded, &world, &player, &step, &mut leg) {
                    Status::Arrives => return (Some(frame), visited),
                    Status::GoesOn => {
                        let shared: Arc<_> = worlds.get(&world).cloned().unwrap_or_else(|| Arc::new(world.clone()));
                        worlds.insert(shared.clone());
                        next.insert((shared, player.pack(), leg, held, changes));
                    }
                    Status::Ends | Status::Avoids(_) => {}
                }
            }
        }
        visited += next.len() as u64;
        layer = next;
    }
    (None, visited)
}
