//! Proves that a respawn can only end in another death, by trying every input from it.

use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::cells::is_held;
use crate::game::keys::Keys;
use crate::game::player::REVIVAL_FRAMES;
use crate::game::world::World;
use crate::game::{Death, LoadedLevel, State};
use crate::search::core::budget::Budget;
use crate::search::core::frontier::Frontier;
use crate::search::core::problem::{Cursor, Goal, Problem};
use crate::search::core::random_play::RandomPlayer;

/// A player who lives this many frames after a respawn has had a chance.
pub(crate) const CHANCE: u32 = 45;
/// Past this many states there is no proof, and so no finding.
const MOST_STATES: u64 = 300_000;

/// Nearly every checkpoint is sound, and a little play shows that at a small part of the cost of the search.
fn gets_away_by_chance(loaded: &LoadedLevel, start: &State, frames: &mut u64) -> bool {
    let mut rng = Rng::with_seed(0);
    (0..200).any(|_| {
        let (mut state, mut hands) = (start.clone(), RandomPlayer::new(&mut rng, &start.player));
        (0..CHANCE).all(|_| {
            let keys = hands.keys(&mut rng, &state.player, || None);
            loaded.step(&mut state, keys);
            *frames += 1;
            !state.player.is_dead()
        })
    })
}

/// What kills, if from this state every life is short whatever is pressed, for ever, and reaches nothing.
pub(crate) fn killer(loaded: &LoadedLevel, start: &State, frames: &mut u64) -> Option<Death> {
    let problem = Problem { allows_deaths: true, ..Problem::new(Goal::Finish) };
    if gets_away_by_chance(loaded, start, frames) {
        return None;
    }
    let (first, budget) = (Cursor::begin(loaded, &problem, start.clone()).0, Arc::new(Budget::new(usize::MAX)));
    let (mut respawns, mut seen, mut is_hopeless) = (vec![first], FxHashSet::default(), true);
    let standing = |World { scene, progress, .. }: &World| (scene.room, scene.respawn.checkpoint, progress.trinkets);
    let gets_nowhere = |world: &World| standing(world) == standing(&start.world) && !is_held(world);
    while let Some(respawn) = respawns.pop().filter(|_| is_hopeless) {
        let mut frontier = Frontier::new(&budget, &respawn, 0);
        while is_hopeless && !frontier.nodes.is_empty() {
            is_hopeless = frontier.advance(&(loaded, &problem)).is_none();
            for node in std::mem::take(&mut frontier.nodes) {
                let is_alive = !node.player().is_dead();
                let is_back = is_alive && node.player().reviving == REVIVAL_FRAMES;
                is_hopeless &=
                    gets_nowhere(&frontier.world_of(&node).world) && (is_back || !is_alive || frontier.frame < CHANCE);
                let respawn = is_back.then(|| frontier.cursor(&node));
                respawns.extend(respawn.filter(|respawn| seen.insert(respawn.state.clone())));
                frontier.nodes.extend((!is_back).then_some(node));
            }
            is_hopeless &= frontier.avoided.is_empty() && budget.statistics().states < MOST_STATES;
        }
    }
    *frames += budget.work();
    let mut state = start.clone();
    (0..CHANCE).filter(|_| is_hopeless).find_map(|_| loaded.step(&mut state, Keys::NONE).death)
}
