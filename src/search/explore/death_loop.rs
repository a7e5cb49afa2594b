//! Proves that a respawn can only end in another death, by trying every input from it.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::cells::is_held;
use crate::game::keys::Keys;
use crate::game::{Death, LoadedLevel, State};
use crate::search::core::random_play::RandomPlayer;

/// A player who lives this many frames after a respawn has had a chance.
pub(crate) const CHANCE: u32 = 45;
/// Past this many states there is no proof, and so no finding.
const MOST_STATES: usize = 30_000;

/// Nearly every checkpoint is sound, and a little play shows that at a small part of the cost of the search.
fn gets_away_by_chance(loaded: &LoadedLevel, start: &State, frames: &mut u64) -> bool {
    let mut rng = Rng::with_seed(0);
    (0..200).any(|_| {
        let (mut state, mut pilot) = (start.clone(), RandomPlayer::new(&mut rng, &start.player));
        (0..CHANCE).all(|_| {
            let keys = pilot.keys(&mut rng, &state.player, || None);
            loaded.step(&mut state, keys);
            *frames += 1;
            !state.player.is_dead()
        })
    })
}

/// What kills, if from this state every life is short whatever is pressed, for ever, and reaches nothing.
pub(crate) fn killer(loaded: &LoadedLevel, start: &State, frames: &mut u64) -> Option<Death> {
    if gets_away_by_chance(loaded, start, frames) {
        return None;
    }
    let mut killer = None;
    let mut seen = FxHashSet::default();
    let mut pending = vec![(start.clone(), 0)];
    while let Some((state, lived)) = pending.pop() {
        // Only the flip key is read while the player has no control.
        let steering = if state.player.is_dead() { &Keys::STEERING[..1] } else { &Keys::STEERING[..] };
        let suicide = (!state.player.is_dead()).then_some(Keys::KILL);
        let choices = steering.iter().rev().flat_map(|&keys| [keys | Keys::FLIP, keys]);
        for keys in suicide.into_iter().chain(choices) {
            let mut next = state.clone();
            let step = loaded.step(&mut next, keys);
            *frames += 1;
            let has_gained = next.world.progress.trinkets != start.world.progress.trinkets || step.finished;
            let (scene, first) = (&next.world.scene, &start.world.scene);
            let lived = if next.player.is_dead() { 0 } else { lived + 1 };
            let has_left = scene.room != first.room || scene.respawn.checkpoint != first.respawn.checkpoint;
            if lived == CHANCE
                || has_left
                || has_gained
                || step.event.is_some()
                || is_held(&next.world)
                || seen.len() == MOST_STATES
            {
                return None;
            }
            killer = killer.or(step.death.filter(|&death| death != Death::Suicide));
            if seen.insert((next.world.clone(), next.player.pack(), lived)) {
                pending.push((next, lived));
            }
        }
    }
    killer
}
