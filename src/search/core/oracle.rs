//! Breadth-first search with no cleverness at all: the yardstick for tests and benchmarks.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::hands::{HeldKeys, combinations};
use super::problem::{Cursor, Problem, Status};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;
use crate::game::{LoadedLevel, State};

pub(crate) struct Oracle {
    /// The length of the shortest route that it found.
    pub shortest: Option<u32>,
    /// For each state that it noted, the number of the one before, and the keys. The start has the number 0.
    pub parents: Vec<(usize, Keys)>,
}

impl Oracle {
    /// Tries every key from every state.
    pub fn new(loaded: &LoadedLevel, start: &State, problem: &Problem) -> Self {
        let keys = (Keys::LEFT | Keys::RIGHT | Keys::FLIP | Keys::ENTER).with(Keys::KILL, problem.allows_deaths);
        Self::sampling(loaded, start, problem, &combinations(keys).collect::<Vec<_>>(), |_, _, _| Some(true))
    }

    /// Notes only the new states for which `keeps` gives something, and goes on from those for which that is true. It is
    /// also given the frame and number that each would have, and the world and the keys that led to it.
    pub fn sampling(
        loaded: &LoadedLevel,
        start: &State,
        problem: &Problem,
        all_keys: &[Keys],
        mut keeps: impl FnMut(&State, (u32, usize), (&World, Keys)) -> Option<bool>,
    ) -> Self {
        let (Cursor { leg, .. }, status) = Cursor::begin(loaded, problem, start.clone());
        let (mut parents, mut state) = (vec![(0, Keys::NONE)], start.clone());
        let mut layer = vec![((Arc::new(start.world.clone()), start.player.pack(), leg, HeldKeys::default(), 0), 0)];
        for frame in (1..=problem.max_frames).take_while(|_| status != Status::Arrives) {
            let (mut seen, mut worlds) = (FxHashSet::default(), FxHashSet::default());
            for ((from, packed, leg, held, changes), parent) in std::mem::take(&mut layer) {
                for &keys in all_keys {
                    let Some((held, changes)) = problem.hands.press(held, changes, keys) else { continue };
                    state.world.clone_from(&from);
                    state.player = Player::unpack(packed);
                    let (step, mut leg) = (loaded.step(&mut state, keys), leg);
                    match problem.judge(loaded, &state.world, &state.player, &step, &mut leg) {
                        Status::Arrives => return Self { shortest: Some(frame), parents },
                        Status::Ends | Status::Avoids(_) => continue,
                        Status::GoesOn => {}
                    }
                    let world = worlds.get(&state.world).cloned().unwrap_or_else(|| Arc::new(state.world.clone()));
                    worlds.insert(Arc::clone(&world));
                    let node = (world, state.player.pack(), leg, held, changes);
                    if seen.insert(node.clone())
                        && let Some(goes_on) = keeps(&state, (frame, parents.len()), (&from, keys))
                    {
                        layer.extend(goes_on.then_some((node, parents.len())));
                        parents.push((parent, keys));
                    }
                }
            }
        }
        Self { shortest: (status == Status::Arrives).then_some(0), parents }
    }
}
