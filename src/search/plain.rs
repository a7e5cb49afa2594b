//! Breadth-first search with no cleverness at all: the yardstick for tests and benchmarks.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::problem::{Fate, Grip, Problem};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::{Rules, State, Step};

/// The length of a shortest route, and the number of states that were visited.
pub(crate) fn shortest(rules: &Rules, start: &State, problem: &Problem) -> (Option<u32>, u64) {
    if problem.goal.is_met(&start.world, &start.player, &Step::default()) {
        return (Some(0), 0);
    }
    let combinations = if problem.allows_deaths { 16 } else { 8 };
    let mut layer = FxHashSet::from_iter([(Arc::new(start.world.clone()), start.player.pack(), Grip::default(), 0)]);
    let mut visited = 0;
    let mut world = start.world.clone();
    for frame in 1..=problem.max_frames {
        let (mut next, mut worlds) = (FxHashSet::default(), FxHashSet::default());
        for (from, packed, grip, changes) in &layer {
            for keys in (0..combinations).map(Keys::from_bits) {
                let Some((grip, changes)) = problem.hands.press(*grip, *changes, keys) else { continue };
                let mut player = Player::unpack(*packed);
                world.clone_from(from);
                let step = rules.step_with(&mut world, &mut player, keys, &mut ());
                match problem.fate(rules, &world, &player, &step) {
                    Fate::Arrives => return (Some(frame), visited),
                    Fate::GoesOn => {
                        let shared: Arc<_> = worlds.get(&world).cloned().unwrap_or_else(|| Arc::new(world.clone()));
                        worlds.insert(shared.clone());
                        next.insert((shared, player.pack(), grip, changes));
                    }
                    Fate::Ends | Fate::Avoids(_) => {}
                }
            }
        }
        visited += next.len() as u64;
        layer = next;
    }
    (None, visited)
}
